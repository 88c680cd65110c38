"""Seconds to open the grid of a large review, and from confirming a cell to its new forest plot.

Ten made-up trials are read and asked about the outcomes. Each is then stored under many names with what was worked out
for it, so that no more papers need be read. Every paper is included, and every cell has candidates.
"""

import argparse
import os
import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.protocols.files import protocol_from
from edgeproof.core.protocols.records import Report
from edgeproof.core.trials.appraisal import appraised
from edgeproof.graph import documents, protocols, studies
from edgeproof.graph.database import Database
from edgeproof.services.protocols import running

from harness import Stack, fresh_stack

MEANS = ("LDL cholesterol", "HDL cholesterol", "triglycerides", "fasting glucose", "body weight", "waist circumference")
EVENTS = ("nausea", "headache", "diarrhoea", "bloating")
PROTOCOL = {"name": "large", "intervention": "sorghum bran", "outcomes": [*MEANS, *EVENTS]}
TRIALS = 10
WORDS = "clinic diet record sample visit staff meal morning laboratory method analysis season region survey".split()


def trial(seed: int) -> Document:
    """A paper of 4,000 words with the ten outcomes, those with means at four times."""
    rng, size = random.Random(seed), 30 + 7 * seed
    arms = f"| Outcome | Sorghum bran (n = {size}) | Placebo (n = {size}) |\n|---|---|---|\n"
    means = "".join(
        f"| {name} at {when} | {level - fall + rng.gauss(0, 0.1):.2f} ± 0.81 | {level + rng.gauss(0, 0.1):.2f} ± 0.84 |\n"
        for level, name in enumerate(MEANS, 3)
        for when, fall in (("baseline", 0), ("4 weeks", 0.1), ("8 weeks", 0.2), ("12 weeks", 0.3))
    )
    counts = {name: [rng.randint(3, 12) for _ in "ab"] for name in EVENTS}
    events = "".join(
        f"| {name} | {' | '.join(f'{n} ({100 * n / size:.1f})' for n in own)} |\n" for name, own in counts.items()
    )
    talk = " ".join(f"The {' '.join(rng.choices(WORDS, k=18))}." for _ in range(200))
    text = (
        f"# Sorghum bran and blood lipids: randomised controlled trial {seed}\n\n## Abstract\n\n"
        f"We randomly assigned {2 * size} adults to sorghum bran or placebo for 12 weeks.\n\n## Results\n\n"
        f"Table 1 Outcomes (mean ± SD)\n\n{arms}{means}\nTable 2 Adverse events, n (%)\n\n{arms}{events}\n"
        f"## Discussion\n\n{talk}\n"
    )
    (found,) = read_documents(text.encode(), f"trial-{seed}.md", ReadOptions())
    return appraised(found)


def renamed(report: Report, document: Document) -> Report:
    """A report as that of a copy of its paper."""

    def candidate(one):
        own = (
            replace(a, source=document.id, passage=document.passage(a.passage.start, a.passage.end))
            for a in one.attestations
        )
        return replace(one, attestations=tuple(own))

    cells = {key: replace(one, candidates=tuple(map(candidate, one.candidates))) for key, one in report.cells.items()}
    return replace(report, document=document.id, key=document.key, study=document.study, name=document.id, cells=cells)


def fill(stack: Stack, papers: int) -> None:
    graph = Database(stack.env["NEO4J_URI"], stack.env["NEO4J_USERNAME"], stack.env["NEO4J_PASSWORD"])
    trials, protocol = list(map(trial, range(TRIALS))), protocol_from(PROTOCOL)
    graph.transact(lambda transaction: documents.store(transaction, trials, None))
    stack.client.wait(stack.client.save_protocol(PROTOCOL).job)
    readers = [(key, one.reader) for key, one in studies.get(graph, trials).items()]
    sheets, made = studies.readings(graph, readers), [protocols.report(graph, "large", one.key) for one in trials]

    def store(copy: int, transaction) -> None:
        copies = [
            replace(one, id=f"{one.id}-{copy}", part_of=f"{one.id}-{copy}", file=None, format=None) for one in trials
        ]
        documents.store(transaction, copies, None)
        for one, original in zip(copies, made, strict=True):
            studies.save(transaction, one.key, sheets[original.key])
            report = replace(renamed(original, one), stamp=running.stamp(transaction, protocol, one.key))
            protocols.save_report(transaction, "large", report)
        protocols.mark_due(transaction, "large", (one.key for one in protocol.outcomes))

    for copy in range(1, papers // TRIALS):
        graph.transact(partial(store, copy))
    stack.client.wait(stack.client.save_protocol(PROTOCOL).job)
    graph.close()


def seconds(call: Callable[[], object]) -> float:
    started = time.monotonic()
    call()
    return time.monotonic() - started


def tell(what: str, times: list[float]) -> None:
    first, *later = times
    print(f"{what}: first {first:.2f} s, then median {np.median(later):.2f} s, longest {max(later):.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--papers", type=int, default=500)
    parser.add_argument("--times", type=int, default=10)
    options = parser.parse_args()
    with fresh_stack() as (stack, folder):
        fill(stack, options.papers)
        client, times = stack.client, range(options.times + 1)
        for what, asked in {
            "The grid, as the page opens it": {"candidates": False},
            "The next 20 cells by impact": {"order": "impact", "only_open": True, "limit": 20},
            "The grid by impact, with all candidates": {"order": "impact"},
        }.items():
            tell(what, [seconds(partial(client.grid, "large", **asked)) for _ in times])
        cells = client.grid("large", order="impact")
        states = {state: sum(one.state == state for one in cells) for state in ("accepted", "proposed", "missing")}
        print(f"{len(cells):,} cells, {states}, {sum(len(one.candidates) for one in cells):,} candidates")
        client.save_protocol_forest("large", MEANS[0], folder / "forest.svg")  # The page has drawn it once.
        answers, plots, spent, api = [], [], [], stack.home.processes()["api"]
        for cell in random.Random(0).sample([one for one in cells if one.candidates], len(times)):
            answer, done = models.CellAnswer(document=cell.document, outcome=cell.outcome, candidate="1"), []
            client.cell("large", cell.document, cell.outcome)
            before = sum(api.cpu_times()[:2])
            answers.append(seconds(lambda: done.append(client.answer("large", answer))))  # noqa: B023
            plots.append(seconds(partial(client.save_protocol_forest, "large", cell.outcome, folder / "forest.svg")))
            spent.append(sum(api.cpu_times()[:2]) - before)
            client.wait(done[0].job)
        tell("Confirming a cell", answers)
        tell("Confirming a cell, and getting its new forest plot", [a + b for a, b in zip(answers, plots, strict=True)])
        tell("Of that, the API's own CPU time", spent)
        print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
