"""Finding the claims that a change to documents, or to what is known of them, can reach.

They are rechecked: a worker judges one again only if what it would read differs from what its verdict read.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import source_key
from edgeproof.core.domain.schema import Schema
from edgeproof.core.text.other_words import terms_in_any_words
from edgeproof.graph import documents, studies
from edgeproof.graph.claims import inputs, lookup, writes
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.entities import names
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.services.runtime.project import Project

DOCUMENTS_AT_ONCE = 200


def claims_affected(project: Project, job_id: str) -> set[str]:
    """Return the ids of the claims that a job's new documents bear on."""
    graph = project.graph
    if not lookup.count(graph):
        return set()
    lists = [jobs.batch_lists(graph, b.id) for b in jobs.batches(graph, job_id) if b.new_documents]
    keys = [key for batch in lists for key in batch.document_keys]
    sources = {name for batch in lists for name in batch.replaced}
    affected: set[str] = set()
    for start in range(0, len(keys), DOCUMENTS_AT_ONCE):
        new = documents.load(graph, keys[start : start + DOCUMENTS_AT_ONCE])
        sources.update(name for document in new for name in document.names)
        affected |= mentioned(project, new, True)
    if any(batch.replaced for batch in lists):
        # These may be about to cite the old version.
        affected.update(work.claims_in_flight(graph))
    return affected | resting_on(project, sources)


def resting_on(project: Project, sources: set[str]) -> set[str]:
    """Return the claims that cite these sources, are to be judged on them or found them by searching."""
    graph, keys = project.graph, set(map(source_key, sources))
    readers = inputs.claims_that_read(graph, documents.every_version(graph, keys))
    return citing(graph, sources) | lookup.claims_naming(graph, keys) | readers


def citing(graph: Runner, sources: Iterable[str]) -> set[str]:
    """Return the claims that have an attestation from one of these sources, and those that share their evidence."""
    return set(lookup.siblings(graph, lookup.topics_citing(graph, map(source_key, sources))))


def reading_affects(project: Project, document: Document, names: Iterable[str]) -> set[str]:
    """Return the claims that a change to a paper's reading may bear on. `names` are those of its results."""
    named = replace(document, text="\n".join((document.text, *names)))
    # Those being judged come first: one that ends meanwhile then has its record.
    return mentioned(project, [named], True) | resting_on(project, set(document.names))


def store_rows(
    transaction: Transaction, stated: Sequence[AttestationRecord], schema: Schema, write: writes.Write
) -> list[str]:
    """Store rows as `writes.store` does. New facts of a stored paper also requeue its other claims."""
    return _with_their_papers(transaction, stated, write, lambda: writes.store(transaction, stated, schema, write))


def withdraw_rows(transaction: Transaction, stated: Sequence[AttestationRecord], job_id: str) -> list[str]:
    """Delete rows as `writes.withdraw` does. The other claims of a paper that loses facts are also requeued."""
    ids = [one.id for one in stated]
    return _with_their_papers(
        transaction, stated, writes.Write(job_id), lambda: writes.withdraw(transaction, ids, "bulk", job_id)
    )


def _with_their_papers(
    transaction: Transaction, stated: Sequence[AttestationRecord], write: writes.Write, change: Callable[[], list[str]]
) -> list[str]:
    declaring = {
        one.source
        for one in stated
        if one.source and any(getattr(one.facts, name) is not None for name in studies.WHOLE_STUDY)
    }
    sources = documents.resolve(transaction, declaring).values()
    papers = documents.load(transaction, [one.key for source in sources for one in source.documents])
    before = studies.get(transaction, papers)
    ids = change()
    after = studies.get(transaction, papers)
    if not (names := {name for one in papers if before.get(one.key) != after.get(one.key) for name in one.names}):
        return ids
    readers = inputs.claims_that_read(transaction, [one.key for one in papers if not names.isdisjoint(one.names)])
    changed = citing(transaction, names)
    # The write's own claims stay live, and no others become so.
    writes.requeue(transaction, changed, "bulk" if write.lane == "bulk" else "soon", write.job)
    others = readers.union(work.claims_in_flight(transaction)) - changed
    return sorted({*ids, *changed, *inputs.recheck(transaction, others, "bulk", write.job)})


def mentioned(project: Project, new: list[Document], in_part: bool = False) -> set[str]:
    """Return the claims that are judged on all documents, and whose subject one of these documents names in any words.

    The object need not be named, since "born in Ulm" bears on "born in Paris". With `in_part`, one word of the
    subject will do for a claim whose search has room for another document.
    """
    holders = defaultdict(set)
    for number, document in enumerate(new):
        for term in terms_in_any_words(f"{document.title or ''}\n{document.text}"):
            holders[term].add(number)
    found = lookup.claims_named(project.graph, _synonyms_of_those_named(project, holders))
    for claim in lookup.open_claims_about(project.graph, holders):
        subject, object_ = ([holders.get(term, set()) for term in end.split()] for end in (claim.subject, claim.object))
        for number in set().union(*subject):
            named = sum(number in holding for holding in subject) / len(subject)
            if (
                named == 1
                or (in_part and claim.has_room)
                or (named >= 0.5 and any(number in holding for holding in object_))
            ):
                found.add(claim.id)
                break
    return found


def _synonyms_of_those_named(project: Project, holders: dict[str, set[int]]) -> set[str]:
    """Return all synonyms of each entity that a new document names. `holders` has, by term, the documents with it."""
    keys = [
        key
        for key, words in names.with_terms(project.graph, holders).items()
        if set.intersection(*(holders.get(term, set()) for term in words))
    ]
    return names.in_groups_of(project.graph, keys)
