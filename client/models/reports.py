"""How far a whole graph agrees with its own text."""

from typing import Literal

from pydantic import Field

from edgeproof.client.models.base import Label, Model
from edgeproof.client.models.claims import Triple


class EdgeExample(Triple):
    """An edge that its own text does not state."""

    sentence: str | None = None
    properties: dict[str, str] = Field({}, description="The edge's own properties that were judged with it.")
    verdict: Label
    verdict_reason: str
    quote: str | None = Field(None, description="The passage that shows the error.")
    source: str | None = None
    right_value: str | None = Field(None, description="What the text gives in place of one of its ends.")
    wrong_properties: dict[str, str] = Field({}, description="What the text gives in place of these properties.")


class EdgeError(Model):
    """One kind of error among the edges of a type."""

    source_says: str
    meaning: str
    edges: int
    predicates: dict[str, int] = Field({}, description="The commonest, where the edges have predicates of their own.")
    examples: list[EdgeExample] = Field([], description="The least likely to be true come first.")
    repair: Literal["turn_round", "remove"] | None = None
    repairs: int = Field(0, description="How many of the edges `cypher` would change.")
    cypher: str | None = Field(None, description="For you to read and run. Edgeproof never runs it.")


class EdgeCounts(Model):
    """`edges` is the sum of the other four."""

    edges: int = 0
    stated: int = Field(0, description="Their own text states them.")
    not_stated: int = Field(0, description="Their own text does something else.")
    without_text: int = Field(0, description="They have no text of their own.")
    pending: int = Field(0, description="They have no verdict yet.")


class TypeReport(EdgeCounts):
    """The edges of one relationship type."""

    type: str
    watched: bool = Field(description="False for the edges that Edgeproof made from rows.")
    verdicts: dict[Label, int] = {}
    errors: list[EdgeError] = Field([], description="The commonest first.")
    note: str | None = Field(None, description="Why there is no Cypher, or why the counts may be out of date.")


class Report(EdgeCounts):
    """The counts of all the types that were asked for, and the types with the most errors."""

    types: list[TypeReport] = []
    more: int = Field(0, description="The number of types that are counted but not listed.")
