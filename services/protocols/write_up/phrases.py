"""Counts, lists, dates and results in the words of a written review."""

import textwrap
from collections.abc import Iterable
from datetime import datetime
from typing import cast

from edgeproof.client import models
from edgeproof.client.models.protocols import ArmNumbers
from edgeproof.core.domain.measure import Measure
from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis.wording import figures

LONGEST_QUOTE = 220
DESIGNS = {
    "rct": "randomised trial",
    "observational": "observational study",
    "case_report": "case report",
    "animal": "animal study",
    "in_vitro": "in vitro study",
    "meta_analysis": "meta-analysis",
    "review": "review",
}
_PLURALS = {"study": "studies", "analysis": "analyses", "search": "searches"}
_DIRECTIONS = {"increases": "an increase", "decreases": "a decrease", "has_no_effect_on": "no significant difference"}


def plural(noun: str) -> str:
    return next((noun.removesuffix(end) + many for end, many in _PLURALS.items() if noun.endswith(end)), f"{noun}s")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else plural(noun)}"


def joined(names: Iterable[str], word: str = "and") -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} {word} {last}" if others else last


def spaced(name: str) -> str:
    return name.replace("_", " ")


def capital(text: str) -> str:
    """Return one of our own words as a label. A name such as "pH" must not be given to it."""
    return text[:1].upper() + spaced(text[1:])


def day(at: datetime) -> str:
    return f"{at.day} {at:%B %Y}"


def quoted(text: str | None) -> str:
    return f"“{textwrap.shorten(text, LONGEST_QUOTE, placeholder=' …')}”" if text else ""


def conclusion(found: str | None) -> str:
    return capital(found or "no result")


def effect(found: models.Effect | None) -> str:
    if not found:
        return "Not estimated"
    return figures(PooledEffect(cast(Measure, found.measure), found.estimate, found.ci_low, found.ci_high, found.unit))


def _number(value: float) -> str:
    """Write a figure as it was printed, or to four figures if it was worked out."""
    return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:g}" if round(value, 2) == value else f"{value:.4g}"


def _arm(events: int | None, mean: float | None, sd: float | None, total: int | None) -> str:
    if events is not None:
        return f"{events:,}/{total:,}" if total else f"{events:,}"
    spread, size = "" if sd is None else f" ({_number(sd)})", f", n\u00a0=\u00a0{total:,}" if total else ""
    return "" if mean is None else f"{_number(mean)}{spread}{size}"


def result(one: ArmNumbers) -> str:
    """Return a study's result: its two arms, the intervention first, and any effect that the paper gives."""
    arms = (
        _arm(one.intervention_events, one.intervention_mean, one.intervention_sd, one.intervention_total),
        _arm(one.comparator_events, one.comparator_mean, one.comparator_sd, one.comparator_total),
    )
    about = ", ".join(filter(None, (one.unit, "change from baseline" * bool(one.change))))
    parts = [" against ".join(arms) + (f" [{about}]" if about else "")] if all(arms) else []
    if one.measure and one.estimate is not None:
        parts.append(figures(PooledEffect(cast(Measure, one.measure), one.estimate, one.ci_low, one.ci_high, one.unit)))
    return "; ".join(parts) or (f"In words: {_DIRECTIONS[one.direction]}" if one.direction else "")
