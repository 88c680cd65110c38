"""A record's sheet has the registry's numbers, and says what it left."""

import pytest

from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.tables.quotes import quote
from tests.records import MEANS, analysis, document, harms, measure, row, sheet


def only(*measures, **more):
    (result,) = sheet(*measures, **more).results
    return result


def arms(result, *names):
    return [getattr(result.facts, f"{side}_{name}") for side in ("intervention", "comparator") for name in names]


def reasons(found):
    return " | ".join(one.reason for one in found.dropped)


def test_counts_are_confirmed_and_quote_their_cells_whichever_group_comes_first():
    record = document(
        measure("Participants Who Fell", row("1,204", 31), groups=("Placebo", "Zolvatide"), totals=(2000, 1990))
    )
    (result,) = reading_of(record).results
    assert (result.intervention, result.comparator, result.state) == ("Zolvatide", "Placebo", "confirmed")
    assert (arms(result, "events", "total"), result.direction) == ([31, 1990, 1204, 2000], "decreases")
    assert [record.text[one.start : one.end] for one in result.numbers] == ["31", "1990", "1,204", "2000"]
    assert "Zolvatide analysed" in quote(record, result.start, result.end)


def test_each_row_has_its_own_time_stage_and_denominators():
    rows = (
        row((80, 9), (81, 8), title="Baseline"),
        row((-2, 3), (-1, 3), title="Change at Week 4", totals=(90, 88)),
        row((-4, 3), (-1, 4), title="Change at Week 26 (n=70, 66)"),
        row((-5, 3), (-1, 4), title="Change at Week 52 (n=61)"),
    )
    found = sheet(measure("Body Weight", *rows, time="Baseline, Weeks 4, 26 and 52", unit="kilograms (kg)", **MEANS))
    assert [(one.stage, one.days) for one in found.entries[1:]] == [("change", 28), ("change", 182)]
    assert [arms(one, "mean", "total") for one in found.results] == [[-2, 90, -1, 88], [-4, 70, -1, 66]]
    assert {(one.facts.unit, one.facts.change) for one in found.results} == {("kg", True)}
    assert "Week 52, in Zolvatide: the number analysed is not given" in reasons(found)


@pytest.mark.parametrize(
    ("dispersion", "figure", "sd"),
    [
        ("Standard Error", (5, 0.3), 3),
        ("95% Confidence Interval", (5, 4, 6), 5.04),
        ("80% Confidence Interval", (5, 4, 6), 7.751),
    ],
)
def test_a_least_squares_means_error_or_interval_of_any_level_gives_its_sd(dispersion, figure, sd):
    kind = {"paramType": "LEAST_SQUARES_MEAN", "dispersionType": dispersion}
    result = only(measure("Itch", row(figure, figure), totals=(100, 100), **kind))
    assert arms(result, "mean", "sd") == pytest.approx([5, sd, 5, sd], abs=0.001)


def test_a_range_is_no_interval_and_a_geometric_mean_no_mean():
    ranged = only(measure("Itch", row((5, 1, 9), (6, 1, 9)), paramType="MEAN", dispersionType="Full Range"))
    assert (arms(ranged, "mean", "sd"), ranged.direction) == ([5, None, 6, None], None)
    kind = {"paramType": "GEOMETRIC_MEAN", "dispersionType": "95% Confidence Interval"}
    facts = only(measure("Titre", row((200, 160, 250), (100, 80, 125)), **kind)).facts
    assert (facts.measure, facts.estimate, facts.intervention_mean) == ("ROM", 2, None)
    assert facts.ci_low == pytest.approx(1.464, abs=0.002)


@pytest.mark.parametrize(
    ("unit", "figures", "description", "events"),
    [
        ("percentage of participants", (25.0, 12.5), "", [10, 5]),
        ("proportion of patients", (0.25, 0.125), "", [10, 5]),
        ("participants", (10, 5), "", [10, 5]),
        ("percentage of participants", (26.3, 12.5), "", [None, None]),
        ("percentage of participants", (25.0, 12.5), "Kaplan-Meier estimates.", [None, None]),
        ("events", (10, 5), "", [None, None]),
    ],
)
def test_a_number_is_a_count_only_if_it_is_of_whole_people(unit, figures, description, events):
    found = sheet(
        measure("Relapse", row(*figures), totals=(40, 40), unit=unit, paramType="NUMBER", description=description)
    )
    assert arms(found.results[0], "events") == events
    assert ("no effect is worked out" in reasons(found)) == (None in events)


def test_eyes_are_not_people():
    eyes = measure("Eyes With Haze", row(30, 50), paramType="COUNT_OF_UNITS", denomUnitsSelected="Eyes")
    eyes["denoms"].append({"units": "Eyes", "counts": [{"groupId": f"OG00{n}", "value": "190"} for n in (0, 1)]})
    result = only(eyes)
    assert (arms(result, "events", "total"), result.state) == ([30, 190, 50, 190], "proposed")


def test_what_cannot_be_taken_is_listed_with_its_cause():
    stray = measure("Cough", row(1, 2, 3))
    found = sheet(measure("Rash", row(101, 4)), measure("Fever", row("NA", 4)), measure("Later"), stray)
    assert not found.results
    for cause in (
        "101 events cannot happen among 100",
        "is “NA”",
        "Later: the record has no figures",
        "the group OG002",
    ):
        assert cause in reasons(found)


def test_a_total_is_no_arm_and_each_outcome_compares_its_own_groups():
    planned = [
        ("A", "EXPERIMENTAL", "Zolvatide"),
        ("Rate control", "ACTIVE_COMPARATOR", "Brevolol"),
        ("Diary", "NO_INTERVENTION"),
    ]
    found = sheet(
        measure("Falls", row(9, 5, 3, 17), groups=("Diary", "Rate Control", "Zolvatide", "Total")),
        measure("Rash", row(2, 6), groups=("Rate control group", "zolvatide")),
        arms=planned,
    )
    assert [(arm.name, arm.control) for arm in found.arms] == [
        ("Zolvatide", False),
        ("Rate Control", False),
        ("Diary", True),
    ]
    assert [(one.outcome, one.arms) for one in found.results] == [
        ("Falls", ("A", "C")),
        ("Falls", ("B", "C")),
        ("Rash", ("A", "B")),
    ]


def test_a_hazard_ratio_is_kept_beside_the_counts_at_95_percent_and_the_right_way_round():
    for reported in (
        analysis("Hazard Ratio (HR)", 0.5, 0.32, 0.78, 90),
        analysis("Cox Proportional Hazard", 2, 1.282, 3.125, 90),
    ):
        result = only(measure("Stroke", row(20, 40), analyses=[reported]))
        assert arms(result, "events") == [20, 40]
        assert (result.facts.measure, result.facts.estimate) == ("HR", 0.5)
        assert result.facts.ci_high == pytest.approx(0.85, abs=0.005)


@pytest.mark.parametrize(
    ("reported", "cause"),
    [
        (analysis("Hazard Ratio (HR)", 0.5, 0.3, 0.8, ciNumSides="ONE_SIDED"), "no two-sided interval"),
        (analysis("Hazard Ratio (HR)", 0.9, 0.3, 0.8), "does not fit its interval"),
        (analysis("Odds Ratio (OR)", 40, 30, 50), "does not fit the groups' own figures"),
        (analysis("Win ratio", 1.4, 1.1, 1.8), "“Win ratio” is not a measure"),
    ],
)
def test_an_analysis_that_cannot_be_trusted_is_listed_and_the_counts_stand(reported, cause):
    found = sheet(measure("Stroke", row(20, 40), analyses=[reported]))
    assert (found.results[0].facts.estimate, cause in reasons(found)) == (None, True)


def test_an_analysis_goes_to_the_row_that_it_names_and_to_no_other():
    reported = [
        analysis("Hazard Ratio (HR)", 0.5, 0.3, 0.8, groupDescription=about) for about in ("Major events", "Model 2")
    ]
    found = sheet(measure("Bleeding", row(30, 31, title="Minor"), row(10, 20, title="Major"), analyses=reported))
    assert [one.facts.estimate for one in found.results] == [None, 0.5]
    assert "does not say which row" in reasons(found)


@pytest.mark.parametrize(("kind", "direction"), [("SUPERIORITY", "decreases"), ("NON_INFERIORITY", None)])
def test_medians_take_a_direction_from_a_test_of_difference_alone(kind, direction):
    test = {"groupIds": ["OG000", "OG001"], "pValue": "<0.001", "nonInferiorityType": kind}
    assert only(measure("Stay", row(4, 6), paramType="MEDIAN", analyses=[test])).direction == direction


def test_deaths_and_adverse_events_are_read_in_total_and_by_term():
    found = sheet(events=harms(serious=[("Sepsis", 2, 0)], other=[("Nausea", 30, 11)]))
    assert {one.outcome: arms(one, "events") for one in found.results} == {
        "All-cause mortality": [1, 2],
        "Serious adverse events": [8, 9],
        "Non-serious adverse events": [40, 41],
        "Sepsis (serious)": [2, 0],
        "Nausea (non-serious)": [30, 11],
    }
    assert [one.risk for one in found.bias] == ["unclear", "unclear", "low", "high", "unclear"]


def test_a_result_keeps_its_id_when_the_record_gains_an_outcome():
    falls = measure("Falls", row(3, 9))
    assert sheet(measure("Rash", row(1, 2)), falls).results[1].id == only(falls).id
