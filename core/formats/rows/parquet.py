"""Reading a Parquet table into records."""

from collections.abc import Iterator
from itertools import chain, islice

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.limits import LARGEST_WORKBOOK
from edgeproof.core.formats.rows.headers import OPENING, as_record, find_header, no_header
from edgeproof.core.formats.rows.records import ENDS, Record, Rejection
from edgeproof.core.formats.rows.row_file import RowFile
from edgeproof.core.formats.rows.workbooks import cell_text

ROWS_AT_ONCE = 256
_GRAPHRAG_EDGES = {"source", "target", "description", "text_unit_ids"}


def is_parquet(file: RowFile) -> bool:
    file.stream.seek(0)
    found = file.stream.read(5) == b"PAR1\x15"
    file.stream.seek(0)
    return found


def _text(value: object) -> str:
    """Return a value as a cell of CSV would hold it. pandas saves a missing number as NaN, and a count as a float."""
    if isinstance(value, list):
        return "|".join(map(_text, value))
    if isinstance(value, float) and (value != value or value.is_integer()):
        return "" if value != value else str(int(value))
    return value.decode(errors="surrogateescape") if isinstance(value, bytes) else cell_text(value)


def _rows(file: RowFile) -> Iterator[list[str]]:
    """Yield the names of the columns, and then each row."""
    from pyarrow import ArrowException, parquet

    try:
        table = parquet.ParquetFile(file.stream)
        if any(table.metadata.row_group(at).total_byte_size > LARGEST_WORKBOOK for at in range(table.num_row_groups)):
            raise InputError(f"{file.name}: a row group unpacks to over {LARGEST_WORKBOOK >> 30} GB. Save it as CSV.")
        yield table.schema_arrow.names
        for batch in table.iter_batches(ROWS_AT_ONCE, use_threads=False):
            yield from (list(map(_text, row)) for row in zip(*(one.to_pylist() for one in batch.columns), strict=True))
    except InputError:
        raise
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{file.name}: not a Parquet file that can be read ({str(error)[:200]}).") from error


def read_parquet(file: RowFile) -> Iterator[Record | Rejection]:
    """Yield the table's rows, numbered as in its CSV: the first is line 2."""
    rows = _rows(file)
    opening = list(islice(rows, OPENING))
    if not (header := find_header(opening[:1], file.name, file)):
        if tuple(file.needed) == ENDS and _GRAPHRAG_EDGES.issubset(opening[0]):
            raise InputError(
                f"{file.name}: these are Microsoft GraphRAG's relationships, in Parquet, which have sentences and no "
                "predicates. Import them into Neo4j with their text units, and run `edgeproof watch --dry-run`."
            )
        raise no_header(opening, file)
    for line, cells in enumerate(chain(opening[1:], rows), 2):
        yield from as_record(file.name, line, header[1], cells, file.columns)
