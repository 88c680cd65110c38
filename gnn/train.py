"""Fitting the network to judgements that people made."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from scipy.stats import spearmanr
from sklearn.model_selection import GroupKFold
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from edgeproof.core.score import Grade
from edgeproof.gnn.features import Evidence, build
from edgeproof.gnn.network import EvidenceNetwork, expectation

LEVELS: dict[Grade, int] = {"very_low": 0, "low": 1, "moderate": 2, "high": 3}
FOLDS = 5


@dataclass(frozen=True)
class Graded:
    evidence: Evidence
    grade: Grade
    group: str
    """Examples of one group, such as one review's outcomes, are never split."""


def _above(examples: Sequence[Graded]) -> Tensor:
    return (torch.tensor([LEVELS[one.grade] for one in examples])[:, None] > torch.arange(3)).double()


def _descend(
    head: nn.Module, claims: Sequence[Evidence], truth: Tensor, steps: int, penalty: Callable[[], Tensor]
) -> None:
    data, optimiser = build(claims), torch.optim.Adam(head.parameters(), lr=0.08)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    for _ in range(steps):
        optimiser.zero_grad()
        loss = binary_cross_entropy_with_logits(head(data), truth) + penalty() / len(claims)
        loss.backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        schedule.step()


def fit_grades(examples: Sequence[Graded], base: EvidenceNetwork | None = None, steps: int = 500) -> EvidenceNetwork:
    """From nothing, or from `base`, to which a few examples then stay close."""
    torch.manual_seed(0)
    network = copy.deepcopy(base) if base else EvidenceNetwork()
    held = [(p, p.detach().clone()) for name, p in network.studies.named_parameters() if name != "cuts"]

    def drift() -> Tensor:
        return torch.stack([((now - then) ** 2).sum() for now, then in held]).sum() * (0.1 if base else 0.005)

    _descend(network.studies, [one.evidence for one in examples], _above(examples), steps, drift)
    return network


def fit_sources(network: EvidenceNetwork, claims: Sequence[Evidence], correct: Sequence[bool]) -> None:
    """Each claim is also shown without its readers' names, which teaches what an unknown reader is worth."""
    unnamed = [replace(claim, agreeing=tuple(replace(v, readers=()) for v in claim.agreeing)) for claim in claims]
    truth, head = torch.tensor([*correct, *correct]).double()[:, None], network.sources
    _descend(head, [*claims, *unnamed], truth, 200, lambda: (softplus(head.weights) ** 2).sum() / 2)


def _measure(odds: Tensor, examples: Sequence[Graded]) -> dict[str, float]:
    correlation = spearmanr(expectation(odds)[0], [LEVELS[one.grade] for one in examples]).statistic
    loss = binary_cross_entropy_with_logits(odds.detach(), _above(examples))
    return {"log_loss": round(float(loss), 4), "spearman": round(float(torch.tensor(correlation).nan_to_num()), 4)}


def refit(
    examples: Sequence[Graded], base: EvidenceNetwork, current: EvidenceNetwork
) -> tuple[EvidenceNetwork, dict[str, float]]:
    """A new network, and its cross-validated figures beside the current one's on the same examples."""
    odds = torch.zeros(len(examples), 3, dtype=torch.float64)
    for fit, test in GroupKFold(FOLDS).split(examples, groups=[one.group for one in examples]):
        network = fit_grades([examples[at] for at in fit], base, 150)
        odds[test] = network.studies(build([examples[at].evidence for at in test])).detach()
    before = _measure(current.studies(build([one.evidence for one in examples])), examples)
    figures = _measure(odds, examples) | {f"{name}_before": value for name, value in before.items()}
    return fit_grades(examples, base, 150), figures
