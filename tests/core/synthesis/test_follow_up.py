"""Results of unlike follow-up are not pooled."""

from dataclasses import replace

import pytest

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis import grade, wording
from edgeproof.core.synthesis.roles import parts_of
from edgeproof.core.synthesis.synthesis import synthesis_of
from tests.trials import judged, limits, pooled, read, trial, weighed

FALL, RISE, NOTHING, OPEN = (0.6, 0.5, 0.72), (1.6, 1.3, 1.97), (1, 0.9, 1.11), (1, 0.5, 2)


def after(duration, size=400, figures=FALL, **facts):
    return trial(*figures, size, duration=duration, **facts)


def pooled_times(*trials):
    return [one.facts.duration for one in pooled(*trials).playing("pooled")]


@pytest.mark.parametrize(
    ("sizes", "kept"),
    [
        ({"4 weeks": 50, "12 weeks": 50, "16 weeks": 50}, ["4 weeks", "12 weeks", "16 weeks"]),
        ({"3 months": 50, "1 year": 50}, ["3 months", "1 year"]),
        ({"4 weeks": 51, "17 weeks": 50}, ["4 weeks"]),
        ({"4 weeks": 50, "17 weeks": 50}, ["17 weeks"]),
        ({"4 weeks": 50, "6 weeks": 50, "5 years": 9000}, ["5 years"]),
        ({"4 weeks": 50, "6 weeks": 50, "5 years": 90}, ["4 weeks", "6 weeks"]),
        ({"2 weeks": 10, "6 weeks": 50, "20 weeks": 20}, ["6 weeks", "20 weeks"]),
        ({"30 minutes": 90, "6 hours": 80, None: 5, "at discharge": 5}, ["30 minutes", None, "at discharge"]),
        ({"4 weeks": None, "2 years": 99}, ["4 weeks"]),
    ],
)
def test_the_time_frame_with_the_most_people_is_pooled(sizes, kept):
    assert pooled_times(*(after(*one) for one in sizes.items())) == kept


@pytest.mark.parametrize("measure", ["HR", "IRR"])
def test_hazards_and_rates_are_pooled_whatever_the_follow_up(measure):
    assert len(pooled_times(after("3 months", measure=measure), after("9 years", measure=measure))) == 2


def test_the_other_times_are_listed_with_what_they_show():
    trials = ("a", after("4 weeks")), ("b", after("8 weeks")), ("c", after("2 years", 90, NOTHING))
    trials += (("d", after("2 hours", 20, OPEN)),)
    verdict, found = judged(*trials), pooled(*trials)
    assert (verdict.label, found.participants, found.study_count) == ("supported", 800, 2)
    assert limits(found.effect) == limits(pooled(*trials[:2]).effect)
    assert verdict.reason.endswith(
        "That is at 4 weeks to 8 weeks. Kept apart for their follow-up: "
        "little or no difference at 2 years (c); no clear difference at 2 hours (d)."
    )
    assert wording.sentence(found, "zinc", "high") == "There is a decrease in stroke at 4 weeks to 8 weeks with zinc."
    assert (found.studies[2].role, found.studies[2].note) == (
        "left out",
        "its follow-up (2 years) is unlike 4 weeks to 8 weeks",
    )
    assert " at " not in wording.sentence(pooled(*trials[:2]), "zinc", "high")


@pytest.mark.parametrize(
    ("early", "late", "conclusion"),
    [
        (FALL, RISE, "by_outcome"),
        (RISE, FALL, "by_outcome"),
        (NOTHING, FALL, "by_outcome"),
        ((0.8, 0.6, 1.07), RISE, "by_outcome"),
        ((0.8, 0.6, 1.07), FALL, "inconclusive"),
        ((0.9, 0.85, 0.95), FALL, "decreases"),
        (FALL, NOTHING, "decreases"),
        (FALL, OPEN, "decreases"),
    ],
)
def test_an_effect_at_another_time_that_the_main_frame_rules_out_settles_nothing(early, late, conclusion):
    assert pooled(after("6 weeks", 900, early), after("2 years", 400, late)).conclusion == conclusion


def test_a_benefit_that_turns_to_harm_is_unverified_and_both_are_told():
    verdict = judged(after("6 weeks", 900), after("2 years", 400, RISE))
    said = "It depends on when it is measured: a decrease in stroke at 6 weeks; an increase in stroke at 2 years."
    assert (verdict.label, verdict.reason) == ("unverified", said)
    assert [part.counted for part in parts_of(verdict)] == [True, True]
    assert (synthesis_of(verdict).study_count, grade.rate(synthesis_of(verdict))[1].rating) == (2, "serious")
    assert wording.sentence(pooled(after("6 weeks", 900), after("2 years", 400, RISE)), "zinc", "low") == said


def test_a_frame_is_named_by_its_ends():
    assert pooled(*map(after, ("6 weeks", "day 28", "3 months", "2 years"))).time == "day 28 to 3 months"


def test_a_trial_of_several_times_gives_the_one_that_the_others_share():
    long = [("a", after("6 weeks", 900)), ("a", after("8 weeks", 890)), ("a", after("2 years", 700, NOTHING))]
    assert pooled_times(*long) == ["2 years"]
    assert pooled_times(*long, ("b", after("4 weeks", 30))) == ["8 weeks", "4 weeks"]


def test_a_trial_counts_once_for_a_frame_however_many_times_it_reports():
    often = [("a", after(f"{weeks} weeks", 100)) for weeks in (4, 5, 6)]
    assert pooled_times(*often, ("b", after("2 years", 150))) == ["2 years"]


def test_weaker_studies_and_impossible_rows_do_not_set_the_frame():
    both = ("a", after("6 weeks")), ("a", after("2 years")), ("b", after("6 weeks"))
    cohort, impossible = after("2 years", 90_000, design="observational"), after("2 years", 9000, (2, 0.5, 0.9))
    assert pooled_times(*both, ("c", cohort)) == ["6 weeks"] * 2
    found = weighed(*(read(name, None, facts=facts) for name, facts in (*both, ("c", impossible))))
    assert [one.facts.duration for one in found.playing("pooled")] == ["6 weeks"] * 2


def test_a_direction_is_kept_apart_only_if_a_person_gave_its_time():
    numbers = read("a", None, facts=after("6 weeks"))
    words = read("b", "decreases", facts=StudyFacts("rct", 50, duration="2 years"))
    assert [weighed(numbers, one).studies[1].role for one in (words, replace(words, confirmed=True))] == [
        "direction",
        "left out",
    ]
