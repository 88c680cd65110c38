"""Watching the user's own edges."""

from typing import Annotated

from fastapi import APIRouter, Query

from edgeproof.client import models
from edgeproof.services.api.access import needs
from edgeproof.services.api.parameters import CurrentProject, Limit, Name
from edgeproof.services.watch import previews, registration, report, states

router = APIRouter(tags=["watches"])


@router.get("/watches")
def list_watches(project: CurrentProject) -> list[models.Watch]:
    return states.listed(project)


@router.post("/watches", openapi_extra=needs("admin"))
def watch(project: CurrentProject, options: models.WatchOptions) -> list[models.Watch]:
    """Validate edges of these types, whoever writes them."""
    return registration.register(project, options)


@router.post("/watches/preview", openapi_extra=needs("admin"))
def preview(project: CurrentProject, options: models.WatchOptions) -> list[models.Preview]:
    """Return what watching would write, and the options that suit the graph. Nothing is written."""
    return previews.preview(project, options)


@router.delete("/watches", openapi_extra=needs("admin"))
def unwatch(project: CurrentProject, types: Annotated[list[str], Query()], remove: bool = False) -> list[models.Watch]:
    """Stop watching. With `remove`, also take our properties off the edges."""
    registration.unregister(project, types, remove)
    return states.listed(project)


@router.get("/report")
def report_on_graph(
    project: CurrentProject,
    types: Annotated[list[Name], Query(description="Relationship types. By default, all.")] = [],  # noqa: B006
    examples: Annotated[int, Query(ge=0, le=20, description="For each kind of error in each type.")] = 3,
    limit: Limit = 100,
) -> models.Report:
    """For each relationship type, how many edges their own text states, their errors, and Cypher to mend them."""
    return report.report(project, types, examples, limit)
