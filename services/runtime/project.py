"""One project: its settings and its connections."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import redis

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.schema import Schema
from edgeproof.core.judges.calibration import Calibration
from edgeproof.graph import snapshots, values
from edgeproof.graph.database import WANTED, Database
from edgeproof.graph.migrations import migrate
from edgeproof.graph.records.work import Lane
from edgeproof.services.settings import Settings

_parse_schema = lru_cache(maxsize=2)(Schema.model_validate_json)


@dataclass
class Project:
    settings: Settings
    graph: Database
    watched: Database
    """Where the watched edges are. It is `graph` unless another database is set."""
    redis: redis.Redis
    name: str
    """Prefixes everything in Redis, so that projects can share a server."""
    wake: Callable[[Lane], None] = lambda lane: None
    """Tells a worker that a lane has work. If the message is lost, the sweep sends another."""

    caller: str | None = None
    """Who sent the request that is being served. The jobs that it starts record the name."""

    def schema(self) -> Schema:
        return _parse_schema(values.get(self.graph, "schema", "{}"))

    def calibrations(self) -> dict[str, Calibration]:
        """Return the calibrations that were fitted in this project, by method."""
        return {name: Calibration(**fit) for name, fit in values.get(self.graph, "calibrations", {}).items()}

    def times(self, name: str) -> dict[str, float]:
        """Return the members of one of the project's sorted sets in Redis, each with its time."""
        found: Any = self.redis.zrange(f"{self.name}.{name}", 0, -1, withscores=True)
        return {member.decode(): at for member, at in found}

    def paused(self) -> bool:
        return bool(values.get(self.graph, "paused"))


@contextmanager
def only_while(check: Callable[[], None]) -> Iterator[None]:
    """Have `check` called before each transaction and batch of scores in this context. It raises to drop the work."""
    token = WANTED.set(check)
    try:
        yield
    finally:
        WANTED.reset(token)


def open_project(settings: Settings) -> Project:
    """Connect to the project's servers, and bring its database to the current format."""
    if not settings.neo4j_uri or not settings.redis_url:
        raise InputError("Set NEO4J_URI, NEO4J_PASSWORD and REDIS_URL to the servers that the project uses.")
    login = settings.neo4j_uri, settings.neo4j_username, settings.neo4j_password.get_secret_value()
    watched = graph = Database(*login, settings.neo4j_database)
    migrate(graph)
    snapshots.make_possible(graph)
    if settings.watch_uri:
        login = settings.watch_uri, settings.watch_username, settings.watch_password.get_secret_value()
    if settings.watch_uri or settings.watch_database:
        watched = Database(*login, settings.watch_database)
    broker = redis.Redis.from_url(settings.redis_url.get_secret_value(), socket_timeout=5, socket_connect_timeout=5)
    return Project(settings, graph, watched, broker, f"edgeproof.{values.get(graph, 'project', '')[:12]}")
