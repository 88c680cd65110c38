"""Tables with one row for each arm."""

import io
import math
import random

import openpyxl
import pytest

from edgeproof.core.domain.limits import MOST_ARMS
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.records import Columns, Rejection
from edgeproof.core.formats.rows.triples import read_triples
from tests.core.formats.reading import read
from tests.trials import pooled

HEADER = "source,treatment,outcome,events,total"
ARMS = [
    ("Ash 2001", "zinc", 10, 100),
    ("Ash 2001", "placebo", 20, 101),
    ("Ash 2001", "honey", 15, 102),
    ("Elm 2004", "zinc", 4, 50),
    ("Elm 2004", "honey", 9, 51),
]
PAIRS = {
    ("Ash 2001", "zinc", "placebo", 10, 100, 20, 101),
    ("Ash 2001", "honey", "placebo", 15, 102, 20, 101),
    ("Ash 2001", "honey", "zinc", 15, 102, 10, 100),
    ("Elm 2004", "honey", "zinc", 9, 51, 4, 50),
}


def table(header, rows, separator=","):
    return "\n".join([header, *(separator.join(map(str, row)) for row in rows)])


def pairs(rows):
    names = ("intervention_events", "intervention_total", "comparator_events", "comparator_total")
    return {(row.source, row.subject, row.comparator, *(getattr(row.facts, name) for name in names)) for row in rows}


def loaded(text, *maps, name="colds.csv"):
    rows, reasons = read({name: text}, Columns.given(maps, None))
    assert not reasons
    return rows


@pytest.mark.parametrize(
    "header",
    [
        "source,treatment,events,total",
        "studlab,treat,event,n",
        "study,treatment,responders,sampleSize",
        "Study,T,R,N",
        "id,t,r,n",
        "s,t,r,n",
        " Trial , Intervention ,Cases,Sample size",
    ],
)
def test_each_pair_of_arms_is_a_row_under_any_tools_names_and_in_any_order(header):
    for seed in range(3):
        rows = loaded(table(header, random.Random(seed).sample(ARMS, len(ARMS))))
        assert (pairs(rows), len(rows)) == (PAIRS, 4)
        assert {(row.predicate, row.object, row.facts.design) for row in rows} == {("affects", "colds", "rct")}
        assert {(row.facts.arm, row.facts.comparator_arm) for row in rows} == {pair[1:3] for pair in PAIRS}


@pytest.mark.parametrize(
    "header",
    ["Study,T.1,R.1,N.1,T.2,R.2,N.2,T.3,R.3,N.3", "studlab,treat1,event1,n1,treat2,event2,n2,treat3,event3,n3"],
)
def test_arms_side_by_side_are_all_read(header):
    text = f"{header}\nAsh 2001,zinc,10,100,placebo,20,101,honey,15,102\nElm 2004,zinc,4,50,honey,9,51,NA,NA,NA"
    assert pairs(loaded(text)) == PAIRS


def test_a_workbook_with_merged_cells_has_an_outcome_on_each_sheet():
    book, saved, options = openpyxl.Workbook(), io.BytesIO(), ReadOptions()
    for title in ("Colds", "Sore_throat"):
        sheet = book.create_sheet(title)
        for row in (["Our review"], [], ["Study", "T", "R", "N"], *ARMS):
            sheet.append(row)
        sheet.merge_cells("A4:A6")
        sheet.merge_cells("A7:A8")
    book.save(saved)
    rows, reasons = read({"review.xlsx": saved.getvalue()}, options=options)
    assert (pairs(rows), {row.object for row in rows}, reasons) == (PAIRS, {"Colds", "Sore throat"}, [])
    assert any("the trial above it" in note for note in options.notes)
    assert any("""--map 'outcome="NAME"'""" in note for note in options.notes)


@pytest.mark.parametrize("name", ["outcome", "object"])
def test_the_outcome_the_predicate_and_a_column_can_be_given(name):
    rows = loaded(table("study,t,ill,n", ARMS), f'{name}="fever"', 'predicate="decreases"', "events=ill")
    assert (pairs(rows), {(row.predicate, row.object) for row in rows}) == (PAIRS, {("decreases", "fever")})


@pytest.mark.parametrize(
    "text",
    [
        "study,treatment,mean,std.dev,sampleSize\nAsh,placebo,2.5,2,16\nAsh,zinc,1.25,1.5,25",
        "study,treatment,mean,std.err,sampleSize\nAsh,placebo,2.5,0.5,16\nAsh,zinc,1.25,0.3,25",
        "study,treatment,mean,std.err\nAsh,placebo,2.5,0.5\nAsh,zinc,1.25,0.3",
        "Study;T;Mean;SD;N\r\nAsh;placebo;2,5;2,000;16\r\nAsh;zinc;1,250;1,500;25\r\n;;;;\r\n",
        "study,t,mean,sd,n,ci_low,ci_high,p\nAsh,placebo,2.5,2,16,1.4,3.6,0.5\nAsh,zinc,1.25,1.5,25,0.6,1.9,0.01",
        f"study,treatment,diff,std.err\nAsh,zinc,NA,NA\nAsh,placebo,1.25,{math.sqrt(0.34)}",
    ],
)
def test_means_give_one_difference_however_their_spread_is_written(text):
    (row,) = loaded(text)
    estimate = pooled(row.facts).studies[0].estimate
    assert (row.subject, row.predicate) == ("zinc", "affects")
    assert (estimate.value, estimate.variance) == pytest.approx((-1.25, 0.34))


def test_differences_from_a_first_arm_share_its_variance():
    rows = loaded("study,treatment,diff,std.err\nAsh,placebo,NA,0.3\nAsh,honey,-1,0.5\nAsh,zinc,-3,0.5", 'measure="MD"')
    found = {(row.subject, row.comparator): (row.facts.estimate, round(row.facts.se**2, 6)) for row in rows}
    assert found == {("honey", "zinc"): (2, 0.32), ("honey", "placebo"): (-1, 0.25), ("zinc", "placebo"): (-3, 0.25)}


def test_further_columns_are_kept_for_both_arms():
    (row,) = loaded("study,t,r,n,dose,covar.age,country,rob\nAsh,zinc,1,9,5 mg,41,,\nAsh,sham,2,9,,43,Peru,3")
    kept = {name: row.model_extra[name] for name in ("covar.age", "comparator_covar.age", "country")}
    assert (row.facts.dose, row.facts.risk_of_bias) == ("5 mg", "high")
    assert kept == {"covar.age": "41", "comparator_covar.age": "43", "country": "Peru"}


def test_a_trial_whose_rows_differ_in_case_is_one_source():
    assert {row.source for row in loaded("study,t,r,n\nash,honey,1,9\nAsh,zinc,2,9\nASH ,sham,3,9")} == {"ASH"}


def test_one_authors_trials_are_told_apart_by_their_years():
    rows = loaded("author,year,t,r,n\nAsh,2001,zinc,1,9\nAsh,2001,sham,2,9\nAsh,2003,zinc,3,9\nAsh,2003,sham,4,9")
    assert [row.source for row in rows] == ["Ash 2001", "Ash 2003"]


def test_a_trials_times_are_paired_apart():
    rows = loaded(
        "study,t,r,n,time\nAsh,zinc,1,9,1 week\nAsh,zinc,3,9,1 year\nAsh,sham,4,9,1 year\nAsh,sham,2,9,1 week"
    )
    found = [(row.facts.duration, row.facts.intervention_events, row.facts.comparator_events) for row in rows]
    assert found == [("1 week", 1, 2), ("1 year", 3, 4)]


@pytest.mark.parametrize(
    ("arms", "expected"),
    [
        (["zinc,10,100,", "placebo,20,100,", "usual care,12,50,"], (10, 100, 32, 150)),
        (["zinc,10,100,5 mg", "zinc,8,90,9 mg", "placebo,20,100,"], (18, 190, 20, 100)),
        (["zinc,10,100,5 mg", "zinc,8,90,9 mg", "placebo,20,100,", "sham,12,50,"], (18, 190, 32, 150)),
        (["honey,20,100,", "zinc,10,100,5 mg", "zinc,8,90,9 mg"], (20, 100, 18, 190)),
    ],
)
def test_arms_of_one_question_are_added_up_once_each(arms, expected):
    rows = loaded("\n".join(["study,t,r,n,dose", *(f"Ash,{arm}" for arm in arms)]))
    assert len({row.claim.topic({}) for row in rows}) == 1
    (study,) = pooled(*((row.source, row.facts) for row in rows)).studies
    facts = study.facts
    assert (
        facts.intervention_events,
        facts.intervention_total,
        facts.comparator_events,
        facts.comparator_total,
    ) == expected


@pytest.mark.parametrize("again", ["Ash,zinc,10,100\nAsh,control,20,100", "Ash,Zn,10,100\nAsh,placebo,20,100"])
def test_a_trial_that_two_files_give_under_other_names_counts_once(again):
    rows = [*loaded("study,t,r,n\nAsh,zinc,10,100\nAsh,placebo,20,100"), *loaded(f"study,t,r,n\n{again}")]
    assert pooled(*((row.source, row.facts) for row in rows)).participants == 200


@pytest.mark.parametrize(
    ("bad", "expected"),
    [
        (["Oak,zinc,colds,1,9"], [(4, "Oak has only one arm on colds")]),
        (
            ["Oak,zinc,colds,10,9", "Oak,sham,colds,1,9"],
            [(4, "events is 10, and there are only 9 people"), (5, "Oak has only one arm on colds that can be read")],
        ),
        (
            ["Oak,zinc,colds,1,9", "Oak,sham,colds,1,9", "Oak,Zinc,colds,2,9"],
            [(line, "Oak has zinc twice, on lines 4 and 6") for line in (4, 5, 6)],
        ),
        (["Ash,honey,colds,NA,9"], [(4, "honey in Ash has no events")]),
        (["Ash,honey,colds,1.5,9"], [(4, "events is '1.5': it must be a whole number")]),
        (["Ash,honey,colds,0,0"], [(4, "total is 0, and must be above 0")]),
        ([",honey,colds,1,9"], [(4, "no source")]),
        (["Ash,,colds,1,9"], [(4, "no treatment")]),
        (["Ash,honey"], [(4, "no outcome")]),
        (
            [f"Oak,drug {at},colds,1,9" for at in range(MOST_ARMS + 1)],
            [(4 + at, f"Oak has more than {MOST_ARMS} arms") for at in range(MOST_ARMS + 1)],
        ),
    ],
)
def test_a_bad_arm_gets_its_line_and_cause_and_the_rest_load(bad, expected):
    text = "\n".join([HEADER, "Ash,zinc,colds,1,9", "Ash,sham,colds,2,9", *bad])
    good, *refused = read_triples([("trials.csv", io.BytesIO(text.encode()))])
    assert (good.fields["source"], good.fields["participants"]) == ("Ash", 18)
    assert all(isinstance(one, Rejection) for one in refused)
    assert [(one.line, one.reason[: len(why)]) for one, (_, why) in zip(refused, expected, strict=True)] == expected


def test_a_table_that_lacks_a_column_of_arms_is_told_which_it_needs():
    assert "it needs source, treatment and total" in read({"a.csv": "study,treatment,events\nAsh,zinc,1"})[1][0]


def test_triples_with_such_columns_stay_triples():
    (row,) = loaded("subject,predicate,object,source,treatment,events,total\na,likes,b,Ash,zinc,1,9")
    assert (row.subject, row.facts.has_numbers) == ("a", False)
