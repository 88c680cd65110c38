"""The graph that some of a network's estimates are scored on: studies, comparisons and treatments."""

from collections.abc import Sequence
from dataclasses import dataclass

from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.network.certainty import LEVELS
from edgeproof.core.synthesis.network.estimates import Estimate, Flow
from edgeproof.core.synthesis.network.part import Part


@dataclass(frozen=True)
class DirectEvidence:
    """One direct comparison, with its studies."""

    synthesis: Synthesis
    arms: tuple[int, ...]
    """How many arms each of its first studies has. The rest count as having two."""


@dataclass(frozen=True)
class EstimateEvidence:
    """One treatment against another, with an edge from each comparison that contributes."""

    treatments: tuple[str, str]
    effect: PooledEffect
    z: float
    flows: tuple[Flow, ...]
    confirmed: float
    direct: int | None
    """The place of the comparison of its own two treatments, if there is one."""
    incoherence: int
    """CINeMA's level of concern, from 0 to 2."""


@dataclass(frozen=True)
class EvidenceGraph:
    comparisons: tuple[DirectEvidence, ...]
    estimates: tuple[EstimateEvidence, ...]


def evidence_graph(part: Part, estimates: Sequence[Estimate]) -> EvidenceGraph:
    """Return the graph behind some of a part's estimates."""
    places = {link: at for at, link in enumerate(part.links)}
    links = (part.link(one.treatment, one.comparator) for one in estimates)
    return EvidenceGraph(
        tuple(DirectEvidence(one.synthesis, tuple(len(t.treatments) for t in one.trials)) for one in part.links),
        tuple(_evidence(one, places[link] if link else None) for one, link in zip(estimates, links, strict=True)),
    )


def _evidence(one: Estimate, direct: int | None) -> EstimateEvidence:
    rating = next(domain.rating for domain in one.domains if domain.name == "incoherence")
    level = LEVELS.index(rating) if rating in LEVELS else 0
    pair = one.treatment, one.comparator
    return EstimateEvidence(pair, one.effect, one.z, one.flows, one.confirmed, direct, level)
