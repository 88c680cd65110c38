"""Which claim took another's place when a watched edge's dates or amounts changed, or its nodes' ids did."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from edgeproof.graph import values
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Runner
from edgeproof.graph.records.claims import Assessment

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


def take_over(graph: Runner, later: Mapping[str, str], earlier_ids: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Give new claims the verdicts of deleted ones, whose ids then lead to them. Return the pairs so joined.

    `later` has each new claim's id by the deleted one's, and `earlier_ids` the claims that came before that one.
    """
    pairs = [{"earlier": old, "later": new, "earlier_ids": earlier_ids[old] or None} for old, new in later.items()]
    rows = graph.write("claims/successions/take_over", pairs=pairs, shown=[one.name for one in fields(Assessment)])
    done = {row["earlier"]: row["later"] for row in rows}
    values.put_many(graph, {_PREFIX + old: [new, False] for old, new in done.items() if old != new})
    return done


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
