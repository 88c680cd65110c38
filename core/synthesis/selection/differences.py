"""Where a paper's numbers for a result are not those of its trial's record."""

from decimal import Decimal

from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.synthesis.units import common_unit, days_in

SAME_FOLLOW_UP = 0.1
"""Two times that differ by no more than this share are one visit, as 12 weeks and 3 months are."""
WORKED_OUT = 0.05
"""The share by which an SD may be off because it was worked out from a rounded SE or interval."""


def _differ(name: str, first: float, second: float) -> bool:
    """Return whether two figures differ by more than the rounding of the rougher one."""
    if name.endswith(("_events", "_total")):
        return first != second
    step = 10.0 ** min(max(int(Decimal(f"{one:.6g}").as_tuple().exponent) for one in (first, second)), 0)
    return abs(first - second) > max(step * 0.501, WORKED_OUT * abs(first) * name.endswith("_sd"))


def _in_words(facts: StudyFacts, with_estimate: bool) -> str:
    def arm(side: str) -> str:
        events, total, mean, sd = (getattr(facts, name) for name in ARMS if name.startswith(side))
        if mean is None:
            return "" if events is None else f"{events}{f'/{total}' if total else ''}"
        return f"{mean:g}{f' (SD {sd:.3g})' if sd else ''}{f' in {total}' if total else ''}"

    arms = " against ".join(filter(None, map(arm, ("intervention", "comparator"))))
    return ", ".join(filter(None, (arms, f"{facts.measure} {facts.estimate:g}" if with_estimate else "")))


def difference(record: StudyFacts, paper: StudyFacts, source: str, number: str) -> str | None:
    """Say what a paper and the record with this number each give, or return None if they agree.

    Figures of another time, kind or unit are not compared: they are other results.
    """
    days = days_in(record.duration), days_in(paper.duration)
    if all(days) and abs(days[0] - days[1]) > SAME_FOLLOW_UP * max(days):
        return None
    units = {common_unit(one.unit, "") for one in (record, paper) if one.unit}
    if len(units) > 1 or bool(record.change) != bool(paper.change):
        return None
    is_estimated = record.known_measure == paper.known_measure and None not in (record.estimate, paper.estimate)
    pairs = ((name, getattr(record, name), getattr(paper, name)) for name in (*ARMS, *["estimate"] * is_estimated))
    both = {name: (own, other) for name, own, other in pairs if own is not None and other is not None}
    if all(name.endswith("_total") for name in both) or not any(_differ(name, *pair) for name, pair in both.items()):
        return None
    return f"{source} gives {_in_words(paper, is_estimated)}, and {number} gives {_in_words(record, is_estimated)}"
