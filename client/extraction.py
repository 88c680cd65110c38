"""The client's calls for extracting, and for names."""

from collections.abc import Iterable

from edgeproof.client import models
from edgeproof.client.transport import Paths, Transport


class ExtractionCalls(Transport):
    def fetch(self, identifiers: Iterable[str]) -> models.Job:
        """Store papers from PubMed and PubMed Central, by PMID or PMCID."""
        return models.Job(**self._post("/documents/identifiers", list(identifiers)))

    def documents_of(self, job_id: str) -> list[str]:
        """The keys of the documents that a job was given."""
        return list(self._get(f"/jobs/{job_id}/documents"))

    def estimate(self, request: models.Extraction) -> models.Estimate:
        return models.Estimate(**self._post("/extractions/estimate", request.model_dump()))

    def extract(self, request: models.Extraction) -> models.Job:
        return models.Job(**self._post("/extractions", request.model_dump()))

    def passes(self, job_id: str) -> list[models.PassReport]:
        return [models.PassReport(**row) for row in self._get(f"/extractions/{job_id}/passes")]

    def extracted(self, job_id: str) -> list[models.Mention]:
        return [models.Mention(**row) for row in self._get(f"/extractions/{job_id}/mentions")]

    def mentions(self, document: str) -> list[models.Mention]:
        return [models.Mention(**row) for row in self._get("/mentions", document=document)]

    def annotate(self, annotation: models.Annotation) -> models.Mention:
        return models.Mention(**self._post("/annotations", annotation.model_dump()))

    def add_vocabulary(self, paths: Paths) -> models.Job:
        return models.Job(**self._upload("/vocabulary/files", paths))

    def proposed_merges(self) -> list[models.Proposal]:
        return [models.Proposal(**row) for row in self._get("/merges")]

    def merge(self, first: str, second: str) -> models.Job:
        return models.Job(**self._post("/merges", first=first, second=second))

    def unmerge(self, name: str) -> models.Job:
        return models.Job(**self._send("DELETE", "/merges", params={"name": name}))
