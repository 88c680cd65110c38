"""The process that runs on timers: it wakes workers, ends jobs, watches edges and sends webhooks.

One loop reads what is going on and paces the others, so an idle project costs Neo4j one read a second.
"""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial

from edgeproof.core.domain.errors import InputError
from edgeproof.graph import values
from edgeproof.graph.queue import activity, jobs
from edgeproof.services.health import heartbeats
from edgeproof.services.protocols import running, searches
from edgeproof.services.runtime.jobs.advancing import advance
from edgeproof.services.runtime.project import Project
from edgeproof.services.runtime.webhooks import Webhook
from edgeproof.services.validate import base_rates
from edgeproof.services.watch.polling.watcher import Watcher
from edgeproof.services.workers.broker import wait_for_work
from edgeproof.services.workers.loops import every, while_set

log = logging.getLogger(__name__)
BUSY_SECONDS = 0.3
"""The pause between looks while work is due or a job is running."""
QUICK_SECONDS, NEW_FOR = 0.08, 2.0
"""The pause while a job is new, and the seconds for which it is. A small job's time is mostly its few pauses."""
LOOK_SHARE, LONGEST_WAIT = 0.03, 5.0
"""The share of the time that looking at a job may take, or of its age that it may wait. And the most, in seconds."""
IDLE_SECONDS = 1.0
"""The longest pause otherwise. New work cuts it short, so only work whose message was lost waits this long."""
TRIM_SECONDS = 600
SETTLE_SECONDS = 10
SEARCH_SECONDS = 60
"""Between looks for a protocol's search that is due."""


class _Pace:
    """Spaces the looks at one job. Counting a large job's claims at every turn would slow their judging."""

    def __init__(self) -> None:
        self._first = self._next = time.monotonic()

    @property
    def is_new(self) -> bool:
        return time.monotonic() - self._first < NEW_FOR

    def run(self, look: Callable[[], None]) -> None:
        """Look, unless it is too soon. The wait is long only where looking is slow and the job is old."""
        if (started := time.monotonic()) >= self._next:
            look()
            now = time.monotonic()
            self._next = now + min((now - started) / LOOK_SHARE, (now - self._first) * LOOK_SHARE, LONGEST_WAIT)


class _Lookout:
    """Reads what is going on, wakes the workers that have work due, and tells the other loops."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self.has_jobs, self.running, self.watching = threading.Event(), threading.Event(), threading.Event()
        self._paces: dict[str, _Pace] = {}

    def look(self) -> None:
        now = activity.current(self._project.graph)
        has_jobs = now.running or now.paused
        for event, state in ((self.has_jobs, has_jobs), (self.running, now.running), (self.watching, now.watching)):
            (event.set if state else event.clear)()
        for lane in now.due:
            self._project.wake(lane)
        if now.due or now.running:
            time.sleep(BUSY_SECONDS - QUICK_SECONDS)
        else:
            wait_for_work(self._project, IDLE_SECONDS - QUICK_SECONDS)

    def advance_jobs(self) -> None:
        """Move each unfinished job on. Paused ones seldom change, so on their own they are looked at less often."""
        self._paces = {id_: self._paces.get(id_) or _Pace() for id_ in jobs.unfinished(self._project.graph)}
        for job_id, pace in self._paces.items():
            pace.run(partial(advance, self._project, job_id, partial(self._add_last_work, job_id)))
        base_rates.follow(self._project)
        if self._paces and not any(pace.is_new for pace in self._paces.values()):
            time.sleep(BUSY_SECONDS - QUICK_SECONDS)
        self.running.wait(IDLE_SECONDS)

    def _add_last_work(self, job_id: str) -> bool:
        return running.follow(self._project, job_id) or base_rates.settle(self._project, job_id)

    def settle_base_rates(self) -> None:
        """Do for watched edges what the end of a job does for its claims. A running job will do it for them."""
        if not self.running.is_set():
            base_rates.settle(self._project)


def run_sweeper(project: Project) -> None:
    """Run the timers for ever."""
    settings, lookout, watcher = project.settings, _Lookout(project), Watcher(project)
    for url in settings.webhooks:
        secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
        try:
            every(IDLE_SECONDS, Webhook(project, url, secret).deliver)
        except InputError as error:  # The sweeper's other work must go on.
            log.error("No webhook is sent: %s", error)
    every(QUICK_SECONDS, lookout.look)
    while_set(lookout.has_jobs, QUICK_SECONDS, lookout.advance_jobs)
    while_set(lookout.watching, 0.25, watcher.tick)
    while_set(lookout.watching, 0.25, watcher.follow_chunks)
    while_set(lookout.watching, 0.5, watcher.sweep)
    while_set(lookout.watching, SETTLE_SECONDS, lookout.settle_base_rates)
    every(SEARCH_SECONDS, partial(searches.begin_due, project))
    every(TRIM_SECONDS, lambda: values.trim(project.graph, "reply/", settings.llm_cached_replies))
    every(2, lambda: heartbeats.beat(project, "sweeper", watcher.look_age())).join()
