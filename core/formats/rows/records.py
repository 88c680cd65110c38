"""What every reader of rows gives: records, each with its line, and rejections."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import UNDECODABLE, base_name

JSON_LINES = (".jsonl", ".ndjson")
ENDS = ("subject", "predicate", "object")
_COLUMNS = {
    "subject": ("head", "s", "subj", "sub", "subject_name"),
    "predicate": ("relation", "p", "pred", "rel", "relationship"),
    "object": ("tail", "o", "obj", "object_name"),
}


@dataclass(frozen=True)
class Record:
    """One row of a file, with its values as they were written."""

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
    namesake: str | None = None
    """The key of the stored document whose name the file has, if that is the reason."""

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
    fixed: tuple[tuple[str, str], ...] = ()
    """Columns that the file lacks, each with the value that all its rows have."""

    @classmethod
    def given(cls, pairs: Iterable[str], order: str | None) -> "Columns":
        """Read the options: `subject=Drug` renames a column, and `subject="aspirin"` gives every row that value."""
        renamed = [pair.partition("=")[::2] for pair in pairs]
        if not all(ours.strip() and theirs.strip() for ours, theirs in renamed):
            raise InputError("Write each mapping as ours=yours, such as subject=Drug.")
        quoted = {ours: found[1] for ours, theirs in renamed if (found := re.fullmatch(r'"(.+)"', theirs.strip()))}
        return cls(
            tuple((column_key(ours), column_key(theirs)) for ours, theirs in renamed if ours not in quoted),
            tuple(map(column_key, order.split(","))) if order else (),
            tuple((column_key(ours), value) for ours, value in quoted.items()),
        )

    def keys(self, headers: Iterable[str]) -> list[str]:
        """Return our name for each header. A column whose name the user gave to another becomes `original_NAME`.

        Of several columns with one header, `Mean#2` means the second.
        """
        keys, ours = [column_key(header) for header in headers], {theirs: name for name, theirs in self.renamed}
        if any("#" in theirs for theirs in ours):
            numbered = [f"{key}#{keys[: at + 1].count(key)}" for at, key in enumerate(keys)]
            keys = [name if name in ours else key for name, key in zip(numbered, keys, strict=True)]
        taken = {ours[key] for key in keys if key in ours}
        return usual_keys(ours.get(key, f"original_{key}" if key in taken else key) for key in keys)


def file_rejection(path: str, error: InputError) -> Rejection:
    """Return the rejection of a whole file."""
    name = base_name(path)
    return Rejection(name, None, str(error).removeprefix(name).lstrip(": "))


@lru_cache(maxsize=1024)
def column_key(header: str) -> str:
    """Return a header in lower case, with underscores for its spaces and hyphens."""
    return re.sub(r"[\s-]+", "_", header.strip()).lower()


def usual_keys(headers: Iterable[str]) -> list[str]:
    """Return the headers as keys, with common names such as `head` and `tail` changed to ours."""
    keys = [column_key(header) for header in headers]
    for column, others in _COLUMNS.items():
        if column not in keys and (other := next((o for o in others if o in keys), None)):
            keys[keys.index(other)] = column
    return keys
