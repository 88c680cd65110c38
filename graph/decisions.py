"""What people decided, with who and when. The latest decision on a target that is not undone stands."""

import json
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from edgeproof.core.domain.errors import ConflictError, NotFoundError
from edgeproof.core.domain.score import Grade
from edgeproof.core.domain.verdict import Label
from edgeproof.graph._rows import Row, from_row
from edgeproof.graph.database import Runner, Transaction

Kind = Literal["review", "annotation", "audit", "protocol"]
NO_DECISION = "none"
"""What a caller says that it replaces when it saw no decision."""


@dataclass(frozen=True, kw_only=True)
class DecisionRecord:
    """A review of a claim, an annotation of a mention, or a finding of an audit."""

    id: str
    kind: Kind
    target: str
    value: dict[str, Any]
    """What was decided, as the JSON that the caller stored."""
    who: str
    at: datetime
    undone_by: str | None = None


@dataclass(frozen=True, kw_only=True)
class ReviewRecord:
    """A person's standing decision on a claim."""

    who: str
    verdict: Label
    note: str
    grade: Grade | None = None
    judged: Label | None = None
    """What the judges had said, and below, why."""
    judged_reason: str | None = None


def from_node(node: Row) -> DecisionRecord:
    target = node["target"].partition("/")[2]
    return from_row(DecisionRecord, node, target=target, value=json.loads(node["value"]), at=node["at"].to_native())


def lock(transaction: Transaction, kind: Kind) -> None:
    """Hold off other decisions of this kind until the transaction ends."""
    transaction.write("values/lock", name=f"decisions/{kind}")


def record(
    transaction: Transaction,
    kind: Kind,
    target: str,
    value: Mapping[str, object],
    who: str,
    replaces: str | None = None,
) -> DecisionRecord:
    """Store a decision, with the present time, and return it. If it repeats the one that stands, return that one.

    `replaces` is the id of the decision that the person saw, or NO_DECISION. Raises ConflictError if another stands.
    """
    lock(transaction, kind)
    text, last = json.dumps(value), standing(transaction, kind, [target]).get(target)
    if last and (last.who, last.value) == (who, json.loads(text)):
        return last
    if last and replaces not in (None, last.id):
        raise ConflictError(f"{last.who} decided this in the meantime, so nothing was changed. Look at it again.")
    fields = {"id": uuid.uuid4().hex[:16], "kind": kind, "target": f"{kind}/{target}", "who": who, "value": text}
    return from_node(transaction.write("decisions/record", decision=fields)[0]["decision"])


def move(graph: Runner, kind: Kind, targets: Mapping[str, str]) -> None:
    """Make the decisions on each key of `targets` decisions on its value. They keep their ids, authors and times."""
    graph.write("decisions/move", moves=[{"old": f"{kind}/{a}", "new": f"{kind}/{b}"} for a, b in targets.items()])


def share(graph: Runner, kind: Kind, pairs: Iterable[tuple[str, str]]) -> None:
    """Copy the decisions on each pair's first target to its second. Undoing a decision undoes its copies."""
    graph.write("decisions/share", pairs=[{"old": f"{kind}/{a}", "new": f"{kind}/{b}"} for a, b in pairs])


def undo(graph: Runner, decision_id: str, who: str) -> DecisionRecord:
    """Mark a decision as undone, and return it. It stays on record."""
    if not (rows := graph.write("decisions/undo", id=decision_id, who=who)):
        raise NotFoundError(f"There is no decision {decision_id}.")
    return from_node(rows[0]["decision"])


def history(graph: Runner, kind: Kind, prefix: str = "") -> list[DecisionRecord]:
    """Return every decision on the targets that start with `prefix`, the oldest first."""
    return [from_node(row["decision"]) for row in graph.read("decisions/under", prefix=f"{kind}/{prefix}")]


def standing_under(graph: Runner, kind: Kind, prefix: str = "") -> dict[str, DecisionRecord]:
    """Return the decision that stands on each target that starts with `prefix`."""
    return {one.target: one for one in history(graph, kind, prefix) if not one.undone_by}


def standing(graph: Runner, kind: Kind, targets: Iterable[str]) -> dict[str, DecisionRecord]:
    """Return the decision that stands on each of these targets that has one."""
    rows = graph.read("decisions/on", targets=[f"{kind}/{target}" for target in set(targets)])
    return {one.target: one for one in (from_node(row["decision"]) for row in rows)}


def reviews(graph: Runner, claim_ids: Iterable[str] | None = None) -> dict[str, ReviewRecord]:
    """Return the review that stands on each of these claims, or on every claim, by the claim's id."""
    found = standing_under(graph, "review") if claim_ids is None else standing(graph, "review", claim_ids)
    return {id_: from_row(ReviewRecord, one.value, who=one.who) for id_, one in found.items()}
