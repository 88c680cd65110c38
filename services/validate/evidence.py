"""Adding to what was gathered for a claim the readings of its papers, so that a judge can read it."""

from collections.abc import Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.trials.answers import has_a_result
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.trials.corrections.correction import CorrectedDocument
from edgeproof.graph import protocols
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import readings
from edgeproof.services.validate.gathering import Gathered
from edgeproof.services.validate.sheet_answers import SheetAnswers, ask


def with_readings(
    project: Project, stored: Gathered, schema: Schema, answered: str | None = None, asks: bool = True
) -> tuple[Evidence, SheetAnswers]:
    """Return the claim with the attestations and documents that a judge may read, and what their sheets answer.

    For a claim of an effect, the papers that have not been read are read now. `answered` is what their sheets answered
    for its last verdict. Without `asks`, as for a chat model, no sheet is asked ahead. A protocol's claim takes its
    results from the stored grid.
    """
    if name := protocols.stated_by(stored.due.stated):
        return _of_protocol(project, name, stored.evidence), SheetAnswers()
    evidence, papers, sheets = stored.evidence, stored.papers, SheetAnswers()
    of_effect = papers and schema.effect_of(evidence.claim)
    if of_effect and any(readings.is_out_of_date(paper.record.reader) for paper in papers):
        found = [paper.stored for paper in papers]
        readings.read_if_due(project.graph, found)
        papers = readings.papers(project.graph, found)
    own_rows = {one.id for one in stored.due.stated}
    known = {paper.stored.key: paper.document(own_rows) for paper in papers}
    statements = tuple(_about(one, known[one.document.key]) if one.document else one for one in evidence.statements)
    kept = [known[one.key] for one in evidence.documents]
    if of_effect:
        given = _given_by_rows(statements)
        statements = tuple(
            row for row in statements if not (row.extracted and row.document and row.document.key in given)
        )
        kept, possible = ([known[one.key] for one in some if one.key not in given] for some in (kept, stored.possible))
        states = {paper.stored.key: paper.state for paper in papers}
        reports = [(one, states[one.key]) for one in (*kept, *possible) if one.reading and asks]
        sheets = ask(evidence, reports, answered)
        evidence = replace(evidence, answers=sheets.by_document)
        kept += [one for one in possible if has_a_result(evidence, one)]
    trivial = tuple(sorted(project.settings.trivial_effects.items()))
    return replace(evidence, documents=tuple(kept), statements=statements, trivial=trivial), sheets


def _of_protocol(project: Project, name: str, evidence: Evidence) -> Evidence:
    review = protocols.review(project.graph, name)
    outcomes = (one for one in review.protocol.outcomes if review.protocol.claim(one).id == evidence.claim.id)
    # A claim of an earlier version has no outcome, and is about to be deleted.
    return next((review.evidence(one, project.settings.trivial_effects) for one in outcomes), evidence)


def _about(statement: OwnAttestation, document: Document) -> OwnAttestation:
    """Return a statement with its paper's facts where it gives none, and with people's corrections over both."""
    facts = statement.facts.over(document.facts)
    facts = document.corrected.over(facts) if isinstance(document, CorrectedDocument) else facts
    return replace(statement, facts=facts, document=document, study=document.study)


def _given_by_rows(statements: Sequence[OwnAttestation]) -> set[str]:
    """Return the keys of the papers whose numbers for this claim a row gives. They are not read for it."""
    return {
        one.document.key
        for one in statements
        if one.document and not one.extracted and own_effect(one.facts, one.claim.object)
    }
