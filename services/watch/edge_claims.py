"""Reading watched edges as claims, and writing verdicts back on them."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from pydantic import ValidationError

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import digest, normalise
from edgeproof.core.domain.limits import LONGEST_END, LONGEST_FIELD
from edgeproof.core.domain.schema import Schema
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.text.edge_properties import INVALID_AT, VALID_AT, is_iso_date, property_kind, stated_properties
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import life, work
from edgeproof.graph.records.attestations import AttestationRecord, stated_by_edge
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import Lane
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.registry import Watch, WatchRecord
from edgeproof.graph.watch.user_edges import ROW_FIELDS, Edge, Mark, WatchedType, needed, property_names
from edgeproof.services.entities import merging
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.watch import imported, successors

BATCH = 250
_READING_VERSION = 1
"""Raise it when an unchanged edge may give another claim. Every edge is then read again, and keeps its reviews."""
_PLAIN_FACTS = (
    *("design", "participants", "studies", "year", "risk_of_bias", "measure", "estimate", "ci_low", "ci_high", "i2"),
    *("unit", "population", "dose", "duration", "blinding"),
)
"""The study facts that are still read when an edge's other numbers do not fit together."""
_JOINER = "<SEP>"
"""LightRAG puts this between the descriptions that it merges."""
_ID_PROPERTY = re.compile(r"(?i:(^|_)(uu|gu)?id)$|[a-z]Id$")
_OPAQUE = re.compile(r"[\d\W]*|\S*\d{2}\S*|[A-Za-z]{1,8}[-_:]?\d+")


def edges_of(project: Project, watch: Watch, schema: Schema) -> WatchedType:
    """Return a watch's edges, to be read with the properties that their phrases use, and their dates and amounts."""
    present = property_names(project.watched)
    # A name is tried with a value that passes for a date and for an amount.
    stated = sorted(name for name in set(present) - _read_otherwise(watch) if property_kind(name, "2000"))
    return WatchedType(project.watched, watch, [*_phrased(watch, schema), *stated])


def _phrased(watch: Watch, schema: Schema) -> list[str]:
    predicates = [schema.predicate(watch.type), *(schema.predicates.values() if watch.predicate else ())]
    return sorted({name for one in predicates for name in one.qualifiers})


def reading(watch: Watch, schema: Schema) -> str:
    """Return a digest of all that decides which of an edge's properties are part of its claim."""
    return digest(_READING_VERSION, ROW_FIELDS, vars(watch), _phrased(watch, schema))


def _read_otherwise(watch: Watch) -> set[str | None]:
    """Return the properties that have a meaning of their own in this watch."""
    return {watch.passage, watch.source, watch.timestamp, watch.predicate, watch.claim, *ROW_FIELDS}


def _own_properties(watch: Watch, edge: Edge, row: TripleRow, of_effect: bool) -> dict[str, str]:
    """Return an edge's bounds in time, dates and amounts. One that reports a study has none, so that it is pooled."""
    if row.facts.describes_a_study or (of_effect and not watch.documents):
        return {}
    texts = {name: _text(value) for name, value in edge.fields.items()}
    bounds = {name: text for name in (VALID_AT, INVALID_AT) if is_iso_date(text := texts.pop(name, ""))}
    # Beside a source of the edge's own, `year` is when that was published.
    others = _read_otherwise(watch) - ({"year"} if watch.documents or not (row.source or row.passage) else set())
    kept = {name: text for name, text in texts.items() if name not in others}
    return dict(stated_properties(kept | bounds))


def withdraw(project: Project, attestation_ids: Sequence[str]) -> None:
    """Delete the attestations that edges made, and the claims that nothing else states."""
    for start in range(0, len(attestation_ids), 1000):
        ids = attestation_ids[start : start + 1000]
        project.graph.transact(lambda tx, ids=ids: writes.withdraw(tx, ids, "bulk", None))  # type: ignore[misc]


def _text(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value)


def _property(edge: Edge, name: str | None) -> str:
    """Return an edge's property as text on one line. It is empty if the edge lacks it."""
    return " ".join(_text(edge.fields.get(name or "", "")).replace(_JOINER, " ").split())


def _row(subject: str, object_: str, fields: Mapping[str, object]) -> TripleRow:
    """Return an edge's properties as a row. The user's `design` or `year` may not fit, and is then not read."""

    def without(unfit: set[object]) -> TripleRow:
        kept = {name: value for name, value in fields.items() if name not in unfit}
        return TripleRow.model_validate({"subject": subject, "predicate": "watched", "object": object_, **kept})

    unfit: set[object] = set()
    try:
        row = without(unfit)
    except ValidationError as error:
        unfit = {problem["loc"][0] for problem in error.errors() if problem["loc"]} | {"ci_low", "ci_high"}
        row = without(unfit)
    try:
        _ = row.facts
    except InputError:
        return without(unfit | (fields.keys() - {*TripleRow.model_fields, *_PLAIN_FACTS}))
    return row


def attestation_of(watch: Watch, edge: Edge, schema: Schema) -> AttestationRecord | None:
    """Return the attestation that a watched edge makes.

    It is None while one of its ends has no name, or while an edge of a generic type lacks the property that says
    what it claims.
    """
    subject, object_ = (
        _text(name[1][:1] if isinstance(name[1], list) else name[1]).strip()[:LONGEST_END] if name else ""
        for name in edge.names
    )
    predicate = _property(edge, watch.predicate)[:LONGEST_FIELD]
    sentence = _property(edge, watch.claim)[:LONGEST_END]
    if not subject or not object_ or (needed(watch) and not predicate and not sentence):
        return None
    fields = {name: edge.fields[name] for name in ROW_FIELDS if name in edge.fields}
    fields |= {
        name: _text(edge.fields[key])
        for name, key in (("passage", watch.passage), ("source", watch.source))
        if key in edge.fields
    }
    if sentence:
        # The sentence is the whole claim, and a copy of it is no evidence for it.
        copied = normalise(_property(edge, watch.passage)).rstrip(".") == normalise(sentence).rstrip(".")
        kept = ("documents", "source") if copied else ("documents", "source", "passage")
        fields = {name: value for name, value in fields.items() if name in kept}
    row, predicate = _row(subject, object_, fields), predicate or watch.type
    used = [] if sentence else [name for name in schema.predicate(predicate).qualifiers if name in edge.fields]
    claim: Claim = replace(
        row.claim,
        predicate=predicate,
        subject_id=f"node {edge.ends[0]}: {subject}",
        object_id=f"node {edge.ends[1]}: {object_}",
        sentence=sentence or None,
    )
    own = _own_properties(watch, edge, row, bool(schema.effect_of(claim)))
    claim = replace(claim, qualifiers=tuple(({name: _text(edge.fields[name]) for name in used} | own).items()))
    opaque = None
    for name, text in zip(edge.names, (subject, object_), strict=True):
        # Tools that build a graph from text put names in `id`, and "1998" or "Gpt-4" is then a name.
        if name and not watch.documents and _ID_PROPERTY.search(name[0]) and _OPAQUE.fullmatch(text):
            opaque = text
    return stated_by_edge(row, claim, watch.type, edge.id, digest(edge.input), opaque)


def own_names(project: Project, watch: Watch) -> list[str]:
    """Return those of our optional property names that this type's edges use for their own data.

    The edges are scanned if that has never been done, as for a watch that an earlier version made.
    """
    record = registry.every(project.graph).get(watch.type)
    if record and record.own_names is not None:
        return record.own_names
    registry.record_own_names(project.graph, watch.type, names := WatchedType(project.watched, watch).own_names())
    return names


def take_up(project: Project, watch: Watch, edge_ids: Sequence[int], lane: Lane) -> list[Edge]:
    """Store the claims that these edges now state, and mark the edges. Return the edges as they were read."""
    schema = project.schema()
    edges = edges_of(project, watch, schema)
    read = edges.read(edge_ids)
    ours = [edge for edge in read if not edge.foreign and not edge.ingested]
    stated = {edge.id: attestation_of(watch, edge, schema) for edge in ours}
    attestations = [one for one in stated.values() if one]

    def commit(transaction: Transaction) -> None:
        links = registry.links_of_edges(transaction, watch.type, stated)
        writes.store(transaction, attestations, schema, writes.Write(lane=lane))
        imported.give_back(transaction, watch.type, ((edge, new) for edge in ours if (new := stated[edge.id])))
        changes = [(old.claim_id, new.claim) for old in links if (new := stated[old.edge])]
        if changes := [(id_, claim) for id_, claim in changes if id_ != claim.id]:
            known = registry.every(transaction).get(watch.type)
            successors.hand_over(transaction, changes, bool(known and known.reading != reading(watch, schema)))
        writes.withdraw(transaction, sorted({one.id for one in links} - {one.id for one in attestations}), lane, None)

    if ours:
        project.graph.transact(commit)
        merging.merge_watched_names(project, [one.claim for one in attestations])
        project.wake(lane)
        _write_back(
            project, edges, {e.id: (digest(e.input), s.claim.id if (s := stated[e.id]) else None) for e in ours}
        )
    return read


def compare_imported(project: Project, watch: Watch) -> None:
    """Set aside the claims of an imported watch whose edges have other ids in this graph."""
    schema = project.schema()
    edges = edges_of(project, watch, schema)
    for links in in_pages(chain.from_iterable(registry.links(project.graph, watch.type)), BATCH):
        now = {edge.id: attestation_of(watch, edge, schema) for edge in edges.read(link.edge for link in links)}
        project.graph.transact(partial(imported.set_aside, links=links, now=now))
    registry.record_compared(project.graph, watch.type)


def read_again(project: Project, record: WatchRecord) -> None:
    """Take up all of a watch's edges again if they were read by other rules, as those of an earlier version."""
    watch = record.watch
    if record.reading == (present := reading(watch, project.schema())):
        return
    if registry.every(project.graph).get(watch.type, record).reading != present:
        marked = WatchedType(project.watched, watch).marked()
        for start in range(0, len(marked), BATCH):
            if watch.type not in registry.active(project.graph):
                return
            take_up(project, watch, marked[start : start + BATCH], "bulk")
        registry.record_reading(project.graph, watch.type, present)


def _write_back(project: Project, edges: WatchedType, expected: dict[int, tuple[str, str | None]]) -> None:
    """Write their claims' properties on edges. An edge that has changed since it was read is left alone.

    `expected` has, by edge, the digest of its input as it was read, and its claim's id.
    """

    def decide(found: list[Edge]) -> dict[int, Mark | None]:
        # Read while the edges are locked, so that an older state cannot overwrite a newer one.
        if edges.watch.type not in registry.active(project.graph):
            return {}
        records = {one.id: one for one in lookup.get(project.graph, {id_ for _, id_ in expected.values() if id_})}
        marks: dict[int, Mark | None] = {}
        for edge in found:
            content, claim_id = expected[edge.id]
            if content == digest(edge.input) and (claim_id is None or claim_id in records):
                marks[edge.id] = Mark(edge.input, records[claim_id] if claim_id else None)
        return marks

    if expected:
        edges.write(expected, decide, without_effects=bool(own_names(project, edges.watch)))


def copy_claims(project: Project, claim_ids: Sequence[str]) -> None:
    """Write these claims' current properties on every watched edge that states them."""
    by_type: dict[str, dict[int, tuple[str, str | None]]] = defaultdict(dict)
    for link in registry.links_of_claims(project.graph, claim_ids):
        by_type[link.edge_type][link.edge] = link.input, link.claim_id
    schema = project.schema()
    for type_, watch in registry.active(project.graph).items():
        if type_ in by_type:
            _write_back(project, edges_of(project, watch, schema), by_type[type_])


def copy_verdicts(project: Project, lease: work.Lease) -> None:
    """Copy the leased claims to their watched edges, and move them on."""
    copy_claims(project, lease.ids)
    moves = [life.copied(item) for item in lease.items if isinstance(item, ClaimRecord)]
    work.finish(project.graph, lease.token, moves)
