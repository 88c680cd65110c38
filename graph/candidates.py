"""Everything that a model extracted, kept or not.

A candidate belongs to one run and pass. Its `mention` names the triple and passage whichever run
found them, so a person's decision on it survives extracting again.
"""

from collections.abc import Iterable, Sequence

from edgeproof.graph.database import Row, Runner, Transaction


def save(graph: Runner, candidates: Sequence[Row]) -> None:
    graph.write("candidates/save", candidates=sorted(candidates, key=lambda candidate: candidate["id"]))


def of_mentions(graph: Runner, mentions: Iterable[str]) -> list[Row]:
    return [row["candidate"] for row in graph.read("candidates/of_mentions", mentions=sorted(set(mentions)))]


def locked(transaction: Transaction, mentions: Iterable[str]) -> list[Row]:
    """One lock serves all mentions, since runs share them."""
    transaction.write("project/lock", name="mentions")
    return of_mentions(transaction, mentions)


def of_job(graph: Runner, job_id: str) -> list[Row]:
    return [row["candidate"] for row in graph.read("candidates/of_job", id=job_id)]


def of_document(graph: Runner, key: str) -> list[Row]:
    return [row["candidate"] for row in graph.read("candidates/of_document", key=key)]


def delete_of_documents(graph: Runner, keys: Sequence[str]) -> None:
    graph.write("candidates/delete", keys=list(keys))
