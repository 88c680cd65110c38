"""Commands that run a review from its protocol."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from edgeproof.client import Client, models
from edgeproof.services.cli.commands.inputs import EncodingOption, add_evidence
from edgeproof.services.cli.commands.reading import check_ending
from edgeproof.services.cli.output import Format, FormatOption, printable, say, show
from edgeproof.services.cli.session import connect, follow, went_well

commands = typer.Typer()
group = typer.Typer(no_args_is_help=True)
commands.add_typer(group, name="protocol", help="Run a review: screen papers, fill the grid, and pool each outcome.")
Name = Annotated[str, typer.Argument(help="The protocol's name.")]
Document = Annotated[str, typer.Argument(help="Any name of a stored paper.")]
Outcome = Annotated[str, typer.Argument(help="One of the protocol's outcomes.")]
Reason = Annotated[str, typer.Option(help="Why. The report prints it.")]
Overrule = Annotated[bool, typer.Option("--overrule", help="Replace what another person gave.")]
_GRADE_DOMAINS = ("risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias")


def _done(client: Client, job: models.Job) -> bool:
    return went_well(client, follow(client, job, "done"))


def _show_findings(found: Sequence[models.ProtocolFinding], how: Format) -> None:
    rows = [
        vars(one) | {"effect": one.effect and str(one.effect), "open": one.cells["proposed"] + one.cells["missing"]}
        for one in found
    ]
    columns = "outcome effect_conclusion effect studies participants evidence_grade effect_confirmed".split()
    show(rows if how is Format.table else found, how, columns)
    for one in found if how is Format.table else ():
        for note in one.notes:
            say(printable(f"{one.outcome}: {note}"))


@group.command()
def run(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="The protocol, as YAML or JSON.")],
    paths: Annotated[list[Path] | None, typer.Argument(help="Papers, folders, PMIDs or PMCIDs to add.")] = None,
    encoding: EncodingOption = None,
    how: FormatOption = Format.table,
) -> None:
    """Save a protocol, add and read its papers, and list each outcome's finding."""
    from edgeproof.core.protocols.files import LARGEST_PROTOCOL, read_protocol

    with file.open("rb") as stream:  # A fault in it is told before any server starts or paper is added.
        read_protocol(stream.read(LARGEST_PROTOCOL + 1), file.name)
    client = connect()
    added = add_evidence(client, paths, encoding=encoding) if paths else []
    started = client.save_protocol(file)
    clean, name = all([*(went_well(client, job) for job in added), _done(client, started.job)]), started.saved.name
    _show_findings(found := client.findings(name), how)
    flow, proposed = client.flow(name), sum(one.cells["proposed"] for one in found)
    say(printable(f"{name}, version {started.saved.version}: {flow.studies} studies, from {flow.screened} documents."))
    if flow.flagged:
        say(f"{flow.flagged} are included only because they could not be ruled out. See `edgeproof protocol studies`.")
    if proposed:
        say(f"{proposed} results are only proposed, and so not counted. See `edgeproof protocol grid`.")
    raise typer.Exit(0 if clean else 1)


@group.command("list")
def list_(how: FormatOption = Format.table) -> None:
    """List the protocols."""
    if not show(connect().protocols(), how, ("name", "version", "who", "at")):
        say("There is no protocol.")


@group.command()
def history(name: Name, how: FormatOption = Format.table) -> None:
    """List a protocol's versions, with what each changed. --format jsonl has each in full."""
    show(connect().protocol_history(name), how, ("version", "who", "at", "changes"))


@group.command()
def remove(name: Name) -> None:
    """Remove a protocol with its claims and edges. The papers keep their corrections."""
    client = connect()
    raise typer.Exit(0 if _done(client, client.remove_protocol(name)) else 1)


@group.command()
def studies(name: Name, how: FormatOption = Format.table) -> None:
    """List each document, with why it is included or excluded."""
    client = connect()
    found, flow = client.screening(name), client.flow(name)
    rows = [vars(one) | {"flagged": "check" if one.flagged else None} for one in found]
    show(
        rows if how is Format.table else found,
        how,
        ("document", "included", "flagged", "reason", "quote", "decided_by"),
    )
    why = ", ".join(f"{criterion} {count}" for criterion, count in flow.excluded.items())
    excluded = f"Excluded: {sum(flow.excluded.values())}{f' ({why})' if why else ''}."
    say(f"Screened: {flow.screened}. {excluded} Included: {flow.reports} reports of {flow.studies} studies.")
    if flow.waiting:
        say(f"Not yet screened: {flow.waiting}.")


def _screen(name: str, **decision: Any) -> None:
    client = connect()
    clean = _done(client, client.screen(name, models.ScreeningDecision.model_construct(**decision)))
    _show_findings(client.findings(name), Format.table)
    raise typer.Exit(0 if clean else 1)


@group.command()
def include(
    name: Name,
    document: Document,
    reason: Reason,
    same_as: Annotated[str | None, typer.Option(help="Another report of the same study, or itself to part it.")] = None,
) -> None:
    """Include a document, whatever the screening said."""
    _screen(name, document=document, included=True, reason=reason, same_as=same_as)


@group.command()
def exclude(name: Name, document: Document, reason: Reason) -> None:
    """Exclude a document, whatever the screening said."""
    _screen(name, document=document, included=False, reason=reason)


def _show_cells(cells: Sequence[models.GridCell], how: Format) -> None:
    rows = [
        vars(cell)
        | {"numbers": str(cell), "candidates": [f"{at}) {one.offered}" for at, one in enumerate(cell.candidates, 1)]}
        for cell in cells
    ]
    show(rows if how is Format.table else cells, how, ("document", "outcome", "state", "numbers", "candidates", "note"))


@group.command()
def grid(
    name: Name,
    outcome: Annotated[str | None, typer.Option(help="Only this outcome.")] = None,
    only_open: Annotated[bool, typer.Option("--open", help="Only the cells that no person has decided.")] = False,
    save: Annotated[Path | None, typer.Option(dir_okay=False, help="Save it as .xlsx, for `protocol apply`.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """List each study's result for each outcome. The cells that could most change a conclusion come first."""
    check_ending(save, "--save", ".xlsx")
    client = connect()
    _show_cells(cells := client.grid(name, order="impact", only_open=only_open, outcome=outcome), how)
    if not cells:
        say("Nothing to list.")
    if save:
        client.save_grid(name, save)


@group.command()
def apply(
    name: Name,
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A workbook from `protocol grid --save`.")],
    overrule: Overrule = False,
    how: FormatOption = Format.table,
) -> None:
    """Take a grid back from a spreadsheet, and list what became of each changed row."""
    client = connect()
    done = client.apply_grid(name, file, overrule=overrule)
    clean = all([_done(client, client.job(job)) for job in done.jobs])
    if not show(done.rows, how, ("row", "document", "outcome", "status", "reason")):
        say("No row has been changed.")
    if refused := sum(one.status in ("conflict", "rejected") for one in done.rows):
        say(f"Not applied: {refused}. The file is as you left it: mend those rows, and apply it again.")
    raise typer.Exit(0 if clean and not refused else 1)


def _draw(opened: models.OpenCell, every_table: bool) -> None:
    print(printable(f"{opened.cell.document}: {opened.title or ''}\n"))
    for at, (one, results) in enumerate(zip(opened.cell.candidates, opened.results, strict=True), 1):
        print(printable(f"{at}) {one.offered}. {one.intervention} against {one.comparator}. {one.doubt or ''}"))
        print(
            *(f"   {printable(line)}" for line in ((results and results[0].quote) or one.quote).splitlines()), sep="\n"
        )
    numbers = [number for results in opened.results[:1] for one in results for number in one.numbers]
    used = {one.table for one in numbers if not one.name.endswith("total")}
    for table in (table for table in opened.tables if table.cells and (every_table or table.table in used)):
        print(f"\n{printable(f'[{table.table + 1}] {table.caption or table.label}')}")
        rows = [
            {"row": at, **dict(zip(map(str, range(1, len(row) + 1)), row, strict=True))}
            for at, row in enumerate(table.grid(numbers), 1)
        ]
        show(rows, Format.table, list(rows[0]))


@group.command()
def cell(
    name: Name,
    document: Document,
    outcome: Outcome,
    tables: Annotated[bool, typer.Option("--tables", help="Show all the paper's tables.")] = False,
) -> None:
    """Show one cell's candidates, with the first one's figures marked in their table."""
    opened = connect().cell(name, document, outcome)
    _draw(opened, tables or not opened.cell.candidates)
    say(printable(f"It is {opened.cell.state}. {opened.cell.note or ''}"))


def _places(given: str | None, option: str) -> list[models.Place]:
    found = (
        [re.fullmatch(r"([1-9]\d{0,3}):([1-9]\d{0,3}):([1-9]\d{0,3})", one.strip()) for one in given.split(",")]
        if given
        else []
    )
    if not all(found):
        raise typer.BadParameter(f"{option} takes TABLE:ROW:COLUMN, as `protocol cell` numbers them, such as 2:5:3.")
    return [models.Place(table=int(one[1]) - 1, row=int(one[2]) - 1, column=int(one[3]) - 1) for one in found if one]


@group.command()
def confirm(
    name: Name,
    document: Document,
    outcome: Outcome,
    answer: Annotated[
        list[str] | None,
        typer.Argument(help="A candidate, 1 to 3, and numbers as NAME=VALUE. With nothing, the first candidate."),
    ] = None,
    intervention: Annotated[str | None, typer.Option(help="That arm's table cell, as TABLE:ROW:COLUMN.")] = None,
    comparator: Annotated[str | None, typer.Option(help="That arm's table cell.")] = None,
    quote: Annotated[str | None, typer.Option(help="For typed numbers, the paper's words that show them.")] = None,
    not_reported: Annotated[bool, typer.Option("--not-reported", help="The paper does not report it.")] = False,
    reopen: Annotated[bool, typer.Option("--reopen", help="Take the cell's decision back.")] = False,
    overrule: Overrule = False,
    how: FormatOption = Format.table,
) -> None:
    """Decide a cell: take a candidate, point at a table's cells, or type the numbers."""
    chosen, pairs = (
        [one for one in answer or () if "=" not in one],
        [one.partition("=") for one in answer or () if "=" in one],
    )
    if len(chosen) > 1:
        raise typer.BadParameter(f"Give one candidate, or write {chosen[1]} as NAME=VALUE.")
    is_plain = not (answer or intervention or comparator or not_reported or reopen)
    request = models.CellAnswer.model_construct(  # The API checks it, and names what is wrong.
        document=document,
        outcome=outcome,
        candidate="1" if is_plain else next(iter(chosen), None),
        intervention_cells=_places(intervention, "--intervention"),
        comparator_cells=_places(comparator, "--comparator"),
        values={key.strip().replace("-", "_"): value for key, _, value in pairs},
        quote=quote,
        not_reported=not_reported,
        reopen=reopen,
        overrule=overrule,
    )
    client = connect()
    clean = _done(client, client.answer(name, request).job)
    _show_cells([client.cell(name, document, outcome).cell], how)
    (found,) = client.findings(name, outcome)
    say(printable(f"{found.outcome}: {found.effect_conclusion or 'no result counts'}. {found.effect or ''}"))
    raise typer.Exit(0 if clean else 1)


@group.command()
def findings(
    name: Name,
    outcome: Annotated[str | None, typer.Argument(help="One outcome, to add its domains and analyses.")] = None,
    forest: Annotated[Path | None, typer.Option(dir_okay=False, help="Draw its forest plot: .svg or .png.")] = None,
    how: FormatOption = Format.table,
) -> None:
    """List the summary of findings, or one outcome's with GRADE's domains."""
    check_ending(forest, "--forest", ".svg", ".png")
    if forest and not outcome:
        raise typer.BadParameter("Name the outcome that --forest is to draw.")
    client = connect()
    _show_findings(found := client.findings(name, outcome), how)
    if outcome and how is Format.table:
        print()
        show(found[0].domains, how, ("name", "rating", "reason", "judged_by", "automatic"))
    if outcome and forest:
        client.save_protocol_forest(name, outcome, forest)


@group.command()
def sensitivity(name: Name, outcome: Outcome, how: FormatOption = Format.table) -> None:
    """List an outcome's finding on confirmed results, at low risk of bias, without each study, and by subgroup."""
    found = connect().sensitivity(name, outcome)
    if how is Format.jsonl:
        show([found], how, ())
        return
    rows = [
        vars(one) | {"effect": one.effect and str(one.effect), "differs": "yes" * one.differs} for one in found.analyses
    ]
    for by in found.subgroups:
        test = "" if by.p_value is None else f" (p = {by.p_value:.2g} between the groups)"
        own = (
            {"analysis": f"{by.name}: {one.name}{test}", "studies": one.effect.studies, "effect": str(one.effect)}
            for one in by.groups
        )
        rows += (dict.fromkeys(rows[0]) | row for row in own)
    show(rows, how, ("analysis", "without", "studies", "effect_conclusion", "effect", "differs"))


@group.command()
def grade(
    name: Name,
    outcome: Outcome,
    domain: Annotated[Literal[_GRADE_DOMAINS], typer.Argument(help="One of GRADE's domains.")],  # type: ignore[valid-type]
    rating: Annotated[Literal["not-serious", "serious", "very-serious", "automatic"], typer.Argument(help="Yours.")],
    reason: Reason = "",
) -> None:
    """Overrule one of GRADE's domains for an outcome. `automatic` takes that back."""
    client = connect()
    own: Any = None if rating == "automatic" else rating.replace("-", " ")
    judgement = models.DomainJudgement.model_construct(outcome=outcome, domain=domain, rating=own, reason=reason)
    clean = _done(client, client.judge_domain(name, judgement))
    findings(name, outcome)
    raise typer.Exit(0 if clean else 1)


@group.command()
def report(name: Name, file: Annotated[Path, typer.Argument(dir_okay=False, help="A .docx or .html file.")]) -> None:
    """Save the written review, as Word or as one HTML file."""
    check_ending(file, "protocol report", ".docx", ".html")
    connect().save_protocol_report(name, file)
    say(printable(f"Saved {file}."))


@group.command()
def search(
    name: Name,
    past: Annotated[bool, typer.Option("--past", help="List the searches so far, and run none.")] = False,
    how: FormatOption = Format.table,
) -> None:
    """Run the protocol's PubMed search now, and screen and read the new papers."""
    client = connect()
    clean = past or went_well(client, follow(client, client.search_for_protocol(name), "done"))
    if not show(client.protocol_searches(name)[: None if past else 1], how, ("at", "query", "found", "new", "job")):
        say("No search has been run.")
    raise typer.Exit(0 if clean else 1)


@group.command()
def changes(name: Name, how: FormatOption = Format.table) -> None:
    """List each time that an outcome's conclusion changed, with what changed it."""
    if not show(connect().protocol_changes(name), how, ("at", "outcome", "previous", "effect_conclusion", "cause")):
        say("No conclusion has changed.")
