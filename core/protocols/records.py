"""What is stored of each document for a protocol: its screening, its cells, and people's decisions on them."""

from dataclasses import dataclass, field
from typing import Literal

from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.study import Direction, MissingTrial, Registration, StudyFacts
from edgeproof.core.domain.verdict import Attestation

CellState = Literal["confirmed", "accepted", "proposed", "missing"]
Criterion = Literal["retracted", "not a study's results", "design", "intervention", "comparator", "population", "other"]
"""Why a document is excluded. `other` is a person's own reason."""
NO_VERSION = "none"


@dataclass(frozen=True)
class Screening:
    included: bool
    reason: str
    quote: str = ""
    start: int = 0
    end: int = 0
    criterion: Criterion | None = None
    flagged: bool = False
    """It is included only because it could not be ruled out."""


@dataclass(frozen=True)
class Ruling:
    """A person's decision on whether a document is included."""

    included: bool
    reason: str
    same_as: str | None = None
    """The id of another report of its study, or its own if it is a study by itself."""
    who: str = ""
    version: str = NO_VERSION
    """The id of the decision."""


@dataclass(frozen=True)
class CellDecision:
    """A person's answer to a cell. With no results, it is that the paper does not report the outcome."""

    results: tuple[str, ...] = ()
    """The ids of the paper's results that answer it."""
    corrections: tuple[str, ...] = ()
    """The ids of the corrections that confirm them."""
    asked: EffectQuestion | None = None
    """The wording that they were confirmed for."""
    who: str = ""
    version: str = NO_VERSION


@dataclass(frozen=True)
class Candidate:
    """One thing that a paper prints which may answer a cell: a result, or one for each dose against one control."""

    attestations: tuple[Attestation, ...]
    measured: str
    intervention: str
    comparator: str | None = None
    time: str | None = None
    numbers: StudyFacts = StudyFacts()
    """As they would be pooled, with the doses combined."""
    direction: Direction | None = None
    confidence: float = 1.0
    doubt: str | None = None
    answer: str | None = None
    """For what an agent read, its answer as JSON. A person who chooses the candidate gives that answer."""

    @property
    def id(self) -> str:
        return "+".join(one.result or "" for one in self.attestations)


@dataclass(frozen=True)
class SecondReader:
    agent: str
    agrees: bool | None
    """With our reader. None if the two may be one result, given in two ways."""


@dataclass(frozen=True)
class Cell:
    state: CellState = "missing"
    candidates: tuple[Candidate, ...] = ()
    """The likeliest first. Of an accepted or confirmed cell, the first is the one that counts."""
    note: str | None = None
    decided_by: str | None = None
    version: str = NO_VERSION
    second_reader: SecondReader | None = None

    @property
    def counts(self) -> bool:
        return self.state in ("confirmed", "accepted")

    @property
    def shown(self) -> Candidate | None:
        return self.candidates[0] if self.state != "missing" else None


@dataclass(frozen=True)
class Report:
    """One document as a protocol sees it."""

    document: str
    key: str
    study: str
    name: str
    """Its first author and year."""
    screening: Screening
    stamp: str = ""
    """A digest of all that it was worked out from. With another, it is out of date."""
    title: str | None = None
    facts: StudyFacts = StudyFacts()
    ruling: Ruling | None = None
    cells: dict[str, Cell] = field(default_factory=dict)
    """By the key of each outcome. An excluded document has none."""
    groups: dict[str, str] = field(default_factory=dict)
    """By the name of each way of making subgroups, its group, where that is known."""
    identifiers: tuple[str, ...] = ()
    registration: Registration | None = None
    missing: dict[str, MissingTrial] = field(default_factory=dict)
    """For a finished trial's record with no results, the trial, by the key of each outcome that it was to measure."""

    @property
    def included(self) -> bool:
        return (self.ruling or self.screening).included

    @property
    def is_flagged(self) -> bool:
        return self.screening.flagged and not self.ruling
