"""Watched edges in the database that also holds our own records and edges."""

import json
import re
from pathlib import Path

import pytest

from edgeproof.client import ApiError, models
from edgeproof.graph.database import Database
from edgeproof.graph.queries import named
from edgeproof.graph.watch.registry import Watch
from edgeproof.services.watch.polling.probe import IdProbe
from tests.stacks import eventually

QUERIES = re.findall(r"```cypher\n(.*?)```", (Path(__file__).parents[3] / "docs" / "query.md").read_text(), re.DOTALL)
TRIAL = {"design": "rct", "participants": 240, "measure": "MD", "unit": "mmHg", "source": "Betony trial"}
TRIAL |= {"estimate": -9.0, "ci_low": -12.0, "ci_high": -6.0}


@pytest.fixture
def graph(stack):
    yield stack
    stack.client.unwatch(["*"], remove=True)
    stack.cypher("MATCH (n:Herb|Sign) DETACH DELETE n")


def write(stack, herb, type_, properties):
    create = f"CREATE (:Herb {{name: $herb}})-[r:{type_}]->(:Sign {{name: 'cuff pressure'}}) SET r = $properties"
    stack.cypher(create, herb=herb, properties=properties)


def edge(stack, herb):
    return stack.cypher("MATCH (:Herb {name: $herb})-[r]->() RETURN properties(r) AS r", herb=herb)[0]["r"]


def judged(stack, herb):
    return eventually(lambda: (found := edge(stack, herb)).get("verdict_state") == "done" and found)


def test_every_documented_query_finds_watched_edges(graph):
    write(graph, "betony", "decreases", TRIAL)
    write(graph, "feverfew", "decreases", TRIAL | {"estimate": 9.0, "ci_low": 6.0, "ci_high": 12.0})
    write(graph, "hyssop", "decreases", TRIAL | {"estimate": 9.0, "ci_low": 6.0, "ci_high": 12.0, "negated": True})
    write(graph, "rue", "decreases", TRIAL)
    other = TRIAL | {"source": "Rue trial", "participants": 300, "estimate": 9.0, "ci_low": 6.0, "ci_high": 12.0}
    graph.cypher("MATCH (s:Herb {name: 'rue'})-->(o) CREATE (s)-[r:decreases]->(o) SET r = $other", other=other)
    graph.client.watch(models.WatchOptions(types=["decreases"]))
    assert judged(graph, "rue")["verdict"] == "conflicting"
    found = [judged(graph, herb) for herb in ("betony", "feverfew", "hyssop")]
    assert [one["verdict"] for one in found] == ["supported", "refuted", "supported"]
    assert len(QUERIES) > 1
    for text in QUERIES:
        assert {row["a.name"] for row in graph.client.query(text).rows} & {"betony", "feverfew", "hyssop"} == {"betony"}
    expected = {"refuted_edges": "feverfew", "claim_history": "refuted", "claim_evidence": "Betony trial"}
    expected |= {"verdicts_by_source": "Betony trial", "verdicts_by_predicate": "decreases", "conflicts": "rue"}
    assert expected.keys() <= set(named())
    for name, value in expected.items():
        rows = graph.client.query(name=name, parameters={"claim_id": found[1]["claim_id"]}).rows
        assert any(value in row.values() for row in rows), name


def test_a_type_that_has_its_own_effects_keeps_them_and_gets_none_of_ours(graph):
    write(graph, "betony", "lowers", TRIAL)
    graph.client.watch(models.WatchOptions(types=["lowers"]))
    assert judged(graph, "betony")["effect_estimate"] == -9.0
    write(graph, "feverfew", "lowers", own := TRIAL | {"effect_estimate": "large"})
    assert {name for name in judged(graph, "feverfew") if "effect" in name} == {"effect_estimate"}
    eventually(lambda: not any("effect" in name or "wrote" in name for name in edge(graph, "betony")))
    (state,) = graph.client.watches()
    assert (state.error, ["their own effect_estimate" in note for note in state.notes]) == (None, [True])
    graph.client.unwatch(["lowers"], remove=True)
    assert (edge(graph, "betony"), edge(graph, "feverfew")) == (TRIAL, own)


def test_an_earlier_versions_watch_reads_all_study_facts_and_keeps_the_users_effects(graph):
    own = {"effect_unit": "drops", "evidence_participants": 7, "p_value": 0.2, "year": 2001}
    write(graph, "betony", "eases", own)
    options = {
        "type": "eases",
        "names": ["name"],
        "passage": "passage",
        "source": "source",
        "timestamp": None,
        "prefix": "",
    }
    graph.cypher(
        "CREATE (:EdgeproofWatch {type: 'eases', active: true, options: $options})", options=json.dumps(options)
    )
    found = judged(graph, "betony")
    assert found["verdict_input"][1:] == ["name=betony", "name=cuff pressure", "year=2001", "p_value=0.2"]
    assert own.items() <= found.items()
    graph.client.watch(models.WatchOptions(types=["eases"]))
    assert "effect_unit, evidence_participants" in graph.client.watches()[0].notes[0]
    graph.client.unwatch(["eases"], remove=True)
    assert edge(graph, "betony") == own


def test_our_own_relationships_are_never_watched_and_hide_no_new_edge(graph):
    def ours(count):
        graph.cypher(
            "CREATE (a:Sign), (b:Sign) FOREACH (_ IN range(1, $count) | CREATE (a)-[:EDGEPROOF_FILLER]->(b))",
            count=count,
        )

    database = Database(graph.env["NEO4J_URI"], graph.env["NEO4J_USERNAME"], graph.env["NEO4J_PASSWORD"])
    for attempt in range(20):  # The first attempts may be given ids that other tests have freed, and use them up.
        ours(4000)
        probe, watch = IdProbe(database), Watch(f"SOOTHES{attempt}")
        start, create = probe.highest, f"CREATE (:Herb)-[r:{watch.type}]->(:Sign) RETURN id(r) AS id"
        with graph.driver.session() as session, session.begin_transaction() as slow:
            late = slow.run(create).single()["id"]
            ours(3000)
            prompt = graph.cypher(create)[0]["id"]
            ours(3000)
            seen = {edge for _, edge in probe.ahead([watch])} | probe.behind(watch)
        if abs(late - start) < 400 and abs(prompt - late - 3000) < 400:
            break
    assert (prompt in seen, late in seen) == (True, False)
    assert probe.behind(watch) == {late, prompt}
    probe.learn([2**60 + 2**40])  # An id such as the block format gives.
    assert (probe.blind, probe.ahead([watch]), probe.behind(watch)) == (True, [], set())
    database.close()
    assert "EDGEPROOF_FILLER" not in {one.type for one in graph.client.preview_watch(models.WatchOptions(types=["*"]))}
    with pytest.raises(ApiError, match="own records"):
        graph.client.watch(models.WatchOptions(types=["EDGEPROOF_FILLER"]))
    graph.client.watch(models.WatchOptions(types=["*"]))
    eventually(lambda: any(one.type == watch.type and one.edges == 2 for one in graph.client.watches()))
    assert not any(one.type.startswith("EDGEPROOF_") for one in graph.client.watches())
