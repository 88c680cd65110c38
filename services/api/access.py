"""Who may call the API, for what, how often, and with how much."""

import secrets
from collections.abc import Callable
from typing import Any, TypeVar, get_args
from urllib.parse import unquote

import anyio
from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from edgeproof.client import models
from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.domain.limits import LARGEST_BODY_MB
from edgeproof.services.api.problems import problem
from edgeproof.services.health import deadlines
from edgeproof.services.runtime import keys
from edgeproof.services.runtime.project import Project

ROLES: tuple[models.Role, ...] = get_args(models.Role)
_PROBES = ("/v1/health", "/v1/ready")
_MONITORS = ("/v1/status", "/v1/metrics")
T = TypeVar("T")


def needs(role: models.Role) -> dict[str, Any]:
    """Return the `openapi_extra` that gives a route its role. Without it, GET needs `read` and the rest `write`."""
    return {"x-role": role}


def role_needed(request: Request) -> str:
    usual = "read" if request.method == "GET" else "write"
    return str((request.scope["route"].openapi_extra or {}).get("x-role", usual))


async def promptly(call: Callable[..., T], *arguments: object) -> T:
    """Run a call that has a deadline of its own, even while all the API's threads wait on a frozen server."""
    return await anyio.to_thread.run_sync(call, *arguments, limiter=anyio.CapacityLimiter(1))


async def check_role(request: Request) -> None:
    needed, caller = role_needed(request), request.state.caller
    if ROLES.index(caller.role) < ROLES.index(needed):
        raise HTTPException(403, f"This needs a key with the role {needed}, and {caller.name}'s has {caller.role}.")


class Guard:
    """Checks each request's key, rate and size.

    It is middleware, since FastAPI reads a whole upload before it runs a route's dependencies.
    """

    def __init__(self, app: ASGIApp, project: Project, key: str) -> None:
        self._app, self._project, self._key = app, project, key.encode()
        self._limiter = FixedWindowRateLimiter(MemoryStorage())
        self._rate = RateLimitItemPerMinute(project.settings.requests_per_minute)

    async def _caller(self, headers: Headers, path: str) -> tuple[str, models.Caller]:
        """Return the id of the request's key, and its caller. The project's own key may give any name."""
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer" and secrets.compare_digest(secret.encode(), self._key):
            name = unquote(headers.get("edgeproof-user", ""))[:100] or "owner"
            return "owner", models.Caller.model_construct(name=name, role="admin")
        if scheme.lower() == "bearer":
            if path in _MONITORS:
                key = await promptly(deadlines.key_holder, self._project, secret)
            else:
                key = await run_in_threadpool(keys.holder, self._project, secret)
            if key:
                return key.id, models.Caller(name=key.name, role=key.role)
        detail = "Send a key, such as the one that `edgeproof env` prints, as `Authorization: Bearer KEY`."
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/") or scope["path"] in _PROBES:
            return await self._app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        upload = headers.get("content-type", "").startswith("multipart/") and scope["path"].endswith("/files")
        limit = self._project.settings.largest_upload_mb
        limit = limit if upload else min(limit, LARGEST_BODY_MB)
        too_large = HTTPException(413, f"The request is larger than {limit} MB. Send it in parts.")
        try:
            key_id, scope.setdefault("state", {})["caller"] = await self._caller(headers, scope["path"])
            if not self._limiter.hit(self._rate, key_id):
                raise HTTPException(
                    429, f"A key may make {self._rate.amount} requests a minute.", {"Retry-After": "60"}
                )
            if (length := headers.get("content-length", "")).isdecimal() and int(length) > limit << 20:
                raise too_large
        except HTTPException as error:
            return await problem(error.status_code, error.detail, error.headers)(scope, receive, send)
        except UnavailableError as error:
            return await problem(503, str(error))(scope, receive, send)

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            if (received := received + len(message.get("body", b""))) > limit << 20:
                raise too_large
            return message

        await self._app(scope, counted, send)
