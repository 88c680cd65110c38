"""Commands that rank interventions, explain a score and train the network."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer

from edgeproof.client import Client, models
from edgeproof.services.cli.commands.inputs import settle
from edgeproof.services.cli.networks import show_network
from edgeproof.services.cli.output import Format, FormatOption, certainty, printable, say, show
from edgeproof.services.cli.session import connect, follow, local_stack, one_of, went_well

commands = typer.Typer()
NOTE = "Scores are automated estimates. They are not a GRADE assessment, nor medical advice."
_FIELDS = (
    "claim_id subject predicate object comparator verdict evidence_score evidence_grade evidence_studies "
    "evidence_basis negated verdict_state verdict_probability group evidence_uncertainty effect "
    "participants populations designs uncontrolled conclusion absolute lowered_for domains summary also_named "
    "finding effect_conclusion effect_confirmed analysis"
).split()
_TABLE = ("finding", "effect", "absolute", "participants", "evidence_studies", "certainty", "lowered for")


def _sheet(file: Path | None) -> Path | None:
    if file and file.suffix.lower() not in (".csv", ".xlsx"):
        raise typer.BadParameter("It must end in .csv or .xlsx.")
    return file


def _image(file: Path | None) -> Path | None:
    if file and file.suffix.lower() not in (".svg", ".png"):
        raise typer.BadParameter("It must end in .svg or .png.")
    return file


PlotOption = Annotated[Path | None, typer.Option(dir_okay=False, callback=_image, help="Draw it, as .svg or .png.")]


def _line(row: models.Ranked) -> dict[str, Any]:
    """Return a row's cells as a table shows them."""
    effect, pooled = row.effect, ""
    if effect and effect.participants and effect.participants != (row.participants or effect.participants):
        pooled = f" ({effect.participants:,} pooled)"
    return vars(row) | {
        "claim": row.claim_id[:8],
        "predicate": f"{'not ' * row.negated}{row.predicate}",
        "finding": f"{row.finding}{' (uncontrolled)' * row.uncontrolled}",
        "certainty": certainty(vars(row)) if row.evidence_basis not in (None, "none") else None,
        "evidence_studies": f"{row.evidence_studies} sources"
        if row.evidence_basis == "sources"
        else row.evidence_studies or None,
        "effect": effect and f"{effect}{f', from {effect.studies} of the studies' * bool(pooled)}",
        "participants": f"{row.participants}{pooled}" if pooled else row.participants,
        "absolute": row.absolute and str(row.absolute),
        "lowered for": row.lowered_for,
        "also named": row.also_named,
    }


def show_ranking(client: Client, outcome: str | None, predicate: str | None, how: Format, **filters: Any) -> int:
    """Print a summary of findings for each outcome, and return the number of rows."""
    found = client.rank(outcome, predicate, **filters)
    if how is not Format.table:
        return show(found, how, (), _FIELDS)
    rows = list(found)
    plain = predicate and not filters.get("negated")
    columns = ("claim", "subject", *["predicate"] * (not plain), *["object"] * (not outcome), "comparator", *_TABLE)
    columns += ("also named", *["analysis"] * any(row.analysis for row in rows))
    for _, same in groupby(rows, lambda row: row.outcome if outcome else None):
        lines = list(map(_line, same))
        if outcome:
            print(
                printable(f"What {predicate or 'bears on'} {lines[0]['object']}".replace("_", " ")),
                end="\n\n",
                flush=True,
            )
        show(lines, how, columns)
        sentences = [printable(line["summary"]) for line in lines if outcome and line["summary"]]
        print("", *sentences, *[""] * bool(sentences), sep="\n", flush=True)
    if rows:
        say(NOTE)
    return len(rows)


def _show_classes(found: Iterable[models.RankedClass], how: Format) -> int:
    """Print a line for each class, with what its rows found and the best of them. Return the number of lines."""
    lines = []
    for one in found:
        best, counts = _line(one.rows[0]), Counter(row.finding for row in one.rows)
        lines.append(
            {
                "class": one.name,
                "object": best["object"],
                "rows": len(one.rows),
                "findings": [f"{count} {group}" for group, count in counts.items()],
                "best": best["subject"],
                "effect": best["effect"],
                "certainty": best["certainty"],
                "subjects": list(dict.fromkeys(row.subject for row in one.rows)),
            }
        )
    shown = show(lines, how, ("class", "object", "rows", "findings", "best", "effect", "certainty"))
    if shown and how is Format.table:
        say(f"The effect and certainty are those of each class's best row. --within CLASS opens a class.\n{NOTE}")
    return shown


def _refuse(how: str, options: dict[str, object]) -> None:
    if given := next((name for name, value in options.items() if value), None):
        raise typer.BadParameter(f"{given} {how} --network.")


def _rank_network(
    asked: dict[str, Any],
    table: models.NetworkTable,
    how: Format,
    plots: dict[Literal["network", "forest"], Path | None],
    sheets: tuple[Path | None, Path | None],
) -> None:
    """Print one of a network's tables. `sheets` are the files for that table, and for the studies."""
    client = connect()
    detail = [one for one in get_args(models.NetworkDetail) if one == table]
    found = client.network(
        detail=detail, waiting=lambda _: say("Waiting for this outcome's claims to be judged."), **asked
    )
    show_network(found, table, how)
    if how is Format.table:
        say(NOTE)
    for kind, file in plots.items():
        if file:
            client.save_network_plot(file, kind=kind, **asked)
    if sheets[0]:
        client.save_network(sheets[0], table=table, **asked)
    if sheets[1]:
        client.save_network(sheets[1], table="studies", **asked)


@commands.command()
def rank(
    outcome: Annotated[str | None, typer.Option(help="The claims' object.")] = None,
    predicate: Annotated[str | None, typer.Option(help="Such as decreases.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every claim.")] = False,
    negated: Annotated[bool, typer.Option("--negated", help="Include negated claims.")] = False,
    any_direction: Annotated[
        bool, typer.Option("--any-direction", help="Also list what is stated only with another effect.")
    ] = False,
    design: Annotated[list[str] | None, typer.Option(help="Count only studies of this design. Repeatable.")] = None,
    since: Annotated[int | None, typer.Option(help="Count only studies from this year on.")] = None,
    until: Annotated[int | None, typer.Option(help="Count only studies up to this year.")] = None,
    humans: Annotated[bool, typer.Option("--humans", help="Count only studies of people.")] = False,
    sort: Annotated[models.Sort, typer.Option(help="The order within each finding.")] = "certainty",
    by_class: Annotated[bool, typer.Option("--by-class", help="Gather the subjects into classes.")] = False,
    within: Annotated[str | None, typer.Option(help="List only the subjects of this class.")] = None,
    network: Annotated[
        bool, typer.Option("--network", help="Rank by network meta-analysis, in which head-to-head trials count.")
    ] = False,
    reference: Annotated[
        str | None, typer.Option(help="With --network, the treatment to compare with. By default, the controls.")
    ] = None,
    measure: Annotated[
        models.NetworkMeasure | None,
        typer.Option(case_sensitive=False, help="With --network, the measure. By default, that of most studies."),
    ] = None,
    method: Annotated[
        models.NetworkMethod | None,
        typer.Option(
            case_sensitive=False, help="With --network, the estimator of τ², or a fixed effect. By default, REML."
        ),
    ] = None,
    table: Annotated[
        models.NetworkTable | None, typer.Option("--show", help="With --network, the table to print and save.")
    ] = None,
    plot_network: Annotated[
        Path | None,
        typer.Option(dir_okay=False, callback=_image, help="With --network, draw which treatments are compared."),
    ] = None,
    plot: PlotOption = None,
    save: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=_sheet, help="Save the table, as .csv or .xlsx.")
    ] = None,
    save_studies: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=_sheet, help="Save one row for each study and outcome.")
    ] = None,
    save_revman: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=_sheet, help="Save the pooled studies as RevMan's rows.")
    ] = None,
    save_netmeta: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=_sheet, help="Save the pooled studies as netmeta's rows.")
    ] = None,
    how: FormatOption = Format.table,
) -> None:
    """Show a summary of findings: each intervention's pooled effect, and how sure it is."""
    if not (outcome or predicate or within or everything):
        raise typer.BadParameter("Give --outcome, --predicate or --all.")
    filters: dict[str, Any] = {"design": one_of(design, get_args(models.Design), "--design"), "negated": negated}
    filters |= {"since": since, "until": until, "humans": humans, "any_direction": any_direction, "sort": sort}
    filters["within"] = within
    if save_revman:
        connect().save_findings(save_revman, outcome, predicate, sheet="revman", **filters)
    if save_netmeta:
        connect().save_findings(save_netmeta, outcome, predicate, sheet="netmeta", **filters)
    if network:
        _refuse(
            "cannot be used with",
            {
                "--all": everything,
                "--negated": negated,
                "--by-class": by_class,
                "--within": within,
                "--sort effect": sort == "effect",
            },
        )
        if not (outcome and predicate):
            raise typer.BadParameter("--network needs --outcome, and --predicate increases or decreases.")
        asked = {name: filters[name] for name in ("design", "since", "until", "humans")}
        asked |= {
            "outcome": outcome,
            "predicate": predicate,
            "reference": reference,
            "measure": measure,
            "method": method,
        }
        _rank_network(asked, table or "ranking", how, {"forest": plot, "network": plot_network}, (save, save_studies))
        return
    _refuse(
        "needs",
        {
            "--reference": reference,
            "--measure": measure,
            "--method": method,
            "--show": table,
            "--plot-network": plot_network,
        },
    )
    client = connect()
    if by_class:
        shown = _show_classes(client.rank_by_class(outcome, predicate, **filters), how)
    else:
        shown = show_ranking(client, outcome, predicate, how, **filters)
    wider = outcome and predicate and not any_direction and not by_class
    widened: dict[str, Any] = filters | {"any_direction": True}
    if wider and (more := len(list(client.rank(outcome, predicate, **widened))) - shown):
        say(f"{more} more stated only with another effect on it. --any-direction lists them too.")
    elif not shown and within:
        say(f"No subject here is of the class {printable(within)}. --by-class lists the classes.")
    elif not shown:
        near = client.outcomes(outcome, 5) if outcome else []
        say(
            "No claim matches. "
            + (f"Near outcomes: {'; '.join(near)}." if near else "`edgeproof rank --all` lists them all.")
        )
    if plot and shown:
        client.save_chart(plot, outcome, predicate, **filters)
    if save and shown:
        client.save_findings(save, outcome, predicate, **filters)
    if save_studies and shown:
        client.save_findings(save_studies, outcome, predicate, sheet="studies", **filters)


def _show_explanation(found: models.Explanation) -> None:
    def part(heading: str, rows: Sequence[Any], columns: Sequence[str]) -> None:
        if rows:
            print(f"\n{printable(heading)}\n", flush=True)
            show(rows, Format.table, columns)

    ends = ("subject", "predicate", "object", "comparator", *["analysis"] * bool(found.analysis))
    show([_line(found)], Format.table, (*ends, *_TABLE))
    facts = ("design", "participants", "dose", "form", "duration", "risk_of_bias")
    studies = [
        dict.fromkeys(facts)
        | one.facts
        | vars(one)
        | {"study": one.name, "weight": one.weight and f"{one.weight:.1f}%"}
        | {
            name: effect and str(effect)
            for name, effect in (("effect", one.effect), ("effect_without", one.effect_without))
        }
        for one in found.studies
    ]
    columns = ("study", "stance", *facts, "control", "effect", "weight", "note", "effect_without", "score_without")
    part(" ".join(dict.fromkeys(filter(None, (found.summary, found.verdict_reason)))), studies, columns)
    if (effect := found.effect) and effect.tau2 is not None:
        low, high = effect.prediction_low, effect.prediction_high
        predicted = f" A new study would find {low:.3g} to {high:.3g}." if low is not None else ""
        print(f"\nPooled by {effect.method}. τ² is {effect.tau2:.3g}.{predicted}", flush=True)
    elif effect and effect.studies > 1:
        print(f"\nMethod: {effect.method}.", flush=True)
    differ = "" if found.subgroup_p is None else f" (test for a difference, p = {found.subgroup_p:.2g})"
    groups = [vars(one) | {"effect": str(one.effect), "studies": one.effect.studies} for one in found.subgroups]
    part(f"Subgroups{differ}:", groups, ("name", "studies", "participants", "effect"))
    if fit := found.regression:
        terms = (
            (f"{fit.moderator}{f', for each {fit.unit}' if fit.unit else ''}", fit.slope),
            ("intercept", fit.intercept),
        )
        heading = f"Meta-regression of the {fit.scale}, on {len(fit.points)} studies:"
        part(heading, [{"term": name} | vars(one) for name, one in terms], ("term", *models.Coefficient.model_fields))
        explained = "" if fit.r2 is None else f", R² {fit.r2:.0f}%"
        tests = f"Test of the moderator: {fit.test}. Heterogeneity left: {fit.residual}; τ² {fit.tau2:.3g}{explained}."
        print("", tests, *map(printable, fit.notes), sep="\n", flush=True)
    part("GRADE's domains:", found.domains, ("name", "rating", "reason"))
    part("The score would be this much higher without:", found.downgrades, ("reason", "points", "detail"))
    if not studies:
        print(printable(found.verdict_reason or ""))
    say(NOTE)


@commands.command()
def explain(
    claim_id: str,
    by: Annotated[
        str | None,
        typer.Option(help="Also pool in subgroups, by a study fact such as dose, or any column of the rows."),
    ] = None,
    regress: Annotated[
        str | None, typer.Option(help="Also fit a meta-regression, on dose, duration, year or a column of numbers.")
    ] = None,
    plot: PlotOption = None,
    bubble: Annotated[
        Path | None, typer.Option(dir_okay=False, callback=_image, help="Draw the meta-regression, as .svg or .png.")
    ] = None,
    how: FormatOption = Format.table,
) -> None:
    """Show a claim's studies, the reasons for its grade, and its effect and score without each study."""
    if bubble and not regress:
        raise typer.BadParameter("--bubble needs --regress.")
    client = connect()
    found = client.explain(claim_id, by, regress=regress)
    if how is Format.table:
        _show_explanation(found)
    else:
        show([found], how, ())
    if plot:
        client.save_forest_plot(plot, claim_id)
    if bubble and regress:
        client.save_bubble_plot(bubble, claim_id, regress)


def _show_cards(cards: list[models.ModelCard], how: Format) -> None:
    figures = ("spearman", "spearman_before", "log_loss", "log_loss_before")
    rows = [card.model_dump(mode="json", exclude={"figures"}) | dict.fromkeys(figures) | card.figures for card in cards]
    show(rows, how, ("version", "current", *figures, "fitted_on"))


@commands.command()
def train(
    files: Annotated[
        list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="Triple rows with a `grade`.")
    ] = None,
    embeddings: Annotated[bool, typer.Option("--embeddings", help="Also use the embeddings from `analyse`.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Refit the network on your own grades and graded reviews."""
    client = connect()
    job = follow(client, client.train(files or (), embeddings=embeddings), "done")
    if not went_well(client, job):
        raise typer.Exit(1)
    _show_cards(cards := [card for card in client.model_cards() if card.job == job.id], how)
    say(
        "It measures better, and now scores the claims."
        if cards[0].current
        else "It measures no better, so it is not used."
    )


@commands.command("models")
def list_models(
    use: Annotated[str | None, typer.Option(help="Score every claim with this version.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """List the versions of the network, with their cards."""
    client = connect()
    if use:
        settle(client, client.use_model(use), f"{use} is in use")
    _show_cards(client.model_cards(), how)


@commands.command()
def analyse() -> None:
    """Compute centrality, similar entities and embeddings with Graph Data Science."""
    if not (stack := local_stack()).remote:
        stack.add_gds()
    client = connect()
    if not went_well(client, follow(client, client.analyse(), "done")):
        raise typer.Exit(1)
    say("Done. The review queue, `edgeproof merges` and `edgeproof train --embeddings` now use it.")
