"""Working through many items a page at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

PAGE = 2000
T = TypeVar("T")


def in_pages(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    """Yield the items in lists of at most `size`."""
    remaining = iter(items)
    while page := list(islice(remaining, size)):
        yield page
