"""Messages pass from studies and entities to their claim, where they meet the pooled effect.

    sums  = Σ over the claim's studies of their people, trials and weight by risk of bias
    claim = g(log sums, the pooled effect's precision; the trials' mean size, the effect's size and measure)
            + the kind of study's start + BIAS · the shares of weight - DISAGREEMENT · the opposing share
    P(grade > k) = sigmoid(claim - cut_k)

Where the sources are not studies, messages pass from attestations to sources to claims:

    P(correct) = sigmoid(h(log(1 + sources), by reader) + what its entities' names suggest - DISAGREEMENT · ...)

`h`, and `g` before the semicolon, have positive weights only. So more of the same evidence never lowers a score.

Scoring runs an export of these modules. After changing one, run `python -m edgeproof.gnn.export`.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus
from torch_geometric.nn import SimpleConv

from edgeproof.core.domain.score import EMBEDDING
from edgeproof.gnn.features import (
    ATTESTS,
    CONTEXT,
    CONTRIBUTES,
    DISAGREEMENT,
    IS_IN,
    NAME_FEATURES,
    NAMES,
    PRECISION,
    READERS,
    READS,
    Amounts,
    Graph,
)
from edgeproof.gnn.first_format import INPUTS

BIAS = (0.6, -0.2, -0.9)
"""For a low risk, some concerns and a high risk, in log-odds. Unknown is 0: as in the average graded review."""
HIDDEN, FIRST_HIDDEN = 48, 32
Tensors = dict[str, Tensor]
_SUM = SimpleConv("sum")


def tensors(graph: Graph) -> Tensors:
    return {name: torch.from_numpy(array) for name, array in graph.items()}


def _send(x: Tensor, data: Tensors, edges: str, weights: Tensor | None = None) -> Tensor:
    """[sources, n] to [targets, n], by a weight for each edge if there are any."""
    targets = data[edges.rpartition("__")[2]]
    sent: Tensor = _SUM((x, None), data[edges], weights, size=(x.size(0), targets.size(0)))
    return sent


def ordered_cuts(cuts: Tensor) -> Tensor:
    return torch.cat([cuts[:1], softplus(cuts[1:])]).cumsum(0)


class Grading(nn.Module):
    knots: Tensor
    """[3]: the expected levels at which the grade changes, such that grades spread as in the training data."""

    def __init__(self) -> None:
        super().__init__()
        self.rising = nn.Parameter(torch.randn(2 + len(PRECISION), HIDDEN) - 2)
        self.free = nn.Parameter(torch.randn(2 + len(CONTEXT), HIDDEN) * 0.2)
        self.offset = nn.Parameter(torch.randn(HIDDEN))
        self.outer = nn.Parameter(torch.randn(HIDDEN) * 0.1 - 2.5)
        self.cuts = nn.Parameter(torch.tensor([-1.0, 1.5, 1.5]))
        self.place = nn.Parameter(torch.zeros(EMBEDDING, 1))
        self.register_buffer("knots", torch.tensor([0.25, 0.5, 0.75]))

    def forward(self, data: Tensors) -> Tensor:
        """[claims, 3]: the log-odds of a grade above very low, above low and above moderate."""
        summed = _send(data["study"], data, ATTESTS)
        people, trials, weight, unsized, *biases, opposed = (summed[:, at] for at in range(len(Amounts._fields)))
        people, trials, weight = people.clamp(min=1).log(), trials.clamp(min=1).log(), weight.clamp(min=1e-9)
        precision, context = torch.split(data["claim"], [len(PRECISION), len(CONTEXT)], dim=1)
        sums = torch.stack([(people - 6) / 1.5, trials - 1], dim=1)
        hidden = torch.cat([sums, precision], dim=1) @ softplus(self.rising) + self.offset
        hidden = (
            hidden
            + torch.cat([torch.stack([unsized / weight, people - trials - 5], dim=1), context], dim=1) @ self.free
        )
        stated = sum(prior * share for prior, share in zip(BIAS, biases, strict=True)) / weight
        stated = stated + data["start"] - DISAGREEMENT * opposed / (weight + opposed)
        claim: Tensor = (torch.tanh(hidden) @ softplus(self.outer) + stated)[:, None]
        places = _send(data["entity"][:, NAME_FEATURES:], data, NAMES)
        return claim + places @ self.place - ordered_cuts(self.cuts)


class FirstGrading(nn.Module):
    """The grading of the first format, whose weights users may have trained. It is no longer trained."""

    def __init__(self) -> None:
        super().__init__()
        self.inner = nn.Parameter(torch.zeros(INPUTS, FIRST_HIDDEN))
        self.offset = nn.Parameter(torch.zeros(FIRST_HIDDEN))
        self.outer = nn.Parameter(torch.zeros(FIRST_HIDDEN))
        self.cuts = nn.Parameter(torch.zeros(3))
        self.place = nn.Parameter(torch.zeros(EMBEDDING, 1))

    def forward(self, data: Tensors) -> Tensor:
        hidden = torch.tanh(data["claim"] @ softplus(self.inner) + self.offset)
        stated = data["stated"] + data["places"] @ self.place
        return (hidden @ softplus(self.outer))[:, None] + stated - ordered_cuts(self.cuts)


class Sourcing(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.full((2 * len(READERS) + 3, 1), -1.5))
        self.names = nn.Parameter(torch.zeros(NAME_FEATURES, 1))
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, data: Tensors) -> Tensor:
        """[claims, 1]: the log-odds that the claim is correct."""
        read = _send(data["attestation"], data, READS)
        counts = _send(torch.cat([read, read.amax(dim=1, keepdim=True)], dim=1), data, ATTESTS)
        inputs = torch.cat([counts.log1p(), counts[:, :-1].clamp(max=1)], dim=1)
        # Only text miners were seen to be misled by names, so one more of them casts no doubt on another source.
        mined = counts[:, len(READERS), None] == 0
        names = _send(data["entity"][:, :NAME_FEATURES], data, NAMES) @ self.names
        return inputs @ softplus(self.weights) + names * mined + self.bias - DISAGREEMENT * data["claim"]


class EvidenceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.studies, self.sources = Grading(), Sourcing()
        self.double()


class Spreading(nn.Module):
    """From studies to their comparisons, and from those to a network's estimates. `estimates` has the formulas."""

    def forward(self, data: Tensors) -> Tensor:
        """[estimates, a study's amounts and then a comparison's faults]."""
        sizes = _send(data["study"][:, :2], data, IS_IN, data["once"])
        weights = _send(data["study"][:, 2:], data, IS_IN)
        shared = torch.cat([weights / weights[:, :1], data["comparison"]], dim=1)
        sizes = 1 / _send(1 / sizes, data, CONTRIBUTES, data["flow"] ** 2)
        return torch.cat([sizes, _send(shared, data, CONTRIBUTES, data["share"])], dim=1)
