"""Finding new watched edges quickly, at any size of graph."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from edgeproof.graph.records.work import Lane
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.registry import ALL_TYPES, Watch
from edgeproof.graph.watch.user_edges import Edge, WatchedType
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import graph_text
from edgeproof.services.watch.edge_claims import BATCH, take_up
from edgeproof.services.watch.polling.board import FORGET_AFTER, Board, Handled
from edgeproof.services.watch.polling.probe import IdProbe

LIVE_AT_MOST = 100
"""More changes than this at once are an import, and must not hold up single writes."""


def take_up_all(project: Project, watch: Watch, ids: Sequence[int]) -> list[Edge]:
    """Take up edges in batches. Return those that were left alone because they use our property names."""
    lane: Lane = "live" if len(ids) <= LIVE_AT_MOST else "bulk"
    if ids and watch.documents and lane == "live":  # An import's text is stored before its sweep.
        graph_text.store_linked(project, watch.documents, ids)
    read = []
    for start in range(0, len(ids), BATCH):
        if start and watch.type not in registry.active(project.graph):
            break
        read += [edge for edge in take_up(project, watch, ids[start : start + BATCH], lane) if edge.foreign]
    return read


class NewEdges:
    """Follows the counts, ids and timestamps of the watched types. Only one thread may use it."""

    def __init__(self, project: Project, board: Board) -> None:
        self._project, self._board, self._handled = project, board, Handled()
        self._probe: IdProbe | None = None
        self._counts: dict[str, int] = {}
        self._unexplained: dict[str, int] = defaultdict(int)
        self._since: dict[str, Any] = {}
        self._passed_over: set[int] = set()
        self._probed = self._ticked = 0.0

    def tick(self) -> None:
        """Take up the edges that were created, or whose timestamp rose, since the last tick."""
        self._look()
        self._board.post_look()

    def _look(self) -> None:
        project = self._project
        version = tuple(one.version() for one in dict.fromkeys((project.graph, project.watched)))
        self._board.post_version(version)
        if self._handled.has("tick", version):
            self._ticked = time.monotonic()
            return
        active = {t: watch for t, watch in registry.active(project.graph).items() if t != ALL_TYPES}
        if not active or time.monotonic() - self._ticked > FORGET_AFTER:
            self._probe, self._counts, self._passed_over = None, {}, set()
        if not active:
            self._handled.note("tick", version)
            return
        counts = {type_: WatchedType(project.watched, watch).count() for type_, watch in active.items()}
        probe = self._probe = self._probe or IdProbe(project.watched)
        found: dict[str, list[int]] = defaultdict(list)
        swept = self._board.read().swept
        # A delete and a create leave the counts as they were, so there is a probe each second anyway.
        if probing := counts != self._counts or time.monotonic() - self._probed > 1:
            self._probed, highest = time.monotonic(), probe.highest
            for type_, edge in probe.ahead(list(active.values())):
                # Skip edges up to the highest id seen until this type's first sweep ends. The sweep will reach them.
                if edge not in self._passed_over and (type_ in swept or edge > highest):
                    found[type_].append(edge)
        for type_, watch in active.items():
            edges, new = WatchedType(project.watched, watch), found[type_]
            if watch.timestamp:
                self._follow_timestamps(edges)
            grown = counts[type_] - self._counts.get(type_, counts[type_])
            # Edges that commit between the count and the probe are found a tick before they are counted.
            self._unexplained[type_] = missing = grown - len(new) + min(self._unexplained[type_], 0) * (grown > 0)
            if grown < 0 or len(new) > LIVE_AT_MOST or missing > LIVE_AT_MOST:
                self._board.ask_for_sweep(watch)
            elif missing > 0 and type_ in swept:
                new = sorted({*new, *self._look_further(probe, edges, {*new, *self._passed_over}, missing)})
            new = new if len(new) <= LIVE_AT_MOST else new[-4:]
            self._passed_over.update(edge.id for edge in take_up_all(project, watch, new))
        self._counts, self._ticked = counts, time.monotonic()
        if probing:
            self._handled.note("tick", version)

    def _look_further(self, probe: IdProbe, edges: WatchedType, known: set[int], missing: int) -> list[int]:
        """Return new edges whose ids are not among the highest. The type is scanned only if the probe finds too few."""
        found = sorted(probe.behind(edges.watch) - known)
        # Where every new edge would cost a scan, the timestamp finds them, and the sweep those that lack one.
        if len(found) < missing and not (probe.blind and edges.watch.timestamp):
            found = edges.unseen(LIVE_AT_MOST)
        probe.learn(set(found) - known)
        return found

    def _follow_timestamps(self, edges: WatchedType) -> None:
        type_ = edges.watch.type
        if self._since.get(type_) is None:
            self._since[type_] = edges.latest()
        elif changed := edges.changed_since(self._since[type_], 10 * LIVE_AT_MOST):
            take_up_all(self._project, edges.watch, [edge for edge, _ in changed])
            self._since[type_] = changed[-1][1]
