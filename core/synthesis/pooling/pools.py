"""Random-effects pooling, as metafor's `rma` does it: y_i ~ N(μ, v_i + τ²), with τ² by restricted maximum likelihood.

SciPy gives the distributions and finds the roots. statsmodels has no REML for a meta-analysis.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special

from edgeproof.core.synthesis.estimates import EffectEstimate, Z, critical

Floats = NDArray[np.float64]
HARTUNG_KNAPP_STUDIES = range(3, 10)
"""With two studies that interval is too wide to use, and from ten on τ² is known well enough to do without it."""
REFITTED_STUDIES = 50
"""Up to here τ² is estimated again without each study. Beyond, one study hardly moves it, and the cost is quadratic."""


@dataclass(frozen=True)
class Pool:
    """Several estimates as one, on the scale that they were pooled on."""

    mean: EffectEstimate
    studies: int
    tau2: float = 0.0
    i2: float = 0.0
    hartung_knapp: tuple[float, float] | None = None
    weights: tuple[float, ...] = (1.0,)
    """Each study's share."""
    method: str | None = None
    """The name of a method that takes the effect to be common to all. None for random effects."""
    estimator: str = "REML"
    """Of τ²."""
    asks_hartung_knapp: bool | None = None
    """Whether a review chose that interval or Wald's. None leaves it to the studies."""

    @property
    def uses_hartung_knapp(self) -> bool:
        """Whether the studies are few and vary. It is never used to narrow the interval, unless asked for."""
        if self.asks_hartung_knapp is not None:
            return (
                self.asks_hartung_knapp and self.hartung_knapp is not None and self.hartung_knapp[1] > self.mean.value
            )
        wider = self.hartung_knapp is not None and self.hartung_knapp[1] > self.mean.interval[1]
        return wider and self.tau2 > 0 and self.studies in HARTUNG_KNAPP_STUDIES

    @property
    def interval(self) -> tuple[float, float]:
        return self.hartung_knapp if self.hartung_knapp and self.uses_hartung_knapp else self.mean.interval

    @property
    def prediction(self) -> tuple[float, float] | None:
        """Where a new study's true effect would lie. It rests on the same variance and distribution as the interval."""
        if self.studies < 3 or self.method:
            return None
        freedom = self.studies - 1 if self.uses_hartung_knapp else None
        error = (self.interval[1] - self.mean.value) / critical(freedom)
        return EffectEstimate(self.mean.value, error**2 + self.tau2, freedom).interval


@dataclass(frozen=True)
class QTest:
    """Cochran's Q, and its χ² test."""

    q: float
    freedom: int
    p_value: float | None
    """None if there are no degrees of freedom."""


def q_test(q: float, freedom: int) -> QTest:
    q = max(q, 0.0) if freedom else 0.0
    return QTest(q, freedom, float(special.chdtrc(freedom, q)) if freedom else None)


def arrays(estimates: Sequence[EffectEstimate]) -> tuple[Floats, Floats]:
    return np.array([one.value for one in estimates], float), np.array([one.variance for one in estimates], float)


def _log_likelihood(values: Floats, variances: Floats, tau2: float) -> float:
    weights = 1 / (variances + tau2)
    residuals = values - weights @ values / weights.sum()
    return float(np.log(weights).sum() - np.log(weights.sum()) - weights @ residuals**2)


def _trace(weights: Floats) -> float:
    """Return Σw - Σw² / Σw, in a form that stays above 0 when one study has nearly all the weight."""
    return float(weights @ sums_of_others(weights) / weights.sum())


def _slope(tau2: float, values: Floats, variances: Floats) -> float:
    """Return twice the derivative of the restricted log-likelihood (Viechtbauer, 2005)."""
    weights = 1 / (variances + tau2)
    residuals = values - weights @ values / weights.sum()
    return float(weights**2 @ residuals**2 - _trace(weights))


def likeliest_tau2(
    slope: Callable[[float], float], likelihood: Callable[[float], float], smallest: float, largest: float
) -> float:
    """Return the τ² of the highest likelihood. That may have several peaks, so each is tried.

    `smallest` is the smallest variance of a study, and no peak lies beyond `largest`.
    """
    steps = [largest]
    while steps[0] > smallest:
        steps.insert(0, steps[0] / 2)
    peaks = [
        optimize.brentq(slope, low, high, xtol=1e-14 * high)
        for (low, before), (high, after) in pairwise((tau2, slope(tau2)) for tau2 in (0.0, *steps))
        if before > 0 >= after
    ]
    return float(max([0.0, *peaks], key=likelihood))


def _reml(values: Floats, variances: Floats) -> float:
    slope, likelihood = partial(_slope, values=values, variances=variances), partial(_log_likelihood, values, variances)
    return likeliest_tau2(slope, likelihood, float(variances.min()), float(np.ptp(values)) ** 2)


def _i2(tau2: float, variances: Floats) -> float:
    """Return τ² in percent of itself and the studies' typical variance (Higgins and Thompson, 2002)."""
    return 100 * tau2 / (tau2 + (len(variances) - 1) / _trace(1 / variances))


def pool(estimates: Sequence[EffectEstimate]) -> Pool:
    return Pool(estimates[0], 1) if len(estimates) == 1 else _random(estimates, _reml(*arrays(estimates)))


def by_moments(estimates: Sequence[EffectEstimate], centre: float) -> Pool:
    """Return the pool with DerSimonian and Laird's τ², from Cochran's Q about a common effect."""
    excess = max(_q(estimates, centre) - len(estimates) + 1, 0.0)
    return replace(_random(estimates, excess / _trace(1 / arrays(estimates)[1])), estimator="DerSimonian-Laird")


def _random(estimates: Sequence[EffectEstimate], tau2: float) -> Pool:
    studies, (values, variances) = len(estimates), arrays(estimates)
    weights = 1 / (variances + tau2)
    total = float(weights.sum())
    mean = float(weights @ values) / total
    error = math.sqrt(float(weights @ (values - mean) ** 2) / (studies - 1) / total)
    half = critical(studies - 1) * error
    return Pool(
        EffectEstimate(mean, 1 / total),
        studies,
        tau2,
        _i2(tau2, variances),
        (mean - half, mean + half),
        tuple((weights / total).tolist()),
    )


def _q(estimates: Sequence[EffectEstimate], centre: float | None = None) -> float:
    """Return Cochran's Q, about the mean by inverse variance unless another centre is given."""
    values, variances = arrays(estimates)
    centre = float(np.average(values, weights=1 / variances)) if centre is None else centre
    return float(((values - centre) ** 2 / variances).sum())


def heterogeneity_p(estimates: Sequence[EffectEstimate]) -> float:
    """Return the p value of the χ² test that two or more estimates are of one effect."""
    return float(special.chdtrc(len(estimates) - 1, _q(estimates)))


def fixed(mean: EffectEstimate, estimates: Sequence[EffectEstimate], weights: Sequence[float], method: str) -> Pool:
    """Return a common effect as a pool, with the I² of the estimates about it."""
    q, freedom, total = _q(estimates, mean.value), len(estimates) - 1, math.fsum(weights)
    i2 = 100 * (1 - freedom / q) if q > freedom else 0.0
    return Pool(mean, len(estimates), i2=i2, weights=tuple(weight / total for weight in weights), method=method)


def common(estimates: Sequence[EffectEstimate], method: str) -> Pool:
    """Return the common effect by inverse variance. Of Peto's odds ratios, that is Peto's method."""
    values, variances = arrays(estimates)
    weights = 1 / variances
    mean = EffectEstimate(float(np.average(values, weights=weights)), float(1 / weights.sum()))
    return fixed(mean, estimates, weights.tolist(), method)


def sums_of_others(terms: Floats) -> Floats:
    """Return the sum without each term in turn. Subtracting a term from the sum would lose the rest if it is huge."""
    before, after = np.cumsum(terms)[:-1], np.cumsum(terms[::-1])[-2::-1]
    return np.asarray(np.append(0, before) + np.append(after, 0))


def without_each(estimates: Sequence[EffectEstimate], whole: Pool) -> list[Pool]:
    """Return the pool without each estimate in turn, with τ² held fixed, in linear time."""
    values, variances = arrays(estimates)
    weights = 1 / (variances + whole.tau2)
    totals = sums_of_others(weights)
    means = sums_of_others(weights * values) / totals
    rest = replace(whole, studies=whole.studies - 1, hartung_knapp=None, weights=())
    return [replace(rest, mean=EffectEstimate(m, 1 / t)) for m, t in zip(means.tolist(), totals.tolist(), strict=True)]


def differ_in_sign(statistics: Sequence[float]) -> bool:
    """Whether some z statistics are significant on each side, more so than chance allows (Gail and Simon, 1985)."""
    if not statistics or max(statistics) <= Z or min(statistics) >= -Z:
        return False
    smaller = min(sum(z * z for z in statistics if z * side > 0) for side in (1, -1))
    trials, counts = len(statistics) - 1, np.arange(1, len(statistics))
    probabilities = np.exp(-special.betaln(counts + 1, trials - counts + 1) - trials * math.log(2)) / (trials + 1)
    return bool(probabilities @ special.chdtrc(counts, smaller) < 0.05)
