"""One trial's arms, strata, analyses and times, of which each person must count once."""

import math
from dataclasses import replace

import pytest

from edgeproof.core.domain.document import Passage
from edgeproof.core.synthesis.selection.combining import Group, may_be_same_people
from edgeproof.core.synthesis.selection.specimens import apart_by_specimen
from edgeproof.core.synthesis.units import days_in
from tests.trials import counts, difference, judged, limits, means, pooled, read, trial, weighed


def one(*results):
    """The study that some rows of one trial make."""
    (study,) = pooled(*(("a", facts) for facts in results)).studies
    return study


def arms(*results):
    facts = one(*results).facts
    return facts.intervention_events, facts.intervention_total, facts.comparator_events, facts.comparator_total


def test_a_trials_men_and_women_add_up():
    men, women = counts(10, 100, 20, 100, population="men"), counts(30, 110, 20, 105, population="Women")
    found = pooled(("a", men), ("a", women))
    assert (round(found.effect.estimate, 2), found.participants, found.conclusion) == (0.98, 415, "inconclusive")
    assert (found.studies[0].note, found.studies[0].facts.population) == ("2 strata are added up", "Women; men")


@pytest.mark.parametrize("names", [("smokers", "non-smokers"), ("HER2+", "HER2-"), ("age < 65", "age ≥ 65")])
def test_strata_with_equal_figures_add_up(names):
    assert arms(*(counts(10, 100, 20, 100, population=name) for name in names)) == (20, 200, 40, 200)


def test_one_result_under_two_descriptions_of_its_people_counts_once():
    names = ("hypertensive adults", "raised pressure")
    assert arms(*(counts(10, 100, 20, 100, population=name) for name in names)) == (10, 100, 20, 100)


@pytest.mark.parametrize("whole", [None, "All participants", "overall", "intention-to-treat", "adults"])
def test_the_whole_trial_stands_for_its_strata(whole):
    parts = counts(10, 100, 20, 100, population="young adults"), counts(30, 110, 20, 105, population="old adults")
    assert arms(*parts, counts(41, 215, 40, 206, population=whole)) == (41, 215, 40, 206)


def test_two_ways_of_dividing_one_trial_count_it_once():
    by_sex = counts(10, 100, 20, 100, population="men"), counts(30, 110, 20, 105, population="women")
    by_age = counts(15, 90, 22, 95, population="young"), counts(25, 120, 18, 110, population="old")
    assert arms(*by_sex, *by_age) == arms(*by_sex, counts(40, 210, 40, 205, population="Danes")) == (40, 210, 40, 205)


def test_populations_that_outnumber_their_trial_are_not_added():
    rows = [counts(n, 100 + n, 20, 100, population=who, participants=300) for n, who in ((9, "men"), (5, "smokers"))]
    assert (arms(*rows), one(*rows).note) == (
        (9, 109, 20, 100),
        "1 more of its results may be of the same people, and is not used",
    )
    assert arms(*(replace(row, participants=414) for row in rows)) == (14, 214, 40, 200)


def test_a_readers_strata_add_up_and_its_populations_do_not():
    parts = counts(10, 100, 20, 100, population="men"), counts(30, 110, 20, 105, population="women")
    assert weighed(*(read("a", None, facts=f, stratum=f.population) for f in parts)).participants == 415
    assert weighed(*(read("a", None, facts=f) for f in parts)).participants == 215
    whole = read("a", None, facts=counts(39, 200, 39, 200))
    assert weighed(whole, *(read("a", None, facts=f, stratum=f.population) for f in parts)).participants == 400


def test_strata_with_only_their_effects_are_weighed_by_precision():
    rows = [trial(ratio, None, None, 150, "HR", se=se, population=who) for ratio, se, who in HAZARDS]
    study = one(*rows)
    assert (study.estimate.value, study.estimate.variance) == pytest.approx((0.8 * math.log(0.5), 0.008))
    assert study.facts.size == 300


HAZARDS = ((0.5, 0.1, "men"), (1, 0.2, "women"))


def test_strata_of_a_cohort_keep_their_adjusted_effects():
    crude = counts(10, 100, 40, 100, "observational", measure="RR")
    rows = [replace(crude, estimate=ratio, se=se, population=who) for ratio, se, who in HAZARDS]
    assert one(*rows).estimate.value == pytest.approx(0.8 * math.log(0.5))


@pytest.mark.parametrize(
    "second",
    [
        counts(9, 95, 30, 100),
        counts(9, 95, 28, 96),
        counts(4, 95, 30, 100, participants=200),
        counts(4, 95, 30, 100, population="per protocol"),
        counts(10, 100, 30, 100, citation="again"),
    ],
)
def test_a_second_analysis_of_the_same_people_is_not_added(second):
    assert arms(counts(10, 100, 30, 100), second) == (10, 100, 30, 100)


def test_two_doses_with_equal_counts_are_both_counted():
    rows = [counts(10, 100, 30, 100, dose=dose) for dose in ("5 mg", "10 mg")]
    assert (arms(*rows), one(*rows).facts.dose) == ((20, 200, 30, 100), None)
    assert one(*rows).note == "2 arms are combined, against one control"
    assert arms(rows[0], replace(rows[0], dose="5mg")) == (10, 100, 30, 100)
    assert arms(*rows, counts(9, 95, 27, 93, dose="5 mg")) == (20, 200, 30, 100)


def test_arms_with_no_names_are_combined_if_they_cannot_be_the_same_people_or_the_trial_has_room():
    assert arms(counts(10, 100, 30, 100), counts(14, 98, 30, 100)) == (24, 198, 30, 100)
    assert arms(counts(10, 100, 30, 100, participants=295), counts(9, 95, 30, 100)) == (19, 195, 30, 100)
    assert arms(counts(10, 100, 30, 100, participants=294), counts(9, 95, 30, 100)) == (10, 100, 30, 100)


@pytest.mark.parametrize(
    ("controls", "facts", "expected"),
    [
        (((15, 50), (16, 50)), {}, (31, 100)),
        (((15, 50), (15, 51)), {}, (30, 101)),
        (((15, 50), (15, 50)), {"participants": 300}, (30, 100)),
        (((15, 50), (15, 50)), {"participants": 250}, (15, 50)),
        (((15, 50), (15, 51)), {"participants": 251}, (15, 51)),
        (((30, 100), (29, 98)), {}, (30, 100)),
        (((30, 100), (22, 98)), {}, (52, 198)),
    ],
)
def test_a_control_that_was_split_between_two_doses_is_whole_again(controls, facts, expected):
    rows = [counts(10 + n, 100, *control, dose=f"{n + 1} g", **facts) for n, control in enumerate(controls)]
    assert arms(*rows) == (21, 200, *expected)


def test_the_arms_of_a_crossover_trial_or_of_two_reports_are_never_added():
    assert one(*(means(n, 1, 20, 3, 1, 20, crossover=True, dose=f"{n} g") for n in (1, 2))).facts.size == 20
    reports = [replace(read(n, None, facts=counts(n, 100, 30, 100), arm=str(n)), study="a") for n in (10, 11)]
    assert weighed(*reports).participants == 200
    assert weighed(*(replace(report, source="one") for report in reports)).participants == 300
    assert weighed(*(replace(report, source="one", arm=None) for report in reports)).participants == 200


def test_the_longest_follow_up_speaks_for_a_trial():
    rows = [
        counts(3, 100, 4, 100, duration="6 weeks", dose="low"),
        counts(9, 90, 20, 91, duration="day 90", dose="low"),
        counts(7, 92, 20, 91, duration="90 days", dose="high"),
    ]
    assert arms(*rows) == (16, 182, 20, 91)


@pytest.mark.parametrize(
    ("text", "days"),
    [("36 h", 1.5), ("720 minutes", 0.5), ("4 to 12 wk", 84), ("2-year", 730.5), ("Month 12", 365.25), ("5 mg", 0)],
)
def test_a_time_is_read_in_days(text, days):
    assert days_in(text) == days


@pytest.mark.parametrize(
    ("small", "nested"),
    [
        (Group(90, 0, 0, 0), True),
        (Group(90, 10, 0, 0), True),
        (Group(90, 11, 0, 0), False),
        (Group(91, 0, 0, 0), False),
        (Group(100, 9, 0, 0), False),
    ],
)
def test_some_of_a_groups_people_have_no_more_events_and_no_more_without(small, nested):
    large = Group(100, 10, 0, 0)
    assert may_be_same_people(small, large) == may_be_same_people(large, small) == nested


def test_some_of_a_groups_people_have_no_more_than_its_spread():
    # With 20 of 30 people, 60·d² + 19·(0.9·2)² must not exceed 29·(1.1·2)², so d is at most 1.146.
    nested = [may_be_same_people(Group(30, None, 5, 2), Group(20, None, 5 + d, 2)) for d in (-1.14, 1.14, 1.15)]
    assert nested == [True, True, False]


def test_a_persons_result_outranks_a_models_and_a_combined_one_is_confirmed_only_if_all_of_it_is():
    sure = read("a", None, facts=counts(10, 90, 30, 100), confirmed=True, arm="low")
    again, other = (read("a", None, facts=counts(50, 100, 30, 100), arm=arm) for arm in ("low", "high"))
    assert (weighed(sure, again).participants, weighed(sure, again).confirmed) == (190, 1)
    assert (weighed(sure, other).participants, weighed(sure, other).confirmed) == (290, 0)
    assert weighed(read("a", "decreases", confirmed=True), again).effect is None


def test_what_was_measured_in_different_specimens_is_not_pooled():
    rows = [difference(value, 0.2, specimen=name) for value, name in ((1, "Serum"), (1, "plasma"), (-1, "stool"))]
    verdict = judged(*rows, outcome="butyrate")
    assert verdict.label == "unverified"
    assert "an increase in blood butyrate; a decrease in faecal butyrate" in verdict.reason
    assert limits(pooled(*rows[:2], difference(1, 0.2)).effect)[0] == pytest.approx(1)


def test_a_passage_tells_its_specimen():
    texts = ("Plasma butyrate rose.", "Butyrate levels in the faeces fell.", "Butyrate fell, and plasma glucose rose.")
    found = [read(n, "increases", passage=Passage("d", "k", 0, 1, text)) for n, text in enumerate(texts)]
    assert [one.outcome for one in apart_by_specimen(found, "butyrate")] == ["blood butyrate", "faecal butyrate", None]
    assert [one.outcome for one in apart_by_specimen(found[1:], "butyrate")] == [None, None]


def test_only_the_measures_that_arms_give_are_worked_out_from_combined_arms():
    hazards = [counts(n, 100, 30, 100, measure="HR", estimate=n / 30, se=0.3, dose=f"{n} g") for n in (10, 20)]
    slopes = [means(n, 1, 100, 3, 1, 100, measure="GEN", estimate=n, se=0.3, dose=f"{n} g") for n in (1, 2)]
    assert (one(*hazards).facts.size, one(*slopes).facts.size) == (200, 200)


@pytest.mark.parametrize(
    ("facts", "size"),
    [
        ({"estimate": 0.5, "se": 0.3}, 300),
        ({"cluster": True}, 300),
        ({"cluster": True, "estimate": 0.5, "se": 0.3}, 200),
    ],
)
def test_arms_are_combined_unless_their_effects_are_adjusted(facts, size):
    assert one(*(counts(n, 100, 30, 100, measure="RR", dose=f"{n} g", **facts) for n in (10, 20))).facts.size == size


def test_controls_are_parts_of_one_only_if_they_differ_and_are_small():
    def controls(*pairs):
        return one(*(counts(10, 100, *pair, dose=f"{n} g") for n, pair in enumerate(pairs)))

    assert [controls(*pairs).facts.comparator_total for pairs in SPLITS] == [50, 75, 147]
    assert controls(*SPLITS[2]).note == "2 arms are combined, as are their controls"


SPLITS = (((15, 50), (15, 50)), ((15, 75), (15, 74)), ((15, 74), (15, 73)))


def test_a_named_population_beside_an_unnamed_one_may_be_the_same_people():
    named, unnamed = counts(10, 100, 30, 100, population="adults"), counts(9, 90, 28, 95)
    assert arms(named, unnamed) == (10, 100, 30, 100)
    assert arms(named, replace(named, population="children", intervention_events=2), unnamed) == (9, 90, 28, 95)
    reports = read("a", None, facts=named, stratum="men"), read("a", None, facts=unnamed)
    assert weighed(*reports).participants == 185


def test_strata_that_are_declared_add_up_even_where_one_equals_the_others():
    tables = (counts(1, 10, 2, 10), counts(2, 20, 4, 20), counts(3, 30, 6, 30))
    assert weighed(*(read("a", None, facts=f, stratum=str(n)) for n, f in enumerate(tables))).participants == 120
    assert one(*(replace(f, population=str(n)) for n, f in enumerate(tables))).facts.population == "2"
    alike = [counts(1, 10, 2, 10, population=f"site {n}") for n in range(4)]
    assert one(*alike).facts.size == 80


def test_strata_keep_their_unit_and_have_a_size_only_if_each_has_one():
    rows = [trial(-1, -2, 0, size, "MD", unit="kg", population=who) for size, who in ((200, "men"), (None, "women"))]
    assert (one(*rows).facts.unit, one(*rows).facts.size) == ("kg", None)
    points = [trial(-5, None, None, 200, "RD", se=1, unit="%", population=who) for who in ("men", "women")]
    assert one(*points).estimate.value == pytest.approx(-0.05)
    assert one(rows[0], replace(rows[1], ci_low=None, ci_high=None)).facts.population == "men"


def test_strata_with_arms_are_summed_unless_they_were_analysed_in_pairs():
    rows = [means(1, 1, 20, 2, 1, 20, crossover=True, population=who) for who in ("men", "women")]
    assert one(*rows).facts.intervention_total == 40
    assert one(*(replace(row, p_value=0.001) for row in rows)).facts.intervention_total is None


@pytest.mark.parametrize("parts", [2, 11])
def test_a_row_of_means_that_holds_all_the_others_is_not_added_to_them(parts):
    sizes = [2**n + 9 for n in range(parts)]
    rows = [means(1, 1, size, 2, 1, size, population=f"site {size}") for size in (*sizes, sum(sizes))]
    assert one(*rows).facts.size == 2 * sum(sizes)


def test_strata_are_added_only_if_each_gives_a_possible_effect():
    def added(*strata):
        return weighed(*(read("a", "decreases", facts=facts, stratum=str(n)) for n, facts in enumerate(strata)))

    assert added(trial(0.5, 0.3, 0.83), trial(0.9, None, None)).participants == 400
    assert added(counts(12, 10, 5, 10), counts(1, 10, 12, 10)).conclusion == "no_result"
    larger, smaller = counts(2, 30, 5, 30, risk_of_bias="high"), counts(2, 20, 5, 20, risk_of_bias="low")
    assert added(smaller, larger).studies[0].facts.risk_of_bias == "high"
