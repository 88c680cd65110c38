"""Jobs that read papers. One piece of work is one paper."""

import json
from collections.abc import Iterable

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.sheet import Sheet
from edgeproof.graph import documents, studies
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import Move, WorkFields
from edgeproof.services.extract import chat_models, from_results
from edgeproof.services.ingest import library
from edgeproof.services.ingest.affected_claims import reading_affects
from edgeproof.services.runtime.intake import Intake
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.jobs.revalidating import recheck
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import LOCAL, is_out_of_date, local_reader, papers, read_if_due, read_with


def begin(project: Project, request: models.ReadRequest) -> models.Job:
    """Start a job that reads these documents."""
    model = request.model if request.model in (None, LOCAL) else chat_models.allowed(project, request.model)
    found = library.all_named(project, request.documents)
    with Intake(project, "read", budget=request.budget) as intake:
        jobs.update(project.graph, intake.id, {"options": json.dumps({"reader": model})})
        intake.given([one.id for one in found])
        intake.readings(found)
    return report(project, intake.id)


def _read_anew(project: Project, document: Document, model: str, job_id: str, stored: str) -> Sheet | None:
    """Return the sheet by the readers that were asked for, or None if the stored one is theirs."""
    from edgeproof.core.trials.chat.reader import ChatReader

    if model == LOCAL or document.registration:  # No model reads a registry's record.
        return read_with(document, None) if stored != local_reader() else None
    reader = ChatReader(chat_models.ready(project, model, job_id), model)
    return None if stored.startswith(f"{reader.name}+") else read_with(document, reader.read(document))


def read(project: Project, lease: work.Lease) -> None:
    """Read one leased document. If that replaces a reading, the claims that it bears on are checked."""
    batch, graph = lease.batch, project.graph
    model = json.loads(jobs.get(graph, batch.job).options).get("reader")
    found, reading, schema = documents.load(graph, [batch.document_key]), None, project.schema()
    affected: Iterable[str] = ()
    changed = False
    for record in studies.get(graph, found).values():
        if model and (record.reader or model != LOCAL):
            reading = _read_anew(project, found[0], model, batch.job, record.reader or "")
        if not reading:
            read_if_due(graph, found)
        changed = bool(reading or (record.reader and is_out_of_date(record.reader)))
    if changed:
        sheet = reading or papers(graph, found)[0].corrected.reading
        affected = reading_affects(project, found[0], [one.name for one in sheet.arms])

    def commit(transaction: Transaction) -> None:
        if not work.still_held(transaction, lease.token, lease.ids):
            return
        counts: WorkFields = {"loaded": 1}
        if reading:
            studies.save(transaction, batch.document_key, reading)
            ids = from_results.refresh(transaction, found[0], schema, "bulk", batch.job)
            counts |= jobs.queued(sorted(set(ids)))
        if changed:
            reached = {*affected, *work.claims_in_flight(transaction)}
            recheck(transaction, batch.job, reached.difference(counts.get("claim_ids", ())))
        work.move(transaction, [Move(batch.id, None, counts)])

    graph.transact(commit)
    if changed:
        project.wake("bulk")
