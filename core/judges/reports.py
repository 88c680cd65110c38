"""What one trial report says of a claim of an effect: its sheet's answers, as attestations."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.schema import Effect
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.domain.study import MissingTrial, StudyFacts
from edgeproof.core.domain.verdict import Attestation, Stance
from edgeproof.core.entities.doses import with_dose_and_form
from edgeproof.core.judges.case import Case
from edgeproof.core.synthesis.units import days_in
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.bias import overall
from edgeproof.core.trials.directions.weighing import Chances
from edgeproof.core.trials.matching.answers import Found, answers, is_ruled_on
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.registry.questions import missing_from

NAME = "trial reader"
SUREST = 0.99
"""The probability of a person's result. No reading is surer."""


def chance_of(effect: Effect, chances: Chances) -> float:
    """Return the probability that a claim of this effect is true."""
    return 1 - chances["has_no_effect_on"] if effect == "affects" else chances[effect]


def asked_of(case: Case, document: Document) -> EffectQuestion:
    """Return the claim's names, under the project's synonyms that this document uses."""
    claim = case.as_named_in(document)
    comparator = claim.active_comparator and entity_name(claim.active_comparator)
    return EffectQuestion(entity_name(claim.subject), entity_name(claim.object), comparator)


def _chances(found: Found) -> Chances:
    result = found.result
    chances: Chances = dict.fromkeys(("increases", "decreases", "has_no_effect_on"), 1 / 3)
    if not result.direction:
        return chances
    sure = SUREST if result.corrected_by else min(result.confidence, SUREST)
    if result.doubt:  # It is right with that probability, and otherwise says nothing.
        own = found.chances or dict.fromkeys(chances, 0.0) | {result.direction: 1.0}
        return {direction: sure * own[direction] + (1 - sure) / 3 for direction in chances}
    return dict.fromkeys(chances, (1 - sure) / 2) | {result.direction: sure}


def _attestation(document: Document, found: Found, effect: Effect) -> Attestation:
    result, sheet = found.result, reading_of(document)
    is_whole = result.finding != "subgroup" and bool(result.direction or result.facts.has_numbers)
    chance = chance_of(effect, _chances(found)) if is_whole and result.direction else 0.5
    stance: Stance = (
        "neutral" if result.state == "proposed" or chance == 0.5 else "supports" if chance > 0.5 else "refutes"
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
        chance,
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


def from_report(case: Case, effect: Effect, document: Document, strict: bool) -> Iterator[Attestation]:
    """Yield what a report found for the claim: one attestation for each outcome and arm, or else its proposals.

    `strict` is for documents found by searching, in which a statement must have the claim's every word.
    """
    if document.facts.design == "protocol":
        return
    found = answers(reading_of(document), asked_of(case, document), strict, bool(document.facts.crossover))
    yield from attested(document, found, effect)


def attested(document: Document, found: Sequence[Found], effect: Effect) -> Iterator[Attestation]:
    """Yield the attestation that each of a report's answers makes."""
    counted = [one for one in found if one.result.state != "proposed" and one.result.finding != "subgroup"]
    arms = Counter(one.narrower for one in counted)
    for one in found:
        several = one in counted and arms[one.narrower] > 1
        yield replace(_attestation(document, one, effect), arm=one.result.intervention if several else None)


def unreported(case: Case) -> tuple[MissingTrial, ...]:
    """Return the finished trials that bear on a claim, and whose records have no results."""
    records = (one for one in case.documents if one.registration and one.registration.is_unreported)
    found = (trial for one in records for trial in missing_from(one, reading_of(one), asked_of(case, one)))
    return tuple(sorted(found, key=lambda trial: trial.number))


def is_set_aside(case: Case, document: Document | None) -> bool:
    """Return whether sentences that a model cut from this report must not be read for the claim.

    That is so if the claim's subject is the trial's control, or if a person has ruled on the claim's result.
    """
    if not document:
        return False
    asked, sheet = asked_of(case, document), reading_of(document)
    is_control = any(
        arm.control and set(plain_terms(asked.intervention)) <= set(plain_terms(arm.name)) for arm in sheet.arms
    )
    return is_control or is_ruled_on(sheet, asked)
