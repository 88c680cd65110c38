"""One of a network's estimates in full: its effect, the studies behind it, and how far it can be trusted."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.verdict import EffectConclusion, PooledEffect
from edgeproof.core.synthesis.directions import Bounds
from edgeproof.core.synthesis.network.certainty import Domain, rate
from edgeproof.core.synthesis.network.contributions import shares_of
from edgeproof.core.synthesis.network.model import sums
from edgeproof.core.synthesis.network.part import Part
from edgeproof.core.synthesis.network.splitting import Evidence, Split, split_of
from edgeproof.core.synthesis.reading_off import conclusion_of


class Contribution(NamedTuple):
    study: str
    source: str
    name: str
    share: float


class Flow(NamedTuple):
    """What one direct comparison, by its place in the part's links, does for an estimate."""

    link: int
    share: float
    flow: float


@dataclass(frozen=True)
class Estimate:
    treatment: str
    comparator: str
    effect: PooledEffect
    """Its `studies` and `participants` are those that contribute."""
    z: float
    conclusion: EffectConclusion
    split: Split
    contributions: tuple[Contribution, ...]
    """The largest first."""
    flows: tuple[Flow, ...]
    confirmed: float
    """The share of the contributions that no model had to read."""
    domains: tuple[Domain, ...]

    @property
    def evidence(self) -> Evidence:
        return self.split.evidence


def estimate_of(part: Part, treatment: str, comparator: str) -> Estimate:
    """Return the network's estimate of one treatment against another."""
    if treatment == comparator:
        raise InputError(f"{treatment} cannot be compared with itself. Name another treatment.")
    shares, split = shares_of(part, treatment, comparator), split_of(part, treatment, comparator)
    by_trial = sums(part.results.trial, shares.results, len(part.trials))
    behind = np.argsort(-by_trial.round(12), kind="stable")[: np.count_nonzero(by_trial)].tolist()
    names, sizes = part.trial_names, [part.trial_sizes[at] for at in behind]
    effect = replace(split.network, studies=len(behind), participants=sum(sizes) if all(sizes) else None)
    used, estimate = np.flatnonzero(shares.links), part.contrast(treatment, comparator)
    low, high = estimate.interval
    return Estimate(
        treatment,
        comparator,
        effect,
        estimate.z,
        conclusion_of(Bounds(estimate.z, high > part.trivial, low < -part.trivial), ()),
        split,
        tuple(
            Contribution._make((*names[at], share)) for at, share in zip(behind, by_trial[behind].tolist(), strict=True)
        ),
        tuple(map(Flow, used.tolist(), shares.links[used].tolist(), shares.flows[used].tolist())),
        round(float(shares.results @ part.results.confirmed), 6),
        rate(part, split, shares),
    )


def against(part: Part, reference: str | None = None) -> list[Estimate]:
    """Return the estimate of every other treatment against one, which is the part's own reference unless given."""
    reference = reference or part.reference
    return [estimate_of(part, name, reference) for name in sorted(part.treatments) if name != reference]
