"""Writing the Cypher with which users can turn round or remove their own edges. Nothing here runs it."""

import re
from typing import Literal

from edgeproof.core.domain.verdict import Label, Says
from edgeproof.graph.records.claims import EDGE_PROPERTIES
from edgeproof.graph.watch.registry import Watch
from edgeproof.graph.watch.user_edges import INPUT, WROTE, can_be_quoted, quoted

Repair = Literal["turn_round", "remove"]
REPAIRED: tuple[Label, ...] = ("refuted", "unverified")
"""An edge with another verdict has a source or a reviewer on its side, whatever its own text says."""
_NAMES_ON_A_LINE = 5


def can_be_shown(watch: Watch) -> bool:
    """Return whether a watch's names can stand in a statement that is printed and pasted."""
    return all(name.isprintable() and can_be_quoted(name) for name in (watch.type, watch.prefix + INPUT))


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) else quoted(name)


def cypher(watch: Watch, says: Says, repair: Repair) -> str:
    """Return the statement that repairs the watched edges of which their own text says this.

    It leaves out negated edges, and ours of the same type. A turned edge keeps only the user's properties, so it is
    judged afresh, and a second run does not turn it back.
    """
    type_, ours = _name(watch.type), {name: _name(watch.prefix + name) for name in (*EDGE_PROPERTIES, INPUT, WROTE)}
    lines = [
        f"MATCH (a)-[r:{type_}]->(b)",
        f"WHERE r.{ours['source_says']} = '{says}' AND r.{ours['verdict']} IN {list(REPAIRED)}",
        f"  AND r.{ours[INPUT]} IS NOT NULL AND coalesce(r.negated, false) = false",
    ]
    if repair == "turn_round":
        removed = [f"t.{name}" for name in ours.values()]
        rows = (", ".join(removed[at : at + _NAMES_ON_A_LINE]) for at in range(0, len(removed), _NAMES_ON_A_LINE))
        lines += [f"CREATE (b)-[t:{type_}]->(a)", "SET t = properties(r)", "REMOVE " + ",\n  ".join(rows)]
    return "\n".join([*lines, "DELETE r;"])
