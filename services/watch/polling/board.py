"""What the watcher's threads tell each other, and how each spares itself work while nothing is written."""

import threading
import time
from dataclasses import dataclass, replace

from edgeproof.graph.watch.registry import Watch

FORGET_AFTER = 5
"""Seconds without a tick, as while nothing is watched, after which the counts and ids that it knew are out of date."""
IDLE_WAITS = 100
"""A database that seems unchanged is swept all the same after this many of the usual waits."""
Version = tuple[frozenset[str], ...]


@dataclass(frozen=True)
class Notices:
    """All that is on the board at one moment."""

    looked: float
    """When a tick last ran to its end, or the board was made."""
    version: Version = ()
    """The databases' version, as the last tick found it."""
    places: frozenset[str] = frozenset()
    """Where the active watches read the graph's text."""
    swept: frozenset[str] = frozenset()
    """The types whose first sweep has ended."""


class Board:
    """The only state that the threads share. It hands out nothing that can be changed."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._notices = Notices(time.monotonic())
        self._asked: set[Watch] = set()

    def read(self) -> Notices:
        with self._lock:
            return self._notices

    def look_age(self) -> float:
        """Return the seconds since a tick last ran to its end, or since the board was made."""
        return time.monotonic() - self.read().looked

    def post_version(self, version: Version) -> None:
        with self._lock:
            self._notices = replace(self._notices, version=version)

    def post_look(self) -> None:
        with self._lock:
            self._notices = replace(self._notices, looked=time.monotonic())

    def post_watches(self, places: frozenset[str], swept: frozenset[str]) -> None:
        with self._lock:
            self._notices = replace(self._notices, places=places, swept=swept)

    def ask_for_sweep(self, watch: Watch) -> None:
        """Have a type swept without waiting for its turn. If it is being swept, it is swept once more."""
        with self._lock:
            self._asked.add(watch)

    def take_requests(self) -> set[Watch]:
        with self._lock:
            asked, self._asked = self._asked, set()
        return asked


class Handled:
    """For each step of one thread, the version before its last whole run, and until when that spares it another."""

    def __init__(self) -> None:
        self._steps: dict[object, tuple[Version, float]] = {}

    def has(self, step: object, version: Version) -> bool:
        known, until = self._steps.get(step, ((), 0))
        return known == version and time.monotonic() < until

    def note(self, step: object, version: Version, wait: float = 1) -> None:
        self._steps[step] = version, time.monotonic() + IDLE_WAITS * wait
