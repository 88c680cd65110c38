"""Writing, finding and ranking claims."""

import time
from typing import Annotated, Literal

import anyio
from fastapi import APIRouter, Body, Header
from fastapi.concurrency import run_in_threadpool

from edgeproof.client import models
from edgeproof.core.domain.schema import Schema
from edgeproof.services.api.access import needs
from edgeproof.services.api.parameters import Budget, CurrentProject, Layout, Limit, Name, Options, Uploads
from edgeproof.services.ingest import gate, layouts
from edgeproof.services.query import claims, cypher
from edgeproof.services.rank.networks.queries import with_network
from edgeproof.services.runtime.intake import Intake
from edgeproof.services.runtime.jobs import progress
from edgeproof.services.validate import tuning

router = APIRouter(tags=["claims"])


@router.post("/claims")
async def write(
    project: CurrentProject, request: models.Write, idempotency_key: Annotated[str | None, Header()] = None
) -> models.Written:
    """Write claims ahead of bulk work. One whose verdict misses the deadline comes back `pending`."""
    deadline = time.monotonic() + request.wait
    written = await run_in_threadpool(gate.write, project, request, idempotency_key)
    while time.monotonic() < deadline and any(claim.verdict_state == "pending" for claim in written.claims):
        await anyio.sleep(0.05)
        written.claims = await run_in_threadpool(gate.current, project, [claim.claim_id for claim in written.claims])
    return written


@router.post("/claims/files", status_code=202)
def ingest(
    project: CurrentProject,
    uploads: Uploads,
    layout: Layout,
    options: Options,
    budget: Budget,
    same_name: models.SameFile = "match",
) -> models.Job:
    """Store the triples of tables, JSON, RDF, KGX or APOC exports, and validate them.

    A table that is loaded again under its name replaces its earlier rows. `same_name` forces that, or keeps them.
    """
    with Intake(project, "ingest", budget=budget) as intake:
        intake.triple_files(uploads, layout, options, same_name)
    return progress.report(project, intake.id)


@router.post("/layouts/files")
def layouts_to_map(uploads: Uploads, options: Options) -> list[models.Layout | None]:
    """For each table whose columns need a `map`, its first rows. Null for any other file. Nothing is stored."""
    return [layouts.to_map(upload, options) for upload in uploads]


@router.post("/checks/files", status_code=202)
def check(
    project: CurrentProject,
    uploads: Uploads,
    layout: Layout,
    options: Options,
    budget: Budget,
    method: models.Method | None = None,
    store: bool = True,
    same_name: models.SameFile = "match",
) -> models.Job:
    """Like ingesting, with a result for each row by `method`. Without `store`, no edge changes."""
    with Intake(project, "check" if store else "bench", method, budget) as intake:
        intake.triple_files(uploads, layout, options, same_name if store else "keep")
    return progress.report(project, intake.id)


@router.get("/claims")
def list_claims(
    project: CurrentProject,
    verdict: models.Label | None = None,
    state: models.State | None = None,
    subject: str | None = None,
    predicate: str | None = None,
    object: str | None = None,
    gate: models.Gate | None = None,
    after: str = "",
    limit: Limit = 100,
) -> list[models.Claim]:
    """`subject` and `object` match any part of the name. Pass the last `claim_id` as `after`."""
    return claims.page(
        project,
        verdict=verdict,
        state=state,
        gate=gate,
        subject=subject,
        predicate=predicate,
        object=object,
        after=after,
        limit=limit,
    )


@router.get("/claims/{claim_id}")
def get_claim(project: CurrentProject, claim_id: str) -> models.Provenance:
    """One claim, with every attestation and its verdict history."""
    return claims.provenance(project, claim_id)


@router.post("/claims/{claim_id}/release", openapi_extra=needs("review"))
def release(project: CurrentProject, claim_id: str) -> models.Claim:
    """Let a quarantined claim become an edge."""
    return gate.release(project, claim_id)


@router.get("/search")
def search(
    project: CurrentProject,
    text: str,
    verdict: models.Label | None = None,
    limit: Limit = 10,
    by: Literal["names", "meaning"] = "names",
) -> list[models.Claim]:
    """The claims whose names best match a text, or with `by=meaning`, those that bear on a question."""
    return (claims.search_by_meaning if by == "meaning" else claims.search)(project, text, verdict, limit)


@router.post("/query", openapi_extra=needs("read"))
def query(project: CurrentProject, request: models.Query) -> models.Table:
    """Read-only Cypher, or a named query."""
    return cypher.run(project, with_network(project, request))


@router.get("/queries")
def named_queries() -> dict[str, str]:
    """Each named query's Cypher."""
    return cypher.named()


@router.patch("/schema")
def add_schema(
    project: CurrentProject, yaml: Annotated[bytes, Body(media_type="application/yaml")] = b"", name: Name = "schema"
) -> Schema:
    """Add predicates to the project's schema. `name` is the file's, whose ending tells YAML from OWL."""
    return tuning.add_schema(project, yaml, name)
