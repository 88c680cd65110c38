"""JSON Lines and CSV files as a stream of records, each with its line number."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO, Any

from edgeproof.core.errors import InputError
from edgeproof.core.readers.text import UNDECODABLE, base_name, decoded, suffix, unpacked

JSON_LINES = (".jsonl", ".ndjson")
TABLES = (".csv", ".tsv")
_COLUMNS = {
    "subject": ("head", "s", "subj"),
    "predicate": ("relation", "p", "pred", "rel"),
    "object": ("tail", "o", "obj"),
}
_NUMBERS = ("estimate", "ci_low", "ci_high", "i2")
csv.field_size_limit(1 << 24)


@dataclass(frozen=True)
class Record:
    file: str
    line: int
    fields: dict[str, Any]


@dataclass(frozen=True)
class Rejection:
    """A row or file that was not loaded, kept with its reason."""

    file: str
    line: int | None
    reason: str
    content: str = ""

    def __post_init__(self) -> None:
        for name in ("reason", "content"):
            object.__setattr__(self, name, UNDECODABLE.sub("\ufffd", getattr(self, name)))


def read_records(
    stream: IO[bytes], path: str, columns: Sequence[str] = tuple(_COLUMNS)
) -> Iterator[Record | Rejection]:
    """A table's header is the first row that has all of `columns`."""
    name = base_name(path)
    with unpacked(stream, name) as content:
        lines = decoded(content)
        opening = list(islice(lines, 50))
        first = next((line.strip() for line in opening if line.strip()), "")
        if not first and len(opening) < 50:
            raise InputError(f"{name}: the file is empty.")
        if suffix(name) in JSON_LINES or (suffix(name) not in TABLES and first.startswith("{")):
            yield from _json_lines(chain(opening, lines), name)
        else:
            yield from _table(opening, lines, name, columns)


def _key(header: str) -> str:
    return re.sub(r"[\s-]+", "_", header.strip()).lower()


def _named(headers: Iterable[str]) -> list[str]:
    keys = [_key(header) for header in headers]
    for column, others in _COLUMNS.items():
        if column not in keys and (other := next((o for o in others if o in keys), None)):
            keys[keys.index(other)] = column
    return keys


def _json_lines(lines: Iterable[str], name: str) -> Iterator[Record | Rejection]:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            yield Rejection(name, number, f"not valid JSON: {cause}", line)
            continue
        if not isinstance(fields, dict):
            yield Rejection(name, number, "expected one JSON object on each line", line)
        elif len(set(keys := _named(fields))) < len(keys):
            yield Rejection(name, number, "two keys differ only in case or spacing", line)
        else:
            yield Record(name, number, dict(zip(keys, fields.values(), strict=True)))


def _header(opening: list[str], name: str, columns: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's position, separator and columns. Titles above it are passed over."""
    for at, line in enumerate(opening):
        for separator in ",\t;|":
            keys = _named(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
            if set(columns) <= set(keys):
                if twice := {key for key in keys if key and keys.count(key) > 1}:
                    raise InputError(f"{name} line {at + 1}: two columns are named {min(twice)}.")
                return at, separator, keys
    found = next((line.strip() for line in opening if line.strip()), "")
    shown = found[:120] if found.isprintable() or "\t" in found else "data that is not text"
    raise InputError(
        f"{name}: no header row. Expected columns {', '.join(columns)}; found {shown!r}. "
        "Rows are read from CSV, TSV and JSON Lines."
    )


def _table(opening: list[str], rest: Iterable[str], name: str, columns: Sequence[str]) -> Iterator[Record | Rejection]:
    at, separator, keys = _header(opening, name, columns)
    for line, raw, cells in _rows(chain(opening[at + 1 :], rest), separator, at + 2):
        if isinstance(cells, str):
            yield Rejection(name, line, cells, raw)
        elif any(cell.strip() for cell in cells[len(keys) :]):
            reason = f"{len(cells)} cells under {len(keys)} columns. Quote values that hold {separator!r}"
            yield Rejection(name, line, reason, raw)
        elif any(map(str.strip, cells)) and _named(cells) != keys:
            named = (key or f"column_{number}" for number, key in enumerate(keys, 1))
            fields = {key: cell for key, cell in zip(named, cells, strict=False) if cell.strip()}
            for key in _NUMBERS if separator == ";" else ():
                if re.fullmatch(r"\s*[-−]?\d+,\d+\s*", fields.get(key, "")):
                    fields[key] = fields[key].replace(",", ".")
            yield Record(name, line, fields)


def _rows(lines: Iterator[str], separator: str, line: int) -> Iterator[tuple[int, str, list[str] | str]]:
    """Each row's line, text, and cells or fault. An unclosed quote costs only its own line."""
    taken: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        while text := again.pop() if again else next(lines, ""):
            taken.append(text)
            yield text

    while True:
        reader = csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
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
