"""From the network's log-odds to a score and its uncertainty."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from edgeproof.core.domain.score import CUT_POINTS
from edgeproof.gnn.features import Body, Floats, graph_of_bodies
from edgeproof.gnn.runtime import Weights, run

UNREAD = {"bias": 0.08, "size": 0.1, "effect": 0.06, "design": 0.12}
"""How far each fact that is not known could move a score. They widen its uncertainty, and do not lower it."""


def expectation(odds: Floats) -> tuple[Floats, Floats]:
    """From [claims, k] ordered log-odds: the mean level, from 0 to 1, and its standard deviation."""
    above, steps = np.exp(-np.logaddexp(0, -odds)), odds.shape[1]
    mean = above.mean(axis=1)
    square = (above * (2 * np.arange(steps) + 1)).sum(axis=1) / steps**2
    return mean, np.sqrt((square - mean**2).clip(min=0))


class Grader(Protocol):
    """The part of a network that scores bodies of evidence. Each format of weights has its own."""

    def odds(self, bodies: Sequence[Body]) -> Floats:
        """[claims, 3]: the log-odds of a grade above very low, above low and above moderate."""

    def scores(self, bodies: Sequence[Body]) -> tuple[Floats, Floats]:
        """[claims] twice: each score, from 0 to 1, and its uncertainty."""


class StudyGrader:
    """Scores bodies of evidence with the weights of `network.Grading`."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def odds(self, bodies: Sequence[Body]) -> Floats:
        return run("grading", graph_of_bodies(bodies), self._weights)

    def scores(self, bodies: Sequence[Body]) -> tuple[Floats, Floats]:
        """An expected level huddles around the middle, so it is stretched to put the knots on the cut points."""
        levels, spreads = expectation(self.odds(bodies))
        scores = np.interp(levels, [0, *self._weights["knots"].tolist(), 1], [*sorted(CUT_POINTS.values()), 1])
        return scores, np.sqrt(spreads**2 + np.array(list(map(_unread, bodies))))


def _unread(body: Body) -> float:
    """Return the variance that comes of the facts that are not known."""
    total = body.total
    rated, weight = total.low_bias + total.some_bias + total.high_bias, total.weight or 1
    shares = {"bias": 1 - rated / weight, "size": total.size_unknown / weight}
    shares |= {"effect": not body.effect or body.effect.ci_low is None, "design": body.kind == "unknown"}
    return sum(UNREAD[fact] ** 2 * share for fact, share in shares.items())
