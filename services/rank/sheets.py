"""A ranking as tables to hand in: the summary of findings, and a sheet with one row for each study and outcome."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any, Literal

from edgeproof.client import models
from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.study import ARMS
from edgeproof.core.formats.exports.tables import save_csv, save_xlsx
from edgeproof.core.synthesis import sensitivity, tables
from edgeproof.core.synthesis.body import Study
from edgeproof.graph import documents
from edgeproof.services.rank import findings, rankings
from edgeproof.services.rank.rankings import Asked, Entry
from edgeproof.services.runtime.project import Project

Sheet = Literal["findings", "studies", "revman", "netmeta"]
Cells = dict[str, Any]
_DOMAINS = ("risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias")
_EFFECT = ("measure", "estimate", "ci_low", "ci_high", "unit")
_QUESTION = ("intervention", "comparator", "outcome")
_FINDINGS = (
    *(*_QUESTION, "finding", "summary", "certainty", "lowered_for", "participants", "studies", "study_kind", *_EFFECT),
    *("pooled_studies", "i2", "tau2", "prediction_low", "prediction_high", "method"),
    *("control_per_1000", "intervention_per_1000", "intervention_per_1000_low", "intervention_per_1000_high"),
    *(*_DOMAINS, "populations", "score", "score_uncertainty", "predicate", "negated", "verdict", "claim_id"),
    *("effect_conclusion", "effect_confirmed", "pooled_participants", "analysis"),
)
_FACTS = ("year", "design", "population", "dose", "form", "duration", "blinding", "risk_of_bias")
_STUDIES = (
    *(*_QUESTION, "study", "citation", "source", *_FACTS, "participants", "direction", *_EFFECT, "p_value", *ARMS),
    *("weight", "role", "note", "finding", "quote", "claim_id", "confirmed", "analysis"),
)


def _finding(row: models.Ranked) -> Cells:
    cells = vars(row) | (vars(row.effect) if row.effect else {})
    cells |= {one.name: f"{one.rating.capitalize()}. {one.reason}" for one in row.domains}
    if risks := row.absolute:
        per_1000 = (round(1000 * risk, 1) for risk in (risks.control_risk, risks.risk, risks.ci_low, risks.ci_high))
        cells |= dict(zip((name for name in _FINDINGS if "per_1000" in name), per_1000, strict=True))
    return cells | {
        "intervention": row.subject,
        "analysis": row.analysis,
        "outcome": row.object,
        "participants": row.participants,
        "pooled_participants": row.effect and row.effect.participants,
        "certainty": row.evidence_grade if row.evidence_basis == "studies" else None,
        "lowered_for": "; ".join(row.lowered_for),
        "populations": "; ".join(row.populations),
        "studies": row.evidence_studies,
        "pooled_studies": row.effect and row.effect.studies,
        "score": row.evidence_score,
        "score_uncertainty": row.evidence_uncertainty,
    }


def _citations(project: Project, studies: Sequence[Study]) -> list[str]:
    """Return each study's citation: its row's, or else one made from its stored paper."""
    known = documents.resolve(project.graph, {one.attestation.source for one in studies if not one.facts.citation})
    keys = {name: source.documents[0].key for name, source in known.items() if source.documents}
    stored = {document.key: document for document in documents.load(project.graph, list(keys.values()))}
    found = []
    for one in studies:
        paper = stored.get(keys.get(one.attestation.source, ""))
        names = (
            (paper.title, ", ".join(paper.identifiers) or paper.url or paper.id) if paper else (one.attestation.source,)
        )
        author = " ".join(str(part) for part in (one.facts.author, one.facts.year) if part)
        found.append(one.facts.citation or ". ".join(part.rstrip(".") for part in (author, *names) if part))
    return found


def _studies(project: Project, entry: Entry) -> Iterator[Cells]:
    if not (synthesis := entry.synthesis):
        return
    row, weights = entry.row, sensitivity.weights(synthesis)
    listed = (*synthesis.studies, *synthesis.proposed)
    for one, citation in zip(listed, _citations(project, listed), strict=True):
        study = findings.study(one, synthesis, weights[one.attestation.study] if one.estimate else None, 0.0)
        yield (study.facts | vars(study) | (vars(study.effect) if study.effect else {})) | {
            "intervention": one.attestation.arm or row.subject,
            "comparator": row.comparator or study.control,
            "outcome": study.outcome or row.object,
            "participants": study.participants,
            "study": study.name,
            "citation": citation,
            "quote": study.passage,
            "claim_id": row.claim_id,
            "analysis": row.analysis,
        }


def _for_a_tool(project: Project, asked: Asked, sheet: Sheet) -> list[Sequence[Any]]:
    """Return RevMan's or netmeta's table. It has each question once, whichever way its claims say that it goes."""
    entries = {one.topic: one for one in reversed(rankings.entries(project, replace(asked, any_direction=True)))}
    found = [
        (Claim(row.subject, "", row.object, False, row.comparator, qualifiers=(*row.properties.items(),)), synthesis)
        for row, synthesis in ((one.row, one.synthesis) for one in reversed(entries.values()))
        if synthesis
    ]
    if len(rows := (tables.for_revman if sheet == "revman" else tables.for_netmeta)(found)) < 2:
        raise NotFoundError("No claim that matches has a study with figures, so there is nothing to save.")
    return rows


def write(project: Project, asked: Asked, format_: Literal["csv", "xlsx"], sheet: Sheet, file: IO[bytes]) -> None:
    """Write one sheet as CSV or as a workbook. That of the findings or the studies holds the other too."""
    if sheet in ("revman", "netmeta"):
        rows = _for_a_tool(project, asked, sheet)
        return save_csv(rows, file) if format_ == "csv" else save_xlsx({sheet: rows}, file)
    entries = rankings.entries(project, asked)
    # The claims of one question, such as "increases" and "decreases", share their studies.
    questions = {(entry.topic, entry.row.comparator): entry for entry in reversed(entries)}
    studies = (
        cells
        for entry in entries
        if questions[entry.topic, entry.row.comparator] is entry
        for cells in _studies(project, entry)
    )
    sheets: dict[str, Iterator[Sequence[Any]]] = {
        "findings": _table(_FINDINGS, (_finding(entry.row) for entry in entries)),
        "studies": _table(_STUDIES, studies),
    }
    if format_ == "csv":
        return save_csv(sheets[sheet], file)
    return save_xlsx({sheet: sheets[sheet]} | sheets, file)


def _table(columns: Sequence[str], rows: Iterator[Cells]) -> Iterator[Sequence[Any]]:
    yield columns
    yield from (list(map(cells.get, columns)) for cells in rows)
