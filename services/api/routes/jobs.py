"""Jobs and failed work."""

from fastapi import APIRouter

from edgeproof.client import models
from edgeproof.services.api.access import needs
from edgeproof.services.api.parameters import CurrentProject, Limit, Offset
from edgeproof.services.ingest import library, reloading
from edgeproof.services.runtime.jobs import control, progress
from edgeproof.services.validate import checks, tuning

router = APIRouter(tags=["jobs"])


@router.get("/jobs")
def list_jobs(project: CurrentProject, limit: Limit = 20, offset: Offset = 0) -> list[models.Job]:
    """The newest first."""
    return progress.recent(project, limit, offset)


@router.get("/jobs/{job_id}")
def get_job(project: CurrentProject, job_id: str) -> models.Job:
    return progress.report(project, job_id)


@router.get("/jobs/{job_id}/results")
def results(project: CurrentProject, job_id: str, after: str = "", limit: Limit = 100) -> list[models.Result]:
    """A check's result for each row, in the order of the file."""
    return checks.results(project, job_id, after, limit)


@router.get("/jobs/{job_id}/rejections")
def rejections(project: CurrentProject, job_id: str, offset: Offset = 0, limit: Limit = 100) -> list[models.Rejection]:
    """The rows and files that were not loaded, each with its reason."""
    return progress.rejections(project, job_id, offset, limit)


@router.post("/jobs/{job_id}/cancel")
def cancel(project: CurrentProject, job_id: str) -> models.Job:
    return control.cancel(project, job_id)


@router.post("/jobs/{job_id}/unload", status_code=202)
def unload(project: CurrentProject, job_id: str) -> models.Job:
    """Undo an ingest or a check: take its rows out, and put back those that it replaced."""
    return reloading.begin_undo(project, job_id)


@router.post("/jobs/{job_id}/resume")
def resume(project: CurrentProject, job_id: str, budget: models.Budget) -> models.Job:
    """Go on with a job that spent its budget. The new budget includes what was spent."""
    return control.resume(project, job_id, budget)


@router.post("/jobs/{job_id}/calibrate", openapi_extra=needs("admin"))
def calibrate(project: CurrentProject, job_id: str, labels: dict[str, bool]) -> models.Calibration:
    """Refit the job's method. `labels` says, by each result's `position`, whether the row is true."""
    return tuning.calibrate(project, job_id, labels)


@router.get("/failures")
def failures(project: CurrentProject, job: str | None = None, limit: Limit = 1000) -> list[models.Failure]:
    """Work that was given up on, with the cause."""
    return progress.failures(project, job, limit)


@router.post("/failures/retry")
def retry(project: CurrentProject, job: str | None = None) -> int:
    """Queue failed work again. Returns how much there was."""
    return control.retry(project, job)


@router.post("/failures/dismiss")
def dismiss(project: CurrentProject, job: str | None = None) -> int:
    """Give up for good on failed files and tasks, which become their jobs' rejections. Returns how many there were."""
    return control.dismiss(project, job)


@router.get("/jobs/{job_id}/documents")
def documents(project: CurrentProject, job_id: str) -> list[str]:
    """The keys of the documents that a job was given."""
    return library.documents_of(project, job_id)
