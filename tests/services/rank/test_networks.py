"""A network through the command, the API, Cypher and MCP. Its mathematics is tested in core."""

import csv
import io
import json
import math
import re
from pathlib import Path

import openpyxl
import pytest

from edgeproof.client import ApiError, Client
from tests import stacks
from tests.agents import call
from tests.night_cough import BETAMOL, ORDER, OUTCOME, load

RANK = ("rank", "--outcome", OUTCOME, "--predicate", "decreases", "--network")
EVERYTHING = "MATCH (n) WHERE n:EdgeproofClaim OR n:Entity RETURN count(n) AS nodes, sum(n.revision) AS revisions"


def by_subject(rows):
    return {row.subject: row for row in rows}


def test_a_treatment_with_only_a_head_to_head_trial_is_ranked_and_marked_indirect(cough):
    rows = cough.rows(*RANK)
    assert [(row["subject"], row["evidence"]) for row in rows] == list(
        zip(ORDER, ("indirect", "mixed", "mixed", "reference"), strict=True)
    )
    first, second, _, last = rows
    assert first["effect"]["estimate"] == pytest.approx(second["effect"]["estimate"] * 14 / 20)
    assert sum(row["p_score"] for row in rows) == pytest.approx(2)
    assert first["evidence_score"] < second["evidence_score"]
    assert (last["effect"]["estimate"], last["effect"]["ci_low"], last["evidence_grade"]) == (1, None, None)
    assert (first["claim_id"], cough.client.claim(second["claim_id"]).subject) == (None, "alfazine")
    assert not list(cough.client.claims(subject="gammastat", object=OUTCOME, verdict="supported"))

    printed = cough.run(*RANK)
    assert "indirect" in next(line for line in printed.stdout.splitlines() if "gammastat" in line)
    assert "Q between designs" in printed.stdout
    assert "1 study are left out" in printed.stderr
    listed = list(csv.DictReader(io.StringIO(cough.run(*RANK, "--format", "csv").stdout)))
    assert [json.loads(row["effect"]) for row in listed] == [row["effect"] for row in rows]


def test_the_predicate_the_reference_the_measure_and_a_filter_each_change_the_answer(cough):
    whole = by_subject(cough.client.network(OUTCOME, "decreases").rows)
    turned = by_subject(cough.client.network(OUTCOME.upper(), "increases").rows)
    assert {name: 1 - row.p_score for name, row in turned.items()} == pytest.approx(
        {name: row.p_score for name, row in whole.items()}
    )
    rows = {row["subject"]: row for row in cough.rows(*RANK, "--reference", "Alfazine", "--measure", "or")}
    assert (rows["gammastat"]["evidence"], rows["gammastat"]["comparator"]) == ("direct", "alfazine")
    assert rows["gammastat"]["effect"]["estimate"] == pytest.approx(14 / 66 / (20 / 60))
    assert "gammastat" not in by_subject(cough.client.network(OUTCOME, "decreases", until=2021).rows)


def test_every_table_is_printed_and_saved(cough, tmp_path):
    found = cough.client.network(OUTCOME, "decreases", detail=["league", "splits", "contributions"])
    league = {(one.subject, one.comparator): one for one in found.league}
    assert len(league) == 12
    assert {pair for pair, one in league.items() if one.evidence == "indirect" and pair[0] == "gammastat"} == {
        ("gammastat", BETAMOL),
        ("gammastat", "placebo"),
    }
    assert league["placebo", "gammastat"].effect.estimate == pytest.approx(1 / found.rows[0].effect.estimate)
    assert sum(one.share for one in found.contributions if one.subject == "gammastat") == pytest.approx(1)
    said = {"league": "indirect", "heterogeneity": "df, p =", "splits": "100.0%", "domains": "imprecision"}
    for table, words in (said | {"contributions": "Eide 2022", "studies": "nobody in either arm"}).items():
        assert words in cough.run(*RANK, "--show", table).stdout, table

    files = {"--save": "all.xlsx", "--save-studies": "studies.csv", "--plot": "forest.svg", "--plot-network": "net.svg"}
    cough.run(*RANK, *(word for flag, name in files.items() for word in (flag, tmp_path / name)))
    book = openpyxl.load_workbook(tmp_path / "all.xlsx")
    ranking = [dict(zip(next(book["ranking"].values), row, strict=True)) for row in list(book["ranking"].values)[1:]]
    assert [row["subject"] for row in ranking] == ORDER
    assert ranking[0]["estimate"] == pytest.approx(found.rows[0].effect.estimate)
    assert dict(zip(*book["heterogeneity"].values, strict=True))["q"] == pytest.approx(found.parts[0].q.q)
    assert book["league grid"]["E2"].value.endswith("indirect")
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}
    assert "Foss 2018" in (tmp_path / "studies.csv").read_text()
    assert "indirect" in (tmp_path / "forest.svg").read_text()
    assert "gammastat" in (tmp_path / "net.svg").read_text()


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"reference": "aspirin"}, "no treatment 'aspirin'. It has .*gammastat"),
        ({"outcome": "nigth cough"}, "No claim states an effect on nigth cough. Near outcomes: night cough"),
        ({"predicate": "has_no_effect_on"}, "Give the predicate increases or decreases"),
        ({"measure": "MD"}, "give no MD. They can be pooled as RR"),
        ({"since": 2999}, "No study of night cough that passes the filter"),
    ],
)
def test_a_question_with_no_network_is_refused_with_its_cause(cough, asked, cause):
    with pytest.raises(ApiError, match=cause):
        cough.client.network(**{"outcome": OUTCOME, "predicate": "decreases"} | asked)


def test_options_that_would_be_ignored_are_refused(cough):
    assert "--reference needs --network" in cough.run(*RANK[:-1], "--reference", "placebo", status=2).stderr
    assert "--by-class cannot" in cough.run(*RANK, "--by-class", status=2).stderr
    assert "--network needs" in cough.run(*RANK[:3], "--network", status=2).stderr


def test_parts_are_ranked_apart_doses_stay_apart_and_cypher_sees_a_new_trial_at_once(stack, tmp_path):
    def arms(*rows):
        return "source,treatment,outcome,mean,sd,total\n" + "".join(
            f"{a},{b},elbow ache,{c},1,50\n" for a, b, c in rows
        )

    doses = [("Gran", "placebo", 5), ("Gran", "zetanib 10 mg", 4), ("Holm", "placebo", 5), ("Holm", "zetanib 20 mg", 3)]
    others = [("Ims", "etavir", 4), ("Ims", "thetacin", 3), ("Juul", "etavir", 4), ("Juul", "iotamab", 4.5)]
    load(stack, tmp_path, "elbows", arms(*doses, *others))
    found = stack.client.network("elbow ache", "decreases")
    assert [(row.part, row.subject, row.comparator, round(row.effect.estimate, 6)) for row in found.rows] == [
        (1, "zetanib 20 mg", "placebo", -2),
        (1, "zetanib 10 mg", "placebo", -1),
        (1, "placebo", "placebo", 0),
        (2, "thetacin", "etavir", -1),
        (2, "etavir", "etavir", 0),
        (2, "iotamab", "etavir", 0.5),
    ]
    assert "not connected" in found.notes[0]
    assert "Part 2 does not have a control, so its reference is etavir." in found.notes

    reader = Client(stack.env["EDGEPROOF_API_URL"], stack.client.add_key("Netta", "read").secret)
    with reader:

        def queried():
            rows = reader.query(name="network", parameters={"outcome": "elbow ache", "predicate": "decreases"}).rows
            return {row["subject"]: row for row in rows}

        before = stack.cypher(EVERYTHING)
        assert queried()["thetacin"]["part"] == 2
        assert stack.cypher(EVERYTHING) == before
        load(stack, tmp_path, "more elbows", arms(("Krog", "placebo", 5), ("Krog", "etavir", 4)))
        rows = queried()
        with pytest.raises(ApiError, match="needs the parameters outcome and predicate"):
            reader.query(name="network")
    thetacin, etavir = rows["thetacin"], rows["etavir"]
    assert (thetacin["part"], thetacin["evidence"], thetacin["direct_verdict"]) == (1, "indirect", None)
    assert thetacin["effect_estimate"] == pytest.approx(-2)
    assert (etavir["evidence"], etavir["direct_verdict"], etavir["direct_conclusion"]) == (
        "direct",
        "supported",
        "decreases",
    )


def test_doses_that_one_trial_compares_stay_apart_and_merged_names_are_one_treatment(stack, tmp_path):
    arms = [
        *(("Lie", "Kappatran 110mg", 4), ("Lie", "Kappatran 150mg", 3), ("Lie", "Wexarin", 5)),
        *(("Myhre", "Placebo/Control", 7), ("Myhre", "Coumafil", 5)),
    ]
    rows = "".join(f"{trial},{name},shin ache,{mean},1,50\n" for trial, name, mean in arms)
    load(stack, tmp_path, "shins", "source,treatment,outcome,mean,sd,total\n" + rows)
    assert len(stack.client.network("shin ache", "decreases").parts) == 2
    stack.run("merge", "Coumafil", "Wexarin")
    found = stack.client.network("shin ache", "decreases")
    assert [(row.subject, round(row.effect.estimate, 6), row.evidence) for row in found.rows] == [
        ("Kappatran 150mg", -4, "indirect"),
        ("Kappatran 110mg", -3, "indirect"),
        ("Wexarin", -2, "direct"),
        ("Placebo/Control", 0, "reference"),
    ]
    assert stack.client.network("shin ache", "decreases", reference="coumafil").parts[0].reference == "Wexarin"


def test_an_agent_gets_the_ranking_one_treatments_league_and_a_meta_regression(cough):
    found = call(cough, "rank_network", outcome=OUTCOME, predicate="decreases")
    assert [row["subject"] for row in found["rows"]] == ORDER
    assert (found["rows"][0]["evidence"], bool(found["rows"][0]["evidence_grade"])) == ("indirect", True)
    league = call(cough, "rank_network", outcome=OUTCOME, predicate="decreases", table="league", treatment="Gammastat")
    assert [row["comparator"] for row in league["rows"]] == ORDER[1:]
    (claim,) = cough.client.claims(subject="quillaja")
    explained = call(cough, "explain", claim_id=claim.claim_id, regress="dose")["claim"]
    assert explained["regression"]["slope"]["estimate"] == -0.1


def test_a_claims_studies_are_grouped_and_regressed_by_a_fact_or_any_column(cough, tmp_path):
    (claim,) = cough.client.claims(subject="quillaja")
    found = cough.client.explain(claim.claim_id, "Region", regress="Mean Age")
    assert found.moderators == ["dose", "mean_age", "region"]
    assert {one.name: round(one.effect.estimate, 6) for one in found.subgroups} == {
        "north": -1.5,
        "south": -3.5,
        "not known": -5,
    }
    assert found.subgroup_p == pytest.approx(
        math.erfc(2), rel=0.01
    )  # They differ by 2, and each has a variance of 1/4.
    assert (found.regression.slope.estimate, len(found.regression.points)) == (pytest.approx(-0.2), 4)
    assert any(note.startswith("Quist 5 is left out") for note in found.regression.notes)

    printed = cough.run("explain", claim.claim_id, "--regress", "dose", "--bubble", tmp_path / "dose.svg").stdout
    assert "dose, for each mg" in printed
    assert "dose" in (tmp_path / "dose.svg").read_text().lower()
    assert (
        "They differ in: dose, mean_age, region" in cough.run("explain", claim.claim_id, "--by", "hue", status=1).stderr
    )
    with pytest.raises(ApiError, match="region"):
        cough.client.explain(claim.claim_id, regress="region")


def test_the_manuals_example_gives_what_it_prints_though_the_rows_are_still_being_judged(stack, tmp_path, monkeypatch):
    manual = (Path(__file__).parents[3] / "docs" / "networks.md").read_text()
    rows, commands, output = (re.search(rf"(?s)```{kind}\n(.*?)```", manual)[1] for kind in ("csv", "sh", "text"))
    monkeypatch.chdir(tmp_path)
    Path("arms.csv").write_text(rows)
    printed = [stack.run(*line.split()[1:]).stdout for line in commands.splitlines()][-1]

    def ranks(text):
        return re.findall(r"(?m)^\d +(\w+) +(RR .*?\)) +(\w+) +([\d.]+)", text)

    assert ranks(printed) == ranks(output) != []


@pytest.fixture(scope="module")
def apart(data, tmp_path_factory):
    """A project of its own, since other tests have rows on death and HbA1c."""
    with stacks.running(tmp_path_factory.mktemp("published")) as running:
        yield running


@pytest.mark.slow
@pytest.mark.parametrize("name", ["copd_death", "copd_exacerbation", "depression", "diabetes", "dopamine_agonists"])
def test_a_published_network_is_ranked_as_netmeta_ranks_it(data, apart, name):
    with (data / "networks" / "expected.csv").open() as file:
        expected = {row["treatment"]: row for row in csv.DictReader(file) if row["set"] == name}
    with (data / "networks" / f"{name}.csv").open() as file:
        outcome = next(csv.DictReader(file))["outcome"]
    apart.run("ingest", data / "networks" / f"{name}.csv")
    method = next(iter(expected.values()))["tau_method"]
    options = ("--method", method) * (method != "REML")
    rows = apart.rows("rank", "--outcome", outcome, "--predicate", "decreases", "--network", *options)
    rows = {row["subject"]: row for row in rows if row["evidence"] != "reference"}
    assert rows.keys() == expected.keys()
    for treatment, theirs in expected.items():
        figures = {figure: float(theirs[figure]) for figure in ("estimate", "ci_low", "ci_high")}
        assert {figure: rows[treatment]["effect"][figure] for figure in figures} == pytest.approx(figures, rel=0.01)
        assert rows[treatment]["p_score"] == pytest.approx(float(theirs["p_score_if_lower_is_better"]), abs=0.01)
