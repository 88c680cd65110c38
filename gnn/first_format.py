"""Scoring with weights in the first format, which users may have trained.

That network was fitted on pooled results, so it is given each synthesis as one pooled result.
"""

import math
from collections.abc import Sequence

from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.score import EMBEDDING
from edgeproof.gnn.features import DISAGREEMENT, KIND_PRIOR, Body, Floats, Graph, scaled, table
from edgeproof.gnn.grades import expectation
from edgeproof.gnn.runtime import Weights, run

_STARTS = KIND_PRIOR | {"observational": -2.0, "uncontrolled": -2.0, "unknown": -4.0}
"""The stated values that those weights were fitted beside."""
INPUTS = 12


def _inputs(body: Body) -> list[float]:
    total, effect = body.total, body.effect
    people = total.people if total.size_unknown < total.weight else 0.0
    is_ratio, is_smd = bool(effect and effect.measure in RATIOS), bool(effect and effect.measure == "SMD")
    value, error = scaled(effect) or (math.inf, math.inf)
    known = math.isfinite(error)
    information, signal = min(max(error, 1e-6) ** -2, 1e4), min(abs(value) / error, 20) ** 2 if known else 0.0
    amounts = [people, total.trials, information * is_ratio, information * is_smd, signal]
    amounts += [people * bool(effect and not is_ratio), people * is_ratio]
    i2 = effect.i2 if effect else None
    qualities = [
        0.0 if i2 is None else 1 - i2 / 100,
        i2 is not None,
        1 / (1 + abs(value)) if is_ratio or is_smd else 0.0,
        1 / (1 + signal) if known else 0.0,
        min(math.log1p(people / max(total.trials, 1)) / 8, 1.5),
    ]
    return [*(math.log1p(amount) / 2 - 1.5 for amount in amounts), *(2 * quality - 1 for quality in qualities)]


def _stated(body: Body) -> float:
    total = body.total
    bias = (0.9 * total.low_bias + 0.4 * total.some_bias) / (total.weight or 1)
    return _STARTS[body.kind] + bias - DISAGREEMENT * total.opposed / (total.weight + total.opposed)


def inputs_of(bodies: Sequence[Body]) -> Graph:
    places = [[sum(end.embedding[at] for end in b.ends if end.embedding) for at in range(EMBEDDING)] for b in bodies]
    return {
        "claim": table(list(map(_inputs, bodies)), INPUTS),
        "stated": table([[_stated(body)] for body in bodies], 1),
        "places": table(places, EMBEDDING),
    }


class FirstGrader:
    """Scores bodies of evidence with the weights of `network.FirstGrading`."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights

    def odds(self, bodies: Sequence[Body]) -> Floats:
        return run("first_grading", inputs_of(bodies), self._weights)

    def scores(self, bodies: Sequence[Body]) -> tuple[Floats, Floats]:
        return expectation(self.odds(bodies))
