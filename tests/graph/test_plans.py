"""Neo4j keeps a plan while the graph grows, so each statement must find its records in one way at every size."""

import re
from contextlib import closing

import pytest

from edgeproof.graph import provenance, time_limits
from edgeproof.graph.database import Database
from edgeproof.graph.migrations import migrate, purge
from tests.graph.test_statements import CYPHER

FILLED_IN = {r"\b(LABELS|INDEXED)\b": "EdgeproofWork", r"\bKEY\b": "id", r"gds\.graph\.project\(.*": "s, o"}
"""WATCHED, TIMESTAMP and LABEL serve as they are. The server has no Graph Data Science."""
FEW = r"\w+:EdgeproofWatch"
"""There is one of these for each watched type, so scanning them is as quick as a look-up."""
TYPES = {"WATCHED", *re.findall(r"\b(?:EDGEPROOF_\w+|MENTIONS|FROM_\w+|PART_OF)\b", " ".join(CYPHER.values()))}
LARGE = 300


def accesses(plan):
    """Yields each step that finds nodes or relationships, with what it starts from."""
    for child in plan.get("children", ()):
        yield from accesses(child)
    operator, details = plan["operatorType"].partition("@")[0], plan["args"].get("Details", "")
    if re.search("Scan|Seek|Expand|Join", operator):
        found = re.sub(r"anon_\d+|, cache\[.*", "", details.partition(" WHERE ")[0])
        # Between two known nodes, Neo4j starts from the one with fewer relationships, whatever the plan says.
        yield operator, "" if "(Into)" in operator else found


def plans(database, statements=CYPHER, sampled=True):
    """Returns how each statement would find its records, if it were planned now, with its indexes newly sampled or not."""
    found = {}
    with database.session() as session:
        session.run("CALL db.prepareForReplanning()" if sampled else "CALL db.clearQueryCaches()").consume()
        for name, text in statements.items():
            if re.search(r"MATCH|MERGE|COUNT \{", text):
                for placeholder, value in FILLED_IN.items():
                    text = re.sub(placeholder, value, text)
                found[name] = set(accesses(session.run(f"EXPLAIN {text.rstrip().rstrip(';')}").consume().plan))
    return found


def fill(theirs, records, relationships, labels=".*"):
    """Stores so many nodes with each of the labels, all indexed, and so many relationships of each type."""
    indexed = {label: set() for label in ("LABEL", "Document", "Chunk", "EdgeproofBatch", "EdgeproofCheck")}
    for index in theirs("SHOW RANGE INDEXES YIELD labelsOrTypes, properties"):
        indexed.setdefault(index["labelsOrTypes"][0], set()).update(index["properties"])
    for label in (label for label in indexed if re.fullmatch(labels, label)):
        rows = [dict.fromkeys(indexed[label], str(n)) for n in range(records)]
        theirs("UNWIND $rows AS row CREATE (n:$($label)) SET n = row", rows=rows, label=label)
    theirs(
        """MATCH (n) WITH collect(n) AS nodes
        UNWIND range(0, $count - 1) AS at UNWIND $types AS type
        WITH type, nodes[toInteger(rand() * size(nodes))] AS s, nodes[toInteger(rand() * size(nodes))] AS o
        CREATE (s)-[:$(type) {TIMESTAMP: 1}]->(o)""",
        count=relationships,
        types=sorted(TYPES),
    )


@pytest.fixture(scope="module")
def indexed(bare_server):
    """A database with all our indexes, and the plans that it makes while it is empty."""
    with closing(Database(bare_server[0], "neo4j", bare_server[1])) as database:
        migrate(database)
        provenance.link(database)
        with database.session() as session:
            session.run("MATCH (n) DETACH DELETE n").consume()
        yield database, plans(database)
        purge(database)


def differences_once_filled(indexed, theirs, *amounts):
    """Returns the plans that change, before the indexes are sampled again or after. Neo4j does that only now and then."""
    database, when_empty = indexed
    theirs("CALL db.prepareForReplanning()")
    fill(theirs, *amounts)
    now = (plans(database, sampled=sampled).items() for sampled in (False, True))
    return {name: (when_empty[name], plan) for each in now for name, plan in each if plan != when_empty[name]}


def test_every_statement_has_the_same_plan_on_an_empty_graph_and_a_large_one(indexed, theirs):
    """cypher/__init__.py says how to hold a plan in place."""
    assert differences_once_filled(indexed, theirs, LARGE, LARGE) == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("records", "relationships", "labels"),
    [
        pytest.param(2, 1, ".*", id="a little of everything"),
        pytest.param(40, 40, ".*", id="some of everything"),
        pytest.param(8, 8, "Edgeproof(Work|Entity)", id="a first few claims"),
        pytest.param(LARGE, 0, ".*", id="no relationships"),
        pytest.param(LARGE, LARGE, "(?!Edgeproof).*", id="only the user's nodes"),
        pytest.param(LARGE, 0, "Edgeproof(Work|Attestation|Document)", id="some kinds of record"),
        pytest.param(LARGE, LARGE, "Edgeproof(?!Work|Attestation|Document).*", id="the other kinds"),
    ],
)
def test_every_statement_has_that_plan_on_a_lopsided_graph(indexed, theirs, records, relationships, labels):
    assert differences_once_filled(indexed, theirs, records, relationships, labels) == {}


def test_only_statements_that_have_the_time_for_it_scan(indexed):
    """One that is meant to read everything of a kind belongs in `time_limits.SCANS`."""
    scanning = {
        name
        for name, plan in indexed[1].items()
        if any("Scan" in operator and not re.fullmatch(FEW, found) for operator, found in plan)
    }
    assert "watch/user_edges/sweep" in scanning
    assert {name for name in scanning if time_limits.seconds(name) < time_limits.SCAN} == set()


def test_the_comparison_notices_a_look_up_by_id_that_nothing_holds_in_place(indexed, theirs):
    database, loose = indexed[0], {"loose": "UNWIND $edges AS edge MATCH ()-[r]->() WHERE id(r) = edge RETURN r"}
    when_empty = plans(database, loose)
    fill(theirs, LARGE, LARGE, "LABEL")
    assert plans(database, loose) != when_empty
