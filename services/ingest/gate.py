"""The gate: writes that can wait for their verdicts, and whose claims become edges only if those are accepted."""

import uuid

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import digest
from edgeproof.core.formats.rows.fields import TripleRow, checked
from edgeproof.core.formats.rows.records import Record
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, life
from edgeproof.graph.records.attestations import stated_by_row
from edgeproof.graph.records.work import JobFields, WorkFields
from edgeproof.services.entities import merging
from edgeproof.services.ingest.affected_claims import store_rows
from edgeproof.services.ingest.loading import apart, warnings
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.jobs.origins import origin
from edgeproof.services.runtime.jobs.progress import rejection
from edgeproof.services.runtime.project import Project


def write(project: Project, request: models.Write, idempotency_key: str | None) -> models.Written:
    """Store a request's rows ahead of bulk work. A repeated idempotency key stores nothing new."""
    job_id = digest("idempotency", idempotency_key)[:16] if idempotency_key else uuid.uuid4().hex[:16]
    content, attempt = digest(request.rows, request.policy, request.accept), uuid.uuid4().hex
    records = (Record("request", number, fields) for number, fields in enumerate(request.rows, 1))
    rows, refused = apart(checked(TripleRow, records))
    stated = [stated_by_row(row, record.file, record.line) for record, row in rows]
    gate = None if request.policy == "annotate" else request.policy
    how, schema = writes.Write(job_id, "live", gate, request.accept if gate else None), project.schema()

    def commit(transaction: Transaction) -> None:
        fields: JobFields = {"state": "running", "stored": True, "content": content, "attempt": attempt}
        job = jobs.create(transaction, job_id, "write", fields | origin(project))
        if job.content != content:
            raise InputError("This Idempotency-Key was used for a different request.")
        if job.attempt == attempt:
            counts: WorkFields = {"rows": len(request.rows), "loaded": len(rows), "rejected": len(refused)}
            counts["notes"] = warnings(rows)
            waiting = jobs.queued(store_rows(transaction, stated, schema, how))
            jobs.reject(transaction, jobs.add_batch(transaction, job_id, "1", counts | waiting), refused)

    merging.merge_claim_names(project, (one.claim for one in stated))
    project.graph.transact(commit)
    merging.apply_current_groups(project, [one.claim for one in stated], job_id)
    project.wake("live")
    return models.Written(
        job=job_id,
        claims=current(project, [one.claim_id for one in stated]),
        rejections=list(map(rejection, refused)),
    )


def current(project: Project, claim_ids: list[str]) -> list[models.Claim]:
    """Return these claims as they are now, in the order given."""
    records = {one.id: one for one in lookup.get(project.graph, set(claim_ids))}
    return [claim_views.claim(records[id_]) for id_ in claim_ids if id_ in records]


def release(project: Project, claim_id: str) -> models.Claim:
    """Give a quarantined claim its edge. A claim under the reject policy cannot be released."""
    record = claim_views.stored_claim(project, claim_id)
    if life.gate_after(record.gate, "released"):
        raise InputError(f"Claim {claim_id} was written under the reject policy. Write it again under another.")
    if record.gate:
        project.graph.transact(lambda transaction: writes.open_gate(transaction, [record]))
    return claim_views.claim(claim_views.stored_claim(project, claim_id))
