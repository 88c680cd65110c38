"""Two arms' measurements of one entry as a result, with every conversion named."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from statistics import NormalDist

from scipy import special

from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.result import Arm, Dropped, Fact, Result
from edgeproof.core.domain.sheet import Entry, Measurement, Sheet
from edgeproof.core.domain.study import Direction, StudyFacts
from edgeproof.core.trials.figures import Number, totals_of

SIDES = ("intervention", "comparator")
Z = NormalDist().inv_cdf(0.975)
FEWEST_ANALYSED = 0.6
"""The least share of an arm that a percentage may be of, when nothing else gives its total."""
SURE_LABELS = 0.65
"""The probability of its labels under which a result is only proposed."""
UNLABELLED = "It is not clear what its figures are."
ADJUSTMENT = 0.3
"""The share by which an adjusted difference, or its z statistic, may differ from the arms' and still be of them."""
MOST_PAIRED = 3
"""Of so many groups with no control, a record lists every pair. A claim may ask for any other."""
_TURNED = {"ci_low": "ci_high", "ci_high": "ci_low", "estimate": "estimate"}


class MisreadError(ValueError):
    """The figures cannot mean what they were taken to mean. The message says why."""


@dataclass
class _Worked:
    """A result's numbers as they are being worked out."""

    numbers: dict[str, Fact] = field(default_factory=dict)
    conversions: list[str] = field(default_factory=list)

    def put(self, name: str, source: Fact, value: float | str | None = None) -> None:
        self.numbers[name] = replace(source, name=name, value=source.value if value is None else value)

    @property
    def facts(self) -> StudyFacts:
        return StudyFacts(**{name: fact.value for name, fact in self.numbers.items()})  # type: ignore[arg-type]


def difference(facts: StudyFacts) -> float | None:
    """Return a number that is positive if the intervention's arm is the higher, or None if nothing shows that."""
    if facts.estimate is not None:
        return facts.estimate - facts.is_ratio
    if facts.intervention_mean is not None and facts.comparator_mean is not None:
        return facts.intervention_mean - facts.comparator_mean
    if facts.intervention_events is None or facts.comparator_events is None:
        return None
    if not facts.intervention_total or not facts.comparator_total:
        return None
    return facts.intervention_events / facts.intervention_total - facts.comparator_events / facts.comparator_total


def z_of_arms(facts: StudyFacts) -> float | None:
    """Return the z statistic of the difference between two arms, or None if their numbers give none."""
    n, m, gap = facts.intervention_total, facts.comparator_total, difference(replace(facts, estimate=None))
    if not n or not m or gap is None:
        return None
    if facts.intervention_events is not None and facts.comparator_events is not None:
        # That of the log risk ratio, as it is pooled, with half added to each cell if one is empty.
        a, c = facts.intervention_events, facts.comparator_events
        half = 0.5 * (0 in (a, c, n - a, m - c))
        gap = math.log((a + half) / (n + 2 * half) / ((c + half) / (m + 2 * half))) if gap else 0
        variance = 1 / (a + half) - 1 / (n + 2 * half) + 1 / (c + half) - 1 / (m + 2 * half)
    elif facts.intervention_sd is not None and facts.comparator_sd is not None:
        variance = facts.intervention_sd**2 / n + facts.comparator_sd**2 / m
    else:
        return None
    return gap / math.sqrt(variance) if variance > 0 else 0.0


def z_of_p(p_value: float) -> float:
    return -NormalDist().inv_cdf(max(p_value, 1e-300) / 2)


def contradiction(facts: StudyFacts, direction: Direction | None) -> str | None:
    """Return how a result's numbers go against a direction, or None if they do not."""
    sign = difference(facts)
    if sign is not None and ((direction == "increases" and sign <= 0) or (direction == "decreases" and sign >= 0)):
        return f"the numbers do not show that the intervention {direction} the outcome"
    if direction == "has_no_effect_on" and facts.direction not in (None, direction):
        return "the interval excludes no effect, but the result was read as showing none"
    return None


def _total(measurement: Measurement, arm: Arm) -> Fact | None:
    return measurement.number("total") or (Fact("total", arm.size, *(arm.size_span or (0, 0))) if arm.size else None)


def _events(worked: _Worked, side: str, measurement: Measurement, arm: Arm) -> None:
    total, events, percent, step = _total(measurement, arm), *map(measurement.number, ("events", "percent", "step"))
    if events and percent and step and (share := float(percent.value)):
        count, size = int(events.value), int(total.value) if total else 0
        fitting = totals_of(count, Number(share, 0, 0, float(step.value)))
        if size not in fitting:
            implied = round(100 * count / share)
            if not fitting or (size and not FEWEST_ANALYSED * size <= implied <= 1.15 * size):
                raise MisreadError(f"{count} of {size or 'any number'} is not {share:g}%")
            total = replace(percent, value=implied)
            worked.conversions.append(f"{arm.name}: {count} is {share:g}% of {implied} people")
    if not events and percent and total:
        events = replace(percent, value=round(float(percent.value) * int(total.value) / 100))
        worked.conversions.append(f"{arm.name}: {percent.value:g}% of {total.value} people is {events.value}")
    if events and total and int(events.value) > int(total.value):
        raise MisreadError(f"{events.value} events cannot happen among {total.value} people")
    for name, fact in (("events", events), ("total", total)):
        if fact:
            worked.put(f"{side}_{name}", fact)


def _error_of_mean(measurement: Measurement, size: int | None) -> Fact | None:
    low, high = measurement.number("ci_low"), measurement.number("ci_high")
    if low and high:
        below = 0.5 + float(level.value) / 200 if (level := measurement.number("level")) else 0.975
        quantile = float(special.stdtrit(size - 1, below)) if size and size > 1 else NormalDist().inv_cdf(below)
        return Fact("interval", (float(high.value) - float(low.value)) / 2 / quantile, low.start, high.end)
    return measurement.number("se")


def _means(worked: _Worked, pair: Mapping[str, tuple[Measurement, Arm]]) -> None:
    errors = []
    for side, (measurement, arm) in pair.items():
        total = _total(measurement, arm)
        errors.append(error := _error_of_mean(measurement, int(total.value) if total else None))
        for name, fact in (("mean", measurement.number("mean")), ("sd", measurement.number("sd")), ("total", total)):
            if fact:
                worked.put(f"{side}_{name}", fact)
        if error and total and not measurement.number("sd"):
            worked.put(f"{side}_sd", error, round(float(error.value) * math.sqrt(int(total.value)), 6))
            worked.conversions.append(
                f"{arm.name}: SD from the {'SE' if error.name == 'se' else error.name} and {total.value} people"
            )
    if errors[0] and errors[1] and z_of_arms(worked.facts) is None:
        _as_difference(worked, errors[0], math.hypot(float(errors[0].value), float(errors[1].value)))


def _as_difference(worked: _Worked, source: Fact, error: float) -> None:
    if (gap := difference(worked.facts)) is not None and error > 0:
        mean = worked.numbers["intervention_mean"]
        worked.put("measure", mean, "MD")
        worked.put("estimate", mean, round(gap, 9))
        worked.put("se", source, round(error, 9))


def _ratio_of_geometric_means(worked: _Worked, own: Measurement, other: Measurement) -> None:
    first, second, error, another = (one.number(name) for name in ("value", "log_se") for one in (own, other))
    if first and second and error and another:
        ratio, spread = float(first.value) / float(second.value), math.hypot(float(error.value), float(another.value))
        worked.put("measure", first, "ROM")
        for name, z in (("estimate", 0), ("ci_low", -Z), ("ci_high", Z)):
            worked.put(name, error if z else first, round(ratio * math.exp(z * spread), 6))
        worked.conversions.append("The ratio of the geometric means has its interval from theirs")


def _between(entry: Entry, first: Arm, second: Arm, arms: int) -> Iterator[Measurement]:
    """Yield the contrasts and tests that are about two arms."""
    measured = {one.arm for one in entry.measurements if one.is_of_one_arm}
    for one in (one for one in entry.measurements if not one.is_of_one_arm):
        named = {one.arm, one.against} - {None}
        implied = (len(measured) or arms) == 2 or (len(named) == 1 and (first.control or second.control))
        if named <= {first.id, second.id} and (len(named) == 2 or implied):
            yield one


def _reported(contrast: Measurement, first: Arm, second: Arm, gap: float | None) -> _Worked:
    """Return a contrast as the first arm against the second, with a 95% interval.

    Papers seldom say which way they subtract, so the arms' own figures decide that if they are printed.
    """
    worked, is_ratio = _Worked(), contrast.statistic in RATIOS
    numbers = {one.name: one for one in contrast.numbers}
    if is_ratio and min(float(numbers[name].value) for name in _TURNED) <= 0:
        return worked
    estimate, low, high = (float(numbers[name].value) for name in ("estimate", "ci_low", "ci_high"))
    if (
        not is_ratio
        and low > 0
        and abs(math.sqrt(low * high) - estimate) * 4 < abs((low + high) / 2 - estimate) > (high - low) / 25
    ):
        return worked  # Its interval is that of a ratio which is not named.
    scale, natural = (math.log, math.exp) if is_ratio else (float, float)
    values = {name: scale(float(numbers[name].value)) for name in _TURNED}
    if level := numbers.get("level"):
        wider = Z / NormalDist().inv_cdf(0.5 + float(level.value) / 200)
        values = {name: values["estimate"] + (value - values["estimate"]) * wider for name, value in values.items()}
        worked.conversions.append(f"The 95% interval is from the {level.value:g}% one")
    is_turned = contrast.arm == second.id if contrast.against else first.control
    if gap and abs(values["estimate"]) > (values["ci_high"] - values["ci_low"]) / 8:
        is_turned = gap * values["estimate"] < 0
    for name, other in _TURNED.items():
        source = other if is_turned else name
        worked.put(name, numbers[source], round(natural(-values[source] if is_turned else values[source]), 6))
    worked.put("measure", numbers["estimate"], contrast.statistic)
    return worked


def _sign(z: float) -> Direction:
    return "increases" if z > Z else "decreases" if z < -Z else "has_no_effect_on"


def _is_preferred(reported: StudyFacts, arms: StudyFacts, z: float | None, crossover: bool) -> bool:
    """Return whether to use the paper's estimate, and not what the arms' own figures give."""
    gap = difference(arms)
    if reported.measure == "HR" or gap is None:
        return True
    if arms.intervention_mean is None or reported.measure != "MD":
        return crossover or z is None
    is_of_these = math.isclose(reported.estimate or 0, gap, rel_tol=ADJUSTMENT)
    return is_of_these and (crossover or z is None or reported.direction != _sign(z))


def result_of(sheet: Sheet, entry: Entry, first: Arm, second: Arm, crossover: bool = False) -> Result | None:
    """Return what an entry shows of one arm against another, or None if it does not have both.

    The arms' own numbers come first. The paper's estimate is used if they give no interval, if it is a hazard ratio,
    in a crossover, and where only one of the two is significant. Raises MisreadError if the numbers are impossible.
    """
    worked, own, other = _Worked(), entry.of_arm(first.id), entry.of_arm(second.id)
    between = list(_between(entry, first, second, len(sheet.arms)))
    contrast = next((one for one in between if one.statistic != "test"), None)
    test = next((one for one in reversed(between) if one.statistic == "test"), None)
    used, gap = [contrast] if contrast else [], None
    if own and other and own.statistic == other.statistic:
        used, pair = [own, other], dict(zip(SIDES, ((own, first), (other, second)), strict=True))
        if own.statistic == "mean":
            _means(worked, pair)
        elif own.statistic == "value":
            _ratio_of_geometric_means(worked, own, other)
        for side, (measurement, arm) in pair.items():
            if own.statistic == "events":
                _events(worked, side, measurement, arm)
            elif total := _total(measurement, arm):
                worked.put(f"{side}_total", total)
        ends = [one.number("median") or one.number("percent") or one.number("value") for one in used]
        gap = difference(worked.facts)
        gap = float(ends[0].value) - float(ends[1].value) if gap is None and ends[0] and ends[1] else gap
        if (
            own.statistic == "events"
            and difference(worked.facts) is None
            and not contrast
            and ends[0]
            and ends[1]
            and ends[0].value
            and ends[1].value
        ):
            worked.put("measure", ends[0], "RR")
            worked.put("estimate", ends[0], round(float(ends[0].value) / float(ends[1].value), 4))
            worked.conversions.append("The ratio is of the two percentages, as the arms' sizes are not known")
    if not used:
        return None
    z = z_of_arms(worked.facts)
    z = gap / worked.facts.se if z is None and gap is not None and worked.facts.se else z
    direction = worked.facts.direction if z is None else _sign(z)
    # A record's contrast was put the right way round as it was read.
    reported = _reported(contrast, first, second, None if sheet.registered else gap) if contrast else _Worked()
    if (shown := reported.facts.direction) and _is_preferred(reported.facts, worked.facts, z, crossover):
        worked, direction = _Worked(worked.numbers | reported.numbers, worked.conversions + reported.conversions), shown
        worked.numbers.pop("se", None)
    elif test and (significant := test.number("significant")):
        direction = _with_test(worked, test, bool(significant.value), gap, z) or direction
    is_hazard = "measure" in worked.numbers and worked.facts.measure == "HR"
    if is_hazard and not sheet.registered and re.search(r"(?i)surviv|free\b", entry.outcome):
        # The hazard is of the event that survival is the absence of.
        worked.numbers = {name: fact for name, fact in worked.numbers.items() if name.endswith("_total")}
        direction = {"increases": "decreases", "decreases": "increases"}.get(direction or "", direction)  # type: ignore[assignment]
    if fault := worked.facts.impossibility:
        raise MisreadError(fault)
    if worked.facts.known_measure == "MD":
        for name, value in (("unit", entry.unit), ("change", entry.stage == "change")):
            if value:
                worked.put(name, Fact(name, value, entry.start, entry.end))
    confidence = entry.confidence * min(one.confidence for one in used)
    is_sure = confidence * min(first.probability, second.probability) >= SURE_LABELS
    return Result(
        first.name,
        second.name,
        entry.outcome,
        direction,
        "subgroup" if entry.subgroup else "between_groups",
        entry.start,
        entry.end,
        round(confidence, 3),
        tuple(worked.numbers.values()),
        entry.time,
        entry.population,
        entry.primary,
        id=digest(entry.id, *sorted((first.id, second.id)))[:12],
        entry=entry.id,
        arms=(first.id, second.id),
        conversions=tuple(worked.conversions),
        doubt=entry.contradiction or (None if is_sure else UNLABELLED),
        registered=sheet.registered,
    )


def _with_test(
    worked: _Worked, test: Measurement, significant: bool, gap: float | None, z: float | None
) -> Direction | None:
    """Add the paper's own test, and return the direction that it shows.

    Where it and the arms' spreads differ on significance, it may be paired or adjusted, so it gives the error.
    """
    if exact := test.number("p_value"):
        worked.put("p_value", exact)
        is_mean = worked.facts.intervention_mean is not None
        if (
            is_mean
            and gap
            and z
            and significant != (abs(z) > Z)
            and math.isclose(abs(z), z_of_p(float(exact.value)), rel_tol=ADJUSTMENT)
        ):
            _as_difference(worked, exact, abs(gap) / z_of_p(float(exact.value)))
            worked.conversions.append("The standard error is from the p value, which the arms' spreads do not give")
    return "has_no_effect_on" if not significant else _sign(math.copysign(2 * Z, gap)) if gap else None


def comparisons(sheet: Sheet) -> list[tuple[Arm, Arm]]:
    """Return the pairs that a sheet lists: each treated arm against each control, or all pairs if it has no control."""
    against_control = [(a, b) for a in sheet.arms for b in sheet.arms if b.control and not a.control]
    return against_control or list(combinations(sheet.arms, 2))


def _of_a_record(sheet: Sheet, entry: Entry) -> list[tuple[Arm, Arm]]:
    """Return the pairs that a record lists for an entry, since each of its outcomes has groups of its own.

    Of many groups with no control, each is set against the last. Most pairs of those have no event of a kind.
    """
    measured = {arm for one in entry.measurements for arm in (one.arm, one.against)}
    arms = tuple(arm for arm in sheet.arms if arm.id in measured)
    found = comparisons(Sheet(arms=arms))
    if len(arms) > MOST_PAIRED and not any(arm.control for arm in arms):
        found = [(arm, arms[-1]) for arm in arms[:-1]]
    spared = {one.arm for one in entry.measurements if (events := one.number("events")) and not events.value}
    return [pair for pair in found if len(found) == 1 or not {pair[0].id, pair[1].id} <= spared]


def with_results(sheet: Sheet, crossover: bool = False) -> Sheet:
    """Return the sheet with a result for each entry and comparison, and a reason for each entry that gives none.

    A direction in words that is linked to an entry takes that entry's numbers, and keeps its own quote.
    """
    stated = {(one.entry, frozenset(one.arms or ())): one for one in sheet.results if one.entry}
    results, dropped = {one.id: one for one in sheet.results}, list(sheet.dropped)
    for entry in (one for one in sheet.entries if one.stage != "baseline" and not one.repeats):
        for first, second in _of_a_record(sheet, entry) if sheet.registered else comparisons(sheet):
            words = stated.get((entry.id, frozenset((first.id, second.id))))
            try:
                result = result_of(sheet, entry, first, second, crossover)
            except MisreadError as error:
                dropped.append(Dropped(f"{entry.outcome}: {error}", entry.start, entry.end))
                continue
            if result and words:
                kept = {name: getattr(words, name) for name in ("id", "outcome", "start", "end")}
                said = words.direction if words.arms == result.arms else None
                result = replace(result, direction=result.direction or said, **kept)
            if result:
                results[result.id] = result
    return replace(sheet, results=tuple(results.values()), dropped=tuple(dict.fromkeys(dropped)))
