"""What one trial report says of a claim of an effect: its sheet's answers, as attestations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Effect
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, Stance
from edgeproof.core.entities.doses import with_dose_and_form
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.trials.answers import answers_in
from edgeproof.core.synthesis.units import days_in
from edgeproof.core.trials.bias import overall
from edgeproof.core.trials.directions.weighing import Probabilities
from edgeproof.core.trials.matching.answers import Found
from edgeproof.core.trials.reader import reading_of

NAME = "trial reader"
SUREST = 0.99
"""The probability of a person's result. No reading is surer."""


def probability_of(effect: Effect, probabilities: Probabilities) -> float:
    """Return the probability that a claim of this effect is true."""
    return 1 - probabilities["has_no_effect_on"] if effect == "affects" else probabilities[effect]


def _probabilities(found: Found) -> Probabilities:
    result = found.result
    probabilities: Probabilities = dict.fromkeys(("increases", "decreases", "has_no_effect_on"), 1 / 3)
    if not result.direction:
        return probabilities
    sure = SUREST if result.corrected_by else min(result.confidence, SUREST)
    if result.doubt:  # It is right with that probability, and otherwise says nothing.
        own = found.probabilities or dict.fromkeys(probabilities, 0.0) | {result.direction: 1.0}
        return {direction: sure * own[direction] + (1 - sure) / 3 for direction in probabilities}
    return dict.fromkeys(probabilities, (1 - sure) / 2) | {result.direction: sure}


def _attestation(document: Document, found: Found, effect: Effect) -> Attestation:
    result, sheet = found.result, reading_of(document)
    is_whole = result.finding != "subgroup" and bool(result.direction or result.facts.has_numbers)
    probability = probability_of(effect, _probabilities(found)) if is_whole and result.direction else 0.5
    stance: Stance = (
        "neutral"
        if result.state == "proposed" or probability == 0.5
        else "supports"
        if probability > 0.5
        else "refutes"
    )
    # What a row declares of the study outranks what was read from its methods.
    facts = document.facts.over(StudyFacts(risk_of_bias=overall(sheet.bias)))
    # In a trial of weeks, a time in minutes or hours is that of a test, and not the follow-up.
    is_follow_up = days_in(result.time_point) >= 1 or (days_in(result.time_point) and not facts.duration)
    own = replace(result.facts, population=result.population, duration=result.time_point if is_follow_up else None)
    facts = with_dose_and_form(own, result.intervention).over(facts)
    if facts.design == "rct" and result.finding in ("uncontrolled", "association"):
        facts = replace(facts, design="observational")  # That comparison was not the randomised one.
    return Attestation(
        document.id,
        document.study,
        stance,
        probability,
        document.passage(result.start, result.end),
        facts,
        result.finding,
        result.comparator,
        NAME,
        result.direction,
        outcome=found.narrower,
        inconclusive=is_whole and not result.direction and result.state != "proposed",
        confirmed=result.state == "confirmed",
        result=result.id,
        proposed=result.state == "proposed",
        doubt=result.doubt if result.state == "proposed" else None,
        registered=sheet.registered,
    )


def from_report(evidence: Evidence, effect: Effect, document: Document, strict: bool) -> Iterator[Attestation]:
    """Yield what a report found for the claim: one attestation for each outcome and arm, or else its proposals."""
    if document.facts.design == "protocol":
        return
    yield from attested(document, answers_in(evidence, document, strict), effect)


def attested(document: Document, found: Sequence[Found], effect: Effect) -> Iterator[Attestation]:
    """Yield the attestation that each of a report's answers makes."""
    counted = [one for one in found if one.result.state != "proposed" and one.result.finding != "subgroup"]
    arms = Counter(one.narrower for one in counted)
    for one in found:
        several = one in counted and arms[one.narrower] > 1
        yield replace(_attestation(document, one, effect), arm=one.result.intervention if several else None)
