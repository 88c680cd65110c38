"""A small project that holds each kind of record, and the questions that show what it holds. Its studies are made up."""

from functools import partial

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
PAPER = """# Millet for glucose control: a randomised controlled trial

## Methods

We randomly assigned 76 adults to millet (n = 40) or placebo (n = 36) for 12 weeks, by a computer-generated list.

## Results

Table 2. Outcomes at 12 weeks. Values are means ± SD.

| Outcome | Millet (n = 40) | Placebo (n = 36) | p |
|---|---|---|---|
| Fasting glucose (mmol/L) | 5.1 ± 0.6 | 5.6 ± 0.7 | 0.001 |
| Body weight (kg) | 76.5 ± 3.2 | 80.5 ± 6.0 | 0.001 |
| Triglycerides (mmol/L) | 1.2 ± 0.4 | 1.6 ± 0.5 | 0.001 |

Wind troubled 9 and 2 of them.
"""
WIND = {"intervention_events": 9, "intervention_total": 40, "comparator_events": 2, "comparator_total": 36}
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


def finished(client, job):
    assert (job := client.wait(job)).state == "done", job


def read_and_correct(client, scratch):
    """Read the paper, and make one correction of each kind and one that is undone."""

    def correct(action, **parts):
        done = client.correct(models.Correction(document="millet.md", action=action, **parts))
        finished(client, done.job)
        return done

    (paper := scratch / "millet.md").write_text(PAPER, encoding="utf-8")
    finished(client, client.add([paper]))
    finished(client, client.read(["millet.md"]))
    outcomes = ("fasting glucose", "body weight", "triglycerides")
    claims = [triple("millet", "decreases", outcome) for outcome in outcomes] + [triple("millet", "increases", "wind")]
    finished(client, client.ingest([write_rows(scratch / "millet.jsonl", claims)]))
    results = client.reading("millet.md").results
    glucose, weight, fats = (next(one.id for one in results if name in one.outcome.lower()) for name in outcomes)
    correct("edit", result=glucose, values={"intervention_mean": 5.0})
    correct("exclude", result=weight)
    correct("add", quote="Wind troubled 9 and 2 of them.", values={"intervention": "millet", "outcome": "wind"} | WIND)
    correct("arm", arm="Placebo", values={"name": "dummy porridge"})
    correct("study", values={"concealment": "high"})
    finished(client, client.undo_correction(correct("exclude", result=fats).correction.id).job)


def fill(stack, scratch):
    client = stack.client
    finish = partial(finished, client)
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
    if hasattr(client, "correct"):  # The first format had neither readings nor provenance.
        read_and_correct(client, scratch)
        client.link_provenance()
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
        if hasattr(stack.client, "correct"):
            get("/readings")
    parameters = {"claim_id": next(stack.client.claims(subject="barley")).claim_id}
    names = [name for name, text in stack.client.named_queries().items() if "$network" not in text]
    found["columns"] = {n: stack.client.query(name=n, parameters=parameters).columns for n in names}
    found["edges"] = stack.cypher(EDGES)
    return found
