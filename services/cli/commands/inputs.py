"""Commands that put documents and triples in."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from edgeproof.client import Client, models
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
FILES_IN_A_REQUEST = 200
SchemaOption = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="A YAML or OWL file that says how to read predicates.")
]
EvidenceOption = Annotated[
    list[Path] | None, typer.Option(exists=True, help="A document or folder to add first. Repeatable.")
]
TripleFile = Annotated[
    Path,
    typer.Argument(exists=True, dir_okay=False, help="Triples: CSV, TSV, xlsx, Parquet, JSON, Turtle or N-Triples."),
]
TripleFiles = Annotated[
    list[Path],
    typer.Argument(
        exists=True,
        help="Triples or trials: CSV, TSV, xlsx, Parquet, JSON, Turtle, N-Triples, RevMan's files, or folders of them.",
    ),
]
MethodOption = Annotated[models.Method | None, typer.Option(help="Instead of the project's method.")]
MaxTokens = Annotated[int | None, typer.Option(min=0, help="Pause the job after this many chat model tokens.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="Pause the job at this cost.")]
DocumentsArgument = Annotated[
    list[Path],
    typer.Argument(
        help="Papers, text, citation files, registry records, document rows, folders, PMIDs, PMCIDs or NCT numbers."
    ),
]
MapOption = Annotated[list[str] | None, typer.Option("--map", help="OURS=YOURS, such as subject=Drug. Repeatable.")]
ColumnsOption = Annotated[
    str | None, typer.Option(help="For a table with no header, such as subject,predicate,object.")
]
EncodingOption = Annotated[
    str | None, typer.Option(help="Of text files, such as windows-1253. By default it is guessed.")
]
SameFileOption = Annotated[
    models.SameFile,
    typer.Option(help="The rows of an earlier file of this name: replace them if the tables match, replace, or keep."),
]
_COUNTS = ("id", "state", "rows", "loaded", "rejected", "failed")


def _files(paths: Sequence[Path]) -> list[Path]:
    """Return the files named, and those inside the folders named, leaving out hidden ones."""
    found = []
    for path in paths:
        inside = sorted(p for p in path.rglob("*") if p.is_file() and "/." not in f"/{p.relative_to(path).as_posix()}")
        if path.is_dir() and not inside:
            raise typer.BadParameter(f"{path} holds no files.")
        found += inside or [path]
    return found


def add_evidence(
    client: Client,
    paths: Sequence[Path],
    wait: bool = False,
    encoding: str | None = None,
    same_name: models.SameName = "replace",
) -> list[models.Job]:
    """Store files, folders, PubMed ids and NCT numbers as documents, and return the jobs.

    With `wait`, also wait until the claims that they bear on are judged again.
    """
    absent = [str(path) for path in paths if not path.exists()]
    if unknown := [name for name in absent if not re.fullmatch(r"(?i)(pmid:?|pmc)?[0-9]+|nct[0-9]{8}", name)]:
        raise typer.BadParameter(
            f"{unknown[0]} does not exist, and is not a PMID or a PMCID, nor an NCT number (NCT and eight digits)."
        )
    files = _files([path for path in paths if path.exists()])
    started = [
        client.add(files[at : at + FILES_IN_A_REQUEST], encoding=encoding, same_name=same_name)
        for at in range(0, len(files), FILES_IN_A_REQUEST)
    ]
    started += [client.fetch(absent[at : at + FILES_IN_A_REQUEST]) for at in range(0, len(absent), FILES_IN_A_REQUEST)]
    return [follow(client, job, "done" if wait else "stored") for job in started]


def _layout(pairs: list[str] | None, columns: str | None) -> dict[str, Any]:
    """Return --map and --columns as the client's arguments."""
    if not all("=" in pair for pair in pairs or ()):
        raise typer.BadParameter("Write each --map as OURS=YOURS, such as subject=Drug.")
    return {"mapping": dict(pair.split("=", 1) for pair in pairs or ()), "columns": columns and columns.split(",")}


def prepare(client: Client, evidence: Sequence[Path] | None, schema: Path | None) -> bool:
    """Add the schema and the evidence, and return whether all of it went in."""
    if schema:
        client.add_schema(schema.read_bytes(), name=schema.name)
    return all([went_well(client, job) for job in add_evidence(client, evidence or ())])


def finish(client: Client, jobs: Sequence[models.Job], how: Format) -> None:
    """Print the jobs' counts and exit, with 1 if anything was rejected or failed."""
    show(jobs, how, _COUNTS)
    raise typer.Exit(0 if all([went_well(client, job) for job in jobs]) else 1)


@commands.command()
def add(
    paths: DocumentsArgument,
    wait: Annotated[bool, typer.Option("--wait", help="Also wait for the claims that they bear on.")] = False,
    encoding: EncodingOption = None,
    same_name: Annotated[
        models.SameName,
        typer.Option(help="If a file's text has changed: replace the stored one, keep both, or only report it (ask)."),
    ] = "replace",
    how: FormatOption = Format.table,
) -> None:
    """Store documents as evidence."""
    client = connect()
    finish(client, add_evidence(client, paths, wait, encoding, same_name), how)


@commands.command()
def ingest(
    files: TripleFiles,
    wait: Annotated[bool, typer.Option("--wait", help="Return once they have verdicts and scores.")] = False,
    schema: SchemaOption = None,
    mapping: MapOption = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = None,
    same_name: SameFileOption = "match",
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    how: FormatOption = Format.table,
) -> None:
    """Store triples, and validate them."""
    client = connect()
    prepare(client, None, schema)
    job = client.ingest(
        _files(files),
        budget=models.Budget(max_tokens=max_tokens, max_cost=max_cost),
        encoding=encoding,
        same_name=same_name,
        **_layout(mapping, columns),
    )
    finish(client, [follow(client, job, "done" if wait else "stored")], how)


def show_results(client: Client, job_id: str, how: Format) -> None:
    """Print a check's results. A table shows each row's first deciding quote, or else the reason."""
    rows = (result.model_dump(mode="json", exclude={"position"}) for result in client.results(job_id))
    if how is Format.table:
        rows = (
            row
            | {
                "claim": row["claim_id"][:8],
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
    verdict = ("verdict", "effect_conclusion", "verdict_probability")
    show(rows, how, ("id", "claim", "subject", "predicate", "object", *verdict, "evidence"))


@commands.command()
def check(
    file: TripleFiles,
    evidence: EvidenceOption = None,
    schema: SchemaOption = None,
    mapping: MapOption = None,
    columns: ColumnsOption = None,
    encoding: EncodingOption = None,
    same_name: SameFileOption = "match",
    method: MethodOption = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    how: FormatOption = Format.table,
) -> None:
    """Store triples, and print each row's verdict with its passages."""
    client = connect()
    prepared = prepare(client, evidence, schema)
    job = client.check(
        _files(file),
        encoding=encoding,
        same_name=same_name,
        method=method,
        budget=models.Budget(max_tokens=max_tokens, max_cost=max_cost),
        **_layout(mapping, columns),
    )
    job = follow(client, job, "done")
    show_results(client, job.id, how)
    raise typer.Exit(0 if went_well(client, job) and prepared else 1)


def settle(client: Client, job: models.Job, what: str) -> None:
    """Wait for the claims that a change affects, say `what` was done, and exit."""
    job = follow(client, job, "done")
    say(f"{what}. Claims judged again: {job.total}.")
    raise typer.Exit(0 if went_well(client, job) else 1)


@commands.command()
def retract(
    source: Annotated[str, typer.Argument(help="A document's name, or a row's source.")] = "",
    listed: Annotated[
        Path | None, typer.Option("--from", exists=True, dir_okay=False, help="Retraction Watch's CSV.")
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let it count again.")] = False,
    study: Annotated[bool, typer.Option("--study", help="Also every other report of the same study.")] = False,
) -> None:
    """Mark a source as retracted, and re-score what rested on it."""
    if bool(source) == bool(listed):
        raise typer.BadParameter("Give either a source or --from.")
    client = connect()
    if listed:
        settle(client, client.retract_listed([listed]), "The listed papers are retracted")
    job = client.retract(source, undo=undo, study=study)
    settle(client, job, f"{source} {'counts again' if undo else 'is retracted'}")


@commands.command()
def remove(source: Annotated[str, typer.Argument(help="A document's name, or a row's source.")]) -> None:
    """Delete a source, with the claims that only it stated."""
    client = connect()
    settle(client, client.remove(source), f"{source} is deleted")


@commands.command()
def unload(job: Annotated[str, typer.Argument(help="The id of an `ingest` or a `check`, as `jobs` lists it.")]) -> None:
    """Undo a load: take its rows out, and put back those that it replaced."""
    client = connect()
    settle(client, client.unload(job), f"Job {job} is undone")


@commands.command()
def revalidate() -> None:
    """Judge every claim again, as after changing the method or models."""
    client = connect()
    settle(client, client.revalidate(), "Done")
