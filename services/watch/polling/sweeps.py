"""Scanning the watched types and the graph's text for edits, deletes and imports."""

import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from edgeproof.graph.watch import registry, user_edges
from edgeproof.graph.watch.registry import ALL_TYPES, Watch, WatchRecord
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import graph_text
from edgeproof.services.watch.edge_claims import edges_of, own_names, read_again, withdraw
from edgeproof.services.watch.polling.board import FORGET_AFTER, Board, Handled, Version
from edgeproof.services.watch.polling.new_edges import take_up_all
from edgeproof.services.watch.registration import states_claims, survey
from edgeproof.services.watch.states import clash, note_in_step, wait_after

CHECK_ALL_EVERY = 10
"""Edges created during a sweep can hide as many deletes, so every tenth sweep checks for those."""


class Sweeps:
    """Sweeps each watched type in its turn. Only one thread may use it."""

    def __init__(self, project: Project, board: Board) -> None:
        self._project, self._board, self._handled = project, board, Handled()
        self._active: list[WatchRecord] = []
        self._started: dict[str, float | None] = {}
        self._swept: set[str] = set()
        self._sweeps: dict[str, int] = defaultdict(int)
        self._next_sweep: dict[Watch, float] = {}
        self._next_text: dict[str, float] = {}
        self._next_asked: dict[str, float] = {}
        """When to look again at each type that `--all` passed over, since that can take a scan."""
        self._seconds: dict[str, tuple[float, float]] = defaultdict(lambda: (0, 0))
        """By type, how long its last two sweeps took. The quicker sets the wait, since either may have been held up."""

    def sweep(self) -> None:
        """Sweep each type whose turn has come, unless nothing has been written since its last sweep began."""
        project, version = self._project, self._board.read().version
        self._next_sweep |= dict.fromkeys(self._board.take_requests(), 0)
        if not self._handled.has("list", version) and self._list_watches():
            self._handled.note("list", version)
        active = [one.watch for one in self._active]
        self._follow_text(active, version)
        for record in self._active:
            watch = record.watch
            due = time.monotonic() >= self._next_sweep.get(watch, 0) and not self._handled.has(watch, version)
            if due or watch.type not in self._swept:
                try:
                    self._seconds[watch.type] = self._seconds[watch.type][1], self._sweep(record)
                finally:
                    period = wait_after(project, sum(min(self._seconds[one.type]) for one in active))
                    self._next_sweep[watch] = time.monotonic() + period
                self._handled.note(watch, version, period)
                note_in_step(project, [watch.type])
        if self._board.look_age() < FORGET_AFTER:
            version = self._board.read().version
            note_in_step(project, (watch.type for watch in active if self._handled.has(watch, version)))

    def _post(self) -> None:
        places = frozenset(one.watch.documents for one in self._active if one.watch.documents)
        self._board.post_watches(places, frozenset(self._swept))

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
        self._post()
        return not put_off

    def _follow_text(self, active: Sequence[Watch], version: Version) -> None:
        """Bring our copies of the graph's text in step when their turn has come, and before any import is judged."""
        for place in {watch.documents for watch in active if watch.documents}:
            readers = [watch for watch in active if watch.documents == place]
            first = any(one.type not in self._swept for one in readers)
            due = time.monotonic() >= self._next_text.get(place, 0) or not all(map(self._next_sweep.get, readers))
            if first or (due and not self._handled.has(("text", place), version)):
                wait = wait_after(self._project, graph_text.keep_in_step(self._project, place))
                self._next_text[place] = time.monotonic() + wait
                self._handled.note(("text", place), version, wait)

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
        foreign = take_up_all(project, watch, stale)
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
        self._post()
        return seconds
