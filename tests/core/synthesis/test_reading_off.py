"""From a study's reported figures to its effect, and from an effect to its label and probability."""

import math
from dataclasses import replace
from statistics import NormalDist

import pytest

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Question
from edgeproof.core.synthesis.directions import Bounds
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.synthesis.estimates import Scale, Z, estimate_on, own_scale
from edgeproof.core.synthesis.label import label_of
from edgeproof.core.synthesis.pooling.scales import best_scale
from edgeproof.core.synthesis.reading_off import trivial_band
from edgeproof.core.synthesis.selection.independence import kind_of
from edgeproof.core.synthesis.synthesis import synthesise
from tests.trials import counts, difference, limits, means, pooled, read, trial, weighed

DOWN, UP, NONE = "decreases", "increases", "has_no_effect_on"
ASKED = (DOWN, UP, NONE, "affects")


def given(estimate, se, size=400, measure="SMD", **facts):
    return trial(estimate, None, None, size, measure, se=se, **facts)


def sure(name, facts):
    return read(name, None, facts=facts, confirmed=True)


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        (trial(None, 1, 5, measure="MD"), (3, 2 / Z)),
        (trial(None, 0.25, 1), (math.log(0.5), math.log(2) / Z)),
        (trial(0.1, 0, 0.8), (math.log(0.1), math.log(8) / Z)),
        (trial(0, 0, 0.8), None),
        (trial(0.8, 0, 0.8), None),
        (trial(None, 0, 0.8), None),
        (trial(0.5, 0.5, 0.5), None),
        (trial(0.5, 0.2, None), None),
        (trial(0.5, None, 0.9), None),
        (given(1, 1e-13), None),
        (given(1, 1e13), None),
        (given(-0.5, 0.2, measure="RD", unit="%"), (-0.005, 0.002)),
        (given(-0.5, 0.2, measure="RD", unit="Percentage points"), (-0.005, 0.002)),
        (given(-1.5, 0.2, measure="RD"), (-0.015, 0.002)),
        (given(-1, 0.2, measure="RD"), (-1, 0.2)),
        (replace(means(1, 3, 9, 2, 3, 9), se=9.0), (-1, 2**0.5)),
        (StudyFacts(measure="MD", intervention_mean=1, p_value=0.05), None),
        (StudyFacts(measure="SMD", intervention_mean=1, comparator_mean=2, p_value=0.05), None),
    ],
)
def test_a_reported_effect_gets_the_error_that_its_figures_allow(facts, expected):
    found = estimate_on(own_scale(facts), facts, "")
    assert (found and (found.value, found.variance**0.5)) == (expected and pytest.approx(expected))


def test_only_a_mean_difference_has_a_unit_and_it_converts_either_way():
    assert own_scale(trial(0.5, 0.3, 0.8, unit="%")) == Scale("RR")
    assert estimate_on(Scale("MD", "g"), difference(2, 1, "kg"), "").value == pytest.approx(2000)
    assert estimate_on(Scale("MD", "g"), trial(2, None, None, measure="MD", unit="kg"), "") is None


def test_one_study_is_shown_as_it_reports_itself():
    effect = pooled(trial(0.1, 0.01, 0.3, studies=2, i2=40.0)).effect
    assert (limits(effect), effect.studies, effect.i2, effect.method) == ((0.1, 0.01, 0.3), 2, 40, "as reported")
    assert pooled(trial(0.1, 0.01, 0.3)).effect.method == "one study"
    assert limits(own_effect(replace(given(2, 1 / Z), ci_high=9.0), "")) == pytest.approx((2, 1, 3))
    unsized = StudyFacts(intervention_mean=1, comparator_mean=3)
    assert [own_effect(f, "").estimate for f in (unsized, replace(unsized, comparator_mean=1))] == [-2, 0]
    assert own_effect(trial(0, None, None), "").estimate == 0


def test_a_pool_counts_a_meta_analysis_as_its_trials_and_has_a_size_only_if_each_has():
    effect = pooled(trial(0.7, 0.6, 0.82, studies=4), trial(0.7, 0.6, 0.82, None)).effect
    assert (effect.studies, effect.participants) == (5, None)


@pytest.mark.parametrize(
    ("facts", "conclusion"),
    [
        (trial(0.3, 0.01, 0.99), DOWN),
        (trial(0.9, 0.81, 1), "trivial"),
        (trial(1.1, 1, 1.2), "trivial"),
        (trial(0.99, 0.5, 0.999), DOWN),
        (trial(0, -0.2, 0.2, measure="SMD"), "trivial"),
        (trial(-0.1, -0.2, 0, measure="SMD"), "trivial"),
        (trial(0.1, 0, 0.2, measure="SMD"), "trivial"),
        (trial(0, -0.001, 0.001, measure="GEN"), "inconclusive"),
        (trial(0, -0.001, 0.001, None, "MD"), "inconclusive"),
    ],
)
def test_a_reported_interval_has_the_last_word(facts, conclusion):
    assert pooled(facts).conclusion == conclusion


def test_the_band_of_a_mean_difference_is_a_fifth_of_the_spread_or_the_users_in_any_unit():
    facts = means(1, 5, 50, 2, 5, 50, unit="g")
    bands = [trivial_band(found := pooled(facts, trivial=band), found.scale) for band in ((), (("lb", 2),))]
    assert bands == pytest.approx([1, 907.18])


@pytest.mark.parametrize(
    ("rows", "probabilities"),
    [
        ([given(-1, 0.5)], (0.97725, 0.02275, 0.02275, 0.97725)),
        ([given(1, 0.1)], (0.005, 0.995, 0.005, 0.995)),
        ([given(0, 0.05)], (0.1, 0.1, 0.9, 0.1)),
        ([given(-0.9, 0.5)], (0.385, 0.1, 0.505, 0.44)),
        ([given(-0.25, 0.5)], (0.2875, 0.2125, 0.5375, 0.375)),
        ([given(-1, 0.1), given(1, 0.1)], (0.5, 0.5, 0.1, 0.9)),
    ],
)
def test_each_conclusion_gives_each_claim_its_probability(rows, probabilities):
    def found(negated):
        results = [sure(n, facts) for n, facts in enumerate(rows)]
        return [label_of(synthesise(results, Question("x", asked, negated)))[1] for asked in ASKED]

    assert found(False) == pytest.approx(probabilities, abs=1e-5)
    assert found(True) == pytest.approx([1 - one for one in probabilities], abs=1e-5)


@pytest.mark.parametrize(("readings", "sureness"), [((0.9,), 0.8), ((0.1,), 0.8), ((1.0,), 0.998), ((0.75,) * 4, 0.8)])
def test_a_probability_moves_towards_a_half_as_far_as_the_readings_are_unsure(readings, sureness):
    results = [replace(read(n, None, facts=given(-1, 0.1)), probability=p) for n, p in enumerate(readings)]
    assert label_of(weighed(*results))[1] == pytest.approx(0.5 + 0.495 * sureness)


@pytest.mark.parametrize(
    ("facts", "direction", "judge", "z"),
    [
        (StudyFacts("rct", p_value=0.1), DOWN, "judge", NormalDist().inv_cdf(0.05)),
        (StudyFacts("rct", p_value=0), UP, "judge", 2 * Z),
        (StudyFacts("rct", p_value=0.5), NONE, "judge", None),
        (StudyFacts("rct", measure="NNT", estimate=3, p_value=0.5), UP, "judge", None),
    ],
)
def test_a_p_value_is_a_statistic_only_with_a_side(facts, direction, judge, z):
    (study,) = weighed(replace(read("a", direction, facts=facts), judge=judge)).studies
    assert study.sign.z == pytest.approx(z)
    assert weighed(replace(study.attestation, judge=None)).conclusion == "no_result"


@pytest.mark.parametrize(
    ("pool", "direction", "bounds", "is_shown"),
    [
        (given(-0.9, 0.5), UP, Bounds(-1.8, True, True), True),
        (given(-0.9, 0.5), DOWN, Bounds(-1.8, False, True), True),
        (given(0.9, 0.5), DOWN, Bounds(1.8, True, True), True),
        (given(0.9, 0.5), UP, Bounds(1.8, True, False), True),
        (given(1, 0.5), DOWN, Bounds(-Z, True, True), False),
        (given(-1, 0.5), UP, Bounds(Z, True, True), False),
    ],
)
def test_many_directions_open_the_side_that_a_small_pool_ruled_out(pool, direction, bounds, is_shown):
    found = weighed(sure("a", replace(pool, participants=16)), *(read(n, direction, 900) for n in range(9)))
    assert (replace(found.bounds, z=pytest.approx(found.bounds.z)), bool(found.effect)) == (bounds, is_shown)


def test_directions_do_not_settle_a_conflict_between_numbers():
    found = weighed(sure("a", given(-1, 0.1)), sure("b", given(1, 0.1)), *(read(n, UP, 900) for n in range(9)))
    assert (found.conclusion, found.effect.estimate) == ("conflicting", 0)


@pytest.mark.parametrize(
    ("design", "finding", "kind"),
    [
        ("rct", "uncontrolled", "uncontrolled"),
        ("rct", "association", "observational"),
        (None, "association", "uncontrolled"),
        (None, "between_groups", "unknown"),
        ("observational", None, "observational"),
    ],
)
def test_a_results_kind_follows_from_its_design_and_its_finding(design, finding, kind):
    assert kind_of(read("a", DOWN, design=design, finding=finding)) == kind


def test_the_strongest_kind_is_of_those_with_a_result_or_else_of_those_that_are_studies():
    silent, page = read("a", None), read("c", None, design=None)
    found = weighed(silent, read("b", DOWN, design="animal"))
    assert (found.kind, found.studies[0].note) == ("animal", "it gives no result that can be weighed")
    assert weighed(page, read("b", None, design="animal")).kind == "animal"


def test_one_studys_outcomes_stay_apart_and_each_converts_by_its_own_name():
    grams, moles = difference(-88.57, 9, "mg/dL"), difference(-1, 0.1)
    results = [read(n, None, facts=facts, outcome="VLDL triglycerides") for n, facts in enumerate((grams, moles))]
    found = synthesise([*results, replace(results[0], outcome="VLDL size")], Question("VLDL", DOWN))
    assert (found.effect.estimate, found.studies[2].note) == (pytest.approx(-1), "it measured VLDL size")


def test_proposed_results_are_listed_with_the_likeliest_first():
    offered = [replace(read("a", DOWN), proposed=True, probability=p) for p in (0.6, 0.8)]
    assert [one.attestation.probability for one in weighed(*offered).proposed] == [0.8, 0.6]


@pytest.mark.parametrize(
    ("results", "scale"),
    [
        ([counts(1, 20, 2, 20, measure=m) for m in ("RR", "OR", "OR")], Scale("OR")),
        ([counts(1, 20, 2, 20, measure=m) for m in ("OR", "RR")], Scale("RR")),
        ([trial(0.5, 0.3, 0.8, size, measure) for size, measure in ((10, "RR"), (11, "OR"))], Scale("OR")),
        ([difference(1, 1, unit) for unit in ("mm", "points")], Scale("MD", "points")),
        ([means(1, 1, 9, 2, 1, 9, unit="mm"), difference(1, 1, "points")], Scale("MD", "points")),
        ([means(1, 1, 9, 2, 1, 9, unit="mm"), counts(1, 9, 2, 9)], Scale("RR")),
        ([difference(1, 1, f"scale {n}") for n in (*range(30), 9)], Scale("MD", "scale 9")),
        ([difference(1, 1, "mm"), difference(1, 1, "points"), given(1, 1, 10)], Scale("MD", "points")),
    ],
)
def test_the_scale_reaches_most_studies_then_is_most_reported_then_has_most_people(results, scale):
    assert best_scale(results, "") == best_scale(results[::-1], "") == scale


def test_among_more_units_than_are_tried_the_order_makes_no_difference():
    results = [difference(1, 1, f"scale {n}") for n in range(30)]
    assert best_scale(results, "") == best_scale(results[::-1], "")
