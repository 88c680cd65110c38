"""Cross-validate the evidence network by review on GRADE ratings, then fit it on all and ship it."""

from pathlib import Path

import numpy as np
from safetensors.torch import save_file
from scipy.stats import bootstrap, spearmanr
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.model_selection import GroupKFold

from edgeproof.core.readers.rows import TripleRow
from edgeproof.gnn.features import Evidence, build, quantities
from edgeproof.gnn.train import LEVELS, train

from datasets import parser, rows


def main() -> None:
    folder = parser(__doc__).parse_args().data / "grade"
    gold = {row["id"]: row for row in rows(folder / "gold.jsonl")}
    triples = [TripleRow(**row) for row in rows(folder / "triples.jsonl")]
    claims = [Evidence((row.facts,)) for row in triples]
    grades = [gold[row.id]["grade"] for row in triples]
    reviews = np.array([gold[row.id]["review"] for row in triples])
    levels = np.array([LEVELS[grade] for grade in grades])
    table = np.array([[*quantities(row.facts), row.i2 or 0] for row in triples])
    scores = {"participants alone": table[:, 0], "boosted trees": 0.0 * levels, "network": 0.0 * levels}
    for fit, test in GroupKFold(5).split(table, groups=reviews):
        network = train([claims[at] for at in fit], [grades[at] for at in fit])
        scores["network"][test] = network.score(build([claims[at] for at in test])).numpy()
        trees = HistGradientBoostingRegressor(max_depth=3, learning_rate=0.05, max_iter=200, random_state=0)
        scores["boosted trees"][test] = trees.fit(table[fit], levels[fit]).predict(table[test])
    members = [np.flatnonzero(reviews == review) for review in np.unique(reviews)]
    for name, score in scores.items():

        def correlation(drawn: np.ndarray, score: np.ndarray = score) -> float:
            chosen = np.concatenate([members[at] for at in drawn])
            return spearmanr(score[chosen], levels[chosen]).statistic

        every = np.arange(len(members))
        low, high = bootstrap((every,), correlation, n_resamples=500, method="percentile", rng=0).confidence_interval
        print(f"{name}: Spearman {correlation(every):.3f} (95% interval {low:.3f} to {high:.3f})")
    note = {"fitted_on": f"{len(claims)} pooled results, graded by the authors of Cochrane reviews"}
    save_file(train(claims, grades).state_dict(), Path(__file__).parents[1] / "gnn" / "ranker.safetensors", note)


if __name__ == "__main__":
    main()
