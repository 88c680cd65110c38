"""All that a written review is made from. It is what the pages and the commands show, so that they agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from edgeproof.client import models
from edgeproof.core.protocols.protocol import Outcome, Protocol
from edgeproof.core.protocols.review import Review
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.services.protocols import changes, findings, grid, saving, screening, searches
from edgeproof.services.protocols.write_up.networks import OutcomeNetwork, fitted
from edgeproof.services.read import views
from edgeproof.services.runtime.project import Project


@dataclass(frozen=True)
class OutcomeMaterial:
    outcome: Outcome
    finding: models.ProtocolFinding
    synthesis: Synthesis
    sensitivity: models.Sensitivity
    cells: Sequence[models.GridCell]


@dataclass(frozen=True)
class Appraisal:
    """What was read of one included report as a whole."""

    facts: dict[str, Any]
    bias: Sequence[models.BiasRating]
    reader: str | None


@dataclass(frozen=True)
class Material:
    review: Review
    versions: Sequence[models.SavedProtocol]
    flow: models.Flow
    screened: Sequence[models.Screened]
    outcomes: Sequence[OutcomeMaterial]
    appraisals: dict[str, Appraisal]
    """By each included document's key."""
    searches: Sequence[models.Search]
    """Those that ended well, the newest first."""
    searched: int
    """How many of the documents those found."""
    changes: Sequence[models.ConclusionChange]
    networks: Sequence[OutcomeNetwork]

    @property
    def protocol(self) -> Protocol:
        return self.review.protocol

    @property
    def cells(self) -> list[models.GridCell]:
        return [cell for one in self.outcomes for cell in one.cells]


def gathered(project: Project, name: str) -> Material:
    review, cells = saving.review_of(project, name), grid.cells(project, name)
    outcomes = [
        OutcomeMaterial(
            outcome,
            finding,
            review.synthesis(outcome, project.settings.trivial_effects),
            findings.sensitivity(project, name, finding.outcome),
            [one for one in cells if one.outcome == finding.outcome],
        )
        for outcome in review.protocol.outcomes
        for finding in findings.findings(project, name, review.protocol.label(outcome))
    ]
    readings = views.shown(project, list(review.study_of))
    return Material(
        review,
        saving.history(project, name),
        screening.flow(project, name),
        screening.listed(project, name),
        outcomes,
        {one.document_key: Appraisal(one.facts, one.bias, one.reader) for one in readings},
        [one for one in searches.listed(project, name) if one.found is not None],
        searches.documents_found(project, name),
        changes.listed(project, name),
        list(fitted(project, review)),
    )
