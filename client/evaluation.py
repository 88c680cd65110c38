"""The client's calls for reviews, scores and audits."""

from collections.abc import Mapping, Sequence

from edgeproof.client import models
from edgeproof.client.transport import Paths, Transport


class EvaluationCalls(Transport):
    def review(
        self, claim_id: str, verdict: models.Label, note: str = "", *, grade: models.Grade | None = None
    ) -> models.Decision:
        return models.Decision(
            **self._post(f"/claims/{claim_id}/reviews", {"verdict": verdict, "note": note, "grade": grade})
        )

    def undo(self, decision_id: str) -> models.Decision:
        return models.Decision(**self._post(f"/decisions/{decision_id}/undo"))

    def review_queue(self, limit: int = 50) -> list[models.Queued]:
        return [models.Queued(**row) for row in self._get("/review-queue", limit=limit)]

    def neighbourhood(self, claim_id: str) -> models.Neighbourhood:
        return models.Neighbourhood(**self._get(f"/claims/{claim_id}/neighbourhood"))

    def draw_sample(self, margin: float = 0.05, *, seed: int | None = None) -> models.Sample:
        return models.Sample(**self._post("/samples", margin=margin, seed=seed))

    def sample(self, sample_id: str) -> models.Sample:
        return models.Sample(**self._get(f"/samples/{sample_id}"))

    def errors(self, job_id: str | None = None, labels: Mapping[str, bool] | None = None) -> models.Errors:
        """Against reviews, or for a check against `labels`, which go by each result's `position`."""
        return models.Errors(
            **self._post(f"/jobs/{job_id}/errors", dict(labels or {})) if job_id else self._get("/errors")
        )

    def references(self) -> list[models.Reference]:
        return [models.Reference(**row) for row in self._get("/references")]

    def reference(self, name: str) -> list[models.Item]:
        return [models.Item(**row) for row in self._get("/reference", name=name)]

    def add_reference(self, name: str, paths: Paths = ()) -> models.Reference:
        """A version made of these files, or with none, of the triples that annotators kept."""
        return models.Reference(**self._upload("/references/files", paths, name=name))

    def score(
        self,
        reference: str,
        paths: Paths = (),
        *,
        run: str | None = None,
        matching: models.Matching = "strict",
        passes: Sequence[str] = (),
        unfiltered: bool = False,
    ) -> models.Job:
        """Score files, or the extraction job `run`. When the job is done, its id is the score's."""
        options = {"run": run, "matching": matching, "passes": list(passes), "unfiltered": unfiltered}
        return models.Job(**self._upload("/scores/files", paths, reference=reference, **options))

    def scorings(self) -> list[models.Scoring]:
        return [models.Scoring(**row) for row in self._get("/scores")]

    def scoring(self, score_id: str) -> models.Scoring:
        return models.Scoring(**self._get(f"/scores/{score_id}"))

    def missed(self, score_id: str) -> list[models.Missed]:
        return [models.Missed(**row) for row in self._get(f"/scores/{score_id}/missed")]

    def audit(self, score_id: str, level: models.Level = "triple") -> models.Audit:
        return models.Audit(**self._get(f"/scores/{score_id}/audit", level=level))

    def decide(self, score_id: str, number: int, finding: models.Finding) -> models.Decision:
        return models.Decision(**self._post(f"/scores/{score_id}/audit/{number}", finding.model_dump()))

    def publish_reference(self, score_id: str, *, noise: bool = False) -> models.Reference:
        return models.Reference(**self._post(f"/scores/{score_id}/reference", noise=noise))
