"""Moving a job from state to state as its work is done."""

from collections.abc import Callable, Sequence

from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import BatchRecord, JobFields
from edgeproof.services.runtime.project import Project

ABANDONED_AFTER = 300
"""Seconds without a new batch, after which an upload is taken to have broken off."""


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
        loaded, added = sum(batch.loaded for batch in batches), sum(batch.new_documents for batch in batches)
        is_whole = not job.superseded_by and not any(batch.lane == "failed" for batch in batches)
        if job.same_file and is_whole and _add_step(project, job_id, batches, "reloaded", loaded):
            return
        if added and _add_step(project, job_id, batches, "bearing", added):
            return
        if job.then_read and loaded and _add_step(project, job_id, batches, "to_read", loaded):
            return
        jobs.update(graph, job_id, {"stored": True})
    # Names are merged only now, so that loading does not wait for it.
    claims = sum(batch.loaded for batch in batches if batch.claims)
    merges = project.settings.merge_names and job.kind in ("ingest", "check", "extract")
    if merges and claims and _add_step(project, job_id, batches, "names", claims):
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


def _add_step(project: Project, job_id: str, batches: Sequence[BatchRecord], kind: str, count: int) -> bool:
    """Queue a step that follows loading, unless the job has had it for this count of rows. Return whether it did.

    A retry that loads more rows changes the count, so the step runs again.
    """
    name = f"{kind.replace('_', '-')}-{count}"
    if any(batch.id.endswith(f"/{name}") for batch in batches):
        return False
    jobs.add_batch(project.graph, job_id, name, {"kind": kind, "lane": "load"})
    project.wake("load")
    return True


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
