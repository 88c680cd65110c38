"""Reading files of triples, in whichever format and layout each turns out to have."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import IO

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.limits import MOST_HELD_ROWS
from edgeproof.core.formats.decoding import ReadOptions, base_name, fingerprint, suffix, tar_members
from edgeproof.core.formats.papers.documents import is_document
from edgeproof.core.formats.rows.arms.columns import are_of_arms
from edgeproof.core.formats.rows.arms.trials import by_pair
from edgeproof.core.formats.rows.dialects.context import Context, Fields
from edgeproof.core.formats.rows.dialects.registry import as_rows, is_node
from edgeproof.core.formats.rows.files import format_of, read_records
from edgeproof.core.formats.rows.pairs import Pairs
from edgeproof.core.formats.rows.records import ENDS, Columns, Record, Rejection, file_rejection
from edgeproof.core.formats.rows.revman import analyses, packages, tables
from edgeproof.core.formats.rows.unread import noting_unread

Upload = tuple[str, IO[bytes]]
ARCHIVE_MARK = "edgeproof_archive"


def read_triples(
    uploads: Sequence[Upload], columns: Columns = Columns(), options: ReadOptions | None = None
) -> Iterator[Record | Rejection]:
    """Yield the triple rows of some files, and a rejection for each row or file that cannot be read.

    A file of KGX nodes gives its names to the edges of the other files. A tar is read as the files in it, and
    the files of a RevMan data package as one.
    """
    with ExitStack() as copies:
        files: list[Upload] = []
        for upload in uploads:
            try:
                files += _members(upload, copies) if suffix(upload[0]) in (".tar", ".tgz") else [upload]
            except InputError as error:
                yield file_rejection(upload[0], error)
        options, (reviews, others) = options or ReadOptions(), packages.apart_from_others(files)
        for review in reviews:
            yield from packages.read_review(review, columns, options)
        yield from _read_together(others, columns, options)


def _members(upload: Upload, copies: ExitStack) -> list[Upload]:
    """Return the files of rows in a tar. Others, such as a licence, are passed over."""
    name = base_name(upload[0])
    members = [(member, copies.enter_context(copy)) for member, copy in tar_members(upload[1], name)]
    if not (found := [member for member in members if format_of(member[0])]):
        raise InputError(f"{name}: it holds no file of triples, such as KGX's edges.tsv.")
    return found


def _read_together(uploads: Sequence[Upload], columns: Columns, options: ReadOptions) -> Iterator[Record | Rejection]:
    found = [_nodes(upload, options) for upload in uploads]
    shared = {id_: node for nodes, only in found if only for id_, node in nodes.items()}
    for upload, (nodes, only) in zip(uploads, found, strict=True):
        try:
            if not only:
                yield from noting_unread(_rows(upload, columns, options, shared | nodes if nodes else shared), options)
            elif all(only for _, only in found):
                raise InputError(
                    f"{base_name(upload[0])}: it holds only nodes. Give it together with its file of edges."
                )
        except InputError as error:
            yield file_rejection(upload[0], error)


def _nodes(upload: Upload, options: ReadOptions) -> tuple[dict[str, Fields], bool]:
    """Return a file's nodes by id, and whether it holds nothing else.

    Only in JSON can nodes follow edges, so other files are read no further than their first edge.
    """
    (path, stream), nodes, only = upload, {}, True
    if is_document(path):
        return {}, False
    try:
        for record in read_records(stream, path, ("id", "category"), options=options):
            if isinstance(record, Record) and is_node(record.fields):
                kept = ("name", "labels", "properties")
                nodes[str(record.fields["id"])] = {key: record.fields[key] for key in kept if key in record.fields}
            else:
                only = False
                if suffix(path) != ".json":
                    break
    except InputError:  # It has no header of nodes, or a fault that reading its rows will report.
        only = False
    stream.seek(0)
    return nodes, only and (bool(nodes) or "nodes" in base_name(path))


def _rows(
    upload: Upload, columns: Columns, options: ReadOptions, nodes: dict[str, Fields]
) -> Iterator[Record | Rejection]:
    path, stream = upload
    if is_document(path):
        raise InputError(
            f"{base_name(path)}: this is a document, not triples. Give it to `edgeproof add` or `extract`."
        )
    context = Context(base_name(path), fingerprint(stream), nodes, columns, options)
    fixed, pairs = dict(columns.fixed), Pairs(columns, options)
    of_revman: list[Record] = []
    of_arms: list[Record] = []
    besides = {name: value for name, value in fixed.items() if name not in ENDS}
    for record in read_records(stream, path, ENDS, columns, options):
        if isinstance(record, Rejection):
            yield record
        elif ARCHIVE_MARK in record.fields:
            raise InputError(f"{record.file}: this is a whole project. Load it with `edgeproof import`.")
        elif tables.names_given(record.fields):
            of_revman.append(record)
        elif are_of_arms((*record.fields, *besides)):
            of_arms.append(Record(record.file, record.line, record.fields | besides))
        elif not is_node(record.fields):
            rows = as_rows(record.fields | fixed, context)
            yield from (pairs.placed(Record(record.file, record.line, row)) for row in rows)
        if len(of_arms) + len(of_revman) > MOST_HELD_ROWS:
            raise InputError(f"{base_name(path)}: more than {MOST_HELD_ROWS:,} rows of trials. Split it by outcome.")
    yield from by_pair(of_arms, fixed, options)
    yield from analyses.by_analysis(list(tables.as_data_rows(of_revman)), fixed, options)
