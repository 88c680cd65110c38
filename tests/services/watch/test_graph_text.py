"""What reaches the judge of a watched edge, and when it is asked again."""

from edgeproof.client import models
from edgeproof.graph import documents
from edgeproof.graph.watch.chunks import Chunks
from edgeproof.services.validate import gathering
from edgeproof.services.watch import previews
from edgeproof.services.watch.polling.arrivals import Arrivals
from tests.services.watch.stepwise import claims, sweep, watch


def edges(theirs, *triples):
    merge = "MERGE (s:Thing {name: t[0]}) MERGE (o:Thing {name: t[2]}) CREATE (s)-[:$(t[1])]->(o)"
    theirs(f"UNWIND $triples AS t {merge}", triples=triples)


def chunk(theirs, text, *linked, **more):
    link = "WITH c MATCH (n:Thing) WHERE n.name IN $linked CREATE (c)-[:MENTIONS]->(n)"
    theirs(f"CREATE (c:Chunk) SET c = $own {link}", own={"text": text} | more, linked=linked)


def read_for(project, record):
    (gathered,) = gathering.gather(project, gathering.load_due(project, [record], project.schema()), project.schema())
    return gathered.evidence.documents


def test_a_new_chunk_is_noticed_without_a_sweep_and_requeues_only_the_edges_that_it_reaches(worker, theirs):
    project, owned = worker.project, ("Alder Mill", "Birch Foods", "Cedar Labs", "Dune Air", "Elm Press")
    edges(theirs, *(("Tern Group", "OWNS", name) for name in owned), ("Tern Group", "BASED_IN", "Oslo"))
    edges(theirs, ("Ilse Varga", "CEO_OF", "Tern Group"), ("Pavel Brandt", "WORKS_FOR", "Tern Group"))
    watch(project, "OWNS", "BASED_IN", "CEO_OF", "WORKS_FOR", documents="Chunk.text")
    arrivals = Arrivals(project, "Chunk.text")

    def requeued(text, *linked):
        before = {one.id: one.revision for one in claims(project)}
        chunk(theirs, text, *linked)
        while not arrivals.look():
            pass
        again = (one.claim for one in claims(project) if one.revision > before[one.id])
        return {one.object if one.subject == "Tern Group" else one.subject for one in again}

    assert requeued("Tern Group sold Birch in May.") == {"Birch Foods", "Oslo"}
    assert requeued("She has stepped down from the group.", "Ilse Varga", "Tern Group") == {"Ilse Varga"}
    assert requeued("Brandt left Tern.") == {"Pavel Brandt"}
    assert requeued("It rained in Oslo.", "Oslo") == set()


def test_the_chunk_that_states_an_edge_and_the_last_that_names_its_ends_are_read_among_many(worker, theirs):
    project, ends = worker.project, ("Ilse Varga", "Tern Group")
    edges(theirs, (ends[0], "CEO_OF", ends[1]))
    theirs("MATCH ()-[r]->() SET r.episodes = ['first']")
    chunk(theirs, stated := "She took the top job there.", *ends, uuid="first", valid_at="2019-01-01")
    ending = "After a long winter and much talk in town, Ilse Varga resigned, and Tern Group thanked her for it all."
    chunk(theirs, ending, date="2024-05-01")
    for number in range(12):
        chunk(theirs, f"Ilse Varga, CEO of Tern Group, spoke {number} times.", *ends, valid_at="2020-01-01")
    watch(project, "CEO_OF", documents="Chunk.text")
    written = {one.text: one.written for one in read_for(project, *claims(project))}
    assert (written[stated], written[ending]) == ("2019-01-01", "2024-05-01")
    theirs("MATCH (c {uuid: 'first'}) SET c.valid_at = datetime('2018-02-03T04:05Z')")
    sweep(project)
    assert read_for(project, *claims(project))[0].written == "2018-02-03T04:05:00Z"


def test_a_long_source_crowds_out_no_other(worker, theirs):
    ends = ("Ilse Varga", "Tern Group")
    edges(theirs, (ends[0], "FOUNDED", ends[1]))
    for number, source in enumerate([*"abcd", *["book"] * 15]):
        chunk(theirs, f"She founded it, says page {number}.", *ends, source=source)
    watch(worker.project, "FOUNDED", documents="Chunk.text")
    assert {one.study for one in read_for(worker.project, *claims(worker.project))[:5]} == {*"abcd", "book"}


def test_an_edges_dates_and_amounts_are_in_its_claim_and_its_bookkeeping_is_not(worker, theirs):
    project = worker.project
    edges(theirs, ("Tern Group", "ACQUIRED", "Alder Mill"))
    theirs("MATCH ()-[r]->() SET r = {date: date('2018-05-01'), weight: 2, created_at: datetime(), start_char: 1520}")
    watch(project, "ACQUIRED")

    def after(change):
        theirs(f"MATCH (:Thing)-[r]->() SET r += {change}")
        changed = sweep(project)
        (record,) = claims(project)
        return changed, dict(record.claim.qualifiers)

    dated = {"date": "2018-05-01"}
    assert after("{weight: 3, valid_at: datetime('2018-05-01T00:00Z'), invalid_at: '2999-01-01'}") == (0, dated)
    assert after("{price: '48 million euros'}") == (1, dated | {"price": "48 million euros"})
    assert after("{price: null, valid_at: date('2998-01-01')}") == (1, dated | {"valid_at": "2998-01-01"})
    changed, ended = after("{valid_at: null, invalid_at: datetime('2022-03-01T00:00Z')}")
    assert (changed, ended["invalid_at"][:10], sweep(project)) == (1, "2022-03-01", 0)


def test_texts_that_neo4j_graphrag_was_given_inline_are_a_source_each(worker, theirs):
    project = worker.project
    texts = [["One a.", "One b."], ["Two a.", "Two b."], ["Three."], ["Three."]]
    cut = "CREATE (d:Document {path: $path}) FOREACH (text IN chunks | CREATE (:Chunk {text: text})-[:FROM_DOCUMENT]->(d))"
    theirs(f"UNWIND $texts AS chunks {cut}", texts=texts, path="document.txt")
    theirs(f"UNWIND $texts AS chunks {cut}", texts=[["Four a."], ["Four b."]], path="four.pdf")
    watch(project, "OWNS", documents="Chunk.text")
    copies = documents.load(
        project.graph, [one.key for one in Chunks(project.graph, "Chunk.text").copies(project.graph).values()]
    )
    sources = {(one.text.split()[0], one.study) for one in copies}
    assert (len(copies), len(sources), len({study for _, study in sources})) == (8, 4, 4)


def test_all_passes_over_a_type_until_it_has_an_edge_that_is_not_ours(worker, theirs):
    def offered():
        return {one.type for one in previews.preview(worker.project, models.WatchOptions(types=["*"]))}

    worker.state(*({"subject": "kelp", "predicate": type_, "object": "reef"} for type_ in ("near", "shades", "feeds")))
    assert offered() == set()
    edges(theirs, ("Alder Mill", "near", "Oslo"))
    theirs("MATCH (a)-[:shades]->(b) CREATE (b)-[:shades]->(a)")
    assert offered() == {"near", "shades"}
