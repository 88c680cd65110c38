"""Train the grounding model on one CPU core, in rounds. A run that is cut off goes on from its last round.

`export_grounding.py` writes the checkpoint into the package, and `grounding.py` measures it.
"""

import pickle
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import torch
from training.edge_rounds import Encoded, Sources
from training.grounder import Grounder
from training.network import batches, padded

from edgeproof.core.judges.grounding.model import ANSWERS

from datasets import parser

ROUND = {
    "webnlg": 300,
    "webnlg by rule": 40,
    "redocred": 170,
    "redocred by rule": 30,
    "paragraphs": 330,
    "fewrel": 120,
    "fewrel by rule": 40,
    "labels": 170,
    "labels by rule": 30,
    "news": 70,
    "news by rule": 20,
    "dated": 15,
    "made-up news": 80,
    "semrep": 270,
    "dimb": 20,
    "templates": 50,
    "own words": 15,
    "other names": 50,
    "pages": 50,
    "about another": 40,
    "neighbours": 420,
}
"""How many examples of each set one round has."""
ROUNDS, COOLING = 24, 6
"""The learning rate falls to nothing over the last COOLING rounds."""
RATE, RATE_OF_HEADS, WARM_UP = 9e-5, 1e-3, 0.5


def scores(model: Grounder, batch: list[Encoded]) -> tuple[torch.Tensor, torch.Tensor]:
    """Return each example's log probability of an allowed answer, and of pointing rightly."""
    ids, marks = padded([one.ids for one in batch]), padded([one.marks for one in batch])
    answers, pointer = model(ids, marks)
    allowed = answers.log_softmax(1).masked_fill(~torch.tensor([one.allowed for one in batch]), -1e4).logsumexp(1)
    pointer = pointer.masked_fill(((ids == 0) | (marks > 4))[..., None], -1e4).log_softmax(1)
    right = [
        sum(
            (pointer[row, pieces, end].logsumexp(0) for end, pieces in enumerate(one.pointed) if pieces),
            torch.zeros(()),
        )
        for row, one in enumerate(batch)
    ]
    return allowed, torch.stack(right)


@torch.no_grad()
def deciding(model: Grounder, bag: list[Encoded]) -> Encoded:
    """Return the excerpt that best earns its text's label, or, of a text that says nothing, the most misleading."""
    if len(bag) == 1:
        return bag[0]
    earned = scores(model, bag)[0]
    return bag[int(earned.argmin() if bag[0].allowed[ANSWERS.index("co_mention")] else earned.argmax())]


def train_round(
    model: Grounder, optimiser: torch.optim.Optimizer, sources: Sources, number: int, dealt: Counter
) -> None:
    rng, losses, started = random.Random(number), defaultdict(list), time.process_time()
    bags = [bag for name, count in ROUND.items() for bag in sources.draw(name, dealt[name], count, rng)]
    dealt.update(ROUND)
    steps = batches([deciding(model, bag) for bag in bags], rng)
    for step, batch in enumerate(steps):
        progress = number + (step + 0.5) / len(steps)
        for group, rate in zip(optimiser.param_groups, (RATE, RATE_OF_HEADS), strict=True):
            group["lr"] = rate * min(progress / WARM_UP, 1, (ROUNDS - progress) / COOLING)
        allowed, right = scores(model, batch)
        (-((allowed + 0.3 * right) * torch.tensor([one.weight for one in batch])).sum() / 20).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0, foreach=True)
        optimiser.step()
        optimiser.zero_grad()
        for one, value in zip(batch, allowed.tolist(), strict=True):
            losses[one.source].append(-value)
    pieces = sum(len(one.ids) for batch in steps for one in batch)
    shown = ", ".join(f"{name} {np.mean(losses[name]):.2f}" for name in ROUND)
    print(f"round {number + 1}: {pieces} pieces in {time.process_time() - started:.0f} s. {shown}", flush=True)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("checkpoints", type=Path, help="a folder outside the repository")
    arguments.add_argument("--rounds", type=int, default=ROUNDS, help="stop after this many more")
    options = arguments.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    options.checkpoints.mkdir(parents=True, exist_ok=True)
    kept, file = options.checkpoints / "examples.pickle", options.checkpoints / "grounding.pt"
    if not kept.exists():
        kept.write_bytes(pickle.dumps(Sources(options.data)))
    sources, model = pickle.loads(kept.read_bytes()), Grounder()
    learnt = {name: weights for name, weights in model.named_parameters() if weights.requires_grad}
    groups = [[weights for name, weights in learnt.items() if name.startswith("base.") == own] for own in (True, False)]
    optimiser = torch.optim.AdamW([{"params": group} for group in groups], betas=(0.9, 0.98), fused=True)
    done, dealt = 0, Counter()
    if file.exists():
        state = torch.load(file)
        model.load_state_dict(state["model"], strict=False)
        optimiser.load_state_dict(state["optimiser"])
        done, dealt = state["rounds"], Counter(state["dealt"])
    for number in range(done, min(done + options.rounds, ROUNDS)):
        train_round(model, optimiser, sources, number, dealt)
        state = {"model": learnt, "optimiser": optimiser.state_dict(), "rounds": number + 1, "dealt": dict(dealt)}
        torch.save(state, file.with_suffix(".part"))
        file.with_suffix(".part").replace(file)


if __name__ == "__main__":
    main()
