"""Documents, the names they answer to, and the passage index that all workers share."""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from typing import Literal

from cachetools import LRUCache
from pydantic import TypeAdapter

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import source_key, source_name
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.text.sentences import indexed_passages
from edgeproof.core.text.terms import name_terms
from edgeproof.core.trials.versions import combined, same_paper, without_shared_doi
from edgeproof.graph import provenance
from edgeproof.graph._rows import Row, from_row
from edgeproof.graph.database import Runner, Transaction

LONGEST_NAME, MOST_NAMES = 8, 60
"""The terms of a name, and the names of an end, that one query holds. Lucene refuses over 1,024 terms in all."""
_DOCUMENT = TypeAdapter(Document)
# A key names one text for ever, so a copy never goes stale.
_loaded: LRUCache[str, Document] = LRUCache(30_000_000, lambda document: min(len(document.text), 10_000_000))
_loaded_lock = threading.Lock()


@dataclass(frozen=True)
class DocumentName:
    """The current version of a document, and the names that it answers to."""

    key: str
    id: str
    names: list[str]
    study: str


@dataclass(frozen=True, kw_only=True)
class DocumentSummary:
    """A document without its text."""

    key: str
    id: str
    names: list[str]
    facts: StudyFacts
    title: str | None = None
    url: str | None = None


@dataclass(frozen=True)
class DocumentSearch:
    """Which documents to list. Each word of `text` is in the title or a name, or all are in one passage."""

    text: str = ""
    sort: Literal["title", "year", "size", "newest"] = "title"
    job: str | None = None


@dataclass(frozen=True)
class Source:
    """The documents that a name stands for, and whether it is retracted."""

    retracted: bool
    documents: list[DocumentName]


def lock(transaction: Transaction) -> None:
    """Hold off other documents until the transaction ends. Two versions, stored at once, would each miss the other."""
    transaction.write("values/lock", name="documents")


def of_origin(graph: Runner, origin: str) -> Document | None:
    """Return the current document that a new one of this origin would replace, or None."""
    return next(iter(load(graph, [row["key"] for row in graph.read("documents/of_origin", origin=origin)])), None)


def store(transaction: Transaction, documents: Sequence[Document], job: str | None) -> tuple[list[str], list[str]]:
    """Store and index documents. Return the keys of the new ones, and the names of those that they replace."""
    lock(transaction)
    documents, origins = _with_other_formats(transaction, documents)
    by_key = {document.key: document for document in {d.origin: d for d in documents}.values()}
    nodes = [_node(by_key[key]) for key in sorted(by_key)]
    new = [by_key[row["key"]] for row in transaction.write("documents/store", documents=nodes, job=job)]
    newest = [{"key": d.key, "origin": d.origin, "origins": [d.origin, *origins.get(d.key, ())]} for d in new]
    replaced = transaction.write("documents/supersede", documents=newest)
    named = defaultdict(list)
    for document in new:
        for name in (*document.names, *document.record_names, *filter(None, [document.title_name])):
            named[name].append(document.key)
    sources = [{"key": source_key(name), "name": name, "documents": keys} for name, keys in sorted(named.items())]
    transaction.write("documents/name", sources=sources)
    _index(transaction, new)
    if flagged := {name for document in new if document.retracted for name in document.identifiers}:
        retract(transaction, flagged, True)
    provenance.add_documents(transaction, keys := [document.key for document in new])
    return keys, [name for row in replaced for name in row["names"]]


def _index(transaction: Transaction, documents: Sequence[Document]) -> None:
    passages = [
        {"document": document.key, "start": start, "end": end, "terms": terms}
        for document in documents
        for start, end, terms in indexed_passages(document)
    ]
    transaction.write("documents/index", passages=passages)


def index(transaction: Transaction, keys: Sequence[str]) -> None:
    """Rebuild the passage index of these stored documents."""
    transaction.write("documents/unindex", keys=list(keys))
    _index(transaction, load(transaction, keys))


def _with_other_formats(graph: Runner, documents: Sequence[Document]) -> tuple[list[Document], dict[str, set[str]]]:
    """Combine each paper with its other formats. Return the papers and, by key, the origins that each replaces."""

    def names(document: Document) -> list[str]:
        return [*document.identifiers, *filter(None, [document.title_name])] if document.format else []

    known = resolve(graph, {name for document in documents for name in names(document)}, exact=False)
    stored = load(graph, [d.key for source in known.values() for d in source.documents])
    by_name: dict[str, list[Document]] = defaultdict(list)
    origins: dict[Document, set[str]] = {}
    gone: set[Document] = set()
    for document in stored:
        for name in names(document):
            by_name[name].append(document)
    for document in documents:
        taken: set[str] = set()
        document = without_shared_doi(document, [other for name in names(document) for other in by_name[name]])
        for other in dict.fromkeys(other for name in names(document) for other in by_name[name]):
            if other not in gone and same_paper(document, other):
                taken |= {document.origin, other.origin, *origins.pop(other, ())}
                gone.add(other)
                document = combined(document, other)
        origins[document] = taken
        gone.discard(document)
        for name in names(document):
            by_name[name].append(document)
    return list(origins), {document.key: taken for document, taken in origins.items()}


def _node(document: Document) -> Row:
    shown = ("key", "id", "origin", "text", "title", "url", "file", "names", "study", "content_hash", "written")
    record = _DOCUMENT.dump_json(document, exclude={"text"}, exclude_defaults=True).decode()
    return {name: getattr(document, name) for name in shown} | document.facts.stated() | {"record": record}


def load(graph: Runner, keys: Sequence[str]) -> list[Document]:
    """Return the documents with these keys, in order. A key that is not stored is skipped."""
    with _loaded_lock:
        found = {key: _loaded[key] for key in keys if key in _loaded}
    if missing := [key for key in keys if key not in found]:
        for row in graph.read("documents/get", keys=missing):
            found[row["key"]] = _DOCUMENT.validate_python(json.loads(row["record"]) | {"text": row["text"]})
        with _loaded_lock:
            _loaded.update(found)
    return [found[key] for key in dict.fromkeys(keys) if key in found]


def resolve(graph: Runner, names: Iterable[str], exact: bool = True) -> dict[str, Source]:
    """Return the source that each name stands for. An unknown name is left out.

    With `exact`, a name that is some document's id means that document, and not a file that shares the name.
    """
    if not (keys := {name: source_key(name) for name in names}):
        return {}
    rows = {row["key"]: row for row in graph.read("documents/resolve", keys=list(set(keys.values())))}
    found = {}
    for name, key in keys.items():
        if row := rows.get(key):
            own = [d for d in row["documents"] if exact and source_name(d["id"]) == source_name(name)]
            found[name] = Source(row["retracted"], [DocumentName(**d) for d in own or row["documents"]])
    return found


def every_version(graph: Runner, source_keys: Iterable[str]) -> list[str]:
    """Return the keys of the documents that have answered to one of these sources, replaced ones too."""
    return list(graph.read("documents/every_version", keys=list(source_keys))[0]["keys"])


def without_retracted(graph: Runner, documents: Sequence[Document]) -> list[Document]:
    """Return those of the documents that are not retracted under any of their names.

    One with no identifier to retract it by is retracted for as long as its own title or record says so.
    """
    sources = resolve(graph, {name for document in documents for name in document.names})
    retracted = {name for name, source in sources.items() if source.retracted}
    return [one for one in documents if retracted.isdisjoint(one.names) and (one.identifiers or not one.says_retracted)]


def search(graph: Runner, asked: Sequence[tuple[str, str, str]], limit: int) -> list[list[str]]:
    """Return, for each subject, object and further words, the keys of documents that name the subject.

    Those that name the object in the same passage come first.
    """
    return _found(graph, "documents/search", [_closest_to(*one) for one in asked], passages=limit * 20, limit=limit)


def _closest_to(subject: str, object_: str, more: str) -> str | None:
    subjects, objects, others = (" ".join(name_terms(text)[:60]) for text in (subject, object_, more))
    if not subjects:
        return None
    whole = [f"({' '.join(f'+{term}' for term in name.split())})" for name in (subjects, objects) if name]
    return f"+({subjects}) {objects} {others} {' '.join(whole)} ({' '.join(f'+{name}' for name in whole)})^2"


def naming(graph: Runner, asked: Sequence[Sequence[Sequence[str]]]) -> list[set[str]]:
    """Return, for each list of ends, the keys of all documents with a passage that names them all.

    An end is a list of names. A passage names it if it has every word of one of those.
    """
    queries = list(map(_holding, asked))
    found = iter(_found(graph, "documents/holding", [query for several in queries for query in several]))
    return [set().union(*islice(found, len(several))) for several in queries]


def _holding(ends: Sequence[Sequence[str]]) -> list[str]:
    """Return the queries that between them find the passages that name all these ends."""
    clauses = []
    for names in ends:
        whole = dict.fromkeys(" ".join(f"+{term}" for term in name_terms(name)[:LONGEST_NAME]) for name in names)
        either = [f"({name})" for name in whole if name]
        clauses.append([f"+({' '.join(either[at : at + MOST_NAMES])})" for at in range(0, len(either), MOST_NAMES)])
    return [" ".join(one) for one in product(*clauses)]


def _found(graph: Runner, statement: str, queries: Sequence[str | None], **limits: int) -> list[list[str]]:
    """Return the keys that the passage index finds for each query. An empty query finds none."""
    distinct = list(set(filter(None, queries)))
    keys = {row["query"]: row["keys"] for row in graph.read(statement, queries=distinct, **limits)} if distinct else {}
    return [keys.get(query, []) for query in queries]


def of_studies(graph: Runner, names: Iterable[str]) -> list[str]:
    """Return the keys of the current documents whose study, or one of whose names, is among these."""
    return [row["key"] for row in graph.read("documents/of_studies", names=sorted(names))]


def retract(graph: Runner, names: Iterable[str], retracted: bool) -> None:
    """Mark sources as retracted, or as not. A name need not have a stored document."""
    sources = [{"key": source_key(name), "name": source_name(name)} for name in sorted(names)]
    graph.write("documents/retract", sources=sources, retracted=retracted)


def delete(transaction: Transaction, keys: Sequence[str]) -> None:
    """Delete these documents, with all their versions and passages."""
    provenance.remove_documents(transaction, keys)
    transaction.write("documents/delete", keys=list(keys))


def page(graph: Runner, after: str, limit: int) -> list[DocumentSummary]:
    """Return the current documents whose keys come after `after`, in the order of their keys."""
    nodes = (row["document"] for row in graph.read("documents/page", after=after, limit=limit))
    return [from_row(DocumentSummary, node, facts=from_row(StudyFacts, node)) for node in nodes]


def listing(
    graph: Runner, search: DocumentSearch, among: Sequence[str] | None, offset: int, limit: int
) -> tuple[int, list[str]]:
    """Return the number of matching documents, and the keys of one page. `among` limits them to these keys."""
    (holding,) = naming(graph, [[[search.text]]])
    matching = {"words": search.text.lower().split(), "holding": list(holding), "keys": among}
    (row,) = graph.read("documents/listing", **matching, sort=search.sort, offset=offset, limit=limit)
    return row["total"], row["keys"]


def count(graph: Runner) -> int:
    return int(graph.read("documents/count")[0]["documents"])


def any_stored(graph: Runner) -> bool:
    return bool(graph.read("documents/any"))
