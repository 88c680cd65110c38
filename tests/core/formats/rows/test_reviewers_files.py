"""Tables as reviewers' tools and hands make them, which must not be misread in silence."""

import io
import math

import pytest

from edgeproof.core.domain.schema import Schema
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.fields import TripleRow, checked
from edgeproof.core.formats.rows.records import Columns, Rejection
from edgeproof.core.formats.rows.triples import read_triples
from tests.trials import limits, pooled

SUBJECT, PREDICATE, OBJECT = CLAIM = ('subject="zinc"', 'predicate="decreases"', 'object="colds"')


def read(table, maps=CLAIM, options=None):
    """Each row of a table, or the reason for which it is refused."""
    found = []
    for record in read_triples([("trials.csv", io.BytesIO(table.encode()))], Columns.given(maps, None), options):
        one = record if isinstance(record, Rejection) else next(checked(TripleRow, [record]))
        found.append(one.reason if isinstance(one, Rejection) else one[1])
    return found


def events(row):
    facts = row.facts
    return facts.intervention_events, facts.intervention_total, facts.comparator_events, facts.comparator_total


@pytest.mark.parametrize(
    "table",
    [
        "studlab,n.e,mean.e,sd.e,n.c,mean.c,sd.c\nIto 2015,40,,1.5,42,6,1.4",
        "Study,Experimental cases,Experimental N,Control cases,Control N\nIto 2015,3,40,NA,42",
    ],
)
def test_a_trial_with_a_blank_cell_keeps_its_name_and_its_people(table):
    (row,) = read(table)
    assert (row.source, row.facts.size) == ("Ito 2015", 82)


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (";", ("1.250", "980,5"), [1250, 980.5]),
        (";", ("1,250", "980,5"), [1.25, 980.5]),
        (";", ("1.250", "1.234,5"), [1250, 1234.5]),
        (";", ("1.250", "0.5"), [1.25, 0.5]),
        (";", ("1,250", "980"), [1.25, 980]),
        ("\t", ("-1.250", "0,5"), [-1250, 0.5]),
        ("\t", ("1,250", "0.5"), [1250, 0.5]),
        ("\t", ("1.250", "980"), [1.25, 980]),
        ("\t", ("1·250", "0,5"), [1.25, 0.5]),
    ],
)
@pytest.mark.parametrize("column", ["intervention_mean", "estimate"])
def test_a_tables_other_figures_tell_a_decimal_from_thousands(separator, cells, expected, column):
    lines = [(column, "comparator_mean"), (cells[0], "1"), *[("2", "1")] * 60, (cells[1], "1")]
    rows = read("\n".join(map(separator.join, lines)) if column != "estimate" else with_interval(lines, separator))
    assert [getattr(row.facts, column) for row in (rows[0], rows[-1])] == expected


def with_interval(lines, separator):
    return "\n".join(separator.join((first, "" if n else "ci_low")) for n, (first, _) in enumerate(lines))


@pytest.mark.parametrize("others", ["980;700", "0,5;0.5"])
def test_a_figure_that_nothing_explains_is_refused_with_the_cause(others):
    refused, loaded = read(f"intervention_mean;comparator_mean\n1.250;900\n{others}")
    assert "intervention_mean is '1.250', which may be a decimal or thousands" in refused
    assert loaded.facts.has_numbers


@pytest.mark.parametrize("figure", ["–0.5", "−0·5", "-0,5", "— 0.5"])
def test_a_figure_pasted_from_a_paper_is_a_number(figure):
    row = TripleRow(subject="a", predicate="p", object="b", measure="MD", estimate=figure, intervention_mean=figure)
    assert (row.facts.estimate, row.facts.intervention_mean) == (-0.5, -0.5)


def test_a_year_that_a_spreadsheet_grouped_is_a_year():
    (row,) = read('study,study year,ai,n1i,ci,n2i\nAsh,"1,975",1,20,4,20')
    assert (row.source, row.facts.year) == ("Ash 1975", 1975)


def test_a_full_stop_after_a_predicate_is_no_part_of_it():
    assert (Schema().relation("decreases."), Schema().relation("Has no effect on.")) == (
        "decreases",
        "has_no_effect_on",
    )


@pytest.mark.parametrize("cells", [{"ci_level": "80%"}, {"conf.level": 0.8}, {"level": 80}, {"measure": "HR (80% CI)"}])
def test_an_interval_of_another_level_becomes_a_95_percent_one(cells):
    """metafor's `conv.wald` gives the variance 0.0552807."""
    given = {"measure": "HR", "estimate": 0.7, "ci_low": 0.52, "ci_high": 0.95, "design": "rct"} | cells
    found = pooled(TripleRow(subject="a", predicate="decreases", object="b", **given).facts)
    assert (limits(found.effect), found.conclusion) == (pytest.approx((0.7, 0.44, 1.11), abs=0.005), "inconclusive")
    assert found.studies[0].estimate.variance == pytest.approx(0.0552807, rel=1e-5)


@pytest.mark.parametrize(
    "table",
    [
        "studlab,event.e,n.e,event.c,n.c,sm,TE,seTE\nAsh,50,200,60,200,HR,-0.5,0.2",
        "Study,Experimental cases,Experimental N,Control cases,Control N,O-E,Variance\nAsh,50,200,60,200,-12.5,25",
        "Name,Events 1,Total 1,Events 2,Total 2,O-E,Var,Effect Measure\nAsh,50,200,60,200,-12.5,25,Peto Odds Ratio",
    ],
)
def test_a_hazard_ratio_beside_counts_is_kept(table):
    found = pooled(read(table)[0].facts)
    assert (found.effect.measure, found.effect.estimate) == ("HR", pytest.approx(math.exp(-0.5)))
    assert found.studies[0].estimate.variance == pytest.approx(0.04)


@pytest.mark.parametrize(("design", "error"), [("cluster rct", 0.07), ("Cluster-randomised trial", 0.2), ("rct", 0.2)])
def test_an_adjusted_effect_beside_counts_is_kept(design, error):
    (row,) = read(
        f"studlab,design,event.e,n.e,event.c,n.c,sm,TE,seTE\nAsh,{design},300,2000,400,2000,RR,-0.2877,{error}"
    )
    assert (row.facts.design, row.facts.se, bool(row.facts.cluster)) == ("rct", error, design != "rct")


def test_a_row_that_tells_of_its_clusters_is_of_a_cluster_trial():
    good, bad = read("ai,n1i,ci,n2i,clusters,icc\n30,200,40,200,8,0.02\n30,200,40,200,8,2")
    assert (good.facts.cluster, good.facts.cluster_size, bad) == (True, 50, "icc is 2, and must be from 0 to 1")


def test_petos_method_is_asked_for_by_the_measure():
    assert read("ai,n1i,ci,n2i\n1,200,4,200", (*CLAIM, 'measure="Peto OR"'))[0].facts.peto


def test_a_subgroup_is_a_stratum_unless_it_is_a_time():
    names = ("men", "aged 18 to 40 years", "at 6 months")
    rows = read("\n".join(["ai,n1i,ci,n2i,subgroup", *(f"1,20,4,20,{name}" for name in names)]))
    assert [(row.facts.population, row.facts.duration) for row in rows] == [
        ("men", None),
        ("aged 18 to 40 years", None),
        (None, "at 6 months"),
    ]


@pytest.mark.parametrize("name", ["Total (95% CI)", "Subtotal", "RE Model", "Overall:"])
def test_a_total_is_no_trial(name):
    trial, named, total = read(f"study,ai,n1i,ci,n2i\nAsh,1,20,4,20\nTOTAL 2015,1,20,4,20\n{name},2,40,8,40")
    assert (trial.source, named.source, "is a total" in total) == ("Ash", "TOTAL 2015", True)


REVMAN = """\
Comparison Number,Outcome Number,Subgroup Number,Name,Data Type,Statistical Method,Effect Measure,Events 1,Total 1,\
Events 2,Total 2,Effect Estimate,Weight,Group Label 1,Group Label 2
1,0,0,Zinc versus placebo
1,1,0,Colds,DIC,MH,OR,21,200,31,100,0.26,100,Experimental,Control
1,1,1,Low dose,,,,10,100,15,50,0.26,50
1,1,1,Ash 2001,,,,10,100,15,50,0.26,50
1,1,2,High dose,,,,11,100,16,50,0.26,50
1,1,2,Ash 2001,,,,11,100,16,50,0.26,50
1,2,0,Nausea,DIC,PETO,PETO_OR,0,0,0,0,0,0,Zinc,Placebo
1,2,1,First week,,,,9,200,2,100,2,100
1,2,1,Ash 2001,,,,9,200,2,100,2,100
1,2,2,Second week,,,,0,200,0,100,0,0
1,2,2,Ash 2001,,,,0,200,0,100,0,0
2,0,0,Zinc versus honey
2,1,0,Colds,DIC,MH,RR,5,40,6,40,0.83,100,Zinc,Honey
2,1,0,Elm 2004,,,,5,40,6,40,0.83,100
"""


@pytest.mark.parametrize("maps", [CLAIM, (PREDICATE,)])
def test_revmans_table_gives_only_studies_each_under_its_own_analysis(maps):
    options = ReadOptions()
    rows = read(REVMAN, maps, options)
    assert [(row.subject.lower(), row.object.lower(), row.comparator, row.facts.measure) for row in rows] == [
        *[("zinc", "colds", None, "OR")] * 2,
        *[("zinc", "nausea", None, "OR")] * 2,
        ("zinc", "colds", "Honey", "RR"),
    ]
    assert (rows[2].facts.peto, events(rows[3])) == (True, (0, 200, 0, 100))
    assert any("holds 4 analyses" in note for note in options.notes) == (OBJECT in maps)
    assert [row.facts.review_analysis for row in rows[2:4]] == [
        "Zinc versus placebo: First week",
        "Zinc versus placebo: Second week",
    ]
    assert pooled(*((row.source, row.facts) for row in rows[:2])).participants == 300


def test_revmans_only_analysis_takes_the_names_that_are_given():
    table = "\n".join([REVMAN.splitlines()[0], *REVMAN.splitlines()[-3:]])
    (row,) = read(table, ('subject="lozenges"', PREDICATE, 'object="sniffles"'))
    assert (row.subject, row.object, row.source) == ("lozenges", "sniffles", "Elm 2004")


def test_a_data_packages_rows_go_under_their_analyses():
    table = """\
Analysis group,Analysis number,Analysis name,Subgroup,Applicability,Study,Experimental cases,Experimental N,\
Control cases,Control N
1,1,Colds,Adults,SUBGROUP_AND_OVERALL,Ash 2001,1,20,4,20
1,2,Nausea,Mild,SUBGROUP_ONLY,Ash 2001,3,20,1,20
2,1,Colds,,OVERALL_ONLY,Elm 2004,5,40,6,40"""
    assert [(row.object, row.facts.review_analysis) for row in read(table, (SUBJECT, PREDICATE))] == [
        ("Colds", "analysis 1.1"),
        ("Nausea", "analysis 1.2: Mild"),
        ("Colds", "analysis 2.1"),
    ]
    assert """--map 'subject="INTERVENTION"'""" in read(table, ())[0]


PAIRS = """\
studlab,treat1,treat2,TE,seTE,event1,n1,event2,n2
Ash 2001,zinc,placebo,-0.8109,0.4167,10,100,20,100
Elm 2004,Placebo,zinc,0.9808,0.4787,15,60,8,72
"""


@pytest.mark.parametrize("maps", [(), (SUBJECT,), ("subject=treat1",), ("subject=treat1", "comparator=treat2")])
def test_a_pair_of_arms_with_the_control_first_is_turned_round(maps):
    rows = read(PAIRS, (PREDICATE, OBJECT, *maps))
    assert [(row.subject, row.claim.active_comparator, row.facts.measure, events(row)) for row in rows] == [
        ("zinc", None, "OR", (10, 100, 20, 100)),
        ("zinc", None, "OR", (8, 72, 15, 60)),
    ]


@pytest.mark.parametrize("maps", [(), (SUBJECT,)])
def test_two_treatments_keep_the_order_in_which_they_first_came(maps):
    table = "studlab,treat1,treat2,sm,TE,seTE\nA,zinc,honey,HR,-0.5,0.2\nB,honey,zinc,HR,0.3,0.1\nC,sham,honey,HR,1,0.3"
    rows = read(table, (PREDICATE, OBJECT, *maps))
    assert [(row.subject, row.comparator, round(math.log(row.facts.estimate), 6), row.facts.se) for row in rows] == [
        ("zinc", "honey", -0.5, 0.2),
        ("zinc", "honey", -0.3, 0.1),
        ("honey", None, -1, 0.3),
    ]
