"""Protocols: their screening, their grid of studies by outcomes, and their findings."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from edgeproof.client.models.base import EffectConclusion, Grade, Model, Text
from edgeproof.client.models.jobs import Job
from edgeproof.client.models.rankings import AbsoluteEffect, Domain, Effect, Subgroup
from edgeproof.client.models.readings import PrintedTable, Quoted, StudyResult, arms_in_words
from edgeproof.core.protocols.protocol import Protocol as Protocol

CellState = Literal["confirmed", "accepted", "proposed", "missing"]
Only = Literal["confirmed", "low_risk"]


class SavedProtocol(Model):
    """One version of a protocol."""

    name: str
    version: int = Field(description="Counted from 1.")
    protocol: Protocol
    who: str
    at: datetime
    changes: list[str] = Field([], description="How it differs from the version before.")


class ProtocolRun(Model):
    """A protocol as it was saved, and the job that screens the documents, reads them and judges its claims."""

    saved: SavedProtocol
    job: Job


class Screened(Quoted):
    """Whether a document is in a review, and why."""

    document: str
    included: bool
    reason: str
    criterion: str | None = Field(None, description="The criterion that excludes it, as the flow diagram groups them.")
    flagged: bool = Field(False, description="It is included because it could not be ruled out. Check it.")
    study: str = Field(description="The same for all reports of one study: the document that stands for it.")
    study_name: str = Field(description="The first author and year, where those are known.")
    title: str | None = None
    document_key: str
    decided_by: str | None = Field(None, description="The person who overruled or confirmed the screening.")
    automatic: str | None = Field(None, description="Under a person's decision, what the screening had said.")
    version: str = Field("none", description="Send it as `replaces` with a decision.")


class ScreeningDecision(Model):
    """A person's decision on a document."""

    document: Text
    included: bool
    reason: Text
    same_as: Text | None = Field(None, description="Another report of the same study, or itself to part it from any.")
    replaces: Text | None = Field(None, description="The `version` that you saw. If another stands, 409.")


class Flow(Model):
    """The counts of a PRISMA flow diagram."""

    documents: int = Field(description="All that are stored.")
    waiting: int = Field(description="Not yet screened.")
    screened: int
    excluded: dict[str, int] = Field(description="By criterion.")
    reports: int = Field(description="Included documents.")
    studies: int = Field(description="Included studies. Several reports of one count once.")
    flagged: int
    decided_by_people: int
    with_results: dict[str, int] = Field(description="By outcome, the studies with an accepted or confirmed result.")


class ArmNumbers(Model):
    """Two arms' numbers. Several doses against one control are combined, as they are pooled."""

    intervention_events: int | None = None
    intervention_total: int | None = None
    comparator_events: int | None = None
    comparator_total: int | None = None
    intervention_mean: float | None = None
    intervention_sd: float | None = None
    comparator_mean: float | None = None
    comparator_sd: float | None = None
    measure: str | None = Field(
        None, description="With `estimate` and its interval, the effect that the paper reports."
    )
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    unit: str | None = None
    change: bool | None = Field(None, description="The means are changes from baseline.")
    direction: Literal["increases", "decreases", "has_no_effect_on"] | None = None

    def __str__(self) -> str:
        """Write them as a review does: "12/50 vs 20/48", or "3.1 (0.4), n=50 vs ...". Without any, the direction."""
        parts = [arms_in_words(self), None, self.unit, "change" if self.change else None]
        if self.estimate is not None:
            interval = "" if None in (self.ci_low, self.ci_high) else f" ({self.ci_low:g} to {self.ci_high:g})"
            parts[1] = f"{self.measure} {self.estimate:g}{interval}"
        return ", ".join(filter(None, parts)) or (self.direction or "").replace("_", " ")


class Candidate(ArmNumbers):
    """What a paper prints that may answer a cell."""

    id: str
    measured: str = Field(description="The outcome, as the paper names it.")
    time_point: str | None = None
    intervention: str
    comparator: str | None = None
    quote: str = ""
    confidence: float = 1.0
    doubt: str | None = None

    @property
    def offered(self) -> str:
        """What it measured and when, with its numbers."""
        return f"{self.measured}{f', {self.time_point}' if self.time_point else ''}: {self}"


class SecondReader(Model):
    agent: str
    agrees: bool | None = Field(None, description="With our reader. Null if the two may be one result in two forms.")


class GridCell(ArmNumbers):
    """One study and one outcome. The numbers are those that count, or of a proposed cell, the likeliest."""

    document: str = Field(description="Of the study's reports, the one that answers best.")
    outcome: str
    state: CellState
    study: str
    study_name: str
    note: str | None = Field(None, description="Why it is only proposed, or missing.")
    decided_by: str | None = Field(None, description="Who confirmed it, or said that the paper does not report it.")
    open: bool = Field(description="No person has decided it.")
    impact: float = Field(
        0.0, description="In the order of impact, how far it could change the conclusion. From 1, alone."
    )
    version: str = Field("none", description="Send it as `replaces` with an answer.")
    second_reader: SecondReader | None = None
    candidates: list[Candidate] = Field([], description="Up to three. The first is the one whose numbers are shown.")


class OpenCell(Model):
    """A cell with all that is needed to decide it."""

    cell: GridCell
    title: str | None = None
    document_key: str
    reports: list[str] = Field(description="All the included documents of its study.")
    results: list[list[StudyResult]] = Field(description="For each candidate, its results, with each figure's place.")
    tables: list[PrintedTable] = Field(description="All the paper's tables.")


class Place(Model):
    """A cell of one of a paper's tables. All three count from 0."""

    table: int = Field(ge=0)
    row: int = Field(ge=0)
    column: int = Field(ge=0)


class CellAnswer(Model):
    """A person's answer to a cell: a candidate, cells of a table, typed numbers, or that it is not reported."""

    document: Text
    outcome: Text
    candidate: Text | None = Field(None, description="A candidate's id, or its place from 1 to 3.")
    intervention_cells: list[Place] = Field([], max_length=3, description="The arm's figure, then any SD, then size.")
    comparator_cells: list[Place] = Field([], max_length=3)
    other_doses: list[Place] = Field([], max_length=20, description="A figure for each arm to join the intervention's.")
    values: dict[Text, bool | int | float | Text | None] = Field(
        {}, max_length=50, description="Numbers or a direction, as a correction takes them. They outrank the rest."
    )
    quote: Text | None = Field(None, description="For typed numbers, the paper's words that show them.")
    not_reported: bool = False
    reopen: bool = Field(False, description="Take back the decision that stands.")
    replaces: Text | None = Field(None, description="The `version` that you saw. If another stands, 409.")
    overrule: bool = Field(False, description="Replace another person's answer. Otherwise that is a 409.")


class Answered(Model):
    """A cell after an answer, and the job that brings the claims up to date."""

    cell: GridCell
    job: Job


class Applied(Model):
    """What became of one changed row of a spreadsheet."""

    row: int
    document: str
    outcome: str
    status: Literal["applied", "unchanged", "conflict", "rejected"]
    reason: str = ""


class AppliedGrid(Model):
    rows: list[Applied]
    jobs: list[str] = Field(description="Those that bring the claims up to date.")


class DomainJudgement(Model):
    """A reviewer's own rating of one of GRADE's domains for an outcome."""

    outcome: Text
    domain: Literal["risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias"]
    rating: Literal["not serious", "serious", "very serious"] | None = Field(description="Null takes it back.")
    reason: Text = ""


class Analysis(Model):
    """The finding on some of an outcome's studies."""

    analysis: Literal["confirmed only", "low risk of bias only", "leaving one out"]
    without: str | None = Field(None, description="The study that is left out.")
    studies: int
    effect_conclusion: EffectConclusion | None
    effect: Effect | None
    differs: bool = Field(description="Its conclusion is not that of all the studies.")


class Subgrouped(Model):
    name: str
    groups: list[Subgroup]
    p_value: float | None = Field(None, description="Of the test for a difference between the groups.")


class ProtocolFinding(Model):
    """A row of a protocol's summary of findings."""

    outcome: str
    time: str | None = None
    effect_conclusion: EffectConclusion | None = Field(description="Null if no result counts.")
    effect: Effect | None = None
    effect_confirmed: float | None = None
    absolute: AbsoluteEffect | None = None
    studies: int = Field(description="Those whose result counts.")
    participants: int | None = None
    cells: dict[str, int] = Field(description="The number in each state.")
    domains: list[Domain] = []
    evidence_grade: Grade | None = Field(None, description="Null while the claim is being judged.")
    evidence_score: float | None = None
    summary: str | None = None
    claim_id: str
    pending: bool = Field(False, description="The claim is being judged. All but the grade and score is up to date.")
    notes: list[str] = []


class Sensitivity(Model):
    """How an outcome's finding depends on which studies count."""

    outcome: str
    analyses: list[Analysis]
    subgroups: list[Subgrouped]
