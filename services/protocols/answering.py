"""A person's answer to a cell. It becomes ordinary corrections of the paper, and a decision that names them."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError
from edgeproof.core.domain.result import EffectQuestion, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import ARMS, NUMBERS, StudyFacts
from edgeproof.core.protocols import places
from edgeproof.core.protocols.cells import answered, candidate_of, proposed, with_decision
from edgeproof.core.protocols.protocol import Outcome, Protocol
from edgeproof.core.protocols.records import NO_VERSION, Candidate, Cell, Report
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.synthesis.estimates import cells_of
from edgeproof.core.trials.corrections.correction import NOWHERE, Correction, Made
from edgeproof.core.trials.matching.answers import Found
from edgeproof.core.trials.results import SIDES, MisreadError, result_of
from edgeproof.graph import decisions, protocols, studies
from edgeproof.graph.database import Runner, Transaction
from edgeproof.services.ingest import library
from edgeproof.services.protocols import grid, reports, running
from edgeproof.services.protocols.saving import outcome_named
from edgeproof.services.protocols.screening import screened
from edgeproof.services.read import corrections, requests
from edgeproof.services.read.results import Cited
from edgeproof.services.runtime.jobs.progress import report as job_report
from edgeproof.services.runtime.jobs.starting import new_id
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import Paper, as_if, papers

SETTABLE = (*NUMBERS, "direction")
REOPENED = "A person took back its confirmation."
_FIGURES = ("events", "mean")


def check(request: models.CellAnswer) -> None:
    """Raise InputError unless a request is one answer, with values that a cell can have."""
    has_cells = bool(request.intervention_cells or request.comparator_cells or request.other_doses)
    ways = bool(request.candidate) + has_cells + request.not_reported + request.reopen
    if ways > 1 or not (ways or request.values) or (request.values and (request.not_reported or request.reopen)):
        raise InputError("Give one answer: a candidate, both arms' cells, numbers, or that it is not reported.")
    if has_cells and not (request.intervention_cells and request.comparator_cells):
        raise InputError("Give the cells of both arms.")
    figures = [*request.intervention_cells[:1], *request.comparator_cells[:1], *request.other_doses]
    if any(figures.count(one) > 1 for one in figures):
        raise InputError("Two arms cannot have the same cell.")
    if unknown := [name for name in request.values if name not in SETTABLE]:
        raise InputError(f"{unknown[0]} cannot be set on a cell. What can: {', '.join(SETTABLE)}.")


def _chosen(cell: Cell, wanted: str) -> Candidate:
    known = {name: one for at, one in enumerate(cell.candidates, 1) for name in (str(at), one.id)}
    if wanted not in known:
        raise InputError(f"There is no candidate {wanted}. This cell has {len(cell.candidates) or 'none'}.")
    return known[wanted]


def _can_be_weighed(facts: StudyFacts) -> bool:
    effect = own_effect(facts, "")
    return bool(cells_of(facts) or (effect and effect.ci_low is not None))


def _usable(candidate: Candidate | None, request: models.CellAnswer) -> Candidate:
    """Return the candidate that an answer gives. Raises InputError if a person's own numbers give no effect."""
    if not candidate:
        raise InputError("Those figures give no result.")
    is_own = request.intervention_cells or request.values.keys() - {"direction"}
    if is_own and candidate.numbers.has_numbers and not _can_be_weighed(candidate.numbers):
        raise InputError("Those numbers give no effect. Give both arms' events and totals, or means, SDs and totals.")
    return candidate


def _added(
    asked: EffectQuestion, outcome: Outcome, values: dict[str, Any], span: tuple[int, int], who: str
) -> Correction:
    """Return the correction that adds a result of a person's own, under the protocol's names."""
    names = {
        "intervention": asked.intervention,
        "comparator": asked.comparator or "control",
        "outcome": outcome.with_time,
    }
    # The result that an earlier answer added has the same id, and is undone as this one is stored.
    correction = requests.added(Sheet(), names | requests.parsed_values("add", values), span, who)
    return replace(correction, asked=asked)


def _confirming(
    paper: Paper, asked: EffectQuestion, outcome: Outcome, candidate: Candidate, request: models.CellAnswer, who: str
) -> list[Correction]:
    """Return the corrections that confirm a candidate, with any of its numbers changed.

    With new figures for both arms it is another result, and the reader's stays as it is for its own outcome.
    """
    values, now = requests.parsed_values("edit", request.values), vars(candidate.numbers)
    values = {name: value for name, value in values.items() if value != now.get(name, candidate.direction)}
    is_new = [any(f"{side}_{figure}" in values for figure in _FIGURES) for side in SIDES]
    is_typed = not (passage := candidate.attestations[0].passage) or not passage.end
    if values and (all(is_new) or is_typed or len(candidate.attestations) > 1):
        kind = (
            ("_events",)
            if any(values.get(f"{side}_events") is not None for side in SIDES)
            else ("_sd", "_mean", "unit", "change")
        )
        kept = {
            name: now[name]
            for name in NUMBERS
            if name.endswith(("_total", *kind) if all(is_new) else (*ARMS, "unit", "change"))
        }
        span = requests.span_of(request.quote, paper.stored) or NOWHERE
        return [_added(asked, outcome, {n: v for n, v in (kept | values).items() if v is not None}, span, who)]
    cited, action = Cited(asked, candidate.attestations), "edit" if values else "confirm"
    asked_for = (
        models.Correction(document=request.document, action=action, result=one.result, values=values)
        for one in candidate.attestations
    )
    return [requests.checked(one, paper, who, cited) for one in asked_for]


def _as_read(paper: Paper, given: Sequence[Sequence[places.Place]]) -> tuple[Result, bool] | None:
    """Return the result of two arms' cells as the reader understands their figures, if it has both.

    Also return whether the reader has them as one result of the whole trial, with its arms this way round.
    """
    sheet, document = paper.corrected.reading, paper.document()
    first, second = (places.measurement_at(sheet, document, own[0]) for own in given)
    if not (first and second) or any(own[1:] for own in given):
        return None
    entry, arms = first[0], [sheet.arm(one.arm or "") for _, one in (first, second)]
    is_whole = entry is second[0] and not (entry.stage == "baseline" or entry.subgroup or entry.repeats)
    if not (is_known := is_whole and not (arms[0].control and not arms[1].control)):
        arms = [replace(arm, id=side) for arm, side in zip(arms, SIDES, strict=True)]
        own = (replace(one, arm=side) for (_, one), side in zip((first, second), SIDES, strict=True))
        entry = replace(entry, measurements=tuple(own))
    try:
        result = result_of(sheet, entry, arms[0], arms[1], bool(document.facts.crossover))
    except MisreadError:
        return None
    if not (result and _can_be_weighed(result.facts)):
        return None
    listed = (one.id for one in sheet.results if one.entry == entry.id and set(one.arms or ()) == {a.id for a in arms})
    return replace(result, id=next(listed, result.id)), is_known


def _from_cells(
    paper: Paper, asked: EffectQuestion, outcome: Outcome, request: models.CellAnswer, who: str
) -> list[Correction]:
    sheet, document = paper.corrected.reading, paper.document()
    pointed = request.intervention_cells, request.comparator_cells
    given = [[places.Place(**vars(one)) for one in own] for own in pointed]
    doses = [[places.Place(**vars(one))] for one in request.other_doses]
    typed = requests.parsed_values("add", request.values)
    result, is_known = (None if doses else _as_read(paper, given)) or (None, False)
    if result and is_known:
        return _confirming(paper, asked, outcome, candidate_of(document, outcome, [Found(result)]), request, who)
    sizes = [typed.get(f"{side}_total") for side in SIDES]
    numbers = result.facts.stated() if result and not any(sizes) else places.numbers_at(sheet, document, given, sizes)
    if doses:
        numbers |= places.as_one_arm(sheet, document, [given[0], *doses])
    cells = [places.cell_in(document, own[0])[1] for own in given]
    span = min(one.start for one in cells), max(one.end for one in cells)
    return [_added(asked, outcome, numbers | typed, span, who)]


def resolve(
    paper: Paper, protocol: Protocol, outcome: Outcome, cell: Cell, request: models.CellAnswer, who: str
) -> list[Correction]:
    """Return the corrections that an answer makes. Raises InputError, naming the cause, if it cannot be right."""
    asked = protocol.question(outcome)
    if request.candidate and (given := _chosen(cell, request.candidate).answer):
        theirs = models.CellAnswer.model_validate_json(given)
        mended = {"values": theirs.values | request.values, "quote": request.quote or theirs.quote}
        request = theirs.model_copy(update=mended)
    if request.candidate:
        return _confirming(paper, asked, outcome, _chosen(cell, request.candidate), request, who)
    if request.intervention_cells:
        return _from_cells(paper, asked, outcome, request, who)
    return [_added(asked, outcome, dict(request.values), requests.span_of(request.quote, paper.stored) or NOWHERE, who)]


def _result_ids(made: Sequence[Correction]) -> tuple[str, ...]:
    return tuple(one.result.id for one in made if one.result)


class Plan(NamedTuple):
    """What an answer does to a paper's corrections."""

    undone: tuple[str, ...]
    """The ids of those of the cell's last answer."""
    kept: tuple[str, ...] = ()
    made: Sequence[Correction] = ()


def plan(
    graph: Runner, paper: Paper, protocol: Protocol, outcome: Outcome, cell: Cell, request: models.CellAnswer, who: str
) -> Plan:
    """Return the corrections that an answer undoes, keeps and makes.

    One that builds on the confirmed candidate keeps that one's corrections, with any numbers that were mended in it.
    """
    old = protocols.decided(graph, protocol.name, paper.stored.key).get(reports.about(outcome))
    last = reports.cell_decision(old).corrections if old else ()
    if request.reopen or request.not_reported:
        return Plan(last)
    chosen = _chosen(cell, request.candidate) if request.candidate else None
    if old and chosen and chosen.id == "+".join(reports.cell_decision(old).results):
        made = resolve(paper, protocol, outcome, cell, request, who)
        return Plan(last, (), made) if made[0].action == "add" else Plan((), last, made)
    return Plan(last, (), resolve(as_if(graph, paper, last), protocol, outcome, cell, request, who))


def preview(project: Project, name: str, request: models.CellAnswer) -> models.Candidate:
    """Return the numbers that an answer would give a cell, after the same checks. Nothing is stored."""
    return grid.shown_candidate(candidate_for(project, name, request))


def candidate_for(project: Project, name: str, request: models.CellAnswer) -> Candidate:
    """Return the candidate that an answer would confirm."""
    check(request)
    if request.not_reported or request.reopen:
        raise InputError("That answer has no numbers to show.")
    graph, stored = project.graph, library.named(project, request.document)
    protocol, who = protocols.get(graph, name).protocol, project.caller or "preview"
    outcome, (paper,) = outcome_named(protocol, request.outcome), papers(graph, [stored])
    cell = grid.cell_in(screened(graph, protocol, stored.key, request.document), protocol, outcome)
    undone, _, made = plan(graph, paper, protocol, outcome, cell, request, who)
    after = as_if(graph, paper, undone, [Made(one, who, stored.text) for one in made])
    corrections.refuse_impossible(paper, after)
    return _usable(answered(outcome, after.document(), _result_ids(made), protocol.question(outcome)), request)


def _refuse_conflict(cell: Cell, request: models.CellAnswer, who: str, new: Candidate | None) -> None:
    if request.overrule or not cell.decided_by:
        return
    is_same = not request.reopen and (cell.shown and cell.shown.numbers) == (new and new.numbers)
    if not is_same and (cell.decided_by != who or request.replaces not in (None, cell.version)):
        said = f"confirmed {grid.shown_candidate(cell.shown)}" if cell.shown else "said that it is not reported"
        raise ConflictError(
            f"{cell.decided_by} has {said}. Nothing was changed. "
            "To replace that, add --overrule (in the API, overrule: true)."
        )


def _reopened(cell: Cell) -> Cell:
    """Return a cell with no decision, as it stands until its paper has been asked again."""
    candidates = tuple(proposed(one, REOPENED) for one in cell.candidates)
    return Cell("proposed" if candidates else "missing", candidates, REOPENED)


def _carried_out(
    transaction: Transaction, paper: Paper, steps: Plan, asked: EffectQuestion, who: str
) -> dict[str, Any]:
    """Undo and store an answer's corrections, and return the decision that names them."""
    for correction_id in steps.undone:
        decisions.undo(transaction, correction_id, who)
    ids = [*steps.kept, *(corrections.store(transaction, paper, one, who).id for one in steps.made)]
    return {"results": _result_ids(steps.made), "corrections": list(dict.fromkeys(ids)), "asked": asdict(asked)}


def answer(project: Project, name: str, request: models.CellAnswer, who: str) -> models.Answered:
    """Store a person's answer to a cell. The grid and the findings show it at once, and the job judges the claims."""
    check(request)
    stored, job_id = library.named(project, request.document), new_id()

    def commit(transaction: Transaction) -> tuple[Report, Outcome]:
        studies.lock(transaction)
        protocols.lock(transaction)
        protocol = protocols.get(transaction, name).protocol
        outcome, report = (
            outcome_named(protocol, request.outcome),
            screened(transaction, protocol, stored.key, request.document),
        )
        cell, (before,) = grid.cell_in(report, protocol, outcome), papers(transaction, [stored])
        was_current = running.stamp(transaction, protocol, stored.key) == report.stamp
        steps = plan(transaction, before, protocol, outcome, cell, request, who)
        value = _carried_out(transaction, before, steps, protocol.question(outcome), who)
        record = protocols.decide(
            transaction, name, stored.key, reports.about(outcome), None if request.reopen else value, who
        )
        (after,) = papers(transaction, [stored])
        document = reports.as_included(protocol, after.document())
        new = with_decision(cell, outcome, document, reports.cell_decision(record)) if record else _reopened(cell)
        _refuse_conflict(cell, request, who, new.shown)
        corrections.follow_up(project, transaction, before, job_id, request.overrule)
        if steps.made:
            _usable(new.shown if new.decided_by else None, request)
        # Once an answer is taken back or replaced, the job's last step asks the paper for its candidates again.
        is_current = was_current and record and cell.version == NO_VERSION
        stamp = running.stamp(transaction, protocol, stored.key) if is_current else ""
        report = replace(report, cells=report.cells | {outcome.key: new}, stamp=stamp)
        protocols.save_report(transaction, name, report)
        running.judge_again(transaction, [protocol.claim(outcome).id], job_id)
        return report, outcome

    report, outcome = project.graph.transact(commit)
    project.wake("soon")
    review = protocols.review(project.graph, name)
    shown = grid.shown_cell(
        grid.study_with(review, report), report, review.protocol.label(outcome), report.cells[outcome.key]
    )
    return models.Answered(cell=shown, job=job_report(project, job_id))
