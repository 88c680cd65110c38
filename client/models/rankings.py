"""Rankings, and why a claim has its score."""

import math
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from edgeproof.client.models.base import Design, Model, Stance
from edgeproof.client.models.claims import Claim

Group = Literal["supported", "conflicting", "no effect", "opposite effect", "refuted", "unverified", "pending"]


class Effect(Model):
    """With several studies, their random-effects mean."""

    measure: str
    estimate: float
    ci_low: float | None = None
    ci_high: float | None = None
    unit: str | None = None
    studies: int = 1
    i2: float | None = None

    def __str__(self) -> str:
        """To two figures of the interval's width."""
        low, high = self.ci_low, self.ci_high
        width = abs(self.estimate if low is None or high is None else high - low) or 1
        shown = f".{min(8, max(0, 1 - math.floor(math.log10(min(width, 1e9)))))}f"
        interval = "" if low is None or high is None else f" ({low:{shown}} to {high:{shown}})"
        inconsistency = f", I² {self.i2:.0f}%" if self.i2 is not None else ""
        name = "" if self.measure == "MD" else f"{self.measure} "
        return f"{name}{self.estimate:{shown}}{f' {self.unit}' if self.unit else ''}{interval}{inconsistency}"


class Ranked(Claim):
    """With a filter, the verdict and score are those of the studies that pass it."""

    group: Group
    outcome: str = Field(description="Equal for objects that are one outcome.")
    effect: Effect | None = None
    participants: int | None = None
    populations: list[str] = []
    designs: list[Design] = []
    uncontrolled: bool = Field(False, description="No comparison between groups shows it.")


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


class Downgrade(Model):
    reason: Literal["design", "bias", "imprecision", "inconsistency"]
    points: float = Field(description="How much higher the score would be without this fault.")
    detail: str


class Explanation(Ranked):
    studies: list[Study]
    downgrades: list[Downgrade]
    note: str = "An automated estimate. It is not a GRADE assessment, nor medical advice."


class ModelCard(Model):
    version: str
    current: bool = False
    fitted_on: str
    created_at: datetime | None = None
    job: str | None = None
    embeddings: bool = False
    figures: dict[str, float] = {}
