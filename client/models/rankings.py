"""Rankings, and why a claim has its score."""

import math
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from edgeproof.client.models.base import Design, Model, Stance
from edgeproof.client.models.claims import Claim

Group = Literal["supported", "conflicting", "no effect", "opposite effect", "refuted", "unverified", "pending"]
Sort = Literal["certainty", "effect"]
Grouping = Literal["design", "risk_of_bias", "population", "dose", "duration", "blinding", "year", "form"]
Conclusion = Literal["increases", "decreases", "trivial", "inconclusive", "conflicting", "by_outcome"]


class Effect(Model):
    """One study's effect, or the pooled effect of several, with its 95% interval."""

    measure: str
    estimate: float
    ci_low: float | None = None
    ci_high: float | None = None
    unit: str | None = None
    studies: int = 1
    i2: float | None = None
    tau2: float | None = Field(None, description="The variance between studies. For a ratio, of its logarithm.")
    method: str | None = Field(None, description="How it was pooled, and which interval is given.")
    prediction_low: float | None = None
    prediction_high: float | None = None
    participants: int | None = Field(None, description="Of the studies that it pools, with those that had no events.")

    def __str__(self) -> str:
        """Write it to two figures of the interval's width."""
        low, high = self.ci_low, self.ci_high
        width = abs(self.estimate if low is None or high is None else high - low) or 1
        shown = f".{min(8, max(2 * (self.measure != 'MD'), 1 - math.floor(math.log10(min(width, 1e9)))))}f"
        interval = "" if low is None or high is None else f" ({low:{shown}} to {high:{shown}})"
        inconsistency = f", I² {self.i2:.0f}%" if self.i2 is not None else ""
        name = "" if self.measure == "MD" else f"{self.measure} "
        return f"{name}{self.estimate:{shown}}{f' {self.unit}' if self.unit else ''}{interval}{inconsistency}"


class AbsoluteEffect(Model):
    """The risk among the pooled studies' controls, and the risk that the effect implies with the intervention."""

    control_risk: float
    risk: float
    ci_low: float
    ci_high: float

    def __str__(self) -> str:
        places = 0 if self.control_risk >= 0.01 else 1
        risk, low, high, control = (
            f"{1000 * x:.{places}f}" for x in (self.risk, self.ci_low, self.ci_high, self.control_risk)
        )
        return f"{risk} ({low} to {high}) instead of {control} in 1,000"


class Domain(Model):
    """One of GRADE's five domains."""

    name: Literal["risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias"]
    rating: Literal["not serious", "serious", "very serious", "not assessed"]
    reason: str
    judged_by: str | None = Field(None, description="The reviewer whose own rating this is.")
    automatic: str | None = Field(None, description="The rating that the reviewer's replaces.")


class Ranked(Claim):
    """A row of a summary of findings. With a filter, the verdict and score are those of the studies that pass it."""

    group: Group
    finding: str = Field("", description="The group, or `inconclusive`: the word that every table and plot shows.")
    outcome: str = Field(description="Equal for objects that are one outcome.")
    effect: Effect | None = None
    participants: int | None = None
    populations: list[str] = []
    designs: list[Design] = []
    study_kind: str | None = Field(None, description="The kind of study that counts, such as trial or animal.")
    uncontrolled: bool = Field(False, description="No comparison between groups shows it.")
    conclusion: Conclusion | None = Field(None, description="What the studies show, whatever the claim says.")
    absolute: AbsoluteEffect | None = None
    domains: list[Domain] = []
    lowered_for: list[str] = Field([], description="The kind of study, if weak, and the domains rated serious.")
    summary: str | None = Field(None, description="The finding and its certainty in one sentence.")
    also_named: list[str] = Field([], description="The other names of the subject whose claims this row pools.")
    analysis: str | None = Field(None, description="The comparison and subgroup of the review that it is loaded from.")


class RankedClass(Model):
    """The rows of a ranking whose subjects are of one class, or a row that is in none. A class pools no evidence."""

    name: str = Field(description="Pass it as `within` to open the class. For a single row, its subject.")
    rows: list[Ranked] = Field(description="In the ranking's order. A row may be in several classes.")


class Study(Model):
    source: str
    stance: Stance
    facts: dict[str, Any]
    finding: str | None = None
    control: str | None = None
    passage: str | None = None
    effect: Effect | None = None
    counted_in: str | None = Field(None, description="A meta-analysis that pools it.")
    score_without: float
    confirmed: bool = Field(False, description="Its result is from a person, a row of numbers or a registry.")
    document_key: str | None = Field(None, description="The stored document that its passage is from.")
    name: str | None = Field(None, description="Its first author and year, where they are known.")
    outcome: str | None = Field(None, description="What it measured, if that is narrower than the claim's object.")
    direction: Literal["increases", "decreases", "has_no_effect_on"] | None = None
    participants: int | None = None
    role: Literal["pooled", "direction", "no result", "left out"] | None = None
    note: str | None = Field(None, description="Why it is left out or not pooled, or what was done to pool it.")
    weight: float | None = Field(None, description="Its share of the pooled effect, in percent.")
    effect_without: Effect | None = Field(None, description="The pooled effect of the other studies.")


class Subgroup(Model):
    name: str
    effect: Effect
    participants: int | None = None


class QTest(Model):
    q: float
    freedom: int = Field(description="Its degrees of freedom.")
    p_value: float | None = None

    def __str__(self) -> str:
        return "not testable" if self.p_value is None else f"{self.q:.2f} on {self.freedom} df, p = {self.p_value:.2g}"


class Coefficient(Model):
    estimate: float
    se: float
    ci_low: float
    ci_high: float
    p_value: float


class RegressionPoint(Model):
    study: str
    x: float = Field(description="Its value of the moderator.")
    effect: float = Field(description="For a ratio, its logarithm.")
    weight: float = Field(description="In percent.")


class Regression(Model):
    """A meta-regression of a claim's studies on one moderator. A ratio's coefficients are of its logarithm."""

    moderator: str
    unit: str | None = Field(None, description="The moderator's.")
    scale: str = Field(description="What the coefficients are in, such as `log RR` or `MD in mmol/L`.")
    intercept: Coefficient
    slope: Coefficient = Field(description="The change in the effect for one more of the moderator.")
    test: QTest = Field(description="Of the moderator: metafor's QM.")
    residual: QTest = Field(description="Of the heterogeneity that is left: metafor's QE.")
    tau2: float
    i2: float | None = None
    r2: float | None = Field(None, description="The percentage of the variance between studies that it explains.")
    points: list[RegressionPoint]
    notes: list[str] = Field([], description="Cautions, and the studies that are left out.")


class Downgrade(Model):
    reason: Literal["design", "bias", "imprecision", "inconsistency"]
    points: float = Field(description="How much higher the score would be without this fault.")
    detail: str


class Explanation(Ranked):
    studies: list[Study]
    downgrades: list[Downgrade]
    wald: list[float] | None = Field(None, description="The pooled effect's Wald interval.")
    hartung_knapp: list[float] | None = Field(None, description="Its Hartung-Knapp interval.")
    small_study_p: float | None = Field(
        None, description="Of Egger's test. `domains` has the test that suits the data."
    )
    subgroups: list[Subgroup] = []
    subgroup_p: float | None = Field(None, description="Of the test for a difference between the subgroups.")
    regression: Regression | None = None
    moderators: list[str] = Field([], description="The facts and columns in which the pooled studies differ.")
    note: str = "An automated estimate. It is not a GRADE assessment, nor medical advice."


class ModelCard(Model):
    version: str
    current: bool = False
    fitted_on: str
    created_at: datetime | None = None
    job: str | None = None
    embeddings: bool = False
    figures: dict[str, float] = {}
