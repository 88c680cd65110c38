"""Places that hold others, such as countries: a text that gives Lyon says nothing against France."""

import re
from functools import cache
from pathlib import Path

import yaml

from edgeproof.core.text.terms import name_terms

_PLACE = r"[A-Z][\w'’.-]*(?: [A-Z][\w'’.-]*){0,2}"
_KINDS_BY_WORD = {
    "unions": "Empire|Kingdom|Republic|Duchy|Federation|Confederation|Colony|Territory|Raj|County|Province|Region|"
    "District|Distrito|Prefecture|Oblast|Canton|Governorate|Voivodeship|Municipality|Islands?|[A-Z][a-z]+shire",
    "sites": "Hospital|Clinic|Palace|Castle|Hotel|Prison|Abbey|Street|Avenue|Road|Square|Tower|Building",
}
"""A realm or a district may hold a place of any other name, and a site may lie in any town."""


@cache
def _regions() -> dict[str, str]:
    """Return the kind of each place that holds others, by its name."""
    kinds = yaml.safe_load((Path(__file__).parent / "regions.yaml").read_text(encoding="utf-8"))
    return {name.casefold(): kind for kind, names in kinds.items() for name in names}


def _kind(name: str) -> str | None:
    """Return the size of place that a name is listed as, or that a word in it shows. A town has none."""
    by_word = (kind for kind, words in _KINDS_BY_WORD.items() if re.search(rf"\b(?:{words})\b", name))
    return _regions().get(name.casefold().removeprefix("the ")) or next(by_word, None)


def may_overlap(one: str, other: str) -> bool:
    """Return whether two names may be of one thing, or of a place and a wider one, as Lyon and France are."""
    first, second = _kind(one), _kind(other)
    return first != second or first in ("continents", "unions") or bool({*name_terms(one)} & {*name_terms(other)})


def is_said_within(text: str, one: str, other: str) -> bool:
    """Return whether a text puts either place inside the other, as "Kiel, in the Duchy of Holstein" does."""
    link = rf"(?:, {_PLACE})*(?:,| \(|,? \(?(?:(?:then|now) )?(?:in|part of|an? \w+ (?:of|in))) ?(?:the )?"
    return any(re.search(rf"{re.escape(a)}{link}{re.escape(b)}", text) for a, b in ((one, other), (other, one)))


def without_inner_place(text: str, name: str, kept: str) -> str:
    """Return a text with "in Lyon, France" as "in France", if `name` is that region and `kept` is not Lyon."""
    if name.casefold() not in _regions():
        return text
    inner = rf"\bin (?:{_PLACE}, ){{1,2}}(?={re.escape(name)}\b(?! [A-Z]))"
    return re.sub(inner, lambda found: found[0] if kept.casefold() in found[0].casefold() else "in ", text)
