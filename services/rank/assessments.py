"""Summing up a verdict and its score as the properties that an edge shows."""

from edgeproof.core.domain.score import Score
from edgeproof.core.domain.verdict import Attestation, Verdict
from edgeproof.core.judges.grounding.wording import source_says
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.graph.records.claims import Assessment

PASSAGES_ON_EDGE = 5


def strongest(verdict: Verdict) -> list[Attestation]:
    """Return the attestations whose passages are shown.

    Both sides of a conflict come first, and each study's first passage comes before any study's second.
    """
    quoted = [a for a in verdict.attestations if a.passage]
    quoted = [a for a in quoted if a.counts] or quoted[:2]

    stances, studies, turns = set(), set(), []
    for one in quoted:
        turns.append((one.stance in stances, one.study in studies))
        stances.add(one.stance)
        studies.add(one.study)
    return [quoted[at] for at in sorted(range(len(quoted)), key=turns.__getitem__)[:PASSAGES_ON_EDGE]]


def assess(verdict: Verdict, score: Score) -> Assessment:
    """Return the properties that a claim and its edges get from this verdict and score."""
    shown, is_graded = strongest(verdict), score.basis == "studies"
    synthesis = synthesis_of(verdict) if is_graded or verdict.question.asked else Synthesis(verdict.question)
    effect = synthesis.effect if is_graded else None
    return Assessment(
        verdict=verdict.label,
        verdict_probability=verdict.probability,
        verdict_reason=verdict.reason,
        verdict_method=verdict.method,
        verdict_models=verdict.models,
        evidence_passages=[a.passage.text for a in shown if a.passage],
        evidence_sources=[a.source for a in shown],
        evidence_stances=[a.stance for a in shown],
        evidence_studies=score.studies,
        evidence_score=score.value,
        evidence_uncertainty=score.uncertainty,
        evidence_grade=score.grade,
        evidence_basis=score.basis,
        evidence_model=score.model,
        evidence_participants=synthesis.people if is_graded else None,
        effect_measure=effect.measure if effect else None,
        effect_estimate=effect.estimate if effect else None,
        effect_ci_low=effect.ci_low if effect else None,
        effect_ci_high=effect.ci_high if effect else None,
        effect_unit=effect.unit if effect else None,
        effect_i2=effect.i2 if effect else None,
        effect_conclusion=synthesis.effect_conclusion,
        effect_confirmed=synthesis.effect_confirmed,
        verdict_base_rate=verdict.base_rate,
        source_says=source_says(verdict.attestations),
    )
