"""Finding an edge's ends in a sentence, under the forms that a reader would know them by."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import fuzz

from edgeproof.core.text.terms import STOP_WORDS, stem, words
from edgeproof.core.text.windows import short_name

LIKE_SPELLING = 88
"""How alike, of 100, two long words must be to count as one: "haemorrhage" and "hemorrhage" are."""
_WORD = re.compile(r"[^\W_]+")
_NAME_BEFORE = re.compile(r"\b(?!(?:Mr|Mrs|Ms|Dr|Prof|Professor|Sir|The|In|At|When|After|But|And)\b)[A-Z][\w'’-]* $")
_NAME_AFTER = re.compile(r"[ -][A-Z0-9]")
Span = tuple[int, int]
_Tokens = Sequence[tuple[str, Span]]


class Mentions(NamedTuple):
    """Where a sentence names one end."""

    whole: tuple[Span, ...] = ()
    partial: tuple[Span, ...] = ()
    """Where it has only some of the name's words, which may or may not stand for the end."""

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.whole or self.partial


@lru_cache(maxsize=100_000)
def _terms(word: str) -> tuple[str, ...]:
    """Return a word's stems. Letters and digits are parted, so that "IL6" is "IL-6"."""
    return tuple(stem(part) for one in words(word) for part in re.findall(r"\d+|\D+", one))


@lru_cache(maxsize=8192)
def _tokens(text: str) -> _Tokens:
    found = re.finditer(r"\d{1,3}(?:,\d{3})+\b|[^\W_]+", text)
    return [(term, word.span()) for word in found for term in _terms(word[0])]


def _alike(one: str, other: str) -> bool:
    return one == other or (len(one) > 6 and len(other) > 6 and fuzz.ratio(one, other) >= LIKE_SPELLING)


def _as_written(name: Sequence[str], tokens: _Tokens) -> list[Span]:
    """Return the runs of whole words that have the name's terms in order."""
    found = []
    for at in range(len(tokens) - len(name) + 1):
        if tokens[at][0] == name[0] and all(a == b for a, (b, _) in zip(name, tokens[at:], strict=False)):
            first, last = tokens[at][1], tokens[end := at + len(name) - 1][1]
            if (not at or tokens[at - 1][1] != first) and (end + 1 == len(tokens) or tokens[end + 1][1] != last):
                found.append((first[0], last[1]))
    return found


def _reworded(name: Sequence[str], tokens: _Tokens) -> list[Span]:
    """Return the shortest run that has all of the name's terms, in any order and spelling: "cancer of the lung"."""
    wanted = {term for term in name if term not in STOP_WORDS}
    hits = [(at, term) for at, (word, _) in enumerate(tokens) for term in wanted if _alike(term, word)]
    runs = []
    for n, (first, _) in enumerate(hits):
        near = [(at, term) for at, term in hits[n:] if at - first < len(name) + 2]
        if {term for _, term in near} == wanted:
            last = max(min(at for at, one in near if one == term) for term in wanted)
            # Another number or letter makes another name: "IL-8 at 6 h" is not "IL-6".
            if all(word in wanted or (word.isalpha() and len(word) > 1) for word, _ in tokens[first:last]):
                runs.append((tokens[first][1][0], tokens[last][1][1]))
    return sorted(runs, key=lambda run: run[1] - run[0])[:1]


def initials(name: str) -> str:
    """Return a name's initials in capitals, as "TNF" for "tumor necrosis factor". One word has none."""
    letters = "".join(word[0] for word in _WORD.findall(name) if word.lower() not in STOP_WORDS).upper()
    return letters if len(letters) > 1 and letters.isalpha() else ""


def _abbreviated(name: str, text: str) -> list[Span]:
    """Return the places of a name's initials, or of the capitalised words that a name in capitals stands for."""
    if (letters := initials(name)) and letters in text.replace(".", ""):
        dotted = r"\.?".join(letters)
        return [found.span() for found in re.finditer(rf"\b{dotted}s?\b", text)]
    if re.fullmatch(r"[A-Z]{2,6}", name):
        spelt_out = r" (?:(?:of|and|for|the) )*".join(rf"{letter}[a-z]+" for letter in name)
        return [found.span() for found in re.finditer(rf"\b{spelt_out}\b", text)]
    return []


def _in_part(name: Sequence[str], tokens: _Tokens) -> list[Span]:
    """Return the runs of words that are all in the name."""
    wanted = {term for term in name if term not in STOP_WORDS and len(term) > 1}
    runs: list[Span] = []
    before = -2
    for at, (term, (start, end)) in enumerate(tokens):
        if term in wanted:
            runs.append((runs.pop()[0] if at == before + 1 else start, end))
            before = at
    return runs


def _is_short_form(name: str, text: str, span: Span, document: str) -> bool:
    """Return whether some of a proper name's words stand for it, as a surname does once the whole has been given."""
    part, own = text[span[0] : span[1]], name.casefold()
    if not part[0].isupper() or _NAME_AFTER.match(text, span[1]) or _NAME_BEFORE.search(text[: span[0]][-30:]):
        return False
    if _terms(part) == _terms(short_name(name)):
        return True
    return (own.startswith(part.casefold()) or own.endswith(part.casefold())) and own in document.casefold()


def _mentions(names: Iterable[str], text: str, document: str) -> Mentions:
    tokens = _tokens(text)
    # SemMedDB joins a gene's names with bars.
    forms = {form: terms for name in names for form in name.split("|") if (terms := [t for t, _ in _tokens(form)])}
    whole = (
        sorted({span for terms in forms.values() for span in _as_written(terms, tokens)})
        or [span for terms in forms.values() for span in _reworded(terms, tokens)]
        or [span for form in forms for span in _abbreviated(form, text)]
    )
    parts = [(form, span) for form, terms in forms.items() for span in _in_part(terms, tokens)]
    parts = [(form, (a, b)) for form, (a, b) in parts if not any(a < end and start < b for start, end in whole)]
    short = {span for form, span in parts if _is_short_form(form, text, span, document)}
    partial = () if whole else tuple(sorted({span for _, span in parts} - short))
    return Mentions(tuple(sorted({*whole, *short})), partial)


def find_ends(
    text: str, subjects: Iterable[str], objects: Iterable[str], document: str = ""
) -> tuple[Mentions, Mentions]:
    """Return where a sentence names the subject, and where the object. `document` is the text that it is from.

    A mention inside one of the other end counts only if there is no other: "insulin" in "insulin receptor".
    """
    first, second = _mentions(subjects, text, document), _mentions(objects, text, document)

    def apart(own: Mentions, other: Mentions) -> Mentions:
        def outside(spans: tuple[Span, ...]) -> tuple[Span, ...]:
            return tuple(one for one in spans if not any(a <= one[0] and one[1] <= b for a, b in other.whole))

        return Mentions(outside(own.whole) or own.whole, outside(own.partial))

    return apart(first, second), apart(second, first)
