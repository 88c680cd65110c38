"""Cross-validate the evidence network on GRADE ratings and INDRA's curation, then fit it on all and ship it.

With --tune it uses only the `fit` half of the reviews, and ships nothing.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from scipy.stats import bootstrap, spearmanr
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GroupKFold, StratifiedKFold

from edgeproof.core.domain.score import CUT_POINTS, End
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import NUMBERS, Attestation, Question
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.core.synthesis.synthesis import synthesise
from edgeproof.gnn.features import READERS, AgreeingSource, Body, Graded, Sources, body_of, graph_of_bodies
from edgeproof.gnn.network import EvidenceNetwork
from edgeproof.gnn.train import LEVELS, fit_grades, fit_sources, ranker_of

from datasets import parser, part, rows


def body(*studies: tuple[str, StudyFacts], direction=None) -> Body:
    found = [Attestation(name, name, "supports", facts=f, judge=NUMBERS, direction=direction) for name, f in studies]
    return body_of(synthesise(found, Question("", "affects")))


def pooled_results(folder: Path) -> dict[str, tuple[StudyFacts, Graded]]:
    gold, found = {row["id"]: row for row in rows(folder / "gold.jsonl")}, {}
    for row in rows(folder / "triples.jsonl"):
        facts = TripleRow(**row).facts
        found[row["id"]] = facts, Graded(body(("", facts)), gold[row["id"]]["grade"], gold[row["id"]]["review"])
    return found


def with_less_known(pooled: list[tuple[StudyFacts, Graded]]) -> Iterator[Graded]:
    """A third of the results again with only a direction, a sixth with no size, and a sixth with neither."""
    for at, (facts, one) in enumerate(pooled):
        bare = replace(facts.without_numbers(), i2=None)
        copies = {0: bare, 1: bare, 2: replace(facts, participants=None), 3: replace(bare, participants=None)}
        if less := copies.get(at % 6):
            yield replace(one, body=body(("", less), direction=facts.direction), weight=0.3)


def by_study(folder: Path, pooled: dict[str, tuple[StudyFacts, Graded]]) -> Iterator[Graded]:
    """The same results as RevMan's rows of their trials, with nothing of the pooled result but its measure."""
    for row in rows(folder / "studies.jsonl"):
        if row["id"] in pooled:
            facts, one = pooled[row["id"]]
            claim = {"subject": "a", "predicate": "affects", "object": "b", "design": "rct", "measure": facts.measure}
            trials = [TripleRow(**study, **claim) for study in row["studies"]]
            if (found := body(*((trial.source, trial.facts) for trial in trials))).studies:
                yield replace(one, body=found)


def flat(examples: list[Graded]) -> np.ndarray:
    """For models with no graph: the network's own inputs, with the sums over the studies made beforehand."""
    sums = np.log([[max(t.people, 1), max(t.trials, 1)] for t in (one.body.total for one in examples)])
    effects = graph_of_bodies([one.body for one in examples])["claim"]
    return np.column_stack([sums, sums[:, 0] - sums[:, 1], effects])


def report(name: str, scores: np.ndarray, examples: list[Graded]) -> None:
    levels, groups = np.array([LEVELS[one.grade] for one in examples]), np.array([one.group for one in examples])
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]

    def correlation(drawn: np.ndarray) -> float:
        chosen = np.concatenate([members[at] for at in drawn])
        return spearmanr(scores[chosen], levels[chosen]).statistic

    every = np.arange(len(members))
    low, high = bootstrap((every,), correlation, n_resamples=300, method="percentile", rng=0).confidence_interval
    print(f"  {name}: Spearman {correlation(every):.3f} ({low:.3f} to {high:.3f})", flush=True)


def cross_validate(training: list[Graded], sets: dict[str, list[Graded]]) -> None:
    """Each set's rows are scored by models that saw nothing of their review."""
    scores = {name: np.zeros((3, len(examples))) for name, examples in sets.items()}
    whole = [one for one in training if one.weight == 1]
    groups, levels = np.array([one.group for one in whole]), np.array([LEVELS[one.grade] for one in whole])
    table = flat(whole)
    for fit, test in GroupKFold(5).split(table, groups=groups):
        held = set(groups[test])
        network = fit_grades([one for one in training if one.group not in held])
        trees = HistGradientBoostingRegressor(max_depth=3, learning_rate=0.05, max_iter=200, random_state=0)
        trees.fit(table[fit], levels[fit])
        for name, examples in sets.items():
            if chosen := {at: one for at, one in enumerate(examples) if one.group in held}:
                inputs = flat(list(chosen.values()))
                graded = ranker_of(network).grader.scores([one.body for one in chosen.values()])[0]
                scores[name][:, list(chosen)] = inputs[:, 0], trees.predict(inputs), graded
    for name, examples in sets.items():
        print(f"{name} ({len(examples)})")
        for model, found in zip(("participants alone", "boosted trees", "network"), scores[name], strict=True):
            report(model, found, examples)
        predicted = np.digitize(scores[name][2], sorted(CUT_POINTS.values())[1:])
        for whose, found in (("network", predicted), ("reviewers", [LEVELS[one.grade] for one in examples])):
            print(f"  very low to high, {whose}: {np.round(100 * np.bincount(found, minlength=4) / len(examples))}%")


def machine_read(folder: Path) -> tuple[list[Sources], list[bool]]:
    """The set gives only counts, so each mention is taken to be from a source of its own."""
    found = list(rows(folder / "statements.jsonl"))
    claims = [
        Sources(
            tuple(AgreeingSource((r,)) for r in READERS for _ in range(row.get(r, 0))),
            0,
            (End(row["agA_name"]), End(row["agB_name"])),
        )
        for row in found
    ]
    correct, counts = (
        np.array([bool(row["correct"]) for row in found]),
        np.log1p([[row.get(r, 0) for r in READERS] for row in found]),
    )
    scores = {"mentions alone": np.expm1(counts).sum(axis=1), "logistic": 0.0 * correct, "network": 0.0 * correct}
    for fit, test in StratifiedKFold(10, shuffle=True, random_state=1).split(counts, correct):
        fit_sources(network := EvidenceNetwork(), [claims[at] for at in fit], correct[fit].tolist())
        scores["network"][test] = [value for value, _ in ranker_of(network).values([claims[at] for at in test])]
        scores["logistic"][test] = LogisticRegression().fit(counts[fit], correct[fit]).predict_proba(counts[test])[:, 1]
    print(
        f"INDRA ({len(found)}), AUPRC:",
        {name: round(average_precision_score(correct, s), 3) for name, s in scores.items()},
    )
    return claims, correct.tolist()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tune", action="store_true")
    options = arguments.parse_args()
    torch.set_num_threads(1)
    pooled = pooled_results(options.data / "grade")
    if options.tune:
        pooled = {id_: pair for id_, pair in pooled.items() if part(pair[1].group) == "fit"}
    results, trials = [one for _, one in pooled.values()], list(by_study(options.data / "grade", pooled))
    training = [*results, *with_less_known(list(pooled.values())), *(replace(one, weight=0.9) for one in trials)]
    sets = {"GRADE": results, "GRADE, from each trial's row": trials}
    if options.tune:
        return cross_validate(training, sets)
    cross_validate(training, sets | {"GRADE, the half not tuned on": [o for o in results if part(o.group) == "report"]})
    claims, correct = machine_read(options.data / "indra")
    fit_sources(network := fit_grades(training), claims, correct)
    note = (
        f"{len(results)} pooled results graded by the authors of Cochrane reviews, "
        f"and {len(claims)} machine-read edges checked by INDRA's curators"
    )
    save_file(network.state_dict(), Path(__file__).parents[1] / "gnn" / "ranker.safetensors", {"fitted_on": note})


if __name__ == "__main__":
    main()
