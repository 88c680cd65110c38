"""Showing the top of a table, so that its columns can be mapped before it is loaded."""

from collections.abc import Sequence
from itertools import islice

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import UNDECODABLE, ReadOptions, suffix
from edgeproof.core.formats.rows.files import read_records
from edgeproof.core.formats.rows.headers import OPENING, UnmappedTableError
from edgeproof.core.formats.rows.records import ENDS, Record, column_key
from edgeproof.core.formats.rows.triples import Upload
from edgeproof.core.formats.rows.unread import FIELDS, columns_of, unread_numbers

ROWS_SHOWN = 4
LONGEST_CELL = 200


def to_map(upload: Upload, options: ReadOptions) -> models.Layout | None:
    """Return a table's first rows if its triples or its numbers are not known by their names, and otherwise None."""
    try:
        opening = islice(read_records(upload[1], upload[0], options=options), OPENING)
        found = [one.fields for one in opening if isinstance(one, Record)]
    except UnmappedTableError as table:
        return _layout(table.rows, table.suggested) if table.rows else None
    except InputError:  # No mapping would mend it, and loading it will say why.
        return None
    columns = columns_of(found)
    lacks_measure = "estimate" in columns and "measure" not in columns
    if not (_is_table(upload[0]) and set(ENDS) <= set(columns) and (lacks_measure or unread_numbers(found))):
        return None
    return _layout([columns, *([str(fields.get(column, "")) for column in columns] for fields in found)], {})


def _is_table(path: str) -> bool:
    return suffix(path) in (".csv", ".tsv", ".txt", ".xlsx")


def _layout(rows: Sequence[Sequence[str]], suggested: dict[str, str]) -> models.Layout:
    shown = [[UNDECODABLE.sub("\ufffd", cell[:LONGEST_CELL]) for cell in row] for row in rows[:ROWS_SHOWN]]
    ours = {key: header for header in reversed(shown[0]) if (key := column_key(header)) in FIELDS}
    own = {key: header for key, header in ours.items() if header not in suggested.values()}
    return models.Layout(rows=shown, suggested=own | suggested, fields=list(FIELDS))
