"""Places that hold others, such as countries: a text that gives Lyon says nothing against France."""

import re
from functools import cache
from pathlib import Path

import yaml

from edgeproof.core.text.terms import name_terms

_PLACE = r"[A-Z][\w'’.-]*(?: [A-Z][\w'’.-]*){0,2}"


@cache
def _regions() -> dict[str, str]:
    """Return the kind of each place that holds others, by its name."""
    kinds = yaml.safe_load((Path(__file__).parent / "regions.yaml").read_text(encoding="utf-8"))
    return {name.casefold(): kind for kind, names in kinds.items() for name in names}


def may_overlap(one: str, other: str) -> bool:
    """Return whether two names may be of one thing, or of a place and a wider one, as Lyon and France are."""
    first, second = (_regions().get(name.casefold().removeprefix("the ")) for name in (one, other))
    return first != second or first in ("continents", "unions") or bool({*name_terms(one)} & {*name_terms(other)})


def without_inner_place(text: str, name: str) -> str:
    """Return a text with "in Lyon, France" as "in France", if `name` is that country or state."""
    if name.casefold() not in _regions():
        return text
    return re.sub(rf"\bin (?:{_PLACE}, ){{1,2}}(?={re.escape(name)}\b(?! [A-Z]))", "in ", text)
