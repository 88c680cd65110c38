"""The numbered events that tell of changed verdicts."""

from edgeproof.client import models
from edgeproof.graph.claims import verdicts
from edgeproof.services.runtime.project import Project

PAGE = 200


def latest(project: Project) -> int:
    """Return the number of the latest event, or 0."""
    return verdicts.last_event(project.graph)


def since(project: Project, after: int) -> list[models.Event]:
    """Return the next page of events that are numbered above `after`."""
    return [
        models.Event(
            event=change.event,
            at=change.at,
            claim_id=change.claim_id,
            subject=change.subject,
            predicate=change.predicate,
            object=change.object,
            previous=change.previous,
            verdict=change.assessment.verdict,
            verdict_probability=change.assessment.verdict_probability,
            verdict_reason=change.assessment.verdict_reason,
            evidence_score=change.assessment.evidence_score,
            cause=change.cause,
            protocol=change.protocol,
            effect_conclusion=change.assessment.effect_conclusion,
            previous_conclusion=change.previous_conclusion,
        )
        for change in verdicts.events(project.graph, after, PAGE)
    ]
