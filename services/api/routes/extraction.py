"""Extracting claims from documents, and the names that they use."""

from fastapi import APIRouter, Response

from edgeproof.client import models
from edgeproof.core.formats.decoding import base_name
from edgeproof.core.formats.vocabulary import Vocabulary, read_vocabulary
from edgeproof.services.api.access import needs
from edgeproof.services.api.parameters import CurrentProject, Name, Options, Replaces, Uploads, Who
from edgeproof.services.entities import classes, resolution, vocabulary
from edgeproof.services.extract import extraction, mentions
from edgeproof.services.runtime.jobs import progress

router = APIRouter(tags=["extraction"])


@router.post("/extractions", status_code=202)
def extract(project: CurrentProject, request: models.Extraction) -> models.Job:
    """Turn stored documents into claims, and validate them."""
    return extraction.begin(project, request)


@router.post("/extractions/estimate", openapi_extra=needs("read"))
def estimate(project: CurrentProject, request: models.Extraction) -> models.Estimate:
    return extraction.estimate(project, request)


@router.get("/extractions/{job_id}/passes")
def passes(project: CurrentProject, job_id: str) -> list[models.PassReport]:
    return extraction.passes(project, job_id)


@router.get("/extractions/{job_id}/mentions")
def extracted(project: CurrentProject, job_id: str) -> list[models.Mention]:
    """Every triple that the model gave, the rejected ones with their reasons."""
    return mentions.of_job(project, job_id)


@router.get("/mentions")
def mentions_in(project: CurrentProject, document: Name) -> list[models.Mention]:
    """What all runs and annotators found in one document."""
    return mentions.of_document(project, document)


@router.post("/annotations", openapi_extra=needs("review"))
def annotate(
    project: CurrentProject, request: models.Annotation, who: Who, replaces: Replaces = None
) -> models.Mention:
    return mentions.annotate(project, request, who, replaces)


@router.post("/vocabulary/files", status_code=202)
def add_vocabulary(project: CurrentProject, uploads: Uploads, options: Options) -> models.Job:
    """Synonyms, identifiers and classes from OBO, MeSH's XML, a table or YAML. YAML may also list noise."""
    found = [read_vocabulary(stream.read(), base_name(path), options) for path, stream in uploads]
    together = {part: [entry for one in found for entry in getattr(one, part)] for part in ("terms", "noise", "keep")}
    return progress.noted(project, vocabulary.add(project, Vocabulary(**together)), options.notes)


@router.get("/merges")
def proposed_merges(project: CurrentProject, response: Response) -> list[models.Proposal]:
    """Names that may be one thing's. If some names were not compared, the header `Edgeproof-Note` says so."""
    found, note = resolution.proposals(project)
    if note:
        response.headers["Edgeproof-Note"] = note
    return found


@router.get("/merges/made")
def merges_made(project: CurrentProject) -> list[models.Merge]:
    """The names that a rule or a person has merged, each with the reason."""
    return resolution.made(project)


@router.post("/resolutions", status_code=202)
def resolve(project: CurrentProject, merge: bool = True) -> models.Job:
    """Compare all names. The sure merges are made, unless `merge` is false, and the others are proposed."""
    return resolution.begin(project, merge)


@router.get("/name")
def describe_name(project: CurrentProject, name: Name) -> models.NameCard:
    """What a name is merged with, and what is broader and narrower than it."""
    return classes.describe(project, name)


@router.post("/merges", status_code=202)
def merge(project: CurrentProject, first: Name, second: Name) -> models.Job:
    """The two names' claims share their evidence. Both entities stay."""
    return vocabulary.merge(project, first, second)


@router.delete("/merges", status_code=202)
def unmerge(project: CurrentProject, name: Name) -> models.Job:
    return vocabulary.unmerge(project, name)
