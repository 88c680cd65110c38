"""Killing a stack's processes in seeded volleys, each at a moment when work is in flight."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import neo4j
import psutil

from edgeproof.graph.records.work import IO_LANES, MODEL_LANES
from tests.stacks import eventually

VICTIMS = ("model", "redis", "neo4j", "api", "io", "sweeper")
QUICK_TO_START = ("model", "redis", "api", "io", "sweeper")
ONE_NEO4J_IN = 50
"""After a restart Neo4j plans every statement again, which takes as long as dozens of other kills."""
LONGEST_DELAY = 0.4
LONGEST_AIM = 60
"""Seconds after which a victim is killed though it has nothing in flight."""
SPARED_ATTEMPT = 3
"""A worker is left alone while it tries any work for this time. Otherwise long work would be hit for ever."""
PATIENCE = 600
_LANES = {"model": MODEL_LANES, "io": IO_LANES}
_WORK = """UNWIND $lanes AS lane MATCH (w:EdgeproofWork) WHERE w.lane = lane AND w.due IS NOT NULL
RETURN CASE WHEN w.due > timestamp() THEN w.lease END AS lease, max(w.attempts), min(coalesce(w.kind, lane))"""


class Kill(NamedTuple):
    name: str
    in_flight: frozenset[str]
    """The kinds of work that a worker had leased, the API's open calls, or for any other, the work not yet done."""


def volleys(kills, seed):
    """Returns, for each volley, each victim's delay. The first six kills take one of each."""
    rng, found, count, of_neo4j = random.Random(seed), [], 0, 0
    while count < kills:
        names = rng.sample(QUICK_TO_START, rng.randint(3, 5) if found else 5)
        if count >= 5 + of_neo4j * ONE_NEO4J_IN:
            names, of_neo4j = ["neo4j", *names[:2]], of_neo4j + 1
        found.append({name: rng.uniform(0, LONGEST_DELAY) for name in names[: kills - count]})
        count += len(found[-1])
    return found


class Killer:
    """`calls` has the name of each call to the API that is open."""

    def __init__(self, stack, calls):
        self._stack, self._calls, self._lapsing = stack, calls, {None}

    def _leases(self, lanes):
        """Returns the attempt and kind of work by lease, with None for work that waits. Nothing if Neo4j is away."""
        with (
            suppress(neo4j.exceptions.DriverError, neo4j.exceptions.Neo4jError),
            self._stack.driver.session() as session,
        ):
            return {lease: (attempt, kind) for lease, attempt, kind in session.run(_WORK, lanes=lanes)}
        return {}

    def _in_flight(self, name, process):
        if name == "api":
            is_serving = any(one.status == psutil.CONN_LISTEN for one in process.net_connections())
            return self._calls.copy() if is_serving else {}
        if name in _LANES:
            held = {lease: one for lease, one in self._leases(_LANES[name]).items() if lease not in self._lapsing}
            is_spared = any(attempt >= SPARED_ATTEMPT for attempt, _ in held.values())
            return {} if is_spared else {lease: kind for lease, (_, kind) in held.items()}
        return {lease: kind for lease, (_, kind) in self._leases(MODEL_LANES + IO_LANES).items()}

    def _catch(self, name, process, delay):
        """Returns what is in flight after the delay. A victim that is caught so stays frozen, to die with just that."""
        time.sleep(delay)
        if name != "neo4j":
            process.suspend()
        if not (caught := self._in_flight(name, process)):
            process.resume()
        return caught

    def _kill(self, name, delay):
        deadline = time.monotonic() + LONGEST_AIM
        while True:
            process = eventually(lambda: self._stack.home.processes().get(name), PATIENCE)
            with suppress(psutil.NoSuchProcess):  # One that starts while a server is away ends by itself.
                if caught := self._in_flight(name, process):
                    caught, delay = self._catch(name, process, delay), delay / 2  # The work may be shorter.
                if caught or time.monotonic() > deadline:
                    process.kill()
                    break
            time.sleep(0.03)
        if name in _LANES:
            self._lapsing.update(caught)
        eventually(lambda: self._stack.home.processes().get(name) != process, PATIENCE)
        return Kill(name, frozenset(caught.values()))

    def fire(self, volley):
        """Kills each victim of a volley. Neo4j goes last, while the others start again, since aiming needs it."""
        eventually(lambda: self._leases(MODEL_LANES + IO_LANES), PATIENCE)
        others = {name: delay for name, delay in volley.items() if name != "neo4j"}
        with ThreadPoolExecutor(len(VICTIMS)) as pool:
            killed = list(pool.map(self._kill, others, others.values()))
        return killed + [self._kill(name, delay) for name, delay in volley.items() if name not in others]
