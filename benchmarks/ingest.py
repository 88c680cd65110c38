"""Ingesting triples with provenance while validation is paused, against a bare UNWIND ... MERGE."""

import argparse
import threading
import time
from collections.abc import Iterator
from itertools import islice

from harness import Stack, fresh_stack, write_rows

BARE = """UNWIND $rows AS row MERGE (s:Bare {name: row.subject}) MERGE (o:Bare {name: row.object})
MERGE (s)-[r:BARE]->(o) SET r.source = row.source"""


def triples(count: int, tag: str) -> Iterator[dict[str, str]]:
    """Each entity has about ten edges."""
    for n in range(count):
        object_ = (n // 5 * 7919 + n % 5 * 104_729) % (count // 5)
        yield {
            "subject": f"{tag} {n // 5}",
            "predicate": "affects",
            "object": f"{tag} {object_}",
            "source": f"PMID:{n // 20}",
        }


def bare(stack: Stack, count: int, tag: str) -> float:
    rows, started = triples(count, tag), time.monotonic()
    while batch := list(islice(rows, 1000)):
        stack.cypher(BARE, rows=batch)
    return time.monotonic() - started


def ingest(stack: Stack, file: object) -> tuple[float, dict[str, int]]:
    """Seconds, and the most memory in MB that each of our processes held."""
    processes = {name: p for name, p in stack.home.processes().items() if name in ("api", "io", "sweeper")}
    peaks, done = dict.fromkeys(processes, 0), threading.Event()

    def sample() -> None:
        while not done.wait(0.5):
            peaks.update({name: max(peaks[name], p.memory_info().rss >> 20) for name, p in processes.items()})

    threading.Thread(target=sample).start()
    started = time.monotonic()
    try:
        stack.run("ingest", file)
    finally:
        done.set()
    return time.monotonic() - started, peaks


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--sizes", type=int, nargs="+", default=[100_000, 1_000_000])
    sizes = arguments.parse_args().sizes
    with fresh_stack() as (stack, scratch):
        stack.run("pause")
        stack.cypher("CREATE CONSTRAINT FOR (n:Bare) REQUIRE n.name IS UNIQUE")
        # Both sides are run once beforehand, so that neither pays for the JVM's warming up.
        bare(stack, 20_000, "warm")
        ingest(stack, write_rows(scratch / "warm.jsonl", triples(20_000, "warm")))
        print(f"bare MERGE of {sizes[0]}: {bare(stack, sizes[0], 'thing'):.1f} s")
        for size in sizes:
            seconds, peaks = ingest(stack, write_rows(scratch / "rows.jsonl", triples(size, f"thing{size}")))
            print(f"ingest of {size}: {seconds:.1f} s; peak MB {peaks}")


if __name__ == "__main__":
    main()
