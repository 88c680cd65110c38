"""SIGKILL the workers, Redis, Neo4j and the API at seeded moments, and compare with a quiet run.

The work is loading, judging, watching, reading papers, correcting them, a protocol's review and linking provenance.
Work is in flight if a worker holds a lease, if the API has a call open, and for the others, if any work is unfinished.
"""

import argparse
import logging
import os
import sys
import time
from collections import Counter

from harness import Kill, faults, fresh_stack, stacks


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--kills", type=int, default=100)
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # It would tell of each connection that a kill breaks.
    os.environ.setdefault("JAVA_TOOL_OPTIONS", stacks.SHORT_LIVED_JAVA)
    stacks.Stack.neo4j_options = stacks.PLANS_KEPT

    def progress(killed: list[Kill]) -> None:
        print(f"{len(killed)} kills, {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)

    with fresh_stack(**faults.SETTINGS) as (stack, scratch):
        started = time.monotonic()
        found, rounds, killed = faults.disturbed(stack, scratch, options.kills, options.seed, progress)
        print(f"{rounds} rounds of work took {time.monotonic() - started:.0f} s under the kills.", flush=True)
        expected = faults.undisturbed(stack, scratch, rounds)
    for name, count in Counter(one.name for one in killed).items():
        hit = Counter(kind for one in killed if one.name == name for kind in one.in_flight)
        print(f"{name}: {count} kills, during {', '.join(f'{kind} {times}' for kind, times in hit.most_common())}.")
    print(f"{sum(bool(one.in_flight) for one in killed)} of {len(killed)} kills landed with work in flight.")
    for part, rows in found.items():
        lost, new = ([row for row in a if row not in b] for a, b in ((expected[part], rows), (rows, expected[part])))
        print(f"{part}: {len(rows)} against {len(expected[part])}; {len(lost)} missing and {len(new)} unexpected.")
        if lost or new:
            print(f"  For example, {lost[:2]}\n  became {new[:2]}")
    sys.exit(found != expected)


if __name__ == "__main__":
    main()
