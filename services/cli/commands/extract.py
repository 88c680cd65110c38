"""Commands that turn documents into claims, and resolve their names."""

import sys
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from edgeproof.client import models
from edgeproof.services.cli.commands.inputs import (
    DocumentsArgument,
    EncodingOption,
    MaxCost,
    MaxTokens,
    add_evidence,
    settle,
)
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import connect, follow, local_stack, one_of, went_well

commands = typer.Typer()
LONG_RUN = 600
"""Seconds. A longer run, or one that may cost money, is confirmed first at a terminal."""


def _confirm(plan: models.Estimate, yes: bool) -> None:
    """Print an extraction's estimate and, at a terminal, ask before a long or paid run."""
    about = f"{plan.documents} documents: about {plan.calls} calls to {plan.model} and {plan.tokens:,} tokens"
    if not plan.model:
        if (plan.seconds or 0) > 60:
            say(f"{plan.documents} documents: reading them takes about {round((plan.seconds or 0) / 60)} min.")
    elif plan.local:
        say(f"{about}, or {max(1, round((plan.seconds or 0) / 60))} min on two cores.")
        say(
            "This needs a chat model and none is set, so a small local one is used. "
            "It misses most facts and often gets a direction "
            "wrong, so rely only on supported claims and read their quotes. "
            "For a better one, set EDGEPROOF_LLM, such as to ollama:gemma2:9b "
            "or openai:MODEL. `--section abstract` makes a run shorter."
        )
    else:
        say(f"{about}, " + ("at a price that is not set." if plan.cost is None else f"costing about {plan.cost:g}."))
    if not yes and sys.stdin.isatty() and (plan.cost != 0 or (plan.seconds or 0) > LONG_RUN):
        typer.confirm("Go on?", abort=True, err=True)


def _show_mentions(found: list[models.Mention], rejected: bool, how: Format, ids: bool = True) -> None:
    chosen = [mention for mention in found if mention.kept != rejected]
    columns = (*["mention"] * ids, "document", "subject", "predicate", "object")
    if not show(chosen, how, (*columns, "rejected") if rejected else (*columns, "negated", "standing", "verdict")):
        say("Nothing was rejected." if rejected else "No claim was found.")


@commands.command()
def extract(
    paths: DocumentsArgument,
    passes: Annotated[
        list[str] | None,
        typer.Option(
            "--pass",
            help="results, which needs no chat model; or document, paragraph or sentence, each with +redo or "
            "+missing. By default paragraph if a chat model is set, and otherwise results. Repeatable.",
        ),
    ] = None,
    schema: Annotated[str, typer.Option(help="diet, reviews, or a YAML or OWL file.")] = "diet",
    section: Annotated[
        list[str] | None, typer.Option(help="Read only this, such as abstract or results. Repeatable.")
    ] = None,
    reply_format: Annotated[Literal["json", "turtle"], typer.Option(help="What the model answers in.")] = "json",
    model: Annotated[str | None, typer.Option(help="One of EDGEPROOF_LLM. By default the first.")] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Store the documents and print only the estimate.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before a long or paid run.")] = False,
    encoding: EncodingOption = None,
    max_tokens: MaxTokens = None,
    max_cost: MaxCost = None,
    how: FormatOption = Format.table,
) -> None:
    """Turn documents into validated claims."""
    sections = one_of(section, get_args(models.Section), "--section")
    client = connect()
    if Path(schema).is_file():
        client.add_schema(Path(schema).read_bytes(), name=(schema := Path(schema).name))
    added = add_evidence(client, paths, encoding=encoding)
    clean = all([went_well(client, job) for job in added])
    if not (documents := [key for job in added for key in client.documents_of(job.id)]):
        raise typer.Exit(1)
    request = models.Extraction(
        documents=documents,
        schema_name=schema,
        sections=sections,
        reply_format=reply_format,
        model=model,
        budget=models.Budget(max_tokens=max_tokens, max_cost=max_cost),
    )
    if passes:
        request.passes = passes
    plan = client.estimate(request)
    if estimate:
        show([plan], how, list(models.Estimate.model_fields))
        raise typer.Exit(0 if clean else 1)
    _confirm(plan, yes)
    if plan.model and plan.local and not (stack := local_stack()).remote:
        from edgeproof.services.stack.ollama import start_ollama

        start_ollama(stack.home)  # A worker would, but here the download's progress can be seen.
    job = follow(client, client.extract(request), "done", plan.calls)
    _show_mentions(client.extracted(job.id), False, how, ids=False)
    for one in client.passes(job.id):
        replies = f" Of {one.replies} replies {one.malformed} were malformed, and {one.unusable} still after repair."
        counts = f"{one.name}: {one.triples} triples, {one.rejected} rejected as noise, {one.claims} claims."
        say(counts + replies * bool(one.replies))
    say(f"To see what was rejected: edgeproof extracted {job.id} --rejected")
    raise typer.Exit(0 if went_well(client, job) and clean else 1)


@commands.command()
def extracted(
    job_id: Annotated[str, typer.Argument(help="The id of an `extract`, as `jobs` lists it.")],
    rejected: Annotated[bool, typer.Option("--rejected", help="What was rejected, with the reasons.")] = False,
    passes: Annotated[bool, typer.Option("--passes", help="Compare the passes.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """List what an extraction found."""
    if passes:
        show(connect().passes(job_id), how, list(models.PassReport.model_fields))
    else:
        _show_mentions(connect().extracted(job_id), rejected, how)


@commands.command()
def keep(
    mentions: Annotated[list[str], typer.Argument(help="Their ids, as `extracted --rejected` lists them.")],
    delete: Annotated[bool, typer.Option("--delete", help="Reject them instead.")] = False,
) -> None:
    """Keep extracted triples that the filters rejected."""
    client = connect()
    for mention in mentions:
        one = client.annotate(models.Annotation(action="delete" if delete else "keep", mention=mention))
        undo = f" To undo: edgeproof undo {one.decision.id}" if one.decision else ""
        say(f"{'Deleted' if delete else 'Kept'}: {one.subject} {one.predicate} {one.object}.{undo}")


@commands.command()
def vocabulary(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="OBO, MeSH's XML, a table or YAML.")],
    encoding: EncodingOption = None,
) -> None:
    """Load synonyms, identifiers, classes and noise words."""
    client = connect()
    settle(client, client.add_vocabulary(files, encoding=encoding), "Loaded")


@commands.command()
def merge(first: str, second: str) -> None:
    """Let two names share their evidence."""
    client = connect()
    settle(client, client.merge(first, second), "Merged")


@commands.command()
def unmerge(name: str) -> None:
    """Set a name apart from those that it was merged with."""
    client = connect()
    settle(client, client.unmerge(name), f"{name} stands alone")


@commands.command()
def merges(
    made: Annotated[bool, typer.Option("--made", help="List those that were made, with the reasons.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """List names that may be one thing, and were not merged."""
    if made:
        if not show(connect().merges_made(), how, list(models.Merge.model_fields)):
            say("No name has been merged.")
    elif not show(connect().proposed_merges(say), how, list(models.Proposal.model_fields)):
        say("No merge is proposed.")


@commands.command()
def resolve(
    propose: Annotated[bool, typer.Option("--propose", help="Merge nothing, and propose the sure ones too.")] = False,
) -> None:
    """Compare all names: make the sure merges, and propose the doubtful ones."""
    client = connect()
    settle(client, client.resolve(merge=not propose), "Compared")


@commands.command("name")
def describe_name(name: str, how: FormatOption = Format.table) -> None:
    """Show a name's dose and form, what it is merged with, and what is broader and narrower."""
    card = connect().name(name)
    if how is not Format.table:
        show([card], how, ())
        return
    parts = [(part, getattr(card, part)) for part in ("substance", "dose", "form")]
    parts += [("merged", f"{one.name} with {one.merged_with}: {one.reason}") for one in card.merges]
    parts += [(part, one) for part in ("broader", "narrower") for one in getattr(card, part)]
    show(({"part": part, "value": value} for part, value in parts if value), how, ("part", "value"))
