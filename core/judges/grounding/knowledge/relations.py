"""SemRep's relations, whose sentences the grounding model was trained on, and the predicates that stand for them."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

from edgeproof.core.domain.sentence import predicate_words


@dataclass(frozen=True)
class EdgeRelation:
    name: str
    words: re.Pattern[str]
    """Matches the start of a word that usually states it."""
    opposite: str | None = None
    symmetric: bool = False


@cache
def _table() -> dict[str, dict[str, Any]]:
    text = (files("edgeproof.core.judges.grounding.knowledge") / "relations.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))


@cache
def relations() -> dict[str, EdgeRelation]:
    return {
        name: EdgeRelation(name, re.compile(row["words"]), row.get("opposite"), row.get("symmetric", False))
        for name, row in _table().items()
    }


@lru_cache(maxsize=4096)
def relation_of(predicate: str) -> EdgeRelation | None:
    """Return the relation that a predicate is read as."""
    wanted = predicate_words(predicate).replace(" ", "_")
    for name, row in _table().items():
        if wanted in (name, *row.get("predicates", ())):
            return relations()[name]
    return None
