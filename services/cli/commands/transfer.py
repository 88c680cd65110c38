"""Commands that export and import, and that link provenance."""

from pathlib import Path
from typing import Annotated, get_args

import typer

from edgeproof.client import models
from edgeproof.services.cli.output import say
from edgeproof.services.cli.session import announce_upgrade, connect, one_of

commands = typer.Typer()


@commands.command()
def export(
    file: Annotated[
        Path,
        typer.Argument(dir_okay=False, help=".csv, .xlsx, .tar.gz (KGX), .ttl (RDF), or .jsonl for the whole project."),
    ],
    verdict: Annotated[list[str] | None, typer.Option(help="Only claims with this verdict. Repeatable.")] = None,
) -> None:
    """Write the claims, or the whole project, to a file."""
    from edgeproof.core.formats.exports.registry import FORMATS

    endings = {one.ending: name for name, one in FORMATS.items()} | {".jsonl": "jsonl"}
    verdicts = one_of(verdict, get_args(models.Label), "--verdict")
    if not (format_ := next((kind for ending, kind in endings.items() if file.name.lower().endswith(ending)), None)):
        raise typer.BadParameter(f"The file must end in one of {', '.join(endings)}.")
    if format_ == "jsonl" and verdicts:
        raise typer.BadParameter(
            "A .jsonl export is the whole project. For some claims, use `edgeproof claims --format jsonl`."
        )
    client, whole = connect(), format_ == "jsonl"
    holds = client.export_project(file) if whole else client.export(file, format_, verdicts=verdicts)  # type: ignore[arg-type]
    say(f"Wrote {file}. {holds}")


@commands.command("import")
def import_(file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A .jsonl export.")]) -> None:
    """Load an exported project into an empty one."""
    counts = (client := connect()).import_project(file)
    say(f"Imported {counts['claim']} claims, {counts['document']} documents and {counts['decision']} decisions.")
    if counts["watch"]:
        say(
            "The watches are stopped, and their graph is not in the file. Load it or name its server, and run "
            "`edgeproof watch` with the options that it had. Its edges then get their verdicts and reviews back."
        )
    if client.status().paused:
        say("Validation is paused. `edgeproof resume` starts it.")
    announce_upgrade(client)


provenance = typer.Typer(help="Make provenance traversable in Cypher, or take those relationships away.")
commands.add_typer(provenance, name="provenance", no_args_is_help=True)


@provenance.command()
def link() -> None:
    """Link claims to their verdicts, results, quotes, documents and studies, and keep them linked."""
    say(f"Provenance is linked by {sum(connect().link_provenance().values())} EDGEPROOF_* relationships.")


@provenance.command()
def unlink() -> None:
    """Delete the EDGEPROOF_* relationships, and the nodes that were made for them."""
    say(f"Removed {sum(connect().unlink_provenance().values())} EDGEPROOF_* relationships.")
