"""A sheet's numbers as the API shows them, each with the cell that prints it, and the tables of those cells."""

from collections.abc import Iterable, Iterator

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Fact
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.table import Cell
from edgeproof.core.trials.tables.quotes import cell_at, known_tables

_NOT_PRINTED = ("unit", "change", "measure")


def _place(document: Document, fact: Fact) -> tuple[int, Cell] | None:
    """Return the cell that prints a figure. A record has many thousands, each a whole cell, so those are looked up."""
    return document.cell_by_span.get((fact.start, fact.end)) or cell_at(document, fact.start, fact.end)


def numbers(document: Document, facts: Iterable[Fact]) -> list[models.Number]:
    def shown(fact: Fact) -> models.Number:
        number = models.Number(name=fact.name, value=fact.value)
        if fact.end:
            number.quote, number.start, number.end = document.text[fact.start : fact.end], fact.start, fact.end
        if fact.name not in _NOT_PRINTED and (place := _place(document, fact)):
            number.table, number.row, number.column = place[0], place[1].row, place[1].column
        return number

    return [shown(one) for one in facts if one.name != "step"]


def measurements(document: Document, sheet: Sheet) -> Iterator[models.Measurement]:
    """Yield every measurement, baselines too."""
    names = {arm.id: arm.name for arm in sheet.arms}
    for entry in sheet.entries:
        for one in entry.measurements:
            yield models.Measurement(
                id=one.id,
                document=document.id,
                entry=entry.id,
                outcome=entry.outcome,
                time_point=entry.time,
                population=entry.population,
                stage=entry.stage,
                subgroup=entry.subgroup,
                arm=names.get(one.arm or ""),
                arm_id=one.arm,
                against=names.get(one.against or ""),
                statistic=one.statistic,
                unit=entry.unit,
                numbers=numbers(document, one.numbers),
                repeats=entry.repeats,
                doubt=entry.contradiction,
                corrected_by=one.corrected_by,
            )


def tables(document: Document, cited: Iterable[models.Number] | None = None) -> list[models.PrintedTable]:
    """Return the tables that print any of these numbers, or with None, all of them."""
    wanted = {one.table for one in cited or ()}
    return [
        models.PrintedTable(
            document=document.id,
            table=at,
            caption=table.caption,
            header_rows=table.header_rows,
            notes=table.notes,
            cells=[
                models.Cell(row=one.row, column=one.column, rows=one.rows, columns=one.columns, text=one.text)
                for one in table.cells
            ],
        )
        for at, table in enumerate(known_tables(document))
        if cited is None or at in wanted
    ]
