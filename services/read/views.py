"""Readings as the API shows them, and choosing the documents to show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.result import Result
from edgeproof.core.domain.study import ARMS
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.core.synthesis.wording import study_name
from edgeproof.core.trials.tables.quotes import quote
from edgeproof.graph import documents, studies
from edgeproof.graph.claims import verdicts
from edgeproof.graph.studies import CorrectionRecord
from edgeproof.services.ingest import library
from edgeproof.services.rank import findings
from edgeproof.services.read import figures
from edgeproof.services.read.differences import differences
from edgeproof.services.read.results import Cited, cited_by, for_claim
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import Paper, papers

PAPERS_AT_ONCE = 100


@dataclass(frozen=True)
class Chosen:
    """Some documents by name, a job's documents, and a claim's studies. With none, every document that was read."""

    documents: Sequence[str] = ()
    job: str | None = None
    claim: str | None = None
    only_cited: bool = False
    """Whether to show only the results that the claim's verdict cites."""


def studies_of(project: Project, claim_id: str) -> list[Attestation]:
    """Return one attestation for each of a claim's studies."""
    record = claim_views.stored_claim(project, claim_id)
    if not (verdict := verdicts.current(project.graph, [record]).get(record.id)):
        raise InputError(f"Claim {claim_id} has no verdict yet.")
    return [study.attestation for study in synthesis_of(verdict).studies]


def keys_of(project: Project, chosen: Chosen) -> list[str]:
    """Return the keys of the chosen documents. A claim's studies that have no stored paper are left out."""
    if not (chosen.documents or chosen.job or chosen.claim):
        return studies.read_keys(project.graph)
    keys = [one.key for one in library.all_named(project, chosen.documents)]
    keys += library.documents_of(project, chosen.job) if chosen.job else []
    cited = studies_of(project, chosen.claim) if chosen.claim else []
    sources = documents.resolve(project.graph, [one.source for one in cited])
    for one in cited:
        if one.passage and one.passage.document_key:
            keys.append(one.passage.document_key)
        elif one.source in sources:
            keys += [document.key for document in sources[one.source].documents[:1]]
    return list(dict.fromkeys(keys))


def shown(
    project: Project, keys: Sequence[str], cited: Cited | None = None, only_cited: bool = False, measured: bool = True
) -> Iterator[models.Reading]:
    """Yield the reading of each of these documents. A result that `cited` has is shown as that claim has it."""
    for page in in_pages(keys, PAPERS_AT_ONCE):
        found = documents.load(project.graph, page)
        standing = {one.key for one in documents.without_retracted(project.graph, found)}
        differing = differences(project.graph, own := papers(project.graph, found))
        for paper in own:
            reading = _reading(paper, paper.stored.key not in standing, cited, only_cited, measured)
            for result in reading.results if differing else ():
                result.differs = differing.get((paper.stored.key, result.id))
            yield reading


def page(
    project: Project, chosen: Chosen, offset: int = 0, limit: int | None = None, measured: bool = True
) -> list[models.Reading]:
    """Return the chosen readings. A claim's studies are followed by the papers that only propose a result for it."""
    cited = cited_by(project, chosen.claim) if chosen.claim else None
    keys = list(dict.fromkeys([*keys_of(project, chosen), *(cited.keys if cited else ())]))
    return list(shown(project, keys[offset:][:limit], cited, chosen.only_cited, measured))


def _quoted(document: Document, start: int | None, end: int | None) -> dict[str, Any]:
    return {"quote": quote(document, start or 0, end), "start": start, "end": end} if end else {}


def shown_result(paper: Paper, document: Document, result: Result) -> models.StudyResult:
    facts, stored = result.facts, paper.stored
    parts = "id intervention comparator outcome direction time_point population primary finding excluded corrected_by"
    entry = paper.corrected.reading.entry_by_id.get(result.entry or "")
    entry = None if result.id in paper.corrected.standalone else entry
    own = [entry.of_arm(arm) for arm in result.arms or ()] if entry else []
    return models.StudyResult(
        document=stored.id,
        document_key=stored.key,
        effect=findings.effect(own_effect(facts.over(document.facts.without_numbers()), result.outcome)),
        confidence=1.0 if result.corrected_by else round(result.confidence, 3),
        numbers=figures.numbers(stored, result.numbers),
        state=result.state,
        doubt=result.doubt if result.state == "proposed" else None,
        conversions=list(result.conversions),
        arm_ids=list(result.arms or ()),
        measurements=[one.id for one in own if one],
        **{name: getattr(result, name) for name in parts.split()},
        **{name: getattr(facts, name) for name in (*ARMS, "p_value", "unit")},
        **_quoted(stored, result.start, result.end),
    )


def past_correction(document: Document, record: CorrectionRecord) -> models.PastCorrection:
    correction, decision = record.correction, record.decision
    return models.PastCorrection(
        id=decision.id,
        document=document.id,
        action=correction.action,
        result=correction.result.id if correction.result else None,
        arm=correction.arm,
        measurement=next(iter(correction.measured)) if correction.action == "measurement" else None,
        values=correction.values,
        who=decision.who,
        at=decision.at,
        undone_by=decision.undone_by,
        reason=correction.reason,
    )


def _reading(paper: Paper, retracted: bool, cited: Cited | None, only_cited: bool, measured: bool) -> models.Reading:
    stored, document, reading = paper.stored, paper.document(), paper.corrected.reading
    listed = (*(() if only_cited else reading.results), *(for_claim(paper, cited) if cited else ()))
    found = list({one.id: one for one in listed}.values())
    if not only_cited:  # A claim's are the likeliest first.
        found.sort(key=lambda one: (one.start, one.arms or ()))
    results = [shown_result(paper, document, one) for one in found]
    measurements = [] if only_cited or not measured else list(figures.measurements(stored, reading))
    printed = [number for one in results for number in one.numbers] + [n for one in measurements for n in one.numbers]
    rated = {part.name: given for part, given in paper.corrected.given.items() if part.of == "study"}
    return models.Reading(
        document=stored.id,
        document_key=stored.key,
        title=stored.title,
        study=study_name(Attestation(stored.id, stored.study, "neutral", facts=document.facts)),
        reader=paper.record.reader,
        facts=document.facts.stated(),
        retracted=retracted,
        results=results,
        measurements=measurements,
        tables=figures.tables(stored, printed),
        arms=[
            models.Arm(
                document=stored.id, name=arm.name, names=list(arm.names), size=arm.size, control=arm.control, id=arm.id
            )
            for arm in reading.arms
        ],
        bias=[
            models.BiasRating(
                document=stored.id,
                domain=one.domain,
                risk=one.risk,
                corrected_by=rated[one.domain].who if one.domain in rated else None,
                reason=rated[one.domain].reason if one.domain in rated else None,
                **_quoted(stored, one.start, one.end),
            )
            for one in reading.bias
        ],
        dropped=[
            models.Dropped(document=stored.id, reason=one.reason, **_quoted(stored, one.start, one.end))
            for one in reading.dropped
        ],
        corrections=[past_correction(stored, one) for one in paper.record.corrections],
    )
