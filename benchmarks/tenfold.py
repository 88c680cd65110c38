"""Time and peak memory of `read`, `rank`, `explain`, `ingest`, `merges` and `export`, at a usual size and at ten times that.

Each size has a stack of its own, which does everything once at a small size before the clock starts.
"""

import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from datasets import parser, rows
from harness import Cost, Stack, eventually, fresh_stack, measured, write_rows

USUAL = {
    "read": (4, "full papers"),
    "rank": (200, "interventions of three trials"),
    "explain": (300, "trials of one claim"),
    "ingest": (10_000, "edges"),
    "merges": (2000, "entities"),
    "export": (10_000, "edges, as a whole project"),
}
"""In the order in which they run. The last three work on the same edges, with validation paused."""


def trials(subject: str, outcome: str, count: int) -> Iterator[dict[str, Any]]:
    rng = random.Random(subject)
    for number in range(count):
        size = rng.randrange(50, 500)
        arms = {"intervention_total": size, "comparator_total": size}
        for arm, risk in (("intervention", 0.16), ("comparator", 0.2)):
            arms[f"{arm}_events"] = sum(rng.random() < risk for _ in range(size))
        claim = {"subject": subject, "predicate": "decreases", "object": outcome}
        yield claim | arms | {"design": "rct", "source": f"{subject} trial {number}"}


def edges(count: int, seed: str) -> Iterator[dict[str, str]]:
    """Yield edges between a fifth as many made-up names of two words."""
    rng = random.Random(seed)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = ["".join(rng.choices(syllables, k=3)) for _ in range(count // 10)]
    names = [" ".join(rng.sample(words, 2)) for _ in range(count // 5)]
    for n in range(count):
        yield {
            "subject": names[n // 5],
            "predicate": "near",
            "object": rng.choice(names),
            "source": f"PMID:{n // 20}",
        }


class Round:
    """One size of everything, on one stack. Each method prepares, and returns what is to be timed."""

    def __init__(self, stack: Stack, folder: Path, papers: Iterator[dict[str, Any]], name: str) -> None:
        self._stack, self._client, self._papers, self._name = stack, stack.client, papers, name
        self._file = folder / "rows.jsonl"

    def _load(self, found: Iterator[dict[str, Any]]) -> None:
        self._client.wait(self._client.ingest([write_rows(self._file, found)]))

    def read(self, size: int) -> Callable[[], object]:
        papers = list(islice(self._papers, size))
        self._stack.add(*papers)
        return lambda: list(self._client.readings(job=self._client.wait(self._client.read(p["id"] for p in papers)).id))

    def rank(self, size: int) -> Callable[[], object]:
        self._load(row for n in range(size) for row in trials(f"{self._name}drug {n}", f"{self._name}stroke", 3))
        return lambda: list(self._client.rank(f"{self._name}stroke", "decreases"))[size - 1]

    def explain(self, size: int) -> Callable[[], object]:
        self._load(trials(f"{self._name}pill", "relapse", size))
        claim = next(self._client.claims(subject=f"{self._name}pill"))
        return lambda: self._client.explain(claim.claim_id).studies[size - 1]

    def ingest(self, size: int) -> Callable[[], object]:
        self._client.pause()
        write_rows(self._file, edges(size, self._name))
        return lambda: self._client.wait(self._client.ingest([self._file]), until="stored")

    def merges(self, _: int) -> Callable[[], object]:
        self._loaded()

        def work() -> object:
            # By itself, `merges` compares a fixed number of claims, so its time would not depend on the size.
            self._client.wait(self._client.resolve(merge=False), until="stored")
            return self._client.proposed_merges()

        return work

    def export(self, _: int) -> Callable[[], object]:
        self._loaded()
        return partial(self._client.export_project, self._file)

    def _loaded(self) -> None:
        eventually(lambda: time.sleep(1) or not self._client.status().waiting.get("load"), 3600)


def costs(data: Path, sizes: dict[str, int], small: dict[str, int]) -> Iterator[Cost]:
    papers = rows(data / "evidence_inference" / "documents.jsonl.gz")
    with fresh_stack() as (stack, folder):
        warming, timed = Round(stack, folder, papers, "old"), Round(stack, folder, papers, "new")
        for name, size in sizes.items():
            # Merges and exports take in the whole project, so they are warmed up before it grows.
            for early in {"ingest": ("ingest", "merges", "export"), "merges": (), "export": ()}.get(name, (name,)):
                getattr(warming, early)(small[name])()
            work = getattr(timed, name)(size)
            with measured(stack) as cost:
                work()
            yield cost


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--only", nargs="+", choices=USUAL, default=USUAL)
    arguments.add_argument("--scale", type=float, default=1, help="of the usual sizes")
    options = arguments.parse_args()
    wanted = {*options.only, *(["ingest"] if {"merges", "export"} & {*options.only} else [])}
    usual = {name: max(1, round(size * options.scale)) for name, (size, _) in USUAL.items() if name in wanted}
    small = {name: max(1, size // 5) for name, size in usual.items()}
    one, ten = (
        list(costs(options.data, {name: size * times for name, size in usual.items()}, small)) for times in (1, 10)
    )
    print("| | Sizes | Seconds | CPU seconds | Times the CPU | Peak MB: API, `io`, `model` |\n" + "|---" * 6 + "|")
    for (name, size), *both in zip(usual.items(), one, ten, strict=True):
        cpu = [sum(cost.cpu.values()) for cost in both]
        peaks = [", ".join(str(cost.megabytes[role]) for role in ("api", "io", "model")) for cost in both]
        print(
            f"| `{name}` | {size:,} and {size * 10:,} {USUAL[name][1]} | {both[0].seconds:.2f}; {both[1].seconds:.2f} "
            f"| {cpu[0]:.2f}; {cpu[1]:.2f} | {cpu[1] / cpu[0]:.1f} | {'; '.join(peaks)} |"
        )


if __name__ == "__main__":
    main()
