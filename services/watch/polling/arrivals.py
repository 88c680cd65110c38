"""Noticing new chunks between two readings of all the text."""

import time

from edgeproof.graph.watch.chunks import Chunks
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import graph_text
from edgeproof.services.watch.polling.board import Board, Handled
from edgeproof.services.watch.states import SWEEP_SHARE


class Arrivals:
    """Follows the nodes at one place by their count and their numbers, which cost far less to read than their text."""

    def __init__(self, project: Project, place: str) -> None:
        self._project, self._chunks = project, Chunks(project.watched, place)
        self._known = self._chunks.nodes()
        self._new: set[int] = set()
        self._next = 0.0

    def look(self) -> bool:
        """Store the chunks that the last look found, and look for more. Return whether nothing is left to do.

        A chunk waits for one look, since most writers link it to its entities just after they create it.
        """
        if len(self._new) <= graph_text.LIVE_AT_MOST:  # More are an import, which the next reading stores.
            graph_text.store_new(self._project, self._chunks.place, sorted(self._new))
        self._new = set()
        if self._chunks.count() == len(self._known):
            return True
        if (started := time.monotonic()) >= self._next:
            nodes = self._chunks.nodes()
            self._new, self._known = nodes - self._known, nodes
            self._next = started + (time.monotonic() - started) / SWEEP_SHARE
        return False


class NewChunks:
    """Follows every place where a watch reads the graph's text. Only one thread may use it."""

    def __init__(self, project: Project, board: Board) -> None:
        self._project, self._board, self._handled = project, board, Handled()
        self._arrivals: dict[str, Arrivals] = {}

    def follow(self) -> None:
        """Store the chunks that were created since the last call, and have the edges that they reach judged again."""
        now = self._board.read()
        self._arrivals = {place: self._arrivals.get(place) or Arrivals(self._project, place) for place in now.places}
        for place, arrivals in self._arrivals.items():
            if not self._handled.has(place, now.version) and arrivals.look():
                self._handled.note(place, now.version)
