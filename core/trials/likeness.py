"""How alike two names are, in their words and in their meaning. These are features for the fitted models."""

import re
import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from cachetools import LRUCache
from rapidfuzz import fuzz

from edgeproof.core.inference.encoders import Pieces, Vectors
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import long_form
from edgeproof.core.trials.models import encoder, tokenizer

LONGEST_NAME = 32
"""Word pieces."""
_encoded: LRUCache[str, tuple[Vectors, Vectors]] = LRUCache(60_000, lambda found: len(found[1]))
_lock = threading.Lock()


def encoded(names: Iterable[str]) -> dict[str, tuple[Vectors, Vectors]]:
    """Return each name's unit vector, and those of its word pieces."""
    names = set(names)
    with _lock:
        found = {name: _encoded[name] for name in names if name in _encoded}
    new = sorted(names - found.keys())
    ids = [(*one[:-1][: LONGEST_NAME - 1], one[-1]) for one in (tokenizer().encode(name).ids for name in new)]
    for name, pieces in zip(new, encoder("names").vectors([Pieces(one, (0,) * len(one)) for one in ids]), strict=True):
        mean, own = pieces.mean(0), pieces[1:-1] if len(pieces) > 2 else pieces
        found[name] = mean / np.linalg.norm(mean), own / np.linalg.norm(own, axis=1, keepdims=True)
    with _lock:
        _encoded.update({name: found[name] for name in new})
    return found


def by_meaning(prefix: str, asked: tuple[Vectors, Vectors], found: tuple[Vectors, Vectors]) -> Features:
    """Return the cosine of two encoded names, and how well each one's pieces are met in the other."""
    pieces = asked[1] @ found[1].T
    met, explained = pieces.max(1), pieces.max(0)
    return {
        f"{prefix} cosine": float(asked[0] @ found[0]),
        f"{prefix} met": float(met.mean()),
        f"{prefix} least met": float(met.min()),
        f"{prefix} explained": float(explained.mean()),
        f"{prefix} least explained": float(explained.min()),
    }


@lru_cache(maxsize=200_000)
def _is_among(term: str, others: frozenset[str]) -> bool:
    near = (other for other in others if len(other) > 4 and (other[:6] == term[:6] or fuzz.ratio(term, other) > 84))
    return len(term) > 4 and term.isalpha() and any(near)


def held(terms: Iterable[str], others: Iterable[str]) -> frozenset[str]:
    """Return the terms that the others have too, allowing for a slip of spelling or another ending."""
    others = frozenset(others)
    return frozenset(term for term in terms if term in others or _is_among(term, others))


def share(terms: frozenset[str], others: Iterable[str]) -> float:
    return len(held(terms, others)) / len(terms) if terms else -1


def with_leads(rows: Sequence[Features], names: Iterable[str]) -> list[Features]:
    """Return rival rows with how some features stand in each: how many rows have more, and its lead on the rest."""
    found = [dict(row) for row in rows]
    for name in names:
        values = sorted((row[name] for row in rows), reverse=True)
        for row in found:
            rank = row[f"{name} rank"] = values.index(row[name])
            row[f"{name} lead"] = row[name] - [*values, 0][rank == 0]
    return found


def abbreviates(short: str, long: str) -> bool:
    """Return whether a word in capitals of one name spells the first letters of some words of another."""
    initials = "".join(word[0] for word in re.findall(r"[^\W_]+", long)).lower()
    shorts: Sequence[str] = [word for word in re.findall(r"\b[A-Z]\w?[A-Z]\w*", short) if word not in long]
    return any(word.lower() in initials or long_form(word, long) == long for word in shorts)
