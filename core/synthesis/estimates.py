"""One study's effect and its variance, on the scale that it is pooled on (Cochrane Handbook, chapter 6).

The formulas are those of metafor's `escalc`: half is added to each cell of a study that has a zero, a study with
no events gives no ratio, and a standardised mean difference is Hedges' g. As in RevMan, the half enters only the
variance of a risk difference, since in arms of unequal size it would make up a difference.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import NamedTuple

from scipy import special

from edgeproof.core.domain.measure import RATIOS, Measure
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis.selection.clusters import design_effect
from edgeproof.core.synthesis.units import common_unit

Z = NormalDist().inv_cdf(0.975)
SMALL_TRIAL = 120
"""Below 60 people an arm, a difference of means is taken to have been tested by t (Handbook, section 6.5.2.3)."""
LARGEST_P = 0.95
"""A p value nearer to 1 tells too little of the variance, once it is rounded."""
_VARIANCES = (1e-24, 1e24)
"""Outside this range a study would take all the weight, or none, through rounding alone."""


@dataclass(frozen=True)
class Scale:
    """A measure, with its unit if it is a mean difference."""

    measure: Measure
    unit: str | None = None

    @property
    def is_ratio(self) -> bool:
        return self.measure in RATIOS

    def natural(self, value: float) -> float:
        """Turn a value on the scale that is pooled on into one that people read."""
        return math.exp(min(value, 700)) if self.is_ratio else value


def critical(freedom: int | None, p_value: float = 0.05) -> float:
    """Return the size of the statistic that has this two-sided p value: t, or z if there are no degrees of freedom."""
    tail = max(p_value, 1e-300) / 2
    return -(float(special.stdtrit(freedom, tail)) if freedom else NormalDist().inv_cdf(tail))


@dataclass(frozen=True)
class EffectEstimate:
    """An effect for which 0 is no effect: a ratio is given as its logarithm."""

    value: float
    variance: float
    freedom: int | None = None
    """The degrees of freedom, if its interval is one of t."""

    @property
    def z(self) -> float:
        """How far it lies from no effect. It is beyond ±1.96 exactly when the interval excludes that."""
        return Z * self.value / self._half

    @property
    def interval(self) -> tuple[float, float]:
        return self.value - self._half, self.value + self._half

    @property
    def _half(self) -> float:
        return critical(self.freedom) * math.sqrt(self.variance)

    def times(self, factor: float) -> "EffectEstimate":
        return replace(self, value=self.value * factor, variance=self.variance * factor**2)


class Cells(NamedTuple):
    """`a` and `b` are the treated with and without the event, and `c` and `d` the controls."""

    a: float
    b: float
    c: float
    d: float

    @property
    def is_uniform(self) -> bool:
        """Whether nobody had the event, or everybody, so that no ratio can be estimated."""
        return self.a + self.c == 0 or self.b + self.d == 0


def cells_of(facts: StudyFacts) -> Cells | None:
    """Return a study's two-by-two table, if it gives one."""
    a, c = facts.intervention_events, facts.comparator_events
    if a is None or c is None or not facts.intervention_total or not facts.comparator_total:
        return None
    return Cells(a, facts.intervention_total - a, c, facts.comparator_total - c)


def people_in(results: Iterable[StudyFacts]) -> int:
    """Return the people of those results that give their size."""
    return sum(filter(None, (facts.size for facts in results)))


def own_scale(facts: StudyFacts) -> Scale | None:
    """Return the scale that a study reports on."""
    if not (measure := facts.known_measure):
        return None
    return Scale(measure, facts.unit if measure == "MD" else None)


def as_proportions(facts: StudyFacts) -> StudyFacts:
    """Return the facts with a risk difference that is given in percentage points divided by 100."""
    names = [name for name in ("estimate", "ci_low", "ci_high", "se") if getattr(facts, name) is not None]
    in_points = "%" in (facts.unit or "") or "percent" in (facts.unit or "").lower()
    if facts.known_measure != "RD" or not (in_points or any(abs(getattr(facts, name)) > 1 for name in names)):
        return facts
    return replace(facts, unit=None, **{name: getattr(facts, name) / 100 for name in names})


def estimate_on(scale: Scale, facts: StudyFacts, outcome: str) -> EffectEstimate | None:
    """Return a study's effect on a scale, or None if its numbers do not allow that.

    What a study reports comes before what its arms give, since it may be adjusted, or paired.
    """
    own, found = own_scale(facts), None
    if own and own.measure == scale.measure:
        found = as_analysed(facts) or _allowing_for_clusters(scale.measure, facts) or _from_p(facts)
        if found and own.unit != scale.unit:
            (unit, factor), (wanted, wanted_factor) = (common_unit(s.unit, outcome) for s in (own, scale))
            found = found.times(factor / wanted_factor) if unit == wanted else None
    # A cohort's arms are confounded, so they cannot stand in for the effect that it reports.
    elif own and scale.measure != "MD" and not (facts.design == "observational" and as_analysed(facts)):
        found = _allowing_for_clusters(scale.measure, facts)
    return found if found and _VARIANCES[0] < found.variance < _VARIANCES[1] else None


def as_analysed(facts: StudyFacts) -> EffectEstimate | None:
    """Return the effect by the study's own analysis: its interval, or a p value that allows for pairs or clusters."""
    return _reported(as_proportions(facts)) or (_from_p(facts) if facts.crossover or facts.cluster else None)


def inflation(facts: StudyFacts) -> float:
    """Return a study's design effect. That of its own analysis, if it has one, comes before any other."""
    if facts.cluster and (measure := facts.known_measure):
        adjusted, crude = as_analysed(facts), from_arms(measure, facts)
        if adjusted and crude and crude.variance:
            return max(adjusted.variance / crude.variance, 1.0)
    return design_effect(facts)


def _allowing_for_clusters(measure: Measure, facts: StudyFacts) -> EffectEstimate | None:
    found = from_arms(measure, facts)
    return found and replace(found, variance=found.variance * inflation(facts))


def point(facts: StudyFacts) -> float | None:
    """Return a study's effect without its variance, with 0 for no effect."""
    if not facts.known_measure:
        return None
    if facts.estimate is not None:
        return (math.log(facts.estimate) if facts.estimate > 0 else None) if facts.is_ratio else facts.estimate
    if facts.known_measure == "MD" and facts.intervention_mean is not None and facts.comparator_mean is not None:
        return facts.intervention_mean - facts.comparator_mean
    return None


def _freedom(facts: StudyFacts) -> int | None:
    """Return the degrees of freedom of a small trial's test of means."""
    if facts.known_measure != "MD" or not facts.size or facts.size >= SMALL_TRIAL or (facts.studies or 1) > 1:
        return None
    return max(facts.size - (1 if facts.crossover else 2), 1)


def _reported(facts: StudyFacts) -> EffectEstimate | None:
    value = point(facts) if facts.estimate is not None else None
    if value is not None and facts.se:
        return EffectEstimate(value, facts.se**2)
    low, high = facts.ci_low, facts.ci_high
    if low is None or high is None or low == high:
        return None
    if facts.is_ratio:
        high = math.log(high)
        if low == 0:  # It was rounded, so only the upper half tells the width.
            return EffectEstimate(value, ((high - value) / Z) ** 2) if value is not None and value < high else None
        low = math.log(low)
    freedom = _freedom(facts)
    error = (high - low) / 2 / critical(freedom)
    return EffectEstimate((low + high) / 2 if value is None else value, error**2, freedom)


def _from_p(facts: StudyFacts) -> EffectEstimate | None:
    """Work the variance out from an exact p value. One that was rounded to 0, or is near 1, says too little."""
    value, freedom = point(as_proportions(facts)), _freedom(facts)
    if not value or not facts.p_value or facts.p_value > LARGEST_P:
        return None
    return EffectEstimate(value, (value / critical(freedom, facts.p_value)) ** 2, freedom)


def from_arms(measure: Measure, facts: StudyFacts) -> EffectEstimate | None:
    """Return the effect that a study's arms give, as if each person had been randomised alone."""
    if cells := cells_of(facts):
        if measure == "RR" and facts.known_pooling and not cells.b + cells.d:  # RevMan counts a trial of all events.
            cells = Cells(*(cell + 0.5 for cell in cells))
        return _peto(cells) if measure == "OR" and facts.peto else from_cells(measure, cells)
    if facts.intervention_total and facts.comparator_total:
        return _from_means(measure, facts, facts.intervention_total, facts.comparator_total)
    return None


def from_cells(measure: Measure, cells: Cells, corrected: bool = False) -> EffectEstimate | None:
    """Return a table's effect. `corrected` adds half to its cells for a zero in another of the trial's arms."""
    a, b, c, d = (cell + 0.5 for cell in cells) if corrected or 0 in cells else cells
    treated, control = a / (a + b), c / (c + d)
    if measure == "RD":
        difference = cells.a / (cells.a + cells.b) - cells.c / (cells.c + cells.d)
        return EffectEstimate(difference, treated * (1 - treated) / (a + b) + control * (1 - control) / (c + d))
    if cells.is_uniform and not corrected:
        return None
    if measure == "RR":
        return EffectEstimate(math.log(treated / control), (1 - treated) / a + (1 - control) / c)
    if measure == "OR":
        return EffectEstimate(math.log(a * d / (b * c)), 1 / a + 1 / b + 1 / c + 1 / d)
    return None


def score_test(cells: Cells) -> tuple[float, float]:
    """Return the treated's events less those expected if there is no effect, and the variance of that: O - E and V."""
    a, b, c, d = cells
    people = a + b + c + d
    return a - (a + b) * (a + c) / people, (a + b) * (c + d) * (a + c) * (b + d) / (people**2 * (people - 1))


def _peto(cells: Cells) -> EffectEstimate | None:
    excess, variance = score_test(cells)
    return EffectEstimate(excess / variance, 1 / variance) if variance else None


def pooled_sd(facts: StudyFacts) -> float | None:
    """Return the standard deviation within the arms, if both give theirs."""
    n1, n2, sd1, sd2 = facts.intervention_total, facts.comparator_total, facts.intervention_sd, facts.comparator_sd
    if not n1 or not n2 or sd1 is None or sd2 is None or n1 + n2 < 4:
        return None
    return math.sqrt(((n1 - 1) * sd1**2 + (n2 - 1) * sd2**2) / (n1 + n2 - 2)) or None


def hedges_g(standardised: float, sizes: Sequence[int]) -> EffectEstimate:
    """Return the SMD of the first two arms, from their difference in the standard deviation of all these arms."""
    half = (sum(sizes) - len(sizes)) / 2
    g = standardised * math.exp(math.lgamma(half) - math.lgamma(half - 0.5)) / math.sqrt(half)
    return EffectEstimate(g, 1 / sizes[0] + 1 / sizes[1] + g * g / (2 * sum(sizes)))


def _from_means(measure: Measure, facts: StudyFacts, n1: int, n2: int) -> EffectEstimate | None:
    m1, m2, sd1, sd2 = facts.intervention_mean, facts.comparator_mean, facts.intervention_sd, facts.comparator_sd
    if m1 is None or m2 is None or sd1 is None or sd2 is None or not (spread := pooled_sd(facts)):
        return None
    if measure == "MD":
        return EffectEstimate(m1 - m2, sd1**2 / n1 + sd2**2 / n2)
    if measure == "SMD" and facts.known_pooling:  # RevMan approximates Hedges' factor, and has its own variance.
        g = (m1 - m2) / spread * (1 - 3 / (4 * (n1 + n2) - 9))
        return EffectEstimate(g, 1 / n1 + 1 / n2 + g * g / (2 * (n1 + n2 - 3.94)))
    if measure == "SMD":
        return hedges_g((m1 - m2) / spread, (n1, n2))
    if measure == "ROM" and min(m1, m2) > 1e-12:
        return EffectEstimate(math.log(m1 / m2), (sd1 / m1) ** 2 / n1 + (sd2 / m2) ** 2 / n2)
    return None
