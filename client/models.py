"""What the API takes and returns."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

Label = Literal["supported", "refuted", "conflicting", "unverified"]
State = Literal["pending", "done", "failed"]
Stance = Literal["supports", "refutes", "neutral"]
Method = Literal["cascade", "local", "direct", "guided", "guided_few_shot", "rag", "consensus"]
Policy = Literal["annotate", "quarantine", "reject"]
Gate = Literal["quarantine", "reject", "quarantined", "rejected"]


class Usage(BaseModel):
    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    seconds: float = Field(0.0, description="Time spent in judges, added up over workers.")


class Budget(BaseModel):
    max_tokens: int | None = Field(None, ge=0, lt=2**62)
    max_cost: float | None = Field(None, ge=0)


class Job(Budget):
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


class Rejection(BaseModel):
    file: str
    line: int | None = None
    reason: str
    content: str = ""


class Evidence(BaseModel):
    """`text` is the document's text from `start` to `end`, counted in code points."""

    document: str
    start: int
    end: int
    text: str
    stance: Stance


class Judgement(BaseModel):
    judge: str
    stance: Stance | None = Field(description="None if the judge failed.")
    reason: str
    probability: float | None = None
    usage: Usage


class Triple(BaseModel):
    claim_id: str
    subject: str
    predicate: str
    object: str
    negated: bool = False
    comparator: str | None = None


class Judged(Triple):
    verdict_state: State
    verdict: Label | None = None
    verdict_probability: float | None = None
    verdict_reason: str | None = None
    verdict_method: str | None = None
    verdict_models: list[str] = []
    error: str | None = None


class Claim(Judged):
    verdict_at: datetime | None = None
    evidence_passages: list[str] = []
    evidence_sources: list[str] = []
    evidence_stances: list[Stance] = []
    evidence_studies: int | None = None
    evidence_score: float | None = None
    evidence_grade: Literal["high", "moderate", "low", "very_low"] | None = None
    evidence_basis: Literal["studies", "sources", "none"] | None = None
    evidence_model: str | None = None
    gate: Gate | None = Field(None, description="Set while the claim is kept from being an edge.")


class Result(Judged):
    """The verdict on one row."""

    id: str | None = None
    file: str
    line: int
    evidence: list[Evidence] = []
    judgements: list[Judgement] = []
    attributes: dict[str, Any] = Field({}, description="The row's other columns.")
    position: str = Field(description="Pass the last one as `after` to get the next page.")


class Attestation(BaseModel):
    origin: Literal["row", "edge", "judge"]
    source: str | None = None
    file: str | None = None
    line: int | None = None
    row_id: str | None = None
    job: str | None = None
    documents: list[str] | None = None
    passage: str | None = None
    start: int | None = None
    end: int | None = None
    stance: Stance | None = None
    judge: str | None = None
    finding: str | None = None
    control: str | None = None
    facts: dict[str, Any] = {}
    attributes: dict[str, Any] = {}
    retracted: bool = False


class PastVerdict(BaseModel):
    at: datetime
    verdict: Label
    verdict_probability: float
    verdict_reason: str
    verdict_method: str
    evidence_score: float
    documents: list[str]
    judgements: list[Judgement]


class Provenance(Claim):
    attestations: list[Attestation]
    history: list[PastVerdict]


class Write(BaseModel):
    rows: list[dict[str, Any]] = Field(max_length=1000, description="Triple rows.")
    policy: Policy = "annotate"
    accept: list[Label] = Field(["supported"], description="The verdicts that pass the gate.")
    wait: float = Field(0, ge=0, le=120, description="Seconds to wait for the verdicts.")


class Written(BaseModel):
    job: str
    claims: list[Claim] = Field(description="One for each row that was not rejected, in order.")
    rejections: list[Rejection]


class DocumentSummary(BaseModel):
    id: str
    key: str
    title: str | None = None
    url: str | None = None
    names: list[str]
    facts: dict[str, Any]


class Document(DocumentSummary):
    text: str


class Query(BaseModel):
    cypher: str | None = None
    name: str | None = None
    parameters: dict[str, Any] = {}
    limit: int = Field(10_000, ge=1, le=100_000)


class Table(BaseModel):
    columns: list[str]
    rows: list[dict[str, Any]]
    truncated: bool


class Event(BaseModel):
    """A claim's verdict changed."""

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


class WatchOptions(BaseModel):
    types: list[str] = Field(min_length=1, description="`*` stands for every type, now and later.")
    names: list[str] = Field(["name", "title", "label", "id"], min_length=1)
    passage: str = "passage"
    source: str = "source"
    timestamp: str | None = None
    prefix: str = ""


class Watch(BaseModel):
    type: str
    active: bool
    edges: int | None = None
    sweep_age: float | None = Field(None, description="Seconds since the last full sweep ended.")
    sweep_seconds: float | None = None
    error: str | None = None


class Preview(BaseModel):
    """What watching a type would do."""

    type: str
    edges: int
    properties: list[str]
    sentences: list[str]


class Failure(BaseModel):
    id: str
    job: str | None = None
    what: str
    error: str


class Calibration(BaseModel):
    method: str
    applied: bool
    labels: int
    intercept: float
    weights: dict[str, float]
    log_loss_before: float
    log_loss_after: float = Field(description="Cross-validated.")


class Status(BaseModel):
    ready: bool
    paused: bool
    claims: int
    documents: int
    workers: dict[str, int]
    waiting: dict[str, int]
    watches: list[Watch]
