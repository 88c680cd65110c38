"""Made-up trials, with the figures that metafor 4.8 gives for them. Each test names the call."""

import math
import random
from dataclasses import replace

import pytest

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis import grade, sensitivity
from edgeproof.core.synthesis.estimates import Scale, estimate_on
from edgeproof.core.synthesis.pooling.pools import heterogeneity_p
from edgeproof.core.synthesis.pooling.small_studies import asymmetry, egger_p
from tests.trials import counts, judged, limits, means, pooled

RARE = [(0, 210, 2, 200), (1, 480, 3, 500), (2, 950, 4, 470), (0, 120, 1, 130), (3, 1500, 9, 1480), (1, 330, 0, 160)]
RARE += [(0, 75, 0, 80)]
TREATED = (25, 60, 140, 18, 300, 90, 45, 420, 70, 30, 200, 55)
CONTROLS = (25, 62, 137, 19, 305, 90, 44, 424, 70, 31, 198, 58)


def near(*figures):
    return pytest.approx(figures, rel=2e-4)


def effects(*pairs, measure="SMD"):
    return [StudyFacts("rct", measure=measure, estimate=value, se=variance**0.5) for value, variance in pairs]


@pytest.mark.parametrize(
    ("measure", "facts", "expected"),
    [
        ("MD", means(8, 3, 20, 11, 4, 25), (-3, 1.09)),
        ("SMD", means(8, 3, 20, 11, 4, 25), (-0.8203791, 0.0974780)),
        ("ROM", means(8, 3, 20, 11, 4, 25), (-0.3184537, 0.0123205)),
        ("RR", counts(12, 80, 25, 90), (-0.6161861, 0.0997222)),
        ("RR", counts(0, 30, 5, 45), (-2.0032411, 2.1278210)),
        ("OR", counts(12, 80, 25, 90), (-0.7790896, 0.1534238)),
        ("OR", counts(0, 30, 5, 45), (-2.1143200, 2.2392964)),
        ("RD", counts(12, 80, 25, 90), (-0.1277778, 0.0038228)),
        ("RD", counts(0, 30, 5, 45), (-5 / 45, 0.0028004)),
        ("OR", counts(12, 80, 25, 90, peto=True), (-0.7459979, 0.1378474)),
        ("OR", counts(0, 30, 5, 45, peto=True), (-1.7619048, 0.8809524)),
    ],
)
def test_each_measure_is_what_escalc_gives(measure, facts, expected):
    found = estimate_on(Scale(measure), facts, "")
    assert (found.value, found.variance) == near(*expected)


def test_few_studies_that_vary_are_what_rma_gives_with_knha():
    found = pooled(*effects((-0.2, 0.01), (-0.5, 0.04), (0.1, 0.02), (-0.9, 0.2), (-0.35, 0.03)))
    effect = found.effect
    assert (*limits(effect), effect.tau2, effect.i2) == near(-0.259715, -0.6318061, 0.1123762, 0.04446568, 61.95378)
    assert (effect.prediction_low, effect.prediction_high) == near(-0.9534167, 0.4339867)
    assert tuple(sensitivity.weights(found).values()) == near(29.03668, 18.72361, 24.53247, 6.469222, 21.23801)
    assert (heterogeneity_p([estimate for _, estimate in found.entries]),) == near(0.04135903)


def test_a_prediction_interval_is_never_narrower_than_the_confidence_interval():
    effect = pooled(*effects((-0.9, 0.02), (-0.3, 0.02), (-0.6, 0.02))).effect
    assert (effect.ci_low, effect.prediction_low, effect.prediction_high) == near(-1.3452, -1.9606, 0.7606)


@pytest.mark.parametrize(
    ("measure", "expected", "weights", "first_left_out"),
    [
        ("RR", (0.2935785, 0.1205079, 0.7152088), (10.06274, 14.43401, 26.2873, 4.715111, 44.50084, 0), 0.3264259),
        ("OR", (0.2923442, 0.1203567, 0.7100986), (10.08032, 14.42911, 26.27779, 4.723349, 44.48943, 0), 0.3251171),
    ],
)
def test_rare_events_are_what_rma_mh_gives(measure, expected, weights, first_left_out):
    found = pooled(*(counts(*cells, measure=measure) for cells in RARE))
    assert (found.effect.method, limits(found.effect), found.effect.i2) == ("Mantel-Haenszel", near(*expected), 0)
    assert tuple(sensitivity.weights(found).values()) == near(*weights)
    assert (sensitivity.without_each(found)["s0"].estimate,) == near(first_left_out)
    assert (found.effect.tau2, found.effect.prediction_low) == (None, None)


def test_a_rare_risk_difference_is_what_rma_gives_with_mantel_and_haenszels_weights():
    effect = pooled(*(counts(*cells, measure="RD") for cells in RARE)).effect
    assert (limits(effect), effect.studies) == (near(-0.00445121, -0.00784485, -0.00105757), 7)


def test_petos_method_is_what_rma_peto_gives():
    effect = pooled(*(counts(*cells, measure="OR", peto=True) for cells in RARE)).effect
    assert (effect.method, limits(effect)) == ("Peto", near(0.3180223, 0.1454508, 0.6953431))


def test_events_on_one_side_only_do_not_point_to_the_other():
    """`rma.mh` gives no ratio for these counts, and these figures for them with each arm's share added."""
    found = pooled(*[counts(1, 400, 0, 100)] * 12)
    assert (limits(found.effect), found.conclusion) == (near(2.25, 0.5938306, 8.525159), "inconclusive")
    assert found.effect.method.startswith("Mantel-Haenszel, corrected")


def test_trials_with_no_events_make_up_no_risk_difference():
    rows = [counts(0, 20, 0, 100, measure="RD")] * 15
    assert (pooled(*rows).effect.estimate, judged(*rows, predicate="increases").label) == (0, "refuted")


@pytest.mark.parametrize(
    ("tables", "method"),
    [
        ([(0, 20, 3, 20), (2, 20, 4, 20)], "Mantel"),
        ([(0, 20, 3, 20), (2, 20, 4, 20), (1, 20, 2, 20)], "REML"),
        ([(0, 900, 3, 900), (6, 900, 9, 900), (7, 900, 9, 900)], "Mantel"),
        ([(4, 900, 6, 900), (6, 900, 9, 900)], "Mantel"),
        ([(5, 900, 6, 900), (6, 900, 9, 900)], "REML"),
        ([(4, 600, 6, 600), (6, 600, 9, 600)], "REML"),
        ([(0, 900, 3, 900), (20, 90000, 90, 90000), (90, 90000, 90, 90000)], "REML"),
    ],
)
def test_mantel_and_haenszel_pool_only_sparse_events_of_trials_that_agree(tables, method):
    assert pooled(*(counts(*cells) for cells in tables)).effect.method.startswith(method)


@pytest.mark.parametrize("facts", [{}, {"measure": "OR", "peto": True}])
@pytest.mark.parametrize("control", [0, 1])
def test_leaving_one_out_of_many_rare_trials_is_pooling_the_rest(facts, control):
    rows = [counts(n % 3 + 1 - control, 300 + n, control * (1 + n % 2), 200, **facts) for n in range(60)]
    assert limits(sensitivity.without_each(pooled(*rows))["s0"]) == near(*limits(pooled(*rows[1:]).effect))


def test_counts_get_harbords_test():
    """`regtest` with `model="lm"`, on the scores over their variances and on the log odds ratios."""
    events = (3, 8, 15, 2, 30, 12, 6, 45, 9, 4, 21, 7), (9, 20, 44, 8, 85, 31, 17, 130, 19, 13, 66, 15)
    tables = zip(events[0], TREATED, events[1], CONTROLS, strict=True)
    found = pooled(*(counts(*cells, measure="OR") for cells in tables))
    assert (asymmetry(found).p_value, egger_p([one for _, one in found.entries])) == near(0.8480601, 0.9930976)
    assert "Harbord's test, p = 0.85" in grade.publication_bias(found)[1]


def test_standardised_differences_are_tested_against_their_size():
    differences = (-9, -6, -7, -12, -5, -8, -10, -4, -6, -11, -7, -8)
    rows = [means(d, 8, n, 0, 9, m, measure="SMD") for d, n, m in zip(differences, TREATED, CONTROLS, strict=True)]
    found = pooled(*rows)
    assert (asymmetry(found).p_value, *limits(found.effect)) == near(0.0003727063, -0.8103836, -0.9530048, -0.6677624)
    assert (found.effect.prediction_low, found.effect.prediction_high) == near(-1.197307, -0.42346)
    assert asymmetry(pooled(*(replace(row, measure="MD") for row in rows))).test == "Egger's test"


def test_unbiased_trials_of_a_large_effect_seldom_show_publication_bias():
    rng = random.Random(0)

    def drawn():
        size, odds = rng.randint(15, 200), math.exp(rng.uniform(-1.4, 0))
        events = [sum(rng.random() < o / (1 + o) for _ in range(size)) for o in (odds / 4, odds)]
        return counts(events[0], size, events[1], size, measure="OR")

    ratings = [grade.publication_bias(pooled(*(drawn() for _ in range(20))))[0] for _ in range(40)]
    assert ratings.count("serious") <= 8
