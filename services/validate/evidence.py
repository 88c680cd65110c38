"""Adding to what was gathered for a claim the readings of its papers, so that a judge can read it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.trials.corrections.correction import CorrectedDocument
from edgeproof.graph import protocols
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import readings
from edgeproof.services.validate.gathering import Gathered


def with_readings(
    project: Project, stored: Gathered, schema: Schema, give_way: Callable[[], None] = lambda: None
) -> Evidence:
    """Return the claim with the attestations and documents that a judge may read.

    For a claim of an effect, the papers that have not been read are read now. `give_way` is called before each, and
    may raise to interrupt. A protocol's claim takes its results from the stored grid.
    """
    from edgeproof.core.judges.trials.answers import has_a_result

    if name := protocols.stated_by(stored.due.stated):
        review = protocols.review(project.graph, name)
        outcomes = (
            one for one in review.protocol.outcomes if review.protocol.claim(one).id == stored.evidence.claim.id
        )
        # A claim of an earlier version has no outcome, and is about to be deleted.
        return next((review.evidence(one, project.settings.trivial_effects) for one in outcomes), stored.evidence)
    evidence, possible, papers = stored.evidence, stored.possible, stored.papers
    of_effect = papers and schema.effect_of(evidence.claim)
    if of_effect and any(readings.is_out_of_date(paper.record.reader) for paper in papers):
        found = [paper.stored for paper in papers]
        readings.read_if_due(project.graph, found, give_way)
        papers = readings.papers(project.graph, found)
    own_rows = {one.id for one in stored.due.stated}
    known = {paper.stored.key: paper.document(own_rows) for paper in papers}
    statements = tuple(_about(one, known[one.document.key]) if one.document else one for one in evidence.statements)
    kept = [known[one.key] for one in evidence.documents]
    kept += [known[one.key] for one in possible if has_a_result(evidence, known[one.key])]
    if of_effect:
        kept, statements = _rows_first(kept, statements)
    trivial = tuple(sorted(project.settings.trivial_effects.items()))
    return replace(evidence, documents=tuple(kept), statements=statements, trivial=trivial)


def _about(statement: OwnAttestation, document: Document) -> OwnAttestation:
    """Return a statement with its paper's facts where it gives none, and with people's corrections over both."""
    facts = statement.facts.over(document.facts)
    facts = document.corrected.over(facts) if isinstance(document, CorrectedDocument) else facts
    return replace(statement, facts=facts, document=document, study=document.study)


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
