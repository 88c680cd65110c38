"""Whether the project is being worked on, and how far behind that work is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from edgeproof.client import models
from edgeproof.core.domain.errors import UnavailableError
from edgeproof.graph import documents
from edgeproof.graph.claims import lookup
from edgeproof.graph.queue import jobs, work
from edgeproof.services.health.deadlines import ANSWER_SECONDS, Deadline
from edgeproof.services.health.heartbeats import JUDGING, LANES, SILENCE_ALLOWED, Heartbeats, heartbeats
from edgeproof.services.runtime import leases
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import states

UPGRADING = (
    "An earlier version stored this project. Job {} is judging its claims again under the present rule. "
    "The old verdicts stay in the history."
)


def _missing_workers(heard: Heartbeats) -> list[str]:
    roles = [role for role, count in heard.alive.items() if not count]
    return [f"No worker is running for: {', '.join(roles)}."] * bool(roles)


def look_age(watched_for: float | None, heard: Heartbeats) -> float | None:
    """Return the seconds for which watched types have gone without a look for new edges, or None if that is unknown."""
    return None if watched_for is None or heard.look_age is None else round(min(watched_for, heard.look_age), 1)


def _not_looking(project: Project, watched_for: float | None, heard: Heartbeats) -> list[str]:
    age = look_age(watched_for, heard) or 0
    problem = f"The watcher has not looked for new edges for {age:.0f} s. The sweeper's log may say why."
    return [problem] * (age > max(project.settings.stall_seconds, SILENCE_ALLOWED))


def check_ready(project: Project, watcher: bool = True) -> None:
    """Raise UnavailableError unless Neo4j, Redis and every kind of worker are up, and the watcher has looked lately."""
    deadline = Deadline(ANSWER_SECONDS)
    from_redis = deadline.ask("Redis", lambda: heartbeats(project))
    watched_for, heard = deadline.ask("Neo4j", lambda: states.watched_for(project))(), from_redis()
    if problems := _missing_workers(heard) + _not_looking(project, watched_for, heard) * watcher:
        raise UnavailableError(problems[0])


def stalls(depths: Sequence[work.Depth], still: Mapping[str, float], paused: bool, allowed: float) -> dict[str, float]:
    """Return the lanes whose work has been due for longer than `allowed` with none of it moving, and for how long."""
    seconds = {row.lane: min(row.lag, still.get(row.lane, 0)) for row in depths if row.lane in LANES}
    return {
        lane: stuck
        for lane, stuck in seconds.items()
        if stuck > allowed * leases.patience(lane) and not (paused and lane in JUDGING)
    }


@dataclass(frozen=True)
class Backlog:
    """What Neo4j knows of the work."""

    paused: bool
    depths: list[work.Depth]
    watches: list[models.Watch]
    watched_for: float | None

    def oldest_claim(self, heard: Heartbeats | None) -> float:
        """Return the seconds for which the oldest claim without its verdict has been due, in hand or not."""
        return round(max(heard.waited if heard else 0, *(row.lag for row in self.depths if row.lane in JUDGING)), 1)


def backlog(project: Project) -> Backlog:
    return Backlog(project.paused(), work.depths(project.graph), states.recorded(project), states.watched_for(project))


def problems_in(project: Project, stored: Backlog, heard: Heartbeats) -> list[str]:
    stalled = stalls(stored.depths, heard.still, stored.paused, project.settings.stall_seconds)
    lanes = [f"The {lane} lane has not moved for {s:.0f} s." for lane, s in stalled.items()]
    return _missing_workers(heard) + lanes + _not_looking(project, stored.watched_for, heard)


def status(project: Project, seconds: float = ANSWER_SECONDS) -> models.Status:
    """Return the project's state, or raise UnavailableError if a server has not answered within `seconds`."""
    graph, deadline = project.graph, Deadline(seconds)
    from_redis = deadline.ask("Redis", lambda: heartbeats(project))
    stored, claims, papers, unfinished = deadline.ask(
        "Neo4j", lambda: (backlog(project), lookup.count(graph), documents.count(graph), jobs.unfinished(graph))
    )()
    problems = problems_in(project, stored, heard := from_redis())
    return models.Status(
        ready=not problems,
        problems=problems,
        paused=stored.paused,
        claims=claims,
        documents=papers,
        workers=heard.alive,
        processes=heard.processes,
        waiting={row.lane: row.waiting for row in stored.depths},
        oldest_claim_seconds=stored.oldest_claim(heard),
        watches=states.freshened(stored.watches, heard.in_step),
        look_age=look_age(stored.watched_for, heard),
        upgrade=next((UPGRADING.format(id_) for id_ in unfinished if id_.startswith("upgrade-")), None),
    )
