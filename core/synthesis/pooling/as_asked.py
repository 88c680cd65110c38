"""Pooling an analysis by the method that its review chose, as RevMan does it."""

import math
from collections.abc import Sequence
from dataclasses import replace

from edgeproof.core.domain.measure import Measure
from edgeproof.core.domain.pooling import Pooling
from edgeproof.core.synthesis.estimates import Cells, EffectEstimate
from edgeproof.core.synthesis.pooling import pools, rare
from edgeproof.core.synthesis.pooling.pools import Pool

PETO, FIXED = "Peto", "fixed effect"


def corrected(tables: Sequence[Cells]) -> list[Cells]:
    """Return the tables with half added to each cell of those that have a zero."""
    return [Cells(*(cell + 0.5 for cell in one)) if 0 in one else one for one in tables]


def _mantel_haenszel(measure: Measure, tables: Sequence[Cells], estimates: Sequence[EffectEstimate]) -> Pool:
    """Return the corrected tables' common effect. For a risk difference they give only the weights and the variance."""
    found = rare.mantel_haenszel(measure, corrected(tables), estimates)
    if measure != "RD":
        return found
    value = math.fsum(weight * one.value for weight, one in zip(found.weights, estimates, strict=True))
    return pools.fixed(replace(found.mean, value=value), estimates, found.weights, rare.METHOD)


def pool_as_asked(
    asked: Pooling, measure: Measure, tables: Sequence[Cells], estimates: Sequence[EffectEstimate]
) -> Pool:
    """Return two or more estimates' pool. Mantel and Haenszel's method is by inverse variance if any has no table.

    Under random effects that method only sets the centre about which Q is taken.
    """
    if asked.method == "M-H" and measure in ("RR", "OR", "RD") and len(tables) == len(estimates):
        common = _mantel_haenszel(measure, tables, estimates)
    else:
        common = pools.common(estimates, PETO if asked.method == "Peto" and measure == "OR" else FIXED)
    if not asked.tau:
        return common
    found = pools.pool(estimates) if asked.tau == "REML" else pools.by_moments(estimates, common.mean.value)
    return replace(found, asks_hartung_knapp=asked.hartung_knapp)
