from dataclasses import replace

import pytest

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.protocols.files import protocol_from
from edgeproof.core.protocols.screening import before_reading, group_of, screen
from tests.reviews import COHORT, OTHER, PLAN, PROTOCOL, paper, parsed

TRIAL = paper("Abara")
RIVAL = (
    TRIAL.replace("Sorghum bran and blood lipids", "Sorghum bran versus simvastatin")
    .replace("placebo", "simvastatin")
    .replace("Placebo", "Simvastatin")
)


def screened(text, **changes):
    document = parsed("paper", text)
    found = screen(protocol_from(PROTOCOL | changes), document)
    assert found.quote == document.text[found.start : found.end] != ""
    return found


def test_an_eligible_trial_is_included_on_the_sentence_that_allocates_its_people():
    found = screened(TRIAL)
    assert (found.included, found.flagged) == (True, False)
    assert found.quote.startswith("We randomly assigned 80 adults")


@pytest.mark.parametrize(
    ("text", "changes", "criterion"),
    [
        (COHORT, {}, "design"),
        (PLAN, {}, "not a study's results"),
        (OTHER, {}, "intervention"),
        (OTHER.replace("## Results", "Nobody could eat sorghum bran.\n\n## Results"), {}, "intervention"),
        (RIVAL, {}, "comparator"),
        (TRIAL, {"comparator": "simvastatin"}, "comparator"),
        (TRIAL, {"population": "children"}, "population"),
        (TRIAL, {"population": "people with asthma"}, "population"),
        (TRIAL.replace("adults", "children"), {"population": "adults"}, "population"),
        (TRIAL.replace("adults", "beagle dogs"), {}, "design"),
        ("# Erratum: " + TRIAL[2:], {}, "not a study's results"),
    ],
    ids=range(11),
)
def test_a_paper_is_excluded_by_the_criterion_that_it_fails(text, changes, criterion):
    found = screened(text, **changes)
    assert (found.included, found.criterion) == (False, criterion)


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        (RIVAL, {"comparator": ["placebo", "simvastatin"]}),
        (TRIAL, {"intervention": ["psyllium", "oral sorghum bran supplements"]}),
        (TRIAL, {"intervention": {"name": "jowar", "also": "sorghum"}}),
        (TRIAL, {"population": "adults with high cholesterol"}),
        (TRIAL, {"outcomes": "hair loss"}),
        (COHORT, {"designs": ["rct", "observational"]}),
    ],
    ids=range(6),
)
def test_any_name_of_any_listed_thing_will_do_and_outcomes_are_no_criterion(text, changes):
    assert screened(text, **changes).included


def test_what_cannot_be_ruled_out_is_included_and_flagged():
    found = screened(TRIAL, population="smokers with high cholesterol")
    assert (found.included, found.flagged) == (True, True)
    assert "does not say that the participants are smokers" in found.reason


@pytest.mark.parametrize(
    "text",
    [
        TRIAL.replace("placebo", "white bread").replace("Placebo", "White bread"),
        COHORT.replace(
            "we followed 900 adults for five years", "we compared 40 adults given sorghum bran with 40 given placebo"
        ),
    ],
    ids=["a control that is never called one", "a placebo with no word of randomising"],
)
def test_a_possible_trial_is_left_to_a_person(text):
    assert screened(text).included


def test_a_design_that_a_person_gave_outranks_the_papers_words():
    document = parsed("paper", TRIAL)
    corrected = replace(document, facts=StudyFacts("observational"), declared=StudyFacts("observational"))
    assert before_reading(protocol_from(PROTOCOL), corrected).criterion == "design"
    assert before_reading(protocol_from(PROTOCOL), document) is None


def test_a_subgroup_is_the_one_whose_words_the_paper_has():
    age = {"name": "age", "groups": {"young": ["children", "infants"], "grown": ["adults"]}}
    protocol = protocol_from(PROTOCOL | {"subgroups": [age, "intervention"]})
    groups = [group_of(one, protocol, parsed("paper", TRIAL), "sorghum bran") for one in protocol.subgroups]
    assert groups == ["grown", "sorghum bran"]
