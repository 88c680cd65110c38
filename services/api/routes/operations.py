"""Health, metrics, events, pausing, and keys."""

from collections.abc import AsyncIterator
from typing import Annotated

import anyio
from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse, StreamingResponse
from prometheus_client import CONTENT_TYPE_LATEST

from edgeproof.client import models
from edgeproof.services.api.access import needs, promptly
from edgeproof.services.api.parameters import CurrentProject
from edgeproof.services.health import deadlines, pausing, prometheus, readiness
from edgeproof.services.runtime import events, keys
from edgeproof.services.runtime.jobs import revalidating

probes = APIRouter(tags=["operations"])
monitors = APIRouter(tags=["operations"])
"""These need a key, but wait for no turn."""
router = APIRouter(tags=["operations"])


@probes.get("/health")
async def alive() -> dict[str, str]:
    """The API is up. Needs no key."""
    return {"status": "ok"}


@probes.get("/ready")
async def ready(project: CurrentProject, watcher: bool = True) -> dict[str, str]:
    """Neo4j, Redis and every kind of worker are up, or else 503. Needs no key.

    Unless `watcher` is false, the watcher must also have looked for new edges lately.
    """
    await promptly(readiness.check_ready, project, watcher)
    return {"status": "ok"}


@monitors.get("/status")
async def status(
    project: CurrentProject, wait: Annotated[float, Query(ge=1, le=600)] = deadlines.ANSWER_SECONDS
) -> models.Status:
    """The queue and the workers, or 503 if Neo4j or Redis has not answered within `wait` seconds."""
    return await promptly(readiness.status, project, wait)


@monitors.get("/metrics", response_class=PlainTextResponse)
async def metrics(project: CurrentProject) -> Response:
    """For Prometheus."""
    return Response(await promptly(prometheus.metrics, project), media_type=CONTENT_TYPE_LATEST)


@router.post("/validation/pause", openapi_extra=needs("admin"))
def pause(project: CurrentProject) -> None:
    """Claims are still stored, and stay pending."""
    pausing.set_paused(project, True)


@router.post("/validation/resume", openapi_extra=needs("admin"))
def resume(project: CurrentProject) -> None:
    pausing.set_paused(project, False)


@router.post("/validation/repeat", status_code=202, openapi_extra=needs("admin"))
def revalidate(project: CurrentProject) -> models.Job:
    """Judge every claim again, as after changing the method or the models."""
    return revalidating.revalidate_all(project)


@router.get("/events", response_class=StreamingResponse)
async def stream_events(
    project: CurrentProject,
    after: Annotated[int | None, Query(ge=0, lt=2**62)] = None,
    last_event_id: Annotated[int | None, Header(ge=0, lt=2**62)] = None,
) -> StreamingResponse:
    """Server-sent events, one for each change of a verdict, from now or from after a given one."""
    given = after if last_event_id is None else last_event_id
    start = await run_in_threadpool(events.latest, project) if given is None else given

    async def lines() -> AsyncIterator[str]:
        last, quiet = start, 0
        yield f"id: {last}\n\n"
        while True:
            found = await run_in_threadpool(events.since, project, last)
            for event in found:
                last = event.event
                # ASCII, because some clients also split lines at Unicode's line separators.
                yield f"id: {last}\nevent: verdict\ndata: {event.model_dump_json(ensure_ascii=True)}\n\n"
            if not found:
                await anyio.sleep(0.25)
                if (quiet := quiet + 1) % 60 == 0:
                    yield ": keeps proxies from closing the stream\n\n"

    return StreamingResponse(lines(), media_type="text/event-stream", headers={"Cache-Control": "no-store"})


@router.get("/me")
async def me(request: Request) -> models.Caller:
    """Whose key this is, and what it allows."""
    return request.state.caller  # type: ignore[no-any-return]


@router.get("/keys", openapi_extra=needs("admin"))
def list_keys(project: CurrentProject) -> list[models.Key]:
    return keys.listed(project)


@router.post("/keys", openapi_extra=needs("admin"))
def add_key(project: CurrentProject, holder: models.Caller) -> models.Key:
    return keys.create(project, holder)


@router.delete("/keys/{key_id}", openapi_extra=needs("admin"))
def revoke_key(project: CurrentProject, key_id: str) -> models.Key:
    return keys.revoke(project, key_id)
