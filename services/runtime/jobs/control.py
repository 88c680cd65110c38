"""Cancelling and resuming jobs, and retrying or dismissing failed work."""

from functools import partial

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.graph.claims import writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, life, work
from edgeproof.graph.records.claims import Work
from edgeproof.graph.records.work import MODEL_LANES, Lane, Move, WorkFields
from edgeproof.services.runtime.intake import limits
from edgeproof.services.runtime.jobs.progress import batch_name, report
from edgeproof.services.runtime.leases import set_aside
from edgeproof.services.runtime.pages import PAGE
from edgeproof.services.runtime.project import Project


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
            jobs.reject(transaction, f"{batch.id}/dismissed", [Rejection(batch_name(batch), None, batch.error or "")])
            fields: WorkFields = {"rejected": max(batch.rows - batch.loaded, 1), "payload": None, "resume": None}
            work.move(transaction, [Move(batch.id, None, fields)])
        return len(batches)

    return sum(iter(partial(project.graph.transact, commit), 0))
