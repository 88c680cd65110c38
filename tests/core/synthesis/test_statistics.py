"""The statistics, against their definitions and published tables, and at their edges."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize
from scipy.special import ndtr

from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.synthesis import sensitivity
from edgeproof.core.synthesis.directions import Sign, direction_of, weigh, weigh_alone
from edgeproof.core.synthesis.estimates import Cells, EffectEstimate, Scale, Z, estimate_on, inflation
from edgeproof.core.synthesis.pooling import methods, pools, rare
from edgeproof.core.synthesis.pooling.small_studies import asymmetry, egger_p
from edgeproof.core.synthesis.selection.clusters import design_effect
from edgeproof.core.synthesis.units import common_unit
from tests.trials import counts, difference, limits, means, pooled, read, trial, weighed

DOWN, UP, NONE = "decreases", "increases", "has_no_effect_on"


@pytest.mark.parametrize(
    "signs",
    [
        [Sign(DOWN, 80), Sign(NONE, 200)],
        [Sign(UP, 50), Sign(UP, None), Sign(NONE, 30), Sign(NONE, 12)],
        [Sign(UP, 400), Sign(DOWN, 60)],
        [Sign(NONE, 90, -1.5), Sign(DOWN, 40), Sign(NONE, 40), Sign(NONE, 50, 0.0)],
        [Sign(DOWN, 1), Sign(DOWN, 2)],
        [Sign(UP, 900), *[Sign(NONE, 20)] * 30],
    ],
)
def test_directions_are_weighed_by_their_likelihood_ratio(signs):
    effects = np.linspace(-5, 5, 20001)
    likelihood = np.ones_like(effects)
    for sign in signs:
        expected = effects * math.sqrt(sign.size or 100) / 2
        sides = {UP: ndtr(expected - Z), DOWN: ndtr(-expected - Z)}
        sides[NONE] = 1 - sides[UP] - sides[DOWN]
        likelihood *= sides[sign.direction] if sign.z is None else np.exp(-((sign.z - expected) ** 2) / 2)
    z = math.copysign(math.sqrt(2 * math.log(likelihood.max() / likelihood[10000])), effects[likelihood.argmax()])
    assert weigh(signs) == pytest.approx(z, abs=1e-3)


def test_a_minority_is_held_at_the_edge_of_significance_and_nothing_found_weighs_nothing():
    assert [weigh_alone([Sign(side, 100), Sign(NONE, 100)]) for side in (DOWN, UP)] == [-Z, Z]
    assert (weigh([Sign(NONE, 100)] * 3), direction_of(Z), direction_of(-Z)) == (0, NONE, NONE)
    assert weigh_alone([Sign(NONE, 100, 0.25)] * 64) == pytest.approx(2)


@pytest.mark.parametrize(("studies", "critical"), [(3, 4.23), (4, 5.43), (5, 6.50), (10, 10.99)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_conflict_starts_at_gail_and_simons_critical_values(studies, critical, side):
    def conflict(smaller):
        minority = [-2.0, -math.sqrt(smaller - 4)]
        return pools.differ_in_sign([side * z for z in (*minority, *[9.0] * (studies - 2))])

    assert (conflict(critical - 0.02), conflict(critical + 0.02)) == (False, True)


def test_a_conflict_needs_a_significant_study_on_each_side():
    lists = ([], [9, *[-1.95] * 5], [-9, *[1.95] * 5], [9, *[-Z] * 5], [-9, *[Z] * 5], [9, -1.97])
    assert list(map(pools.differ_in_sign, lists)) == [False] * 5 + [True]


@pytest.mark.parametrize("seed", range(12))
def test_the_variance_between_studies_maximises_the_restricted_likelihood(seed):
    rng = random.Random(seed)
    variances = np.array([math.exp(rng.uniform(-6, 1)) for _ in range(rng.randint(2, 9))])
    values = np.array([rng.gauss(3, math.sqrt(variance + seed % 3 / 20)) for variance in variances])

    def deviance(tau2):
        weights = 1 / (variances + tau2)
        return np.log(weights.sum()) - np.log(weights).sum() + weights @ (values - np.average(values, 0, weights)) ** 2

    best = optimize.minimize_scalar(deviance, bounds=(0, 5), options={"xatol": 1e-9}).x
    assert pools.pool(list(map(EffectEstimate, values, variances))).tau2 == pytest.approx(best, abs=3e-5)


def test_a_local_maximum_that_is_worse_than_no_variance_is_not_taken():
    """The restricted likelihood of these has a second, lower peak near 1.4."""
    pairs = [(5.0, 0.001), (5.0, 0.001), (5.0, 0.001), (7.9, 0.5)]
    assert pools.pool([EffectEstimate(*pair) for pair in pairs]).tau2 == 0


def test_one_study_with_all_the_weight_leaves_no_variance_to_estimate():
    found = pools.pool([EffectEstimate(1, 1e-20), EffectEstimate(1.1, 1e3)])
    assert (found.mean.value, found.tau2, found.i2) == (pytest.approx(1), 0, 0)


def test_a_common_effects_i2_is_taken_about_that_effect():
    estimates = [EffectEstimate(value, 1) for value in (0, 2, 4)]
    assert pools.common(estimates, "Peto").i2 == pytest.approx(75)
    assert pools.fixed(EffectEstimate(0, 1), estimates, [1, 1, 1], "").i2 == pytest.approx(90)


def test_leaving_one_out_in_linear_time_is_exact_for_a_common_effect():
    estimates = [EffectEstimate(value, 1) for value in (0, 3, 9)]
    rest = pools.without_each(estimates, pools.common(estimates, "Peto"))
    assert [(one.mean, one.studies) for one in rest] == [(EffectEstimate(mean, 0.5), 2) for mean in (6, 4.5, 1.5)]
    for tables in ([Cells(1, 99, 2, 98)] * 3, [Cells(1, 99, 0, 100)] * 3):
        whole, pair = (rare.mantel_haenszel("RR", tables[:n], estimates[:n]) for n in (3, 2))
        first = rare.without_each("RR", tables, whole)[0]
        assert (first.studies, *first.interval) == pytest.approx((2, *pair.interval))
    lone = [Cells(1, 99, 2, 98), Cells(1, 99, 0, 100), Cells(1, 99, 0, 100)]
    assert rare.without_each("RR", lone, rare.mantel_haenszel("RR", lone, estimates))[0] is None


@pytest.mark.parametrize("rows", [lambda n: difference(n % 7 / 3, 0.5), lambda n: counts(n % 2, 300, 1 + n % 3, 300)])
def test_up_to_fifty_studies_are_pooled_again_in_full_without_each(rows):
    trials = list(map(rows, range(50)))
    assert sensitivity.without_each(pooled(*trials))["s0"].i2 == pytest.approx(pooled(*trials[1:]).effect.i2)


def test_a_risk_of_exactly_one_in_a_hundred_is_not_rare():
    assert [rare.are_rare([Cells(1, total - 1, 1, 99)]) for total in (100, 101)] == [False, True]


@pytest.mark.parametrize(
    ("facts", "method"),
    [
        ({"design": "observational"}, "Mantel"),
        ({"estimate": 0.2, "se": 1.0}, "Mantel"),
        ({"estimate": 0.2, "se": 1.0, "design": "observational"}, "REML"),
        ({"estimate": 0.2, "se": 1.0, "crossover": True}, "REML"),
    ],
)
def test_rare_counts_do_not_stand_in_for_an_adjusted_or_a_paired_effect(facts, method):
    assert pooled(*[counts(0, 300, 2, 300, measure="RR", **facts)] * 2).effect.method.startswith(method)


@pytest.mark.parametrize("missing", ARMS)
def test_an_arm_that_lacks_a_figure_gives_no_effect(missing):
    for whole in (counts(3, 20, 5, 20, measure="RR"), means(1, 1, 20, 2, 1, 20, measure="MD")):
        lacking = replace(whole, **{missing: None})
        assert bool(estimate_on(Scale(whole.measure), lacking, "")) == (lacking == whole)
        doses = [read("a", None, facts=replace(lacking, dose=dose)) for dose in ("1 g", "2 g")]
        assert ("arms are combined" in weighed(*doses).studies[0].note) == (lacking == whole)


def test_means_need_four_people_and_for_a_ratio_must_be_positive():
    assert [bool(estimate_on(Scale("MD"), means(1, 1, 2, 2, 1, n), "")) for n in (1, 2)] == [False, True]
    ratios = [estimate_on(Scale("ROM"), means(mean, 1, 9, 0.5, 1, 9), "") for mean in (-1, 0.25)]
    assert (ratios[0], ratios[1].value) == (None, pytest.approx(math.log(0.5)))
    assert estimate_on(Scale("RR"), means(1, 1, 9, 2, 1, 9), "") is None


def test_only_one_small_trials_difference_of_means_has_degrees_of_freedom():
    def freedom(size, measure="MD", **facts):
        return estimate_on(Scale(measure), trial(0.5, 0.2, 0.8, size, measure, **facts), "").freedom

    assert [freedom(20), freedom(2), freedom(20, "SMD"), freedom(20, studies=2), freedom(None)] == [18, 1, *[None] * 3]


def test_a_p_value_near_one_gives_no_interval():
    found = [pooled(StudyFacts("rct", measure="MD", estimate=1, p_value=p)).pool for p in (0.95, 0.96)]
    assert list(map(bool, found)) == [True, False]


def test_clusters_never_make_a_trial_more_precise():
    assert inflation(counts(30, 200, 40, 200, cluster=True, measure="RR", estimate=0.75, se=0.01)) == 1
    assert design_effect(StudyFacts(participants=10, cluster=True)) == 1


def test_eggers_test_needs_ten_studies_that_differ_in_precision():
    varied = [EffectEstimate(n % 3 * 1e-4, (1 + n) * 1e-12) for n in range(10)]
    assert (egger_p(varied[:9]), egger_p([replace(one, variance=1) for one in varied])) == (None, None)
    assert egger_p(varied) == pytest.approx(egger_p([one.times(1e9) for one in varied]))
    assert egger_p([replace(one, value=1e-6) for one in varied]) == 1


def test_the_test_for_small_studies_suits_what_all_of_them_give():
    tables = [counts(n, 20 * n, 2 * n + n % 2, 20 * n, measure="RD") for n in range(1, 11)]
    with_empty = asymmetry(pooled(*tables, counts(0, 30, 0, 30, measure="RD")))
    assert (with_empty, with_empty.test) == (asymmetry(pooled(*tables)), "Harbord's test")
    assert asymmetry(pooled(*(trial(-0.5, -0.6 - n, n - 0.4, measure="SMD") for n in range(10)))).test == "Egger's test"


def test_an_oxidised_lipoprotein_is_no_cholesterol():
    assert common_unit("mg/dL", "oxidized LDL") == common_unit("mg/dL", "glycated LDL") == ("mg/L", 10)


def test_effects_in_units_that_convert_are_the_same_whichever_is_taken():
    one, other = difference(-1, 0.5, "kg"), difference(-2000, 500, "g")
    assert limits(pooled(one, other).effect) == pytest.approx(limits(pooled(one, difference(-2, 0.5, "kg")).effect))


def test_hartung_and_knapps_interval_is_used_only_if_studies_vary_and_it_is_the_wider():
    found = pools.Pool(EffectEstimate(0, 1), 5, 0.1, hartung_knapp=(-3, 3))
    others = replace(found, tau2=0.0), replace(found, hartung_knapp=(-1, 1))
    assert [one.interval[1] for one in (found, *others)] == pytest.approx([3, Z, Z])
    assert pools.pool([EffectEstimate(0, 1)]).studies == 1


def test_mantel_and_haenszel_pool_neither_one_trial_nor_hazard_ratios():
    assert pooled(counts(1, 400, 0, 100)).pool.method is None
    assert pooled(*[counts(0, 300, 2, 300, measure="HR", estimate=0.2, se=1.0)] * 2).pool.method is None


def test_fifty_rare_trials_get_their_own_i2_without_each():
    found = pooled(*[counts(0, 300, 2, 300)] * 50)
    assert methods.leave_one_out(found.scale, found.entries, replace(found.pool, i2=55.0))[0].i2 == 0


def test_final_values_are_pooled_where_as_many_give_changes():
    final = means(8, 4, 50, 10, 4, 50, measure="SMD")
    assert [one.role for one in pooled(final, replace(final, change=True)).studies] == ["pooled", "direction"]
