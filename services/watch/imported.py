"""Giving an imported project's verdicts and reviews back to the edges of its graph.

A watched claim's id holds its nodes' ids, and a graph that is loaded again has other ids. So each imported claim whose
edge is not where it was is set aside under its words, until an edge with those words is taken up.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import digest
from edgeproof.graph import decisions, provenance, values
from edgeproof.graph.claims import lookup, successions, writes
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.registry import EdgeLink
from edgeproof.graph.watch.user_edges import Edge

_PREFIX = "imported edge/"
_UNDECIDED = "imported namesakes/"
Waiting = dict[str, Sequence[str]]
"""The ids of the claims that were set aside under the same words, each with those of the claims before it."""


def _words(stated: AttestationRecord) -> str:
    """Return the name under which a claim waits: all that its edge says, without the ids of its ends."""
    said = replace(stated.claim, subject_id=None, object_id=None).id
    return _PREFIX + digest(stated.edge_type, said, stated.source, stated.passage, stated.facts.stated())


def _ends(claim: Claim) -> tuple[str | None, str | None]:
    return claim.subject_id, claim.object_id


def set_aside(transaction: Transaction, links: Sequence[EdgeLink], now: Mapping[int, AttestationRecord | None]) -> None:
    """Withdraw the imported links whose edge id no longer joins the same nodes, and keep their claims' ids.

    `now` has what the edges with those ids state in this graph.
    """
    linked, moved = {link.id for link in links}, []
    waiting: dict[str, Waiting] = defaultdict(dict)
    for record, attestations in lookup.with_attestations(transaction, sorted({link.claim_id for link in links})):
        for old in (one for one in attestations if one.id in linked and one.edge is not None):
            if not (new := now.get(old.edge or 0)) or _ends(new.claim) != _ends(old.claim):
                waiting[_words(old)][record.id] = record.earlier_ids
                moved.append(old.id)
    before = values.get_many(transaction, list(waiting))
    values.put_many(transaction, {name: before.get(name, {}) | own for name, own in waiting.items()})
    writes.withdraw(transaction, moved, "bulk", None)
    if moved:  # An edge that was copied with our properties would seem to a sweep to be in step.
        registry.record_reading(transaction, links[0].edge_type, "")


def give_back(transaction: Transaction, type_: str, taken_up: Iterable[tuple[Edge, AttestationRecord]]) -> None:
    """Give these edges' new claims the history and reviews that wait under their words.

    Namesakes' edges may have the same words. One then gets only what its `claim_id` or its ends' ids prove its own.
    """
    named = [(_words(stated), edge, stated.claim_id) for edge, stated in taken_up]
    waiting: dict[str, Waiting] = values.get_many(transaction, [name for name, _, _ in named])
    later: dict[str, str] = {}
    undecided: set[str] = set()
    for name, edge, claim_id in (one for one in named if one[0] in waiting):
        known = [id_ for id_ in (edge.written.get("claim_id"), claim_id) if id_ in list(waiting[name])]
        if known or len(waiting[name]) == 1:
            later.setdefault(next(iter(known or waiting[name])), claim_id)
        else:
            undecided.update(waiting[name])
    if later:
        earlier_ids = {id_: ids for own in waiting.values() for id_, ids in own.items()}
        done = successions.take_over(transaction, later, earlier_ids)
        decisions.move(transaction, "review", {old: new for old, new in done.items() if old != new})
        provenance.add_claims(transaction, sorted(done.values()))
        # Namesakes' words stay, or the last of them would seem to be the only one.
        values.delete_many(transaction, [name for name, own in waiting.items() if len(own) == 1])
    if undecided and (reviewed := set(decisions.reviews(transaction, undecided))):
        values.change(transaction, _UNDECIDED + type_, lambda ids: sorted(reviewed.union(ids)), [])


def notes(graph: Runner) -> dict[str, str]:
    """Return, by type, a warning about the reviews that could not be given back."""
    return {
        type_: f"{len(ids):,} imported reviews of {type_} edges were not given back, since edges between namesakes say "
        "the same and cannot be told apart. Review those edges again."
        for type_, ids in values.under(graph, _UNDECIDED).items()
    }


def forget_notes(graph: Runner, type_: str) -> None:
    values.delete(graph, _UNDECIDED + type_)
