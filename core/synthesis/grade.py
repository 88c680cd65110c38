"""GRADE's five domains, each with a reason that a reviewer could check, or "not assessed"."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.study import MissingTrial, RiskOfBias
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.estimates import cells_of, people_in
from edgeproof.core.synthesis.label import opposing
from edgeproof.core.synthesis.pooling.small_studies import FEWEST_STUDIES, asymmetry

DomainName = Literal["risk_of_bias", "inconsistency", "indirectness", "imprecision", "publication_bias"]
Rating = Literal["not serious", "serious", "very serious", "not assessed"]
ENOUGH_PEOPLE, ENOUGH_EVENTS = 400, 300
"""GRADE's rules of thumb for the optimal information size (Guyatt and others, 2011)."""
WIDEST_RATIO = 3.0
"""Of a ratio's upper limit to its lower. Beyond it the events are too few, however many the people."""
SUBSTANTIAL_I2, CONSIDERABLE_I2 = 50, 75
"""From the Cochrane Handbook, section 10.10.2."""
SMALL_STUDY_P = 0.1
"""Egger's own threshold, since the test has little power."""
MOST_MISSING = 0.1
"""The share of all participants from which finished trials with no results are a serious concern."""
TRIALS_NAMED = 5


@dataclass(frozen=True)
class Domain:
    name: DomainName
    rating: Rating
    reason: str
    judged_by: str | None = None
    automatic: Rating | None = None
    """Under a reviewer's own rating, the one that it replaces."""


def rate(synthesis: Synthesis) -> list[Domain]:
    """Return the five domains, with any that a reviewer rated, or nothing if no study counts."""
    judged = {one.domain: one for one in synthesis.question.judged}
    return [
        Domain(one.name, own.rating, own.reason, own.who, one.rating) if (own := judged.get(one.name)) else one
        for one in _automatic(synthesis)
    ]


def levels_lowered(synthesis: Synthesis) -> int:
    """Return by how many levels reviewers' own ratings lower the certainty. It is negative if they raise it."""
    levels = {"serious": 1, "very serious": 2}
    judged = [one for one in rate(synthesis) if one.automatic] if synthesis.question.judged else []
    return sum(levels.get(one.rating, 0) - levels.get(one.automatic or "", 0) for one in judged)


def _automatic(synthesis: Synthesis) -> list[Domain]:
    raters = {
        "risk_of_bias": _risk_of_bias,
        "inconsistency": _inconsistency,
        "indirectness": indirectness,
        "imprecision": _imprecision,
        "publication_bias": publication_bias,
    }
    return [Domain(name, *rater(synthesis)) for name, rater in raters.items() if synthesis.counted]  # type: ignore[arg-type]


def _risk_of_bias(synthesis: Synthesis) -> tuple[Rating, str]:
    studies = synthesis.counted

    def share(*ratings: RiskOfBias | None) -> float:
        return sum(one.weight for one in studies if one.facts.risk_of_bias in ratings) / sum(o.weight for o in studies)

    counts = {words: sum(one.facts.risk_of_bias == rating for one in studies) for rating, words in _BIAS.items()}
    reason = f"{', '.join(f'{words} in {count}' for words, count in counts.items() if count)} of {len(studies)}."
    if share("high") >= 0.5:
        return "very serious" if share("high") > 0.75 else "serious", reason.capitalize()
    if share(None) > 0.5:
        return "not assessed", reason.capitalize()
    return "serious" if share("high", "some_concerns") > share("low") else "not serious", reason.capitalize()


_BIAS = {"low": "low", "some_concerns": "some concerns", "high": "high", None: "not known"}


def _inconsistency(synthesis: Synthesis) -> tuple[Rating, str]:
    if synthesis.conclusion == "by_outcome":
        return "serious", "The studies differ by what they measured, or when."
    if against := opposing(synthesis):
        names = ", ".join(one.attestation.source for one in against[:3])
        more = f" and {len(against) - 3} more" if len(against) > 3 else ""
        return "very serious" if synthesis.conclusion == "conflicting" else "serious", f"Opposed by {names}{more}."
    effect = synthesis.effect
    if effect and effect.i2 is not None:
        reason, null = f"I² is {effect.i2:.0f}%", float(bool(synthesis.scale and synthesis.scale.is_ratio))
        if effect.i2 < SUBSTANTIAL_I2:
            return "not serious", f"{reason}."
        low, high = effect.prediction_low, effect.prediction_high
        if effect.i2 >= CONSIDERABLE_I2 and low is not None and high is not None and low < null < high:
            return "very serious", f"{reason}, and a new study could go either way ({low:.3g} to {high:.3g})."
        return "serious", f"{reason}."
    directions = [one.sign.direction for one in synthesis.playing("pooled", "direction") if one.sign]
    if len(directions) < 2:
        several = sum(one.facts.studies or 1 for one in synthesis.counted) > 1
        return "not assessed", "I² is not known." if several else "There is only one study."
    if {"increases", "decreases"} <= set(directions):
        return "serious", "The studies point both ways."
    return "not serious", "No two studies point opposite ways, though their effects could not be compared."


def indirectness(synthesis: Synthesis) -> tuple[Rating, str]:
    if synthesis.kind in ("animal", "in_vitro"):
        return "very serious", f"The studies are {'of animals' if synthesis.kind == 'animal' else 'in vitro'}."
    if synthesis.outcome:
        return "serious", f"What was measured is {synthesis.outcome}."
    return "not assessed", "Whether these people, doses and outcomes are yours needs your own judgement."


def _imprecision(synthesis: Synthesis) -> tuple[Rating, str]:
    effect, bounds = synthesis.effect, synthesis.bounds
    studies = synthesis.behind_effect if synthesis.pool else synthesis.counted
    people = people_in(one.facts for one in studies)
    size = f"{people:,} participants" if people else "an unknown number of participants"
    if synthesis.so_far:
        return "serious", f"It rests on {size}, and most of the evidence is in cells that are still open."
    if synthesis.conclusion in ("inconclusive", "conflicting") and (people or effect):
        sides = [side for side, open_ in (("fall", bounds.important_fall), ("rise", bounds.important_rise)) if open_]
        if sides:
            reason = f"With {size}, an important {' or '.join(sides)} is not ruled out, and nor is no effect."
            return "very serious" if len(sides) == 2 and synthesis.pool else "serious", reason
    low, high = (effect.ci_low, effect.ci_high) if effect and effect.measure in RATIOS else (None, None)
    if low is not None and high is not None and high > WIDEST_RATIO * low:
        return "serious", f"With {size}, the interval runs from {low:.2g} to {high:.2g}."
    if not people:
        return "not assessed", "The number of participants is not known."
    if synthesis.pool and all(tables := [cells_of(one.facts) for one in studies]):
        events = round(sum(cells.a + cells.c for cells in tables if cells))
        return "serious" if events < ENOUGH_EVENTS else "not serious", f"{events:,} events in {size}."
    return "serious" if people < ENOUGH_PEOPLE else "not serious", f"{size}."


def missing_trials(synthesis: Synthesis) -> list[MissingTrial]:
    """Return the finished trials whose records have no results, and of which no paper gives or proposes one."""
    heard = {one.attestation.study for one in (*synthesis.studies, *synthesis.proposed)}
    return [one for one in synthesis.question.missing if one.number not in heard]


def missing_evidence(missing: Sequence[MissingTrial], people: int | None) -> tuple[bool, str]:
    """Return whether unreported trials are a serious concern beside so many people, and a reason that names them."""

    def named(one: MissingTrial) -> str:
        size = f"{one.participants:,} participants" if one.participants else "of unknown size"
        return f"{one.number} ({size}{f'; it lists PMID {one.papers[0]}' if one.papers else ''})"

    lost = sum(one.participants or 0 for one in missing)
    share = lost / (lost + people) if people and all(one.participants for one in missing) else None
    more = f" and {len(missing) - TRIALS_NAMED} more" * (len(missing) > TRIALS_NAMED)
    reason = f"Finished, with no results posted: {', '.join(map(named, missing[:TRIALS_NAMED]))}{more}."
    return share is None or share >= MOST_MISSING, reason + (
        f" That is {share:.0%} of all participants." if share else ""
    )


def publication_bias(synthesis: Synthesis) -> tuple[Rating, str]:
    """Return the rating by the trials that are known to be missing, and by the test for small studies."""
    rating, reason = _small_studies(synthesis)
    if not (missing := missing_trials(synthesis)):
        return rating, reason
    is_serious, known = missing_evidence(missing, synthesis.participants)
    return "serious" if is_serious else rating, f"{known} {reason}"


def _small_studies(synthesis: Synthesis) -> tuple[Rating, str]:
    if len(synthesis.entries) < FEWEST_STUDIES:
        return "not assessed", f"The test needs {FEWEST_STUDIES} pooled studies."
    found = asymmetry(synthesis)
    if found.p_value is None:
        return "not assessed", "The test needs studies of different sizes."
    result = f"from large ones ({found.test}, p = {found.p_value:.2g})."
    if found.p_value < SMALL_STUDY_P:
        return "serious", f"Small studies differ {result}"
    return "not serious", f"Small studies do not differ {result}"
