"""Finding the claims that a new chunk can bear on, so that a chunk about a much-linked entity leaves the rest alone."""

from collections import Counter
from collections.abc import Iterable, Sequence

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.text.other_words import terms_in_any_words
from edgeproof.graph.claims import lookup
from edgeproof.graph.entities import names
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.chunks import Chunks
from edgeproof.services.ingest.affected_claims import mentioned
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

FEW_VALUES = 3
"""A subject with more objects than this under one predicate can have many, so another one refutes none of them."""


def reached(project: Project, place: str, new: list[Document]) -> set[str]:
    """Return the claims to judge again now that these copies of chunks have been made.

    They are the watched facts whose ends a chunk is linked to or names, those for whose subject it may give another
    value, and every other kind of claim whose subject it names.
    """
    schema, found = project.schema(), _linked(project, place, new)
    facts: list[ClaimRecord] = []
    for page in in_pages(mentioned(project, new)):
        for record in lookup.get(project.graph, page):
            if record.watched and not schema.effect_of(record.claim):
                facts.append(record)
            else:
                found.add(record.id)
    values = Counter((one.subject_key, one.relation) for one in facts)
    found.update(one.id for one in facts if values[one.subject_key, one.relation] <= FEW_VALUES)
    return found | _with_both_ends_named(project, [one for one in facts if one.id not in found], new)


def _linked(project: Project, place: str, new: Sequence[Document]) -> set[str]:
    chunks = Chunks(project.watched, place)
    types = [type_ for type_, watch in registry.active(project.graph).items() if watch.documents == place]
    edges = chunks.between([node for one in new if (node := chunks.node_of(one.id)) is not None], types)
    return {id_ for type_, ids in edges.items() for id_ in registry.claims_of(project.graph, type_, ids)}


def _with_both_ends_named(project: Project, records: Sequence[ClaimRecord], new: Sequence[Document]) -> set[str]:
    texts, found = [terms_in_any_words(one.text) for one in new], set()
    for page in in_pages(records):
        ends = [end for c in page for end in ((c.subject_key, c.claim.subject), (c.object_key, c.claim.object))]
        others = names.synonyms(project.graph, *((key, entity_key(name)) for key, name in ends))
        naming = [_naming((name, *more), texts) for (_, name), more in zip(ends, others, strict=True)]
        found |= {one.id for one, start, end in zip(page, naming[::2], naming[1::2], strict=True) if start & end}
    return found


def _naming(forms: Iterable[str], texts: Sequence[set[str]]) -> set[int]:
    """Return the places of the texts that have half the words of one of these names, as a short form does."""
    wanted = [set(lookup.indexed_terms(form).split()) for form in forms]
    return {at for at, text in enumerate(texts) if any(2 * len(one & text) >= len(one) for one in wanted)}
