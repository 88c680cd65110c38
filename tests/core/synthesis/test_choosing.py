"""Which results, studies and outcomes count, and what is told of them."""

from dataclasses import replace

import pytest

from edgeproof.core.domain.document import Passage
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, Question, Verdict
from edgeproof.core.synthesis import sensitivity
from edgeproof.core.synthesis.label import label_by_stance, label_of, with_own_stance
from edgeproof.core.synthesis.roles import parts_of
from edgeproof.core.synthesis.selection.independence import one_for_each_study
from edgeproof.core.synthesis.selection.specimens import apart_by_specimen
from edgeproof.core.synthesis.sensitivity import StudyFilter
from edgeproof.core.synthesis.synthesis import synthesis_of, synthesise
from tests.trials import counts, difference, judged, pooled, read, trial, weighed

DOWN, UP, NONE = "decreases", "increases", "has_no_effect_on"
BARE = StudyFacts("rct", 500, measure="RR", estimate=0.5)


def result(facts=StudyFacts("rct", 500), **more):
    return replace(read("a", DOWN, facts=facts), **more)


def at(start):
    return Passage("d", "k", start, start + 1, "x")


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (result(), result(trial(0.5, 0.3, 0.8, 900), judge=None)),
        (result(BARE), result(StudyFacts("rct", 900, intervention_total=450))),
        (result(trial(0.6, 0.4, 0.9, 50)), result(BARE)),
        (result(replace(BARE, participants=50, se=0.2)), result(BARE)),
        (result(counts(1, 20, 2, 20)), result(BARE)),
        (result(counts(1, 20, 2, 20)), result(trial(0.6, 0.4, 0.9, 900), stratum="men")),
        (result(BARE, probability=0.6, passage=at(9)), result(BARE, probability=0.99, passage=at(10))),
        (result(probability=0.05), result(probability=0.9)),
        (result(probability=0.95), result(probability=0.1)),
        (result(BARE, probability=0.7, passage=at(9)), result(BARE, probability=0.6, passage=at(10))),
        (result(replace(BARE, estimate=0.9)), result(BARE, passage=at(1))),
        (result(replace(BARE, estimate=0.9, dose="1 g")), result(replace(BARE, dose="2 g"))),
        (result(replace(BARE, estimate=0.9, duration="early")), result(replace(BARE, duration="late"))),
    ],
)
def test_the_better_of_a_studys_results_speaks_for_it(better, worse):
    (chosen,) = one_for_each_study([replace(worse, result="worse"), replace(better, result="yes")])
    assert chosen.result == "yes"


@pytest.mark.parametrize(
    ("other", "lent"),
    [
        ({}, True),
        ({"direction": None, "finding": None}, True),
        ({"direction": UP}, False),
        ({"finding": "uncontrolled"}, False),
    ],
)
def test_a_result_in_words_takes_its_numbers_only_from_the_same_finding(other, lent):
    words, numbers = (
        result(finding="between_groups"),
        result(BARE, **{"judge": None, "finding": "between_groups"} | other),
    )
    (chosen,) = one_for_each_study([words, numbers])
    assert (chosen.facts.estimate == 0.5) == lent


def test_sources_of_a_fact_agree_or_conflict_and_uncontrolled_ones_count_only_alone():
    yes, no = read("a", None), replace(read("b", None), stance="refutes")
    weak = replace(no, finding="uncontrolled")
    found = [label_by_stance(some) for some in ([], [yes], [no], [yes, no], [yes, weak], [weak])]
    assert found == ["unverified", "supported", "refuted", "conflicting", "supported", "refuted"]
    assert label_of(weighed()) == ("unverified", 0.5)


def test_a_result_gets_the_stance_that_it_would_warrant_alone():
    question = Question("stroke", UP)
    found = [with_own_stance(read("a", direction), question) for direction in (UP, DOWN, NONE)]
    assert [(one.stance, one.inconclusive) for one in found] == [
        ("supports", False),
        ("refutes", False),
        ("neutral", True),
    ]
    for unchanged in (read("a", None), result(trial(0.5, 0.4, 0.62), judge=None), result(stance="neutral")):
        assert with_own_stance(unchanged, question) is unchanged


@pytest.mark.parametrize(
    ("results", "conclusion", "confirmed"),
    [
        ([result(confirmed=True)], DOWN, 1),
        ([result(outcome="early stroke"), read("b", UP, outcome="late stroke")], "inconclusive", 0),
        ([read("a", None)], None, None),
    ],
)
def test_users_are_given_one_of_five_conclusions_or_none(results, conclusion, confirmed):
    assert (weighed(*results).effect_conclusion, weighed(*results).effect_confirmed) == (conclusion, confirmed)
    assert synthesise(results, Question()).effect_conclusion is None


def test_a_row_that_only_describes_a_study_is_confirmed_but_weighs_nothing_beside_a_result():
    row = Attestation("row", "row", "supports", facts=StudyFacts("rct", 900))
    assert (weighed(row).confirmed, weighed(row, result()).confirmed) == (1, 0)


@pytest.mark.parametrize(
    ("one", "asked", "is_study"),
    [
        (result(), None, True),
        (result(StudyFacts()), DOWN, False),
        (result(undeclared=True), DOWN, True),
        (result(undeclared=True), None, False),
        (result(undeclared=True, says="states"), DOWN, False),
        (result(BARE, undeclared=True, says="states"), DOWN, True),
    ],
)
def test_a_guessed_design_makes_a_study_only_of_a_report_with_a_result(one, asked, is_study):
    impossible = read("b", DOWN, facts=trial(2, 0.5, 0.9))
    assert weighed(one, impossible, asked=asked).describes_studies == is_study


def test_studies_of_every_kind_are_counted_once_and_only_people_are_people():
    review = read("m", DOWN, facts=trial(0.7, 0.6, 0.82, design="meta_analysis", studies=3), includes=("a",))
    others = read("b", DOWN, 9, "animal"), read("c", DOWN, facts=trial(2, 0.5, 0.9)), read("d", DOWN, design=None)
    assert weighed(review, result(), *others).study_count == 4
    assert (weighed(others[2]).study_count, weighed(others[2]).participants) == (1, None)
    assert (weighed(result()).people, weighed(others[0]).people, weighed(result()).control_risk) == (500, None, None)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([(DOWN, 10, "observational")], [(None, 900, "rct")]),
        ([(DOWN, 10, "rct")], [(DOWN, 900, "observational")]),
        ([(DOWN, 10, "rct")] * 2, [(DOWN, 900, "rct")]),
        ([(DOWN, 90, "rct")], [(DOWN, 80, "rct")]),
    ],
)
def test_of_narrower_outcomes_the_best_studied_speaks(first, second):
    named = (("z stroke", first), ("a stroke", second))
    results = [read(f"{name}{n}", *one, outcome=name) for name, found in named for n, one in enumerate(found)]
    assert weighed(*results).outcome == "z stroke"


def test_an_effect_with_no_interval_is_shown_only_if_it_stands_alone():
    assert weighed(result(BARE)).effect.estimate == pytest.approx(0.5)
    assert weighed(result(BARE), read("b", DOWN)).effect is None


def test_no_events_are_not_estimable_even_with_no_sizes():
    def conclusion(*events):
        facts = StudyFacts("rct", intervention_events=events[0], comparator_events=events[1])
        return weighed(read("a", None, facts=facts)).conclusion

    assert [conclusion(0, 0), conclusion(1, 0), conclusion(1, 1)] == ["inconclusive", "no_result", "no_result"]


def test_two_specimens_are_kept_apart_unless_a_reader_has_named_the_outcome():
    blood, urine = (result(replace(BARE, specimen=name)) for name in ("blood", "urine"))
    assert [one.outcome for one in apart_by_specimen([blood, urine], "zinc")] == ["blood zinc", "urinary zinc"]
    for other in (replace(urine, outcome="zinc lost"), replace(urine, stance="neutral")):
        assert apart_by_specimen([blood, other], "zinc") == (blood, other)


@pytest.mark.parametrize(
    ("wanted", "passing"),
    [
        ({"since": 2000}, "bc"),
        ({"until": 2000}, "ab"),
        ({"designs": ["rct"]}, "ad"),
        ({"humans": True}, "abd"),
    ],
)
def test_a_filter_keeps_the_studies_that_say_that_they_pass(wanted, passing):
    known = {"a": ("rct", 1999), "b": ("observational", 2000), "c": ("in_vitro", 2001), "d": ("rct", None)}
    verdict = judged(*((name, trial(0.7, 0.6, 0.82, design=d, year=year)) for name, (d, year) in known.items()))
    narrowed = StudyFilter(**wanted).applied(verdict)
    assert "".join(one.study for one in narrowed.attestations) == passing
    assert (bool(StudyFilter(**wanted)), bool(StudyFilter()), narrowed.reason[:18]) == (
        True,
        False,
        "The evidence shows",
    )


def test_a_filter_leaves_nothing_everything_or_a_fact_judged_by_its_stances():
    rats = judged(trial(0.7, 0.6, 0.82, population="obese rats", year=2000))
    assert (StudyFilter(humans=True).applied(rats), StudyFilter(since=1990).applied(rats)) == (None, rats)
    sides = (result(StudyFacts("rct")), replace(read("b", None, design="animal"), stance="refutes"))
    for label, expected in (("conflicting", "supported"), ("unverified", "unverified")):
        assert StudyFilter(humans=True).applied(Verdict(label, 0.5, "", "local", sides)).label == expected
    no_result = Verdict("refuted", 0.1, "", "local", (read("a", None), sides[1]), question=Question("x", DOWN))
    assert StudyFilter(humans=True).applied(no_result).reason == "No study that passes gives a result."


def test_subgroups_by_year_are_decades_with_their_people():
    rows = [trial(0.7, 0.6, 0.82, size, year=year) for year, size in ((1991, 10), (1999, 20), (2000, None))]
    groups, _ = sensitivity.subgroups(pooled(*rows), "year")
    assert [(one.name, one.participants) for one in groups] == [("1990s", 30), ("2000s", None)]
    assert sensitivity.subgroups(pooled(*rows[:2]), "year")[1] is None


def test_with_no_pool_or_one_study_there_are_no_weights_to_vary():
    assert (sensitivity.weights(weighed(result())), sensitivity.without_each(pooled(difference(1, 1)))) == ({}, {})


def test_what_a_verdict_does_not_rest_on_is_marked_so():
    found = [result(outcome="early stroke"), result(outcome="late stroke"), replace(read("b", UP), proposed=True)]
    verdict = Verdict("supported", 0.9, "", "local", tuple(found), question=Question("stroke", DOWN))
    assert [(part.role, part.counted) for part in parts_of(verdict)] == [
        ("direction", True),
        *[("left out", False)] * 2,
    ]
    assert synthesis_of(verdict).proposed[0].note == parts_of(verdict)[2].note
    fact = replace(verdict, attestations=(result(), read("c", UP, finding="uncontrolled")), question=Question())
    assert [(part.role, part.counted) for part in parts_of(fact)] == [("stance", True), ("left out", False)]


def test_an_outcome_with_only_impossible_numbers_comes_last():
    assert weighed(result(outcome="z stroke"), result(trial(2, 0.5, 0.9), outcome="a stroke")).outcome == "z stroke"
