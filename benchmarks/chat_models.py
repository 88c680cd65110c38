"""Every method that uses chat models, through `edgeproof bench`, against a real server.

Set EDGEPROOF_LLM and EDGEPROOF_LLM_BASE_URL as for any project.
"""

import os

import numpy as np

from edgeproof.core.evaluation.metrics import balanced_accuracy

from datasets import parser, part, rows
from harness import fresh_stack, write_rows

METHODS = ("local", "direct", "guided", "guided_few_shot", "rag", "consensus", "cascade")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--facts", type=int, default=40)
    arguments.add_argument("--plot", default="chat-models.png")
    options = arguments.parse_args()
    folder = options.data / "factbench"
    triples = [row for row in rows(folder / "triples.jsonl") if part(row["subject"]) == "report"][: options.facts]
    named = {name for row in triples for name in row["documents"]}
    gold = {row["id"]: row for row in rows(folder / "gold.jsonl")}
    truth, gemma = np.array([(gold[r["id"]]["label"], gold[r["id"]]["recorded"]["gemma2:9b/rag"]) for r in triples]).T
    print(f"Gemma2-9B with retrieval, as recorded: {balanced_accuracy(truth, gemma)[0]:.3f}")
    settings = {
        name: value for name, value in os.environ.items() if name.startswith("EDGEPROOF_") and name != "EDGEPROOF_HOME"
    }
    with fresh_stack(**settings) as (stack, scratch):
        pages = write_rows(
            scratch / "pages.jsonl", (r for r in rows(folder / "documents.jsonl.gz") if r["id"] in named)
        )
        done = stack.run(
            *("bench", write_rows(scratch / "triples.jsonl", triples), "--labels", folder / "gold.jsonl"),
            *("--evidence", pages, "--schema", folder / "schema.yaml", "--plot", options.plot),
            *(word for method in METHODS for word in ("--method", method)),
            status=None,
        )
        print(done.stdout, done.stderr)


if __name__ == "__main__":
    main()
