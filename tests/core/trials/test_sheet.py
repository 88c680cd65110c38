"""What a sheet holds, and when a result is only proposed."""

from dataclasses import replace

import pytest

from edgeproof.core.domain.result import Arm, EffectQuestion, Fact
from edgeproof.core.domain.sheet import Entry, Measurement, Sheet
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.agreement import cross_checked
from edgeproof.core.trials.figures import plain, read_figure, read_p
from edgeproof.core.trials.matching.answers import answers
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.results import MisreadError, result_of
from edgeproof.core.trials.times import same_time, times_in
from tests.sheets import MEANS, OPENING, SIZES, accepted, read, table, table_results, trial

TEFF, PLACEBO = Arm("teff", ("teff",), 40, False, 0, 0, id="A"), Arm("placebo", ("placebo",), 36, True, 0, 0, id="B")


def measured(statistic, arm=None, **numbers):
    return Measurement(f"{arm}{statistic}", statistic, tuple(Fact(*one, 0, 1) for one in numbers.items()), arm)


def worked(*measurements, first=TEFF, second=PLACEBO):
    entry = Entry("e", "stroke", measurements, 0, 1)
    return result_of(Sheet(arms=(TEFF, PLACEBO), entries=(entry,)), entry, first, second)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("at half a year", "Week 26", True),
        ("12 weeks", "3 mo", True),
        ("12 weeks", "12 months", False),
        ("on the third day", "72 h", True),
        ("one month", "1 year", False),
        ("0-48 h", "Day 2", True),
    ],
)
def test_times_are_compared_as_numbers(first, second, same):
    ((a,), (b,)) = times_in(first), times_in(second)
    assert same_time(a.days, b.days) == same


@pytest.mark.parametrize("text", ["cups per day", "6-min walk", "EQ-5D", "falls in the past 6 months"])
def test_a_rate_or_a_name_is_no_time(text):
    assert times_in(text) == ()


def test_a_comma_is_a_decimal_mark_unless_it_parts_two_limits():
    assert plain("RR 0,62; 95% CI 0,45 to 0,85") == "RR 0.62; 95% CI 0.45 to 0.85"
    assert plain("-0,45 (1,250 people)") == "-0.45 (1,250 people)"
    assert plain("3.5 (1,5)") == "3.5 (1,5)"


def test_a_power_of_ten_or_an_unknown_sign_is_never_read_as_a_plain_number():
    text = "P = 1.2 × 10^-5"
    assert read_p(text, 0, len(text)).exact.value == pytest.approx(1.2e-5)
    assert [read_figure(text, start, len(text)) for text, start in (("3 × 10^9", 0), ("\ufffd0.31 ± 0.6", 1))] == [
        None
    ] * 2


def test_an_interval_at_another_level_becomes_a_95_per_cent_one():
    facts = worked(measured("HR", estimate=0.7, ci_low=0.52, ci_high=0.95, level=80)).facts
    assert (facts.ci_low, facts.ci_high) == pytest.approx((0.44, 1.11), abs=0.01)


def test_a_hazard_ratio_is_kept_beside_its_counts_and_turns_with_the_arms():
    printed = measured("events", "A", events=8), measured("events", "B", events=16)
    printed += (measured("HR", estimate=0.4, ci_low=0.2, ci_high=0.8),)
    forward, backward = worked(*printed).facts, worked(*printed, first=PLACEBO, second=TEFF).facts
    assert (forward.measure, forward.estimate, forward.intervention_events) == ("HR", 0.4, 8)
    assert (backward.estimate, backward.ci_low, backward.intervention_events) == (2.5, 1.25, 16)


def test_a_conversion_is_named_and_a_count_must_fit_its_percentage():
    result = worked(measured("mean", "A", mean=5.1, se=0.1), measured("mean", "B", mean=5.6, se=0.2))
    assert (result.facts.comparator_sd, result.conversions[1]) == (1.2, "placebo: SD from the SE and 36 people")
    with pytest.raises(MisreadError, match="10 of 40 is not 70%"):
        worked(measured("events", "A", events=10, percent=70, step=1), measured("events", "B", events=18))


def test_figures_that_the_text_contradicts_are_marked_and_those_that_it_repeats_are_confirmed():
    def entry(name, table, *shares):
        figures = (measured("events", arm, percent=share) for arm, share in zip("AB", shares, strict=True))
        return Entry(name, "mortality", tuple(figures), len(name), 9, table=table)

    def checked(*in_text):
        entries = entry("table", 0, 95.6, 97.5), entry("text", None, *in_text)
        return cross_checked(Sheet(arms=(TEFF, PLACEBO), entries=entries))

    assert all(one.contradiction for one in checked(11.4, 15.2))
    first, second = checked(95.6, 97.5)
    assert (first.confirmations, first.contradiction, second.repeats) == (1, None, "table")


def test_a_contradicted_entry_is_only_proposed():
    sheet = reading_of(table("Mean ± SD | Teff | Placebo", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7"))
    doubted = replace(sheet, entries=tuple(replace(one, contradiction="The text differs.") for one in sheet.entries))
    asked = EffectQuestion("teff", "fasting glucose")
    assert [[one.result.state for one in answers(own, asked)] for own in (sheet, doubted)] == [
        ["accepted"],
        ["proposed"],
    ]


def test_words_and_figures_that_point_opposite_ways_are_both_only_proposed():
    opening = f"{OPENING}Fasting glucose was higher with teff than with placebo (p = 0.01).\n\n"
    document = table("Mean ± SD | Teff | Placebo", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7", opening=opening)
    assert accepted(document) == []


@pytest.mark.parametrize("name", ["Chicory", "Chitosan"])
def test_an_arm_may_start_like_the_name_of_a_test(name):
    opening = f"# {name} and glucose\n\nAdults were randomised to {name.lower()} (n = 40) or placebo (n = 36).\n\n"
    document = table(f"Mean ± SD | {name} | Placebo", "Fasting glucose | 5.1 ± 0.6 | 5.6 ± 0.7", opening=opening)
    assert read(document, intervention=name.lower()) == MEANS | SIZES


def test_every_time_under_a_heading_is_kept_and_so_is_the_baseline():
    rows = " | Teff | Placebo", "Nausea, n (%) |  | ", "0-8 h | 4 (10) | 9 (25)", "0-48 h | 10 (25) | 18 (50)"
    document = table(*rows)
    assert [(one.outcome, one.time_point) for one in table_results(document)] == [
        ("Nausea", "0-8 h"),
        ("Nausea", "0-48 h"),
    ]
    assert read(document, "nausea at 48 hours")["comparator_events"] == 18
    rows = "Mean ± SD | Teff | Placebo", "Weight |  | ", "Baseline | 81 ± 9 | 80 ± 8", "Week 8 | 78 ± 9 | 80 ± 8"
    assert [entry.stage for entry in reading_of(table(*rows)).entries] == ["baseline", "final"]


def test_nine_arms_each_have_their_figures():
    names = [f"Teff {dose} g" for dose in range(5, 45, 5)]
    head = " | ".join(f"{name} (n = 20)" for name in (*names, "Placebo"))
    cells = " | ".join(f"{5 + at / 10:.1f} ± 0.6" for at in range(9))
    opening = "# Doses of teff: a randomised trial\n\nAdults were randomised to eight doses of teff or placebo.\n\n"
    document = table(f"Mean ± SD | {head}", f"Fasting glucose | {cells}", opening=opening)
    assert [(one.intervention, one.facts.intervention_mean) for one in table_results(document)] == [
        (name, pytest.approx(5 + at / 10)) for at, name in enumerate(names)
    ]


def test_figures_follow_the_order_in_which_the_arms_are_named():
    sentence = (
        "Morphine consumption was greater with placebo than with teff [65 (SD 29) and 34.3 (SD 16.4) mg, respectively]."
    )
    numbers = read(trial(sentence), "morphine consumption")
    assert (numbers["intervention_mean"], numbers["intervention_sd"], numbers["comparator_mean"]) == (34.3, 16.4, 65)


def test_no_event_in_either_group_is_a_count_of_none():
    (result,) = reading_of(trial("No bradycardia was seen in either group.")).results
    assert result.facts.stated() == SIZES | {"intervention_events": 0, "comparator_events": 0}


def test_an_exception_to_no_difference_is_a_difference():
    document = trial("There were no differences in adverse effects, except less nausea in the teff group (P < 0.05).")
    found = answers(reading_of(document), EffectQuestion("teff", "nausea"))
    assert [one.result.direction for one in found] == ["decreases"]


def test_coded_arms_are_named_for_what_they_received():
    opening = (
        "# Teff or millet against nausea: a randomised trial\n\nPatients were randomly assigned to teff (group TF), "
        "millet (group ML) or placebo (group PL).\n\n## Results\n\n"
    )
    head = "n (%) | Group TF (n = 40) | Group ML (n = 40) | Group PL (n = 40)"
    document = table(head, "Nausea | 4 (10) | 16 (40) | 20 (50)", opening=opening)
    arms = reading_of(document).arms
    assert [(arm.name.lower(), arm.control) for arm in arms] == [("teff", False), ("millet", False), ("placebo", True)]
    assert read(document, "nausea", "teff", "millet")["comparator_events"] == 16


@pytest.mark.parametrize(
    ("sentence", "outcome"),
    [
        ("Teff lowered non-HDL-C and raised HDL-C compared with placebo.", "HDL cholesterol"),
        (
            "With teff there was a trend (P = 0.079) towards a smaller hip circumference than with placebo.",
            "hip circumference",
        ),
    ],
)
def test_a_neighbours_fall_or_a_trend_is_no_fall(sentence, outcome):
    assert "decreases" not in [one.direction for one in accepted(trial(sentence), outcome)]


def test_everyday_words_find_the_papers_own():
    opening = "# Flaxseed: a randomised trial\n\nAdults were randomised to flaxseed (n = 40) or placebo (n = 36).\n\n"
    rows = (
        "Mean ± SD | Flaxseed | Placebo",
        "Plasma glucose | 5.1 ± 0.6 | 5.6 ± 0.7",
        "Weight | 80.1 ± 9.6 | 81.6 ± 9.7",
    )
    document = table(*rows, opening=opening)
    assert read(document, "blood sugar", "linseed") == MEANS | SIZES
    assert (read(document, "blood pressure", "linseed"), read(document, "blood sugar", "aspirin")) == (None, None)


def test_a_cell_with_a_line_for_each_time_and_a_table_that_is_a_picture():
    body = """<body><p>Adults were randomised to teff or placebo.</p><table-wrap><label>Table 2</label><table><thead>
    <tr><th>Mean ± SD</th><th>Teff (n = 40)</th><th>Placebo (n = 36)</th></tr></thead><tbody><tr>
    <td>Fasting glucose (mg dl<sup>−1</sup>)<break/>Baseline<break/>Week 12</td>
    <td>5.7 ± 0.5<break/>5.1<sup>a</sup> ± 0.6</td><td>5.8 ± 0.5<break/>5.6 ± 0.7</td></tr></tbody></table></table-wrap>
    <table-wrap><label>Table 3</label><graphic/></table-wrap></body>"""
    (document,) = read_documents(f"<article><front><article-meta/></front>{body}</article>".encode(), "teff.nxml")
    (result,) = table_results(document)
    assert (result.time_point, result.facts.stated()) == ("Week 12", MEANS | SIZES | {"unit": "mg/dL"})
    assert [one.reason.partition(".")[0] for one in reading_of(document).dropped] == ["Table 3 is unread"]


def test_a_visits_code_has_the_time_that_the_notes_give_it():
    rows = "Weight, mean ± SD | Teff | Placebo", "T0 | 81 ± 9 | 80 ± 8", "T1 | 79 ± 9 | 80 ± 7", "T2 | 76 ± 9 | 80 ± 6"
    document = table(*rows, caption="Weight", notes="T0: baseline; T1: after six weeks; the visit at one year (T2).")
    assert [entry.days for entry in reading_of(document).entries] == [None, 42, 365.25]


def test_a_captions_time_is_not_given_to_a_column_beside_one_that_has_its_own():
    rows = "Mean ± SD | Post-treatment | Six-month follow-up", "Teff | 78 ± 9 | 76 ± 9", "Placebo | 80 ± 8 | 81 ± 8"
    document = table(*rows, caption="Weight after treatment and at six months")
    assert [entry.days and round(entry.days) for entry in reading_of(document).entries] == [None, 183]


def test_a_spread_in_a_cell_of_its_own_joins_its_mean():
    document = table("Mean (SD) | Teff |  | Placebo | ", "Fasting glucose | 5.1 | (0.6) | 5.6 | (0.7)")
    assert table_results(document)[0].facts.stated() == MEANS | SIZES


def test_brackets_that_are_both_arms_shares_are_not_deviations_whatever_the_header_says():
    rows = (
        "Mean (SD) | Teff (n = 40) | Placebo (n = 36)",
        "Weight | 78 (9.1) | 80 (8.4)",
        "Relapse | 7 (17.5) | 13 (36.1)",
    )
    weight, relapse = (one.facts for one in table_results(table(*rows)))
    assert (weight.intervention_sd, relapse.intervention_events, relapse.comparator_events) == (9.1, 7, 13)


def test_a_column_that_is_headed_as_a_spread_is_one():
    rows = "Group | N | Mean | Std. Deviation", "Teff | 40 | 5.1 | 0.6", "Placebo | 36 | 5.6 | 0.7"
    (result,) = table_results(table(*rows, caption="Fasting glucose at the end of the trial"))
    assert result.facts.stated() == MEANS | SIZES


def test_figures_of_a_few_of_an_arms_people_are_only_proposed():
    head = "Mean ± SD | Teff (n = 40) | Placebo (n = 36)"
    rows = (
        "Weight | 78 ± 9 | 80 ± 8",
        "Waist | 91 ± 7 | 93 ± 8",
        "Fasting glucose | 5.1 ± 0.6 (n = {}) | 5.6 ± 0.7 (n = {})",
    )
    few, most = (table(head, *rows[:2], rows[2].format(*sizes)) for sizes in ((7, 6), (38, 35)))
    assert (read(few), read(most)["intervention_total"]) == (None, 38)


@pytest.mark.parametrize(("sign", "expected"), [("", []), ("-", ["decreases"])])
def test_a_fall_that_is_printed_as_a_positive_change_is_no_rise(sign, expected):
    said = "Significant improvement was observed in fasting glucose in the teff arm.\n\n"
    rows = (
        "Mean change ± SD | Teff (n = 40) | Placebo (n = 36)",
        f"Fasting glucose | {sign}15.2 ± 19.2 | {sign}2.2 ± 10.0",
    )
    document = table(*rows, caption="Mean change from baseline after 12 weeks", opening=OPENING + said)
    assert [one.direction for one in accepted(document, "fasting glucose")] == expected
