"""How many of ClinicalTrials.gov's plain two-group outcomes are read with the registry's numbers.

    python benchmarks/registry.py DATA [--part development] [--in-process]

A plain outcome has two groups and one row, of counts of participants or of means with standard deviations. What is
expected is taken from the JSON here, with none of the reader's code. Half of the records are set aside by a hash.
"""

import argparse
import hashlib
import json
import lzma
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Arms = dict[str, tuple[float, ...]]
"""By group, its total and then its events, or its mean and standard deviation."""


def number_of(study: Json) -> str:
    return str(study["protocolSection"]["identificationModule"]["nctId"])


def part_of(study: Json) -> str:
    return "test" if hashlib.sha256(number_of(study).encode()).digest()[0] % 2 else "development"


def named(title: str) -> str:
    return re.sub(r"\b(group|arm)\b|[^\w+<>≤≥]", "", title.lower()) or title.lower()


def plain_outcomes(study: Json) -> Iterator[tuple[str, Arms]]:
    """Yield the title and the numbers of each plain two-group outcome."""
    for measure in study["resultsSection"]["outcomeMeasuresModule"]["outcomeMeasures"]:
        rows = [(row, kind) for row in measure.get("classes", []) for kind in row.get("categories", [])]
        keys = {("COUNT_OF_PARTICIPANTS", None): ["value"], ("MEAN", "Standard Deviation"): ["value", "spread"]}
        wanted = keys.get((measure.get("paramType"), measure.get("dispersionType")))
        if measure.get("paramType") == "NUMBER" and measure.get("unitOfMeasure", "").lower() == "participants":
            wanted = ["value"]
        if not wanted or len(measure.get("groups", [])) != 2 or len(rows) != 1:
            continue
        denominators = rows[0][0].get("denoms") or measure.get("denoms", [])
        if [one["units"] for one in denominators] != ["Participants"]:
            continue
        totals = {one["groupId"]: one["value"] for one in denominators[0]["counts"]}
        figures = {one["groupId"]: one for one in rows[0][1].get("measurements", [])}
        try:
            arms = {
                named(one["title"]): tuple(
                    float(text.replace(",", ""))
                    for text in (totals[one["id"]], *(figures[one["id"]][k] for k in wanted))
                )
                for one in measure["groups"]
            }
        except (KeyError, ValueError):
            continue
        if all(own[0] for own in arms.values()):
            yield measure["title"], arms


def harms(study: Json) -> Iterator[tuple[str, Arms]]:
    """Yield the same for the deaths and the adverse events of a record that has two groups for them."""
    module = study["resultsSection"].get("adverseEventsModule", {})
    groups = {one["id"]: one for one in module.get("eventGroups", [])}
    totals = {
        "deaths": "All-cause mortality",
        "serious": "Serious adverse events",
        "other": "Non-serious adverse events",
    }
    rows = [
        (title, {id_: (one.get(f"{key}NumAtRisk"), one.get(f"{key}NumAffected")) for id_, one in groups.items()})
        for key, title in totals.items()
    ]
    for key, kind in (("seriousEvents", "serious"), ("otherEvents", "non-serious")):
        for event in module.get(key, []):
            counts = {one["groupId"]: (one.get("numAtRisk"), one.get("numAffected")) for one in event.get("stats", [])}
            rows.append((f"{event['term']} ({kind})", counts))
    for title, counts in rows:
        if len(groups) == len(counts) == 2 and all(total and events is not None for total, events in counts.values()):
            yield title, {named(groups[id_]["title"]): own for id_, own in counts.items()}


def arms_of(result: Json) -> Arms:
    return {
        named(result[side]): tuple(
            own for name in ("total", "events", "mean", "sd") if (own := result.get(f"{side}_{name}")) is not None
        )
        for side in ("intervention", "comparator")
    }


def scored(expected: list[tuple[str, Arms]], results: list[Json], titles: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield `right`, `other numbers` or `not read` with each title. `titles` counts all the record's measures."""
    for title, arms in expected:
        plain = " ".join(title.split())
        longer = [one for one in titles if one.startswith(f"{plain}: ")]
        own = [
            one
            for one in results
            if one["outcome"] == plain
            or (one["outcome"].startswith(f"{plain}: ") and not one["outcome"].startswith(tuple(longer)))
        ]
        # A hazard ratio that is listed by itself has no arms' numbers.
        found = [(one["state"], arms_of(one)) for one in own if any(arms_of(one).values())]
        if ("confirmed", arms) in found and (len(found) == 1 or titles[plain] != 1):
            yield "right", title
        else:
            yield "other numbers" if len(found) >= max(titles[plain], 1) else "not read", title


def in_process(studies: list[Json]) -> Iterator[Json]:
    from edgeproof.core.formats.papers.documents import read_documents
    from edgeproof.core.trials.reader import reading_of

    for study in studies:
        for document in read_documents(json.dumps(study).encode(), "study.json"):
            for one in reading_of(document).results:  # type: ignore[arg-type]
                yield vars(one) | vars(one.facts) | {"document": number_of(study), "state": one.state}


def through_read(studies: list[Json]) -> list[Json]:
    from harness import fresh_stack, write_rows

    with fresh_stack() as (stack, folder):
        return list(stack.rows("read", write_rows(folder / "studies.jsonl", studies)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=("test", "development"), default="test")
    parser.add_argument("--in-process", action="store_true", help="Call the reader, and not `edgeproof read`.")
    options = parser.parse_args()
    with lzma.open(options.data / "registry" / "studies.jsonl.xz", "rt", encoding="utf-8") as lines:
        studies = [study for study in map(json.loads, lines) if part_of(study) == options.part]
    results, started = defaultdict(list), time.monotonic()
    for one in (in_process if options.in_process else through_read)(studies):
        results[one["document"]].append(one)
    print(f"{len(studies)} records, {sum(map(len, results.values()))} results, {time.monotonic() - started:.0f} s")
    for name, expect in (("Plain two-group outcomes", plain_outcomes), ("Two-group adverse events", harms)):
        counts = Counter[str]()
        for study in studies:
            expected, measures = (
                list(expect(study)),
                study["resultsSection"]["outcomeMeasuresModule"]["outcomeMeasures"],
            )
            titles = Counter(" ".join(one["title"].split()) for one in measures)
            titles.update(" ".join(title.split()) for title, _ in harms(study))
            for verdict, title in scored(expected, results[number_of(study)], titles):
                counts[verdict] += 1
                if verdict != "right":
                    print(f"  {verdict}: {number_of(study)} {title[:100]}")
        print(f"{name}: {counts['right']} of {counts.total()} right ({counts['right'] / counts.total():.1%}), ", end="")
        print(f"{counts['other numbers']} with other numbers, {counts['not read']} not read")


if __name__ == "__main__":
    main()
