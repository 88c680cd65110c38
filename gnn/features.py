"""The evidence behind some claims as one graph. Training and serving both build it here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch_geometric.data import HeteroData

from edgeproof.core.study import StudyFacts

DESIGN_PRIOR = {
    "meta_analysis": 0.0,
    "rct": 0.0,
    "observational": -2.0,
    "unknown": -2.5,
    "review": -3.0,
    "case_report": -3.5,
    "animal": -4.0,
    "in_vitro": -4.5,
}
"""Where each design starts, in log-odds. This is GRADE's rule, stated and not learned: the
training data holds only pooled trials."""
BIAS_PRIOR = {"low": 0.0, "some_concerns": -0.4, None: -0.4, "high": -1.2}
QUANTITIES = ("participants", "studies", "ratio_information", "smd_information", "signal")

POOLS = ("study", "pooled_in", "body")
GRADES = ("body", "grades", "claim")


@dataclass(frozen=True)
class Evidence:
    """The independent studies behind one claim."""

    agreeing: tuple[StudyFacts, ...]
    opposing: tuple[StudyFacts, ...] = ()


def start(facts: StudyFacts) -> float:
    return DESIGN_PRIOR[facts.design or "unknown"] + BIAS_PRIOR[facts.risk_of_bias] - BIAS_PRIOR[None]


def quantities(facts: StudyFacts) -> list[float]:
    """Amounts that add up over studies. What a study does not report counts as none."""
    information = signal = 0.0
    low, high = facts.ci_low, facts.ci_high
    if low is not None and high is not None and facts.measure:
        if facts.is_ratio:  # A bound printed as 0 was rounded.
            low, high = math.log(max(low, 0.004)), math.log(max(high, 0.005))
        if high > low:
            error = max((high - low) / 3.92, 1e-6)
            information = min(error**-2 if error < 1e6 else 0.0, 1e4)
            signal = min(abs(high + low) / 2 / error, 20.0) ** 2 if math.isfinite(error) else 0.0
    is_smd = (facts.measure or "").upper() == "SMD"
    return [facts.participants or 0, facts.studies or 1, information * facts.is_ratio, information * is_smd, signal]


def build(claims: Sequence[Evidence]) -> HeteroData:
    """A body is the studies of a claim that start at or above one level.

    A claim has a body for each level among its studies and is graded on the best, so adding a weak
    study cannot drag down what strong ones have shown.
    """
    studies: list[StudyFacts] = []
    pooled: list[tuple[int, int]] = []
    graded: list[tuple[int, int]] = []
    starts: list[float] = []
    opposed: list[float] = []
    for claim, evidence in enumerate(claims):
        first = len(studies)
        studies += sorted(evidence.agreeing, key=lambda facts: (start(facts), quantities(facts)))
        for level in sorted({start(facts) for facts in evidence.agreeing}):
            members = [at for at in range(first, len(studies)) if start(studies[at]) >= level]
            pooled += [(at, len(starts)) for at in members]
            graded.append((len(starts), claim))
            starts.append(level)
        against, behind = (math.fsum(map(_weight, s)) for s in (evidence.opposing, evidence.agreeing))
        opposed.append(against / (against + behind))
    data = HeteroData()
    data["study"].x = torch.tensor([quantities(facts) for facts in studies], dtype=torch.float64)
    data["study"].i2 = torch.tensor([[(facts.i2 or 0) / 100] for facts in studies], dtype=torch.float64)
    data["body"].start = torch.tensor(starts, dtype=torch.float64)
    data["body"].num_nodes = len(starts)
    data["claim"].opposed = torch.tensor(opposed, dtype=torch.float64)
    data["claim"].num_nodes = len(claims)
    data[POOLS].edge_index = torch.tensor(pooled).T
    data[GRADES].edge_index = torch.tensor(graded).T
    return data


def _weight(facts: StudyFacts) -> float:
    return math.exp(start(facts)) * math.sqrt(10 + (facts.participants or 0))
