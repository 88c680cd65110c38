"""Showing the top of a table, so that its columns can be mapped before it is loaded."""

from collections.abc import Mapping, Sequence
from itertools import islice

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.study import NUMBERS
from edgeproof.core.formats.decoding import UNDECODABLE, ReadOptions, suffix
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.formats.rows.files import read_records
from edgeproof.core.formats.rows.headers import OPENING, UnmappedTableError
from edgeproof.core.formats.rows.numbers import number
from edgeproof.core.formats.rows.records import ENDS, Record, column_key
from edgeproof.core.formats.rows.results import is_a_figure, is_unreported, names_results
from edgeproof.core.formats.rows.triples import Upload

ROWS_SHOWN = 4
LONGEST_CELL = 200
FEWEST_FIGURES = 2
"""A result takes at least an estimate and its standard error."""
FIELDS = (
    *(*ENDS, "comparator", "negated", "source", "documents", "passage", "author", "year", "citation"),
    *("design", "participants", "population", "dose", "duration", "risk_of_bias", *NUMBERS),
)


def to_map(upload: Upload, options: ReadOptions) -> models.Layout | None:
    """Return a table's first rows if its triples or its numbers are not known by their names, and otherwise None."""
    try:
        opening = islice(read_records(upload[1], upload[0], options=options), OPENING)
        found = [one.fields for one in opening if isinstance(one, Record)]
    except UnmappedTableError as table:
        return _layout(table.rows, table.suggested) if table.rows else None
    except InputError:  # No mapping would mend it, and loading it will say why.
        return None
    columns = list(dict.fromkeys(column for fields in sorted(found, key=len, reverse=True) for column in fields))
    if not (_is_table(upload[0]) and set(ENDS) <= set(columns) and _has_unused_numbers(columns, found)):
        return None
    return _layout([columns, *([str(fields.get(column, "")) for column in columns] for fields in found)], {})


def _is_table(path: str) -> bool:
    return suffix(path) in (".csv", ".tsv", ".txt", ".xlsx")


def _layout(rows: Sequence[Sequence[str]], suggested: dict[str, str]) -> models.Layout:
    shown = [[UNDECODABLE.sub("\ufffd", cell[:LONGEST_CELL]) for cell in row] for row in rows[:ROWS_SHOWN]]
    ours = {key: header for header in reversed(shown[0]) if (key := column_key(header)) in FIELDS}
    own = {key: header for key, header in ours.items() if header not in suggested.values()}
    return models.Layout(rows=shown, suggested=own | suggested, fields=list(FIELDS))


def _is_number(cell: object) -> bool:
    try:
        number("", str(cell).replace(",", "."))
    except InputError:
        return False
    return True


def _has_unused_numbers(columns: Sequence[str], rows: Sequence[Mapping[str, object]]) -> bool:
    """Say whether a table has an estimate of no named measure, or enough unknown columns of numbers for a result."""
    if "estimate" in columns and "measure" not in columns:
        return True

    def holds_numbers(column: str) -> bool:
        cells = [row[column] for row in rows if not is_unreported(row.get(column))]
        return 2 * sum(map(_is_number, cells)) > len(cells)

    unknown = (c for c in columns if c not in TripleRow.model_fields and (c not in FIELDS or is_a_figure(c)))
    return not names_results(columns) and sum(map(holds_numbers, unknown)) >= FEWEST_FIGURES
