"""Letting a caller's work wait between a model's inputs, while more urgent work has the cores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PAUSE: ContextVar[Callable[[], None] | None] = ContextVar("pause", default=None)


def pause() -> None:
    """Wait for as long as this thread's work should. By default that is not at all."""
    if wait := PAUSE.get():
        wait()


@contextmanager
def pausing_with(wait: Callable[[], None]) -> Iterator[None]:
    """Have `pause` call `wait` in this thread meanwhile."""
    token = PAUSE.set(wait)
    try:
        yield
    finally:
        PAUSE.reset(token)
