"""Commands that put documents and triples in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from edgeproof.client import Client, models
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
FILES_IN_A_REQUEST = 200
SchemaOption = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="A YAML file that says how to read predicates.")
]
EvidenceOption = Annotated[
    list[Path] | None, typer.Option(exists=True, help="A document or folder to add first. Repeatable.")
]
TripleFile = Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="Triple rows: CSV, TSV or JSON Lines.")]
MethodOption = Annotated[models.Method | None, typer.Option(help="Instead of the project's method.")]
MaxTokens = Annotated[int | None, typer.Option(min=0, help="Pause the job after this many chat model tokens.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="Pause the job at this cost.")]
_COUNTS = ("id", "state", "rows", "loaded", "rejected", "failed")


def _files(paths: Sequence[Path]) -> list[Path]:
    found = []
    for path in paths:
        inside = sorted(p for p in path.rglob("*") if p.is_file() and "/." not in f"/{p.relative_to(path).as_posix()}")
        if path.is_dir() and not inside:
            raise typer.BadParameter(f"{path} holds no files.")
        found += inside or [path]
    return found


def add_evidence(client: Client, paths: Sequence[Path], wait: bool = False) -> list[models.Job]:
    files = _files(paths)
    started = [client.add(files[at : at + FILES_IN_A_REQUEST]) for at in range(0, len(files), FILES_IN_A_REQUEST)]
    return [follow(client, job, "done" if wait else "stored") for job in started]


def prepare(client: Client, evidence: Sequence[Path] | None, schema: Path | None) -> bool:
    """Add the schema and the evidence, and say whether all of it went in."""
    if schema:
        client.add_schema(schema.read_bytes(), name=schema.name)
    return all([went_well(client, job) for job in add_evidence(client, evidence or ())])


def finish(client: Client, jobs: Sequence[models.Job], how: Format) -> None:
    show(jobs, how, _COUNTS)
    raise typer.Exit(0 if all([went_well(client, job) for job in jobs]) else 1)


@commands.command()
def add(
    paths: Annotated[
        list[Path], typer.Argument(exists=True, help="Text, Markdown, JATS XML, document rows, or folders of them.")
    ],
    wait: Annotated[bool, typer.Option("--wait", help="Also wait for the claims that they bear on.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Store documents as evidence."""
    client = connect()
    finish(client, add_evidence(client, paths, wait), how)


@commands.command()
def ingest(
    files: Annotated[
        list[Path], typer.Argument(exists=True, dir_okay=False, help="Triple rows: CSV, TSV or JSON Lines.")
    ],
    wait: Annotated[bool, typer.Option("--wait", help="Return once they have verdicts and scores.")] = False,
    schema: SchemaOption = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    how: FormatOption = Format.table,
) -> None:
    """Store triples, and validate them."""
    client = connect()
    prepare(client, None, schema)
    job = client.ingest(files, budget=models.Budget(max_tokens=max_tokens, max_cost=max_cost))
    finish(client, [follow(client, job, "done" if wait else "stored")], how)


def show_results(client: Client, job_id: str, how: Format) -> None:
    rows = (result.model_dump(mode="json", exclude={"position"}) for result in client.results(job_id))
    if how is Format.table:
        rows = (
            row
            | {
                "predicate": f"{'not ' * row['negated']}{row['predicate']}",
                "verdict": row["verdict"] or row["verdict_state"],
            }
            | {
                "evidence": next(
                    (f"{e['document']}: {e['text']}" for e in row["evidence"] if e["stance"] != "neutral"),
                    row["verdict_reason"],
                )
            }
            for row in rows
        )
    show(rows, how, ("id", "subject", "predicate", "object", "verdict", "verdict_probability", "evidence"))


@commands.command()
def check(
    file: TripleFile,
    evidence: EvidenceOption = None,
    schema: SchemaOption = None,
    method: MethodOption = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    how: FormatOption = Format.table,
) -> None:
    """Store triples, and print each row's verdict with its passages."""
    client = connect()
    prepared = prepare(client, evidence, schema)
    job = client.check([file], method=method, budget=models.Budget(max_tokens=max_tokens, max_cost=max_cost))
    job = follow(client, job, "done")
    show_results(client, job.id, how)
    raise typer.Exit(0 if went_well(client, job) and prepared else 1)


def _settle(client: Client, job: models.Job, what: str) -> None:
    job = follow(client, job, "done")
    say(f"{what}. Claims judged again: {job.total}.")
    raise typer.Exit(0 if went_well(client, job) else 1)


@commands.command()
def retract(
    source: Annotated[str, typer.Argument(help="A document's name, or a row's source.")],
    undo: Annotated[bool, typer.Option("--undo", help="Let it count again.")] = False,
) -> None:
    """Mark a source as retracted, and re-score what rested on it."""
    client = connect()
    _settle(client, client.retract(source, undo=undo), f"{source} {'counts again' if undo else 'is retracted'}")


@commands.command()
def remove(source: Annotated[str, typer.Argument(help="A document's name, or a row's source.")]) -> None:
    """Delete a source, with the claims that only it stated."""
    client = connect()
    _settle(client, client.remove(source), f"{source} is deleted")


@commands.command()
def revalidate() -> None:
    """Judge every claim again, as after changing the method or models."""
    client = connect()
    _settle(client, client.revalidate(), "Done")
