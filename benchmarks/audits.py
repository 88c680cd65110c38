"""How often the accuracy estimate's 95% interval covers the truth, over seeded audits of DBpedia's labels."""

import random
from statistics import mean

from edgeproof.core.evaluation.sampling import enough, interval

from datasets import parser, rows

AUDITS = 5000


def audit(labels: list[bool], margin: float, seed: int) -> tuple[float, float, int]:
    true = reviewed = 0
    for label in random.Random(seed).sample(labels, len(labels)):
        true, reviewed = true + label, reviewed + 1
        if enough(true, reviewed, margin):
            break
    return *interval(true, reviewed), reviewed


def main() -> None:
    labels = [bool(row["label"]) for row in rows(parser(__doc__).parse_args().data / "dbpedia" / "gold.jsonl")]
    truth = mean(labels)
    for margin in (0.05, 0.1):
        found = [audit(labels, margin, seed) for seed in range(AUDITS)]
        covered = mean(low <= truth <= high for low, high, _ in found)
        print(
            f"margin {margin}: covers {truth:.4f} in {covered:.1%}; mean sample {mean(size for *_, size in found):.0f}"
        )


if __name__ == "__main__":
    main()
