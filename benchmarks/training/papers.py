"""The papers with labelled findings, split by PMCID, and the texts that training must not see."""

import hashlib
import html
import re
import tarfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from edgeproof.core.domain.document import Document
from edgeproof.core.formats.papers.jats import read_jats
from edgeproof.core.formats.papers.sections import find_sections

from datasets import part, rows


@dataclass(frozen=True)
class Labelled:
    """One finding, as the doctors recorded it."""

    id: str
    intervention: str
    comparator: str
    outcome: str
    direction: str
    quotes: tuple[str, ...]


@dataclass(frozen=True)
class Paper:
    document: Document
    findings: list[Labelled]
    source: str


def reader_part(pmcid: str) -> str:
    """Return `train` (five eighths of the papers), `tune` (an eighth) or `test` (a quarter).

    `tune` and `test` lie within the `report` half of `datasets.part`.
    """
    if part(pmcid) == "fit":
        return "train"
    return ("test", "tune", "test", "train")[hashlib.sha256(pmcid.encode()).digest()[1] % 4]


def _labelled(name: str, row: dict, gold: dict) -> Labelled:
    names = (html.unescape(html.unescape(row.get(key) or "")).strip() for key in ("subject", "comparator", "object"))
    return Labelled(name, *names, gold["predicate"], tuple(gold["quotes"]))


def findings_papers(data: Path, wanted: str) -> Iterator[Paper]:
    found = defaultdict(list)
    for row in rows(data / "findings" / "gold.jsonl"):
        found[row["document"]].append(_labelled(row["id"], row, row))
    with tarfile.open(data / "findings" / "papers.tar.xz") as archive:
        for member in archive:
            if reader_part(name := member.name.removesuffix(".nxml")) == wanted:
                yield Paper(
                    read_jats(etree.parse(archive.extractfile(member)).getroot(), name), found[name], "findings"
                )


def _inference_findings(data: Path) -> Iterator[tuple[str, Labelled]]:
    gold = {row["id"]: row for row in rows(data / "evidence_inference" / "gold.jsonl")}
    for row in rows(data / "evidence_inference" / "triples.jsonl"):
        question, _, option = row["id"].partition("/")
        if option == "increases":
            yield row["documents"][0], _labelled(question, row, gold[question])


def doctors_findings(data: Path) -> Iterator[Labelled]:
    yield from (finding for _, finding in _inference_findings(data))
    yield from (_labelled(row["id"], row, row) for row in rows(data / "findings" / "gold.jsonl"))


def inference_papers(data: Path, wanted: str) -> Iterator[Paper]:
    folder, found = data / "evidence_inference", defaultdict(list)
    for paper, finding in _inference_findings(data):
        found[paper].append(finding)
    for row in rows(folder / "documents.jsonl.gz"):
        if reader_part(row["id"]) == wanted:
            document = Document(row["id"], row["text"], sections=find_sections(row["text"]))
            yield Paper(document, found[row["id"]], "evidence_inference")


def letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())


def reserved(data: Path) -> Callable[[str], bool]:
    """Return a test of whether a text opens with the title of a paper that is kept for measuring."""
    titles = [row.get("title") or "" for row in rows(data / "medevidence" / "documents.jsonl.gz")]
    titles += [" ".join(row["sentences"][0]) for row in rows(data / "dimb_re" / "dev.jsonl.gz")]
    titles += [
        "".join(etree.parse(file).find(".//article-title").itertext()) for file in (data / "inputs" / "jats").iterdir()
    ]
    for wanted in ("tune", "test"):
        titles += [p.document.text[:300].removeprefix("TITLE:") for p in inference_papers(data, wanted)]
        titles += [p.document.title for p in findings_papers(data, wanted)]
    openings = {opening for title in titles if len(opening := letters(title)[:50]) == 50}
    return lambda text: letters(text[:300]).removeprefix("title")[:50] in openings


def training_papers(data: Path, is_reserved: Callable[[str], bool]) -> list[Paper]:
    """Return the `train` papers, less those that the number reader is measured on."""
    numbers = {row["document"] for row in rows(data / "trial_numbers" / "gold.jsonl")}
    papers = (*findings_papers(data, "train"), *inference_papers(data, "train"))
    return [
        paper
        for paper in papers
        if not is_reserved(paper.document.text)
        and not (paper.document.id in numbers and part(paper.document.id) == "report")
    ]


def is_quoted(sentence: str, finding: Labelled) -> bool:
    """Say whether a sentence and one of the finding's quotes share most of the shorter one."""
    text = letters(sentence)
    quotes = (letters(quote) for quote in finding.quotes if "\t" not in quote)
    return len(text) > 20 and any(len(q) > 20 and (q[3:63] in text or text[3:63] in q) for q in quotes)
