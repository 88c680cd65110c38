"""Fitting the network to grades that people gave."""

from collections.abc import Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from edgeproof.core.score import Grade
from edgeproof.gnn.features import Evidence, build
from edgeproof.gnn.network import EvidenceNetwork

LEVELS: dict[Grade, int] = {"very_low": 0, "low": 1, "moderate": 2, "high": 3}


def train(claims: Sequence[Evidence], grades: Sequence[Grade], steps: int = 600) -> EvidenceNetwork:
    torch.manual_seed(0)
    network, data = EvidenceNetwork(), build(claims)
    above = (torch.tensor([LEVELS[grade] for grade in grades])[:, None] > torch.arange(3)).double()
    optimiser = torch.optim.Adam(network.parameters(), lr=0.05)
    for _ in range(steps):
        optimiser.zero_grad()
        binary_cross_entropy_with_logits(network(data), above).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    return network
