"""A job's progress, and stopping, resuming and retrying work."""

import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, life, work
from edgeproof.graph.records.claims import ClaimRecord, Work
from edgeproof.graph.records.work import MODEL_LANES, BatchRecord, CheckRecord, JobFields, Lane, Move, WorkFields
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.intake import limits
from edgeproof.services.runtime.job_origins import description, origin
from edgeproof.services.runtime.leases import set_aside
from edgeproof.services.runtime.project import Project

ABANDONED_AFTER = 300
"""Seconds without a new batch, after which an upload is taken to have broken off."""
PAGE = 2000
MOST_NOTES = 20
"""Shown for one job. More than these say the same of other rows."""
T = TypeVar("T")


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
        total=sum(batch.claims for batch in batches) + checks.checks,
        pending=sum(batch.pending for batch in batches) + checks.pending,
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


def advance(project: Project, job_id: str, add_last_work: Callable[[], bool] = lambda: False) -> None:
    """Move a job on as far as its work allows: to stored, paused or done. The sweeper calls this over and over.

    `add_last_work` is called when all its claims are judged, and says whether it has given the job more to wait for.
    """
    graph, job = project.graph, jobs.get(project.graph, job_id)
    if job.state == "receiving":
        if job.idle > ABANDONED_AFTER:
            fields: JobFields = {"state": "failed", "error": "The upload broke off. Send it again."}
            jobs.update(graph, job_id, fields, ["receiving"])
        return
    batches = jobs.batches(graph, job_id)
    if any(batch.lane == "load" for batch in batches):
        return
    if tasks := {batch.lane for batch in batches} & {"task", "paused"}:
        if tasks == {"paused"} and job.state == "running":
            jobs.update(graph, job_id, {"state": "paused"}, ["running"])
        return
    if cause := _why_nothing_loaded(project, job_id, batches):
        jobs.update(graph, job_id, {"state": "failed", "stored": True, "error": cause}, ["running"])
        return
    if not job.stored:
        name = f"reloaded-{sum(batch.loaded for batch in batches)}"
        is_whole = not job.superseded_by and not any(batch.lane == "failed" for batch in batches)
        if job.same_file and is_whole and not any(batch.id.endswith(f"/{name}") for batch in batches):
            jobs.add_batch(graph, job_id, name, {"kind": "reloaded", "lane": "load"})
            project.wake("load")
            return
        name = f"bearing-{sum(batch.new_documents for batch in batches)}"
        if name != "bearing-0" and not any(batch.id.endswith(f"/{name}") for batch in batches):
            jobs.add_batch(graph, job_id, name, {"kind": "bearing", "lane": "load"})
            project.wake("load")
            return
        name = f"to-read-{sum(batch.loaded for batch in batches)}"
        if job.then_read and name != "to-read-0" and not any(batch.id.endswith(f"/{name}") for batch in batches):
            jobs.add_batch(graph, job_id, name, {"kind": "to_read", "lane": "load"})
            project.wake("load")
            return
        jobs.update(graph, job_id, {"stored": True})
    # Names are merged only now, so that loading does not wait for it.
    name = f"names-{sum(batch.loaded for batch in batches if batch.claims)}"
    merges = project.settings.merge_names and job.kind in ("ingest", "check", "extract")
    if merges and name != "names-0" and not any(batch.id.endswith(f"/{name}") for batch in batches):
        jobs.add_batch(graph, job_id, name, {"kind": "names", "lane": "load"})
        project.wake("load")
        return
    # Batches are worked through in order, so counting stops at the first that is far from done.
    pending = False
    for batch in (batch for batch in batches if batch.pending):
        left = jobs.recount(graph, batch)
        pending |= bool(left)
        if left > 0.9 * batch.claims and left > 100:
            break
    pending = pending or add_last_work()
    if not pending and job.kind in ("check", "bench"):
        while jobs.release_checks(graph, job_id, "bulk"):
            project.wake("bulk")
        pending = bool(jobs.check_counts(graph, job_id).pending)
    if not pending:
        jobs.update(graph, job_id, {"state": "done", "error": None}, ["running", "paused"])
    elif job.state == "running" and job.error and work.in_lane(graph, "paused", job_id, 1):
        jobs.update(graph, job_id, {"state": "paused"}, ["running"])


def _why_nothing_loaded(project: Project, job_id: str, batches: Sequence[BatchRecord]) -> str | None:
    """Return the first cause if all that a job was sent is rejected. Work that failed may yet be tried again."""
    rejected = sum(batch.rejected for batch in batches)
    if not rejected or any(batch.loaded or batch.lane for batch in batches):
        return None
    causes = [
        f"{one.file}{f' line {one.line}' if one.line else ''}: {one.reason.rstrip('.')}."
        for one in jobs.rejections(project.graph, job_id, 0, 1)
    ]
    return " ".join(["Nothing was loaded.", *causes, *[f"{rejected - 1:,} more were rejected."] * (rejected > 1)])


def recent(project: Project, limit: int, offset: int = 0) -> list[models.Job]:
    """Return the newest jobs, the newest first."""
    return [report(project, job_id) for job_id in jobs.recent(project.graph, limit, offset)]


def rejection(one: Rejection) -> models.Rejection:
    return models.Rejection(**vars(one))


def rejections(project: Project, job_id: str, offset: int, limit: int) -> list[models.Rejection]:
    """Return a page of the rows and files that a job did not load, each with its reason."""
    jobs.get(project.graph, job_id)
    return list(map(rejection, jobs.rejections(project.graph, job_id, offset, limit)))


def new_id() -> str:
    return uuid.uuid4().hex[:16]


def start(project: Project, kind: str, inputs: Sequence[str] = (), undoes: bool = False) -> str:
    """Create a job for claims that are already stored, and return its id. The caller fills it and sets it running."""
    return jobs.create(project.graph, new_id(), kind, {"state": "receiving", **origin(project, inputs, undoes)}).id


def in_pages(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    """Yield the items in lists of at most `size`."""
    remaining = iter(items)
    while page := list(islice(remaining, size)):
        yield page


def queue_in_batches(
    project: Project, job_id: str, pages: Iterable[T], queue: Callable[[Transaction, T], Sequence[str]]
) -> None:
    """Run `queue` on each page in its own transaction, and make the job wait for the claims that it returns."""

    def commit(page: T, transaction: Transaction) -> None:
        jobs.add_batch(transaction, job_id, f"requeued-{uuid.uuid4().hex[:12]}", jobs.queued(queue(transaction, page)))
        jobs.update(transaction, job_id, {})

    for page in pages:
        project.graph.transact(partial(commit, page))
        project.wake("bulk")


def requeue_in_batches(project: Project, job_id: str, claim_ids: Iterable[str]) -> None:
    """Have these claims judged again, as part of a job."""

    def requeue(transaction: Transaction, ids: list[str]) -> list[str]:
        writes.requeue(transaction, ids, "bulk", job_id)
        return ids

    queue_in_batches(project, job_id, in_pages(claim_ids), requeue)


def revalidate(project: Project, kind: str, claim_ids: Iterable[str], job_id: str | None = None) -> models.Job:
    """Run a job that judges these claims again. Give `job_id` if the job has been started already."""
    job_id = job_id or start(project, kind)
    requeue_in_batches(project, job_id, claim_ids)
    jobs.update(project.graph, job_id, {"state": "running"})
    return report(project, job_id)


def cancel(project: Project, job_id: str) -> models.Job:
    """Stop a job. Its remaining work is set aside as failed, so that `retry` can take it up again."""
    if jobs.get(project.graph, job_id).state in ("done", "failed"):
        raise InputError(f"Job {job_id} has already ended.")
    jobs.update(project.graph, job_id, {"state": "cancelled"})
    lanes: tuple[Lane, ...] = ("load", "task", "waiting", "paused", "consult", *MODEL_LANES, "consult")
    for lane in lanes:

        def commit(transaction: Transaction, lane: Lane = lane) -> int:
            items = work.lock_in_lane(transaction, lane, job_id, PAGE)
            set_aside(transaction, items, "The job was cancelled.")
            return len(items)

        while project.graph.transact(commit):
            pass
    _recount(project, job_id)
    return report(project, job_id)


def _recount(project: Project, job_id: str) -> None:
    for batch in jobs.batches(project.graph, job_id):
        if batch.pending or batch.failed:
            jobs.recount(project.graph, batch)


def revalidate_all(project: Project) -> models.Job:
    """Run a job that judges every claim again."""
    return revalidate(project, "revalidate", lookup.all_ids(project.graph))


def _put_back(project: Project, lane: Lane, job_id: str | None) -> list[str | None]:
    """Return paused or failed work to where it stopped. The result has the job of each piece that was moved."""

    def commit(transaction: Transaction) -> list[Work]:
        items = work.lock_in_lane(transaction, lane, job_id, PAGE)
        work.move(transaction, map(life.put_back, items))
        writes.copy_to_edges(transaction, [item.id for item in items])
        return items

    moved: list[str | None] = []
    while items := project.graph.transact(commit):
        moved += [item.job for item in items]
        if len(items) < PAGE:
            break
    return moved


def resume(project: Project, job_id: str, budget: models.Budget) -> models.Job:
    """Give a paused job a new budget, and queue its paused work again."""
    if jobs.get(project.graph, job_id).state not in ("paused", "running"):
        raise InputError(f"Job {job_id} is not paused.")
    jobs.update(project.graph, job_id, limits(budget) | {"error": None})
    _put_back(project, "paused", job_id)
    # Only now: the sweeper would pause a running job again for as long as all its work is still paused.
    jobs.update(project.graph, job_id, {"state": "running"}, ["paused"])
    project.wake("consult")
    return report(project, job_id)


def retry(project: Project, job_id: str | None) -> int:
    """Queue one job's failed work again, or with None, all failed work. Return how much there was."""
    moved = _put_back(project, "failed", job_id)
    for job in set(filter(None, moved)):
        _recount(project, job)
        jobs.update(project.graph, job, {"state": "running", "stored": False}, ["done", "cancelled"])
    return len(moved)


def dismiss(project: Project, job_id: str | None) -> int:
    """Take failed batches out of the queue, each leaving a rejection with its cause. Return how many there were.

    Failed claims and checks stay, since they have no verdict yet.
    """

    def commit(transaction: Transaction) -> int:
        batches = work.lock_failed_batches(transaction, job_id, PAGE)
        for batch in batches:
            jobs.reject(transaction, f"{batch.id}/dismissed", [Rejection(_named(batch), None, batch.error or "")])
            fields: WorkFields = {"rejected": max(batch.rows - batch.loaded, 1), "payload": None, "resume": None}
            work.move(transaction, [Move(batch.id, None, fields)])
        return len(batches)

    return sum(iter(partial(project.graph.transact, commit), 0))


def _named(batch: BatchRecord) -> str:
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
            what = _named(item)
        found.append(models.Failure(id=item.id, job=item.job, what=what, error=item.error or ""))
    return found
