"""Fitting boosted trees in folds of papers, and writing them as ONNX."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

import lightgbm
import numpy as np
from onnx import TensorProto, helper
from sklearn.feature_extraction import DictVectorizer

from edgeproof.core.inference.trees import Trees
from edgeproof.core.trials.models import Models
from training.made_up import MADE_UP

FOLDS = 3
FEWEST_PAPERS = 5
"""A feature that fewer papers have could only be learnt by heart."""
Example = tuple[str, Mapping[str, float], str | bool]
"""A paper, the features and the label."""


def fold_of(paper: str) -> int:
    return hashlib.sha256(paper.encode()).digest()[3] % FOLDS


def _nodes(tree: dict) -> Iterator[dict]:
    yield tree
    if "split_feature" in tree:
        yield from _nodes(tree["left_child"])
        yield from _nodes(tree["right_child"])


def _as_onnx(booster: lightgbm.Booster, features: list[str], classes: list[str]) -> bytes:
    trees = [list(_nodes(tree["tree_structure"])) for tree in booster.dump_model()["tree_info"]]
    used = sorted({node["split_feature"] for tree in trees for node in tree if "split_feature" in node})
    column, outputs, parts = {old: new for new, old in enumerate(used)}, len(classes) or 1, defaultdict(list)
    for at, tree in enumerate(trees):
        number = {id(node): n for n, node in enumerate(tree)}
        for n, node in enumerate(tree):
            is_leaf = "split_feature" not in node
            values = {
                "nodes_treeids": at,
                "nodes_nodeids": n,
                "nodes_modes": "LEAF" if is_leaf else "BRANCH_LEQ",
                "nodes_featureids": 0 if is_leaf else column[node["split_feature"]],
                "nodes_values": float(node.get("threshold", 0)),
                "nodes_truenodeids": 0 if is_leaf else number[id(node["left_child"])],
                "nodes_falsenodeids": 0 if is_leaf else number[id(node["right_child"])],
            }
            if is_leaf:
                values |= {"target_treeids": at, "target_nodeids": n, "target_ids": at % outputs}
                values["target_weights"] = float(node["leaf_value"])
            for name, value in values.items():
                parts[name].append(value)
    steps = [
        helper.make_node(
            "TreeEnsembleRegressor", ["features"], ["scores"], domain="ai.onnx.ml", n_targets=outputs, **parts
        ),
        helper.make_node("Softmax" if classes else "Sigmoid", ["scores"], ["probabilities"]),
    ]
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])]
        for name, width in (("features", len(used)), ("probabilities", outputs))
    ]
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("ai.onnx.ml", 3)]
    model = helper.make_model(helper.make_graph(steps, "trees", *ends), opset_imports=versions, ir_version=8)
    helper.set_model_props(
        model, {"features": json.dumps([features[at] for at in used]), "classes": json.dumps(classes)}
    )
    return model.SerializeToString()


class Folds:
    """A folder of classifiers: for each name, one without each fold of papers, and one fitted on them all."""

    def __init__(self, folder: Path) -> None:
        self.folder, self._loaded = folder, {}

    def file(self, name: str, fold: int | str) -> Path:
        return self.folder / f"{name}.{fold}.onnx"

    def unseen(self, paper: str) -> Models:
        """Return the classifiers that were not fitted on a paper."""

        def model(name: str) -> Trees:
            if (key := (name, fold_of(paper))) not in self._loaded:
                self._loaded[key] = Trees(self.file(*key).read_bytes())
            return self._loaded[key]

        return model

    def fit(
        self, name: str, examples: list[Example], rounds: int = 150, rising: tuple[str, ...] = (), **settings: float
    ) -> None:
        """Fit a classifier, and print its accuracy across the folds. It never falls as a `rising` feature rises."""
        having = defaultdict(set)
        for paper, features, _ in examples:
            having[paper].update(features)
        known = {
            name for name, count in Counter(n for own in having.values() for n in own).items() if count >= FEWEST_PAPERS
        }
        vectoriser = DictVectorizer(dtype=np.float32).fit([dict.fromkeys(known, 1)])
        matrix, labels = vectoriser.transform(row for _, row, _ in examples), [label for _, _, label in examples]
        classes = sorted(set(labels)) if isinstance(labels[0], str) else []
        answers = np.array([classes.index(label) for label in labels] if classes else labels, int)
        folds, said = np.array([fold_of(paper) for paper, _, _ in examples]), np.zeros(len(labels), int)
        parameters = {"objective": "multiclass", "num_class": len(classes)} if classes else {"objective": "binary"}
        parameters |= {"learning_rate": 0.1, "num_leaves": 16, "min_data_in_leaf": 20, "lambda_l2": 5, "max_bin": 63}
        parameters |= {"feature_fraction": 0.4, "use_missing": False, "num_threads": 1, "verbose": -1, "seed": 0}
        parameters |= (
            {"monotone_constraints": [int(one in rising) for one in vectoriser.feature_names_]} if rising else {}
        )
        for fold in (*range(FOLDS), "all"):
            chosen = folds != fold if fold != "all" else folds >= 0
            booster = lightgbm.train(parameters | settings, lightgbm.Dataset(matrix[chosen], answers[chosen]), rounds)
            self.file(name, fold).write_bytes(_as_onnx(booster, vectoriser.feature_names_, classes))
            self._loaded.pop((name, fold), None)
            if fold != "all":
                probabilities = booster.predict(matrix[~chosen])
                said[~chosen] = probabilities.argmax(1) if classes else probabilities > 0.5
        real = np.array([not paper.startswith(MADE_UP) for paper, _, _ in examples])
        said, answers = said[real], answers[real]
        right, commonest = (said == answers).mean(), np.bincount(answers).max() / len(answers)
        detail = (
            f"precision {answers[said == 1].mean():.3f}, recall {said[answers == 1].mean():.3f}" if not classes else ""
        )
        print(
            f"{name}: {len(answers)} real examples, {right:.3f} right across folds (commonest class {commonest:.3f}) {detail}",
            flush=True,
        )
