"""What workers share about their calls to outside services: replies, rate limits and spending."""

import time

import redis
from limits import RateLimitItem, RateLimitItemPerMinute, RateLimitItemPerSecond
from limits.storage import RedisStorage
from limits.strategies import MovingWindowRateLimiter

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.domain.verdict import Usage
from edgeproof.core.formats.literature import Ncbi
from edgeproof.core.inference.gateway import BudgetSpentError, Connection, Gateway
from edgeproof.graph import values
from edgeproof.graph.queue import jobs
from edgeproof.services.runtime.project import Project
from edgeproof.services.settings import LOCAL_MODEL


def _wait_for_turn(project: Project, limit: RateLimitItem, name: str) -> None:
    """Wait until a rate limit allows one more call. The count is kept in Redis, so all workers share it."""
    try:
        limiter = MovingWindowRateLimiter(RedisStorage("redis://", connection_pool=project.redis.connection_pool))
        while not limiter.hit(limit, project.name, name):
            time.sleep(0.2)
    except redis.RedisError as error:
        raise UnavailableError(f"Redis cannot be reached: {error}") from error


class GraphLedger:
    """The cache of replies, the rate limit and the spending of one job's calls to chat models."""

    def __init__(self, project: Project, job_id: str | None) -> None:
        self._project, self._job_id = project, job_id

    def recall(self, key: str) -> str | None:
        return values.get(self._project.graph, f"reply/{key}")  # type: ignore[no-any-return]

    def remember(self, key: str, reply: str) -> None:
        values.put(self._project.graph, f"reply/{key}", reply)

    def admit(self, model: str) -> None:
        """Wait until the rate limit allows a call. Raises BudgetSpentError if the job may make no more."""
        if self._job_id:
            job = jobs.get(self._project.graph, self._job_id)
            tokens, cost = job.usage.input_tokens + job.usage.output_tokens, job.usage.cost
            if any(
                most is not None and spent >= most for spent, most in ((tokens, job.max_tokens), (cost, job.max_cost))
            ):
                raise BudgetSpentError(f"The job has spent its budget: {tokens} tokens, costing {cost:.4f}.")
        if limit := self._project.settings.llm_requests_per_minute:
            _wait_for_turn(self._project, RateLimitItemPerMinute(limit), model.partition(":")[0])

    def charge(self, usage: Usage) -> None:
        def add(totals: dict[str, float]) -> dict[str, float]:
            return vars(Usage(**totals) + usage)  # type: ignore[arg-type]

        self._project.graph.transact(lambda transaction: values.change(transaction, "usage", add, {}))
        if self._job_id:
            jobs.charge(self._project.graph, self._job_id, usage)


def pace(project: Project, source: str) -> None:
    """Wait for a turn to call an outside source: three a second, or the ten that PubMed allows with a key."""
    if source == "clinicaltrials":  # It turns away about the 50th request in a minute.
        return _wait_for_turn(project, RateLimitItemPerMinute(40), source)
    keyed = source == "pubmed" and project.settings.ncbi_api_key
    return _wait_for_turn(project, RateLimitItemPerSecond(10 if keyed else 3), source)


def ncbi(project: Project) -> Ncbi:
    """Return who this project is to NCBI."""
    key = project.settings.ncbi_api_key
    return Ncbi(key.get_secret_value() if key else None, project.settings.ncbi_email)


def gateway(project: Project, job_id: str | None, least_tokens: int = 0) -> Gateway:
    """Return the gateway to the chat models, charging this job.

    `least_tokens` is for long replies. It raises the limits on their length and time.
    """
    settings = project.settings
    urls = settings.llm_base_url | ({LOCAL_MODEL: settings.local_llm_url} if settings.local_llm_url else {})
    tokens = max(settings.llm_max_tokens, least_tokens)
    # A model on two cores writes a few tokens a second.
    connection = Connection(urls, max(settings.llm_timeout, least_tokens / 3), tokens, settings.llm_prices)
    return Gateway(connection, GraphLedger(project, job_id))
