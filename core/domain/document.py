"""Documents and the passages cut from them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from edgeproof.core.domain.identity import digest, normalise, source_name
from edgeproof.core.domain.result import Fact as Fact
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import Registration, StudyFacts
from edgeproof.core.domain.table import Cell, Table

SectionKind = Literal[
    "title", "abstract", "background", "methods", "results", "table", "discussion", "conclusions", "references", "other"
]
PaperFormat = Literal["jats", "html", "docx", "pdf", "pubmed", "medline", "ris"]
"""The formats that a paper can arrive in, from the one that gives the best text to the worst."""

RETRACTED_TITLE = re.compile(
    r"(?i)[\s#]*(?:\[(?:retracted|withdrawn)\]|(?:retracted|withdrawn)(?: article| paper)?\s*[:–—])"
)
# The punctuation matters: "Correction of anaemia" and "Retraction of the eyelid" are titles of studies.
_NOTICE_TITLE = re.compile(
    r"(?i)[\s#\[]*(?:(?:authors?'?s?'?|publisher'?s?|editorial|notice of|statement of) )?"
    r"(?:(?:errat(?:um|a)|corrigend(?:um|a)|expression of concern)\b|"
    r"(?:correction|retraction)(?: not(?:e|ice))?(?: to| for)?\s*(?:[:–—“\"\]]|\.?$))"
)
REGISTRATION = re.compile(
    r"\b(NCT ?\d{8}|ISRCTN[ :]{0,2}\d{8}|ACTRN ?\d{14}|DRKS\d{8}|UMIN\d{9}|NTR ?\d{3,5}|ChiCTR[\w-]{6,16}\d|"
    r"IRCT\d{6,}N\d+|CTRI/\d{4}/\d+/\d+)\b"
)


def own_registration(numbers: Collection[str]) -> str | None:
    """Return the one that names a paper's trial. With two from one registry it reports several trials, and has none."""
    registries = {re.sub(r"\d.*", "", number) for number in numbers}
    best = min(numbers, key=lambda number: (not number.startswith("NCT"), number), default=None)
    return best if len(registries) == len(numbers) else None


def record_name(name: str) -> str:
    """Return the name of the records that list a paper or a registration."""
    return f"record of {name}"


@dataclass(frozen=True)
class Section:
    kind: SectionKind
    heading: str
    start: int
    end: int
    in_abstract: bool = False


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    title: str | None = None
    url: str | None = None
    identifiers: tuple[str, ...] = ()
    """PMCID, PMID and DOI, as far as they are known."""
    file: str | None = None
    """The path of the file that this document is the whole of."""
    sections: tuple[Section, ...] = ()
    facts: StudyFacts = StudyFacts()
    declared: StudyFacts | None = None
    """The facts that it came with, kept apart once appraisal has added to `facts`."""
    appraisal: tuple[Fact, ...] = ()
    format: PaperFormat | None = None
    aliases: tuple[str, ...] = ()
    """The names of the files that hold the same paper in other formats."""
    retracted: bool = False
    """As flagged by its publisher or PubMed, or in its title."""
    cites: tuple[str, ...] = ()
    """The identifiers in its bibliography."""
    part_of: str | None = None
    """The study, if its row or its record names one."""
    notice: bool = False
    """Whether its publisher files it as an erratum, a retraction notice or an expression of concern."""
    written: str | None = None
    """When a graph's chunk was written, in ISO 8601, if the graph says. A later chunk may end an earlier one's fact."""
    tables: tuple[Table, ...] = field(default=(), hash=False)
    """Those that its file marks as tables. `tables_of` also finds those that are only typed in its text."""
    reading: Sheet | None = field(default=None, hash=False)
    """Its stored results, with people's corrections applied. None until it has been read."""
    registration: Registration | None = field(default=None, hash=False)
    """Set if it is a registry's record."""

    @cached_property
    def content_hash(self) -> str:
        return digest(self.text)

    @cached_property
    def key(self) -> str:
        """A hash that identifies this version of the document. Its reading is no part of it."""
        return digest(
            self.id,
            self.content_hash,
            self.url,
            self.facts.stated(),
            *self.identifiers,
            *self.aliases,
            self.retracted,
            self.part_of,
            *filter(None, [self.written]),
        )

    @property
    def declared_facts(self) -> StudyFacts:
        """Its facts without those that a model read from its text."""
        return self.declared or self.facts

    @property
    def headline(self) -> str:
        """Its title, or else the start of its first line."""
        return self.title or self.text[:300].strip().partition("\n")[0]

    @property
    def says_retracted(self) -> bool:
        return self.retracted or bool(RETRACTED_TITLE.match(self.headline))

    @property
    def is_notice(self) -> bool:
        """Whether it is about another paper, as a retraction notice is. It often repeats that paper's title."""
        return self.notice or bool(_NOTICE_TITLE.match(self.headline))

    @property
    def is_correction(self) -> bool:
        """Whether it opens as a newspaper's correction does, which withdraws nothing but the error."""
        return not self.notice and bool(re.match(r"(?i)\W*correction\b", self.headline))

    @property
    def origin(self) -> str:
        """A hash of where the document came from. A later document of the same origin replaces this one."""
        if self.file and not self.identifiers:
            return digest("file", self.file)
        return digest("id", source_name(self.id))

    @property
    def names(self) -> list[str]:
        """Everything that a row may call this document."""
        names = [self.id, *self.identifiers, *([self.url] if self.url else []), *self.file_names, *self.aliases]
        return list(dict.fromkeys(map(source_name, names)))

    @property
    def file_names(self) -> list[str]:
        name = (self.file or "").replace("\\", "/").rpartition("/")[2]
        return [name, name.rpartition(".")[0] or name] if name else []

    @property
    def title_name(self) -> str | None:
        """A name made from the title, for matching papers that have no identifier. None if the title is short."""
        words = re.findall(r"\w+", normalise(self.title or ""))
        return f"title {digest(''.join(words))}" if self.format and len(words) >= 7 else None

    @property
    def record_names(self) -> list[str]:
        """For a registry's record, the names under which its trial's papers look for it."""
        own = self.registration
        return [record_name(name) for name in (own.number, *own.other_numbers, *own.papers)] if own else []

    @cached_property
    def cell_by_span(self) -> dict[tuple[int, int], tuple[int, Cell]]:
        """The cells under its marked tables' headers, each with its table's place."""
        return {
            (cell.start, cell.end): (at, cell)
            for at, table in enumerate(self.tables)
            for cell in table.cells
            if cell.end and cell.row >= table.header_rows
        }

    def section_at(self, offset: int) -> Section | None:
        return next((section for section in self.sections if section.start <= offset < section.end), None)

    @property
    def study(self) -> str:
        """The unit of independence: a registered trial, else a paper, else a web site, else a distinct text."""
        if self.part_of:
            return source_name(self.part_of)
        if registration := next((fact for fact in self.appraisal if fact.name == "registration"), None):
            return str(registration.value)
        if self.identifiers:
            return source_name(self.identifiers[0])
        if self.url and not self.facts.describes_a_study and (host := _host(self.url)):
            return host
        return self.content_hash

    def passage(self, start: int, end: int) -> "Passage":
        return Passage(self.id, self.key, start, end, self.text[start:end])


@dataclass(frozen=True)
class Passage:
    document: str
    document_key: str
    start: int
    end: int
    text: str


def _host(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None
