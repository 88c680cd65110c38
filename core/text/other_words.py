"""The words under which a claim may name what a text speaks of. It is the reverse of `names_to_search`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from edgeproof.core.text import thesaurus
from edgeproof.core.text.meaning import _vocabulary
from edgeproof.core.text.spellings import _SPELT_BOTH_WAYS, other_spellings
from edgeproof.core.text.terms import STOP_WORDS, name_terms, stem, words

_MAY_VARY = re.compile("|".join(part for pair in _SPELT_BOTH_WAYS for part in pair))


@lru_cache(maxsize=200_000)
def _spelt_any_way(word: str) -> tuple[str, ...]:
    return tuple(map(stem, (word, *(other_spellings(word) if _MAY_VARY.search(word) else ()))))


def _terms(name: str) -> Iterator[str]:
    return (term for word in set(words(name)) - STOP_WORDS for term in _spelt_any_way(word))


@cache
def _implied() -> Mapping[str, list[tuple[frozenset[str], frozenset[str]]]]:
    """Return each listed name's terms, under one of them, with those of the names that a search would find it under."""
    vocabulary, found = _vocabulary(), defaultdict(list)
    groups = (*vocabulary["same"], *vocabulary["opposite"], *thesaurus.groups())
    pairs = [(name, group) for group in groups for name in group]
    for name, others in pairs + [(name, group[:1]) for group in vocabulary["kinds"] for name in group[1:]]:
        own = frozenset(name_terms(name))
        found[max(own, default="")].append((own, frozenset(term for one in others for term in _terms(one))))
    return found


def terms_in_any_words(text: str) -> set[str]:
    """Return a text's terms with those of their other spellings, their synonyms, opposites and wider kinds."""
    found = set(_terms(text))
    for _ in range(2):  # "Survival" gives "mortality", and that gives "death".
        found = found.union(*(others for term in found for own, others in _implied().get(term, ()) if own <= found))
    return found
