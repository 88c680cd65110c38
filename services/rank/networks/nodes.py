"""Which names of treatments are one node of a network."""

from collections import defaultdict
from collections.abc import Sequence

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import entity_key, normalise
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.entities.doses import given
from edgeproof.core.entities.names import plainness
from edgeproof.graph.database import Runner
from edgeproof.graph.entities import names

Pair = tuple[str, str | None]
"""A treatment and its comparator. The controls are None."""


def _squeezed(name: str | None) -> str:
    return "".join(normalise(name or "").split())


class Nodes:
    """Merged names are one node, with two exceptions, since a name's dose is merged away unasked.

    Names that a study compares with each other stay apart. So do the doses that a table of arms names as treatments.
    """

    def __init__(self, graph: Runner, claims: Sequence[Claim]) -> None:
        self._graph = graph
        keys = {name: entity_key(name) for one in claims if (name := one.active_comparator)}
        keys |= {one.subject: one.subject_key for one in claims}
        known = names.groups(graph, [*keys.values(), *map(entity_key, keys)])
        self._group = {
            name: known.get(key) or known.get(entity_key(name), entity_key(name)) for name, key in keys.items()
        }
        self._members: dict[str, list[str]] = defaultdict(list)
        for name in sorted(keys, key=plainness):
            self._members[self._group[name]].append(name)
        self._apart = {
            self._group[one.subject]
            for one in claims
            if one.active_comparator and self._group[one.active_comparator] == self._group[one.subject]
        }

    def _node(self, name: str, of_arms: bool) -> str:
        members, dose = self._members[self._group[name]], _squeezed(given(name).dose)
        if self._group[name] in self._apart:
            return next(one for one in members if _squeezed(one) == _squeezed(name))
        return next(one for one in members if not of_arms or _squeezed(given(one).dose) == dose)

    def compared_by(self, claim: Claim, of_arms: bool = True) -> Pair:
        comparator = claim.active_comparator
        return self._node(claim.subject, of_arms), comparator and self._node(comparator, of_arms)

    def compared_in(self, result: Attestation, claims: Sequence[Claim]) -> tuple[str, str | None]:
        """Return what a result of one topic's claims compares. A control keeps the name that it was given."""
        arm, dose = _squeezed(result.facts.arm or result.arm), _squeezed(result.facts.dose)

        def fit(claim: Claim) -> tuple[object, ...]:
            is_named = arm.startswith(own := _squeezed(claim.subject))
            has_dose = _squeezed(given(claim.subject).dose) == dose
            return not is_named, -len(own) * is_named, not has_dose, plainness(claim.subject)

        claim = min(claims, key=fit)
        treatment, comparator = self.compared_by(claim, of_arms=bool(result.facts.comparator_arm))
        return treatment, comparator or claim.comparator

    def meant_by(self, name: str) -> str:
        """Return the node that a user means by a name or its synonym, or else the name."""
        if own := next((one for one in self._group if normalise(one) == normalise(name)), None):
            return self._node(own, of_arms=True)
        group = names.groups(self._graph, [key := entity_key(name)]).get(key, key)
        return next(iter(self._members.get(group, ())), name) if not given(name).dose else name
