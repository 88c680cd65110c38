"""The one process for each home that starts the others, restarts them, and stops them in order.

Run as `python -m edgeproof.services.stack.supervisor HOME`, with the commands in HOME/plan.json.
"""

import signal
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import FileLock

from edgeproof.services.stack import children
from edgeproof.services.stack.home import Home, identify, listening

SERVERS = ("neo4j", "redis")
LARGEST_LOG = 20 * 2**20
BETWEEN_STARTS = 3
"""The least seconds between two starts of a process that fails."""


def stop(processes: Iterable[psutil.Process], patience: float) -> None:
    """Ask processes to end, and kill those that are still running after `patience` seconds."""
    processes = list(processes)
    for process in processes:
        with suppress(psutil.Error):
            process.terminate()
    deadline = time.monotonic() + patience
    for process in processes:
        with suppress(psutil.Error):
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    process.kill()
                time.sleep(0.05)


def stop_children(processes: dict[str, psutil.Process]) -> None:
    """Stop the workers and then the servers, which get longer, so that Neo4j can write out its data."""
    stop((process for name, process in processes.items() if name not in SERVERS), 4)
    stop((process for name, process in processes.items() if name in SERVERS), 120)


def _is_to_restart(child: children.Child, age: float) -> bool:
    """Return whether a child has ended and may start again. One that was killed need not wait: it did not fail."""
    status = child.status()
    return status is not None and (status == -signal.SIGKILL or age >= BETWEEN_STARTS)


def supervise(home: Home) -> None:
    """Keep the plan's commands running until a signal comes. Workers start only once the servers listen."""
    ports = home.read("ports")
    running: dict[str, children.Child] = {}
    started: dict[str, float] = {}
    stopping = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.append(True))
    while not stopping:
        plan = home.read("plan") or {"commands": {}}
        for name, command in plan["commands"].items():
            if home.log(name).exists() and home.log(name).stat().st_size > LARGEST_LOG:
                home.log(name).with_suffix(".old").write_bytes(home.log(name).read_bytes())
                home.log(name).write_bytes(b"")
            if name in running and not _is_to_restart(running[name], time.monotonic() - started[name]):
                continue
            if children.is_forked(command):
                children.import_shared_code()  # Meanwhile Neo4j starts.
            if name not in SERVERS and not all(listening(ports[s]) for s in SERVERS if s in plan["commands"]):
                continue
            if name in running:
                home.write("exits", (exits := home.read("exits")) | {name: exits.get(name, 0) + 1})
            running[name], started[name] = children.start(command, home.log(name)), time.monotonic()
            processes = {"supervisor": psutil.Process()} | {role: one.process for role, one in running.items()}
            home.write("processes", {role: identify(one) for role, one in processes.items()})
        time.sleep(0.1)
    stop_children({name: one.process for name, one in running.items()})


if __name__ == "__main__":
    with FileLock(Path(sys.argv[1]) / "supervisor.lock", timeout=10):
        supervise(Home(Path(sys.argv[1])))
