"""Time and memory to score claims of three studies each, in the batches that a worker uses."""

import random
import time

import psutil

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, Verdict
from edgeproof.gnn.ranker import Ranker
from edgeproof.services.validate.validation import LARGEST_BATCH


def claim(rng: random.Random) -> Verdict:
    def study(name: str) -> Attestation:
        facts = StudyFacts(
            rng.choice(["rct", "observational"]), rng.randrange(10, 2000), measure="RR", ci_low=0.5, ci_high=0.9
        )
        return Attestation(name, name, "supports", 0.9, facts=facts, judge="judge")

    return Verdict("supported", 0.9, "", "local", tuple(map(study, "abc")))


def main() -> None:
    ranker, rng = Ranker(), random.Random(0)
    ranker.score([claim(rng)])
    for size in (1, 10_000, 100_000):
        seconds = 0.0
        for start in range(0, size, LARGEST_BATCH):
            batch = [claim(rng) for _ in range(min(LARGEST_BATCH, size - start))]
            started = time.perf_counter()
            ranker.score(batch)
            seconds += time.perf_counter() - started
        print(f"{size} claims: {seconds:.3f} s; {psutil.Process().memory_info().rss >> 20} MB")


if __name__ == "__main__":
    main()
