"""The FastAPI application: who may call it, and how errors are told."""

import secrets
from collections.abc import Mapping
from http import HTTPStatus
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from edgeproof.core.errors import EdgeproofError, InputError, NotFoundError, UnavailableError
from edgeproof.services.api import claims, documents, jobs, operations, watches
from edgeproof.services.usecases.project import Project

_STATUS = {NotFoundError: 404, UnavailableError: 503}
_OPEN = {"/v1/health", "/v1/ready"}


def problem(status: int, detail: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    """An RFC 9457 problem document."""
    body = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "detail": detail.encode(errors="replace").decode(),
    }
    return JSONResponse(body, status, headers, media_type="application/problem+json")


class RequireKey:
    """Middleware, since FastAPI reads a whole upload before it runs a route's dependencies."""

    def __init__(self, app: ASGIApp, key: str) -> None:
        self._app, self._key = app, key.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope["type"] == "http" and scope["path"] not in (*_OPEN, "/docs", "/openapi.json"):
            scheme, _, key = dict(scope["headers"]).get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not secrets.compare_digest(key, self._key):
                detail = "Send the key that `edgeproof env` prints, as `Authorization: Bearer KEY`."
                app = problem(401, detail, {"WWW-Authenticate": "Bearer"})
        await app(scope, receive, send)


def create_app(project: Project) -> FastAPI:
    if not project.settings.api_key:
        raise InputError("Set EDGEPROOF_API_KEY to the key that callers must send.")
    summary = "Which edges of a knowledge graph to believe, and why."
    app = FastAPI(title="Edgeproof", summary=summary, version=version("edgeproof"), redoc_url=None)
    app.state.project = project
    app.add_middleware(RequireKey, key=project.settings.api_key.get_secret_value())
    app.include_router(operations.probes, prefix="/v1")
    for module in (documents, claims, jobs, watches, operations):
        # The dependency only puts the key in the OpenAPI document.
        app.include_router(module.router, prefix="/v1", dependencies=[Depends(HTTPBearer(auto_error=False))])

    @app.exception_handler(EdgeproofError)
    def ours(_: Request, error: EdgeproofError) -> JSONResponse:
        return problem(_STATUS.get(type(error), 400), str(error))

    @app.exception_handler(HTTPException)
    def http(_: Request, error: HTTPException) -> JSONResponse:
        return problem(error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return problem(422, "; ".join(f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in error.errors()))

    @app.exception_handler(Exception)
    def unexpected(_: Request, error: Exception) -> JSONResponse:
        return problem(500, f"Unexpected {type(error).__name__}. The API's log has the details.")

    return app
