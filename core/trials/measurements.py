"""A printed figure as a measurement's numbers, once a labeller has said what kind of figure it is."""

import re
from collections.abc import Mapping, Sequence

from edgeproof.core.domain.measure import RATIOS, Measure, parse_measure
from edgeproof.core.domain.result import Fact
from edgeproof.core.domain.sheet import Statistic
from edgeproof.core.trials.figures import Figure, Number, PValue

Numbers = dict[str, Number]
UNNAMED_SPREAD = 0.85
"""The most that a spread's kind can be trusted when nothing near it names that, which lets p values overrule it."""
OTHER_ODDS = 8
"""A figure is left unread only if that is so many times as likely. Otherwise its low probability goes with it."""
_MEASURE = re.compile(
    r"\b(?:a?(?:OR|RR|HR|IRR|RD)|S?MD|GMR)s?\b|(?i:(?:odds|risk|hazards?|(?:incidence )?rate|prevalence) ratio|"
    r"relative risk(?! red)|risk difference|standardi[sz]ed mean difference|"
    r"cohen.s d|hedges.? g|(?:geometric )?mean ratio)"
)


def _as(statistic: str, figure: Figure) -> tuple[Statistic, Numbers] | None:
    """Return a figure's numbers under one of the labeller's statistics, or None if it has not that shape."""
    value, second, says = figure.value, figure.spread or figure.bracket, figure.says.lower()
    if statistic == "count" and value.is_count and not (figure.is_percent or figure.spread):
        share = figure.percent or figure.bracket
        parts = {"events": value, "total": figure.total, "percent": share if share and share.value <= 100 else None}
        is_possible = (not share or share.value <= 100) and (not figure.total or value.value <= figure.total.value)
        return ("events", {name: part for name, part in parts.items() if part}) if is_possible else None
    if figure.total or figure.percent:
        return None
    if statistic == "share" and 0 <= value.value <= 100 and not figure.spread:
        counted = {"events": figure.bracket} if figure.bracket and figure.bracket.is_count else {}
        return "events", {"percent": value, **counted}
    if statistic in ("mean_sd", "mean_se") and second:
        spread = ("sd" if "d" in says.replace("standard", "") else "se") if says else statistic[-2:]
        return "mean", {"mean": value, spread: second}
    if statistic == "mean_ci" and figure.bounds and "r" not in says.replace("interval", ""):
        return "mean", {"mean": value, "ci_low": figure.bounds[0], "ci_high": figure.bounds[1]}
    if statistic == "mean" and not second:
        return "mean", {"mean": value}
    return ("median", {"median": value}) if statistic == "median" else None


def of_arms(
    figures: Sequence[Figure], probabilities: Mapping[str, float]
) -> tuple[Statistic, list[Numbers], float] | None:
    """Return the likeliest statistic that all the arms' figures can be, their numbers, and its probability."""
    read = {name: [_as(name, figure) for figure in figures] for name in probabilities}
    possible = {
        name: probability for name, probability in probabilities.items() if None not in read[name] or name == "other"
    }
    best = max(possible, key=lambda name: possible[name] / (OTHER_ODDS if name == "other" else 1))
    if best == "other":
        return None
    found = [one for one in read[best] if one]
    numbers = [own | ({"total": f.size} if f.size else {}) for (_, own), f in zip(found, figures, strict=True)]
    agreeing = sum(probability for name, probability in possible.items() if read[name] == read[best])
    return found[0][0], numbers, agreeing / sum(possible.values())


def measure_in(is_ratio: bool, *texts: str) -> Measure | None:
    """Return the measure that the first of some texts names last. A difference that names none is one of means."""
    for text in texts:
        named = [parse_measure(re.sub(r"(?<=[A-Z])s$", "", name)) for name in _MEASURE.findall(text)]
        if fitting := [measure for measure in named if measure and (measure in RATIOS) == is_ratio]:
            return fitting[-1]
    return None if is_ratio else "MD"


def of_contrast(figure: Figure, bounds: tuple[Number, Number] | None, header: str = "") -> Numbers | None:
    """Return a difference or a ratio with its interval, or None if it has none or lies outside it."""
    if not (bounds := figure.bounds or bounds) or not bounds[0].value <= figure.value.value <= bounds[1].value:
        return None
    numbers = {"estimate": figure.value, "ci_low": bounds[0], "ci_high": bounds[1]}
    level = re.search(r"(\d\d(?:\.\d+)?) ?% ?(?:c\.?i|conf)", f"{figure.says} {header}", re.IGNORECASE)
    if level and 50 <= float(level[1]) != 95:
        numbers["level"] = Number(float(level[1]), bounds[0].start, bounds[1].end)
    return numbers


def of_test(test: PValue, start: int, end: int) -> Numbers:
    if test.significant is None:
        return {}
    return {"significant": Number(test.significant, start, end)} | ({"p_value": test.exact} if test.exact else {})


def as_facts(numbers: Numbers) -> tuple[Fact, ...]:
    """Return the numbers for storing. A percentage keeps the value of its last digit, as `step`."""
    found = [
        Fact(name, int(one.value) if name in ("events", "total") else one.value, one.start, one.end)
        for name, one in numbers.items()
    ]
    if percent := numbers.get("percent"):
        found.append(Fact("step", percent.step, percent.start, percent.end))
    return tuple(found)
