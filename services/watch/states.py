"""Saying how each watch is doing: what it leaves alone, what may mislead, and how soon it notices a change."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress

import redis

from edgeproof.client import models
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import is_generic
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.registry import Watch, WatchRecord
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import imported

SWEEP_SHARE = 0.1
"""Unless a period is set, sweeps are spaced to take this share of the time."""
SHORTEST_WAIT = 2.0
"""Seconds between sweeps of a small graph that is being written to."""


def wait_after(project: Project, seconds: float) -> float:
    """Return how long to wait after a sweep that took this long."""
    return project.settings.sweep_seconds or max(SHORTEST_WAIT, seconds * (1 / SWEEP_SHARE - 1))


def clash(watch: Watch, names: Iterable[str]) -> str:
    """Say that a type's edges use property names that every verdict needs."""
    return (
        f"Edges of type {watch.type} already use the property {', '.join(sorted(names))}, which we will "
        "not overwrite. Give our properties a prefix: edgeproof watch --prefix ep_"
    )


def notes(record: WatchRecord, schema: Schema) -> list[str]:
    """Return the warnings about a watch, as whole sentences."""
    watch, found = record.watch, []
    if is_generic(watch.type) and not (watch.predicate or watch.claim or schema.predicate(watch.type).phrase):
        found.append(
            f"The type {watch.type} does not say what an edge claims, so any two entities that a text connects may "
            "pass. Name the property that says it, with --predicate or --claim."
        )
    if record.own_names:
        found.append(
            f"Edges of type {watch.type} have their own {', '.join(record.own_names)}, so we leave "
            f"{watch.prefix}effect_* and {watch.prefix}evidence_participants alone on this type. To get those too, "
            "remove the watch and start it again with --prefix."
        )
    if not record.has_text:
        found.append(f"The graph has no text in {watch.documents} yet. Labels and properties are case-sensitive.")
    return found


def latency(scattered_ids: bool, period: float | None) -> str:
    """Say how soon changes are noticed. `period` is the seconds from one sweep to the next, if that is known."""
    new = "A new edge is noticed in about 0.25 s."
    if scattered_ids:
        new = (
            "This database does not number its relationships in order, so a new edge is noticed by a scan of its "
            "type, which takes longer as the type grows. --timestamp with an index avoids the scan."
        )
    sweep = "by the next sweep" if period is None else f"within about {period:.0f} s"
    return f"{new} Edits and deletes are noticed {sweep}."


def note_in_step(project: Project, types: Iterable[str]) -> None:
    """Note that these types are as their last sweeps found them. Writing that to Neo4j would call for another."""
    if now := dict.fromkeys(types, time.time()):
        with suppress(redis.RedisError):
            project.redis.zadd(f"{project.name}.in_step", now)


def in_step(project: Project) -> dict[str, float]:
    """Return, by type, when `note_in_step` last named it."""
    return project.times("in_step")


def freshened(watches: list[models.Watch], noted: Mapping[str, float]) -> list[models.Watch]:
    """Return the watches with each sweep's age counted from when its type was last known to be in step."""
    for watch in watches:
        if watch.sweep_age is not None and watch.type in noted:
            watch.sweep_age = min(watch.sweep_age, round(time.time() - noted[watch.type], 1))
    return watches


def watched_for(project: Project) -> float | None:
    """Return the seconds since the oldest active watch started, or None if nothing is watched."""
    started = [one.started_at or 0 for one in registry.every(project.graph).values() if one.active]
    return max(0, time.time() - min(started)) if started else None


def listed(project: Project) -> list[models.Watch]:
    """Return every watch, with what its last sweep found."""
    watches = recorded(project)
    with suppress(redis.RedisError):
        return freshened(watches, in_step(project))
    return watches


def recorded(project: Project) -> list[models.Watch]:
    """Return every watch as Neo4j alone knows it."""
    if not (records := registry.every(project.graph)):
        return []
    schema, not_given_back = project.schema(), imported.notes(project.graph)
    scans = [one.sweep_seconds for one in records.values() if one.active and one.sweep_seconds is not None]
    period = sum(scans) + wait_after(project, sum(scans)) if scans else None
    return [
        models.Watch(
            type=type_,
            active=one.active,
            edges=one.edges,
            sweep_age=None if one.swept_at is None else round(time.time() - one.swept_at, 1),
            sweep_seconds=one.sweep_seconds,
            error=one.error,
            latency=latency(one.scattered_ids, period) if one.active else None,
            notes=[*notes(one, schema), *filter(None, [not_given_back.get(type_)])],
        )
        for type_, one in records.items()
    ]
