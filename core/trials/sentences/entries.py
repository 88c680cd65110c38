"""A sentence's figures as entries."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, permutations
from statistics import fmean
from typing import cast

from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.result import Dropped
from edgeproof.core.domain.sheet import Entry, Measurement, Stage, Statistic
from edgeproof.core.inference.linear import logit
from edgeproof.core.trials import wording
from edgeproof.core.trials.figures import Number, unit_in
from edgeproof.core.trials.measurements import (
    UNNAMED_SPREAD,
    Numbers,
    as_facts,
    measure_in,
    of_arms,
    of_contrast,
    of_test,
)
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.sentences.labelling import Figures, Printed
from edgeproof.core.trials.tables.features import SPREAD
from edgeproof.core.trials.tables.labelling import Probabilities, likeliest

HEADS = ("role", "statistic", "stage")
MOST_ORDERS = 120
PARTNERS, TIMED = 0.25, 0.4
"""The probabilities from which two figures are of one result, and a result is of a time that its sentence names."""
UNTAGGED = 0.4
"""The most that an outcome is trusted if the tagger found none, so that such figures are listed as only proposed."""
_IN_NO_ARM = re.compile(
    r"(?i)^(?:there (?:was|were) )?no "
    r"(?!.*(?:differ|signific|chang|effect|increas|decreas|improv|associat|correlat|other))"
    r".*\bin (?:either|any|both)(?: of the)?(?: \w+)? (?:groups?|arms?)"
)


@dataclass(frozen=True)
class _Figure:
    printed: Printed
    role: Probabilities
    statistic: Probabilities
    stage: Probabilities
    outcomes: list[float]
    times: list[float]
    """The probability of each outcome and time that the sentence names."""


@dataclass
class _Set:
    """The figures of one result."""

    figures: list[_Figure]
    sureness: float = 1.0
    """That the arms' figures among them belong together."""

    def _likeliest(self, probabilities: Iterable[list[float]]) -> tuple[int, float]:
        means = [fmean(own) for own in zip(*probabilities, strict=True)]
        return max(enumerate(means), key=lambda one: one[1], default=(0, 0.0))

    @property
    def of_arms(self) -> list[_Figure]:
        return [one for one in self.figures if likeliest(one.role) == "arm"]

    @property
    def outcome(self) -> tuple[int, float]:
        return self._likeliest(one.outcomes for one in self.of_arms or self.figures[:1])

    @property
    def time(self) -> tuple[int, float]:
        return self._likeliest(one.times for one in self.of_arms or self.figures[:1])


def _moved(numbers: Numbers, sentence: Figures) -> Numbers:
    shift = sentence.sentence.sentence.start
    return {name: one._replace(start=one.start + shift, end=one.end + shift) for name, one in numbers.items()}


def _labelled(sentence: Figures, models: Models) -> Iterator[_Figure]:
    features = list(map(sentence.features, sentence.printed))
    heads = zip(*(models(f"figure-{head}").probabilities(features) for head in HEADS), strict=True)
    for one, (role, statistic, stage) in zip(sentence.printed, heads, strict=True):
        if likeliest(role) in ("arm", "p", "diff", "ratio"):
            named = models("figure-outcome").probability(
                sentence.choice_features(one, [o[1:] for o in sentence.outcomes])
            )
            timed = models("figure-time").probability(
                sentence.choice_features(one, [(t.start, t.end) for t in sentence.times])
            )
            yield _Figure(one, role, statistic, stage, named, timed)


def _assigned(sentence: Figures, figures: Sequence[_Figure], models: Models) -> tuple[tuple[int, ...], float]:
    """Return the likeliest arm for each figure, no two the same, and the probability of that order."""
    odds = [list(map(logit, models("figure-arm").probability(sentence.arm_features(one.printed)))) for one in figures]
    orders = islice(permutations(range(len(sentence.arms)), len(figures)), MOST_ORDERS)
    weights = {
        order: math.exp(sum(row[arm] for row, arm in zip(odds, order, strict=True)) / len(figures)) for order in orders
    }
    best = max(weights, key=weights.__getitem__)
    return best, weights[best] / sum(weights.values())


def _of_arms(sentence: Figures, figures: Sequence[_Figure], entry_id: str, models: Models) -> Iterator[Measurement]:
    probabilities = {name: fmean(one.statistic[name] for one in figures) for name in figures[0].statistic}
    if read := of_arms([one.printed.figure for one in figures if one.printed.figure], probabilities):
        order, sureness = _assigned(sentence, figures, models)
        for one, numbers, at in zip(figures, read[1], order, strict=True):
            arm, facts = sentence.arms[at].id, as_facts(_moved(numbers, sentence))
            confidence = round(sureness * read[2] * one.role["arm"], 3)
            if numbers.keys() & {"sd", "se"} and not SPREAD.search(sentence.text):
                confidence = min(confidence, UNNAMED_SPREAD)
            yield Measurement(digest(entry_id, arm)[:12], read[0], facts, arm, confidence=confidence)


def _contrast(sentence: Figures, one: _Figure, entry_id: str) -> Iterator[Measurement]:
    printed, role, said = one.printed, likeliest(one.role), sentence.text[: one.printed.start]
    statistic: Statistic | None = "test"
    numbers = of_test(printed.test, printed.start, printed.end) if printed.test and role == "p" else None
    if printed.figure and role != "p":
        statistic, numbers = measure_in(role == "ratio", said), of_contrast(printed.figure, None)
        statistic = None if statistic == "MD" and printed.figure.is_percent else statistic
    moves = [(found.end(), words) for words in (wording.UP, wording.DOWN) for found in words.finditer(said.lower())]
    is_a_fall = bool(moves) and max(moves, key=lambda move: move[0])[1] is wording.DOWN
    if numbers and statistic == "MD" and is_a_fall and numbers["estimate"].value > 0:  # As in "lowered by 0.4".
        turned = {"estimate": "estimate", "ci_low": "ci_high", "ci_high": "ci_low"}
        numbers |= {name: numbers[other]._replace(value=-numbers[other].value) for name, other in turned.items()}
    named = list(dict.fromkeys(sentence.arms[mention.owner].id for mention in sentence.arm_mentions))
    if numbers and statistic and len(named) < 3:
        treated = [arm for arm in named if not next(one for one in sentence.arms if one.id == arm).control]
        arm, against = [*treated, None, None][:2]
        facts = as_facts(_moved(numbers, sentence))
        yield Measurement(
            digest(entry_id, printed.start)[:12], statistic, facts, arm, against, None, round(one.role[role], 3)
        )


def _sets(sentence: Figures, models: Models) -> list[_Set]:
    """Return the figures in sets, the likeliest partners first, with each contrast and test in the set before it."""
    figures = list(_labelled(sentence, models))
    of_arms = {at: _Set([one]) for at, one in enumerate(figures) if likeliest(one.role) == "arm" and one.printed.figure}
    pairs = list(combinations(of_arms, 2))
    rows = [sentence.partner_features(figures[a].printed, figures[b].printed) for a, b in pairs]
    for probability, (a, b) in sorted(
        zip(models("figure-partner").probability(rows), pairs, strict=True), reverse=True
    ):
        members = [at for at, own in of_arms.items() if own is of_arms[a] or own is of_arms[b]]
        if probability > PARTNERS and of_arms[a] is not of_arms[b] and len(members) <= len(sentence.arms):
            of_arms |= dict.fromkeys(members, _Set([figures[at] for at in members], probability))
    sets: list[_Set] = []
    for at, one in enumerate(figures):
        alone = _Set([one])
        if at in of_arms:
            sets += [of_arms[at]] * (of_arms[at].figures[0] is one)
        elif earlier := [own for own in sets if own.outcome[0] == alone.outcome[0]]:
            earlier[-1].figures.append(one)
        elif one.printed.figure:
            sets.append(alone)
    return sets


def sentence_entries(sentence: Figures, models: Models) -> Iterator[Entry | Dropped]:
    """Yield the entries of a sentence that names an outcome, and prints two arms' figures or their contrast."""
    text, start, end = sentence.sentence.text, sentence.sentence.sentence.start, sentence.sentence.sentence.end
    if not sentence.outcomes or len(sentence.arms) < 2:
        return
    if not sentence.printed and _IN_NO_ARM.match(text):
        for outcome, _, _ in sentence.outcomes:
            entry_id, none = digest(start, outcome)[:12], as_facts({"events": Number(0, start, end)})
            zeros = tuple(Measurement(digest(entry_id, arm.id)[:12], "events", none, arm.id) for arm in sentence.arms)
            yield Entry(entry_id, outcome, zeros, start, end, labels=outcome, context=text)
    for found in _sets(sentence, models):
        own, figures = found.figures, found.of_arms
        first, entry_id = own[0], digest(start, own[0].printed.start)[:12]
        outcome, opens, _ = sentence.outcomes[found.outcome[0]]
        time = sentence.times[found.time[0]] if found.time[1] > TIMED else None
        named = found.outcome[1] if sentence.sentence.tags.outcomes else UNTAGGED
        measurements = list(_of_arms(sentence, figures, entry_id, models)) if len(figures) > 1 else []
        measurements += [made for one in own if one not in figures for made in _contrast(sentence, one, entry_id)]
        if all(one.statistic == "test" for one in measurements):
            if len(figures) > 1:
                yield Dropped(f"{outcome}: it is not clear what kind of figures these are.", start, end)
            continue
        stage = {name: fmean(one.stage[name] for one in figures or own[:1]) for name in first.stage}
        yield Entry(
            entry_id,
            outcome,
            tuple(measurements),
            start,
            end,
            cast(Stage, likeliest(stage)),
            time and text[time.start : time.end],
            time and time.days,
            subgroup=bool(wording.SUBGROUP.search(text.lower()) and not wording.WHOLE_GROUP.search(text.lower())),
            unit=None if measurements[0].statistic == "events" else _unit(sentence, own),
            labels=" ".join(
                re.findall(r"\b[^\W\d][\w-]*", text[max(opens - 30, 0) : max(first.printed.start, opens + 40)])
            ),
            context=text,
            confidence=round(max(stage.values()) * named * found.sureness, 3),
        )


def _unit(sentence: Figures, figures: Sequence[_Figure]) -> str | None:
    after = (re.sub(r"^[^a-zA-Zµμ]*", "", sentence.text[one.printed.start : one.printed.end + 12]) for one in figures)
    return next((unit for text in after if (unit := unit_in(text))), None)
