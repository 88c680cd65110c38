"""The command that reports on a whole graph."""

from typing import Annotated

import typer

from edgeproof.client import models
from edgeproof.services.cli.output import LONGEST_TABLE_CELL, Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect

commands = typer.Typer()
COLUMNS = ("type", "edges", "stated", "not_stated", "without_text", "pending", "commonest")
_REPAIRS = {"turn_round": "Turn round", "remove": "Remove"}


@commands.command()
def report(
    types: Annotated[list[str] | None, typer.Argument(help="Relationship types. By default, all.")] = None,
    examples: Annotated[int, typer.Option(min=0, max=20, help="Edges to show for each kind of error.")] = 3,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Types to list, those with most errors first.")] = 100,
    cypher: Annotated[
        bool, typer.Option("--cypher", help="Print only the Cypher that would mend the errors. It is never run.")
    ] = False,
    how: FormatOption = Format.table,
) -> None:
    """Say how many edges their own text states, and what is wrong with the rest."""
    found = connect().report(types or (), examples=0 if cypher else examples, limit=limit)
    if cypher:
        _print_cypher(found)
    elif how is Format.table:
        show(map(_summary, found.types), how, COLUMNS)
        for one in found.types:
            _print_errors(one)
    else:
        show(found.types, how, COLUMNS, list(dict.fromkeys(("type", *models.TypeReport.model_fields))))
    _say_totals(found, cypher)


def _edges(count: int) -> str:
    return f"{count:,} edge{'s' * (count != 1)}"


def _title(one: models.TypeReport) -> str:
    return printable(one.type if one.watched else f"{one.type} (loaded)")


def _summary(one: models.TypeReport) -> dict[str, object]:
    commonest = ", ".join(f"{error.source_says} {error.edges:,}" for error in one.errors[:3])
    zeros = {name: None for name in ("without_text", "pending") if not getattr(one, name)}
    return one.model_dump(include=set(COLUMNS)) | zeros | {"type": _title(one), "commonest": commonest}


def _line(indent: int, text: str) -> None:
    cut = text if len(text) <= LONGEST_TABLE_CELL else f"{text[: LONGEST_TABLE_CELL - 1]}…"
    print(" " * indent + printable(cut))


def _print_errors(one: models.TypeReport) -> None:
    if one.errors or one.note:
        print(f"\n{_title(one)}")
    if one.note:
        _line(2, one.note)
    for error in one.errors:
        _line(2, f"{error.source_says}, {_edges(error.edges)}. {error.meaning}")
        if error.predicates:
            _line(4, "By predicate: " + ", ".join(f"{name} {count:,}" for name, count in error.predicates.items()))
        for example in error.examples:
            _print_example(example)


def _print_example(edge: models.EdgeExample) -> None:
    said = edge.sentence or f"{edge.subject} {'not ' * edge.negated}{edge.predicate} {edge.object}"
    own = "".join(f", {name}: {value}" for name, value in edge.properties.items())
    _line(4, f"{edge.claim_id[:8]}  {said}{own}")
    if edge.quote:
        _line(14, f"“{edge.quote}” ({edge.source})")
    given = [*filter(None, [edge.right_value]), *(f"{name}: {value}" for name, value in edge.wrong_properties.items())]
    if given:
        _line(14, f"The text gives {', '.join(given)}")


def _print_cypher(found: models.Report) -> None:
    """Print a script. Its comments hold none of the user's text, which could end them."""
    for one in found.types:
        for error in one.errors:
            if error.repair:
                print(f"// {_REPAIRS[error.repair]} {_edges(error.repairs)}. {error.meaning}\n{error.cypher}\n")
        if one.note:
            say(f"{_title(one)}: {one.note}")


def _say_totals(found: models.Report, printed_cypher: bool) -> None:
    if not found.edges:
        say("No edge is watched or loaded. Start with `edgeproof watch --dry-run`.")
        return
    if read := found.stated + found.not_stated:
        say(f"\nTheir own text states {found.stated:,} of {_edges(read)} ({found.stated / read:.0%}).")
    if found.without_text:
        say(f"No text of their own: {_edges(found.without_text)}. Name it with `watch --documents` or `--passage`.")
    if found.pending:
        say(f"Not judged yet: {_edges(found.pending)}.")
    if found.more:
        say(f"Types that are not listed: {found.more:,}. Name them, or raise --limit.")
    can_mend = any(error.cypher for one in found.types for error in one.errors)
    if printed_cypher and can_mend:
        say("Nothing was run. A model read these edges, so check the examples and take a backup first.")
    elif printed_cypher:
        say("There is nothing for Cypher to mend.")
    elif can_mend:
        say("`edgeproof report --cypher` prints the statements that would turn round or remove these edges.")
