"""Doing leased work: keeping the lease alive, and what follows when the work fails."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from edgeproof.core.domain.errors import EdgeproofError, UnavailableError
from edgeproof.graph.claims import writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs, life, work
from edgeproof.graph.records.claims import Work
from edgeproof.graph.records.work import Lane
from edgeproof.services.runtime.project import Project
from edgeproof.services.telemetry import tracer

log = logging.getLogger(__name__)
_DOING = {
    "live": "judging live claims",
    "soon": "judging claims that a person waits for",
    "bulk": "judging bulk claims",
    "consult": "asking a chat model or a search",
    "copy": "copying verdicts to watched edges",
}


@dataclass(frozen=True, eq=False)
class InHand:
    """Work that this process is doing."""

    what: str
    lease: work.Lease | None
    started: float = field(default_factory=time.monotonic)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self.started

    @property
    def waited(self) -> float:
        """The seconds since its oldest piece fell due."""
        due = [item.was_due for item in (self.lease.items if self.lease else ()) if item.was_due]
        return max(self.seconds, time.time() - min(due) / 1000) if due else self.seconds


_held: set[InHand] = set()
_moved: dict[str, float] = {}


def held() -> list[InHand]:
    """Return what this process is doing, the oldest first."""
    return sorted(_held.copy(), key=lambda one: one.started)


def since_moved() -> dict[str, float]:
    """Return, by lane, the seconds since this process last took or finished work."""
    return {lane: time.monotonic() - at for lane, at in _moved.copy().items()}


def patience(lane: str) -> int:
    """Return how many times the usual time a lane's work may take. Chat models and whole-project tasks are slow."""
    return 10 if lane in ("consult", "task") else 1


@contextmanager
def in_hand(what: str, lease: work.Lease | None = None) -> Iterator[None]:
    """Show this work in `status` meanwhile. Leased work is also held to the worker's bounds."""
    _held.add(one := InHand(what, lease))
    lanes = [lease.lane] if lease else []
    _moved.update(dict.fromkeys(lanes, time.monotonic()))
    try:
        yield
    finally:
        _held.discard(one)
        _moved.update(dict.fromkeys(lanes, time.monotonic()))


def run_leased(project: Project, lane: Lane, limit: int, do: Callable[[Project, work.Lease], None]) -> bool:
    """Lease what is due in a lane and do it. Returns whether anything was due."""
    settings = project.settings
    lease = work.lease(project.graph, lane, limit, settings.lease_seconds)
    if not lease.items:
        return False
    if lease.items[0].attempts > settings.max_attempts:
        cause = lease.items[0].error or f"A worker died on this {settings.max_attempts} times."
        fail(project, lease, cause)
        return True
    finished, started = threading.Event(), time.monotonic()

    def keep_alive() -> None:
        while not finished.wait(settings.lease_seconds / 3):
            with suppress(UnavailableError):
                work.extend(project.graph, lease, settings.lease_seconds)

    threading.Thread(target=keep_alive, daemon=True).start()
    try:
        what = _DOING.get(lane) or f"{'loading' if lane == 'load' else 'running'} {lease.batch.kind}"
        with in_hand(what, lease), tracer.start_as_current_span(f"work {lane}", attributes={"items": len(lease.items)}):
            do(project, lease)
    except Exception as error:
        give_back(project, lease, error)
    finally:
        finished.set()
    fields = {"lane": lane, "items": len(lease.items), "seconds": round(time.monotonic() - started, 3)}
    log.info("worked", extra={"fields": fields})
    return True


def give_back(project: Project, lease: work.Lease, error: Exception) -> None:
    """Leave work that raised an error in its lane, to be tried again after a pause that doubles each time."""
    expected = isinstance(error, EdgeproofError)
    cause = str(error) if expected else f"{type(error).__name__}: {error}"[:1000]
    log.error(
        "work failed", exc_info=None if expected else error, extra={"fields": {"ids": lease.ids[:5], "cause": cause}}
    )
    # After its last attempt, work is leased only to be set aside, and that need not wait.
    most = project.settings.max_attempts
    moves = [life.postponed(one, cause, 0.25 * 2**one.attempts if one.attempts < most else 0) for one in lease.items]
    work.finish(project.graph, lease.token, moves)


def fail(project: Project, lease: work.Lease, cause: str) -> None:
    """Give up on the work that this lease still holds."""

    def commit(transaction: Transaction) -> None:
        ours = work.still_held(transaction, lease.token, lease.ids)
        set_aside(transaction, [item for item in lease.items if item.id in ours], cause)

    project.graph.transact(commit)


def set_aside(transaction: Transaction, items: Sequence[Work], cause: str) -> None:
    """Mark locked work as failed, so that `retry` can take it up again. A claim keeps the verdict that it had."""
    work.move(transaction, [life.given_up(item, cause) for item in items])
    writes.copy_to_edges(transaction, [item.id for item in items])


def pause(project: Project, lease: work.Lease, cause: str) -> None:
    """Hold leased work because its job has spent its budget."""
    for job_id in {item.job for item in lease.items if item.job}:
        jobs.update(project.graph, job_id, {"error": cause})
    work.finish(project.graph, lease.token, list(map(life.paused, lease.items)))
