"""What was read from a paper: its results, arms and risk of bias. And people's corrections of that."""

import re
from collections.abc import Iterable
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
    table: int | None = Field(None, description="The table that prints it, as the reading's `tables` number it.")
    row: int | None = None
    column: int | None = None


class Cell(Model):
    """Rows and columns count from 0."""

    row: int
    column: int
    rows: int = 1
    columns: int = 1
    text: str


class PrintedTable(Model):
    """A table that figures were read from."""

    document: str
    table: int = Field(description="Its place among the document's tables, from 0.")
    caption: str
    header_rows: int
    cells: list[Cell]
    notes: str = ""

    @property
    def label(self) -> str:
        """What the paper calls it, such as "Table 2"."""
        found = re.match(r"(?i)table\W*\w+", self.caption)
        return found[0] if found else f"Unlabelled table {self.table + 1}"

    def grid(self, marked: Iterable[Number] = ()) -> list[list[str]]:
        """Return its text by row and column, with the cells of some numbers in guillemets: «12 (24%)»."""
        places = {(one.row, one.column) for one in marked if one.table == self.table}
        text = {(one.row, one.column): one.text for one in self.cells}
        height, width = (max((place[axis] for place in text), default=-1) + 1 for axis in (0, 1))
        rows = [[(y, x) for x in range(width)] for y in range(height)]
        return [[f"«{text[at]}»" if at in places else text.get(at, "") for at in row] for row in rows]


class Measurement(Model):
    """One printed figure: of one arm, or a contrast of two."""

    id: str
    document: str
    entry: str = Field(description="The same for all the figures of one outcome, time and population.")
    outcome: str
    time_point: str | None = None
    population: str | None = None
    stage: Literal["baseline", "final", "change"]
    subgroup: bool = False
    arm: str | None = None
    arm_id: str | None = None
    against: str | None = Field(None, description="For a contrast, the arm that is subtracted or divided by.")
    statistic: str = Field(description="events, mean, median, value, test, or a measure such as HR.")
    unit: str | None = None
    numbers: list[Number]
    repeats: str | None = Field(None, description="The entry that the paper prints again here. Results use that one.")
    doubt: str | None = None
    corrected_by: str | None = None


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
    state: Literal["proposed", "accepted", "confirmed"] = Field("accepted", description="A proposal is not pooled.")
    doubt: str | None = Field(None, description="Why it is only proposed.")
    differs: str | None = Field(
        None, description="How a paper's numbers for it differ from those of its trial's record."
    )
    conversions: list[str] = Field([], description="How its numbers follow from those that are printed.")
    arm_ids: list[str] = Field([], description="Of its intervention and its comparator.")
    measurements: list[str] = Field([], description="The ids of its arms' measurements.")


def arms_in_words(result: Model) -> str:
    """Return a result's arms as a review prints them: "12/50 vs 20/48", or "3.1 (0.4), n=50 vs ..."."""

    def arm(side: str) -> str:
        events, total, mean, sd = (getattr(result, f"{side}_{name}") for name in ("events", "total", "mean", "sd"))
        if events is not None:
            return f"{events}/{total or '?'}"
        return "" if mean is None else f"{mean:g}" + (f" ({sd:.3g})" if sd else "") + (f", n={total}" if total else "")

    return " vs ".join(filter(None, map(arm, ("intervention", "comparator"))))


class Arm(Model):
    """One group of a trial."""

    document: str
    name: str
    names: list[str]
    size: int | None = None
    control: bool
    id: str = ""


class BiasRating(Quoted):
    """The risk of bias in one domain. One that is unclear because the paper is silent has no quote."""

    document: str
    domain: str
    risk: Literal["low", "high", "unclear"]
    corrected_by: str | None = None
    reason: str | None = Field(None, description="That person's.")


class Dropped(Quoted):
    """A result or a number that the reader gave up, and why."""

    document: str
    reason: str


class Correction(Model):
    """A person's change to what was read from a paper."""

    document: Text
    action: Literal["edit", "add", "exclude", "arm", "study", "measurement", "confirm"]
    result: Text | None = Field(None, description="For `edit`, `exclude` and `confirm`, the result's id.")
    arm: Text | None = Field(None, description="For `arm`, the arm's id or any of its names.")
    values: dict[Text, bool | int | float | Text | None] = Field(
        {}, max_length=50, description="New values by name, as a row would give them. Null removes one."
    )
    quote: Text | None = Field(None, description="The paper's words that show it. `add` needs this or a span.")
    start: int | None = None
    end: int | None = None
    measurement: Text | None = Field(None, description="For `measurement`, its id.")
    claim: Text | None = Field(None, description="A claim that the result answers. It is confirmed for that wording.")
    overrule: bool = Field(False, description="Replace a value that another person gave. Otherwise that is a 409.")
    reason: Text | None = Field(None, description="Why. It is shown with a risk of bias that a person rates.")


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
    measurement: str | None = None
    reason: str | None = None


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
    measurements: list[Measurement] = []
    tables: list[PrintedTable] = Field([], description="Those that its numbers were read from.")

    def cells_of(self, numbers: Iterable[Number]) -> str:
        """Return where some numbers are printed, as in "Table 2, row 3, columns 2, 4". Totals are left out."""
        found: dict[str, set[int]] = {}
        for one in numbers:
            table = next((table for table in self.tables if table.table == one.table), None)
            if table and one.row is not None and one.column is not None and not one.name.endswith("total"):
                found.setdefault(f"{table.label}, row {one.row + 1}", set()).add(one.column + 1)
        return "; ".join(
            f"{row}, column{'s' * (len(own) > 1)} {', '.join(map(str, sorted(own)))}" for row, own in found.items()
        )


class Corrected(Model):
    """A correction, the reading that follows from it, and the job that judges its claims again."""

    correction: PastCorrection
    reading: Reading
    job: Job
    notes: list[str] = []
    """What else may need correcting."""
