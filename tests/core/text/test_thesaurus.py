"""Other names of outcomes, and their measures."""

from edgeproof.core.text import thesaurus
from edgeproof.core.text.meaning import meaning, names_to_search
from edgeproof.core.text.other_words import terms_in_any_words
from edgeproof.core.text.terms import name_terms


def test_a_search_looks_under_other_names_and_a_new_text_reaches_the_same_claims():
    assert "dysphonia" in names_to_search("hoarseness")
    assert terms_in_any_words("Dysphonia was rare.") >= set(name_terms("hoarseness"))


def test_it_does_not_make_two_names_one():
    assert meaning("hoarseness") != meaning("dysphonia")


def test_an_abbreviation_is_not_taken_for_any_one_thing():
    assert (thesaurus.same_as("PWV"), "PWV" in thesaurus.same_as("pulse wave velocity")) == ([], False)
    assert all(thesaurus.shared("pulse wave velocity", "PWV"))


def test_a_scale_measures_its_construct_and_not_the_other_way_round():
    assert [
        bool(thesaurus.shared(*names, or_measured)[0])
        for names in (("depression", "PHQ-9"), ("PHQ-9", "depression"))
        for or_measured in (False, True)
    ] == [False, True, False, False]


def test_a_name_within_a_longer_one_does_not_count():
    assert not any(thesaurus.shared("haemoglobin", "glycated haemoglobin"))
