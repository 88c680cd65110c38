"""What the two reviews of real papers share: their papers, their model-labelled answers, and the figures they print.

A file of labels has a row for each result that a paper prints with both arms' numbers. `right` is "4/40 vs 9/38" for
events, or "3.1 (0.6)/40 vs 3.6 (0.7)/38" for means, with " or " between readings that a reviewer could defend.
"""

import csv
import math
import re
import tarfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from edgeproof.client import models

ARCHIVES = ("trial_tables/papers.tar.xz", "trial_tables/unlabelled.tar.xz", "findings/papers.tar.xz")
SLACK = {"mean": 0.002, "sd": 0.03}
"""The share by which a figure may differ, since doses are combined, and an SD may be worked out from an interval."""
Label = dict[str, str]


def readings(label: Label) -> list[dict[str, float]]:
    """Return each right reading's numbers, by their names in the grid."""
    parts = ("mean", "sd", "total") if "(" in label["right"] else ("events", "total")
    names = [f"{arm}_{part}" for arm in ("intervention", "comparator") for part in parts]
    figures = (re.findall(r"-?[\d.]+", one) for one in label["right"].split(" or "))
    return [dict(zip(names, map(float, own), strict=True)) for own in figures]


def is_same(name: str, found: float | None, wanted: float) -> bool:
    return found is not None and math.isclose(found, wanted, rel_tol=SLACK.get(name.partition("_")[2], 0))


def is_right(found: models.ArmNumbers, label: Label) -> bool:
    return any(all(is_same(name, getattr(found, name), one[name]) for name in one) for one in readings(label))


def right_candidate(cell: models.GridCell, label: Label) -> int | None:
    """Return the place, from 1, of the first candidate that is right."""
    return next((at for at, one in enumerate(cell.candidates, 1) if is_right(one, label)), None)


@dataclass(frozen=True)
class LabelledReview:
    protocol: dict[str, Any]
    ineligible: str
    """The numbers of their PMCIDs."""
    without_pairs: str = ""
    """Those of the eligible trials that print none of the outcomes with both arms' numbers."""

    @property
    def name(self) -> str:
        return self.protocol["name"]

    @cached_property
    def labels(self) -> dict[tuple[str, str], Label]:
        with (Path(__file__).parent / f"{self.name}.tsv").open() as file:
            return {(row["document"], row["outcome"]): row for row in csv.DictReader(file, delimiter="\t")}

    @property
    def eligible(self) -> set[str]:
        return {document for document, _ in self.labels} | {f"PMC{one}" for one in self.without_pairs.split()}

    def unpacked(self, data: Path, folder: Path) -> list[Path]:
        wanted = self.eligible | {f"PMC{number}" for number in self.ineligible.split()}
        for name in ARCHIVES:
            with tarfile.open(data / name) as archive:
                for member in (one for one in archive if Path(one.name).stem in wanted):
                    (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
        return sorted(folder.glob("PMC*"))

    def tell_screening(self, screened: Sequence[models.Screened]) -> list[str]:
        """Print what the screening included, and return the documents on which it is wrong."""
        included, others = {one.document for one in screened if one.included}, len(self.ineligible.split())
        print(f"included: {len(included & self.eligible)} of {len(self.eligible)} eligible,", end=" ")
        print(f"{len(included - self.eligible)} of {others} others; flagged: {sum(one.flagged for one in screened)}")
        wrong = [one for one in screened if one.document in included ^ self.eligible]
        for one in wrong:
            print(
                f"  {one.document}, {'flagged' if one.flagged else 'included' if one.included else 'excluded'}:",
                one.reason,
            )
        return [one.document for one in wrong]

    def tell_unaided(self, grid: Sequence[models.GridCell]) -> None:
        """Print how many printed pairs are offered, and each cell that is missed or wrongly accepted."""
        cells = {(one.document, one.outcome): one for one in grid}
        places = {key: right_candidate(cells[key], label) for key, label in self.labels.items()}
        among, first = sum(map(bool, places.values())), Counter(places.values())[1]
        print(f"printed pairs: {len(places)}, among the candidates: {among}, first: {first}")
        accepted = {key for key, cell in cells.items() if cell.state == "accepted"}
        wrong = {key for key in accepted if places.get(key) != 1}
        print(f"accepted: {len(accepted)}, of which not as labelled: {len(wrong)}")
        for key in sorted(wrong | {key for key, place in places.items() if not place}):
            right = self.labels[key]["right"] if key in self.labels else "no pair"
            print(f"  {', '.join(key)}: {cells[key].state}, labelled {right}")
            print(*(f"    {one.offered}\n" for one in cells[key].candidates), sep="", end="")

    def check_decided(self, grid: Sequence[models.GridCell]) -> None:
        for cell in grid:
            label = self.labels.get((cell.document, cell.outcome))
            assert not cell.open, cell
            assert is_right(cell, label) if label else cell.state == "missing", cell


def tell_findings(findings: Iterable[models.ProtocolFinding], when: str) -> None:
    for one in findings:
        print(f"{when}: {one.outcome}: {one.effect_conclusion}, {one.effect}, {one.studies} studies", flush=True)
        print(*(f"    {note}\n" for note in one.notes), sep="", end="")


def tell_effort(ways: Counter[str], spent: Counter[str], unit: str) -> None:
    for way, cells in ways.items():
        print(f"{way}: {cells} cells, {spent[way]} {unit}")
    print(f"all: {ways.total()} cells, {spent.total()} {unit}, {spent.total() / ways.total():.2f} a cell")
