"""Choosing the results that enter a network, and naming the treatments that each compares.

The choice is `synthesise`'s own, made over all the comparisons at once. So the network holds one kind of study, one
outcome, one time frame and one scale, and one result for each study in each comparison.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from edgeproof.core.domain.claim import CONTROL_WORDS, Claim
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.study import ARMS, Direction, MissingTrial, StudyFacts
from edgeproof.core.domain.verdict import Attestation, Question
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.synthesis import synthesise

CONTROL = "control"
Pair = tuple[str, str]
_OPPOSITE: dict[Direction | None, Direction] = {"increases": "decreases", "decreases": "increases"}
_APART = "\0"


@dataclass(frozen=True)
class Comparison:
    """What the studies say of one treatment against another, on one outcome."""

    treatment: str
    comparator: str | None
    """None, or a word for "control", is whatever each trial calls its control."""
    attestations: tuple[Attestation, ...]
    missing: tuple[MissingTrial, ...] = ()


@dataclass(frozen=True)
class Choice:
    """The part that each study plays in each comparison."""

    whole: Synthesis
    """It has the scale, kind, outcome and time. Its pool mixes the comparisons, and means nothing."""
    studies: dict[Pair, list[Study]]
    controls: tuple[str, ...]
    """The nodes that are controls, the commonest first."""
    notes: tuple[str, ...]


def control_word(name: str | None) -> str | None:
    """Return the word by which a name is a control, as "placebo" in "matching placebo". None for a treatment."""
    if Claim("", "", "", comparator=name).active_comparator:
        return None
    found = re.search(CONTROL_WORDS, normalise(name or ""))
    return found[0] if found and not found[0].startswith(CONTROL) else CONTROL


def reversed_facts(facts: StudyFacts) -> StudyFacts:
    """Return a result with its intervention and its comparator exchanged."""

    def inverse(value: float | None) -> float | None:
        if value is None or (facts.is_ratio and not value):
            return None
        return 1 / value if facts.is_ratio else -value

    half = len(ARMS) // 2
    arms: dict[str, Any] = {new: getattr(facts, old) for new, old in zip(ARMS, ARMS[half:] + ARMS[:half], strict=True)}
    arms |= {"arm": facts.comparator_arm, "comparator_arm": facts.arm, "dose": None, "form": None}
    return replace(
        facts, estimate=inverse(facts.estimate), ci_low=inverse(facts.ci_high), ci_high=inverse(facts.ci_low), **arms
    )


def _reversed(one: Attestation) -> Attestation:
    return replace(
        one, facts=reversed_facts(one.facts), direction=_OPPOSITE.get(one.direction, one.direction), arm=None
    )


class _Nodes:
    """Names the nodes. All controls are one, unless rows of arms name several."""

    def __init__(self, comparisons: Sequence[Comparison]) -> None:
        spellings = sorted({name for one in comparisons for name in (one.treatment, one.comparator) if name})
        self._shown = {normalise(name): name for name in spellings}
        names = {one.control for comparison in comparisons for one in comparison.attestations}
        self._words = {name: control_word(name) for name in {None, *spellings, *names}}
        heard = [
            (word, bool(one.facts.comparator_arm))
            for comparison in comparisons
            for one in comparison.attestations
            for word in self._controls(comparison, one)
            if word and one.counts
        ]
        of_arms = Counter(sorted(word for word, is_arm in heard if is_arm))
        named = {word for word, _ in heard} - {CONTROL}
        self.controls = [word for word, _ in of_arms.most_common()]
        self.note = ""
        if len(of_arms) < 2:
            self.controls = [min(named) if len(named) == 1 else CONTROL] * bool(heard)
            self.note = f"These controls are taken as one: {', '.join(sorted(named))}." * (len(named) > 1)
        elif any(word not in of_arms for word, _ in heard):
            self.note = f"The rows name several controls. Any other study's is taken to be {self.controls[0]}."

    def _controls(self, comparison: Comparison, one: Attestation) -> tuple[str | None, str | None]:
        """A claim against a control gathers trials of any control, so the trial's own word comes first."""
        against = self._words[comparison.comparator]
        own = self._words[one.control] if one.control else CONTROL if not comparison.comparator else None
        return self._words[comparison.treatment], against and (own or against)

    def pair(self, comparison: Comparison, one: Attestation) -> Pair:
        names, words = (comparison.treatment, comparison.comparator or ""), self._controls(comparison, one)
        first, second = (
            self._shown[normalise(name)]
            if not word
            else word
            if word in self.controls
            else (*self.controls, CONTROL)[0]
            for name, word in zip(names, words, strict=True)
        )
        return first, second


def _one_way_round(found: dict[Pair, list[Attestation]], controls: Sequence[str]) -> dict[Pair, list[Attestation]]:
    """Turn results round so that each pair has one order: a control second, or else as most of them have it."""
    turned: dict[Pair, list[Attestation]] = defaultdict(list)
    for pair, own in found.items():
        order = min(pair, pair[::-1], key=lambda one: (one[0] in controls, -len(found.get(one, ())), one))
        turned[order] += own if order == pair else map(_reversed, own)
    return turned


def _each_result_once(studies: dict[Pair, list[Study]]) -> dict[Pair, list[Study]]:
    """Leave a paper's result in one comparison, the narrowest. It may answer "statins" as well as "atorvastatin"."""
    readings = [(pair, one) for pair, own in studies.items() for one in own if one.estimate and one.attestation.result]
    readings.sort(key=lambda found: (found[1].facts.size or 0, -len("".join(found[0])), found[0]))
    holders: dict[tuple[str, str | None], Pair] = {}
    for pair, one in readings:
        holders.setdefault((one.attestation.source, one.attestation.result), pair)

    def once(pair: Pair, one: Study) -> Study:
        holder = holders.get((one.attestation.source, one.attestation.result), pair)
        if holder == pair or not one.estimate:
            return one
        return Study(one.attestation, "left out", "the same arms are counted as {} against {}".format(*holder))

    return {pair: [once(pair, one) for one in own] for pair, own in studies.items()}


def choose(comparisons: Iterable[Comparison], question: Question) -> Choice:
    """Return the part that each study plays. The comparisons' order and their repeats make no difference."""
    comparisons = list(comparisons)
    nodes, found = _Nodes(comparisons), defaultdict(list)
    for comparison in comparisons:
        for one in dict.fromkeys(comparison.attestations):
            if one.counts or one.proposed:
                found[nodes.pair(comparison, one)].append(one)
    turned = _one_way_round(found, nodes.controls)
    studies: dict[Pair, list[Study]] = {pair: [] for pair in sorted(turned)}
    pairs, apart = list(studies), []
    for at, pair in enumerate(pairs):
        if pair[0] == pair[1]:
            note = f"both of its arms are {pair[0]}"
            studies[pair] = [Study(one, "left out", note) for one in {a.study: a for a in turned[pair]}.values()]
            continue
        # Under a name for each comparison, a trial of several arms keeps one result in each.
        mark = f"{_APART}{at}"
        apart += [replace(a, study=a.study + mark, includes=tuple(n + mark for n in a.includes)) for a in turned[pair]]
    whole = synthesise(apart, replace(question, awaited=(), fixed_effect=True))
    chosen = whole.others[0] if whole.conclusion == "by_outcome" else whole
    counting = {one.attestation.study for one in chosen.counted}
    for study in (*chosen.counted, *chosen.playing("left out"), *whole.proposed):
        one = study.attestation
        if study.role != "left out" or one.study not in counting:
            counting.add(one.study)
            name, _, place = one.study.rpartition(_APART)
            own = replace(one, study=name, includes=tuple(n.rpartition(_APART)[0] for n in one.includes), passage=None)
            studies[pairs[int(place)]].append(replace(study, attestation=own))
    return Choice(chosen, _each_result_once(studies), tuple(nodes.controls), tuple(filter(None, [nodes.note])))
