"""RevMan's tables of analyses: a data package's rows, and RevMan 5's export, in which headings hold the settings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from edgeproof.core.formats.rows.records import ENDS, Record
from edgeproof.core.formats.rows.revman.settings import cell

_LAYOUTS = {
    ("comparison_number", "outcome_number", "name"): ENDS,
    ("analysis_number", "analysis_name", "study", "analysis_group_name"): ENDS,
    ("analysis_number", "analysis_name", "study"): ("predicate", "object"),
}
"""The columns of each table, with the parts of a claim that need not be given for it."""
_SETTINGS = {
    **{name: name for name in ("data_type", "statistical_method", "effect_measure", "analysis_model")},
    **{"name": "analysis_name", "group_label_1": "experimental_group_label", "group_label_2": "control_group_label"},
}
_OF_A_STUDY = {"name": "study", "year_of_study": "study_year"}


def names_given(columns: Iterable[str]) -> tuple[str, ...]:
    """Return the parts of a claim that a table with these columns names, if it is one of RevMan's."""
    known = set(columns)
    return next((ends for layout, ends in _LAYOUTS.items() if known.issuperset(layout)), ())


def _is_zero(record: Record, column: str) -> bool:
    return not cell(record.fields, column).strip("0.,")


def _studies(rows: Sequence[Record], has_headings: bool) -> Iterator[tuple[Record, str]]:
    """Yield an outcome's studies, each with its subgroup. A subgroup's first row is its heading."""
    headings: dict[str, str] = {}
    for record in rows:
        subgroup = cell(record.fields, "subgroup_number")
        if not has_headings or _is_zero(record, "subgroup_number") or subgroup in headings:
            yield record, headings.get(subgroup, "")
        else:
            headings[subgroup] = cell(record.fields, "name")


def as_data_rows(records: Sequence[Record]) -> Iterator[Record]:
    """Yield a table's studies as a data package's rows, each with its settings. No total is a study."""
    by_number: dict[tuple[str, str], list[Record]] = defaultdict(list)
    for record in records:
        if "comparison_number" not in record.fields:
            yield record
        else:
            by_number[cell(record.fields, "comparison_number"), cell(record.fields, "outcome_number")].append(record)
    for (comparison, outcome), (first, *rows) in by_number.items():
        if _is_zero(first, "outcome_number"):
            continue
        title = next((cell(one.fields, "name") for one in by_number.get((comparison, "0"), ())), "")
        settings = {"analysis_group": comparison, "analysis_number": outcome, "analysis_group_name": title}
        if has_headings := any(
            cell(first.fields, name) for name in ("data_type", "statistical_method", "group_label_1")
        ):
            settings |= {ours: cell(first.fields, theirs) for theirs, ours in _SETTINGS.items()}
            is_totalled = not (_is_zero(first, "effect_estimate") and _is_zero(first, "weight"))
            settings["overall_estimates"] = str(is_totalled)
        for record, subgroup in _studies(rows if has_headings else [first, *rows], has_headings):
            own = {_OF_A_STUDY.get(column, column): value for column, value in record.fields.items()}
            yield replace(record, fields=own | settings | {"subgroup": subgroup})
