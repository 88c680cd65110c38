"""The grid of a protocol's studies by its outcomes, and one cell with all that is needed to decide it."""

from collections.abc import Iterator
from typing import Any, Literal

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.study import ARMS
from edgeproof.core.protocols.impact import impact, leeway
from edgeproof.core.protocols.protocol import Outcome, Protocol
from edgeproof.core.protocols.records import Candidate, Cell, Report
from edgeproof.core.protocols.review import Review, Study
from edgeproof.graph import protocols
from edgeproof.services.ingest import library
from edgeproof.services.protocols.saving import outcome_named
from edgeproof.services.protocols.screening import screened
from edgeproof.services.read import figures, views
from edgeproof.services.read.results import Cited, for_claim
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import papers

Order = Literal["study", "impact"]
SHOWN_NUMBERS = (*ARMS, "measure", "estimate", "ci_low", "ci_high", "unit", "change")
LONGEST_QUOTE = 300


def _numbers(candidate: Candidate) -> dict[str, Any]:
    facts = vars(candidate.numbers)
    return {name: facts[name] for name in SHOWN_NUMBERS if facts[name] is not None} | {"direction": candidate.direction}


def shown_candidate(candidate: Candidate) -> models.Candidate:
    passage = candidate.attestations[0].passage
    return models.Candidate(
        id=candidate.id,
        measured=candidate.measured,
        time_point=candidate.time,
        intervention=candidate.intervention,
        comparator=candidate.comparator,
        quote=passage.text[:LONGEST_QUOTE] if passage else "",
        confidence=candidate.confidence,
        doubt=candidate.doubt,
        **_numbers(candidate),
    )


def is_open(cell: Cell) -> bool:
    return not cell.decided_by and cell.state != "confirmed"


def shown_cell(
    study: Study, report: Report, label: str, cell: Cell, candidates: bool = True, moves: float = 0.0
) -> models.GridCell:
    return models.GridCell(
        document=report.document,
        outcome=label,
        state=cell.state,
        study=study.id,
        study_name=study.name,
        note=cell.note,
        decided_by=cell.decided_by,
        open=is_open(cell),
        impact=round(moves, 4),
        version=cell.version,
        second_reader=cell.second_reader and models.SecondReader(**vars(cell.second_reader)),
        candidates=list(map(shown_candidate, cell.candidates)) if candidates else [],
        **(_numbers(cell.shown) if cell.shown else {}),
    )


def cells(
    project: Project,
    name: str,
    order: Order = "study",
    only_open: bool = False,
    outcome: str | None = None,
    candidates: bool = True,
    limit: int | None = None,
    unread: bool = False,
) -> list[models.GridCell]:
    """Return a cell for each included study and outcome. `impact` is worked out only when it gives the order."""
    review = protocols.review(project.graph, name)
    protocol, trivial = review.protocol, project.settings.trivial_effects
    outcomes = [outcome_named(protocol, outcome)] if outcome else protocol.outcomes
    rooms = {one.key: leeway(review.synthesis(one, trivial)) for one in outcomes if order == "impact"}
    labels = {one.key: protocol.label(one) for one in outcomes}

    def found() -> Iterator[tuple[float, Study, Report, str, Cell]]:
        for study in review.studies:
            for one in outcomes:
                report, cell = study.cell(one)
                moves = impact(cell, report.facts, rooms[one.key]) if rooms and is_open(cell) else 0.0
                if (is_open(cell) or not (only_open or unread)) and not (unread and cell.second_reader):
                    yield moves, study, report, labels[one.key], cell

    rows = sorted(found(), key=lambda row: (not is_open(row[4]), -row[0])) if rooms else list(found())
    return [
        shown_cell(study, report, label, cell, candidates, moves) for moves, study, report, label, cell in rows[:limit]
    ]


def cell_in(report: Report, protocol: Protocol, outcome: Outcome) -> Cell:
    """Return one of a report's cells. Raises InputError if the document is excluded, or has not been asked yet."""
    if not report.included:
        reason = (report.ruling or report.screening).reason
        raise InputError(f"{report.document} is excluded from {protocol.name}. {reason} Include it first.")
    if outcome.key not in report.cells:
        raise InputError(f"{report.document} has not been asked about {outcome.name} yet. Wait for the protocol's job.")
    return report.cells[outcome.key]


def study_with(review: Review, report: Report) -> Study:
    return review.study_of.get(report.key) or Study((report,), report.name)


def opened(project: Project, name: str, document: str, outcome_name: str) -> models.OpenCell:
    """Return one document's cell, with the place of each candidate's figures and all the paper's tables."""
    review, stored = protocols.review(project.graph, name), library.named(project, document)
    protocol, outcome = review.protocol, outcome_named(review.protocol, outcome_name)
    report = screened(project.graph, protocol, stored.key, document)
    cell, study = cell_in(report, protocol, outcome), study_with(review, report)
    (paper,) = papers(project.graph, [stored])
    results = (for_claim(paper, Cited(protocol.question(outcome), one.attestations)) for one in cell.candidates)
    return models.OpenCell(
        cell=shown_cell(study, report, protocol.label(outcome), cell),
        title=report.title,
        document_key=report.key,
        reports=[one.document for one in study.reports],
        results=[[views.shown_result(paper, paper.document(), one) for one in own] for own in results],
        tables=figures.tables(stored),
    )
