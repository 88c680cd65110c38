"""Graphs as GraphRAG tools write them, validated against their own text by the commands in docs/graphrag.md."""

import re
import shlex
from pathlib import Path

import pytest
from langchain_core.documents import Document
from langchain_neo4j import Neo4jGraph
from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship

from edgeproof.client import ApiError, models
from tests.stacks import eventually

PAGE = (Path(__file__).parents[3] / "docs" / "graphrag.md").read_text()
(SUPPORTED,) = re.findall(r"```cypher\n(.*?)```", PAGE, re.DOTALL)
THEIR_NODES = "MATCH (n) WHERE none(label IN labels(n) WHERE label STARTS WITH 'Edgeproof')"


def documented(tool):
    """The command under the tool's heading."""
    return re.search(rf"## {tool}\n.*?```sh\n(.*?)\n```", PAGE, re.DOTALL)[1]


def run(stack, tool):
    return stack.run(*shlex.split(documented(tool))[1:])


@pytest.fixture
def graph(stack):
    documents = stack.client.status().documents
    yield stack
    stack.client.unwatch(["*"], remove=True)
    stack.cypher(f"{THEIR_NODES} DETACH DELETE n")
    assert stack.client.status().documents == documents


def verdicts(stack, match, key, count):
    """Each matching edge's verdict by its key, once that many are judged."""
    query = f"MATCH {match} WHERE r.verdict_state = 'done' RETURN {key} AS key, r.verdict AS verdict"
    rows = eventually(lambda: len(found := stack.cypher(query)) == count and found)
    return {row["key"]: row["verdict"] for row in rows}


def approved(found):
    return {key for key, verdict in found.items() if verdict == "supported"}


def suggestions(stack, *types):
    previews = stack.client.preview_watch(models.WatchOptions(types=list(types)))
    return {(one.tool, one.command) for one in previews}


class WithoutApoc(Neo4jGraph):
    """LangChain's own writer. Our server has no plugins, so its two APOC merges are put as plain MERGE."""

    def query(self, query, params=None, **more):
        query = re.sub(
            r"CALL apoc\.merge\.node\(\[([\w.]+)\], (\{id: [\w.]+\}),\s*([\w.]+|\{\}), \{\}\) YIELD node(?: as (\w+))?",
            lambda m: f"MERGE ({m[4] or 'node'}:$({m[1]}) {m[2]}) ON CREATE SET {m[4] or 'node'} += {m[3]} WITH *",
            query,
        )
        query = query.replace(
            "CALL apoc.merge.relationship(source, row.type, {}, row.properties, target) YIELD rel",
            "CALL (source, target, row) { WITH * WHERE NOT EXISTS { (source)-[r]->(target) WHERE type(r) = row.type } "
            "CREATE (source)-[rel:$(row.type)]->(target) SET rel += row.properties }",
        )
        return super().query(query, params or {}, **more)


def written_by_langchain(stack, text, source, *triples):
    nodes = {name: Node(id=name, type="Thing") for triple in triples for name in triple[::2]}
    edges = [Relationship(source=nodes[s], target=nodes[o], type=p) for s, p, o in triples]
    document = Document(text, metadata={"source": source})
    login = stack.env["NEO4J_URI"], stack.env["NEO4J_USERNAME"], stack.env["NEO4J_PASSWORD"]
    writer = WithoutApoc(*login, refresh_schema=False)
    writer.add_graph_documents([GraphDocument(nodes=list(nodes.values()), relationships=edges, source=document)], True)
    writer.close()


def test_a_langchain_graph_is_validated_against_its_own_text_as_that_changes(graph):
    def judged(count):
        return verdicts(graph, "(s:Thing)-[r]->(o:Thing)", "s.id + ' ' + type(r) + ' ' + o.id", count)

    written_by_langchain(
        graph,
        "Ilse Varga founded Tern Optics. Pavel Brandt works at Tern Optics. Ilse Varga was born in Szeged.",
        "tern.txt",
        ("Ilse Varga", "FOUNDED", "Tern Optics"),
        ("Pavel Brandt", "WORKS_AT", "Tern Optics"),
        ("Pavel Brandt", "FOUNDED", "Tern Optics"),
        ("Pavel Brandt", "MARRIED_TO", "Ilse Varga"),
        ("Pavel Brandt", "BORN_IN", "Szeged"),
    )
    assert suggestions(graph, "FOUNDED", "WORKS_AT") == {("LangChain", documented("LangChain"))}
    texts = graph.cypher("MATCH (d:Document)-[r]->() RETURN properties(d) AS d, properties(r) AS r")
    run(graph, "LangChain")
    assert approved(judged(5)) == {"Ilse Varga FOUNDED Tern Optics", "Pavel Brandt WORKS_AT Tern Optics"}
    assert graph.cypher("MATCH (d:Document)-[r]->() RETURN properties(d) AS d, properties(r) AS r") == texts
    (row,) = (one for one in graph.client.query(SUPPORTED).rows if one["subject"] == "Ilse Varga")
    assert row["quote"] == "Ilse Varga founded Tern Optics."
    assert re.fullmatch(rf"Document\.text#\d+/{texts[0]['d']['id']}", row["source"])

    wedding = "Pavel Brandt MARRIED_TO Ilse Varga"
    written_by_langchain(
        graph,
        "Pavel Brandt is married to Ilse Varga. Pavel Brandt works at Lumen Forge.",
        "wedding.txt",
        ("Pavel Brandt", "WORKS_AT", "Lumen Forge"),
    )
    assert judged(6)["Pavel Brandt WORKS_AT Lumen Forge"] == "supported"
    eventually(lambda: judged(6)[wedding] == "supported")
    graph.cypher("MATCH (d:Document {source: 'tern.txt'}) SET d.text = 'Pavel Brandt founded Tern Optics.'")
    graph.cypher("MATCH (d:Document {source: 'wedding.txt'}) DETACH DELETE d")
    eventually(lambda: approved(judged(6)) == {"Pavel Brandt FOUNDED Tern Optics"})


def episode(stack, uuid, content, *facts):
    """Writes an episode as Graphiti does. A fact is (start, name, end, sentence), and `@` tells namesakes apart."""
    stack.cypher(
        "CREATE (e:Episodic {uuid: $uuid, name: $uuid, content: $content, source: 'text', source_description: 'notes'}) "
        "WITH e UNWIND $facts AS fact "
        "MERGE (s:Entity {uuid: fact[0]}) SET s.name = split(fact[0], '@')[0] "
        "MERGE (o:Entity {uuid: fact[2]}) SET o.name = fact[2] "
        "MERGE (e)-[:MENTIONS]->(s) MERGE (e)-[:MENTIONS]->(o) "
        "CREATE (s)-[:RELATES_TO {uuid: randomUUID(), name: fact[1], fact: fact[3], episodes: [$uuid], "
        "fact_embedding: [0.1, 0.2], created_at: datetime()}]->(o)",
        uuid=uuid,
        content=content,
        facts=[list(fact) for fact in facts],
    )


def test_a_graphiti_graph_is_judged_by_its_sentences_and_not_by_who_is_related(graph):
    true = [
        ("Runa Aasen", "FOUNDED", "Skarv Marine", "Runa Aasen founded Skarv Marine in 1989."),
        ("Teo Galli", "WORKS_AT", "Skarv Marine", "Teo Galli works at Skarv Marine."),
    ]
    false = [
        ("Runa Aasen", "SOLD", "Skarv Marine", "Runa Aasen sold Skarv Marine."),
        ("Runa Aasen", "FOUNDED", "Skarv Marine", "Runa Aasen founded Skarv Marine in 2004."),
        ("Teo Galli", "WORKS_AT", "Skarv Marine", "Teo Galli was fired from Skarv Marine for theft."),
    ]
    text = "Runa Aasen founded Skarv Marine in 1989. Teo Galli works at Skarv Marine as an engineer."
    episode(graph, "first", text, *true, *false)
    graph.cypher("MATCH (s {uuid: 'Teo Galli'}), (o {uuid: 'Runa Aasen'}) CREATE (s)-[:RELATES_TO {uuid: 'bare'}]->(o)")
    dry_run = graph.run("watch", "--dry-run")
    assert "This graph has the shape that Graphiti writes." in dry_run.stderr
    assert documented("Graphiti") in dry_run.stderr
    assert (dry_run.stdout + dry_run.stderr).count("verdict_reason") == 1
    started = run(graph, "Graphiti")
    assert ("Warning" in started.stderr, "0.25 s" in started.stderr) == (False, True)
    assert approved(verdicts(graph, "()-[r:RELATES_TO]->()", "r.fact", 5)) == {fact[3] for fact in true}
    assert graph.cypher("MATCH ()-[r:RELATES_TO {uuid: 'bare'}]->() RETURN r.verdict_state AS s") == [{"s": "pending"}]

    graph.client.watch(models.WatchOptions(types=["RELATES_TO"], predicate="name", documents="Episodic.content"))
    claims = "MATCH ()-[r:RELATES_TO {verdict_state: 'done'}]->() WHERE last(r.verdict_input) = '--predicate name' "
    claims += "RETURN DISTINCT r.name AS name, r.verdict = 'supported' AS holds, r.claim_id ORDER BY name"
    found = eventually(lambda: len(rows := graph.cypher(claims)) == 3 and rows)
    assert [(row["name"], row["holds"]) for row in found] == [("FOUNDED", True), ("SOLD", False), ("WORKS_AT", True)]


def test_a_linked_chunk_is_read_among_closer_matches_and_a_namesakes_supports_nothing(graph):
    aside = "After many years abroad and much doubt, as old friends recall, Mira Sand founded Vela Bank."
    episode(graph, "bank", aside, ("Mira Sand", "FOUNDED", "Vela Bank", "Mira Sand founded Vela Bank."))
    graph.cypher(
        "UNWIND range(1, 15) AS n CREATE (:Episodic {content: 'Mira Sand asked who founded Vela Bank, part ' + n + '.'})"
    )
    fact = "Jon Haugen works at Fjell Radio."
    episode(graph, "radio", fact, ("Jon Haugen@1", "WORKS_AT", "Fjell Radio", fact))
    episode(graph, "farm", "Jon Haugen keeps goats.", ("Jon Haugen@2", "WORKS_AT", "Fjell Radio", fact))
    options = {"predicate": "name", "claim": "fact", "documents": "Episodic.content"}
    graph.client.watch(models.WatchOptions(types=["RELATES_TO"], **options))
    assert approved(verdicts(graph, "(s)-[r:RELATES_TO]->()", "s.uuid", 3)) == {"Mira Sand", "Jon Haugen@1"}


def test_neo4j_graphrags_chunks_of_one_document_are_one_source_and_their_links_are_no_claims(graph):
    graph.cypher(
        "CREATE (d:Document:__KGBuilder__ {path: 'mill.pdf'}), "
        "(d)<-[:FROM_DOCUMENT]-(a:Chunk:__KGBuilder__ {index: 0, text: 'Edda Roux founded Alder Mill.'}), "
        "(d)<-[:FROM_DOCUMENT]-(b:Chunk:__KGBuilder__ {index: 1, text: 'In the spring, Edda Roux founded Alder Mill.'}), "
        "(a)-[:NEXT_CHUNK]->(b), (s:__Entity__:__KGBuilder__ {name: 'Edda Roux'}), "
        "(o:__Entity__:__KGBuilder__ {name: 'Alder Mill'}), (s)-[:FOUNDED]->(o), (s)-[:SOLD]->(o) "
        "FOREACH (c IN [a, b] | CREATE (s)-[:FROM_CHUNK]->(c)<-[:FROM_CHUNK]-(o))"
    )
    assert suggestions(graph, "FOUNDED") == {("neo4j-graphrag", documented("neo4j-graphrag"))}
    run(graph, "neo4j-graphrag")
    assert approved(verdicts(graph, "(:__Entity__)-[r]->()", "type(r)", 2)) == {"FOUNDED"}
    assert graph.cypher("MATCH (:__Entity__)-[r:FOUNDED]->() RETURN r.evidence_studies AS n") == [{"n": 1}]
    assert {"FROM_CHUNK", "NEXT_CHUNK", "FROM_DOCUMENT"}.isdisjoint(one.type for one in graph.client.watches())


def test_edges_that_more_texts_state_sort_first_and_a_new_text_is_noticed(graph):
    def given_inline(founder, *openings):
        graph.cypher(
            "MERGE (s:__Entity__ {name: $founder}) MERGE (o:__Entity__ {name: 'Alder Mill'}) MERGE (s)-[:FOUNDED]->(o) "
            "CREATE (d:Document {path: 'document.txt'}) FOREACH (opening IN $openings | CREATE (d)<-[:FROM_DOCUMENT]-"
            "(c:Chunk {text: opening + ', ' + $founder + ' founded Alder Mill.'}), (s)-[:FROM_CHUNK]->(c)<-[:FROM_CHUNK]-(o))",
            founder=founder,
            openings=list(openings),
        )

    def ranked():
        return [
            (row["subject"], row["sources"])
            for row in graph.client.query(SUPPORTED).rows
            if row["object"] == "Alder Mill"
        ]

    given_inline("Edda Roux", "In the spring", "Long ago", "With a loan")
    for opening in ("In May", "By the river"):
        given_inline("Karl Imhof", opening)
    run(graph, "neo4j-graphrag")
    eventually(lambda: ranked() == [("Karl Imhof", 2), ("Edda Roux", 1)])
    for opening in ("At thirty", "After the war", "Against advice", "One winter"):
        given_inline("Edda Roux", opening)
    eventually(lambda: ranked() == [("Edda Roux", 5), ("Karl Imhof", 2)])


def test_microsoft_graphrags_descriptions_are_read_against_its_text_units(graph):
    graph.cypher(
        "CREATE (c:__Chunk__ {id: 'u1', text: 'Finch Dairy bought Moor Farms in 1998. Its rival is Wren Foods.'})"
        "-[:PART_OF]->(:__Document__ {id: 'd1', title: 'dairy.txt'}), (k:__Community__ {title: 'Dairies'}), "
        "(a:__Entity__ {id: 'a1', name: 'FINCH DAIRY'})-[:IN_COMMUNITY]->(k), (c)-[:HAS_ENTITY]->(a) "
        "FOREACH (firm IN ['Moor Farms', 'Wren Foods'] | CREATE (c)-[:HAS_ENTITY]->(:__Entity__ {name: toUpper(firm)})"
        "<-[:RELATED {text_unit_ids: ['u1'], description: 'Finch Dairy bought ' + firm + '.'}]-(a))"
    )
    offered = suggestions(graph, "RELATED", "HAS_ENTITY", "IN_COMMUNITY", "PART_OF")
    assert offered == {("Microsoft GraphRAG", documented("Microsoft GraphRAG")), (None, None)}
    run(graph, "Microsoft GraphRAG")
    assert approved(verdicts(graph, "()-[r:RELATED]->(o)", "o.name", 2)) == {"MOOR FARMS"}


def test_lightrags_description_is_no_evidence_for_itself(graph):
    graph.cypher(
        "CREATE (:base {entity_id: 'Kestrel Labs'})-[:DIRECTED {keywords: 'makes', description: $said, passage: $said}]"
        "->(:base {entity_id: 'Plover'})",
        said="Kestrel Labs makes the Plover drone.",
    )
    assert suggestions(graph, "DIRECTED") == {("LightRAG", documented("LightRAG"))}
    run(graph, "LightRAG")
    assert verdicts(graph, "()-[r:DIRECTED]->()", "r.keywords", 1) == {"makes": "unverified"}
    graph.add({"id": "kestrel", "text": "Kestrel Labs makes the Plover drone."})
    eventually(lambda: verdicts(graph, "()-[r:DIRECTED]->()", "r.keywords", 1) == {"makes": "supported"})
    graph.client.wait(graph.client.remove("kestrel"))


def test_a_dry_run_tries_a_schema_without_storing_it_and_a_wrong_place_is_named(graph, tmp_path):
    graph.cypher("CREATE (:Kiln {name: 'Ada Voss'})-[:LINK {kind: 'FIRED_POT', cone: 6}]->(:Kiln {name: 'Blue Jug'})")
    (schema := tmp_path / "pots.yaml").write_text(
        'predicates: {FIRED_POT: {phrase: "{subject} fired {object} to {cone}."}}'
    )
    (shown,) = graph.rows("watch", "LINK", "--predicate", "kind", "--dry-run", "--schema", schema)
    assert (shown["sentences"], shown["notes"]) == (["Ada Voss fired Blue Jug to 6."], [])
    (plain,) = graph.client.preview_watch(models.WatchOptions(types=["LINK"], predicate="kind", documents="Kiln.Text"))
    assert "6" not in plain.sentences[0]
    assert ["no text in Kiln.Text" in note for note in plain.notes] == [True]
    for place in ("Kiln", "EdgeproofDocument.text"):
        with pytest.raises(ApiError, match=r"Chunk\.text"):
            graph.client.watch(models.WatchOptions(types=["LINK"], documents=place))
    assert graph.client.watches() == []


def firms(stack, text, *edges, date=None):
    """Writes a chunk that is linked to the ends of its edges. An edge is (start, type, end, properties)."""
    stack.cypher(
        "CREATE (c:Chunk {text: $text, date: $date}) WITH c UNWIND $edges AS e "
        "MERGE (s:Firm {name: e[0]}) MERGE (o:Firm {name: e[2]}) MERGE (c)-[:MENTIONS]->(s) MERGE (c)-[:MENTIONS]->(o) "
        "CREATE (s)-[r:$(e[1])]->(o) SET r = e[3]",
        text=text,
        date=date,
        edges=[list(one) for one in edges],
    )


def said(stack, type_, wanted):
    query = f"MATCH ()-[r:{type_} {{source_says: $says}}]->() RETURN properties(r) AS r"
    return eventually(lambda: stack.cypher(query, says=wanted))[0]["r"]


def test_a_business_graph_is_read_for_plans_directions_amounts_and_endings_and_then_mended(graph):
    firms(graph, "Tern Group plans to acquire Birch Foods next year.", ("Birch Foods", "ACQUIRED_BY", "Tern Group", {}))
    firms(graph, "Cedar Labs supplies Dune Air.", ("Dune Air", "SUPPLIES", "Cedar Labs", {}))
    deal = {"date": "2018-05-01", "price": "480 million euros"}
    firms(
        graph,
        "Elm Press bought Fern Books in March 2021, for 48 million euros.",
        ("Elm Press", "BOUGHT", "Fern Books", deal),
    )
    firms(
        graph,
        "Ilse Varga is chief executive of Gale Bank.",
        ("Ilse Varga", "CEO_OF", "Gale Bank", {}),
        date="2020-01-01",
    )
    firms(
        graph,
        "Port dues were cut. The new levy increases the price of gravel.",
        ("levy", "INCREASES", "price of gravel", {}),
    )
    graph.run("watch", "--all", "--documents", "Chunk.text")
    assert said(graph, "ACQUIRED_BY", "planned")["verdict"] == "unverified"
    assert said(graph, "SUPPLIES", "reversed")["verdict"] == "refuted"
    assert said(graph, "BOUGHT", "other_value")["verdict"] == "refuted"
    assert said(graph, "INCREASES", "states")["verdict"] == "supported"
    assert said(graph, "CEO_OF", "states")["verdict"] == "supported"
    firms(graph, ending := "Ilse Varga has resigned from Gale Bank.", date="2024-05-01")  # Linked to nothing.
    ended = said(graph, "CEO_OF", "former")
    assert (ended["verdict"], ended["evidence_passages"][0]) == ("refuted", ending)
    errors = {one.type: one.errors[0] for one in graph.client.report(["BOUGHT", "SUPPLIES"]).types if one.watched}
    assert errors["BOUGHT"].examples[0].wrong_properties.keys() == {"date", "price"}
    graph.cypher(errors["SUPPLIES"].cypher)
    assert said(graph, "SUPPLIES", "states")["verdict"] == "supported"


def test_graphitis_bounds_in_time_count(graph):
    fact = "Teo Galli works at Skarv Marine."
    episode(graph, "job", fact, ("Teo Galli", "WORKS_AT", "Skarv Marine", fact))
    run(graph, "Graphiti")
    assert said(graph, "RELATES_TO", "states")["verdict"] == "supported"
    graph.cypher("MATCH ()-[r:RELATES_TO]->() SET r.valid_at = datetime() + duration('P1Y')")
    assert said(graph, "RELATES_TO", "planned")["verdict"] == "unverified"
    graph.cypher(
        "MATCH ()-[r:RELATES_TO]->() SET r.valid_at = datetime('2019-01-01T00:00Z'), r.invalid_at = datetime('2022-01-01T00:00Z')"
    )
    assert said(graph, "RELATES_TO", "former")["verdict"] == "refuted"


def test_a_chunk_that_is_a_correction_is_read_and_a_retraction_is_not(graph):
    facts = {
        "Correction": ("Ulla Moberg", "WORKS_AT", "Terne Boats", "Ulla Moberg works at Terne Boats."),
        "Retraction": ("Piet Sanders", "WORKS_AT", "Alke Yards", "Piet Sanders works at Alke Yards."),
    }
    for opening, fact in facts.items():
        episode(graph, opening, f"{opening}: {fact[3]}", fact)
    run(graph, "Graphiti")
    assert approved(verdicts(graph, "()-[r:RELATES_TO]->()", "r.fact", 2)) == {facts["Correction"][3]}
