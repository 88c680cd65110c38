import io
import math

import pytest

from edgeproof.core.domain.measure import parse_measure
from edgeproof.core.formats.rows.fields import TripleRow, checked
from edgeproof.core.formats.rows.records import Columns, Rejection
from edgeproof.core.formats.rows.triples import read_triples

CLAIM = ['subject="zinc"', 'predicate="decreases"', 'object="colds"']


def read(table):
    """Each row of a table that has no columns for the claim, or the reason for which it is refused."""
    records = read_triples([("trials.csv", io.BytesIO(table.encode()))], Columns.given(CLAIM, None))
    found = [
        one
        for record in records
        for one in ([record] if isinstance(record, Rejection) else checked(TripleRow, [record]))
    ]
    return [one.reason if isinstance(one, Rejection) else one[1] for one in found]


@pytest.mark.parametrize(
    ("measure", "names"),
    [
        ("OR", ["aOR", "Odds Ratio (OR)", "adjusted odds ratio", "Peto Odds Ratio", "Odds Ratio (M-H, Fixed, 95% CI)"]),
        ("HR", ["adjusted HR", "aHR", "Hazard Ratio (HR)", "Cox Proportional Hazard", "hazard-ratio"]),
        ("RR", ["rr", "aRR", "Relative Risk", "Risk Ratio (RR)", "prevalence ratio"]),
        ("MD", ["WMD", "Mean Difference (Net)", "Mean Difference (Final Values)", "LS mean difference"]),
        ("SMD", ["Hedges' g", "Cohen's d", "Std. Mean Difference", "standardized mean difference"]),
        (None, ["ARR", "log OR", "Odds Ratio, log", "Hazard Ratio (log)", "relative risk reduction", "NNT", "slope"]),
    ],
)
def test_measures_are_read_as_people_spell_them(measure, names):
    assert [parse_measure(name) for name in names] == [measure] * len(names)


@pytest.mark.parametrize(
    "table",
    [
        "source,intervention_events,intervention_total,comparator_events,comparator_total\nAsh 2001,0,1200,9,50",
        "author,year,tpos,tneg,cpos,cneg\nAsh,2001,0,1200,9,41",
        "slab;ai;n1i;ci;n2i\nAsh 2001;0;1.200;9;50",
        'My review\n\nstudlab,event.e,n.e,event.c,n.c\nAsh 2001,0,"1,200",9,50',
        "Name,Events 1,Total 1,Events 2,Total 2,Mean 1,SD 1,Mean 2,SD 2,Year of study\nAsh,0,1200,9,50,0,0,0,0,2001 Nov",
        "Study,Experimental cases,Experimental N,Control cases,Control N,Experimental mean,Experimental SD,Control mean,Control SD,GIV Mean,GIV SE\n"
        "Ash 2001,0,1200,9,50,0,0,0,0,0,0",
    ],
)
def test_each_tools_table_of_events_gives_the_same_result(table):
    (row,) = read(table)
    facts = row.facts
    assert (row.source, facts.known_measure, facts.size, facts.intervention_mean) == ("Ash 2001", "RR", 1250, None)
    assert (facts.intervention_events, facts.comparator_events, facts.comparator_total) == (0, 9, 50)


@pytest.mark.parametrize(
    "table",
    [
        "study,m1i,sd1i,n1i,m2i,sd2i,n2i\nAsh,−1.5,2,30,0,2.5,31",
        "studlab;mean.e;sd.e;n.e;mean.c;sd.c;n.c\nAsh;-1,5;2;30;0;2,5;31",
        "Study,Experimental.cases,Control.cases,Experimental.mean,Experimental.SD,Experimental.N,Control.mean,Control.SD,Control.N\nAsh,0,0,-1.5,2,30,0,2.5,31",
    ],
)
def test_each_tools_table_of_means_gives_the_same_result(table):
    facts = read(table)[0].facts
    assert (facts.known_measure, facts.intervention_events) == ("MD", None)
    assert (facts.intervention_mean, facts.comparator_mean, facts.comparator_sd, facts.size) == (-1.5, 0, 2.5, 61)


@pytest.mark.parametrize(
    "table", ["study,n,measure,yi,vi\nAsh,80,OR,-0.5,0.04", "studlab,n,sm,TE,seTE\nAsh,80,OR,-0.5,0.2"]
)
def test_an_effect_on_the_log_scale_is_turned_back(table):
    facts = read(table)[0].facts
    assert (facts.measure, facts.estimate, facts.se, facts.participants) == ("OR", math.exp(-0.5), 0.2, 80)


def test_the_effect_beside_the_arms_tells_which_measure_was_meant():
    rows = read("ai,bi,ci,di,yi,vi\n20,30,40,10,-1.79,0.2\n20,30,40,10,-0.69,0.03")
    assert [row.facts.known_measure for row in rows] == ["OR", "RR"]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"measure": "RR", "estimate": 1.5, "ci_low": 0.7, "ci_high": 0.9}, "estimate (1.5) is outside its interval"),
        ({"measure": "RR", "estimate": -0.8}, "estimate is -0.8, and a ratio cannot be negative"),
        ({"participants": 0}, "participants is 0"),
        ({"intervention_events": 12, "intervention_total": 10}, "intervention_events (12) is above"),
        ({"intervention_events": 1.5}, "intervention_events is '1.5': it must be a whole number"),
        ({"intervention_mean": 3, "intervention_sd": -1}, "intervention_sd is -1"),
        ({"design": "rct", "p_value": 2}, "p_value is 2"),
        ({"measure": "MD", "estimate": -1e308}, "estimate is -1e+308"),
        ({"yi": 0.2, "vi": 0}, "vi is 0"),
    ],
)
def test_an_impossible_number_is_refused_by_name(cells, cause):
    (reason,) = read(f"estimate_,ci_start,mean,{','.join(cells)}\n,,,{','.join(map(str, cells.values()))}")
    assert cause in reason


def test_a_measure_that_is_not_known_loads_with_a_warning_and_no_direction():
    row = TripleRow(subject="a", predicate="decreases", object="b", measure="NNT", estimate=5, ci_low=3, ci_high=9)
    assert (row.facts.direction, "'NNT' is not known" in row.warning) == (None, True)


@pytest.mark.parametrize(
    ("given", "rating"),
    [
        ("Low risk", "low"),
        ("Unclear risk of bias", "some_concerns"),
        ("Moderate", "some_concerns"),
        ("Critical", "high"),
        ("No information", None),
    ],
)
def test_each_tools_words_for_bias_are_mapped_and_kept(given, rating):
    row = TripleRow(subject="a", predicate="p", object="b", risk_of_bias=given)
    assert (row.facts.risk_of_bias, row.model_extra) == (rating, {"risk_of_bias_as_given": given})


def test_such_names_are_mere_attributes_in_a_row_that_is_no_study():
    given = {"n": "many", "mean": "yes", "se": "Sweden", "p_value": "small", "study": "x", "ci": "none"}
    row = TripleRow(subject="a", predicate="p", object="b", **given)
    assert (row.facts.stated(), row.source, row.model_extra) == ({}, None, given)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("```", None),
        ("~~~", None),
        (":--,---,--:,---,---,---,---,---", None),
        (",,mg/dL,mg/dL,n,mg/dL,mg/dL,n", "'mg/dL' where a number belongs"),
        (",,kg/m2,,,,,", "'kg/m2' where a number belongs"),
        ("(units),weeks,,,,,,", "a row of units"),
        (",weeks,,,,,,", "a row of units"),
        ("Trials in children,,,,,,,", "a heading"),
    ],
)
def test_a_line_that_is_no_result_does_not_become_a_claim_by_the_values_given_for_every_row(line, reason):
    header = "study,duration,m1i,sd1i,n1i,m2i,sd2i,n2i"
    first, *others, last = read(
        f"```csv\n{header}\nAsh 2001,,1,2,30,2,2,30\n{line}\nElm 2003,,NR,NR,NR,NR,NR,NR\n```\n"
    )
    assert (first.source, first.facts.size, last.source) == ("Ash 2001", 60, "Elm 2003")
    assert [reason in one for one in others] == ([True] if reason else [])
