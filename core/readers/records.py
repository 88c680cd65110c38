"""Tables, JSON and JSON Lines as a stream of records, each with its line number."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, repeat
from typing import IO, Any

from edgeproof.core.errors import InputError
from edgeproof.core.readers.text import UNDECODABLE, Utf8, base_name, decoded, suffix, unpacked

JSON_LINES = (".jsonl", ".ndjson")
TABLES = (".csv", ".tsv")
ENDS = ("subject", "predicate", "object")
OPENING, DEEPEST, LONGEST_LINE = 50, 32, 64 << 20
FORMULA = re.compile(r"'*(?![-+]?\d+(?:\.\d+)?$)[-=+@\t\r]")
"""What a spreadsheet would run, with any apostrophes that stop it."""
_COLUMNS = {
    "subject": ("head", "s", "subj", "sub", "subject_name"),
    "predicate": ("relation", "p", "pred", "rel", "relationship"),
    "object": ("tail", "o", "obj", "object_name"),
}
_LISTS = {"triples", "claims", "rows", "nodes", "edges", "rels"}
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


@dataclass(frozen=True)
class Columns:
    """What the user says about a file's layout."""

    renamed: tuple[tuple[str, str], ...] = ()
    """Our name and theirs."""
    order: tuple[str, ...] = ()
    """The columns of a table that has no header."""

    @classmethod
    def given(cls, pairs: Iterable[str], order: str | None) -> "Columns":
        renamed = [pair.partition("=")[::2] for pair in pairs]
        if not all(ours.strip() and theirs.strip() for ours, theirs in renamed):
            raise InputError("Write each mapping as ours=yours, such as subject=Drug.")
        return cls(tuple((_key(a), _key(b)) for a, b in renamed), tuple(map(_key, order.split(","))) if order else ())

    def keys(self, headers: Iterable[str]) -> list[str]:
        keys, ours = [_key(header) for header in headers], {theirs: name for name, theirs in self.renamed}
        taken = {ours[key] for key in keys if key in ours}
        return usual_keys(ours.get(key, f"original_{key}" if key in taken else key) for key in keys)


def file_rejection(path: str, error: InputError) -> Rejection:
    name = base_name(path)
    return Rejection(name, None, str(error).removeprefix(name).lstrip(": "))


def read_records(
    stream: IO[bytes], path: str, needed: Sequence[str] = ENDS, columns: Columns = Columns()
) -> Iterator[Record | Rejection]:
    """A table's header is the first row that has all the `needed` columns. The stream is left open."""
    name = base_name(path)
    if suffix(name) in (".xls", ".ods", ".numbers"):
        raise InputError(f"{name}: save it as .xlsx or .csv.")
    if suffix(name) == ".xlsx":
        from edgeproof.core.readers.workbooks import read_workbook

        yield from read_workbook(stream, name, needed, columns)
        return
    with unpacked(stream, name) as content:
        text = decoded(content)
        try:
            lines = _lines(text, name)
            first = text.read(1000).lstrip()
            text.seek(0)
            if suffix(name) not in TABLES and _is_one_json_value(text, first, name):
                yield from _json(text, name, columns)
                return
            opening = list(islice(lines, OPENING))
            if not "".join(opening).strip() and len(opening) < OPENING:
                raise InputError(f"{name}: the file is empty.")
            if suffix(name) in JSON_LINES or (suffix(name) not in TABLES and first.startswith("{")):
                yield from _json_lines(chain(opening, lines), name, columns)
            else:
                yield from _table(opening, lines, name, needed, columns)
        finally:
            if not text.closed:
                text.detach()


def _lines(text: IO[str], name: str) -> Iterator[str]:
    while line := text.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise InputError(f"{name}: a line is longer than {LONGEST_LINE >> 20} MB. Put one row on each line.")
        yield line


@lru_cache(maxsize=1024)
def _key(header: str) -> str:
    return re.sub(r"[\s-]+", "_", header.strip()).lower()


def usual_keys(headers: Iterable[str]) -> list[str]:
    keys = [_key(header) for header in headers]
    for column, others in _COLUMNS.items():
        if column not in keys and (other := next((o for o in others if o in keys), None)):
            keys[keys.index(other)] = column
    return keys


def _too_deep(value: object, allowed: int = DEEPEST) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return allowed < 0 or any(_too_deep(one, allowed - 1) for one in inner if isinstance(one, dict | list))


def _from_json(name: str, line: int, fields: object, columns: Columns) -> Record | Rejection:
    if isinstance(fields, list) and len(fields) == len(order := columns.order or ENDS):
        fields = dict(zip(order, fields, strict=True))
    if _too_deep(fields):
        return Rejection(name, line, f"nested more than {DEEPEST} deep")
    if not isinstance(fields, dict):
        return Rejection(name, line, "expected a JSON object", json.dumps(fields, ensure_ascii=False))
    if len(set(keys := columns.keys(fields))) < len(keys):
        return Rejection(name, line, "two keys differ only in case or spacing", json.dumps(fields, ensure_ascii=False))
    return Record(name, line, dict(zip(keys, fields.values(), strict=True)))


def _json_lines(lines: Iterable[str], name: str, columns: Columns) -> Iterator[Record | Rejection]:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        try:
            yield _from_json(name, number, json.loads(line), columns)
        except (ValueError, RecursionError) as error:
            cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
            yield Rejection(name, number, f"not valid JSON: {cause}", line)


def _is_one_json_value(text: IO[str], first: str, name: str) -> bool:
    """A `.json` file may hold JSON Lines, as APOC's does."""
    if suffix(name) in JSON_LINES or not first.startswith(("[", "{")):
        return False
    line = next((line for line in iter(lambda: text.readline(1 << 20), "") if line.strip()), "")
    more = text.read(1000).strip()
    text.seek(0)
    try:
        whole = json.loads(line)
    except (ValueError, RecursionError):
        return suffix(name) == ".json"
    return not more and (isinstance(whole, list) or bool(_LISTS & whole.keys()))


def _json(text: IO[str], name: str, columns: Columns) -> Iterator[Record | Rejection]:
    """A list of rows, or an object with such lists. A row's line is its number."""
    import ijson

    number, depth, listed, row = 0, 0, None, None
    try:
        for path, event, value in ijson.parse(Utf8(text), use_float=True, multiple_values=True):
            if row is None and event == "start_array" and path in ("", *_LISTS):
                listed = path
            elif row is None and listed is not None and path == f"{listed}.item".lstrip("."):
                row = ijson.ObjectBuilder()
            if row is not None:
                row.event(event, value)
            depth += event.startswith("start_") - event.startswith("end_")
            if depth > 2 * DEEPEST:
                raise InputError(f"{name}: nested more than {DEEPEST} deep.")
            if row is not None and depth == 1 + bool(listed):
                number += 1
                yield _from_json(name, number, row.value, columns)
                row = None
    except ijson.JSONError as error:
        raise InputError(f"{name}: not valid JSON after row {number}: {str(error).splitlines()[0]}") from error
    if listed is None:
        raise InputError(f"{name}: expected a list of rows, or an object with one under {', '.join(sorted(_LISTS))}.")


def find_header(
    opening: Sequence[Sequence[str]], name: str, needed: Sequence[str], columns: Columns
) -> tuple[int, list[str]] | None:
    """Where the rows start, and their columns. Titles above the header are passed over."""
    if columns.order:
        if absent := [column for column in needed if column not in columns.order]:
            raise InputError(f"{name}: the columns given lack {', '.join(absent)}.")
        return (0, list(columns.order)) if any(len(cells) >= len(columns.order) for cells in opening) else None
    for at, cells in enumerate(opening):
        if set(needed) <= set(keys := columns.keys(cells)):
            if twice := {key for key in keys if key and keys.count(key) > 1}:
                raise InputError(f"{name} line {at + 1}: two columns are named {min(twice)}.")
            return at + 1, keys
    return None


def as_record(name: str, line: int, keys: list[str], cells: list[str], columns: Columns) -> Iterator[Record]:
    """Nothing for a blank row, or for the header when it comes again."""
    if any(map(str.strip, cells)) and columns.keys(cells) != keys:
        named = (key or f"column_{number}" for number, key in enumerate(chain(keys, repeat("")), 1))
        yield Record(name, line, {key: cell for key, cell in zip(named, cells, strict=False) if cell.strip()})


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _table(
    opening: list[str], rest: Iterable[str], name: str, needed: Sequence[str], columns: Columns
) -> Iterator[Record | Rejection]:
    # With no header to go by, the likeliest separator is the one that most lines have.
    for separator in sorted(",\t;|", key=lambda mark: -sum(mark in line for line in opening) * bool(columns.order)):
        if header := find_header([_cells(line, separator) for line in opening], name, needed, columns):
            break
    else:
        found = next((line.strip() for line in opening if line.strip()), "")
        shown = found[:120] if found.isprintable() or "\t" in found else "data that is not text"
        advice = (
            " Name your columns with --map subject=NAME, or if there is no header, --columns subject,predicate,object."
        )
        raise InputError(
            f"{name}: no header row. Expected columns {', '.join(needed)}; found {shown!r}.{advice * (needed == ENDS)}"
        )
    start, keys = header
    # KGX quotes nothing, so its quotation marks are text.
    quoting = csv.QUOTE_NONE if separator == "\t" and {"category", "knowledge_level"} & set(keys) else csv.QUOTE_MINIMAL
    for line, raw, cells in _rows(chain(opening[start:], rest), separator, start + 1, quoting):
        if isinstance(cells, str):
            yield Rejection(name, line, cells, raw)
        elif any(cell.strip() for cell in cells[len(keys) :]):
            reason = f"{len(cells)} cells under {len(keys)} columns. Quote values that hold {separator!r}"
            yield Rejection(name, line, reason, raw)
        else:
            cells = [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]
            for record in as_record(name, line, keys, cells, columns):
                for key in _NUMBERS if separator == ";" else ():
                    if re.fullmatch(r"\s*[-−]?\d+,\d+\s*", record.fields.get(key, "")):
                        record.fields[key] = record.fields[key].replace(",", ".")
                yield record


def _rows(lines: Iterator[str], separator: str, line: int, quoting: Any) -> Iterator[tuple[int, str, list[str] | str]]:
    """Each row's line, text, and cells or fault. An unclosed quote costs only its own line."""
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
