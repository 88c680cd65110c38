"""Finding the header of a table or sheet, and saying what to do when there is none."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.rows import pairs
from edgeproof.core.formats.rows.arms import columns as arm_columns
from edgeproof.core.formats.rows.records import ENDS, Columns, Record, Rejection, column_key
from edgeproof.core.formats.rows.results import names_results, why_no_result
from edgeproof.core.formats.rows.revman import tables as revman_tables
from edgeproof.core.formats.rows.row_file import RowFile

OPENING = 50
"""The rows in which a header is looked for."""
_MOST_SHOWN = 40
_ANY = "COLUMN"
_MARKDOWN = re.compile(r"(```|~~~)[`~]* ?\w*|:?--[-:| ]*-:?")
"""The fence round a table that was copied from a chat or a README, and the rule under its header."""
_EXAMPLES = {"subject": '"INTERVENTION"', "predicate": '"decreases"', "object": '"OUTCOME"'}
_ROLES = {
    "subject": r"subject|head|source|src|start|from|x|a|n|node_?1|entity_?1|intervention|treatment|exposure",
    "predicate": r"predicate|relation|relationship|rel|r|edge|metaedge|type|label",
    "object": r"object|tail|target|tgt|dst|end|to|y|b|m|node_?2|entity_?2|outcome",
}
"""What other tools call each part of a triple. These are only suggested, since `source` may as well be a paper."""
_ENDINGS = (r"[_.]?(name|label|text)", "", r"[_.]?id")
"""What may follow such a word, the best first."""


class UnmappedTableError(InputError):
    """A table of triples whose columns the user has to name. It carries what they need to see to do that."""

    def __init__(self, message: str, rows: list[list[str]], suggested: dict[str, str]) -> None:
        super().__init__(message)
        self.rows, self.suggested = rows, suggested


def _names_given(keys: Sequence[str]) -> tuple[str, ...]:
    """Return the parts of a claim that a reviewer's tool writes in a layout of its own."""
    if arm_columns.are_of_arms(tuple(keys)):
        return ENDS
    return revman_tables.names_given(keys) or pairs.names_given(keys)


def find_header(opening: Sequence[Sequence[str]], name: str, file: RowFile) -> tuple[int, list[str]] | None:
    """Return the index of the first row under the header, and its columns. Titles above the header are passed over."""
    columns = file.columns
    needed = [column for column in file.needed if column not in dict(columns.fixed)]
    if columns.order:
        if absent := [column for column in needed if column not in columns.order]:
            raise InputError(f"{name}: the columns given lack {', '.join(absent)}.")
        return (0, list(columns.order)) if any(len(cells) >= len(columns.order) for cells in opening) else None
    for at, cells in enumerate(opening):
        keys = columns.keys(cells)
        named = _names_given([*keys, *(name for name, _ in columns.fixed if name not in ENDS)])
        # When the user gives all the needed values, the header is known by the columns of its results.
        if set(needed) <= {*keys, *named} and (needed or names_results(keys)):
            if twice := {key for key in keys if key and keys.count(key) > 1}:
                message = f"{name} line {at + 1}: two columns are named {min(twice)}."
                if tuple(needed) == ENDS:
                    raise _unmapped(f"{message} {_advice_on_repeats(cells)}".strip(), opening[at:], cells, columns)
                raise InputError(message)
            if unmet := _unmet(cells, columns):
                file.options.note(f"{name}: {unmet}")
            return at + 1, keys
    return None


def _unmet(headers: Sequence[str], columns: Columns) -> str:
    """Say which of the columns that the user mapped are not among the headers, if any."""
    keys = set(map(column_key, headers))
    absent = [theirs for _, theirs in columns.renamed if theirs not in keys and theirs.rpartition("#")[0] not in keys]
    return f"It has no column {', '.join(absent)} to map." if absent else ""


def as_record(
    name: str, line: int, keys: list[str], cells: list[str], columns: Columns
) -> Iterator[Record | Rejection]:
    """Yield a row's cells under their columns, or nothing for a blank row, Markdown's lines or a repeated header."""
    if any(map(str.strip, cells)) and columns.keys(cells) != keys and not _MARKDOWN.fullmatch("".join(cells).strip()):
        named = (key or f"column_{number}" for number, key in enumerate(chain(keys, repeat("")), 1))
        if arm_columns.are_of_arms((*keys, *(name for name, _ in columns.fixed if name not in ENDS))):
            # Its blank cells are kept, since a row is known to be an arm's by its columns.
            yield Record(name, line, dict(zip(named, [*cells, *[""] * (len(keys) - len(cells))], strict=False)))
            return
        fields = {key: cell for key, cell in zip(named, cells, strict=False) if cell.strip()}
        # Any line would pass for a claim once the user's values are added. RevMan's own headings are read later.
        if (
            columns.fixed
            and names_results(keys)
            and not revman_tables.names_given(keys)
            and (why := why_no_result(fields))
        ):
            yield Rejection(name, line, why, ",".join(cells))
        else:
            yield Record(name, line, fields | dict(columns.fixed))


def no_header(opening: Sequence[Sequence[str]], file: RowFile) -> InputError:
    """Return the error for a table that lacks the needed columns. It lists those that it has, and suggests `--map`."""
    name, needed, columns = file.name, file.needed, file.columns
    filled = [[cell.strip() for cell in cells if cell.strip()] for cells in opening]
    headers = next((cells for cells in filled if len(cells) > 1), None) or next(filter(None, filled), [])
    more = f" and {len(headers) - _MOST_SHOWN} more" if len(headers) > _MOST_SHOWN else ""
    shown = ", ".join(" ".join(header.split())[:60] for header in headers[:_MOST_SHOWN]) + more
    found = f"found {shown or 'nothing'}" if shown.isprintable() else "found data that is not text"
    message = f"{name}: Expected columns {', '.join(needed)}; {found}."
    if tuple(needed) != ENDS or not shown.isprintable():
        return InputError(message)
    keys = columns.keys(headers)
    missing = [end for end in ENDS if end not in (*keys, *_names_given(keys), *dict(columns.fixed))]
    if not missing:
        return InputError(f"{message} None of them is a known column of results.")
    unknown = _EXAMPLES if _names_given(keys) else {}
    maps = " ".join(
        f"--map {shlex.quote(f'{end}={_likeliest(end, headers) or unknown.get(end, _ANY)}')}" for end in missing
    )
    advice = f"Say which is which, such as {maps}. If there is no header, give --columns subject,predicate,object."
    if unmet := _unmet(headers, columns):
        advice = f"{unmet} {advice}"
    if _ANY in maps:
        advice += """ A value in double quotes is given to every row, as in --map 'predicate="decreases"'."""
    if arm_columns.are_nearly_of_arms(keys):
        advice += f" If each row is one arm, it needs {arm_columns.EXPECTED}: name yours as in --map total=COLUMN."
    return _unmapped(f"{message} {advice}", opening[filled.index(headers) if headers else 0 :], headers, columns)


def _advice_on_repeats(headers: Sequence[str]) -> str:
    keys = list(map(column_key, headers))
    repeated = next(
        (header.strip() for header, key in zip(headers, keys, strict=True) if key and keys.count(key) > 1), ""
    )
    return repeated and f"Say which is which, such as --map {shlex.quote(f'NAME={repeated}#2')} for the second."


def _unmapped(
    message: str, opening: Sequence[Sequence[str]], headers: Sequence[str], columns: Columns
) -> UnmappedTableError:
    """Return the error that carries a table's first rows, from its header on, and its likeliest columns."""
    rows, headers = [[cell.strip() for cell in cells] for cells in opening], [header.strip() for header in headers]
    known = dict(zip(columns.keys(headers), headers, strict=True))
    suggested = {end: header for end in ENDS if (header := known.get(end) or _likeliest(end, headers))}
    return UnmappedTableError(message, [cells for cells in rows if any(cells)], suggested)


def _likeliest(end: str, headers: Sequence[str]) -> str | None:
    """Return the header that most likely holds this part of a triple, if any does."""
    for ending in _ENDINGS:
        for header in headers:
            # Neo4j's bulk import writes `:START_ID`, and its Browser `type(r)`.
            if re.fullmatch(rf":?({_ROLES[end]}){ending}(\(\w*\))?", column_key(header)):
                return header
    return None
