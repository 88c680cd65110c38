"""Finding and reading stored claims and their attestations.

The statements that run for every batch return one row that holds a list, and no times that are not needed, since
the driver is slow at each row and each time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.domain.verdict import Label
from edgeproof.core.text.terms import KINDS_OF, name_terms
from edgeproof.graph.database import Database, Runner, statement
from edgeproof.graph.records.attestations import AttestationRecord, attestation_from
from edgeproof.graph.records.claims import ClaimRecord, Gate, claim_from, claim_record_from
from edgeproof.graph.records.work import VerdictState

LUCENE_CLAUSES = 900
"""Lucene refuses a query of more than 1,024 clauses."""
ALL_DOCUMENTS = "all"
"""In a claim's `scope_terms`, means that it is judged on all documents. The other terms are keys of sources."""


@dataclass(frozen=True)
class ClaimTerms:
    """The indexed words of a claim's ends, separated by spaces."""

    id: str
    subject: str
    object: str
    has_room: bool
    """Whether it may read any document that has a word of its subject: it found few, or is being judged."""


@dataclass(frozen=True)
class Doubt:
    """How doubtful a claim's verdict is, from 0 to 1."""

    id: str
    subject_key: str
    object_key: str
    doubt: float


@dataclass(frozen=True)
class ClaimFilter:
    """Conditions that a claim must all meet. `subject` and `object` match any part of the name."""

    verdict: Label | None = None
    state: VerdictState | None = None
    gate: Gate | None = None
    relation: str | None = None
    subject: str | None = None
    object: str | None = None


@lru_cache(maxsize=4096)
def indexed_terms(name: str) -> str:
    """Return the words of a name as the full-text index holds them, separated by spaces."""
    return " ".join(name_terms(entity_name(name))[:30])


def siblings(graph: Runner, topics: Iterable[str], except_written_by: str | None = None) -> list[str]:
    """Return the ids of the claims on these topics, which are the claims that share their evidence."""
    rows = (
        graph.read("claims/lookup/siblings", topics=topics, write=except_written_by) if (topics := list(topics)) else []
    )
    return [row["id"] for row in rows]


def all_ids(database: Database, predicates: Sequence[str] | None = None, edges_only: bool = False) -> Iterator[str]:
    """Stream the ids of all claims, or of those with these predicates. `edges_only` skips those held at the gate."""
    return (
        row["id"]
        for row in database.stream(statement("claims/lookup/ids"), {"predicates": predicates, "edges_only": edges_only})
    )


def get(graph: Runner, ids: Iterable[str]) -> list[ClaimRecord]:
    """Return the claims with these ids. An id that names no claim is skipped."""
    rows = graph.read("claims/lookup/get", ids=ids)[0]["claims"] if (ids := list(ids)) else []
    return list(map(claim_record_from, rows))


def stated_on(graph: Runner, topics: Iterable[str]) -> dict[str, list[AttestationRecord]]:
    """Return, by topic, the attestations that state its claims. Those that judges found are left out.

    Each one's `claim` has no identifiers or types, so use `claim_id` to tell claims apart.
    """
    found = defaultdict(list)
    for topic, claim, attestation in graph.read("claims/lookup/statements", topics=list(set(topics)))[0]["stated"]:
        found[topic].append(attestation_from(attestation, claim_from(claim)))
    return found


def _any_of(database: Database, field: str, terms: Iterable[str], also: str = "") -> Iterator[ClaimTerms]:
    terms = sorted(terms)
    for start in range(0, len(terms), LUCENE_CLAUSES):
        query = f"+{field}:({' '.join(terms[start : start + LUCENE_CLAUSES])}) {also}"
        yield from (ClaimTerms(**row) for row in database.stream(statement("claims/lookup/search"), {"query": query}))


def open_claims_about(database: Database, terms: Iterable[str]) -> Iterator[ClaimTerms]:
    """Yield the claims that are judged on all documents, and whose subject has one of the terms."""
    return _any_of(database, "subject_terms", terms, f"+scope_terms:{ALL_DOCUMENTS}")


def claims_naming(database: Database, source_keys: Iterable[str]) -> set[str]:
    """Return the ids of the claims whose rows name one of these documents to be judged on."""
    return {found.id for found in _any_of(database, "scope_terms", source_keys)}


def claims_named(database: Database, names: Iterable[str]) -> set[str]:
    """Return the ids of the claims whose subject or object has exactly the words of one of these names."""
    wanted = {frozenset(indexed_terms(name).split()) for name in names}
    rarest = {max(sorted(terms), key=len) for terms in wanted if terms}
    ends = ("subject", "object")
    return {
        found.id
        for end in ends
        for found in _any_of(database, f"{end}_terms", rarest)
        if frozenset(getattr(found, end).split()) in wanted
    }


def topics_citing(graph: Runner, source_keys: Iterable[str]) -> list[str]:
    """Return the topics of the claims that have an attestation from one of these sources."""
    return [row["topic"] for row in graph.read("claims/lookup/citing", sources=list(source_keys))]


def stated_by(graph: Runner, source_keys: Iterable[str]) -> list[str]:
    """Return the ids of the attestations that rows and extractions made from these sources."""
    return [row["id"] for row in graph.read("claims/lookup/stated_by", sources=list(source_keys))]


def claims_on_outcome(graph: Runner, outcome: str) -> list[str]:
    """Return the ids of the claims with this object or a narrower one: "glucose" finds "fasting glucose"."""
    rows = graph.read("claims/lookup/search", query=query) if (query := _on_outcome(outcome)) else []
    return [row["id"] for row in rows]


def _on_outcome(outcome: str) -> str:
    return " ".join(f"+object_terms:{term}" for term in indexed_terms(outcome).split())


def version(graph: Runner, outcomes: Sequence[str]) -> tuple[int, ...]:
    """Return a value that changes when any claim on these outcomes is added, deleted, queued or judged.

    With no outcomes, it is of all claims. It costs far less than reading them.
    """
    queries = list(filter(None, map(_on_outcome, outcomes))) if outcomes else ["*:*"]
    return tuple(part for query in queries for part in graph.read("claims/lookup/version", query=query)[0]["version"])


def ranked(graph: Runner, relation: str | None, negated: bool, offset: int, limit: int) -> list[ClaimRecord]:
    """Return a page of claims, ordered by verdict, then by the basis of their evidence, then by its score."""
    rows = graph.read("claims/lookup/rank", relation=relation, negated=negated, offset=offset, limit=limit)
    return [claim_record_from(row["claim"]) for row in rows]


def page(graph: Runner, wanted: ClaimFilter, after: str, limit: int) -> list[ClaimRecord]:
    """Return the matching claims whose ids come after `after`, in the order of their ids."""
    rows = graph.read("claims/lookup/page", after=after, limit=limit, **vars(wanted))
    return [claim_record_from(row["claim"]) for row in rows]


def matching(graph: Runner, text: str, limit: int) -> list[str]:
    """Return the ids of the claims whose names share words with a text, the best match first."""
    terms = name_terms(text)[:100]
    words = " ".join([*terms, *(f"{kind}^0.5" for term in terms for kind in KINDS_OF.get(term, ()))])
    query = f"subject_terms:({words}) object_terms:({words})"
    return [row["id"] for row in graph.read("claims/lookup/best", query=query, limit=limit)] if words else []


def outcomes(graph: Runner, limit: int) -> list[str]:
    """Return the objects that the most claims have, the commonest first."""
    return list(graph.read("claims/lookup/outcomes", limit=limit)[0]["outcomes"])


def doubtful(graph: Runner, limit: int, among: Sequence[str] | None = None) -> list[Doubt]:
    """Return the most doubtful claims that have no review, of all or of those with these ids."""
    return [Doubt(*one) for one in graph.read("claims/lookup/doubtful", limit=limit, ids=among)[0]["claims"]]


def attestations(graph: Runner, record: ClaimRecord) -> list[AttestationRecord]:
    """Return all of a claim's attestations: those that judges found, then those that state it."""
    return [
        attestation_from(row["attestation"], record.claim)
        for row in graph.read("claims/lookup/attestations", id=record.id)
    ]


def predicates(graph: Runner) -> list[str]:
    return [row["predicate"] for row in graph.read("claims/lookup/predicates")]


def count(graph: Runner) -> int:
    return int(graph.read("claims/lookup/any")[0]["claims"])


def count_by_verdict(graph: Runner) -> dict[str, int]:
    return {row["verdict"]: row["claims"] for row in graph.read("claims/lookup/counts")}


def with_attestations(graph: Runner, ids: list[str]) -> list[tuple[ClaimRecord, list[AttestationRecord]]]:
    """Return each claim with all its attestations, whose `retracted` is filled in."""
    return [
        (record, [attestation_from(one, record.claim) for one in row["attestations"]])
        for row in graph.read("claims/lookup/exported", ids=ids)
        for record in [claim_record_from(row["claim"])]
    ]


def ids_starting(graph: Runner, start: str) -> list[str]:
    """Return the ids that start with this text. At most two are returned, which shows whether it is ambiguous."""
    return [row["id"] for row in graph.read("claims/lookup/starting", start=start)]
