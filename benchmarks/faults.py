"""SIGKILL the workers, Redis, Neo4j and the API at seeded moments, and compare with a quiet run.

The work is loading, judging, watching, reading papers, correcting them and linking provenance.
"""

import argparse
import os
import sys
from collections import Counter

from harness import faults, fresh_stack, stacks

KILLS_IN_A_ROUND = 6


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--kills", type=int, default=200)
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    rounds = max(2, -(-options.kills // KILLS_IN_A_ROUND))
    os.environ.setdefault("JAVA_TOOL_OPTIONS", stacks.SHORT_LIVED_JAVA)
    stacks.Stack.neo4j_options = stacks.PLANS_KEPT

    def progress(killed: list[str]) -> None:
        print(f"{len(killed)} kills", file=sys.stderr, flush=True)

    with fresh_stack(EDGEPROOF_LEASE_SECONDS="4") as (stack, scratch):
        expected = faults.undisturbed(stack, scratch, rounds)
        found, killed = faults.work(stack, scratch, rounds, options.kills, options.seed, progress)
    print(f"Killed {dict(Counter(killed))}.")
    for part, rows in found.items():
        lost, new = ([row for row in a if row not in b] for a, b in ((expected[part], rows), (rows, expected[part])))
        print(f"{part}: {len(rows)} against {len(expected[part])}; {len(lost)} missing and {len(new)} unexpected.")
        if lost or new:
            print(f"  For example, {lost[:2]}\n  became {new[:2]}")
    sys.exit(found != expected)


if __name__ == "__main__":
    main()
