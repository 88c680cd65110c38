"""The entries of a sheet that may answer a question, and how well each fits it."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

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


@lru_cache(maxsize=256)
def _names(sheet: Sheet) -> dict[str, list[str]]:
    """Return all the names of each outcome, with its key first."""
    return {
        key: list(dict.fromkeys([key, own[0].outcome, *_parts(own[0]), *(n for one in own for n in one.other_names)]))
        for key, own in _by_outcome(sheet).items()
    }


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


def _result(
    sheet: Sheet, entry: Entry, probabilities: Mapping[Pair, float], crossover: bool
) -> tuple[Result, float] | None:
    """Return an entry's result for the likeliest pair of arms that it has."""
    for (first, second), probability in probabilities.items():
        try:
            if probability >= LEAST_PAIR and (result := result_of(sheet, entry, first, second, crossover)):
                return result, probability
        except MisreadError:
            return None
    return None


class _Nearest:
    """A sheet's entries whose outcomes are nearest to a name, with what the matcher sees of each, whatever the arms."""

    def __init__(self, sheet: Sheet, name: str) -> None:
        self.sheet, self.outcome, self.groups = sheet, Outcome(name, sheet), _by_outcome(sheet)
        self.days, self.unit, self.said = [time.days for time in times_in(name)], unit_in(name), _said("asked", name)
        self.names = _names(sheet)
        self.vectors = encoded([self.outcome.name, *(bare(one) for own in self.names.values() for one in own)])
        self.keys = sorted(self.groups, key=self._nearness, reverse=True)[:NAMES_COMPARED]
        self.of_name, self.of_entry = cache(self._of_name), cache(self._of_entry)

    def _printed(self, key: str) -> str:
        first = self.groups[key][0]
        return f"{key} ; {first.labels * (first.table is not None)}"

    def _nearness(self, key: str) -> float:
        wanted, context = self.vectors[self.outcome.name][0], terms_of(self.groups[key][0].context)
        cosine = max(float(wanted @ self.vectors[bare(one)][0]) for one in self.names[key])
        return cosine + 0.5 * self.outcome.met_by(self.outcome.named_by(self._printed(key)) | context)

    def _by_meaning(self, prefix: str, text: str) -> Features:
        return by_meaning(prefix, self.vectors[self.outcome.name], encoded([text])[text])

    def _of_name(self, key: str) -> Features:
        outcome, first = self.outcome, self.groups[key][0]
        alike, last = outcome.features(self.names[key]), first.outcome.rpartition(": ")[2]
        return {
            **max(alike[1:] or alike, key=lambda row: row["name cosine"] + row["name holds"]),
            "whole cosine": alike[0]["name cosine"],
            "whole least explained": alike[0]["name least explained"],
            "whole extra": alike[0]["extra"],
            "best cosine": max(row["name cosine"] for row in alike),
            "own cosine": alike[min(1, len(alike) - 1) if first.population else 0]["name cosine"],
            **outcome.closeness("last", last),
            **outcome.closeness("name", key),
            **outcome.by_thesaurus("labels", first.outcome, " ; ".join([self._printed(key), *self.names[key]])),
            **outcome.by_thesaurus("last", last, ""),
            **self._by_meaning("last", bare(last)),
        }

    def _of_entry(self, key: str, at: int) -> Features:
        sheet, outcome, entry = self.sheet, self.outcome, self.groups[key][at]
        labels = terms_of(f"{' '.join(self.names[key])} {spell_out(entry.labels, sheet)}")
        around = labels | terms_of(context := spell_out(entry.context, sheet))
        setting = f"{bare(self.names[key][-1])}, {bare(context)}" if entry.table is not None else bare(entry.labels)
        labelled, statistic = _said("labelled", f"{entry.labels} {entry.time or ''}"), entry.measurements[0].statistic
        return {
            **self.of_name(key),
            **self.said,
            **labelled,
            **{
                f"agrees on {word}": (2 * labelled.get(f"labelled {word}", 0) - 1) * self.said.get(f"asked {word}", 0)
                for word in ("change", "all", "completers", "adjusted", "follow-up")
            },
            **_said("captioned", entry.context if entry.table is not None else ""),
            **_time_features(sheet, self.days, entry, self.groups[key]),
            **outcome.missed_by(around | outcome.named_by(self._printed(key))),
            **self._by_meaning("setting", setting),
            "labels have words": outcome.words_in(f"{key} {entry.labels}"),
            "all have words": outcome.words_in(f"{key} {entry.labels} {entry.context}"),
            "differs": outcome.differs_from(entry.outcome, spell_out(entry.labels, sheet)),
            "labels hold": outcome.met_by(labels),
            "all hold": outcome.met_by(around),
            "population held": share(terms_of(entry.population or ""), outcome.terms),
            "subgroup": entry.subgroup,
            "same unit": self.unit == entry.unit if self.unit and entry.unit else -1,
            "in table": entry.table is not None,
            "confirmations": entry.confirmations,
            "of events": statistic == "events",
            "of medians": statistic == "median",
            "only contrast": not entry.measurements[0].is_of_one_arm,
            "primary": entry.primary,
            "other names": len(entry.other_names),
            "in statements": _times_stated(sheet, entry.outcome),
        }


_nearest = lru_cache(maxsize=64)(_Nearest)


def _of_result(result: Result, pair: float) -> Features:
    facts = result.facts
    return {
        "has interval": z_of_arms(facts) is not None or facts.ci_low is not None or facts.se is not None,
        "labelling": result.confidence,
        "significant": result.direction in ("increases", "decreases"),
        "pair": pair,
    }


def choices(sheet: Sheet, name: str, probabilities: Mapping[Pair, float], crossover: bool = False) -> list[Choice]:
    """Return the entries of the outcomes that are nearest to a question's, with what the matcher sees of each."""
    nearest = _nearest(sheet, name)
    found = [
        Choice(entry, *made, nearest.of_entry(key, at) | _of_result(*made))
        for key in nearest.keys
        for at, entry in enumerate(nearest.groups[key])
        if (made := _result(sheet, entry, probabilities, crossover))
    ]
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
