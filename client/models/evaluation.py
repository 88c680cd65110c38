"""Reviews, scores against a reference, and audits."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from edgeproof.client.models.base import Grade, Label, Model, Text
from edgeproof.client.models.claims import Claim, Decision

Category = Literal[
    "reference_gap", "noise_entity", "vague", "over_decomposition", "out_of_scope", "duplicate", "ambiguous",
    "extraction_error",
]  # fmt: skip
Matching = Literal["strict", "semantic", "panel", "text2kgbench"]
Level = Literal["pair", "triple"]


class Review(Model):
    """A person's verdict on a claim."""

    verdict: Label
    note: Text = ""
    grade: Grade | None = Field(None, description="How certain the evidence is. Used only by `train`.")


class Queued(Claim):
    """A claim that waits for review, with the two reasons for its place in the queue."""

    doubt: float
    consequence: float


class Neighbourhood(Model):
    """The claims that share an entity with a given one."""

    claims: list[Claim]
    more: bool


class Sample(Model):
    """The share of claims that are true, estimated from reviews of a random sample."""

    id: str
    margin: float
    population: int
    reviewed: int
    true: int
    undecided: int = Field(description="Left out: the reviewer was unsure, or found it unverified or conflicting.")
    estimate: float | None
    low: float
    high: float
    done: bool
    next: Claim | None = None
    who: str | None = Field(None, description="Who drew it. Not known of the oldest samples, nor is `at`.")
    at: datetime | None = None


class ErrorRate(Model):
    """The share of wrong verdicts in one kind of claim, with its 95% interval."""

    by: Literal["predicate", "topic", "connections"]
    value: str
    judged: int
    wrong: int
    rate: float
    low: float
    high: float


class ErrorCluster(Model):
    """Wrong verdicts whose reasons are alike."""

    words: list[str]
    size: int
    example: str
    claim_ids: list[str]


class Errors(Model):
    clusters: list[ErrorCluster]
    rates: list[ErrorRate]


class Item(Model):
    """A triple of a run or a reference. It matches only within its document, if it names one."""

    subject: str
    predicate: str
    object: str
    negated: bool = False
    document: str | None = None
    passage: str | None = None
    subject_id: str | None = None
    object_id: str | None = None


class Reference(Model):
    """One version of a set of triples that runs are scored against."""

    name: str
    version: int
    triples: int
    synonyms: int
    note: str
    who: str
    at: datetime
    unchanged: bool = Field(False, description="In the answer to making a version: it existed, so none was made.")


class Figure(Model):
    """Precision, recall and F1 under one way of matching and counting."""

    regime: str = Field(description="All that the figures depend on. Only equal regimes can be compared.")
    level: Level
    counting: Literal["one-to-one", "any-match", "per sentence"]
    upper_bound: bool
    precision: float
    recall: float
    f1: float
    extracted: int
    reference: int


class Missed(Item):
    """A triple of the reference that the run did not find."""

    claim_id: str | None = Field(None, description="A stored claim whose grade lacks this attestation.")
    evidence_grade: Grade | None = None


class Scoring(Model):
    """One run, scored against one version of a reference."""

    id: str
    run: str
    reference: str
    reference_version: int
    matching: Matching
    figures: list[Figure]
    agreement: float | None = Field(None, description="Of the panel's votes, the share that were unanimous.")
    model: str | None = None
    passes: list[str] = []
    malformed_rate: float | None = None
    tokens: int | None = None
    cost: float | None = None
    at: datetime


class Finding(Model):
    """A person's decision on what a false positive really is. A reference gap may join the reference."""

    category: Category
    status: Literal["confirmed", "rejected", "referred"] = "confirmed"
    synonyms: dict[Text, Text] = Field({}, description="Its names that mean names of the reference.")
    noise: list[Text] = Field([], description="For a noise entity: the names at fault.")
    note: Text = ""


class FalsePositive(Item):
    """A triple of the run that the reference lacks."""

    number: int
    suggested: Category
    why: str
    noise: list[str] = []
    finding: Finding | None = None
    decisions: list[Decision] = Field([], description="The oldest first. The last that is not undone stands.")


class Share(Model):
    """How many false positives have one cause, and what to fix."""

    category: Category
    count: int
    decided: int
    fix: str


class Audit(Model):
    """A score's false positives, and their causes."""

    scoring: Scoring
    level: Level
    false_positives: list[FalsePositive]
    summary: list[Share] = Field(description="The largest first. Suggestions stand in for missing decisions.")
    revised: int = Field(description="Decisions that a second pass changed.")
    filtered: list[str] = Field([], description="The names that its findings have put in the noise filter.")
