"""The reason, the sentence and the figures that people read."""

import pytest

from edgeproof.core.domain.document import Passage
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis import wording
from tests.trials import counts, difference, pooled, read, trial, weighed

DOWN, NONE = "decreases", "has_no_effect_on"
CUT = {"passage": Passage("d", "key", 0, 1, "x")}


@pytest.mark.parametrize(
    ("facts", "opening", "sentence"),
    [
        (trial(1, 0.5, 2), "Neither no effect nor an important one", "cannot tell whether there is a difference in"),
        (trial(0.8, 0.6, 1.07), "An important increase is ruled out", "rule out an important increase in"),
        (trial(1.2, 0.9, 1.6), "An important decrease is ruled out", "rule out an important decrease in"),
        (trial(1, 0.9, 1.11), "shows little or no difference: RR", "There may be little or no difference in"),
        (counts(0, 9, 0, 9), "no effect can be estimated", "cannot tell"),
        (trial(0.5, 0.4, 0.62, design="animal"), "No study of people", "a decrease in stroke with zinc, in animals."),
    ],
)
def test_the_reason_and_the_sentence_say_what_is_ruled_out(facts, opening, sentence):
    found = pooled(facts)
    assert opening in wording.reason(found)
    assert sentence in wording.sentence(found, "zinc", "low")


def test_results_in_words_are_told_as_such():
    assert wording.reason(weighed(read("a", NONE, **CUT))) == (
        "Inconclusive. No significant difference was found, which does not show that there is none. "
        "Rests on one source: a."
    )
    assert wording.reason(weighed(read("a", DOWN, **CUT), read("b", NONE, **CUT))) == (
        "Inconclusive. Neither no effect nor an important one is ruled out. Rests on 2 independent sources: a, b. "
        "None could be pooled, so each counts by its size."
    )
    assert wording.sentence(weighed(read("a", DOWN)), "zinc", "high") == "There is a decrease in stroke with zinc."
    assert wording.sentence(weighed(), "zinc", "high") is None


def test_a_pool_that_is_put_in_doubt_is_given_in_the_reason():
    found = weighed(read("a", None, facts=trial(0.7, 0.5, 0.98, 100)), read("b", NONE, 9000))
    assert "of 1 of 2 studies (100 participants) give RR 0.70 (0.50 to 0.98), which the others" in wording.reason(found)


def test_studies_whose_numbers_cannot_be_used_are_named():
    bad = [read(name, DOWN, facts=trial(2, 0.5, 0.9)) for name in "abc"]
    assert wording.unusable(weighed(*bad[:2])).count("Not pooled") == 2
    assert wording.unusable(weighed(*bad)).endswith("(0.5 to 0.9). Nor are 1 more.")
    assert wording.unusable(weighed(read("a", None, 20), read("b", DOWN, facts=trial(5, 3, 9, measure="NNT")))) == ""
    assert wording.names(read(name, DOWN) for name in "abcd") == "a, b, c and 1 more"


@pytest.mark.parametrize(
    ("effect", "written"),
    [
        (PooledEffect("MD", 1000.3, 1000.1, 1000.5, "g"), "MD 1000.30 g (1000.10 to 1000.50)"),
        (PooledEffect("MD", 0.0123), "MD 0.012"),
        (PooledEffect("MD", 12, 3), "MD 12"),
        (PooledEffect("MD", 0), "MD 0.0"),
        (PooledEffect("MD", 2e-7, 1.9e-7, 2.1e-7), "MD 0.00000020 (0.00000019 to 0.00000021)"),
    ],
)
def test_an_effect_is_written_to_two_figures_of_its_width(effect, written):
    assert wording.figures(effect) == written


@pytest.mark.parametrize(
    ("effect", "risks"),
    [
        (("RR", 0.5, 0.25, 6), (0.1, 0.05, 1)),
        (("OR", 4, 1, 16), (0.5, 0.2, 0.8)),
        (("HR", 2, 1, 3), (0.36, 0.2, 0.488)),
        (("RD", -0.1, -0.3, 0.1), (0.1, 0, 0.3)),
        (("MD", 1, 0, 2), None),
        (("RR", 0.5, None, 1), None),
        (("RR", 0.5, 0.2, None), None),
    ],
)
def test_the_risk_with_the_intervention_follows_from_each_measure(effect, risks):
    assert wording.risk_with_intervention(PooledEffect(*effect), 0.2) == (risks and pytest.approx(risks))


@pytest.mark.parametrize(
    ("source", "facts", "name"),
    [
        ("PMC12", {"author": "Ash", "year": 2001}, "Ash 2001"),
        ("HOPE", {"author": "Ash", "year": 2001}, "Ash 2001 (HOPE)"),
        ("Ash 2001", {"author": "Ash", "year": 2001}, "Ash 2001"),
        ("HOPE", {"year": 2001}, "HOPE 2001"),
    ],
)
def test_a_study_is_named_by_its_author_and_year(source, facts, name):
    assert wording.study_name(read(source, DOWN, facts=StudyFacts(**facts))) == name


@pytest.mark.parametrize(
    ("effect", "written"),
    [
        (PooledEffect("MD", 0), "MD 0.0"),
        (PooledEffect("MD", 2e-7, 1.9e-7, 2.1e-7), "MD 0.00000020 (0.00000019 to 0.00000021)"),
        (PooledEffect("MD", 2e-10, 1e-10, 3e-10), "MD 0.0000000002 (0.0000000001 to 0.0000000003)"),
        (PooledEffect("RR", 1.2, 1.0000001, 1.44), "RR 1.2000 (1.0000 to 1.4400)"),
    ],
)
def test_figures_have_a_bounded_number_of_places(effect, written):
    assert wording.figures(effect) == written


def test_the_reason_says_what_of_a_row_was_read():
    quoted = read("a", DOWN, passage=Passage("a", "", 0, 1, "x"), finding="uncontrolled")
    assert wording.rests_on([quoted]) == (
        "Rests on one source: a. Only the row's own passage was read. "
        "Uncontrolled: no comparison between groups shows it."
    )
    assert wording.rests_on([read("a", DOWN)]).endswith("Only the row's own reported numbers were read.")


@pytest.mark.parametrize("count", [2, 5])
def test_at_most_four_outcomes_that_differ_are_named(count):
    found = [read(n, "increases" if n else DOWN, outcome=f"stroke {n}") for n in range(count)]
    said = wording.reason(weighed(*found))
    assert (said.startswith("It depends on what is measured"), said.count(" in stroke")) == (True, min(count, 4))


@pytest.mark.parametrize(
    ("facts", "note"),
    [
        (difference(1, 0.5, "kg"), "its MD in kg does not convert"),
        (trial(0.5, 0.3, 0.8, measure="OR"), "its OR does not convert"),
        (trial(0.5, None, None, measure="OR"), "it gives no effect with an interval"),
    ],
)
def test_a_study_that_is_not_pooled_says_why(facts, note):
    others = (read(name, None, facts=trial(0.7, 0.6, 0.82)) for name in "bc")
    assert weighed(read("a", DOWN, facts=facts), *others).studies[0].note == note
