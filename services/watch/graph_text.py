"""Keeping copies of a watched graph's own text as documents, so that it is searched and quoted like any other."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest, source_key, source_name
from edgeproof.core.formats.papers.sections import find_sections
from edgeproof.core.trials.appraisal import appraised
from edgeproof.graph import candidates, documents
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import work
from edgeproof.graph.records.work import Lane
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.chunks import Chunk, Chunks, Copy
from edgeproof.services.ingest.affected_claims import DOCUMENTS_AT_ONCE, resting_on
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch.reach import reached

LIVE_AT_MOST = 100
"""More claims than this to judge again must not hold up single writes."""


def keep_in_step(project: Project, place: str) -> float:
    """Store the new and edited chunks, delete the copies of deleted ones, and return the seconds that the scan took."""
    chunks, started = Chunks(project.watched, place), time.monotonic()
    gone, changed = chunks.copies(project.graph), []
    for chunk in chunks.every():
        copy = gone.pop(chunk.id, None)
        if not copy or not _is_current(copy, chunk):
            changed.append(chunk.name)  # The text is read again a page at a time, since all of it may not fit.
    seconds = time.monotonic() - started
    _delete(project, gone.values())
    for names in in_pages(changed, DOCUMENTS_AT_ONCE):
        _store(project, place, chunks.get([node for name in names if (node := chunks.node_of(name)) is not None]))
    return seconds


def store_linked(project: Project, place: str, edges: Sequence[int]) -> None:
    """Store the new chunks that are linked to both ends of these edges, so that their first verdicts can use them."""
    linked = Chunks(project.watched, place).on_both_ends(edges).values()
    store_new(project, place, [node for nodes in linked for node in nodes])


def store_new(project: Project, place: str, nodes: Sequence[int]) -> None:
    """Store those of these chunks that have no copy yet."""
    chunks = Chunks(project.watched, place)
    named = {chunks.name_of(node): node for node in nodes}
    stored = {name for name, source in documents.resolve(project.graph, named).items() if source.documents}
    _store(project, place, chunks.get([node for name, node in named.items() if name not in stored]))


def drop(project: Project, place: str) -> None:
    """Delete all our copies of the text at this place."""
    _delete(project, Chunks(project.watched, place).copies(project.graph).values())


def _is_current(copy: Copy, chunk: Chunk) -> bool:
    same_source = not chunk.source or copy.study == source_name(chunk.source)
    return same_source and (copy.content_hash, copy.written) == (digest(chunk.text), chunk.written)


def _document(chunk: Chunk) -> Document:
    """Return a chunk as a document. Chunks that were cut from one source count as one source."""
    aliases = () if chunk.name == chunk.id else (chunk.name,)
    copy = Document(chunk.id, chunk.text, aliases=aliases, part_of=chunk.source, written=chunk.written)
    return appraised(replace(copy, sections=find_sections(chunk.text)))


def _store(project: Project, place: str, chunks: Sequence[Chunk]) -> None:
    if not chunks or all(watch.documents != place for watch in registry.active(project.graph).values()):
        return
    new, ids = list(map(_document, chunks)), {chunk.id for chunk in chunks}
    _change(
        project,
        lambda transaction: bool(documents.store(transaction, new, None)[1]),
        lambda: reached(project, place, new) | resting_on(project, ids) if lookup.count(project.graph) else set(),
    )


def _delete(project: Project, copies: Iterable[Copy]) -> None:
    def delete_page(page: list[Copy]) -> None:
        keys, ids = [copy.key for copy in page], {copy.id for copy in page}

        def delete(transaction: Transaction) -> bool:
            candidates.delete_of_documents(transaction, keys)
            documents.delete(transaction, keys)
            writes.withdraw(transaction, lookup.stated_by(transaction, map(source_key, ids)), "bulk", None)
            return True

        _change(project, delete, lambda: resting_on(project, ids))

    for page in in_pages(copies, DOCUMENTS_AT_ONCE):
        delete_page(page)


def _change(project: Project, change: Callable[[Transaction], bool], affected: Callable[[], set[str]]) -> None:
    """Change documents and requeue the claims affected, in one transaction so that no crash comes between the two.

    `change` returns whether it took away text that a claim which is being judged may be about to quote.
    """
    before = affected()
    lane: Lane = "soon" if len(before) <= LIVE_AT_MOST else "bulk"

    def commit(transaction: Transaction) -> bool:
        took_away = change(transaction)
        writes.requeue(transaction, before, lane, None)
        return took_away

    in_flight = set(work.claims_in_flight(project.graph)) if project.graph.transact(commit) else set()
    if late := (in_flight | affected()) - before:
        project.graph.transact(lambda transaction: writes.requeue(transaction, late, "bulk", None))
        project.wake("bulk")
    if before:
        project.wake(lane)
