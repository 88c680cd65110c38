import json
import threading

import anyio
import mcp
import pytest

from edgeproof.client import Client, models
from edgeproof.services.mcp import slow_calls
from edgeproof.services.mcp.results import LONGEST_RESULT, listing, summary
from edgeproof.services.mcp.server import create_server
from tests.agents import call
from tests.claims import edges, triple
from tests.stacks import COMMAND

BIRTH = "Ilse Varnhof was born in Graz."
TRIAL = "In a randomised trial of 240 adults, sorrelin significantly lowered serum vexitol compared with placebo (p < 0.001)."
READING = {"rank", "rank_network", "explain", "search", "report", "cypher", "job_result"}


@pytest.fixture(scope="module")
def project(stack):
    stack.add({"id": "varnhof", "text": BIRTH}, {"id": "sorrelin-trial", "text": TRIAL})
    stack.write(triple("sorrelin", "decreases", "serum vexitol"))
    return stack


def test_an_agent_ranks_and_explains_through_the_command(project):
    async def converse():
        command = mcp.StdioServerParameters(command=COMMAND, args=["mcp"], env=project.environment)
        async with mcp.Client(command) as agent:
            tools = (await agent.list_tools()).tools
            ranked = await agent.call_tool("rank", {"outcome": "serum vexitol", "predicate": "decreases"})
            (first,) = json.loads(ranked.content[0].text)["claims"]
            explained = await agent.call_tool("explain", {"claim_id": first["claim_id"]})
            return tools, first, json.loads(explained.content[0].text)

    tools, first, explained = anyio.run(converse)
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == dict.fromkeys(READING, True) | {
        "check_claims": False
    }
    assert (first["subject"], first["verdict"]) == ("sorrelin", "supported")
    assert first["quotes"] == [{"source": "sorrelin-trial", "stance": "supports", "quote": TRIAL}]
    assert [(study["source"], study["passage"]) for study in explained["studies"]] == [("sorrelin-trial", TRIAL)]
    assert explained["claim"]["evidence_grade"] == first["evidence_grade"]


def test_checking_claims_gives_verdicts_and_quotes_and_stores_no_claim(project):
    claims = [
        triple("Ilse Varnhof", "birthPlace", "Graz"),
        triple(" ", "is", "x"),
        triple("sorrelin", "decreases", "serum vexitol"),
    ]
    found = call(project, "check_claims", claims=claims)
    assert isinstance(found, dict), found
    new, known = found["claims"]
    assert (new["verdict"], new["quotes"][0]["quote"], "in_graph" in new) == ("supported", BIRTH, False)
    assert known["in_graph"]["verdict"] == "supported"
    assert [one["claim"] for one in found["rejected"]] == [2]
    assert (list(project.client.claims(subject="Ilse Varnhof")), edges(project, "Ilse Varnhof")) == ([], [])


def test_search_and_cypher_read_and_cypher_cannot_write(project):
    assert call(project, "search", text="Does sorrelin lower vexitol?")["claims"][0]["quotes"][0]["quote"] == TRIAL
    query = "MATCH (:Entity {name: $name})-[r]->() UNWIND [1, 2] AS n RETURN r.verdict AS verdict"
    found = call(project, "cypher", query=query, parameters={"name": "sorrelin"}, limit=1)
    assert found == {"rows": [{"verdict": "supported"}], "more": True}
    assert "read" in call(project, "cypher", query="CREATE (:AgentNote)").lower()
    assert project.cypher("MATCH (n:AgentNote) RETURN n") == []


def test_an_unknown_outcome_gets_suggestions_and_an_unknown_claim_its_cause(project):
    found = call(project, "rank", outcome="serum vexytol")
    assert (found["claims"], found["similar_outcomes"][0]) == ([], "serum vexitol")
    assert "0123456789" in call(project, "explain", claim_id="0123456789")


def test_only_with_write_can_an_agent_store(project):
    claims = [triple("Oda Brenvik", "birthPlace", "Tromsø")]
    assert "Unknown tool" in call(project, "store_claims", claims=claims)
    assert (
        call(project, "add_document", True, name="brenvik", text="Oda Brenvik was born in Tromsø.")["state"] == "done"
    )
    assert call(project, "store_claims", True, claims=claims)["claims"][0]["verdict"] == "supported"
    assert [edge["verdict"] for edge in edges(project, "Oda Brenvik")] == ["supported"]


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(slow_calls, "ANSWER_SECONDS", 2)
    monkeypatch.setattr(slow_calls, "WAIT_SHARE", 0.2)
    monkeypatch.setattr(slow_calls, "PROGRESS_SECONDS", 0.1)


def test_claims_that_are_not_judged_in_time_come_back_as_a_job_that_any_server_finishes(
    project, impatient, monkeypatch
):
    monkeypatch.setattr(slow_calls, "ANSWER_SECONDS", 45)
    monkeypatch.setattr(slow_calls, "WAIT_SHARE", 0.01)
    project.client.pause()
    try:
        first = call(project, "check_claims", claims=[triple("Ilse Varnhof", "was born in", "Graz")])
    finally:
        project.client.resume()
    assert "paused" in first["unfinished"]
    project.client.wait(project.client.job(first["job"]))
    last = call(project, "job_result", job=first["job"])
    assert (list(last), last["claims"][0]["verdict"]) == (["claims"], "supported")
    assert "0123abcd" in call(project, "job_result", job="0123abcd")


def test_any_slow_call_sends_rising_progress_and_its_result_is_fetched_once(project, impatient):
    started, heard = threading.Event(), []

    def connect():
        started.wait(60)  # As while the project's servers start.
        return Client(project.env["EDGEPROOF_API_URL"], project.env["EDGEPROOF_API_KEY"])

    async def hear(progress, total, message):
        heard.append(progress)

    async def converse():
        async with mcp.Client(create_server(connect)) as agent:
            result = await agent.call_tool("cypher", {"query": "RETURN 7 AS seven"}, progress_callback=hear)
            started.set()
            job = {"job": json.loads(result.content[0].text)["job"]}
            while "unfinished" in result.content[0].text:
                result = await agent.call_tool("job_result", job)
            return json.loads(result.content[0].text), await agent.call_tool("job_result", job)

    result, again = anyio.run(converse)
    assert result == {"rows": [{"seven": 7}]}
    assert heard
    assert heard == sorted(set(heard))
    assert "fetched already" in again.content[0].text


def test_a_summary_passes_new_fields_on_and_shows_both_sides_of_a_conflict():
    class Extended(models.Claim):
        novelty: float = 0.123456

    claim = Extended(
        **triple("a", "b", "c", claim_id="1", verdict_state="done", verdict="conflicting"),
        evidence_sources=["x", "y", "z"],
        evidence_passages=["Yes.", "Yes again.", "No."],
        evidence_stances=["supports", "supports", "refutes"],
    )
    found = summary(claim, 1)
    assert (found["novelty"], [one["quote"] for one in found["quotes"]]) == (0.1235, ["Yes.", "No."])
    assert None not in found.values()


def test_a_long_list_is_cut_between_items_and_says_so():
    item = "x" * (LONGEST_RESULT // 3)
    assert json.loads(listing("rows", [item] * 5)) == {"rows": [item] * 2, "more": True}
