"""Compare the pooled effects of RevMan's data packages with RevMan's own estimates in them.

python benchmarks/revman.py DATA            Through the readers and the synthesis.
python benchmarks/revman.py DATA --stack    Through `edgeproof ingest` and `edgeproof rank`, on a stack of its own.
"""

import argparse
import csv
import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from edgeproof.core.domain.claim import ANALYSIS
from edgeproof.core.domain.verdict import NUMBERS, Attestation, Question
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.formats.rows.records import Rejection
from edgeproof.core.formats.rows.triples import read_triples
from edgeproof.core.synthesis.synthesis import synthesise

PACKAGE = "inputs/revman/CD001155-dataPackage.zip"
TOLERANCE = 0.01
LIMITS = {"estimate": "Mean", "ci_low": "CI start", "ci_high": "CI end"}
Key = tuple[str, str]
"""A claim's object, and its comparison and subgroup."""


def table(package: Path, ending: str) -> list[dict[str, str]]:
    with zipfile.ZipFile(package) as archive:
        name = next(name for name in archive.namelist() if name.endswith(ending))
        return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"), newline="")))


def published(package: Path) -> Iterator[tuple[str, Key, dict[str, str]]]:
    """Yield each analysis's number with its total, or with each of its subgroups if it has none, or else with its one study."""
    subgroups, studies = table(package, "subgroup-estimates.csv"), table(package, "data-rows.csv")
    for one in table(package, "overall-estimates-and-settings.csv"):
        number = one["Analysis group"], one["Analysis number"]
        own, alone = (
            [row for row in rows if (row["Analysis group"], row["Analysis number"]) == number]
            for rows in (subgroups, studies)
        )
        for row in [one] if one["Overall estimates"] == "true" else own or alone:
            names = (one["Analysis name"], one["Analysis group name"], row.get("Subgroup", ""))
            name, *parts = (" ".join(text.split()) for text in names)
            yield ".".join(number), (name, ": ".join(filter(None, parts))), row


def by_synthesis(package: Path) -> dict[Key, dict[str, float] | None]:
    results = defaultdict(list)
    with package.open("rb") as stream:
        for record in read_triples([(package.name, stream)]):
            if isinstance(record, Rejection):
                print(f"{record.file} line {record.line}: {record.reason}")
                continue
            row = TripleRow.model_validate(record.fields)
            result = Attestation(row.source or "", row.source or "", "supports", facts=row.facts, judge=NUMBERS)
            results[row.object, row.facts.review_analysis or ""].append(result)
    effects = {key: synthesise(found, Question(key[0], "affects")).effect for key, found in results.items()}
    return {key: effect and vars(effect) for key, effect in effects.items()}


def by_commands(package: Path) -> dict[Key, dict[str, float] | None]:
    from harness import fresh_stack

    with fresh_stack() as (stack, _):
        print(stack.run("ingest", package, "--wait").stderr)
        rows = map(json.loads, stack.run("rank", "--all", "--format", "jsonl").stdout.splitlines())
        return {(row["object"], row[ANALYSIS] or ""): row["effect"] for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stack", action="store_true")
    given = parser.parse_args()
    ours = (by_commands if given.stack else by_synthesis)(given.data / PACKAGE)
    analyses, missed, errors, inestimable = set(), set(), [], 0
    for number, key, theirs in published(given.data / PACKAGE):
        analyses.add(number)
        effect = ours.get(key) or ours.get((key[0], ""))
        if not theirs["Mean"] and not effect:
            inestimable += 1
        elif theirs["Mean"] and effect:
            errors.append(max(abs(effect[name] / float(theirs[column]) - 1) for name, column in LIMITS.items()))
        if bool(theirs["Mean"]) != bool(effect) or (effect and errors[-1] > TOLERANCE):
            missed.add(number)
            print(f"{number} {key}: RevMan {[theirs[column] for column in LIMITS.values()]}, ours {effect}")
    print(f"{len(analyses - missed)} of {len(analyses)} analyses agree within {TOLERANCE:.0%}, in {len(ours)} claims.")
    print(f"{len(errors)} estimates with their limits differ by at most {max(errors):.4%}.")
    print(f"{inestimable} are not estimable by either.")


if __name__ == "__main__":
    main()
