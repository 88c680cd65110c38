"""A protocol with its documents: which studies it includes, and the synthesis of each outcome."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, get_args

from edgeproof.core.domain.study import MissingTrial, registered_as
from edgeproof.core.domain.verdict import Attestation, OwnRating, Question
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.protocols.impact import LIKELY, UNSEEN
from edgeproof.core.protocols.protocol import Outcome, Protocol, Subgrouping, bands_of
from edgeproof.core.protocols.records import Cell, CellState, Report
from edgeproof.core.synthesis.body import Synthesis, weight_of
from edgeproof.core.synthesis.selection.specimens import apart_by_specimen
from edgeproof.core.synthesis.synthesis import synthesise
from edgeproof.core.text.meaning import meaning

Only = Literal["confirmed", "low_risk"]
_STATES: tuple[CellState, ...] = get_args(CellState)
WIDEST_SPREADS = 4
"""One control arm's SD over another's, beyond which two scores with no unit are taken to be on different scales."""
_POINTS = re.compile(r"(?i)|points?|scores?")
_INSTRUMENT = re.compile(r"(?i)\b(?:scale|inventory|questionnaire|checklist)\b")
_NOT_YET = Cell(note="The paper has not been asked about it yet.")


@dataclass(frozen=True)
class Study:
    """An included study, with its reports. The first, which is the earliest, stands for it."""

    reports: tuple[Report, ...]
    name: str
    """Its first author and year, with a letter if another study has the same."""

    @property
    def id(self) -> str:
        return self.reports[0].document

    def cell(self, outcome: Outcome) -> tuple[Report, Cell]:
        """Return the report that answers an outcome best, and its cell. Only that one counts."""

        def worth(pair: tuple[Report, Cell]) -> tuple[object, ...]:
            cell, shown = pair[1], pair[1].shown
            is_decided = bool(cell.decided_by) == cell.counts
            has_numbers = shown and shown.numbers.has_numbers
            return _STATES.index(cell.state), not is_decided, not has_numbers, not pair[0].registration

        cells = [(one, one.cells.get(outcome.key, _NOT_YET)) for one in self.reports]
        return min(cells, key=worth) if cells[1:] else cells[0]

    def group(self, by: Subgrouping) -> str | None:
        """Return its subgroup, or None if none of its reports tells."""
        own = (
            one.groups.get(by.name) if by.groups else getattr(one.facts, by.fact, one.groups.get(by.name))
            for one in self.reports
        )
        return next(map(str, filter(None, own)), None)


StudyCell = tuple[Study, Report, Cell]


def _awaited(cells: Sequence[StudyCell]) -> tuple[tuple[str, float], ...]:
    """Return the studies whose cells are open and may have figures that do not count yet, each with its weight.

    A cell with no likely candidate weighs little, and nothing once a person has confirmed all that count.
    """
    unseen = UNSEEN * any(cell.state == "accepted" for _, _, cell in cells)

    def weight(report: Report, cell: Cell) -> float:
        likely = [one.numbers for one in cell.candidates if one.confidence >= LIKELY]
        if cell.counts:  # Its words may count while its figures are only proposed.
            likely = [] if cell.candidates[0].numbers.has_numbers else [one for one in likely if one.has_numbers]
        if likely:
            return weight_of(likely[0].size or report.facts.size)
        return 0.0 if cell.counts or report.registration else unseen * weight_of(report.facts.size)

    undecided = (one for one in cells if not one[2].decided_by and one[2].state != "confirmed")
    return tuple((study.id, round(own, 2)) for study, report, cell in undecided if (own := weight(report, cell)))


def _missing(cells: Sequence[StudyCell], outcome: Outcome) -> tuple[MissingTrial, ...]:
    """Return the finished trials that were to measure an outcome, and of which no report gives it."""
    reports = (report for study, _, cell in cells if cell.state == "missing" for report in study.reports)
    return tuple(one.missing[outcome.key] for one in reports if outcome.key in one.missing)


def _are_on_unlike_scales(cells: Sequence[StudyCell]) -> bool:
    """Return whether the means that count are scores of different instruments, whose points cannot be pooled."""
    counted = (cell.candidates[0] for _, _, cell in cells if cell.counts)
    scores = [one for one in counted if one.numbers.comparator_sd and _POINTS.fullmatch(one.numbers.unit or "")]
    spreads = [one.numbers.comparator_sd or 0.0 for one in scores]
    instruments = {meaning(one.measured).terms for one in scores if _INSTRUMENT.search(one.measured)}
    return len(instruments) > 1 or max(spreads, default=0) > WIDEST_SPREADS * min(spreads, default=0)


def _risk_of_bias(report: Report, cell: Cell) -> str | None:
    return (cell.shown.attestations[0] if cell.shown else report).facts.risk_of_bias


def _by_study(reports: Sequence[Report]) -> list[list[Report]]:
    """Return reports in groups: those with one registration, and those that a person said are of one study."""
    by_id = {one.document: one for one in reports}
    records = [one.registration for one in reports if one.registration]

    def study_of(report: Report) -> str:
        passed = [report.document]
        while (other := by_id.get(report.ruling.same_as or "") if report.ruling else None) is not None:
            if other.document in passed:
                return f"document {min(passed[passed.index(other.document) :])}"
            passed.append((report := other).document)
        return registered_as(records, report.study, report.identifiers, report.facts) or report.study

    groups = defaultdict(list)
    for one in sorted(reports, key=lambda one: (one.facts.year or 9999, one.document)):
        groups[study_of(one)].append(one)
    return list(groups.values())


@dataclass(frozen=True)
class Review:
    protocol: Protocol
    reports: Sequence[Report] = ()
    """Of all the documents that have been screened."""
    judgements: Mapping[str, tuple[OwnRating, ...]] = field(default_factory=dict)
    """By the key of each outcome, the reviewers' own ratings of GRADE's domains."""

    @cached_property
    def studies(self) -> list[Study]:
        """The included studies, by name."""
        groups = [own for group in _by_study(self.reports) if (own := tuple(one for one in group if one.included))]
        groups.sort(key=lambda own: (own[0].name.casefold(), own[0].document))
        counts, seen, found = Counter(own[0].name for own in groups), Counter[str](), []
        for own in groups:
            seen[name := own[0].name] += 1
            found.append(Study(own, name if counts[name] == 1 else f"{name} ({seen[name]})"))
        return found

    @cached_property
    def study_of(self) -> dict[str, Study]:
        """The study of each included document, by the document's key."""
        return {report.key: study for study in self.studies for report in study.reports}

    def evidence(self, outcome: Outcome, trivial: Mapping[str, float], only: Only | None = None) -> Evidence:
        """Return the outcome's claim with what it is judged on, or a part. `trivial` is the project's setting."""
        cells = [(study, *study.cell(outcome)) for study in self.studies]
        continuous = self.protocol.method.continuous or ("SMD" if _are_on_unlike_scales(cells) else None)
        if only == "confirmed":
            cells = [one for one in cells if one[2].state == "confirmed"]
        elif only:
            cells = [one for one in cells if _risk_of_bias(*one[1:]) == "low"]
        method, bands = self.protocol.method, bands_of(outcome.important) if outcome.important else {}
        if bands and not bands.keys() & {"MD", "SMD", "RD", "RR"}:  # A unit, which a project-wide MD must not hide.
            trivial = {name: band for name, band in trivial.items() if name != "MD"}
        question = Question(
            outcome.name,
            "affects",
            trivial=(*sorted(bands.items()), *sorted(one for one in trivial.items() if one[0] not in bands)),
            measures=tuple(filter(None, (method.binary, continuous))),
            fixed_effect=method.model == "fixed",
            judged=self.judgements.get(outcome.key, ()),
            of_protocol=True,
            awaited=_awaited(cells),
            missing=_missing(cells, outcome),
        )
        shown = ((study, cell.shown) for study, _, cell in cells)
        results = (replace(one, study=study.id) for study, own in shown for one in (own.attestations if own else ()))
        return Evidence(self.protocol.claim(outcome), named=True, question=question, results=tuple(results))

    def synthesis(self, outcome: Outcome, trivial: Mapping[str, float], only: Only | None = None) -> Synthesis:
        """Return the synthesis that the outcome's claim is judged by, or that of only some of its results."""
        evidence = self.evidence(outcome, trivial, only)
        return _synthesis(tuple(evidence.results), evidence.question or Question())


@lru_cache(maxsize=128)
def _synthesis(results: tuple[Attestation, ...], question: Question) -> Synthesis:
    """Weigh results as the judge does. They are remembered, as an answer changes one outcome and the grid needs all."""
    return synthesise(apart_by_specimen(results, question.outcome), question)
