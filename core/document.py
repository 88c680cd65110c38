"""Documents and the passages cut from them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import urlsplit

from edgeproof.core.identity import digest, source_name
from edgeproof.core.study import StudyFacts

SectionKind = Literal[
    "title", "abstract", "background", "methods", "results", "table", "discussion", "conclusions", "references", "other"
]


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

    @cached_property
    def content_hash(self) -> str:
        return digest(self.text)

    @cached_property
    def key(self) -> str:
        """Names this version of the document."""
        return digest(self.id, self.content_hash, self.url, self.facts.stated())

    @property
    def origin(self) -> str:
        """A later document of the same origin replaces this one."""
        if self.file and not self.identifiers:
            return digest("file", self.file)
        return digest("id", source_name(self.id))

    @property
    def names(self) -> list[str]:
        """Everything that a row may call this document."""
        names = [self.id, *self.identifiers, *([self.url] if self.url else [])]
        if self.file:
            name = self.file.replace("\\", "/").rpartition("/")[2]
            names += [name, name.rpartition(".")[0] or name]
        return list(dict.fromkeys(map(source_name, names)))

    @property
    def study(self) -> str:
        """The unit of independence: a paper, else a web site, else a distinct text."""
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
