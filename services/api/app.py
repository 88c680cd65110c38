"""The FastAPI application."""

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from edgeproof.client import __version__
from edgeproof.core.domain.errors import InputError
from edgeproof.services.api.access import Guard, check_role
from edgeproof.services.api.problems import RESPONSES, tell_errors
from edgeproof.services.api.routes import (
    claims,
    documents,
    extraction,
    jobs,
    listings,
    living,
    operations,
    protocols,
    rankings,
    readings,
    reviews,
    scores,
    transfer,
    watches,
)
from edgeproof.services.api.turns import Turns
from edgeproof.services.runtime.project import Project
from edgeproof.services.web.pages import serve_pages


def create_app(project: Project) -> FastAPI:
    if not project.settings.api_key:
        raise InputError("Set EDGEPROOF_API_KEY to the key that callers must send.")
    summary = "Which edges of a knowledge graph to believe, and why."
    app = FastAPIOffline(title="Edgeproof", summary=summary, version=__version__, redoc_url=None, responses=RESPONSES)
    app.state.project = project
    app.add_middleware(Guard, project=project, key=project.settings.api_key.get_secret_value())
    app.include_router(operations.probes, prefix="/v1")
    # HTTPBearer only puts the key in the OpenAPI document.
    guarded = [Depends(HTTPBearer(auto_error=False)), Depends(check_role)]
    app.include_router(operations.monitors, prefix="/v1", dependencies=guarded)
    guarded = [*guarded, Depends(Turns(), scope="function")]
    for module in (
        documents,
        claims,
        listings,
        readings,
        protocols,
        living,
        extraction,
        rankings,
        reviews,
        scores,
        transfer,
        jobs,
        watches,
        operations,
    ):
        app.include_router(module.router, prefix="/v1", dependencies=guarded)
    serve_pages(app)
    tell_errors(app)
    return app
