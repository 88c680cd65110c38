"""Tables with one row for each arm. A trial becomes one row for each pair of its arms, with both arms' own figures."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.limits import MOST_ARMS
from edgeproof.core.domain.measure import parse_measure
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.arms.columns import one_for_each_arm, roles
from edgeproof.core.formats.rows.numbers import number
from edgeproof.core.formats.rows.pairs import ANY_EFFECT, is_control, outcome_named_after
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.rows.results import is_a_figure, is_unreported, study_name

_FIGURES = ("events", "total", "mean", "sd", "se", "diff")
_OF_ONE_ARM = ("dose", "arm", "id", "subject_id")
"""What one arm's row says under these is not true of the trial's other arms."""
_PARTS = ("time", "time_point", "follow_up", "duration", "population", "stratum", "subgroup", "analysis", "specimen")
"""What tells apart several results of one trial's arms."""
_RISKS = dict(zip("123lmh", ("low", "some_concerns", "high") * 2, strict=True))
"""How CINeMA and MetaInsight write a risk of bias."""


@dataclass(frozen=True)
class _Arm:
    record: Record
    cells: dict[str, str]
    """The cells that are filled, under our names where we have one."""

    @property
    def treatment(self) -> str:
        return self.cells["treatment"]

    @property
    def full_name(self) -> str:
        """Its treatment, with what tells it from another arm of that treatment."""
        details = ", ".join(self.cells[name] for name in ("arm", "dose") if name in self.cells)
        return f"{self.treatment} ({details})" if details else self.treatment

    @property
    def place(self) -> tuple[bool, bool, str]:
        """Of two arms, the one that comes later by this is the comparator, whatever the order of their rows."""
        return is_control(self.treatment), names_a_control(self.treatment), normalise(self.full_name)

    def refused(self, reason: str) -> Rejection:
        filled = {column: cell for column, cell in self.record.fields.items() if cell != ""}
        return Rejection(self.record.file, self.record.line, reason, json.dumps(filled, ensure_ascii=False))


def _arm(record: Record, fixed: Mapping[str, str]) -> _Arm:
    ours = {column: role for role, column in roles(tuple(record.fields)).items()}
    cells = {}
    for column, cell in record.fields.items():
        text = json.dumps(cell, ensure_ascii=False) if isinstance(cell, list | dict) else str(cell).strip()
        # An arm's own interval or p value must not pass for that of an effect.
        is_own = is_a_figure(column) or column == "p_value" or (column == "predicate" and not text[:1].isalpha())
        if not is_unreported(cell):
            cells[ours.get(column) or f"{'arm_' * is_own}{column}"] = text
    if risk := _RISKS.get(cells.get("rob", "").lower(), cells.get("rob")):
        cells.setdefault("risk_of_bias", risk)
    given = {"predicate": fixed.get("predicate"), "outcome": fixed.get("object")}
    return _Arm(record, cells | {name: value for name, value in given.items() if value})


def _trial(arm: _Arm) -> tuple[str, ...]:
    return tuple(normalise(arm.cells.get(name, "")) for name in ("source", "author"))


def _filled_down(arms: Sequence[_Arm], options: ReadOptions) -> Iterator[_Arm]:
    """Yield the arms, each with its trial's name, if the table names every trial only once, as merged cells do."""
    named = Counter((_trial(arm), *map(arm.cells.get, ("year", "outcome"))) for arm in arms if any(_trial(arm)))
    is_merged = max(named.values(), default=0) == 1
    above: dict[str, str] = {}
    for arm in arms:
        if any(_trial(arm)) or not is_merged:
            above = {name: arm.cells[name] for name in ("source", "author", "year", "outcome") if name in arm.cells}
            yield arm
        else:
            options.note(f"{arm.record.file}: a row with no trial's name is taken to be of the trial above it.")
            above |= {"outcome": arm.cells["outcome"]} if "outcome" in arm.cells else {}
            yield replace(arm, cells=above | arm.cells)


def _named(arms: Sequence[_Arm], options: ReadOptions) -> Iterator[_Arm | Rejection]:
    """Yield each arm with the whole name of its trial and its outcome, or say which name it lacks."""
    years = defaultdict(set)
    for arm in (arm for arm in arms if "year" in arm.cells):
        years[_trial(arm)].add(arm.cells["year"])
    columns = roles(tuple(arms[0].record.fields))
    is_named = "outcome" in columns or "outcome" in arms[0].cells
    outcome = None if is_named else outcome_named_after(arms[0].record.file, options)
    for arm in arms:
        cells, own = dict(arm.cells), years[_trial(arm)]
        cells |= {"outcome": outcome} if outcome else {}
        year = next(iter(own)) if len(own) == 1 else cells.get("year")
        try:
            if columns.get("source") != "source":
                cells["source"] = study_name(cells.get("source"), cells.get("author"), year) or ""
        except ValueError as error:
            yield arm.refused(str(error))
            continue
        if lacking := next((name for name in ("source", "treatment", "outcome") if not cells.get(name)), None):
            yield arm.refused(f"no {lacking}: each arm's row names its trial, its treatment and the outcome")
        else:
            yield replace(arm, cells=cells)


def _grouped(arms: Iterable[_Arm], names: Sequence[str]) -> list[list[_Arm]]:
    found = defaultdict(list)
    for arm in arms:
        found[tuple(normalise(arm.cells.get(name, "")) for name in names)].append(arm)
    return list(found.values())


def _repeated(arms: Sequence[_Arm]) -> list[_Arm]:
    """Return the rows of the first treatment that is given twice with nothing to tell its arms apart, if any is."""
    return next((same for same in _grouped(arms, ("treatment", "arm", "dose")) if len(same) > 1), [])


def _figures(arm: _Arm, of_events: bool) -> dict[str, float]:
    """Return an arm's events or its mean and spread, with its size. Raise InputError if they cannot be right."""
    columns = roles(tuple(arm.record.fields))
    wanted = ("events", "total") if of_events else _FIGURES[1:]
    found = {n: number(columns[n], arm.cells[n], n in ("events", "total")) for n in wanted if n in arm.cells}
    if "diff" in columns and not of_events and "mean" not in found:
        needed: tuple[str, ...] = ("se",) if "diff" in found else ()
    elif of_events:
        needed = wanted
    else:
        needed = ("mean", *(("se",) if "se" in found or "sd" not in columns else ("sd", "total")))
    if lacking := [columns.get(name, name) for name in needed if name not in found]:
        raise InputError(f"{arm.treatment} in {arm.cells['source']} has no {' and no '.join(lacking)}")
    for name, value in found.items():
        if name in ("total", "sd", "se") and value <= 0:
            raise InputError(f"{columns[name]} is {value:g}, and must be above 0")
        if name == "events" and not 0 <= value <= found["total"]:
            cause = "cannot be negative" if value < 0 else f"there are only {found['total']} people"
            raise InputError(f"{columns[name]} is {value}, and {cause}")
    if {"mean", "se", "total"} <= found.keys():
        found.setdefault("sd", found["se"] * math.sqrt(found["total"]))
    return found


def _are_of_events(arms: Sequence[_Arm]) -> bool:
    given = {name for arm in arms for name in arm.cells}
    if not given & {"events", "mean", "diff"}:
        return "events" in roles(tuple(arms[0].record.fields))
    of_means = any(parse_measure(arm.cells.get("measure", "")) in ("MD", "SMD", "ROM") for arm in arms)
    return "events" in given and not (of_means and "mean" in given)


def _as_means(figures: Sequence[dict[str, float]]) -> list[dict[str, float]]:
    """Return gemtc's differences from a first arm as each arm's value, with its own part of the variance."""
    first = [one for one in figures if "diff" not in one]
    if len(first) != 1:
        raise InputError("must have exactly one arm with no diff, which the others are compared with")
    if len(figures) > 2 and "se" not in first[0]:
        raise InputError("has more than two arms, so its arm with no diff needs a standard error")
    shared = first[0]["se"] ** 2 if len(figures) > 2 else 0.0
    if any(one["se"] ** 2 <= shared for one in figures if "diff" in one):
        raise InputError("gives its arm with no diff a standard error as large as that of a difference from it")
    return [
        one | {"mean": one.get("diff", 0), "se": math.sqrt(one["se"] ** 2 - shared if "diff" in one else shared)}
        for one in figures
    ]


def _result(treated: dict[str, float], control: dict[str, float], measure: dict[str, str]) -> dict[str, Any]:
    """Return two arms' figures under our columns, or their difference where they have no standard deviations."""
    sides = (("intervention", treated), ("comparator", control))
    if all(one.keys() & {"events", "sd"} for _, one in sides):
        return {f"{side}_{name}": one[name] for side, one in sides for name in _FIGURES[:4] if name in one}
    errors = (one["se"] if "se" in one else one["sd"] / math.sqrt(one["total"]) for _, one in sides)
    sizes = {f"{side}_total": one["total"] for side, one in sides if "total" in one}
    return sizes | measure | {"yi": treated["mean"] - control["mean"], "sei": math.hypot(*errors)}


def _other_columns(treated: _Arm, control: _Arm, shared: Mapping[str, str]) -> dict[str, str]:
    """Return a pair's other cells: the treated arm's, and the comparator's where those differ."""
    own = {name: cell for name, cell in {**shared, **treated.cells}.items() if name not in (*_FIGURES, "treatment")}
    apart = ("treatment", "arm", "id", "source", "outcome", *_FIGURES)
    return own | {f"comparator_{n}": cell for n, cell in control.cells.items() if n not in apart and cell != own.get(n)}


def _pairs(arms: Sequence[_Arm], figures: Sequence[dict[str, float]]) -> Iterator[Record]:
    """Yield a row for each two treatments. Two controls are compared only in a trial that has nothing else."""
    values = defaultdict(set)
    for name, cell in (item for arm in arms for item in arm.cells.items() if item[0] not in _OF_ONE_ARM):
        values[name].add(cell)
    shared = {name: min(cells) for name, cells in values.items() if len(cells) == 1}
    people = {"participants": sum(one["total"] for one in figures)} if all("total" in one for one in figures) else {}
    defaults = {"predicate": ANY_EFFECT, "design": "rct"} | people
    measure = {} if any("diff" in one for one in figures) else {"measure": "MD"}
    counts = Counter(normalise(arm.treatment) for arm in arms)
    ordered = sorted(zip(arms, figures, strict=True), key=lambda one: one[0].place)
    for (treated, own), (control, other) in combinations(ordered, 2):
        are_controls = is_control(treated.treatment) and not is_control(ordered[0][0].treatment)
        if are_controls or normalise(treated.treatment) == normalise(control.treatment):
            continue
        cells = _other_columns(treated, control, shared)
        names = [arm.full_name if counts[normalise(arm.treatment)] > 1 else arm.treatment for arm in (treated, control)]
        claim = {"subject": treated.treatment, "object": cells.pop("outcome"), "comparator": control.treatment}
        claim["source"] = min(arm.cells["source"] for arm in arms)  # Its rows may differ in case or accents.
        claim |= {"arm": names[0], "comparator_arm": names[1]}
        # A difference of two means is a mean difference, whatever measure is asked for.
        result = _result(own, other, measure)
        yield replace(treated.record, fields=defaults | cells | result | claim)


def _of_one_trial(arms: Sequence[_Arm]) -> Iterator[Record | Rejection]:
    """Yield the rows of one trial's arms on one outcome, and a rejection for each arm that is in none of them."""
    trial, of_events = arms[0].cells["source"], _are_of_events(arms)
    kept, figures = [], []
    for arm in arms:
        try:
            figures.append(_figures(arm, of_events))
            kept.append(arm)
        except InputError as error:
            yield arm.refused(str(error))
    try:
        if len(kept) > MOST_ARMS:
            raise InputError(f"has more than {MOST_ARMS} arms. Give each trial a name of its own")
        if len({normalise(arm.treatment) for arm in kept}) == 1:
            only = f"has only one {'arm' if len(kept) == 1 else 'treatment'} on {arms[0].cells['outcome']}"
            advice = " that can be read" if len(kept) < len(arms) else ". Its rows must spell both names alike"
            raise InputError(f"{only}{advice}")
        if any("mean" not in one and "events" not in one for one in figures):
            figures = _as_means(figures)
    except InputError as error:
        yield from (arm.refused(f"{trial} {error}") for arm in kept)
    else:
        yield from _pairs(kept, figures)


def _by_trial(arms: Iterable[_Arm]) -> Iterator[Record | Rejection]:
    """Yield each trial's rows. One that has a treatment twice is read by its times or populations, or not at all."""
    for trial in _grouped(arms, ("source", "outcome")):
        parts = _grouped(trial, _PARTS) if (same := _repeated(trial)) else [trial]
        if same and (any(map(_repeated, parts)) or max(map(len, parts)) == 1):
            same = next(filter(None, map(_repeated, parts)), same)
            lines = f"lines {same[0].record.line} and {same[1].record.line}"
            twice = f"{same[0].cells['source']} has {same[0].treatment} twice, on {lines}"
            advice = "Delete one, or tell them apart in a column dose, arm, time or population"
            yield from (arm.refused(f"{twice}. {advice}") for arm in trial)
        else:
            yield from (row for part in parts for row in _of_one_trial(part))


def by_pair(records: Iterable[Record], fixed: Mapping[str, str], options: ReadOptions) -> Iterator[Record | Rejection]:
    """Yield a row for each pair of a trial's arms, and a rejection for each arm that cannot be used."""
    tables: dict[str, list[_Arm]] = defaultdict(list)
    for record in records:
        tables[record.file] += [_arm(one, fixed) for one in one_for_each_arm(record)]
    for file, arms in ((file, arms) for file, arms in tables.items() if arms):
        named = list(_named(list(_filled_down(arms, options)), options))
        rows = list(_by_trial(one for one in named if isinstance(one, _Arm)))
        rows += [one for one in named if isinstance(one, Rejection)]
        yield from sorted(rows, key=lambda one: one.line or 0)
        if pairs := [row for row in rows if isinstance(row, Record)]:
            trials = len({normalise(row.fields["source"]) for row in pairs})
            options.note(f"{file}: the arms of {trials:,} trials are loaded as {len(pairs):,} rows, one for each pair.")
        if pairs and not any("design" in arm.cells for arm in arms):
            options.note(f"{file} has no column design, so its trials are taken to be randomised.")
