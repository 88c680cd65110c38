"""Commands for reviewing claims, and for estimating the graph's accuracy from reviews."""

import sys
import time
from typing import Annotated

import typer

from edgeproof.client import Client, models
from edgeproof.services.cli.output import Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect, follow

commands = typer.Typer()
_KEYS: dict[str, models.Label] = {"t": "supported", "f": "refuted"}


def _await(client: Client, claim_id: str) -> None:
    """Wait up to two minutes for a claim's edge to show a review."""
    if client.status().paused:
        say("Validation is paused, so the edge shows this after `edgeproof resume`.")
        return
    deadline = time.monotonic() + 120
    while client.claim(claim_id).verdict_state == "pending" and time.monotonic() < deadline:
        time.sleep(0.1)


@commands.command()
def review(
    claim_id: Annotated[str | None, typer.Argument(help="With none, list the queue.")] = None,
    verdict: Annotated[models.Label | None, typer.Argument(help="Yours.")] = None,
    note: Annotated[str, typer.Option(help="Why. It becomes part of the verdict's reason.")] = "",
    grade: Annotated[models.Grade | None, typer.Option(help="How certain the evidence is, for `train`.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """Decide on a claim. Your verdict outranks every model's."""
    if claim_id and not verdict:
        raise typer.BadParameter("Give a verdict after the claim.")
    client = connect()
    if claim_id and verdict:
        decision = client.review(claim_id, verdict, note, grade=grade)
        _await(client, decision.target)
        show([decision], how, ("id", "target", "who", "at"))
    elif not show(
        client.review_queue(), how, ("claim_id", "subject", "predicate", "object", "verdict", "doubt", "consequence")
    ):
        say("Nothing waits for review.")


@commands.command()
def undo(decision_id: str) -> None:
    """Undo a review, a correction, an annotation or an audit's finding."""
    client = connect()
    if (decision := client.undo(decision_id)).kind == "review":
        _await(client, decision.target)
    if corrects := decision.target.startswith("study/"):
        for job in (job for job in client.jobs() if job.kind == "correct"):
            follow(client, job, "done")
    say(f"The {'correction' if corrects else decision.kind} by {decision.who} is undone.")


def _describe(claim: models.Claim) -> None:
    """Print a claim and its passages. The verdict is left out, so that it does not lead the reviewer."""
    say(printable(f"{claim.subject} | {'not ' * claim.negated}{claim.predicate} | {claim.object}"))
    for name, value in claim.properties.items():
        say(printable(f"  with {name} {value}"))
    for source, passage in list(zip(claim.evidence_sources, claim.evidence_passages, strict=True))[:3]:
        say(printable(f"  {source}: {passage}"))


@commands.command()
def accuracy(
    sample_id: Annotated[str | None, typer.Argument(help="Go on with this sample.")] = None,
    margin: Annotated[float, typer.Option(min=0.01, max=0.5, help="Half the width of the 95% interval.")] = 0.05,
    seed: Annotated[int | None, typer.Option(help="Makes the draw repeatable.")] = None,
    listing: Annotated[bool, typer.Option("--list", help="List the past samples.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Estimate the share of claims that are true, from your reviews of a random sample."""
    client, columns = connect(), ("id", "estimate", "low", "high", "reviewed", "undecided", "population", "done")
    if listing:
        if not show(client.samples(), how, (*columns, "who", "at")):
            say("No sample has been drawn yet.")
        return
    sample = client.sample(sample_id) if sample_id else client.draw_sample(margin, seed=seed)
    while sample.next:
        say(f"\n{sample.reviewed} reviewed: {sample.low:.0%} to {sample.high:.0%} so far.")
        _describe(sample.next)
        print("[t]rue, [f]alse, [u]nsure or [q]uit? ", end="", file=sys.stderr, flush=True)
        if (key := (sys.stdin.readline() or "q").strip().lower()[:1]) == "q":
            say(f"\nTo go on: edgeproof accuracy {sample.id}")
            break
        if key in _KEYS:
            client.review(sample.next.claim_id, _KEYS[key])
        elif key == "u":
            client.leave_out(sample.id, sample.next.claim_id)
        sample = client.sample(sample.id)
    show([sample], how, columns)
