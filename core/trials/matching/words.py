"""The direction that a sheet states in words for a question, and the probability that it is right."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from edgeproof.core.domain.result import EffectQuestion, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import synonyms, without_padding
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.directions.answer import WHOLE_NAME, Answer, answer
from edgeproof.core.trials.directions.report import report
from edgeproof.core.trials.directions.weighing import Probabilities, likeliest
from edgeproof.core.trials.matching.acceptance import ACCEPTED_PAIR
from edgeproof.core.trials.matching.arms import Pair, pairs
from edgeproof.core.trials.matching.outcomes import Outcome
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.results import difference

STATED, STATED_NO_EFFECT = 0.92, 0.75
"""The probabilities from which words count. docs/reader-card.md says how they were chosen."""
LIKELY_ALONE = 0.75
LIKELY_PAIR, SURE_PAIR = 0.5, 0.8
"""From the first, the sheet's names for the arms are looked for too. From the second, they replace the question's."""
LIKELY_NAME = 0.3
"""The probability from which one of the paper's outcomes is asked for in place of the question's."""


@dataclass(frozen=True)
class Said:
    result: Result
    probabilities: Probabilities
    subgroup: Result | None
    is_likely_alone: bool
    """Whether it is likely whatever the figures show, and so can cast doubt on them."""


def _in_its_words(name: str, sheet: Sheet) -> str | None:
    """Return the first of a name's forms whose words the sheet has."""
    forms = dict.fromkeys((name, without_padding(name), *synonyms(without_padding(name))))
    return next((form for form in forms if all(map(report(sheet).knows, plain_terms(form)))), None)


def _beside(found: Answer, figures: Result | None) -> Features:
    """Return how far the likeliest figures bear some words out, or go against them."""
    if not figures:
        return {}
    direction, gap = likeliest(found.probabilities), difference(figures.facts) or 0
    agrees = (2 * (figures.direction == direction) - 1) * bool(figures.direction)
    leans = math.copysign(bool(gap), gap) * {"increases": 1, "decreases": -1}.get(direction, 0)
    return {
        "figures likely": figures.confidence,
        "figures agree": agrees * figures.confidence,
        "figures lean": leans * figures.confidence,
        "figures are its own": figures.start == found.excerpt.statement.start,
    }


def answers_in_words(
    sheet: Sheet,
    asked: EffectQuestion,
    probabilities: Mapping[Pair, float],
    strict: bool,
    models: Models,
    figures: Result | None,
) -> Iterator[tuple[Answer, Features]]:
    """Yield the answer to the question as it is worded, and under the paper's name for its outcome."""
    pair, probability = next(iter(probabilities.items()), (None, -1.0))
    intervention = _in_its_words(asked.intervention, sheet)
    intervention = intervention or (pair[0].name if pair and probability > SURE_PAIR else asked.intervention)
    outcome = Outcome(asked.outcome, sheet)
    named = list(dict.fromkeys(name for statement in sheet.statements for name in statement.outcomes))
    likeness = dict(zip(named, outcome.likeness(named, models), strict=True))
    own, nearest = _in_its_words(asked.outcome, sheet), max(likeness, key=likeness.__getitem__, default="")
    wordings = [own or asked.outcome, *[nearest] * (not own and likeness.get(nearest, 0) > LIKELY_NAME)]
    for at, name in enumerate(wordings):
        worded = EffectQuestion(intervention, name, asked.comparator)
        if found := answer(sheet, worded, pair if probability > LIKELY_PAIR else None, strict):
            here = [likeness[name] for name in found.excerpt.statement.outcomes]
            yield (
                found,
                found.features
                | (outcome.features([name])[0] if at else {})
                | _beside(found, figures)
                | {
                    "pair": probability,
                    "reworded": at,
                    "outcome here": max(here, default=-1),
                    "outcome anywhere": likeness.get(nearest, -1),
                    "outcome held": outcome.met_by(plain_terms(found.excerpt.text)),
                },
            )


def _may_be_untested(sheet: Sheet, asked: EffectQuestion, pair: float, models: Models) -> bool:
    """Return whether the intervention may be the control, or no arm at all, given its likeliest pair's probability."""
    if pair >= ACCEPTED_PAIR:
        return False
    introduced = " ".join([sheet.opening, *(name for arm in sheet.arms for name in arm.names)])
    wording = _in_its_words(asked.intervention, sheet) or asked.intervention
    if set(plain_terms(wording)).isdisjoint(plain_terms(f"{introduced} {spell_out(introduced, sheet)}")):
        return True
    treated, wanted = [arm for arm in sheet.arms if not arm.control], arm_terms(asked.intervention)
    if asked.comparator or any(wanted <= arm_terms(name) for arm in treated for name in arm.names):
        return False
    turned = (pairs(sheet, arm.name, asked.intervention, models) for arm in treated)
    return any(probability > LIKELY_PAIR for own in turned for probability in own.values())


def said(
    sheet: Sheet,
    asked: EffectQuestion,
    probabilities: Mapping[Pair, float],
    strict: bool,
    models: Models,
    figures: Result | None,
) -> Said | None:
    """Return the surest answer in words, given the likeliest figures. It is only proposed unless it is sure enough."""
    found = list(answers_in_words(sheet, asked, probabilities, strict, models, figures))
    scored = zip(found, models("direction").probability([features for _, features in found]), strict=True)
    if not (best := max(scored, key=lambda one: one[1], default=None)):
        return None
    ((words, features), probability), pair = best, next(iter(probabilities), None)
    pair = pair if pair and probabilities[pair] > LIKELY_PAIR else None
    names = (pair[0].name, pair[1].name) if pair else (asked.intervention, asked.comparator)
    statement, direction = words.excerpt.statement, likeliest(words.probabilities)
    doubt = (
        None
        if probability >= (STATED_NO_EFFECT if features["no effect"] else STATED) and not features["another thing"]
        else "It is not sure enough that these words answer the question."
    )
    if (
        probabilities
        and words.excerpt.intervention < WHOLE_NAME
        and _may_be_untested(sheet, asked, features["pair"], models)
    ):
        doubt = "It is not clear that these words are about this intervention."
    arms = pair and (pair[0].id, pair[1].id)
    result = Result(
        *names,
        asked.outcome,
        direction,
        words.excerpt.finding,
        statement.start,
        statement.end,
        round(probability, 3),
        arms=arms,
        doubt=doubt,
    )
    part = words.subgroup.statement if words.subgroup else None
    subgroup = (
        replace(result, direction=None, finding="subgroup", start=part.start, end=part.end, id="") if part else None
    )
    (alone,) = models("direction").probability([features | dict.fromkeys(_beside(words, figures), 0)])
    compares = any(features[name] for name in ("between_groups", "tested", "significant", "control"))
    return Said(
        result, words.probabilities, subgroup, alone >= LIKELY_ALONE and compares and not features["another thing"]
    )
