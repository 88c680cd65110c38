"""SIGKILL the workers, Redis, Neo4j and the API at seeded moments, and compare with a quiet run."""

import argparse
import sys
from collections import Counter

from harness import faults, fresh_stack


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--kills", type=int, default=24)
    arguments.add_argument("--seed", type=int, default=1)
    options = arguments.parse_args()
    rounds = options.kills // 2
    with fresh_stack() as (stack, scratch):
        expected, _ = faults.work(stack, scratch, rounds)
    with fresh_stack() as (stack, scratch):
        found, killed = faults.work(stack, scratch, rounds, options.kills, options.seed)
    different = [row for row in found if row not in expected] + [row for row in expected if row not in found]
    print(f"Killed {dict(Counter(killed))}. {len(found)} edges against {len(expected)}; {len(different)} differ.")
    sys.exit(0 if found == expected else f"For example: {different[:2]}")


if __name__ == "__main__":
    main()
