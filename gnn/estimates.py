"""Messages pass from studies to their direct comparisons, and from those to a network's estimates.

    comparison = Σ over its studies of their people, trials and weight by risk of bias
    shares     = Σ over the comparisons of contribution · (their shares of weight by risk of bias)
    people     = 1 / Σ over the comparisons of flow² / people, and so too for the trials

People add up along parallel paths, and a path is as weak as its smallest comparison (Thorlund and Mills, 2012). An
estimate is then graded as a claim is, by its own effect and its two treatments. No labels exist for network estimates,
so nothing here is learned, and with one comparison every step leaves that comparison as it is.
"""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch_geometric.data import HeteroData
from torch_geometric.nn import SimpleConv

from edgeproof.core.domain.score import CUT_POINTS, End
from edgeproof.core.synthesis.network.evidence import EvidenceGraph
from edgeproof.gnn.features import Amounts, Body, body_of, links, table

INDIRECT = CUT_POINTS["low"] / 2
"""Half a grade. GRADE takes one off indirect evidence, or none, as the trials differ or not, which we cannot tell."""
IS_IN = ("study", "is_in", "comparison")
CONTRIBUTES = ("comparison", "contributes_to", "estimate")
_SUM = SimpleConv("sum")


def graph_of_network(graph: EvidenceGraph, direct: Sequence[Body]) -> HeteroData:
    data = HeteroData()
    data["study"].x = table([study for body in direct for study in body.studies], len(Amounts._fields))
    data[IS_IN].edge_index = links([len(body.studies) for body in direct])
    # A trial of k arms is in k - 1 comparisons for each arm, and its people must count once.
    arms = [
        (*one.arms, *[2] * (len(body.studies) - len(one.arms)))
        for one, body in zip(graph.comparisons, direct, strict=True)
    ]
    data[IS_IN].once = torch.tensor([2 / count for own in arms for count in own], dtype=torch.float64)
    i2s = [body.effect.i2 if body.effect else None for body in direct]
    rows = [(b.small_study_effects, b.lowered, i2 or 0, i2 is not None) for b, i2 in zip(direct, i2s, strict=True)]
    data["comparison"].x = table(rows, 4)
    data["estimate"].num_nodes = len(graph.estimates)
    edges = table([flow for one in graph.estimates for flow in one.flows], 3)
    owners = links([len(one.flows) for one in graph.estimates])[1]
    data[CONTRIBUTES].edge_index = torch.stack([edges[:, 0].long(), owners])
    data[CONTRIBUTES].share, data[CONTRIBUTES].flow = edges[:, 1], edges[:, 2]
    return data


def _send(x: Tensor, weights: Tensor | None, data: HeteroData, kind: tuple[str, str, str]) -> Tensor:
    """[sources, n] to [targets, n], by a weight for each edge."""
    sent: Tensor = _SUM((x, None), data[kind].edge_index, weights, size=(len(x), data[kind[2]].num_nodes))
    return sent


def allowing_for_indirectness(whole: float, direct: float) -> float:
    """Return an estimate's score, lowered for indirect evidence but never below what its direct trials earn alone.

    It rises with both scores. Lowering by the indirect share would not: a good study would then cost certainty.
    """
    return round(max(whole - INDIRECT, min(whole, direct)), 8)


def bodies_of(graph: EvidenceGraph, ends: Sequence[tuple[End, ...]] = ()) -> tuple[list[Body], list[Body | None]]:
    """Return the body of evidence behind each estimate, and that of its direct trials alone."""
    direct = [body_of(one.synthesis) for one in graph.comparisons]
    data = graph_of_network(graph, direct)
    sizes, weights = data["study"].x.split([2, len(Amounts._fields) - 2], dim=1)
    sizes, weights = _send(sizes, data[IS_IN].once, data, IS_IN), _send(weights, None, data, IS_IN)
    edges = data[CONTRIBUTES]
    sizes = 1 / _send(1 / sizes, edges.flow**2, data, CONTRIBUTES)
    shares = _send(weights / weights[:, :1], edges.share, data, CONTRIBUTES)
    faults = _send(data["comparison"].x, edges.share, data, CONTRIBUTES).tolist()
    amounts = torch.cat([sizes, shares], dim=1).tolist()
    bodies, alone = [], []
    for at, one in enumerate(graph.estimates):
        small_studies, lowered, i2, with_i2 = faults[at]
        # A comparison of one study has no I² of its own, and takes the network's.
        mixed = None if one.effect.i2 is None else i2 + (1 - with_i2) * one.effect.i2
        effect, z = replace(one.effect, i2=mixed), one.z
        if len(direct) == 1:  # Its own pool allows for few studies and for rare events, as netmeta's does not.
            effect, z = direct[0].effect or effect, direct[0].z
        own = ends[at] if ends else ()
        alone.append(None if one.direct is None else replace(direct[one.direct], ends=own))
        bodies.append(
            replace(
                direct[0],
                studies=(Amounts(*(round(amount, 10) for amount in amounts[at])),),
                effect=effect,
                z=z,
                small_study_effects=small_studies,
                ends=own,
                confirmed=one.confirmed,
                lowered=lowered + one.incoherence,
            )
        )
    return bodies, alone
