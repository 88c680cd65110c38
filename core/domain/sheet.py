"""A sheet: a document's arms and all that it prints about them. Nothing else is read from it for an effect."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from edgeproof.core.domain.measure import Measure
from edgeproof.core.domain.result import Arm, BiasRating, Dropped, Fact, Relation, Result

Stage = Literal["baseline", "final", "change"]
Statistic = Literal["events", "mean", "median", "value", "test"] | Measure


@dataclass(frozen=True)
class Measurement:
    """One printed figure: of one arm, or a contrast of two.

    Its numbers are as printed, and named by its statistic:

    - `events`: `events` or `percent`
    - `mean`: `mean`, with `sd`, `se`, or `ci_low` and `ci_high`, and `level` if that is not 95
    - `median`: `median`
    - `value`: a registry's `value` of another kind, such as a rate. A geometric mean has its `log_se`
    - a measure such as `HR`: `estimate`, with `ci_low` and `ci_high`, and `level` if that is not 95
    - `test`: `significant`, with `p_value` if that is exact

    An arm's figure has a `total` if the paper prints one for it. Otherwise the arm's size is its total.
    """

    id: str
    statistic: Statistic
    numbers: tuple[Fact, ...]
    arm: str | None = None
    """None for a contrast or a test that does not say which arms it compares."""
    against: str | None = None
    """For a contrast, the arm that is subtracted or divided by."""
    cell: tuple[int, int] | None = None
    """Its row and column, if it is in a table."""
    confidence: float = 1.0
    """The probability that its arm and statistic are labelled rightly."""
    corrected_by: str | None = None

    @property
    def is_of_one_arm(self) -> bool:
        return self.statistic in ("events", "mean", "median", "value")

    def number(self, name: str) -> Fact | None:
        return next((fact for fact in self.numbers if fact.name == name), None)


@dataclass(frozen=True)
class Entry:
    """The measurements of one outcome, at one time and in one population, as one table or sentence prints them."""

    id: str
    outcome: str
    measurements: tuple[Measurement, ...]
    start: int
    end: int
    """Its row or rows, or its sentence."""
    stage: Stage = "final"
    time: str | None = None
    days: float | None = None
    """The time as a number, if it is one."""
    population: str | None = None
    """What else its labels say, such as "per protocol" or "women"."""
    subgroup: bool = False
    primary: bool = False
    unit: str | None = None
    table: int | None = None
    """Its table's place among `tables_of` the document. None for a sentence."""
    labels: str = ""
    """All the headings, labels and headers over its figures, as printed."""
    context: str = ""
    """Its table's caption, or its sentence."""
    confidence: float = 1.0
    """The probability that its stage is labelled rightly, and that its figures are those of randomised arms."""
    other_names: tuple[str, ...] = ()
    """What the paper calls the outcome where it prints the same figures again."""
    repeats: str | None = None
    """The id of the entry that it prints again. That one stands for both."""
    confirmations: int = 0
    """How often the paper, or a second reader, gives the same figures for the same arms."""
    contradiction: str | None = None
    """What the paper, or a second reader, says against it. Such an entry is never accepted."""
    harm: Literal["total", "term"] | None = None
    """Set if it is from a registry's tables of adverse events."""

    def of_arm(self, arm: str) -> Measurement | None:
        return next((one for one in self.measurements if one.arm == arm and one.is_of_one_arm), None)


@dataclass(frozen=True)
class Statement:
    """A sentence in which the paper may give a direction in words."""

    text: str
    start: int
    section: str = "other"
    in_abstract: bool = False
    outcomes: tuple[str, ...] = ()
    """Those that the tagger finds in it."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Sheet:
    """All that one reader made of one document."""

    reader: str = ""
    """The reader's name and version."""
    results: tuple[Result, ...] = ()
    """As stored, the directions that it states in words. `with_results` adds the numbers of its entries."""
    arms: tuple[Arm, ...] = ()
    bias: tuple[BiasRating, ...] = ()
    relations: tuple[Relation, ...] = ()
    dropped: tuple[Dropped, ...] = ()
    """What could not be labelled, with the reason."""
    entries: tuple[Entry, ...] = ()
    statements: tuple[Statement, ...] = ()
    opening: str = ""
    """The title, and the sentences that say who was given what."""
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    second: "Sheet | None" = None
    """What a chat model read, as it gave it. It is merged into the rest, and again whenever that is renewed."""
    registered: bool = False
    """It is a registry's record. An entry's `other_names` are then all the names that it surely answers to."""

    def __hash__(self) -> int:
        return hash((self.reader, self.opening, len(self.entries), len(self.results), len(self.statements)))

    def arm(self, arm_id: str) -> Arm:
        return next(arm for arm in self.arms if arm.id == arm_id)

    @cached_property
    def entry_by_id(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.entries}
