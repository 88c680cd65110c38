from dataclasses import replace

import pytest

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm, Result
from edgeproof.core.domain.schema import shipped
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.extraction.results import candidates_of
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.results import with_results
from tests import rye_trial


def extracted(text, design="rct", reading=None):
    document = Document("d", text, facts=StudyFacts(design))
    made = candidates_of(document, reading or reading_of(document), shipped("diet"), NoiseFilter())
    return [one for one in made if not one.rejected and one.standing == "own"]


def triples(found):
    return {(one.claim.subject.lower(), one.claim.predicate, one.claim.object, one.claim.comparator) for one in found}


def test_a_trials_results_become_claims_and_its_control_an_attribute():
    finding = "Ferritin was lower with kefir than with placebo (p = 0.02)."
    text = f"We tested whether kefir lowers cortisol. Adults were randomly assigned to kefir or placebo. {finding}"
    (one,) = extracted(text)
    assert triples([one]) == {("kefir", "decreases", "Ferritin", None)}
    assert (text[one.start : one.end], one.attributes) == (finding, {"control": "placebo"})


def test_a_comparison_with_another_treatment_keeps_its_comparator():
    text = "Patients were randomly assigned to ibuprofen or naproxen. Pain did not differ between ibuprofen and naproxen (p = 0.6)."
    ((subject, *finding, comparator),) = triples(extracted(text))
    assert ({subject, comparator}, finding) == ({"ibuprofen", "naproxen"}, ["has_no_effect_on", "Pain"])


def test_an_observational_papers_associations_become_claims():
    found = extracted(
        "In this cohort, Akkermansia was negatively correlated with fasting glucose (p = 0.01).", "observational"
    )
    assert [({one.claim.subject, one.claim.object}, one.claim.predicate) for one in found] == [
        ({"Akkermansia", "fasting glucose"}, "associated_with")
    ]


def test_an_excluded_result_and_a_subgroups_state_no_claim():
    result = Result("kefir", "placebo", "ferritin", "decreases", "between_groups", 0, 4)
    results = (
        result,
        replace(result, outcome="zinc", excluded=True),
        replace(result, outcome="iron", finding="subgroup"),
    )
    assert triples(extracted("Text.", reading=Sheet("r", results))) == {("kefir", "decreases", "ferritin", None)}


@pytest.mark.parametrize(
    ("arm", "subjects"),
    [({"telling": 0.8}, ["kefir"]), ({"telling": 0.1}, []), ({"telling": 0.1, "corrected": ("name",)}, ["kefir"])],
)
def test_an_arm_whose_name_is_in_doubt_is_no_subject_until_a_person_names_it(arm, subjects):
    result = Result("kefir", "placebo", "ferritin", "decreases", "between_groups", 0, 4)
    reading = Sheet(
        "r", (result,), arms=(Arm(id="A", name="kefir", names=(), size=None, control=False, start=0, end=4, **arm),)
    )
    assert [one.claim.subject for one in extracted("Text.", reading=reading)] == subjects


def test_each_comparison_and_outcome_gives_one_claim_from_its_latest_final_value():
    read = rye_trial.sheet()
    before, early, late, _ = read.entries
    change = replace(early, id="change", stage="change", time=late.time, days=late.days)
    women = replace(early, id="women", subgroup=True, time="week 52", days=364)
    doubted = replace(early, id="doubted", time="week 26", days=182, contradiction="The text differs.")
    found = extracted(
        rye_trial.TEXT, reading=with_results(replace(read, entries=(before, change, late, early, women, doubted)))
    )
    assert [(one.claim.subject, one.claim.predicate, one.start) for one in found] == [
        ("Rye", "decreases", late.start),
        ("Spelt", "decreases", late.start),
    ]


def test_an_arm_known_only_by_its_code_makes_no_claim():
    reading = with_results(rye_trial.sheet(names=("group II", "Vitamin D", "Placebo")))
    assert {one.claim.subject for one in extracted(rye_trial.TEXT, reading=reading)} == {"Vitamin D"}


def test_consumption_is_trimmed_from_what_was_given_and_not_from_an_outcome():
    result = Result("kefir consumption", "placebo", "opioid consumption", "decreases", "between_groups", 0, 4)
    found = extracted("Text.", reading=Sheet("r", (result,)))
    assert triples(found) == {("kefir", "decreases", "opioid consumption", None)}


@pytest.mark.parametrize(
    ("subject", "outcome", "fault"),
    [
        ("kefir", "serum", "object"),
        ("kefir", "Faecal ratios", "object"),
        ("hyperglycemic/hyperinsulinemic", "ferritin", "subject"),
        ("diet-induced", "ferritin", "subject"),
        ("plasma", "serum ferritin", None),
        ("fasting", "body mass index", None),
        ("pandemic", "pain score", None),
    ],
)
def test_part_of_a_name_makes_no_claim_unless_the_project_keeps_it(subject, outcome, fault):
    document = Document("d", f"{outcome} was lower with {subject}.", facts=StudyFacts("rct"))
    reading = Sheet("local", results=(Result(subject, "placebo", outcome, "decreases", "between_groups", 0, 4),))
    (made,) = candidates_of(document, reading, shipped("diet"), NoiseFilter())
    assert made.rejected == (fault and f"the {fault} is only part of a name")
    (kept,) = candidates_of(document, reading, shipped("diet"), NoiseFilter.of(keep=[subject, outcome]))
    assert not kept.rejected
