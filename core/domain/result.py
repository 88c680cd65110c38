"""What a trial report says that it found, and how well the trial was run. Every part has its span."""

from dataclasses import dataclass
from typing import Literal

from edgeproof.core.domain.identity import digest, normalise
from edgeproof.core.domain.study import Direction, StudyFacts

BiasDomain = Literal["randomisation", "concealment", "blinding_participants", "blinding_assessors", "attrition"]
Finding = Literal["between_groups", "stated", "uncontrolled", "association", "subgroup"]
"""What kind of result a passage reports. A subgroup's result never sets a study's stance."""
Trust = Literal["proposed", "accepted", "confirmed"]
"""How far a result is trusted: offered to a person only, sure enough to be pooled, or a person's or a registry's."""


@dataclass(frozen=True)
class Fact:
    """A named value, and the offsets in the document's text that it was read or worked out from."""

    name: str
    value: bool | int | float | str
    start: int
    end: int


@dataclass(frozen=True)
class EffectQuestion:
    """The names of an intervention, an outcome and a comparator, which a sheet is asked about."""

    intervention: str
    outcome: str
    comparator: str | None = None


@dataclass(frozen=True)
class Result:
    """What one study found for one comparison and one outcome."""

    intervention: str
    comparator: str | None
    outcome: str
    direction: Direction | None
    """None where a table gives figures but nothing shows whether they differ."""
    finding: Finding
    start: int
    end: int
    """The sentence or table row that states it."""
    confidence: float = 1.0
    """The probability that it was read correctly."""
    numbers: tuple[Fact, ...] = ()
    """Each is named as a field of `StudyFacts`, with the span of the figure that it was read or worked out from."""
    time_point: str | None = None
    population: str | None = None
    primary: bool = False
    id: str = ""
    """Made from the span and the names as first read. `replace` keeps it, so a corrected result keeps its id."""
    excluded: bool = False
    """A person ruled it out. It is kept so that the same finding is not read again."""
    corrected_by: str | None = None
    """Who corrected, added or excluded it. Their result outranks any that a reader gives."""
    entry: str | None = None
    """The id of the sheet's entry that its numbers are worked out from."""
    arms: tuple[str, str] | None = None
    """The ids of its intervention's arm and its comparator's."""
    conversions: tuple[str, ...] = ()
    """How its numbers follow from those that are printed, as in "SD from the SE and 40 people"."""
    doubt: str | None = None
    """Why it is only proposed."""
    corrected: tuple[str, ...] = ()
    """The names of the parts and numbers that a person set on it."""
    confirmed_for: tuple[EffectQuestion, ...] = ()
    """The questions, in other words than the paper's, that a person said it answers."""
    registered: bool = False
    """Its numbers are a registry's data, which no model read."""

    def __post_init__(self) -> None:
        if not self.id:
            names = (normalise(name or "") for name in (self.intervention, self.comparator, self.outcome))
            object.__setattr__(self, "id", digest(self.start, self.end, *names)[:12])

    @property
    def state(self) -> Trust:
        if self.corrected_by or (self.registered and not self.doubt):
            return "confirmed"
        return "proposed" if self.doubt else "accepted"

    @property
    def facts(self) -> StudyFacts:
        return StudyFacts(**{fact.name: fact.value for fact in self.numbers})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Arm:
    """One group of a trial. The span is where it is named."""

    name: str
    names: tuple[str, ...]
    """Everything that the paper calls it: in tables, in the text and by abbreviation."""
    size: int | None
    control: bool
    start: int
    end: int
    size_span: tuple[int, int] | None = None
    id: str = ""
    """A letter, in the order in which the paper lists its arms."""
    received: str = ""
    """The paper's words on what it was given."""
    corrected: tuple[str, ...] = ()
    """The names of the parts that a person set."""
    probability: float = 1.0
    """The probability that it is one of the trial's arms, and not a stratum or a stray name."""
    name_probabilities: tuple[tuple[str, float], ...] = ()
    """The probability that each name is this arm's and no other's. A name that is not listed is certain."""
    size_probability: float = 1.0
    """The probability that its size is right, to within a tenth."""
    telling: float = 1.0
    """The probability that its name says what it received, as "programme" or the disease does not."""


@dataclass(frozen=True)
class BiasRating:
    """The risk of bias in one domain. One that is `unclear` because the paper is silent has no span."""

    domain: BiasDomain
    risk: Literal["low", "high", "unclear"]
    start: int | None = None
    end: int | None = None


@dataclass(frozen=True)
class Relation:
    """Two things that one sentence relates, such as a microbe and a disease. It need not be the paper's own finding."""

    subject: str
    predicate: str
    object: str
    start: int
    end: int
    confidence: float = 1.0
    negated: bool = False
    hedged: bool = False
    """It is put as an aim or a possibility."""
    subject_type: str | None = None
    object_type: str | None = None


@dataclass(frozen=True)
class Dropped:
    """A result or a number that a reader gave up, and why. One that was not found in the document has no span."""

    reason: str
    start: int | None = None
    end: int | None = None
