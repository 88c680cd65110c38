"""A throwaway stack for a benchmark, as the tests have it, and measuring what it spends."""

import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from tests import every_job, faults, outside, stacks
from tests.kills import Kill
from tests.stacks import Stack, eventually, write_rows

__all__ = [
    "Cost",
    "Kill",
    "Stack",
    "eventually",
    "every_job",
    "faults",
    "fresh_stack",
    "measured",
    "outside",
    "stacks",
    "write_rows",
]


@contextmanager
def fresh_stack(**settings: str) -> Iterator[tuple[Stack, Path]]:
    """A running stack, and a folder for its input files."""
    with tempfile.TemporaryDirectory() as folder, stacks.running(Path(folder) / "home", **settings) as stack:
        yield stack, Path(folder)


@dataclass
class Cost:
    """What a stack spent on something: seconds by the clock, and for each process, of CPU, and its peak memory."""

    seconds: float = 0.0
    cpu: dict[str, float] = field(default_factory=dict)
    megabytes: dict[str, int] = field(default_factory=dict)


@contextmanager
def measured(stack: Stack) -> Iterator[Cost]:
    """Give a cost that is filled in when the block ends."""
    processes = {name: one for name, one in stack.home.processes().items() if name not in ("supervisor", "redis")}
    cost, done = Cost(), threading.Event()

    def cpu() -> dict[str, float]:
        return {name: sum(one.cpu_times()[:4]) for name, one in processes.items()}

    def sample() -> None:
        while not cost.megabytes or not done.wait(0.1):
            for name, one in processes.items():
                cost.megabytes[name] = max(cost.megabytes.get(name, 0), one.memory_info().rss >> 20)

    (sampling := threading.Thread(target=sample)).start()
    before, started = cpu(), time.monotonic()
    try:
        yield cost
    finally:
        cost.seconds = time.monotonic() - started
        done.set()
        sampling.join()
    cost.cpu = {name: spent - before[name] for name, spent in cpu().items()}
