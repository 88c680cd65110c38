"""Reading the sheets of an xlsx workbook into records."""

import datetime
import zipfile
from collections.abc import Iterator
from itertools import chain, islice

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.limits import LARGEST_WORKBOOK
from edgeproof.core.formats.rows.headers import OPENING, as_record, find_header, no_header
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.rows.row_file import RowFile


def cell_text(value: object) -> str:
    """Return a typed cell as a cell of CSV would hold it."""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def read_workbook(file: RowFile) -> Iterator[Record | Rejection]:
    """Yield the rows of every sheet that has the header. A formula gives its last saved value."""
    import openpyxl

    stream, name, columns = file.stream, file.name, file.columns
    first: list[list[str]] = []
    try:
        if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > LARGEST_WORKBOOK:
            raise InputError(f"{name}: it unpacks to more than {LARGEST_WORKBOOK >> 30} GB. Save it as CSV.")
        sheets, read = openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets, 0
        for sheet in sheets:
            sheet.reset_dimensions()  # Some programs write them wrongly.
            rows = (list(map(cell_text, row)) for row in sheet.iter_rows(values_only=True))
            opening, place = list(islice(rows, OPENING)), f"{name} [{sheet.title}]" if len(sheets) > 1 else name
            first = first or opening
            if header := find_header(opening, place, file):
                start, keys = header
                read += 1
                for line, cells in enumerate(chain(opening[start:], rows), start + 1):
                    yield from as_record(place, line, keys, cells, columns)
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever zipfile and the XML parser raise.
        raise InputError(f"{name}: not an xlsx workbook that can be read ({str(error)[:200]}).") from error
    if not read:
        raise no_header(first, file)
