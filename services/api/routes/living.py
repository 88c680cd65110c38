"""A protocol's written report, its second reader, its searches and its changed conclusions."""

from functools import partial
from typing import Literal

from fastapi import APIRouter, Response

from edgeproof.client import models
from edgeproof.services.api.downloads import download
from edgeproof.services.api.parameters import CurrentProject, Name, Who
from edgeproof.services.api.routes.protocols import IMAGES, file_of
from edgeproof.services.protocols import changes, flow_diagram, screening, searches, second_reader, write_up

router = APIRouter(tags=["protocols"], prefix="/protocols")
_REPORTS = {"docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document", "html": "text/html"}


@router.get("/{name}/report", **file_of(*_REPORTS.values()))
def protocol_report(project: CurrentProject, name: Name, format: Literal["docx", "html"] = "docx") -> Response:
    """The written review, as Word or as one HTML file."""
    response = download(partial(write_up.save, project, name, format), _REPORTS[format])
    response.headers["Content-Disposition"] = f'attachment; filename="review.{format}"'
    return response


@router.get("/{name}/flow/diagram", **file_of(*IMAGES.values()))
def protocol_flow_diagram(project: CurrentProject, name: Name, format: Literal["svg", "png"] = "svg") -> Response:
    """The PRISMA flow diagram."""
    image = flow_diagram.draw(screening.flow(project, name), searches.documents_found(project, name), format)
    return Response(image, media_type=IMAGES[format])


@router.post("/{name}/cell/second-reading")
def take_second_reading(
    project: CurrentProject, name: Name, reading: models.SecondReading, who: Who
) -> models.Answered:
    """Record an agent's answer to an open cell. Agreement with our reader makes it accepted, and never confirmed."""
    return second_reader.take(project, name, reading, who)


@router.get("/{name}/searches")
def protocol_searches(project: CurrentProject, name: Name) -> list[models.Search]:
    """The runs of the protocol's PubMed search, the newest first."""
    return searches.listed(project, name)


@router.post("/{name}/searches", status_code=202)
def search_for_protocol(project: CurrentProject, name: Name) -> models.Job:
    """Send the protocol's search to PubMed now. The job adds, screens and reads the new papers."""
    return searches.begin(project, name)


@router.get("/{name}/changes")
def protocol_changes(project: CurrentProject, name: Name) -> list[models.ConclusionChange]:
    """Each time that an outcome's conclusion changed, with what changed it, the newest first."""
    return changes.listed(project, name)
