"""Merging names as they arrive, where only spelling, dose or form tells them apart. No model is needed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.domain.schema import Schema
from edgeproof.core.entities.doses import given
from edgeproof.core.entities.names import Role, can_vary, is_proper, merge_reason, plain_key, sure_key
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.entities import names, spellings
from edgeproof.graph.entities.names import Name
from edgeproof.graph.entities.spellings import Spelling
from edgeproof.graph.queue import jobs, work
from edgeproof.graph.records.work import Move
from edgeproof.graph.watch import registry
from edgeproof.services.runtime.jobs.progress import MOST_NOTES
from edgeproof.services.runtime.jobs.starting import new_id
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

Pair = tuple[Name, Name]
MERGED = "Names that differ only in spelling, dose or form were merged. `edgeproof merges --made` lists them."
_TREATING = ("treats", "prevents", "improves", "worsens")
_NODE = re.compile(r"node \S+: ")
"""How the identifier of a watched edge's end starts."""


def is_node(identifier: str | None) -> bool:
    return bool(identifier and _NODE.match(identifier))


def ends(claims: Iterable[Claim], schema: Schema) -> Iterator[tuple[str, Role, bool]]:
    """Yield each end that is known by its name alone, with its role and whether it is a watched node."""
    for claim in claims:
        subject: Role = "other"
        object_: Role = "other"
        if schema.effect_of(claim) or schema.relation(claim.predicate) in _TREATING:
            subject, object_ = "intervention", "outcome"
            if claim.comparator and plain_key(claim.comparator, subject) == plain_key(claim.subject, subject):
                subject = "outcome"  # The dose is what this claim is about.
        found = [(claim.subject, claim.subject_id, subject)]
        if not schema.predicate(claim.predicate).takes_literal:
            found.append((claim.object, claim.object_id, object_))
        for name, identifier, role in found:
            if (not identifier or is_node(identifier)) and can_vary(name):
                yield name, role, bool(identifier)


def spelling_group(key: str) -> Name:
    """Return the nameless end that the names of one plain key link to, so that each can be set apart alone."""
    return Name(entity_key(key, f"plain {key}"))


def _links_to_group(spelling: Spelling) -> list[Pair]:
    key = spelling.key
    return [
        (Name(entity_key(name), name, reason=merge_reason(name, key)), spelling_group(key)) for name in spelling.names
    ]


def relink(project: Project, job_id: str | None, step: Callable[[Transaction], list[str]]) -> None:
    """Run a step that changes links and returns the keys whose group changed, and judge their claims again."""

    if keys := _regroup(project, job_id, step):
        _regroup_late_claims(project, names.claims_of(project.graph, keys), job_id)


def _regroup(project: Project, job_id: str | None, step: Callable[[Transaction], list[str]]) -> list[str]:
    def commit(transaction: Transaction) -> list[str]:
        ids = writes.regroup(transaction, keys, job_id) if (keys := step(transaction)) else []
        if ids and job_id:
            jobs.add_batch(transaction, job_id, f"regrouped-{new_id()}", jobs.queued(ids))
        if job_id:
            jobs.update(transaction, job_id, {})
        return keys

    if keys := project.graph.transact(commit):
        project.wake("bulk")
    return keys


def _regroup_late_claims(project: Project, ids: Iterable[str], job_id: str | None) -> None:
    """Regroup those of the claims that were stored while a merge was being made, so that neither saw the other.

    Whoever stores claims and whoever merges both call this after they commit, and the later of them sees both.
    """
    for page in in_pages(ids):
        records = lookup.get(project.graph, page)
        groups = names.groups(project.graph, (key for one in records for key in (one.subject_key, one.object_key)))
        late = [one for one in records if one.topic != one.claim.topic(groups)]
        if keys := sorted({key for one in late for key in (one.subject_key, one.object_key) if key in groups}):
            _regroup(project, job_id, lambda _, keys=keys: keys)  # type: ignore[misc]


def apply_current_groups(project: Project, claims: Sequence[Claim], job_id: str | None) -> None:
    """Give claims that have just been stored the groups that their ends have now."""
    groups = names.groups(project.graph, (key for one in claims for key in (one.subject_key, one.object_key)))
    _regroup_late_claims(
        project, (one.id for one in claims if {one.subject_key, one.object_key} & groups.keys()), job_id
    )


def link_unless_identified_apart(transaction: Transaction, alike: Sequence[Sequence[Pair]]) -> list[str]:
    """Make each set of links, unless it would join names that a vocabulary gives different identifiers."""
    if not alike:
        return []
    known = names.get(transaction, (name.key for pairs in alike for pair in pairs for name in pair))

    def agree(pairs: Sequence[Pair]) -> bool:
        linked = (known[name.key] for pair in pairs for name in pair if name.key in known)
        return len({one.group for one in linked if one.identifiers}) < 2

    return names.link(transaction, [pair for pairs in alike if agree(pairs) for pair in pairs])


def merge_alike(project: Project, found: Iterable[tuple[str, Role, bool]], job_id: str | None) -> set[str]:
    """Merge these names with the others that share their sure key, and return the names that were linked.

    Two people or places may be spelt nearly alike, so capitalised names do not merge among themselves. Nor does a
    watched node, unless it is an intervention or an outcome.
    """
    written, common, substances = defaultdict(set), set(), {}
    for name, role, watched in found:
        if role != "other" or not watched:
            written[key := sure_key(name, role)].add(name)
            if role != "other" or not is_proper(name):
                common.add(key)
            if role == "intervention" and (substance := given(name).substance) != name:
                substances[entity_key(substance)] = key, substance
    # "Psyllium 10 g" must reach a vocabulary's "psyllium", though no claim has that name.
    for key, substance in (substances[known] for known in (names.get(project.graph, substances) if substances else ())):
        written[key].add(substance)
    merged: set[str] = set()

    def step(transaction: Transaction) -> list[str]:
        grown = spellings.add(transaction, (Spelling(key, sorted(one), key in common) for key, one in written.items()))
        grown = [one for one in grown if len(set(map(entity_key, one.names))) > 1]
        merged.update(name for one in grown for name in one.names)
        return link_unless_identified_apart(transaction, list(map(_links_to_group, grown)))

    if written:
        relink(project, job_id, step)
        attach_nodes(project, merged, job_id)
    return merged


def attach_nodes(project: Project, named: Iterable[str], job_id: str | None) -> list[str]:
    """Let the watched node of each name share its group's evidence, for as long as the name is merged with another.

    A name that several nodes have could mean any of them, so none is attached. Return a note on each such name.
    """
    graph, wanted = project.graph, {entity_key(name): name for name in named}
    if not wanted or not registry.every(graph):
        return []
    nodes: dict[str, set[str]] = defaultdict(set)
    for ids in in_pages(lookup.claims_named(graph, wanted.values())):
        for node, name in _nodes(spellings.claims(graph, ids)):
            if entity_key(name) in wanted:
                nodes[entity_key(name)].add(node)
    notes = []
    for page in in_pages(nodes):
        merged = _merged(project, page)
        several = [key for key in page if key in merged and len(nodes[key]) > 1]
        notes += [f"{len(nodes[key])} watched nodes are named {wanted[key]}. They stay apart." for key in several]
        found = [
            names.WatchedNode(node, wanted[key], key if key in merged and len(nodes[key]) == 1 else None)
            for key in page
            for node in nodes[key]
        ]
        relink(project, job_id, partial(names.attach, found=found))
    return notes[: MOST_NOTES + 1]


def _nodes(claims: Iterable[Claim]) -> Iterator[tuple[str, str]]:
    """Yield the key and the name of each end that is a watched node."""
    for claim in claims:
        if is_node(claim.subject_id):
            yield from ((claim.subject_key, claim.subject), (claim.object_key, claim.object))


def _merged(project: Project, keys: Iterable[str]) -> set[str]:
    """Return those of the keys whose group has two or more names."""
    return {key for key, found in names.members(project.graph, keys).items() if len(found) > 1}


def merge_claim_names(project: Project, claims: Iterable[Claim], job_id: str | None = None) -> set[str]:
    """Merge the names of new claims with their other spellings, unless that is turned off. Return those linked."""
    return merge_alike(project, ends(claims, project.schema()), job_id) if project.settings.merge_names else set()


def merge_watched_names(project: Project, claims: Sequence[Claim]) -> None:
    """Merge other spellings of the names on watched edges, and attach their new nodes to names merged before."""
    merge_claim_names(project, claims)
    nodes = dict(_nodes(claims))
    known = names.get(project.graph, [*nodes, *map(entity_key, nodes.values())])
    new = {name for node, name in nodes.items() if node not in known and entity_key(name) in known}
    attach_nodes(project, new, None)
    if known:
        apply_current_groups(project, claims, None)


def merge_job_names(project: Project, lease: work.Lease) -> None:
    """Merge other spellings of the names that a job loaded. This is the job's last batch."""
    graph, job_id = project.graph, lease.batch.job
    merged: set[str] = set()
    for batch in jobs.batches(graph, job_id):
        if batch.loaded and batch.claims:
            claims = spellings.claims(graph, jobs.batch_lists(graph, batch.id).claim_ids)
            merged |= merge_claim_names(project, claims, job_id)
            apply_current_groups(project, claims, job_id)
    work.finish(graph, lease.token, [Move(lease.batch.id, None, {"notes": [MERGED] if merged else []})])
