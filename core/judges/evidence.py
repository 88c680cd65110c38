"""A claim together with everything that may be read to judge it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import is_iri, source_name
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, Question
from edgeproof.core.text.sentences import split
from edgeproof.core.text.terms import name_terms

if TYPE_CHECKING:
    from edgeproof.core.trials.matching.answers import Found

# These graphs are extracted from Wikipedia, which therefore cannot confirm them.
_MADE_FROM = {"dbpedia.org": "wikipedia.org", "yago-knowledge.org": "wikipedia.org"}


@dataclass(frozen=True)
class OwnAttestation:
    """A row's or a watched edge's own attestation, before any judge has read it."""

    claim: Claim
    source: str
    study: str
    passage: str | None = None
    facts: StudyFacts = StudyFacts()
    document: Document | None = None
    """The stored document that `source` names, if there is one."""
    extracted: bool = False
    """A model cut it from `document`. It shows nothing until a judge has read it."""
    reader: str | None = None
    """The text-mining system that found it in `source`."""
    includes: tuple[str, ...] = ()
    """The studies that it pools."""

    @property
    def declared_facts(self) -> StudyFacts:
        """Its facts without those that a model read from the document that it cites."""
        if not self.document:
            return self.facts
        read = self.document.facts.stated().items() - self.document.declared_facts.stated().items()
        return replace(self.facts, **{name: None for name, _ in read & self.facts.stated().items()})


@dataclass(frozen=True)
class Evidence:
    """A claim, with the documents and the rows that a judge may read for it."""

    claim: Claim
    documents: tuple[Document, ...] = ()
    statements: tuple[OwnAttestation, ...] = ()
    named: bool = False
    """Whether rows named the documents. Otherwise a search found them."""
    missing: tuple[str, ...] = ()
    """Named documents that are not stored."""
    synonyms: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """Other names of the subject, and of the object."""
    trivial: tuple[tuple[str, float], ...] = ()
    """The project's largest trivial effects, by measure or unit."""
    naming_both: frozenset[str] = frozenset()
    """For a fact, the keys of all documents that name both its ends. There may be more than a judge reads."""
    caveats: tuple[str, ...] = ()
    """What a cap kept from being searched for, in sentences for the verdict's reason."""
    retracted: tuple[str, ...] = ()
    """The sources that would have been read, had they not been retracted."""
    question: Question | None = None
    results: tuple[Attestation, ...] = ()
    """A protocol's claim comes with its question and the results in its grid, and is judged on nothing else."""
    chunks: frozenset[str] = frozenset()
    """The keys of those documents that are a watched graph's own text."""
    answers: "Mapping[str, tuple[Found, ...]]" = field(default_factory=dict, hash=False)
    """By a document's key, what its sheet answers, where that is known already."""

    def as_named_in(self, *documents: Document) -> Claim:
        """The claim, with each end under the name that these documents use."""
        if not any(self.synonyms):
            return self.claim
        postings = [split(document).postings for document in documents]
        of_results = [terms for document in documents if document.reading for terms in _named_in(document.reading)]

        def used(own: str, others: tuple[str, ...]) -> str:
            # A paper may name a drug in its text, and give its results under the arm's code.
            def holders(name: str) -> tuple[bool, int]:
                terms = name_terms(entity_name(name))
                in_a_result = any(named.issuperset(terms) for named in of_results)
                return in_a_result, sum(all(term in held for term in terms) for held in postings)

            return max((own, *others), key=holders)

        subject, object_ = map(used, (self.claim.subject, self.claim.object), self.synonyms)
        return replace(self.claim, subject=subject, object=object_)


@lru_cache(maxsize=256)
def _named_in(sheet: Sheet) -> set[frozenset[str]]:
    """Return the terms of each intervention and each outcome that a sheet has a result for."""
    return {frozenset(name_terms(name)) for one in sheet.results for name in (one.intervention, one.outcome)}


def _site(address: str | None) -> str:
    try:
        return (urlsplit(address).hostname or "").removeprefix("www.") if address else ""
    except ValueError:
        return ""


def outside_sources(claim: Claim, documents: Iterable[Document], own: Sequence[str]) -> list[Document]:
    """Leave out what the graph was built from: the `own` sites and names, and its IRIs' site."""
    home = _site(claim.subject) if is_iri(claim.subject) else ""
    sites = {name.lower() for name in (*own, home, _MADE_FROM.get(home, "")) if name}
    names = set(map(source_name, own))

    def is_own(document: Document) -> bool:
        site = _site(document.url)
        return bool(names & set(document.names)) or any(re.search(rf"(^|\.){re.escape(name)}$", site) for name in sites)

    return [document for document in documents if not is_own(document)]
