"""How often the shipped 8-bit encoders answer as their 32-bit checkpoints do, on sentences of the `tune` papers."""

import random
from pathlib import Path

import numpy as np
import torch
from training.direction import Direction, paper_questions
from training.papers import inference_papers
from training.tagger import Tagger

from edgeproof.core.trials.directions.marks import OUTCOME
from edgeproof.core.trials.directions.pieces import question_pieces
from edgeproof.core.trials.models import encoder, tokenizer
from edgeproof.core.trials.sentences.tagging import sentence_pieces

from datasets import parser

SENTENCES = 150


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("checkpoints", type=Path)
    options, rng = arguments.parse_args(), random.Random(0)
    torch.set_num_threads(1)
    questions = (one for paper in inference_papers(options.data, "tune") for one in paper_questions(paper, rng))
    questions = [one for one, _ in zip(questions, range(SENTENCES), strict=False)]
    for part, model in (("tagger", Tagger()), ("direction", Direction())):
        model.load_state_dict(torch.load(options.checkpoints / f"{part}.pt"))
        shipped, same = encoder(part), []
        for one in questions:
            pieces, firsts = sentence_pieces(tokenizer(), one.words)
            pieces = pieces if part == "tagger" else question_pieces(tokenizer(), *one[:3])
            with torch.no_grad():
                exact = model.encoder(torch.tensor([pieces.ids]), torch.tensor([pieces.marks]))[0].numpy()
            both, named = (exact, *shipped.vectors([pieces])), np.array(pieces.marks) == OUTCOME
            if part == "tagger":
                said = [
                    np.stack([shipped.head(head, v[firsts]).argmax(1) for head in ("outcome", "arm", "entity")])
                    for v in both
                ]
            else:
                said = [shipped.head("answer", np.concatenate([v[0], v[named].mean(0)])).argmax() for v in both]
            same += np.ravel(said[0] == said[1]).tolist()
        print(f"{part}: {np.mean(same):.1%} of {len(same)} answers are the same")


if __name__ == "__main__":
    main()
