"""RevMan's data packages, as a zip or as the files of its folder, and RevMan 5's files."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.limits import LARGEST_DOCUMENT, MOST_HELD_ROWS
from edgeproof.core.formats.decoding import ReadOptions, base_name, suffix, unpacked, zip_members
from edgeproof.core.formats.rows.records import Columns, Record, Rejection, file_rejection
from edgeproof.core.formats.rows.revman.analyses import by_analysis, note_on
from edgeproof.core.formats.rows.revman.bias import bias_columns
from edgeproof.core.formats.rows.revman.rm5 import read_rm5
from edgeproof.core.formats.rows.revman.settings import COLUMNS, cell
from edgeproof.core.formats.rows.row_file import RowFile
from edgeproof.core.formats.rows.tables import read_table

Upload = tuple[str, IO[bytes]]
ROWS, SETTINGS, BIAS = "data-rows.csv", "overall-estimates-and-settings.csv", "risk-of-bias.csv"
_DOWNLOAD = "-data.zip"
"""The package inside the zip of a whole review, beside its text and its figures."""
_JUDGEMENT = re.compile(r"domain_\(judgement\):_(.+?)(?::_(.+))?")


def _prefix(name: str) -> str | None:
    """Return what the names of a package's files start with, if this is the file that shows a package to be there."""
    return next((name.removesuffix(end).rstrip("-") for end in (SETTINGS, _DOWNLOAD) if name.endswith(end)), None)


def apart_from_others(uploads: Sequence[Upload]) -> tuple[list[list[Upload]], list[Upload]]:
    """Return the files of each review among some files, and the rest."""
    prefixes = {found for path, _ in uploads if (found := _prefix(base_name(path)))}
    reviews: dict[object, list[Upload]] = {}
    others = []
    for at, upload in enumerate(uploads):
        name = base_name(upload[0])
        is_whole = suffix(name) in (".rm5", ".zip") and not name.endswith(_DOWNLOAD)
        own = max((one for one in prefixes if name.startswith((f"{one}-", f"{one}."))), key=len, default=None)
        if is_whole or own:
            reviews.setdefault(at if is_whole else own, []).append(upload)
        else:
            others.append(upload)
    return list(reviews.values()), others


def _unzipped(stream: IO[bytes], name: str, is_outer: bool = True) -> Iterator[tuple[str, bytes]]:
    """Yield the files of a review in a zip, or in a package's zip inside it."""
    for path, content in zip_members(stream, name, (ROWS, SETTINGS, BIAS, ".rm5", *[".zip"] * is_outer)):
        if isinstance(content, InputError):
            raise InputError(f"{name}: {content}")
        if not base_name(path).startswith("."):
            is_zip = path.endswith(".zip")
            yield from _unzipped(io.BytesIO(content), name, False) if is_zip else [(base_name(path), content)]


def _contents(uploads: Iterable[Upload]) -> Iterator[tuple[str, str, bytes]]:
    """Yield the name of each file that is read, its place as messages give it, and its content."""
    for path, stream in uploads:
        if suffix(name := base_name(path)) == ".zip":
            yield from ((member, f"{name} [{member}]", content) for member, content in _unzipped(stream, name))
        elif suffix(name) == ".rm5" or name.endswith((ROWS, SETTINGS, BIAS)):
            with unpacked(stream, name) as content:
                yield name, name, content.read(LARGEST_DOCUMENT + 1)


def _table(file: tuple[str, bytes] | None, needed: Sequence[str], options: ReadOptions) -> list[Record | Rejection]:
    return list(read_table(RowFile(file[0], io.BytesIO(file[1]), needed, Columns(), options))) if file else []


def _analysis(record: Record) -> tuple[str, str]:
    return cell(record.fields, "analysis_group"), cell(record.fields, "analysis_number")


def _bias(record: Record) -> dict[str, str]:
    judged = ((_JUDGEMENT.fullmatch(column), value) for column, value in record.fields.items())
    return bias_columns({(found[1], found[2] or ""): value for found, value in judged if found})


def _package(files: Mapping[str, tuple[str, bytes]], prefix: str, options: ReadOptions) -> Iterator[Record | Rejection]:
    """Yield a package's rows, each with its analysis's settings and its study's risk of bias."""
    place = files[prefix + ROWS][0]
    rows = _table(files[prefix + ROWS], ("analysis_number", "study"), options)
    settings = _table(files.get(prefix + SETTINGS), ("analysis_number", "analysis_name"), options)
    judged = _table(files.get(prefix + BIAS), ("study",), options)
    yield from (one for one in (*rows, *settings, *judged) if isinstance(one, Rejection))
    analyses = {
        _analysis(one): {name: one.fields[name] for name in COLUMNS if name in one.fields}
        for one in settings
        if isinstance(one, Record)
    }
    studies = {cell(one.fields, "study"): _bias(one) for one in judged if isinstance(one, Record)}
    records = [one for one in rows if isinstance(one, Record)]
    for one in records:
        if own := analyses.get(_analysis(one)):
            yield Record(one.file, one.line, studies.get(cell(one.fields, "study"), {}) | one.fields | own)
        else:
            yield Rejection(place, one.line, f"analysis {'.'.join(_analysis(one))} is not in {prefix}{SETTINGS}")
    filled = set(map(_analysis, records))
    empty = (f"{'.'.join(key)} {cell(own, 'analysis_name')}" for key, own in analyses.items() if key not in filled)
    note_on(options, place, empty, "these analyses have no studies, and are not loaded")


def _reviews(uploads: Sequence[Upload], options: ReadOptions) -> Iterator[list[Record | Rejection]]:
    """Yield the rows of each review in these files."""
    files: dict[str, tuple[str, bytes]] = {}
    name, size = base_name(uploads[0][0]), 0
    for member, place, content in _contents(uploads):
        if (size := size + len(content)) > LARGEST_DOCUMENT:
            raise InputError(f"{name}: its analyses are larger than {LARGEST_DOCUMENT >> 20} MB.")
        files[member] = place, content
    if not any(member.endswith(ROWS) or suffix(member) == ".rm5" for member in files):
        raise InputError(
            f"{name}: found no .rm5 file, and no data package with its {ROWS}. Other zips must be unpacked, "
            "and papers go to `edgeproof add`."
        )
    for member, (place, content) in files.items():
        if suffix(member) == ".rm5":
            yield [*read_rm5(content, place, options)]
        elif member.endswith(ROWS):
            if (prefix := member.removesuffix(ROWS)) + SETTINGS not in files:
                raise InputError(f"{name}: it lacks {prefix}{SETTINGS}, which has the analyses' measures and methods.")
            yield list(_package(files, prefix, options))


def read_review(uploads: Sequence[Upload], columns: Columns, options: ReadOptions) -> Iterator[Record | Rejection]:
    """Yield the rows of the analyses in one review's files, and a rejection for each that cannot be used."""
    name = base_name(uploads[0][0])
    try:
        reviews = list(_reviews(uploads, options))
        if sum(map(len, reviews)) > MOST_HELD_ROWS:
            raise InputError(f"{name}: its analyses have more than {MOST_HELD_ROWS:,} rows.")
    except InputError as error:
        yield file_rejection(name, error)
        return
    for found in reviews:
        yield from (one for one in found if isinstance(one, Rejection))
        records = [one for one in found if isinstance(one, Record)]
        yield from by_analysis(records, dict(columns.fixed), options)
        if records:
            options.note(
                f"{records[0].file}: the review's text, references, studies' characteristics and results that are in "
                "no analysis are not loaded, since they state no analysis's figures."
            )
