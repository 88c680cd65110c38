import math

import pytest

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.results import contradiction
from edgeproof.core.trials.tables.quotes import quote
from tests.sheets import MEANS, OPENING, SIZES, accepted, first, read, table, table_results, trial


def test_arms_have_their_names_sizes_and_spans():
    document = table(" | TP | Placebo", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7")
    teff, placebo = reading_of(document).arms
    assert (teff.name, teff.size, teff.control, placebo.size, placebo.control) == ("teff porridge", 40, False, 36, True)
    assert "TP" in teff.names
    assert document.text[slice(*teff.size_span)] == "40"


def test_coded_groups_are_known_by_what_they_were_given():
    opening = "# Two porridges\n\nSixty adults were randomised to three groups of 20. Group A received oats, group B received teff, and group C received placebo.\n\n"
    document = table(" | Group A | Group B | Group C", "Nausea, n (%) | 2 (10) | 4 (20) | 8 (40)", opening=opening)
    assert first(document, "nausea", "teff") == {
        "intervention_events": 4,
        "intervention_total": 20,
        "comparator_events": 8,
        "comparator_total": 20,
    }
    assert first(document, "nausea", "teff", "oats")["comparator_events"] == 2
    assert read(document, "nausea", "millet") is None


@pytest.mark.parametrize(
    "rows",
    [
        (" | Teff | Placebo", "Fasting glucose, mean (SD) | 5.1 (0.6) | 5.6 (0.7)"),
        (" | Placebo | TP", "Fasting glucose, mean ± SD | 5·6 ± 0·7 | 5·1 ± 0·6"),
        (" | Teff | Placebo", "--- | --- | ---", "Fasting glucose, mean (SD) | 5,1 (0,6) | 5,6 (0,7)"),
        (" | Teff | Teff | Placebo | Placebo", " | Mean | SD | Mean | SD", "Fasting glucose | 5.1 | 0.6 | 5.6 | 0.7"),
        (
            "Mean ± SD | Teff before | Teff after | Placebo before | Placebo after",
            "Fasting glucose | 5.7 ± 0.5 | 5.1 ± 0.6 | 5.7 ± 0.5 | 5.6 ± 0.7",
        ),
        (
            "Mean ± SD | Teff | Placebo",
            "Fasting glucose |  | ",
            "Baseline | 5.7 ± 0.5 | 5.7 ± 0.5",
            "Week 4 | 5.4 ± 0.5 | 5.7 ± 0.5",
            "Week 8 | 5.1 ± 0.6 | 5.6 ± 0.7",
        ),
        ("Mean ± SD | Weight | Fasting glucose", "Teff | 80.2 ± 9.0 | 5.1 ± 0.6", "Placebo | 81.0 ± 8.0 | 5.6 ± 0.7"),
        (
            "Mean ± SD | Group | Baseline | Week 8",
            "Fasting glucose | Teff | 5.7 ± 0.5 | 5.1 ± 0.6",
            " | Placebo | 5.7 ± 0.5 | 5.6 ± 0.7",
        ),
    ],
)
def test_each_layout_of_table_gives_the_same_numbers(rows):
    document = table(*rows)
    assert read(document) == MEANS | SIZES
    result = [result for result in table_results(document) if result.outcome == "Fasting glucose"][-1]
    assert (result.facts.stated(), result.direction, result.primary) == (MEANS | SIZES, "decreases", True)
    printed = {
        fact.name: document.text[fact.start : fact.end].replace("·", ".").replace(",", ".") for fact in result.numbers
    }
    assert printed == {name: str(value) for name, value in (MEANS | SIZES).items()}


def test_spanning_headers_of_jats_name_the_arms():
    body = """<body><table-wrap><label>Table 2</label><caption><p>Outcomes</p></caption><table><thead>
    <tr><th rowspan="2"/><th colspan="2">Teff (n = 40)</th><th colspan="2">Placebo (n = 36)</th><th rowspan="2">P</th></tr>
    <tr><th>Baseline</th><th>Week 8</th><th>Baseline</th><th>Week 8</th></tr></thead><tbody>
    <tr><td>Fasting glucose (mmol/l)</td><td>5.7 ± 0.5</td><td>5.1 ± 0.6</td><td>5.7 ± 0.5</td><td>5.6 ± 0.7</td><td>0.002<xref ref-type="table-fn">1</xref></td></tr>
    </tbody></table><table-wrap-foot><p>Values are means ± SD.</p></table-wrap-foot></table-wrap></body>"""
    (document,) = read_documents(f"<article><front><article-meta/></front>{body}</article>".encode(), "teff.nxml")
    (result,) = table_results(document)
    assert (result.facts.stated(), result.time_point) == (
        MEANS | SIZES | {"p_value": 0.002, "unit": "mmol/L"},
        "Week 8",
    )
    caption, header, row = quote(document, result.start, result.end).splitlines()
    assert (caption, row) == ("Table 2 Outcomes", document.text[result.start : result.end])
    assert "Placebo (n = 36) Week 8" in header


def test_a_standard_error_or_an_interval_becomes_a_deviation():
    errors = table(" | Teff | Placebo", "Fasting glucose | 5.1 ± 0.1 | 5.6 ± 0.2", notes="Values are means ± SEM.")
    assert read(errors)["comparator_sd"] == pytest.approx(0.2 * 6)
    intervals = table("Mean (95% CI) | Teff | Placebo", "Fasting glucose | 5.1 (4.9 to 5.3) | 5.6 (5.2 to 6.0)")
    assert read(intervals)["comparator_sd"] == pytest.approx(0.4 / 2.0301 * 6, rel=1e-3)


def test_standard_errors_give_the_differences_error_when_sizes_are_unknown():
    document = table(
        "Mean ± SEM | Teff | Placebo",
        "Fasting glucose | 5.1 ± 0.3 | 5.6 ± 0.4",
        opening="# Teff or placebo for glucose\n\n",
    )
    found = first(document, intervention="teff")
    assert (found["estimate"], found["se"]) == (-0.5, 0.5)


def test_a_header_that_counts_nobody_gives_way_to_the_arms_size():
    numbers = read(table("Mean ± SD | Teff (n = 0) | Placebo (n = 36)", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7"))
    assert numbers == MEANS | SIZES


def test_an_unnamed_spread_is_what_the_test_shows_it_to_be():
    assert (
        read(table(" | Teff | Placebo | p", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7 | 0.001"))["intervention_sd"]
        == 0.6
    )
    as_errors = table(" | Teff | Placebo | p", "Fasting glucose | 5.1 ± 0.2 | 5.6 ± 0.2 | 0.08")
    assert read(as_errors)["intervention_sd"] == pytest.approx(0.2 * math.sqrt(40))


def test_a_median_gives_a_direction_and_no_mean():
    (result,) = table_results(
        table("Median (IQR) | Teff | Placebo | p", "Fasting glucose | 5.1 (4.8-5.5) | 5.6 (5.1-6.2) | <0.01")
    )
    assert (result.direction, result.facts.stated()) == ("decreases", SIZES)


@pytest.mark.parametrize(
    "cells", ["10 (25%) | 18 (50%)", "10/40 | 18/36", "25% (10/40) | 50% (18/36)", "25% | 50%", "10 (25.0) | 18 (50.0)"]
)
def test_events_are_read_however_they_are_printed(cells):
    assert read(table(" | Teff | Placebo", f"Bloating | {cells}"), "bloating") == SIZES | {
        "intervention_events": 10,
        "comparator_events": 18,
    }


def test_a_percentage_that_does_not_fit_its_count_is_rejected_with_the_reason():
    document = table(" | Teff | Placebo", "Bloating | 10 (70%) | 18 (50%)")
    assert table_results(document) == []
    ((start, end, reason),) = ((one.start, one.end, one.reason) for one in reading_of(document).dropped)
    assert (reason, document.text[start:end]) == ("Bloating: 10 of 40 is not 70%", "| Bloating | 10 (70%) | 18 (50%) |")


@pytest.mark.parametrize(
    "caption", ["Baseline characteristics", "Participants' characteristics and usual diet", "The two groups"]
)
def test_a_baseline_table_is_no_result(caption):
    rows = (
        " | Teff | Placebo | p",
        "Age, years | 44 ± 9 | 45 ± 8 | 0.6",
        "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7 | 0.01",
    )
    assert table_results(table(*rows, caption=caption)) == []
    assert read(table(*rows, caption=caption)) is None


def test_a_test_within_an_arm_is_not_taken_for_one_between_arms():
    header = "Mean ± SD | Teff before | Teff after | p | Placebo before | Placebo after | p"
    (result,) = table_results(
        table(header, "Fasting glucose | 6.0 ± 0.9 | 5.5 ± 0.9 | 0.001 | 6.0 ± 0.9 | 5.6 ± 0.9 | 0.004")
    )
    assert (result.direction, result.facts.p_value) == ("has_no_effect_on", None)


def test_final_values_of_arms_that_began_apart_are_only_proposed():
    header = "Mean ± SD | Teff before | Teff after | Placebo before | Placebo after | p"
    document = table(header, "Fasting glucose | 6.6 ± 0.9 | 5.8 ± 0.9 | 5.6 ± 0.9 | 5.6 ± 0.9 | 0.01")
    assert read(document) is None
    assert "began so far apart" in table_results(document)[0].doubt


def test_the_time_that_a_claim_names_is_the_one_read():
    document = table(
        "Mean ± SD | Teff | Placebo",
        "Fasting glucose |  | ",
        "Week 4 | 5.4 ± 0.5 | 5.7 ± 0.5",
        "Week 8 | 5.1 ± 0.6 | 5.6 ± 0.7",
    )
    assert read(document, "fasting glucose at 4 weeks")["intervention_mean"] == 5.4
    assert read(document, "fasting glucose at 6 months") is None


@pytest.mark.parametrize(
    ("label", "asked"),
    [
        ("VLDL cholesterol", "LDL cholesterol"),
        ("Interleukin 8", "interleukin 6"),
        ("Onset of nausea", "duration of nausea"),
        ("Death or stroke", "death"),
        ("Pain-free days", "pain"),
        ("Insulin resistance", "insulin"),
        ("Systolic pressure", "pressure"),
        ("Length for age", "length for age < -2"),
    ],
)
def test_another_outcome_with_the_same_words_gives_no_numbers(label, asked):
    document = table("Mean ± SD | Teff | Placebo", f"{label} | 5.1 ± 0.6 | 5.6 ± 0.7")
    assert [entry.outcome for entry in reading_of(document).entries] == [label]
    assert read(document, asked) is None


@pytest.mark.parametrize(
    "sentence",
    [
        "Fasting glucose was 5.1 (SD 0.6) with teff and 5.6 (SD 0.7) with placebo.",
        "Fasting glucose was higher with placebo (5.6, SD 0.7) than with TP (5.1, SD 0.6).",
        "Mean ± SD fasting glucose was 5.6 ± 0.7 and 5.1 ± 0.6 in the placebo and teff groups, respectively.",
        "Compared with placebo, teff gave lower fasting glucose (mean ± SD, 5.6 ± 0.7 vs 5.1 ± 0.6).",
        "Weight was 80.2 (SD 9.0) with teff and 81.0 (SD 8.0) with placebo; fasting glucose was 5.1 (SD 0.6) with teff and 5.6 (SD 0.7) with placebo.",
    ],
)
def test_each_wording_of_a_sentence_gives_each_arm_its_own_numbers(sentence):
    assert read(trial(sentence)) == MEANS | SIZES


def test_a_reported_effect_has_its_measure_and_its_sign():
    lowered = trial("Teff lowered fasting glucose by 0.4 mmol/L (95% CI 0.2 to 0.6) compared with placebo.")
    assert read(lowered).items() >= {"measure": "MD", "estimate": -0.4, "ci_low": -0.6, "ci_high": -0.2}.items()
    ratio = trial("Bloating was rarer with teff than with placebo (odds ratio 0.5, 95% CI 0.25-0.8).")
    assert read(ratio, "bloating") == {"measure": "OR", "estimate": 0.5, "ci_low": 0.25, "ci_high": 0.8}
    assert read(ratio, "bloating", "placebo", "teff") == {"measure": "OR", "estimate": 2, "ci_low": 1.25, "ci_high": 4}


def test_a_lower_hazard_is_longer_survival():
    (result,) = accepted(trial("Survival was longer with teff than with placebo (HR 0.6, 95% CI 0.4-0.9)."), "survival")
    assert (result.direction, result.facts.has_numbers) == ("increases", False)


@pytest.mark.parametrize(
    "sentence",
    [
        "With teff, fasting glucose fell from 5.6 ± 0.7 to 5.1 ± 0.6.",
        "At baseline, fasting glucose was 5.1 (SD 0.6) with teff and 5.6 (SD 0.7) with placebo.",
        "Fasting glucose was lower with teff than with placebo (MD -0.4, 95% CI -0.3 to -0.1).",
        "Fasting glucose decreased by 0.5 with teff but increased by 0.6 with placebo.",
        "Fasting glucose changed in the teff group (5.6 ± 0.7 vs 5.1 ± 0.6).",
        "Fasting glucose was lower with teff than with placebo (5.6 ± 0.7 vs 5.1 ± 0.6).",
        "Fasting glucose was 5.1 with teff and 5.6 with placebo.",
        "Fasting glucose stayed at 5.1-5.9 with teff and 5.6-6.0 with placebo (p = 0.3).",
        "Among those who had diabetes, fasting glucose was 5.1 (SD 0.6) with teff and 5.6 (SD 0.7) with placebo.",
    ],
)
def test_figures_that_are_no_comparison_or_cannot_be_right_are_not_read(sentence):
    assert read(trial(sentence)) is None


def test_an_unnamed_ratio_is_not_taken_for_a_difference():
    sentence = "Fasting glucose was as high with teff as with placebo (difference 1.02, 95% CI 0.69 to 1.53, p = 0.9)."
    assert "estimate" not in (read(trial(sentence)) or {})


OVER_TIME = (
    "Mean ± SD | Teff | Placebo",
    "Fasting glucose |  | ",
    "Week 4 | 5.1 ± 0.6 | 5.6 ± 0.7",
    "Week 8 | 4.6 ± 0.6 | 5.5 ± 0.7",
)


def test_spreads_that_the_rows_own_test_contradicts_are_not_pooled():
    assert read(table("Mean ± SD | Teff | Placebo | p", "Fasting glucose | 5.1 ± 0.1 | 5.6 ± 0.1 | 0.3")) is None


def test_of_times_hours_apart_none_is_read_unless_it_is_named():
    document = table("Mean ± SD | Teff | Placebo", "Pain |  | ", "2 h | 5.1 ± 0.6 | 5.6 ± 0.7", "24 h | 1 ± 1 | 2 ± 1")
    assert (read(document, "pain"), read(document, "pain at 2 hours")) == (None, MEANS | SIZES)


def test_two_tables_that_differ_give_nothing_unless_one_is_later():
    def both(first, second):
        rows = "| Mean ± SD | Teff | Placebo |\n| Fasting glucose | {} ± 0.6 | 5.6 ± 0.7 |\n\n"
        return read(trial(f"Table 2. {first}\n\n{rows.format(4.4)}Table 3. {second}\n\n{rows.format(5.1)}"))

    assert both("Outcomes in Leeds", "Outcomes in York") is None
    assert both("Outcomes at week 4", "Outcomes at week 8") == MEANS | SIZES


def test_a_fall_that_is_printed_as_a_positive_change_is_rejected():
    rows = "Mean ± SD | Teff | Placebo", "Change in fasting glucose | 0.9 ± 0.6 | 0.1 ± 0.7"
    assert read(table(*rows, notes="Teff raised fasting glucose."))["intervention_mean"] == 0.9
    fell = table(*rows, notes="Teff reduced fasting glucose.")
    assert accepted(fell) == []


def test_a_name_that_another_row_tells_apart_is_not_shortened():
    rows = "Mean ± SD | Teff | Placebo", "Sleep quality score | 5.1 ± 0.6 | 5.6 ± 0.7"
    assert read(table(*rows), "sleep quality") == MEANS | SIZES
    assert read(table(*rows, "Naps at weekends | 2.0 ± 1.0 | 2.2 ± 1.0"), "sleep quality score, at weekends") is None


def test_a_table_that_leaves_out_the_claims_arm_gives_no_other_arm():
    opening = "# Grains\n\nAdults were randomised to teff (n = 40), oats (n = 38) or placebo (n = 36).\n\n"
    document = table("Mean ± SD | Oats | Placebo", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7", opening=opening)
    assert (read(document, intervention="teff"), read(document, intervention="oats")["intervention_mean"]) == (
        None,
        5.1,
    )


def test_a_stratums_row_does_not_answer_for_everyone():
    rows = "Lean: Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7", "Obese: Fasting glucose | 6.4 ± 0.6 | 6.3 ± 0.7"
    document = table("Mean ± SD | Teff | Placebo", *rows)
    assert (read(document), read(document, "fasting glucose in the obese")["intervention_mean"]) == (None, 6.4)


def test_an_answer_of_no_is_not_the_arms_size():
    rows = "Mean ± SD | Teff | Placebo", "Liked it |  | ", "No | 10 | 19", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7"
    assert read(table(*rows)) == MEANS | SIZES


@pytest.mark.parametrize(
    "label", ["Snacks per 24 h", "Falls in the past 6 months", "2 h glucose", "5–12 years", "T1/2"]
)
def test_a_time_in_a_baseline_rows_name_does_not_make_it_a_result(label):
    rows = "Mean ± SD | Teff | Placebo", f"{label} | 5.1 ± 0.6 | 5.6 ± 0.7"
    document = table(*rows, caption="Baseline characteristics")
    assert accepted(document, "weight") == accepted(document, "change in weight") == []
    assert all(one.state == "proposed" for one in table_results(document))


def test_counts_among_means_stay_counts_and_an_unnamed_ratio_is_no_difference():
    header = "Mean ± SD | Teff | Placebo | Treatment effect (95% CI)"
    numbers = read(table(header, "Bloating | 15 (37.5) | 12 (33.3) | 1.13 (0.61 to 2.07)"), "bloating")
    assert numbers == SIZES | {"intervention_events": 15, "comparator_events": 12}


def test_a_spread_is_what_the_methods_say_that_it_is():
    rows = " | Teff | Placebo", "Fasting glucose | 5.1 ± 0.1 | 5.6 ± 0.2"
    opening = OPENING.replace("## Results", "Data are given as mean ± SEM.\n\n## Results")
    assert read(table(*rows, opening=opening))["comparator_sd"] == pytest.approx(1.2)


@pytest.mark.parametrize(
    ("sentence", "sizes"),
    [
        ("Of them, 40 were assigned to teff and 36 to placebo.", [40, 36]),
        ("There were thirty-eight adults in each group.", [38, 38]),
        ("We included the diaries of 4 adults in the teff group and 3 in the placebo group.", [None, None]),
    ],
)
def test_arms_take_their_sizes_from_a_sentence_that_counts_everyone(sentence, sizes):
    document = trial(sentence, "# Teff: a randomised trial\n\n76 adults were randomised to teff or placebo.\n\n")
    assert [arm.size for arm in reading_of(document).arms] == sizes


def test_a_group_that_consisted_of_so_many_has_that_size():
    opening = "# Grains\n\nGroup 1 received teff and group 2 received placebo.\n\n"
    document = trial("Group I consisted of 22, and group II consisted of 20 patients.", opening)
    assert [(arm.name, arm.size) for arm in reading_of(document).arms] == [("teff", 22), ("placebo", 20)]


def test_two_steps_from_baseline_give_the_final_values():
    sentence = (
        "Fasting glucose fell from 5.5 (SD 0.5) to 5.1 (SD 0.6) with teff "
        "and rose from 5.4 (SD 0.5) to 5.6 (SD 0.7) with placebo (p = 0.04)."
    )
    assert read(trial(sentence)).items() >= (MEANS | SIZES).items()


def test_a_clause_does_not_answer_for_the_next_one():
    document = trial(
        "Nausea and rash were no commoner with teff than with placebo (nausea: 4/40 vs 5/36; rash: 1/40 vs 2/36). "
        "The anxiety inventory total score was 5.1 (SD 0.6) with teff and 5.6 (SD 0.7) with placebo."
    )
    assert (read(document, "nausea") or {}).get("intervention_events") in (None, 4)
    assert read(document, "anxiety inventory worry score") is None


@pytest.mark.parametrize(
    "rows",
    [
        (" | Teff | Placebo", "Fasting glucose (0/1/2, n) | 10/17/13 | 9/13/14"),
        ("Teff (n = 40) | Placebo (n = 36) | Teff", "Fasting glucose, mean ± SD | 5.1 ± 0.6 | 5.6 ± 0.7"),
    ],
)
def test_counts_of_grades_and_headers_that_have_slipped_give_nothing(rows):
    assert read(table(*rows)) is None


def test_a_heading_that_speaks_of_change_does_not_make_a_baseline_a_result():
    rows = "n (%) | Teff | Placebo", "Stage of change |  | ", "Preparation | 10 (25) | 9 (25)"
    document = table(*rows, caption="Baseline characteristics")
    assert accepted(document, "weight") == accepted(document, "change in weight") == []
    assert all(one.state == "proposed" for one in table_results(document))


def test_a_row_for_each_arm_has_its_own_size_and_its_spread_in_columns():
    header = " | Group | n | Week 0 | Week 8 average (mmol/L) | SD (mmol/L)"
    rows = "Fasting glucose | Teff | 31 | 5.7 | 5.1 | 0.6", " | Placebo | 30 | 5.7 | 5.6 | 0.7"
    assert read(table(header, *rows)) == MEANS | {"intervention_total": 31, "comparator_total": 30, "unit": "mmol/L"}


def test_a_column_of_p_values_needs_no_header():
    (result,) = table_results(table(" | Teff | Placebo | ", "Stay, median (range) | 3 (1–9) | 5 (2–9) | p = 0.01"))
    assert result.direction == "decreases"


def test_a_change_that_is_printed_without_its_sign_gives_way_to_the_final_values():
    header = "Mean ± SD | Teff before | Teff after | Teff change | Placebo before | Placebo after | Placebo change"
    row = "Fasting glucose | 5.8 ± 0.5 | 5.1 ± 0.6 | 0.7 ± 0.3 | 5.8 ± 0.5 | 5.6 ± 0.7 | 0.2 ± 0.3"
    assert first(table(header, row)) == MEANS | SIZES


def test_a_handful_of_events_in_one_arm_shows_no_effect():
    (result,) = table_results(table("n (%) | Teff | Placebo", "Rash | 0 (0) | 4 (11.1)"))
    assert (result.direction, result.facts.comparator_events) == ("has_no_effect_on", 4)


def test_columns_headed_only_by_what_they_compare_are_tests():
    header = "Mean ± SD | Teff T0 | Teff T1 | Placebo T0 | Placebo T1 | Teff: T0 vs. T1 | T1: Placebo vs. Teff"
    row = "Fasting glucose | 5.8 ± 0.5 | 5.1 ± 0.6 | 5.8 ± 0.5 | 5.6 ± 0.7 | 0.047 * | 0.002 *"
    assert read(table(header, row)) == MEANS | SIZES | {"p_value": 0.002}


def test_an_arm_just_outside_each_spanning_header_takes_its_time():
    head = " |  | Week 6 |  | Week 18", "Mean ± SD | Placebo | Teff | Placebo | Teff"
    assert first(table(*head, "Fasting glucose | 5.7 ± 0.5 | 5.4 ± 0.5 | 5.6 ± 0.7 | 5.1 ± 0.6")) == MEANS | SIZES


def test_a_number_that_tells_arms_apart_is_no_footnote():
    opening = "# Two diets\n\nAdults were randomised to three groups.\n\n"
    head = "Mean ± SD | Diet 1 (n = 40) | Diet 2 (n = 38) | Control (n = 36)"
    document = table(head, "Fasting glucose | 5.1 ± 0.6 | 5.4 ± 0.5 | 5.6 ± 0.7", opening=opening)
    assert read(document, intervention="diet 1") == MEANS | SIZES
    assert read(document, intervention="diet 2")["intervention_mean"] == 5.4


@pytest.mark.parametrize("label", ["Prior changes: weight", "Weight change in the past year"])
def test_a_change_before_the_trial_is_no_result(label):
    rows = "Mean ± SD | Teff | Placebo", "Age | 51 ± 9 | 52 ± 8", f"{label} | -3.7 ± 4.0 | -3.8 ± 4.3"
    document = table(*rows, caption="Baseline characteristics")
    assert accepted(document, "weight") == accepted(document, "change in weight") == []
    assert all(one.state == "proposed" for one in table_results(document))


def test_a_row_is_found_by_what_its_abbreviation_stands_for():
    rows = "Mean ± SD | Teff | Placebo", "GLV | 5.1 ± 0.6 | 5.6 ± 0.7"
    assert read(table(*rows, notes="GLV, gastric lumen volume."), "gastric lumen volume") == MEANS | SIZES


def test_a_word_of_the_caption_that_belongs_to_another_row_does_not_name_this_one():
    rows = "Leptin in serum | 9.1 ± 0.6 | 7.6 ± 0.7", "Leptin relative expression in fat cells | 5.1 ± 0.6 | 5.6 ± 0.7"
    document = table("Mean ± SD | Teff | Placebo", *rows, caption="Serum markers and gene expression")
    assert read(document, "leptin expression") in (None, MEANS | SIZES)


def test_one_side_of_a_joint_is_not_the_other():
    document = trial("Medial cartilage volume was lower with teff than with placebo (5.1 ± 0.6 vs 5.6 ± 0.7).")
    assert read(document, "medial cartilage volume")["intervention_mean"] == 5.1
    assert read(document, "lateral cartilage volume") is None


def test_what_was_eaten_is_not_what_is_in_the_blood():
    rows = "Mean ± SD | Teff | Placebo", "Cholesterol (mg/d) | 210 ± 40 | 260 ± 50"
    (result,) = table_results(table(*rows, caption="Nutrient intakes during the trial"))
    assert result.outcome == "Cholesterol intake"


@pytest.mark.parametrize(
    ("facts", "direction", "reason"),
    [
        (StudyFacts(intervention_events=12, intervention_total=10), None, "is above intervention_total"),
        (StudyFacts(measure="RR", estimate=2.0, ci_low=0.5, ci_high=1.5), None, "outside its interval"),
        (StudyFacts(measure="RR", estimate=0.8), "increases", "do not show that the intervention increases"),
        (StudyFacts(measure="MD", estimate=2, ci_low=1, ci_high=3), "has_no_effect_on", "excludes no effect"),
    ],
)
def test_a_check_of_arithmetic_names_what_is_wrong(facts, direction, reason):
    assert reason in (facts.impossibility or contradiction(facts, direction))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "|\n|\n",
        "| a | b |\n| 1 |\n",
        "| | Teff (n = 0) | Placebo (n = 0) |\n| Pain | 0/0 | 0 (0%) |\n",
        "(" * 3000,
        "1 ± 1 vs " * 400,
    ],
)
def test_text_with_no_trial_in_it_gives_nothing(text):
    document = Document("d", text)
    assert (table_results(document), read(document, "pain")) == ([], None)


def test_arms_that_lie_impossibly_far_apart_are_only_proposed_whatever_the_spread_is_called():
    unnamed = table(" | Teff | Placebo", "Fasting glucose | 5.1 ± 0.06 | 5.6 ± 0.07")
    assert (read(unnamed) or {}).get("intervention_sd") != 0.06
    named = table("Mean ± SD | Teff | Placebo", "Fasting glucose | 5.1 ± 0.06 | 5.6 ± 0.07")
    assert read(named) is None


def test_a_columns_percentages_give_its_total_where_the_arms_size_does_not_fit_them():
    rows = "Nausea | 17 (28.3) | 12 (21.8)", "Rash | 14 (23.3) | 13 (23.6)", "Cough | 29 (48.3) | 31 (56.4)"
    found = first(table("Episodes, n (%) | Teff | Placebo", *rows), "rash")
    assert (found["intervention_total"], found["comparator_total"]) == (60, 55)


def test_those_without_an_outcome_are_not_counted_as_having_it():
    rows = "Bloating |  | ", "Absent | 30 (75) | 18 (50)"
    assert read(table("n (%) | Teff | Placebo", *rows), "bloating") is None


def test_a_row_that_lacks_a_word_which_another_row_has_is_only_proposed():
    rows = "Step count | 5.1 ± 0.6 | 5.6 ± 0.7", "Naps at weekends | 2.0 ± 1.0 | 2.2 ± 1.0"
    assert read(table("Mean ± SD | Teff | Placebo", *rows), "step count at weekends") is None


def test_a_sentences_figures_are_paired_across_others_of_another_kind():
    sentence = (
        "Fasting glucose was 5.1 ± 0.6 with teff (n = 40) and 5.6 ± 0.7 with placebo (n = 36), "
        "and weight was 80.2 ± 9.0 and 81.0 ± 8.0 kg."
    )
    assert first(trial(sentence)).items() >= MEANS.items()
    assert first(trial(sentence), "weight")["comparator_mean"] == 81


@pytest.mark.parametrize("dose", ["50,000 IU", "100 000 IU", "1,500 mg"])
def test_a_dose_keeps_its_thousands(dose):
    opening = f"# Vitamin D\n\nAdults were randomly assigned to {dose} of vitamin D or placebo.\n\n"
    assert trial("Nothing else happened to them.", opening).facts.dose == dose


@pytest.mark.parametrize(
    "aside", ["P = 3.4 × 10^-6", "p = 2.1e-4", "mean difference -0,38 mmol/L; 95% CI -0,61 to -0,15; p = 0,002"]
)
def test_words_are_weighed_with_an_exponent_or_a_decimal_comma_as_printed(aside):
    found = accepted(trial(f"Fasting glucose was lower in the teff group than in the placebo group ({aside})."))
    assert [one.direction for one in found] == ["decreases"]


def test_a_row_that_is_usually_a_baseline_takes_its_stage_from_its_column():
    rows = "Systolic blood pressure (mmHg) | 121 ± 10 | 130 ± 12", "Pain score | 2.1 ± 1.0 | 3.4 ± 1.1"
    rows += ("Walking distance (m) | 410 ± 52 | 380 ± 61", "Sleep score | 6.1 ± 2.0 | 6.4 ± 2.1")
    document = table("Mean ± SD | Teff | Placebo", *rows, caption="Outcomes at 12 weeks")
    assert read(document, "systolic blood pressure")["intervention_mean"] == 121
