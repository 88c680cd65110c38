"""Working out what a protocol makes of one document: its screening and its cells, under people's decisions."""

from collections.abc import Mapping
from dataclasses import replace

from pydantic import TypeAdapter

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.protocols.cells import cell_of, for_other_arms, is_of, missing_trial, with_decision
from edgeproof.core.protocols.protocol import Outcome, Protocol
from edgeproof.core.protocols.records import Candidate, Cell, CellDecision, Report, Ruling, Screening
from edgeproof.core.protocols.screening import comparisons, doses_given, group_of, screen
from edgeproof.core.protocols.second_reading import with_second_reading
from edgeproof.core.synthesis.wording import study_name
from edgeproof.graph.database import Runner
from edgeproof.graph.decisions import DecisionRecord
from edgeproof.services.validate.readings import Paper, as_if

RULES_VERSION = 3
"""Raise it when a change of code changes what `report_of` returns. Stored reports are then worked out again."""
SCREENING = "screening"
_CELL_DECISION = TypeAdapter(CellDecision)
SECOND_READING = TypeAdapter(tuple[str, str, Candidate | None])
"""The key of the version of the paper that an agent read, the agent, and what it found."""
Decided = Mapping[str, DecisionRecord]


def stamp_of(protocol: Protocol) -> str:
    """Return a digest of those parts of a protocol that its reports depend on."""
    asked = protocol.model_dump(include={"intervention", "comparator", "population", "designs", "subgroups"})
    return digest(RULES_VERSION, asked, sorted((one.name, one.also, one.time or "") for one in protocol.outcomes))


def about(outcome: Outcome) -> str:
    """Return what a decision on one of a document's cells is filed under."""
    return f"cell/{outcome.key}"


def about_agent(outcome: Outcome) -> str:
    return f"agent/{outcome.key}"


def _as_read_twice(cell: Cell, document: Document, record: DecisionRecord | None) -> Cell:
    """Return a cell after any second reading. One of another version of the paper counts for nothing."""
    if not record:
        return cell
    key, agent, theirs = SECOND_READING.validate_python(record.value["reading"])
    return with_second_reading(cell, agent, theirs) if key == document.key else cell


def ruling_in(decided: Decided) -> Ruling | None:
    one = decided.get(SCREENING)
    return Ruling(**one.value, who=one.who, version=one.id) if one else None


def cell_decision(record: DecisionRecord) -> CellDecision:
    return _CELL_DECISION.validate_python(record.value | {"who": record.who, "version": record.id})


def as_included(protocol: Protocol, document: Document) -> Document:
    """Return an included document as it is weighed: with a design that the protocol takes."""
    if document.facts.design not in protocol.designs:
        return replace(document, facts=replace(document.facts, design=protocol.designs[0]))
    return document


def without_cells(document: Document, screening: Screening, ruling: Ruling | None) -> Report:
    name = study_name(Attestation(document.id, document.study, "neutral", facts=document.facts))
    facts = document.facts.without_numbers()
    ruling = None if screening.criterion == "retracted" else ruling  # No decision makes it evidence.
    report = Report(document.id, document.key, document.study, name, screening, "", document.title, facts, ruling)
    registration = document.registration and replace(document.registration, arms=(), outcomes=())
    return replace(report, identifiers=document.identifiers, registration=registration)


def report_of(graph: Runner, protocol: Protocol, paper: Paper, decided: Decided, retracted: bool) -> Report:
    """Return a paper's report. It must have been read, unless its text alone excludes it.

    It is asked as it was before any of its cells was answered, so that one answer never changes another cell.
    """
    answers = {one.key: cell_decision(decided[about(one)]) for one in protocol.outcomes if about(one) in decided}
    document = as_if(graph, paper, {id_ for one in answers.values() for id_ in one.corrections}).document()
    report = without_cells(document, screen(protocol, document, retracted), ruling_in(decided))
    if not report.included:
        return report
    made, given = list(comparisons(protocol, document)), doses_given(protocol, document)
    document, answered = (as_included(protocol, one) for one in (document, paper.document()))
    cells = {}
    for outcome in protocol.outcomes:
        cell, answer = cell_of(outcome, document, made, given), answers.get(outcome.key)
        cell = _as_read_twice(cell, document, decided.get(about_agent(outcome)))
        cell = with_decision(cell, outcome, answered, answer) if answer else cell
        is_outdated = answer and cell.decided_by and not is_of(answer, protocol, made)
        cells[outcome.key] = for_other_arms(cell, answer.asked) if is_outdated and answer and answer.asked else cell
    groups = {one.name: group_of(one, protocol, document, made[0][0]) for one in protocol.subgroups}
    missing = {one.key: trial for one in protocol.outcomes if (trial := missing_trial(one, document, made))}
    return replace(
        report, cells=cells, missing=missing, groups={name: group for name, group in groups.items() if group}
    )
