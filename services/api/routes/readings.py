"""What was read from papers, and people's corrections of it."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response

from edgeproof.client import models
from edgeproof.services.api.access import needs
from edgeproof.services.api.downloads import MEDIA_TYPES, download
from edgeproof.services.api.parameters import CurrentProject, Limit, Name, Offset, Who
from edgeproof.services.read import corrections, reading, sheets, views

router = APIRouter(tags=["readings"])
_IMAGES = {"svg": "image/svg+xml", "png": "image/png"}


def _file(*media_types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {name: {} for name in media_types}}}}


async def _chosen(
    document: Annotated[list[Name], Query(description="Any name of a document. Repeatable.")] = [],  # noqa: B006
    job: Annotated[Name | None, Query(description="The documents that this job was given.")] = None,
    claim: Annotated[Name | None, Query(description="The studies of this claim.")] = None,
) -> views.Chosen:
    return views.Chosen(document, job, claim)


Chosen = Annotated[views.Chosen, Depends(_chosen)]


@router.post("/readings", status_code=202)
def read(project: CurrentProject, request: models.ReadRequest) -> models.Job:
    """Read stored documents into results, arms and risk of bias."""
    return reading.begin(project, request)


@router.get("/readings")
def readings(
    project: CurrentProject,
    chosen: Chosen,
    offset: Offset = 0,
    limit: Limit = 100,
    cited: Annotated[bool, Query(description="Only the results that the claim counts or proposes.")] = False,
    measurements: Annotated[bool, Query(description="False leaves them out, and the tables of no result.")] = True,
) -> list[models.Reading]:
    """What was read from the chosen documents, or from all that have been read."""
    return views.page(project, replace(chosen, only_cited=cited and bool(chosen.claim)), offset, limit, measurements)


@router.get("/readings/sheet", **_file(MEDIA_TYPES["csv"], MEDIA_TYPES["xlsx"]))
def extraction_sheet(project: CurrentProject, chosen: Chosen, format: Literal["csv", "xlsx"] = "csv") -> Response:
    """A data-extraction sheet, with a row for each result."""
    return download(partial(sheets.write, project, chosen, format), MEDIA_TYPES[format])


@router.get("/readings/bias", **_file(*_IMAGES.values()))
def traffic_lights(project: CurrentProject, chosen: Chosen, format: Literal["svg", "png"] = "svg") -> Response:
    """The traffic-light figure of each study's risk of bias."""
    return Response(sheets.figure(project, chosen, format), media_type=_IMAGES[format])


@router.post("/corrections", openapi_extra=needs("review"))
def correct(project: CurrentProject, request: models.Correction, who: Who) -> models.Corrected:
    """Correct a paper's reading, for every claim. The job judges those claims again, ahead of bulk work.

    Changing a value that another person gave is refused with 409, unless `overrule` is set.
    """
    return corrections.correct(project, request, who)


@router.post("/corrections/{correction_id}/undo", openapi_extra=needs("review"))
def undo_correction(project: CurrentProject, correction_id: str, who: Who) -> models.Corrected:
    """Undo a correction. It stays on record."""
    return corrections.undo(project, correction_id, who)
