"""One study's rows in an analysis, as rows of ours."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.measure import RATIOS, parse_measure
from edgeproof.core.formats.rows.numbers import number
from edgeproof.core.formats.rows.results import figure_in, is_unreported, study_name
from edgeproof.core.formats.rows.revman.settings import COLUMNS, DataType, Settings, cell

Fields = dict[str, Any]
_SIDES = ("intervention", "comparator")
_TOTALS = tuple(f"{side}_total" for side in _SIDES)
_FIGURES: dict[DataType, tuple[str, ...]] = {
    "events": (*_TOTALS, *(f"{side}_events" for side in _SIDES)),
    "means": (*_TOTALS, *(f"{side}_{name}" for side in _SIDES for name in ("mean", "sd"))),
    "effects": (*_TOTALS, "scaled", "scaled_se"),
    "log_rank": (*_TOTALS, "excess", "excess_variance"),
}
"""What each type of analysis is worked out from. RevMan fills the other columns with zeros, or with its results."""
_AS_REPORTED = (*_TOTALS, "estimate", "ci_low", "ci_high", "se")
"""RevMan 5's CSV has no column for an effect on the scale that it is pooled on."""
_ABOVE_ZERO = {
    "total": "no people",
    "sd": "no standard deviation",
    "se": "no standard error",
    "variance": "no variance",
}
SPLIT_ARM = 0.75
"""An arm that is smaller than this share of the other may be one part of an arm that the review split."""
SAME_LOGARITHM = 0.01
"""What rounding may put between an effect's logarithm and the logarithm of that effect as it is shown."""


def _figures(fields: Mapping[str, Any], needed: Sequence[str] = ()) -> dict[str, float]:
    """Return a row's figures by our names. Raise InputError if one that is `needed` is no number."""
    found = {}
    for column, value in fields.items():
        if (name := figure_in(column)) and not is_unreported(value):
            try:
                found[name] = number(column, value, name.endswith(("_total", "_events")))
            except InputError:
                if name in needed:
                    raise
    return found


def _measure(settings: Settings, figures: Mapping[str, float]) -> str:
    """Return the analysis's measure. An effect under a name that is not known is pooled as it stands."""
    known = parse_measure(settings.measure)
    if settings.data_type != "effects":
        return settings.measure
    shown, scaled = figures.get("estimate", 0), figures.get("scaled")
    is_log = settings.is_log is not False or (shown > 0 and abs(math.log(shown) - (scaled or 0)) < SAME_LOGARITHM)
    if scaled is not None and not is_log and (known in RATIOS or "ratio" in settings.measure.lower().split()):
        raise InputError(f"a {settings.measure} that is not entered as its logarithm, and so cannot be pooled")
    return known or ("GEN" if scaled is not None else settings.measure)


def _of_non_events(figures: Mapping[str, float]) -> dict[str, float]:
    """Return each arm's people without the event, unless RevMan's own effect shows that the row holds those."""
    treated, control = (figures[f"{side}_events"] / figures[f"{side}_total"] for side in _SIDES)
    if figures.get("shown", 0) * (treated - control) > 0:
        return {}
    return {f"{side}_events": figures[f"{side}_total"] - figures[f"{side}_events"] for side in _SIDES}


def _result(fields: Mapping[str, Any], settings: Settings) -> Fields:
    """Return the figures that the analysis uses. Raise InputError if RevMan could estimate nothing from them."""
    if not settings.data_type:
        return {column: value for column, value in fields.items() if figure_in(column)}
    names = _FIGURES[settings.data_type]
    figures = _figures(fields, names)
    if settings.data_type == "effects" and "scaled" not in figures and "estimate" in figures:
        names = _AS_REPORTED
    # Beside an effect the arms' sizes are optional, and authors enter 0 or 1 for none.
    if settings.data_type in ("effects", "log_rank") and min(figures.get(name, 0) for name in _TOTALS) <= 1:
        names = names[len(_TOTALS) :]
    for name in names:
        if (lacking := _ABOVE_ZERO.get(name.rpartition("_")[2])) and figures.get(name, 0) <= 0:
            raise InputError(f"{lacking}{' in an arm' * name.startswith(_SIDES)}, so RevMan gives it no weight either")
        if name not in figures:
            raise InputError(f"a blank for its {name.replace('_', ' ').replace('scaled', 'effect')}")
    if settings.is_swapped:
        null = 1 if parse_measure(settings.measure) in RATIOS else 0
        figures |= _of_non_events(figures | {"shown": (figures.get("estimate") or null) - null})
    theirs = {"scaled": "yi", "scaled_se": "sei", "excess": "o_e", "excess_variance": "variance"}
    return {theirs.get(name, name): figures[name] for name in names}


def as_row(fields: Mapping[str, Any], settings: Settings) -> Fields:
    """Return a study's row under our columns. Raise InputError with what it has, if that cannot be used."""
    if not (label := cell(fields, "study")):
        raise InputError("no name")
    dropped = (*COLUMNS, "subgroup", "applicability", "weight")
    row = {column: value for column, value in fields.items() if column not in dropped and not figure_in(column)}
    ours = {
        "source": study_name(label, None, cell(fields, "study_year"), True),
        "design": "rct",
        "effect_measure": _measure(settings, _figures(fields)),
        "unit": settings.unit,
        "pooling": settings.pooling,
        "subgroup_name": cell(fields, "subgroup"),
    }
    return {name: value for name, value in ours.items() if value} | row | _result(fields, settings)


def as_one_study(rows: Sequence[Fields], names: tuple[str, str]) -> tuple[list[Fields], bool]:
    """Return a study's several rows in one analysis so named that they add up, and whether they repeat an arm.

    An arm whose figures are repeated counts once, unless it is small enough to be a part of one that was split.
    """
    figures = list(map(_figures, rows))
    parts = [str(row.get("subgroup_name", "")) for row in rows]
    if len(set(parts)) < len(parts):
        parts = [f"{part} row {at}".strip() for at, part in enumerate(parts, 1)]
    if not all(one.get(total) for one in figures for total in _TOTALS) or any("yi" in r or "o_e" in r for r in rows):
        return [{"stratum": part} | row for part, row in zip(parts, rows, strict=True)], False
    arms: dict[tuple[object, ...], tuple[str, float]] = {}
    found: list[Fields] = [{} for _ in rows]
    for at, one in enumerate(figures):
        for side, other, column, name in zip(_SIDES, _SIDES[::-1], ("arm", "comparator_arm"), names, strict=True):
            own = sorted(item for item in one.items() if item[0].startswith(side))
            is_part = one[f"{side}_total"] < SPLIT_ARM * one[f"{other}_total"]
            arm = f"{name or 'control'} ({parts[at]})", one[f"{side}_total"]
            found[at][column] = arms.setdefault((at * is_part, *own), arm)[0]
    people = {"participants": sum(total for _, total in arms.values())}
    return [people | row | own for row, own in zip(rows, found, strict=True)], len(arms) < 2 * len(rows)
