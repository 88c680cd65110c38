"""A small project that holds each kind of record, and the questions that show what it holds. Its studies are made up."""

import httpx

from edgeproof.client import models
from tests.claims import triple
from tests.stacks import eventually, write_rows

DOCUMENTS = [
    {"id": "lives", "title": "Two lives", "text": "Nora Lind was born in Bergen.\n\nOtto Frey was born in Basel."},
    {
        "id": "PMID:99000201",
        "title": "Barley β-glucan and LDL cholesterol",
        "text": "We randomised 120 adults to barley or placebo for six weeks. "
        "Barley lowered LDL cholesterol compared with placebo (p = 0.004).",
    },
    {
        "id": "PMID:99000202",
        "title": "Quince and blood pressure",
        "text": "We randomised 80 adults to quince or placebo. "
        "Quince lowered blood pressure compared with placebo (p = 0.01).",
    },
]
SCHEMA = "predicates:\n  tutored:\n    phrase: '{subject} taught {object}.'\n"


def trial(subject, source, measure, estimate, low=None, high=None, participants=300, outcome="falls"):
    effect = {"measure": measure, "estimate": estimate, "ci_low": low, "ci_high": high}
    return triple(subject, "decreases", outcome, source=source, design="rct", participants=participants, **effect)


ROWS = [
    triple("barley", "decreases", "LDL cholesterol", shelf={"aisle": 4}),
    triple("quince", "decreases", "blood pressure"),
    triple("Otto Frey", "birthPlace", "Bergen", negated=True, documents=["lives"]),
    triple("tar", "treats", "warts", comparator="freezing", source="notes", passage="Tar was no match for freezing."),
    trial("turmeric extract", "t1", "MD", -2, -3, -1, outcome="knee pain"),
    trial("tumeric extract", "t2", "MD", -2, -3, -1, outcome="knee pain"),
    # Each just misses significance, and together they are conclusive.
    *(trial("balance training", f"balance {n}", "RR", 0.70, 0.47, 1.04) for n in range(10)),
    # These were accepted, though no effect can be pooled from most of them.
    trial("estimate outside its interval", "odd 1", "RR", 1.5, 0.7, 0.9),
    trial("negative ratio", "odd 2", "RR", -0.8),
    trial("adjusted odds", "odd 3", "aOR", 0.6, 0.4, 0.9),
    trial("unknown measure", "odd 4", "wobble index", 3.1, 1.2, 5.0),
    trial("no participants", "odd 5", "RR", 0.8, 0.7, 0.9, participants=0),
    {"subject": "a row with no object", "predicate": "treats"},
]
CHECKED = [triple("Otto Frey", "birthPlace", "Basel", id="c1"), triple("Nora Lind", "birthPlace", "Lima", id="c2")]
GRADED = [
    triple(f"drug {n}", "affects", "x", design="rct", participants=int(20 * 1.2 ** (n % 30)), group=n % 7)
    | {"grade": "high" if n % 30 > 8 else "moderate"}
    for n in range(60)
]
EDGES = "MATCH (a:Entity)-[r]->(b:Entity) RETURN a.name AS subject, type(r) AS type, b.name AS object, properties(r) AS properties"


def fill(stack, scratch):
    client = stack.client

    def finish(job):
        assert (job := client.wait(job)).state == "done", job

    client.add_schema(SCHEMA)
    finish(client.add_documents(DOCUMENTS))
    finish(client.ingest([write_rows(scratch / "claims.jsonl", ROWS)]))
    finish(client.check([write_rows(scratch / "checked.jsonl", CHECKED)]))
    client.review(next(client.claims(subject="tar")).claim_id, "refuted", "Freezing did better.", grade="low")
    finish(client.retract("PMID:99000202"))
    finish(client.merge("turmeric extract", "tumeric extract"))
    (terms := scratch / "terms.csv").write_text("id,name,synonyms\nV:1,barley,pearl barley\n")
    finish(client.add_vocabulary([terms]))
    client.add_reference("births", [write_rows(scratch / "gold.jsonl", CHECKED[:1])])
    stack.cypher("CREATE (:Person {name: 'Nora Lind'})-[:BORN_IN]->(:Town {name: 'Bergen'})")
    client.watch(models.WatchOptions(types=["BORN_IN"]))
    eventually(lambda: stack.cypher("MATCH ()-[r:BORN_IN {verdict: 'supported'}]->() RETURN r.verdict"))
    finish(client.train([write_rows(scratch / "graded.jsonl", GRADED)]))
    stack.settle()
    assert [card.current for card in client.model_cards() if card.job] == [True], "the trained weights are not in use"


def answers(stack):
    """Return the API's JSON for every record, by path, with the edges and the named queries' columns."""
    key = {"Authorization": f"Bearer {stack.env['EDGEPROOF_API_KEY']}"}
    found = {}
    with httpx.Client(base_url=f"{stack.env['EDGEPROOF_API_URL']}/v1", headers=key, timeout=120) as api:

        def get(path, **parameters):
            url = httpx.URL(path, params=parameters or None)
            found[str(url)] = api.get(url).raise_for_status().json()
            return found[str(url)]

        for claim in get("/claims"):
            get(f"/claims/{claim['claim_id']}")
        for document in get("/documents"):
            get("/document", name=document["id"])
        for job in get("/jobs", limit=100):
            if job["kind"] == "check":
                get(f"/jobs/{job['id']}/results")
            get(f"/jobs/{job['id']}/rejections")
        for reference in get("/references"):
            get("/reference", name=reference["name"])
        for path in ("/watches", "/models", "/rankings"):
            get(path)
    parameters = {"claim_id": next(stack.client.claims(subject="barley")).claim_id}
    names = [name for name, text in stack.client.named_queries().items() if "$network" not in text]
    found["columns"] = {n: stack.client.query(name=n, parameters=parameters).columns for n in names}
    found["edges"] = stack.cypher(EDGES)
    return found
