"""Testing whether small studies differ from large ones, as they do if the dull ones go unpublished (Handbook, 13.3.5).

A ratio of counts, or an SMD, is correlated with its own standard error, so Egger's test finds a bias that is not
there. Those have tests of their own.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.estimates import Cells, EffectEstimate, cells_of, inflation, score_test
from edgeproof.core.synthesis.pooling.pools import arrays

FEWEST_STUDIES = 10
"""With fewer, the tests have too little power."""


@dataclass(frozen=True)
class Asymmetry:
    test: str
    p_value: float | None
    """None if the studies are too few, or all equally precise."""


def egger_p(estimates: Sequence[EffectEstimate]) -> float | None:
    """Return the p value of Egger's regression test, or None if the studies are too few or all equally precise."""
    values, variances = arrays(estimates)
    precisions = variances**-0.5
    if len(estimates) < FEWEST_STUDIES or np.ptp(precisions) < 1e-6 * precisions.max():
        return None
    from scipy.stats import linregress

    line = linregress(precisions, values * precisions)
    if not line.intercept_stderr > 1e-6:  # The effects are all equal, and the rest is rounding.
        return 1.0
    return float(2 * special.stdtr(len(estimates) - 2, -abs(line.intercept / line.intercept_stderr)))


def _by_score(facts: StudyFacts, cells: Cells) -> EffectEstimate | None:
    """Harbord's test is Egger's on the score over its variance (Harbord, Egger and Sterne, 2006)."""
    excess, variance = score_test(cells)
    return EffectEstimate(excess / variance, inflation(facts) / variance) if variance else None


def _by_size(facts: StudyFacts, estimate: EffectEstimate) -> EffectEstimate | None:
    """Give an SMD the part of its variance that does not depend on it (Pustejovsky and Rodgers, 2019)."""
    sizes = facts.intervention_total, facts.comparator_total
    return (
        EffectEstimate(estimate.value, inflation(facts) * math.fsum(1 / n for n in sizes if n)) if all(sizes) else None
    )


def asymmetry(synthesis: Synthesis) -> Asymmetry:
    """Return the result of the test that suits the pooled studies' numbers."""
    pooled = [(one.facts, one.estimate) for one in synthesis.studies if one.estimate]
    if len(pooled) >= FEWEST_STUDIES and synthesis.scale:
        scores = [_by_score(facts, cells) for facts, _ in pooled if (cells := cells_of(facts))]
        if len(scores) == len(pooled):
            return Asymmetry("Harbord's test", egger_p(list(filter(None, scores))))
        if synthesis.scale.measure == "SMD" and all(sized := [_by_size(*one) for one in pooled]):
            return Asymmetry("Egger's test by size", egger_p(list(filter(None, sized))))
    return Asymmetry("Egger's test", egger_p([estimate for _, estimate in pooled]))
