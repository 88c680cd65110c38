"""Messages pass from studies to bodies of evidence, and from bodies to claims.

    body  = g(log(1 + Σ quantities of its studies), least I²) + its design's start
    claim = max over its bodies - DISAGREEMENT · the opposing share of the evidence
    P(grade > k) = sigmoid(claim - cut_k)

`g` has positive weights only, so more evidence never lowers a score.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
from torch_geometric.data import HeteroData
from torch_geometric.nn import SimpleConv

from edgeproof.gnn.features import GRADES, POOLS, QUANTITIES

DISAGREEMENT = 3.0
HIDDEN = 24


class EvidenceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.add, self.least, self.best = SimpleConv("sum"), SimpleConv("min"), SimpleConv("max")
        self.inner = nn.Parameter(torch.randn(len(QUANTITIES) + 1, HIDDEN) - 1)
        self.offset = nn.Parameter(torch.randn(HIDDEN))
        self.outer = nn.Parameter(torch.randn(HIDDEN) * 0.1 - 2)
        self.cuts = nn.Parameter(torch.tensor([-1.0, 1.5, 1.5]))
        self.double()

    def forward(self, data: HeteroData) -> Tensor:
        """[claims, 3]: the log-odds of a grade above very low, above low and above moderate."""
        studies, bodies, claims = (data[kind].num_nodes for kind in ("study", "body", "claim"))
        pools, size = data[POOLS].edge_index, (studies, bodies)
        amounts = self.add((data["study"].x, None), pools, size=size).log1p()
        inconsistency = self.least((data["study"].i2, None), pools, size=size)
        inputs = torch.cat([amounts / 2 - 1.5, -inconsistency], dim=1)
        body = torch.tanh(inputs @ softplus(self.inner) + self.offset) @ softplus(self.outer)
        body = (body + data["body"].start)[:, None]
        claim: Tensor = self.best((body, None), data[GRADES].edge_index, size=(bodies, claims))
        cuts = torch.cat([self.cuts[:1], softplus(self.cuts[1:])]).cumsum(0)
        opposed: Tensor = data["claim"].opposed
        return claim - DISAGREEMENT * opposed[:, None] - cuts

    def score(self, data: HeteroData) -> Tensor:
        """[claims]: the expected grade, from 0 for very low to 1 for high."""
        with torch.no_grad():
            return self.forward(data).sigmoid().mean(dim=1)
