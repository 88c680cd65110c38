"""Edges a second from `ingest` to scored, for rows that bring their own sentence, against the judge alone.

The rows are SemRep's triples and the same ones reversed, shuffled, so that no two ask the judge the same question.
"""

import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import psutil

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.schema import Schema
from edgeproof.core.inference.runtime import cores
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally

from datasets import parser, rows
from harness import Cost, Stack, fresh_stack, measured, write_rows

Row = dict[str, str]
WARMING = 200
"""Edges that each judge and each stack is given before the clock starts."""
MODEL_WORKER = [sys.executable, "-m", "edgeproof.services", "model"]
SCORED = "MATCH ()-[r]->() WHERE r.verdict_state = 'done' AND r.evidence_score IS NOT NULL RETURN count(r) AS edges"


def claim_of(row: Row) -> Claim:
    return Claim(row["subject"], row["predicate"], row["object"])


def edges(data: Path) -> list[Row]:
    """Return about 10,500 rows, each of a claim of its own."""
    texts = {row["id"]: row["text"] for row in rows(data / "semrep" / "documents.jsonl.gz")}
    found: dict[str, Row] = {}
    for first, second in (("subject", "object"), ("object", "subject")):
        for mined in rows(data / "semrep" / "triples.jsonl"):
            row = {"subject": mined[first], "predicate": mined["predicate"], "object": mined[second]}
            (source,) = mined["documents"]
            found.setdefault(claim_of(row).id, row | {"source": source, "passage": texts[source]})
    return random.Random(0).sample(list(found.values()), len(found))


def bare_rate(warming: Sequence[Row], timed: Sequence[Row]) -> float:
    """Return the edges a second of the judge on all cores, with no server, no score and nothing stored."""
    model, schema = GroundingModel(), Schema()

    def judge(row: Row) -> None:
        claim = claim_of(row)
        evidence = Evidence(claim, statements=(OwnAttestation(claim, row["source"], row["source"], row["passage"]),))
        conclude(evidence, judge_locally(evidence, schema, model), "local", Calibration())

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(judge, warming))
        started = time.monotonic()
        list(pool.map(judge, timed))
    return len(timed) / (time.monotonic() - started)


def scored(stack: Stack, folder: Path, some: Sequence[Row]) -> Cost:
    """Time `ingest --wait`, and check that every row became a scored edge."""
    file, before = write_rows(folder / "rows.jsonl", some), stack.cypher(SCORED)[0]["edges"]
    with measured(stack) as cost:
        stack.run("ingest", file, "--wait")
    assert stack.cypher(SCORED)[0]["edges"] - before == len(some)
    return cost


def whole_path(warming: Sequence[Row], timed: Sequence[Row]) -> tuple[float, Cost]:
    with fresh_stack() as (stack, folder):
        scored(stack, folder, warming)
        cost = scored(stack, folder, timed)
    return len(timed) / cost.seconds, cost


def cpu_of(processes: Sequence[psutil.Process]) -> float:
    return sum(sum(one.cpu_times()[:2]) for one in processes)


def rates_of_workers(found: Sequence[Row], each: int) -> Iterator[tuple[float, float, float]]:
    """Yield the rate of one worker that has one core, and then of two. The servers use the same cores.

    With each come the ms of CPU that an edge costs the workers, and everything else.
    """
    with fresh_stack() as (stack, folder), ExitStack() as running:
        shared = stack.home.read("plan")["environment"]
        addresses = {name: shared[name] for name in ("NEO4J_URI", "NEO4J_PASSWORD", "REDIS_URL")}
        environment = Stack(folder / "elsewhere", **addresses).environment
        workers = [stack.home.processes()["model"]]
        running.callback(workers[0].resume)
        for number, core in enumerate(sorted(os.sched_getaffinity(0))[:2]):
            workers[-1].suspend()  # So the new worker has the warming rows to itself, and is ready when they are done.
            pin = partial(os.sched_setaffinity, 0, {core})
            workers.append(psutil.Popen(MODEL_WORKER, env=environment, preexec_fn=pin, stderr=subprocess.DEVNULL))
            running.callback(workers[-1].kill)
            part = found[number * (WARMING + each) :][: WARMING + each]
            scored(stack, folder, part[:WARMING])
            for worker in workers[1:]:
                worker.resume()
            before = cpu_of(workers[1:])
            cost = scored(stack, folder, part[WARMING:])
            yield (
                each / cost.seconds,
                1000 * (cpu_of(workers[1:]) - before) / each,
                1000 * sum(cost.cpu.values()) / each,
            )


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--edges", type=int, default=4000)
    arguments.add_argument("--workers", action="store_true", help="time one worker and then two instead")
    options = arguments.parse_args()
    found = edges(options.data)
    if (needed := (WARMING + options.edges) * (1 + options.workers)) > len(found):
        arguments.error(f"that takes {needed} rows, and there are {len(found)}")
    warming, timed = found[-WARMING:], found[: options.edges]
    if options.workers:
        (one, _, _), (two, workers, others) = rates_of_workers(found, options.edges)
        print(f"one worker: {one:.1f} edges a second; two: {two:.1f}, which is {two / one:.2f} times that")
        print(f"an edge costs two workers {workers:.1f} ms of CPU, and Neo4j and the other processes {others:.1f}")
        # Were the workers waiting for each other's locks, the cores would be idle.
        print(
            f"that allows {2000 / (workers + others):.1f} a second: the two cores were {two * (workers + others) / 2000:.0%} busy"
        )
    else:
        print(f"the judge alone: {(bare := bare_rate(warming, timed)):.1f} edges a second", flush=True)
        rate, cost = whole_path(warming, timed)
        print(f"from ingest to scored: {rate:.1f} edges a second, {rate / bare:.0%} of the judge alone")
        print("ms of CPU an edge:", {name: round(1000 * spent / len(timed), 2) for name, spent in cost.cpu.items()})
        print(f"peak MB: {cost.megabytes}; a million edges at this rate: {1e6 / rate / 3600:.1f} hours")


if __name__ == "__main__":
    main()
