"""Which claim took another's place when a watched edge's dates or amounts came to be read differently."""

from collections.abc import Sequence
from dataclasses import dataclass

from edgeproof.graph import values
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Runner

_PREFIX = "succeeded/"


@dataclass(frozen=True)
class Succession:
    earlier: str
    later: str
    edited: bool
    """Whether the edge itself changed. If not, the later claim is only a fuller reading of what it always said."""


def record(graph: Runner, found: Sequence[Succession]) -> None:
    """Store the successions, and have each later claim list all those that came before it."""
    values.put_many(graph, {_PREFIX + one.earlier: [one.later, one.edited] for one in found})
    graph.write("claims/successions/note", pairs=[[one.earlier, one.later] for one in found])


def follow(graph: Runner, start: str) -> list[Succession]:
    """Return, for each claim that is gone and whose id starts so, the claim that now stands in its place."""
    found = []
    for rest, (later, edited) in values.under(graph, _PREFIX + start).items():
        seen = {start + rest}
        while not (stands := lookup.get(graph, [later])) and later not in seen:
            seen.add(later)
            later, again = values.get(graph, _PREFIX + later, [later, False])
            edited = edited or again
        if stands:
            found.append(Succession(start + rest, later, edited))
    return found
