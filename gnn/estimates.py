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

import numpy as np

from edgeproof.core.domain.score import CUT_POINTS, End
from edgeproof.core.synthesis.network.evidence import EvidenceGraph
from edgeproof.gnn.features import CONTRIBUTES, IS_IN, Amounts, Body, Graph, body_of, links, table
from edgeproof.gnn.runtime import run

INDIRECT = CUT_POINTS["low"] / 2
"""Half a grade. GRADE takes one off indirect evidence, or none, as the trials differ or not, which we cannot tell."""


def graph_of_network(
    direct: Sequence[Body], arms: Sequence[Sequence[int]], flows: Sequence[Sequence[tuple[int, float, float]]]
) -> Graph:
    """Return the graph of some comparisons, each with its first studies' numbers of arms, and of some estimates."""
    # A trial of k arms is in k - 1 comparisons for each arm, and its people must count once.
    counts = [(*own, *[2] * (len(body.studies) - len(own))) for own, body in zip(arms, direct, strict=True)]
    i2s = [body.effect.i2 if body.effect else None for body in direct]
    faults = [(b.small_study_effects, b.lowered, i2 or 0, i2 is not None) for b, i2 in zip(direct, i2s, strict=True)]
    sources, share, flow = table([edge for own in flows for edge in own], 3).T
    return {
        "study": table([study for body in direct for study in body.studies], len(Amounts._fields)),
        IS_IN: links([len(body.studies) for body in direct]),
        "once": np.array([2 / count for own in counts for count in own]),
        "comparison": table(faults, 4),
        CONTRIBUTES: np.stack([sources.astype(np.int64), links(list(map(len, flows)))[1]]),
        "share": share,
        "flow": flow,
        "estimate": np.zeros(len(flows)),
    }


def allowing_for_indirectness(whole: float, direct: float) -> float:
    """Return an estimate's score, lowered for indirect evidence but never below what its direct trials earn alone.

    It rises with both scores. Lowering by the indirect share would not: a good study would then cost certainty.
    """
    return round(max(whole - INDIRECT, min(whole, direct)), 8)


def bodies_of(graph: EvidenceGraph, ends: Sequence[tuple[End, ...]] = ()) -> tuple[list[Body], list[Body | None]]:
    """Return the body of evidence behind each estimate, and that of its direct trials alone."""
    direct = [body_of(one.synthesis) for one in graph.comparisons]
    data = graph_of_network(direct, [one.arms for one in graph.comparisons], [one.flows for one in graph.estimates])
    spread = run("spreading", data).tolist()
    bodies, alone = [], []
    for at, one in enumerate(graph.estimates):
        *amounts, small_studies, lowered, i2, with_i2 = spread[at]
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
                studies=(Amounts(*(round(amount, 10) for amount in amounts)),),
                effect=effect,
                z=z,
                small_study_effects=small_studies,
                ends=own,
                confirmed=one.confirmed,
                lowered=lowered + one.incoherence,
            )
        )
    return bodies, alone
