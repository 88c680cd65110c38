"""Choosing the measure and the unit that some studies are pooled on."""

from collections import Counter
from collections.abc import Sequence

from edgeproof.core.domain.measure import MEASURES, Measure
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis.estimates import Scale, as_analysed, estimate_on, own_scale, people_in
from edgeproof.core.synthesis.units import common_unit

MOST_SCALES = 2 * len(MEASURES)
"""Every study may name a unit of its own, and trying each on all would take quadratic time."""
_KINDS = (("RR", "OR", "RD"), ("MD", "SMD", "ROM"))


def best_scale(results: Sequence[StudyFacts], outcome: str, preferred: Sequence[Measure] = ()) -> Scale | None:
    """Return the scale that most of the studies can be put on. Of equals, it is the one that most report on.

    A `preferred` measure is taken if it is of the same kind as that one, of events or of means, and any study has it.
    """
    reported = Counter(scale for facts in results if (scale := own_scale(facts)))
    hazards = sum(facts.known_measure == "HR" and bool(as_analysed(facts)) for facts in results)
    # Counts take no account of when the events came, so they do not stand in for what most trials report.
    if 2 * hazards > reported.total():
        return Scale("HR")
    candidates: Counter[Scale] = Counter()
    for scale, count in reported.items():
        candidates[Scale(scale.measure, common_unit(scale.unit, outcome)[0])] += count
    if any(scale.measure == "MD" for scale in candidates):
        candidates.setdefault(Scale("SMD"), 0)

    def reach(scale: Scale) -> tuple[object, ...]:
        reached = [facts for facts in results if estimate_on(scale, facts, outcome)]
        return len(reached), candidates[scale], people_in(reached), -MEASURES.index(scale.measure), scale.unit or ""

    tried = sorted(candidates, key=lambda scale: (bool(scale.unit), -candidates[scale], scale.unit or ""))
    best = max(tried[:MOST_SCALES], key=reach, default=None)
    kind = next((kind for kind in _KINDS if best and best.measure in kind), ())
    asked = [s for s in (*tried, *map(Scale, preferred)) if s.measure in preferred and s.measure in kind]
    best = max((scale for scale in asked[:MOST_SCALES] if reach(scale)[0]), key=reach, default=best)
    as_reported = [s for s in reported if Scale(s.measure, common_unit(s.unit, outcome)[0]) == best]
    factors = {common_unit(scale.unit, outcome)[1] for scale in as_reported}
    return as_reported[0] if len(factors) == 1 else best


def are_mostly_changes(results: Sequence[StudyFacts], scale: Scale, outcome: str) -> bool:
    """Return whether more studies give changes from baseline than final values, or as many with more people."""
    changes, finals = (
        [facts for facts in results if bool(facts.change) == kind and estimate_on(scale, facts, outcome)]
        for kind in (True, False)
    )
    return (len(changes), people_in(changes)) > (len(finals), people_in(finals))
