"""Reading every stored record of a project for an archive, and storing an archive's records again."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from edgeproof.graph import documents
from edgeproof.graph.claims import writes
from edgeproof.graph.database import Database, statement

KINDS: dict[str, tuple[str, str, str]] = {
    "document": ("EdgeproofDocument", "EdgeproofDocument", "key"),
    "source": ("EdgeproofSource", "EdgeproofSource", "key"),
    "name": ("EdgeproofName", "EdgeproofName", "key"),
    "spelling": ("EdgeproofSpelling", "EdgeproofSpelling", "key"),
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
    """Return an archive statement with the labels and key of one kind of record filled in."""
    labels, indexed, key = KINDS[kind]
    return statement(f"archive/{name}").replace("LABELS", labels).replace("INDEXED", indexed).replace("KEY", key)


@dataclass(frozen=True)
class RawRecord:
    """A node with all its properties, as it is stored. Only archives carry these, and they do not interpret them."""

    kind: str
    properties: Mapping[str, Any]

    @property
    def key(self) -> Any:
        """The value that identifies it. Raises KeyError if the kind is unknown or the value is missing."""
        return self.properties[KINDS[self.kind][2]]


def records(database: Database, kind: str) -> Iterator[RawRecord]:
    """Stream every record of one kind."""
    return (RawRecord(kind, row["record"]) for row in database.stream(_statement("all", kind), {}))


def restore(database: Database, kind: str, found: Sequence[RawRecord]) -> None:
    """Store records of one kind, and rebuild what archives leave out: the passage index and our edges.

    A watch comes back stopped and marked as imported, since its graph may have other ids here, or be another.
    """
    nodes = [{**one.properties, **({"active": False, "imported": True} if kind == "watch" else {})} for one in found]
    database.transact(lambda transaction: transaction.run(_statement("restore", kind), {"records": nodes}))
    if kind == "document":
        database.transact(lambda transaction: documents.index(transaction, [n["key"] for n in nodes if n["current"]]))
    elif kind == "claim":
        database.transact(lambda transaction: writes.create_edges(transaction, [node["id"] for node in nodes]))
