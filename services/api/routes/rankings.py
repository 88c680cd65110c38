"""Rankings, explanations, and the network behind them."""

from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Response

from edgeproof.client import models
from edgeproof.core.synthesis.sensitivity import StudyFilter
from edgeproof.services.api.access import needs
from edgeproof.services.api.downloads import MEDIA_TYPES, download
from edgeproof.services.api.parameters import CurrentProject, Limit, MaybeUploads, Name, Offset
from edgeproof.services.rank import by_class, explanations, graph_analysis, network_versions, rankings, sheets
from edgeproof.services.rank.networks import downloads, treatments
from edgeproof.services.rank.networks.gathering import NetworkAsked

router = APIRouter(tags=["rankings"])
Image = Literal["svg", "png"]
_IMAGES = {"svg": "image/svg+xml", "png": "image/png"}
_PICTURE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {t: {} for t in _IMAGES.values()}}},
}
_SHEETS: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {MEDIA_TYPES[f]: {} for f in ("csv", "xlsx")}}},
}


async def _passing(
    design: Annotated[list[models.Design], Query()] = [],  # noqa: B006
    since: int | None = None,
    until: int | None = None,
    humans: bool = False,
) -> StudyFilter:
    return StudyFilter(design, since, until, humans)


Passing = Annotated[StudyFilter, Depends(_passing)]


async def _asked(
    passing: Passing,
    outcome: Name | None = None,
    predicate: Name | None = None,
    negated: bool = False,
    any_direction: Annotated[bool, Query(description="Also what is stated only with another effect.")] = False,
    sort: Annotated[models.Sort, Query(description="The order within a group.")] = "certainty",
    within: Annotated[Name | None, Query(description="Only subjects of this class.")] = None,
) -> rankings.Asked:
    return rankings.Asked(outcome, predicate, negated, any_direction, passing, sort, within)


Asked = Annotated[rankings.Asked, Depends(_asked)]


@router.get("/rankings")
def rank(project: CurrentProject, asked: Asked, offset: Offset = 0, limit: Limit = 100) -> list[models.Ranked]:
    """Claims by outcome, group, the basis of their evidence, and its score. Automated estimates, not medical advice."""
    return rankings.rank(project, asked, offset, limit)


@router.get("/rankings/classes")
def rank_by_class(
    project: CurrentProject, asked: Asked, offset: Offset = 0, limit: Limit = 100
) -> list[models.RankedClass]:
    """A ranking gathered into the widest classes, each in the place of its best row. `within` opens one."""
    return by_class.ranked_classes(project, asked)[offset : offset + limit]


@router.get("/rankings/chart", **_PICTURE)
def chart(project: CurrentProject, asked: Asked, format: Image = "svg") -> Response:
    return Response(rankings.chart(project, asked, format), media_type=_IMAGES[format])


@router.get("/rankings/sheets", **_SHEETS)
def save_sheets(
    project: CurrentProject, asked: Asked, format: Literal["csv", "xlsx"] = "xlsx", sheet: sheets.Sheet = "findings"
) -> Response:
    """The summary of findings, or one row for each study and outcome. A workbook holds both.

    The sheets `revman` and `netmeta` hold the pooled studies as those tools take them.
    """
    return download(partial(sheets.write, project, asked, format, sheet), MEDIA_TYPES[format])


async def _network_asked(
    passing: Passing,
    outcome: Name,
    predicate: Annotated[Name, Query(description="What the P-scores are towards: increases or decreases.")],
    reference: Annotated[Name | None, Query(description="A treatment. By default, the controls.")] = None,
    measure: Annotated[models.NetworkMeasure | None, Query(description="By default, that of most studies.")] = None,
    method: Annotated[models.NetworkMethod, Query(description="The estimator of τ², or a fixed effect.")] = "REML",
    settled: Annotated[bool, Query(description="Answer 409 while claims on the outcome are being judged.")] = False,
) -> NetworkAsked:
    return NetworkAsked(outcome, predicate, reference, measure, method, passing, settled)


OfNetwork = Annotated[NetworkAsked, Depends(_network_asked)]


@router.get("/rankings/network")
def network(
    project: CurrentProject,
    asked: OfNetwork,
    detail: Annotated[list[models.NetworkDetail], Query(description="Longer tables to add.")] = [],  # noqa: B006
) -> models.Network:
    """An outcome's treatments, ranked by network meta-analysis. It is worked out now, and changes no verdict."""
    return treatments.rank(project, asked, detail).shown


@router.get("/rankings/network/plot", **_PICTURE)
def network_plot(
    project: CurrentProject,
    asked: OfNetwork,
    kind: Literal["network", "forest"] = "network",
    format: Image = "svg",
    part: Annotated[int | None, Query(ge=1, description="For a forest plot. By default, the reference's.")] = None,
) -> Response:
    """Which treatments the studies compare, or each treatment against the reference."""
    return Response(downloads.plot(project, asked, kind, part, format), media_type=_IMAGES[format])


@router.get("/rankings/network/sheets", **_SHEETS)
def network_sheets(
    project: CurrentProject,
    asked: OfNetwork,
    format: Literal["csv", "xlsx"] = "xlsx",
    table: models.NetworkTable = "ranking",
) -> Response:
    """One of a network's tables. A workbook holds them all."""
    return download(partial(downloads.write, project, asked, format, table), MEDIA_TYPES[format])


@router.get("/outcomes")
def outcomes(project: CurrentProject, like: Name | None = None, limit: Limit = 10) -> list[str]:
    """The commonest objects of claims, or those nearest to a name."""
    return rankings.outcomes(project, like, limit)


@router.get("/claims/{claim_id}/explanation")
def explain(
    project: CurrentProject,
    claim_id: str,
    passing: Passing,
    by: Annotated[Name | None, Query(description="A study fact or a rows' column, to pool in subgroups by.")] = None,
    predicate: Annotated[Name | None, Query(description="What `group` is towards, as in a ranking.")] = None,
    regress: Annotated[Name | None, Query(description="Such a moderator, to fit a meta-regression on.")] = None,
) -> models.Explanation:
    """A claim's studies that pass the filter, and the reasons for its grade."""
    return explanations.explain(project, claim_id, by, predicate, passing, regress)


@router.get("/claims/{claim_id}/bubble", **_PICTURE)
def bubble(
    project: CurrentProject, claim_id: str, moderator: Name, passing: Passing, format: Image = "svg"
) -> Response:
    """The claim's studies against a moderator, with the line of their meta-regression."""
    return Response(explanations.bubble(project, claim_id, moderator, format, passing), media_type=_IMAGES[format])


@router.get("/claims/{claim_id}/forest", **_PICTURE)
def forest(project: CurrentProject, claim_id: str, passing: Passing, format: Image = "svg") -> Response:
    return Response(explanations.forest(project, claim_id, format, passing), media_type=_IMAGES[format])


@router.get("/models")
def cards(project: CurrentProject) -> list[models.ModelCard]:
    return network_versions.cards(project)


@router.post("/models/files", status_code=202, openapi_extra=needs("admin"))
def train(project: CurrentProject, uploads: MaybeUploads, embeddings: bool = False) -> models.Job:
    """Refit the network on graded reviews and on any rows with a `grade`. It is used only if it measures better."""
    return network_versions.begin_training(project, uploads, embeddings)


@router.post("/models/{version}/use", status_code=202, openapi_extra=needs("admin"))
def use(project: CurrentProject, version: str) -> models.Job:
    return network_versions.use(project, version)


@router.post("/analysis", status_code=202, openapi_extra=needs("admin"))
def analyse(project: CurrentProject) -> models.Job:
    """Centrality, similar entities and embeddings, from Graph Data Science."""
    return graph_analysis.begin(project)
