"""Export and import, and provenance as relationships."""

from functools import partial
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.services.api.access import needs
from edgeproof.services.api.downloads import MEDIA_TYPES, download
from edgeproof.services.api.parameters import CurrentProject, Uploads
from edgeproof.services.transfer import archives, exports, provenance

router = APIRouter(tags=["export and import"])
_ARCHIVE = "application/octet-stream"


@router.get(
    "/export", response_class=StreamingResponse, responses={200: {"content": {t: {} for t in MEDIA_TYPES.values()}}}
)
def export(
    project: CurrentProject,
    format: Literal[*MEDIA_TYPES],  # type: ignore[valid-type]
    verdict: Annotated[list[models.Label], Query()] = [],  # noqa: B006
) -> StreamingResponse:
    """Claims with their verdicts and provenance. The header Edgeproof-Note says what the file holds."""
    return download(partial(exports.write, project, format, verdict), MEDIA_TYPES[format])


@router.get("/archive", response_class=StreamingResponse, responses={200: {"content": {_ARCHIVE: {}}}})
def archive(project: CurrentProject) -> StreamingResponse:
    """The whole project but its keys and the watched graph, as JSON Lines. Edgeproof-Note says what it holds."""
    return download(partial(archives.write_archive, project), _ARCHIVE)


@router.post("/archive/files", openapi_extra=needs("admin"))
def restore(project: CurrentProject, uploads: Uploads) -> dict[str, int]:
    """Load an archive into an empty project. Returns the number of records of each kind."""
    if len(uploads) != 1:
        raise InputError("Send one archive.")
    return archives.restore(project, *uploads[0])


@router.post("/provenance/link", openapi_extra=needs("admin"))
def link_provenance(project: CurrentProject) -> dict[str, int]:
    """Write the `EDGEPROOF_*` relationships, and keep them in step. Returns the number of each type."""
    return provenance.link(project)


@router.post("/provenance/unlink", openapi_extra=needs("admin"))
def unlink_provenance(project: CurrentProject) -> dict[str, int]:
    """Delete the `EDGEPROOF_*` relationships and the nodes made for them. Returns how many of each type there were."""
    return provenance.unlink(project)
