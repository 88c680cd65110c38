"""Ties, thresholds that are met exactly, and figures with a part missing."""

import math
from dataclasses import replace

import numpy as np
import pytest

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis import estimates, grade, sensitivity, wording
from edgeproof.core.synthesis.directions import Sign, direction_of, weigh
from edgeproof.core.synthesis.estimates import EffectEstimate, Scale, Z, estimate_on, people_in, pooled_sd
from edgeproof.core.synthesis.pooling import methods, pools
from edgeproof.core.synthesis.pooling.scales import are_mostly_changes
from edgeproof.core.synthesis.pooling.small_studies import asymmetry
from edgeproof.core.synthesis.selection.combining import Group, may_be_same_people
from edgeproof.core.synthesis.selection.independence import one_for_each_study
from edgeproof.core.synthesis.units import days_in
from tests.trials import counts, judged, means, pooled, read, trial, weighed


def test_people_of_unknown_number_add_nothing():
    assert people_in([StudyFacts("rct", 7), StudyFacts("rct"), counts(1, 5, 2, 6)]) == 18


def test_a_statistic_exactly_at_the_threshold_is_not_significant():
    assert {direction_of(Z), direction_of(-Z)} == {"has_no_effect_on"}


def test_results_that_all_found_no_difference_lean_no_way():
    assert weigh([Sign("has_no_effect_on", 2), Sign("has_no_effect_on", 900)]) == 0


@pytest.mark.parametrize("missing", ["intervention_total", "comparator_total", "intervention_sd", "comparator_sd"])
def test_means_with_a_part_missing_give_no_effect(missing):
    facts = replace(means(5, 2, 30, 6, 2, 30), **{missing: None})
    assert (pooled_sd(facts), estimate_on(Scale("MD"), facts, "")) == (None, None)


def test_a_ratio_at_the_top_of_an_interval_from_zero_has_no_variance():
    assert estimates.as_analysed(trial(0.5, 0, 0.5)) is None


def test_people_who_all_have_one_value_may_be_the_same_people():
    assert may_be_same_people(Group(10, None, 3, 0), Group(20, None, 3, 0))


def test_a_control_of_two_keeps_its_spread_when_arms_are_combined():
    arms = [("a", means(mean, 1, 9, 5, 3, 2, dose=f"{mean} g")) for mean in (1, 2)]
    assert pooled(*arms).studies[0].facts.comparator_sd == pytest.approx(3)


def test_changes_and_final_values_that_tie_are_taken_as_final_values():
    final = means(5, 2, 30, 6, 2, 30)
    assert not are_mostly_changes([final, replace(final, change=True)], Scale("SMD"), "")


def test_a_single_result_is_kept_as_it_is():
    one = read("a", "decreases")
    assert one_for_each_study([one])[0] is one


def likelihood(values, variances, tau2):
    weights = 1 / (variances + tau2)
    mean = np.average(values, weights=weights)
    return np.log(weights).sum() - math.log(weights.sum()) - weights @ (values - mean) ** 2


@pytest.mark.parametrize("seed", range(8))
def test_no_variance_between_studies_is_likelier_than_the_one_found(seed):
    """A few precise studies beside vague ones often give the likelihood two peaks."""
    rng = np.random.default_rng(seed)
    for _ in range(12):
        variances = 10 ** rng.uniform(-4, 1, rng.integers(2, 6))
        values = rng.normal(0, 3, len(variances)) * np.sqrt(variances)
        found = pools.pool(list(map(EffectEstimate, values, variances))).tau2
        best = max(likelihood(values, variances, tau2) for tau2 in (0, *np.geomspace(1e-6, 1e3, 90)))
        assert likelihood(values, variances, found) >= best - 1e-9


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_two_studies_variance_between_them_is_exact_in_any_unit(unit):
    found = pools.pool([EffectEstimate(0, 1e-6 * unit**2), EffectEstimate(3 * unit, 2 * unit**2)])
    assert found.tau2 / unit**2 == pytest.approx((9 - 2 - 1e-6) / 2, rel=1e-11)


def test_hartung_knapp_is_not_named_where_it_changes_nothing():
    mean = EffectEstimate(0, 1)
    assert not pools.Pool(mean, 3, tau2=1, hartung_knapp=mean.interval).uses_hartung_knapp


def test_one_trial_of_rare_events_is_its_own_effect():
    assert pooled(counts(0, 900, 4, 900)).pool.method is None


def test_fifty_studies_are_still_refitted_without_each():
    trials = [trial(ratio, ratio / 1.2, ratio * 1.2) for ratio in np.geomspace(0.4, 1.4, 50).tolist()]
    assert sensitivity.without_each(pooled(*trials))["s0"].tau2 == pytest.approx(pooled(*trials[1:]).effect.tau2)


@pytest.mark.parametrize(("count", "more"), [(2, ""), (3, " Nor are 1 more.")])
def test_two_unusable_studies_are_named_and_the_rest_counted(count, more):
    told = wording.unusable(weighed(*(read(n, "decreases", facts=trial(2, 0.5, 0.9)) for n in range(count))))
    assert (told.count("Not pooled"), "Nor are" in told, told.endswith(more)) == (2, bool(more), True)


def test_shares_and_probabilities_are_rounded():
    sizes = read("a", "decreases", 100, confirmed=True), read("b", "decreases", 400)
    assert weighed(*sizes).confirmed == 0.333333
    verdict = judged(trial(0.7, 0.5, 0.98, year=2001), trial(1, 0.5, 2, year=1990))
    narrowed = sensitivity.StudyFilter(since=2000).applied(verdict)
    assert narrowed.probability == judged(trial(0.7, 0.5, 0.98)).probability


def test_unused_results_are_counted_in_the_note():
    results = [("a", trial(ratio, 0.3, 0.9)) for ratio in (0.5, 0.6, 0.7)]
    assert pooled(*results).studies[0].note == "2 more of its results may be of the same people, and are not used"


def test_the_higher_of_two_close_peaks_is_found():
    studies = map(EffectEstimate, (-4.11, 0.14, -2.59, 0.61, 0.18), (3.5208, 0.0047, 1.9256, 0.0291, 0.4248))
    assert pools.pool(list(studies)).tau2 == pytest.approx(0.8248163)  # The lower one is at 0.1985.


def test_a_peak_that_falls_on_a_round_number_is_found():
    assert pools.pool([EffectEstimate(0, 1), EffectEstimate(2, 1)]).tau2 == pytest.approx(1)


def test_an_effect_that_reaches_just_to_the_band_is_too_small_to_matter():
    facts = trial(0.1, None, None, measure="SMD", se=0.01)
    assert wording.is_slight(pooled(facts, trivial=(("SMD", pooled(facts).pool.interval[1]),)))


def test_a_time_is_rounded_so_that_two_spellings_of_it_are_equal():
    assert days_in("60 minutes") == days_in("1 hour") == 0.041667


def test_figures_at_the_ends_of_what_can_be_worked_with_give_no_effect(monkeypatch):
    assert estimate_on(Scale("ROM"), means(1e-12, 1e-12, 9, 1, 1, 9, measure="ROM"), "") is None
    assert Scale("RR").natural(9000) == math.exp(700)
    monkeypatch.setattr(estimates, "_VARIANCES", (1, 4))
    assert [estimate_on(Scale("RR"), trial(0.5, None, None, se=se), "") for se in (1, 2)] == [None, None]


def test_a_p_value_exactly_at_its_threshold_is_not_significant(monkeypatch):
    found = pooled(*(counts(n % 2, 900 + 90 * n, 2 + n % 3, 900) for n in range(10)))
    monkeypatch.setattr(grade, "SMALL_STUDY_P", asymmetry(found).p_value)
    monkeypatch.setattr(methods, "HETEROGENEITY_P", pools.heterogeneity_p([one for _, one in found.entries]))
    assert grade.publication_bias(found)[0] == "not serious"
    assert methods.pool_studies(found.scale, found.entries).method == "Mantel-Haenszel"


def test_means_that_only_an_smd_can_join_are_pooled_so():
    assert pooled(means(-5, 2, 30, -6, 2, 30), means(5, 2, 30, 6, 2, 30, measure="ROM")).scale == Scale("SMD")
