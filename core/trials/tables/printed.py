"""Each arm's figures in a labelled table, with the sizes, spreads and shares that other cells give them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import cast

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.figures import (
    SIZE,
    Figure,
    Number,
    number,
    percent_fits,
    plain,
    read_bounds,
    totals_of,
)
from edgeproof.core.trials.tables.labelling import Labelled, Probabilities, likeliest
from edgeproof.core.trials.tables.layout import names_a_thing, offsets, words_in

AGREEING_SHARES = 3
"""So many percentages that fit one total show that it is their column's."""
FITTING_SHARES = 1000
"""How much likelier it is that two percentages fit their counts to a decimal place than that two deviations do."""
_ONLY_A_SPREAD = re.compile(
    r"(?i)\W*(?:(?P<sd>s\.?d|(?:standard|std)\W+dev\w*)|(?P<se>s\.?e\.?m?|(?:standard|std)\W+err\w*))\W*"
)
_AGAINST = re.compile(r"(?i)\b(?:vs|versus|minus|between|compared)\b| [-–−] ")


@dataclass
class ArmFigure:
    """One arm's figure, with what the cells beside it add."""

    cell: Labelled
    arm: str
    figure: Figure
    probabilities: dict[str, float]
    total: Number | None = None


def mean_probabilities(probabilities: Sequence[Probabilities]) -> dict[str, float]:
    return {name: fmean(one[name] for one in probabilities) for name in probabilities[0]}


def _spread_after(host: ArmFigure, cell: Labelled) -> str | None:
    """Return `sd` or `se` for the cell after a bare mean, if its header or its shape, "±1.2", shows it to be one."""
    before, place = host.cell.place, cell.place
    if (before.row, before.column + before.cell.columns) != (place.row, place.column) or host.figure.shape.count(" "):
        return None
    if named := _ONLY_A_SPREAD.fullmatch(words_in(place.headers[-1:])):
        return named.lastgroup
    if likeliest(host.probabilities).startswith("mean") and re.fullmatch(
        r"± ?\d*\.?\d+|\(\d*\.\d+\)", place.text.strip()
    ):
        return max(("sd", "se"), key=lambda name: cell.statistic[name] + host.probabilities[f"mean_{name}"])
    return None


def _with_own_changes(cells: Sequence[Labelled], is_control: Callable[[Labelled], bool]) -> list[Labelled]:
    """Take a difference that the control has too for each arm's own change, as it cannot be one from the control."""

    def line(cell: Labelled) -> tuple[bool, int]:
        return cell.arm_in_row, cell.place.column if cell.arm_in_row else cell.place.row

    differences = [
        cell
        for cell in cells
        if cell.arm and likeliest(cell.role) == "diff" and not _AGAINST.search(words_in(cell.arm_path))
    ]
    lines = {line(cell) for cell in differences if is_control(cell)}
    own = {
        cell: replace(cell, role={**cell.role, "arm": cell.role["arm"] + cell.role["diff"], "diff": 0})
        for cell in differences
        if line(cell) in lines and likeliest(cell.stage) == "change"
    }
    return [own.get(cell, cell) for cell in cells]


def statistics(figures: Sequence[ArmFigure]) -> dict[str, float]:
    """Return the probability of each statistic, given whether each bracket is its figure's share of the arm."""
    probabilities = mean_probabilities([one.probabilities for one in figures])
    if len(figures) > 1 and all(
        (share := one.figure.bracket)
        and share.step < 1
        and one.total
        and one.figure.value.is_count
        and percent_fits(one.figure.value.value, one.total.value, share)
        for one in figures
    ):
        probabilities["count"] = (probabilities["count"] + 0.01) * FITTING_SHARES
    return probabilities


def _count_people(figures: Sequence[ArmFigure]) -> None:
    """Give counts the total that their column's percentages agree on, where the printed one does not fit them."""
    columns: dict[tuple[str, int], dict[int, tuple[Number, list[int]]]] = defaultdict(dict)
    for at, one in enumerate(figures):
        share = one.figure.percent or one.figure.bracket
        if share and one.figure.value.is_count and not one.figure.total and likeliest(one.probabilities) == "count":
            line = one.cell.place.row if one.cell.arm_in_row else one.cell.place.column
            columns[one.arm, line][at] = share, totals_of(one.figure.value.value, share)
    for column in columns.values():
        votes = Counter(total for _, totals in column.values() for total in totals)
        tied = sorted(total for total, count in votes.items() if count == max(votes.values()) >= AGREEING_SHARES)
        for at, (share, totals) in column.items() if 0 < len(tied) <= 3 else ():
            printed, total = figures[at].total, tied[len(tied) // 2]
            if total in totals and not (printed and printed.value in totals):
                figures[at].total = Number(total, share.start, share.end)


class TableFigures:
    """Reads the numbers of one table's cells."""

    def __init__(self, document: Document, cells: Sequence[Labelled], arms: Sequence[Arm]) -> None:
        self.document = document
        self.arm_ids = {arm_terms(name): arm.id for arm in arms for name in arm.names}
        self.cells = _with_own_changes(cells, lambda cell: self._arm(cell) in {arm.id for arm in arms if arm.control})
        self.spreads: set[Labelled] = set()
        """The cells that `of_arms` joined to a mean, whatever their labels."""

    def placed(self, cell: Labelled, one: Number | None) -> Number | None:
        """Return a number of a cell with its offsets in the document."""
        at = offsets(cell.place.cell, self.document.text)
        return one and one._replace(start=at[one.start], end=at[one.end - 1] + 1)

    def figure(self, cell: Labelled) -> Figure | None:
        if not (figure := cell.place.figure):
            return None
        parts = ("value", "total", "percent", "spread", "bracket", "size")
        placed = {name: self.placed(cell, getattr(figure, name)) for name in parts}
        return replace(figure, bounds=self.bounds(cell, figure.bounds), **placed)  # type: ignore[arg-type]

    def bounds(self, cell: Labelled, bounds: tuple[Number, Number] | None) -> tuple[Number, Number] | None:
        return bounds and cast(tuple[Number, Number], tuple(self.placed(cell, one) for one in bounds))

    def _arm(self, cell: Labelled) -> str | None:
        return self.arm_ids.get(arm_terms(cell.arm))

    def _printed_size(self, cell: Labelled, nearest: Labelled | None) -> Number | None:
        """Return the number of people that the table gives for a figure: beside it, or in a label over it."""
        place = cell.place
        if nearest and (figure := self.figure(nearest)) and figure.value.is_count:
            return figure.value
        for label in reversed((*place.headers, *(place.headings + place.labels) * cell.arm_in_row)):
            if found := SIZE.search(plain(label.text)):
                at, size = offsets(label, self.document.text), number(found, "size")
                return size._replace(start=at[size.start], end=at[size.end - 1] + 1)
        return None

    def _size_cell(self, cell: Labelled, sizes: Sequence[Labelled]) -> Labelled | None:
        """Return the cell that counts a figure's people: the nearest in its row, or else in its column."""
        place = cell.place
        own = [one for one in sizes if self._arm(one) == self._arm(cell)]
        if beside := [one for one in own if one.place.row == place.row]:
            lead = 0.5 if beside[0].place.column < min(c.place.column for c in self._line(cell)) else -0.5
            return min(beside, key=lambda one: abs(one.place.column + lead - place.column))
        stacked = [one for one in own if one.place.column == place.column]
        near = [one for one in stacked if one.place.headings == place.headings or not one.place.headings]
        before = [one for one in near if one.place.row < place.row]
        return before[-1] if before else next(iter(near), None)

    def _line(self, cell: Labelled) -> list[Labelled]:
        row = (one for one in self.cells if one.place.row == cell.place.row and one.arm == cell.arm)
        return [one for one in row if likeliest(one.role) != "size"] or [cell]

    def _counts_for_a_mean(self, cell: Labelled) -> bool:
        """Return whether a figure has the bare label "n" beside or above its arm's means, and so is a size."""
        place = cell.place
        if "".join(cell.text_of(place.headers[-1:])).lower() == "n":
            others = self._line(cell)
        elif re.fullmatch(r"(?i)n(?: \([^%]*\))?", "".join(cell.text_of(place.labels[-1:]))):
            others = [one for one in self.cells if one.place.column == place.column]
        else:
            return False
        return any(likeliest(one.statistic).startswith("mean") for one in others if one is not cell)

    def of_arms(self) -> list[ArmFigure]:
        """Return the arms' figures. A spread, an interval or a percentage in a cell of its own joins its figure."""
        found: list[ArmFigure] = []
        last: dict[tuple[str, str, int], ArmFigure] = {}
        sizes = [cell for cell in self.cells if likeliest(cell.role) == "size" or self._counts_for_a_mean(cell)]
        for cell in self.cells:
            if found and _spread_after(found[-1], cell) and self._joins(found[-1], cell, True):
                self.spreads.add(cell)
                continue
            if likeliest(cell.role) != "arm" or cell in sizes or not (arm := self._arm(cell)):
                continue
            place, figure = cell.place, self.figure(cell)
            left, upper = last.get((arm, "row", place.row)), last.get((arm, "column", place.column))
            upper = upper if upper and not names_a_thing(words_in(place.labels)) else None
            if any(host and self._joins(host, cell, host is left) for host in (left, upper)):
                continue
            if figure and not re.match(r"[.,:/]? ?\d|.*±", place.text[figure.end :]):
                size = self._printed_size(cell, self._size_cell(cell, sizes))
                found.append(one := ArmFigure(cell, arm, figure, dict(cell.statistic), size))
                last[arm, "row", place.row] = last[arm, "column", place.column] = one
        _count_people(found)
        return found

    def _joins(self, host: ArmFigure, cell: Labelled, beside: bool) -> bool:
        """Add a cell to the figure before it, if it is that figure's spread, interval or percentage."""
        kind, text, first = _spread_after(host, cell) or likeliest(cell.statistic), cell.place.text, host.figure
        alone = re.fullmatch(r"[\s(\[±]*([\d.,]+) ?%?[\s)\]]*", text)
        second = self.placed(cell, number(alone, 1)) if alone and re.fullmatch(r"[\d,]*\.?\d+", alone[1]) else None
        is_bare = not (first.spread or first.bracket or first.percent)
        is_mean = sum(probability for name, probability in host.probabilities.items() if name.startswith("mean"))
        if kind in ("sd", "se") and second and is_bare:
            host.figure, made = replace(first, spread=second), f"mean_{kind}"
        elif kind == "ci" and (bounds := self.bounds(cell, read_bounds(text, 0, len(text)))) and is_bare:
            host.figure, made = replace(first, bounds=bounds), "mean_ci"
        elif kind == "share" and second and is_bare and likeliest(host.probabilities) == "count" and beside:
            host.figure, made = replace(first, percent=second), "count"
        else:
            return kind in ("sd", "se", "ci")
        if made.startswith("mean"):
            host.probabilities |= {name: 0.0 for name in host.probabilities if name.startswith("mean")} | {
                made: is_mean
            }
        return True
