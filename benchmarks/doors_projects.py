"""The two projects that `doors.py` reads. The small one is worked out for real, and the large one multiplies it."""

import json
import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from tenfold import trials
from training.papers import reader_part

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest, entity_key, source_key
from edgeproof.graph import documents, protocols, studies
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Database
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.validate.readings import local_reader

from datasets import rows
from harness import Stack, eventually, stacks, write_rows

PAPERS, FACTS, INTERVENTIONS = 8, 150, 30
WITH_HISTORY = 20_000
"""The copies of claims of an effect. Only they get their verdict's history and its findings."""
ON_THE_SAME_OUTCOME = 9
"""So many copies of each keep their outcome, which makes a ranking ten times as long."""
SCREENED_ALIKE = 200
"""So many copies of papers are screened as their originals were. The protocol excludes the others."""
PROTOCOL = {"name": "fibre", "intervention": ["oat", "beta-glucan", "psyllium", "flaxseed", "wheat"]} | {
    "outcomes": [{"name": "LDL cholesterol"}, {"name": "total cholesterol"}, {"name": "glucose"}]
}
BUILDING = {"EDGEPROOF_NEO4J_HEAP": "2g", "EDGEPROOF_NEO4J_PAGE_CACHE": "3g"}

WATCHED = """UNWIND $rows AS row
CREATE (:Theirs {name: row.subject})-[:STATES {says: row.predicate, passage: row.passage}]->(:Theirs {name: row.object})"""
ORIGINALS = """MATCH (c:EdgeproofClaim) WHERE c.edge_type IS NOT NULL AND c.verdict IS NOT NULL AND c.qualifiers IS NULL
MATCH (:EdgeproofEntity {key: c.subject_key})-[r {claim_id: c.id}]->()
RETURN c.id AS id, c.object AS object, c.evidence_basis = 'studies' AS is_effect ORDER BY id"""
ENTITIES = """UNWIND $rows AS row
MERGE (e:EdgeproofEntity {key: row[0]}) ON CREATE SET e:Entity, e.name = row[1], e.names = [row[1]]
RETURN collect(id(e)) AS nodes"""
CLAIMS = """MATCH (c:EdgeproofWork {id: $id})
MATCH (:EdgeproofEntity {key: c.subject_key})-[r {claim_id: c.id}]->()
WITH c, properties(c) AS claim, properties(r) AS edge,
  COLLECT { MATCH (a:EdgeproofAttestation) WHERE a.id STARTS WITH $id + $kept RETURN properties(a) } AS attestations,
  COLLECT { MATCH (v:EdgeproofVerdict {id: c.verdict_id}) WHERE $kept = '/' RETURN properties(v) } AS history
UNWIND $rows AS row
MATCH (s) WHERE id(s) = row[1]
MATCH (o) WHERE id(o) = row[3]
WITH *, row[0] AS id
CREATE (n:EdgeproofWork:EdgeproofClaim) SET n = claim {.*, id: id, topic: id, subject: s.name, object: o.name,
  subject_key: s.key, object_key: o.key, subject_terms: row[2], object_terms: row[4], job: null,
  evidence_score: claim.evidence_score * row[5], verdict_id: head([one IN history | id + substring(one.id, 32)])}
CREATE (s)-[e:$(claim.edge_type)]->(o) SET e = edge {.*, claim_id: id, evidence_score: n.evidence_score}
FOREACH (one IN attestations |
  CREATE (a:EdgeproofAttestation) SET a = one {.*, id: id + substring(one.id, 32), claim_id: id, job: null})
FOREACH (one IN history |
  CREATE (v:EdgeproofVerdict) SET v = one {.*, id: n.verdict_id, claim_id: id, event: null, job: null})"""
DOCUMENTS = """MATCH (d:EdgeproofDocument {key: $key})
WITH properties(d) AS paper, COLLECT { MATCH (p:EdgeproofPassage {document: $key}) RETURN properties(p) } AS passages
UNWIND $rows AS row
CREATE (n:EdgeproofDocument) SET n = paper {.*, key: row.key, id: row.id, origin: row.origin, names: [row.id],
  study: row.id, title: row.title, file: null, job: null, record: left(paper.record, size(paper.record) - 1) + row.own}
CREATE (:EdgeproofSource {key: row.source, name: row.id, documents: [row.key]})
FOREACH (one IN passages | CREATE (p:EdgeproofPassage) SET p = one {.*, document: row.key})"""
SOURCES = """MATCH (a:EdgeproofAttestation {source_key: $key}) WHERE a.origin = 'extraction' AND a.job IS NULL
CALL (a) {
  WITH $copies[id(a) % size($copies)] AS copy SET a.source = copy[0], a.source_key = copy[1]
} IN TRANSACTIONS OF 5000 ROWS"""
RELABEL = """UNWIND $keys AS key MATCH (d:EdgeproofDocument {key: key})
SET d.reading = replace(d.reading, '"' + d.reader + '"', '"' + $reader + '"'), d.reader = $reader"""


def database(stack: Stack) -> closing[Database]:
    return closing(Database(*(stack.env[f"NEO4J_{part}"] for part in ("URI", "USERNAME", "PASSWORD"))))


def facts(data: Path, count: int) -> list[dict[str, Any]]:
    """Return true and false edges of many predicates, each with the sentence that should state it."""
    folder = data / "grounding" / "webnlg"
    texts = {one["id"]: one["text"] for one in rows(folder / "documents.jsonl.gz")}
    return [
        {name: one[name] for name in ("subject", "predicate", "object")}
        | {"source": one["documents"][0], "passage": texts[one["documents"][0]]}
        for one in islice(rows(folder / "triples.jsonl"), count)
    ]


def fill(stack: Stack, data: Path, folder: Path) -> dict[str, str]:
    """Use every feature once, and return the names and ids that the reads need."""
    client, stated = stack.client, facts(data, FACTS + 20)
    files = sorted(one for one in (data / "inputs" / "jats").iterdir() if reader_part(one.stem) != "test")
    effects = [row for n in range(INTERVENTIONS) for row in trials(f"drug {n}", "stroke", 3 + 27 * (not n))]
    tables = [write_rows(folder / "rows.jsonl", [*stated[:FACTS], *effects]), data / "networks" / "diabetes.csv"]
    load = client.wait(client.ingest(tables))
    stack.cypher(WATCHED, rows=stated[FACTS:])
    client.watch(models.WatchOptions(types=["STATES"], predicate="says"))
    eventually(lambda: (found := client.report(["STATES"])).edges and not found.pending, 600)
    keys = client.documents_of(client.wait(client.add(files[:PAPERS])).id)
    extraction = client.wait(client.extract(models.Extraction(documents=keys, passes=["results"])))
    client.wait(client.save_protocol(PROTOCOL).job)
    client.add_reference("facts", [write_rows(folder / "reference.jsonl", stated[:100])])
    score = client.wait(client.score("facts", [write_rows(folder / "run.jsonl", stated[50:FACTS])]))
    for one in client.review_queue(10):
        client.review(one.claim_id, "refuted")
    sample = client.draw_sample(seed=1)
    stack.settle()
    client.pause()
    cell = client.grid("fibre")[0]
    return {
        "claim": next(one.claim_id for one in client.claims(object="stroke") if one.subject == "drug 0"),
        "paper": cell.document,
        "outcome": cell.outcome,
        "key": client.document(cell.document).key,
        "load": load.id,
        "extraction": extraction.id,
        "score": score.id,
        "sample": sample.id,
    }


def made_up_names(count: int, rng: random.Random) -> list[str]:
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = ["".join(rng.choices(syllables, k=3)) for _ in range(max(20, count // 4))]
    return list(dict.fromkeys(" ".join(rng.sample(words, 2)) for _ in range(count)))


def multiply_claims(stack: Stack, edges: int, rng: random.Random) -> None:
    """Copy the claims until there are so many, between a fifth as many entities. A few of those are hubs."""
    originals, missing = stack.cypher(ORIGINALS), edges - stack.client.status().claims
    names, nodes = made_up_names(edges // 5, rng), {}
    for page in in_pages([*names, *{one["object"] for one in originals if one["is_effect"]}], 10_000):
        (made,) = stack.cypher(ENTITIES, rows=[[entity_key(name), name] for name in page])
        nodes |= {name: (node, lookup.indexed_terms(name)) for name, node in zip(page, made["nodes"], strict=True)}
    with_history = min(WITH_HISTORY, missing // 2)
    for is_effect, wanted in ((True, with_history), (False, missing - with_history)):
        kind = [one for one in originals if one["is_effect"] == is_effect]
        for at, one in enumerate(kind):
            for page in in_pages(range(wanted // len(kind) + (at < wanted % len(kind))), 4000):
                copies = []
                for number in page:
                    kept = is_effect and number < ON_THE_SAME_OUTCOME
                    object_ = one["object"] if kept else names[int(len(names) * rng.random() ** 3)]
                    ends = (*nodes[rng.choice(names)], *nodes[object_])
                    copies.append([digest(one["id"], number), *ends, rng.uniform(0.95, 1)])
                stack.cypher(CLAIMS, id=one["id"], rows=copies, kept="/" if is_effect else "/stated/")
            print(f"\r{at + 1} of {len(kind)} claims multiplied", end=" ", file=sys.stderr, flush=True)


def multiply_papers(stack: Stack, count: int, rng: random.Random) -> list[Document]:
    """Copy the papers, with their readings and screening, until there are so many. Return the originals."""
    with database(stack) as graph:
        originals = documents.load(graph, protocols.document_keys(graph))
        reports = {one.key: one for one in protocols.review(graph, "fibre").reports}
        excluded = next(one for one in reports.values() if not one.included)
        names = made_up_names(2 * count, rng)
        for at, paper in enumerate(originals):
            for page in in_pages(range(len(originals) + at, count, len(originals)), 50):
                copies, screened = [], []
                for n in page:
                    own = {"id": f"paper {n}", "title": f"{names[n]}: {paper.title}", "file": None, "part_of": None}
                    copy = replace(paper, **own, identifiers=(), aliases=())
                    # Of two equal keys in a record's JSON, the later counts.
                    end = "," + json.dumps(own | {"identifiers": [], "aliases": []})[1:]
                    copies.append(
                        own | {"key": copy.key, "origin": copy.origin, "source": source_key(copy.id), "own": end}
                    )
                    report = reports[paper.key] if n < SCREENED_ALIKE else excluded
                    screened.append(replace(report, key=copy.key, document=copy.id, study=copy.id, name=copy.id))
                stack.cypher(DOCUMENTS, key=paper.key, rows=copies)
                graph.transact(lambda tx, own=screened: [protocols.save_report(tx, "fibre", one) for one in own])
    return originals


def spread_sources(stack: Stack, originals: Sequence[Document], count: int) -> None:
    """Have the copies of a paper's claims cite the copies of the paper."""
    with stack.driver.session() as session:
        for at, paper in enumerate(originals):
            copies = [
                [f"paper {n}", source_key(f"paper {n}")] for n in range(len(originals) + at, count, len(originals))
            ]
            for name in paper.names if copies else ():
                session.run(SOURCES, key=source_key(name), copies=copies).consume()


def build(home: Path, data: Path, papers: int, edges: int) -> dict[str, str]:
    """Make the projects `small` and `large` in a folder, unless they are there. Return what `fill` did."""
    small, large = home / "small", home / "large"
    if not (ids := home / "small.json").exists():
        shutil.rmtree(small, ignore_errors=True)
        home.mkdir(parents=True, exist_ok=True)
        with stacks.running(small) as stack:
            ids.write_text(json.dumps(fill(stack, data, home)))
    if not (built := home / "large.json").exists():
        shutil.rmtree(large, ignore_errors=True)
        shutil.copytree(small, large)
        with stacks.running(large, **BUILDING) as stack:
            stack.client.unwatch(["STATES"])  # Its sweeps would follow every write.
            originals = multiply_papers(stack, papers, rng := random.Random(0))
            multiply_claims(stack, edges, rng)
            spread_sources(stack, originals, papers)
            stack.client.watch(models.WatchOptions(types=["STATES"], predicate="says"))
        built.write_text(json.dumps({"papers": papers, "edges": edges}))
    return dict(json.loads(ids.read_text()))


@contextmanager
def opened(folder: Path, **settings: str) -> Iterator[Stack]:
    """Start a kept project. If a later version would read its papers or judge its claims again, call that off."""
    with stacks.running(folder, **settings) as stack:
        with database(stack) as graph:
            for page in in_pages(studies.read_by_another(graph, local_reader()), 100):
                stack.cypher(RELABEL, keys=page, reader=local_reader())
        for job in stack.client.jobs():
            if job.state == "running":
                stack.client.cancel(job.id)
        yield stack
