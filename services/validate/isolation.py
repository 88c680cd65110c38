"""Doing a step for a whole batch, so that an error fails only the claims that cause it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from edgeproof.core.domain.errors import UnavailableError

T = TypeVar("T")
R = TypeVar("R")


def isolating(step: Callable[[Sequence[T]], Sequence[R]], items: Sequence[T]) -> list[R | Exception | None]:
    """Run a step on all the items at once, and return each one's result, or None for any that it left at the end.

    If it raises, each half is run by itself, and so on, until only the items at fault get the error.
    """
    try:
        results = step(items) if items else []
    except UnavailableError:
        raise
    except Exception as error:
        half = len(items) // 2
        return isolating(step, items[:half]) + isolating(step, items[half:]) if half else [error]
    return [*results, *[None] * (len(items) - len(results))]
