"""The outcomes to suggest to someone who searches or ranks."""

from functools import partial

from edgeproof.graph.claims import lookup
from edgeproof.services.runtime import scans
from edgeproof.services.runtime.project import Project

MOST_OUTCOMES = 20_000


def commonest_outcomes(project: Project, limit: int) -> list[str]:
    """Return the objects that the most claims have. In a large project, they may be those of a while ago."""
    most = MOST_OUTCOMES if scans.is_large(project) else limit
    return scans.recent(project, "outcomes", partial(lookup.outcomes, project.graph, most))[:limit]
