"""Joining the results of one trial, so that an arm which several of them share counts once (Handbook, 23.3.4).

From the arms' own numbers, every pair's effect is worked out as netmeta's `pairwise` does it: one zero cell adds half
to the cells of all the arms, and an SMD is in the standard deviation of all the arms. From contrasts alone, each
contrast's variance is divided between its arms.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from edgeproof.core.domain.measure import Measure
from edgeproof.core.domain.study import ARMS, NUMBERS, StudyFacts
from edgeproof.core.synthesis.body import Study
from edgeproof.core.synthesis.directions import Sign, direction_of
from edgeproof.core.synthesis.estimates import (
    EffectEstimate,
    Scale,
    as_analysed,
    cells_of,
    estimate_on,
    from_cells,
    hedges_g,
    inflation,
)
from edgeproof.core.synthesis.network.comparisons import Pair
from edgeproof.core.synthesis.wording import study_name

MOST_ARMS = 40
"""A source with more is a table of many trials, which cannot be told apart."""
LEAST_VARIANCE = 1e-6
"""Of an arm, as a share of its trial's smallest contrast's. Rounded intervals can imply one below 0."""
ROUNDING = 0.5
"""By how many standard errors a trial's contrasts may fail to add up, unremarked."""


class ArmFigures(NamedTuple):
    events: int | None
    total: int | None
    mean: float | None
    sd: float | None


@dataclass(frozen=True, eq=False)
class Trial:
    """One study's arms, each with a value up to a constant and a variance of its own."""

    results: Mapping[Pair, Study]
    treatments: tuple[str, ...]
    values: tuple[float, ...]
    variances: tuple[float, ...]
    arms: tuple[ArmFigures, ...]
    note: str = ""

    @property
    def _first(self) -> Study:
        return next(iter(self.results.values()))

    @property
    def study(self) -> str:
        return self._first.attestation.study

    @property
    def source(self) -> str:
        return self._first.attestation.source

    @property
    def name(self) -> str:
        return study_name(self._first.attestation)

    @property
    def people(self) -> int | None:
        totals = [arm.total for arm in self.arms if arm.total]
        if len(totals) < len(self.arms) or self._first.facts.crossover:
            return max(one.facts.size or 0 for one in self.results.values()) or None
        return sum(totals)

    def contrast(self, pair: Pair) -> EffectEstimate:
        """Return the effect of one of its treatments against another."""
        a, b = map(self.treatments.index, pair)
        return EffectEstimate(self.values[a] - self.values[b], self.variances[a] + self.variances[b])

    def result(self, pair: Pair, scale: Scale) -> Study:
        """Return its result for a pair, which is worked out from the others if it states none."""
        if (own := self.results.get(pair)) and own.estimate:
            return own
        estimate, first = self.contrast(pair), own or self._first
        facts = _of_arms(first.facts, *(self.arms[self.treatments.index(name)] for name in pair))
        figures: dict[str, Any] = {"estimate": scale.natural(estimate.value), "se": math.sqrt(estimate.variance)}
        facts = replace(facts, measure=scale.measure, unit=scale.unit, **figures)
        confirmed = all(one.attestation.confirmed for one in self.results.values())
        attestation = replace(first.attestation, facts=facts, confirmed=confirmed)
        if not confirmed:  # Rows of numbers are confirmed by their judge's name.
            read = next(one.attestation for one in self.results.values() if not one.attestation.confirmed)
            attestation = replace(read, facts=facts)
        return Study(attestation, "pooled", "", estimate, Sign(direction_of(estimate.z), facts.size, estimate.z))


def _arms_of(facts: StudyFacts) -> tuple[ArmFigures, ArmFigures]:
    figures = [getattr(facts, name) for name in ARMS]
    return ArmFigures(*figures[:4]), ArmFigures(*figures[4:])


def _of_arms(facts: StudyFacts, treated: ArmFigures, control: ArmFigures) -> StudyFacts:
    """Return a trial's facts with these two arms as its only numbers."""
    numbers: dict[str, Any] = dict.fromkeys(NUMBERS) | dict(zip(ARMS, (*treated, *control), strict=True))
    numbers.update(measure=facts.known_measure, unit=facts.unit, change=facts.change)
    return replace(facts, **numbers)


def trials_of(studies: Mapping[Pair, Sequence[Study]], scale: Scale, outcome: str) -> list[Trial]:
    """Return the trials behind the results that can be pooled. One with too many arms gives none."""
    by_study: dict[tuple[str, ...], dict[Pair, Study]] = defaultdict(dict)
    for pair, own in studies.items():
        for one in own:
            if one.estimate or one.not_estimable:
                # A review's comparisons are of different trials, and share no arm.
                is_review = one.facts.design == "meta_analysis" or (one.facts.studies or 1) > 1
                by_study[one.attestation.study, *pair * is_review][pair] = one
    return [trial for _, results in sorted(by_study.items()) for trial in _trials(results, scale, outcome)]


def connected(pairs: Iterable[Sequence[str]]) -> list[set[str]]:
    """Return the sets of treatments that some comparisons join, directly or not."""
    sets = DisjointSet()
    for names in pairs:
        for name in names:
            sets.add(name)
            sets.merge(names[0], name)
    return sorted(sets.subsets(), key=min)


def _trials(results: Mapping[Pair, Study], scale: Scale, outcome: str) -> Iterator[Trial]:
    stated = {pair: one.estimate for pair, one in results.items() if one.estimate}
    if len(results) == 1:
        for pair, own in stated.items():
            arms = _arms_of(results[pair].facts)
            yield Trial(results, pair, (own.value, 0.0), (own.variance / 2,) * 2, arms, results[pair].note)
    elif stated and len({name for pair in results for name in pair}) <= MOST_ARMS:
        for names in connected(results):
            joined = {pair: one for pair, one in results.items() if pair[0] in names}
            if len(joined) == 1:
                yield from _trials(joined, scale, outcome)
            elif worked_out := _from_arms(joined, scale, outcome):
                yield _solved(joined, worked_out)
            else:
                for linked in connected(pair for pair in stated if pair in joined):
                    contrasts = {pair: one for pair, one in stated.items() if pair[0] in linked}
                    yield _solved({pair: results[pair] for pair in contrasts}, contrasts)


def _from_arms(results: Mapping[Pair, Study], scale: Scale, outcome: str) -> dict[Pair, EffectEstimate]:
    """Return the effect of every pair of arms, or nothing if the trial's own analysis or unlike arms forbid it."""
    every = [one.facts for one in results.values()]
    named = {(name, arm) for pair, one in results.items() for name, arm in zip(pair, _arms_of(one.facts), strict=True)}
    arms = dict(sorted(named, key=lambda one: one[0]))
    is_analysed = any(facts.known_measure == scale.measure and as_analysed(facts) for facts in every)
    is_alike = len(arms) == len(named) and len({(facts.unit, bool(facts.change)) for facts in every}) == 1
    if is_analysed or not is_alike or not any(one.estimate for one in results.values()):
        return {}
    found = {}
    for pair in combinations(arms, 2):
        facts = _of_arms(every[0], arms[pair[0]], arms[pair[1]])
        if own := _among_all(scale.measure, facts, [arm for name, arm in arms.items() if name not in pair]):
            found[pair] = replace(own, variance=own.variance * inflation(facts))
        elif own := estimate_on(scale, facts, outcome):
            found[pair] = own
        else:
            return {}
    return found


def _among_all(measure: Measure, facts: StudyFacts, others: Sequence[ArmFigures]) -> EffectEstimate | None:
    """Return the effect of two arms, where the trial's other arms bear on it."""
    arms = (*_arms_of(facts), *others)
    if cells := cells_of(facts):
        has_zero = any(arm.events in (0, arm.total) for arm in arms)
        return from_cells(measure, cells, corrected=True) if has_zero and not facts.peto else None
    groups = [(arm.mean, arm.sd, arm.total) for arm in arms if arm.mean is not None and arm.sd and arm.total]
    if measure != "SMD" or len(groups) < len(arms) or any(size < 2 for *_, size in groups):
        return None
    means, spreads, sizes = zip(*groups, strict=True)
    sd = math.sqrt(np.average(np.square(spreads), weights=np.subtract(sizes, 1)))
    return hedges_g((means[0] - means[1]) / sd, sizes)


def _likely_variances(results: Mapping[Pair, Study], contrasts: Mapping[Pair, EffectEstimate]) -> dict[str, float]:
    """Return each arm's variance if a contrast's is divided by its arms' sizes, or else in half."""
    found: dict[str, float] = defaultdict(lambda: math.inf)
    for pair, own in contrasts.items():
        sizes = [arm.total or 0 for arm in _arms_of(results[pair].facts)] if pair in results else [0, 0]
        share = sizes[1] / sum(sizes) if all(sizes) else 0.5
        for name, part in zip(pair, (share, 1 - share), strict=True):
            found[name] = min(found[name], part * own.variance)
    counts = Counter(name for pair in contrasts for name in pair)
    for pair, own in contrasts.items():
        alone, shared = sorted(pair, key=counts.__getitem__)
        if counts[alone] == 1:
            found[alone] = own.variance - found[shared]
    return found


def _solved(results: Mapping[Pair, Study], contrasts: Mapping[Pair, EffectEstimate]) -> Trial:
    """Return the arms whose differences and summed variances are nearest to those of the contrasts."""
    arms = {name: arm for pair, one in results.items() for name, arm in zip(pair, _arms_of(one.facts), strict=True)}
    names = sorted(arms)
    design = np.array([[(name == a) - (name == b) for name in names] for a, b in contrasts], float)
    stated, spreads = np.array([(one.value, one.variance) for one in contrasts.values()]).T
    errors, likely = np.sqrt(spreads), _likely_variances(results, contrasts)
    values = np.linalg.lstsq(design / errors[:, None], stated / errors)[0]
    variances = np.array([likely[name] for name in names])
    variances *= 1 + np.linalg.lstsq(abs(design) * variances, spreads - abs(design) @ variances)[0]
    variances = np.maximum(variances, LEAST_VARIANCE * spreads.min())
    notes = sorted({one.note for one in results.values() if one.estimate})
    if len(contrasts) < len(names) > 2:
        how = "by the arms' sizes" if all(arm.total for arm in arms.values()) else "as if its arms were equally large"
        notes.append(f"the variance of its shared arm is worked out {how}")
    if (abs(design @ values - stated) > ROUNDING * errors).any():
        notes.append("its contrasts do not add up, so the nearest that do are used")
    figures = tuple(arms[name] for name in names)
    note = "; ".join(filter(None, notes))
    return Trial(results, tuple(names), tuple(values.tolist()), tuple(variances.tolist()), figures, note)
