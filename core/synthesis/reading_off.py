"""Reading a conclusion off the pooled interval and the band of trivial effects.

Results with only a direction count by their size. Beside a pool they can only put it in doubt.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

from edgeproof.core.domain.measure import RATIOS, Measure
from edgeproof.core.domain.verdict import EffectConclusion, PooledEffect
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.directions import USUAL_SIZE, Bounds, Sign, direction_of, weigh, weigh_alone
from edgeproof.core.synthesis.effects import effect_of, own_effect
from edgeproof.core.synthesis.estimates import Scale, Z, own_scale
from edgeproof.core.synthesis.pooling.pools import Pool, differ_in_sign
from edgeproof.core.synthesis.units import common_unit

TRIVIAL: dict[Measure, float] = {**dict.fromkeys(RATIOS, 1.25), "RD": 0.02, "SMD": 0.2}
"""The largest effects that are trivial. For a mean difference it is the SMD's, times the standard deviation."""


def trivial_band(synthesis: Synthesis, scale: Scale) -> float:
    """Return the largest trivial effect on the scale that is pooled on, or 0 if nothing tells what it is."""
    question = synthesis.question
    bands: dict[str, float] = {**TRIVIAL, **dict(question.trivial)}  # type: ignore[dict-item]
    if scale.measure in bands:
        return abs(math.log(bands[scale.measure])) if scale.is_ratio else bands[scale.measure]
    unit, factor = common_unit(scale.unit, synthesis.measured)
    for name, band in question.trivial:
        if unit and (given := common_unit(name, synthesis.measured))[0] == unit:
            return band * given[1] / factor
    # The variance of a difference between two equal arms of n people in all is 4·SD²/n.
    spreads = [
        math.sqrt(study.estimate.variance * size / 4)
        for study in synthesis.playing("pooled")
        if study.estimate and (size := study.facts.size)
    ]
    return bands["SMD"] * median(spreads) if spreads and scale.measure == "MD" else 0.0


def conclusion_of(bounds: Bounds, signs: Sequence[Sign]) -> EffectConclusion:
    """Return what an interval shows, unless it shows no effect and the studies behind it differ in sign."""
    if abs(bounds.z) > Z:
        return "increases" if bounds.z > 0 else "decreases"
    if differ_in_sign([sign.usual_z for sign in signs]):
        return "conflicting"
    return "inconclusive" if bounds.important_rise or bounds.important_fall else "trivial"


def _read_off(synthesis: Synthesis, scale: Scale, found: Pool) -> tuple[PooledEffect, Bounds]:
    """Return the pooled effect, and what exactly that interval allows."""
    pooled = synthesis.playing("pooled")
    effect = effect_of(scale, found, sum(study.facts.studies or 1 for study in pooled))
    if len(pooled) == 1 and own_scale(pooled[0].facts) == scale:
        effect = own_effect(pooled[0].facts, synthesis.measured) or effect
    sizes = [study.facts.size for study in synthesis.behind_effect]
    effect = replace(effect, participants=sum(filter(None, sizes)) if all(sizes) else None)
    low, high = effect.ci_low or 0.0, effect.ci_high or 0.0
    band = trivial_band(synthesis, scale)
    null, fall, rise = map(scale.natural, (0.0, -band, band))
    z = Z * found.mean.value / (found.interval[1] - found.mean.value or 1)
    # A reported interval need not be symmetric, and it has the last word on significance.
    z = math.copysign(max(abs(z), Z + 1e-6), low - null) if low > null or high < null else max(-Z, min(z, Z))
    return effect, Bounds(z, high > rise, low < fall)


def concluded(synthesis: Synthesis) -> Synthesis:
    """Return a synthesis with its conclusion, which is `inconclusive` while most of the evidence is awaited.

    Words rule out no effect, so against a finding of none, a study whose figures are unread is awaited too.
    """
    found, awaited = _from_results(synthesis), dict(synthesis.question.awaited)
    if found.conclusion == "no_result" or not found.question.of_protocol:
        return found
    if found.conclusion == "trivial":
        unread = (one for one in found.playing("direction") if not one.attestation.confirmed)
        awaited |= {one.attestation.study: one.weight for one in unread}
    heard = (one for one in found.counted if one.sign and one.attestation.study not in awaited)
    if sum(awaited.values()) <= sum(one.weight for one in heard):
        return replace(found, so_far=None)
    bounds = Bounds(max(-Z, min(found.bounds.z, Z)), True, True)
    return replace(found, conclusion="inconclusive", bounds=bounds, so_far=found.conclusion)


def _from_results(synthesis: Synthesis) -> Synthesis:
    pooled, unpooled = ([one.sign for one in synthesis.playing(role) if one.sign] for role in ("pooled", "direction"))
    if not synthesis.pool or not synthesis.scale:
        return conclude_from_directions(replace(synthesis, effect=_lone_effect(synthesis)), unpooled)
    effect, bounds = _read_off(synthesis, synthesis.scale, synthesis.pool)
    found = replace(synthesis, effect=effect, conclusion=conclusion_of(bounds, pooled), bounds=bounds)
    found = replace(found, of_numbers=(effect, bounds.z))
    if not unpooled or found.conclusion == "conflicting":
        return found
    people = sum(study.facts.size or USUAL_SIZE for study in synthesis.playing("pooled"))
    together = weigh([Sign(direction_of(bounds.z), people, bounds.z), *unpooled])
    if direction_of(together) == direction_of(bounds.z):
        return found
    # Results without numbers can put the pool in doubt, but cannot put another answer in its place.
    is_open = found.conclusion == "inconclusive"
    rise, fall = bounds.important_rise or together > Z, bounds.important_fall or together < -Z
    doubted = Bounds(bounds.z, rise, fall) if is_open else Bounds(max(-Z, min(together, Z)), True, True)
    conclusion = conclusion_of(doubted, pooled + unpooled)
    return replace(found, effect=effect if is_open else None, conclusion=conclusion, bounds=doubted)


def _lone_effect(synthesis: Synthesis) -> PooledEffect | None:
    """Return the effect of the only study, which has no usable interval."""
    counted = synthesis.counted
    return own_effect(counted[0].facts, synthesis.measured) if len(counted) == 1 else None


def conclude_from_directions(synthesis: Synthesis, signs: Sequence[Sign]) -> Synthesis:
    """Return the conclusion when no result has an effect size. With no interval, no effect is ever ruled out."""
    if not signs:
        return replace(synthesis, conclusion="inconclusive") if synthesis.behind_effect else synthesis
    bounds = Bounds(weigh_alone(signs), True, True)
    return replace(synthesis, conclusion=conclusion_of(bounds, signs), bounds=bounds)
