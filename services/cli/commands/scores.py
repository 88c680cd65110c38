"""Commands that score a run against a reference, and audit its false positives."""

from pathlib import Path
from typing import Annotated

import typer

from edgeproof.client import models
from edgeproof.services.cli.output import Format, FormatOption, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
_FIGURE = ("regime", "precision", "recall", "f1", "extracted", "reference")


@commands.command()
def score(
    run: Annotated[str, typer.Argument(help="A triple file, an extraction's job, or a score to repeat.")],
    reference: Annotated[str, typer.Option(help="A triple file, or a stored reference as NAME or NAME@VERSION.")],
    matching: Annotated[
        models.Matching, typer.Option("--match", help="When two triples count as the same.")
    ] = "strict",
    passes: Annotated[list[str] | None, typer.Option("--pass", help="Only this pass of the job. Repeatable.")] = None,
    unfiltered: Annotated[bool, typer.Option("--unfiltered", help="Include what the job's filters rejected.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Measure precision and recall against a reference."""
    client = connect()
    if (file := Path(reference)).is_file():
        version = client.add_reference(file.name.partition(".")[0].replace("@", "-") or "reference", [file])
        reference = f"{version.name}@{version.version}"
    files = [run] if "." in run or Path(run).is_file() else []
    job = client.score(
        reference, files, run=None if files else run, matching=matching, passes=passes or (), unfiltered=unfiltered
    )
    if not went_well(client, job := follow(client, job, "done")):
        raise typer.Exit(1)
    found, missed = client.scoring(job.id), client.missed(job.id)
    show(({"score": job.id} | vars(figure) for figure in found.figures), how, _FIGURE)
    if found.agreement is not None:
        say(f"The panel was unanimous in {found.agreement:.0%} of its votes.")
    understated = len({one.claim_id for one in missed} - {None})
    say(f"{len(missed)} attestations were missed, which understates the grade of {understated} stored claims.")
    say(f"Next: edgeproof audit {job.id} [--missed]")


@commands.command()
def compare(
    score_ids: Annotated[list[str] | None, typer.Argument(help="With none, list the scores.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """Put scores side by side, under the regimes that they share."""
    client, about = connect(), ("id", "run", "model", "passes", "malformed_rate", "tokens", "cost")
    if not score_ids:
        if not show(client.scorings(), how, (*about, "reference", "reference_version", "matching")):
            say("No scores yet. Make one with `edgeproof score`.")
        return
    found = list(map(client.scoring, score_ids))
    # An upper bound depends on how much of each run was audited.
    regimes = [{figure.regime: figure for figure in one.figures if not figure.upper_bound} for one in found]
    if bounds := [one.id for one, figures in zip(found, regimes, strict=True) if not figures]:
        raise typer.BadParameter(
            f"These share no regime: {bounds[0]} is an upper bound, since its reference was made from an audit of the "
            "same run. Score each against an earlier version."
        )
    if not (shared := [regime for regime in regimes[0] if all(regime in other for other in regimes)]):
        used = "; ".join(f"{one.id}: {one.figures[0].regime}" for one in found)
        raise typer.BadParameter(
            f"These share no regime. Score them with one reference version and one --match. {used}."
        )
    pairs = list(zip(found, regimes, strict=True))
    rows = (vars(figures[regime]) | one.model_dump(include=set(about)) for regime in shared for one, figures in pairs)
    show(rows, how, ("regime", *about[:4], *_FIGURE[1:4], *about[4:]))


@commands.command()
def audit(
    score_id: str,
    numbers: Annotated[list[int] | None, typer.Argument(help="The false positives to decide on, with --as.")] = None,
    category: Annotated[models.Category | None, typer.Option("--as", help="What they are.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="Not a gap after all.")] = False,
    refer: Annotated[bool, typer.Option("--refer", help="Leave it to an expert.")] = False,
    synonym: Annotated[list[str] | None, typer.Option(help="ITS NAME=THE REFERENCE'S NAME. Repeatable.")] = None,
    noise: Annotated[list[str] | None, typer.Option(help="The name that is noise. Repeatable.")] = None,
    note: Annotated[str, typer.Option(help="Why. It is kept with the finding.")] = "",
    level: Annotated[models.Level, typer.Option(help="Compare whole triples, or only their two ends.")] = "triple",
    summary: Annotated[bool, typer.Option("--summary", help="Only the figures, and what to fix.")] = False,
    missed: Annotated[bool, typer.Option("--missed", help="List what the run missed.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Read a score's false positives, and say what each really is."""
    if bool(numbers) != bool(category) or not all("=" in pair for pair in synonym or ()):
        raise typer.BadParameter("Give numbers and --as together, and each --synonym as NAME=NAME.")
    client = connect()
    if missed:
        show(client.missed(score_id), how, ("document", "subject", "predicate", "object", "claim_id", "evidence_grade"))
        return
    if numbers and category:
        finding = models.Finding(
            category=category,
            status="referred" if refer else "rejected" if reject else "confirmed",
            synonyms=dict(pair.split("=", 1) for pair in synonym or ()),
            noise=noise or [],
            note=note,
        )
        for number in numbers:
            decided = client.decide(score_id, number, finding)
            if category == "noise_entity" and not decided.value["noise"]:
                say(f"Either name of triple {number} may be the noise. For the filter to learn it, give --noise NAME.")
    found = client.audit(score_id, level)
    if numbers or summary:
        show(found.scoring.figures, how, _FIGURE)
    else:
        rows = (
            one.model_dump(mode="json") | {"decided": one.finding and f"{one.finding.category} ({one.finding.status})"}
            for one in found.false_positives
        )
        show(rows, how, ("number", "subject", "predicate", "object", "suggested", "decided", "why", "passage"))
    for share in found.summary:
        say(f"{share.count} {share.category} ({share.decided} decided). Fix {share.fix}.")
    say(f"A second pass changed {found.revised} decisions." if found.revised else "")


@commands.command()
def reference(
    name: Annotated[str | None, typer.Argument(help="NAME or NAME@VERSION. With none, list the versions.")] = None,
    files: Annotated[
        list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Make a version of these.")
    ] = None,
    annotations: Annotated[bool, typer.Option("--annotations", help="Make a version of what annotators kept.")] = False,
    from_audit: Annotated[
        str | None, typer.Option("--audit", help="Make a version with this score's findings.")
    ] = None,
    noise: Annotated[bool, typer.Option("--noise", help="With --audit, add its noise names to the filter.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """List references, print one, or make a new version."""
    client, columns = connect(), [name for name in models.Reference.model_fields if name != "unchanged"]

    def saved(version: models.Reference) -> None:
        show([version], how, columns)
        if version.unchanged:
            say(f"No version was made: {version.name}@{version.version} already has just this.")

    if from_audit:
        saved(client.publish_reference(from_audit, noise=noise))
    elif name and (files or annotations):
        saved(client.add_reference(name, files or ()))
    elif name:
        show(client.reference(name), how, ("document", "subject", "predicate", "object"))
    elif not show(client.references(), how, columns):
        say("No references yet. Add one with `edgeproof reference NAME FILE`.")
