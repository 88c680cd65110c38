"""Finding the records in a file: one study, a list or a page of them, or one on each line."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

from pydantic import ValidationError

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError, describe
from edgeproof.core.domain.limits import LARGEST_DOCUMENT, TOO_DEEP, too_deep
from edgeproof.core.formats.decoding import ReadOptions, base_name, suffix
from edgeproof.core.formats.papers.paper_file import PaperFile
from edgeproof.core.formats.rows.json_rows import listed_values
from edgeproof.core.formats.rows.records import JSON_LINES, Columns, Record, Rejection, file_rejection
from edgeproof.core.formats.rows.row_file import RowFile

OPENING = 1 << 20
"""The characters in which a file must show that it holds records."""
_SECTION = re.compile(r'"(?:protocol|results)Section"\s*:')
_MANY = re.compile(r'\s*(?:\[|\{[^{\[]*"studies"\s*:)')
_ONE_LINE = re.compile(r"\s*\{[^\r\n]{2}")


def _opening(file: RowFile) -> str:
    with file.text() as text:
        return text.read(OPENING)


def holds_records(stream: IO[bytes], path: str, options: ReadOptions) -> bool:
    """Tell whether a file is ClinicalTrials.gov's JSON, and rewind it."""
    if suffix(path) not in (".json", ".txt", "", *JSON_LINES):
        return False
    try:
        opening = _opening(RowFile(base_name(path), stream, (), Columns(), ReadOptions(options.encoding)))
    except InputError:  # The reader of its format will say what is wrong.
        opening = ""
    stream.seek(0)
    may_be_json = suffix(path) not in (".txt", "") or opening.lstrip()[:1] in ("{", "[")
    return may_be_json and bool(_SECTION.search(opening))


def _parsed(name: str, line: int, text: str) -> Iterator[Record | Rejection]:
    try:
        value = json.loads(text)
    except RecursionError:
        yield Rejection(name, line, TOO_DEEP)
    except ValueError as error:
        if isinstance(error, json.JSONDecodeError):
            yield Rejection(name, line + error.lineno - 1, f"not valid JSON: {error.msg} at column {error.colno}")
        else:
            yield Rejection(name, line, f"not valid JSON: {error}")
    else:
        many = value.get("studies") if isinstance(value, dict) else value
        yield from (_record(name, line, one) for one in (many if isinstance(many, list) else [value]))


def _record(name: str, line: int, value: object) -> Record | Rejection:
    if too_deep(value):
        return Rejection(name, line, TOO_DEEP)
    return (
        Record(name, line, value)
        if isinstance(value, dict)
        else Rejection(name, line, "expected a study, as a JSON object")
    )


def _records(file: RowFile) -> Iterator[Record | Rejection]:
    opening = _opening(file)
    with file.text() as text:
        if _MANY.match(opening):
            yield from (_record(file.name, *one) for one in enumerate(listed_values(text, file.name, ["studies"]), 1))
        elif _ONE_LINE.match(opening) or (suffix(file.name) in JSON_LINES and not opening.lstrip().startswith("{")):
            for number, line in enumerate(file.lines(text), 1):
                yield from _parsed(file.name, number, line) if (line := line.strip().removeprefix("\ufeff")) else ()
        elif len(whole := text.read(LARGEST_DOCUMENT + 1)) > LARGEST_DOCUMENT:
            raise InputError(f"{file.name}: one study is larger than {LARGEST_DOCUMENT >> 20} MB.")
        else:
            yield from _parsed(file.name, 1, whole)


def records_in(stream: IO[bytes], path: str, options: ReadOptions) -> Iterator[Record | Rejection]:
    """Yield a file's studies as they are parsed. In a list or a page, a study's line is its place there."""
    try:
        yield from _records(RowFile(base_name(path), stream, (), Columns(), options))
    except InputError as error:
        yield file_rejection(path, error)


def documents_of(records: Iterable[Record | Rejection], options: ReadOptions) -> Iterator[Document | Rejection]:
    """Yield each study as a document, or why it is none. One that has no results leaves a note."""
    from edgeproof.core.formats.registry.document import as_document  # Only workers need its models.
    from edgeproof.core.formats.registry.fields import Study

    for record in records:
        if isinstance(record, Rejection):
            yield record
            continue
        try:
            document = as_document(Study.model_validate(record.fields))
        except ValidationError as error:
            yield Rejection(
                record.file, record.line, f"not a study as ClinicalTrials.gov gives it: {describe(error)[:500]}"
            )
            continue
        if document.registration and (cause := no_results(document)):
            options.note(f"{document.id}: {cause}")
        yield document


def no_results(document: Document) -> str | None:
    """Say that a record holds no results, and what follows. Return None if it holds some."""
    if document.tables or not (own := document.registration):
        return None
    if own.has_results:
        return f"Its results are posted, but this copy lacks them. Download all its fields, or add {own.number}."
    status = f", and the trial is {own.status.replace('_', ' ').lower()}" * bool(own.status)
    counts = " It counts as missing evidence for the claims that it bears on." * own.is_unreported
    return f"The record has no results{status}.{counts}"


def is_json(file: PaperFile) -> bool:
    """Tell whether a file is for `read_registry`. It does not claim the ending `.json`, which rows have."""
    return suffix(file.path) == ".json" or holds_records(io.BytesIO(file.content), file.path, file.options)


def read_registry(file: PaperFile) -> list[Document | Rejection]:
    """Return the records in a JSON file. One that holds none is refused."""
    stream = io.BytesIO(file.content)
    if not holds_records(stream, file.path, file.options):
        is_classic = re.search(r'"(?:ProtocolSection|StudyFieldsResponse)"', file.text[:OPENING])
        way_out = (
            "Its classic API is not read: download them again." if is_classic else "Triples go to `edgeproof ingest`."
        )
        raise InputError(f"{file.name}: it holds no study from version 2 of ClinicalTrials.gov's API. {way_out}")
    found = list(documents_of(records_in(stream, file.path, file.options), file.options))
    return [replace(found[0], file=file.path)] if len(found) == 1 and isinstance(found[0], Document) else found
