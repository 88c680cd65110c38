"""Protocols: saving one, its screening, its grid and its findings."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query, Response
from pydantic import TypeAdapter

from edgeproof.client import models
from edgeproof.client.models.protocols import Only
from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import base_name
from edgeproof.core.formats.rows.triples import Upload
from edgeproof.core.protocols.files import LARGEST_PROTOCOL, protocol_from, read_protocol
from edgeproof.services.api.access import needs
from edgeproof.services.api.downloads import MEDIA_TYPES, download
from edgeproof.services.api.parameters import CurrentProject, Name, Uploads, Who
from edgeproof.services.protocols import answering, findings, grid, saving, screening, spreadsheet

router = APIRouter(tags=["protocols"], prefix="/protocols")
IMAGES = {"svg": "image/svg+xml", "png": "image/png"}
_GRID = TypeAdapter(list[models.GridCell])
Replaces = Annotated[int | None, Query(ge=0, description="The version that you saw, or 0. If there is a later, 409.")]


def file_of(*media_types: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {name: {} for name in media_types}}}}


def _only(uploads: list[Upload]) -> Upload:
    if len(uploads) != 1:
        raise InputError(f"Send one file, and not {len(uploads)}.")
    return base_name(uploads[0][0]), uploads[0][1]


@router.get("")
def list_protocols(project: CurrentProject) -> list[models.SavedProtocol]:
    return saving.listed(project)


@router.post("", status_code=202)
def save_protocol(
    project: CurrentProject, protocol: Annotated[dict[str, Any], Body()], who: Who, replaces: Replaces = None
) -> models.ProtocolRun:
    """Save a protocol, given with the keys of its file. The job screens and reads every stored document."""
    return saving.save(project, protocol_from(protocol), who, replaces)


@router.post("/files", status_code=202)
def save_protocol_file(project: CurrentProject, uploads: Uploads, who: Who) -> models.ProtocolRun:
    """Save a protocol from its YAML or JSON file."""
    name, stream = _only(uploads)
    return saving.save(project, read_protocol(stream.read(LARGEST_PROTOCOL + 1), name), who)


@router.get("/{name}")
def get_protocol(project: CurrentProject, name: Name) -> models.SavedProtocol:
    return saving.saved(project, name)


@router.delete("/{name}", status_code=202)
def remove_protocol(project: CurrentProject, name: Name, who: Who) -> models.Job:
    """Remove a protocol with its claims and edges. The papers keep their corrections."""
    return saving.remove(project, name, who)


@router.get("/{name}/history")
def protocol_history(project: CurrentProject, name: Name) -> list[models.SavedProtocol]:
    return saving.history(project, name)


@router.get("/{name}/studies")
def protocol_studies(project: CurrentProject, name: Name) -> list[models.Screened]:
    """Every screened document, with why it is included or excluded. The flagged come first."""
    return screening.listed(project, name)


@router.post("/{name}/studies", openapi_extra=needs("review"))
def screen_document(project: CurrentProject, name: Name, decision: models.ScreeningDecision, who: Who) -> models.Job:
    """Include or exclude a document, or say that it reports the same study as another."""
    return screening.decide(project, name, decision, who)


@router.get("/{name}/flow")
def protocol_flow(project: CurrentProject, name: Name) -> models.Flow:
    """The counts of the PRISMA flow diagram."""
    return screening.flow(project, name)


@router.get("/{name}/grid", response_model=list[models.GridCell])
def protocol_grid(
    project: CurrentProject,
    name: Name,
    order: Annotated[
        grid.Order, Query(description="`impact` puts the open cells first, the most telling first.")
    ] = "study",
    open: Annotated[bool, Query(description="Only the cells that no person has decided.")] = False,
    outcome: Name | None = None,
    candidates: bool = True,
    limit: Annotated[int | None, Query(ge=1)] = None,
    unread: Annotated[bool, Query(description="Only the open cells that have had no second reader.")] = False,
) -> Response:
    """A cell for each included study and outcome. Fields that are null are left out."""
    cells = grid.cells(project, name, order, open, outcome, candidates, limit, unread)
    return Response(_GRID.dump_json(cells, exclude_none=True), media_type="application/json")


@router.get("/{name}/grid/sheet", **file_of(MEDIA_TYPES["xlsx"]))
def save_grid(project: CurrentProject, name: Name) -> Response:
    """The grid as a workbook, to be filled in and sent back."""
    return download(partial(spreadsheet.write, project, name), MEDIA_TYPES["xlsx"])


@router.post("/{name}/grid/files", openapi_extra=needs("review"))
def apply_grid(
    project: CurrentProject, name: Name, uploads: Uploads, who: Who, overrule: bool = False
) -> models.AppliedGrid:
    """Take a workbook back. Each changed row is applied, or is listed with why it was not."""
    return spreadsheet.apply(project, name, _only(uploads), who, overrule)


@router.get("/{name}/cell")
def open_cell(project: CurrentProject, name: Name, document: Name, outcome: Name) -> models.OpenCell:
    """One cell, with the place of each candidate's figures and all the paper's tables."""
    return grid.opened(project, name, document, outcome)


@router.post("/{name}/cell", openapi_extra=needs("review"))
def answer_cell(project: CurrentProject, name: Name, answer: models.CellAnswer, who: Who) -> models.Answered:
    """Decide a cell. Changing another person's answer is refused with 409, unless `overrule` is set."""
    return answering.answer(project, name, answer, who)


@router.post("/{name}/cell/preview", openapi_extra=needs("read"))
def preview_answer(project: CurrentProject, name: Name, answer: models.CellAnswer) -> models.Candidate:
    """The numbers that an answer would give. Nothing is stored."""
    return answering.preview(project, name, answer)


@router.get("/{name}/findings")
def protocol_findings(project: CurrentProject, name: Name, outcome: Name | None = None) -> list[models.ProtocolFinding]:
    """The summary of findings. Automated estimates, not medical advice."""
    return findings.findings(project, name, outcome)


@router.get("/{name}/forest", **file_of(*IMAGES.values()))
def protocol_forest(
    project: CurrentProject, name: Name, outcome: Name, format: Literal["svg", "png"] = "svg", only: Only | None = None
) -> Response:
    return Response(findings.forest(project, name, outcome, format, only), media_type=IMAGES[format])


@router.get("/{name}/sensitivity")
def protocol_sensitivity(project: CurrentProject, name: Name, outcome: Name) -> models.Sensitivity:
    """An outcome's finding on confirmed results only, at low risk of bias only, without each study, and by subgroup."""
    return findings.sensitivity(project, name, outcome)


@router.post("/{name}/judgements", openapi_extra=needs("review"))
def judge_domain(project: CurrentProject, name: Name, judgement: models.DomainJudgement, who: Who) -> models.Job:
    """Overrule one of GRADE's domains for an outcome, with a reason."""
    return findings.judge(project, name, judgement, who)
