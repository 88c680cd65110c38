"""Commands that read verdicts."""

import json
from typing import Annotated, Any

import typer

from edgeproof.client import models
from edgeproof.services.cli.output import Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect

commands = typer.Typer()


def _value(name: str, text: str) -> Any:
    """Return a --param value as the JSON that it spells, or else as text."""
    try:
        return text if name == "claim_id" or len(text) == 32 else json.loads(text)  # An id can look like a number.
    except ValueError:
        return text


@commands.command()
def query(
    cypher: Annotated[str | None, typer.Argument(help="A query that only reads.")] = None,
    name: Annotated[str | None, typer.Option(help="Run a named query instead.")] = None,
    param: Annotated[list[str] | None, typer.Option(help="NAME=value, for $NAME. Repeatable.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="The most rows to return.")] = 100_000,
    named: Annotated[bool, typer.Option("--list", help="List the named queries.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Run read-only Cypher."""
    if bool(cypher) + bool(name) + named != 1 or not all("=" in pair for pair in param or ()):
        raise typer.BadParameter("Give one of a query, --name and --list, and each --param as NAME=value.")
    client = connect()
    if named:
        rows = ({"name": n, "about": text.partition("\n")[0][3:]} for n, text in client.named_queries().items())
        show(rows, how, ("name", "about"))
        return
    parameters = {key: _value(key, value) for key, _, value in (pair.partition("=") for pair in param or ())}
    table = client.query(cypher, parameters, name=name, limit=limit)
    if not show(table.rows, how, table.columns):
        say("No rows.")
    if table.truncated:
        say(f"Only the first {limit} rows are shown.")


@commands.command()
def claims(
    verdict: Annotated[models.Label | None, typer.Option(help="Only claims with this verdict.")] = None,
    subject: Annotated[str | None, typer.Option(help="Any part of the name.")] = None,
    predicate: Annotated[str | None, typer.Option(help="This predicate, or one of its aliases in the schema.")] = None,
    object_: Annotated[str | None, typer.Option("--object", help="Any part of the name.")] = None,
    gate: Annotated[models.Gate | None, typer.Option(help="Claims that the gate keeps out.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """List claims."""
    found = connect().claims(verdict=verdict, subject=subject, predicate=predicate, object=object_, gate=gate)
    if not show(
        found, how, ("claim_id", "subject", "predicate", "object", "negated", "verdict_state", "verdict", "gate")
    ):
        say("No claim matches.")


@commands.command()
def claim(claim_id: str, how: FormatOption = Format.table) -> None:
    """Show one claim with its attestations and history."""
    found = connect().claim(claim_id)
    show(
        [found], how, ("subject", "predicate", "object", "negated", "verdict", "verdict_probability", "verdict_reason")
    )
    if how is Format.table:
        print()
        show(found.attestations, how, ("origin", "source", "file", "line", "stance", "finding", "control", "passage"))
        print()
        show(found.history, how, ("at", "verdict", "verdict_probability", "verdict_method", "evidence_score"))
        for one in (one for one in found.earlier_reviews if not one.undone_by):
            say(
                printable(f"Before the edge's dates or amounts changed, {one.who} reviewed it: {one.value['verdict']}.")
            )


@commands.command()
def release(claim_ids: list[str]) -> None:
    """Let quarantined claims become edges."""
    client = connect()
    for claim_id in claim_ids:
        released = client.release(claim_id)
        say(f"Released: {released.subject} {released.predicate} {released.object}")
