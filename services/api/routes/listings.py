"""Counted and sorted pages, for people to browse."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from edgeproof.client import models
from edgeproof.services.api.parameters import CurrentProject, Limit, Name, Offset
from edgeproof.services.ingest import library
from edgeproof.services.query import listings

router = APIRouter(tags=["listings"])


@router.get("/listings/claims")
def claims(
    project: CurrentProject,
    text: Annotated[Name, Query(description="Words that must all be in the claim.")] = "",
    verdict: Annotated[list[models.Label], Query(description="Repeatable.")] = [],  # noqa: B006
    state: models.State | None = None,
    gate: models.Gate | None = None,
    subject: Name | None = None,
    predicate: Name | None = None,
    object: Name | None = None,
    job: Annotated[Name | None, Query(description="Only the claims that this job stated or judged again.")] = None,
    sort: Annotated[
        Literal["name", "certainty", "newest", "any"],
        Query(description="`any` is by name, except in a large project: see the answer's `note`."),
    ] = "name",
    offset: Offset = 0,
    limit: Limit = 50,
) -> models.ClaimListing:
    """The claims that meet every condition, and their number. To go through a large graph, use `/claims`."""
    search = listings.ClaimSearch(
        text, verdict, state, gate, relation=predicate, subject=subject, object=object, job=job, sort=sort
    )
    return listings.claims(project, search, offset, limit)


@router.get("/listings/documents")
def documents(
    project: CurrentProject,
    text: Annotated[Name, Query(description="Words of the title or a name, or of one passage.")] = "",
    job: Annotated[Name | None, Query(description="Only the documents that this job was given.")] = None,
    sort: Literal["title", "year", "size", "newest"] = "title",
    offset: Offset = 0,
    limit: Limit = 50,
) -> models.DocumentListing:
    """The documents that match, and their number."""
    return library.listing(project, library.DocumentSearch(text, sort, job), offset, limit)


@router.get("/jobs/{job_id}/changes")
def changes(project: CurrentProject, job_id: str, offset: Offset = 0, limit: Limit = 50) -> models.ChangeListing:
    """The claims whose verdict, effect, grade or number of studies a job changed, before and after."""
    return listings.changes(project, job_id, offset, limit)
