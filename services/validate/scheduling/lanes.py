"""Taking the model worker's lanes. Each has a thread of its own, so a write never waits for other work to end."""

import threading
from concurrent.futures import ThreadPoolExecutor

from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.graph.records.work import MODEL_LANES, Lane
from edgeproof.services.runtime.leases import run_leased
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.validation import Validator

BATCH_SIZES = {"live": 8, "soon": 50}
BEHIND_LIVE = MODEL_LANES[1:]
"""The lanes that each need a thread which calls `serve`."""


class ModelLanes:
    def __init__(self, project: Project, model: GroundingModel) -> None:
        self._project, self._validator = project, Validator(project, model)
        self._woken = {lane: threading.Event() for lane in BEHIND_LIVE}
        self._batches = {"soon": ThreadPoolExecutor(1), "bulk": ThreadPoolExecutor(2)}

    def step(self, lane: Lane) -> bool:
        """Answer a lane's message: do a live batch, or wake another lane's thread. Return whether a batch was done."""
        if lane == "live":
            return self._urgent_batch(lane)
        self._woken[lane].set()
        return False

    def serve(self, lane: Lane) -> None:
        """Wait until a lane is woken, and do its batches until none is due."""
        self._woken[lane].wait()
        self._woken[lane].clear()
        while not self._validator.is_stopping and (
            self._bulk_batch() if lane == "bulk" else self._batches[lane].submit(self._urgent_batch, lane).result()
        ):
            pass

    def close(self) -> None:
        """Publish what is judged, and put the rest back."""
        self._validator.is_stopping = True
        for batches in self._batches.values():
            batches.shutdown()

    def _urgent_batch(self, lane: Lane) -> bool:
        project, validator = self._project, self._validator
        with validator.precedence.turn(lane):
            return not project.paused() and run_leased(
                project, lane, BATCH_SIZES[lane], lambda _, lease: validator.validate(lease)
            )

    def _bulk_batch(self) -> bool:
        """Return when a batch is nearly judged, so that the next is fetched and judged while this one is published."""
        project, validator, nearly_judged = self._project, self._validator, threading.Event()

        def run() -> bool:
            validator.precedence.patience("bulk")()
            return not project.paused() and run_leased(
                project, "bulk", validator.batch_size, lambda _, lease: validator.validate(lease, nearly_judged.set)
            )

        batch = self._batches["bulk"].submit(run)
        batch.add_done_callback(lambda _: nearly_judged.set())
        nearly_judged.wait()
        return not batch.done() or batch.result()
