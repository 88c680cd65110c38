"""How a protocol's conclusions have changed, and what changed them."""

from edgeproof.client import models
from edgeproof.graph.claims import verdicts
from edgeproof.graph.records.claims import Assessment
from edgeproof.services.protocols import saving
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.causes import FIRST


def _effect(one: Assessment) -> models.Effect | None:
    if one.effect_measure is None or one.effect_estimate is None:
        return None
    return models.Effect(
        measure=one.effect_measure,
        estimate=one.effect_estimate,
        ci_low=one.effect_ci_low,
        ci_high=one.effect_ci_high,
        unit=one.effect_unit,
        studies=one.evidence_studies,
    )


def listed(project: Project, name: str) -> list[models.ConclusionChange]:
    """Return each time that an outcome came to have another conclusion, under any version, the newest first."""
    versions = [one.protocol for one in saving.history(project, name)]
    claims = {(outcome.key, one.claim(outcome).id) for one in versions for outcome in one.outcomes}
    found = []
    for outcome in versions[-1].outcomes:
        past = (one for key, id_ in claims if key == outcome.key for one in verdicts.history(project.graph, id_))
        before: Assessment | None = None
        for one in sorted(past, key=lambda one: one.at):
            if before and before.effect_conclusion != one.assessment.effect_conclusion:
                found.append(
                    models.ConclusionChange(
                        outcome=versions[-1].label(outcome),
                        at=one.at,
                        previous=before.effect_conclusion,
                        effect_conclusion=one.assessment.effect_conclusion,
                        previous_effect=_effect(before),
                        effect=_effect(one.assessment),
                        cause="The protocol was changed." if one.cause == FIRST else one.cause,
                        job=one.job,
                    )
                )
            before = one.assessment
    return sorted(found, key=lambda one: one.at, reverse=True)
