"""Well-known names of one thing that share no word: "icterus" and "jaundice", *Danio rerio* and "zebrafish"."""

from collections import defaultdict
from functools import cache
from pathlib import Path

import yaml

from edgeproof.core.text.terms import name_terms


@cache
def _groups() -> dict[frozenset[str], list[str]]:
    """Return the names of each listed thing, by the terms of any one of them."""
    kinds = yaml.safe_load((Path(__file__).parent / "other_names.yaml").read_text(encoding="utf-8"))
    found: defaultdict[frozenset[str], list[str]] = defaultdict(list)
    for group in (group for groups in kinds.values() for group in groups):
        for name in group:
            found[frozenset(name_terms(name))] += group
    return dict(found)


def other_names(name: str) -> list[str]:
    """Return the well-known names of what a name stands for. SemMedDB joins several names with bars."""
    return [other for form in name.split("|") for other in _groups().get(frozenset(name_terms(form)), ())]
