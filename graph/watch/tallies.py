"""Counting a whole graph's edges by what their own text says of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from edgeproof.core.domain.verdict import Label, Says
from edgeproof.graph.database import Database
from edgeproof.graph.watch.registry import Watch
from edgeproof.graph.watch.user_edges import WatchedType, can_be_quoted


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


def count(graph: Database, types: Sequence[str], examples: int) -> list[Tally]:
    """Return the tallies of these relationship types, or of all if none is named."""
    asked = {"types": list(types), "examples": examples}
    found = {True: graph.read("watch/tallies/watched", **asked)}
    # Ours take a scan of every claim.
    if not types or any(not can_be_quoted(one) or WatchedType(graph, Watch(one)).has_ours() for one in types):
        found[False] = graph.read("watch/tallies/ours", **asked)
    return [Tally(**row, watched=watched) for watched, rows in found.items() for row in rows]
