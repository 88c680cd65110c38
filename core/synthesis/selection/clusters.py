"""How much less a trial shows when it randomised clinics or villages, and not people (Cochrane Handbook, 23.1.4)."""

from edgeproof.core.domain.study import StudyFacts

ASSUMED_ICC = 0.05
"""The Handbook says that correlations within clusters are typically below this."""
ASSUMED_CLUSTERS = 20
"""A guess on the cautious side: however many people such a trial has, it counts for at most 400."""
ASSUMING = "assuming"


def design_effect(facts: StudyFacts) -> float:
    """Return the factor by which the trial's variance exceeds what its arms suggest: 1 + (cluster size - 1) · ICC."""
    if not facts.cluster:
        return 1.0
    if facts.design_effect:
        return facts.design_effect
    size = facts.cluster_size or (facts.size or 0) / ASSUMED_CLUSTERS
    return 1 + max(size - 1, 0) * (ASSUMED_ICC if facts.icc is None else facts.icc)


def assumptions(facts: StudyFacts) -> str:
    """Say what the design effect had to assume, if anything."""
    assumed = [f"{ASSUMED_CLUSTERS} clusters"] * (not facts.cluster_size)
    assumed += [f"an ICC of {ASSUMED_ICC}"] * (facts.icc is None)
    return f"{ASSUMING} {' and '.join(assumed)}" if assumed and not facts.design_effect else ""
