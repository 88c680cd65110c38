"""Asking a claim's sheets its question, unless the last verdict's record has a sheet's answer already."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pydantic import TypeAdapter

from edgeproof.client import __version__
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.inference.runtime import pause
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.trials.answers import answers_in, is_asked, question_for
from edgeproof.core.trials.matching.answers import Found

_STORED = TypeAdapter(dict[str, tuple[Found, ...]])


@dataclass(frozen=True)
class SheetAnswers:
    by_document: Mapping[str, tuple[Found, ...]] = field(default_factory=dict)
    asked: Sequence[str] = ()
    """The keys of the documents that were asked. The others cannot have tested the claim's subject."""
    stored: str | None = None
    """The answers as JSON, each under a digest of the sheet's state and the question."""


def ask(evidence: Evidence, reports: Iterable[tuple[Document, str]], stored: str | None) -> SheetAnswers:
    """Return what each report, given with its sheet's state, answers. `stored` is that of an earlier call."""
    known = _STORED.validate_json(stored) if stored else {}
    by_document, asked, kept = {}, [], {}
    for document, state in reports:
        pause()
        question = question_for(evidence, document)
        name = digest(__version__, state, vars(question), evidence.named, document.facts.crossover)
        found = known.get(name)
        if found is not None or is_asked(evidence, document, question):
            kept[name] = found = answers_in(evidence, document, not evidence.named) if found is None else found
            asked.append(document.key)
        by_document[document.key] = found or ()
    text = _STORED.dump_json(kept, exclude_defaults=True).decode() if kept else None
    return SheetAnswers(by_document, asked, text)
