"""Other names of outcomes, and the measures of each: "hoarseness" is dysphonia, and the PHQ-9 measures depression.

A language model wrote thesaurus.txt. A line is `name = name`, and may end in `> measure | measure`. It widens searches
and informs the matcher. Only synonyms.yaml decides that two names are one.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files

from edgeproof.core.text.spellings import plain_terms

Terms = frozenset[str]
Concept = int | Terms
"""The number of its line, or the terms of a measure that has no line."""


@cache
def _lines() -> list[tuple[list[str], list[str]]]:
    text = (files("edgeproof.core.text") / "thesaurus.txt").read_text(encoding="utf-8")
    parts = (line.partition(" > ") for line in text.splitlines())
    return [(names.split(" = "), measures.split(" | ") if measures else []) for names, _, measures in parts]


@cache
def _named() -> Mapping[Terms, set[Concept]]:
    found: dict[Terms, set[Concept]] = defaultdict(set)
    for at, (names, _) in enumerate(_lines()):
        for name in names:
            found[frozenset(plain_terms(name))].add(at)
    measures = {frozenset(plain_terms(name)) for _, names in _lines() for name in names}
    return {terms: found.get(terms) or {terms} for terms in found.keys() | measures if terms}


@cache
def _by_longest_term() -> Mapping[str, list[Terms]]:
    found = defaultdict(list)
    for terms in _named():
        found[max(sorted(terms), key=len)].append(terms)
    return found


@cache
def _measures(concept: Concept) -> set[Concept]:
    names = _lines()[concept][1] if isinstance(concept, int) else []
    return {one for name in names for one in _named().get(frozenset(plain_terms(name)), ())}


@lru_cache(maxsize=50_000)
def concepts_in(text: str) -> Mapping[Concept, Terms]:
    """Return the concepts that a text names, with their terms. A name within a longer one does not count."""
    terms = frozenset(plain_terms(text))
    names = [name for term in terms for name in _by_longest_term().get(term, ()) if name <= terms]
    found: dict[Concept, Terms] = {}
    for name in (name for name in names if not any(name < other for other in names)):
        found |= {concept: found.get(concept, name) | name for concept in _named()[name]}
    return found


def shared(asked: str, label: str, or_measured: bool = False) -> tuple[Terms, Terms]:
    """Return the terms of each text that name what the other names, or if asked, what the label is a measure of."""
    wanted, given = concepts_in(asked), concepts_in(label)
    pairs = [(a, b) for a in wanted for b in given if a == b or (or_measured and b in _measures(a))]
    return frozenset().union(*(wanted[a] for a, _ in pairs)), frozenset().union(*(given[b] for _, b in pairs))


def _in_words(names: list[str]) -> list[str]:
    """Leave out abbreviations, as most stand for several things."""
    return [name for name in names if " " in name or sum(map(str.isupper, name)) < 2]


def groups() -> list[list[str]]:
    """Return the names of each concept that has several."""
    return [own for names, _ in _lines() if len(own := _in_words(names)) > 1]


def same_as(name: str) -> list[str]:
    """Return the names of the concept that a whole name is, if it is of only one."""
    concept, *others = _named().get(frozenset(plain_terms(name))) or [frozenset()]
    names = _in_words(_lines()[concept][0]) if isinstance(concept, int) and not others else []
    return names if any(set(plain_terms(one)) == set(plain_terms(name)) for one in names) else []
