"""Claims, their verdicts and their provenance."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from edgeproof.client.models.base import EffectConclusion, Gate, Grade, Label, Model, Policy, Stance, State
from edgeproof.client.models.jobs import Rejection, Usage


class Evidence(Model):
    """`text` is the document's text from `start` to `end`, counted in code points."""

    document: str
    document_key: str = Field("", description="The version that was read. Empty for a row's own passage.")
    start: int
    end: int
    text: str
    stance: Stance


class Judgement(Model):
    judge: str
    stance: Stance | None = Field(description="None if the judge failed.")
    reason: str
    probability: float | None = None
    usage: Usage


class Triple(Model):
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
    verdict_base_rate: float | None = Field(None, description="The share of true claims that the probability assumes.")
    source_says: str | None = Field(None, description="What the claim's own sentence does with it, such as `states`.")
    effect_conclusion: EffectConclusion | None = Field(None, description="What the studies show, whatever is claimed.")
    effect_confirmed: float | None = Field(None, description="The share of their weight that no model had to read.")
    error: str | None = None


class Claim(Judged):
    sentence: str | None = Field(None, description="The sentence that is judged, if the claim came as one.")
    verdict_at: datetime | None = None
    evidence_passages: list[str] = []
    evidence_sources: list[str] = []
    evidence_stances: list[Stance] = []
    evidence_studies: int | None = None
    evidence_score: float | None = None
    evidence_grade: Grade | None = None
    evidence_basis: Literal["studies", "sources", "none"] | None = None
    evidence_model: str | None = None
    evidence_uncertainty: float | None = Field(None, description="One standard deviation of the score.")
    evidence_participants: int | None = None
    effect_measure: str | None = None
    effect_estimate: float | None = None
    effect_ci_low: float | None = None
    effect_ci_high: float | None = None
    effect_unit: str | None = None
    effect_i2: float | None = None
    gate: Gate | None = Field(None, description="Set while the claim is kept from being an edge.")
    properties: dict[str, str] = Field(
        {}, description="A watched edge's properties that are judged, or its `analysis`."
    )


class Result(Judged):
    """The verdict on one row."""

    id: str | None = None
    file: str
    line: int
    evidence: list[Evidence] = []
    judgements: list[Judgement] = []
    attributes: dict[str, Any] = Field({}, description="The row's other columns.")
    position: str = Field(description="Pass the last one as `after` to get the next page.")


class Attestation(Model):
    origin: Literal["row", "edge", "extraction", "judge"]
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
    document_key: str | None = None
    reader: str | None = None
    mention: str | None = None
    pass_name: str | None = None
    model: str | None = None
    prompt_version: str | None = None
    tokens: int | None = None
    standing: Literal["own", "hedged", "cited"] | None = None
    result: str | None = Field(None, description="The id of the paper's result that it was made from.")
    proposed: bool = Field(False, description="It counts for nothing until a person confirms it.")


class Decision(Model):
    """A review, an annotation or a finding of an audit."""

    id: str
    kind: Literal["review", "annotation", "audit"]
    target: str
    value: dict[str, Any]
    who: str
    at: datetime
    undone_by: str | None = None


class PastVerdict(Model):
    at: datetime
    verdict: Label
    verdict_probability: float
    verdict_reason: str
    verdict_method: str
    evidence_score: float
    documents: list[str]
    judgements: list[Judgement]
    cause: str | None = Field(None, description="What made it replace the verdict before. Earlier versions kept none.")
    job: str | None = None


class Provenance(Claim):
    attestations: list[Attestation]
    history: list[PastVerdict]
    reviews: list[Decision] = Field([], description="The newest first.")
    earlier_reviews: list[Decision] = Field(
        [], description="Reviews of a watched edge before its dates or amounts changed. They are not in force."
    )


class Write(Model):
    rows: list[dict[str, Any]] = Field(max_length=1000, description="Triple rows.")
    policy: Policy = "annotate"
    accept: list[Label] = Field(["supported"], description="The verdicts that pass the gate.")
    wait: float = Field(0, ge=0, le=120, description="Seconds to wait for the verdicts.")


class Written(Model):
    job: str
    claims: list[Claim] = Field(description="One for each row that was not rejected, in order.")
    rejections: list[Rejection]
