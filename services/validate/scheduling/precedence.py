"""Having the work of a less urgent lane pause while a more urgent lane has a batch in hand."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from edgeproof.graph.records.work import MODEL_LANES, Lane

LONGEST_TURN = 2.0
"""Seconds for which others wait for one batch. It may itself be waiting, for a paper that one of them is reading."""


class Precedence:
    def __init__(self, most_seconds: float) -> None:
        """`most_seconds` is how long one piece of work pauses in all, since its lease's time runs on meanwhile."""
        self._most_seconds = most_seconds
        self._turn_ends = dict.fromkeys(MODEL_LANES, 0.0)
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, lane: Lane) -> Iterator[None]:
        """Have the less urgent lanes pause meanwhile."""
        self._turn_ends[lane] = time.monotonic() + LONGEST_TURN
        try:
            yield
        finally:
            with self._changed:
                self._turn_ends[lane] = 0.0
                self._changed.notify_all()

    def patience(self, lane: Lane) -> Callable[[], None]:
        """Return a function that waits while a more urgent lane has its turn, until its patience is used up."""
        ahead, left = MODEL_LANES[: MODEL_LANES.index(lane)], self._most_seconds

        def wait() -> None:
            nonlocal left
            with self._changed:
                now = time.monotonic()
                while (seconds := min(left, max((self._turn_ends[one] for one in ahead), default=0) - now)) > 0:
                    self._changed.wait(seconds)
                    before, now = now, time.monotonic()
                    left -= now - before

        return wait
