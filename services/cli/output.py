"""Printing. Results go to standard output, and everything else to standard error."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Annotated, Any

import typer
from pydantic import BaseModel

LONGEST_TABLE_CELL = 300


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the results.")]


def say(message: str) -> None:
    """Print a message that is not a result."""
    print(message, file=sys.stderr)


def printable(text: str) -> str:
    """Replace control characters with spaces, so that stored text cannot command the terminal."""
    return text if text.isprintable() else "".join(one if one.isprintable() else " " for one in text)


def _cell(value: Any) -> str:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def _table_cell(value: Any) -> str:
    """Return a value as a table shows it: rounded, on one line, and cut if it is long."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        value = "; ".join(value)
    text = f"{value:.4g}" if isinstance(value, float) and abs(value) < 1000 else _cell(value)
    text = printable(text)
    return text if len(text) <= LONGEST_TABLE_CELL else f"{text[: LONGEST_TABLE_CELL - 1]}…"


def show(
    rows: Iterable[BaseModel | Mapping[str, Any]], how: Format, columns: Sequence[str], fields: Sequence[str] = ()
) -> int:
    """Print rows in the chosen format, and return how many there were.

    A table shows `columns`. CSV and JSON Lines show `fields`, or every field if none is named.
    """
    plain = (row.model_dump(mode="json") if isinstance(row, BaseModel) else row for row in rows)
    plain = ({name: row[name] for name in fields} if fields and how is not Format.table else row for row in plain)
    if how is Format.table:
        return _table(plain, columns)
    if how is Format.csv:
        from edgeproof.core.formats.rows.tables import as_text

        plain = ({name: as_text(value) for name, value in row.items()} for row in plain)
    count, writer = 0, csv.writer(sys.stdout, lineterminator="\n")
    for count, row in enumerate(plain, 1):
        if how is Format.jsonl:
            line = json.dumps(row, ensure_ascii=False)
            # Some readers of lines also split at these.
            print(line.translate({code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}))
        else:
            writer.writerows([*([list(row)] if count == 1 else []), map(_cell, row.values())])
    if how is Format.csv and not count:
        writer.writerow(fields or columns)
    return count


def _table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> int:
    """Print a table, leaving out the columns that are empty in every row."""
    from edgeproof.services.cli.tables import print_table

    cells = [[_table_cell(row[name]) for name in columns] for row in rows]
    shown = [at for at in range(len(columns)) if any(row[at] for row in cells)]
    if cells:
        names = [printable(columns[at]).removeprefix("evidence_").removeprefix("verdict_") for at in shown]
        print_table(names, [[row[at] for at in shown] for row in cells])
    return len(cells)


def certainty(row: Mapping[str, Any]) -> str:
    """Return a row's grade and score. The score is rounded down, so that it does not reach the next grade's."""
    score, confirmed = int(round(100 * row["evidence_score"], 6)) / 100, row["effect_confirmed"]
    said = f"{row['evidence_grade'].replace('_', ' ')} ({score:.2f} ± {row['evidence_uncertainty'] or 0:.2f})"
    return said if confirmed is None or confirmed >= 1 else f"{said}, {confirmed:.0%} confirmed"
