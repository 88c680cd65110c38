"""Trials as rows, and the verdict that the local judge gives on them. No model reads numbers."""

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, Question
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.local import judge_numbers
from edgeproof.core.synthesis.synthesis import synthesis_of, synthesise


def trial(estimate, low, high, participants=400, measure="RR", design="rct", **facts):
    return StudyFacts(design, participants, measure=measure, estimate=estimate, ci_low=low, ci_high=high, **facts)


def counts(events, total, control_events, control_total, design="rct", **facts):
    arms = {"intervention_events": events, "intervention_total": total}
    return StudyFacts(design, **arms, comparator_events=control_events, comparator_total=control_total, **facts)


def judged(*trials, predicate="decreases", outcome="stroke", trivial=()):
    """Each trial is its facts, or its name and its facts."""
    claim = Claim("the drug", predicate, outcome)
    named = [one if isinstance(one, tuple) else (f"s{n}", one) for n, one in enumerate(trials)]
    evidence = Evidence(
        claim, statements=tuple(OwnAttestation(claim, name, name, facts=f) for name, f in named), trivial=trivial
    )
    return conclude(evidence, judge_numbers(evidence, Schema()), "local", Calibration())


def read(name, direction, participants=None, design="rct", **more):
    """A result that a judge read from a report, with no numbers."""
    facts = more.pop("facts", StudyFacts(design, participants))
    return Attestation(str(name), str(name), "supports", 0.9, facts=facts, judge="judge", direction=direction, **more)


def weighed(*attestations, asked="decreases"):
    return synthesise(attestations, Question("stroke", asked))


def pooled(*trials, **options):
    return synthesis_of(judged(*trials, **options))


def difference(estimate, half, unit="mmol/L", **facts):
    return trial(estimate, estimate - half, estimate + half, measure="MD", unit=unit, **facts)


def means(mean, sd, total, control_mean, control_sd, control_total, **facts):
    arms = {"intervention_mean": mean, "intervention_sd": sd, "intervention_total": total}
    arms |= {"comparator_mean": control_mean, "comparator_sd": control_sd, "comparator_total": control_total}
    return StudyFacts("rct", **arms, **facts)


def limits(effect):
    return effect.estimate, effect.ci_low, effect.ci_high
