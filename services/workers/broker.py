"""Celery on Redis. A message says only that a lane has work. The work itself, and its order, are in Neo4j."""

import logging
import time
from typing import Any

import redis
from celery import Celery
from kombu.exceptions import OperationalError

from edgeproof.graph.records.work import Lane
from edgeproof.services.runtime.project import Project, open_project
from edgeproof.services.settings import Settings, celery_connection

TASK = "edgeproof.work"
log = logging.getLogger(__name__)


def queue(project: Project, lane: str) -> str:
    """Return the name in Redis of a lane's messages."""
    return f"{project.name}.{lane}"


def wait_for_work(project: Project, seconds: float) -> None:
    """Wait until any process wakes a worker, or for this long at most."""
    try:
        project.redis.blpop([queue(project, "sweeper")], seconds)
    except redis.RedisError:
        time.sleep(seconds)


def celery_app(url: str | None) -> Any:
    """Return a Celery app whose broker is the Redis at this address."""
    address, tls, options = celery_connection(url) if url else ("", None, {})
    transport = {
        "queue_order_strategy": "priority",  # A worker takes its queues in the order given: live before bulk.
        # If Redis died just as a message was acknowledged there, the worker would never ask for another. A message
        # that is lost with its worker does no harm, since the sweeper sends a new one.
        "ack_emulation": False,
        "socket_timeout": 10,
        "max_retries": 0,
    }
    app = Celery("edgeproof", broker=address, set_as_current=False)
    app.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_acks_late=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_use_ssl=tls,
        broker_transport_options=transport | options,
    )
    return app


def connect(settings: Settings) -> tuple[Project, Any]:
    """Open the project, make it able to wake its workers, and return it with its Celery app."""
    app = celery_app(settings.redis_url.get_secret_value() if settings.redis_url else None)
    project = open_project(settings)

    def wake(lane: Lane) -> None:
        try:
            if not project.redis.llen(queue(project, lane)):
                app.send_task(TASK, [lane], queue=queue(project, lane))
            if not project.redis.llen(queue(project, "sweeper")):
                project.redis.lpush(queue(project, "sweeper"), lane)
        except (redis.RedisError, OperationalError) as error:
            log.warning("Redis cannot be reached: %s", error)

    project.wake = wake
    return project, app
