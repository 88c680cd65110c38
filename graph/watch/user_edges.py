"""The user's own edges. We read them, and write nothing on them but our properties."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.sentence import is_generic
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.text.edge_properties import INVALID_AT, VALID_AT
from edgeproof.graph import time_limits
from edgeproof.graph._rows import Row
from edgeproof.graph.database import Database, Runner, Transaction, statement
from edgeproof.graph.records.claims import EDGE_PROPERTIES, OPTIONAL_EDGE_PROPERTIES, ClaimRecord, edge_properties
from edgeproof.graph.watch.registry import Watch

INPUT = "verdict_input"
"""What the edge said when it was last read. It is how a sweep sees an edit without a plugin."""
WROTE = "edgeproof_wrote"
"""The optional properties that we put on an edge, each with its value. Any other value under those names is theirs."""
OUR_TYPES = "EDGEPROOF_"
"""Relationships whose type starts with this join our own records, and state no claim."""
SCATTERED_IDS = 2**50
"""An id above this is no serial number. Neo4j's block format has been seen to give ids of 2^60 and more."""
_BOUNDS = ((VALID_AT, True), (INVALID_AT, False))
"""Each bound on a fact, and whether it is ahead when it rules the fact out. Only then is it read, so an edge's input
changes when its time comes."""
ROW_FIELDS = ("negated", "comparator", "documents", *StudyFacts.__dataclass_fields__)
"""The edge properties that mean what they mean in a row."""
_SAMPLE = 100
_ALWAYS = tuple(name for name in EDGE_PROPERTIES if name not in OPTIONAL_EDGE_PROPERTIES)


def needed(watch: Watch) -> list[str]:
    """Return the properties of which an edge must have one to state anything. Only a generic type needs any."""
    return [name for name in (watch.predicate, watch.claim) if name] if is_generic(watch.type) else []


def _noted(name: str, value: object) -> str:
    return f"{name}={value!r}"


@dataclass(frozen=True)
class Edge:
    """One of the user's edges, as it was read."""

    id: int
    ends: tuple[int, int]
    names: tuple[tuple[str, Any] | None, tuple[str, Any] | None]
    """For each end, the property that names it and its value."""
    fields: Mapping[str, Any]
    """The user's own properties that bear on the claim, under the user's names."""
    input: list[str]
    written: Mapping[str, Any]
    """The properties that we write on every edge, as this one has them, without the prefix."""
    optional: Mapping[str, bool]
    """For each of our optional property names that it has, whether the value is the one that we wrote."""
    ingested: bool
    """Whether Edgeproof made the edge from a row, in which case it is not watched."""

    @property
    def foreign(self) -> bool:
        """Whether the edge uses our property names for something else."""
        if not self.written or INPUT in self.written:
            return False
        our_id = re.fullmatch(r"[0-9a-f]{32}", str(self.written.get("claim_id")))
        return not (our_id and self.written.get("verdict_state") in ("pending", "done", "failed"))


@dataclass(frozen=True)
class Mark:
    """What we write on a watched edge."""

    input: list[str]
    claim: ClaimRecord | None
    """None while an end has no name, which leaves the edge pending."""


@dataclass(frozen=True)
class Sweep:
    """What a scan of every edge of a type found."""

    stamped: int
    """The number of edges that carry a claim id."""
    stale: list[int]
    """The edges that must be read again."""
    own_names: set[str]
    """Those of our optional property names that the user's edges use."""


@dataclass(frozen=True)
class SampledEdge:
    """One edge's surroundings, which tell what tool wrote it."""

    id: int
    properties: list[str]
    labels: list[str]
    """Those of both ends."""
    start_properties: list[str]
    in_document: bool
    """Whether a `Document` node `MENTIONS` its start."""
    in_chunk: bool
    """Whether its start is `FROM_CHUNK` a `Chunk` node."""


def changes(edge: Edge, mark: Mark | None, without_effects: bool) -> Row:
    """Return the properties to set on an edge, without the prefix. A null removes one, and no mark removes all ours.

    An optional property is set or removed only where the value that is there is ours.
    """
    shown: Row = {}
    if mark:
        shown = (edge_properties(mark.claim) if mark.claim else {"verdict_state": "pending"}) | {INPUT: mark.input}
    ours = [name for name, is_ours in edge.optional.items() if is_ours]
    allowed = () if without_effects or len(ours) < len(edge.optional) else sorted(OPTIONAL_EDGE_PROPERTIES)
    effects = {name: shown[name] for name in allowed if shown.get(name) is not None}
    wrote = [_noted(name, value) for name, value in effects.items()]
    return (
        {name: shown.get(name) for name in (*_ALWAYS, INPUT)} | dict.fromkeys(ours) | effects | {WROTE: wrote or None}
    )


def can_be_quoted(name: str) -> bool:
    return bool(name) and not re.search(r"\\u|\x00", name, re.IGNORECASE)


def quoted(name: str) -> str:
    """Return a type or property name quoted for Cypher. No other code puts a user's text into a statement."""
    if not can_be_quoted(name):
        raise InputError(f"{name!r} cannot be used as a relationship type or property name.")
    return "`" + name.replace("`", "``") + "`"


class WatchedType:
    """The edges of one watched relationship type, in the user's database."""

    def __init__(self, database: Database, watch: Watch, qualifiers: Sequence[str] = ()) -> None:
        self._database, self.watch = database, watch
        options = {"--predicate": watch.predicate, "--claim": watch.claim}
        read_as = {option: name for option, name in options.items() if name}
        fields = (watch.passage, watch.source, *ROW_FIELDS, *qualifiers, *read_as.values())
        self._parameters: Row = {
            "type": watch.type,
            "names": list(watch.names),
            "fields": list(dict.fromkeys(fields)),
            "bounds": _BOUNDS,
            "read_as": [f"{option} {name}" for option, name in read_as.items()],
            "needed": needed(watch),
            "prefix": watch.prefix,
            "ours": [watch.prefix + name for name in (*EDGE_PROPERTIES, INPUT, WROTE)],
            "always": [watch.prefix + name for name in _ALWAYS],
            "optional": [watch.prefix + name for name in OPTIONAL_EDGE_PROPERTIES],
            "wrote": watch.prefix + WROTE,
            "input": watch.prefix + INPUT,
            "state": watch.prefix + "verdict_state",
            "claim_id": watch.prefix + "claim_id",
        }

    def _stream(self, name: str, **more: Any) -> Iterator[Row]:
        names = {"WATCHED": self.watch.type, "TIMESTAMP": self.watch.timestamp or ""}
        name = f"watch/user_edges/{name}"
        text = re.sub("WATCHED|TIMESTAMP", lambda found: quoted(names[found[0]]), statement(name))
        return self._database.stream(text, self._parameters | more, name)

    def count(self) -> int:
        (row,) = self._stream("count")
        return int(row["edges"])

    def taken_names(self) -> list[str]:
        """Return the names that we write on every edge, if some edge already uses them for its own purposes."""
        return [name for row in self._stream("taken") for name in row["names"]]

    def own_names(self) -> list[str]:
        """Return those of our optional property names that some edge uses for its own purposes."""
        return [row["name"] for row in self._stream("own_names")]

    def sample(self, limit: int) -> list[SampledEdge]:
        return [SampledEdge(**row) for row in self._stream("sample", limit=limit)]

    def only_joins(self, label: str) -> bool:
        """Return whether this type's first edges all have an end with the label."""
        (row,) = self._stream("joins", label=label, limit=_SAMPLE)
        return bool(row["joins"])

    def only_ours(self) -> bool:
        """Return whether this type has edges, and Edgeproof made them all from rows."""
        (row,) = self._stream("only_ours")
        return bool(row["ours"])

    def has_ours(self) -> bool:
        """Return whether an edge of this type starts at one of our entities."""
        (row,) = self._stream("from_entities")
        return bool(row["edges"])

    def unseen(self, limit: int) -> list[int]:
        """Return the ids of edges that have no verdict state yet."""
        return [row["edge"] for row in self._stream("unseen", limit=limit)]

    def marked(self) -> list[int]:
        """Return the ids of the edges that we have written on."""
        return [row["edge"] for row in self._stream("marked")]

    def latest(self) -> Any:
        """Return the highest value of the watch's timestamp property, or None."""
        return next((row["at"] for row in list(self._stream("latest"))), None)

    def changed_since(self, since: Any, limit: int) -> list[tuple[int, Any]]:
        """Return the edges with a later timestamp, each with its timestamp, the earliest first."""
        return [(row["edge"], row["at"]) for row in self._stream("changed_since", since=since, limit=limit)]

    def sweep(self, without_effects: bool) -> Sweep:
        """Scan every edge. With `without_effects`, one that still has our optional properties counts as stale."""
        (row,) = self._stream("sweep", without_effects=without_effects)
        return Sweep(row["stamped"], row["stale"], {name for names in row["own"] for name in names})

    def existing(self, edges: Iterable[int]) -> set[int]:
        """Return those of the ids that still belong to an edge of this type."""
        return {
            row["edge"]
            for row in self._database.read("watch/user_edges/existing", type=self.watch.type, edges=list(edges))
        }

    def read(self, edges: Iterable[int], graph: Runner | None = None) -> list[Edge]:
        found = []
        for row in (graph or self._database).read("watch/user_edges/read", edges=list(edges), **self._parameters):
            written = {name.removeprefix(self.watch.prefix): value for name, value in row["written"]}
            wrote = written.pop(WROTE, ())
            optional = {
                name: _noted(name, written.pop(name)) in wrote for name in OPTIONAL_EDGE_PROPERTIES & written.keys()
            }
            ingested = bool(row["from_entity"] and row["claim_id"] and INPUT not in written)
            start, end, *fields = row["pairs"]
            names = start and tuple(start), end and tuple(end)
            ends = row["start"], row["end"]
            found.append(Edge(row["edge"], ends, names, dict(fields), row["input"], written, optional, ingested))
        return found

    def write(
        self, edges: Iterable[int], decide: Callable[[list[Edge]], dict[int, Mark | None]], without_effects: bool
    ) -> None:
        """Lock and read the edges, then write the marks that `decide` returns. None removes our properties."""
        ids = sorted(set(edges))

        def update(transaction: Transaction) -> None:
            transaction.write("watch/user_edges/lock", edges=ids)
            ours = {edge.id: edge for edge in self.read(ids, transaction) if not edge.foreign and not edge.ingested}
            rows = []
            for id_, mark in decide(list(ours.values())).items():
                properties = changes(ours[id_], mark, without_effects)
                rows.append({"id": id_, "properties": {self.watch.prefix + k: v for k, v in properties.items()}})
            transaction.write("watch/user_edges/write", edges=rows)

        if ids:
            self._database.transact(update, time_limits.MARKING)


def relationship_types(graph: Runner) -> list[str]:
    """Return the relationship types in use, except those that join our own records."""
    types = [row["type"] for row in graph.read("watch/user_edges/types", ours=OUR_TYPES)]
    # A type that no statement can name must not keep all the others from being watched.
    return list(filter(can_be_quoted, types))


def property_names(graph: Runner) -> list[str]:
    """Return every property name that the database has ever held, on nodes or on relationships."""
    return list(graph.read("watch/user_edges/property_names")[0]["names"])


def has_scattered_ids(graph: Runner) -> bool:
    """Return whether relationship ids are no serial numbers. With no relationship to go by, the edition decides."""
    (row,) = graph.read("watch/user_edges/id_kind")
    return bool(row["enterprise"] if row["edge"] is None else row["edge"] > SCATTERED_IDS)


def highest_id(graph: Runner) -> int:
    return int(graph.read("watch/user_edges/highest")[0]["edge"])


def probe(graph: Runner, watches: Iterable[Watch], low: int, high: int) -> tuple[int | None, list[tuple[str, int]]]:
    """Return the highest relationship id in use in a range, and the watched edges in it that have no state yet."""
    prefix = {watch.type: watch.prefix for watch in watches}
    (row,) = graph.read("watch/user_edges/probe", low=max(low, 0), high=high, prefix=prefix, types=list(prefix))
    return row["highest"], [(type_, edge) for type_, edge in row["unseen"]]
