"""Keeping each protocol's reports and claims up to date.

A report has a stamp of all that it was worked out from. Whatever a job did to the papers, its last step is to give a
task to each document whose stamp has changed, and then to have the claims of the changed cells judged again.
"""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.domain.identity import digest
from edgeproof.core.protocols.protocol import Protocol
from edgeproof.core.protocols.records import Cell, Report, Screening
from edgeproof.core.protocols.screening import before_reading
from edgeproof.graph import documents, protocols, studies
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import Move, WorkFields
from edgeproof.services.protocols import reports, searches
from edgeproof.services.runtime.jobs.origins import origin
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.jobs.starting import new_id
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import papers, read_if_due

log = logging.getLogger(__name__)
RUN = "protocol"
"""The kind of a job that runs a protocol, and of each of its tasks."""
_SCREENING = (RUN, searches.KIND)
"""The kinds of job that are not done until their papers are screened."""
_NO_PAPERS = ("write", "bench")
"""Frequent kinds of job that change no paper."""


def _stamps(graph: Runner, protocol: Protocol, keys: Iterable[str]) -> dict[str, str]:
    own = reports.stamp_of(protocol)
    pages = (protocols.states(graph, protocol.name, page) for page in in_pages(keys))
    return {key: digest(own, state) for page in pages for key, state in page.items()}


def stamp(graph: Runner, protocol: Protocol, key: str) -> str:
    """Return the stamp that a document's report has if it is up to date, or "" if the document has gone."""
    return _stamps(graph, protocol, [key]).get(key, "")


def queue_stale(project: Project, protocol: Protocol, job_id: str, counted: bool = False) -> bool:
    """Give a job a task for each document whose report is out of date, and return whether any of those is new to it.

    The reports of documents that have gone are deleted. With `counted`, the tasks show in the job's progress.
    """
    graph, name = project.graph, protocol.name
    stored = protocols.stamps_stored(graph, name)
    stamps = _stamps(graph, protocol, protocols.document_keys(graph))
    stale = {f"{RUN}-{digest(name, key, now)}": key for key, now in stamps.items() if stored.get(key) != now}
    given = {batch.id.rpartition("/")[2] for batch in jobs.batches(graph, job_id)} if stale else set()
    task: WorkFields = {"kind": RUN, "lane": "task", "file": name, "rows": int(counted)}

    def forget(transaction: Transaction) -> None:
        protocols.lock(transaction)
        protocols.delete_reports(transaction, name, stored.keys() - stamps.keys())
        protocols.mark_due(transaction, name, (one.key for one in protocol.outcomes))

    if stored.keys() - stamps.keys():
        graph.transact(forget)
    for page in in_pages((one for one in stale if one not in given), 200):
        graph.transact(
            lambda tx, page=page: [jobs.add_batch(tx, job_id, one, task | {"document_key": stale[one]}) for one in page]  # type: ignore[misc]
        )
        project.wake("task")
    return bool(stale.keys() - given)


def _worked_out(project: Project, protocol: Protocol, stored: Document) -> Report:
    """Return a document's report with its stamp. The document is read first, unless its text alone excludes it."""
    graph, retracted = project.graph, not documents.without_retracted(project.graph, [stored])
    ruling = reports.ruling_in(protocols.decided(graph, protocol.name, stored.key))
    try:
        if (ruling and ruling.included) or not before_reading(
            protocol, papers(graph, [stored])[0].document(), retracted
        ):
            read_if_due(graph, [stored])
        # The stamp is taken first, so that a change made from here on leaves the report out of date.
        now = stamp(graph, protocol, stored.key)
        retracted, decided = (
            not documents.without_retracted(graph, [stored]),
            protocols.decided(graph, protocol.name, stored.key),
        )
        made = reports.report_of(graph, protocol, papers(graph, [stored])[0], decided, retracted)
    except UnavailableError:
        raise
    except Exception as error:  # Left to fail, this one paper would fail again in every later job.
        log.exception("%s could not be read for %s", stored.id, protocol.name)
        now = stamp(graph, protocol, stored.key)
        unread = Screening(True, f"It could not be read ({type(error).__name__}: {str(error)[:200]}).", flagged=True)
        made = reports.without_cells(stored, unread, ruling)
    return replace(made, stamp=now)


def changed_outcomes(protocol: Protocol, old: Report | None, new: Report) -> list[str]:
    """Return the keys of the outcomes whose claims a document's new report bears on."""

    def said(one: Report | None, key: str) -> object:
        if not one or not one.included:
            return None
        return one.study, one.ruling and one.ruling.same_as, one.cells.get(key, Cell()).shown

    is_linked = (
        any(one and one.ruling and one.ruling.same_as for one in (old, new)) and old and old.ruling != new.ruling
    )
    return [one.key for one in protocol.outcomes if is_linked or said(old, one.key) != said(new, one.key)]


def work_out(project: Project, lease: work.Lease) -> None:
    """Bring one leased document's report up to date, unless another job has."""
    batch, graph, made = lease.batch, project.graph, None
    if version := protocols.find(graph, batch.file):
        protocol, key = version.protocol, batch.document_key
        old, due = protocols.report(graph, batch.file, key), stamp(graph, protocol, key)
        if due and not (old and old.stamp == due):
            made = _worked_out(project, protocol, documents.load(graph, [key])[0])

    def commit(transaction: Transaction) -> None:
        if not work.still_held(transaction, lease.token, lease.ids):
            return
        if made:
            studies.lock(transaction)
            protocols.lock(transaction)
            now = protocols.find(transaction, batch.file)
            if now and stamp(transaction, now.protocol, made.key) == made.stamp:
                before = protocols.report(transaction, batch.file, made.key)
                protocols.save_report(transaction, batch.file, made)
                protocols.mark_due(transaction, batch.file, changed_outcomes(now.protocol, before, made))
        work.move(transaction, [Move(batch.id, None, {"loaded": batch.rows})])

    graph.transact(commit)


def withdraw_claims(transaction: Transaction, name: str, kept: Collection[str], job_id: str) -> list[str]:
    """Delete the claims of a protocol's earlier versions, other than these. Return the claims to judge again."""
    versions = (one.protocol for one in protocols.history(transaction, name))
    old = {claim.id: claim for protocol in versions for claim in map(protocol.claim, protocol.outcomes)}
    stated = [protocols.stating(claim).id for id_, claim in old.items() if id_ not in kept]
    return writes.withdraw(transaction, stated, "soon", job_id)


def _judge_due(project: Project, name: str, job_id: str) -> bool:
    """State a protocol's claims, and have a job judge those whose cells have changed. Return whether there were any."""
    schema = project.schema()

    def commit(transaction: Transaction) -> list[str]:
        protocols.lock(transaction)
        version, due = protocols.find(transaction, name), protocols.due(transaction, name)
        protocols.clear_due(transaction, name)
        if not version or not due:
            return []
        claims = {one.key: version.protocol.claim(one) for one in version.protocol.outcomes}
        withdraw_claims(transaction, name, {one.id for one in claims.values()}, job_id)
        stated = [protocols.stating(claim) for key, claim in claims.items() if key in due]
        ids = writes.store(transaction, stated, schema, writes.Write(job_id, "soon")) if stated else []
        writes.requeue(transaction, ids, "soon", job_id)
        jobs.add_batch(transaction, job_id, f"claims-{new_id()}", jobs.queued(ids))
        return ids

    if is_due := bool(protocols.due(project.graph, name) and project.graph.transact(commit)):
        project.wake("soon")
    return is_due


def follow(project: Project, job_id: str) -> bool:
    """Give a job that is about to end what its changes mean for the protocols, and return whether there was any."""
    graph = project.graph
    if not (current := protocols.current(graph)) or (kind := jobs.get(graph, job_id).kind) in _NO_PAPERS:
        return False
    others = jobs.find(graph, jobs.unfinished(graph)).values()
    if kind not in _SCREENING and any(one.kind == RUN and one.state == "running" for one in others):
        return False  # That one will do it, and need not share its hundreds of papers with every small job.
    if any([queue_stale(project, one.protocol, job_id) for one in current]):
        return True
    return any([_judge_due(project, one.protocol.name, job_id) for one in current])


def change(
    project: Project, name: str, kind: str, commit: Callable[[Transaction, Protocol, str], Iterable[str]]
) -> models.Job:
    """Make one change to a protocol in one transaction, and return the job that judges the claims that it returns."""
    job_id = new_id()

    def locked(transaction: Transaction) -> None:
        protocols.lock(transaction)
        protocol = protocols.get(transaction, name).protocol
        jobs.create(transaction, job_id, kind, {"state": "running", "stored": True, **origin(project, [protocol.name])})
        judge_again(transaction, commit(transaction, protocol, job_id), job_id)

    project.graph.transact(locked)
    project.wake("soon")
    return report(project, job_id)


def judge_again(transaction: Transaction, claim_ids: Iterable[str], job_id: str) -> None:
    """Have a job judge those of these claims that are stated already."""
    ids = sorted(one.id for one in lookup.get(transaction, claim_ids))
    writes.requeue(transaction, ids, "soon", job_id)
    jobs.add_batch(transaction, job_id, "protocol", jobs.queued(ids))
