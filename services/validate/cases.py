"""Turning what is stored about a claim into the case that a judge reads."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.judges.case import Case, OwnAttestation
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.trials.corrections.correction import CorrectedDocument
from edgeproof.graph import protocols
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import readings
from edgeproof.services.validate.gathering import StoredEvidence


def open_case(
    project: Project, evidence: StoredEvidence, schema: Schema, give_way: Callable[[], None] = lambda: None
) -> Case:
    """Return the claim with the attestations and documents that a judge may read.

    For a claim of an effect, the papers that have not been read are read now. `give_way` is called before each, and
    may raise to interrupt. A protocol's claim takes its results from the stored grid.
    """
    if name := protocols.stated_by(evidence.due.stated):
        review = protocols.review(project.graph, name)
        outcomes = (one for one in review.protocol.outcomes if review.protocol.claim(one).id == evidence.case.claim.id)
        # A claim of an earlier version has no outcome, and is about to be deleted.
        return next((review.case(one, project.settings.trivial_effects) for one in outcomes), evidence.case)
    case, possible, papers = evidence.case, evidence.possible, evidence.papers
    of_effect = papers and schema.effect_of(case.claim)
    if of_effect and any(readings.is_out_of_date(paper.record.reader) for paper in papers):
        found = [paper.stored for paper in papers]
        readings.read_if_due(project.graph, found, give_way)
        papers = readings.papers(project.graph, found)
    own_rows = {one.id for one in evidence.due.stated}
    known = {paper.stored.key: paper.document(own_rows) for paper in papers}
    statements = tuple(_about(one, known[one.document.key]) if one.document else one for one in case.statements)
    kept = [known[one.key] for one in case.documents]
    kept += [known[one.key] for one in possible if _has_a_result(case, known[one.key])]
    if of_effect:
        kept, statements = _rows_first(kept, statements)
    trivial = tuple(sorted(project.settings.trivial_effects.items()))
    return replace(case, documents=tuple(kept), statements=statements, trivial=trivial)


def _about(statement: OwnAttestation, document: Document) -> OwnAttestation:
    """Return a statement with its paper's facts where it gives none, and with people's corrections over both."""
    facts = statement.facts.over(document.facts)
    facts = document.corrected.over(facts) if isinstance(document, CorrectedDocument) else facts
    return replace(statement, facts=facts, document=document, study=document.study)


def _has_a_result(case: Case, document: Document) -> bool:
    """Return whether the paper's sheet answers the claim or proposes an answer, or a person has ruled on one."""
    from edgeproof.core.judges.reports import asked_of
    from edgeproof.core.trials.matching.answers import answers, is_ruled_on

    if not (sheet := document.reading):
        return False
    if sheet.registered:  # With no result, it may still be missing evidence, or show two papers to be one study.
        return True
    asked = asked_of(case, document)
    return is_ruled_on(sheet, asked) or bool(answers(sheet, asked, True, bool(document.facts.crossover)))


def _rows_first(
    found: Sequence[Document], statements: Sequence[OwnAttestation]
) -> tuple[list[Document], tuple[OwnAttestation, ...]]:
    """Leave out the papers whose numbers for this claim a row gives, and the sentences extracted from them."""
    given = {
        one.document.key
        for one in statements
        if one.document and not one.extracted and own_effect(one.facts, one.claim.object)
    }
    stated = tuple(one for one in statements if not (one.extracted and one.document and one.document.key in given))
    return [one for one in found if one.key not in given], stated
