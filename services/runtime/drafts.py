"""An unfinished verdict, as it is handed between the model worker and the worker that calls outside services."""

from pydantic import BaseModel

from edgeproof.core.domain.verdict import Verdict
from edgeproof.graph.claims.inputs import Inputs
from edgeproof.graph.queue import life
from edgeproof.graph.queue.life import Step
from edgeproof.graph.records.work import Lane, Move, QueuedClaim


class Draft(BaseModel):
    step: Step
    """What is to be done next."""
    lane: Lane
    """The model worker's lane that the work came from."""
    verdict: Verdict | None = None
    read: Inputs | None = None
    """What the local judge read for it."""

    def move(self, item: QueuedClaim) -> Move:
        """Return the move that hands the work, with this draft, to the worker that does its step."""
        return life.handed_on(item, self.step, self.model_dump_json(), self.lane)


def draft_of(item: QueuedClaim) -> Draft | None:
    """Return the draft that leased work carries, if any."""
    return Draft.model_validate_json(item.drafts) if item.drafts else None
