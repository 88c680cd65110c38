"""Estimating a share from a random sample that stops as soon as it is precise enough."""

import math
from functools import cache

LEAST = 30


@cache
def interval(true: int, reviewed: int) -> tuple[float, float]:
    """Clopper and Pearson's 95% interval. Stopping early favours lucky runs, which a narrower one would not survive."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(true, reviewed, method="beta") if reviewed else (0.0, 1.0)
    return float(low), float(high)


def enough(true: int, reviewed: int, margin: float) -> bool:
    low, high = interval(true, reviewed)
    return reviewed >= LEAST and high - low <= 2 * margin


def most_needed(margin: float) -> int:
    """Enough for a share of one half, which needs the most."""
    return LEAST + math.ceil(1 / margin**2 + 1 / margin)
