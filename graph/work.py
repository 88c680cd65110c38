"""The queue. Work waits in a lane until it is due; a lease postpones it while a worker has it.

A worker that dies stops extending its lease, and the work falls due again. Nothing else retries.
"""

import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from edgeproof.graph.database import Database, Row, Runner, Transaction

Lane = Literal["live", "bulk", "load", "consult", "copy", "task", "waiting", "paused", "failed"]
MODEL_LANES: tuple[Lane, ...] = ("live", "bulk")
IO_LANES: tuple[Lane, ...] = ("copy", "load", "consult", "task")


@dataclass(frozen=True)
class Lease:
    token: str
    lane: Lane
    items: list[Row]

    @property
    def ids(self) -> list[str]:
        return [item["id"] for item in self.items]


@dataclass(frozen=True)
class Move:
    """Where a piece of work goes next. No lane means that it is finished."""

    id: str
    lane: Lane | None = None
    fields: Row = field(default_factory=dict)
    delay: float = 0.0
    attempts: int = 0
    due: int | None = None
    """Its old place in the queue, for work that was not started."""


def lease(database: Database, lane: Lane, limit: int, seconds: float) -> Lease:
    """The work that has been due for longest."""
    token = uuid.uuid4().hex

    def take(transaction: Transaction) -> list[Row]:
        if not (locked := [row["id"] for row in transaction.write("work/lock_next", lane=lane, limit=limit)]):
            return []
        # Another worker may have won the lock first, so the test is made again under it.
        return transaction.write("work/lease", ids=locked, lane=lane, lease=token, milliseconds=int(seconds * 1000))

    return Lease(token, lane, [row["work"] for row in database.transact(take)])


def still_held(transaction: Transaction, token: str, ids: Iterable[str]) -> set[str]:
    """Lock this work, and say which of it nobody has requeued or taken over."""
    transaction.write("work/lock", ids=(ids := list(ids)))
    return {row["id"] for row in transaction.read("work/held", ids=ids, lease=token)}


def extend(database: Database, held: Lease, seconds: float) -> None:
    def renew(transaction: Transaction) -> None:
        ids = list(still_held(transaction, held.token, held.ids))
        transaction.write("work/extend", ids=ids, milliseconds=int(seconds * 1000))

    database.transact(renew)


def move(graph: Runner, moves: Iterable[Move]) -> None:
    items = [vars(one) | {"delay": int(one.delay * 1000)} for one in moves]
    if items:
        graph.write("work/move", items=items)


def finish(database: Database, token: str, moves: Sequence[Move]) -> None:
    """Make those of the moves whose lease still holds."""

    def apply(transaction: Transaction) -> None:
        held = still_held(transaction, token, (one.id for one in moves))
        move(transaction, (one for one in moves if one.id in held))

    if moves:
        database.transact(apply)


def due_lanes(graph: Runner) -> list[Lane]:
    return [row["lane"] for row in graph.read("work/due_lanes", lanes=MODEL_LANES + IO_LANES)]


def depths(graph: Runner) -> list[Row]:
    return graph.read("work/depths", lanes=(*MODEL_LANES, *IO_LANES, "paused", "failed"))


def in_lane(graph: Runner, lane: Lane, job: str | None, limit: int) -> list[Row]:
    return [row["work"] for row in graph.read("work/in_lane", lane=lane, job=job, limit=limit)]


def lock_in_lane(transaction: Transaction, lane: Lane, job: str | None, limit: int) -> list[Row]:
    """Like `in_lane`, with nothing that left the lane before it could be locked."""
    ids = {item["id"] for item in in_lane(transaction, lane, job, limit)}
    transaction.write("work/lock", ids=list(ids))
    return [item for item in in_lane(transaction, lane, job, limit) if item["id"] in ids]


def claims_in_flight(graph: Runner) -> list[str]:
    return [row["id"] for row in graph.read("work/in_flight", lanes=(*MODEL_LANES, "consult", "paused"))]
