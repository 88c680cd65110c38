"""A paper checks itself: most main results are printed twice, and its p values show what its spreads are."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgeproof.core.domain.sheet import Entry, Measurement, Sheet
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.results import Z, z_of_p
from edgeproof.core.trials.times import same_time

SAME_FIGURE = 0.15
"""Two statements of one result contradict each other if an arm's figures differ by more than this share."""
SURE_STATISTIC = 0.9
SPREAD_EVIDENCE = 0.6
"""How much nearer, in log units, a table's p values must be to one reading of its spreads to overrule the labeller."""


def _figure(sheet: Sheet, measurement: Measurement) -> dict[str, float]:
    """Return a measurement's main figures, with a count also as a percentage."""
    found = {one.name: float(one.value) for one in measurement.numbers}
    total = found.get("total") or (measurement.arm and sheet.arm(measurement.arm).size)
    if "events" in found and total:
        found.setdefault("percent", 100 * found["events"] / total)
    return {name: found[name] for name in ("percent", "events", "mean", "median", "estimate") if name in found}


def _agree(first: dict[str, float], second: dict[str, float], within: float = 0.012) -> bool:
    shared = next((name for name in first if name in second), None)
    return bool(
        shared
        and math.isclose(abs(first[shared]), abs(second[shared]), rel_tol=within, abs_tol=0.5 * (shared == "percent"))
    )


def _may_be_one(first: Entry, second: Entry) -> bool:
    return first.days is None or second.days is None or same_time(first.days, second.days)


def cross_checked(sheet: Sheet) -> tuple[Entry, ...]:
    """Return the entries, with each that prints another again linked to it, and those that contradict marked."""
    figures = {
        e.id: {m.arm if m.is_of_one_arm else "": _figure(sheet, m) for m in e.measurements if m.statistic != "test"}
        for e in sheet.entries
    }
    entries = {entry.id: entry for entry in sheet.entries}
    by_precedence = sorted(sheet.entries, key=lambda entry: entry.table is None)
    for at, later in enumerate(by_precedence):
        own, terms = figures[later.id], meaning(later.outcome).terms
        arms = [arm for arm in own if arm] or [""]
        repeated, rivals = [], []
        for first in (one for one in by_precedence[:at] if not entries[one.id].repeats):
            theirs, shared = figures[first.id], terms & meaning(first.outcome).terms
            if (first.table, first.table is None and first.start) == (
                later.table,
                later.table is None and later.start,
            ) or not theirs.keys() >= set(arms):
                continue
            telling = len({round(value, 1) % 1 for arm in arms for value in own.get(arm, {}).values()} - {0}) > 1
            if (shared or telling) and later.table is None:
                if all(_agree(own[arm], theirs[arm]) for arm in arms):
                    repeated.append((len(shared), _may_be_one(first, later), True, first.id))
                elif len(arms) == 2 and all(_agree(own[a], theirs[b]) for a, b in zip(arms, arms[::-1], strict=True)):
                    repeated.append((len(shared), _may_be_one(first, later), False, first.id))
            if terms == meaning(first.outcome).terms and _may_be_one(first, later) and first.stage == later.stage:
                if later.table is not None and all(_agree(own[arm], theirs[arm]) for arm in arms):
                    repeated.append((len(shared), True, True, first.id))
                rivals.append(first)
        if repeated:
            *_, same_way, first_id = max(repeated)
            first, entries[later.id] = entries[first_id], replace(later, repeats=first_id)
            names = tuple(dict.fromkeys((*first.other_names, later.outcome)))
            entries[first_id] = replace(first, other_names=names, confirmations=first.confirmations + same_way)
            if first.days is None and later.days is not None:
                entries[first_id] = replace(entries[first_id], time=later.time, days=later.days)
            if not same_way and min(one.confidence for one in later.measurements) > 0.9:
                entries[first_id] = replace(
                    entries[first_id], contradiction="The text gives these figures to the other arms."
                )
        elif len(rivals) == 1 and later.table is None and _contradicts(later, rivals[0], own, figures[rivals[0].id]):
            for one, other in ((later, rivals[0]), (rivals[0], later)):
                where = "The text" if other.table is None else "A table"
                entries[one.id] = replace(
                    entries[one.id], contradiction=f"{where} gives other figures for {other.outcome}."
                )
    return tuple(entries.values())


def _contradicts(
    later: Entry, first: Entry, own: dict[str | None, dict[str, float]], theirs: dict[str | None, dict[str, float]]
) -> bool:
    """Return whether two sure statements of one result, in everyone and at one time, give other figures."""
    sure = all(one.confidence * min(m.confidence for m in one.measurements) > 0.6 for one in (later, first))
    whole = not (later.subgroup or first.subgroup or first.population) and (later.days is None) >= (first.days is None)
    comparable = [arm for arm in own if arm and own[arm].keys() & theirs[arm].keys()]
    return (
        sure
        and whole
        and bool(comparable)
        and not any(_agree(own[arm], theirs[arm], SAME_FIGURE) for arm in comparable)
    )


def _misfits(sheet: Sheet, entry: Entry) -> tuple[float, float] | None:
    """Return how far a two-arm entry's test is from its spreads, were they deviations and were they errors."""
    arms = [one for one in entry.measurements if one.statistic == "mean" and one.arm]
    test = next((one for one in reversed(entry.measurements) if one.statistic == "test"), None)
    if len(arms) != 2 or not test:
        return None
    numbers = [{fact.name: float(fact.value) for fact in one.numbers} for one in (*arms, test)]
    spreads = [own.get("sd") or own.get("se") or 0 for own in numbers[:2]]
    sizes = [own.get("total") or sheet.arm(one.arm or "").size or 0 for own, one in zip(numbers, arms, strict=False)]
    if not (gap := abs(numbers[0]["mean"] - numbers[1]["mean"])) or not all((*spreads, *sizes)):
        return None

    def misfit(z: float) -> float:
        if "p_value" in numbers[2]:
            return abs(math.log((z + 0.3) / (z_of_p(numbers[2]["p_value"]) + 0.3)))
        return max(math.log(Z / z) * (1 if numbers[2]["significant"] else -1), 0)

    as_deviations = gap / math.sqrt(sum(spread**2 / size for spread, size in zip(spreads, sizes, strict=True)))
    return misfit(as_deviations), misfit(gap / math.hypot(*spreads))


def with_fitting_spreads(sheet: Sheet) -> Sequence[Entry]:
    """Return the entries, with a table's or a sentence's spreads taken as what its p values show them to be.

    They do not overrule a labeller that is sure, since a p value may be of another comparison than it seems to be.
    """
    leans: dict[object, list[float]] = defaultdict(list)
    for entry in sheet.entries:
        if misfits := _misfits(sheet, entry):
            leans[entry.table, entry.table is None and entry.start].append(max(-1, min(misfits[0] - misfits[1], 1)))
    found = []
    for entry in sheet.entries:
        own = leans.get((entry.table, entry.table is None and entry.start), [])
        is_open = entry.measurements[0].confidence < SURE_STATISTIC
        if is_open and abs(lean := sum(own)) > max(SPREAD_EVIDENCE, len(own) * 0.6):
            name = "se" if lean > 0 else "sd"
            renamed = (
                replace(one, numbers=tuple(replace(f, name=name) if f.name in ("sd", "se") else f for f in one.numbers))
                for one in entry.measurements
            )
            entry = replace(entry, measurements=tuple(renamed))
        found.append(entry)
    return found


def with_baselines_checked(sheet: Sheet) -> Iterator[Entry]:
    """Yield the entries, marking final means that are tested as different and point against the arms' changes."""

    def gap(entry: Entry) -> float:
        means = [float(mean.value) for one in entry.measurements if (mean := one.number("mean"))]
        return means[0] - means[1] if len(means) == 2 else 0

    baselines = {(one.table, one.outcome): gap(one) for one in sheet.entries if one.stage == "baseline"}
    for entry in sheet.entries:
        tested = any((found := one.number("significant")) and found.value for one in entry.measurements)
        final, before = gap(entry), baselines.get((entry.table, entry.outcome), 0)
        if tested and entry.stage == "final" and final * (final - before) < 0:
            entry = replace(entry, contradiction="The arms began so far apart that their changes point the other way.")
        yield entry
