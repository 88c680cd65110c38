"""A sponsor's analysis as a contrast or a test of two arms, the right way round."""

import math
import re
from collections.abc import Mapping, Sequence

from edgeproof.core.domain.measure import RATIOS, Measure, parse_measure
from edgeproof.core.domain.result import Fact
from edgeproof.core.domain.sheet import Entry, Measurement
from edgeproof.core.formats.registry.tables import HIGH, LOW
from edgeproof.core.trials.registry.cells import Cells, number
from edgeproof.core.trials.registry.names import SURVIVAL
from edgeproof.core.trials.results import MisreadError

_FITS: dict[str, tuple[Measure, ...]] = {
    "events": ("HR", "RR", "OR"),
    "mean": ("MD", "HR", "IRR", "ROM"),
    "median": ("HR",),
    "value": ("HR", "IRR", "ROM", "RR", "OR"),
}
"""The measures that are taken beside each statistic. A difference of risks may be in percent or not."""
_NOT_OF_A_DIFFERENCE = re.compile(
    r"(?i)inferior|equivalen|(?:one|1)[ -](?:sided|tailed)|interaction|within|bayes|posterior"
)
_P = re.compile(r"(?:[pP] ?)?([<>=≤]{0,2}) ?(0?\.[0-9]+|[01](?:\.0*)?)")


def said(cells: Cells, *headers: str) -> str:
    return " ".join(cells[one].text for one in headers if one in cells)


def row_of(cells: Cells, rows: Sequence[tuple[str, Entry]]) -> Entry:
    """Return the row that an analysis is of: the only one, or else the one whose label it gives."""
    after = [(label, entry) for label, entry in rows if entry.stage != "baseline"]
    about = said(cells, "about", "comment")
    named = [entry for label, entry in after if label and re.search(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", about)]
    if len(found := [entry for _, entry in after] if len(after) == 1 else named) != 1:
        raise MisreadError("the record does not say which row it is of")
    return found[0]


def _level(one: Measurement) -> float:
    """Return an arm's figure as one number, with events as a share."""
    numbers = {fact.name: float(fact.value) for fact in one.numbers}
    if one.statistic == "events":
        return (numbers.get("events", numbers.get("percent", 0) * numbers["total"] / 100) + 0.5) / (
            numbers["total"] + 1
        )
    return numbers[one.statistic]


def _gap(measure: Measure, entry: Entry, own: Measurement, other: Measurement) -> float | None:
    """Return what the arms' own figures make of a contrast, on its scale, or None if they do not bear on it."""
    first, second = _level(own), _level(other)
    if measure == "MD":
        return first - second
    if measure == "HR" and (own.statistic != "events" or SURVIVAL.search(entry.outcome)):
        return None
    if measure == "OR" and own.statistic == "events":
        first, second = first / (1 - first), second / (1 - second)
    return math.log(first / second) if first > 0 and second > 0 else None


def _estimate(cells: Cells, statistic: str) -> tuple[Measure, list[Fact]]:
    """Return an analysis's measure, with its estimate, its limits and any level but 95."""
    if not (estimate := number("estimate", cells.get("estimate"))):
        raise MisreadError("it has no estimate")
    if not (measure := parse_measure(said(cells, "parameter"))) or measure not in _FITS[statistic]:
        raise MisreadError(f"“{said(cells, 'parameter')}” is not a measure that is pooled from such figures")
    low, high, level = (
        number(name, cells.get(at)) for name, at in (("ci_low", LOW), ("ci_high", HIGH), ("level", "level"))
    )
    if not (low and high and level and 50 <= float(level.value) < 100) or said(cells, "sides") == "one-sided":
        raise MisreadError("it has no two-sided interval of a stated level")
    first, middle, last = (float(one.value) for one in (low, estimate, high))
    if not first <= middle <= last or first == last or (measure in RATIOS and first <= 0):
        raise MisreadError("its estimate does not fit its interval")
    return measure, [estimate, low, high, *[level] * (level.value != 95)]


def contrast(
    cells: Cells, entry: Entry, own: Measurement, other: Measurement, places: Mapping[str, int]
) -> Measurement:
    """Return an analysis's estimate. Raises MisreadError if it cannot be taken.

    A record does not say which group is subtracted. It is the comparator, unless the arms' figures show otherwise.
    """
    measure, numbers = _estimate(cells, own.statistic)
    estimate, low, high = (math.log(float(n.value)) if measure in RATIOS else float(n.value) for n in numbers[:3])
    gap, error = _gap(measure, entry, own, other), (high - low) / 4
    if gap is None and places[own.arm or ""] == places[other.arm or ""]:
        raise MisreadError("the record does not say which group is the comparator")
    if gap is not None:
        straight, turned = abs(estimate - gap), abs(estimate + gap)
        if min(straight, turned) > max(2 * error, abs(gap) / 2):
            raise MisreadError("it does not fit the groups' own figures")
        is_unknown = places[own.arm or ""] == places[other.arm or ""]
        if turned < straight and (is_unknown or (turned < straight / 3 and (measure == "MD" or straight > error))):
            own, other = other, own
    return Measurement("", measure, tuple(numbers), own.arm, other.arm)


def p_value(cells: Cells, own: Measurement, other: Measurement) -> Measurement:
    """Return an analysis's test of a difference. Raises MisreadError if it has none."""
    if not (found := _P.fullmatch(said(cells, "p"))):
        raise MisreadError("it has no estimate with an interval, and no p value")
    if _NOT_OF_A_DIFFERENCE.search(said(cells, "test", "sides", "about", "comment")):
        raise MisreadError("its p value is not of a two-sided test between the groups")
    sign, value, span = found[1].strip("="), float(found[2]), (cells["p"].start, cells["p"].end)
    if (sign == ">" and value < 0.05) or (sign in ("<", "≤") and value > 0.05):
        raise MisreadError("its p value may or may not be significant")
    exact = [Fact("p_value", value, *span)] * (not sign and value > 0)
    return Measurement(
        "", "test", (Fact("significant", sign in ("<", "≤") or value < 0.05, *span), *exact), own.arm, other.arm
    )
