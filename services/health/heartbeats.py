"""What each worker tells Redis about itself, and reading that back."""

import json
import os
import socket
from dataclasses import dataclass

from edgeproof.client import models
from edgeproof.graph.records.work import IO_LANES, MODEL_LANES
from edgeproof.services.runtime import leases
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import states

ROLES = ("model", "io", "sweeper")
SILENCE_ALLOWED = 10
REMEMBERED = 3600
"""Seconds for which a process that has fallen silent is listed, unless another has taken its place."""
LANES = (*MODEL_LANES, *IO_LANES)
JUDGING = (*MODEL_LANES, "consult")
"""The lanes in which claims wait for a verdict, and which a pause stops."""


def _now(project: Project) -> float:
    """Return the time by Redis's clock, which is the one that all machines share."""
    seconds, microseconds = project.redis.time()
    return float(seconds + microseconds / 1e6)


def beat(project: Project, role: str, look_age: float | None = None) -> None:
    """Record in Redis that this process is alive, what it has in hand, and when it last moved each lane.

    `look_age` is the seconds since its watcher last looked for new edges, if it has one.
    """
    now, name, held = _now(project), f"{socket.gethostname()}:{os.getpid()}", leases.held()
    doing = [{"what": one.what, "seconds": round(one.seconds, 1)} for one in held]
    waited = max((one.waited for one in held if one.lease and one.lease.lane in JUDGING), default=0)
    record = {"role": role, "heard": now, "doing": doing, "waited": waited, "look_age": look_age}
    batch, moved = project.redis.pipeline(), f"{project.name}.moved"
    batch.hset(f"{project.name}.processes", name, json.dumps(record))
    batch.zadd(moved, dict.fromkeys(LANES, now), nx=True)
    if lately := {lane: now - age for lane, age in leases.since_moved().items() if age < SILENCE_ALLOWED}:
        batch.zadd(moved, lately)
    batch.execute()


@dataclass(frozen=True)
class Heartbeats:
    """What Redis knows of the workers."""

    processes: list[models.Process]
    still: dict[str, float]
    """By lane, the seconds since any of its work was taken or finished."""
    waited: float
    """Since the oldest claim that is in hand fell due."""
    in_step: dict[str, float]
    look_age: float | None
    """Seconds since any watcher last looked for new edges, or None if no sweeper has been heard."""

    @property
    def alive(self) -> dict[str, int]:
        return {role: sum(one.role == role and one.alive for one in self.processes) for role in ROLES}


def heartbeats(project: Project) -> Heartbeats:
    key, processes, waited = f"{project.name}.processes", [], 0.0
    records, looks = project.redis.hgetall(key), []
    moved, now = project.times("moved"), _now(project)
    for name, text in sorted(records.items()):
        record = json.loads(text)
        silent = max(0.0, now - record["heard"])
        if silent > REMEMBERED:
            project.redis.hdel(key, name)
            continue
        alive = silent <= SILENCE_ALLOWED
        waited = max(waited, record["waited"] * alive)
        if record.get("look_age") is not None:
            looks.append(record["look_age"] + silent)
        fields = {"role": record["role"], "doing": record["doing"], "silent_seconds": round(silent, 1)}
        processes.append(models.Process(name=os.fsdecode(name), alive=alive, **fields))
    filled = {one.role for one in processes if one.alive}
    processes = sorted((one for one in processes if one.alive or one.role not in filled), key=lambda one: one.role)
    still = {lane: now - at for lane, at in moved.items()}
    return Heartbeats(processes, still, waited, states.in_step(project), min(looks, default=None))
