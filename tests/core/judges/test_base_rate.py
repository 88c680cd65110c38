from dataclasses import replace

import numpy as np
import pytest

from edgeproof.core.domain.verdict import Judgement, Question, Verdict
from edgeproof.core.evaluation.metrics import calibration_error
from edgeproof.core.judges.base_rate import BaseRates


def verdict(rng, label="unverified", judge="reader"):
    return Verdict(label, rng, "Because.", "local", judgements=(Judgement(judge, "neutral", "", rng),))


def graph(rate, size=2000, judge="reader"):
    """Gives which claims are true, and the verdicts of a judge that is calibrated for even odds."""
    rng = np.random.default_rng(0)
    truth = rng.random(size) < rate
    odds = rng.normal(np.where(truth, 1, -1), 2**0.5)
    return truth, [verdict(float(p), judge=judge) for p in 1 / (1 + np.exp(-odds))]


@pytest.mark.parametrize("rate", [0.2, 0.65, 0.85])
def test_the_base_rate_is_found_without_labels_and_calibrates_the_probabilities(rate):
    truth, verdicts = graph(rate)
    rates = BaseRates().revised(verdicts)
    assert rates.estimated["reader"] == pytest.approx(rate, abs=0.04)
    before, after = (np.array([one.probability for one in found]) for found in (verdicts, map(rates.applied, verdicts)))
    assert calibration_error(truth, after) < 0.04 < calibration_error(truth, before)
    assert rates.revised(map(rates.applied, verdicts)) == rates


def test_each_judge_has_its_own_and_few_verdicts_or_a_small_change_give_none():
    verdicts = graph(0.85)[1] + graph(0.85, 100, "seldom")[1] + graph(0.52, judge="even")[1]
    assert list(BaseRates().revised(verdicts).estimated) == ["reader"]


def test_the_reason_says_so_and_another_rate_replaces_it():
    first = BaseRates({"reader": 0.8}).applied(verdict(0.5))
    assert (first.probability, first.label) == (0.8, "unverified")
    assert "base rate of 80%, estimated from this graph's verdicts without labels" in first.reason
    assert BaseRates({"reader": 0.3}).applied(first) == BaseRates({"reader": 0.3}).applied(verdict(0.5))
    assert BaseRates({"reader": 0.8}, given=0.5).applied(first) == verdict(0.5)


def test_a_probability_stays_on_its_labels_side():
    assert BaseRates(given=0.95).applied(verdict(0.3, "refuted")).probability < 0.5
    assert BaseRates(given=0.05).applied(verdict(0.7, "supported")).probability == 0.5


def test_trials_reviews_unread_claims_and_labelled_calibrations_are_left_alone():
    one, rates = verdict(0.6), BaseRates(given=0.9)
    trial = replace(one, question=Question(asked="increases"))
    for other in (trial, replace(one, method="review"), replace(one, judgements=())):
        assert rates.applied(other) == other
    assert replace(rates, calibrated=["local"]).applied(one) == one
