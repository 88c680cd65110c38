"""What a name means, so that "death by day 28" is "mortality" and "VLDL" is not "LDL"."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from edgeproof.core.text import thesaurus
from edgeproof.core.text.spellings import other_spellings, plain_terms

Terms = tuple[str, ...]
MOST_NAMES = 12
"""Other names of one thing. Each costs a search."""
_UNITS = r"(?:minutes?|mins?|hours?|h|days?|d|weeks?|wks?|months?|years?)"
_COUNT = r"(?:\d+(?:\.\d+)?|one|two|three|four|five|six|seven|eight|nine|ten|twelve)"
TIME_POINT = re.compile(
    rf"(?i)\b(?:(?:at|by|after|within|over|during|on|in) (?:the )?(?:first )?)?"
    rf"(?:{_COUNT}(?:(?:-| to | and ){_COUNT})?[ -]?{_UNITS}|(?:day|week|month|year)s? {_COUNT})\b"
    r"(?: (?:of )?follow-up)?"
)
_QUANTITY = re.compile(
    r"(?i)\b\d[\d.,]* ?(?:%|(?:[mµμk]?g|ml|iu)\b(?:/\w+)*)|\([^()]*(?:/|%|\b(?:kg|cm|mm ?hg|g|n))[^()]*\)"
)
_CIRCUMSTANCE = re.compile(r", | (?:at|in|after|during|among|within|requiring|by|for|as|of at)\b")
_LESS_OF = re.compile(
    r"(?i)^(?:the )?(?:reduction|decrease|prevention|absence|freedom|relief) (?:in|of|from) (.+)|"
    r"(.+) (?:reduction|prevention|relief)$"
)


@dataclass(frozen=True)
class Meaning:
    terms: frozenset[str]
    """Without time points, doses and padding, and with one name for all synonyms."""
    sign: int = 1
    """-1 if more of the named thing is less of `terms`, as survival is of mortality."""


@cache
def _vocabulary() -> dict[str, Any]:
    text = (files("edgeproof.core.text") / "synonyms.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, yaml.BaseLoader))


@cache
def listed(kind: str) -> frozenset[str]:
    """Return the terms of `padding`, `other_things` or `lacking` in synonyms.yaml."""
    return frozenset(term for word in _vocabulary()[kind] for term in plain_terms(word))


@cache
def _usual() -> dict[Terms, Terms]:
    groups = _vocabulary()["same"]
    return {plain_terms(name): plain_terms(group[0]) for group in groups for name in group}


def usual_terms(text: str) -> Terms:
    """Return the text's terms, with each listed name replaced by the usual one. The longest name wins."""
    terms, usual, at = plain_terms(text), _usual(), 0
    found: list[str] = []
    while at < len(terms):
        size = next((size for size in range(6, 0, -1) if terms[at : at + size] in usual), 1)
        found += usual.get(terms[at : at + size], terms[at : at + 1])
        at += size
    return tuple(found)


@cache
def _fixed() -> re.Pattern[str]:
    return re.compile("|".join(rf"\b{' '.join(usual_terms(name))}\b" for name in _vocabulary()["fixed"]))


def _core(name: str) -> frozenset[str]:
    spaced = " ".join(usual_terms(_QUANTITY.sub(" ", TIME_POINT.sub(" ", name))) or plain_terms(name))
    terms = frozenset(_fixed().sub(lambda phrase: phrase[0].replace(" ", "_"), spaced).split())
    return terms - listed("padding") or terms


@cache
def _opposites() -> dict[frozenset[str], frozenset[str]]:
    return {_core(opposite): _core(usual) for usual, opposite in _vocabulary()["opposite"]}


@lru_cache(maxsize=50_000)
def meaning(name: str) -> Meaning:
    less = _LESS_OF.fullmatch(name)
    terms, sign = (_core(less[1] or less[2]), -1) if less else (_core(name), 1)
    for opposite, usual in _opposites().items():
        # "Progression-free survival" is not the opposite of a kind of mortality.
        if opposite <= terms and "free" not in terms:
            return Meaning(terms - opposite | usual, -sign)
    return Meaning(terms, sign)


@cache
def kinds_of(terms: frozenset[str]) -> tuple[frozenset[str], ...]:
    """Return the terms, and then those of each listed kind of the thing: atorvastatin for statins."""
    groups = [[_core(name) for name in group] for group in _vocabulary()["kinds"]]
    return (terms, *(terms - group[0] | kind for group in groups if group[0] <= terms for kind in group[1:]))


@cache
def _classes() -> list[tuple[str, list[frozenset[str]]]]:
    return [(group[0], list(map(_core, group[1:]))) for group in _vocabulary()["kinds"]]


def listed_classes(name: str) -> list[str]:
    """Return the classes of which the name is exactly a listed kind: statins for atorvastatin."""
    return [listed_class for listed_class, kinds in _classes() if meaning(name).terms in kinds]


@cache
def _rivals() -> list[frozenset[str]]:
    return [frozenset(plain_terms(" ".join(group))) for group in _vocabulary()["rivals"]]


def rivals_of(terms: frozenset[str]) -> frozenset[str]:
    """Return the terms that would make a name a different thing: "postprandial" for "fasting glucose"."""
    return frozenset(term for group in _rivals() if group & terms for term in group - terms)


def has_rival(terms: frozenset[str]) -> bool:
    """Say whether a term tells one kind of a thing from another, as "fasting" does."""
    return any(group & terms for group in _rivals())


@lru_cache(maxsize=64)
def qualified_phrases(text: str) -> frozenset[str]:
    """Return each word of a text that has a rival, such as "fasting", with the one or two words after it."""
    rivals = "|".join(word for group in _vocabulary()["rivals"] for word in group)
    found = re.finditer(rf"(?i)\b(?:{rivals}) [\w-]+(?=( \w+)?)", text)
    return frozenset(phrase[0] + (more or "") for phrase in found for more in (None, phrase[1]))


def _substituted(name: str, groups: list[list[str]]) -> list[str]:
    """Return the name with each stretch that heads, or is in, one of the groups replaced by the group's others."""
    words, found = re.findall(r"[^\s-]+", name), []
    stretches = [(a, a + size) for size in range(min(len(words), 6), 0, -1) for a in range(len(words) - size + 1)]
    taken: set[int] = set()
    for start, end in stretches:
        own = plain_terms(" ".join(words[start:end]))
        if not (plain_terms(words[start]) and plain_terms(words[end - 1])) or taken & set(range(start, end)):
            continue
        for group in (group for group in groups if own in map(plain_terms, group)):
            taken.update(range(start, end))
            found += [" ".join([*words[:start], other, *words[end:]]) for other in group if plain_terms(other) != own]
    return found


@lru_cache(maxsize=4096)
def synonyms(name: str) -> tuple[str, ...]:
    """Return other names of the same thing: "flaxseed oil" for "linseed oil"."""
    once = _substituted(name, _vocabulary()["same"])
    twice = [again for other in once[:3] for again in _substituted(other, _vocabulary()["same"])]
    found = once + twice + thesaurus.same_as(name)
    return tuple(other for other in dict.fromkeys(found) if plain_terms(other) != plain_terms(name))


def without_padding(name: str) -> str:
    """Return a name without the words at its ends that say how it was measured: "the risk of stroke" is "stroke"."""
    words = name.split()
    for end in (0, -1):
        while len(words) > 1 and set(plain_terms(words[end])) <= listed("padding") - {"total"}:
            if meaning(" ".join(words[1:] if end == 0 else words[:-1])) != meaning(name):
                break
            words.pop(end)
    return " ".join(words)


def head_of(name: str) -> str:
    """Return a name without its circumstances: "risk of bleeding after surgery" is "bleeding"."""
    less = _LESS_OF.fullmatch(name)
    bare = without_padding(re.sub(r" ?\([^()]*\)", "", less[1] or less[2] if less else name))
    return without_padding(_CIRCUMSTANCE.split(bare)[0]) or name


def names_to_search(name: str) -> tuple[str, ...]:
    """Return the name, its other spellings and its everyday and technical names, likeliest first.

    Opposites and listed kinds are among them, since a paper on survival bears on a claim about mortality.
    """
    vocabulary, bare = _vocabulary(), without_padding(name)
    same, related = synonyms(bare), _substituted(bare, vocabulary["opposite"])
    related += [kind for group in vocabulary["kinds"] if _core(group[0]) == _core(name) for kind in group[1:]]
    names = dict.fromkeys([name, bare, *same[:2], *related, *same[2:]])
    spelt = dict.fromkeys(spelling for one in names for spelling in (one, *other_spellings(one)))
    return tuple(spelt)[:MOST_NAMES]
