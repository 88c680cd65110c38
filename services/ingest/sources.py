"""Retracting and removing sources."""

from collections.abc import Iterable, Sequence

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.identity import source_key, source_name
from edgeproof.core.formats.retractions import read_retractions
from edgeproof.core.formats.rows.triples import Upload
from edgeproof.graph import candidates, documents
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, work
from edgeproof.services.ingest import library
from edgeproof.services.ingest.affected_claims import citing, mentioned, resting_on
from edgeproof.services.runtime.jobs.origins import listed
from edgeproof.services.runtime.jobs.progress import noted, report
from edgeproof.services.runtime.jobs.revalidating import queue_in_batches, recheck, recheck_in_batches, revalidate
from edgeproof.services.runtime.jobs.starting import start
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project


def _find(project: Project, name: str) -> tuple[set[str], list[str]]:
    """Return every name of a source, and the keys of its documents."""
    source = documents.resolve(project.graph, [name]).get(name)
    stored = source.documents if source else []
    if not stored and not (source and source.retracted) and not lookup.topics_citing(project.graph, [source_key(name)]):
        raise NotFoundError(f"No document or row has the source {name}.")
    keys = [document.key for document in stored]
    return _own_names(project, documents.load(project.graph, keys)) | {name}, keys


def _own_names(project: Project, found: Sequence[Document]) -> set[str]:
    """Return the names of these documents. A file name that others share is not theirs to retract."""
    keys = {document.key for document in found}
    aliases = documents.resolve(project.graph, {alias for document in found for alias in document.names})
    return {alias for alias, known in aliases.items() if all(d.key in keys for d in known.documents)}


def _reports(project: Project, name: str, keys: Sequence[str]) -> list[Document]:
    """Return all the documents of a source's study: those that share its registration or one of its identifiers."""
    graph, known = project.graph, {source_name(name)}
    found = documents.load(graph, keys)
    while True:  # A summary leads to its paper, and the paper's registration to the trial's other papers.
        known |= {one for document in found for one in (document.study, *map(source_name, document.identifiers))}
        more = documents.load(graph, [*(one.key for one in found), *documents.of_studies(graph, known)])
        if len(more) == len(found):
            return found
        found = more


def _split(reports: Sequence[Document], names: set[str]) -> tuple[list[Document], list[Document]]:
    """Return the reports that answer to one of these names, and the others."""
    named = set(map(source_name, names))
    own = [one for one in reports if not named.isdisjoint(one.names)]
    return own, [one for one in reports if named.isdisjoint(one.names)]


def describe(project: Project, name: str) -> models.Source:
    """Return the documents that retracting a name would cover, and the other reports of the same study."""
    names, keys = _find(project, name)
    own, others = (library.listed(project, found) for found in _split(_reports(project, name, keys), names))
    source = documents.resolve(project.graph, [name]).get(name)
    retracted = bool(source and source.retracted) or any(one.retracted for one in own if one.key in keys)
    return models.Source(name=name, retracted=retracted, documents=own, others=others)


def retract(project: Project, name: str, undo: bool, study: bool = False) -> models.Job:
    """Retract a source, or undo that, and judge the affected claims again. It stays stored, and counts for nothing.

    With `study`, that covers every report of its study, and the rows that cite the study by its registration.
    """
    names, keys = _find(project, name)
    reports, told, notes = _reports(project, name, keys), [name], []
    if study:
        studies = {one.study for one in reports}
        names |= _own_names(project, reports) | {
            s for s in studies if lookup.topics_citing(project.graph, [source_key(s)])
        }
        keys, told = [one.key for one in reports], list(dict.fromkeys([name, *(one.id for one in reports)]))
    elif not undo and (left := documents.without_retracted(project.graph, _split(reports, names)[1])):
        others = listed([one.id for one in left], len(left))
        notes = [f"The same study is also reported in {others}, which still counts. Retract the study to cover all."]
    documents.retract(project.graph, names, not undo)
    # The claims in flight are listed first: one that ends meanwhile then shows as citing the source.
    affected = set(work.claims_in_flight(project.graph)) | resting_on(project, names)
    if undo:
        affected |= mentioned(project, documents.load(project.graph, keys), True)
    job_id = start(project, "retract", told, undo)
    return noted(project, _judge_again(project, job_id, citing(project.graph, names), affected), notes)


def _judge_again(project: Project, job_id: str, cite: set[str], reached: set[str]) -> models.Job:
    """Run a job in which the claims that cite a source are pending at once, and the others are rechecked."""
    recheck_in_batches(project, job_id, sorted(reached - cite))
    return revalidate(project, "retract", sorted(cite), job_id)


def retract_listed(project: Project, uploads: Iterable[Upload]) -> models.Job:
    """Retract every paper that these lists name.

    Papers that are not stored are noted too, so that they count for nothing if they are added later.
    """
    names = sorted({name for path, stream in uploads for name in read_retractions(stream, path)})
    for page in in_pages(names):
        documents.retract(project.graph, page, True)
    affected = set(work.claims_in_flight(project.graph))  # First, as in `retract`.
    cite: set[str] = set()
    for page in in_pages(names):
        stored = [d for source in documents.resolve(project.graph, page).values() for d in source.documents]
        every = {*page, *(name for document in stored for name in document.names)}
        affected |= resting_on(project, every)
        cite |= citing(project.graph, every)
    return _judge_again(project, start(project, "retract"), cite, affected)


def remove(project: Project, name: str) -> models.Job:
    """Delete a source. Claims that only it stated are deleted too, and the others are judged again without it."""
    (names, keys), job_id = _find(project, name), start(project, "remove", [name])
    affected = set(work.claims_in_flight(project.graph)) | resting_on(project, names)
    cite = citing(project.graph, names)

    def delete(transaction: Transaction, removed: list[str]) -> list[str]:
        candidates.delete_of_documents(transaction, removed)
        documents.delete(transaction, removed)
        writes.withdraw(transaction, lookup.stated_by(transaction, map(source_key, names)), "bulk", job_id)
        left = [record.id for record in lookup.get(transaction, cite)]
        writes.requeue(transaction, left, "bulk", job_id)
        recheck(transaction, job_id, affected - cite)
        return left

    # One page, so that no crash can leave a verdict that rests on a deleted document.
    queue_in_batches(project, job_id, [keys], delete)
    jobs.update(project.graph, job_id, {"state": "running"})
    return report(project, job_id)
