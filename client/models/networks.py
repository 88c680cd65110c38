"""The treatments of one outcome, ranked as a network."""

from typing import Any, Literal

from pydantic import Field

from edgeproof.client.models.base import EffectConclusion, Grade, Model
from edgeproof.client.models.rankings import Effect, QTest

NetworkMeasure = Literal["RR", "OR", "RD", "HR", "IRR", "MD", "SMD", "ROM"]
NetworkMethod = Literal["REML", "DL", "fixed"]
NetworkDetail = Literal["league", "splits", "contributions"]
"""The tables of a network that are worked out only when they are asked for."""
NetworkTable = Literal["ranking", "league", "heterogeneity", "splits", "domains", "contributions", "studies"]
Directness = Literal["direct", "indirect", "mixed"]
_DIRECTNESS = "`indirect`: no study compares the two. `direct`: only such studies bear on it. `mixed`: both kinds do."


class NetworkDomain(Model):
    """One of CINeMA's six domains."""

    name: Literal["within_study_bias", "reporting_bias", "indirectness", "imprecision", "heterogeneity", "incoherence"]
    rating: Literal["no concerns", "some concerns", "major concerns", "not assessed"]
    reason: str


class RankedTreatment(Model):
    """One treatment against the reference of its part. The reference has a row too, with no effect on itself."""

    part: int = Field(description="From 1. No study links two parts, so their ranks cannot be compared.")
    rank: int
    subject: str
    predicate: str
    object: str
    comparator: str = Field(description="The reference.")
    effect: Effect
    p_score: float = Field(description="From 0 to 1: how surely it goes further towards the predicate than the rest.")
    evidence: Directness | Literal["reference"] = Field(description=_DIRECTNESS)
    effect_conclusion: EffectConclusion | None = None
    effect_confirmed: float | None = None
    evidence_grade: Grade | None = None
    evidence_score: float | None = None
    evidence_uncertainty: float | None = None
    evidence_studies: int = Field(description="Those with an arm that had it. `effect.studies` counts all behind it.")
    participants: int | None = Field(None, description="Of the arms that had it.")
    lowered_for: list[str] = Field([], description="The domains with some or major concerns.")
    domains: list[NetworkDomain] = []
    claim_id: str | None = Field(None, description="The claim on its direct comparison with the reference, if any.")


class NetworkPart(Model):
    """Treatments that studies connect, with how far those studies disagree."""

    part: int
    reference: str
    treatments: list[str] = Field(description="In the order of their ranks.")
    studies: int
    comparisons: int = Field(description="The pairs of treatments that a study compares.")
    method: str
    tau2: float = Field(description="The variance between studies. For a ratio, of its logarithm.")
    i2: float | None = None
    q: QTest
    q_within: QTest = Field(description="Among studies of the same treatments.")
    q_between: QTest = Field(description="Between designs: whether direct and indirect evidence disagree.")

    def __str__(self) -> str:
        i2 = "" if self.i2 is None else f", I² {self.i2:.0f}%"
        return (
            f"{self.studies:,} {'study' if self.studies == 1 else 'studies'} ({self.method}). τ² {self.tau2:.3g}{i2}. "
            f"Q within designs: {self.q_within}. Q between designs: {self.q_between}."
        )


class Compared(Model):
    part: int
    subject: str
    comparator: str
    effect: Effect = Field(description="The network's estimate.")
    evidence: Directness = Field(description=_DIRECTNESS)


class Split(Compared):
    """A pair that studies compare, with what those studies show beside what the rest of the network does."""

    direct: Effect | None = None
    indirect: Effect | None = None
    direct_share: float
    p_value: float | None = Field(None, description="Of the test for a difference between the two.")


class Contribution(Model):
    """How much of a treatment's estimate against the reference comes from one study."""

    part: int
    subject: str
    comparator: str
    evidence: Directness = Field(description=_DIRECTNESS)
    study: str
    source: str
    share: float


class NetworkStudy(Model):
    """A study in the network, or a result that is left out."""

    study: str
    source: str
    treatments: list[str]
    role: Literal["pooled", "left out"]
    part: int | None = None
    participants: int | None = None
    note: str | None = Field(None, description="Why it is left out, or what was done to pool it.")


class Network(Model):
    """A network meta-analysis. It is worked out when it is asked for, and changes no verdict."""

    outcome: str
    predicate: Literal["increases", "decreases"]
    measure: str
    unit: str | None = None
    rows: list[RankedTreatment]
    parts: list[NetworkPart]
    studies: list[NetworkStudy]
    league: list[Compared] = Field([], description="Every ordered pair, if `detail` asks for it.")
    splits: list[Split] = Field([], description="If `detail` asks for them.")
    contributions: list[Contribution] = Field([], description="If `detail` asks for them.")
    notes: list[str] = Field([], description="What a reader must know: parts, the reference, and what is left out.")

    def table(self, name: NetworkTable) -> list[dict[str, Any]]:
        """Return the rows of one of its tables, as plain values."""
        if name == "domains":
            return [
                row.model_dump(include={"part", "subject", "comparator", "evidence"})
                | {"domain": one.name, "rating": one.rating, "reason": one.reason}
                for row in self.rows
                for one in row.domains
            ]
        return [
            row.model_dump() for row in getattr(self, {"ranking": "rows", "heterogeneity": "parts"}.get(name, name))
        ]
