"""What a review says of one analysis: its data, its measure and its method."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from edgeproof.core.domain.measure import parse_pooling

DataType = Literal["events", "means", "effects", "log_rank"]
_DATA_TYPES: dict[DataType, str] = {
    "events": r"dic.*",
    "means": r"con(t|tinuous)?",
    "effects": r"g?iv|.*inverse.*|contrast.*",
    "log_rank": r"ipd|o\W*e\b.*",
}
_METHOD = ("statistical_method", "analysis_model", "heterogeneity_estimator", "ci_method")
_GROUPS = tuple(f"{side}_{name}" for name in ("intervention", "group_label") for side in ("experimental", "control"))
COLUMNS = (
    *("analysis_group", "analysis_number", "analysis_name", "analysis_group_name", "data_type", "log_scale_data"),
    *("effect_measure", "unit_of_effect_measure", "subgroup_estimates", "overall_estimates"),
    *("swap_event_and_non_event", *_METHOD, *_GROUPS),
)
"""A data package's columns for an analysis."""


def cell(fields: Mapping[str, Any], column: str) -> str:
    text = " ".join(str(fields.get(column, "")).split())
    text = text.removesuffix(".0") if column.endswith(("_group", "_number")) else text  # As pandas saves them.
    return "" if text in ("#N/A", "None") else text


def _flag(fields: Mapping[str, Any], column: str) -> bool | None:
    return text.lower() in ("true", "yes", "1") if (text := cell(fields, column)) else None


@dataclass(frozen=True)
class Settings:
    number: str
    name: str
    comparison: str
    groups: tuple[str, str]
    """What the two groups are called."""
    data_type: DataType | None
    measure: str
    unit: str
    is_log: bool | None
    is_swapped: bool
    """Whether it is of the people without the event."""
    has_total: bool | None
    pooling: str
    """Blank if the review pooled neither the analysis nor its subgroups, or does not say how."""
    is_unpooled: bool


def settings_in(fields: Mapping[str, Any], has_subgroups: bool) -> Settings:
    """Return the settings that stand beside one of an analysis's rows."""
    given = cell(fields, "data_type")
    data_type = next((name for name, words in _DATA_TYPES.items() if re.fullmatch(words, given, re.I)), None)
    pooling = parse_pooling(" ".join(cell(fields, name) for name in _METHOD))
    has_total, has_subtotals = _flag(fields, "overall_estimates"), _flag(fields, "subgroup_estimates")
    is_unpooled = has_total is False and (has_subtotals is False or not has_subgroups)
    is_peto = pooling and pooling.method == "Peto" and data_type in ("events", None)
    names = [cell(fields, name) for name in _GROUPS]
    return Settings(
        number=".".join(filter(None, (cell(fields, "analysis_group"), cell(fields, "analysis_number")))),
        name=cell(fields, "analysis_name"),
        comparison=cell(fields, "analysis_group_name"),
        groups=(names[0] or names[2], names[1] or names[3]),
        data_type=data_type,
        measure="Peto OR" if is_peto else cell(fields, "effect_measure"),
        unit=cell(fields, "unit_of_effect_measure"),
        is_log=_flag(fields, "log_scale_data"),
        is_swapped=bool(_flag(fields, "swap_event_and_non_event")) and data_type == "events",
        has_total=has_total,
        pooling="" if is_unpooled or not pooling else str(pooling),
        is_unpooled=is_unpooled,
    )
