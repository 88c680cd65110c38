"""Having stored claims judged again, as a job."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from edgeproof.client import models
from edgeproof.graph.claims import inputs, lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.work import Lane
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.jobs.starting import start
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

T = TypeVar("T")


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


def recheck(transaction: Transaction, job_id: str, claim_ids: Iterable[str], lane: Lane = "bulk") -> None:
    """Have claims judged again if what they read has changed. The job waits for all, and counts only those."""
    if ids := set(claim_ids):
        requeued, name = inputs.recheck(transaction, ids, lane, job_id), uuid.uuid4().hex[:12]
        if requeued:
            jobs.add_batch(transaction, job_id, f"requeued-{name}", jobs.queued(requeued))
        jobs.add_batch(transaction, job_id, f"rechecked-{name}", jobs.rechecked(sorted(ids.difference(requeued))))


def recheck_in_batches(project: Project, job_id: str, claim_ids: Iterable[str]) -> None:
    """Do as `recheck` does for any number of claims, a page in each transaction."""

    def commit(page: list[str], transaction: Transaction) -> None:
        recheck(transaction, job_id, page)
        jobs.update(transaction, job_id, {})

    for page in in_pages(claim_ids):
        project.graph.transact(partial(commit, page))
        project.wake("bulk")


def revalidate(project: Project, kind: str, claim_ids: Iterable[str], job_id: str | None = None) -> models.Job:
    """Run a job that judges these claims again. Give `job_id` if the job has been started already."""
    job_id = job_id or start(project, kind)
    requeue_in_batches(project, job_id, claim_ids)
    jobs.update(project.graph, job_id, {"state": "running"})
    return report(project, job_id)


def revalidate_all(project: Project) -> models.Job:
    """Run a job that judges every claim again."""
    return revalidate(project, "revalidate", lookup.all_ids(project.graph))
