"""The work that a change sets off, and what a gated write waits beside it. Each figure is a ratio within one run.

The project is made by `extract` from the diet papers in `inputs`. Then it is corrected, and given PubMed abstracts.
"""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import count, cycle
from pathlib import Path
from statistics import median

import numpy as np

from datasets import parser
from harness import Stack, fresh_stack, measured, write_rows
from throughput import Row, edges

VERDICTS = "MATCH (c:EdgeproofClaim) RETURN c.id AS id, c.verdict_id AS verdict, c.verdict AS label"
PROTOCOL = """name: glucose
intervention: [dietary fibre, prebiotics, resistant starch, beta-glucan]
comparator: [control]
outcomes: [{name: fasting glucose}, {name: fasting insulin}, {name: LDL cholesterol}, {name: body weight}]
"""
BETWEEN_WRITES = 0.15


def seconds(do: Callable[..., object], *arguments: object) -> float:
    started = time.monotonic()
    do(*arguments)
    return time.monotonic() - started


def changed_by(stack: Stack, do: Callable[[], object]) -> tuple[int, int, int]:
    """Make a change and wait for all its work. Return the claims judged, with a new verdict, and with a new label."""
    before = {row["id"]: row for row in stack.cypher(VERDICTS)}
    do()
    stack.settle()
    differing = [(before[row["id"]], row) for row in stack.cypher(VERDICTS) if before.get(row["id"], row) != row]
    return stack.client.jobs()[0].total, len(differing), sum(old["label"] != new["label"] for old, new in differing)


def extraction(stack: Stack, papers: Sequence[Path]) -> None:
    stack.run("add", *papers)
    names = [one.stem for one in papers]
    with measured(stack) as reading:
        stack.run("read", *names)
    with measured(stack) as judging:
        stack.run("extract", *papers, "--yes")
        stack.settle()
    print(
        f"extract, {len(papers)} papers, {len(stack.cypher(VERDICTS))} claims: judging {judging.seconds:.1f} s is "
        f"{judging.seconds / reading.seconds:.2f} times reading, "
        f"and {sum(judging.cpu.values()) / sum(reading.cpu.values()):.2f} times its CPU",
        flush=True,
    )


def corrections(stack: Stack, papers: Sequence[Path]) -> Iterator[tuple[str, ...]]:
    """Yield commands that each change one SD of an accepted result, taking the papers in turn."""
    chosen = []
    for name in (one.stem for one in papers):
        results = next(stack.client.readings([name])).results
        usable = [one for one in results if one.state == "accepted" and one.intervention_sd]
        chosen += [(at, name, one) for at, one in enumerate(usable)]
    for step, (_, name, result) in enumerate(cycle(sorted(chosen, key=lambda one: one[:2])), 1):
        yield (
            "correct",
            name,
            f"intervention_sd={result.intervention_sd * (1.1 + step / 100):.4g}",
            "--result",
            result.id,
        )


def correcting(stack: Stack, commands: Iterator[tuple[str, ...]], times: int) -> None:
    listing, spent, counts = median(seconds(stack.run, "jobs") for _ in range(5)), [], []
    with measured(stack) as cost:
        for _ in range(times):
            counts.append(changed_by(stack, lambda: spent.append(seconds(stack.run, *next(commands)))))
    judged, changed, _ = zip(*counts, strict=True)
    print(
        f"a correction: median {median(spent) / listing:.1f} times `edgeproof jobs` ({listing:.2f} s), longest "
        f"{max(spent) / listing:.1f}; claims judged {judged}, changed {changed}; "
        f"with the checks that follow, {sum(cost.cpu.values()) / times:.1f} s of CPU each",
        flush=True,
    )


def abstracts(data: Path, folder: Path, start: int, number: int) -> Path:
    records = (data / "inputs" / "citations" / "pubmed_1000.nbib").read_text().split("\nPMID- ")[1:]
    (file := folder / f"abstracts-{start}.nbib").write_text("".join(f"\nPMID- {r}" for r in records[start:][:number]))
    return file


def adding(stack: Stack, file: Path, number: int) -> None:
    judged, changed, labels = changed_by(stack, lambda: stack.run("add", file, "--wait"))
    print(
        f"adding {number} abstracts: {judged} claims judged, {changed} with a new verdict "
        f"({judged / max(changed, 1):.1f} for each), {labels} with a new label",
        flush=True,
    )


def write_times(stack: Stack, rows: Iterator[Row], done: Callable[[], bool]) -> list[float]:
    """Time gated writes, one after another, until `done`."""
    found: list[float] = []
    while not found or not done():
        time.sleep(BETWEEN_WRITES)
        found.append(seconds(lambda: stack.write(next(rows), policy="quarantine")))
    return found


def beside(stack: Stack, rows: Iterator[Row], work: Callable[[], object]) -> list[float]:
    (thread := threading.Thread(target=lambda: (work(), stack.settle()))).start()
    return write_times(stack, rows, lambda: not thread.is_alive())


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--papers", type=int, default=20)
    arguments.add_argument("--corrections", type=int, default=5)
    arguments.add_argument("--abstracts", type=int, default=100)
    arguments.add_argument("--writes", type=int, default=40, help="on the idle project")
    arguments.add_argument("--bulk", type=int, default=1500, help="rows in the bulk load")
    options = arguments.parse_args()
    papers, found = sorted((options.data / "inputs" / "jats").iterdir())[: options.papers], edges(options.data)
    with fresh_stack(EDGEPROOF_BASE_RATE="0.5") as (stack, folder):
        extraction(stack, papers)
        correcting(stack, commands := corrections(stack, papers), options.corrections)
        adding(stack, abstracts(options.data, folder, 0, options.abstracts), options.abstracts)

        # Each is judged on its own sentence alone, so that no paper which is added changes what a write costs.
        own = [row | {"documents": [row["source"]]} for row in found]
        rows, made = iter(own[options.bulk :]), count(1)
        idle = write_times(stack, rows, lambda: next(made) >= options.writes + 5)[5:]
        print(f"a gated write when idle: median {median(idle):.3f} s, p95 {np.percentile(idle, 95):.3f} s")
        (protocol := folder / "protocol.yaml").write_text(PROTOCOL)
        unread = abstracts(options.data, folder, options.abstracts, options.abstracts // 2)
        works = {
            "corrections": lambda: [stack.run(*next(commands)) for _ in range(options.corrections)],
            "papers being read": lambda: stack.run("read", unread),
            "a protocol": lambda: stack.run("protocol", "run", protocol),
            "a bulk load": lambda: stack.run(
                "ingest", write_rows(folder / "bulk.jsonl", own[: options.bulk]), "--wait"
            ),
        }
        for name, work in works.items():
            times = beside(stack, rows, work)
            p95 = np.percentile(times, 95)
            print(
                f"  beside {name}: p95 {p95:.3f} s of {len(times)}, {p95 / np.percentile(idle, 95):.1f} times the idle "
                f"p95 and {p95 / median(idle):.1f} times the idle median",
                flush=True,
            )


if __name__ == "__main__":
    main()
