"""Counted and sorted pages of claims, and of what a job changed."""

from dataclasses import replace
from functools import partial

from edgeproof.client import models
from edgeproof.graph.claims import listings, lookup
from edgeproof.graph.claims.listings import ClaimSearch as ClaimSearch
from edgeproof.graph.queue import jobs
from edgeproof.services.runtime import claim_views, scans
from edgeproof.services.runtime.project import Project

WHOLE_WORDS = "Only whole words of names were looked up. To find parts of words too, choose an order, which is slower."
UNSORTED = "These are in no order. To sort so many claims, choose one, which is slower."


def claims(project: Project, search: ClaimSearch, offset: int, limit: int) -> models.ClaimListing:
    """Return a page of the claims that meet every condition. A predicate also matches its aliases in the schema."""
    if search.job:
        jobs.get(project.graph, search.job)
    search = replace(
        search, relation=project.schema().relation(named) if (named := (search.relation or "").strip()) else None
    )
    total, ids, note = _found(project, search, offset, limit)
    shown = list(map(claim_views.claim, lookup.get(project.graph, ids)))
    return models.ClaimListing(total=total, claims=shown, note=note)


def _found(project: Project, search: ClaimSearch, offset: int, limit: int) -> tuple[int, list[str], str | None]:
    """Return the number of matches, a page's ids, and a note if an index stood in for a scan."""
    find = partial(listings.claims, project.graph, search, offset, limit)
    if search.job:
        return *find(), None
    if search.sort == "any" and scans.is_large(project):
        if listings.has_words(search) and (found := find(by_index=True))[0]:
            return *found, WHOLE_WORDS
        if search == ClaimSearch(verdicts=search.verdicts, sort="any"):
            return *listings.unsorted(project.graph, search.verdicts, offset, limit), UNSORTED
    return *scans.current(project, repr((search, offset, limit)), find), None


def changes(project: Project, job_id: str, offset: int, limit: int) -> models.ChangeListing:
    """Return a page of the claims whose findings a job changed. A claim's first verdict is no change."""
    jobs.get(project.graph, job_id)
    total, found = listings.changes(project.graph, job_id, offset, limit)
    records = {one.id: one for one in lookup.get(project.graph, [one.claim_id for one in found])}
    shown = [
        models.Change(
            before=claim_views.claim(replace(then, assessment=one.before)),
            after=claim_views.claim(replace(then, assessment=one.after)),
        )
        for one in found
        if one.claim_id in records
        for then in [replace(records[one.claim_id], verdict_state="done", verdict_at=None, error=None)]
    ]
    return models.ChangeListing(total=total, changes=shown)
