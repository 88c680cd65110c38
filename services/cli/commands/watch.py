"""The command that validates edges which other programs write."""

import base64
from collections.abc import Sequence
from typing import Annotated

import typer

from edgeproof.client import models
from edgeproof.services.cli.commands.inputs import SchemaOption, prepare
from edgeproof.services.cli.output import Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect

commands = typer.Typer()
COLUMNS = ("type", "active", "edges", "sweep_age", "sweep_seconds", "error")


@commands.command()
def watch(
    types: Annotated[list[str] | None, typer.Argument(help="Relationship types.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every type, now and later.")] = False,
    name: Annotated[
        list[str] | None,
        typer.Option(
            help="A node property that holds the name. Repeatable. By default name, title, label, id, entity_id."
        ),
    ] = None,
    predicate: Annotated[
        str | None, typer.Option(help="The edge property that holds the predicate, if the type does not.")
    ] = None,
    claim: Annotated[
        str | None, typer.Option(help="The edge property that holds the whole claim as a sentence.")
    ] = None,
    documents: Annotated[
        str | None, typer.Option(metavar="Label.property", help="Use this text in the graph as evidence.")
    ] = None,
    passage: Annotated[str, typer.Option(help="The edge property that holds its own passage.")] = "passage",
    source: Annotated[str, typer.Option(help="The edge property that holds its source.")] = "source",
    timestamp: Annotated[
        str | None, typer.Option(help="An indexed edge property that your writers raise on each change.")
    ] = None,
    prefix: Annotated[str, typer.Option(help="Put before the names of the properties that we write.")] = "",
    schema: SchemaOption = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show what would be written and which options suit. Write nothing.")
    ] = False,
    listing: Annotated[bool, typer.Option("--list", help="List what is watched.")] = False,
    stop: Annotated[bool, typer.Option("--stop", help="Stop watching, and leave the verdicts.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Stop, and take off all that we wrote.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Validate edges of these types, whoever writes them."""
    chosen = ["*"] if everything or (dry_run and not types) else types or []
    if bool(chosen) == listing or dry_run + listing + (stop or remove) > 1:
        raise typer.BadParameter(
            "Give types or --all, with at most one of --dry-run, --stop and --remove; or --list alone."
        )
    client = connect()
    if stop or remove:
        client.unwatch(chosen, remove=remove)
    elif not listing:
        options = models.WatchOptions(
            types=chosen,
            passage=passage,
            source=source,
            timestamp=timestamp,
            prefix=prefix,
            predicate=predicate,
            claim=claim,
            documents=documents,
        )
        options.names = name or options.names
        if dry_run:
            if schema:
                options.trial_schema = base64.b64encode(schema.read_bytes()).decode()
                options.trial_schema_name = schema.name
            _show_previews(client.preview_watch(options), how)
            return
        prepare(client, None, schema)
        client.watch(options)
    watches = client.watches()
    if not show(watches, how, COLUMNS):
        say("Nothing is watched.")
    _say_notes([one for one in watches if one.active])


def _show_previews(previews: Sequence[models.Preview], how: Format) -> None:
    if not show(previews, how, ("type", "edges", "sentences")):
        say("The graph has no edges yet.")
    if how is Format.table and (written := dict.fromkeys(name for one in previews for name in one.properties)):
        say(f"Properties that would be written: {printable(', '.join(written))}")
    _say_notes(previews)
    for tool, command in dict.fromkeys((one.tool, one.command) for one in previews if one.command):
        say(f"This graph has the shape that {tool} writes. To validate it:\n  {printable(command or '')}")


def _say_notes(watches: Sequence[models.Watch | models.Preview]) -> None:
    """Print each warning and each latency once, since most hold for many types."""
    for note in dict.fromkeys(note for one in watches for note in one.notes):
        say(f"Warning: {printable(note)}")
    for latency in dict.fromkeys(one.latency for one in watches if one.latency):
        say(latency)
