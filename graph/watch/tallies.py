"""Counting a whole graph's edges by what their own text says of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from edgeproof.core.domain.verdict import Label, Says
from edgeproof.graph.database import Runner


@dataclass(frozen=True, kw_only=True)
class Tally:
    """The edges that agree in all but their number."""

    type: str
    watched: bool
    predicate: str
    says: Says | None
    verdict: Label | None
    negated: bool
    edges: int
    least_likely: list[tuple[float, str]]
    """Unless their text states them, the lowest probabilities among them, each with its claim's id."""


def count(graph: Runner, types: Sequence[str], examples: int) -> list[Tally]:
    """Return the tallies of these relationship types, or of all if none is named."""
    found = {
        True: graph.read("watch/tallies/watched", types=list(types), examples=examples),
        False: graph.read("watch/tallies/ours", types=list(types), examples=examples),
    }
    return [Tally(**row, watched=watched) for watched, rows in found.items() for row in rows]
