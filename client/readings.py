"""The client's calls for reading papers, and for correcting what was read."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from edgeproof.client import models
from edgeproof.client.rankings import _format
from edgeproof.client.transport import File, Transport

READINGS_AT_ONCE = 10
"""The reading of a registry's record may run to megabytes."""


def _chosen(documents: Sequence[str], job: str | None, claim: str | None) -> dict[str, Any]:
    return {"document": [documents] if isinstance(documents, str) else list(documents), "job": job, "claim": claim}


class ReadingCalls(Transport):
    """Calls that take `documents`, `job` and `claim` cover those documents, that job's, and that claim's studies.

    With none of the three, they cover every document that has been read.
    """

    def read(
        self, documents: Iterable[str], *, model: str | None = None, budget: models.Budget | None = None
    ) -> models.Job:
        """Read stored documents into results. Those already read are left as they are, unless `model` is another."""
        names = [documents] if isinstance(documents, str) else list(documents)
        request = models.ReadRequest(documents=names, model=model, budget=budget or models.Budget())
        return models.Job(**self._post("/readings", request.model_dump()))

    def readings(
        self,
        documents: Sequence[str] = (),
        *,
        job: str | None = None,
        claim: str | None = None,
        cited: bool = False,
        measurements: bool = True,
    ) -> Iterator[models.Reading]:
        """Yield each document's results, measurements, arms, risk of bias and corrections, and what was dropped.

        With `cited`, each has only the results that the claim's verdict counts or proposes. Without
        `measurements`, it has none, and only the tables that its results come from.
        """
        chosen = _chosen(documents, job, claim) | {"cited": cited or None, "measurements": measurements}
        return (models.Reading(**row) for row in self._pages("/readings", None, READINGS_AT_ONCE, **chosen))

    def reading(self, document: str) -> models.Reading:
        """Return what was read from one document."""
        return next(self.readings([document]))

    def save_results(
        self,
        file: File,
        documents: Sequence[str] = (),
        *,
        job: str | None = None,
        claim: str | None = None,
    ) -> None:
        """Save a data-extraction sheet, with a row for each result, as .csv or .xlsx."""
        self._download("/readings/sheet", file, format=_format(file), **_chosen(documents, job, claim))

    def save_traffic_lights(
        self,
        file: File,
        documents: Sequence[str] = (),
        *,
        job: str | None = None,
        claim: str | None = None,
    ) -> None:
        """Save the figure of each study's risk of bias in each domain, as .svg or .png."""
        self._download("/readings/bias", file, format=_format(file), **_chosen(documents, job, claim))

    def correct(self, correction: models.Correction) -> models.Corrected:
        """Correct a paper's reading for every claim. Wait for the answer's `job` to see the new rankings."""
        return models.Corrected(**self._post("/corrections", correction.model_dump()))

    def undo_correction(self, correction_id: str) -> models.Corrected:
        """Undo a correction. It stays on record."""
        return models.Corrected(**self._post(f"/corrections/{correction_id}/undo"))
