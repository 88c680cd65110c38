"""Jobs, the batches that they are loaded in, their checks and what they rejected."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass

from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.verdict import Usage
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.graph._rows import Row, from_row, present
from edgeproof.graph.database import Runner
from edgeproof.graph.records.work import (
    BatchRecord,
    CheckRecord,
    JobFields,
    JobRecord,
    JobState,
    Lane,
    WorkFields,
    batch_from,
)

RECHECK = "recheck"


@dataclass(frozen=True)
class BatchLists:
    """The long lists of a batch, which `batches` leaves out."""

    claim_ids: Sequence[str] = ()
    document_keys: Sequence[str] = ()
    """The documents that were new."""
    document_names: Sequence[str] = ()
    """All the documents that it was given."""
    replaced: Sequence[str] = ()
    """The names of the documents that it replaced."""


@dataclass(frozen=True)
class CheckCounts:
    checks: int
    pending: int
    failed: int


def _job(row: Row) -> JobRecord:
    return from_row(JobRecord, row, created_at=row["created_at"].to_native(), usage=from_row(Usage, row))


def create(graph: Runner, job_id: str, kind: str, fields: JobFields) -> JobRecord:
    """Create and return a job. If the id is taken, return the job that has it, unchanged."""
    return _job(graph.write("queue/jobs/create", job={**fields, "id": job_id, "kind": kind})[0]["job"])


def find(graph: Runner, job_ids: Collection[str]) -> dict[str, JobRecord]:
    """Return the jobs with these ids. An imported claim may name a job that stayed behind, which is left out."""
    rows = graph.read("queue/jobs/get", ids=list(job_ids)) if job_ids else []
    return {row["job"]["id"]: _job(row["job"]) for row in rows}


def get(graph: Runner, job_id: str) -> JobRecord:
    if not (found := find(graph, [job_id])):
        raise NotFoundError(f"There is no job {job_id}.")
    return found[job_id]


def update(graph: Runner, job_id: str, fields: JobFields, from_states: Sequence[JobState] | None = None) -> None:
    """Mark the job as active and set its fields. With `from_states`, set them only if it is in one of those."""
    graph.write("queue/jobs/update", id=job_id, fields=fields, from_states=from_states)


def charge(graph: Runner, job_id: str, usage: Usage) -> None:
    """Add to what a job has spent."""
    graph.write("queue/jobs/charge", id=job_id, **vars(usage))


def charge_judging(graph: Runner, seconds: Mapping[str, float], rejudged: Mapping[str, int]) -> None:
    """Add to the time that each of these jobs has spent, and to the claims that its checks had judged again."""
    ids = sorted({*seconds, *rejudged})
    if spent := [{"id": id_, "seconds": seconds.get(id_, 0.0), "rejudged": rejudged.get(id_, 0)} for id_ in ids]:
        graph.write("queue/jobs/charge_judging", jobs=spent)


def recent(graph: Runner, limit: int, offset: int = 0) -> list[str]:
    return [row["id"] for row in graph.read("queue/jobs/recent", limit=limit, offset=offset)]


def unfinished(graph: Runner) -> list[str]:
    return [row["id"] for row in graph.read("queue/jobs/open")]


def add_batch(graph: Runner, job_id: str, name: str, fields: WorkFields) -> str:
    """Add a batch to a job, unless it has one of this name, and return its id."""
    batch: Row = {**fields, "id": f"{job_id}/batch/{name}", "job": job_id}
    batch["pass"] = batch.pop("pass_name", None)
    graph.write("queue/jobs/add_batch", batch=batch)
    return str(batch["id"])


def extracting(graph: Runner, document_key: str, pass_name: str) -> list[str]:
    """Return the ids of the jobs that have run this pass over a document. Its batch must be named after the two."""
    return [row["id"] for row in graph.read("queue/jobs/extracting", name=f"{pass_name}-{document_key}")]


def queued(claim_ids: Sequence[str]) -> WorkFields:
    """Return the fields that make a batch wait for these claims."""
    return {"claim_ids": list(claim_ids), "claims": len(claim_ids), "pending": len(claim_ids)}


def rechecked(claim_ids: Sequence[str]) -> WorkFields:
    """Return the fields that make a batch wait for claims which count for its job only if they are judged again."""
    return queued(claim_ids) | {"kind": RECHECK, "claims": 0}


def batches(graph: Runner, job_id: str) -> list[BatchRecord]:
    return [batch_from(row["batch"]) for row in graph.read("queue/jobs/batches", id=job_id)]


def batch_lists(graph: Runner, batch_id: str) -> BatchLists:
    return from_row(BatchLists, graph.read("queue/jobs/batch_lists", id=batch_id)[0]["batch"])


def recount(graph: Runner, batch: BatchRecord) -> int:
    """Update a batch's counts of pending and failed claims, and return how many are pending."""
    counts = graph.read("queue/jobs/states", id=batch.id)[0]
    if counts != {"pending": batch.pending, "failed": batch.failed}:
        graph.write("claims/writes/update", claims=[counts | {"id": batch.id}])
    return int(counts["pending"])


def reject(graph: Runner, batch_id: str, rejections: Sequence[Rejection]) -> None:
    """Store the rows or files that a batch did not load. Doing it again adds nothing."""
    if rejections:
        rows = [vars(one) | {"id": f"{batch_id}/{number}"} for number, one in enumerate(rejections)]
        graph.write("queue/jobs/reject", rejections=rows)


def rejections(graph: Runner, job_id: str, offset: int, limit: int) -> list[Rejection]:
    rows = graph.read("queue/jobs/rejections", id=job_id, offset=offset, limit=limit)
    return [Rejection(**row["rejection"]) for row in rows]


def unread_files(graph: Runner, job_id: str) -> set[str]:
    """Return the names of the files that a job could not read to their end."""
    return {row["file"] for row in graph.read("queue/jobs/unread_files", id=job_id)}


def add_checks(graph: Runner, checks: Sequence[CheckRecord]) -> None:
    graph.write("queue/jobs/add_checks", checks=[present(asdict(check)) for check in checks])


def release_checks(graph: Runner, job_id: str, lane: Lane) -> int:
    """Settle or queue a page of a job's waiting checks, and return how many there were.

    A check that asks what its claim's verdict already answers takes that verdict. The others go to `lane`.
    """
    return int(graph.write("queue/jobs/release_checks", id=job_id, lane=lane)[0]["released"])


def check_counts(graph: Runner, job_id: str) -> CheckCounts:
    return CheckCounts(**graph.read("queue/jobs/check_states", id=job_id)[0])


def checks(graph: Runner, job_id: str, after: str, limit: int) -> list[CheckRecord]:
    """Return a page of a job's checks, in the order of its rows."""
    rows = graph.read("queue/jobs/checks", id=job_id, after=after, limit=limit)
    return [from_row(CheckRecord, row["check"]) for row in rows]
