"""The entries of a sheet that may answer a question, and how well each fits it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from edgeproof.core.domain.result import Result
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.figures import unit_in
from edgeproof.core.trials.likeness import by_meaning, encoded, share
from edgeproof.core.trials.matching.arms import Pair
from edgeproof.core.trials.matching.outcomes import Outcome, bare, terms_of
from edgeproof.core.trials.results import (
    MisreadError,
    result_of,
    z_of_arms,
)
from edgeproof.core.trials.tables.labels import outcome_in
from edgeproof.core.trials.tables.layout import names_a_thing
from edgeproof.core.trials.times import same_time, times_in

NAMES_COMPARED = 12
"""Of the sheet's outcomes, the nearest so many are scored in full."""
LEAST_PAIR = 0.05
SURE_BASELINE = 0.8
"""An entry that is less surely a baseline may still answer."""
_WORDS = {
    "change": r"chang|from baseline|reduction|increase|decrease|improve|gain|loss|fall|rise|drop|[Δ∆]",
    "change by name": r"\bchanges? (?:in|of|from)\b|from baseline",
    "final": r"final|absolute|end value",
    "baseline": r"(?<!from )baseline|\bpre\b|before",
    "end": r"\bend\b|final|\blast\b|after (?:the )?(?:treat|interv|train|therap)|post",
    "follow-up": r"follow|\bfu\b",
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
    "labels fit",
    "last fit",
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


@lru_cache(maxsize=4096)
def _dwelt_on(sheet: Sheet, days: float | None) -> tuple[float, ...]:
    """Return how often the opening, and the statements, name a time, against the time that they name most."""
    texts = [sheet.opening], [one.text for one in sheet.statements]
    counts = (Counter(time.days for text in own for time in times_in(text)) for own in texts)
    return tuple(
        sum(n for at, n in own.items() if same_time(at, days)) / max(own.values()) if own and days is not None else -1
        for own in counts
    )


def _time_features(sheet: Sheet, asked: Sequence[float], entry: Entry, others: Sequence[Entry]) -> Features:
    """Compare the times as numbers. `others` are the entries of the same outcome, this one among them."""
    own = [time.days for time in times_in(entry.labels if entry.table is not None else entry.outcome)]
    own += [entry.days] if entry.days is not None else []
    around = [time.days for time in times_in(entry.context)]
    alike = [one for one in others if one.stage == entry.stage and one.table == entry.table]
    days = sorted({one.days for one in others if one.days is not None})

    def met(times: Sequence[float]) -> float:
        return sum(any(same_time(a, b) for b in times) for a in asked) / len(asked) if asked and times else -1

    return {
        **dict(zip(("asked time opens", "asked time stated"), _dwelt_on(sheet, max(asked, default=None)), strict=True)),
        **dict(zip(("time opens", "time stated"), _dwelt_on(sheet, entry.days), strict=True)),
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
    printed = {key: f"{key} ; {own[0].labels * (own[0].table is not None)}" for key, own in groups.items()}
    in_words = {key: outcome.named_by(printed[key]) for key in groups}

    def nearness(key: str) -> float:
        cosine = max(float(vectors[outcome.name][0] @ vectors[bare(one)][0]) for one in names[key])
        return cosine + 0.5 * outcome.met_by(in_words[key] | terms_of(groups[key][0].context))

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
        of_name |= outcome.by_thesaurus("labels", groups[key][0].outcome, " ; ".join([printed[key], *names[key]]))
        of_name |= outcome.by_thesaurus("last", last, "")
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
                **_time_features(sheet, asked, entry, groups[key]),
                **outcome.missed_by(around | in_words[key]),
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
