"""The random-effects model of a connected network, as netmeta has it (Rücker, 2012).

    y[trial, arm] ~ N(baseline[trial] + effect[treatment], v[trial, arm] + τ²/2)

So any contrast has a heterogeneity of τ², and two that share an arm share its variance. Removing the baselines leaves
a weight for each pair of a trial's arms, which is netmeta's adjusted weight. The effects follow from the Laplacian of
those weights, so nothing larger than treatments by treatments is ever inverted.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgeproof.core.synthesis.pooling.pools import Floats, QTest, likeliest_tau2, q_test

TauMethod = Literal["REML", "DL"]
Indices = NDArray[np.intp]


class Arms(NamedTuple):
    """One trial's arms: their treatments' numbers, their values up to a constant, and their variances."""

    treatments: Sequence[int]
    values: Sequence[float]
    variances: Sequence[float]


@dataclass(frozen=True, eq=False)
class Fit:
    """The model at one τ²."""

    effects: Floats
    """[treatments], against the first."""
    covariance: Floats
    """[treatments, treatments]"""
    weights: Floats
    """[pairs of arms]"""
    q: float
    trace: float
    """By how much the expected Q rises with τ²."""
    slope: float
    """Twice the derivative of the restricted log-likelihood."""
    log_likelihood: float


def sums(groups: Indices, terms: Floats, size: int) -> Floats:
    """Return the sum of each group's terms."""
    return np.asarray(np.bincount(groups, terms, size), float)


class Model:
    """Trials that connect treatments 0 to n - 1. Pairs of arms are in the order of `combinations`, trial by trial."""

    def __init__(self, trials: Sequence[Arms]) -> None:
        sizes = [len(trial.treatments) for trial in trials]
        self.trial: Indices = np.repeat(np.arange(len(trials)), sizes)
        self.treatment: Indices = np.array([one for trial in trials for one in trial.treatments])
        self.values: Floats = np.array([one for trial in trials for one in trial.values], float)
        self.variances: Floats = np.array([one for trial in trials for one in trial.variances], float)
        ends = np.cumsum(sizes).tolist()
        pairs = [
            pair for end, size in zip(ends, sizes, strict=True) for pair in combinations(range(end - size, end), 2)
        ]
        self.first, self.second = np.array(pairs).T
        self.size = int(self.treatment.max()) + 1
        self.freedom = len(self.values) - len(trials) - (self.size - 1)

    def at(self, tau2: float) -> Fit:
        """Return the weighted least-squares fit for a given heterogeneity."""
        size, arms, trial, treatment = self.size, len(self.values), self.trial, self.treatment
        first, second = self.first, self.second
        precisions = 1 / (self.variances + tau2 / 2)
        totals = sums(trial, precisions, 0)
        shares = precisions / totals[trial]
        weights, a, b = precisions[first] * shares[second], treatment[first], treatment[second]

        joins = sums(a * size + b, weights, size * size).reshape(size, size)
        joins = joins + joins.T
        laplacian = (np.diag(joins.sum(axis=1)) - joins)[1:, 1:]
        covariance = np.zeros((size, size))
        covariance[1:, 1:] = np.linalg.inv(laplacian)
        pulls = weights * (self.values[first] - self.values[second])
        effects = covariance @ (sums(a, pulls, size) - sums(b, pulls, size))

        residuals = self.values - effects[treatment]
        residuals -= sums(trial, shares * residuals, 0)[trial]
        q = float(precisions @ residuals**2)
        own, between = covariance[treatment, treatment], covariance[a, b]
        to_mean = (
            shares * own + sums(first, shares[second] * between, arms) + sums(second, shares[first] * between, arms)
        )
        leverages = precisions**2 * (own - 2 * to_mean + sums(trial, shares * to_mean, 0)[trial])
        trace = float(weights.sum() - leverages.sum() / 2)
        slope = float(precisions**2 @ residuals**2) / 2 - trace
        likelihood = np.log(precisions).sum() - np.log(totals).sum() - np.linalg.slogdet(laplacian)[1] - q
        return Fit(effects, covariance, weights, q, trace, slope, float(likelihood))

    def tau2(self, method: TauMethod) -> float:
        """Return τ² by restricted maximum likelihood, or by DerSimonian and Laird (Jackson and others, 2012)."""
        if not self.freedom:
            return 0.0
        common = self.at(0.0)
        if method == "DL":
            return _by_moments(common.q, self.freedom, common.trace)
        residuals = self.values - common.effects[self.treatment]
        largest = float(np.sum((residuals[self.first] - residuals[self.second]) ** 2))
        smallest = float((self.variances[self.first] + self.variances[self.second]).min())
        return likeliest_tau2(lambda at: self.at(at).slope, lambda at: self.at(at).log_likelihood, smallest, largest)


def _by_moments(q: float, freedom: int, trace: float) -> float:
    return (q - freedom) / trace if q > freedom > 0 and trace > 0 else 0.0


class Decomposition(NamedTuple):
    """Cochran's Q, and its parts within and between designs. A design is a set of treatments that a trial compares."""

    total: QTest
    within: QTest
    between: QTest
    interaction: QTest
    """Q between designs once the heterogeneity within them is allowed for: the design-by-treatment test."""


def decomposed(trials: Sequence[Arms], model: Model) -> Decomposition:
    """Return Q and its parts, as netmeta's `decomp.design` gives them (Krahn, Binder and König, 2013)."""
    by_design: dict[tuple[int, ...], list[Arms]] = defaultdict(list)
    for trial in trials:
        design = tuple(sorted(trial.treatments))
        by_design[design].append(trial._replace(treatments=list(map(design.index, trial.treatments))))
    designs = [Model(own) for own in by_design.values() if len(own) > 1]
    fits, freedom = [design.at(0.0) for design in designs], sum(design.freedom for design in designs)
    total, within, rest = model.at(0.0).q, sum(fit.q for fit in fits), model.freedom - freedom
    tau2 = _by_moments(within, freedom, sum(fit.trace for fit in fits))
    interaction = model.at(tau2).q - sum(design.at(tau2).q for design in designs) if tau2 else total - within
    return Decomposition(
        q_test(total, model.freedom), q_test(within, freedom), q_test(total - within, rest), q_test(interaction, rest)
    )
