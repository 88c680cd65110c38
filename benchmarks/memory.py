"""The memory of an idle stack, by process, after work of every kind. It needs Linux.

Memory is the proportional set size (PSS), in which a page that several processes share is counted once in all.
With --edges, that many edges are first written to the graph, to show that Neo4j serves them and shrinks again.
"""

import argparse
import time
from collections.abc import Iterator

import psutil

from harness import Stack, every_job, fresh_stack, measured

AT_ONCE = 20_000
WRITE = """UNWIND range($first, $last) AS n CREATE (:Port {name: 'port ' + n})-[:SHIPS_TO {tonnes: n}]->(:Port)"""


def megabytes(stack: Stack) -> Iterator[tuple[str, float]]:
    processes = stack.home.processes()
    for name, process in processes.items():
        own: list[psutil.Process] = [process, *(process.children(recursive=True) if name != "supervisor" else ())]
        yield name, sum(one.memory_full_info().pss for one in own) / 1e6


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--edges", type=int, default=1_000_000)
    arguments.add_argument("--idle", type=float, default=70, help="Seconds of rest before the last measurement.")
    options = arguments.parse_args()
    with fresh_stack() as (stack, scratch):
        columns = {"Started": dict(megabytes(stack))}
        with measured(stack) as work:
            for first in range(0, options.edges, AT_ONCE):
                stack.cypher(WRITE, first=first, last=min(first + AT_ONCE, options.edges) - 1)
            every_job.run(stack, scratch)
            print(f"{stack.cypher('MATCH ()-[r:SHIPS_TO WHERE r.tonnes >= 0]->() RETURN count(r) AS n')[0]['n']} edges")
        columns["After work"] = dict(megabytes(stack))
        with measured(stack) as rest:
            time.sleep(options.idle)
        columns["Idle"] = dict(megabytes(stack))
    print(f"| MB | {' | '.join(columns)} | CPU seconds at work | At rest |\n{'|---' * 6}|")
    for name in columns["Idle"]:
        cpu = [f"{cost.cpu[name]:.1f}" if name in cost.cpu else "" for cost in (work, rest)]
        print(f"| `{name}` | {' | '.join([*(f'{one[name]:.0f}' for one in columns.values()), *cpu])} |")
    print(f"| All | {' | '.join(f'{sum(one.values()):.0f}' for one in columns.values())} | | |")


if __name__ == "__main__":
    main()
