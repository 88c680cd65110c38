"""The one rule for a label: it is read off the synthesis of a claim's studies."""

import math
from collections.abc import Iterable
from dataclasses import replace
from statistics import NormalDist

from edgeproof.core.domain.verdict import Attestation, Label, Question, Stance
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.directions import direction_of
from edgeproof.core.synthesis.selection.independence import one_for_each_study
from edgeproof.core.synthesis.synthesis import synthesise

OPPOSITE: dict[Label, Label] = {"supported": "refuted", "refuted": "supported"}
STANCES: dict[Label, Stance] = {"supported": "supports", "refuted": "refutes"}


def _affirmed(synthesis: Synthesis) -> tuple[Label, float]:
    asked, found, bounds = synthesis.question.asked, synthesis.conclusion, synthesis.bounds
    if not asked or found in ("no_result", "by_outcome"):
        return "unverified", 0.5
    if found in ("increases", "decreases"):
        sure = min(NormalDist().cdf(abs(bounds.z)), 0.995)
        return ("supported", sure) if asked in (found, "affects") else ("refuted", 1 - sure)
    if found == "trivial":
        return ("supported", 0.9) if asked == "has_no_effect_on" else ("refuted", 0.1)
    if found == "conflicting":
        if asked in ("increases", "decreases"):
            return "conflicting", 0.5
        return ("supported", 0.9) if asked == "affects" else ("refuted", 0.1)
    if asked == "has_no_effect_on":
        return "unverified", 0.55 - 0.025 * abs(bounds.z)  # Not shown, yet the likeliest of the three answers.
    if asked == "affects":
        return "unverified", 0.35 + 0.05 * abs(bounds.z)
    possible, lean = (bounds.important_rise, bounds.z) if asked == "increases" else (bounds.important_fall, -bounds.z)
    return ("unverified", 0.25 + 0.075 * lean) if possible else ("refuted", 0.1)


def label_of(synthesis: Synthesis) -> tuple[Label, float]:
    """Return the label of the claim as it is stated, and the probability that it is true.

    The probability moves towards one half as far as the results may have been misread.
    """
    label, probability = _affirmed(synthesis)
    probability = 0.5 + (probability - 0.5) * _sureness(synthesis)
    return (OPPOSITE.get(label, label), 1 - probability) if synthesis.question.negated else (label, probability)


def _sureness(synthesis: Synthesis) -> float:
    """From 0 to 1. Confirmed results are sure, and readings of several reports vouch for each other."""
    read = [one.attestation for one in synthesis.counted if one.sign]
    if not read or any(one.confirmed for one in read):
        return 1.0
    probabilities = (min(max(one.probability, 1 - one.probability), 0.999) for one in read)
    return math.tanh(sum(math.log(p / (1 - p)) for p in probabilities) / math.sqrt(len(read)) / 2)


def with_own_stance(attestation: Attestation, question: Question) -> Attestation:
    """Give a result the stance that it would warrant alone. One that settles nothing is marked inconclusive."""
    if not (attestation.counts and attestation.judge):
        return attestation
    alone = synthesise([attestation], replace(question, awaited=()))
    if alone.conclusion == "no_result":
        return attestation
    stance = STANCES.get(label_of(alone)[0], "neutral")
    return replace(attestation, stance=stance, inconclusive=stance == "neutral")


def deciding(attestations: Iterable[Attestation]) -> list[Attestation]:
    """Return one judged attestation for each source that takes a side.

    Uncontrolled findings count only when there are no others.
    """
    sided = one_for_each_study(one for one in attestations if one.judge and one.stance != "neutral")
    return [one for one in sided if one.finding not in ("uncontrolled", "association")] or sided


def label_by_stance(attestations: Iterable[Attestation]) -> Label:
    """Return the label of a claim whose sources report no results, such as a birthplace: they agree, or conflict."""
    stances = {one.stance for one in deciding(attestations)}
    if len(stances) > 1:
        return "conflicting"
    return next((label for label, stance in STANCES.items() if stance in stances), "unverified")


def opposing(synthesis: Synthesis) -> list[Study]:
    """Return the studies that count and stand against the rest, where the pooled effect does not already show it."""
    if synthesis.conclusion == "conflicting":
        signs = [(one, one.sign.direction) for one in synthesis.counted if one.sign]
        sides = [[one for one, found in signs if found == side] for side in ("increases", "decreases")]
        if all(sides):
            return min(sides, key=_weight)
    if synthesis.of_numbers and (against := _against_the_pool(synthesis, synthesis.of_numbers[1])):
        return against
    said = [one for one in synthesis.playing("no result") if not one.sign]
    said = said if synthesis.question.asked else synthesis.counted
    if synthesis.conclusion == "conflicting":
        said = synthesis.counted
    sides = [[one for one in said if one.attestation.stance == stance] for stance in ("refutes", "supports")]
    if stance := STANCES.get(label_of(synthesis)[0]):
        return sides[stance == "refutes"]
    return min(sides, key=_weight)


def _against_the_pool(synthesis: Synthesis, z: float) -> list[Study]:
    """Return the unpooled results that point the other way, or if they put the pool in doubt, that differ from it."""
    shown = direction_of(z)
    opposite = direction_of(-z) if shown != "has_no_effect_on" else None
    signs = [(one, one.sign.direction) for one in synthesis.playing("direction") if one.sign]
    return [one for one, found in signs if found == opposite or (found != shown and not synthesis.effect)]


def _weight(studies: list[Study]) -> float:
    return sum(one.weight for one in studies)
