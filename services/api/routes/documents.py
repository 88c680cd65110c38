"""Documents and sources."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query

from edgeproof.client import models
from edgeproof.core.formats.rows.records import Record
from edgeproof.services.api.parameters import CurrentProject, Limit, Name, Options, Uploads
from edgeproof.services.ingest import library, sources
from edgeproof.services.runtime.intake import Intake
from edgeproof.services.runtime.jobs import progress

router = APIRouter(tags=["documents"])
ThenRead = Annotated[bool, Query(description="Once they are stored, read their results into claims, as `next_job`.")]


@router.post("/documents", status_code=202)
def add_documents(project: CurrentProject, rows: list[dict[str, Any]]) -> models.Job:
    """Store document rows as evidence."""
    with Intake(project, "add") as intake:
        intake.document_rows(Record("request", number, row) for number, row in enumerate(rows, 1))
    return progress.report(project, intake.id)


@router.post("/documents/files", status_code=202)
def add_files(
    project: CurrentProject,
    uploads: Uploads,
    options: Options,
    same_name: models.SameName = "replace",
    read: ThenRead = False,
) -> models.Job:
    """Store PDF, Word, JATS or PubMed XML, MEDLINE, RIS, HTML, Markdown, text, JSON Lines, or a zip of them.

    ClinicalTrials.gov's JSON is stored too, as one document for each record.

    If a file has no identifier, and a stored document has its name and another text, `same_name` decides: `replace`
    that one, `keep` both, or `ask`, which leaves the file out with a rejection that gives its `namesake`.
    """
    with Intake(project, "add") as intake:
        intake.then_read(read)
        intake.document_files(uploads, options, same_name)
    return progress.report(project, intake.id)


@router.get("/documents")
def list_documents(project: CurrentProject, after: str = "", limit: Limit = 100) -> list[models.DocumentSummary]:
    """For the next page, pass the last `key` as `after`."""
    return library.document_page(project, after, limit)


@router.get("/document")
def get_document(project: CurrentProject, name: str) -> models.Document:
    """By id, PMCID, PMID, DOI, file name or key."""
    return library.document(project, name)


@router.get("/source")
def get_source(project: CurrentProject, name: Name) -> models.Source:
    """The documents that retracting this name would cover, and the other reports of the same study."""
    return sources.describe(project, name)


@router.post("/sources/retract", status_code=202)
def retract(project: CurrentProject, name: str, undo: bool = False, study: bool = False) -> models.Job:
    """The source is kept for audit and counts for nothing. `study` covers every report of the same study."""
    return sources.retract(project, name, undo, study)


@router.delete("/sources", status_code=202)
def remove(project: CurrentProject, name: str) -> models.Job:
    """Delete a source's documents, and the rows that cite it."""
    return sources.remove(project, name)


@router.post("/documents/identifiers", status_code=202)
def fetch(
    project: CurrentProject, identifiers: Annotated[list[Name], Body(max_length=1000)], read: ThenRead = False
) -> models.Job:
    """Store papers from PubMed and PubMed Central by PMID or PMCID, and ClinicalTrials.gov's records by NCT number."""
    with Intake(project, "add") as intake:
        intake.then_read(read)
        intake.identifiers(identifiers)
    return progress.report(project, intake.id)


@router.post("/retractions/files", status_code=202)
def retract_listed(project: CurrentProject, uploads: Uploads) -> models.Job:
    """Retract the papers in Retraction Watch's CSV."""
    return sources.retract_listed(project, uploads)
