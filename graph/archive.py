"""Every record of a project, out of the database and into one."""

from collections.abc import Iterator, Sequence

from edgeproof.graph.database import Database, Row, statement

KINDS: dict[str, tuple[str, str, str]] = {
    "document": ("EdgeproofDocument", "EdgeproofDocument", "key"),
    "source": ("EdgeproofSource", "EdgeproofSource", "key"),
    "name": ("EdgeproofName", "EdgeproofName", "key"),
    "entity": ("EdgeproofEntity:Entity", "EdgeproofEntity", "key"),
    "value": ("EdgeproofValue", "EdgeproofValue", "name"),
    "attestation": ("EdgeproofAttestation", "EdgeproofAttestation", "id"),
    "verdict": ("EdgeproofVerdict", "EdgeproofVerdict", "id"),
    "candidate": ("EdgeproofCandidate", "EdgeproofCandidate", "id"),
    "decision": ("EdgeproofDecision", "EdgeproofDecision", "id"),
    "claim": ("EdgeproofClaim", "EdgeproofWork", "id"),
    "check": ("EdgeproofCheck", "EdgeproofWork", "id"),
    "batch": ("EdgeproofBatch", "EdgeproofWork", "id"),
    "rejection": ("EdgeproofRejection", "EdgeproofRejection", "id"),
    "job": ("EdgeproofJob", "EdgeproofJob", "id"),
    "watch": ("EdgeproofWatch", "EdgeproofWatch", "type"),
}
"""Each kind's labels, the label that is indexed, and its key. What a claim rests on comes before the claim."""


def _statement(name: str, kind: str) -> str:
    labels, indexed, key = KINDS[kind]
    return statement(f"archive/{name}").replace("LABELS", labels).replace("INDEXED", indexed).replace("KEY", key)


def records(database: Database, kind: str) -> Iterator[Row]:
    return (row["record"] for row in database.stream(_statement("all", kind), {}))


def restore(database: Database, kind: str, found: Sequence[Row]) -> None:
    database.transact(lambda transaction: transaction.run(_statement("restore", kind), {"records": list(found)}))
