"""Reading CSV and TSV into records."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from edgeproof.core.formats.rows import results
from edgeproof.core.formats.rows.arms import columns as arm_columns
from edgeproof.core.formats.rows.headers import OPENING, as_record, find_header, no_header
from edgeproof.core.formats.rows.numbers import decimal_marks, with_decimal_points
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.rows.row_file import RowFile

_SEPARATORS = ",\t;|"
FORMULA = re.compile(r"""'*"?(?![-+]?\d+(?:\.\d+)?$)[-=+@\t\r]""")
"""Matches a cell that a spreadsheet would run as a formula, after any apostrophes that were added to stop it."""
csv.field_size_limit(1 << 24)


def as_text(cell: Any) -> Any:
    """Return a cell with an apostrophe before text that a spreadsheet would run. `read_table` takes it off again."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def read_table(file: RowFile) -> Iterator[Record | Rejection]:
    """Yield the rows under a table's header. Its separator is the one that makes a header of some line."""
    with file.text() as text:
        separator, start, keys = _layout(list(islice(file.lines(text), OPENING)), file)
    marks: set[str] = set()
    is_measured = arm_columns.is_measured if arm_columns.are_of_arms(tuple(keys)) else results.is_measured
    if any(map(is_measured, keys)):  # Its last row may be the one that shows what "1.250" means in its first.
        records = (one for one in _read(file, separator, start, keys) if isinstance(one, Record))
        marks = decimal_marks(records, is_measured, separator)
    for one in _read(file, separator, start, keys):
        yield with_decimal_points(one, is_measured, marks) if marks and isinstance(one, Record) else one


def _layout(opening: list[str], file: RowFile) -> tuple[str, int, list[str]]:
    """Return a table's separator, the index of its first row, and its columns."""
    commonest = sorted(_SEPARATORS, key=lambda mark: -sum(mark in line for line in opening))
    # With no header to go by, the likeliest separator is the one that most lines have.
    for separator in commonest if file.columns.order else _SEPARATORS:
        if header := find_header([_cells(line, separator) for line in opening], file.name, file):
            return separator, *header
    raise no_header([_cells(line, commonest[0]) for line in opening], file)


def _read(file: RowFile, separator: str, start: int, keys: list[str]) -> Iterator[Record | Rejection]:
    # KGX quotes nothing, so its quotation marks are text.
    quoting = csv.QUOTE_NONE if separator == "\t" and {"category", "knowledge_level"} & set(keys) else csv.QUOTE_MINIMAL
    with file.text() as text:
        for line, raw, cells in _rows(islice(file.lines(text), start, None), separator, start + 1, quoting):
            if isinstance(cells, str):
                yield Rejection(file.name, line, cells, raw)
            elif any(cell.strip() for cell in cells[len(keys) :]):
                reason = f"{len(cells)} cells under {len(keys)} columns. Quote values that hold {separator!r}"
                yield Rejection(file.name, line, reason, raw)
            else:
                cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]
                yield from as_record(file.name, line, keys, cells, file.columns)


def _rows(lines: Iterator[str], separator: str, line: int, quoting: Any) -> Iterator[tuple[int, str, list[str] | str]]:
    """Yield each row's line, its text, and its cells or why it has none. An unclosed quote costs only its own line."""
    taken: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        while text := again.pop() if again else next(lines, ""):
            taken.append(text)
            yield text

    while True:
        reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True, quoting=quoting)
        try:
            for cells in reader:
                yield line, "".join(taken).rstrip(), cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield line, taken[0].rstrip(), f"a quote is not closed where it should be ({error})"
            line += 1
            again.extend(reversed(taken[1:]))
            taken.clear()
