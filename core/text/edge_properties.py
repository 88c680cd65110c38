"""Which of an edge's own properties say something that its text can confirm: its dates and amounts."""

import re
from collections.abc import Mapping
from typing import Literal

from edgeproof.core.domain.sentence import predicate_words

PropertyKind = Literal["date", "start", "end", "amount", "share"]
VALID_AT, INVALID_AT = "valid_at", "invalid_at"
"""Graphiti's bounds on a fact. They say when it holds, and are not looked for in the text."""
_BOOKKEEPING = frozenset(
    "created updated modified ingested imported extracted loaded added inserted indexed crawled retrieved accessed "
    "processed expired reference publication source seen checked verdict evidence effect edgeproof "
    "id index idx offset char token line page node chunk confidence score weight probability".split()
)
_WORDS: dict[PropertyKind, str] = {
    "end": "until end ended till",
    "start": "since start started from began",
    "share": "stake share percent percentage pct ownership",
    "amount": "amount price cost valuation salary fee revenue sum worth funding value",
    "date": "date year when",
}
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")


def property_kind(name: str, value: str) -> PropertyKind | None:
    """Return what a property gives, or None if it is neither a date nor an amount of the fact itself."""
    words = set(predicate_words(name).split())
    if words & _BOOKKEEPING or not re.search(r"\d", value) or len(value) > 60:
        return None
    for kind, known in _WORDS.items():
        if words.intersection(known.split()) and (kind in ("share", "amount") or _YEAR.search(value)):
            return kind
    return None


def stated_properties(properties: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    """Return the properties of an edge that belong among its claim's qualifiers, as text and sorted by name."""
    texts = ((name, str(value)) for name, value in sorted(properties.items()) if value is not None)
    return tuple(one for one in texts if one[0] in (VALID_AT, INVALID_AT) or property_kind(*one))


def is_iso_date(value: str) -> bool:
    """Return whether a value starts with a year, a month or a day in ISO 8601, so that it sorts by time."""
    return bool(re.match(r"[12]\d{3}(?:$|-[01]\d(?!\d))", value))
