"""Readings as things to hand in: the data-extraction sheet, and the traffic-light figure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, Literal, cast

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.result import BiasDomain, BiasRating
from edgeproof.core.domain.study import ARMS, RiskOfBias
from edgeproof.core.formats.exports.tables import save_csv, save_xlsx
from edgeproof.core.synthesis.wording import study_name
from edgeproof.core.trials.bias import DOMAINS
from edgeproof.core.trials.bias_plot import traffic_lights
from edgeproof.graph import documents
from edgeproof.services.read import views
from edgeproof.services.read.views import Chosen
from edgeproof.services.runtime.project import Project

MOST_LIGHTS = 300
"""Studies in one figure, which is then about nine feet tall."""
_STUDY = ("year", "design", "participants", "population", "dose", "duration", "blinding", "risk_of_bias")
_EFFECT = ("measure", "estimate", "ci_low", "ci_high", "unit")
_SPAN = ("quote", "start", "end")
_RESULTS = (
    *("study", "document", "title", "intervention", "comparator", "outcome", "time_point", "primary", "finding"),
    *("direction", *_EFFECT, "p_value", *ARMS, *_STUDY, *DOMAINS, *_SPAN),
    *("confidence", "excluded", "corrected_by", "retracted", "reader", "id"),
    *("state", "doubt", "conversions", "cells", "differs"),
)
_PLACE = ("table", "row", "column")
_MEASUREMENTS = (
    *("study", "document", "id", "outcome", "time_point", "population", "stage", "arm", "against", "statistic"),
    *("events", "percent", "total", "mean", "sd", "se", "median", *_EFFECT[1:], "p_value", "cells"),
    *("repeats", "doubt", "corrected_by", "value"),
)
_OTHER_SHEETS = {
    "risk of bias": ("bias", ("domain", "risk", *_SPAN, "corrected_by")),
    "arms": ("arms", ("name", "size", "control", "names", "id")),
    "dropped": ("dropped", ("reason", *_SPAN)),
    "corrections": (
        "corrections",
        ("at", "who", "action", "result", "arm", "values", "undone_by", "id", "measurement"),
    ),
}
"""For each further sheet of a workbook, the list of a reading that it shows, and its columns."""


def _results(reading: models.Reading) -> Iterator[dict[str, Any]]:
    """Yield a row for each result. A paper with none still gets a row, so that it is seen to have been read."""
    study = vars(reading) | {name: reading.facts.get(name) for name in _STUDY}
    study |= {one.domain: one.risk for one in reading.bias}
    for result in reading.results:
        own = (
            vars(result) | (vars(result.effect) if result.effect else {}) | {"cells": reading.cells_of(result.numbers)}
        )
        yield study | {name: value for name, value in own.items() if value is not None}
    if not reading.results:
        yield study


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return "; ".join(f"{name}={'' if one is None else one}" for name, one in value.items())
    return "; ".join(value) if isinstance(value, list) else value


def _table(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[Sequence[Any]]:
    yield columns
    yield from ([_cell(row.get(name)) for name in columns] for row in rows)


def _place(reading: models.Reading, number: models.Number) -> dict[str, Any]:
    """Return a number's table by its caption, and its row and column as a person counts them."""
    table = next((one for one in reading.tables if one.table == number.table), None)
    return {"table": table.label, "row": (number.row or 0) + 1, "column": (number.column or 0) + 1} if table else {}


def _measurements(readings: Sequence[models.Reading]) -> Iterator[dict[str, Any]]:
    for reading in readings:
        for one in reading.measurements:
            numbers = {number.name: number.value for number in one.numbers}
            yield vars(one) | numbers | {"study": reading.study, "cells": reading.cells_of(one.numbers)}


def _tables(readings: Sequence[models.Reading]) -> Iterator[Sequence[Any]]:
    """Yield each table under its caption, with the cells that results come from in guillemets."""
    yield "study", "table", "row", "cells"
    for reading in readings:
        used = [number for result in reading.results for number in result.numbers]
        for table in reading.tables:
            yield reading.study, table.label, None, table.caption
            yield from ((reading.study, table.label, at, *row) for at, row in enumerate(table.grid(used), 1))


def write(project: Project, chosen: Chosen, format_: Literal["csv", "xlsx"], file: IO[bytes]) -> None:
    """Write the data-extraction sheet. A workbook also has the quotes behind each number and each rating."""
    readings = views.page(project, chosen)
    results = _table(_RESULTS, (row for reading in readings for row in _results(reading)))
    if format_ == "csv":
        return save_csv(results, file)
    numbers = (
        vars(result) | vars(number) | _place(reading, number) | {"study": reading.study, "result": result.id}
        for reading in readings
        for result in reading.results
        for number in result.numbers
    )
    sheets = {
        "results": results,
        "numbers": _table(("study", "document", "result", "outcome", "name", "value", *_SPAN, *_PLACE), numbers),
    }
    for title, (part, columns) in _OTHER_SHEETS.items():
        rows = [one.model_dump(mode="json") | {"study": r.study} for r in readings for one in getattr(r, part)]
        sheets[title] = _table(("study", "document", *columns), rows)
    sheets |= {"measurements": _table(_MEASUREMENTS, _measurements(readings)), "tables": _tables(readings)}
    return save_xlsx(sheets, file)


def figure(project: Project, chosen: Chosen, format_: str) -> bytes:
    """Draw the traffic lights. A claim's study that only a row describes has its overall rating and no domains."""
    lights: dict[str, list[BiasRating]] = {}
    overall: dict[str, RiskOfBias | None] = {}

    def add(name: str, ratings: list[BiasRating], whole: RiskOfBias | None) -> None:
        label = next(
            one for n in range(1, len(lights) + 2) if (one := f"{name} ({n})" if n > 1 else name) not in lights
        )
        lights[label], overall[label] = ratings, whole

    cited = views.studies_of(project, chosen.claim) if chosen.claim else []
    if max(len(cited), len(keys := views.keys_of(project, chosen))) > MOST_LIGHTS:
        raise InputError(f"A figure holds {MOST_LIGHTS} studies. Choose fewer, or export the sheet.")
    counted = {one.source: one.facts.risk_of_bias for one in cited}
    for reading in views.shown(project, keys):
        whole = counted.get(reading.document) or reading.facts.get("risk_of_bias")
        if reading.bias or whole or chosen.claim:
            add(reading.study, [BiasRating(cast(BiasDomain, one.domain), one.risk) for one in reading.bias], whole)
    stored = documents.resolve(project.graph, counted)
    for one in cited:
        if not (one.source in stored and stored[one.source].documents):
            add(study_name(one), [], one.facts.risk_of_bias)
    if not any((*lights.values(), *overall.values())):
        raise NotFoundError("None of these studies has a rating of its risk of bias, so there is nothing to draw.")
    return traffic_lights(lights, format_, overall)
