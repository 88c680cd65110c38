"""Long work that judges no claim: extracting, scoring a run, training, and analysing the graph."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.inference.gateway import BudgetSpentError, ModelFailedError
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import Move
from edgeproof.services.runtime.intake import Intake
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.leases import fail, pause
from edgeproof.services.runtime.project import Project

Task = Callable[[Project, work.Lease], None]


def begin(project: Project, kind: str, options: Mapping[str, object], inputs: Sequence[str] = ()) -> models.Job:
    """Start a job that has one task, which will be given these options."""
    with Intake(project, kind) as intake:
        if inputs:
            intake.given(inputs)
        intake.batch({"kind": kind, "lane": "task", "rows": 1, "payload": json.dumps(options)})
    return report(project, intake.id)


def single(do: Callable[[Project, str, Any], None]) -> Task:
    """Return a task that calls `do` with the job's id and the options that `begin` was given.

    If it refuses its input, the job fails with that reason. It is not kept among the failed work, since no retry
    would change the input.
    """

    def task(project: Project, lease: work.Lease) -> None:
        batch = lease.batch
        loaded = 1
        try:
            do(project, batch.job, json.loads(batch.payload))
        except InputError as error:
            loaded = 0
            jobs.update(project.graph, batch.job, {"state": "failed", "error": str(error)})
        work.finish(project.graph, lease.token, [Move(batch.id, None, {"loaded": loaded, "payload": None})])

    return task


def run(task: Task, project: Project, lease: work.Lease) -> None:
    """Run a leased task. Bad input or a failed model ends it as failed, and a spent budget pauses it."""
    try:
        task(project, lease)
    except (ModelFailedError, InputError) as error:  # Trying again at once would not help.
        fail(project, lease, str(error))
    except BudgetSpentError as error:
        pause(project, lease, str(error))
