"""What each current verdict read, and by that, the claims that a change to a document can reach."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from edgeproof.graph._rows import Row
from edgeproof.graph.claims import writes
from edgeproof.graph.claims.lookup import LUCENE_CLAUSES
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import Lane

_ASKED = "asked_"


@dataclass(frozen=True)
class Inputs:
    """What one verdict read. An earlier release's verdict has none, nor has one by a chat model alone."""

    fingerprint: str
    found: Sequence[str] = ()
    """The keys of the documents that a search found. Those that rows name are found by their names."""
    asked: Sequence[str] = ()
    """The keys of the documents whose sheets were asked the claim's question."""
    has_room: bool = False
    """Whether a search found so few documents that any other with a word of the subject would be read too."""
    answers: str | None = None
    """What those sheets answered, as JSON."""


def properties(read: Inputs | None) -> Row:
    """Return the properties that record a verdict's inputs on its claim. `save_answers` stores the rest."""
    terms = read and " ".join([*sorted(read.found), *(f"{_ASKED}{key}" for key in sorted(read.asked))])
    return {"fingerprint": read and read.fingerprint, "read_terms": terms or None, "has_room": read and read.has_room}


def save_answers(transaction: Transaction, answers: Mapping[str, str | None]) -> None:
    """Store the sheets' answers on verdicts, by their ids. They are too long to travel with every read of a claim."""
    if answers:
        transaction.write("claims/inputs/save_answers", answers=list(map(list, answers.items())))


def answers(graph: Runner, records: Iterable[ClaimRecord]) -> dict[str, str]:
    """Return the sheets' answers that are stored with these claims' current verdicts, by each claim's id."""
    ids = [one.verdict_id for one in records if one.verdict_id]
    return {row["id"]: row["answers"] for row in graph.read("claims/inputs/answers", ids=ids)} if ids else {}


def claims_that_read(graph: Runner, keys: Iterable[str]) -> set[str]:
    """Return the ids of the claims whose search found one of these documents, or that asked its sheet."""
    return _with_terms(graph, [term for key in keys for term in (key, f"{_ASKED}{key}")])


def claims_that_asked(graph: Runner, key: str) -> set[str]:
    """Return the ids of the claims whose question was put to this document's sheet."""
    return _with_terms(graph, [f"{_ASKED}{key}"])


def _with_terms(graph: Runner, terms: Sequence[str]) -> set[str]:
    queries = [" ".join(terms[at : at + LUCENE_CLAUSES]) for at in range(0, len(terms), LUCENE_CLAUSES)]
    return set(graph.read("claims/inputs/reading", queries=queries)[0]["ids"]) if queries else set()


def unrecorded(graph: Runner, ids: Iterable[str]) -> set[str]:
    """Return those of the claims of which it is not known what they read, or will have read once they are judged."""
    return set(graph.read("claims/inputs/unrecorded", ids=list(ids))[0]["ids"])


def recheck(transaction: Transaction, ids: Iterable[str], lane: Lane, job: str | None) -> list[str]:
    """Queue claims to be judged again only if what they read has changed. Until then their verdicts stand as done.

    Those with no record of that, or with an unfinished verdict, are requeued, and their ids are returned.
    """
    if not (ids := sorted(ids)):
        return []
    others: list[str] = transaction.write("claims/inputs/recheck", ids=ids, lane=lane, job=job)[0]["others"]
    writes.requeue(transaction, others, lane, job)
    return others
