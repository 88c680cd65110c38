import random

import numpy as np
import pytest

from edgeproof.core.domain.verdict import Judgement
from edgeproof.core.evaluation.calibrate import refit
from edgeproof.core.evaluation.metrics import LabelledVerdict, balanced_accuracy, error_overlap, measure
from edgeproof.core.judges.calibration import Calibration


def test_figures_match_a_case_worked_by_hand():
    answers = [LabelledVerdict(True, "supported", 0.9)] * 3 + [
        LabelledVerdict(True, "unverified", 0.5),
        LabelledVerdict(False, "supported", 0.9),
        LabelledVerdict(False, "refuted", 0.1),
    ]
    figures = measure(answers)
    assert (figures["balanced_accuracy"], figures["f1_true"], figures["f1_false"]) == (0.625, 0.75, 0.5)
    assert figures["calibration_error"] == pytest.approx((0.6 + 0.5 + 0.1) / 6, abs=1e-3)
    assert figures["coverage"] == pytest.approx(5 / 6, abs=1e-3)
    assert figures["low"] < 0.625 < figures["high"]


def test_the_interval_is_as_wide_as_the_binomial_one_and_pairing_narrows_it():
    truth, right = np.arange(800) < 400, np.arange(800) % 5 > 0
    said = truth == right
    margin = 1.96 * (0.8 * 0.2 / 800) ** 0.5
    assert balanced_accuracy(truth, said) == pytest.approx((0.8, 0.8 - margin, 0.8 + margin), abs=0.004)
    assert balanced_accuracy(truth, said, against=said) == (0, 0, 0)


def test_a_single_row_can_be_measured():
    figures = measure([LabelledVerdict(True, "supported", 0.9)])
    assert (figures["low"], figures["high"], figures["f1_false"]) == (1, 1, 0)


def test_overlap_counts_only_rows_that_both_judges_read():
    found = error_overlap({"a": {1: False, 2: False, 3: True, 4: False}, "b": {1: False, 2: True, 3: True}})
    assert found == [{"first": "a", "second": "b", "both": 1, "either": 2}]


def test_calibrating_learns_which_judge_to_trust():
    rng, examples = random.Random(0), []
    for number in range(300):
        truth = number % 2 == 0
        votes = {"good": truth == (rng.random() < 0.95), "coin": rng.random() < 0.5}
        examples.append(
            ([Judgement(j, "supports" if said else "refutes", "") for j, said in votes.items()], truth, str(number))
        )
    fit, before, after = refit(examples, [Calibration().probability(one[0]) for one in examples])
    assert fit.weights["good"] > 1.5
    assert fit.weights["coin"] < 0.4
    assert after < before


def test_the_loss_that_is_reported_is_that_of_the_calibration_that_is_returned():
    """A judge that is always wrong would be perfect with a negative weight, which is not allowed."""
    examples = [([Judgement("liar", "refutes" if n % 4 else "supports", "")], n % 4 > 0, str(n)) for n in range(200)]
    fit, _, after = refit(examples, [0.5] * 200)
    assert (fit.weights, fit.probability(examples[0][0])) == ({"liar": 0}, pytest.approx(0.75, abs=0.001))
    assert after == pytest.approx(-(0.75 * np.log(0.75) + 0.25 * np.log(0.25)), abs=0.01)
