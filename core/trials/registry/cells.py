"""One group's cells in a row of a record, as a measurement's numbers."""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from scipy import special

from edgeproof.core.domain.limits import LARGEST_NUMBER
from edgeproof.core.domain.result import Fact
from edgeproof.core.domain.sheet import Statistic
from edgeproof.core.domain.table import Cell, Posted
from edgeproof.core.formats.registry.tables import AFFECTED, AT_RISK, HIGH, LOW, SPREAD, TOTAL, VALUE
from edgeproof.core.trials.registry.names import PEOPLE
from edgeproof.core.trials.results import MisreadError

Cells = Mapping[str, Cell]
"""By header."""
_NUMBER = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d+|(?=\.\d))(?:\.(\d*))?(?:[eE][-+]?\d{1,2})?", re.ASCII)
_COUNTS = re.compile(rf"(?i)(?:(?:number|count|no\.?|#) of )?{PEOPLE}(?: with\b.*)?")
_PERCENT = re.compile(rf"(?i)(?:per\w+|%)(?: \(%\))?(?: of)? {PEOPLE}(?: with\b.*| \(%\))?")
_PROPORTION = re.compile(rf"(?i)proportion of {PEOPLE}(?: with\b.*)?")
_MODELLED = re.compile(
    r"(?i)kaplan|\bK-?M\b|cumulative (?:incidence|probab)|life.table|model.(?:based|estimated|adjusted)"
)


def number(name: str, cell: Cell | None) -> Fact | None:
    """Return a cell's number, or None if it has none, as with "NA"."""
    text = cell.text.replace("−", "-") if cell else ""
    if not (cell and _NUMBER.fullmatch(text)) or abs(value := float(text.replace(",", ""))) > LARGEST_NUMBER:
        return None
    return Fact(name, value, cell.start, cell.end)


def _count(name: str, cell: Cell | None) -> Fact | None:
    found = number(name, cell)
    is_whole = found and float(found.value) >= 0 and float(found.value).is_integer()
    return Fact(name, int(found.value), found.start, found.end) if found and is_whole else None


def _scale(posted: Posted) -> int | None:
    """Return 1 if a table's numbers are percentages of people, 100 if they are proportions, and else None."""
    is_titled = re.fullmatch(r"(?i)percent(?:age)?|%", posted.unit) and _PERCENT.match(
        posted.title.removeprefix("The ")
    )
    if posted.statistic != "NUMBER" or _MODELLED.search(f"{posted.title} {posted.description}"):
        return None
    return 1 if is_titled or _PERCENT.fullmatch(posted.unit) else 100 if _PROPORTION.fullmatch(posted.unit) else None


def _as_percent(cell: Cell, value: Fact, total: int, scale: int) -> Fact | None:
    """Return a percentage, if it is that of a whole number of these people to its last digit."""
    percent, step = float(value.value) * scale, scale * 10.0 ** -len(cell.text.partition(".")[2].rstrip("0"))
    fits = 0 <= percent <= 100 and abs(100 * round(percent * total / 100) / total - percent) < step
    return replace(value, name="percent", value=round(percent, 9)) if fits else None


def _interval(posted: Posted, cells: Cells, value: float) -> list[Fact]:
    """Return a confidence interval's limits, with its level if that is not 95."""
    level = re.match(r"(?i)(?:confidence_)?(\d\d(?:\.\d+)?)(?: ?% conf|$)", posted.dispersion)
    low, high = number("ci_low", cells.get(LOW)), number("ci_high", cells.get(HIGH))
    if not (level and low and high and float(low.value) <= value <= float(high.value) and float(level[1]) >= 50):
        return []
    return [low, high, *[Fact("level", float(level[1]), low.start, high.end)] * (float(level[1]) != 95)]


def _spread(posted: Posted, cells: Cells, value: float) -> list[Fact]:
    name = {"standard deviation": "sd", "standard error": "se"}.get(posted.dispersion.replace("_", " ").lower())
    if not (name and (spread := number(name, cells.get(SPREAD)))):
        return _interval(posted, cells, value)
    if float(spread.value) < 0:
        raise MisreadError(f"its {name.upper()} of {spread.value:g} is negative")
    return [spread]


def _error_of_logarithm(posted: Posted, cells: Cells, value: float, total: int) -> list[Fact]:
    """Return the standard error of a geometric mean's logarithm, from its interval."""
    found = {one.name: one for one in _interval(posted, cells, value)}
    if (
        not found
        or total < 2
        or not 0 < (low := float(found["ci_low"].value)) < (high := float(found["ci_high"].value))
    ):
        return []
    quantile = float(special.stdtrit(total - 1, 0.5 + (float(found["level"].value) if "level" in found else 95) / 200))
    return [Fact("log_se", math.log(high / low) / 2 / quantile, found["ci_low"].start, found["ci_high"].end)]


def figures(posted: Posted, cells: Cells, as_value: bool = False) -> tuple[Statistic, tuple[Fact, ...]] | None:
    """Return a group's statistic and numbers, or None if nobody was analysed. Raises MisreadError with any other cause.

    With `as_value`, a number that might count people is taken as it stands.
    """
    cell, size = cells.get(VALUE) or cells.get(AFFECTED), cells.get(TOTAL) or cells.get(AT_RISK)
    total = _count("total", size)
    if not cell or (total and not total.value):
        return None
    if not (value := number("value", cell)):
        raise MisreadError(f"its figure is “{cell.text}”")
    if not total:
        raise MisreadError(f"its number analysed is “{size.text}”" if size else "the number analysed is not given")
    amount, people, events = float(value.value), int(total.value), _count("events", cell)
    if posted.kind != "outcome" or posted.statistic.startswith("COUNT_OF"):
        if not events or amount > people:
            raise MisreadError(f"{cell.text} events cannot happen among {people} people")
        return "events", (events, total)
    if posted.statistic in ("MEAN", "LEAST_SQUARES_MEAN"):
        return "mean", (replace(value, name="mean"), *_spread(posted, cells, amount), total)
    if posted.statistic == "MEDIAN":
        return "median", (replace(value, name="median"), total)
    if posted.statistic.startswith("GEOMETRIC"):
        return "value", (value, *_error_of_logarithm(posted, cells, amount, people), total)
    if not as_value and posted.statistic == "NUMBER" and _COUNTS.fullmatch(posted.unit) and events and amount <= people:
        return "events", (events, total)
    if not as_value and (scale := _scale(posted)) and (percent := _as_percent(cell, value, people, scale)):
        return "events", (percent, total)
    return "value", (value, total)


def unit_of(posted: Posted) -> str | None:
    """Return a table's unit as papers write it, so that the two can be pooled."""
    if re.search(r"(?i)(?:percent(?:age)?|%) change", f"{posted.unit} {posted.title}"):
        return "% change"
    if re.match(r"(?i)(?:units?|scores?|points?) on (?:a )?scale$", posted.unit):
        return "points"
    if re.match(r"(?i)percent(?:age)?(?: points?)?(?: of (?:glyc\w+ h\w+|hba1c|a1c)\b.*)?$", posted.unit):
        return "%"
    short = re.fullmatch(r"[A-Za-z]{4,}[\w /-]* \(([^\s()]+(?: ?Hg)?)\)", posted.unit)
    return short[1] if short else posted.unit or None
