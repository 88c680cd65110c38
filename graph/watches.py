"""The record of what is watched, and of which edge states which claim."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass

from edgeproof.graph.database import Row, Runner

ALL_TYPES = "*"


@dataclass(frozen=True)
class Watch:
    type: str
    names: tuple[str, ...] = ("name", "title", "label", "id")
    passage: str = "passage"
    source: str = "source"
    timestamp: str | None = None
    prefix: str = ""


def save(graph: Runner, watch: Watch) -> None:
    fields = {"options": json.dumps(asdict(watch)), "active": True, "error": None}
    graph.write("watches/save", type=watch.type, fields=fields)


def update(graph: Runner, type_: str, **fields: object) -> None:
    graph.write("watches/update", type=type_, fields=fields)


def delete(graph: Runner, type_: str) -> None:
    graph.write("watches/delete", type=type_)


def every(graph: Runner) -> dict[str, tuple[Watch, Row]]:
    """Each watch, with its state."""
    found = {}
    for row in graph.read("watches/all"):
        options = json.loads(row["watch"]["options"])
        found[options["type"]] = Watch(**options | {"names": tuple(options["names"])}), row["watch"]
    return found


def active(graph: Runner) -> dict[str, Watch]:
    return {type_: watch for type_, (watch, state) in every(graph).items() if state["active"]}


def attestations_of(graph: Runner, type_: str, edges: Iterable[int]) -> set[str]:
    return {row["id"] for row in graph.read("watches/previous", type=type_, edges=list(edges))}


def count_links(graph: Runner, type_: str) -> int:
    return int(graph.read("watches/count", type=type_)[0]["edges"])


def links(graph: Runner, type_: str) -> Iterator[list[Row]]:
    """Pages of the attestations that edges of this type made."""
    after = -1
    while page := [row["link"] for row in graph.read("watches/recorded", type=type_, after=after, limit=5000)]:
        yield page
        after = page[-1]["edge"]


def links_of_claims(graph: Runner, claim_ids: Iterable[str]) -> list[Row]:
    return [row["link"] for row in graph.read("watches/links", ids=list(claim_ids))]
