"""Facts a second of the local judge and of a plain judge, in one run, with nothing cached.

The plain judge takes three-sentence windows cut at 600 characters, ranks them by BM25 plus how
fully they name both entities, puts the top four through the large entailment model in eager PyTorch, and
answers true if any entailment exceeds 0.5.
"""

import math
import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from edgeproof.core.domain.sentence import affirmed
from edgeproof.core.evaluation.metrics import balanced_accuracy
from edgeproof.core.inference.batched import BatchedEncoder
from edgeproof.core.inference.files import ENTAILMENT
from edgeproof.core.inference.runtime import cores
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally

from datasets import Example, examples, parser, schema


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def plain_windows(example: Example, sentence: str) -> list[str]:
    windows = []
    for document in example.documents:
        sentences = re.split(r"(?<=[.!?])\s+|\n+", document.text)
        windows += [" ".join(sentences[at : at + 3])[:600] for at in range(0, len(sentences), 2)]
    counts = [Counter(words(window)) for window in windows]
    mean = sum(count.total() for count in counts) / len(counts)
    held = {word: sum(word in count for count in counts) for word in words(sentence)}
    rarity = {word: math.log(1 + (len(counts) - n + 0.5) / (n + 0.5)) for word, n in held.items()}
    names = [set(words(name)) for name in (example.claim.subject, example.claim.object)]

    def score(count: Counter[str]) -> float:
        damping = 1.2 * (0.25 + 0.75 * count.total() / mean)
        bm25 = sum(idf * count[word] * 2.2 / (count[word] + damping) for word, idf in rarity.items())
        return bm25 + 10 * math.prod(sum(word in count for word in name) / len(name) for name in names)

    return [windows[at] for at in sorted(range(len(windows)), key=lambda at: -score(counts[at]))[:4]]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--facts", type=int, default=200)
    options = arguments.parse_args()
    known, found = (schema(options.data / "factbench"), examples(options.data / "factbench", "report")[: options.facts])
    truth = np.array([example.gold["label"] for example in found])
    eager, model = BatchedEncoder(ENTAILMENT, "cpu"), GroundingModel()

    def plain(example: Example) -> bool:
        sentence = affirmed(example.claim, known)
        return (
            eager.probabilities([(window, sentence) for window in plain_windows(example, sentence)])[:, 0].max() > 0.5
        )

    def ours(example: Example) -> bool:
        evidence = Evidence(example.claim, example.documents, named=True)
        return conclude(evidence, judge_locally(evidence, known, model), "local", Calibration()).label == "supported"

    said, rates, costs = {}, {}, {}
    eager.probabilities([("Both models are in memory.", "The clock has not started.")] * 4)
    model.load()
    # PyTorch spreads one fact over all cores. The model worker gives each core its own fact.
    for name, judge, threads in (("plain", plain, 1), ("local", ours, cores())):
        started, spent = time.perf_counter(), time.process_time()
        with ThreadPoolExecutor(threads) as pool:
            said[name] = np.array(list(pool.map(judge, found)))
        rates[name] = len(found) / (time.perf_counter() - started)
        costs[name] = (time.process_time() - spent) / len(found)
        print(
            f"{name}: {rates[name]:.2f} facts a second, {costs[name]:.3f} s of CPU each, "
            f"balanced accuracy {balanced_accuracy(truth, said[name])[0]:.3f}"
        )
    gain = balanced_accuracy(truth, said["local"], said["plain"])
    print(
        f"{rates['local'] / rates['plain']:.1f} times as fast by the clock, {costs['plain'] / costs['local']:.1f} by CPU time; "
        f"accuracy {gain[0]:+.3f} ({gain[1]:+.3f} to {gain[2]:+.3f})"
    )


if __name__ == "__main__":
    main()
