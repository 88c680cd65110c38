"""Meta-regression on one moderator, as metafor's `rma(yi, vi, mods = ~ x)` gives it (Handbook, section 10.11.4).

y_i ~ N(intercept + slope · x_i, v_i + τ²), with τ² by restricted maximum likelihood
"""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from edgeproof.core.domain.errors import InputError
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.estimates import EffectEstimate, Scale
from edgeproof.core.synthesis.pooling.pools import Floats, QTest, arrays, likeliest_tau2, pool, q_test
from edgeproof.core.synthesis.synthesis import synthesise
from edgeproof.core.synthesis.units import amount_in
from edgeproof.core.synthesis.wording import study_name

FEWEST_STUDIES, ADVISED_STUDIES = 3, 10
"""A line fits any two studies. The Handbook advises ten."""
MODERATORS = ("dose", "duration", "year", "participants")
"""The study facts that are amounts."""


@dataclass(frozen=True)
class Coefficient:
    """On the scale that is pooled on: a ratio is given as its logarithm."""

    estimate: float
    se: float
    ci_low: float
    ci_high: float
    p_value: float


@dataclass(frozen=True)
class Point:
    study: str
    name: str
    x: float
    effect: float
    weight: float


@dataclass(frozen=True)
class Regression:
    moderator: str
    unit: str | None
    scale: Scale
    intercept: Coefficient
    slope: Coefficient
    residual: QTest
    """Of the heterogeneity that the moderator leaves."""
    tau2: float
    i2: float
    r2: float | None
    """The percentage of τ² that the moderator explains. None if there was none to explain."""
    points: tuple[Point, ...]
    left_out: tuple[tuple[str, str], ...]
    """Each study's name, with the reason."""
    notes: tuple[str, ...]
    centre: float
    """The studies' weighted mean of the moderator, where the line is known best."""
    at_centre: EffectEstimate

    @property
    def qm(self) -> float:
        """The test of the moderator, as χ² with one degree of freedom."""
        return (self.slope.estimate / self.slope.se) ** 2

    @property
    def p_value(self) -> float:
        return self.slope.p_value

    def predict(self, x: float) -> tuple[float, float, float]:
        """Return the fitted effect and its limits, on the scale that is pooled on."""
        found = _along(self.at_centre, EffectEstimate(self.slope.estimate, self.slope.se**2), x - self.centre)
        return found.value, *found.interval


class _Line(NamedTuple):
    centre: float
    at_centre: EffectEstimate
    slope: EffectEstimate
    weights: Floats
    q: float
    trace: float
    rise: float
    """Twice the derivative of the restricted log-likelihood."""
    log_likelihood: float


def _line(x: Floats, values: Floats, variances: Floats) -> _Line:
    """Return the weighted least-squares line. About the moderator's mean, its level and slope are independent."""
    weights = 1 / variances
    total = float(weights.sum())
    centre, mean = float(weights @ x) / total, float(weights @ values) / total
    spread = float(weights @ (x - centre) ** 2)
    slope = float(weights @ ((x - centre) * (values - mean))) / spread
    squares = (values - mean - slope * (x - centre)) ** 2
    q, trace = float(weights @ squares), total - float(weights**2 @ (1 / total + (x - centre) ** 2 / spread))
    likelihood = float(np.log(weights).sum()) - math.log(total) - math.log(spread) - q
    level, rise = EffectEstimate(mean, 1 / total), float(weights**2 @ squares) - trace
    return _Line(centre, level, EffectEstimate(slope, 1 / spread), weights / total, q, trace, rise, likelihood)


def _along(level: EffectEstimate, slope: EffectEstimate, distance: float) -> EffectEstimate:
    return EffectEstimate(level.value + slope.value * distance, level.variance + slope.variance * distance**2)


def _coefficient(one: EffectEstimate) -> Coefficient:
    return Coefficient(one.value, math.sqrt(one.variance), *one.interval, float(2 * special.ndtr(-abs(one.z))))


def _amounts(
    studies: list[Study], stated: list[float | str | None], name: str
) -> tuple[list[tuple[Study, float]], str | None, list[tuple[str, str]]]:
    """Return the studies' amounts in the unit that most are written in, that unit, and the others with reasons."""
    amounts = [None if one is None else amount_in(str(one)) for one in stated]
    kinds = Counter(sorted(one.kind for one in amounts if one)).most_common(1)
    alike = [one for one in amounts if one and one.kind == kinds[0][0]]
    unit, factor = Counter(sorted((one.unit, one.factor) for one in alike)).most_common(1)[0][0] if alike else ("", 1)
    kept, left_out = [], []
    for study, text, one in zip(studies, stated, amounts, strict=True):
        if one and one.kind == kinds[0][0]:
            kept.append((study, one.value * (one.factor / factor)))
        else:
            cause = f"is not in {unit or 'plain numbers'}" if one else "is not one number"
            reason = f"its {name} is not known" if text in (None, "") else f"its {name} ({text}) {cause}"
            left_out.append((study_name(study.attestation), "; ".join(filter(None, (reason, study.note)))))
    return kept, unit or None, left_out


def regress(synthesis: Synthesis, by: str | Mapping[str, float | str | None], name: str = "") -> Regression:
    """Return how the pooled studies' effects change with a study fact, or with a value that is given for each study."""
    if by == "duration" and synthesis.other_times:  # They are kept out of the pool, and are what this slope is about.
        every = (one.attestation for one in synthesis.studies)
        synthesis = synthesise(every, replace(synthesis.question, of_protocol=True))
    name, studies = name or (by if isinstance(by, str) else "moderator"), synthesis.playing("pooled")
    if isinstance(by, str) and by not in MODERATORS:
        raise InputError(
            f"{by!r} is no amount of a study. Name one of {', '.join(MODERATORS)}, or a column of numbers."
        )
    if isinstance(by, str):
        stated = [getattr(one.facts, "size" if by == "participants" else by) for one in studies]
    else:
        stated = [by.get(one.attestation.study) for one in studies]
    kept, unit, left_out = _amounts(studies, stated, name)
    if len(kept) < FEWEST_STUDIES or not synthesis.scale:
        example = "{}: {}. For words or ranges, use subgroups.".format(*left_out[0]) if left_out else ""
        raise InputError(
            f"A meta-regression needs {FEWEST_STUDIES} pooled studies with a number for {name}, and there are "
            f"{len(kept)}. {example}".strip()
        )
    x, estimates = np.array([amount for _, amount in kept]), [one.estimate for one, _ in kept if one.estimate]
    if np.ptp(x) <= 1e-9 * abs(x).max():
        raise InputError(f"Every pooled study has the same {name} ({x[0]:g}), so no slope can be fitted.")
    values, variances = arrays(estimates)
    common, tau2, before = _line(x, values, variances), 0.0, 0.0
    if not synthesis.question.fixed_effect:
        before = pool(estimates).tau2
        tau2 = likeliest_tau2(
            lambda at: _line(x, values, variances + at).rise,
            lambda at: _line(x, values, variances + at).log_likelihood,
            float(variances.min()),
            len(x) * float(np.ptp(values)) ** 2,
        )
    line, freedom = _line(x, values, variances + tau2), len(x) - 2
    excess = max(1 - freedom / common.q, 0.0) if common.q else 0.0
    i2 = excess if synthesis.question.fixed_effect else tau2 * common.trace / (tau2 * common.trace + freedom)
    notes = [f"With under {ADVISED_STUDIES} studies, a slope is easily found by chance."] * (len(x) < ADVISED_STUDIES)
    return Regression(
        moderator=name,
        unit=unit,
        scale=synthesis.scale,
        intercept=_coefficient(_along(line.at_centre, line.slope, -line.centre)),
        slope=_coefficient(line.slope),
        residual=q_test(common.q, freedom),
        tau2=tau2,
        i2=100 * i2,
        r2=100 * max(1 - tau2 / before, 0.0) if before else None,
        points=tuple(
            Point(one.attestation.study, study_name(one.attestation), amount, value, weight)
            for (one, amount), value, weight in zip(kept, values.tolist(), line.weights.tolist(), strict=True)
        ),
        left_out=tuple(left_out),
        notes=(*notes, "Studies were not randomised to the moderator, so a slope is an association."),
        centre=line.centre,
        at_centre=line.at_centre,
    )
