"""A protocol's PubMed search: running it when asked or when it is due, and adding the papers that are new."""

import time
import zlib
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.literature import fetch_records, search_pubmed
from edgeproof.core.protocols.protocol import Protocol
from edgeproof.graph import documents, protocols, values
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, searches
from edgeproof.graph.queue.searches import Run
from edgeproof.graph.records.work import WorkFields
from edgeproof.services.runtime import tasks
from edgeproof.services.runtime.jobs.starting import new_id
from edgeproof.services.runtime.ledger import ncbi, pace
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

KIND = "search"
_LOCK = "search lock"
_DAY = 24 * 3600
_PERIODS = {"day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY}
RETRY_SECONDS = 6 * 3600
"""After a search that failed. The job has tried several times by then."""
RECORDS_AT_ONCE = 200


def begin(project: Project, name: str) -> models.Job:
    """Start the job that searches PubMed for a protocol, adds the new papers, and screens and reads them."""
    protocol = protocols.get(project.graph, name).protocol
    if not protocol.search:
        raise InputError(f"{protocol.name} has no search. Give it one, such as: search: oats AND cholesterol")
    query = protocol.search.query
    job = tasks.begin(project, KIND, {"name": protocol.name, "query": query}, [protocol.name])
    project.graph.transact(lambda transaction: searches.note(transaction, name, Run(time.time(), query, job.id), False))
    return job


def is_due(protocol: Protocol, runs: Sequence[Run], now: float) -> bool:
    """Return whether a protocol's schedule calls for a search. A new query is run at once."""
    if not (search := protocol.search) or not search.every:
        return False
    waits = (RETRY_SECONDS if one.found is None else _PERIODS[search.every] for one in runs)
    return all(now >= one.at + wait for one, wait in zip(runs, waits, strict=True) if one.query == search.query)


def begin_due(project: Project) -> None:
    """Start each search that is due. One that fell due while the project was down runs once."""
    graph, holder = project.graph, new_id()
    scheduled = [one.protocol for one in protocols.current(graph) if one.protocol.search and one.protocol.search.every]
    if scheduled and values.acquire(graph, _LOCK, holder, 60):  # The API and the sweeper must not both start one.
        try:
            for protocol in scheduled:
                if is_due(protocol, searches.runs(graph, protocol.name), time.time()):
                    begin(project, protocol.name)
        finally:
            values.acquire(graph, _LOCK, holder, 0)


def search(project: Project, job_id: str, options: dict[str, Any]) -> None:
    """Search PubMed, and give the job each new paper's record to load, with its full text if PubMed Central has it.

    A paper that an earlier search found is not added again, so one that a person removed stays out.
    """
    graph, name, started = project.graph, options["name"], time.time()
    address, asking = project.settings.pubmed_url, (partial(pace, project, "pubmed"), ncbi(project))
    found, seen = search_pubmed(address, options["query"], *asking), searches.found(graph, name)
    stored = {pmid for pmid, source in documents.resolve(graph, found).items() if source.documents}
    new = [pmid for pmid in found if pmid not in seen and pmid not in stored]
    batches: dict[str, WorkFields] = {}
    for page in in_pages(new, RECORDS_AT_ONCE):
        xml, papers = fetch_records(address, page, *asking)
        file: WorkFields = {"kind": "file", "file": f"pubmed-{page[0]}.xml", "payload": zlib.compress(xml, 1)}
        batches[f"records-{page[0]}"] = file
        in_full = (name for one in papers for name in one.identifiers if name.startswith("PMC"))
        batches |= {pmcid: {"kind": "identifier", "file": pmcid} for pmcid in in_full}

    def commit(transaction: Transaction) -> None:
        for batch, fields in batches.items():
            jobs.add_batch(transaction, job_id, batch, fields | {"lane": "load", "rows": 1})
        searches.add_found(transaction, name, found)
        searches.note(transaction, name, Run(started, options["query"], job_id, len(found), len(new)), True)

    graph.transact(commit)
    project.wake("load")


def listed(project: Project, name: str) -> list[models.Search]:
    """Return a protocol's searches, the newest first."""
    protocols.get(project.graph, name)
    runs = reversed(searches.runs(project.graph, name))
    return [models.Search(**vars(one) | {"at": datetime.fromtimestamp(one.at, UTC)}) for one in runs]


def documents_found(project: Project, name: str) -> int:
    """Return how many of the stored documents a protocol's searches have found."""
    sources = documents.resolve(project.graph, searches.found(project.graph, name))
    return len({one.key for source in sources.values() for one in source.documents})
