"""The model worker's part: judge locally, pass on what needs a chat model, score and publish."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.inference.runtime import cores
from edgeproof.core.judges.base_rate import BaseRates
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude, negated, reviewed, verdict
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally
from edgeproof.core.judges.registry import judge_of
from edgeproof.graph import decisions, protocols
from edgeproof.graph.claims import verdicts
from edgeproof.graph.decisions import ReviewRecord
from edgeproof.graph.queue import life, work
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import Lane
from edgeproof.services.rank.evidence_scores import score
from edgeproof.services.runtime.drafts import Draft, draft_of
from edgeproof.services.runtime.leases import give_back
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import base_rates, publishing
from edgeproof.services.validate.evidence import with_readings
from edgeproof.services.validate.gathering import DueClaim, Gathered, gather, load_due
from edgeproof.services.validate.publishing import Outcome

BATCH_SECONDS = 4.0
"""What judging a bulk batch should take. The judge waits while the next is fetched, so shorter ones cost more."""
LIVE_SECONDS = 1.0
"""After this, a live batch's verdicts are published and the rest of it is put back."""
SMALLEST_BATCH, LARGEST_BATCH = 4, 500
"""The bounds of a bulk batch. When a worker dies, its claims are tried again one by one, so it must not hold many."""
T = TypeVar("T")
R = TypeVar("R")
Attempt = Draft | Exception | None
"""A claim's next step, or the error that it raised, or None if it was not started."""


class _Yielded(Exception):
    """Raised to interrupt bulk work when live work is waiting."""


def _isolating(step: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]) -> list[R | Exception | None]:
    """Run a step on all the items at once, and return each one's result, or None for any that it left at the end.

    If it raises, each half is run by itself, and so on, until only the items at fault get the error.
    """
    try:
        results = step(items) if items else []
    except (_Yielded, UnavailableError):
        raise
    except Exception as error:
        half = len(items) // 2
        return _isolating(step, items[:half]) + _isolating(step, items[half:]) if half else [error]
    return [*results, *[None] * (len(items) - len(results))]


class Validator:
    def __init__(self, project: Project, model: GroundingModel) -> None:
        self._project, self._model = project, model
        self._pool = ThreadPoolExecutor(cores())
        self._batch_seconds = min(BATCH_SECONDS, project.settings.work_seconds / 5)
        self.batch_size = 8

    def validate(
        self, lease: work.Lease, should_yield: Callable[[], bool], judged: Callable[[], None] = lambda: None
    ) -> None:
        """Judge leased claims and checks, then publish their verdicts or hand them on.

        Those not started in time, or by the time `should_yield` is true, are put back. `judged` is called when only
        scoring and publishing are left, and another batch may then be started.
        """
        project, started = self._project, time.monotonic()
        schema = project.schema()
        batch = load_due(project, lease.to_judge, schema)
        reviews = decisions.reviews(project.graph, lease.ids)
        claims = [item for item in lease.items if isinstance(item, ClaimRecord)]
        stored = verdicts.current(
            project.graph, [one for one in claims if (d := draft_of(one)) and d.step == "rescore"]
        )
        results: dict[str, Attempt] = {}
        methods: dict[str, str] = {}
        for due in batch:
            id_ = due.item.id
            # A reviewed claim's passages are still found, but no chat model is asked. Nor is one for a protocol's.
            methods[id_] = (
                "local" if id_ in reviews or protocols.stated_by(due.stated) else due.method or project.settings.method
            )
            if known := stored.get(id_):
                results[id_] = Draft(step="rescore", lane=lease.lane, verdict=known)
            elif draft := self._without_judging(due, methods[id_], lease.lane):
                results[id_] = draft
        with suppress(_Yielded):
            unjudged = [due for due in batch if due.item.id not in results]
            for due, result in self._judge(unjudged, methods, lease.lane, schema, should_yield):
                results[due.item.id] = result
        if lease.lane == "bulk":
            done = sum(result is not None for result in results.values())
            fitting = min(4 * done, int(done * self._batch_seconds / (time.monotonic() - started)))
            self.batch_size = max(SMALLEST_BATCH, min(LARGEST_BATCH, fitting))
        finished = self._hand_on(lease, [(due, results.get(due.item.id)) for due in batch])
        judged()
        self._publish(lease, finished, reviews)

    def _judge(
        self,
        batch: Sequence[DueClaim],
        methods: Mapping[str, str],
        lane: Lane,
        schema: Schema,
        should_yield: Callable[[], bool],
    ) -> Iterator[tuple[DueClaim, Attempt]]:
        """Yield what the local judge makes of each claim, for as many as there is time for."""
        project, settings, calibrations = self._project, self._project.settings, self._project.calibrations()

        def give_way() -> None:
            if should_yield():
                raise _Yielded

        model = self._model.interruptible(give_way) if lane == "bulk" else self._model
        gathered = _isolating(lambda some: gather(project, some, schema, give_way), batch)
        # A bulk batch is sized to take BATCH_SECONDS, so it is cut short only when it takes far longer.
        deadline = time.monotonic() + (2 * self._batch_seconds if lane == "bulk" else LIVE_SECONDS)

        def attempt(stored: Gathered | Exception | None) -> Attempt:
            if not isinstance(stored, Gathered):
                return stored
            if stored is not gathered[0] and (time.monotonic() > deadline or should_yield()):
                return None
            method = methods[stored.due.item.id]
            try:
                evidence = with_readings(project, stored, schema, give_way)
                findings = judge_locally(evidence, schema, model)
                local = conclude(evidence, findings, method, calibrations.get(method, Calibration()))
            except _Yielded:
                return None
            except UnavailableError:
                raise
            except Exception as error:
                return error
            escalate = settings.llm and judge_of(method).needs_chat(local, settings.escalate_below)
            return Draft(step="consult" if escalate else "score", lane=lane, verdict=local)

        yield from zip(batch, self._pool.map(attempt, gathered), strict=True)

    def _without_judging(self, due: DueClaim, method: str, lane: Lane) -> Draft | None:
        """Return the next step if the local judge is not needed for it, or else None."""
        draft = draft_of(due.item)
        if draft and draft.step == "score":
            return draft
        if due.opaque:
            reason = f"One end has only an opaque id ({due.opaque}), so there is nothing to look for."
            unknown = verdict(Evidence(due.claim), "unverified", 0.5, reason, method)
            return Draft(step="score", lane=lane, verdict=unknown)
        if not judge_of(method).reads_locally:
            return Draft(step="consult", lane=lane)
        if not draft and due.names is None and self._project.settings.sources:
            return Draft(step="fetch", lane=lane)
        return None

    def _hand_on(self, lease: work.Lease, results: Sequence[tuple[DueClaim, Attempt]]) -> list[tuple[DueClaim, Draft]]:
        """Move the unfinished work to where it goes next, and return the work that has its verdict."""
        finished, moves = [], []
        for due, result in results:
            if result is None:
                moves.append(life.not_started(due.item))
            elif isinstance(result, Exception):
                give_back(self._project, replace(lease, items=[due.item]), result)
            elif result.step in ("score", "rescore") and result.verdict:
                finished.append((due, result))
            else:
                moves.append(result.move(due.item))
        work.finish(self._project.graph, lease.token, moves)
        if any(move.lane == "consult" for move in moves):
            self._project.wake("consult")
        return finished

    def _publish(
        self, lease: work.Lease, finished: Sequence[tuple[DueClaim, Draft]], reviews: Mapping[str, ReviewRecord]
    ) -> None:
        """Score the finished verdicts, and store them in one transaction."""
        project = self._project
        rates = base_rates.current(project) if finished else BaseRates()

        def publish(some: Sequence[tuple[DueClaim, Draft]]) -> list[Outcome]:
            final = [rates.applied(_final(due, draft, reviews.get(due.item.id))) for due, draft in some]
            scores = score(project, [due.item for due, _ in some], final)
            outcomes = [
                Outcome(due.item, found, scored, due.scope, _seconds(draft))
                for (due, draft), found, scored in zip(some, final, scores, strict=True)
            ]
            publishing.publish(project.graph, lease.token, outcomes)
            return outcomes

        for (due, _), result in zip(finished, _isolating(publish, finished), strict=True):
            if isinstance(result, Exception):
                give_back(project, replace(lease, items=[due.item]), result)
        if any(isinstance(due.item, ClaimRecord) and due.item.watched for due, _ in finished):
            project.wake("copy")


def _final(due: DueClaim, draft: Draft, review: ReviewRecord | None) -> Verdict:
    """Return a draft's verdict as it is published: on the claim with its negation, and under any review."""
    assert draft.verdict
    if draft.step == "rescore":
        return draft.verdict
    found = negated(draft.verdict) if due.claim.negated else draft.verdict
    return reviewed(found, review.verdict, review.who, review.note) if review else found


def _seconds(draft: Draft) -> float:
    """Return the time that the local judges spent on a new verdict."""
    judgements = draft.verdict.judgements if draft.verdict and draft.step == "score" else ()
    return sum(one.usage.seconds for one in judgements if one.probability is not None)
