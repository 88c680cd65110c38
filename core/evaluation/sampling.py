"""Estimating a share from a random sample that stops as soon as it is precise enough."""

import math
from functools import cache

LEAST = 30
"""The fewest reviews to stop at, so that a lucky first few cannot end a sample."""


@cache
def interval(true: int, reviewed: int) -> tuple[float, float]:
    """Return Clopper and Pearson's 95% interval for a share.

    It is wider than others, which makes up for the luck that stopping early favours.
    """
    from scipy.special import betaincinv

    false = reviewed - true
    low = betaincinv(true, false + 1, 0.025) if true else 0
    high = betaincinv(true + 1, false, 0.975) if false else 1
    return float(low), float(high)


def enough(true: int, reviewed: int, margin: float) -> bool:
    """Return whether a sample is large enough for its interval to be within `margin` on each side."""
    low, high = interval(true, reviewed)
    return reviewed >= LEAST and high - low <= 2 * margin


def most_needed(margin: float) -> int:
    """Return the most reviews that `margin` can take, which is when the share is one half."""
    return LEAST + math.ceil(1 / margin**2 + 1 / margin)
