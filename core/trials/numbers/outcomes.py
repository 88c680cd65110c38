"""Whether a row's label, or the words before a sentence's figures, name the outcome that is asked about."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.text.meaning import has_rival, listed, meaning
from edgeproof.core.text.sentences import split
from edgeproof.core.text.terms import STOP_WORDS, stem, terms
from edgeproof.core.trials.numbers.figures import UNIT
from edgeproof.core.trials.numbers.names import alike, glossary, long_forms
from edgeproof.core.trials.numbers.records import tidy
from edgeproof.core.trials.numbers.tables.grid import tables
from edgeproof.core.trials.numbers.tables.layout import is_baseline

GENERIC_WEIGHT = 0.15
"""A word such as "level" or "mean" hardly tells one outcome from another."""
CONTEXT_WEIGHT = 0.7
"""A word of the caption counts for less than a word of the row."""
ENOUGH_IN_ROW = ((0.85, 0.45), (0.8, 0.6), (0.75, 0.75), (0.66, 0.8))
"""Pairs of recall and precision that make a match. Short of all, "onset of block" would be "duration of block"."""
ENOUGH_IN_CLAUSE = (0.75, 0.6)
"""A sentence has more words that can match by chance."""
SAME_MEANING = 0.9
"""The fit of a listed synonym. The claim's own words fit better."""

_GENERIC = frozenset(
    terms(
        "mean median average level score rate incidence number proportion percentage percent value concentration serum "
        "plasma total overall change difference patients participants subjects occurrence frequency scale index test "
        "improvement reduction increase decrease measure outcome any all after during between group amount risk sd "
        "baseline circulating prevalence experiencing least one n no results performance "
        "parameter who segment region component list need use achieving receiving"
    )
)
# A paper may add these to an outcome's name and mean the same. A claim that has them means them.
_OPTIONAL = frozenset(
    terms(
        "fasting body blood postoperative intraoperative daily standardised standardized log hospital subscale domain "
        "composite duration reported self cause cumulative absolute adjusted primary secondary endpoint clinical "
        "inventory questionnaire rating symptoms severity analysis itt events"
    )
)
_SAME = {
    stem(word): stem(words.split()[0])
    for words in (
        "mortality death died deaths",
        "triglyceride triacylglycerol tag tg",
        "operation operative surgery surgical operating",
        "duration time length",
        "hospital hospitalization hospitalisation",
        "female women",
        "male men",
        "cholesterol chol",
        "ldl ldlc",
        "hdl hdlc",
        "loss lost",
    )
    for word in words.split()
}
_THRESHOLD = re.compile(r"(?<![pPnN] )(?<![pPnN])[<>≤≥] ?-?\d|percentile|\bat least \d")
# Each makes another outcome of the same words, so both names must have it or neither.
_DIVIDING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\bcosts?\b",
        r"\b(?:worsen|deteriorat)",
        r"\bfree\b",
        r"\b(?:no(?!\.| of)|non|not|without)\b",
        _THRESHOLD.pattern,
    )
]
# A composite or a ratio is not one of its parts, though a claim may write either in other ways.
_COMPOUND = re.compile(r"(?i)\b(?:or|ratio)\b")
_SEXES = [re.compile(r"(?i)\b(?:males?|men)\b"), re.compile(r"(?i)\b(?:females?|women)\b")]
_SCALE = re.compile(
    r"\((?:in [^()]*|[a-zµμ°%]{1,3}|(?![a-z]{8,}/[a-z]{8})[^()A-Z]*/[^()]*|\d+ ?[-–] ?\d+[^()]*)\)|"
    r"(?:, ?)?\brange \d.*|(?<!\w)(?!count)[a-zµμ]{1,5}(?:/\w{1,4})+(?!\w)"
)
_LASTS = re.compile(r"(?i)\b(?:duration|time|length|days?|hours?|min(?:ute)?s?|h|d|m?s|sec\w*|stay)\b")
_PARTS = re.compile(r"[:;]| [-–] ")
_QUALIFIER = re.compile(r"(?i)[,(]|\b(?:in|at|for|on|of|with|by|from|among|using|measured|assessed)\b")
_LESS = re.compile(r"(?i)\b(?:reduc|decreas|declin|lower|fell\b|fall|drop|loss|lost)")
_MORE = re.compile(r"(?i)\b(?:increas|higher|rose\b|rise|raised|elevat|gain)")
_SYMPTOMS = re.compile(r"(?i)\b(?:symptoms?|pain|severity)\b")
_ELSEWHERE = ("background", "methods", "references")
_PHRASES = re.compile(
    r"(?i)[,;:()]|\b(?:w(?:as|ere)|is|are|in|and|or|than|with|at|for|by|to|between|had|did|on|after|from|also|that|"
    r"significant\w*|compared|groups?|higher|lower\w*|greater|more|less|fewer|shorter|longer|\w{3,}[^e\W]ed)\b"
)


class Overlap(NamedTuple):
    recall: float
    """The share of the wanted outcome that the label and its context name."""
    precision: float
    """The share of the label that is wanted."""
    missing: frozenset[str] = frozenset()
    """The telling terms of the wanted outcome that neither has."""
    extra: frozenset[str] = frozenset()
    """The telling terms of the label that are not wanted."""


def without_units(label: str) -> str:
    """Remove what a row's label says of its unit or scale."""
    label = re.sub(r"\(([^()]*)\)", lambda found: " " if UNIT.search(found[1]) else found[0], _SCALE.sub(" ", label))
    return re.sub(r"[ ,]+(?=:)", "", tidy(re.sub(rf"(?i), {UNIT.pattern.removeprefix('(?i)')}", "", label)))


@lru_cache(maxsize=50_000)
def _terms(text: str) -> tuple[str, ...]:
    text = without_units(text)
    text = re.sub(r"(?i)\b(post|intra|pre|peri)[ -](?=op)", r"\1", UNIT.sub(" ", text))
    return tuple(dict.fromkeys(_SAME.get(term, term) for term in terms(text)))


@lru_cache(maxsize=50_000)
def _spelt_out(text: str, document: Document) -> tuple[str, ...]:
    for short, long in long_forms(text, document).items():
        text = re.sub(rf"(?<!\w){re.escape(short)}(?!\w)", long.replace("\\", ""), text)
    return _terms(text)


def _weight(term: str) -> float:
    return GENERIC_WEIGHT if term in _GENERIC else 0.5 if len(term) == 1 else 1.0


def _by_initials(short_side: str, long_side: str, document: Document) -> str:
    """Spell out the acronyms that the paper does not define and whose words the other name has, such as "BMI"."""
    for acronym in re.findall(r"\b[A-Z]{2,6}(?=s?\b)", short_side):
        words = [word for word in re.findall(r"[A-Za-z]+", long_side) if word.lower() not in STOP_WORDS]
        at = "".join(word[0] for word in words).upper().find(acronym)
        if at >= 0 and acronym not in long_side and acronym not in glossary(document):
            short_side = re.sub(rf"\b{acronym}s?\b", " ".join(words[at : at + len(acronym)]), short_side)
    return short_side


def match(wanted: str, label: str, context: str, document: Document) -> Overlap:
    """Compare two names, as printed and with abbreviations spelt out, and return the better match."""
    wanted, label = _by_initials(wanted, label, document), _by_initials(label, wanted, document)
    best = Overlap(0.0, 0.0)
    for asked, given in ((_terms(wanted), _terms(label)), (_spelt_out(wanted, document), _spelt_out(label, document))):
        shared = [term for term in asked if any(alike(term, other) for other in given)]
        if not shared or (set(shared) <= _GENERIC and not set(given) <= _GENERIC):
            continue
        around = {*_terms(context), *_spelt_out(context, document)}
        missing = [term for term in asked if term not in shared]
        extra = [term for term in given if not any(alike(term, other) for other in shared)]
        if any(map(str.isdecimal, missing)) and any(map(str.isdecimal, extra)):
            continue  # "Interleukin 6" is not "interleukin 8".
        found = sum(map(_weight, shared))
        nearby = sum(_weight(term) for term in missing if term in around)
        unwanted = sum(GENERIC_WEIGHT if term in _OPTIONAL else _weight(term) for term in extra)
        recall = (found + CONTEXT_WEIGHT * nearby) / sum(map(_weight, asked))
        lacking, added = frozenset(missing) - around - _GENERIC, frozenset(extra) - _GENERIC - _OPTIONAL
        overlap = Overlap(recall, found / (found + unwanted), lacking, added)
        best = max(best, overlap, key=lambda one: one.recall + one.precision)
    return best


def row_fit(wanted: str, label: str, context: str, document: Document) -> float:
    """Return from 0 to 1 how well a row's label names the outcome. 0 if it does not.

    A long outcome such as "pain score in children after surgery" also matches a row that is just its head.
    """
    recall, precision, missing, extra = match(wanted, label, context, document)
    if recall + precision < 2 * SAME_MEANING and meaning(wanted) == meaning(without_units(label)):
        return SAME_MEANING
    if recall + precision < 2 * SAME_MEANING and _abbreviates(without_units(label), wanted, document):
        return SAME_MEANING
    if not recall or _differ(wanted, label, context) or _is_another(missing, extra, document):
        return 0.0
    telling = frozenset(_terms(wanted)) - _GENERIC
    if (telling - set(_terms(label))) & listed("other_things") and any(telling <= row for row in _rows(document)):
        return 0.0  # The caption's "expression" is another row's.
    enough = any(recall >= least[0] and precision >= least[1] for least in ENOUGH_IN_ROW)
    if not enough and precision >= 0.85 and recall >= 0.3:
        enough = any(min(match(head, label, context, document)[:2]) >= 0.8 for head in _heads(wanted))
    return 0.65 * recall + 0.35 * precision if enough else 0.0


def _abbreviates(short: str, name: str, document: Document) -> bool:
    """Whether the name, or the paper right after the name, gives `short` in brackets, as "interleukin 6 (IL-6)"."""
    defined = f"{re.sub(r' [(][^()]*[)]$', '', name)} ({short})".lower()
    return sum(map(str.isupper, short)) > 1 and (defined == name.lower() or defined in _lower_case(document))


@lru_cache(maxsize=64)
def _lower_case(document: Document) -> str:
    return document.text.lower()


def _heads(outcome: str) -> Iterator[str]:
    """Yield the first words that are not generic in each part of an outcome's name."""
    for part in _PARTS.split(outcome):
        yield next((words for words in _QUALIFIER.split(part) if not set(_terms(words)) <= _GENERIC), "")


def clause_fit(wanted: str, words: str, sentence: str, document: Document) -> float:
    """Return from 0 to 1 how well a clause names the outcome. Only its nearest phrase must be free of other words."""
    recall, _, missing, _ = match(wanted, words, sentence, document)
    if recall < ENOUGH_IN_CLAUSE[0] or missing or (_THRESHOLD.search(words) and not _THRESHOLD.search(wanted)):
        return 0.0
    phrase = max(_PHRASES.split(words), key=lambda phrase: match(wanted, phrase, "", document)[:2])
    _, precision, _, extra = match(wanted, phrase, "", document)
    if precision < ENOUGH_IN_CLAUSE[1] or _differ(wanted, phrase, sentence) or _is_another(missing, extra, document):
        return 0.0
    return 0.65 * recall + 0.35 * precision


@lru_cache(maxsize=64)
def _rows(document: Document) -> list[frozenset[str]]:
    """Return the terms of each row's label in the tables of results."""
    results = (table for table in tables(document) if not is_baseline(table))
    return [frozenset(_terms(row.cells[0].text)) for table in results for row in table.rows]


def _is_another(missing: frozenset[str], extra: frozenset[str], document: Document) -> bool:
    """Whether the words in which two names differ tell outcomes apart.

    A missing word does if it is a number or a row has it. An extra word does if it is listed, as
    "resistance" is after "insulin".
    """
    is_numbered = any(character.isdecimal() for term in missing for character in term)
    telling = any(missing & row for row in _rows(document)) or extra & listed("other_things")
    return bool(telling) or is_numbered or has_rival(missing | extra)


def is_said_to_fall(outcome: str, document: Document) -> bool:
    """Whether some sentence of the results that names the outcome speaks of a fall, and none of a rise.

    Symptoms are taken to have fallen unless some sentence speaks of a rise, as papers often say only "improved".
    """
    wanted, paper = frozenset(_terms(outcome)) - _GENERIC, split(document)
    if not wanted or _LESS.search(outcome):
        return False
    said = " ".join(
        paper.text(at)
        for at, one in enumerate(paper.sentences)
        if wanted <= one.terms
        and not paper.text(at).startswith("|")
        and not (one.section and one.section.kind in _ELSEWHERE)
    )
    return bool(_LESS.search(said) or _SYMPTOMS.search(outcome)) and not _MORE.search(said)


def _differ(wanted: str, label: str, context: str) -> bool:
    if any(word.search(label) and not word.search(wanted) for word in _DIVIDING):
        return True
    if any(word.search(wanted) and not word.search(f"{label} {context}") for word in (*_DIVIDING, *_SEXES)):
        return True
    if _COMPOUND.search(label) and not re.search(r"(?i)\b(?:or|and|ratio)\b|[/:]", wanted):
        return True
    return bool(re.search(r"(?i)\b(?:duration|time)\b", wanted)) and not _LASTS.search(f"{label} {context}")
