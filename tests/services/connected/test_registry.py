"""ClinicalTrials.gov's records through the commands, from files and by number. The tests build on each other."""

import json

import pytest

from tests import connected
from tests.records import harms, measure, row, study

DRUG, OUTCOME = "Quorvatide", "hiccups"
ARMS = [(DRUG, "EXPERIMENTAL", DRUG), ("Placebo", "PLACEBO_COMPARATOR", "Placebo")]
TITLE = "Number of Participants With Hiccups"
POSTED = study(
    measure(TITLE, row(12, 30), groups=(DRUG, "Placebo"), totals=(100, 100), time="8 weeks"),
    events=harms(other=[("Yawning", 9, 4)], groups=(DRUG, "Placebo")),
    number="NCT09991001",
    arms=ARMS,
    papers=[("88001", "RESULT")],
    people=200,
)
SILENT = study(number="NCT09991002", arms=ARMS, planned=[TITLE], people=300)
PAPER = """<article><front><article-meta><article-id pub-id-type="pmid">88001</article-id>
<title-group><article-title>Quorvatide and hiccups: a randomised trial</article-title></title-group><abstract>
<sec><title>Methods</title><p>We randomly assigned 200 adults to quorvatide (n = 100) or placebo (n = 100) for 8 weeks.</p></sec>
<sec><title>Results</title><p>The incidence of hiccups was significantly lower in the quorvatide group than in the placebo group (10/100 [10%] vs 30/100 [30%]; p = 0.001).</p></sec>
</abstract></article-meta></front></article>"""
DIFFERENCE = "PMID:88001 gives 10/100 against 30/100, and NCT09991001 gives 12/100 against 30/100"


@pytest.fixture(scope="module")
def stack(outside):
    def registry(request):
        if request.path != "/ctgov/studies":
            return connected.library(request)
        return {"studies": [SILENT] * ("NCT09991002" in request.query["filter.ids"])}

    outside.sources.answer = registry
    yield outside
    outside.sources.answer = connected.library


def asked(stack):
    return [one.query["filter.ids"] for one in stack.sources.requests if one.path.startswith("/ctgov")]


def explained(stack):
    (claim,) = stack.write({"subject": DRUG.lower(), "predicate": "decreases", "object": OUTCOME})
    stack.settle()
    return stack.client.explain(claim.claim_id)


def test_a_file_of_records_is_read_as_confirmed_and_a_papers_other_numbers_are_shown(stack, tmp_path):
    (tmp_path / "page.json").write_text(json.dumps({"studies": [POSTED]}, indent=1))
    (tmp_path / "paper.nxml").write_text(PAPER)
    rows = stack.rows("read", tmp_path)
    (own,) = [one for one in rows if one["outcome"] == TITLE]
    assert (own["document"], own["state"], own["intervention_events"]) == ("NCT09991001", "confirmed", 12)
    assert own["quote"].endswith(f"{TITLE} | 100 | 12 | 100 | 30")
    assert {one["document"] for one in rows if DIFFERENCE in (one["differs"] or "")} == {"NCT09991001", "PMID:88001"}
    assert DIFFERENCE in " ".join(stack.run("read", "PMID:88001").stderr.split())
    assert asked(stack) == []


def test_a_record_and_its_paper_count_once(stack):
    found = explained(stack)
    (only,) = found.studies
    assert (only.source, only.confirmed, found.effect.estimate) == ("NCT09991001", True, pytest.approx(0.4))
    assert DIFFERENCE in only.note


def test_a_fetched_record_with_no_results_is_missing_evidence(stack):
    done = stack.run("read", "nct09991002", "NCT09991404", status=1)
    said = " ".join(done.stderr.split())
    assert "NCT09991002: The record has no results" in said
    assert "ClinicalTrials.gov has no such record" in said
    assert asked(stack) == ["NCT09991002,NCT09991404"]
    (domain,) = [one for one in explained(stack).domains if one.name == "publication_bias"]
    assert (domain.rating, "NCT09991002 (300 participants)" in domain.reason) == ("serious", True)


def test_a_protocol_takes_the_records_numbers_once_and_knows_what_is_missing(stack):
    asking = {"intervention": [DRUG], "comparator": ["control"], "designs": ["rct"]}
    saved = stack.client.save_protocol(
        asking | {"name": "quor", "outcomes": [{"name": OUTCOME, "time": "4 to 12 weeks"}]}
    )
    stack.client.wait(saved.job)
    try:
        cells = {(one["state"], one["intervention_events"]) for one in stack.rows("protocol", "grid", "quor")}
        (found,) = stack.client.findings("quor", OUTCOME)
        assert (cells, found.effect.studies) == ({("confirmed", 12), ("missing", None)}, 1)
        assert any("NCT09991002" in one.reason for one in found.domains)
    finally:
        stack.client.wait(stack.client.remove_protocol("quor"))


def test_a_person_outranks_the_registry(stack):
    (own,) = [one for one in stack.client.reading("NCT09991001").results if one.outcome == TITLE]
    stack.run("correct", "NCT09991001", "--result", own.id, "intervention_events=15")
    assert explained(stack).effect.estimate == pytest.approx(0.5)
    stack.run("correct", "NCT09991001", "--exclude", own.id)
    assert [one.source for one in explained(stack).studies] == ["PMID:88001"]
