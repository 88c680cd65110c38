"""The probability that an entry is the right answer to a question, and whether its result is accepted."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from edgeproof.core.domain.result import EffectQuestion, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.matching.arms import Pair, arm_features, pairs
from edgeproof.core.trials.matching.by_name import of_the_opposite
from edgeproof.core.trials.matching.entries import LEAST_PAIR, Choice, choices
from edgeproof.core.trials.matching.outcomes import bare
from edgeproof.core.trials.matching.reranking import Reranker, described, rerank
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.results import SURE_LABELS, UNLABELLED, Z, difference, z_of_arms, z_of_p

ACCEPTED = 0.85
"""The probability from which a result is pooled. docs/reader-card.md says how it was chosen."""
UNSURE = "It is not sure enough that these are the figures that were asked for."
PROPOSED, MOST_PROPOSED = 0.03, 3
LEAST_SCORE = 0.005
"""If no entry's first score reaches it, the sheet has nothing like the outcome."""
SHORTLIST, RERANKED = 6, 4
"""The entries that are scored a second time, and the descriptions of them that the reranker reads."""
ACCEPTED_PAIR = 0.7
ACUTE_DAYS = 3
"""With no time named, a result is the latest. That is no default for an outcome that ends within so many days."""
SURE_OF_A_SENTENCE = 0.75
MOST_DEVIATIONS = 3
LEAST_OF_AN_ARM = 0.5
MOST_UNEVEN = 2.2
"""One arm's size over the other's. Two to one is a usual allocation, and more is oftener a misreading."""


def _same_effect(first: Result, second: Result) -> bool:
    a, b = difference(first.facts), difference(second.facts)
    return a is not None and b is not None and math.isclose(a, b, rel_tol=0.05)


def shortlist(sheet: Sheet, found: Sequence[Choice], models: Models) -> dict[Choice, tuple[float, str]]:
    """Return the best few choices, each with its first score and its description."""
    scores = zip(found, models("entry").probability([one.features for one in found]), strict=True)
    best = sorted(scores, key=lambda pair: -pair[1])[:SHORTLIST]
    kept = {one: (score, described(sheet, one.entry)) for one, score in best if score > best[0][1] / 40}
    texts = list(dict.fromkeys(text for _, text in kept.values()))[:RERANKED]
    return {one: scored for one, scored in kept.items() if scored[1] in texts}


def acceptance_features(
    sheet: Sheet,
    name: str,
    listed: Mapping[Choice, tuple[float, str]],
    probabilities: Mapping[Pair, float],
    reranker: Reranker,
) -> list[Features]:
    """Return what may show that each listed choice is right: its match, its rivals, its labels and its tests."""
    texts = list(dict.fromkeys(text for _, text in listed.values()))
    odds = dict(zip(texts, reranker(name, texts), strict=True))
    total = 1 + sum(math.exp(one) for one in odds.values())
    joint = {one: math.sqrt(score * math.exp(odds[text]) / total) for one, (score, text) in listed.items()}
    rows = []
    for one, (score, text) in listed.items():
        rivals = [other for other in listed if other is not one and not _same_effect(other.result, one.result)]
        rows.append(
            _own_features(sheet, one, probabilities)
            | {
                "score": score,
                "margin": score - max((listed[other][0] for other in rivals), default=0),
                "share": score / (score + sum(listed[other][0] for other in rivals) + 0.02),
                "reranked": odds[text],
                "reranked share": math.exp(odds[text]) / total,
                "reranked margin": odds[text] - max((own for other, own in odds.items() if other != text), default=-5),
                "joint": joint[one],
                "joint margin": joint[one] - max((joint[other] for other in rivals), default=0),
                "joint share": joint[one] / (joint[one] + sum(joint[other] for other in rivals) + 0.05),
                "described alike": sum(listed[other][1] == text for other in rivals),
            }
        )
    return rows


def _turned(choice: Choice, probabilities: Mapping[Pair, float]) -> float:
    """Return the probability of the choice's arms the other way round."""
    return next(
        (probability for (a, b), probability in probabilities.items() if (b.id, a.id) == choice.result.arms), 0.0
    )


def _own_features(sheet: Sheet, best: Choice, probabilities: Mapping[Pair, float]) -> Features:
    facts, entry = best.result.facts, best.entry
    z, figures = (
        z_of_arms(facts),
        [one for one in entry.measurements if one.arm in (best.result.arms or ()) and one.is_of_one_arm],
    )
    spread = facts.intervention_sd / (abs(facts.intervention_mean or 0) + 1e-9) if facts.intervention_sd else -1
    own_arms, measured = set(best.result.arms or ()), {one.arm for one in entry.measurements}
    totals = facts.intervention_total or 0, facts.comparator_total or 0
    sizes = [sheet.arm(arm).size for arm in best.result.arms or ()]
    first, second = map(sheet.arm, best.result.arms or ())
    of_arms = arm_features(sheet, first, "first") | arm_features(sheet, second, "second")
    unsized = [sheet.arm(one.arm or "") for one in figures if not one.number("total")]
    return (
        best.features
        | of_arms
        | {
            "change unmet": best.features.get("asked change", 0) * (entry.stage != "change"),
            "count unmet": best.features.get("asked count", 0) * (not best.features["of events"]),
            "turned pair": _turned(best, probabilities) / best.pair,
            "best pair": best.pair / max(probabilities.values()),
            "other pair": max(
                (
                    probability
                    for pair, probability in probabilities.items()
                    if (pair[0].id, pair[1].id) != best.result.arms
                ),
                default=0,
            ),
            "arms": len(sheet.arms),
            "arms in entry": sum(one.is_of_one_arm for one in entry.measurements),
            "entry labelling": entry.confidence,
            "figure labelling": min((one.confidence for one in figures), default=-1),
            "own totals": sum(bool(one.number("total")) for one in figures),
            "sizes sure": min((arm.size_probability for arm in unsized), default=1),
            "arms sure": min(arm.probability for arm in sheet.arms),
            "final unmet": best.features.get("asked final", 0) * (entry.stage != "final"),
            "named change unmet": best.features.get("asked change by name", 0) * (entry.stage != "change"),
            "has totals": bool(facts.intervention_total and facts.comparator_total),
            "shares": sum(bool(one.number("percent")) for one in figures),
            "counts": sum(bool(one.number("events")) for one in figures),
            "errors": sum(bool(one.number("se")) for one in figures),
            "spread": spread,
            "conversions": len(best.result.conversions),
            "reported": facts.estimate is not None,
            "uneven": abs(math.log(totals[0] / totals[1])) if all(totals) else -1,
            "of the arms": min((n / size for n, size in zip(totals, sizes, strict=True) if n and size), default=-1),
            "sizes printed": sum(size in _printed_totals(sheet) for size in sizes),
            "deviations apart": _deviations_apart(facts),
            "pair in entry": best.pair
            / sum(c for (a, b), c in probabilities.items() if {a.id, b.id} <= measured | own_arms),
            "entries": len(sheet.entries),
            "is contradicted": bool(entry.contradiction),
            "z": abs(z) if z is not None else -1,
            "test misfit": abs(math.log((abs(z) + 0.3) / (z_of_p(facts.p_value) + 0.3)))
            if z is not None and facts.p_value
            else -1,
            "test differs": z is not None and (abs(z) > Z) == (best.result.direction == "has_no_effect_on"),
        }
    )


@lru_cache(maxsize=256)
def _printed_totals(sheet: Sheet) -> set[float | str]:
    return {total.value for entry in sheet.entries for one in entry.measurements if (total := one.number("total"))}


def _deviations_apart(facts: StudyFacts) -> float:
    spread = max(facts.intervention_sd or 0, facts.comparator_sd or 0)
    return abs(difference(facts) or 0) / spread if spread else -1


def _doubt(choice: Choice, features: Features, probability: float) -> str | None:
    if choice.entry.contradiction:
        return choice.entry.contradiction
    if features["times met"] == 0 and features["time off"] > 0.2 and choice.entry.days is not None:
        return f"It was measured at {choice.entry.time}."
    if choice.pair < ACCEPTED_PAIR or features["turned pair"] > 0.5:
        return "It is not clear that these are the arms that were asked for."
    if features["z"] > Z and choice.result.direction == "has_no_effect_on" and not features["reported"]:
        return "The arms' figures differ significantly, and the paper's own test says that they do not."
    if features["deviations apart"] > MOST_DEVIATIONS:
        return "The arms lie so many deviations apart that the spreads may be standard errors."
    if features["differs"]:
        return f"What was measured is {choice.entry.outcome}."
    if features["is baseline"]:
        return "They may be the figures at baseline."
    if features["labelling"] < SURE_LABELS:
        return UNLABELLED
    if not features["times asked"] and features["times"] > 1 and features["latest days"] <= ACUTE_DAYS:
        return "It was measured at several times, hours apart. Name one in the outcome."
    if choice.result.facts.has_numbers and not features["has interval"] and choice.result.facts.p_value is None:
        return "The paper gives no spread, size or exact test to weigh these figures by."
    if not features["in table"] and 0 <= features["figure labelling"] < SURE_OF_A_SENTENCE:
        return "It is not clear which arm each figure is of."
    if features["uneven"] > math.log(MOST_UNEVEN) and not features["own totals"]:
        return "The arms' sizes are so unlike that one may be misread."
    if 0 <= features["of the arms"] < LEAST_OF_AN_ARM and not (choice.entry.population or choice.entry.subgroup):
        return "They are of under half of an arm's people, who were not chosen at random."
    return None if probability >= ACCEPTED else UNSURE


def as_asked(result: Result, asked: EffectQuestion) -> Result:
    """Return a result turned to the question's outcome, if it is of the opposite, as survival is of death."""
    is_same = meaning(bare(result.outcome)).sign == meaning(bare(asked.outcome)).sign
    return result if is_same else of_the_opposite(result)


def ranked(
    sheet: Sheet,
    asked: EffectQuestion,
    models: Models,
    probabilities: Mapping[Pair, float] | None = None,
    crossover: bool = False,
    reranker: Reranker = rerank,
) -> list[Result]:
    """Return the best few results for a question, each with its probability. At most the first is accepted."""
    probabilities = (
        pairs(sheet, asked.intervention, asked.comparator, models) if probabilities is None else probabilities
    )
    if max(probabilities.values(), default=0) < LEAST_PAIR or not (
        found := choices(sheet, asked.outcome, probabilities, crossover)
    ):
        return []
    listed = shortlist(sheet, found, models)
    if max(score for score, _ in listed.values()) < LEAST_SCORE:
        return []
    rows = acceptance_features(sheet, asked.outcome, listed, probabilities, reranker)
    scored = zip(listed, rows, models("accept").probability(rows), strict=True)
    (best, features, probability), *others = sorted(scored, key=lambda one: -one[2])[:MOST_PROPOSED]
    first = replace(best.result, confidence=round(probability, 3), doubt=_doubt(best, features, probability))
    rest = [
        replace(one.result, confidence=round(own, 3), doubt="Other figures fit the question better.")
        for one, _, own in others
    ]
    return [first, *rest] if probability > PROPOSED else []
