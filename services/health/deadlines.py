"""Asking Neo4j and Redis at once, so that a silent server delays no answer."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import redis

from edgeproof.client import models
from edgeproof.core.domain.errors import UnavailableError
from edgeproof.services.runtime import keys
from edgeproof.services.runtime.project import Project

ANSWER_SECONDS = 3.0
_ASKING = {server: ThreadPoolExecutor(4) for server in ("Neo4j", "Redis")}
"""A frozen server keeps these threads and no others."""
T = TypeVar("T")


class Deadline:
    """The time by which all the questions that are put to the servers must be answered."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds

    def ask(self, server: str, question: Callable[[], T]) -> Callable[[], T]:
        """Start asking. Return a function that waits for the answer, and raises UnavailableError if none comes."""
        future: Future[T] = _ASKING[server].submit(question)

        def answer() -> T:
            try:
                return future.result(max(0, self._deadline - time.monotonic()))
            except TimeoutError:
                future.cancel()
                raise UnavailableError(f"{server} has not answered for {self._seconds:g} s.") from None
            except redis.RedisError as error:
                raise UnavailableError(f"Redis cannot be reached: {error}") from error

        return answer


def key_holder(project: Project, secret: str) -> models.Key | None:
    """Look a key up as `keys.holder` does, but raise UnavailableError if Neo4j is silent."""
    return Deadline(ANSWER_SECONDS).ask("Neo4j", lambda: keys.holder(project, secret))()
