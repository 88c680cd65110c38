"""How far a job has come, with its notes, its rejected rows and its failed work."""

from collections.abc import Sequence

from edgeproof.client import models
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import BatchRecord, CheckRecord
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.jobs.origins import description
from edgeproof.services.runtime.project import Project

MOST_NOTES = 20
"""Shown for one job. More than these say the same of other rows."""


def report(project: Project, job_id: str) -> models.Job:
    """Return a job's state, with its counts added up over its batches and checks."""
    job, batches = jobs.get(project.graph, job_id), jobs.batches(project.graph, job_id)
    checks = jobs.check_counts(project.graph, job_id)
    failed = checks.failed if checks.checks else sum(batch.failed for batch in batches)
    return models.Job(
        id=job.id,
        kind=job.kind,
        state=job.state,
        stored=job.stored,
        method=job.method,
        error=job.error,
        created_at=job.created_at,
        max_tokens=job.max_tokens,
        max_cost=job.max_cost,
        usage=claim_views.usage(job.usage),
        rows=sum(batch.rows for batch in batches),
        loaded=sum(batch.loaded for batch in batches),
        rejected=sum(batch.rejected for batch in batches),
        total=sum(batch.claims for batch in batches) + checks.checks + job.rejudged,
        pending=sum(batch.pending for batch in batches if batch.kind != jobs.RECHECK) + checks.pending,
        failed=failed + sum(batch.lane == "failed" for batch in batches),
        notes=_notes(batches),
        who=job.who,
        inputs=list(job.inputs),
        description=description(job),
        next_job=job.next_job,
    )


def _notes(batches: Sequence[BatchRecord]) -> list[str]:
    """Return a job's first notes. Those about whole files come before those about rows."""
    notes = list(dict.fromkeys(note for batch in sorted(batches, key=lambda b: bool(b.kind)) for note in batch.notes))
    return notes[:MOST_NOTES] + ["There are more notes like these."] * (len(notes) > MOST_NOTES)


def noted(project: Project, job: models.Job, notes: list[str]) -> models.Job:
    """Add notes to a job, and return it."""
    if notes:
        jobs.add_batch(project.graph, job.id, "notes", {"notes": notes})
    return report(project, job.id)


def recent(project: Project, limit: int, offset: int = 0) -> list[models.Job]:
    """Return the newest jobs, the newest first."""
    return [report(project, job_id) for job_id in jobs.recent(project.graph, limit, offset)]


def rejection(one: Rejection) -> models.Rejection:
    return models.Rejection(**vars(one))


def rejections(project: Project, job_id: str, offset: int, limit: int) -> list[models.Rejection]:
    """Return a page of the rows and files that a job did not load, each with its reason."""
    jobs.get(project.graph, job_id)
    return list(map(rejection, jobs.rejections(project.graph, job_id, offset, limit)))


def batch_name(batch: BatchRecord) -> str:
    return batch.file or f"a batch of {batch.kind}"


def failures(project: Project, job_id: str | None, limit: int) -> list[models.Failure]:
    """Return the work that was given up on, each piece with its cause."""
    found = []
    for item in work.in_lane(project.graph, "failed", job_id, limit):
        if isinstance(item, ClaimRecord):
            what = f"{item.claim.subject} {item.claim.predicate} {item.claim.object}"
        elif isinstance(item, CheckRecord):
            what = f"{item.file} line {item.line}"
        else:
            what = batch_name(item)
        found.append(models.Failure(id=item.id, job=item.job, what=what, error=item.error or ""))
    return found
