"""The names that audits put in the noise filter. Each is there only while the finding that named it stands."""

from collections.abc import Callable, Sequence
from typing import Any

from edgeproof.graph import decisions, values
from edgeproof.graph.database import Runner, Transaction

ByFinding = dict[str, list[str]]


def _change(transaction: Transaction, how: Callable[[ByFinding], ByFinding]) -> None:
    def changed(known: dict[str, Any]) -> dict[str, Any]:
        return known | {"audited": {target: names for target, names in how(known.get("audited", {})).items() if names}}

    values.change(transaction, "noise", changed, {})


def _named(transaction: Transaction, targets: Sequence[str]) -> ByFinding:
    """Return the noise names of each of these findings that stands confirmed. A sample's "unsure" is no finding."""
    return {
        target: one.value["noise"]
        for target, one in decisions.standing(transaction, "audit", targets).items()
        if one.value.get("category") == "noise_entity" and one.value["status"] == "confirmed"
    }


def add(transaction: Transaction, targets: Sequence[str]) -> None:
    """Filter the names that these findings call noise."""
    _change(transaction, lambda known: known | _named(transaction, targets))


def follow(transaction: Transaction, target: str) -> None:
    """Stop filtering the names that a finding, now undone or revised, no longer calls noise."""
    still = _named(transaction, [target]).get(target, [])
    _change(transaction, lambda known: known | {target: [name for name in known.get(target, []) if name in still]})


def of_audit(graph: Runner, audit_id: str) -> list[str]:
    """Return the names that are filtered because of one audit."""
    audited = values.get(graph, "noise", {}).get("audited", {})
    return sorted({name for target, names in audited.items() if target.startswith(f"{audit_id}/") for name in names})
