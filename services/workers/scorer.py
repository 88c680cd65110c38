"""The process that answers readers' requests for scores and explanations.

Each model worker forks one, which shares its PyTorch and runs at a lower priority.
So no question is ever ahead of a verdict.
"""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import redis

from edgeproof.core.domain.errors import EdgeproofError, UnavailableError
from edgeproof.services.health import heartbeats
from edgeproof.services.runtime.leases import in_hand
from edgeproof.services.runtime.project import Project, open_project
from edgeproof.services.settings import Settings
from edgeproof.services.workers.bounds import own_memory
from edgeproof.services.workers.questions import FAILED, LAPSES_AFTER, LOOK_SECONDS

log = logging.getLogger(__name__)
NICENESS = 5


def bounded(work: Callable[[], str], wanted: Callable[[], bool], megabytes: int) -> str:
    """Return what `work` returns, from a process that is killed once it is not wanted or takes too much memory."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    most = own_memory(os.getpid()) + (megabytes << 20)
    if not (pid := os.fork()):
        try:
            ours.close()
            theirs.send(work())
        except Exception:
            log.exception("scoring failed")
        finally:
            os._exit(0)
    theirs.close()
    try:
        while not ours.poll(LOOK_SECONDS):
            if not wanted():
                raise UnavailableError("Nobody waits for these scores any more.")
            if own_memory(pid) > most:
                raise UnavailableError(f"Scoring took more than {megabytes} MB, which is EDGEPROOF_WORK_MEMORY_MB.")
        return str(ours.recv())
    except EOFError:
        raise UnavailableError("Scoring failed. The model worker's log has the details.") from None
    finally:
        ours.close()
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _answer_next(project: Project, prepare: Callable[[Project, str], Callable[[], str]]) -> None:
    """Answer the oldest question, if one comes within a second."""
    server = project.redis
    heartbeats.beat(project, "scorer")
    if not (found := server.blpop([f"{project.name}.asked"], 1)):
        return
    if not (question := server.get(key := bytes(found[1]).decode())):  # type: ignore[arg-type]
        return

    def wanted() -> bool:
        heartbeats.beat(project, "scorer")
        return bool(server.exists(key))

    try:
        with in_hand("scoring for a reader"):
            work = prepare(project, bytes(question).decode())  # type: ignore[arg-type]
            answer = bounded(work, wanted, project.settings.work_memory_mb)
    except EdgeproofError as error:
        log.warning("%s", error)
        answer = f"{FAILED}{error}"
    server.rpush(f"{key}.answer", answer)
    server.expire(f"{key}.answer", LAPSES_AFTER)


def _serve(settings: Settings, worker: int, prepare: Callable[[Project, str], Callable[[], str]]) -> None:
    project = open_project(settings)
    os.nice(NICENESS)
    while os.getppid() == worker:
        try:
            _answer_next(project, prepare)
        except redis.RedisError:  # The worker logs it.
            time.sleep(1)


def start_scorer(settings: Settings) -> None:
    """Fork the scorer, before this process has any connection. When either ends, so does the other."""
    import torch

    from edgeproof.services.rank.evidence_scores import prepare_answer

    torch.set_num_threads(1)  # The network is tiny, and the cores are the judge's.
    gc.freeze()  # The collector would touch, and so copy, all that the two processes share.
    worker = os.getpid()
    if not (pid := os.fork()):
        try:
            with suppress(KeyboardInterrupt):
                _serve(settings, worker, prepare_answer)
        except Exception:
            log.exception("the scorer failed")
        finally:
            os._exit(0)

    def follow() -> None:
        os.waitpid(pid, 0)
        log.error("The scorer has ended, so this worker ends too.")
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()
