"""The client's calls for rankings and the network."""

import time
from collections.abc import Callable, Iterator, Sequence
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import Literal, TypedDict, Unpack

from edgeproof.client import models
from edgeproof.client.transport import PAGE, ApiError, File, Paths, Transport

LOOK_SECONDS = 1


class Filters(TypedDict, total=False):
    negated: bool
    any_direction: bool
    design: Sequence[models.Design]
    since: int | None
    until: int | None
    humans: bool
    sort: models.Sort
    within: str | None


class NetworkOptions(TypedDict, total=False):
    reference: str | None
    measure: models.NetworkMeasure | None
    method: models.NetworkMethod
    design: Sequence[models.Design]
    since: int | None
    until: int | None
    humans: bool


def _format(file: File) -> str:
    return Path(file).suffix.lower().removeprefix(".")


class RankingCalls(Transport):
    def rank(
        self,
        outcome: str | None = None,
        predicate: str | None = None,
        *,
        limit: int | None = None,
        **filters: Unpack[Filters],
    ) -> Iterator[models.Ranked]:
        """Yield a ranking's rows, or only the first `limit`."""
        rows = self._pages("/rankings", None, min(limit or PAGE, PAGE), outcome=outcome, predicate=predicate, **filters)
        return (models.Ranked(**row) for row in islice(rows, limit))

    def rank_by_class(
        self, outcome: str | None = None, predicate: str | None = None, **filters: Unpack[Filters]
    ) -> Iterator[models.RankedClass]:
        """Return a ranking gathered into the widest classes. `within` opens one, and gives the classes below it."""
        rows = self._pages("/rankings/classes", None, outcome=outcome, predicate=predicate, **filters)
        return (models.RankedClass(**row) for row in rows)

    def save_chart(
        self, file: File, outcome: str | None = None, predicate: str | None = None, **filters: Unpack[Filters]
    ) -> None:
        """Draw a ranking, as .svg or .png."""
        self._download("/rankings/chart", file, format=_format(file), outcome=outcome, predicate=predicate, **filters)

    def save_findings(
        self,
        file: File,
        outcome: str | None = None,
        predicate: str | None = None,
        *,
        sheet: Literal["findings", "studies", "revman", "netmeta"] = "findings",
        **filters: Unpack[Filters],
    ) -> None:
        """Save a ranking as a summary of findings, or as its studies. A .csv holds one sheet, and an .xlsx both.

        The sheets "revman" and "netmeta" hold the pooled studies as those tools take them.
        """
        asked = {"outcome": outcome, "predicate": predicate, **filters}
        self._download("/rankings/sheets", file, format=_format(file), sheet=sheet, **asked)

    def network(
        self,
        outcome: str,
        predicate: str,
        *,
        detail: Sequence[models.NetworkDetail] = (),
        wait: float = 60,
        waiting: Callable[[str], object] | None = None,
        **options: Unpack[NetworkOptions],
    ) -> models.Network:
        """Return an outcome's treatments, ranked by network meta-analysis. `detail` adds its longer tables.

        It waits for the outcome's claims to be judged, until `wait` seconds pass with no progress. The notes then
        say how many are left. `waiting` is called once, with the reason, if it has to wait.
        """
        asked = {"outcome": outcome, "predicate": predicate, "detail": detail, **options}
        reason, since = "", time.monotonic()
        while True:
            try:
                settled = time.monotonic() - since < wait
                return models.Network(**self._get("/rankings/network", settled=settled, **asked))
            except ApiError as error:
                if error.status != HTTPStatus.CONFLICT or not settled:
                    raise
                if waiting and not reason:
                    waiting(str(error))
                if str(error) != reason:
                    reason, since = str(error), time.monotonic()
            time.sleep(LOOK_SECONDS)

    def save_network(
        self,
        file: File,
        outcome: str,
        predicate: str,
        *,
        table: models.NetworkTable = "ranking",
        **options: Unpack[NetworkOptions],
    ) -> None:
        """Save a network's tables. A .csv holds one, and an .xlsx all."""
        asked = {"outcome": outcome, "predicate": predicate, **options}
        self._download("/rankings/network/sheets", file, format=_format(file), table=table, **asked)

    def save_network_plot(
        self,
        file: File,
        outcome: str,
        predicate: str,
        *,
        kind: Literal["network", "forest"] = "network",
        **options: Unpack[NetworkOptions],
    ) -> None:
        """Draw which treatments the studies compare, or each against the reference, as .svg or .png."""
        asked = {"outcome": outcome, "predicate": predicate, **options}
        self._download("/rankings/network/plot", file, format=_format(file), kind=kind, **asked)

    def outcomes(self, like: str | None = None, limit: int = 10) -> list[str]:
        return list(self._get("/outcomes", like=like, limit=limit))

    def explain(self, claim_id: str, by: str | None = None, *, regress: str | None = None) -> models.Explanation:
        """Return a claim's studies and the reasons for its grade.

        `by` pools them in subgroups, and `regress` fits a meta-regression. Each names a study fact or a rows' column.
        """
        return models.Explanation(**self._get(f"/claims/{claim_id}/explanation", by=by, regress=regress))

    def save_bubble_plot(self, file: File, claim_id: str, moderator: str) -> None:
        """Draw a claim's meta-regression on a moderator, as .svg or .png."""
        self._download(f"/claims/{claim_id}/bubble", file, format=_format(file), moderator=moderator)

    def save_forest_plot(self, file: File, claim_id: str) -> None:
        self._download(f"/claims/{claim_id}/forest", file, format=_format(file))

    def model_cards(self) -> list[models.ModelCard]:
        return [models.ModelCard(**row) for row in self._get("/models")]

    def train(self, paths: Paths = (), *, embeddings: bool = False) -> models.Job:
        """Refit the network on graded reviews, and on any files of rows with a `grade`."""
        return models.Job(**self._upload("/models/files", paths, embeddings=embeddings))

    def use_model(self, version: str) -> models.Job:
        return models.Job(**self._post(f"/models/{version}/use"))

    def analyse(self) -> models.Job:
        return models.Job(**self._post("/analysis"))
