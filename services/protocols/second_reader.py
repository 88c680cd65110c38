"""Taking an agent's answer to a cell. It passes a person's checks, and changes nothing that was read from the paper."""

from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError
from edgeproof.core.protocols.protocol import Outcome
from edgeproof.core.protocols.records import Report
from edgeproof.core.protocols.second_reading import check_printed, with_second_reading
from edgeproof.graph import protocols
from edgeproof.graph.database import Transaction
from edgeproof.services.ingest import library
from edgeproof.services.protocols import answering, grid, reports, running
from edgeproof.services.protocols.saving import outcome_named
from edgeproof.services.protocols.screening import screened
from edgeproof.services.read import requests
from edgeproof.services.runtime.project import Project


def _as_answer(request: models.SecondReading, text: str) -> models.CellAnswer | None:
    """Return a reading as a person would give it, or None if it is that the outcome is not reported."""
    has_cells = bool(request.intervention_cells or request.comparator_cells)
    if has_cells + bool(request.quote) + request.not_reported != 1 or (request.not_reported and request.values):
        raise InputError("Give one answer: both arms' cells, a quote with its numbers, or that it is not reported.")
    if request.not_reported:
        return None
    if has_cells and (typed := [name for name in request.values if not name.endswith("_total")]):
        raise InputError(f"With cells, only the arms' totals can be given, and not {typed[0]}.")
    if not (has_cells or request.values):
        raise InputError("With a quote, give the numbers that it prints, or else the direction that it states.")
    answer = models.CellAnswer(**request.model_dump(exclude={"agent"}))
    answering.check(answer)
    check_printed(requests.parsed_values("add", answer.values), request.quote or "", text)
    return answer


def take(project: Project, name: str, request: models.SecondReading, who: str) -> models.Answered:
    """Store an agent's reading of an open cell. A cell takes one, so that the agent cannot try until it agrees."""
    stored, agent = library.named(project, request.document), " ".join(request.agent.split()) or "an agent"
    answer, theirs = _as_answer(request, stored.text), None
    if answer:
        given = answer.model_dump_json(exclude_defaults=True)
        theirs = replace(answering.candidate_for(project, name, answer), answer=given)
    found: list[tuple[Report, Outcome]] = []

    def commit(transaction: Transaction, protocol: models.Protocol, _: str) -> list[str]:
        outcome = outcome_named(protocol, request.outcome)
        report = screened(transaction, protocol, stored.key, request.document)
        if not grid.is_open(cell := grid.cell_in(report, protocol, outcome)):
            raise ConflictError("A person has decided this cell, so nothing was recorded.")
        if cell.second_reader:
            raise ConflictError(f"This cell has had its second reading, by {cell.second_reader.agent}.")
        value = reports.SECOND_READING.dump_python((stored.key, agent, theirs), mode="json", exclude_defaults=True)
        protocols.decide(transaction, name, stored.key, reports.about_agent(outcome), {"reading": value}, who)
        new = replace(report, cells=report.cells | {outcome.key: with_second_reading(cell, agent, theirs)}, stamp="")
        protocols.save_report(transaction, name, new)
        found[:] = [(new, outcome)]
        return [protocol.claim(outcome).id] if running.changed_outcomes(protocol, report, new) else []

    job = running.change(project, name, "second_reading", commit)
    review, ((report, outcome),) = protocols.review(project.graph, name), found
    label, cell = review.protocol.label(outcome), report.cells[outcome.key]
    return models.Answered(cell=grid.shown_cell(grid.study_with(review, report), report, label, cell), job=job)
