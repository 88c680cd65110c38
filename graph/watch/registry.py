"""The record of what is watched, and of which edge states which claim."""

import json
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

from edgeproof.graph._rows import from_row
from edgeproof.graph.database import Runner

ALL_TYPES = "*"


@dataclass(frozen=True)
class Watch:
    """A watched relationship type, and the properties from which its edges are read as claims."""

    type: str
    names: tuple[str, ...] = ("name", "title", "label", "id")
    passage: str = "passage"
    source: str = "source"
    timestamp: str | None = None
    prefix: str = ""
    predicate: str | None = None
    claim: str | None = None
    documents: str | None = None
    """Where the graph keeps its own text, as `Label.property`."""


def save(graph: Runner, watch: Watch) -> None:
    """Store a watch's options, and make it active."""
    fields = {"options": json.dumps(asdict(watch)), "active": True, "error": None, "started_at": time.time()}
    graph.write("watch/registry/save", type=watch.type, fields=fields)


def delete(graph: Runner, type_: str) -> None:
    graph.write("watch/registry/delete", type=type_)


@dataclass(frozen=True, kw_only=True)
class WatchRecord:
    """A watch, with what its last sweep found."""

    watch: Watch
    active: bool
    started_at: float | None = None
    edges: int | None = None
    swept_at: float | None = None
    sweep_seconds: float | None = None
    error: str | None = None
    own_names: list[str] | None = None
    """Those of our optional property names that the user's edges use. None until that has been looked into."""
    scattered_ids: bool = False
    """Whether the database gives new relationships ids that do not follow each other."""
    has_text: bool = True
    """False if there is no text where `watch.documents` says."""
    reading: str | None = None
    """A digest of the rules by which all its edges have been read as claims."""
    imported: bool = False
    """Whether it came from an archive, and the ids that it knows have not been compared with this graph's."""


@dataclass(frozen=True, kw_only=True)
class EdgeLink:
    """The attestation by which a watched edge states a claim."""

    id: str
    claim_id: str
    edge_type: str
    edge: int
    input: str
    """A digest of what the edge said when it was read."""


def stop(graph: Runner, type_: str) -> None:
    graph.write("watch/registry/update", type=type_, fields={"active": False})


def record_own_names(graph: Runner, type_: str, names: Iterable[str]) -> None:
    graph.write("watch/registry/update", type=type_, fields={"own_names": sorted(names)})


def record_compared(graph: Runner, type_: str) -> None:
    graph.write("watch/registry/update", type=type_, fields={"imported": None})


def record_reading(graph: Runner, type_: str, reading: str) -> None:
    graph.write("watch/registry/update", type=type_, fields={"reading": reading})


def record_survey(graph: Runner, type_: str, scattered_ids: bool, has_text: bool) -> None:
    graph.write("watch/registry/update", type=type_, fields={"scattered_ids": scattered_ids, "has_text": has_text})


def record_sweep(graph: Runner, type_: str, seconds: float, edges: int, error: str | None) -> None:
    """Note that a sweep of this type has just ended."""
    fields = {"swept_at": time.time(), "sweep_seconds": round(seconds, 2), "edges": edges, "error": error}
    graph.write("watch/registry/update", type=type_, fields=fields)


def every(graph: Runner) -> dict[str, WatchRecord]:
    """Return every watch, stopped or not, by its relationship type."""
    found = {}
    for row in graph.read("watch/registry/all"):
        options = json.loads(row["watch"]["options"])
        watch = from_row(Watch, options, names=tuple(options["names"]))
        found[watch.type] = from_row(WatchRecord, row["watch"], watch=watch)
    return found


def active(graph: Runner) -> dict[str, Watch]:
    return {type_: one.watch for type_, one in every(graph).items() if one.active}


def links_of_edges(graph: Runner, type_: str, edges: Iterable[int]) -> list[EdgeLink]:
    """Return the attestations that these edges have made."""
    return [EdgeLink(**row["link"]) for row in graph.read("watch/registry/previous", type=type_, edges=list(edges))]


def claims_of(graph: Runner, type_: str, edges: Iterable[int]) -> set[str]:
    """Return the ids of the claims that these edges state."""
    return {link.claim_id for link in links_of_edges(graph, type_, edges)}


def count_links(graph: Runner, type_: str) -> int:
    """Return how many attestations the edges of this type have made."""
    return int(graph.read("watch/registry/count", type=type_)[0]["edges"])


def links(graph: Runner, type_: str) -> Iterator[list[EdgeLink]]:
    """Yield, in pages, the attestations that the edges of this type have made."""
    after = -1
    while page := [
        EdgeLink(**row["link"]) for row in graph.read("watch/registry/recorded", type=type_, after=after, limit=5000)
    ]:
        yield page
        after = page[-1].edge


def links_of_claims(graph: Runner, claim_ids: Iterable[str]) -> list[EdgeLink]:
    """Return the attestations by which watched edges state these claims."""
    return [EdgeLink(**row["link"]) for row in graph.read("watch/registry/links", ids=list(claim_ids))]
