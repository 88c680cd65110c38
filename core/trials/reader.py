"""Reading a document once, into its sheet."""

from dataclasses import replace
from functools import lru_cache

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Dropped, EffectQuestion, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.bias import read_bias
from edgeproof.core.trials.directions.stated import stated_results
from edgeproof.core.trials.matching.acceptance import ranked
from edgeproof.core.trials.models import Models, shipped_trees, weights_version
from edgeproof.core.trials.registry.sheet import sheet_of
from edgeproof.core.trials.results import contradiction, with_results
from edgeproof.core.trials.sentences.relations import relations_in
from edgeproof.core.trials.sentences.tagged import tagged_sentences
from edgeproof.core.trials.transcription import transcribe

LOCAL = "local-"
RULES_VERSION = 4
"""Raise it when a change of code, and not of weights, changes what the local reader returns."""


def _linked(sheet: Sheet, models: Models) -> Sheet:
    """Link each direction in words to the entry that has its figures, which is then known by that name too."""
    entries, results, taken = dict(sheet.entry_by_id), [], set()
    for words in sheet.results:
        asked = EffectQuestion(words.intervention, f"{words.outcome} {words.time_point or ''}", words.comparator)
        pair = {(sheet.arm(words.arms[0]), sheet.arm(words.arms[1])): 1.0} if words.arms else {}
        best = (
            next(iter(ranked(sheet, asked, models, pair)), None)
            if words.finding in ("between_groups", "stated")
            else None
        )
        is_beside = best and best.start == words.start and meaning(best.outcome) == meaning(words.outcome)
        fits = best and (is_beside or not best.doubt) and not contradiction(best.facts, words.direction)
        if best and best.entry and fits and (best.entry, words.arms) not in taken:
            taken.add((best.entry, words.arms))
            entry, words = entries[best.entry], replace(words, entry=best.entry)
            entries[entry.id] = replace(entry, other_names=tuple(dict.fromkeys((*entry.other_names, words.outcome))))
        results.append(words)
    return replace(sheet, entries=tuple(entries.values()), results=tuple(results))


class LocalReader:
    """The default reader. Its models ship with the package, so it needs no key and no download."""

    @property
    def name(self) -> str:
        """The reader and its version. A stored sheet under another version is out of date."""
        return f"{LOCAL}{RULES_VERSION}-{weights_version()}"

    def read(self, document: Document) -> Sheet:
        """Return the document's sheet, as it is stored. Each figure and result has the offsets of its words."""
        if document.registration:
            return replace(sheet_of(document, document.registration), reader=self.name)
        sentences = tagged_sentences(document)
        sheet = transcribe(document, sentences)
        sheet = replace(
            sheet, reader=self.name, bias=read_bias(document), relations=tuple(relations_in(document, sentences))
        )
        if document.facts.design == "protocol":
            return replace(sheet, entries=(), statements=())
        found = list(stated_results(sheet, sentences))
        results = {one.id: one for one in found if isinstance(one, Result)}
        dropped = (*sheet.dropped, *(one for one in found if isinstance(one, Dropped)))
        return _linked(replace(sheet, results=tuple(results.values()), dropped=dropped), shipped_trees)


@lru_cache(maxsize=256)
def _read_now(document: Document) -> Sheet:
    return with_results(LocalReader().read(document), bool(document.facts.crossover))


def reading_of(document: Document) -> Sheet:
    """Return the document's sheet with its results: the stored one, or else one that is read now and remembered."""
    return document.reading or _read_now(document)
