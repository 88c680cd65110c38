"""Loading committed batches into the graph. A batch and its effects commit together."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from edgeproof.core.appraisal.design import appraise
from edgeproof.core.document import Document
from edgeproof.core.errors import InputError
from edgeproof.core.readers.documents import read_document
from edgeproof.core.readers.records import Record, Rejection
from edgeproof.core.readers.rows import DocumentRow, TripleRow, checked
from edgeproof.graph import claims, documents, jobs, work
from edgeproof.graph.database import Row, Transaction
from edgeproof.services.usecases.bearing import claims_affected
from edgeproof.services.usecases.cases import scope_of
from edgeproof.services.usecases.intake import file_rejection, unpack
from edgeproof.services.usecases.jobs import requeue_in_batches
from edgeproof.services.usecases.project import Project

T = TypeVar("T")


def apart(found: Iterable[T | Rejection]) -> tuple[list[T], list[Rejection]]:
    found = list(found)
    return [x for x in found if not isinstance(x, Rejection)], [x for x in found if isinstance(x, Rejection)]


def appraised(document: Document) -> Document:
    return replace(document, facts=appraise(document))


def load(project: Project, lease: work.Lease) -> None:
    (batch,) = lease.items
    if batch["kind"] == "bearing":
        requeue_in_batches(project, batch["job"], claims_affected(project, batch["job"]))
        work.finish(project.graph, lease.token, [work.Move(batch["id"])])
        return
    store, loaded, refused = (_triples if batch["kind"] == "triples" else _documents)(project, batch)

    def commit(transaction: Transaction) -> None:
        if work.still_held(transaction, lease.token, lease.ids):
            jobs.reject(transaction, batch["id"], refused)
            counts = {"loaded": loaded, "rejected": batch["rejected"] + len(refused), "payload": None}
            work.move(transaction, [work.Move(batch["id"], None, store(transaction) | counts)])

    project.graph.transact(commit)
    if batch["kind"] == "triples":
        project.wake("bulk")


Prepared = tuple[Callable[[Transaction], Row], int, list[Rejection]]


def _triples(project: Project, batch: Row) -> Prepared:
    job, schema = jobs.get(project.graph, batch["job"]), project.schema()
    rows, refused = apart(checked(TripleRow, unpack(batch)))
    statings = [claims.stating(row, record.file, record.line) for record, row in rows]

    def store(transaction: Transaction) -> Row:
        if job["kind"] in ("check", "bench"):
            jobs.add_checks(transaction, [_check(job, batch, at, *pair) for at, pair in enumerate(rows)])
        if job["kind"] == "bench":
            return {}
        return jobs.queued(claims.store(transaction, statings, schema, claims.Write(job["id"])))

    return store, len(rows), refused


def _check(job: Row, batch: Row, number: int, record: Record, row: TripleRow) -> Row:
    return {
        "id": f"{job['id']}/check/{batch['id'].rpartition('/')[2]}{number:04}",
        "job": job["id"],
        "file": record.file,
        "line": record.line,
        "row": row.model_dump_json(exclude_unset=True),
        "claim_id": row.claim.id if job["kind"] == "check" else None,
        "scope": scope_of(row.documents),
        "method": job.get("method"),
        "lane": "waiting",
    }


def _documents(project: Project, batch: Row) -> Prepared:
    found: list[Document] = []
    refused: list[Rejection] = []
    if batch["kind"] == "file":
        try:
            found = [read_document(zlib.decompress(batch["payload"]), batch["file"])]
        except InputError as error:
            refused = [file_rejection(batch["file"], error)]
    else:
        rows, refused = apart(checked(DocumentRow, unpack(batch)))
        found = [row.document for _, row in rows]
    found = [appraised(document) for document in found]

    def store(transaction: Transaction) -> Row:
        keys, replaced = documents.store(transaction, found, batch["job"])
        return {"document_keys": keys, "replaced": replaced, "new_documents": len(keys)}

    return store, len(found), refused
