"""A leased batch's way through the model worker: load, gather, judge, hand on, publish."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.domain.schema import Schema
from edgeproof.core.inference.runtime import cores, pause, pausing_with
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.graph import decisions
from edgeproof.graph.claims import inputs, verdicts, writes
from edgeproof.graph.claims.inputs import Inputs
from edgeproof.graph.queue import life, work
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import MODEL_LANES, Lane, Move
from edgeproof.services.runtime.drafts import Draft
from edgeproof.services.runtime.leases import give_back
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import judging, publishing, readings
from edgeproof.services.validate.gathering import DueClaim, Gathered, gather, load_due
from edgeproof.services.validate.isolation import isolating
from edgeproof.services.validate.scheduling.precedence import Precedence

BATCH_SECONDS = 4.0
"""What judging a bulk batch should take. Each batch costs the same few statements, so shorter ones cost more."""
LIVE_SECONDS = 1.0
"""After this, the verdicts of a batch in the lane live or soon are published, and the rest of it is put back."""
SMALLEST_BATCH, LARGEST_BATCH = 4, 500
"""The bounds of a bulk batch. When a worker dies, its claims are tried again one by one, so it must not hold many."""
FETCH_AHEAD = 0.75
"""The share of a batch that has been started when the next may be fetched, so that the cores do not wait for it."""


@dataclass(frozen=True)
class _Slow:
    """A live claim that would keep other writes waiting."""


Attempt = Draft | Inputs | _Slow | Exception | None
"""A claim's next step, the inputs of a verdict that stands, the error that it raised, or None if it was not started."""


class Validator:
    """Judges batches of any lane, at the same time if need be. One of a less urgent lane pauses meanwhile."""

    def __init__(self, project: Project, model: GroundingModel) -> None:
        self._project, self._model = project, model
        self._pools = {lane: ThreadPoolExecutor(cores()) for lane in MODEL_LANES}
        self._batch_seconds = min(BATCH_SECONDS, project.settings.work_seconds / 5)
        self.precedence = Precedence(self._batch_seconds)
        self.batch_size = 8
        self.is_stopping = False
        """Once it is set, claims that have not been started are put back."""

    def validate(self, lease: work.Lease, nearly_judged: Callable[[], None] = lambda: None) -> None:
        """Judge leased claims and checks, then publish their verdicts or hand them on.

        Those not started in time are put back. `nearly_judged` is called once, when another batch may be fetched.
        """
        project, schema = self._project, self._project.schema()
        with pausing_with(self.precedence.patience(lease.lane)):
            batch = load_due(project, lease.to_judge, schema)
            reviews = decisions.reviews(project.graph, lease.ids)
            methods = {due.item.id: judging.method_for(project, due, due.item.id in reviews) for due in batch}
            results: dict[str, Attempt] = dict(judging.without_judging(project, batch, methods, lease.lane))
            unjudged = [due for due in batch if due.item.id not in results]
            started, gathered = time.monotonic(), isolating(lambda some: gather(project, some, schema), unjudged)
            judged = self._judge(gathered, methods, lease.lane, schema, nearly_judged)
            results |= {due.item.id: result for due, result in zip(unjudged, judged, strict=True)}
            if lease.lane == "bulk":
                self._resize(sum(result is not None for result in results.values()), time.monotonic() - started)
            finished = self._hand_on(lease, [(due, results[due.item.id]) for due in batch])
            pause()
            publishing.score_and_publish(project, lease, finished, reviews)
            claims = (one for one in gathered if isinstance(one, Gathered) and isinstance(one.due.item, ClaimRecord))
            readings.recheck_if_read(project.graph, {c.due.item.id: judging.unread_studies(c, schema) for c in claims})

    def _resize(self, done: int, seconds: float) -> None:
        fitting = min(4 * done, int(done * self._batch_seconds / max(seconds, 0.001)))
        self.batch_size = max(SMALLEST_BATCH, min(LARGEST_BATCH, fitting))

    def _judge(
        self,
        gathered: Sequence[Gathered | Exception | None],
        methods: Mapping[str, str],
        lane: Lane,
        schema: Schema,
        nearly_judged: Callable[[], None],
    ) -> list[Attempt]:
        """Return what the local judge makes of each claim, for as many as there is time for."""
        project = self._project
        judge = judging.Judge(project, self._model, schema, project.calibrations(), lane)
        # `revalidate` is how a person has everything worked out afresh, and it comes as bulk work.
        items = (one.due.item for one in gathered if isinstance(one, Gathered))
        claims = (item for item in items if isinstance(item, ClaimRecord))
        answers = inputs.answers(project.graph, [one for one in claims if one.recheck or lane != "bulk"])
        # A bulk batch is sized to take BATCH_SECONDS, so it is cut short only when it takes far longer.
        deadline = time.monotonic() + (2 * self._batch_seconds if lane == "bulk" else LIVE_SECONDS)

        def attempt(at: int, stored: Gathered | Exception | None) -> Attempt:
            if at == int(FETCH_AHEAD * len(gathered)):
                nearly_judged()
            if not isinstance(stored, Gathered):
                return stored
            if self.is_stopping or (at and time.monotonic() > deadline):
                return None
            if lane == "live" and judging.is_slow(stored, schema):
                return _Slow()
            try:
                with pausing_with(self.precedence.patience(lane)):
                    pause()
                    return judge.next_step(stored, methods[stored.due.item.id], answers.get(stored.due.item.id))
            except UnavailableError:
                raise
            except Exception as error:
                return error

        if not gathered:
            nearly_judged()
        return list(self._pools[lane].map(attempt, range(len(gathered)), gathered))

    def _hand_on(self, lease: work.Lease, results: Sequence[tuple[DueClaim, Attempt]]) -> list[tuple[DueClaim, Draft]]:
        """Move the work that has no new verdict to where it goes next, and return the work that has one."""
        project, finished = self._project, []
        moves: list[Move] = []
        for due, result in results:
            if result is None or isinstance(result, _Slow):
                moves.append(life.not_started(due.item, "soon" if result else None))
            elif isinstance(result, Exception):
                give_back(project, replace(lease, items=[due.item]), result)
            elif isinstance(result, Draft) and result.step in ("score", "rescore") and result.verdict:
                finished.append((due, result))
            elif isinstance(result, Draft):
                moves.append(result.move(due.item))
        work.finish(project.graph, lease.token, moves)
        if now_pending := [move.id for move in moves if "verdict_state" in move.fields]:
            project.graph.transact(lambda transaction: writes.copy_to_edges(transaction, now_pending))
        standing = [(due.item, result) for due, result in results if isinstance(result, Inputs)]
        verdicts.save_unchanged(project.graph, lease.token, standing)
        for lane in {move.lane for move in moves if move.lane} - {lease.lane}:
            project.wake(lane)
        return finished
