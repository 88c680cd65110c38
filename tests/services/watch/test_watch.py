"""Watching a user's graph that is not the one that holds our records."""

import time
from contextlib import closing

import pytest

from edgeproof.graph.database import Database
from edgeproof.graph.migrations import purge
from tests import stacks
from tests.claims import FIXED
from tests.stacks import eventually

EVERYTHING = "MATCH (n) OPTIONAL MATCH (n)-[r]->(m) RETURN labels(n), properties(n), type(r), properties(r), m.name ORDER BY id(n), id(r)"


@pytest.fixture(scope="module")
def project(tmp_path_factory, bare_server):
    uri, password = bare_server
    with closing(Database(uri, "neo4j", password)) as database:
        purge(database)  # Indexes that other tests left would hide any that a watch made.
    with stacks.running(
        tmp_path_factory.mktemp("home"), EDGEPROOF_WATCH_URI=uri, EDGEPROOF_WATCH_PASSWORD=password
    ) as stack:
        stack.add(
            {
                "id": "lives",
                "text": "Nora Lind was born in Bergen.\n\nOtto Frey was born in Basel.\n\nOtto Frey won the Alder Cup in 1999.",
            }
        )
        yield stack


@pytest.fixture
def watching(project, theirs):
    yield project
    project.client.unwatch(["*"], remove=True)


def born(theirs, person, town, properties=None, type_="BORN_IN"):
    theirs(
        f"CREATE (:Person {{name: $person}})-[r:{type_}]->(:Town {{title: $town}}) SET r = $properties",
        person=person,
        town=town,
        properties=properties or {},
    )


def edge(theirs, person):
    return theirs("MATCH ({name: $person})-[r]->() RETURN properties(r) AS r", person=person)[0]["r"]


def judged(theirs, person, verdict, name="verdict"):
    return eventually(lambda: (found := edge(theirs, person)).get(name) == verdict and found)


def at_rest(project, seconds=3):
    """Waits until the project's database has had no write for longer than the wait between two sweeps."""
    written = "SHOW DATABASE neo4j YIELD lastCommittedTxn"
    eventually(lambda: project.cypher(written) == (time.sleep(seconds) or project.cypher(written)))
    eventually(lambda: all(watch.sweep_age < seconds for watch in project.client.watches() if watch.type != "*"))


def test_old_and_new_edges_get_verdicts_and_removal_leaves_the_graph_as_it_was(watching, theirs):
    born(theirs, "Nora Lind", "Bergen", {"weight": 2, "year": "unknown"})
    before, indexes = theirs(EVERYTHING), theirs("SHOW INDEXES YIELD name")
    (preview,) = watching.rows("watch", "BORN_IN", "--dry-run")
    assert (preview["edges"], preview["sentences"]) == (1, ["Nora Lind was born in Bergen."])
    assert (theirs(EVERYTHING), watching.client.watches()) == (before, [])
    watching.run("watch", "BORN_IN")
    found = judged(theirs, "Nora Lind", "supported")
    assert set(FIXED) - {"negated"} <= found.keys()
    assert (found["weight"], found["evidence_passages"]) == (2, ["Nora Lind was born in Bergen."])
    born(theirs, "Otto Frey", "Bergen")
    judged(theirs, "Otto Frey", "refuted")
    shown = watching.run("status").stdout
    assert "last full sweep" in shown
    assert "last looked for new edges" in shown
    assert theirs("MATCH (n) RETURN count(n) AS n") == [{"n": 4}]
    theirs("MATCH (n {name: 'Otto Frey'})-->(m) DETACH DELETE n, m")
    eventually(lambda: watching.client.status().claims == 1)
    watching.run("watch", "BORN_IN", "--remove")
    assert (theirs(EVERYTHING), theirs("SHOW INDEXES YIELD name"), watching.client.status().claims) == (
        before,
        indexes,
        0,
    )


def test_edits_renames_and_wipes_are_noticed_and_our_own_writes_are_not(watching, theirs):
    born(theirs, "Otto Frey", "Bergen")
    watching.run("watch", "--all")
    first = judged(theirs, "Otto Frey", "refuted")
    theirs("MATCH (t:Town) SET t.title = 'Basel'")
    renamed = judged(theirs, "Otto Frey", "supported")
    assert renamed["claim_id"] != first["claim_id"]
    for wipe in ("SET r = {}", "REMOVE r.verdict"):
        theirs(f"MATCH ()-[r]->() {wipe}")
        assert judged(theirs, "Otto Frey", "supported") == renamed
    theirs("MATCH ()-[r]->() SET r.negated = true")
    negated = judged(theirs, "Otto Frey", "refuted")
    watching.settle()
    last = (
        theirs("SHOW DATABASE neo4j YIELD lastCommittedTxn"),
        watching.cypher("MATCH (c:EdgeproofClaim) RETURN c.revision"),
    )
    at_rest(watching)
    assert (
        theirs("SHOW DATABASE neo4j YIELD lastCommittedTxn"),
        watching.cypher("MATCH (c:EdgeproofClaim) RETURN c.revision"),
    ) == last
    assert edge(theirs, "Otto Frey") == negated
    born(theirs, "Nora Lind", "Bergen", type_="`was born in`")
    judged(theirs, "Nora Lind", "supported")


def test_a_nameless_end_waits_and_an_opaque_one_is_unverified(watching, theirs):
    theirs("CREATE ({name: 'Nora Lind'})-[:BORN_IN]->(:Town), ({name: 'Otto Frey'})-[:BORN_IN]->({id: 'Q78-0042'})")
    watching.run("watch", "BORN_IN")
    assert "opaque id" in judged(theirs, "Otto Frey", "unverified")["verdict_reason"]
    assert "verdict" not in judged(theirs, "Nora Lind", "pending", "verdict_state")
    theirs("MATCH (t:Town) SET t.label = 'Bergen'")
    judged(theirs, "Nora Lind", "supported")


def test_namesakes_stay_two_and_parallel_edges_differ_by_the_properties_in_their_phrase(watching, theirs, tmp_path):
    (schema := tmp_path / "schema.yaml").write_text(
        'predicates: {WON: {phrase: "{subject} won the {object} in {season}."}}'
    )
    theirs(
        "CREATE (a {n: 'Otto Frey'})-[:WON {season: 1999}]->(b {n: 'Alder Cup'}), (a)-[:WON {season: 1971}]->(b), ({n: 'Otto Frey'})-[:WON {season: 1999}]->(b)"
    )
    watching.run("watch", "WON", "--name", "n", "--schema", schema)
    query = "MATCH ()-[r:WON {verdict_state: 'done'}]->() RETURN r.claim_id AS id, r.verdict = 'supported' AS holds ORDER BY r.season"
    found = eventually(lambda: len(rows := theirs(query)) == 3 and rows)
    assert ([row["holds"] for row in found], len({row["id"] for row in found})) == ([False, True, True], 3)


def test_their_own_verdict_property_is_never_overwritten(watching, theirs):
    born(
        theirs,
        "Ivy Park",
        "Leeds",
        {"verdict": "guilty", "quote": "Ivy Park was born in Leeds.", "from": "the register"},
    )
    assert "--prefix" in watching.run("watch", "BORN_IN", status=1).stderr
    watching.run("watch", "BORN_IN", "--prefix", "ep_", "--passage", "quote", "--source", "from")
    found = judged(theirs, "Ivy Park", "supported", "ep_verdict")
    assert (found["verdict"], found["ep_evidence_sources"]) == ("guilty", ["the register"])
    watching.run("watch", "LIVES_IN")
    born(theirs, "Nora Lind", "Bergen", {"verdict": "acquitted"}, "LIVES_IN")
    eventually(
        lambda: any("already use the property verdict" in (watch.error or "") for watch in watching.client.watches())
    )
    watching.run("watch", "--all", "--remove")
    assert edge(theirs, "Nora Lind") == {"verdict": "acquitted"}


def test_a_stopped_watch_leaves_its_verdicts_and_catches_up_when_started_again(watching, theirs):
    born(theirs, "Ugo Marsh", "Turin")
    watching.run("watch", "BORN_IN")
    judged(theirs, "Ugo Marsh", "unverified")
    assert [row["active"] for row in watching.rows("watch", "BORN_IN", "--stop")] == [False]
    watching.add({"id": "marsh", "text": "Ugo Marsh was born in Turin."})
    assert edge(theirs, "Ugo Marsh")["verdict"] == "unverified"
    watching.run("watch", "BORN_IN")
    judged(theirs, "Ugo Marsh", "supported")


@pytest.mark.slow
def test_without_sweeps_new_edges_are_found_by_id_and_edits_by_timestamp(watching, theirs):
    watching.run("up", EDGEPROOF_SWEEP_SECONDS="3600")
    born(theirs, "Otto Frey", "Basel", {"changed": 1})
    watching.run("watch", "BORN_IN", "--timestamp", "changed")
    judged(theirs, "Otto Frey", "supported")
    eventually(lambda: watching.client.watches()[0].sweep_age)
    born(theirs, "Nora Lind", "Bergen")
    judged(theirs, "Nora Lind", "supported")
    theirs("MATCH ({name: 'Otto Frey'})-[r]->() SET r.negated = true, r.changed = 2")
    judged(theirs, "Otto Frey", "refuted")
