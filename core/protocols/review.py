"""A protocol with its documents: which studies it includes, and the synthesis of each outcome."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, get_args

from edgeproof.core.domain.verdict import Attestation, OwnRating, Question
from edgeproof.core.judges.case import Case
from edgeproof.core.protocols.protocol import Outcome, Protocol, Subgrouping, bands_of
from edgeproof.core.protocols.records import Cell, CellState, Report
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.selection.specimens import apart_by_specimen
from edgeproof.core.synthesis.synthesis import synthesise

Only = Literal["confirmed", "low_risk"]
_STATES: tuple[CellState, ...] = get_args(CellState)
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
            return _STATES.index(cell.state), not is_decided, not (shown and shown.numbers.has_numbers)

        cells = [(one, one.cells.get(outcome.key, _NOT_YET)) for one in self.reports]
        return min(cells, key=worth) if cells[1:] else cells[0]

    def group(self, by: Subgrouping) -> str | None:
        """Return its subgroup, or None if none of its reports tells."""
        own = (
            one.groups.get(by.name) if by.groups else getattr(one.facts, by.fact, one.groups.get(by.name))
            for one in self.reports
        )
        return next(map(str, filter(None, own)), None)


def _by_study(reports: Sequence[Report]) -> list[list[Report]]:
    """Return reports in groups: those with one registration, and those that a person said are of one study."""
    by_id = {one.document: one for one in reports}

    def study_of(report: Report) -> str:
        passed = [report.document]
        while (other := by_id.get(report.ruling.same_as or "") if report.ruling else None) is not None:
            if other.document in passed:
                return f"document {min(passed[passed.index(other.document) :])}"
            passed.append((report := other).document)
        return report.study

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

    def case(self, outcome: Outcome, trivial: Mapping[str, float]) -> Case:
        """Return the outcome's claim with all that it is judged on. `trivial` is the project's setting."""
        method, bands = self.protocol.method, bands_of(outcome.important) if outcome.important else {}
        if bands and not bands.keys() & {"MD", "SMD", "RD", "RR"}:  # A unit, which a project-wide MD must not hide.
            trivial = {name: band for name, band in trivial.items() if name != "MD"}
        question = Question(
            outcome.name,
            "affects",
            trivial=(*sorted(bands.items()), *sorted(one for one in trivial.items() if one[0] not in bands)),
            measures=tuple(filter(None, (method.binary, method.continuous))),
            fixed_effect=method.model == "fixed",
            judged=self.judgements.get(outcome.key, ()),
        )
        return Case(self.protocol.claim(outcome), named=True, question=question, results=self.attestations(outcome))

    def attestations(self, outcome: Outcome) -> tuple[Attestation, ...]:
        """Return each study's result for an outcome, or else its likeliest proposal, under the study's id."""
        shown = ((study, study.cell(outcome)[1].shown) for study in self.studies)
        return tuple(replace(one, study=study.id) for study, own in shown for one in (own.attestations if own else ()))

    def synthesis(self, outcome: Outcome, trivial: Mapping[str, float], only: Only | None = None) -> Synthesis:
        """Return the synthesis that the outcome's claim is judged by, or that of only some of its results."""
        case = self.case(outcome, trivial)
        kept = (
            one
            for one in case.results
            if not only or (one.confirmed if only == "confirmed" else one.facts.risk_of_bias == "low")
        )
        return _synthesis(tuple(kept), case.question or Question())


@lru_cache(maxsize=128)
def _synthesis(results: tuple[Attestation, ...], question: Question) -> Synthesis:
    """Weigh results as the judge does. They are remembered, as an answer changes one outcome and the grid needs all."""
    return synthesise(apart_by_specimen(results, question.outcome), question)
