"""The client's calls for extracting, and for names."""

import warnings
from collections.abc import Callable, Iterable

from edgeproof.client import models
from edgeproof.client.transport import Paths, Transport, checked


class ExtractionCalls(Transport):
    def fetch(self, identifiers: Iterable[str]) -> models.Job:
        """Store papers from PubMed by PMID or PMCID, and ClinicalTrials.gov's records by NCT number."""
        return models.Job(**self._post("/documents/identifiers", list(identifiers)))

    def documents_of(self, job_id: str) -> list[str]:
        """Return the keys of the documents that a job was given."""
        return list(self._get(f"/jobs/{job_id}/documents"))

    def estimate(self, request: models.Extraction) -> models.Estimate:
        """Return the calls, tokens and cost that an extraction would take."""
        return models.Estimate(**self._post("/extractions/estimate", request.model_dump(exclude_unset=True)))

    def extract(self, request: models.Extraction) -> models.Job:
        """Turn stored documents into claims, and validate them."""
        return models.Job(**self._post("/extractions", request.model_dump(exclude_unset=True)))

    def passes(self, job_id: str) -> list[models.PassReport]:
        """Return the counts and cost of each pass of an extraction."""
        return [models.PassReport(**row) for row in self._get(f"/extractions/{job_id}/passes")]

    def extracted(self, job_id: str) -> list[models.Mention]:
        """Return the triples that an extraction found, with those that it rejected."""
        return [models.Mention(**row) for row in self._get(f"/extractions/{job_id}/mentions")]

    def mentions(self, document: str) -> list[models.Mention]:
        """Return the triples that were extracted from one document."""
        return [models.Mention(**row) for row in self._get("/mentions", document=document)]

    def annotate(self, annotation: models.Annotation) -> models.Mention:
        """Keep, delete, edit or add an extracted triple."""
        return models.Mention(**self._post("/annotations", annotation.model_dump()))

    def add_vocabulary(self, paths: Paths, *, encoding: str | None = None) -> models.Job:
        """Load synonyms, identifiers, classes and noise words."""
        return models.Job(**self._upload("/vocabulary/files", paths, encoding=encoding))

    def proposed_merges(self, notify: Callable[[str], object] = warnings.warn) -> list[models.Proposal]:
        """Return pairs of names that may be one entity, and were not merged. `notify` is told of any left out."""
        with self._reaching():
            response = checked(self._http.get("/merges"))
        if note := response.headers.get("Edgeproof-Note"):
            notify(note)
        return [models.Proposal(**row) for row in response.json()]

    def merges_made(self) -> list[models.Merge]:
        """Return the names that a rule or a person has merged, each with the reason."""
        return [models.Merge(**row) for row in self._get("/merges/made")]

    def resolve(self, *, merge: bool = True) -> models.Job:
        """Compare all names. The sure merges are made, unless `merge` is False, and the others are proposed."""
        return models.Job(**self._post("/resolutions", merge=merge))

    def name(self, name: str) -> models.NameCard:
        """Return what a name is merged with, and what is broader and narrower than it."""
        return models.NameCard(**self._get("/name", name=name))

    def merge(self, first: str, second: str) -> models.Job:
        """Let two names share their evidence."""
        return models.Job(**self._post("/merges", first=first, second=second))

    def unmerge(self, name: str) -> models.Job:
        """Set a name apart from those that it was merged with."""
        return models.Job(**self._send("DELETE", "/merges", params={"name": name}))
