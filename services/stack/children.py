"""Starting the supervisor's children.

On Linux our own processes are forks of the supervisor, which has imported their code. So they start at once, and
share the memory of that code.
"""

import gc
import importlib
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import psutil

from edgeproof.services.runtime.memory import import_driver_alone

OURS = [sys.executable, "-m", "edgeproof.services"]
"""How the command of one of our own processes begins."""
_SHARED = (
    "edgeproof.services.api.app",
    "edgeproof.services.workers.sweeper",
    "edgeproof.services.workers.worker",
    "edgeproof.services.validate.validation",
    "celery.apps.worker",
    "kombu.transport.redis",
)


@dataclass(frozen=True)
class Child:
    process: psutil.Process
    status: Callable[[], int | None]
    """Returns its exit status, which is negative after a signal, or None while it runs."""


def is_forked(command: Sequence[str]) -> bool:
    return sys.platform == "linux" and list(command[: len(OURS)]) == OURS


@cache
def import_shared_code() -> None:
    """Import what most of our processes need. It must open no connection and start no thread."""
    gc.disable()
    import_driver_alone()
    for name in _SHARED:
        importlib.import_module(name)
    gc.freeze()  # The collector would touch, and so copy, all that the forks share.
    gc.enable()


def _run_forked(command: Sequence[str], log: int) -> None:
    from setproctitle import setproctitle

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for output in (1, 2):
        os.dup2(log, output)
    setproctitle(" ".join(command))
    sys.argv = list(command[2:])
    runpy.run_module(command[2], run_name="__main__")


def start(command: Sequence[str], log: Path) -> Child:
    """Start a command, with its output added to a log."""
    with log.open("ab") as output:
        if not is_forked(command):
            program = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
            return Child(program, program.poll)
        import_shared_code()
        fork = multiprocessing.get_context("fork").Process(target=_run_forked, args=(command, output.fileno()))
        fork.start()
        return Child(psutil.Process(fork.pid), lambda: fork.exitcode)
