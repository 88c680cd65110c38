"""The papers of `trial_tables` with their labels, and the wordings that a model wrote for them."""

import json
import lzma
import re
import tarfile
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import diskcache

from edgeproof.core.domain.document import Document
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.text.sentences import split
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.sentences.tagged import Tagged, tagged_sentences
from edgeproof.core.trials.tables.features import Tables
from training.papers import reader_part

LABELS = Path(__file__).parents[1] / "labels"


def written(name: str) -> list[list[str]]:
    """Return the rows of one of the model-labelled files, without its header."""
    return [line.split("\t") for line in (LABELS / f"{name}.tsv").read_text(encoding="utf-8").splitlines()[1:]]


def papers_in(archive: Path, wanted: Container[str]) -> Iterator[Document]:
    with tarfile.open(archive) as files:
        for member in files:
            if (name := Path(member.name).stem) in wanted:
                yield replace(read_documents(files.extractfile(member).read(), member.name)[0], id=name)


def labelled(data: Path) -> dict[str, dict]:
    with lzma.open(data / "trial_tables" / "labels.jsonl.xz", "rt", encoding="utf-8") as lines:
        return {row["document"]: row for row in map(json.loads, lines)}


@dataclass(eq=False)
class Trial:
    """A paper with its labels."""

    document: Document
    labels: dict
    cache: diskcache.Index

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def has_body(self) -> bool:
        return bool(self.labels["tables"])

    @cached_property
    def sentences(self) -> list[Tagged]:
        if (key := self.document.content_hash) not in self.cache:
            self.cache[key] = tagged_sentences(self.document)
        return self.cache[key]

    @cached_property
    def forms(self) -> list["Trial"]:
        """The paper, and its abstract alone, as PubMed has it."""
        sections = tuple(one for one in self.document.sections if one.in_abstract or one.kind == "title")
        if len(sections) < 2 or not self.has_body:
            return [self]
        text = self.document.text[: max(one.end for one in sections)]
        short = Trial(
            replace(self.document, text=text, sections=sections, tables=()), self.labels | {"tables": []}, self.cache
        )
        short.sentences = [one for one in self.sentences if one.sentence.end <= len(text)]
        return [self, short]

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.document)

    @cached_property
    def table_numbers(self) -> dict[int, int]:
        """For each labelled table, its place among the document's."""
        found = {}
        for at, table in enumerate(self.labels["tables"]):
            printed = {(y, x, _digits(text)) for y, row in enumerate(table["rows"]) for x, text in enumerate(row)}
            shared = [
                sum((c.row, c.column, _digits(c.text)) in printed for c in one.cells) / (len(one.cells) + 5)
                for one in self.tables.tables
            ]
            if shared and max(shared) > 0.3:
                found[at] = shared.index(max(shared))
        return found

    def tags(self, table: int, row: int, column: int) -> dict | None:
        """Return a cell's tags, or None if it has no labels."""
        own = self.labels["tables"][table]
        if not own.get("kind") or row >= len(own["rows"]) or column >= len(own["rows"][row]):
            return None
        rows, columns = own.get("row_tags", []), own.get("column_tags", [])
        layers = own.get("default", {}), *columns[column : column + 1], *rows[row : row + 1]
        tags = {name: value for layer in layers for name, value in layer.items()}
        if any(layer.get("statistic") == "size" for layer in layers):
            tags["statistic"] = "size"
        by_row = any("arm" in layer for layer in rows[row : row + 1])
        return tags | {
            "kind": own["kind"],
            "by_row": by_row,
            "text": own["rows"][row][column],
            "row": row,
            "column": column,
        }

    def tagged_places(self) -> Iterator[tuple[int, list[dict | None]]]:
        """Yield each labelled table's number, with the tags of each of its places."""
        for table, at in self.table_numbers.items():
            found = [self.tags(table, place.cell.row, place.column) for place in self.tables.places[at]]
            fits = zip(found, self.tables.places[at], strict=True)
            yield (
                at,
                [tags if tags and _digits(tags["text"]) == _digits(place.cell.text) else None for tags, place in fits],
            )


def _digits(text: str) -> str:
    return re.sub(r"\^\{.*?\}|[\W_]", "", text)[:6]


def trials(data: Path, parts: Container[str], cache: Path) -> list[Trial]:
    """Return the labelled papers of some of `reader_part`'s parts."""
    labels = {name: row for name, row in labelled(data).items() if reader_part(name) in parts}
    index = diskcache.Index(str(cache / "tagged"))
    return [
        Trial(appraised(one), labels[one.id], index)
        for one in papers_in(data / "trial_tables" / "papers.tar.xz", labels)
    ]


def _figure_tags(sentence: str, outcome: str, time: str, stage: str, statistic: str, figures: str) -> Iterator[dict]:
    common = {"sentence": int(sentence), "outcome": outcome} | ({"time": time} if time != "-" else {})
    common |= {stage: True} if stage != "final" else {}
    for role, _, text in (figure.strip().partition("=") for figure in figures.split(";;")):
        name, *contrast = role.split() or [""]
        own = (
            {"arm": name, "statistic": statistic}
            if len(name) == 1 and name.isupper()
            else {"role": name, "contrast": contrast}
        )
        if text and own.get("statistic") != "-" and own.get("role", "p") in ("p", "p_within", "diff", "ratio"):
            yield common | own | {"text": text}


def arm_labels(name: str, kind: str, size: str, aliases: str = "") -> dict:
    names = [one.strip() for one in aliases.split("|") if one.strip(" -")]
    return {"name": name, "control": kind == "control", "size": int(size) if size.isdigit() else None, "aliases": names}


def labelled_abstracts(data: Path, cache: diskcache.Index) -> list[Trial]:
    """Return the abstracts of further papers, whose arms and figures a model labelled."""
    labels = defaultdict(lambda: {"arms": {}, "design": "parallel", "tables": [], "sentence_figures": []})
    for paper, key, *rest in written("abstracts"):
        if key.isdigit():
            labels[paper]["sentence_figures"] += _figure_tags(key, *rest)
        else:
            labels[paper]["arms"][key] = arm_labels(*rest)
    found = []
    for document in papers_in(data / "trial_tables" / "unlabelled.tar.xz", labels):
        sections = tuple(one for one in document.sections if one.in_abstract or one.kind == "title")
        short = replace(document, text=document.text[: max(one.end for one in sections)], sections=sections, tables=())
        sentences = [short.text[one.start : one.end] for one in split(short).sentences]
        found.append(Trial(appraised(short), labels[document.id] | {"abstract": sentences}, cache))
    return [one for one in found if len(one.labels["arms"]) > 1]
