from dataclasses import replace

import pytest

from edgeproof.core.domain.study import MissingTrial, StudyFacts
from edgeproof.core.synthesis.network.estimates import estimate_of
from tests.networks import contrast, only_part


def study(name, pair, value, se, design="rct", **facts):
    return contrast(str(name), *pair, StudyFacts(design, 400, measure="SMD", estimate=value, se=se, **facts))


def domain(name, studies, pair=("a", "p")):
    return next(one for one in estimate_of(only_part(studies), *pair).domains if one.name == name)


@pytest.mark.parametrize(
    ("first", "second", "rating"),
    [("low", "low", "no"), ("low", "high", "some"), ("some_concerns", "high", "major"), (None, "high", "major")],
)
def test_bias_is_the_mean_of_the_contributing_studies_only(first, second, rating):
    risks = {"a": first, "b": second, "c": "high"}
    studies = [study(name, (name, "p"), -0.5, 0.1, risk_of_bias=risk) for name, risk in risks.items()]
    found = domain("within_study_bias", studies, ("a", "b"))
    assert found.rating == f"{rating} concerns"
    assert ("50%" if first != second else "100%") in found.reason


@pytest.mark.parametrize(
    ("value", "se", "rating", "conclusion"),
    [
        (-0.5, 0.1, "no", "decreases"),
        (0.02, 0.05, "no", "trivial"),
        (-0.2, 0.15, "some", "inconclusive"),
        (0.1, 0.3, "major", "inconclusive"),
    ],
)
def test_imprecision_is_read_off_the_interval_and_the_trivial_band(value, se, rating, conclusion):
    studies = [study(1, "ap", value, se)]
    assert domain("imprecision", studies).rating == f"{rating} concerns"
    assert estimate_of(only_part(studies), "a", "p").conclusion == conclusion


@pytest.mark.parametrize(("spread", "rating"), [(0.05, "no"), (0.22, "some"), (0.4, "major")])
def test_heterogeneity_is_what_the_prediction_interval_adds(spread, rating):
    studies = [study(n, "ap", -0.5 + spread * (-1) ** n, 0.05) for n in range(8)]
    assert domain("heterogeneity", studies).rating == f"{rating} concerns"


def test_incoherence_compares_direct_with_indirect_evidence_or_else_the_designs():
    def loop(direct):
        pairs = {"ap": direct, "ab": -0.3, "bp": -0.3, "cp": -0.3}
        return [study(f"{pair}{n}", pair, value, 0.05) for pair, value in pairs.items() for n in range(4)]

    assert domain("incoherence", loop(-0.6)).rating == "no concerns"
    found = domain("incoherence", loop(0.6))
    assert (found.rating, found.reason[:43]) == ("major concerns", "Direct evidence gives 0.6 and indirect -0.6")
    assert [domain("incoherence", loop(one), "cb").rating for one in (-0.6, 0.6)] == ["no concerns", "major concerns"]


def test_reporting_bias_is_suspected_from_the_comparisons_that_contribute():
    errors = [0.05 * n for n in range(1, 12)]
    studies = [study(f"a{n}", "ap", -0.1 - 2 * se + 0.02 * (-1) ** n, se) for n, se in enumerate(errors)]
    studies += [study(f"b{n}", "bp", -0.3 + 0.5 * se * (-1) ** n, se) for n, se in enumerate(errors)]
    found = [domain("reporting_bias", studies, pair) for pair in ("bp", "ab")]
    assert [one.rating for one in found] == ["no concerns", "some concerns"]
    assert "50% of it (a against p)" in found[1].reason


def test_a_trial_with_no_results_counts_against_the_estimates_that_its_comparison_feeds():
    lacking = replace(study(1, "ap", -0.5, 0.1), missing=(MissingTrial("NCT00000042", 300),))
    found = [domain("reporting_bias", [lacking, study(2, "bp", -0.1, 0.1)], pair) for pair in ("bp", "ab")]
    assert [(one.rating, "NCT00000042" in one.reason) for one in found] == [
        ("not assessed", False),
        ("some concerns", True),
    ]


def test_a_treatment_whose_name_has_a_word_for_control_keeps_its_missing_trials_to_itself():
    lacking = study(1, ("weight control", "placebo"), -0.5, 0.1)
    studies = [replace(lacking, missing=(MissingTrial("NCT00000042", 300),))]
    studies.append(study(2, ("portion control", "placebo"), -0.1, 0.1))
    found = [domain("reporting_bias", studies, (name, "placebo")) for name in ("weight control", "portion control")]
    assert [one.rating for one in found] == ["some concerns", "not assessed"]


def test_what_nothing_can_check_is_not_assessed():
    chain = [study(1, "ap", -0.5, 0.1), study(2, "bp", -0.1, 0.1)]
    domains = estimate_of(only_part(chain), "a", "b").domains
    assert [one.name for one in domains if one.rating != "not assessed"] == ["imprecision"]
    assert "100% of it is indirect" in domains[2].reason
    assert domain("indirectness", [study(1, "ap", -0.5, 0.1, "animal")]).rating == "major concerns"
