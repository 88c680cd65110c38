"""Finding new edges by their ids, at a cost that does not grow with the graph."""

import time
from collections import deque
from collections.abc import Collection, Sequence

from edgeproof.graph.database import Runner
from edgeproof.graph.watch import user_edges
from edgeproof.graph.watch.registry import Watch
from edgeproof.graph.watch.user_edges import SCATTERED_IDS

BEHIND, AHEAD = 500, 2000
"""How far the probe looks around an id, since transactions commit ids out of order and leave gaps."""
SLOW_COMMIT = 30
"""The seconds for which a transaction may hold an id uncommitted, and its edge still be found without a scan."""
WIDEST = 100_000
"""The most ids that are looked at for such an edge. Beyond that, a scan of its type is likely to be as quick."""


class IdProbe:
    """Follows the highest relationship id. It finds nothing in a database whose ids are no serial numbers."""

    def __init__(self, graph: Runner) -> None:
        self._graph = graph
        self.highest = user_edges.highest_id(graph)
        self._lately = deque([(time.monotonic(), self.highest)])
        self._reused: int | None = None

    @property
    def blind(self) -> bool:
        """Whether the ids have turned out to be no serial numbers."""
        return self.highest >= SCATTERED_IDS

    def ahead(self, watches: Sequence[Watch]) -> list[tuple[str, int]]:
        """Return the type and id of each unmarked edge near or above the highest id seen, and move that id up."""
        found: list[tuple[str, int]] = []
        self._lately.append((time.monotonic(), self.highest))
        while self._lately[0][0] < time.monotonic() - SLOW_COMMIT and len(self._lately) > 1:
            self._lately.popleft()
        low = self.highest - BEHIND
        while not self.blind:
            top, unseen = user_edges.probe(self._graph, watches, low, self.highest + AHEAD)
            found += unseen
            at_the_end = top is None or top <= self.highest + AHEAD // 2
            self.highest = max(self.highest, -1 if top is None else top)
            if at_the_end:
                break
            low = self.highest + 1
        return found

    def behind(self, watch: Watch) -> set[int]:
        """Return the unmarked edges among the ids that were passed lately, and around the last id that was reused.

        Thousands of other relationships, such as those of our provenance, may be written while one edge waits for
        its commit. When they are deleted, Neo4j hands their ids out again in runs.
        """
        if self.blind:
            return set()
        ranges = [(max(self._lately[0][1] - BEHIND, self.highest - WIDEST), self.highest)]
        if self._reused is not None:
            ranges.append((self._reused - BEHIND, self._reused + AHEAD))
        return {edge for low, high in ranges for _, edge in user_edges.probe(self._graph, [watch], low, high)[1]}

    def learn(self, edges: Collection[int]) -> None:
        """Take note of new edges that `ahead` missed, so that those written after them are found."""
        if edges:
            self._reused, self.highest = min(edges), max(self.highest, *edges)
