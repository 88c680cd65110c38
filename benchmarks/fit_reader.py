"""Fit the trial reader's boosted trees and linear parts, and write them into the package. Run `train_reader.py` first.

Every step is fitted in three folds of papers, and the next step sees only what was made without the paper in hand.
The figures that it prints are across those folds, on papers that the features were also designed on: a guide, and
not a result. `trial_numbers.py` and `reading.py` give the results.
"""

import shutil
from pathlib import Path

from training import arms, directions, labellers, matchers
from training.answered import answered, answered_documents
from training.made_up import made_up
from training.reranker import train_reranker
from training.trees import Folds
from training.trials import labelled_abstracts, trials

from edgeproof.core.trials.models import WEIGHTS

from datasets import parser

MADE_UP_PAPERS = 700


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("scratch", type=Path, help="a folder outside the repository")
    options = arguments.parse_args()
    options.scratch.mkdir(parents=True, exist_ok=True)
    folds, papers = Folds(options.scratch), trials(options.data, ("train", "tune"), options.scratch)
    papers += labelled_abstracts(options.data, papers[0].cache) + made_up(MADE_UP_PAPERS, papers[0].cache)
    papers += answered(options.data, answered_documents(options.data), papers[0].cache)
    for step in (labellers.fit_tables, arms.fit_arms, labellers.fit_sentences, matchers.fit_sizes):
        step(folds, papers)
    sheets = matchers.sheets_of(papers, folds)
    matchers.fit_pairs(folds, sheets)
    asked = list(matchers.asked_of(sheets, folds))
    matchers.fit_entries(folds, sheets, asked)
    listed = matchers.shortlists(folds, sheets, asked)
    scores = train_reranker(matchers.lists_to_rerank(listed), options.scratch / "reranker.pt")
    matchers.fit_acceptance(folds, matchers.acceptance_rows(folds, sheets, listed, scores))
    marked = directions.marked_papers(options.data, folds)
    directions.fit_cues(marked, folds)
    directions.fit_direction(folds, directions.direction_examples(marked, sheets, folds))
    for file in options.scratch.glob("*.all.onnx"):
        shutil.copy(file, WEIGHTS / f"trees-{file.name.replace('.all', '')}")


if __name__ == "__main__":
    main()
