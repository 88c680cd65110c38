"""Keeping the answers of reads that scan every claim, which takes seconds in a large project."""

import logging
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from cachetools import LRUCache

from edgeproof.graph.claims import lookup
from edgeproof.services.runtime.project import Project

log = logging.getLogger(__name__)
LARGE = 50_000
"""With fewer claims, a scan takes a fraction of a second, and nothing is kept."""
RENEWAL_SHARE = 0.1
"""The most of the time that renewing one answer in the background may take."""
T = TypeVar("T")


@dataclass(frozen=True)
class _Answer:
    value: Any
    version: frozenset[str]
    """The database's, before the scan began."""
    renew_after: float


@dataclass
class _Kept:
    answer: _Answer | None = None
    scanning: threading.Lock = field(default_factory=threading.Lock)


_kept: LRUCache[Hashable, _Kept] = LRUCache(64)
_lock = threading.Lock()


def is_large(project: Project) -> bool:
    return lookup.count(project.graph) > LARGE


def _place(project: Project, key: Hashable) -> _Kept:
    with _lock:
        return _kept.setdefault((project.name, key), _Kept())


def _current(project: Project, kept: _Kept, scan: Callable[[], T]) -> T:
    with kept.scanning:
        version, started = project.graph.version(), time.monotonic()
        if not kept.answer or kept.answer.version != version:
            value = scan()
            kept.answer = _Answer(value, version, started + (time.monotonic() - started) / RENEWAL_SHARE)
        return kept.answer.value  # type: ignore[no-any-return]


def current(project: Project, key: Hashable, scan: Callable[[], T]) -> T:
    """Return what `scan` gives now. It is not run again while nothing has been written. Do not change the answer."""
    return _current(project, _place(project, key), scan) if is_large(project) else scan()


def recent(project: Project, key: Hashable, scan: Callable[[], T]) -> T:
    """Return what `scan` last gave, and renew that in the background. It is for suggestions, never for findings."""
    if not is_large(project):
        return scan()
    if not (answer := (kept := _place(project, key)).answer):
        return _current(project, kept, scan)

    def renew() -> None:
        try:
            _current(project, kept, scan)
        except Exception:
            log.exception("%s could not be renewed", key)

    if time.monotonic() >= answer.renew_after and not kept.scanning.locked():
        threading.Thread(target=renew, daemon=True).start()
    return answer.value  # type: ignore[no-any-return]
