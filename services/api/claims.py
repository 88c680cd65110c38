"""Writing, finding and ranking claims."""

import time
from typing import Annotated

import anyio
from fastapi import APIRouter, Body, Header
from fastapi.concurrency import run_in_threadpool

from edgeproof.client import models
from edgeproof.core.errors import InputError
from edgeproof.core.schema import Schema
from edgeproof.graph import queries
from edgeproof.services.api.parameters import Budget, CurrentProject, Limit, Offset, Uploads
from edgeproof.services.usecases import gate, jobs, tuning, views
from edgeproof.services.usecases.intake import Intake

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
def ingest(project: CurrentProject, uploads: Uploads, budget: Budget) -> models.Job:
    """Store the triples of CSV, TSV or JSON Lines files, and validate them."""
    with Intake(project, "ingest", budget=budget) as intake:
        intake.triple_files(uploads)
    return jobs.report(project, intake.id)


@router.post("/checks", status_code=202)
def check(
    project: CurrentProject, uploads: Uploads, budget: Budget, method: models.Method | None = None, store: bool = True
) -> models.Job:
    """Like ingesting, with a result for each row by `method`. Without `store`, no edge changes."""
    with Intake(project, "check" if store else "bench", method, budget) as intake:
        intake.triple_files(uploads)
    return jobs.report(project, intake.id)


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
    filters = {
        "verdict": verdict,
        "state": state,
        "subject": subject,
        "predicate": predicate,
        "object": object,
        "gate": gate,
    }
    return views.claim_page(project, filters, after, limit)


@router.get("/claims/{claim_id}")
def get_claim(project: CurrentProject, claim_id: str) -> models.Provenance:
    """One claim, with every attestation and its verdict history."""
    return views.provenance(project, claim_id)


@router.post("/claims/{claim_id}/release")
def release(project: CurrentProject, claim_id: str) -> models.Claim:
    """Let a quarantined claim become an edge."""
    return gate.release(project, claim_id)


@router.get("/rankings")
def rank(
    project: CurrentProject,
    outcome: str | None = None,
    predicate: str | None = None,
    negated: bool = False,
    offset: Offset = 0,
    limit: Limit = 100,
) -> list[models.Claim]:
    """Claims by verdict, then by the basis of their evidence, then by its score."""
    return views.ranking(project, outcome, predicate, negated, offset, limit)


@router.post("/query")
def query(project: CurrentProject, request: models.Query) -> models.Table:
    """Read-only Cypher, or a named query."""
    if request.name and not request.cypher:
        columns, rows, truncated = queries.run_named(project.graph, request.name, request.parameters, request.limit)
    elif request.cypher and not request.name:
        columns, rows, truncated = queries.run(project.graph, request.cypher, request.parameters, request.limit)
    else:
        raise InputError("Give either `cypher` or the `name` of a query.")
    return models.Table(columns=columns, rows=rows, truncated=truncated)


@router.get("/queries")
def named_queries() -> dict[str, str]:
    """Each named query's Cypher."""
    return queries.named()


@router.patch("/schema")
def add_schema(
    project: CurrentProject, yaml: Annotated[bytes, Body(media_type="application/yaml")] = b"", name: str = "schema"
) -> Schema:
    """Add predicates to the project's schema. `name` is what error messages call the file."""
    return tuning.add_schema(project, yaml, name)
