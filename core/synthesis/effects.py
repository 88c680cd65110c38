"""A pool, or one study's result, as the effect that people read."""

from dataclasses import replace

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis import estimates
from edgeproof.core.synthesis.estimates import Scale, estimate_on, own_scale
from edgeproof.core.synthesis.pooling.pools import Pool


def effect_of(scale: Scale, found: Pool, studies: int | None = None) -> PooledEffect:
    """Return a pool in natural units."""
    estimate, low, high = map(scale.natural, (found.mean.value, *found.interval))
    effect = PooledEffect(scale.measure, estimate, low, high, scale.unit, studies or found.studies)
    if found.studies == 1:
        return effect
    if found.method:
        return replace(effect, i2=found.i2, method=found.method)
    lowest, highest = map(scale.natural, found.prediction) if found.prediction else (None, None)
    method = f"{found.estimator}, {'Hartung-Knapp' if found.uses_hartung_knapp else 'Wald'}"
    return replace(effect, i2=found.i2, tau2=found.tau2, method=method, prediction_low=lowest, prediction_high=highest)


def own_effect(facts: StudyFacts, outcome: str) -> PooledEffect | None:
    """Return one study's effect as it reports it, with what it leaves out worked out where that is possible."""
    if facts.impossibility or not (scale := own_scale(facts)):
        return None
    facts = estimates.as_proportions(facts)
    value = estimates.point(facts)
    if estimate := estimate_on(scale, facts, outcome):
        effect = effect_of(scale, Pool(estimate, 1))
    elif facts.estimate is not None or value is not None:
        effect = PooledEffect(scale.measure, scale.natural(value or 0), unit=scale.unit)
    else:
        return None
    if facts.ci_low is not None and facts.ci_high is not None:
        effect = replace(effect, ci_low=facts.ci_low, ci_high=facts.ci_high)
    method = "as reported" if (facts.studies or 1) > 1 else effect.method
    estimate_shown = effect.estimate if facts.estimate is None else facts.estimate
    return replace(effect, estimate=estimate_shown, studies=facts.studies or 1, i2=facts.i2, method=method)
