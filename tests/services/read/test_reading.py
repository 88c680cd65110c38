"""Reading papers, extracting from their results, and correcting them, on a project with no chat model."""

import csv
import json

import pytest
from openpyxl import load_workbook

from edgeproof.client import ApiError, Client, models
from tests import rye_trial
from tests.claims import edges, triple


def paper(food, outcome="nausea", number=1, extra=""):
    """A trial in which 10 of 100 on the food, and 30 of 100 on placebo, had the outcome."""
    return f"""<article><front><article-meta><article-id pub-id-type="doi">10.1000/{food}{number}</article-id>
<title-group><article-title>{food.title()} and {outcome}: a randomised trial</article-title></title-group>
<abstract><sec><title>Methods</title><p>{extra}We randomly assigned 200 adults to {food} (n = 100) or placebo (n = 100) for 8 weeks.
The sequence was computer-generated, and allocation was concealed in sealed, opaque, numbered envelopes.</p></sec>
<sec><title>Results</title><p>The incidence of {outcome} was significantly lower in the {food} group than in the placebo group (10/100 [10%] vs 30/100 [30%]; p = 0.001).</p></sec>
</abstract></article-meta></front></article>"""


def read(stack, tmp_path, food, **options):
    (file := tmp_path / f"{food}.nxml").write_text(paper(food, **options))
    (key,) = stack.client.documents_of(stack.client.wait(stack.client.add([file])).id)
    assert stack.client.wait(stack.client.read([key])).state == "done"
    return stack.client.reading(key)


def correct(stack, document, action, **more):
    made = stack.client.correct(models.Correction(document=document, action=action, **more))
    assert stack.client.wait(made.job).state == "done"
    return made


def readers(stack, *ids):
    query = "MATCH (d:EdgeproofDocument) WHERE d.id IN $ids AND d.current RETURN d.reader AS reader ORDER BY d.id"
    return [row["reader"] for row in stack.cypher(query, ids=list(ids))]


def test_read_lists_each_result_with_its_numbers_and_saves_the_sheet_and_the_figure(stack, tmp_path):
    (file := tmp_path / "galangal.nxml").write_text(paper("galangal"))
    sheet, figure = tmp_path / "sheet.xlsx", tmp_path / "bias.svg"
    (row,) = stack.rows("read", file, "--sheet", sheet, "--figure", figure)
    assert (row["intervention"].lower(), row["comparator"], row["direction"]) == ("galangal", "placebo", "decreases")
    assert (row["effect"]["measure"], row["effect"]["estimate"]) == ("RR", pytest.approx(1 / 3))
    text = stack.client.document(row["document"]).text
    assert text[row["start"] : row["end"]] == row["quote"]
    assert {n["name"]: text[n["start"] : n["end"]] for n in row["numbers"]}["comparator_events"].startswith("30")
    book = load_workbook(sheet)
    cells = dict(zip(*book["results"].values, strict=True))
    assert (cells["intervention_events"], cells["concealment"], cells["id"]) == (10, "low", row["id"])
    assert any("envelopes" in str(line) for line in book["risk of bias"].values)
    assert "light-0-1-low" in figure.read_text()
    assert "10/100 vs 30/100" in stack.run("read", "galangal.nxml", "--sheet", tmp_path / "sheet.csv").stdout
    (line,) = csv.DictReader((tmp_path / "sheet.csv").open(encoding="utf-8-sig"))
    assert line["quote"] == row["quote"]


def test_a_paper_is_read_when_a_claim_first_needs_it_and_again_after_the_reader_changes(stack):
    text = "We randomly assigned 300 adults. Cramp was less frequent with zedoary than with placebo (p = 0.001)."
    stack.add({"id": "zedoary-1", "text": text, "design": "rct"}, {"id": "zedoary-2", "text": "Opening hours: 9 to 5."})
    assert readers(stack, "zedoary-1", "zedoary-2") == [None, None]
    stack.write(triple("zedoary", "decreases", "cramp"))
    current, unread = readers(stack, "zedoary-1", "zedoary-2")
    assert (current.split("-")[0], unread) == ("local", None)
    stack.cypher("MATCH (d:EdgeproofDocument {id: 'zedoary-1'}) SET d.reader = 'local-0-old', d.reading = '{}'")
    (claim,) = stack.write(triple("zedoary", "increases", "cramp"))
    assert (claim.verdict, readers(stack, "zedoary-1")) == ("refuted", [current])


def test_every_trial_counts_however_many_and_whatever_they_call_it(stack):
    (claim,) = stack.write(triple("linseed", "decreases", "diarrhoea"))
    text = "Trial {0} randomised {1} adults. Diarrhea was less frequent with flaxseed than with placebo (p = 0.01)."
    stack.add(*({"id": f"flax-{n}", "text": text.format(n, 100 + n), "design": "rct"} for n in range(35)))
    claim = stack.client.claim(claim.claim_id)
    assert (claim.verdict, claim.evidence_studies) == ("supported", 35)


def test_extracted_claims_follow_corrections_and_their_undoing(stack, tmp_path):
    (file := tmp_path / "lovage.nxml").write_text(paper("lovage", "vertigo"))
    (found,) = stack.rows("extract", file)
    assert (found["subject"].lower(), found["predicate"], found["passes"]) == ("lovage", "decreases", ["results"])
    assert found["verdict"] == "supported"
    (result,) = stack.client.reading("lovage.nxml").results

    def stated():
        return [
            (edge["type"].lower(), edge["verdict"], edge["effect_estimate"]) for edge in edges(stack, found["subject"])
        ]

    done = stack.run("correct", "lovage.nxml", "--result", result.id, "intervention_events=60")
    assert stated() == [("increases", "supported", pytest.approx(2))]
    excluded = correct(stack, "lovage.nxml", "exclude", result=result.id)
    assert stated() == []
    stack.client.wait(stack.client.undo_correction(excluded.correction.id).job)
    assert stated() == [("increases", "supported", pytest.approx(2))]
    stack.run("undo", done.stderr.split()[-1])
    stack.settle()
    assert stated() == [("decreases", "supported", pytest.approx(1 / 3, abs=1e-3))]


def test_a_correction_reaches_every_claim_and_survives_a_new_version(stack, tmp_path):
    client, reading = stack.client, read(stack, tmp_path, "sorrel", outcome="hiccups")
    (result,) = reading.results
    claims = stack.write(triple("sorrel", "decreases", "hiccups"), triple("sorrel", "increases", "hiccups"))

    def effects():
        return [round(client.explain(claim.claim_id).effect.estimate, 3) for claim in claims]

    made = correct(stack, "sorrel.nxml", "edit", result=result.id, values={"intervention_events": "15"})
    assert (effects(), made.correction.who) == ([0.5, 0.5], "owner")
    correct(stack, "sorrel.nxml", "study", values={"concealment": "high"})
    newer = read(stack, tmp_path, "sorrel", outcome="hiccups", extra="This version opens with another sentence. ")
    assert newer.document_key != reading.document_key
    (again,) = newer.results
    assert (again.id, again.intervention_events, again.quote) == (result.id, 15, result.quote)
    assert again.start > result.start
    assert effects() == [0.5, 0.5]
    assert client.explain(claims[0].claim_id).studies[0].facts["risk_of_bias"] == "high"
    client.save_traffic_lights(figure := tmp_path / "bias.svg", claim=claims[0].claim_id)
    assert "light-0-1-high" in figure.read_text()

    client.export_project(archive := tmp_path / "project.jsonl")
    kept = [line for line in archive.read_text().splitlines() if reading.document_key in line]
    assert any(made.correction.id in line for line in kept)
    assert any(result.outcome in json.dumps(json.loads(line)) and "local-" in line for line in kept)


def test_an_added_result_counts_under_names_that_the_paper_never_uses(stack, tmp_path):
    read(stack, tmp_path, "borage", outcome="itch")
    (claim,) = stack.write(triple("starflower", "decreases", "pruritus ani"))
    assert claim.verdict == "unverified"
    arms = {"intervention_events": 10, "intervention_total": 100, "comparator_events": 30, "comparator_total": 100}
    values = {"intervention": "starflower", "outcome": "pruritus ani", **arms}
    correct(stack, "borage.nxml", "add", values=values, quote="the incidence of ITCH")
    claim = stack.client.claim(claim.claim_id)
    assert (claim.verdict, claim.evidence_passages) == ("supported", ["The incidence of itch"])


def test_an_impossible_correction_is_refused_by_name_and_changes_nothing(stack, tmp_path):
    reading = read(stack, tmp_path, "chervil", outcome="snoring")
    edit = {"action": "edit", "result": reading.results[0].id}
    for request, message in (
        (edit | {"values": {"intervention_events": 101}}, r"intervention_events \(101\) is above intervention_total"),
        (edit | {"result": "nothing", "values": {"outcome": "sleep"}}, "has no result nothing"),
        ({"action": "arm", "arm": "placebo", "values": {"size": 20}}, "30 events cannot happen among 20 people"),
    ):
        with pytest.raises(ApiError, match=message):
            stack.client.correct(models.Correction(document="chervil.nxml", **request))
    assert stack.client.reading("chervil.nxml") == reading


def test_a_rows_facts_outrank_the_reader_with_no_passage_and_reach_the_studys_other_claims(stack, tmp_path):
    client, reading = stack.client, read(stack, tmp_path, "tansy", outcome="tremor")
    (claim,) = stack.write(triple("tansy", "decreases", "tremor"))
    stack.write(triple("tansy", "affects", "gait", source=reading.document, design="cohort", risk_of_bias="high"))
    stack.settle()
    (study,) = [one for one in client.explain(claim.claim_id).studies if one.role != "left out"]
    assert (study.facts["design"], study.facts["risk_of_bias"]) == ("observational", "high")
    assert {a.document_key for a in client.claim(claim.claim_id).attestations if a.judge and not a.proposed} == {
        reading.document_key
    }
    arms = {"intervention_events": 5, "intervention_total": 50, "comparator_events": 20, "comparator_total": 50}
    stack.write(triple("tansy", "decreases", "tremor", source="tansy.nxml", **arms))
    (study,) = [one for one in client.explain(claim.claim_id).studies if one.role != "left out"]
    assert (study.effect.estimate, study.facts["risk_of_bias"]) == (pytest.approx(0.25), "high")


def test_a_tables_results_show_their_cells_and_follow_their_measurements_and_arms(stack, tmp_path):
    client, text = stack.client, rye_trial.TEXT.replace("Rye", "Teff").replace("rye", "teff").replace("pelt", "orgho")
    stack.add({"id": "teff", "text": text, "design": "rct"})
    rows = stack.rows("read", "teff", "--show", "measurements", "--sheet", tmp_path / "teff.xlsx")
    assert {row["stage"] for row in rows} == {"baseline", "final"}
    (control,) = [row for row in rows if (row["outcome"], row["arm"].lower()) == ("Falls", "placebo")]
    teff, sorgho = (one for one in client.reading("teff").results if one.outcome == "Falls")
    drawn = stack.run("read", "teff", "--result", teff.id).stdout
    assert ("«4 (10%)»" in drawn, "«11 (25%)»" in drawn, "accepted" in drawn) == (True, False, True)
    book = load_workbook(tmp_path / "teff.xlsx")
    assert "Table 2, row 5, columns 2, 4" in [cell for row in book["results"].values for cell in row]
    assert control["id"] in [row[2] for row in book["measurements"].values]

    claims = stack.write(
        triple("teff", "decreases", "falls", documents=["teff"]), triple("sorgho", "decreases", "falls")
    )

    def effects():
        return [round(client.explain(claim.claim_id).effect.estimate, 2) for claim in claims]

    assert effects() == [0.2, 0.5]
    stack.run("correct", "teff", "--measurement", control["id"], "events=9")
    assert effects() == [0.4, 1.0]
    stack.run("correct", "teff", "--arm", teff.arm_ids[0], "size=80")
    assert effects() == [0.2, 1.0]
    (cited,) = client.readings(claim=claims[1].claim_id, cited=True)
    assert [(one.id, one.state) for one in cited.results] == [(sorgho.id, "confirmed")]

    with Client(stack.env["EDGEPROOF_API_URL"], client.add_key("Sam", "review").secret) as sam:
        edit = {"document": "teff", "action": "edit", "result": sorgho.id, "values": {"comparator_events": 18}}
        with pytest.raises(ApiError, match=r"owner has set events .* to 9") as refused:
            sam.correct(models.Correction(**edit))
        assert (refused.value.status, client.reading("teff").results[-1].comparator_events) == (409, 9)
        client.wait(sam.correct(models.Correction(**edit, overrule=True)).job)
    assert effects() == [0.1, 0.5]
    stack.run("correct", "teff", "--result", teff.id, "comparator_events=9", "--overrule")
    assert effects() == [0.2, 1.0]
