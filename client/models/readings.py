"""What was read from a paper: its results, arms and risk of bias. And people's corrections of that."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from edgeproof.client.models.base import Model, Text
from edgeproof.client.models.jobs import Budget, Job
from edgeproof.client.models.rankings import Effect


class ReadRequest(Model):
    """Which documents to read, and with what."""

    documents: list[Text] = Field(min_length=1, max_length=100_000, description="The names of stored documents.")
    model: Text | None = Field(
        None, description="One of EDGEPROOF_LLM, or `local`. By default the local reader reads what is unread."
    )
    budget: Budget = Field(default_factory=Budget)


class Quoted(Model):
    """Something with the span of the document that shows it. A table's row is quoted after its headers."""

    quote: str | None = None
    start: int | None = None
    end: int | None = None


class Number(Quoted):
    """One number of a result, with the figure that it was read or worked out from. A person's has no figure."""

    name: str
    value: int | float | str


class StudyResult(Quoted):
    """What one study found for one comparison and one outcome."""

    id: str
    document: str
    document_key: str
    intervention: str
    comparator: str | None = None
    outcome: str
    direction: Literal["increases", "decreases", "has_no_effect_on"] | None = None
    effect: Effect | None = None
    intervention_events: int | None = None
    intervention_total: int | None = None
    comparator_events: int | None = None
    comparator_total: int | None = None
    intervention_mean: float | None = None
    intervention_sd: float | None = None
    comparator_mean: float | None = None
    comparator_sd: float | None = None
    p_value: float | None = None
    unit: str | None = None
    time_point: str | None = None
    population: str | None = None
    primary: bool = False
    finding: str = Field(description="between_groups, stated, uncontrolled, association or subgroup.")
    confidence: float = Field(description="The probability that it was read correctly.")
    numbers: list[Number] = []
    excluded: bool = False
    corrected_by: str | None = None


class Arm(Model):
    """One group of a trial."""

    document: str
    name: str
    names: list[str]
    size: int | None = None
    control: bool


class BiasRating(Quoted):
    """The risk of bias in one domain. One that is unclear because the paper is silent has no quote."""

    document: str
    domain: str
    risk: Literal["low", "high", "unclear"]
    corrected_by: str | None = None


class Dropped(Quoted):
    """A result or a number that the reader gave up, and why."""

    document: str
    reason: str


class Correction(Model):
    """A person's change to what was read from a paper."""

    document: Text
    action: Literal["edit", "add", "exclude", "arm", "study"]
    result: Text | None = Field(None, description="For `edit` and `exclude`, the result's id.")
    arm: Text | None = Field(None, description="For `arm`, any of the arm's names.")
    values: dict[Text, bool | int | float | Text | None] = Field(
        {}, max_length=50, description="New values by name, as a row would give them. Null removes one."
    )
    quote: Text | None = Field(None, description="The paper's words that show it. `add` needs this or a span.")
    start: int | None = None
    end: int | None = None


class PastCorrection(Model):
    """A correction, with who made it and when. Its id is a decision's, which `undo` takes."""

    id: str
    document: str
    action: str
    result: str | None = None
    arm: str | None = None
    values: dict[str, Any] = Field(description="With those that followed from the ones given.")
    who: str
    at: datetime
    undone_by: str | None = None


class Reading(Model):
    """All that was read from one document, as people have corrected it."""

    document: str
    document_key: str
    title: str | None = None
    study: str = Field(description="Its first author and year, where those are known.")
    reader: str | None = Field(description="The reader and its version. Null if it has not been read.")
    facts: dict[str, Any] = Field(description="Of the whole study, with its overall `risk_of_bias`.")
    retracted: bool = False
    results: list[StudyResult]
    arms: list[Arm]
    bias: list[BiasRating]
    dropped: list[Dropped]
    corrections: list[PastCorrection]


class Corrected(Model):
    """A correction, the reading that follows from it, and the job that judges its claims again."""

    correction: PastCorrection
    reading: Reading
    job: Job
    notes: list[str] = []
    """What else may need correcting."""
