"""The cascade with Gemma2-9B's recorded answers replayed as its chat model. No model is called.

A loopback server speaks OpenAI's protocol and gives, for each statement, the answer that the
FactCheck study recorded for Gemma2-9B with retrieval. The least certain claims are escalated.
"""

import json
from dataclasses import replace

import numpy as np

from edgeproof.core.domain.sentence import affirmed
from edgeproof.core.evaluation.metrics import balanced_accuracy, calibration_error
from edgeproof.core.inference.gateway import Connection, Gateway
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally
from edgeproof.core.judges.methods.cascade import CASCADE
from edgeproof.core.judges.methods.protocol import Panel

from datasets import examples, parser, schema
from harness import outside

RECORDED = "gemma2:9b/rag"


def interval(figure: tuple[float, float, float], sign: str = "") -> str:
    return "{0:{3}.3f} ({1:{3}.3f} to {2:{3}.3f})".format(*figure, sign)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--part", choices=["fit", "report"], default="report")
    options, model = arguments.parse_args(), GroundingModel()
    for name in ("factbench", "dbpedia"):
        known, found = schema(options.data / name), examples(options.data / name, options.part)
        gathered = [Evidence(example.claim, example.documents, named=True) for example in found]
        local = [conclude(c, judge_locally(c, known, model), "cascade", Calibration()) for c in gathered]
        truth = np.array([example.gold["label"] for example in found])
        gemma = np.array([bool(example.gold["recorded"][RECORDED]) for example in found])
        alone = np.array([verdict.label == "supported" for verdict in local])
        answers = {affirmed(evidence.claim, known): bool(said) for evidence, said in zip(gathered, gemma, strict=True)}
        doubt = sorted(max(v.probability, 1 - v.probability) for v in local if CASCADE.needs_chat(v, 1))
        print(f"{name}, {len(found)} facts. Gemma2-9B alone: {interval(balanced_accuracy(truth, gemma))}")
        with outside.ChatServer(
            lambda asked, answers=answers: json.dumps({"verdict": answers[asked.data["statement"]]})
        ) as server:
            gateway = Gateway(Connection({"": server.url}), outside.MemoryLedger())
            panel = Panel(gateway, ["openai:replay"], known, Calibration(), None, None)
            for share in (0, 0.1, 0.25):
                below = doubt[round(share * len(found))]
                final = [
                    CASCADE.consult(evidence, verdict, replace(panel, sure_from=below))
                    if CASCADE.needs_chat(verdict, below)
                    else verdict
                    for evidence, verdict in zip(gathered, local, strict=True)
                ]
                said = np.array([verdict.label == "supported" for verdict in final])
                error = calibration_error(truth, np.array([verdict.probability for verdict in final]))
                print(
                    f"  {share:.0%} escalated (confidence below {below:.2f}): {interval(balanced_accuracy(truth, said))};"
                    f" against the local judge {interval(balanced_accuracy(truth, said, alone), '+')};"
                    f" against Gemma2 {interval(balanced_accuracy(truth, said, gemma), '+')}; calibration error {error:.3f}"
                )


if __name__ == "__main__":
    main()
