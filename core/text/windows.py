"""The passages of some documents that are most likely to settle a claim."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from edgeproof.core.domain.document import Document, Passage
from edgeproof.core.text.instructions import is_instruction
from edgeproof.core.text.sentences import SplitDocument, split
from edgeproof.core.text.terms import name_terms

LONGEST_WINDOW = 380
_NAME_AND_VERB = re.compile(r"(?!The |His |Her |Its )([A-Z]\w+(?: [A-Z][\w.]+)+) (?:was|is|won|wrote|died|married)\b")
_ASIDE = re.compile(r" \([^()]*\)$|,? (?:Inc|Ltd|LLC|Corp|Corporation|GmbH|AG|plc|S\.A)\.?$")
_TRADE = re.compile(
    r"(?: (?:Systems|Software|Technolog(?:y|ies)|(?:Telec|C)ommunications|Network(?:s|ing)|Solutions|Microsystems|"
    r"Group|Holdings|Company|Industries|Enterprises|International|Labs|Laboratories|Pharmaceuticals|Limited))+$"
)


@dataclass(frozen=True)
class Window:
    """A sentence, with those before it if they name the subject. Shares run from 0 to 1."""

    document: Document
    passage: Passage
    subject: float
    object: float
    predicate: float
    document_names_object: bool
    score: float
    position: int
    """Of its last sentence, among the document's."""


@dataclass(frozen=True)
class Windows:
    ranked: list[Window]
    naming_subject: int
    """The number of documents that name the subject."""
    side_by_side: int
    """The number of documents with a window that names both."""


def short_name(name: str) -> str:
    """Return a name as running text has it after its first mention: "Siebel Systems, Inc." is "Siebel"."""
    bare = _ASIDE.sub("", name) or name
    short = _TRADE.sub("", bare)
    return short if len(short) > 2 else bare


def weights(names: Sequence[str], texts: Sequence[SplitDocument]) -> dict[str, float]:
    """Return each term's share of a name. Rare terms weigh more."""
    total = sum(len(text.sentences) for text in texts)
    raw = {term: math.log(2 + (total + 20) / (1 + sum(len(t.postings.get(term, ())) for t in texts))) for term in names}
    return {term: weight / sum(raw.values()) for term, weight in raw.items()}


def shares(name: dict[str, float], text: SplitDocument) -> dict[int, float]:
    """Return the share of a name that each sentence holds, by the sentence's position."""
    found: dict[int, float] = defaultdict(float)
    for term, weight in name.items():
        for position in text.postings.get(term, ()):
            found[position] += weight
    return dict(found)


def find_windows(subject: str, wording: str, object_: str, documents: Iterable[Document]) -> Windows:
    """Return the passages that name most of a claim's subject, object and wording, best first."""
    texts = [split(document) for document in documents]
    subject_terms, object_terms = (name_terms(short_name(name)) for name in (subject, object_))
    # "Paris" in "Paris Hilton" is no sign of the object.
    object_terms = [term for term in object_terms if term not in subject_terms] or object_terms
    names = [weights(found, texts) for found in (subject_terms, object_terms, name_terms(wording))]
    windows: list[Window] = []
    naming_subject = side_by_side = 0
    for text in texts:
        subjects, objects, predicates = (shares(name, text) for name in names)
        if max(subjects.values(), default=0) < 0.5:
            continue
        known = {*subject_terms, *object_terms}
        found = sorted(_windows(text, subjects, objects, predicates, known), key=lambda w: -w.score)
        if max(subjects.values()) > 0.7:
            naming_subject += 1
            side_by_side += any(w.subject > 0.45 and w.object > 0.7 for w in found)
        windows += found[:4]
    return Windows(_varied(windows), naming_subject, side_by_side)


def _windows(
    text: SplitDocument,
    subjects: dict[int, float],
    objects: dict[int, float],
    predicates: dict[int, float],
    known: set[str],
) -> Iterator[Window]:
    sentences = text.sentences
    mentions = sum(share > 0.4 for share in subjects.values())
    opening = max(subjects.get(position, 0) for position in range(3))
    topic = max(opening, min(1.0, 6 * mentions / (len(sentences) + 5)))
    topic *= max(subjects.values()) if max(subjects.values()) > 0.7 else 0
    # Where the predicate is said of someone else, the object is theirs.
    names_object = any(share > 0.7 and (at in subjects or predicates.get(at, 0) < 0.7) for at, share in objects.items())
    for last in sorted({at for at, share in objects.items() if share > 0.3} | set(subjects)):
        first, subject = last, subjects.get(last, 0.0)
        object_, predicate = objects.get(last, 0.0), predicates.get(last, 0.0)
        end = sentences[last].end
        for earlier in range(last - 1, max(last - 4, -1), -1):
            if subject > 0.4 or end - sentences[earlier].start > LONGEST_WINDOW:
                break
            # A list or an infobox puts the predicate on the line above its value.
            label = not predicate and earlier in predicates and end - sentences[earlier].start < 90
            if subjects.get(earlier, 0.0) > 0.4 or label:
                first, subject = earlier, subjects.get(earlier, 0.0)
                predicate = max(predicate, predicates.get(earlier, 0.0))
        length = end - sentences[first].start
        named = max(subject, 0.5 * topic)
        if named < 0.3 or (last not in subjects and _is_about_another(text.text(last), known)):
            continue
        score = 1.5 * named + 2 * object_**2 + named * object_ + 0.8 * predicate + 0.3 * topic
        score -= 0.15 * (last - first) + 0.5 * (length < 30) + max(0, length - 250) / 800
        score -= 0.6 * text.text(last).endswith("?")
        passage = text.document.passage(sentences[first].start, end)
        yield Window(text.document, passage, subject, object_, predicate, names_object, score, last)


def _is_about_another(sentence: str, known: set[str]) -> bool:
    """Say whether a sentence opens with the full name of someone who is not in the claim."""
    opening = _NAME_AND_VERB.match(sentence)
    return bool(opening and known.isdisjoint(name_terms(opening[1])))


def _varied(windows: list[Window]) -> list[Window]:
    """Sort windows best first and drop copies. Each further window from one document ranks lower."""
    heard: dict[str, int] = defaultdict(int)
    seen, ranked = set(), []
    for window in sorted(windows, key=lambda w: (-w.score, w.document.key, w.passage.start)):
        text = " ".join(window.passage.text.split())
        if text not in seen and not is_instruction(text):
            seen.add(text)
            ranked.append((window.score - 0.4 * heard[window.document.key], window))
            heard[window.document.key] += 1
    return [window for _, window in sorted(ranked, key=lambda pair: -pair[0])]
