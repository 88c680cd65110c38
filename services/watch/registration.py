"""Starting and stopping watches."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.chunks import Chunks
from edgeproof.graph.watch.registry import ALL_TYPES, Watch
from edgeproof.graph.watch.user_edges import OUR_TYPES, WatchedType, has_scattered_ids, quoted, relationship_types
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import graph_text, imported
from edgeproof.services.watch.edge_claims import compare_imported, copy_claims, withdraw
from edgeproof.services.watch.states import clash, listed


def states_claims(project: Project, watch: Watch) -> bool:
    """Return whether `--all` takes in a type.

    It passes over one that has only our own edges, and one that only ties text to entities, as `MENTIONS` does.
    """
    edges = WatchedType(project.watched, watch)
    if watch.documents and edges.only_joins(Chunks(project.watched, watch.documents).label):
        return False
    return not edges.only_ours()


def survey(project: Project, watch: Watch) -> tuple[bool, bool]:
    """Return whether the database scatters its relationship ids, and whether there is text where the watch says."""
    return has_scattered_ids(project.watched), not watch.documents or Chunks(project.watched, watch.documents).exist()


def asked(project: Project, options: models.WatchOptions) -> list[Watch]:
    """Return the watch of each type that the options name. Raise InputError if one of them cannot be watched."""
    if ours := [type_ for type_ in options.types if type_.startswith(OUR_TYPES)]:
        raise InputError(f"{ours[0]} joins Edgeproof's own records and states no claim, so it cannot be watched.")
    quoted(options.timestamp or "-")
    pattern = Watch(
        type=ALL_TYPES,
        names=tuple(options.names),
        passage=options.passage,
        source=options.source,
        timestamp=options.timestamp,
        prefix=options.prefix,
        predicate=options.predicate or None,
        claim=options.claim or None,
        documents=None if options.documents is None else Chunks(project.watched, options.documents).place,
    )
    watches = [replace(pattern, type=type_) for type_ in options.types]
    if ALL_TYPES in options.types:
        every = (replace(pattern, type=type_) for type_ in relationship_types(project.watched))
        watches = [*(watch for watch in every if states_claims(project, watch)), pattern]
    known = registry.every(project.graph)
    for watch in watches:
        if (before := known.get(watch.type)) and before.watch.prefix != watch.prefix:
            prefix = before.watch.prefix
            raise InputError(f"{watch.type} is watched with the prefix {prefix!r}. Remove that watch first.")
        if not before and (taken := WatchedType(project.watched, watch).taken_names()):
            raise InputError(clash(watch, taken))
    return watches


def register(project: Project, options: models.WatchOptions) -> list[models.Watch]:
    """Start watching these types, or change their options, and return all watches."""
    if options.trial_schema is not None:
        raise InputError("trial_schema is for a preview. To watch with a schema, first add it with PATCH /v1/schema.")
    watches, known = asked(project, options), registry.every(project.graph)
    if pattern := next((one for one in watches if one.type == ALL_TYPES), None):
        # An imported watch's edges may not have been loaded yet, and `--all` passes over a type that is stopped.
        absent = known.keys() - {one.type for one in watches} - set(relationship_types(project.watched))
        watches += [replace(pattern, type=type_) for type_ in sorted(absent) if known[type_].imported]
    for watch in watches:
        theirs, before = WatchedType(project.watched, watch).own_names(), known.get(watch.type)
        if before and before.imported:
            compare_imported(project, watch)
        registry.save(project.graph, watch)
        registry.record_own_names(project.graph, watch.type, theirs)
        registry.record_survey(project.graph, watch.type, *survey(project, watch))
        # Its edges may have missed verdicts while it was stopped, or effects while those names were taken.
        if before and (not before.active or (before.own_names and not theirs)):
            for page in registry.links(project.graph, watch.type):
                copy_claims(project, [link.claim_id for link in page])
    now = [one.watch for one in registry.every(project.graph).values()]
    _drop_text(project, (one.watch for one in known.values()), now)
    return listed(project)


def _drop_text(project: Project, ended: Iterable[Watch], remaining: Iterable[Watch]) -> None:
    """Delete our copies of the text that only the ended watches read."""
    for place in {one.documents for one in ended if one.documents} - {one.documents for one in remaining}:
        graph_text.drop(project, place)


def unregister(project: Project, types: Sequence[str], remove: bool) -> None:
    """Stop watching these types.

    With `remove`, also take our properties off their edges, and delete their claims and our copies of their text.
    """
    known = registry.every(project.graph)
    if unknown := set(types) - known.keys() - {ALL_TYPES}:
        raise NotFoundError(f"{', '.join(sorted(unknown))} is not watched.")
    chosen = [one.watch for type_, one in known.items() if ALL_TYPES in types or type_ in types]
    for watch in chosen:
        registry.stop(project.graph, watch.type)
    if not remove:
        return
    for pause in (1, 0):  # The second pass catches a write that was under way during the first.
        for watch in chosen:
            edges = WatchedType(project.watched, watch)
            for marked in in_pages(edges.marked()):
                edges.write(marked, lambda found: {edge.id: None for edge in found}, without_effects=True)
            for page in registry.links(project.graph, watch.type):
                withdraw(project, [link.id for link in page])
        _drop_text(project, chosen, (one.watch for one in known.values() if one.watch not in chosen))
        time.sleep(pause)
    for watch in chosen:
        if ALL_TYPES in types or ALL_TYPES not in known:  # Otherwise it would be taken up again.
            registry.delete(project.graph, watch.type)
        imported.forget_notes(project.graph, watch.type)
