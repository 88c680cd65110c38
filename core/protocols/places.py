"""The numbers of the table cells that a person points at."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.sheet import Entry, Measurement, Sheet
from edgeproof.core.domain.table import Cell, Table
from edgeproof.core.synthesis.selection.combining import Group, joined
from edgeproof.core.trials.figures import SIZE, Figure, number, percent_fits, plain, read_figure, unit_in
from edgeproof.core.trials.results import SIDES
from edgeproof.core.trials.tables.quotes import known_tables

_SAYS_ERROR = re.compile(r"(?i:standard errors?)|\bS\.?E\.?M?\b")
_SAYS_DEVIATION = re.compile(r"(?i:standard deviations?)|\bS\.?D\b")
_SAYS_COUNT = re.compile(r"(?i)%|\b(?:n|no|number)\b(?! ?=)")
_SAYS_CHANGE = re.compile(r"(?i)\bchanges?\b|[Δ∆]")
_NOT_A_MEAN = re.compile(r"(?i)\b(?:medians?|iqr|interquartile)\b")


class Place(NamedTuple):
    table: int
    row: int
    column: int

    def __str__(self) -> str:
        return f"Row {self.row + 1}, column {self.column + 1} of table {self.table + 1}"


def cell_in(document: Document, place: Place) -> tuple[Table, Cell]:
    """Return the cell at a place, with its table. Raises InputError if there is none."""
    tables = known_tables(document)
    if place.table >= len(tables):
        raise InputError(f"{document.id} has {len(tables)} tables, and so no table {place.table + 1}.")
    grid = tables[place.table].grid
    if place.row >= len(grid) or place.column >= len(grid[0]) or not (cell := grid[place.row][place.column]):
        raise InputError(f"{place} is empty, or outside the table.")
    return tables[place.table], cell


def measurement_at(sheet: Sheet, document: Document, place: Place) -> tuple[Entry, Measurement] | None:
    """Return the arm's measurement that the reader took from a cell, if it took one."""
    cell = cell_in(document, place)[1]
    found = ((entry, one) for entry in sheet.entries if entry.table == place.table for one in entry.measurements)
    return next((pair for pair in found if pair[1].is_of_one_arm and pair[1].cell == (cell.row, cell.column)), None)


def _figure(document: Document, place: Place) -> Figure:
    text = plain(cell_in(document, place)[1].text.replace("\n", " "))
    start = re.search(r"[-–+]?\.?\d", text)
    start = None if start and re.search(r"[^\W\d]{2}", text[: start.start()]) else start  # A label with a number.
    if not start or not (figure := read_figure(text, start.start(), len(text))):
        raise InputError(f'{place} is "{text[:60]}", which is not a figure.')
    return figure


def _labels(table: Table, cell: Cell) -> list[str]:
    """Return the texts that describe a cell: its own, its row's label, its headers, then the caption and notes."""
    headers = (row[cell.column] for row in table.grid[: table.header_rows])
    beside = (one.text for one in (cell, table.grid[cell.row][0], *headers) if one)
    return [*beside, f"{table.caption} {table.notes}"]


def _printed_size(table: Table, cell: Cell) -> int | None:
    found = (SIZE.search(plain(text)) for text in _labels(table, cell)[:-1])
    return next((int(number(size, "size").value) for size in found if size), None)


def _size_read(sheet: Sheet, place: Place) -> int | None:
    """Return the size of the arm that the reader has in a place's column, if it has just one there."""
    measured = (one for entry in sheet.entries if entry.table == place.table for one in entry.measurements)
    arms = {one.arm for one in measured if one.is_of_one_arm and one.cell and one.cell[1] == place.column}
    return sheet.arm(arms.pop() or "").size if len(arms) == 1 else None


def _of_mean(figure: Figure, labels: Sequence[str], size: int | None, place: Place) -> dict[str, float]:
    said = next((text for text in labels if _SAYS_ERROR.search(text) or _SAYS_DEVIATION.search(text)), "")
    if figure.bounds or any(map(_NOT_A_MEAN.search, labels[:-1])):
        raise InputError(f"{place} has a median or an interval, and no mean with its SD. Type the numbers instead.")
    if not (spread := figure.spread or figure.bracket):
        return {"mean": figure.value.value}
    is_error = _SAYS_ERROR.search(said) and not _SAYS_DEVIATION.search(said)
    if is_error and not size:
        raise InputError(f"{place} has a standard error, which needs the arm's size. Give its total too.")
    return {"mean": figure.value.value, "sd": round(spread.value * math.sqrt(size if is_error and size else 1), 6)}


def arm_numbers(
    document: Document, places: Sequence[Place], size: int | None, known_size: int | None
) -> dict[str, float]:
    """Return one arm's `events` or `mean` and `sd`, and its `total` if that is known.

    The first place has the figure. After a lone mean comes its SD, and the last may be the arm's size. `size` is one
    that the person typed, and `known_size` one that the reader has for that column.
    """
    (table, cell), (figure, *others) = cell_in(document, places[0]), [_figure(document, one) for one in places]
    labels, value = _labels(table, cell), figure.value
    is_lone = figure.shape in ("count", "value")
    if is_lone and others and (len(others) > 1 or not (value.is_count and others[0].value.is_count)):
        figure = Figure(value, figure.end, spread=others.pop(0).value)
        labels = [*_labels(*cell_in(document, places[1]))[:-1], *labels]
    beside = figure.total or figure.size or (others[-1].value if others else None)
    size = size or (int(beside.value) if beside else _printed_size(table, cell) or known_size)
    is_share = figure.bracket and value.is_count and size and percent_fits(value.value, size, figure.bracket)
    says_count = any(map(_SAYS_COUNT.search, labels[:-1]))
    found: dict[str, float]
    if figure.is_percent and figure.bracket and size and percent_fits(figure.bracket.value, size, value):
        found = {"events": round(figure.bracket.value)}
    elif figure.is_percent and not (figure.spread or figure.bounds or figure.bracket):
        if not size:
            raise InputError(f"{places[0]} is a percentage, which needs the arm's size. Give its total too.")
        found = {"events": round(value.value * size / 100)}
    elif (
        value.is_count
        and not figure.is_percent
        and (figure.total or figure.percent or is_share or figure.shape == "count" or (says_count and figure.bracket))
    ):
        found = {"events": int(value.value)}
    else:
        found = _of_mean(figure, labels, size, places[0])
    return found | ({"total": size} if size else {})


def numbers_at(
    sheet: Sheet, document: Document, arms: Sequence[Sequence[Place]], sizes: Sequence[int | None]
) -> dict[str, object]:
    """Return the numbers of the intervention's cells and the comparator's, named as a result's are."""
    numbers: dict[str, object] = {}
    for side, own, size in zip(SIDES, arms, sizes, strict=True):
        found = arm_numbers(document, own, size, _size_read(sheet, own[0]))
        if "total" not in found:
            raise InputError(f"The size of the {side}'s arm is not known. Point at its cell too, or give {side}_total.")
        numbers |= {f"{side}_{name}": value for name, value in found.items()}
    if "intervention_mean" in numbers:
        table, cell = cell_in(document, arms[0][0])
        labels = _labels(table, cell)[:-1]
        unit, is_change = next(filter(None, map(unit_in, labels)), None), any(map(_SAYS_CHANGE.search, labels))
        numbers |= {name: value for name, value in (("unit", unit), ("change", is_change)) if value}
    return numbers


def as_one_arm(sheet: Sheet, document: Document, arms: Sequence[Sequence[Place]]) -> dict[str, float]:
    """Return the intervention's numbers when several arms, such as its doses, are taken together."""
    groups: list[Group] = []
    for own in arms:
        found = arm_numbers(document, own, None, _size_read(sheet, own[0]))
        if "total" not in found or not found.keys() & {"events", "sd"}:
            raise InputError(f"{own[0]} lacks its arm's size or SD, so the doses cannot be joined. Type the numbers.")
        events = int(found["events"]) if "events" in found else None
        groups.append(Group(int(found["total"]), events, found.get("mean", 0), found.get("sd", 0)))
    if len({one.events is None for one in groups}) > 1:
        raise InputError("Some of the doses' cells have counts and some have means, so they cannot be joined.")
    return joined(groups, "intervention")
