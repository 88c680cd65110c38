"""Fitting the network to judgements that people made.

As a program it runs `refit`: the arguments come pickled on its input, and the result goes pickled to its output.
"""

import copy
import pickle
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from safetensors.torch import load, save
from scipy.stats import spearmanr
from sklearn.model_selection import GroupKFold
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from edgeproof.core.domain.score import Grade
from edgeproof.gnn.features import Floats, Graded, Sources, graph_of_bodies, graph_of_sources
from edgeproof.gnn.grades import expectation
from edgeproof.gnn.network import EvidenceNetwork, tensors
from edgeproof.gnn.ranker import Ranker
from edgeproof.gnn.version import shipped_weights

LEVELS: dict[Grade, int] = {"very_low": 0, "low": 1, "moderate": 2, "high": 3}


def _above(examples: Sequence[Graded]) -> Tensor:
    return (torch.tensor([LEVELS[one.grade] for one in examples])[:, None] > torch.arange(3)).double()


def _descend(parameters: Iterable[Tensor], loss: Callable[[], Tensor], steps: int) -> None:
    optimiser = torch.optim.Adam(parameters, lr=0.08)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()


def fit_grades(examples: Sequence[Graded], base: EvidenceNetwork | None = None, steps: int = 200) -> EvidenceNetwork:
    """Fit the grades from nothing, or from `base`, to which a few examples then stay close."""
    torch.manual_seed(0)
    network = copy.deepcopy(base) if base else EvidenceNetwork()
    head = network.studies
    held = [(p, p.detach().clone()) for name, p in head.named_parameters() if name != "cuts"]

    def penalty() -> Tensor:
        if base:
            return 0.1 * torch.stack([((now - then) ** 2).sum() for now, then in held]).sum()
        weights = (softplus(head.rising), softplus(head.outer), head.free)
        return 2 * torch.stack([(one**2).sum() for one in weights]).sum()

    # One review's grades are much alike, so its twentieth outcome teaches less than another review's first.
    sizes = Counter(one.group for one in examples if one.weight == 1)
    weights = torch.tensor([[one.weight * (sizes[one.group] or 1) ** -0.5] for one in examples], dtype=torch.float64)
    data, truth = tensors(graph_of_bodies([one.body for one in examples])), _above(examples)

    def loss() -> Tensor:
        return binary_cross_entropy_with_logits(head(data), truth, weights / weights.mean()) + penalty() / sizes.total()

    _descend(head.parameters(), loss, steps)
    whole = torch.tensor([one.weight == 1 for one in examples])
    head.knots = _knots(torch.from_numpy(expectation(head(data).detach().numpy())[0])[whole], truth[whole])
    return network


def _knots(levels: Tensor, above: Tensor) -> Tensor:
    """[3]: the expected levels below which lie as many examples as were graded below each cut."""
    ordered, below = torch.cat([torch.zeros(1), levels.sort().values, torch.ones(1)]), (1 - above).sum(dim=0).long()
    return (ordered[below] + ordered[below + 1]) / 2 + torch.tensor([-1e-9, 0, 1e-9])


def fit_sources(network: EvidenceNetwork, claims: Sequence[Sources], correct: Sequence[bool]) -> None:
    """Fit the score for sources.

    Each claim is also shown without its readers' names, which teaches what an unknown reader is worth.
    """
    unnamed = [replace(claim, agreeing=tuple(replace(v, readers=()) for v in claim.agreeing)) for claim in claims]
    truth, head = torch.tensor([*correct, *correct]).double()[:, None], network.sources
    data = tensors(graph_of_sources([*claims, *unnamed]))

    def loss() -> Tensor:
        return binary_cross_entropy_with_logits(head(data), truth) + (softplus(head.weights) ** 2).sum() / 2 / len(
            truth
        )

    _descend(head.parameters(), loss, 200)


def ranker_of(network: EvidenceNetwork) -> Ranker:
    return Ranker(save(network.state_dict()))


def _measure(odds: Floats, examples: Sequence[Graded]) -> dict[str, float]:
    correlation = spearmanr(expectation(odds)[0], [LEVELS[one.grade] for one in examples]).statistic
    loss = binary_cross_entropy_with_logits(torch.from_numpy(odds), _above(examples))
    return {"log_loss": round(float(loss), 4), "spearman": round(float(torch.tensor(correlation).nan_to_num()), 4)}


def refit(examples: Sequence[Graded], current: Ranker, folds: int) -> tuple[bytes, dict[str, float]]:
    """Return new weights, and their cross-validated figures beside the current ones' on the same examples.

    It always starts from the shipped weights, which have seen none of these examples.
    """
    base, odds = EvidenceNetwork(), np.zeros((len(examples), 3))
    base.load_state_dict(load(shipped_weights()))
    for fit, test in GroupKFold(folds).split(examples, groups=[one.group for one in examples]):
        network = fit_grades([examples[at] for at in fit], base, 150)
        odds[test] = ranker_of(network).grader.odds([examples[at].body for at in test])
    before = _measure(current.grader.odds([one.body for one in examples]), examples)
    figures = _measure(odds, examples) | {f"{name}_before": value for name, value in before.items()}
    return save(fit_grades(examples, base, 150).state_dict()), figures


if __name__ == "__main__":
    torch.set_num_threads(1)  # The network is tiny, and threads that wait for each other only slow it down.
    pickle.dump(refit(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
