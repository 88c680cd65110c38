"""Noticing changes to watched edges, by polling: Neo4j Community has no change feed."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from edgeproof.graph.records.work import Lane
from edgeproof.graph.watch import registry, user_edges
from edgeproof.graph.watch.registry import ALL_TYPES, Watch, WatchRecord
from edgeproof.graph.watch.user_edges import Edge, WatchedType
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import graph_text
from edgeproof.services.watch.arrivals import Arrivals
from edgeproof.services.watch.edge_claims import BATCH, edges_of, own_names, read_again, take_up, withdraw
from edgeproof.services.watch.probe import IdProbe
from edgeproof.services.watch.registration import states_claims, survey
from edgeproof.services.watch.states import clash, note_in_step, wait_after

LIVE_AT_MOST = 100
"""More changes than this at once are an import, and must not hold up single writes."""
FORGET_AFTER = 5
"""Seconds without a tick, as while nothing is watched, after which the counts and ids that it knew are out of date."""
CHECK_ALL_EVERY = 10
"""Edges created during a sweep can hide as many deletes, so every tenth sweep checks for those."""
IDLE_WAITS = 100
"""A database that seems unchanged is swept all the same after this many of the usual waits."""
Version = tuple[frozenset[str], ...]


class Watcher:
    """Finds changed edges. `tick` finds new ones quickly at any size of graph, `follow_chunks` finds new text, and
    `sweep` finds all other changes.

    None reads an edge while nothing has been written to the databases.
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._probe: IdProbe | None = None
        self._counts: dict[str, int] = {}
        self._unexplained: dict[str, int] = defaultdict(int)
        self._since: dict[str, Any] = {}
        self._passed_over: set[int] = set()
        self._probed = self._ticked = 0.0
        self._looked = time.monotonic()
        self._started: dict[str, float | None] = {}
        self._next_sweep: dict[Watch, float] = {}
        self._next_text: dict[str, float] = {}
        self._arrivals: dict[str, Arrivals] = {}
        self._next_asked: dict[str, float] = {}
        """When to look again at each type that `--all` passed over, since that can take a scan."""
        self._seconds: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
        """By type, how long its last two sweeps took. The quicker sets the wait, since either may have been held up."""
        self._swept: set[str] = set()
        self._sweeps: dict[str, int] = defaultdict(int)
        self._active: list[WatchRecord] = []
        self._version: Version = ()
        """As the last tick found it."""
        self._handled: dict[object, tuple[Version, float]] = {}
        """For each step, the version before its last whole run, and until when that spares it another."""

    def _is_handled(self, step: object, version: Version) -> bool:
        known, until = self._handled.get(step, ((), 0))
        return known == version and time.monotonic() < until

    def _note_handled(self, step: object, version: Version, wait: float = 1) -> None:
        self._handled[step] = version, time.monotonic() + IDLE_WAITS * wait

    def _take_up(self, watch: Watch, ids: Sequence[int], lane: Lane) -> list[Edge]:
        """Take up edges in batches. Return those that were left alone because they use our property names."""
        if ids and watch.documents and lane == "live":  # An import's text is stored before its sweep.
            graph_text.store_linked(self._project, watch.documents, ids)
        read = []
        for start in range(0, len(ids), BATCH):
            if start and watch.type not in registry.active(self._project.graph):
                break
            read += [e for e in take_up(self._project, watch, ids[start : start + BATCH], lane) if e.foreign]
        return read

    def look_age(self) -> float:
        """Return the seconds since a tick last ran to its end, or since the watcher was made."""
        return time.monotonic() - self._looked

    def tick(self) -> None:
        """Take up the edges that were created, or whose timestamp rose, since the last tick."""
        self._look()
        self._looked = time.monotonic()

    def _look(self) -> None:
        project = self._project
        self._version = version = tuple(one.version() for one in dict.fromkeys((project.graph, project.watched)))
        if self._is_handled("tick", version):
            self._ticked = time.monotonic()
            return
        active = {t: watch for t, watch in registry.active(project.graph).items() if t != ALL_TYPES}
        if not active or time.monotonic() - self._ticked > FORGET_AFTER:
            self._probe, self._counts, self._passed_over = None, {}, set()
        if not active:
            self._note_handled("tick", version)
            return
        counts = {type_: WatchedType(project.watched, watch).count() for type_, watch in active.items()}
        probe = self._probe = self._probe or IdProbe(project.watched)
        found: dict[str, list[int]] = defaultdict(list)
        # A delete and a create leave the counts as they were, so there is a probe each second anyway.
        if probing := counts != self._counts or time.monotonic() - self._probed > 1:
            self._probed, highest = time.monotonic(), probe.highest
            for type_, edge in probe.ahead(list(active.values())):
                # Skip edges up to the highest id seen until this type's first sweep ends. The sweep will reach them.
                if edge not in self._passed_over and (type_ in self._swept or edge > highest):
                    found[type_].append(edge)
        for type_, watch in active.items():
            edges, new = WatchedType(project.watched, watch), found[type_]
            if watch.timestamp:
                self._follow_timestamps(edges)
            grown = counts[type_] - self._counts.get(type_, counts[type_])
            # Edges that commit between the count and the probe are found a tick before they are counted.
            self._unexplained[type_] = missing = grown - len(new) + min(self._unexplained[type_], 0) * (grown > 0)
            if grown < 0 or len(new) > LIVE_AT_MOST or missing > LIVE_AT_MOST:
                self._next_sweep[watch] = 0
            elif missing > 0 and type_ in self._swept:
                new = sorted({*new, *self._look_further(probe, edges, {*new, *self._passed_over}, missing)})
            new = new if len(new) <= LIVE_AT_MOST else new[-4:]
            self._passed_over.update(edge.id for edge in self._take_up(watch, new, "live"))
        self._counts, self._ticked = counts, time.monotonic()
        if probing:
            self._note_handled("tick", version)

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
            self._take_up(
                edges.watch, [edge for edge, _ in changed], "live" if len(changed) <= LIVE_AT_MOST else "bulk"
            )
            self._since[type_] = changed[-1][1]

    def follow_chunks(self) -> None:
        """Store the chunks that were created since the last call, and have the edges that they reach judged again."""
        version, places = self._version, {one.watch.documents for one in self._active if one.watch.documents}
        self._arrivals = {place: self._arrivals.get(place) or Arrivals(self._project, place) for place in places}
        for place, arrivals in self._arrivals.items():
            if not self._is_handled(("arrivals", place), version) and arrivals.look():
                self._note_handled(("arrivals", place), version)

    def sweep(self) -> None:
        """Sweep each type whose turn has come, unless nothing has been written since its last sweep began."""
        project, version = self._project, self._version
        if not self._is_handled("list", version) and self._list_watches():
            self._note_handled("list", version)
        active = [one.watch for one in self._active]
        self._follow_text(active, version)
        for record in self._active:
            watch = record.watch
            due = time.monotonic() >= self._next_sweep.get(watch, 0) and not self._is_handled(watch, version)
            if due or watch.type not in self._swept:
                self._next_sweep[watch] = float("inf")
                try:
                    self._seconds[watch.type] = self._seconds[watch.type][1], self._sweep(record)
                finally:
                    round_ = sum(min(self._seconds[one.type]) for one in active)
                    period = wait_after(project, round_)
                    self._next_sweep[watch] = min(self._next_sweep[watch], time.monotonic() + period)
                self._note_handled(watch, version, period)
                note_in_step(project, [watch.type])
        if time.monotonic() - self._ticked < FORGET_AFTER:
            note_in_step(project, (watch.type for watch in active if self._is_handled(watch, self._version)))

    def _list_watches(self) -> bool:
        """Read what is watched, and start watching any new type if all are. Return False if some type was put off."""
        project, put_off = self._project, False
        known = registry.every(project.graph)
        if ALL_TYPES in known and known[ALL_TYPES].active:
            for type_ in set(user_edges.relationship_types(project.watched)) - known.keys():
                if (asked := time.monotonic()) < self._next_asked.get(type_, 0):
                    put_off = True
                elif states_claims(project, watch := replace(known[ALL_TYPES].watch, type=type_)):
                    registry.save(project.graph, watch)
                else:
                    self._next_asked[type_] = time.monotonic() + wait_after(project, time.monotonic() - asked)
        self._active = [one for type_, one in known.items() if one.active and type_ != ALL_TYPES]
        # A watch that was stopped and started again since the last call begins afresh.
        started = {one.watch.type: one.started_at for one in self._active}
        self._swept &= {type_ for type_, _ in started.items() & self._started.items()}
        self._started = started
        return not put_off

    def _follow_text(self, active: Sequence[Watch], version: Version) -> None:
        """Bring our copies of the graph's text in step when their turn has come, and before any import is judged."""
        for place in {watch.documents for watch in active if watch.documents}:
            readers = [watch for watch in active if watch.documents == place]
            first = any(one.type not in self._swept for one in readers)
            due = time.monotonic() >= self._next_text.get(place, 0) or not all(map(self._next_sweep.get, readers))
            if first or (due and not self._is_handled(("text", place), version)):
                wait = wait_after(self._project, graph_text.keep_in_step(self._project, place))
                self._next_text[place] = time.monotonic() + wait
                self._note_handled(("text", place), version, wait)

    def _sweep(self, record: WatchRecord) -> float:
        """Scan one type for edits and deletes, act on them, and return the seconds that the scan took."""
        read_again(self._project, record)
        project, watch, started = self._project, record.watch, time.monotonic()
        edges = edges_of(project, watch, project.schema())
        recorded = registry.count_links(project.graph, watch.type)
        theirs = set(own_names(project, watch))
        swept = edges.sweep(without_effects=bool(theirs))
        stamped, stale = swept.stamped, swept.stale
        if swept.own_names - theirs:
            registry.record_own_names(project.graph, watch.type, theirs | swept.own_names)
        # Edges that are created during the sweep can hide as many deletes, so now and then all are checked.
        self._sweeps[watch.type] += 1
        deleted = recorded > stamped or (recorded < stamped and self._sweeps[watch.type] % CHECK_ALL_EVERY == 0)
        seconds = time.monotonic() - started
        foreign = self._take_up(watch, stale, "live" if len(stale) <= LIVE_AT_MOST else "bulk")
        for page in registry.links(project.graph, watch.type) if deleted else ():
            existing = edges.existing(link.edge for link in page)
            withdraw(project, [link.id for link in page if link.edge not in existing])
        error = clash(watch, {watch.prefix + name for edge in foreign for name in edge.written}) if foreign else None
        surveyed, count, before = survey(project, watch), edges.count(), record.sweep_seconds or 0
        same = (count, error, *surveyed) == (record.edges, record.error, record.scattered_ids, record.has_text)
        # A record is a write, which calls for another sweep. So one is made only if it says something new.
        if not same or watch.type not in self._swept or abs(seconds - before) > max(0.1, before / 2):
            registry.record_survey(project.graph, watch.type, *surveyed)
            registry.record_sweep(project.graph, watch.type, seconds, count, error)
        self._swept.add(watch.type)
        return seconds
