"""Comparing all of a project's names by meaning: making the sure merges, and proposing the doubtful ones."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple
from functools import lru_cache
from itertools import islice

from edgeproof.client import models
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.entities.names import Role, plainness
from edgeproof.core.entities.pairings import Pairing, pairings
from edgeproof.graph import values
from edgeproof.graph.claims import lookup
from edgeproof.graph.entities import names, spellings
from edgeproof.graph.entities.names import Name
from edgeproof.graph.queue import jobs
from edgeproof.services.entities import merging
from edgeproof.services.runtime import tasks
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

AT_ONCE = 2000
"""The claims whose names a request compares while its caller waits, in some seconds. More are compared by a job."""
_STRENGTH: dict[Role, int] = {"other": 0, "outcome": 1, "intervention": 2}
Ends = set[tuple[str, Role, bool]]


def _ends(project: Project, ids: Iterable[str]) -> Ends:
    schema = project.schema()
    return {end for page in in_pages(ids) for end in merging.ends(spellings.claims(project.graph, page), schema)}


def _roles(ends: Ends) -> tuple[tuple[str, Role], ...]:
    """Return one spelling of each entity's name, with its most telling role."""
    roles = {entity_key(name): role for name, role, _ in sorted(ends, key=lambda end: _STRENGTH[end[1]])}
    shown = {entity_key(name): name for name in sorted((end[0] for end in ends), reverse=True)}
    return tuple((name, roles[key]) for key, name in sorted(shown.items()))


@lru_cache(maxsize=1)
def _paired(roles: tuple[tuple[str, Role], ...]) -> tuple[Pairing, ...]:
    return tuple(pairings(dict(roles)))


def begin(project: Project, merge: bool) -> models.Job:
    return tasks.begin(project, "resolve", {"merge": merge})


def resolve(project: Project, job_id: str, options: Mapping[str, bool]) -> None:
    """Compare all the project's names and store their pairings. With `merge`, make the sure merges."""
    graph = project.graph
    ends = _ends(project, ids := list(lookup.all_ids(graph)))
    found = list(pairings(dict(roles := _roles(ends))))
    notes = _merge(project, job_id, ends) if options["merge"] else []
    left = _unmerged(project, found)
    values.put(graph, "pairings", {"claims": len(ids), "pairs": list(map(astuple, left))})
    counted = f"{len(roles):,} names were compared. `edgeproof merges` proposes {len(left):,} pairs."
    jobs.add_batch(graph, job_id, "notes", {"notes": [counted, *notes]})


def _merge(project: Project, job_id: str, ends: Ends) -> list[str]:
    """Make the sure merges among names that were stored while merging was off. Return notes on them."""
    merged = {name for page in in_pages(sorted(ends)) for name in merging.merge_alike(project, page, job_id)}
    notes = merging.attach_nodes(project, {name for name, _, watched in ends if watched}, job_id)
    return [merging.MERGED] * bool(merged) + notes


def _unmerged(project: Project, found: Sequence[Pairing]) -> list[Pairing]:
    """Return the best pairing of any two groups, the sure ones first. Names that a person set apart are left out."""
    keys = {name: entity_key(name) for one in found for name in (one.first, one.second)}
    known = {key: one for page in in_pages(keys.values()) for key, one in names.get(project.graph, page).items()}
    apart = {name for name, key in keys.items() if key in known and known[key].apart}
    group = {name: known[key].group if key in known else key for name, key in keys.items()}
    best: dict[frozenset[str], Pairing] = {}
    for one in sorted(found, key=lambda one: (not one.sure, -one.likeness, one.first, one.second)):
        if not {one.first, one.second} & apart:
            best.setdefault(frozenset((group[one.first], group[one.second])), one)
    return [one for joined, one in best.items() if len(joined) > 1]


def proposals(project: Project) -> tuple[list[models.Proposal], str | None]:
    """Return the merges that were not made, the likeliest first, and a note if some names were not compared."""
    graph, claims, note = project.graph, lookup.count(project.graph), None
    stored = values.get_many(graph, ["pairings", "ambiguous names", "similar entities"])
    last = stored.get("pairings", {}) if claims > AT_ONCE else {}
    found = [Pairing(*pair) for pair in (*last.get("pairs", ()), *stored.get("similar entities", ()))]
    if last.get("claims") != claims:
        found += _paired(_roles(_ends(project, list(islice(lookup.all_ids(graph), AT_ONCE)))))
        if claims > AT_ONCE:
            earlier = f", and those of the {last['claims']:,} that the last `edgeproof resolve` saw" if last else ""
            note = f"The names of {AT_ONCE:,} of the {claims:,} claims were compared{earlier}. "
            note += "`edgeproof resolve --propose` compares them all."
    ambiguous = stored.get("ambiguous names", {})
    for page in in_pages(ambiguous):
        used = spellings.entities(graph, map(entity_key, page))
        for name in (name for name in page if entity_key(name) in used):
            found += [Pairing(name, term, 0.5, "is a synonym of several terms") for term in ambiguous[name]]
    return [
        models.Proposal(first=one.first, second=one.second, likeness=one.likeness, reason=one.reason)
        for one in sorted(_unmerged(project, found), key=lambda one: -one.likeness)
    ], note


def made(project: Project) -> list[models.Merge]:
    """Return each name that a person or a rule merged, with its group's plainest name and the reason."""
    pages = (names.members(project.graph, page) for page in in_pages(names.merged(project.graph)))
    found = (merge for page in pages for group in page.values() for merge in merges_in(group))
    return sorted(found, key=lambda one: (one.merged_with, one.name))


def merges_in(group: Sequence[Name]) -> list[models.Merge]:
    """Return the names of a group as merged with its plainest."""
    ordered = sorted(group, key=lambda one: plainness(one.name or ""))
    return [
        models.Merge(name=one.name, merged_with=ordered[0].name, reason=one.reason or "a synonym or another spelling")
        for one in ordered[1:]
    ]
