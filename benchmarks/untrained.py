"""The untrained entailment model on a seeded sample of each set's test rows, as the baseline of the grounding model.

It reads an edge's whole text, or the plain judge's four windows of a fact's pages, and says true above 0.5.
"""

import random

import numpy as np
from grounding import edge_rows
from speed import plain_windows

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import affirmed
from edgeproof.core.evaluation.metrics import balanced_accuracy

from datasets import business, cached_entailment, examples, parser, schema

SETS = ("webnlg", "redocred", "semrep", "neighbours", "business", "factbench", "dbpedia", "yago")


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument("--rows", type=int, default=250, help="the sample of a set of edges")
    arguments.add_argument("--facts", type=int, default=100, help="the sample of a set of facts")
    options, model = arguments.parse_args(), cached_entailment()
    for name in options.sets:
        if name in ("factbench", "dbpedia", "yago"):
            known, facts = schema(options.data / name), examples(options.data / name, "report")
            sample = [(one, affirmed(one.claim, known)) for one in random.Random(0).sample(facts, options.facts)]
            asked = [(plain_windows(one, sentence), sentence, one.gold["label"]) for one, sentence in sample]
        else:
            if name == "business":
                chunks, edges = business("test")
                found = [edge | {"passage": chunks[edge["chunk"]]["text"], "label": edge["true"]} for edge in edges]
            else:
                found = edge_rows(options.data, name, most=options.rows)
            claims = [Claim(row["subject"], row["predicate"], row["object"]) for row in found]
            asked = [([r["passage"]], affirmed(c, Schema()), r["label"]) for r, c in zip(found, claims, strict=True)]
        answers = [model.infer([(text, sentence) for text in texts]) for texts, sentence, _ in asked]
        said = np.array([any(one.entailment > 0.5 for one in found) for found in answers])
        truth = np.array([label for _, _, label in asked])
        accuracy = balanced_accuracy(truth, said)[0] if not truth.all() else float("nan")
        print(
            f"{name}, {len(truth)} rows: balanced accuracy {accuracy:.3f}, precision {truth[said].mean():.3f}, "
            f"true edges supported {said[truth].mean():.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
