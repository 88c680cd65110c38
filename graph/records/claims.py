"""A stored claim, and the properties that its edges copy from it."""

import json
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from datetime import datetime
from typing import Literal

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.score import Basis, Grade
from edgeproof.core.domain.verdict import EffectConclusion, Label, Says, Stance
from edgeproof.graph._rows import Row, from_row
from edgeproof.graph.records.work import BatchRecord, CheckRecord, QueuedClaim, VerdictState, batch_from

Gate = Literal["quarantine", "reject", "quarantined", "rejected"]


@dataclass(frozen=True, kw_only=True)
class Assessment:
    """A verdict and its evidence as flat properties. The claim, its edges and its history all store these.

    Each field is stored under its own name. Give a new one the default None, since older claims lack it.
    """

    verdict: Label
    verdict_probability: float
    verdict_reason: str
    verdict_method: str
    verdict_models: list[str]
    evidence_passages: list[str]
    evidence_sources: list[str]
    evidence_stances: list[Stance]
    evidence_studies: int
    evidence_score: float
    evidence_uncertainty: float | None = field(default=None, metadata={"on_edges": False})
    evidence_grade: Grade
    evidence_basis: Basis
    evidence_model: str
    evidence_participants: int | None = None
    effect_measure: str | None = None
    effect_estimate: float | None = None
    effect_ci_low: float | None = None
    effect_ci_high: float | None = None
    effect_unit: str | None = None
    effect_i2: float | None = None
    effect_conclusion: EffectConclusion | None = None
    effect_confirmed: float | None = None
    source_says: Says | None = None
    verdict_base_rate: float | None = field(default=None, metadata={"on_edges": False})


_COPIED = [one for one in fields(Assessment) if one.metadata.get("on_edges", True)]
EDGE_PROPERTIES = (
    "claim_id",
    "verdict_state",
    *(one.name for one in _COPIED if one.name.startswith("verdict")),
    "verdict_at",
    *(one.name for one in _COPIED if not one.name.startswith("verdict")),
)
OPTIONAL_EDGE_PROPERTIES = frozenset(one.name for one in _COPIED if one.default is not MISSING)
"""Those that a judged edge may lack."""


@dataclass(frozen=True, kw_only=True)
class ClaimRecord(QueuedClaim):
    """A claim's node: what it says, its current verdict, and its place in the queue."""

    claim: Claim
    subject_key: str
    object_key: str
    topic: str
    """Shared by the claims that share their evidence."""
    relation: str
    """The predicate's name in the schema."""
    object_terms: str
    watched: bool
    """Whether the user's own edges state it. If so, it has no edge of ours."""
    verdict_state: VerdictState
    revision: int
    assessment: Assessment | None
    """None before the first verdict."""
    verdict_at: datetime | None
    verdict_id: str | None = None
    content: str | None = None
    """A digest of the current verdict, by which a repeat of it is recognised."""
    fingerprint: str | None = None
    """A digest of what the current verdict read, if that was recorded."""
    recheck: bool = False
    """Whether it waits to be judged only if that digest has changed."""
    gate: Gate | None = None
    """Set while the claim is kept from being an edge."""
    accept: Sequence[Label] = ()
    """The verdicts that pass its gate."""
    earlier_ids: Sequence[str] = ()
    """The claims that its watched edges stated before, with other dates or amounts."""

    @property
    def label(self) -> Label | None:
        return self.assessment.verdict if self.assessment else None


Work = ClaimRecord | CheckRecord | BatchRecord


def claim_from(row: Row) -> Claim:
    qualifiers = tuple(map(tuple, json.loads(row["qualifiers"]))) if row.get("qualifiers") else ()
    return from_row(Claim, row, qualifiers=qualifiers)


_REQUIRED = [one.name for one in fields(Assessment) if one.default is MISSING]


def claim_record_from(row: Row) -> ClaimRecord:
    """Return a claim's record. Neo4j lets a read see part of a commit, so half a first verdict counts as pending."""
    is_judged = row.get("verdict") or row.get("verdict_state") == "done"
    if is_judged and any(row.get(name) is None for name in _REQUIRED):
        row = {**row, "verdict": None, "verdict_state": "pending"}
    return from_row(
        ClaimRecord,
        row,
        claim=claim_from(row),
        watched=not row.get("edge_type"),
        assessment=from_row(Assessment, row) if row.get("verdict") else None,
        verdict_at=(at := row.get("verdict_at")) and at.to_native(),
    )


def work_from(row: Row) -> Work:
    if row.get("kind") == "claim":
        return claim_record_from(row)
    return from_row(CheckRecord, row) if row.get("kind") == "check" else batch_from(row)


def edge_properties(record: ClaimRecord) -> Row:
    """Return the properties that every edge of the claim shows, ours and watched ones alike."""
    assessed = vars(record.assessment) if record.assessment else {}
    own = {"claim_id": record.id, "verdict_state": record.verdict_state, "verdict_at": record.verdict_at}
    return {name: assessed.get(name) for name in EDGE_PROPERTIES} | own
