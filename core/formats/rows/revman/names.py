"""What an analysis compares, from the names that its authors gave to its groups, its comparison and its subgroups."""

import re

from edgeproof.core.formats.rows.revman.settings import Settings
from edgeproof.core.text.spellings import plain_terms

_VERSUS = re.compile(r"(?i)(?:^|\s)(?:versus|vs?\.?|compared (?:with|to))\s")
_ASIDE = re.compile(r"\s?[-–—:;]\s|\s[(\[]")
"""Where a comparison's name goes on to something else, as in "zinc versus placebo: sensitivity analysis"."""
_NO_NAME = ("", "experimental", "treatment", "intervention", "control", "comparator", "comparison")


def _sides(title: str) -> tuple[str, str] | None:
    if len(sides := _VERSUS.split(title, 1)) < 2:
        return None
    return sides[0].rpartition(": ")[2].strip(), _ASIDE.split(sides[1].strip(), 1)[0]


def compared_in(settings: Settings, subgroup: str) -> tuple[str, str]:
    """Return the intervention and the comparator, either of which may be blank. `subgroup` is one that stands alone."""
    titled = _sides(settings.comparison) or _sides(settings.name) or (settings.comparison, "")
    first, second = (
        label if label.lower() not in _NO_NAME else other for label, other in zip(settings.groups, titled, strict=True)
    )
    first, second = first or settings.comparison, second or settings.groups[1]
    # A subgroup may be of one comparator. "Men versus women" is not, and does not name the intervention.
    if (own := _sides(subgroup)) and (not own[0] or set(plain_terms(own[0])) & set(plain_terms(first))):
        return own[0] or first, own[1]
    return first, second
