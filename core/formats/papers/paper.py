"""Building a document from paragraphs in sections and a publisher's metadata. Every reader of papers ends here."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from edgeproof.core.domain.document import RETRACTED_TITLE, Document, PaperFormat, Section, SectionKind
from edgeproof.core.domain.identity import source_name
from edgeproof.core.domain.study import Design, StudyFacts
from edgeproof.core.domain.table import Table
from edgeproof.core.formats.decoding import UNDECODABLE, base_name
from edgeproof.core.formats.papers.cells import Entry, laid_out
from edgeproof.core.formats.papers.sections import section_kind

DOI = re.compile(r"10\.\d{4,9}/[^\s\"<>]*[^\s\"<>.,;)]")
# The first match wins: a protocol is also indexed as a trial, and a meta-analysis as a review.
_PUBLICATION_TYPES: dict[Design, str] = {
    "protocol": r"protocol",
    "meta_analysis": r"meta.analysis",
    "animal": r"veterinary",
    "rct": r"randomi[sz]ed controlled trial$",
    "case_report": r"case.reports?$",
    "observational": r"^observational study",
    "review": r"^(?!systematic|scientific|book|peer).*\breview\b",
}
_NOTICE_TYPE = re.compile(
    r"(?:published )?erratum|corrigendum|correction|(?:partial-)?retraction(?: of publication| notice| note)?|"
    r"expression.of.concern"
)
_LABEL = re.compile(r"(?:^|(?<=[.)] ))([A-Z][A-Z ,/&]{2,50}|Background|Introduction|Methods?|Results?|Conclusions?): ")


class Block(NamedTuple):
    """A paragraph, and the section that it is in."""

    kind: SectionKind
    heading: str
    in_abstract: bool
    text: str
    table: Table | None = None
    """The table that the text is the rows of, with offsets into that text."""


class Outline:
    """Follows a document's headings. A subsection is of its parent's kind."""

    def __init__(self) -> None:
        self._open: list[tuple[float, SectionKind]] = []
        self._heading = ""

    def enter(self, heading: str, level: float) -> None:
        """Open a section under this heading. A higher level is nested more deeply."""
        self._open = [parent for parent in self._open if parent[0] < level]
        kind, self._heading = section_kind(heading), heading
        if kind == "references":
            self._open = []
        if kind:
            self._open.append((level, kind))

    def blocks(self, text: str) -> Iterator[Block]:
        kinds = [kind for _, kind in self._open]
        if kinds == ["abstract"]:
            yield from abstract_blocks(text)
        elif "references" not in kinds:
            kind: SectionKind = next((kind for kind in kinds if kind != "abstract"), "other")
            yield Block(kind, self._heading, "abstract" in kinds, text)


def abstract_blocks(abstract: str) -> Iterator[Block]:
    """Split an abstract into sections at the labels in its running text, such as "METHODS: "."""
    opening, *labelled = _LABEL.split(abstract)
    yield Block("abstract", "Abstract", True, opening.strip())
    for label, text in zip(labelled[::2], labelled[1::2], strict=True):
        yield Block(section_kind(label) or "abstract", label.capitalize(), True, text.strip())


def table_blocks(
    caption: str, grids: Iterable[tuple[Sequence[Sequence[Entry]], int]], notes: Sequence[str], is_picture: bool = False
) -> Iterator[Block]:
    """Yield a caption, the tables under it and their notes. Each grid is its rows and the number of its header rows."""
    yield Block("table", caption, False, caption)
    found = [(text, table) for text, table in (laid_out(*grid) for grid in grids) if table.cells]
    if is_picture and not found:
        found = [("", Table("", (), unread="it is a picture"))]
    for text, table in found:
        yield Block(
            "table", caption, False, text, replace(table, caption=caption, notes="\n".join(filter(None, notes)))
        )
    yield from (Block("table", caption, False, note) for note in notes)


def _moved(table: Table, by: int) -> Table:
    cells = tuple(replace(cell, start=cell.start + by, end=cell.end + by) if cell.end else cell for cell in table.cells)
    return replace(table, cells=cells, start=table.start + by, end=table.end + by)


def paper(
    format_: PaperFormat | None,
    path: str | None,
    title: str,
    blocks: Iterable[Block],
    *,
    pmcid: str | None = None,
    pmid: str | None = None,
    doi: str | None = None,
    date: str = "",
    author: str | None = None,
    types: Iterable[str] = (),
    cites: Iterable[str] = (),
) -> Document:
    """Build a document from a paper's title, paragraphs and metadata.

    `path` is None for one record of many in a file. `author` is the first author's surname, and `types` are
    the publisher's publication types.
    """
    text = ""
    sections: list[Section] = []
    tables = []
    for kind, heading, in_abstract, paragraph, table in (Block("title", "", False, title), *blocks):
        if table:
            tables.append(_moved(table, len(text)))
        if not paragraph:
            continue
        start, text = len(text), f"{text}{UNDECODABLE.sub(' ', paragraph)}\n\n"
        if sections and (sections[-1].kind, sections[-1].heading) == (kind, heading):
            start = sections.pop().start
        sections.append(Section(kind, heading, start, len(text), in_abstract))
    pmcid = pmcid and f"PMC{pmcid.upper().removeprefix('PMC')}"
    identifiers = tuple(source_name(name) for name in (pmcid, pmid, doi) if name)
    types = [name.lower() for name in types]
    design = next((d for d, pattern in _PUBLICATION_TYPES.items() if any(re.search(pattern, t) for t in types)), None)
    if design == "review" and re.search(r"(?i)meta-?analysis|systematic review", " ".join([title, *types])):
        design = None  # Publishers file every kind of review under one heading.
    year = re.search(r"\b(1[5-9]|20)\d\d\b", date)
    return Document(
        pmcid or (pmid and f"PMID:{pmid}") or next(iter(identifiers), None) or (base_name(path) if path else title),
        text,
        title or None,
        identifiers=identifiers,
        file=path,
        sections=tuple(sections),
        facts=StudyFacts(design, year=int(year[0]) if year else None, author=author or None),
        format=format_,
        tables=tuple(tables),
        retracted=bool({"retracted publication", "retracted-article"} & set(types) or RETRACTED_TITLE.match(title)),
        notice=any(map(_NOTICE_TYPE.fullmatch, types)),
        cites=tuple(sorted({source_name(name) for name in cites if name})),
    )
