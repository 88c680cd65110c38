"""Refitting a calibration to labels."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.verdict import Judgement
from edgeproof.core.judges.calibration import Calibration, evidence

Labelled = tuple[Sequence[Judgement], bool, str]
"""A claim's judgements, whether it is true, and its subject."""


def _fitted(examples: Sequence[Labelled]) -> Calibration:
    """Fit a logistic model in which no weight is negative, since that would turn a judge's "false" into support."""
    answers = [evidence(judgements) for judgements, _, _ in examples]
    judges = sorted({judge for answer in answers for judge in answer})
    x = np.array([[1.0, *(answer.get(judge, 0.0) for judge in judges)] for answer in answers])
    signs = np.array([1 if label else -1 for _, label, _ in examples])

    def cost(weights: NDArray[np.float64]) -> float:
        return float(np.logaddexp(0, -signs * (x @ weights)).sum() + (weights[1:] ** 2).sum() / 2)

    found = minimize(cost, np.zeros(x.shape[1]), bounds=[(None, None)] + [(0, None)] * len(judges))
    intercept, *weights = found.x.round(4).tolist()
    return Calibration(intercept, dict(zip(judges, weights, strict=True)))


def refit(examples: Sequence[Labelled], present: Sequence[float]) -> tuple[Calibration, float, float]:
    """Fit a calibration to labels. Return it with the log loss of the examples' present probabilities, and its own.

    Its own is cross-validated, with the claims about one subject kept in one fold. Each fold is fitted and applied
    just as the returned calibration is.
    """
    from sklearn.metrics import log_loss
    from sklearn.model_selection import StratifiedGroupKFold

    y = np.array([label for _, label, _ in examples])
    subjects = np.array([subject for _, _, subject in examples])
    if min(len(set(subjects[y == kind])) for kind in (True, False)) < 5:
        raise InputError("Calibrating needs true and false claims about at least five subjects each.")
    held_out = np.zeros(len(y))
    for train, test in StratifiedGroupKFold(5).split(y, y, subjects):
        fold = _fitted([examples[at] for at in train])
        held_out[test] = [fold.probability(examples[at][0]) for at in test]
    return _fitted(examples), float(log_loss(y, present)), float(log_loss(y, held_out))
