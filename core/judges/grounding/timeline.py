"""Which of several passages is the last word on an edge: a later one may end what an earlier one states."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from edgeproof.core.domain.verdict import Says
from edgeproof.core.judges.grounding.questions import Asked
from edgeproof.core.judges.grounding.reading import Reading
from edgeproof.core.text.edge_properties import INVALID_AT, VALID_AT
from edgeproof.core.text.quantities import DATE, day_of

_RESUMES = re.compile(
    r"(?i)\b(?:rejoin|return|reappoint|reinstat|re-?hire|re-?elect|re-?acquir|resum|renew|bought back|again)"
)
_CHANGES = re.compile(r"(?i)\b(?:appointed|named|(?:took|taken) over|succeed|replac|moved|relocat|now\b|new\b)")


def _year(reading: Reading) -> int | None:
    """Return the last year that its sentence names."""
    days = (day_of(found[0]) for found in DATE.finditer(reading.excerpt.sentence))
    return max((day.year for day in days if day), default=None)


def _written(reading: Reading) -> str:
    return reading.excerpt.document.written or ""


def _is_after(statement: Reading, ending: Reading) -> bool:
    """Return whether a statement is known to be later than what stands against it."""
    first, second = _year(ending), _year(statement)
    if first and second and first != second:
        return second > first
    if _written(ending) and _written(statement) and _written(ending) != _written(statement):
        return _written(statement) > _written(ending)
    return bool((_RESUMES if ending.says == "former" else _CHANGES).search(statement.excerpt.sentence))


def in_time(asked: Asked, readings: Sequence[Reading]) -> list[Reading]:
    """Return the readings, with the statements outranked if the fact has ended, and else its endings and plans.

    Another holder of a post, in a chunk written after every statement, ends the fact too.
    """
    stated = [one for one in readings if one.stance == "supports"]
    if not stated:
        return list(readings)

    def as_ending(one: Reading) -> Reading:
        is_later = one.right_value and all("" < _written(other) < _written(one) for other in stated)
        return replace(one, says="former") if is_later and not asked.timeless else one

    found = list(map(as_ending, readings))
    endings = [one for one in found if one.says == "former" and one.probabilities["states"] < 0.5]
    endings = [one for one in endings if one.against or (one.probabilities["former"] > 0.5 and one.excerpt.names_both)]
    if any(not any(_is_after(one, ending) for one in stated) for ending in endings):
        return [replace(one, outranked=True) if one.stance == "supports" else one for one in found]

    def is_outranked(one: Reading) -> bool:
        is_changeable = one.says == "negation" or (one.right_value and not asked.timeless)
        # Two firms may supply each other, so an edge that is stated is not refuted by its reverse.
        return one.says in ("former", "reversed") or bool(is_changeable and any(_is_after(s, one) for s in stated))

    return [replace(one, outranked=is_outranked(one) or one.outranked) for one in found]


def out_of_bounds(asked: Asked) -> tuple[Says, str] | None:
    """Return `former` or `planned` and the date, if the graph itself says that the edge has ended or not yet begun."""
    bounds, today = dict(asked.claim.qualifiers), date.today().isoformat()
    if "" < (ended := bounds.get(INVALID_AT, "")[:10]) <= today:
        return "former", ended
    return ("planned", begins) if (begins := bounds.get(VALID_AT, "")[:10]) > today else None
