"""Protocols with their history, people's decisions on them, and what each makes of every document.

The first two are decisions, and a document's report is a named value, so archives and backups carry them all.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Any

from cachetools import LRUCache
from pydantic import TypeAdapter

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.identity import digest, normalise, source_key
from edgeproof.core.domain.verdict import OwnRating
from edgeproof.core.protocols.protocol import Protocol
from edgeproof.core.protocols.records import Report
from edgeproof.core.protocols.review import Review
from edgeproof.graph import decisions, values
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.decisions import DecisionRecord
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.studies import WHOLE_STUDY

_STATED = "/stated/protocol"
_REPORT = TypeAdapter(Report)
_reports: LRUCache[str, Report] = LRUCache(200_000, lambda one: 1 + len(one.cells))
"""By a digest of its content, so that a copy never goes stale."""
_reports_lock = threading.Lock()


@dataclass(frozen=True)
class Version:
    protocol: Protocol
    number: int
    who: str
    at: datetime


@lru_cache(maxsize=256)
def _slug(name: str) -> str:
    return digest(normalise(name))[:16]


def _version(decision: DecisionRecord) -> Version:
    value = decision.value
    return Version(Protocol.model_validate(value["protocol"]), value["number"], decision.who, decision.at)


def history(graph: Runner, name: str) -> list[Version]:
    """Return every version of a protocol, the oldest first, even if it has been removed."""
    return [_version(one) for one in decisions.history(graph, "protocol", f"version/{_slug(name)}") if one.value]


def current(graph: Runner) -> list[Version]:
    """Return the latest version of each protocol, by name."""
    standing = decisions.standing_under(graph, "protocol", "version/").values()
    return sorted((_version(one) for one in standing if one.value), key=lambda one: one.protocol.name.casefold())


def find(graph: Runner, name: str) -> Version | None:
    standing = decisions.standing(graph, "protocol", [f"version/{_slug(name)}"])
    return next((_version(one) for one in standing.values() if one.value), None)


def get(graph: Runner, name: str) -> Version:
    """Return the latest version of a protocol. Raises NotFoundError, which lists the others, if there is none."""
    if not (found := find(graph, name)):
        others = ", ".join(one.protocol.name for one in current(graph))
        raise NotFoundError(f"There is no protocol called {name}. {f'There are: {others}.' if others else ''}".strip())
    return found


def lock(transaction: Transaction) -> None:
    """Hold off other changes to protocols and their reports until the transaction ends."""
    decisions.lock(transaction, "protocol")


def save(transaction: Transaction, protocol: Protocol, who: str) -> Version:
    """Store a protocol as its next version."""
    value = {"protocol": protocol.model_dump(mode="json"), "number": len(history(transaction, protocol.name)) + 1}
    return _version(decisions.record(transaction, "protocol", f"version/{_slug(protocol.name)}", value, who))


def remove(transaction: Transaction, name: str, who: str) -> None:
    """Take a protocol away, with its reports. Its history and people's decisions stay."""
    decisions.record(transaction, "protocol", f"version/{_slug(name)}", {}, who)
    delete_reports(transaction, name, stamps_stored(transaction, name))


def _papers(name: str) -> str:
    return f"paper/{_slug(name)}/"


def decided(graph: Runner, name: str, key: str) -> dict[str, DecisionRecord]:
    """Return the decisions that stand on any version of a document, by what each is about."""
    rows = graph.read("protocols/decided", key=key, prefix=f"protocol/{_papers(name)}")
    return {one.target.split("/", 3)[3]: one for one in (decisions.from_node(row["decision"]) for row in rows)}


def decide(
    transaction: Transaction, name: str, key: str, about: str, value: Mapping[str, Any] | None, who: str
) -> DecisionRecord | None:
    """Store a decision on a document in place of the one that stands, and return it. None only takes that one back."""
    if old := decided(transaction, name, key).get(about):
        decisions.undo(transaction, old.id, who)
    target = f"{_papers(name)}{key}/{about}"
    return None if value is None else decisions.record(transaction, "protocol", target, value, who)


def judge(transaction: Transaction, name: str, outcome: str, domain: str, value: Mapping[str, str], who: str) -> None:
    """Store a reviewer's `rating` of a domain with its `reason`. An empty value takes it back."""
    decisions.record(transaction, "protocol", f"grade/{_slug(name)}/{outcome}/{domain}", value, who)


def _judgements(graph: Runner, name: str) -> dict[str, tuple[OwnRating, ...]]:
    found: dict[str, tuple[OwnRating, ...]] = defaultdict(tuple)
    for target, one in sorted(decisions.standing_under(graph, "protocol", f"grade/{_slug(name)}/").items()):
        outcome, domain = target.split("/")[2:]
        found[outcome] += (OwnRating(domain, who=one.who, **one.value),) if one.value else ()
    return dict(found)


def document_keys(graph: Runner) -> list[str]:
    """Return the keys of all current documents, in the order of their ids."""
    return [row["key"] for row in graph.read("protocols/keys")]


def states(graph: Runner, name: str, keys: Sequence[str]) -> dict[str, str]:
    """Return, for those of the documents that are current, a digest of all that is stored and decided about each."""
    rows = graph.read("protocols/papers", keys=list(keys), prefix=f"protocol/{_papers(name)}")
    named = [{"key": row["key"], "sources": sorted(set(map(source_key, row["names"])))} for row in rows]
    said = {row["key"]: row for row in graph.read("protocols/sources", documents=named, facts=list(WHOLE_STUDY))}
    return {row["key"]: digest(dict(row), dict(said[row["key"]])) for row in rows}


def _stored(name: str) -> str:
    return f"protocol/{_slug(name)}/"


def _index(graph: Runner, name: str) -> list[list[str]]:
    return list(graph.read("protocols/index", prefix=_stored(name))[0]["reports"])


def stamps_stored(graph: Runner, name: str) -> dict[str, str]:
    """Return the stamp of each of a protocol's reports, by its document's key."""
    return {value.removeprefix(_stored(name)): stamp for value, stamp, _ in _index(graph, name)}


def _load(graph: Runner, names: Sequence[str]) -> list[Report]:
    rows = graph.read("protocols/reports", names=list(names)) if names else []
    found = {row["content"]: _REPORT.validate_json(row["value"]) for row in rows}
    with _reports_lock:
        _reports.update(found)
    return list(found.values())


def report(graph: Runner, name: str, key: str) -> Report | None:
    """Return a document's report, or None if it has not been screened."""
    return next(iter(_load(graph, [f"{_stored(name)}{key}"])), None)


def save_report(graph: Runner, name: str, made: Report) -> None:
    text = _REPORT.dump_json(made, exclude_defaults=True).decode()
    graph.write("protocols/save", name=f"{_stored(name)}{made.key}", value=text, stamp=made.stamp, content=digest(text))


def delete_reports(graph: Runner, name: str, keys: Iterable[str]) -> None:
    graph.write("protocols/delete", names=[f"{_stored(name)}{key}" for key in keys])


def review(graph: Runner, name: str) -> Review:
    """Return a protocol with all its reports. Only those that have changed since the last call are fetched."""
    protocol, index = get(graph, name).protocol, _index(graph, name)
    with _reports_lock:
        known = {value: _reports[content] for value, _, content in index if content in _reports}
    fetched = _load(graph, [value for value, _, _ in index if value not in known])
    return Review(protocol, [*known.values(), *fetched], _judgements(graph, name))


def mark_due(transaction: Transaction, name: str, outcomes: Iterable[str]) -> None:
    """Note that the claims of these outcomes are to be judged again, once all reports are up to date."""
    if outcomes := set(outcomes):
        values.change(transaction, f"protocol due/{_slug(name)}", lambda due: sorted(outcomes.union(due)), [])


def due(graph: Runner, name: str) -> list[str]:
    return list(values.get(graph, f"protocol due/{_slug(name)}", []))


def clear_due(transaction: Transaction, name: str) -> None:
    values.delete(transaction, f"protocol due/{_slug(name)}")


def stating(claim: Claim) -> AttestationRecord:
    """Return the attestation by which a protocol states a claim. Like any bare row, it is no evidence."""
    named = json.dumps(dict(claim.qualifiers))
    return AttestationRecord(id=f"{claim.id}{_STATED}", claim_id=claim.id, claim=claim, origin="row", attributes=named)


def stated_by(stated: Iterable[AttestationRecord]) -> str | None:
    """Return the name of the protocol that makes one of these attestations, if any does."""
    return next((str(one.other_columns["protocol"]) for one in stated if one.id.endswith(_STATED)), None)


def claim_ids(graph: Runner) -> set[str]:
    """Return the ids of the claims of all protocols."""
    return {one.protocol.claim(outcome).id for one in current(graph) for outcome in one.protocol.outcomes}
