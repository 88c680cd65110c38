"""Reporting on a whole graph: how many edges their own text states, what is wrong with the rest, and how to mend it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from edgeproof.client import models
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.verdict import Says, Verdict
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.watch import registry, repairs, tallies
from edgeproof.graph.watch.registry import ALL_TYPES, WatchRecord
from edgeproof.graph.watch.tallies import Tally
from edgeproof.graph.watch.user_edges import WatchedType
from edgeproof.services.runtime import scans
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

MEANINGS: dict[Says, str] = {
    "former": "It has ended. Keep such edges if you want the history.",
    "negation": "The text denies it.",
    "opposite": "The text says the opposite.",
    "other_value": "The text gives another object, date or amount. You may prefer to correct the edge.",
    "reversed": "The text says it the other way round.",
    "planned": "It is only planned, or has not begun.",
    "hedge": "The text says only that it may be so.",
    "aim": "The text only asks whether it is so.",
    "co_mention": "The text names both ends, but does not say this of them.",
    "not_named": "The text does not name both ends.",
}
PREDICATES_SHOWN = 5
K = TypeVar("K")
Group = tuple[str, bool]
"""A relationship type, and whether its edges are watched."""


def report(project: Project, types: Sequence[str], examples: int, limit: int) -> models.Report:
    """Return the report on these relationship types, or on all. At most `limit` are listed, the worst first."""
    watches = {type_: one for type_, one in registry.every(project.graph).items() if type_ != ALL_TYPES}
    groups: dict[Group, list[Tally]] = defaultdict(list)
    count = partial(tallies.count, project.graph, types, examples)
    for tally in scans.current(project, ("report", tuple(types), examples), count):
        groups[tally.type, tally.watched].append(tally)
    if unknown := set(types) - watches.keys() - {type_ for type_, _ in groups}:
        raise NotFoundError(f"No edge of type {min(unknown)} is watched or was loaded. Types are case-sensitive.")
    unread = {t: _unread(project, one, groups) for t, one in watches.items() if one.active and t in (types or watches)}
    counted = [
        _counted(type_, watched, groups[type_, watched], unread.get(type_, 0) if watched else 0)
        for type_, watched in {*groups, *((type_, True) for type_ in unread)}
    ]
    counted = sorted((one for one in counted if one.edges), key=lambda t: (-t.not_stated, -t.edges, t.type, t.watched))
    listed = counted[:limit]
    kinds = [_by_kind(groups[one.type, one.watched]) for one in listed]
    shown = _examples(project, {id_ for found in kinds for one in found.values() for id_ in _first(one, examples)})
    for one, found in zip(listed, kinds, strict=True):
        watch = watches.get(one.type) if one.watched else None
        why_not = _why_no_cypher(watch)
        for says, of_kind in found.items():
            error = _error(says, of_kind, None if why_not else watch)
            error.examples = [shown[id_] for id_ in _first(of_kind, examples) if id_ in shown]
            one.errors.append(error)
        stopped = "Its watch is stopped, so later changes are not counted." if watch and not watch.active else None
        one.note = " ".join(filter(None, (stopped, why_not if found else None))) or None
    totals = {name: sum(getattr(one, name) for one in counted) for name in models.EdgeCounts.model_fields}
    return models.Report(**totals, types=listed, more=len(counted) - len(listed))


def _edges(found: Iterable[Tally]) -> int:
    return sum(one.edges for one in found)


def _edges_by(found: Iterable[Tally], key: Callable[[Tally], K | None]) -> Counter[K]:
    """Return the number of edges under each key. Those whose key is None are left out."""
    counts: Counter[K] = Counter()
    for one in found:
        if (value := key(one)) is not None:
            counts[value] += one.edges
    return counts


def _unread(project: Project, record: WatchRecord, groups: Mapping[Group, list[Tally]]) -> int:
    """Return how many edges of a watched type state no claim yet: the new ones, and those that wait for a name."""
    type_ = record.watch.type
    ours = groups.get((type_, False), []) if project.watched is project.graph else []
    return max(0, WatchedType(project.watched, record.watch).count() - _edges([*groups.get((type_, True), []), *ours]))


def _counted(type_: str, watched: bool, found: Sequence[Tally], unread: int) -> models.TypeReport:
    judged = [one for one in found if one.verdict]
    said = _edges_by(judged, lambda one: one.says)
    return models.TypeReport(
        type=type_,
        watched=watched,
        edges=_edges(found) + unread,
        stated=said["states"],
        not_stated=said.total() - said["states"],
        without_text=_edges(judged) - said.total(),
        pending=_edges(found) - _edges(judged) + unread,
        verdicts=dict(sorted(_edges_by(judged, lambda one: one.verdict).items())),
    )


def _by_kind(found: Sequence[Tally]) -> dict[Says, list[Tally]]:
    """Return the tallies of each kind of error, the commonest kind first."""
    kinds = ((says, [one for one in found if one.verdict and one.says == says]) for says in MEANINGS)
    return dict(sorted((kind for kind in kinds if kind[1]), key=lambda kind: -_edges(kind[1])))


def _first(found: Sequence[Tally], count: int) -> list[str]:
    """Return the ids of the claims that are least likely to be true."""
    return [id_ for _, id_ in sorted(pair for one in found for pair in one.least_likely)[:count]]


def _why_no_cypher(record: WatchRecord | None) -> str | None:
    if not record:
        return "Edgeproof made these edges from rows. To mend them, correct the rows and load them again."
    if record.own_names:
        return "There is no Cypher, since source_says is not written on this type. Watch it afresh with --prefix."
    if not repairs.can_be_shown(record.watch):
        return "There is no Cypher, since the type or the prefix has a character that cannot be pasted safely."
    return None


def _error(says: Says, found: Sequence[Tally], record: WatchRecord | None) -> models.EdgeError:
    """Return one kind of error. It has Cypher if a watch is given, and some of its edges have nothing on their side."""
    error = models.EdgeError(source_says=says, meaning=MEANINGS[says], edges=_edges(found))
    if any(one.predicate != one.type for one in found):
        predicates = _edges_by(sorted(found, key=lambda one: one.predicate), lambda one: one.predicate)
        error.predicates = dict(predicates.most_common(PREDICATES_SHOWN))
    if record and (count := _edges(one for one in found if one.verdict in repairs.REPAIRED and not one.negated)):
        # A sentence says the same whichever way its edge points.
        repair: repairs.Repair = "turn_round" if says == "reversed" and not record.watch.claim else "remove"
        error.repair, error.repairs, error.cypher = repair, count, repairs.cypher(record.watch, says, repair)
    return error


def _examples(project: Project, ids: Iterable[str]) -> dict[str, models.EdgeExample]:
    found: dict[str, models.EdgeExample] = {}
    for page in in_pages(ids):
        records = lookup.get(project.graph, page)
        current = verdicts.current(project.graph, records)
        found |= {one.id: _example(one, current[one.id]) for one in records if one.id in current}
    return found


def _example(record: ClaimRecord, verdict: Verdict) -> models.EdgeExample:
    claim, says = record.claim, record.assessment and record.assessment.source_says
    quoted = next((one for one in verdict.attestations if one.says == says and one.passage), None)
    return models.EdgeExample(
        claim_id=record.id,
        subject=claim.subject,
        predicate=claim.predicate,
        object=claim.object,
        negated=claim.negated,
        comparator=claim.comparator,
        sentence=claim.sentence,
        properties=dict(claim.qualifiers),
        verdict=verdict.label,
        verdict_reason=verdict.reason,
        quote=quoted.passage.text if quoted and quoted.passage else None,
        source=quoted.source if quoted else None,
        right_value=verdict.right_value,
        wrong_properties=verdict.wrong_properties,
    )
