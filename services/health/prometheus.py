"""The Prometheus metrics."""

from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.graph import values
from edgeproof.graph.claims import lookup
from edgeproof.services.health.deadlines import ANSWER_SECONDS, Deadline
from edgeproof.services.health.heartbeats import Heartbeats, heartbeats
from edgeproof.services.health.readiness import Backlog, backlog, look_age, problems_in
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import states

T = TypeVar("T")


def _gauge(name: str, text: str, label: str, samples: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"edgeproof_{name}", text, labels=[label])
    for value, sample in samples.items():
        family.add_metric([value], sample)
    return family


def _of_workers(heard: Heartbeats) -> Iterator[Metric]:
    yield _gauge("workers", "Processes heard from lately.", "role", heard.alive)
    text = "How long a process has had each kind of work in hand."
    family = GaugeMetricFamily("edgeproof_working_seconds", text, labels=["role", "process", "what"])
    for process in (one for one in heard.processes if one.alive):
        longest = {one.what: one.seconds for one in sorted(process.doing, key=lambda one: one.seconds)}
        for what, seconds in (longest or {"idle": 0.0}).items():
            family.add_metric([process.role, process.name, what], seconds)
    yield family


def _of_queue(stored: Backlog, heard: Heartbeats | None) -> Iterator[Metric]:
    lanes, watches = stored.depths, states.freshened(stored.watches, heard.in_step if heard else {})
    sweeps = {one.type: one.sweep_age for one in watches if one.sweep_age is not None}
    yield _gauge("queue_depth", "Work waiting or in hand.", "lane", {r.lane: r.waiting for r in lanes})
    yield _gauge("queue_lag_seconds", "How long the oldest work has been due.", "lane", {r.lane: r.lag for r in lanes})
    yield _gauge("sweep_age_seconds", "Time since every edge was last known to be in step.", "type", sweeps)
    if heard and (age := look_age(stored.watched_for, heard)) is not None:
        yield GaugeMetricFamily("edgeproof_look_age_seconds", "Time since the watcher last looked for new edges.", age)
    yield GaugeMetricFamily("edgeproof_paused", "Whether validation is paused.", stored.paused)
    text = "How long the oldest claim has waited for its verdict."
    yield GaugeMetricFamily("edgeproof_oldest_claim_seconds", text, stored.oldest_claim(heard))


def _of_totals(project: Project) -> list[Metric]:
    usage = values.get(project.graph, "usage", {})
    tokens = CounterMetricFamily("edgeproof_llm_tokens", "Chat model tokens.", labels=["direction"])
    for direction in ("input", "output"):
        tokens.add_metric([direction], usage.get(f"{direction}_tokens", 0))
    return [_gauge("claims", "Claims by verdict.", "verdict", lookup.count_by_verdict(project.graph)), tokens]


def _or_none(answer: Callable[[], T]) -> T | None:
    try:
        return answer()
    except UnavailableError:
        return None


class _Metrics(Collector):
    """The Prometheus metrics. They are read at each scrape, so any API process reports them all.

    Those of a server that does not answer are left out.
    """

    def __init__(self, project: Project) -> None:
        self._project = project

    def collect(self) -> Iterator[Metric]:
        project, deadline = self._project, Deadline(ANSWER_SECONDS)
        from_redis = deadline.ask("Redis", lambda: heartbeats(project))
        from_graph = deadline.ask("Neo4j", lambda: backlog(project))
        totals = deadline.ask("Neo4j", lambda: _of_totals(project))
        heard, stored = _or_none(from_redis), _or_none(from_graph)
        yield _gauge("up", "Whether the server answered.", "server", {"neo4j": bool(stored), "redis": bool(heard)})
        ready = bool(stored and heard and not problems_in(project, stored, heard))
        yield GaugeMetricFamily("edgeproof_ready", "Whether `status` says ready.", ready)
        yield from _of_workers(heard) if heard else ()
        yield from _of_queue(stored, heard) if stored else ()
        yield from _or_none(totals) or ()


def metrics(project: Project) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Metrics(project))
    return generate_latest(registry)
