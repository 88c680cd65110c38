"""The formats of files of rows. To add one, write a reader that takes a `RowFile`, and list it in `FORMATS`."""

from collections.abc import Callable, Iterator, Sequence
from typing import IO, NamedTuple

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import ReadOptions, base_name, suffix
from edgeproof.core.formats.rows import json_rows, parquet, rdf, tables, workbooks
from edgeproof.core.formats.rows.records import ENDS, JSON_LINES, Columns, Record, Rejection
from edgeproof.core.formats.rows.row_file import RowFile


class RowFormat(NamedTuple):
    name: str
    endings: tuple[str, ...]
    read: Callable[[RowFile], Iterator[Record | Rejection]]


FORMATS = (
    RowFormat("CSV or TSV", (".csv", ".tsv"), tables.read_table),
    RowFormat("xlsx", (".xlsx",), workbooks.read_workbook),
    RowFormat("Parquet", (".parquet",), parquet.read_parquet),
    RowFormat("JSON", (".json",), json_rows.read_json),
    RowFormat("JSON Lines", JSON_LINES, json_rows.read_json_lines),
    RowFormat("Turtle", (".ttl",), rdf.read_turtle),
    RowFormat("N-Triples", (".nt",), rdf.read_n_triples),
)
_OTHER_WORKBOOKS = (".xls", ".ods", ".numbers")


def format_of(path: str) -> RowFormat | None:
    return next((one for one in FORMATS if suffix(path) in one.endings), None)


def read_records(
    stream: IO[bytes],
    path: str,
    needed: Sequence[str] = ENDS,
    columns: Columns = Columns(),
    options: ReadOptions | None = None,
) -> Iterator[Record | Rejection]:
    """Yield a file's rows, and rejections for those that cannot be read. The stream is left open.

    A table's header is the first row that has all the `needed` columns. A file with an unknown ending is read as
    Parquet or JSON if it starts like one of them, and otherwise as a table.
    """
    file = RowFile(base_name(path), stream, needed, columns, options or ReadOptions())
    if suffix(path) in _OTHER_WORKBOOKS:
        raise InputError(f"{file.name}: save it as .xlsx or .csv.")
    if known := format_of(path):
        yield from known.read(file)
    elif parquet.is_parquet(file):
        yield from parquet.read_parquet(file)
    else:
        yield from (json_rows.read_json if json_rows.is_json(file) else tables.read_table)(file)
