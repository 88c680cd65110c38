"""Commands that read papers into results, and correct them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edgeproof.client import ApiError, Client, models
from edgeproof.client.models.readings import arms_in_words
from edgeproof.services.cli.commands.inputs import EncodingOption, MaxCost, MaxTokens, add_evidence
from edgeproof.services.cli.output import Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
Part = Literal["results", "measurements", "tables", "bias", "arms", "dropped", "corrections"]
_COLUMNS: dict[str, Sequence[str]] = {
    "results": "document intervention comparator outcome time_point direction effect arms state note id".split(),
    "measurements": "document outcome time_point population stage arm against statistic numbers cells note id".split(),
    "tables": ("document", "table", "caption"),
    "bias": ("document", "domain", "risk", "quote", "corrected_by", "reason"),
    "arms": ("document", "id", "name", "size", "control", "names"),
    "dropped": ("document", "reason", "quote"),
    "corrections": ("id", "document", "action", "result", "measurement", "arm", "values", "who", "at", "undone_by"),
}


def _result_row(reading: models.Reading, result: models.StudyResult) -> dict[str, Any]:
    notes = ["primary"] * result.primary + [result.finding] * (result.finding not in ("between_groups", "stated"))
    notes += [f"{'excluded' if result.excluded else 'corrected'} by {result.corrected_by}"] * bool(result.corrected_by)
    notes += filter(None, (result.doubt, result.differs, reading.cells_of(result.numbers), *result.conversions))
    return vars(result) | {"effect": result.effect and str(result.effect), "arms": arms_in_words(result), "note": notes}


def _measurement_row(reading: models.Reading, one: models.Measurement) -> dict[str, Any]:
    numbers = [f"{number.name}={number.value}" for number in one.numbers]
    notes = [one.repeats and "printed again", one.doubt, one.corrected_by and f"corrected by {one.corrected_by}"]
    return vars(one) | {"numbers": numbers, "cells": reading.cells_of(one.numbers), "note": list(filter(None, notes))}


def _draw(reading: models.Reading, results: Iterable[models.StudyResult], only_theirs: bool) -> int:
    """Print a paper's tables, with the cells that some results come from in guillemets. Return how many."""
    numbers = [number for result in results for number in result.numbers]
    used = {number.table for number in numbers if not number.name.endswith("total")}
    tables = [table for table in reading.tables if table.table in used or not only_theirs]
    for table in tables:
        print(printable(f"{reading.document}: {table.caption or table.label}"))
        rows = [
            {"row": at, **{str(x): text for x, text in enumerate(row, 1)}}
            for at, row in enumerate(table.grid(numbers), 1)
        ]
        show(rows, Format.table, list(rows[0]))
        print()
    return len(tables)


def _show(readings: Iterable[models.Reading], part: Part, how: Format, only: str | None = None) -> int:
    """Print one list of each reading, or only the item with this id, and return how many there were."""
    if part == "tables" and how is Format.table:
        return sum(_draw(one, one.results, only_theirs=False) for one in readings)
    found = ((r, one) for r in readings for one in getattr(r, part) if not only or one.id == only)
    if how is not Format.table or part not in ("results", "measurements"):
        return show((one for _, one in found), how, _COLUMNS[part])
    row = _result_row if part == "results" else _measurement_row
    return show((row(reading, one) for reading, one in found), how, _COLUMNS[part])


def _show_result(readings: Sequence[models.Reading], result: str, how: Format) -> None:
    if not _show(readings, "results", how, result):
        raise typer.BadParameter(f"There is no result {result}. For one that only a claim lists, add --claim.")
    for reading in readings if how is Format.table else ():
        own = [one for one in reading.results if one.id == result]
        if own and not _draw(reading, own, only_theirs=True):
            print(printable(own[0].quote or ""))


@dataclass
class _Remarks:
    """What is said after a listing. It is noted in passing, since hundreds of readings would fill the memory."""

    retracted: list[str] = field(default_factory=list)
    empty: list[str] = field(default_factory=list)
    differences: dict[str, None] = field(default_factory=dict)
    dropped: int = 0
    proposed: int = 0

    def noting(self, readings: Iterable[models.Reading]) -> Iterator[models.Reading]:
        for one in readings:
            self.retracted += [one.document] * one.retracted
            self.empty += [one.document] * bool(one.reader and not one.results)
            self.differences |= dict.fromkeys(own.differs for own in one.results if own.differs)
            self.dropped += len(one.dropped)
            self.proposed += sum(own.state == "proposed" for own in one.results)
            yield one

    def say_of_results(self) -> None:
        if empty := self.empty:
            say(printable(f"No result was found in: {', '.join(empty[:20])}{', ...' * (len(empty) > 20)}"))
        for said in list(self.differences)[:20]:
            say(printable(said))
        if self.dropped:
            say(f"Results, numbers or tables not read: {self.dropped}. To see why, add --show dropped.")
        if self.proposed:
            say(f"{self.proposed} proposed, and so not counted. To confirm one: edgeproof correct PAPER --confirm ID")


def check_ending(file: Path | None, option: str, *endings: str) -> None:
    if file and file.suffix.lower() not in endings:
        raise typer.BadParameter(f"{option} takes a file that ends in {' or '.join(endings)}.")


def _is_stored(client: Client, name: str) -> bool:
    try:
        return bool(client.reading(name))
    except ApiError as error:
        if error.status != 404:
            raise
        return False


@commands.command()
def read(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Papers, records, folders, PMIDs, PMCIDs, NCT numbers or stored documents. With none, all so far read."
        ),
    ] = None,
    part: Annotated[Part, typer.Option("--show", help="What to list.")] = "results",
    claim: Annotated[str | None, typer.Option(help="List this claim's studies.")] = None,
    result: Annotated[str | None, typer.Option(help="Show one result, and its cells in their table.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Save a data-extraction sheet: .csv or .xlsx.")
    ] = None,
    figure: Annotated[Path | None, typer.Option(dir_okay=False, help="Draw the risk of bias: .svg or .png.")] = None,
    model: Annotated[str | None, typer.Option(help="Read with one of EDGEPROOF_LLM, or again with `local`.")] = None,
    encoding: EncodingOption = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    how: FormatOption = Format.table,
) -> None:
    """Add papers, and list what each one found."""
    check_ending(sheet, "--sheet", ".csv", ".xlsx")
    check_ending(figure, "--figure", ".svg", ".png")
    if model and not paths:
        raise typer.BadParameter("Name the papers that --model is to read.")
    client, clean = connect(), True
    chosen: dict[str, Any] = {"claim": claim}
    if paths:
        names = [str(path) for path in paths if not path.exists() and _is_stored(client, str(path))]
        added = add_evidence(client, [path for path in paths if str(path) not in names], encoding=encoding)
        clean = all([went_well(client, job) for job in added])
        if not (names := names + [key for job in added for key in client.documents_of(job.id)]):
            raise typer.Exit(1)
        budget = models.Budget(max_tokens=max_tokens, max_cost=max_cost)
        job = follow(client, client.read(names, model=model, budget=budget), "done")
        chosen["job"], clean = job.id, went_well(client, job) and clean
    remarks = _Remarks()
    readings = remarks.noting(client.readings(**chosen, measurements=part in ("measurements", "tables")))
    if result:
        _show_result([one for one in readings if any(own.id == result for own in one.results)], result, how)
    elif not _show(readings, part, how):
        say("Nothing to list.")
    if remarks.retracted:
        say(printable(f"Retracted, and so counted for no claim: {', '.join(remarks.retracted)}"))
    if part == "results" and not result:
        remarks.say_of_results()
    if sheet:
        client.save_results(sheet, **chosen)
    if figure:
        client.save_traffic_lights(figure, **chosen)
    raise typer.Exit(0 if clean else 1)


@commands.command()
def correct(
    document: Annotated[str, typer.Argument(help="Any name of a stored paper.")],
    values: Annotated[
        list[str] | None,
        typer.Argument(help="NAME=VALUE, such as intervention_events=12 or concealment=high. NAME= removes one."),
    ] = None,
    result: Annotated[str | None, typer.Option(help="The id of the result to change.")] = None,
    exclude: Annotated[str | None, typer.Option(help="The id of a result that must not count.")] = None,
    confirm: Annotated[str | None, typer.Option(help="The id of a result that is right as it stands.")] = None,
    claim: Annotated[str | None, typer.Option(help="A claim that the result answers, in whatever words.")] = None,
    measurement: Annotated[str | None, typer.Option(help="The id of the measurement to change.")] = None,
    add: Annotated[bool, typer.Option("--add", help="Add a result. It needs --quote.")] = False,
    arm: Annotated[str | None, typer.Option(help="The id or name of the arm to change.")] = None,
    quote: Annotated[str | None, typer.Option(help="The paper's words that show it.")] = None,
    reason: Annotated[str | None, typer.Option(help="Why. It is shown with a risk of bias that you rate.")] = None,
    overrule: Annotated[bool, typer.Option("--overrule", help="Replace a value that another person gave.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Correct a paper's result, measurement, arm, design or risk of bias, for every claim."""
    options = {
        "edit": result,
        "exclude": exclude,
        "add": add,
        "arm": arm,
        "confirm": confirm,
        "measurement": measurement,
    }
    actions: list[Any] = [action for action, given in options.items() if given]
    if len(actions) > 1:
        raise typer.BadParameter("Give only one of --result, --exclude, --confirm, --measurement, --add and --arm.")
    if bare := [pair for pair in values or () if "=" not in pair]:
        raise typer.BadParameter(f"Write {bare[0]} as NAME=VALUE, or name a result with --result.")
    pairs = (pair.partition("=") for pair in values or ())
    request = models.Correction.model_construct(  # The API checks it, and names what is wrong.
        document=document,
        action=actions[0] if actions else "study",
        result=result or exclude or confirm,
        measurement=measurement,
        claim=claim,
        overrule=overrule,
        arm=arm,
        values={name.strip().replace("-", "_"): value for name, _, value in pairs},
        quote=quote,
        reason=reason,
    )
    client = connect()
    made = client.correct(request)
    job = follow(client, made.job, "done")
    if made.correction.result:
        _show([made.reading], "results", how, made.correction.result)
    else:
        _show([made.reading], "measurements" if measurement else "arms" if arm else "bias", how, measurement)
    if removed := [
        name for name, value in made.correction.values.items() if value is None and name not in request.values
    ]:
        say(f"Removed, since they would overrule it: {', '.join(removed)}.")
    for note in made.notes:
        say(note)
    say(f"Claims judged again: {job.total}. To undo: edgeproof undo {made.correction.id}")
    raise typer.Exit(0 if went_well(client, job) else 1)
