"""Renewing stored readings in the background once the reader has changed, and judging their claims again."""

from edgeproof.core.domain.identity import digest
from edgeproof.graph import documents, studies
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import Move
from edgeproof.services.ingest.affected_claims import reading_affects
from edgeproof.services.runtime.jobs.revalidating import recheck
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import local_reader, papers, read_if_due

JOB = "upgrade-readings"
"""How the id of such a job starts. `status` announces it."""


def _queue_next(graph: Runner, job_id: str, after: str) -> None:
    """Add the task for one more paper. With one at a time, the tasks that people start wait for no more than that."""
    for key, name in studies.read_after(graph, after):
        task = {"kind": "renew", "lane": "task", "rows": 1, "document_key": key, "file": name}
        jobs.add_batch(graph, job_id, key, task)  # type: ignore[arg-type]


def begin(project: Project) -> None:
    """Start the job, if another version of the reader made any stored reading and no such job is running."""
    graph = project.graph
    if not studies.read_after(graph, "") or any(one.startswith(JOB) for one in jobs.unfinished(graph)):
        return
    if stale := studies.read_by_another(graph, local_reader()):
        job_id = f"{JOB}-{digest(local_reader(), *stale)[:8]}"

        def commit(transaction: Transaction) -> None:
            jobs.create(transaction, job_id, "upgrade", {"state": "running"})
            _queue_next(transaction, job_id, "")

        graph.transact(commit)
        project.wake("task")


def renew(project: Project, lease: work.Lease) -> None:
    """Read one paper again, and queue the claims that it bears on, even if one of them has had it read already.

    The claims that were extracted from it stay, since people may have reviewed them.
    """
    batch, graph = lease.batch, project.graph
    _queue_next(graph, batch.job, batch.document_key)  # First, so that a paper that fails holds up no other.
    read_if_due(graph, found := documents.load(graph, [batch.document_key]))
    ids = {
        claim
        for paper in papers(graph, found)
        for claim in reading_affects(
            project, paper.stored, {one.intervention for one in paper.corrected.reading.results}
        )
    }

    def commit(transaction: Transaction) -> None:
        if work.still_held(transaction, lease.token, lease.ids):
            recheck(transaction, batch.job, ids)
            work.move(transaction, [Move(batch.id, None, {"loaded": 1})])

    graph.transact(commit)
    project.wake("bulk")
