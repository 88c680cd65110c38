"""How much each direct comparison, and each study, contributes to one of a network's estimates.

The estimate's row of the hat matrix is a unit of flow from one treatment to the other. Each path's flow is divided
equally between its comparisons (Papakonstantinou and others, 2018). The paths' flows are those of a random walk
(Davies and others, 2022), as in netmeta's `netcontrib(method = "randomwalk")`. They are summed by their length and
never listed, since a large network has too many.
"""

from typing import NamedTuple

import numpy as np

from edgeproof.core.synthesis.network.model import Indices, sums
from edgeproof.core.synthesis.network.part import Part
from edgeproof.core.synthesis.pooling.pools import Floats

NO_FLOW = 1e-10
"""Anything smaller is rounding error."""


class Shares(NamedTuple):
    flows: Floats
    """[links]: how much of the unit passes through each."""
    links: Floats
    """[links]: their contributions, which add up to 1."""
    results: Floats
    """[pairs of arms]: each link's contribution, divided between its trials by their weights."""


def _walk(start: int, tails: Indices, heads: Indices, probabilities: Floats, size: int) -> Floats:
    """[treatments, steps]: the probability of all the paths of each length from a treatment."""
    steps = [np.zeros(size)]
    steps[0][start] = 1.0
    while len(steps) < size and (reached := sums(heads, steps[-1][tails] * probabilities, size)).sum() > NO_FLOW**2:
        steps.append(reached)
    return np.column_stack(steps)


def shares_of(part: Part, treatment: str, comparator: str) -> Shares:
    """Return the flows and the contributions behind the estimate of one treatment against another."""
    start, end, size = part.places[treatment], part.places[comparator], len(part.treatments)
    (a, b), weights = part.ends, sums(part.results.link, part.fit.weights, len(part.links))
    potentials = part.fit.covariance[start] - part.fit.covariance[end]
    signed = weights * (potentials[a] - potentials[b])
    flows = np.where(abs(signed) > NO_FLOW, abs(signed), 0.0)
    used = np.flatnonzero(flows)
    tails, heads = np.where(signed > 0, a, b)[used], np.where(signed > 0, b, a)[used]
    probabilities = flows[used] / sums(tails, flows[used], size)[tails]
    before, after = _walk(start, tails, heads, probabilities, size), _walk(end, heads, tails, probabilities, size)
    lengths = np.add.outer(np.arange(before.shape[1]), np.arange(after.shape[1])) + 1
    links = np.zeros(len(flows))
    links[used] = probabilities * ((before @ (1 / lengths))[tails] * after[heads]).sum(axis=1)
    links /= links.sum()
    return Shares(flows, links, (links / weights)[part.results.link] * part.fit.weights)
