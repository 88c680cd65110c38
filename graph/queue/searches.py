"""The record of a protocol's PubMed searches, and of all that they have found."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Any

from edgeproof.core.domain.identity import digest, normalise
from edgeproof.graph import values
from edgeproof.graph.database import Runner, Transaction


@dataclass(frozen=True)
class Run:
    at: float
    query: str
    job: str
    found: int | None = None
    """None until the search has ended well."""
    new: int | None = None


def _value(what: str, name: str) -> str:
    return f"protocol {what}/{digest(normalise(name))}"


def runs(graph: Runner, name: str) -> list[Run]:
    """Return a protocol's searches, the oldest first."""
    return sorted((Run(*one) for one in values.get(graph, _value("searches", name), {}).values()), key=lambda r: r.at)


def note(transaction: Transaction, name: str, run: Run, has_ended: bool) -> None:
    """Record a search. Its end replaces its start, whichever is noted first."""

    def noted(known: dict[str, Any]) -> dict[str, Any]:
        return known | {run.job: astuple(run)} if has_ended else {run.job: astuple(run)} | known

    values.change(transaction, _value("searches", name), noted, {})


def found(graph: Runner, name: str) -> set[str]:
    """Return the PMIDs that any of a protocol's searches has found."""
    return set(values.get(graph, _value("found", name), []))


def add_found(transaction: Transaction, name: str, pmids: Iterable[str]) -> None:
    values.change(transaction, _value("found", name), lambda known: sorted({*known, *pmids}), [])
