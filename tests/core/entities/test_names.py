import pytest
from hypothesis import given, strategies

from edgeproof.core.entities.names import can_vary, is_proper, merge_reason, plain_key, plainness, sure_key

OAT = ["oat β-glucan", "concentrated oat beta-glucan", "oat bran β-glucan 3 g/d", "β-glucan from oats"]


def test_an_intervention_is_one_whatever_its_dose_and_form():
    (key,) = {plain_key(name, "intervention") for name in OAT}
    assert min(OAT, key=plainness) == "oat β-glucan"
    assert merge_reason(OAT[2], key) == "the same but for dose (3 g/d) and form (bran)"


@pytest.mark.parametrize(
    "names",
    [
        ("IL-6", "IL6", "interleukin 6", "Interleukin-6 (IL-6)"),
        ("LDL-C", "LDL cholesterol", "low-density lipoprotein cholesterol (LDL-C)"),
        ("haemoglobin", "hemoglobin"),
        ("type II diabetes", "Type 2 diabetes"),
        ("Crohn's disease", "Crohn disease"),
        ("NSAIDs", "NSAID"),
    ],
)
def test_spellings_have_one_key(names):
    assert len(set(map(plain_key, names))) == 1


@pytest.mark.parametrize("role", ["intervention", "outcome", "other"])
@pytest.mark.parametrize(
    "names",
    [
        ("IL-6", "IL-8", "IL-6R", "IL-1", "IL-16", "IL-1-6"),
        ("LDL", "LDL cholesterol", "VLDL", "HDL", "LDL:HDL", "non-HDL"),
        ("oat", "oat bran", "oat β-glucan", "barley β-glucan", "oat-free diet"),
        ("CD4", "CD4+", "CD4-"),
        ("CRP", "CRPS"),
        ("Fusobacterium", "Fusobacteria"),
        ("2% milk", "1% milk", "milk"),
        ("vitamin D2", "vitamin D3", "vitamin D"),
        ("fish", "fish oil"),
        ("sodium <2 g/d", "sodium >5 g/d"),
        ("(+)-catechin", "(-)-catechin"),
    ],
)
def test_different_things_have_different_keys(names, role):
    assert len({plain_key(name, role) for name in names}) == len(names)


def test_only_an_intervention_has_a_dose():
    assert plain_key("blood loss 500 ml", "outcome") != plain_key("blood loss 1000 ml", "outcome")


def test_people_places_and_works_are_known_by_their_capitals():
    assert all(map(is_proper, ["John Williams", "John_Williams", "McDonald's", "Vincent van Gogh", "Aliens (film)"]))
    assert not any(map(is_proper, ["IL-6", "Blood pressure", "oats", "NSAID"]))


def test_a_number_and_an_iri_have_no_other_spelling():
    assert not any(map(can_vary, ["1998-03-01", "http://example.org/Oats"]))


@given(strategies.text(min_size=1).filter(can_vary), strategies.sampled_from(["intervention", "outcome", "other"]))
def test_any_name_has_a_key(name, role):
    assert plain_key(name, role)


@pytest.mark.parametrize(
    ("names", "role", "sure"),
    [
        (OAT, "intervention", True),
        (("walnuts", "Walnut"), "intervention", True),
        (("MK-801", "MK-801 5 mg"), "intervention", True),
        (("LDL-C", "LDL cholesterol levels"), "outcome", True),
        (("ischaemic stroke", "ischemic stroke"), "outcome", True),
        (("MCP1", "MCP-1"), "outcome", False),
        (("toll-like receptor 2", "toll like receptor-2"), "other", False),
        (("lymphoma", "lymphomas"), "outcome", False),
        (("benzodiazepine", "benzodiazepines"), "intervention", False),
        (("cherry", "cherry powder"), "intervention", False),
    ],
)
def test_only_the_safest_differences_are_merged_unasked(names, role, sure):
    assert len({plain_key(name, role) for name in names}) == 1
    assert (len({sure_key(name, role) for name in names}) == 1) == sure


def test_a_code_is_not_a_groups_best_name():
    assert min(("DXM", "group D", "dexamethasone"), key=plainness) == "dexamethasone"
