"""The steps of validation that wait on others: chat models, and searches outside the graph."""

import time
from collections.abc import Sequence
from functools import cache

import redis
from limits import RateLimitItem, RateLimitItemPerMinute, RateLimitItemPerSecond
from limits.storage import RedisStorage
from limits.strategies import MovingWindowRateLimiter

from edgeproof.core.case import Case
from edgeproof.core.claim import Claim
from edgeproof.core.document import Document
from edgeproof.core.errors import UnavailableError
from edgeproof.core.identity import digest
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.methods import Panel, consult, escalate
from edgeproof.core.llm.gateway import BudgetSpentError, Connection, Gateway, ModelFailedError
from edgeproof.core.models.fetch import ensure_model
from edgeproof.core.models.files import RERANKER
from edgeproof.core.models.runtime import CrossEncoder
from edgeproof.core.retrieval.outside import fetch
from edgeproof.core.sentence import entity_name
from edgeproof.core.verdict import Usage, Verdict
from edgeproof.graph import documents, jobs, values, work
from edgeproof.services.usecases import cases
from edgeproof.services.usecases.drafts import Draft, draft_of
from edgeproof.services.usecases.leases import fail
from edgeproof.services.usecases.loading import appraised
from edgeproof.services.usecases.project import Project


@cache
def _reranker() -> CrossEncoder:
    return CrossEncoder(ensure_model(RERANKER))


def _wait_for_turn(project: Project, limit: RateLimitItem, name: str) -> None:
    """The window is in Redis, so all workers share it."""
    try:
        limiter = MovingWindowRateLimiter(RedisStorage("redis://", connection_pool=project.redis.connection_pool))
        while not limiter.hit(limit, project.name, name):
            time.sleep(0.2)
    except redis.RedisError as error:
        raise UnavailableError(f"Redis cannot be reached: {error}") from error


class GraphLedger:
    def __init__(self, project: Project, job_id: str | None) -> None:
        self._project, self._job_id = project, job_id

    def recall(self, key: str) -> str | None:
        return values.get(self._project.graph, f"reply/{key}")  # type: ignore[no-any-return]

    def remember(self, key: str, reply: str) -> None:
        values.put(self._project.graph, f"reply/{key}", reply)

    def admit(self, model: str) -> None:
        job = jobs.get(self._project.graph, self._job_id) if self._job_id else {}
        tokens = job.get("input_tokens", 0) + job.get("output_tokens", 0)
        if tokens >= job.get("max_tokens", tokens + 1) or job.get("cost", 0) >= job.get("max_cost", float("inf")):
            raise BudgetSpentError(f"The job has spent its budget: {tokens} tokens, costing {job['cost']:.4f}.")
        if limit := self._project.settings.llm_requests_per_minute:
            _wait_for_turn(self._project, RateLimitItemPerMinute(limit), model.partition(":")[0])

    def charge(self, usage: Usage) -> None:
        def add(totals: dict[str, float]) -> dict[str, float]:
            return vars(Usage(**totals) + usage)  # type: ignore[arg-type]

        self._project.graph.transact(lambda transaction: values.change(transaction, "usage", add, {}))
        if self._job_id:
            jobs.charge(self._project.graph, self._job_id, usage)


def _fetch(project: Project, query: str, job_id: str | None) -> None:
    """Each search is made once. What it found is stored, so a run can be repeated offline."""
    for source in project.settings.sources:
        if not values.get(project.graph, record := f"search/{digest(source, query)}"):
            # PubMed allows three requests a second without a key.
            def pace(source: str = source) -> None:
                _wait_for_turn(project, RateLimitItemPerSecond(3), source)

            found = fetch(source, getattr(project.settings, f"{source}_url"), query, pace)
            # An abstract must not replace the full text of the same paper.
            known = documents.resolve(project.graph, {name for d in found for name in d.identifiers})
            stored = {name for name, source in known.items() if source.documents}
            new = [appraised(document) for document in found if stored.isdisjoint(document.identifiers)]
            project.graph.transact(lambda transaction, new=new: documents.store(transaction, new, job_id))  # type: ignore[misc]
            values.put(project.graph, record, {"source": source, "query": query, "found": [d.id for d in found]})


def _keywords(claim: Claim) -> str:
    return f"{entity_name(claim.subject)} {entity_name(claim.object)}"


def _panel(project: Project, claim: Claim, method: str, job_id: str | None) -> Panel:
    settings = project.settings

    def search(queries: Sequence[str]) -> list[Document]:
        for query in (_keywords(claim), *queries[1:]):
            _fetch(project, query, job_id)
        return [document for query in queries for document in cases.search(project, claim, query, 5)]

    connection = Connection(settings.llm_base_url, settings.llm_timeout, settings.llm_max_tokens, settings.llm_prices)
    agreement = values.get(project.graph, "agreement", {}) if method == "consensus" else {}
    return Panel(
        Gateway(connection, GraphLedger(project, job_id)),
        settings.llm,
        project.schema(),
        project.calibrations().get(method, Calibration()),
        _reranker,
        search,
        settings.consensus_of,
        settings.tie_breaker,
        settings.larger_models,
        {model: agreed / asked for model, (agreed, asked) in agreement.items()},
    )


def _record_agreement(project: Project, verdict: Verdict) -> None:
    votes = {j.judge: j.stance for j in verdict.judgements if j.stance and j.judge in project.settings.llm}
    stances = list(votes.values())
    majority = next((stance for stance in stances if 2 * stances.count(stance) > len(stances)), None)

    def add(counts: dict[str, list[int]]) -> dict[str, list[int]]:
        for model, stance in votes.items():
            agreed, asked = counts.get(model, (0, 0))
            counts[model] = [agreed + (stance == majority), asked + 1]
        return counts

    if majority:
        project.graph.transact(lambda transaction: values.change(transaction, "agreement", add, {}))


def consult_outside(project: Project, lease: work.Lease) -> None:
    (node,), schema = lease.items, project.schema()
    (brief,) = cases.briefs(project, [node], schema)
    draft, job_id = draft_of(node) or Draft(step="consult", lane="bulk"), node.get("job")
    method = node.get("method") or project.settings.method
    if problem := project.settings.lacks_for(method):
        fail(project, lease, f"On this worker {problem}.")
        return
    if draft.step == "fetch":
        _fetch(project, _keywords(brief.claim), job_id)
        move = Draft(step="judge", lane=draft.lane).move(node)
    elif not draft.verdict and method in ("cascade", "local"):  # The project's method has changed.
        move = Draft(step="judge", lane=draft.lane).move(node)
    else:
        case: Case = cases.open_case(project, brief, schema)
        panel = _panel(project, brief.claim, method, job_id)
        try:
            if draft.verdict:
                verdict = escalate(case, draft.verdict, panel, project.settings.escalate_below)
            else:
                verdict = consult(case, method, panel)
            if method == "consensus":
                _record_agreement(project, verdict)
            move = Draft(step="score", lane=draft.lane, verdict=verdict).move(node)
        except ModelFailedError as error:  # The gateway has done the retrying.
            fail(project, lease, str(error))
            return
        except BudgetSpentError as error:
            jobs.update(project.graph, node["job"], {"error": str(error)})
            move = work.Move(node["id"], "paused", {"resume": "consult"})
    work.finish(project.graph, lease.token, [move])
    project.wake(draft.lane)
