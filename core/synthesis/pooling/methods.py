"""Choosing how some studies are pooled: by random effects, unless events are rare or Peto's method is asked for."""

from collections.abc import Sequence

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


def pool_studies(scale: Scale, entries: Sequence[Entry], fixed_effect: bool = False) -> Pool:
    """Return the studies' pooled effect, by the method that suits them. A protocol may ask for a fixed effect."""
    estimates = [estimate for _, estimate in entries]
    if len(entries) > 1 and scale.measure in ("RR", "OR", "RD"):
        if scale.measure == "OR" and all(facts.peto for facts, _ in entries):
            return pools.common(estimates, PETO)
        tables = [table for facts, _ in entries if (table := _table(facts))]
        is_sparse = len(tables) == len(entries) and rare.are_rare(tables)
        if is_sparse and (fixed_effect or pools.heterogeneity_p(estimates) >= HETEROGENEITY_P):
            return rare.mantel_haenszel(scale.measure, tables, estimates)
    return pools.common(estimates, FIXED) if fixed_effect and len(entries) > 1 else pools.pool(estimates)


def leave_one_out(scale: Scale, entries: Sequence[Entry], whole: Pool, fixed_effect: bool = False) -> list[Pool]:
    """Return the pool without each study in turn. There must be two or more."""
    quick: Sequence[Pool | None] = [None] * len(entries)
    if len(entries) > REFITTED_STUDIES and whole.method not in (None, PETO, FIXED):
        quick = rare.without_each(scale.measure, [table for facts, _ in entries if (table := _table(facts))], whole)
    elif len(entries) > REFITTED_STUDIES:
        quick = pools.without_each([estimate for _, estimate in entries], whole)
    return [
        found or pool_studies(scale, [*entries[:at], *entries[at + 1 :]], fixed_effect)
        for at, found in enumerate(quick)
    ]
