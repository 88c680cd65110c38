"""A synthesis in words: the reason for a verdict, and the sentence in a summary of findings."""

import math
import re
from collections.abc import Iterable

from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.score import Grade
from edgeproof.core.domain.verdict import Attestation, PooledEffect
from edgeproof.core.synthesis.body import Conclusion, Synthesis
from edgeproof.core.synthesis.reading_off import trivial_band
from edgeproof.core.synthesis.selection.clusters import ASSUMING

_FOUND: dict[Conclusion, str] = {
    "increases": "an increase",
    "decreases": "a decrease",
    "trivial": "little or no difference",
    "inconclusive": "no clear difference",
    "conflicting": "conflicting results",
    "no_result": "no result",
}
_TOO_SMALL = " that is too small to matter"
_HEDGES: dict[Grade, str] = {"high": "There is", "moderate": "There is probably", "low": "There may be"}
"""GRADE's words for each level of certainty (Santesso and others, 2020)."""


def names(attestations: Iterable[Attestation]) -> str:
    sources = sorted({one.source for one in attestations})
    return ", ".join(sources[:3]) + (f" and {len(sources) - 3} more" if len(sources) > 3 else "")


def study_name(attestation: Attestation) -> str:
    """Return a study's first author and year, as far as they are known, with its source if that is a name."""
    author, year, source = attestation.facts.author, str(attestation.facts.year or ""), attestation.source
    if not author or author in source:
        return source if year in source else f"{source} {year}"
    is_name = not re.fullmatch(r"(?i)(pmc|pmid:? ?)?\d+|(doi:)?10\.\S+|\S+\.\w{3,5}(:\d+)?", source)
    return f"{author} {year}".strip() + f" ({source})" * is_name


def rests_on(attestations: list[Attestation]) -> str:
    """Say which sources a verdict rests on, and what limits them all."""
    count = f"{len(attestations)} independent sources" if len(attestations) > 1 else "one source"
    reason = f"Rests on {count}: {names(attestations)}."
    if all(one.from_row and (one.passage or not one.says) for one in attestations):
        kind = "passage was" if all(one.passage for one in attestations) else "reported numbers were"
        reason += f" Only the row's own {kind} read."
    if all(one.finding in ("uncontrolled", "association") for one in attestations):
        reason += " Uncontrolled: no comparison between groups shows it."
    return reason


def figures(effect: PooledEffect) -> str:
    """Write an effect and its interval, to two figures of its width, or more if an end would read as no effect."""
    low, high = effect.ci_low, effect.ci_high
    width = abs(effect.estimate if low is None or high is None else high - low) or 1
    places = min(8, max(2 * (effect.measure != "MD"), 1 - math.floor(math.log10(min(width, 1e9)))))
    none = float(effect.measure in RATIOS)
    for _ in range(2):
        places += any(end is not None and end != none == round(end, places) for end in (low, high))
    interval = "" if low is None or high is None else f" ({low:.{places}f} to {high:.{places}f})"
    return f"{effect.measure} {effect.estimate:.{places}f}{f' {effect.unit}' if effect.unit else ''}{interval}"


def is_slight(synthesis: Synthesis) -> bool:
    """Return whether an effect is real, but all that its interval allows is too small to matter.

    A fifth fewer deaths is not that, so unless the user has set the band for events, half of it is taken.
    """
    effect, scale, pool = synthesis.effect, synthesis.scale, synthesis.pool
    if not (effect and scale and pool) or synthesis.conclusion not in ("increases", "decreases"):
        return False
    is_halved = (scale.is_ratio or scale.measure == "RD") and scale.measure not in dict(synthesis.question.trivial)
    return max(map(abs, pool.interval)) <= trivial_band(synthesis, scale) / (1 + is_halved)


def _what_was_pooled(synthesis: Synthesis) -> list[str]:
    """Say which studies the effect does not come from, and what had to be assumed of those that it does."""
    told, unpooled = [], synthesis.playing("direction")
    if unpooled and synthesis.of_numbers:
        effect, behind = synthesis.of_numbers[0], len(synthesis.behind_effect)
        people = f" ({effect.participants:,} participants)" if effect.participants else ""
        which = f"{behind} of {behind + len(unpooled)} studies{people}"
        doubted = f"The numbers of {which} give {figures(effect)}, which the others put in doubt."
        told.append(f"The effect is that of {which}." if synthesis.effect else doubted)
        told.append(f"Not pooled: {names(one.attestation for one in unpooled)}.")
    elif len(unpooled) > 1:
        told.append("None could be pooled, so each counts by its size.")
    if uniform := [one.attestation for one in synthesis.studies if one.not_estimable]:
        told.append(f"Not estimable, since the event came to nobody or to all: {names(uniform)}.")
    if guessed := [one.attestation for one in synthesis.playing("pooled") if ASSUMING in one.note]:
        told.append(f"The design effect is assumed for {names(guessed)}.")
    return told


def _other_times(synthesis: Synthesis) -> list[str]:
    """Say which follow-up the conclusion is of, and what the studies that were kept apart show."""
    told = [
        f"{_FOUND[part.conclusion]} at {part.time} ({names(one.attestation for one in part.studies)})"
        for part in synthesis.other_times
    ]
    return [f"That is at {synthesis.time}. Kept apart for their follow-up: {'; '.join(told)}."] if told else []


def awaiting(synthesis: Synthesis) -> str:
    """Say, with no full stop, why there is no conclusion yet, and what the studies that count show."""
    shown = _FOUND[synthesis.so_far or "no_result"]
    return f"Most of the evidence is in cells that are still open. What counts so far shows {shown}"


def _what_it_shows(synthesis: Synthesis) -> str:
    bounds, effect = synthesis.bounds, synthesis.effect
    if synthesis.conclusion == "by_outcome":
        named = [part for part in synthesis.others if part.outcome or part.time][:4]
        parts = "; ".join(f"{_FOUND[part.conclusion]} in {part.measured_when}" for part in named)
        which = "what" if len({part.outcome for part in named}) > 1 else "when it"
        return f"It depends on {which} is measured: {parts}."
    shown = f": {figures(effect)}" if effect else ""
    if synthesis.so_far:
        return f"Inconclusive. {awaiting(synthesis)}{shown}."
    if synthesis.conclusion == "conflicting":
        return f"Independent studies disagree{shown}."
    if synthesis.conclusion != "inconclusive":
        return f"The evidence shows {_FOUND[synthesis.conclusion]}{_TOO_SMALL * is_slight(synthesis)}{shown}."
    if not synthesis.pool and all(one.not_estimable for one in synthesis.counted if one.sign):
        return "Inconclusive: no effect can be estimated."
    if not synthesis.pool and not any(one.sign.usual_z for one in synthesis.counted if one.sign):
        return f"Inconclusive{shown}. No significant difference was found, which does not show that there is none."
    if bounds.important_fall and bounds.important_rise:
        return f"Inconclusive{shown}. Neither no effect nor an important one is ruled out."
    open_, closed = ("decrease", "increase") if bounds.important_fall else ("increase", "decrease")
    return f"Inconclusive{shown}. An important {closed} is ruled out, and an important {open_} is not."


def reason(synthesis: Synthesis) -> str:
    """Say what the studies show, which they are, and what could not be pooled."""
    read = [one.attestation for one in synthesis.counted if one.sign]
    parts = [_what_it_shows(synthesis)]
    if synthesis.outcome:
        parts.append(f"What was measured is {synthesis.outcome}.")
    if synthesis.conclusion != "by_outcome":
        parts += [rests_on(read), *_what_was_pooled(synthesis), *_other_times(synthesis)]
    if synthesis.kind in ("animal", "in_vitro"):
        parts.append("No study of people shows it.")
    return " ".join(filter(None, (*parts, unusable(synthesis))))


def unusable(synthesis: Synthesis) -> str:
    """Name the studies whose numbers could not be used, with the cause."""
    faulty = [
        one
        for one in synthesis.studies
        if one.facts.impossibility or (one.facts.has_numbers and not one.facts.known_measure and not one.sign)
    ]
    told = [f"Not pooled: {one.attestation.source}, where {one.note}." for one in faulty[:2]]
    told += [f"Nor are {len(faulty) - 2} more."] * (len(faulty) > 2)
    heard = {one.attestation.study for one in synthesis.counted if one.sign}
    if offered := [one.attestation for one in synthesis.proposed if one.attestation.study not in heard]:
        told.append(f"Only proposed, and not counted until a person confirms it: {names(offered)}.")
    return " ".join(told)


def sentence(synthesis: Synthesis, intervention: str, grade: Grade) -> str | None:
    """Return one plain sentence for a summary of findings, or None if no study gives a result."""
    outcome, found = synthesis.measured_when, synthesis.conclusion
    setting = {"animal": ", in animals", "in_vitro": ", in vitro"}.get(synthesis.kind or "", "")
    if found == "no_result":
        return None
    if found == "by_outcome":
        return _what_it_shows(synthesis)
    if found == "conflicting":
        return f"Studies disagree on which way {outcome} goes with {intervention}{setting}."
    if synthesis.so_far:
        return f"Too few of the studies' results are settled to tell what happens to {outcome} with {intervention}."
    if found == "inconclusive":
        bounds, where = synthesis.bounds, f"in {outcome} with {intervention}{setting}"
        if bounds.important_fall == bounds.important_rise:
            return f"The studies cannot tell whether there is a difference {where}."
        open_, closed = ("a decrease", "increase") if bounds.important_fall else ("an increase", "decrease")
        return f"The studies rule out an important {closed} {where}, but cannot tell whether there is {open_}."
    finding = f"{_FOUND['trivial' if is_slight(synthesis) else found]} in {outcome} with {intervention}{setting}"
    if grade == "very_low":
        return f"There may be {finding}, but the evidence is very uncertain."
    return f"{_HEDGES[grade]} {finding}."


def risk_with_intervention(effect: PooledEffect, control_risk: float) -> tuple[float, float, float] | None:
    """Return the risk that goes with the estimate and with each bound, given the controls' risk."""
    if effect.ci_low is None or effect.ci_high is None or effect.measure not in ("RR", "OR", "HR", "RD"):
        return None

    def risk(value: float) -> float:
        if effect.measure == "OR":
            return value * control_risk / (1 - control_risk + value * control_risk or 1)
        if effect.measure == "HR":
            return float(1 - (1 - control_risk) ** value)
        return min(max(value * control_risk if effect.measure == "RR" else control_risk + value, 0.0), 1.0)

    return risk(effect.estimate), risk(effect.ci_low), risk(effect.ci_high)
