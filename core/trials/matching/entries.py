"""Which of a sheet's entries answers a question, and the probability that the result is right."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.result import Arm, EffectQuestion, Result
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.agreement import SURE_STATISTIC
from edgeproof.core.trials.arms.mentions import arm_terms, is_code, is_generic
from edgeproof.core.trials.figures import unit_in
from edgeproof.core.trials.likeness import by_meaning, encoded, share
from edgeproof.core.trials.matching.arms import Pair, pairs
from edgeproof.core.trials.matching.by_name import of_the_opposite
from edgeproof.core.trials.matching.outcomes import Outcome, bare, terms_of
from edgeproof.core.trials.matching.reranking import Reranker, described, rerank
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.results import (
    SURE_LABELS,
    UNLABELLED,
    MisreadError,
    Z,
    difference,
    result_of,
    z_of_arms,
    z_of_p,
)
from edgeproof.core.trials.tables.labels import outcome_in
from edgeproof.core.trials.tables.layout import names_a_thing
from edgeproof.core.trials.times import same_time, times_in

ACCEPTED = 0.85
"""The probability from which a result is pooled. docs/reader-card.md says how it was chosen."""
UNSURE = "It is not sure enough that these are the figures that were asked for."
PROPOSED, MOST_PROPOSED = 0.03, 3
LEAST_SCORE = 0.005
"""If no entry's first score reaches it, the sheet has nothing like the outcome."""
NAMES_COMPARED = 12
"""Of the sheet's outcomes, the nearest so many are scored in full."""
SHORTLIST, RERANKED = 6, 4
"""The entries that are scored a second time, and the descriptions of them that the reranker reads."""
LEAST_PAIR, ACCEPTED_PAIR = 0.05, 0.6
ACUTE_DAYS = 3
"""With no time named, a result is the latest. That is no default for an outcome that ends within so many days."""
SURE_OF_A_SENTENCE = 0.75
MOST_DEVIATIONS = 3
MOST_UNEVEN = 2.2
"""One arm's size over the other's. Two to one is a usual allocation, and more is oftener a misreading."""
SURE_BASELINE = 0.8
"""An entry that is less surely a baseline may still answer."""
_WORDS = {
    "change": r"chang|from baseline|reduction|increase|decrease|improve|gain|loss|fall|rise|drop|[Δ∆]",
    "baseline": r"(?<!from )baseline|\bpre\b|before",
    "end": r"\bend\b|final|\blast\b|after (?:the )?(?:treat|interv|train|therap)|post",
    "follow-up": r"follow",
    "count": r"number|proportion|percent|incidence|\brate\b|patients|participants|women|children|\bwith\b|%",
    "amount": r"\bmean\b|score|level|duration|time|length|concentration|average",
    "all": r"\bitt\b|intent|randomi[sz]ed|\ball\b|overall|total|whole|\bany\b",
    "completers": r"protocol|\bpp\b|complet",
    "adjusted": r"(?<!un)adjusted",
}
_RANKED = (
    "name cosine",
    "name met",
    "name holds",
    "whole cosine",
    "labels hold",
    "all hold",
    "best cosine",
    "labels have words",
    "last words held",
    "setting met",
    "times met",
    "labelling",
)


@dataclass(frozen=True, eq=False)
class Choice:
    """An entry as an answer to a question."""

    entry: Entry
    result: Result
    pair: float
    """The probability that its arms are the question's."""
    features: Features


@lru_cache(maxsize=50_000)
def _said(prefix: str, text: str) -> Features:
    return {f"{prefix} {name}": 1 for name, words in _WORDS.items() if re.search(words, text, re.IGNORECASE)}


@lru_cache(maxsize=256)
def _by_outcome(sheet: Sheet) -> dict[str, list[Entry]]:
    """Return the entries that can answer, under their outcome and population."""
    found = defaultdict(list)
    for entry in (
        one for one in sheet.entries if not one.repeats and (one.stage != "baseline" or one.confidence < SURE_BASELINE)
    ):
        found[" ".join(filter(None, (entry.outcome, entry.population)))].append(entry)
    return found


def _parts(entry: Entry) -> list[str]:
    """Return other ways to take a table's labels: the row's without its heading, and with it."""
    labels = (
        [name for label in entry.labels.split(" | ") if names_a_thing(name := outcome_in(label))]
        if entry.table is not None
        else []
    )
    return [*filter(names_a_thing, entry.outcome.split(": ")[-1:]), *[": ".join(labels)] * bool(labels)]


def _time_features(asked: Sequence[float], entry: Entry, others: Sequence[Entry]) -> Features:
    """Compare the times as numbers. `others` are the entries of the same outcome, this one among them."""
    own = [time.days for time in times_in(entry.labels if entry.table is not None else entry.outcome)]
    own += [entry.days] if entry.days is not None else []
    around = [time.days for time in times_in(entry.context)]
    alike = [one for one in others if one.stage == entry.stage and one.table == entry.table]
    days = sorted({one.days for one in others if one.days is not None})

    def met(times: Sequence[float]) -> float:
        return sum(any(same_time(a, b) for b in times) for a in asked) / len(asked) if asked and times else -1

    return {
        "times asked": len(asked),
        "times met": met(own),
        "times met around": met(around),
        "time met by another": met([one.days for one in others if one.days is not None and one is not entry]),
        "time off": min((abs(math.log((a + 1e-3) / (b + 1e-3))) for a in asked for b in own), default=-1),
        "times": len(days),
        "later times": sum(day > entry.days for day in days) if entry.days is not None else -1,
        "latest days": days[-1] if days else -1,
        "has time": bool(entry.time),
        "labelled times": len({one.time for one in alike}),
        "is a follow-up": sum("follow" in f"{one.labels} {one.time}".lower() for one in alike) / len(alike),
        "alike": len(alike),
        "alike after": len(alike) - alike.index(entry) - 1,
        "others": len(others),
        "is change": entry.stage == "change",
        "is baseline": entry.stage == "baseline",
        "in its table": len({one.table for one in others if (one.table or 0) < (entry.table or 0)}),
        "has other stage": any(one.stage != entry.stage for one in others),
    }


@lru_cache(maxsize=50_000)
def _times_stated(sheet: Sheet, outcome: str) -> int:
    """Return how often the paper's sentences name an outcome. A vague question is of one that they dwell on."""
    terms = terms_of(outcome.rpartition(": ")[2])
    return sum(terms <= terms_of(name) for one in sheet.statements for name in one.outcomes) if terms else -1


def _result(sheet: Sheet, entry: Entry, chances: Mapping[Pair, float], crossover: bool) -> tuple[Result, float] | None:
    """Return an entry's result for the likeliest pair of arms that it has."""
    for (first, second), chance in chances.items():
        try:
            if chance >= LEAST_PAIR and (result := result_of(sheet, entry, first, second, crossover)):
                return result, chance
        except MisreadError:
            return None
    return None


def choices(sheet: Sheet, name: str, chances: Mapping[Pair, float], crossover: bool = False) -> list[Choice]:
    """Return the entries of the outcomes that are nearest to a question's, with what the matcher sees of each."""
    outcome, groups = Outcome(name, sheet), _by_outcome(sheet)
    names = {
        key: list(dict.fromkeys([key, own[0].outcome, *_parts(own[0]), *(n for one in own for n in one.other_names)]))
        for key, own in groups.items()
    }
    vectors = encoded([outcome.name, *(bare(one) for own in names.values() for one in own)])

    def nearness(key: str) -> float:
        cosine = max(float(vectors[outcome.name][0] @ vectors[bare(one)][0]) for one in names[key])
        return cosine + 0.5 * outcome.met_by(terms_of(f"{key} {groups[key][0].labels} {groups[key][0].context}"))

    asked, unit = [time.days for time in times_in(name)], unit_in(name)
    of_question, found = _said("asked", name), []
    for key in sorted(groups, key=nearness, reverse=True)[:NAMES_COMPARED]:
        alike = outcome.features(names[key])
        of_name = max(alike[1:] or alike, key=lambda row: row["name cosine"] + row["name holds"]) | {
            "whole cosine": alike[0]["name cosine"],
            "whole least explained": alike[0]["name least explained"],
            "whole extra": alike[0]["extra"],
            "best cosine": max(row["name cosine"] for row in alike),
            "own cosine": alike[min(1, len(alike) - 1) if groups[key][0].population else 0]["name cosine"],
        }
        last = groups[key][0].outcome.rpartition(": ")[2]
        of_name |= outcome.closeness("last", last) | outcome.closeness("name", key)
        of_name |= by_meaning("last", vectors[outcome.name], encoded([bare(last)])[bare(last)])
        for entry in groups[key]:
            if not (made := _result(sheet, entry, chances, crossover)):
                continue
            labels = terms_of(f"{' '.join(names[key])} {spell_out(entry.labels, sheet)}")
            around = labels | terms_of(context := spell_out(entry.context, sheet))
            setting = f"{bare(names[key][-1])}, {bare(context)}" if entry.table is not None else bare(entry.labels)
            facts, statistic = made[0].facts, entry.measurements[0].statistic
            features = {
                **of_name,
                **of_question,
                **_said("labelled", f"{entry.labels} {entry.time or ''}"),
                **_said("captioned", entry.context if entry.table is not None else ""),
                **_time_features(asked, entry, groups[key]),
                **outcome.missed_by(around),
                **by_meaning("setting", vectors[outcome.name], encoded([setting])[setting]),
                "labels have words": outcome.words_in(f"{key} {entry.labels}"),
                "all have words": outcome.words_in(f"{key} {entry.labels} {entry.context}"),
                "differs": outcome.differs_from(entry.outcome, spell_out(entry.labels, sheet)),
                "labels hold": outcome.met_by(labels),
                "all hold": outcome.met_by(around),
                "population held": share(terms_of(entry.population or ""), outcome.terms),
                "subgroup": entry.subgroup,
                "same unit": unit == entry.unit if unit and entry.unit else -1,
                "in table": entry.table is not None,
                "confirmations": entry.confirmations,
                "of events": statistic == "events",
                "of medians": statistic == "median",
                "only contrast": not entry.measurements[0].is_of_one_arm,
                "has interval": z_of_arms(facts) is not None or facts.ci_low is not None or facts.se is not None,
                "labelling": made[0].confidence,
                "primary": entry.primary,
                "other names": len(entry.other_names),
                "significant": made[0].direction in ("increases", "decreases"),
                "in statements": _times_stated(sheet, entry.outcome),
                "pair": made[1],
            }
            for word in ("change", "all", "completers", "adjusted", "follow-up"):
                features[f"agrees on {word}"] = (2 * features.get(f"labelled {word}", 0) - 1) * features.get(
                    f"asked {word}", 0
                )
            found.append(Choice(entry, *made, features))
    for key in _RANKED:
        best = sorted({one.features[key] for one in found}, reverse=True)
        for one in found:
            one.features[f"{key} lead"] = one.features[key] - next((v for v in best if v != one.features[key]), 0)
    for one in found:
        if one.entry.table is not None:
            one.features["table's best"] = max(
                other.features["best cosine"] for other in found if other.entry.table == one.entry.table
            )
        one.features["as good"] = sum(
            other.features["all hold"] >= one.features["all hold"]
            and other.features["best cosine"] > one.features["best cosine"] - 0.03
            for other in found
        )
    return found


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
    chances: Mapping[Pair, float],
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
            _own_features(sheet, one, chances)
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


def _turned(choice: Choice, chances: Mapping[Pair, float]) -> float:
    """Return the probability of the choice's arms the other way round."""
    return next((chance for (a, b), chance in chances.items() if (b.id, a.id) == choice.result.arms), 0.0)


@lru_cache(maxsize=4096)
def _arm_features(sheet: Sheet, arm: Arm) -> Features:
    """Return what may show that names were joined into an arm wrongly, or that another arm could be meant."""
    terms = [arm_terms(name) for name in arm.names]
    others = [arm_terms(name) for other in sheet.arms if other is not arm for name in other.names]
    return {
        "is control": arm.control,
        "called control": any(map(names_a_control, arm.names)),
        "coded": any(map(is_code, arm.names)),
        "generic": any(map(is_generic, arm.names)),
        "names": len(arm.names),
        "unlike names": sum(own.isdisjoint(terms[0]) for own in terms),
        "in another's name": sum(any(own <= other for other in others) for own in terms) / len(terms),
        "holds another's name": sum(any(other <= own for other in others) for own in terms) / len(terms),
    }


def _own_features(sheet: Sheet, best: Choice, chances: Mapping[Pair, float]) -> Features:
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
    of_arms = {
        f"{side} {name}": value
        for side, arm in (("first", first), ("second", second))
        for name, value in _arm_features(sheet, arm).items()
    }
    return (
        best.features
        | of_arms
        | {
            "change unmet": best.features.get("asked change", 0) * (entry.stage != "change"),
            "count unmet": best.features.get("asked count", 0) * (not best.features["of events"]),
            "turned pair": _turned(best, chances) / best.pair,
            "best pair": best.pair / max(chances.values()),
            "other pair": max(
                (chance for pair, chance in chances.items() if (pair[0].id, pair[1].id) != best.result.arms), default=0
            ),
            "arms": len(sheet.arms),
            "arms in entry": sum(one.is_of_one_arm for one in entry.measurements),
            "entry labelling": entry.confidence,
            "figure labelling": min((one.confidence for one in figures), default=-1),
            "own totals": sum(bool(one.number("total")) for one in figures),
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
            "pair in entry": best.pair / sum(c for (a, b), c in chances.items() if {a.id, b.id} <= measured | own_arms),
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


def _doubt(choice: Choice, features: Features, chance: float) -> str | None:
    if choice.entry.contradiction:
        return choice.entry.contradiction
    if features["times met"] == 0 and features["time off"] > 0.2 and choice.entry.days is not None:
        return f"It was measured at {choice.entry.time}."
    if choice.pair < ACCEPTED_PAIR or features["turned pair"] > 0.5:
        return "It is not clear that these are the arms that were asked for."
    if features["z"] > Z and choice.result.direction == "has_no_effect_on" and not features["reported"]:
        return "The arms' figures differ significantly, and the paper's own test says that they do not."
    if features["deviations apart"] > MOST_DEVIATIONS and features["figure labelling"] < SURE_STATISTIC:
        return "The arms lie so many deviations apart that the spreads may be standard errors."
    if features["differs"] or features["missed in others"]:
        return f"What was measured is {choice.entry.outcome}."
    if features["is baseline"]:
        return "They may be the figures at baseline."
    if not features["times asked"] and features["times"] > 1 and features["latest days"] <= ACUTE_DAYS:
        return "It was measured at several times, hours apart. Name one in the outcome."
    if choice.result.facts.has_numbers and not features["has interval"] and choice.result.facts.p_value is None:
        return "The paper gives no spread, size or exact test to weigh these figures by."
    if not features["in table"] and 0 <= features["figure labelling"] < SURE_OF_A_SENTENCE:
        return "It is not clear which arm each figure is of."
    if features["labelling"] < SURE_LABELS:
        return UNLABELLED
    if features["uneven"] > math.log(MOST_UNEVEN) and not features["own totals"]:
        return "The arms' sizes are so unlike that one may be misread."
    return None if chance >= ACCEPTED else UNSURE


def as_asked(result: Result, asked: EffectQuestion) -> Result:
    """Return a result turned to the question's outcome, if it is of the opposite, as survival is of death."""
    is_same = meaning(bare(result.outcome)).sign == meaning(bare(asked.outcome)).sign
    return result if is_same else of_the_opposite(result)


def ranked(
    sheet: Sheet,
    asked: EffectQuestion,
    models: Models,
    chances: Mapping[Pair, float] | None = None,
    crossover: bool = False,
    reranker: Reranker = rerank,
) -> list[Result]:
    """Return the best few results for a question, each with its probability. At most the first is accepted."""
    chances = pairs(sheet, asked.intervention, asked.comparator, models) if chances is None else chances
    if max(chances.values(), default=0) < LEAST_PAIR or not (
        found := choices(sheet, asked.outcome, chances, crossover)
    ):
        return []
    listed = shortlist(sheet, found, models)
    if max(score for score, _ in listed.values()) < LEAST_SCORE:
        return []
    rows = acceptance_features(sheet, asked.outcome, listed, chances, reranker)
    scored = zip(listed, rows, models("accept").probability(rows), strict=True)
    (best, features, chance), *others = sorted(scored, key=lambda one: -one[2])[:MOST_PROPOSED]
    first = replace(best.result, confidence=round(chance, 3), doubt=_doubt(best, features, chance))
    rest = [
        replace(one.result, confidence=round(own, 3), doubt="Other figures fit the question better.")
        for one, _, own in others
    ]
    return [first, *rest] if chance > PROPOSED else []
