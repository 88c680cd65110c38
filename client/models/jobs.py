"""Jobs, and the state of the project."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from edgeproof.client.models.base import EffectConclusion, Label, Method, Model
from edgeproof.client.models.watches import Watch


class Usage(Model):
    """What a job or a judgement spent on chat models."""

    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    seconds: float = Field(0.0, description="Time spent in judges, added up over workers.")


class Budget(Model):
    """The spending at which a job pauses."""

    max_tokens: int | None = Field(None, ge=0, lt=2**62)
    max_cost: float | None = Field(None, ge=0)


class Job(Budget):
    """The progress of one request's work."""

    id: str
    kind: str
    state: Literal["receiving", "running", "paused", "done", "failed", "cancelled"]
    stored: bool = Field(description="Everything sent is in the graph, and documents can be searched.")
    method: Method | None = None
    rows: int = Field(description="Rows and files received.")
    loaded: int
    rejected: int
    total: int = Field(description="Claims and checks that the job waits for.")
    pending: int
    failed: int
    usage: Usage
    error: str | None = None
    created_at: datetime
    notes: list[str] = Field([], description="What was assumed about rows and files that loaded. They are no errors.")
    who: str | None = Field(None, description="Who sent it.")
    inputs: list[str] = Field([], description="The first 20 of the files, documents or sources that it was given.")
    description: str = Field("", description="Who did what, in a sentence.")
    next_job: str | None = Field(None, description="With `read`, the job that reads the documents, once `stored`.")


SameFile = Literal["match", "replace", "keep"]
"""What becomes of the rows of an earlier file of the same name. `match` replaces them if it is the same table."""
SameName = Literal["replace", "keep", "ask"]


class Rejection(Model):
    """A row or file that was not loaded, and why."""

    file: str
    line: int | None = None
    reason: str
    content: str = ""
    namesake: str | None = Field(None, description="The key of the stored document that has this file's name.")


class Failure(Model):
    """Work that was given up on, and why."""

    id: str
    job: str | None = None
    what: str
    error: str


class Calibration(Model):
    """A refit of one method's probabilities, and whether it was put to use."""

    method: str
    applied: bool
    labels: int
    intercept: float
    weights: dict[str, float]
    log_loss_before: float
    log_loss_after: float = Field(description="Cross-validated.")


class Event(Model):
    """A claim's verdict changed, or a protocol's conclusion on an outcome."""

    event: int
    at: datetime
    claim_id: str
    subject: str
    predicate: str
    object: str
    previous: Label | None = None
    verdict: Label
    verdict_probability: float
    verdict_reason: str
    evidence_score: float
    cause: str | None = Field(None, description="What made the verdict change.")
    protocol: str | None = Field(None, description="The protocol whose finding the claim is. `object` is the outcome.")
    effect_conclusion: EffectConclusion | None = None
    previous_conclusion: EffectConclusion | None = None


class Doing(Model):
    """Work that a process has in hand, and since when."""

    what: str
    seconds: float


class Process(Model):
    """A worker or a sweeper, as it last described itself."""

    role: str
    name: str = Field(description="Its machine and process id.")
    alive: bool
    silent_seconds: float
    doing: list[Doing]


class Status(Model):
    """The project's counts, workers and queue."""

    ready: bool = Field(description="Every kind of worker is running, and no lane or watcher has stalled.")
    paused: bool
    claims: int
    documents: int
    workers: dict[str, int]
    waiting: dict[str, int]
    watches: list[Watch]
    upgrade: str | None = Field(None, description="Says so while a job judges an earlier version's verdicts again.")
    problems: list[str] = Field([], description="Why it is not ready.")
    oldest_claim_seconds: float = Field(0, description="How long the oldest claim has waited for its verdict.")
    processes: list[Process] = []
    look_age: float | None = Field(None, description="Seconds since the watcher last looked for new edges.")


class Query(Model):
    """Cypher, or the name of a named query, with its parameters."""

    cypher: str | None = None
    name: str | None = None
    parameters: dict[str, Any] = {}
    limit: int = Field(10_000, ge=1, le=100_000)


class Table(Model):
    """The rows that a query returned."""

    columns: list[str]
    rows: list[dict[str, Any]]
    truncated: bool


Role = Literal["read", "review", "write", "admin"]


class Caller(Model):
    """Who holds a key, and what it allows."""

    name: str = Field(min_length=1, max_length=100)
    role: Role


class Key(Caller):
    """An API key."""

    id: str
    created_at: datetime
    revoked: bool = False
    secret: str | None = Field(None, description="Shown once, when the key is made.")
