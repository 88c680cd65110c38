"""Pausing and resuming validation."""

from contextlib import suppress

import redis

from edgeproof.graph import values
from edgeproof.services.health.heartbeats import JUDGING
from edgeproof.services.runtime.project import Project


def set_paused(project: Project, paused: bool) -> None:
    values.put(project.graph, "paused", paused)
    with suppress(redis.RedisError):  # Work that waited through a pause has not stalled.
        project.redis.zrem(f"{project.name}.moved", *JUDGING)
