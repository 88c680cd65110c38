"""A little work of every kind, on an empty project. Its studies are made up."""

from edgeproof.client import models
from tests.claims import triple
from tests.promises.project import GRADED
from tests.reviews import PROTOCOL, paper
from tests.stacks import eventually, write_rows

LDL = "LDL cholesterol"


def run(stack, folder):
    """Does each job in turn, and returns what came of each. `folder` takes the files."""
    client, found = stack.client, {}

    def done(job):
        job = client.wait(job, timeout=300)
        assert job.state == "done", job
        assert not job.failed, client.failures()
        return job

    done(client.add_documents([{"id": "lives", "text": "Nora Lind was born in Bergen."}]))
    rows = [triple("Nora Lind", "birthPlace", town) for town in ("Bergen", "Lima")]
    done(client.ingest([write_rows(folder / "rows.jsonl", rows)]))
    found["ingest"] = {one.object: one.verdict for one in client.claims(subject="Nora Lind")}
    found["gate"] = stack.write(triple("cress", "decreases", "thirst", passage="Cress reduced thirst."))[0].verdict

    stack.cypher("CREATE (:Person {name: 'Nora Lind'})-[:BORN_IN]->(:Town {name: 'Bergen'})")
    client.watch(models.WatchOptions(types=["BORN_IN"]))
    found["watch"] = eventually(lambda: stack.cypher("MATCH ()-[r:BORN_IN]->() RETURN r.verdict AS v")[0]["v"])

    files = {folder / "abara.md": paper("Abara"), folder / "bex.md": paper("Bex", (3.0, 3.4), (9, 4), 50)}
    for file, text in files.items():
        file.write_text(text, encoding="utf-8")
    names = sorted(client.documents_of(done(client.add(list(files))).id))
    found["documents"] = len(names)
    done(client.read(names))
    found["read"] = all(client.reading(name).results for name in names)
    found["extract"] = bool(
        client.extracted(done(client.extract(models.Extraction(documents=names, passes=["results"]))).id)
    )
    done(client.correct(models.Correction(document=names[0], action="study", values={"concealment": "high"})).job)
    found["correction"] = [one.action for one in client.reading(names[0]).corrections]

    done(client.save_protocol(PROTOCOL).job)
    done(client.answer(PROTOCOL["name"], models.CellAnswer(document=names[1], outcome=LDL, candidate="1")).job)
    (finding,) = client.findings(PROTOCOL["name"], LDL)
    found["protocol"] = finding.effect_conclusion, len(client.explain(finding.claim_id).studies)
    client.save_protocol_report(PROTOCOL["name"], folder / "report.docx")

    done(client.train([write_rows(folder / "graded.jsonl", GRADED)]))
    (card,) = [one for one in client.model_cards() if one.current]
    found["train"] = bool(card.job) and client.claim(finding.claim_id).evidence_model == card.version

    client.export(folder / "claims.csv", "csv")
    client.export_project(folder / "project.jsonl")
    found["export"] = all("Nora Lind" in (folder / name).read_text("utf-8") for name in ("claims.csv", "project.jsonl"))
    stack.settle()
    return found
