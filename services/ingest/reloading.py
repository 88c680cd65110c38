"""Loading a file again, so that its rows replace the earlier ones, and undoing a load.

Two files of one name are one table if half the rows of the shorter have the claim and the source of a row of the
other. If the earlier gave no sources, the claim is enough. Files that only share a name, as two programs'
`export.csv` do, are both kept.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import source_key
from edgeproof.graph.claims import loads, writes
from edgeproof.graph.claims.loads import LoadedRow, SetAside
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.records.work import JobRecord
from edgeproof.services.ingest.affected_claims import store_rows, withdraw_rows
from edgeproof.services.runtime import tasks
from edgeproof.services.runtime.jobs.origins import origin
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.jobs.revalidating import queue_in_batches
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

SAME_TABLE = 0.5
LOADS = ("ingest", "check")


def _earlier(graph: Runner, job: JobRecord, rows: Sequence[LoadedRow]) -> list[LoadedRow]:
    """Return those of the rows that belong to an earlier load, and that no later one has stated."""
    others = jobs.find(graph, {id_ for row in rows for id_ in (row.job, row.restated_by) if id_})
    later = {id_ for id_, other in others.items() if other.created_at > job.created_at}
    return [row for row in rows if row.job != job.id and not later & {row.job, row.restated_by}]


def _take_over(transaction: Transaction, rows: Sequence[LoadedRow], job_id: str) -> list[str]:
    """Delete the rows that the job did not state again, and give it the others. Return the claims to judge again."""
    staying = [row for row in rows if row.restated_by == job_id]
    leaving = [row for row in rows if row.restated_by != job_id]
    loads.keep_copies(transaction, job_id, leaving, staying)
    loads.hand_over(transaction, ((row.id, job_id) for row in staying))
    return withdraw_rows(transaction, loads.attestations(transaction, (row.id for row in leaving)), job_id)


def replace_mended(transaction: Transaction, job: JobRecord, stated: Sequence[AttestationRecord]) -> list[str]:
    """Delete the earlier figures of rows that have just been stored, so that no verdict ever rests on both."""
    numbered = [one for one in stated if job.same_file and one.facts.has_numbers]
    mended = {(one.file, one.claim_id, one.source and source_key(one.source)) for one in numbered}
    found = loads.of_claims(transaction, {one.claim_id for one in numbered}) if numbered else []
    old = _earlier(transaction, job, [row for row in found if row.about in mended and row.restated_by != job.id])
    return _take_over(transaction, old, job.id) if old else []


def replace_earlier(project: Project, job_id: str) -> list[str]:
    """Take out what is left of the earlier loads of a job's files, now that its own rows are in. Return notes on it."""
    graph, job = project.graph, jobs.get(project.graph, job_id)
    rows, gone = list(loads.in_files_of(graph, job_id)), [one.row for one in loads.set_aside_by(graph, job_id)]
    new: dict[str, list[LoadedRow]] = defaultdict(list)
    old: dict[tuple[str, str], list[LoadedRow]] = defaultdict(list)
    for row in (row for row in rows if job_id in (row.job, row.restated_by)):
        new[row.file].append(row)
    for row in (*_earlier(graph, job, rows), *gone):
        old[row.file, row.job].append(row)
    broken, taken, notes = jobs.unread_files(graph, job_id), {row.id for row in gone}, []
    for (file, load), earlier in sorted(old.items()):
        lost = sum(row.restated_by != job_id for row in earlier)
        if not lost and len(earlier) == len(new[file]):  # Nothing has changed, so no trace is left.
            for page in in_pages((row.id, load) for row in earlier):
                graph.transact(partial(loads.hand_over, owners=page))
            continue
        if file in broken or not (job.same_file == "replace" or _is_one_table(earlier, new[file])):
            if _claims_and_sources(earlier) & _claims_and_sources(new[file]):
                notes.append(f"The rows of another {file} are kept. `edgeproof unload {load}` takes them out.")
            continue
        pages = in_pages(row for row in earlier if row.id not in taken)
        queue_in_batches(project, job_id, pages, partial(_take_over, job_id=job_id))
        jobs.update(graph, load, {"superseded_by": job_id})
        told = f"{file} replaces its earlier load, of which {lost:,} of {len(earlier):,} rows were changed or removed."
        notes += [f"{told} `edgeproof unload {job_id}` undoes that."] * bool(lost)
    return notes


def _claims_and_sources(rows: Collection[LoadedRow]) -> set[str]:
    return {key for row in rows for key in (row.claim_id, row.source_key) if key}


def _is_one_table(earlier: Collection[LoadedRow], later: Collection[LoadedRow]) -> bool:
    had_sources = any(row.source_key for row in earlier)
    old, new = ({row.about if had_sources else row.claim_id for row in rows} for rows in (earlier, later))
    return len(old & new) >= SAME_TABLE * min(len(old), len(new))


def begin_undo(project: Project, job_id: str) -> models.Job:
    """Start a job that takes a load's rows out, and puts back those that it replaced."""
    graph, job = project.graph, jobs.get(project.graph, job_id)
    if job.kind not in LOADS:
        raise InputError(f"Job {job_id} loaded no file of triples, so it cannot be undone this way.")
    if job.state == "receiving" or any(batch.lane == "load" for batch in jobs.batches(graph, job_id)):
        raise InputError(f"Job {job_id} is still loading. Wait for it, or cancel it first.")
    if later := jobs.find(graph, [job.superseded_by or ""]).get(job.superseded_by or ""):
        if later.kind in LOADS:
            raise InputError(f"Job {later.id} has loaded a file of job {job_id} again. Undo that one first.")
        if later.state == "done":
            raise InputError(f"Job {job_id} has been undone already, by job {later.id}.")
    undoing = tasks.begin(project, "unload", {"job": job_id}).id
    jobs.update(graph, undoing, origin(project, job.inputs) | {"input_count": job.input_count})
    jobs.update(graph, job_id, {"superseded_by": undoing})
    return report(project, undoing)


def undo(project: Project, job_id: str, options: Mapping[str, str]) -> None:
    """Put back the rows that a load replaced, and then delete its own. Claims that both state keep their history."""
    graph, schema, load = project.graph, project.schema(), options["job"]
    aside = list(loads.set_aside_by(graph, load))
    returning = {one.row.id for one in aside}
    own = [row for row in loads.in_files_of(graph, load) if row.job == load and row.id not in returning]
    standing = {
        id_ for id_, job in jobs.find(graph, {row.restated_by or "" for row in own}).items() if not job.superseded_by
    }

    def restore(transaction: Transaction, page: Sequence[SetAside]) -> list[str]:
        stated = [one.attestation for one in page if one.attestation]
        ids = store_rows(transaction, stated, schema, writes.Write(job_id)) if stated else []
        loads.hand_over(transaction, ((one.row.id, one.row.job) for one in page))
        return ids

    def delete(transaction: Transaction, page: Sequence[LoadedRow]) -> list[str]:
        shared = {row.id: row.restated_by or "" for row in page if row.restated_by in standing}
        loads.hand_over(transaction, shared.items())
        return withdraw_rows(transaction, loads.attestations(transaction, {r.id for r in page} - shared.keys()), job_id)

    def swap(transaction: Transaction, page: Sequence[tuple[list[SetAside], list[LoadedRow]]]) -> list[str]:
        restored = restore(transaction, [one for found, _ in page for one in found])
        return sorted({*restored, *delete(transaction, [row for _, found in page for row in found])})

    by_claim: dict[str, tuple[list[SetAside], list[LoadedRow]]] = defaultdict(lambda: ([], []))
    for one in aside:
        by_claim[one.row.claim_id][0].append(one)
    for row in own:
        by_claim[row.claim_id][1].append(row)
    queue_in_batches(project, job_id, in_pages(by_claim.values(), 500), swap)
    for earlier in jobs.find(graph, {one.row.job for one in aside}).values():
        if earlier.superseded_by == load:
            jobs.update(graph, earlier.id, {"superseded_by": None})
    removed, back = sum(row.restated_by not in standing for row in own), sum(bool(one.attestation) for one in aside)
    jobs.add_batch(graph, job_id, "notes", {"notes": [f"Rows taken out: {removed:,}. Rows put back: {back:,}."]})
