"""What keeps a protocol's review alive: its searches, its changed conclusions, and an agent's second reading."""

from datetime import datetime

from pydantic import Field

from edgeproof.client.models.base import EffectConclusion, Model, Text
from edgeproof.client.models.protocols import Place
from edgeproof.client.models.rankings import Effect


class Search(Model):
    """One run of a protocol's PubMed search. The counts are null until it has ended well."""

    at: datetime
    query: str
    job: str
    found: int | None = None
    new: int | None = Field(None, description="Of those found, the papers that it added.")


class ConclusionChange(Model):
    """A time at which an outcome came to have another conclusion. A null conclusion is that no result counts."""

    outcome: str
    at: datetime
    previous: EffectConclusion | None
    effect_conclusion: EffectConclusion | None
    previous_effect: Effect | None = None
    effect: Effect | None = None
    cause: str | None = Field(None, description="Who did what, and which studies were gained or lost.")
    job: str | None = None


class SecondReading(Model):
    """An agent's answer to a cell: cells of a table, a quote with its numbers, or that it is not reported."""

    document: Text
    outcome: Text
    agent: str = Field("an agent", min_length=1, max_length=100, description="The name that it is recorded under.")
    intervention_cells: list[Place] = Field([], max_length=3, description="The arm's figure, then any SD, then size.")
    comparator_cells: list[Place] = Field([], max_length=3)
    quote: Text | None = Field(None, description="The paper's exact words.")
    values: dict[Text, bool | int | float | Text] = Field(
        {}, max_length=50, description="The numbers that the quote prints, or a direction. With cells, only totals."
    )
    not_reported: bool = False
