"""Whether a text states an edge: four sets of rows through `check`, and a business graph through `watch`.

Only test rows are read, unless `--part tune` is given. `untrained.py` has the baseline.
"""

import hashlib
import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from training.edge_neighbours import neighbour_rows

from edgeproof.client import models
from edgeproof.core.evaluation.metrics import balanced_accuracy

from datasets import business, grounding, is_held_out, parser, semrep
from harness import Stack, eventually, fresh_stack, write_rows

SETS = ("business", "webnlg", "redocred", "semrep", "neighbours")
BATCH = 250
BUILD = """UNWIND $chunks AS chunk CREATE (:Chunk {id: chunk.id, text: chunk.text, date: chunk.date})
WITH count(*) AS made UNWIND $edges AS edge
MERGE (s:Thing {name: edge.subject}) MERGE (o:Thing {name: edge.object})
CREATE (s)-[r:$(edge.predicate)]->(o) SET r = edge.properties, r.row = edge.row
WITH s, o, edge MATCH (c:Chunk {id: edge.chunk}) MERGE (c)-[:MENTIONS]->(s) MERGE (c)-[:MENTIONS]->(o)"""
JUDGED = """MATCH (:Thing)-[r {verdict_state: 'done'}]->()
RETURN r.verdict AS verdict, r.source_says AS source_says ORDER BY r.row"""


def progress(done: int, total: int) -> None:
    print(f"{done} of {total} judged", file=sys.stderr, flush=True)


def report(name: str, found: list[dict]) -> None:
    """Print the figures of rows that have a `label`, a `verdict` and `source_says`."""
    truth, verdicts = np.array([row["label"] for row in found]), np.array([row["verdict"] for row in found])
    said, refuted = verdicts == "supported", verdicts == "refuted"
    accuracy, low, high = balanced_accuracy(truth, said)
    print(
        f"{name}, {len(found)} rows: balanced accuracy {accuracy:.3f} ({low:.3f} to {high:.3f}), "
        f"precision {truth[said].mean():.3f} of {said.sum()}, true supported {said[truth].mean():.3f}, "
        f"false refuted {refuted[~truth].mean():.3f}, true refuted {refuted[truth].mean():.3f}"
    )
    for kind in sorted({row.get("kind", str(row["label"])) for row in found}):
        own = [row for row in found if row.get("kind", str(row["label"])) == kind]
        print(
            f"  {kind}: {dict(Counter(r['verdict'] for r in own))} {dict(Counter(r['source_says'] for r in own))}",
            flush=True,
        )


def checked(stack: Stack, scratch: Path, triples: list[dict]) -> list[dict]:
    """Return the triples with their results from `check`. Each row names its text as its only document."""
    names = {row["passage"]: hashlib.sha256(row["passage"].encode()).hexdigest()[:12] for row in triples}
    stack.rows("add", write_rows(scratch / "texts.jsonl", [{"id": name, "text": text} for text, name in names.items()]))
    given = [
        {key: row[key] for key in ("id", "subject", "predicate", "object")} | {"documents": [names[row["passage"]]]}
        for row in triples
    ]
    results = {}
    for start in range(0, len(given), BATCH):
        batch = write_rows(scratch / "triples.jsonl", given[start : start + BATCH])
        results |= {row["id"]: row for row in stack.rows("check", batch)}
        progress(len(results), len(given))
    return [row | {key: results[row["id"]].get(key) for key in ("verdict", "source_says")} for row in triples]


def watched(stack: Stack, part: str) -> list[dict]:
    """Return a business graph's edges with what a watch wrote on them. A chunk is linked to its own edges' ends."""
    chunks, edges = business(part)
    stack.cypher(BUILD, chunks=list(chunks.values()), edges=[edge | {"row": n} for n, edge in enumerate(edges)])
    stack.client.watch(models.WatchOptions(types=sorted({edge["predicate"] for edge in edges}), documents="Chunk.text"))
    judged = 0
    while judged < len(edges):  # It fails if no edge gets a verdict for five minutes.
        judged = eventually(lambda before=judged: (now := len(stack.cypher(JUDGED))) > before and now, 300)
        progress(judged, len(edges))
    stack.settle()
    return [edge | row | {"label": edge["true"]} for edge, row in zip(edges, stack.cypher(JUDGED), strict=True)]


def edge_rows(data: Path, name: str, part: str = "test", most: int | None = None) -> list[dict]:
    """Return a set's rows in one part, or a seeded sample. Test rows have only predicates that the model never saw."""
    if name == "neighbours":
        found = neighbour_rows(part)
    elif name == "semrep":
        found = semrep(data, part)
    else:
        found = [row for row in grounding(data, name, part) if part != "test" or is_held_out(row["predicate"])]
    return random.Random(0).sample(found, min(most or len(found), len(found)))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument("--part", choices=["tune", "test"], default="test")
    arguments.add_argument("--rows", type=int, help="check a seeded sample of this size, and not the whole of each set")
    options = arguments.parse_args()
    with fresh_stack() as (stack, scratch):
        for name in sorted(options.sets, key=SETS.index):  # The graph is first, or the others' texts would be searched.
            if name == "business":
                report(name, watched(stack, "dev" if options.part == "tune" else "test"))
            else:
                report(name, checked(stack, scratch, edge_rows(options.data, name, options.part, options.rows)))


if __name__ == "__main__":
    main()
