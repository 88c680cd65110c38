"""Keeping a claim's id and reviews when its watched edge comes to state it with other dates or amounts."""

from collections.abc import Sequence
from dataclasses import replace

from edgeproof.core.domain.claim import Claim
from edgeproof.graph import decisions
from edgeproof.graph.claims import lookup, successions
from edgeproof.graph.claims.successions import Succession
from edgeproof.graph.database import Transaction


def hand_over(transaction: Transaction, changes: Sequence[tuple[str, Claim]], read_anew: bool) -> None:
    """Make each claim the successor of the one, given by its id, that the same edge stated before.

    That holds only where the two differ in nothing but their qualifiers. `read_anew` says that this watch now reads
    other properties than it did, as after an upgrade. A review then stays in force, since the edge is as the
    reviewer saw it. After an edit it is kept as a review of the earlier state.
    """
    before = {one.id: one.claim for one in lookup.get(transaction, {id_ for id_, _ in changes})}
    found = {
        Succession(id_, claim.id, not read_anew or _has_other_value(before[id_], claim))
        for id_, claim in changes
        if id_ in before and replace(before[id_], qualifiers=claim.qualifiers).id == claim.id
    }
    if in_order := sorted(found, key=lambda one: (one.earlier, one.later)):
        successions.record(transaction, in_order)
        decisions.share(transaction, "review", [(one.earlier, one.later) for one in in_order if not one.edited])


def _has_other_value(earlier: Claim, later: Claim) -> bool:
    had = dict(earlier.qualifiers)
    return any(had.get(name, value) != value for name, value in later.qualifiers)
