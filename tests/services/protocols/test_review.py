"""One review, from its file to its findings, on a real stack. The tests build on each other, in order."""

from contextlib import closing

import openpyxl
import pytest
import yaml

from edgeproof.client import ApiError, Client, models
from edgeproof.graph.migrations import purge
from edgeproof.services.protocols import findings, running, saving
from edgeproof.services.runtime.project import open_project
from edgeproof.services.settings import Settings
from edgeproof.services.transfer.archives import restore
from tests.reviews import COHORT, OTHER, PLAN, PROTOCOL, paper

NAME, LDL = "sorghum", "LDL cholesterol"
PAPERS = {
    "abara": paper("Abara"),
    "bex": paper("Bex", (3.0, 3.4), (9, 4), 50, "Flatulence", (12, 26)),
    "cole": paper("Cole", (3.2, 3.7), (7, 6), 30, "Rash", (6, 52)),
    "dorn": paper("Dorn", (3.3, 3.5), (8, 3), 25, weeks=(16, 40)),
    "cohort": COHORT,
    "plan": PLAN,
    "fonio": OTHER,
}


@pytest.fixture(scope="module")
def review(stack, tmp_path_factory):
    """The rows that `protocol run` printed. The protocol is removed afterwards, as it screens every test's papers."""
    folder = tmp_path_factory.mktemp("sorghum")
    (papers := folder / "papers").mkdir()
    for name, text in PAPERS.items():
        (papers / f"sorghum-{name}.md").write_text(text, encoding="utf-8")
    (folder / "sorghum.yaml").write_text(yaml.safe_dump(PROTOCOL))
    try:
        yield stack.rows("protocol", "run", folder / "sorghum.yaml", papers)
    finally:
        stack.client.wait(stack.client.remove_protocol(NAME))


def short(document):
    return document.removeprefix("sorghum-").removesuffix(".md")


def grid(stack):
    return {(short(one.document), one.outcome): one for one in stack.client.grid(NAME)}


def answer(client, name, outcome, **parts):
    return client.answer(NAME, models.CellAnswer(document=f"sorghum-{name}", outcome=outcome, **parts))


def edge(stack, outcome):
    (found,) = stack.client.findings(NAME, outcome)
    return stack.cypher("MATCH ()-[r {claim_id: $id}]->() RETURN properties(r) AS r", id=found.claim_id)[0]["r"]


def as_person(stack, name):
    return Client(stack.env["EDGEPROOF_API_URL"], stack.env["EDGEPROOF_API_KEY"], user=name)


def test_a_run_gives_each_outcome_a_finding_that_is_an_ordinary_edge(stack, review):
    assert [(row["outcome"], row["effect_conclusion"]) for row in review] == [
        (LDL, "decreases"),
        ("bloating", "increases"),
    ]
    assert review[0]["effect"]["studies"] == 3
    assert review[0]["effect"]["estimate"] == pytest.approx(-0.46, abs=0.01)
    own = edge(stack, LDL)
    assert (own["verdict"], own["effect_conclusion"], own["effect_confirmed"]) == ("supported", "decreases", 0)
    assert own["effect_estimate"] == pytest.approx(review[0]["effect"]["estimate"])
    assert own["evidence_grade"] == review[0]["evidence_grade"]
    assert stack.client.explain(review[0]["claim_id"]).effect.studies == 3


def test_screening_gives_each_document_a_reason_and_a_real_quote(stack, review):
    rows = {short(row["document"]): row for row in stack.rows("protocol", "studies", NAME)}
    assert {name for name, row in rows.items() if row["included"]} == {"abara", "bex", "cole", "dorn"}
    assert [rows[name]["criterion"] for name in ("cohort", "plan", "fonio")] == [
        "design",
        "not a study's results",
        "intervention",
    ]
    for name in PAPERS:
        row = rows[name]
        assert row["quote"]
        assert stack.client.document(row["document"]).text[row["start"] : row["end"]] == row["quote"]
    # A paper that is screened out stays unread, unless a search for another test's claim finds it.
    left_out, asking = (
        stack.client.reading("sorghum-fonio"),
        "MATCH (c:EdgeproofClaim) WHERE c.read_terms CONTAINS $key",
    )
    assert left_out.reader is None or stack.cypher(f"{asking} RETURN c.id", key=left_out.document_key)
    flow = stack.client.flow(NAME)
    assert (flow.studies, flow.waiting, flow.screened - sum(flow.excluded.values())) == (4, 0, 4)


def test_the_grid_takes_the_time_in_the_window_and_the_other_name(stack, review):
    cells = grid(stack)
    assert (cells["abara", LDL].state, cells["abara", LDL].intervention_mean) == ("accepted", 3.1)
    assert (cells["bex", "bloating"].state, cells["bex", "bloating"].intervention_events) == ("accepted", 9)
    assert cells["cole", "bloating"].state in ("missing", "proposed")
    assert cells["dorn", LDL].state == "proposed"
    assert "the protocol asks for 4 to 12 weeks" in cells["dorn", LDL].note
    rows = stack.rows("protocol", "grid", NAME)
    assert len(rows) == 8
    assert [row["impact"] for row in rows] == sorted((row["impact"] for row in rows), reverse=True)
    assert (rows[0]["outcome"], rows[0]["candidates"][0]["comparator_total"] > 0) == ("bloating", True)


def test_a_cell_opens_with_the_places_of_its_figures_and_every_table(stack, review):
    opened = stack.client.cell(NAME, "sorghum-abara", LDL)
    places = {one.name: (one.table, one.row, one.column) for one in opened.results[0][0].numbers}
    assert (places["intervention_mean"], places["comparator_mean"]) == ((0, 2, 1), (0, 2, 2))
    assert len(opened.tables) == 2
    assert "«3.10 ± 0.62»" in stack.run("protocol", "cell", NAME, "sorghum-abara", LDL).stdout


def test_a_confirmation_shows_at_once_and_then_on_the_edge(stack, review):
    before = grid(stack)
    done = answer(stack.client, "abara", LDL, candidate="1")
    assert (done.cell.state, done.cell.open, done.cell.intervention_mean) == ("confirmed", False, 3.1)
    (found,) = stack.client.findings(NAME, LDL)
    assert 0.2 < found.effect_confirmed < 0.5
    stack.client.wait(done.job)
    assert edge(stack, LDL)["effect_confirmed"] == found.effect_confirmed
    assert [one.action for one in stack.client.reading("sorghum-abara").corrections] == ["confirm"]
    assert {key for key, cell in grid(stack).items() if cell != before[key]} == {("abara", LDL)}


def test_another_persons_other_answer_is_a_conflict_that_changes_nothing(stack, review):
    with as_person(stack, "Robin") as robin:
        with pytest.raises(ApiError, match=r"has confirmed 3\.1 \(0\.62\)") as refused:
            answer(robin, "abara", LDL, not_reported=True)
        assert refused.value.status == 409
        assert not any(one.undone_by for one in robin.reading("sorghum-abara").corrections)
        cells = {
            f"{side}_cells": [{"table": 0, "row": 4, "column": at}]
            for at, side in ((1, "intervention"), (2, "comparator"))
        }
        done = answer(robin, "abara", LDL, overrule=True, **cells)
        assert (done.cell.decided_by, done.cell.intervention_mean, done.cell.comparator_sd) == ("Robin", 1.31, 0.24)
        robin.wait(answer(robin, "abara", LDL, reopen=True).job)
    assert (grid(stack)["abara", LDL].state, grid(stack)["abara", LDL].intervention_mean) == ("accepted", 3.1)


def test_any_cells_of_a_table_can_be_taken_either_way_round(stack, review):
    stack.run(
        "protocol", "confirm", NAME, "sorghum-cole", "bloating", "--intervention", "2:2:3", "--comparator", "2:2:2"
    )
    cell = grid(stack)["cole", "bloating"]
    assert (cell.state, cell.intervention_events, cell.comparator_events, cell.comparator_total) == (
        "confirmed",
        6,
        7,
        30,
    )
    refused = stack.run(
        "protocol",
        "confirm",
        NAME,
        "sorghum-cole",
        "bloating",
        "--intervention",
        "2:2:1",
        "--comparator",
        "2:2:2",
        status=1,
    )
    assert '"Rash", which is not a figure' in refused.stderr
    stack.run("protocol", "confirm", NAME, "sorghum-cole", "bloating", "--not-reported")
    assert (grid(stack)["cole", "bloating"].state, grid(stack)["cole", "bloating"].open) == ("missing", False)


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ({}, "Give one answer"),
        ({"candidate": "9"}, "There is no candidate 9"),
        ({"candidate": "1", "values": {"intervention_events": 90}}, "above intervention_total"),
        ({"values": {"intervention_events": 3}}, "give no effect"),
        ({"candidate": "1", "values": {"comparator_events": None}}, "give no effect"),
        ({"values": {"outcome": "pain"}}, "outcome cannot be set on a cell"),
        ({"values": {"direction": "increases"}, "quote": "words of nobody"}, "The quote is not in"),
    ],
)
def test_an_impossible_answer_is_refused_with_its_cause(stack, review, parts, cause):
    with pytest.raises(ApiError, match=cause):
        answer(stack.client, "dorn", "bloating", **parts)
    assert grid(stack)["dorn", "bloating"].state == "accepted"


def test_the_spreadsheet_comes_back_with_conflicts_named_and_nothing_lost(stack, review, tmp_path):
    stack.run("protocol", "grid", NAME, "--save", file := tmp_path / "grid.xlsx")
    assert stack.rows("protocol", "apply", NAME, file) == []
    book = openpyxl.load_workbook(file)
    header = [one.value for one in book["grid"][1]]
    rows = {
        (short(row[0].value), row[2].value): dict(zip(header, row, strict=True))
        for row in book["grid"].iter_rows(min_row=2)
    }
    rows["bex", LDL]["decision"].value = "Confirm "
    rows["abara", "bloating"]["intervention_events"].value = 13
    rows["dorn", "bloating"]["comparator_events"].value = "many"
    rows["bex", "bloating"]["intervention_total"].value = 49
    for name, value in (("intervention_mean", "3,25"), ("comparator_mean", 3.55)):
        rows["dorn", LDL][name].value = value
    book.save(file)
    with as_person(stack, "Robin") as robin:
        answer(robin, "bex", "bloating", candidate="1", values={"comparator_events": 5})

    def applied():
        found = stack.rows("protocol", "apply", NAME, file, status=1)
        return {(short(row["document"]), row["outcome"]): (row["status"], row["reason"][:17]) for row in found}

    refused = {
        ("dorn", "bloating"): ("rejected", "comparator_events"),
        ("bex", "bloating"): ("conflict", "Robin has confirm"),
    }
    taken = [("bex", LDL), ("abara", "bloating"), ("dorn", LDL)]
    assert applied() == refused | dict.fromkeys(taken, ("applied", ""))
    cells = grid(stack)
    assert [cells[key].state for key in taken] == ["confirmed"] * 3
    assert (cells["abara", "bloating"].intervention_events, cells["dorn", LDL].intervention_mean) == (13, 3.25)
    assert (cells["bex", "bloating"].comparator_events, cells["bex", "bloating"].intervention_total) == (5, 50)
    assert applied() == refused | dict.fromkeys(taken, ("unchanged", ""))


def test_a_person_overrules_the_screening_and_joins_two_reports(stack, review):
    stack.run("protocol", "exclude", NAME, "sorghum-cole", "--reason", "Its diet was not controlled.")
    assert edge(stack, LDL)["evidence_studies"] == 3
    assert stack.client.flow(NAME).excluded["other"] == 1
    stack.run(
        "protocol", "include", NAME, "sorghum-cole", "--reason", "It is a later report.", "--same-as", "sorghum-bex"
    )
    flow, (found,) = stack.client.flow(NAME), stack.client.findings(NAME, LDL)
    assert (flow.reports, flow.studies, found.studies, len(grid(stack))) == (4, 3, 3, 6)
    stack.run("protocol", "include", NAME, "sorghum-cole", "--reason", "It is not.", "--same-as", "sorghum-cole")
    assert edge(stack, LDL)["evidence_studies"] == 4
    with pytest.raises(ApiError, match="Give a reason"):
        stack.client.screen(NAME, models.ScreeningDecision(document="sorghum-cole", included=False, reason=" "))


def test_a_reviewers_ratings_move_the_certainty_and_the_analyses(stack, review):
    before = edge(stack, LDL)["evidence_score"]
    stack.run("protocol", "grade", NAME, LDL, "indirectness", "serious", "--reason", "All were in one town.")
    (found,) = stack.client.findings(NAME, LDL)
    own = next(one for one in found.domains if one.name == "indirectness")
    assert (own.rating, own.reason, bool(own.judged_by)) == ("serious", "All were in one town.", True)
    assert found.evidence_score == pytest.approx(max(before - 0.25, 0), abs=1e-6)
    assert own in stack.client.explain(found.claim_id).domains
    stack.run("protocol", "grade", NAME, LDL, "indirectness", "automatic")
    assert edge(stack, LDL)["evidence_score"] == before

    stack.run("correct", "sorghum-cole", "risk_of_bias=low", "concealment=low", "--reason", "The authors wrote to us.")
    assert "The authors wrote to us." in [one.reason for one in stack.client.reading("sorghum-cole").bias]
    analyses = stack.client.sensitivity(NAME, LDL).analyses
    assert [(one.analysis, one.studies) for one in analyses[:3]] == [
        ("confirmed only", 2),
        ("low risk of bias only", 1),
        ("leaving one out", 3),
    ]
    assert (analyses[1].effect.estimate, len(analyses)) == (pytest.approx(-0.5), 6)
    assert "leaving one out" in stack.run("protocol", "sensitivity", NAME, LDL).stdout


def test_a_retracted_paper_leaves_and_a_new_one_joins(stack, review):
    stack.client.wait(stack.client.retract("sorghum-bex"))
    assert (edge(stack, LDL)["evidence_studies"], stack.client.flow(NAME).excluded["retracted"] > 0) == (3, True)
    stack.client.wait(stack.client.retract("sorghum-bex", undo=True))
    assert grid(stack)["bex", LDL].state == "confirmed"
    stack.add({"id": "sorghum-eze", "text": paper("Eze", (3.15, 3.45), size=60)})
    assert edge(stack, LDL)["evidence_studies"] == 5
    stack.client.wait(stack.client.remove("sorghum-eze"))
    assert edge(stack, LDL)["evidence_studies"] == 4


def test_a_new_version_keeps_the_answers_and_takes_away_a_dropped_outcomes_edge(stack, review, tmp_path):
    changed = PROTOCOL | {"outcomes": [PROTOCOL["outcomes"][0] | {"also": ["LDL-C"]}], "subgroups": ["risk of bias"]}
    with pytest.raises(ApiError, match="has saved version 1"):
        stack.client.save_protocol(changed, replaces=0)
    stack.client.wait(stack.client.save_protocol(changed | {"method": "fixed"}, replaces=1).job)
    assert stack.client.protocol_history(NAME)[1].changes == [
        "Removed from outcomes: bloating.",
        "Changed in outcomes: LDL cholesterol (4 to 12 weeks).",
        "Added to subgroups: risk of bias.",
        "Changed method.",
    ]
    assert stack.cypher("MATCH ()-[r {claim_id: $id}]->() RETURN r", id=review[1]["claim_id"]) == []
    (found,) = stack.client.findings(NAME)
    assert (found.cells["confirmed"], found.effect.method, found.pending) == (2, "fixed effect", False)
    assert "low" in [one.name for one in stack.client.sensitivity(NAME, LDL).subgroups[0].groups]
    stack.run("protocol", "findings", NAME, LDL, "--forest", tmp_path / "forest.svg")
    assert "<svg" in (tmp_path / "forest.svg").read_text()


def test_an_archive_carries_the_protocol_with_its_history_and_its_answers(stack, review, bare_server, theirs, tmp_path):
    stack.client.export_project(file := tmp_path / "project.jsonl")
    (uri, password), redis_url = bare_server, stack.home.read("plan")["environment"]["REDIS_URL"]
    project = open_project(Settings(neo4j_uri=uri, neo4j_password=password, redis_url=redis_url))
    with closing(project.graph), file.open("rb") as stream:
        try:
            restore(project, file.name, stream)
            assert [one.changes for one in saving.history(project, NAME)] == [
                one.changes for one in stack.client.protocol_history(NAME)
            ]
            assert findings.findings(project, NAME) == stack.client.findings(NAME)
            assert not running.queue_stale(project, saving.saved(project, NAME).protocol, "no job")
        finally:
            purge(project.graph)
