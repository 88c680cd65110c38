from dataclasses import replace

import pytest

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.protocols.cells import proposed
from edgeproof.core.protocols.files import protocol_from
from edgeproof.core.protocols.impact import impact, leeway
from edgeproof.core.protocols.records import Candidate, Cell, Report, Ruling, Screening
from edgeproof.core.protocols.review import Review
from edgeproof.core.synthesis.label import label_of, with_own_stance
from edgeproof.core.synthesis.sensitivity import conclusions_without_each
from edgeproof.core.synthesis.wording import reason
from tests.trials import counts, means, read


def protocol(outcome="stroke", **more):
    return protocol_from({"name": "p", "intervention": "tea", "outcomes": [outcome], **more})


KEY = protocol().outcomes[0].key


def report(name, facts, state="accepted", study=None, **more):
    found = read(name, None, facts=facts, finding="between_groups", confirmed=state == "confirmed")
    candidate = Candidate((found,), "stroke", "tea", numbers=facts)
    cell = Cell(state, (proposed(candidate, "Unsure.") if state == "proposed" else candidate,))
    return Report(name, name, study or name, name, Screening(True, ""), facts=facts, cells={KEY: cell}, **more)


def weighed(reports, own=None, only=None):
    own = own or protocol()
    return Review(own, reports).synthesis(own.outcomes[0], {}, only)


def test_reports_of_one_registration_count_once_by_the_one_that_is_surest():
    reports = [
        report("a", counts(10, 100, 20, 100), study="NCT1"),
        report("b", counts(5, 100, 20, 100), "confirmed", "NCT1"),
    ]
    assert (weighed(reports).effect.estimate, weighed(reports).participants) == (pytest.approx(0.25), 200)
    parted = [reports[0], replace(reports[1], ruling=Ruling(True, "Another trial.", "b"))]
    assert weighed(parted).effect.studies == 2


def test_reports_that_name_each_other_are_one_study():
    pairs = (("a", "b"), ("b", "c"), ("c", "b"))
    reports = [report(name, counts(10, 100, 20, 100), ruling=Ruling(True, "", other)) for name, other in pairs]
    assert [len(one.reports) for one in Review(protocol(), reports).studies] == [3]


def test_the_method_chooses_the_measure_and_the_model():
    reports = [report("a", counts(30, 100, 60, 100)), report("b", counts(100, 200, 100, 200))]
    # By hand: the log odds ratios are -1.2528 and 0, with variances 0.08929 and 0.04.
    found = weighed(reports, protocol(method={"model": "fixed", "binary": "OR", "continuous": "SMD"})).effect
    assert (found.measure, found.method, found.estimate) == ("OR", "fixed effect", pytest.approx(0.6787, abs=1e-3))
    assert (weighed(reports).effect.measure, weighed(reports).effect.method[:4]) == ("RR", "REML")
    assert (
        weighed([report("c", means(1, 1, 20, 2, 1, 20))], protocol(method={"continuous": "SMD"})).effect.measure
        == "SMD"
    )


@pytest.mark.parametrize(("important", "conclusion"), [(None, "inconclusive"), ("RR 0.5", "trivial")])
def test_the_smallest_important_effect_decides_what_is_trivial(important, conclusion):
    own = protocol({"name": "stroke", "important": important})
    assert weighed([report("a", counts(40, 200, 40, 200))], own).conclusion == conclusion


def test_leaving_one_out_is_as_if_that_study_had_been_excluded():
    reports = [report(name, counts(events, 100, 30, 100)) for name, events in zip("abc", (15, 22, 25), strict=True)]
    for name, found in conclusions_without_each(weighed(reports)):
        others = weighed([one for one in reports if one.document != name])
        assert (found.conclusion, found.effect.ci_high) == (others.conclusion, pytest.approx(others.effect.ci_high))
    assert len({found.conclusion for _, found in conclusions_without_each(weighed(reports))}) == 2


def test_a_cell_that_could_overturn_the_conclusion_comes_before_those_that_could_not():
    counted = [report(name, counts(20, 100, 35, 100)) for name in "abcd"]
    large, small = (report("e", facts, "proposed") for facts in (counts(400, 1000, 350, 1000), counts(2, 10, 3, 10)))
    room = leeway(weighed([*counted, large]))
    moves = [impact(one.cells[KEY], one.facts, room) for one in (large, counted[0], small)]
    assert moves[0] > 1 > moves[1] > moves[2]
    assert 0 < impact(Cell(), StudyFacts(participants=200), room) < moves[1]
    assert impact(small.cells[KEY], small.facts, None) > 1


def with_cell(one, **changes):
    return replace(one, cells={KEY: replace(one.cells[KEY], **changes)})


@pytest.mark.parametrize(("events", "shown"), [(500, "trivial"), (400, "decreases")])
def test_there_is_no_conclusion_until_the_studies_that_count_outweigh_the_open_ones(events, shown):
    first = report("a", counts(events, 1000, 500, 1000))
    others = [report(name, counts(300, 600, 250, 600), "proposed") for name in "bc"]
    found = weighed([first, *others])
    assert (found.conclusion, found.so_far, label_of(found)[0]) == ("inconclusive", shown, "unverified")
    assert "still open" in reason(found)
    assert with_own_stance(found.counted[0].attestation, found.question).stance != "neutral"
    decided = with_cell(others[0], state="missing", decided_by="Sam")
    assert weighed([first, decided, others[1]]).conclusion == shown
    assert weighed([report("a", first.facts, "confirmed"), *others], only="confirmed").conclusion == shown


def test_cells_in_which_nothing_was_found_hold_back_only_what_a_machine_read():
    facts = counts(20, 100, 50, 100)
    empty = [with_cell(report(name, facts), state="missing", candidates=()) for name in "bcdefg"]
    assert weighed([report("a", facts), *empty]).conclusion == "inconclusive"
    assert weighed([report("a", facts), *empty[:3]]).conclusion == "decreases"
    assert weighed([report("a", facts, "confirmed"), *empty]).conclusion == "decreases"


def test_words_give_no_conclusion_while_their_figures_are_only_proposed():
    said = report("a", StudyFacts(design="rct", participants=200))
    words = Candidate((read("a", "decreases", facts=said.facts, finding="between_groups"),), "stroke", "tea")
    figures = report("a", counts(30, 100, 35, 100), "proposed").cells[KEY].candidates[0]
    assert weighed([with_cell(said, candidates=(words,))]).conclusion == "decreases"
    assert weighed([with_cell(said, candidates=(words, figures))]).conclusion == "inconclusive"


def test_an_outcome_with_no_time_pools_every_follow_up():
    times = {"a": "2 days", "b": "4 weeks", "c": "1 year"}
    reports = [report(name, replace(counts(20, 100, 10, 100), duration=time)) for name, time in times.items()]
    assert weighed(reports).effect.studies == 3


@pytest.mark.parametrize(
    ("names", "spread", "method", "measure"),
    [
        (("Beck Depression Inventory", "Hamilton Depression Rating Scale"), 6, {}, "SMD"),
        (("depression", "depression"), 0.5, {}, "SMD"),
        (("Beck Depression Inventory", "depression"), 6, {}, "MD"),
        (("depression", "depression"), 0.5, {"continuous": "MD"}, "MD"),
    ],
)
def test_scores_of_different_instruments_are_standardised(names, spread, method, measure):
    reports = [report("a", means(11, 7, 50, 15, 7, 50)), report("b", means(2, spread, 50, 2.2, spread, 50))]
    named = [
        with_cell(one, candidates=(replace(one.cells[KEY].candidates[0], measured=name),))
        for one, name in zip(reports, names, strict=True)
    ]
    assert weighed(named, protocol(method=method)).effect.measure == measure
