"""Watching a graph with no processes, one step at a time."""

from edgeproof.client import models
from edgeproof.core.domain.score import Score
from edgeproof.graph.claims import lookup
from edgeproof.graph.queue import work
from edgeproof.graph.watch import registry
from edgeproof.services.validate.publishing import Outcome, publish
from edgeproof.services.watch import edge_claims, graph_text, registration


def watch(project, *types, **options):
    """Starts watching, and takes up the text and the edges."""
    for one in registration.asked(project, models.WatchOptions(types=list(types), **options)):
        registry.save(project.graph, one)
    sweep(project)


def sweep(project):
    """Takes up what has changed, and returns how many edges that was."""
    changed = 0
    for record in registry.every(project.graph).values():
        if (one := record.watch).documents:
            graph_text.keep_in_step(project, one.documents)
        edge_claims.read_again(project, record)
        stale = edge_claims.edges_of(project, one, project.schema()).sweep(False).stale
        changed += len(edge_claims.take_up(project, one, stale, "bulk"))
    return changed


def claims(project):
    return lookup.page(project.graph, lookup.ClaimFilter(), "", 1000)


def give_verdicts(project, verdict_of):
    """Publishes `verdict_of(claim)` on each claim that is due, and copies it to the edges."""
    lease = work.lease(project.graph, "bulk", 500, 600)
    score = Score(0.5, "sources", 1, "ranker")
    publish(project.graph, lease.token, [Outcome(one, verdict_of(one.claim), score, "all") for one in lease.items])
    edge_claims.copy_claims(project, lease.ids)
