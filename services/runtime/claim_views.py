"""Stored claims and decisions as the API shows them.

Every public field is named here, so renaming a stored property cannot change the API.
"""

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError, NotFoundError
from edgeproof.core.domain.verdict import Usage, Verdict
from edgeproof.graph.claims import lookup, successions
from edgeproof.graph.decisions import DecisionRecord
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.runtime.project import Project

SHORTEST_ID, WHOLE_ID = 8, 32


def stored_claim(project: Project, claim_id: str, as_seen: bool = False) -> ClaimRecord:
    """Return the claim with this id, or the one that took its place on a watched edge.

    The id's first eight or more characters will do, if no other id starts with them. With `as_seen`, an edge that
    has been edited since it had this id raises ConflictError.
    """
    ids = lookup.ids_starting(project.graph, claim_id) if SHORTEST_ID <= len(claim_id) < WHOLE_ID else [claim_id]
    records = lookup.get(project.graph, ids)
    if not records and len(claim_id) >= SHORTEST_ID:
        later = successions.follow(project.graph, claim_id)
        if as_seen and len(later) == 1 and later[0].edited:
            raise ConflictError(
                f"The edge's dates or amounts have changed since it stated claim {claim_id}, so nothing was "
                f"recorded. Look at it again, as claim {later[0].later}."
            )
        records = lookup.get(project.graph, {one.later for one in later})
    if not records:
        raise NotFoundError(f"There is no claim {claim_id}.")
    if len(records) > 1:
        raise InputError(f"Several claims' ids start with {claim_id}. Give more of it.")
    return records[0]


def claim(record: ClaimRecord) -> models.Claim:
    """Return a claim with its current verdict and evidence, if it has any."""
    shown = models.Claim(
        claim_id=record.id,
        subject=record.claim.subject,
        predicate=record.claim.predicate,
        object=record.claim.object,
        negated=record.claim.negated,
        comparator=record.claim.comparator,
        sentence=record.claim.sentence,
        verdict_state=record.verdict_state,
        verdict_at=record.verdict_at,
        error=record.error,
        gate=record.gate,
        properties=dict(record.claim.qualifiers),
    )
    if assessment := record.assessment:
        shown.verdict = assessment.verdict
        shown.verdict_probability = assessment.verdict_probability
        shown.verdict_reason = assessment.verdict_reason
        shown.verdict_method = assessment.verdict_method
        shown.verdict_models = assessment.verdict_models
        shown.evidence_passages = assessment.evidence_passages
        shown.evidence_sources = assessment.evidence_sources
        shown.evidence_stances = assessment.evidence_stances
        shown.evidence_studies = assessment.evidence_studies
        shown.evidence_score = assessment.evidence_score
        shown.evidence_uncertainty = assessment.evidence_uncertainty
        shown.evidence_grade = assessment.evidence_grade
        shown.evidence_basis = assessment.evidence_basis
        shown.evidence_model = assessment.evidence_model
        shown.evidence_participants = assessment.evidence_participants
        shown.effect_measure = assessment.effect_measure
        shown.effect_estimate = assessment.effect_estimate
        shown.effect_ci_low = assessment.effect_ci_low
        shown.effect_ci_high = assessment.effect_ci_high
        shown.effect_unit = assessment.effect_unit
        shown.effect_i2 = assessment.effect_i2
        shown.effect_conclusion = assessment.effect_conclusion
        shown.effect_confirmed = assessment.effect_confirmed
        shown.verdict_base_rate = assessment.verdict_base_rate
        shown.source_says = assessment.source_says
    return shown


def judgements(verdict: Verdict) -> list[models.Judgement]:
    return [
        models.Judgement(
            judge=one.judge, stance=one.stance, reason=one.reason, probability=one.probability, usage=usage(one.usage)
        )
        for one in verdict.judgements
    ]


def usage(spent: Usage) -> models.Usage:
    return models.Usage(
        calls=spent.calls,
        cached_calls=spent.cached_calls,
        input_tokens=spent.input_tokens,
        output_tokens=spent.output_tokens,
        cost=spent.cost,
        seconds=spent.seconds,
    )


def decision(record: DecisionRecord) -> models.Decision:
    return models.Decision(
        id=record.id,
        kind=record.kind,
        target=record.target,
        value=record.value,
        who=record.who,
        at=record.at,
        undone_by=record.undone_by,
    )
