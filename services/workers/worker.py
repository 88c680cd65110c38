"""The two Celery workers. `model` holds the judge and the network, and `io` does everything that waits on others."""

import logging
import os
import threading
import warnings
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.graph.queue.work import Lease
from edgeproof.graph.records.work import IO_LANES, MODEL_LANES, Lane
from edgeproof.services.health import heartbeats
from edgeproof.services.runtime.leases import run_leased
from edgeproof.services.runtime.memory import collect_seldom
from edgeproof.services.runtime.project import Project
from edgeproof.services.workers.bounds import Watchdog
from edgeproof.services.workers.broker import TASK, queue
from edgeproof.services.workers.loops import every

log = logging.getLogger(__name__)
RENEWAL_SECONDS = 3600
"""Between looks for readings by an earlier reader. The first look, at the start, usually finds them all."""


def _serve(
    project: Project, app: Any, role: str, lanes: Sequence[str], step: Callable[[Lane], bool], threads: int
) -> None:
    """Run a Celery worker that calls `step` on each message, and wakes itself again while a lane has work."""

    def work(lane: Lane) -> None:
        try:
            if step(lane):
                project.wake(lane)
        except UnavailableError as error:
            log.warning("%s", error)

    app.task(name=TASK)(work)
    collect_seldom()
    warnings.filterwarnings("ignore", category=SecurityWarning)  # About pickle, which is not accepted.
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Keeps Celery from replacing ours.
    signals.worker_ready.connect(lambda **_: every(1, lambda: heartbeats.beat(project, role)), weak=False)
    every(0.5, Watchdog(project).check)
    app.Worker(
        hostname=f"{role}-{os.getpid()}@%h",
        queues=[queue(project, lane) for lane in lanes],
        pool="threads" if threads > 1 else "solo",
        concurrency=threads,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    ).start()


def run_model_worker(project: Project, app: Any) -> None:
    from edgeproof.core.judges.grounding.model import GroundingModel
    from edgeproof.services.validate.scheduling.lanes import BEHIND_LIVE, ModelLanes

    model = GroundingModel()
    model.load()
    with closing(ModelLanes(project, model)) as lanes:
        for lane in BEHIND_LIVE:
            every(0, partial(lanes.serve, lane))
        _serve(project, app, "model", MODEL_LANES, lanes.step, 1)


def run_io_worker(project: Project, app: Any) -> None:
    from edgeproof.services.entities import merging, resolution
    from edgeproof.services.extract import carrying, extraction
    from edgeproof.services.ingest import reloading
    from edgeproof.services.ingest.loading import load
    from edgeproof.services.protocols import running, searches
    from edgeproof.services.rank import graph_analysis, training
    from edgeproof.services.read import reading, renewal
    from edgeproof.services.review import reference_scores
    from edgeproof.services.runtime import tasks
    from edgeproof.services.validate.consulting import consult_outside
    from edgeproof.services.validate.upgrade import upgrade
    from edgeproof.services.watch.edge_claims import copy_verdicts

    kinds = {
        "extract": extraction.extract,
        "carry": carrying.carry,
        "read": reading.read,
        running.RUN: running.work_out,
        "renew": renewal.renew,
        "score": tasks.single(reference_scores.score),
        "train": tasks.single(training.train),
        "analyse": tasks.single(graph_analysis.analyse),
        "resolve": tasks.single(resolution.resolve),
        "unload": tasks.single(reloading.undo),
        searches.KIND: tasks.single(searches.search),
        "upgrade": tasks.single(upgrade),
    }

    def do_task(_: Project, lease: Lease) -> None:
        tasks.run(kinds[lease.batch.kind], project, lease)

    def do_load(_: Project, lease: Lease) -> None:
        {"names": merging.merge_job_names, "to_read": extraction.begin_on_added}.get(lease.batch.kind, load)(
            project, lease
        )

    # Each lane has threads of its own, so slow chat models never hold up loading or copying.
    threads: dict[Lane, int] = {"copy": 2, "load": 2, "consult": project.settings.llm_concurrency}
    # The local model answers one request at a time, and the others would time out.
    threads["task"] = project.settings.llm_concurrency if project.settings.llm else 1
    free = {lane: threading.Semaphore(count) for lane, count in threads.items()}
    steps = {"copy": (250, copy_verdicts), "load": (1, do_load), "consult": (1, consult_outside), "task": (1, do_task)}

    def step(lane: Lane) -> bool:
        if (lane == "consult" and project.paused()) or not free[lane].acquire(blocking=False):
            return False
        try:
            return run_leased(project, lane, *steps[lane])
        finally:
            free[lane].release()

    every(RENEWAL_SECONDS, lambda: renewal.begin(project))
    _serve(project, app, "io", IO_LANES, step, sum(threads.values()) + 1)
