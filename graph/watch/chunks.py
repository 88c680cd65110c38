"""The text that a watched graph holds in its own nodes, and the documents that are our copies of it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.text.edge_properties import is_iso_date
from edgeproof.graph import documents
from edgeproof.graph._rows import Row
from edgeproof.graph.database import Database, Runner, statement
from edgeproof.graph.documents import DocumentName
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.watch import registry
from edgeproof.graph.watch.user_edges import quoted

LINKED_AT_MOST = 10
"""The chunks read for one edge because they are linked to both its ends."""
LINKED_TO_CHOOSE_FROM = 100
"""The newest such chunks, from which those are taken source by source, so that one long text crowds out no other."""
UNLINKED_AT_MOST = 3
"""The chunks linked to neither end that are read beside those. More could crowd the linked ones out."""
LATEST_AT_MOST = 2
"""The newest chunks that name both ends, which come before those that a search finds, since one may end the fact."""
DATES = ("valid_at", "date", "published_at", "published")
"""The properties that say when a chunk was written. `created_at` says only when it was loaded."""
_UNNAMED = "document.txt"
"""What neo4j-graphrag calls every text that it is given without a file."""
_LONGEST_KEY = 200
_MOST_LINKS = 200
"""The nodes linked to a chunk among which edges are looked for. Every pair of them costs a look-up."""


@dataclass(frozen=True)
class Chunk:
    """A node that holds text."""

    id: str
    """The id of its copy: the place, the node's number, and its `uuid` or `id` if it has one."""
    name: str
    """The place and the node's number alone. The copy also answers to this."""
    text: str
    source: str | None
    """What it was cut from, if the graph says."""
    written: str | None
    """Its date in ISO 8601, if the graph says."""


@dataclass(frozen=True)
class Copy:
    """The current document that was made from a chunk."""

    id: str
    key: str
    content_hash: str
    study: str
    written: str | None


@dataclass(frozen=True)
class _Asked:
    """A watched edge whose chunks are to be chosen."""

    edge: int
    claim: Claim
    names: Sequence[str]
    """The properties that may hold its ends' names."""
    found: Sequence[Document]
    """What a search found for it."""


def _source(row: Row) -> str | None:
    """Return a name for what a chunk was cut from. Texts that share only a default name are different sources."""
    if row["whole"] is None:
        return row["source"] or None
    if row["path"] and row["path"] != _UNNAMED:
        return str(row["path"])
    return f"text {digest(row['text'])}" if row["parts"] == 1 else f"node {row['whole']}"


class Chunks:
    """The text at one place, `Label.property`, in the user's database."""

    def __init__(self, database: Database, place: str) -> None:
        self._database, self.place = database, place
        self.label, _, self._property = place.partition(".")
        if not self.label or not self._property or self.label.startswith("Edgeproof"):
            raise InputError(
                f"--documents takes a label and a property of your nodes, as in Chunk.text, not {place!r}."
            )
        self._quoted = quoted(self.label)

    def _stream(self, name: str, **parameters: Any) -> Iterator[Row]:
        name = f"watch/chunks/{name}"
        text = statement(name).replace("LABEL", self._quoted)
        return self._database.stream(text, parameters | {"property": self._property, "dates": DATES}, name)

    def _chunks(self, rows: Iterable[Row]) -> Iterator[Chunk]:
        for row in rows:
            if isinstance(row["text"], str) and row["text"].strip():
                name, key = self.name_of(row["node"]), (row["key"] or "").strip()[:_LONGEST_KEY]
                written = next(filter(is_iso_date, filter(None, row["dates"])), None)
                yield Chunk(f"{name}/{key}" if key else name, name, row["text"], _source(row), written)

    def name_of(self, node: int) -> str:
        return f"{self.place}#{node}"

    def node_of(self, document_id: str) -> int | None:
        """Return the number of the node that a document is a copy of, or None if it is no copy from this place."""
        found = re.fullmatch(rf"{re.escape(self.place)}#(\d+)(?:/.*)?", document_id, re.DOTALL)
        return int(found[1]) if found else None

    def exist(self) -> bool:
        return bool(list(self._stream("any")))

    def count(self) -> int:
        """Return the number of nodes with the label, which Neo4j keeps."""
        (row,) = self._stream("count")
        return int(row["chunks"])

    def nodes(self) -> set[int]:
        """Return the numbers of all nodes with the label."""
        (row,) = self._stream("nodes")
        return set(row["nodes"])

    def every(self) -> Iterator[Chunk]:
        """Yield every chunk. A node whose property is missing, blank or not text is passed over."""
        return self._chunks(self._stream("all"))

    def get(self, nodes: Sequence[int]) -> list[Chunk]:
        return list(self._chunks(self._stream("get", nodes=list(nodes)))) if nodes else []

    def on_both_ends(self, edges: Sequence[int]) -> dict[int, list[int]]:
        """Return, by edge, the numbers of the chunks that are linked to both its ends."""
        rows = self._stream("on_both_ends", edges=list(edges), limit=LINKED_TO_CHOOSE_FROM)
        return {row["edge"]: row["nodes"] for row in rows}

    def between(self, nodes: Sequence[int], types: Sequence[str]) -> dict[str, list[int]]:
        """Return, by type, the edges whose ends are both linked to one of these chunks."""
        rows = self._stream("between", nodes=list(nodes), types=list(types), limit=_MOST_LINKS)
        return {row["type"]: row["edges"] for row in rows}

    def latest_naming(self, graph: Runner, claims: Sequence[Claim]) -> list[dict[str, int]]:
        """Return, for each claim, the newest chunks that name both its ends: their numbers, by their copies' keys."""
        found = documents.naming(graph, [[[entity_name(one.subject)], [entity_name(one.object)]] for one in claims])
        rows = graph.read(
            "watch/chunks/latest", lists=list(map(list, found)), start=f"{self.place}#", limit=LATEST_AT_MOST
        )
        return [{key: node for key, id_ in row["copies"] if (node := self.node_of(id_)) is not None} for row in rows]

    def ties(self, asked: Sequence[tuple[_Asked, Iterable[int]]]) -> list[tuple[set[int], set[int]]]:
        """Return, for each edge with some chunks, those linked to an end of it, and those linked to a namesake."""
        given = [
            {"at": at, "edge": one.edge, "names": one.names, "nodes": list(nodes)}
            for at, (one, nodes) in enumerate(asked)
        ]
        found = {row["at"]: (set(row["linked"]), set(row["namesakes"])) for row in self._stream("ties", asked=given)}
        return [found.get(at, (set(), set())) for at in range(len(asked))]

    def copies(self, graph: Runner) -> dict[str, Copy]:
        """Return our copies of these chunks, by their ids."""
        rows = graph.read("watch/chunks/copies", start=f"{self.place}#")
        return {row["id"]: Copy(**row) for row in rows if self.node_of(row["id"]) is not None}


def _by_turns(copies: Sequence[DocumentName]) -> list[str]:
    """Return the keys of at most `LINKED_AT_MOST` copies. Each source's first comes before any source's second."""
    turns: dict[str, Iterator[int]] = defaultdict(count)
    return [one.key for one in sorted(copies, key=lambda one: next(turns[one.study]))[:LINKED_AT_MOST]]


def preferred(
    graph: Runner, watched: Database, claims: Sequence[tuple[Sequence[AttestationRecord], Sequence[Document]]]
) -> list[list[str] | None]:
    """Return the keys of the documents to judge each claim on, given what states it and what a search found.

    The chunks linked to both its ends come first, and then the newest that name both. Chunks about a namesake of an
    end are left out. A claim gets None unless it is stated by an edge whose watch reads the graph's own text.
    """
    watches = registry.active(graph)
    by_place: dict[str, dict[int, _Asked]] = defaultdict(dict)
    for at, (stated, found) in enumerate(claims):
        link = next((one for one in stated if one.edge is not None), None)
        if link and link.edge is not None and (watch := watches.get(link.edge_type or "")) and watch.documents:
            by_place[watch.documents][at] = _Asked(link.edge, link.claim, watch.names, found)
    chosen: dict[int, list[str]] = {}
    for place, asked in by_place.items():
        chosen.update(zip(asked, _chosen(graph, Chunks(watched, place), list(asked.values())), strict=True))
    return [chosen.get(at) for at in range(len(claims))]


def _chosen(graph: Runner, chunks: Chunks, asked: Sequence[_Asked]) -> Iterator[list[str]]:
    """Yield each edge's keys. The statements are the same few for any number of edges."""
    on_both = chunks.on_both_ends([one.edge for one in asked])
    sources = documents.resolve(graph, {chunks.name_of(node) for nodes in on_both.values() for node in nodes})
    newest = chunks.latest_naming(graph, [one.claim for one in asked])
    offered = [
        latest | {found.key: node for found in one.found if (node := chunks.node_of(found.id)) is not None}
        for one, latest in zip(asked, newest, strict=True)
    ]
    ties = chunks.ties([(one, nodes.values()) for one, nodes in zip(asked, offered, strict=True)])
    for one, latest, nodes, (linked, namesakes) in zip(asked, newest, offered, ties, strict=True):
        names = map(chunks.name_of, on_both.get(one.edge, ()))
        first = _by_turns([copy for name in names if name in sources for copy in sources[name].documents])
        unlinked = [key for key, node in nodes.items() if node not in linked | namesakes]
        dropped = {key for key, node in nodes.items() if node in namesakes}
        dropped.update(unlinked[UNLINKED_AT_MOST:] if first else ())
        others = (*latest, *(found.key for found in one.found))
        yield list(dict.fromkeys([*first, *(key for key in others if key not in dropped)]))
