"""Why one claim has its effect and its grade: its studies, GRADE's domains, and a forest plot."""

from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.synthesis import plots, sensitivity
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.pooling.small_studies import egger_p
from edgeproof.core.synthesis.sensitivity import StudyFilter
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.graph.claims import verdicts
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.rank import assessments, evidence_scores, findings
from edgeproof.services.rank.moderators import Moderators, shown_regression
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.project import Project

SMALLEST_DOWNGRADE = 0.005
_DOMAINS = {"bias": "risk_of_bias", "imprecision": "imprecision", "inconsistency": "inconsistency"}


def _judged(project: Project, claim_id: str, studies: StudyFilter) -> tuple[ClaimRecord, Verdict]:
    """Return a claim and its verdict. Under a filter, it is judged and scored again on the studies that pass."""
    record = claim_views.stored_claim(project, claim_id)
    if not (verdict := verdicts.current(project.graph, [record]).get(record.id)):
        raise InputError(f"Claim {claim_id} has no verdict yet.")
    if not studies or (left := studies.applied(verdict)) is verdict:
        return record, verdict
    if not left:
        raise NotFoundError(f"No study of claim {claim_id} passes the filter.")
    (score,) = evidence_scores.score(project, [record], [left])
    return replace(record, assessment=assessments.assess(left, score)), left


def _downgrades(row: models.Ranked, synthesis: Synthesis, gains: dict[str, float]) -> list[models.Downgrade]:
    reasons: dict[str, str] = {one.name: one.reason for one in row.domains}
    designs = sorted({one.facts.design or "unknown" for one in synthesis.counted})
    reasons["design"] = f"The designs are: {', '.join(designs)}."
    return [
        models.Downgrade(reason=fault, points=points, detail=reasons[_DOMAINS.get(fault, fault)])
        for fault, points in sorted(gains.items(), key=lambda pair: -pair[1])
        if points >= SMALLEST_DOWNGRADE
    ]


def explain(
    project: Project,
    claim_id: str,
    by: str | None = None,
    predicate: str | None = None,
    passing: StudyFilter = StudyFilter(),
    regress: str | None = None,
) -> models.Explanation:
    """Return a claim's row with its studies, as a ranking with this predicate and filter would show it.

    With `by`, the studies are also pooled in subgroups by that moderator. With `regress`, they are regressed on it.
    """
    (record, verdict), schema = _judged(project, claim_id, passing), project.schema()
    relation = schema.relation(predicate, record.claim.object) if predicate else None
    if relation in findings.DIRECTIONS:
        record = replace(record, relation=schema.effect_of(record.claim) or record.relation)
    explained = evidence_scores.explanation(project, record, verdict)
    synthesis = synthesis_of(verdict)
    weights, without = sensitivity.weights(synthesis), sensitivity.without_each(synthesis)
    studies = []
    for one in synthesis.studies:
        name = one.attestation.study
        studies.append(findings.study(one, synthesis, weights[name] if one.estimate else None, explained.without[name]))
        studies[-1].effect_without = findings.effect(without.get(name)) if one.estimate else None
    studies += [
        findings.study(one, synthesis, None, (record.assessment and record.assessment.evidence_score) or 0.0)
        for one in synthesis.proposed
    ]
    row = findings.ranked(record, verdict, synthesis, relation)
    found = models.Explanation(**vars(row), studies=studies, downgrades=_downgrades(row, synthesis, explained.gains))
    if synthesis.scale and (pool := synthesis.pool) and pool.hartung_knapp:
        found.wald = list(map(synthesis.scale.natural, pool.mean.interval))
        found.hartung_knapp = list(map(synthesis.scale.natural, pool.hartung_knapp))
    found.small_study_p = egger_p([estimate for _, estimate in synthesis.entries])
    moderators = Moderators.of(project.graph, record, synthesis)
    found.moderators = moderators.varying
    if regress:
        found.regression = shown_regression(moderators.regression(regress))
    if by:
        groups, found.subgroup_p = moderators.subgroups(by)
        found.subgroups = [
            models.Subgroup(name=one.name, effect=findings.effect(one.effect), participants=one.participants)
            for one in groups
        ]
    return found


def forest(project: Project, claim_id: str, format_: str, passing: StudyFilter = StudyFilter()) -> bytes:
    record, verdict = _judged(project, claim_id, passing)
    if not (synthesis := synthesis_of(verdict)).pool:
        raise NotFoundError(
            f"No study of claim {claim_id} gives an effect with an interval, so there is nothing to draw."
        )
    return plots.forest(f"{record.claim.subject} and {synthesis.outcome or record.claim.object}", synthesis, format_)


def bubble(
    project: Project, claim_id: str, moderator: str, format_: str, passing: StudyFilter = StudyFilter()
) -> bytes:
    """Return the plot of a claim's meta-regression on a moderator."""
    record, verdict = _judged(project, claim_id, passing)
    regression = Moderators.of(project.graph, record, synthesis := synthesis_of(verdict)).regression(moderator)
    return plots.bubble(f"{record.claim.subject} and {synthesis.outcome or record.claim.object}", regression, format_)
