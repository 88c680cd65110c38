"""The labelled sets, their fixed splits, and a disk cache of the entailment model's answers."""

import argparse
import gzip
import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import diskcache
from scipy.cluster.hierarchy import DisjointSet

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema, parse_schema
from edgeproof.core.domain.sentence import predicate_words
from edgeproof.core.formats.papers.sections import find_sections
from edgeproof.core.inference.entailment import Entailment, load_encoder
from edgeproof.core.inference.files import ENTAILMENT, compiled_folder

TUNING_ABSTRACTS = 12
"""The last abstracts of DiMB-RE's training set are kept for choosing thresholds."""


@dataclass(frozen=True)
class Example:
    id: str
    claim: Claim
    documents: tuple[Document, ...]
    gold: dict[str, Any]
    group: str
    """Examples of one group are never split: a subject's facts, or an article's questions."""


def parser(description: str | None) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("data", type=Path, help="the folder that holds the data sets")
    return arguments


def rows(path: Path) -> Iterator[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def part(group: str) -> str:
    """Return `fit` for the half that weights and rules were fitted on, `report` for the other."""
    return ("fit", "report")[hashlib.sha256(group.encode()).digest()[0] % 2]


def schema(folder: Path) -> Schema:
    file = folder / "schema.yaml"
    return parse_schema(file.read_text(), str(file)) if file.exists() else Schema()


def examples(folder: Path, wanted: str) -> list[Example]:
    documents = {
        row["id"]: Document(row["id"], row["text"], sections=find_sections(row["text"]))
        for row in rows(folder / "documents.jsonl.gz")
    }
    gold = {row["id"]: row for row in rows(folder / "gold.jsonl")}
    found = []
    for row in rows(folder / "triples.jsonl"):
        question, _, option = row["id"].partition("/")
        group = row["documents"][0] if option else row["subject"]
        if part(group) == wanted:
            claim = Claim(row["subject"], row["predicate"], row["object"], False, row.get("comparator"))
            named = tuple(documents[name] for name in row["documents"])
            found.append(Example(row["id"], claim, named, gold[question], group))
    return found


def semrep(data: Path, *parts: str) -> list[dict]:
    """Return the triples of these parts, with `passage` and `label`. A hash of the sentence's id gives its part."""
    texts = {row["id"]: row["text"] for row in rows(data / "semrep" / "documents.jsonl.gz")}
    labels = {row["id"]: row["label"] for row in rows(data / "semrep" / "gold.jsonl")}
    return [
        row | {"passage": texts[row["documents"][0]], "label": labels[row["id"]]}
        for row in rows(data / "semrep" / "triples.jsonl")
        if ("test", "tune", "train", "train", "train")[hashlib.sha256(row["documents"][0].encode()).digest()[0] % 5]
        in parts
    ]


def cached_entailment() -> Entailment:
    return Entailment(load_encoder(), diskcache.Index(f"{compiled_folder(ENTAILMENT)}-answers"))


def save_weights(package: str, name: str, weights: dict[str, dict[str, float]], fitted_on: str) -> None:
    rounded = {head: {k: round(v, 3) for k, v in found.items()} for head, found in weights.items()}
    file = Path(__file__).parents[1] / "core" / package / f"{name}.json"
    file.write_text(json.dumps({"fitted_on": fitted_on, "weights": rounded}, indent=1) + "\n")


def _share(name: str) -> float:
    return hashlib.sha256(name.encode()).digest()[0] / 256


def is_held_out(predicate: str) -> bool:
    """Return whether a predicate of WebNLG or Re-DocRED is kept from the grounding model until it is tested."""
    return _share(predicate_words(predicate)) < 0.25


def grounding(data: Path, name: str, *parts: str) -> list[dict]:
    """Return the edges of `webnlg` or `redocred` in these parts, with `passage`, `label` and `kind`.

    A Re-DocRED paragraph is in one part, and so are all WebNLG texts that a true edge's subject joins. Only `test` has
    the predicates that are held out.
    """
    folder = data / "grounding" / name
    texts = {row["id"]: row["text"] for row in rows(folder / "documents.jsonl.gz")}
    gold = {row["id"]: row for row in rows(folder / "gold.jsonl")}
    found = [row | gold[row["id"]] | {"passage": texts[row["documents"][0]]} for row in rows(folder / "triples.jsonl")]
    groups = DisjointSet(texts)
    for row in found:
        if name == "webnlg" and row["label"]:
            groups.add(row["subject"])
            groups.merge(row["documents"][0], row["subject"])
    shares = {text: _share(min(group)) for group in groups.subsets() for text in group}

    def part_of(row: dict) -> str | None:
        if (share := shares[row["documents"][0]]) < 0.3:
            return "test"
        return None if is_held_out(row["predicate"]) else "tune" if share < 0.45 else "train"

    return [row for row in found if part_of(row) in parts]


def business(part: str) -> tuple[dict[str, dict], list[dict]]:
    """Return the chunks, by id, and the edges of a model-labelled business graph: `dev` or `test`."""
    graph = json.loads((Path(__file__).parent / "labels" / f"business-{part}.json").read_text(encoding="utf-8"))
    return {chunk["id"]: chunk for chunk in graph["chunks"]}, graph["edges"]
