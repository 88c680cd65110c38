"""Fit the two small logistic models around the grounding model: SemRep's layout, and the weighing of web pages."""

from collections import Counter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.inference.linear import logit
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.edges import edge_of
from edgeproof.core.judges.grounding.excerpts import Excerpt, find_excerpts
from edgeproof.core.judges.grounding.knowledge.relations import relation_of
from edgeproof.core.judges.grounding.layout import layout, read_rightly
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.grounding.pages import read_pages
from edgeproof.core.judges.grounding.questions import asked_of

from datasets import examples, parser, save_weights, schema, semrep

Sentence = tuple[Excerpt, set[str], bool]


def guide(name: str, labels: np.ndarray, odds: np.ndarray) -> None:
    print(
        f"{name} (a guide for tuning, not a result): balanced accuracy "
        f"{balanced_accuracy_score(labels, odds > 0):.3f}, AUC {roc_auc_score(labels, odds):.3f}"
    )


def sentences(triples: list[dict]) -> list[Sentence]:
    """Return the excerpt, the layout and the label of each triple whose sentence names both ends."""
    found = []
    for row in triples:
        edge = edge_of(Claim(row["subject"], row["predicate"], row["object"]), Schema())
        excerpts = find_excerpts(edge, Document("text", row["passage"]), 1)
        found += [(one, layout(one, relation_of(row["predicate"])), row["label"]) for one in excerpts if one.names_both]
    return found


def layout_weights(found: list[Sentence]) -> dict[str, float]:
    """Return a logistic model's weights for the features that at least two sentences have."""
    seen, columns = Counter(name for _, names, _ in found for name in names), DictVectorizer()
    x = columns.fit_transform([{name: 1 for name in names if seen[name] > 1} for _, names, _ in found])
    model = LogisticRegression(C=0.15, class_weight="balanced", max_iter=500).fit(x, [label for *_, label in found])
    return dict(zip(columns.feature_names_, model.coef_[0].tolist(), strict=True)) | {"bias": model.intercept_[0]}


def fit_layout(data: Path, model: GroundingModel) -> None:
    """Weigh the model against the layout on the tuning part, then fit the layout again with that part too."""
    train, tune = sentences(semrep(data, "train")), sentences(semrep(data, "tune"))
    weights, labels = layout_weights(train), np.array([label for *_, label in tune])
    by_model = [logit(read_rightly(model.answer(one).probabilities)) for one, _, _ in tune]
    x = np.array([by_model, [weights["bias"] + sum(weights.get(n, 0) for n in names) for _, names, _ in tune]]).T
    blend = LogisticRegression(class_weight="balanced").fit(x, labels)
    for name, odds in (("model", x[:, 0]), ("layout", x[:, 1]), ("blend", blend.decision_function(x))):
        guide(f"SemRep, {name}", labels, odds)
    of_model, of_layout = blend.coef_[0]
    weights = {name: of_layout * weight for name, weight in layout_weights(train + tune).items()}
    weights |= {"bias": weights["bias"] + blend.intercept_[0], "model": of_model}
    save_weights("judges", "layout", {"edge": weights}, f"{len(train + tune)} judged SemRep triples")


def fit_pages(data: Path, model: GroundingModel) -> None:
    """Fit one set of weights on FactBench and one on DBpedia, for even odds."""
    heads, count = {}, 0
    for head, name, strength in (("claim", "factbench", 1.0), ("rdf", "dbpedia", 3.0)):
        found, known = [], schema(data / name)
        for example in examples(data / name, "fit"):
            asked = asked_of(Evidence(example.claim), known)
            if reading := read_pages(asked, asked.edge, example.documents, model):
                found.append((reading.features, example.gold["label"], example.group))
        features, labels, groups = (np.array(column) for column in zip(*found, strict=True))
        x = np.array([list(row.values()) for row in features])
        weighing = LogisticRegression(C=strength, class_weight="balanced", fit_intercept=False)
        guide(
            name,
            labels,
            cross_val_predict(weighing, x, labels, groups=groups, cv=GroupKFold(10), method="decision_function"),
        )
        heads[head], count = (
            dict(zip(features[0], weighing.fit(x, labels).coef_[0].tolist(), strict=True)),
            count + len(x),
        )
    save_weights("judges", "pages", heads, f"{count} labelled FactBench and DBpedia facts")


def main() -> None:
    data, model = parser(__doc__).parse_args().data, GroundingModel()
    fit_layout(data, model)
    fit_pages(data, model)


if __name__ == "__main__":
    main()
