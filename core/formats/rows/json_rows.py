"""Reading JSON and JSON Lines into records."""

import json
from collections.abc import Collection, Iterator
from typing import IO

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.limits import DEEPEST, TOO_DEEP, too_deep
from edgeproof.core.formats.decoding import Utf8, suffix
from edgeproof.core.formats.rows.records import ENDS, Columns, Record, Rejection
from edgeproof.core.formats.rows.row_file import RowFile

_LISTS = {"triples", "claims", "rows", "nodes", "edges", "rels"}
"""The keys under which an object may list its rows."""
_KEYED = {"nodes", "rels"}
"""Those under which APOC's JSON_ID_AS_KEYS has an object of rows by id, in place of a list."""


def _from_json(name: str, line: int, fields: object, columns: Columns) -> Record | Rejection:
    """Return a JSON object, or a list of values in the columns' order, as a record."""
    if isinstance(fields, list) and len(fields) == len(order := columns.order or ENDS):
        fields = dict(zip(order, fields, strict=True))
    if too_deep(fields):
        return Rejection(name, line, TOO_DEEP)
    if not isinstance(fields, dict):
        return Rejection(name, line, "expected a JSON object", json.dumps(fields, ensure_ascii=False))
    if len(set(keys := columns.keys(fields))) < len(keys):
        return Rejection(name, line, "two keys differ only in case or spacing", json.dumps(fields, ensure_ascii=False))
    return Record(name, line, dict(zip(keys, fields.values(), strict=True)))


def read_json_lines(file: RowFile) -> Iterator[Record | Rejection]:
    with file.text() as text:
        for number, line in enumerate(file.lines(text), 1):
            if not (line := line.strip().removeprefix("\ufeff")):
                continue
            try:
                yield _from_json(file.name, number, json.loads(line), file.columns)
            except RecursionError:
                yield Rejection(file.name, number, TOO_DEEP)
            except ValueError as error:
                cause = f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
                yield Rejection(file.name, number, f"not valid JSON: {cause}", line)


def is_json(file: RowFile) -> bool:
    """Tell whether a file holds JSON. A table's title may start with a square bracket too."""
    with file.text() as text:
        first = text.read(1000).lstrip()[:1]
    return first == "{" or (first == "[" and _is_one_value(file))


def _is_one_value(file: RowFile) -> bool:
    """Tell whether the file is one list or object of rows, rather than a row on each line."""
    with file.text() as text:
        line = next((line for line in iter(lambda: text.readline(1 << 20), "") if line.strip()), "")
        more = text.read(1000).strip()
    try:
        whole = json.loads(line)
    except (ValueError, RecursionError):
        return bool(line) and suffix(file.name) == ".json"
    return not more and (not isinstance(whole, dict) or bool(_LISTS & whole.keys()))


def read_json(file: RowFile) -> Iterator[Record | Rejection]:
    """Yield the rows of a list, or of an object's lists. A row's line is its number.

    APOC writes JSON Lines under the ending `.json`, so those are read too.
    """
    if not _is_one_value(file):
        yield from read_json_lines(file)
        return
    with file.text() as text:
        for number, value in enumerate(listed_values(text, file.name), 1):
            yield _from_json(file.name, number, value, file.columns)


def listed_values(text: IO[str], name: str, lists: Collection[str] = _LISTS) -> Iterator[object]:
    """Yield each row as it is parsed, so that a large file is never held whole."""
    import ijson

    number, depth, any_list, row = 0, 0, False, None
    rows_at = None  # The depth of the rows in the list that is open.
    key = None
    try:
        # `ijson.parse` would give each event its path, whose cost grows with the square of the depth.
        for event, value in ijson.basic_parse(Utf8(text), use_float=True, multiple_values=True):
            step = event.startswith("start_") - event.startswith("end_")
            if rows_at is None:
                key = value if event == "map_key" else key
                listing = {"start_array": lists, "start_map": _KEYED}.get(event, ())
                if (depth == 0 and event == "start_array") or (depth == 1 and key in listing):
                    rows_at, any_list = depth + 1, True
            elif row is None and step < 0:
                rows_at = None
            elif row is None and event != "map_key":
                row = ijson.ObjectBuilder()
            if (depth := depth + step) > 2 * DEEPEST:
                raise InputError(f"{name}: {TOO_DEEP}.")
            if row is not None:
                row.event(event, value)
                if depth == rows_at:
                    number += 1
                    yield row.value
                    row = None
    except ijson.JSONError as error:
        raise InputError(f"{name}: not valid JSON after row {number}: {str(error).splitlines()[0]}") from error
    if not any_list:
        raise InputError(f"{name}: expected a list of rows, or an object with one under {', '.join(sorted(lists))}.")
