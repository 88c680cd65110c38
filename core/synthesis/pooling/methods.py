"""Choosing how some studies are pooled: by random effects, unless events are rare or their rows name a method."""

import math
from collections.abc import Sequence
from dataclasses import replace

from edgeproof.core.domain.measure import Measure, Pooling
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis.estimates import Cells, EffectEstimate, Scale, as_analysed, cells_of, inflation
from edgeproof.core.synthesis.pooling import pools, rare
from edgeproof.core.synthesis.pooling.pools import REFITTED_STUDIES, Pool

Entry = tuple[StudyFacts, EffectEstimate]
"""A study, and its effect on the scale that is pooled on."""
PETO, FIXED = "Peto", "fixed effect"
HETEROGENEITY_P = 0.1
"""The Handbook's threshold for Cochran's Q. Below it one common effect would give too narrow an interval."""


def _table(facts: StudyFacts) -> Cells | None:
    """Return a study's counts at their effective size, unless its own analysis knows more than they do."""
    is_adjusted = (facts.crossover or facts.design != "rct") and as_analysed(facts)
    if is_adjusted or not (cells := cells_of(facts)):
        return None
    return Cells(*(cell / inflation(facts) for cell in cells))


def _tables(entries: Sequence[Entry]) -> list[Cells]:
    return [table for facts, _ in entries if (table := _table(facts))]


def asked_by(entries: Sequence[Entry]) -> Pooling | None:
    """Return the method that all these studies' rows name, if they name one."""
    named = {facts.known_pooling for facts, _ in entries}
    return named.pop() if len(named) == 1 else None


def _corrected(tables: Sequence[Cells]) -> list[Cells]:
    """Return the tables with half added to each cell of those that have a zero."""
    return [Cells(*(cell + 0.5 for cell in one)) if 0 in one else one for one in tables]


def _mantel_haenszel(measure: Measure, tables: Sequence[Cells], estimates: Sequence[EffectEstimate]) -> Pool:
    """Return the corrected tables' common effect. For a risk difference they give only the weights and the variance."""
    found = rare.mantel_haenszel(measure, _corrected(tables), estimates)
    if measure != "RD":
        return found
    value = math.fsum(weight * one.value for weight, one in zip(found.weights, estimates, strict=True))
    return pools.fixed(replace(found.mean, value=value), estimates, found.weights, rare.METHOD)


def _as_in_revman(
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


def pool_studies(scale: Scale, entries: Sequence[Entry], fixed_effect: bool = False) -> Pool:
    """Return the studies' pooled effect, by the method that suits them. A protocol may ask for a fixed effect."""
    estimates = [estimate for _, estimate in entries]
    if len(entries) > 1 and not fixed_effect and (asked := asked_by(entries)):
        return _as_in_revman(asked, scale.measure, _tables(entries), estimates)
    if len(entries) > 1 and scale.measure in ("RR", "OR", "RD"):
        if scale.measure == "OR" and all(facts.peto for facts, _ in entries):
            return pools.common(estimates, PETO)
        tables = _tables(entries)
        is_sparse = len(tables) == len(entries) and rare.are_rare(tables)
        if is_sparse and (fixed_effect or pools.heterogeneity_p(estimates) >= HETEROGENEITY_P):
            return rare.mantel_haenszel(scale.measure, tables, estimates)
    return pools.common(estimates, FIXED) if fixed_effect and len(entries) > 1 else pools.pool(estimates)


def leave_one_out(scale: Scale, entries: Sequence[Entry], whole: Pool, fixed_effect: bool = False) -> list[Pool]:
    """Return the pool without each study in turn. There must be two or more."""
    quick: Sequence[Pool | None] = [None] * len(entries)
    if len(entries) > REFITTED_STUDIES and whole.method not in (None, PETO, FIXED):
        tables = _corrected(_tables(entries)) if asked_by(entries) and scale.is_ratio else _tables(entries)
        quick = rare.without_each(scale.measure, tables, whole)
    elif len(entries) > REFITTED_STUDIES:
        quick = pools.without_each([estimate for _, estimate in entries], whole)
    return [
        found or pool_studies(scale, [*entries[:at], *entries[at + 1 :]], fixed_effect)
        for at, found in enumerate(quick)
    ]
