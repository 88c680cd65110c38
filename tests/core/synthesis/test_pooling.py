import math
import random
from itertools import pairwise

import pytest
from lxml import etree

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis import grade, plots, sensitivity, wording
from edgeproof.core.synthesis.estimates import EffectEstimate
from edgeproof.core.synthesis.pooling.pools import pool, without_each
from tests.trials import counts, difference, judged, means, pooled, read, trial, weighed


def test_effects_are_pooled_after_their_units_are_converted():
    found = pooled(difference(-0.3, 0.196), difference(-11.601, 7.579, "mg/dl"), difference(-5, 1, "%"), outcome="LDL")
    assert (found.effect.studies, found.effect.unit, found.effect.i2) == (2, "mmol/L", 0)
    assert (found.effect.estimate, found.effect.ci_high) == pytest.approx((-0.3, -0.3 + 0.196 / 2**0.5), abs=1e-3)
    assert pooled(*[difference(-10, 5, "mg/dL")] * 2, outcome="LDL").effect.unit == "mg/dL"


def test_studies_that_differ_widen_the_interval():
    # Q = 8 on one degree of freedom, so I² = 7/8 and the variance between studies is 0.07.
    effect = pooled(difference(-0.1, 0.196), difference(-0.5, 0.196)).effect
    assert (effect.i2, effect.tau2, effect.ci_high) == pytest.approx((87.5, 0.07, -0.3 + 1.96 * 0.2), abs=1e-3)


def test_a_few_studies_that_vary_get_the_hartung_knapp_interval():
    # With equal variances it is the t interval of the three effects, whose standard deviation is 1.
    effect = pooled(*(difference(value, 0.196) for value in (-2, -3, -4))).effect
    assert (effect.method, effect.ci_high) == ("REML, Hartung-Knapp", pytest.approx(-3 + 4.3027 / 3**0.5, abs=1e-3))
    assert pooled(*[difference(-3, 0.196)] * 3).effect.method == "REML, Wald"


def test_the_variance_between_studies_does_not_depend_on_the_unit():
    values = [(-0.2, 0.01), (-0.5, 0.04), (0.1, 0.02), (-0.9, 0.2)]
    large, tiny = (pool([EffectEstimate(*pair).times(factor) for pair in values]) for factor in (1e6, 1e-6))
    assert large.i2 == pytest.approx(tiny.i2, abs=0.1) != 0


def test_a_zero_cell_gets_a_half_and_a_trial_with_no_events_is_not_pooled():
    found = pooled(counts(0, 50, 4, 50), counts(0, 900, 0, 900))
    assert (found.effect.estimate, found.effect.studies) == (pytest.approx(0.5 / 4.5), 1)
    assert (found.studies[1].note, found.conclusion) == (
        "not estimable: nobody in either arm had the event",
        "inconclusive",
    )
    assert judged(counts(0, 5000, 0, 5000)).label == "unverified"


def test_measures_are_converted_only_where_the_arms_allow():
    found = pooled(trial(0.5, 0.3, 0.83, measure="OR"), counts(10, 100, 20, 100), trial(0.5, 0.3, 0.83, measure="HR"))
    assert (found.effect.measure, [one.role for one in found.studies]) == ("OR", ["pooled", "pooled", "direction"])
    scales = pooled(means(8, 4, 50, 10, 4, 50, unit="points"), means(40, 20, 50, 50, 20, 50, unit="mm"))
    assert (scales.effect.measure, scales.effect.estimate) == ("SMD", pytest.approx(-0.496, abs=1e-3))


def test_an_interval_comes_from_a_standard_error_or_an_exact_p_value():
    for given in ({"se": math.log(2) / 1.96}, {"p_value": 0.05}):
        effect = pooled(StudyFacts("rct", measure="RR", estimate=0.5, **given)).effect
        assert (effect.ci_low, effect.ci_high) == pytest.approx((0.25, 1), abs=1e-3)


def test_arms_that_share_a_control_are_combined():
    found = pooled(("a", counts(10, 100, 30, 100, participants=200)), ("a", counts(20, 100, 30, 100, participants=200)))
    assert (found.participants, found.effect) == (300, pooled(counts(30, 200, 30, 100)).effect)
    (doses,) = pooled(("a", means(1, 1, 10, 5, 1, 10)), ("a", means(3, 1, 10, 5, 1, 10))).studies
    assert (doses.facts.intervention_mean, doses.facts.intervention_sd) == (2, pytest.approx((38 / 19) ** 0.5))


def test_the_people_of_a_crossover_trial_count_once():
    assert pooled(means(1, 1, 20, 2, 1, 20, crossover=True)).participants == 20
    assert pooled(means(1, 1, 20, 2, 1, 20, participants=20)).participants == 20


def test_a_crossover_trials_paired_test_outranks_its_arms_spread():
    paired, apart = (judged(means(1.8, 0.5, 17, 2, 0.5, 17, p_value=0.03, crossover=c)).label for c in (True, None))
    assert (paired, apart) == ("supported", "unverified")


def test_a_meta_analysis_stands_for_its_trials_unless_only_they_give_numbers():
    own = [read(name, None, facts=trial(0.7, 0.5, 0.98)) for name in "ab"]
    review = read("m", None, facts=trial(0.7, 0.55, 0.89, 800, design="meta_analysis", studies=2), includes=("a", "b"))
    assert [one.counted_in for one in weighed(review, *own).studies] == ["m", "m", None]
    wordy = read("m", "decreases", 800, "meta_analysis", includes=("a", "b"))
    assert (weighed(wordy, *own).effect.studies, weighed(wordy, *own).participants) == (2, 800)


def test_leaving_one_out_of_many_is_close_to_pooling_the_rest():
    rng = random.Random(0)
    estimates = [EffectEstimate(rng.gauss(-0.3, 0.3), rng.uniform(0.01, 0.1)) for _ in range(80)]
    quick, exact = without_each(estimates, pool(estimates))[7], pool(estimates[:7] + estimates[8:])
    assert quick.interval == pytest.approx(exact.interval, abs=2e-3)
    assert sensitivity.without_each(pooled(trial(0.5, 0.4, 0.62), trial(0.9, 0.8, 1.01)))[
        "s0"
    ].estimate == pytest.approx(0.9)


def test_subgroups_are_pooled_apart_and_compared():
    found = pooled(*[difference(-1, 0.2, dose="High")] * 2, *[difference(0, 0.2, dose="low")] * 2, difference(5, 1))
    groups, p = sensitivity.subgroups(found, "dose")
    assert [(one.name, round(one.effect.estimate)) for one in groups] == [("high", -1), ("low", 0), ("not known", 5)]
    assert p < 1e-10


def ratings(*trials):
    return {domain.name: domain.rating for domain in grade.rate(pooled(*trials))}


def test_a_domain_that_nothing_tells_of_is_not_assessed():
    assert list(ratings(trial(0.7, 0.6, 0.82, None)).values()) == ["not assessed"] * 5


def test_each_domain_is_rated_from_the_studies():
    assert [ratings(trial(0.7, 0.6, 0.82, risk_of_bias=r))["risk_of_bias"] for r in ("low", "high")] == [
        "not serious",
        "very serious",
    ]
    assert ratings(trial(0.4, 0.35, 0.46), trial(0.8, 0.7, 0.91))["inconsistency"] == "serious"
    assert ratings(trial(0.7, 0.6, 0.82, design="animal"))["indirectness"] == "very serious"
    assert [ratings(counts(n, 10 * n, 2 * n, 10 * n))["imprecision"] for n in (30, 300)] == ["serious", "not serious"]
    skewed = [difference(-0.1 - n / 10 + n % 2 / 50, 0.1 + n / 10) for n in range(10)]
    assert [ratings(*skewed[:count])["publication_bias"] for count in (9, 10)] == ["not assessed", "serious"]


def test_the_absolute_effect_follows_from_the_controls_risk():
    found = pooled(counts(10, 100, 20, 100, measure="OR"))
    assert (found.control_risk, wording.risk_with_intervention(found.effect, 0.2)[0]) == pytest.approx((0.2, 0.1))


def test_a_forest_plot_names_its_studies_and_has_a_funnel_beside_it():
    found = pooled(("123", trial(0.5, 0.3, 0.83, author="Ash", year=2001)), ("TWO", trial(0.7, 0.5, 0.98, 1200)))
    drawn = plots.forest("$title$", found, "svg").decode()
    assert [
        text for text in ("Ash 2001", "TWO", "1,200", "Weight", "Pooled (REML", "Funnel") if text not in drawn
    ] == []


@pytest.mark.parametrize(
    ("effect", "written"),
    [
        (("MD", -5.6, -11.175, -0.0245), "MD -5.60 (-11.18 to -0.02)"),
        (("MD", -5.6, -11.2, 0), "MD -6 (-11 to 0)"),
        (("RR", 0.8, 0.64, 0.997), "RR 0.800 (0.640 to 0.997)"),
        (("RR", 0.8, 0.64, 0.99), "RR 0.80 (0.64 to 0.99)"),
    ],
)
def test_an_interval_is_not_rounded_onto_no_effect(effect, written):
    assert wording.figures(PooledEffect(*effect)) == written


@pytest.mark.parametrize(
    "studies",
    [
        (counts(1, 15, 0, 15), counts(3, 20, 1, 20), counts(0, 30, 9, 30)),
        (counts(40, 100, 12, 100), counts(10, 100, 45, 100), counts(30, 100, 31, 100)),
        (means(11, 7, 9, 15, 7, 9), means(9, 12, 9, 15, 12, 9), means(1, 1, 90, 1.2, 1, 90)),
        (means(90_000, 70_000, 9, 150_000, 70_000, 9), means(9000, 9000, 9, 15_000, 9000, 9)),
    ],
)
def test_the_marks_on_a_forest_plots_axis_do_not_overlap(studies):
    drawn = plots.forest("t", pooled(*studies), "svg", with_funnel=False)
    ticks = etree.fromstring(drawn).xpath("//*[starts-with(@id, 'xtick')]//*[local-name() = 'text']")
    marks = [(float(one.get("x")), len(one.text)) for one in ticks]
    assert len(marks) > 1
    assert all(b - a > 5.7 * (left + right) / 2 for (a, left), (b, right) in pairwise(marks))  # Points to a digit.
