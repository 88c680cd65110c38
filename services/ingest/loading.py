"""Loading a job's batches into the graph. A batch is marked done in the transaction that stores its content."""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, product
from typing import TypeVar

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.literature import fetch_paper, fetch_trials
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.formats.registry.files import documents_of
from edgeproof.core.formats.rows.fields import DocumentRow, Row, TripleRow, checked
from edgeproof.core.formats.rows.records import Record, Rejection, file_rejection
from edgeproof.core.trials.appraisal import appraised
from edgeproof.graph import candidates, documents
from edgeproof.graph.claims import writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.entities import names
from edgeproof.graph.entities.names import Name
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.attestations import stated_by_row
from edgeproof.graph.records.work import BatchRecord, CheckRecord, JobRecord, Move, WorkFields
from edgeproof.services.ingest import namesakes, reloading
from edgeproof.services.ingest.affected_claims import claims_affected, store_rows
from edgeproof.services.runtime.intake import unpack
from edgeproof.services.runtime.jobs.progress import MOST_NOTES
from edgeproof.services.runtime.jobs.revalidating import recheck_in_batches
from edgeproof.services.runtime.ledger import ncbi, pace
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.gathering import scope_of

T = TypeVar("T")


def apart(found: Iterable[T | Rejection]) -> tuple[list[T], list[Rejection]]:
    """Return the items that were read, and the rejections, as two lists."""
    found = list(found)
    return [x for x in found if not isinstance(x, Rejection)], [x for x in found if isinstance(x, Rejection)]


def warnings(rows: Iterable[tuple[Record, Row]]) -> list[str]:
    """Return a note for each of the first rows that load, but whose numbers cannot be used."""
    notes = (f"{record.file} line {record.line}: {row.warning}." for record, row in rows if _has_warning(row))
    return list(islice(notes, MOST_NOTES + 1))


def _has_warning(row: Row) -> bool:
    """Say whether a row has a warning. Most have no numbers, and working out their facts would slow a large file."""
    return bool((row.model_extra or row.measure or row.estimate is not None or row.ci_low is not None) and row.warning)


def _same_genes(rows: Iterable[TripleRow]) -> Iterator[tuple[Name, Name]]:
    """Yield a link from each end to the one gene that its row says it is. Several genes are a family, and get none."""
    for row, end in product((row for row in rows if row.model_extra), ("subject", "object")):
        genes, symbols = ((row.model_extra or {}).get(f"{end}_{part}") for part in ("xrefs", "synonyms"))
        name, identifier = getattr(row, end), getattr(row, f"{end}_id")
        if (
            identifier
            and isinstance(genes, list)
            and len(genes) == 1
            and (gene := str(genes[0])).startswith("NCBIGene:")
        ):
            symbol = str(symbols[0]) if isinstance(symbols, list) and symbols else name
            yield Name(entity_key(name, identifier), name, identifier), Name(entity_key(symbol, gene), symbol, gene)


def load(project: Project, lease: work.Lease) -> None:
    """Load one leased batch of triples or documents, or do what follows once all of a job's are in."""
    batch = lease.batch
    if batch.kind == "bearing":
        recheck_in_batches(project, batch.job, claims_affected(project, batch.job))
        work.finish(project.graph, lease.token, [Move(batch.id)])
        return
    if batch.kind == "reloaded":
        notes = reloading.replace_earlier(project, batch.job)
        work.finish(project.graph, lease.token, [Move(batch.id, None, {"notes": notes[: MOST_NOTES + 1]})])
        return
    store, loaded, refused = (_triples if batch.kind == "triples" else _documents)(project, batch)

    def commit(transaction: Transaction) -> None:
        if work.still_held(transaction, lease.token, lease.ids):
            jobs.reject(transaction, batch.id, refused)
            counts: WorkFields = {"loaded": loaded, "rejected": batch.rejected + len(refused), "payload": None}
            work.move(transaction, [Move(batch.id, None, counts | store(transaction))])

    project.graph.transact(commit)
    if batch.kind == "triples":
        project.wake("bulk")


Prepared = tuple[Callable[[Transaction], WorkFields], int, list[Rejection]]


def _triples(project: Project, batch: BatchRecord) -> Prepared:
    """Check a batch of triple rows. Return the step that stores them, their number, and the rejections."""
    job, schema = jobs.get(project.graph, batch.job), project.schema()
    rows, refused = apart(checked(TripleRow, unpack(batch)))
    stated = [stated_by_row(row, record.file, record.line) for record, row in rows]
    genes = list({(a.key, b.key): (a, b) for a, b in _same_genes(row for _, row in rows)}.values())
    notes: WorkFields = {"notes": warnings(rows)}

    def store(transaction: Transaction) -> WorkFields:
        if job.kind in ("check", "bench"):
            jobs.add_checks(transaction, [_check(job, batch, at, *pair) for at, pair in enumerate(rows)])
        if job.kind == "bench":
            return notes
        moved = writes.regroup(transaction, names.link(transaction, genes), job.id) if genes else []
        stored = store_rows(transaction, stated, schema, writes.Write(job.id))
        return notes | jobs.queued(sorted({*moved, *stored, *reloading.replace_mended(transaction, job, stated)}))

    return store, len(rows), refused


def _check(job: JobRecord, batch: BatchRecord, number: int, record: Record, row: TripleRow) -> CheckRecord:
    """Return the check of one row. It waits until the job's claims are judged, since it may share their verdict."""
    return CheckRecord(
        id=f"{job.id}/check/{batch.id.rpartition('/')[2]}{number:04}",
        job=job.id,
        file=record.file,
        line=record.line,
        row=row.model_dump_json(exclude_unset=True),
        claim_id=row.claim.id if job.kind == "check" else None,
        scope=scope_of(row.documents),
        method=job.method,
        lane="waiting",
    )


def _documents(project: Project, batch: BatchRecord) -> Prepared:
    """Read a batch of documents. Return the step that stores them, their number, and the rejections."""
    found: list[Document] = []
    refused: list[Rejection] = []
    options = ReadOptions(batch.encoding)
    if batch.kind in ("file", "identifier", "registry", "trials"):
        try:
            found, refused = apart(_read(project, batch, options))
        except InputError as error:
            refused = [file_rejection(batch.file, error)]
    else:
        rows, refused = apart(checked(DocumentRow, unpack(batch)))
        found = [row.document for _, row in rows]
        options.notes += warnings(rows)
    found = [appraised(document) for document in found]

    def store(transaction: Transaction) -> WorkFields:
        kept, asked, notes = namesakes.resolved(transaction, found, batch.same_name)
        jobs.reject(transaction, f"{batch.id}/namesake", asked)
        keys, replaced = documents.store(transaction, kept, batch.job)
        if replaced and (annotated := list(candidates.of_earlier_versions(transaction, keys))):
            task: WorkFields = {"kind": "carry", "lane": "task", "payload": json.dumps(annotated)}
            jobs.add_batch(transaction, batch.job, f"carry-{batch.id.rpartition('/')[2]}", task)
        rejected = batch.rejected + len(refused) + len(asked)
        return {
            "document_keys": keys,
            "document_names": [d.identifiers[0] if d.identifiers else d.title_name or d.key for d in kept],
            "replaced": replaced,
            "notes": [*options.notes, *notes],
            "new_documents": len(keys),
            "rows": len(kept) + rejected,
            "loaded": len(kept),
            "rejected": rejected,
        }

    return store, len(found), refused


def _read(project: Project, batch: BatchRecord, options: ReadOptions) -> Iterable[Document | Rejection]:
    if batch.kind == "identifier":
        return fetch_paper(project.settings.pubmed_url, batch.file, partial(pace, project, "pubmed"), ncbi(project))
    if batch.kind == "trials":
        address, turn = project.settings.clinicaltrials_url, partial(pace, project, "clinicaltrials")
        return documents_of(fetch_trials(address, batch.file.split(), turn), options)
    if batch.kind == "registry":
        return documents_of(unpack(batch), options)
    return read_documents(batch.unzipped(), batch.file, options)
