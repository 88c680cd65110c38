import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.judges.conclusion import negated
from edgeproof.core.synthesis import wording
from edgeproof.core.synthesis.label import label_of
from edgeproof.core.synthesis.sensitivity import StudyFilter
from edgeproof.core.synthesis.synthesis import synthesis_of
from tests.trials import counts, judged, read, trial, weighed

PREDICATES = ("decreases", "increases", "has_no_effect_on")


def labels(*trials, **options):
    return [judged(*trials, predicate=predicate, **options).label for predicate in PREDICATES]


def test_ten_trials_that_each_just_miss_significance_settle_it():
    verdict = judged(*[trial(0.7, 0.47, 1.04)] * 10)
    assert (verdict.label, verdict.probability > 0.9) == ("supported", True)
    assert "RR 0.70 (0.62 to 0.79)" in verdict.reason
    assert {(one.stance, one.inconclusive) for one in verdict.attestations} == {("neutral", True)}


def test_one_small_trial_that_agrees_is_no_conflict():
    assert labels(*[trial(0.7, 0.6, 0.82, 4000)] * 10, trial(0.7, 0.2, 2.45, 20)) == ["supported", "refuted", "refuted"]


def test_one_small_trial_that_finds_nothing_is_inconclusive():
    assert labels(trial(0.9, 0.3, 2.7, 17)) == ["unverified", "unverified", "unverified"]
    assert judged(trial(0.9, 0.3, 2.7, 17)).reason.startswith("Inconclusive")
    assert judged(trial(0.9, 0.3, 2.7, 17), predicate="has_no_effect_on").reason.startswith("Inconclusive")
    assert label_of(weighed(read("a", "has_no_effect_on", 17)))[0] == "unverified"


@pytest.mark.parametrize("measure", ["aOR", "adjusted HR", "Cox Proportional Hazard"])
def test_an_adjusted_ratio_is_a_ratio(measure):
    assert labels(trial(0.7, 0.6, 0.82, measure=measure)) == ["supported", "refuted", "refuted"]


def test_a_measure_that_is_not_known_gives_no_direction():
    verdict = judged(trial(0.7, 0.6, 0.82, measure="lift"))
    assert (verdict.label, "'lift' is not known" in verdict.reason) == ("unverified", True)


@pytest.mark.parametrize("facts", [trial(1.5, 0.7, 0.9), trial(-0.8, -0.9, -0.7), trial(0.7, 0.6, 0.8, 0)])
def test_a_stored_row_with_an_impossible_number_is_left_out_with_its_reason(facts):
    alone, beside = judged(facts), judged(facts, trial(0.5, 0.4, 0.62))
    assert (alone.label, synthesis_of(alone).describes_studies) == ("unverified", False)
    assert facts.impossibility in alone.reason
    assert (synthesis_of(beside).effect.estimate, facts.impossibility in beside.reason) == (0.5, True)


def test_an_interval_within_the_trivial_band_refutes_both_directions_and_the_band_is_a_setting():
    assert labels(trial(1, 0.9, 1.11)) == ["refuted", "refuted", "supported"]
    assert labels(trial(1, 0.9, 1.11), trivial=(("RR", 1.05),)) == ["unverified", "unverified", "unverified"]
    assert labels(trial(0.7, 0.47, 1.04)) == ["unverified", "refuted", "unverified"]


def test_the_band_for_a_mean_difference_comes_from_the_spread_or_from_its_unit():
    small, large = (trial(0, -0.1, 0.1, size, "MD", unit="mmol/L") for size in (100, 1000))
    assert [judged(facts).label for facts in (small, large)] == ["unverified", "refuted"]
    assert judged(small, outcome="LDL", trivial=(("mg/dL", 5),)).label == "refuted"


def test_precise_trials_on_both_sides_conflict():
    assert labels(trial(0.6, 0.5, 0.72), trial(1.6, 1.33, 1.92)) == ["conflicting", "conflicting", "refuted"]


def test_two_stray_results_among_sixty_are_chance():
    strays = [trial(0.8, 0.65, 0.98), trial(1.25, 1.02, 1.53)]
    assert (
        judged(*strays, *[trial(ratio, ratio / 1.23, ratio * 1.23) for ratio in (0.95, 1.05)] * 29).label == "refuted"
    )


def test_weaker_kinds_of_study_are_listed_and_veto_nothing():
    others = [trial(2, 1.8, 2.2, 9000, design=design) for design in ("observational", "animal")]
    verdict = judged(trial(0.7, 0.6, 0.82), *others, trial(2, 1.8, 2.2, population="obese Zucker rats"))
    synthesis = synthesis_of(verdict)
    assert (verdict.label, synthesis.effect.estimate, synthesis.participants) == ("supported", 0.7, 400)
    assert [one.role for one in synthesis.studies] == ["pooled", "left out", "left out", "left out"]


def test_results_with_only_a_direction_count_by_their_size():
    def conclusion(*results):
        return weighed(*(read(n, *result) for n, result in enumerate(results))).conclusion

    assert conclusion(("decreases", 2000), *[("has_no_effect_on", 20)] * 3) == "decreases"
    assert conclusion(("decreases", 20), ("has_no_effect_on", 5000)) == "inconclusive"
    assert [conclusion(("decreases", size), ("has_no_effect_on", 100)) for size in (100, 101)] == [
        "inconclusive",
        "decreases",
    ]
    assert conclusion(("decreases", 500), ("increases", 500)) == "conflicting"
    assert {conclusion(("has_no_effect_on", size)) for size in (17, 5000, None)} == {"inconclusive"}


def test_p_values_that_each_miss_significance_add_up():
    assert judged(*[StudyFacts("rct", 100, p_value=0.1)] * 4).label == "supported"
    assert judged(StudyFacts("rct", 100, p_value=0.1)).label == "unverified"


def test_no_significant_difference_in_words_shows_nothing_but_makes_no_effect_the_likeliest_answer():
    found = [label_of(weighed(read("a", "has_no_effect_on", 9000), asked=asked)) for asked in PREDICATES]
    assert [label for label, _ in found] == ["unverified"] * 3
    assert found[2][1] > 0.5 > max(found[0][1], found[1][1])


def test_results_without_numbers_cannot_make_significant_what_the_pool_leaves_open():
    small = read("small", None, facts=trial(0.9, 0.3, 2.7, 17))
    synthesis = weighed(small, *(read(n, "decreases", 800) for n in range(3)))
    assert (synthesis.conclusion, synthesis.effect.estimate) == ("inconclusive", 0.9)
    assert "The effect is that of 1 of 4 studies (17 participants). Not pooled: 0, 1, 2." in wording.reason(synthesis)


@pytest.mark.parametrize("pooled", [trial(0.7, 0.5, 0.98, 100), trial(1, 0.9, 1.11, 100)])
def test_results_without_numbers_put_a_pool_in_doubt_but_do_not_outvote_it(pooled):
    synthesis = weighed(read("a", None, facts=pooled), *(read(n, "increases", 800) for n in range(6)))
    assert (synthesis.conclusion, label_of(synthesis)[0]) == ("inconclusive", "unverified")


def test_a_proposed_result_is_listed_and_counts_for_nothing():
    offered = read("b", "increases", facts=trial(2, 1.8, 2.2), proposed=True)
    synthesis = weighed(read("a", None, facts=trial(0.7, 0.6, 0.82)), offered)
    assert (synthesis.effect.estimate, synthesis.study_count, weighed(offered).conclusion) == (0.7, 1, "no_result")
    assert "Only proposed, and not counted until a person confirms it: b." in wording.reason(synthesis)


def test_only_a_row_of_numbers_is_confirmed_without_being_marked():
    assert (judged(trial(0.7, 0.6, 0.82)).attestations[0].confirmed, read("a", "decreases").confirmed) == (True, False)


def test_different_outcomes_are_listed_apart_and_do_not_conflict():
    peak, fasting = (
        read("a", "decreases", 50, outcome="peak glucose"),
        read("b", "increases", 50, outcome="fasting glucose"),
    )
    both = weighed(peak, fasting)
    assert label_of(both)[0] == "unverified"
    assert "an increase in fasting glucose; a decrease in peak glucose" in wording.reason(both)
    assert weighed(fasting, read("c", "decreases", 50)).conclusion == "decreases"


def test_a_filter_judges_by_the_same_rule_and_keeps_a_negation():
    verdict = judged(trial(0.5, 0.4, 0.62, 4000, year=1990), trial(0.5, 0.2, 1.3, 40, year=2020))
    assert [StudyFilter(since=year).applied(verdict).label for year in (1980, 2000)] == ["supported", "unverified"]
    assert StudyFilter(until=2000).applied(negated(verdict)).label == "refuted"


@st.composite
def trials(draw):
    if draw(st.booleans()):
        sizes = [draw(st.integers(5, 3000)) for _ in "ab"]
        return counts(draw(st.integers(0, sizes[0])), sizes[0], draw(st.integers(0, sizes[1])), sizes[1])
    middle, below, above = draw(st.floats(-1.5, 1.5)), draw(st.floats(0.01, 2)), draw(st.floats(0.01, 2))
    measure, size = draw(st.sampled_from(["RR", "RR", "OR"])), draw(st.none() | st.integers(10, 9000))
    return trial(*map(math.exp, (middle, middle - below, middle + above)), size, measure)


@given(st.lists(trials(), min_size=1, max_size=12), st.randoms())
def test_the_label_never_disagrees_with_the_pooled_interval_in_any_order(facts, rng):
    named = list(enumerate(facts))
    verdict, shuffled = (
        judged(*((f"s{n}", one) for n, one in order)) for order in (named, rng.sample(named * 2, 2 * len(named)))
    )
    effect = synthesis_of(verdict).effect
    assert (verdict.label, verdict.probability, effect) == (
        shuffled.label,
        shuffled.probability,
        synthesis_of(shuffled).effect,
    )
    if effect and effect.ci_low is not None:
        assert (verdict.label == "supported") == (effect.ci_high < 1) == (verdict.probability > 0.5)
        assert verdict.label == "conflicting" or (verdict.label == "refuted") == (
            effect.ci_high >= 1 and effect.ci_low >= 0.8
        )
        assert verdict.label != "conflicting" or effect.ci_low <= 1 <= effect.ci_high
