"""Commands that read papers into results, and correct them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edgeproof.client import ApiError, Client, models
from edgeproof.services.cli.commands.inputs import EncodingOption, MaxCost, MaxTokens, add_evidence
from edgeproof.services.cli.output import Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
Part = Literal["results", "bias", "arms", "dropped", "corrections"]
_COLUMNS: dict[Part, Sequence[str]] = {
    "results": "document intervention comparator outcome time_point direction effect arms note id".split(),
    "bias": ("document", "domain", "risk", "quote", "corrected_by"),
    "arms": ("document", "name", "size", "control", "names"),
    "dropped": ("document", "reason", "quote"),
    "corrections": ("id", "document", "action", "result", "arm", "values", "who", "at", "undone_by"),
}


def _arms(result: models.StudyResult) -> str:
    """Return the arms' numbers as a review prints them: "12/50 vs 20/48", or "3.1 (0.4), n=50 vs ..."."""

    def arm(side: str) -> str:
        events, total, mean, sd = (getattr(result, f"{side}_{name}") for name in ("events", "total", "mean", "sd"))
        if events is not None:
            return f"{events}/{total or '?'}"
        return "" if mean is None else f"{mean:g}" + (f" ({sd:.3g})" if sd else "") + (f", n={total}" if total else "")

    return " vs ".join(filter(None, map(arm, ("intervention", "comparator"))))


def _in_a_table(result: models.StudyResult) -> dict[str, Any]:
    notes = ["primary"] * result.primary + [result.finding] * (result.finding not in ("between_groups", "stated"))
    notes += [f"{'excluded' if result.excluded else 'corrected'} by {result.corrected_by}"] * bool(result.corrected_by)
    return vars(result) | {"effect": result.effect and str(result.effect), "arms": _arms(result), "note": notes}


def _show(rows: Iterable[Any], part: Part, how: Format) -> int:
    if part == "results" and how is Format.table:
        rows = map(_in_a_table, rows)
    return show(rows, how, _COLUMNS[part])


def _check_ending(file: Path | None, option: str, *endings: str) -> None:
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
        typer.Argument(help="Papers, folders, PMIDs, PMCIDs or stored documents. With none, all that have been read."),
    ] = None,
    part: Annotated[Part, typer.Option("--show", help="What to list.")] = "results",
    claim: Annotated[str | None, typer.Option(help="List this claim's studies.")] = None,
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
    _check_ending(sheet, "--sheet", ".csv", ".xlsx")
    _check_ending(figure, "--figure", ".svg", ".png")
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
    readings = list(client.readings(**chosen))
    if not _show((one for reading in readings for one in getattr(reading, part)), part, how):
        say("Nothing to list.")
    if retracted := [one.document for one in readings if one.retracted]:
        say(printable(f"Retracted, and so counted for no claim: {', '.join(retracted)}"))
    if part == "results":
        if empty := [one.document for one in readings if one.reader and not one.results]:
            say(printable(f"No result was found in: {', '.join(empty[:20])}{', ...' * (len(empty) > 20)}"))
        if dropped := sum(len(one.dropped) for one in readings):
            say(f"{dropped} results or numbers were dropped. To see why, add --show dropped.")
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
    add: Annotated[bool, typer.Option("--add", help="Add a result. It needs --quote.")] = False,
    arm: Annotated[str | None, typer.Option(help="The arm whose name, size or control to change.")] = None,
    quote: Annotated[str | None, typer.Option(help="The paper's words that show it.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """Correct a paper's result, arm, design or risk of bias, for every claim."""
    options = {"edit": result, "exclude": exclude, "add": add, "arm": arm}
    actions: list[Any] = [action for action, given in options.items() if given]
    if len(actions) > 1:
        raise typer.BadParameter("Give only one of --result, --exclude, --add and --arm.")
    if bare := [pair for pair in values or () if "=" not in pair]:
        raise typer.BadParameter(f"Write {bare[0]} as NAME=VALUE, or name a result with --result.")
    pairs = (pair.partition("=") for pair in values or ())
    request = models.Correction.model_construct(  # The API checks it, and names what is wrong.
        document=document,
        action=actions[0] if actions else "study",
        result=result or exclude,
        arm=arm,
        values={name.strip().replace("-", "_"): value for name, _, value in pairs},
        quote=quote,
    )
    client = connect()
    made = client.correct(request)
    job = follow(client, made.job, "done")
    if made.correction.result:
        _show((one for one in made.reading.results if one.id == made.correction.result), "results", how)
    else:
        _show(made.reading.arms if arm else made.reading.bias, "arms" if arm else "bias", how)
    if removed := [
        name for name, value in made.correction.values.items() if value is None and name not in request.values
    ]:
        say(f"Removed, since they would overrule it: {', '.join(removed)}.")
    for note in made.notes:
        say(note)
    say(f"Claims judged again: {job.total}. To undo: edgeproof undo {made.correction.id}")
    raise typer.Exit(0 if went_well(client, job) else 1)
