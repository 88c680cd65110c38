"""`edgeproof check`, with no chat model, on the halves of the sets of facts that nothing was fitted on.

`reading.py` measures the sets of trials.
"""

import time
from collections import Counter
from pathlib import Path

import numpy as np

from edgeproof.core.evaluation.metrics import LabelledVerdict, balanced_accuracy, measure

from datasets import parser, part, rows
from harness import Stack, fresh_stack, write_rows

SETS = ("factbench", "dbpedia", "yago")


def check(stack: Stack, scratch: Path, folder: Path, triples: list[dict]) -> list[dict]:
    schema = ["--schema", folder / "schema.yaml"] if (folder / "schema.yaml").exists() else []
    started = time.monotonic()
    results = stack.rows("check", write_rows(scratch / "triples.jsonl", triples), *schema)
    print(
        f"  {len(results)} rows in {time.monotonic() - started:.0f} s: {dict(Counter(r['verdict'] for r in results))}"
    )
    return results


def report_facts(results: list[dict], gold: dict[str, dict]) -> None:
    truth = np.array([gold[r["id"]]["label"] for r in results])
    print(
        " ", measure([LabelledVerdict(gold[r["id"]]["label"], r["verdict"], r["verdict_probability"]) for r in results])
    )
    for name in ("gemma2:9b/rag", "qwen2.5:7b/giv-f"):
        said = np.array([bool(gold[r["id"]]["recorded"].get(name)) for r in results])
        print(f"  recorded {name}: {balanced_accuracy(truth, said)[0]:.3f}")
    print(f"  true facts refuted: {sum(r['verdict'] == 'refuted' for r in np.array(results)[truth])} of {truth.sum()}")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument("--pooled", action="store_true", help="check FactBench again, searching all of its pages")
    options = arguments.parse_args()
    for name in options.sets:
        folder = options.data / name
        gold = {row["id"]: row for row in rows(folder / "gold.jsonl")}
        # Nothing was fitted on YAGO, so all of it is used.
        triples = [row for row in rows(folder / "triples.jsonl") if name == "yago" or part(row["subject"]) == "report"]
        with fresh_stack() as (stack, scratch):
            started = time.monotonic()
            (job,) = stack.rows("add", folder / "documents.jsonl.gz")
            print(f"{name}: added {job['loaded']} documents in {time.monotonic() - started:.0f} s")
            report_facts(check(stack, scratch, folder, triples), gold)
            if name == "factbench" and options.pooled:
                print("factbench, searching the pooled pages")
                report_facts(check(stack, scratch, folder, [row | {"documents": None} for row in triples]), gold)


if __name__ == "__main__":
    main()
