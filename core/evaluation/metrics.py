"""How well verdicts agree with labels. `supported` counts as true, and all else as false."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

BINS = 10
RESAMPLES = 2000
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class Answer:
    truth: bool
    verdict: str | None
    """None if judging failed."""
    probability: float | None


def _resampled(truth: Bools, right: NDArray[np.float64]) -> NDArray[np.float64]:
    """Bootstrap draws of the mean of `right` within each class, averaged over the classes."""
    generator = np.random.default_rng(0)
    classes = [right[truth == kind] for kind in np.unique(truth)]
    draws = [[generator.choice(one, len(one)).mean() for one in classes] for _ in range(RESAMPLES)]
    return np.mean(draws, axis=1)  # type: ignore[no-any-return]


def balanced_accuracy(truth: Bools, said: Bools, against: Bools | None = None) -> tuple[float, float, float]:
    """The figure and its 95% interval. With `against`, the paired difference from that judge."""
    right = (said == truth) - (0.0 if against is None else (against == truth).astype(float))
    low, high = np.percentile(_resampled(truth, right), [2.5, 97.5])
    return float(np.mean([right[truth == kind].mean() for kind in np.unique(truth)])), float(low), float(high)


def calibration_error(truth: Bools, probability: NDArray[np.float64]) -> float:
    """The gap between probability and the share that is true, averaged over equal-width bins."""
    bins = np.minimum((probability * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(bins, probability - truth)).sum() / len(truth))


def _f1(truth: Bools, said: Bools) -> float:
    return float(2 * (truth & said).sum() / max(truth.sum() + said.sum(), 1))


def measure(answers: Sequence[Answer]) -> dict[str, float]:
    if not answers:
        return {"rows": 0}
    truth = np.array([answer.truth for answer in answers])
    said = np.array([answer.verdict == "supported" for answer in answers])
    probability = np.array([0.5 if answer.probability is None else answer.probability for answer in answers])
    accuracy, low, high = balanced_accuracy(truth, said)
    figures = {
        "f1_true": _f1(truth, said),
        "f1_false": _f1(~truth, ~said),
        "balanced_accuracy": accuracy,
        "low": low,
        "high": high,
        "calibration_error": calibration_error(truth, probability),
        "coverage": float(np.mean([answer.verdict in ("supported", "refuted") for answer in answers])),
    }
    counts = {"rows": len(answers), "failed": sum(answer.verdict is None for answer in answers)}
    return counts | {name: round(value, 3) for name, value in figures.items()}


def error_overlap(right: Mapping[str, Mapping[int, bool]]) -> list[dict[str, object]]:
    """For each two judges, over the rows that both read: how many both and either got wrong."""
    found: list[dict[str, object]] = []
    for (first, a), (second, b) in combinations(right.items(), 2):
        shared = a.keys() & b.keys()
        both, either = (sum(not (a[row] or b[row]) for row in shared), sum(not (a[row] and b[row]) for row in shared))
        if shared:
            found.append({"first": first, "second": second, "both": both, "either": either})
    return found
