"""Running a named query, or a user's read-only Cypher."""

from functools import partial

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.graph import queries
from edgeproof.services.runtime import scans
from edgeproof.services.runtime.claim_views import WHOLE_ID, stored_claim
from edgeproof.services.runtime.project import Project


def named() -> dict[str, str]:
    """Return each named query's Cypher."""
    return queries.named()


def run(project: Project, request: models.Query) -> models.Table:
    """Run the query. On the user's own Neo4j, Cypher of their own is refused unless the operator allows it."""
    if request.name and not request.cypher:
        parameters = dict(request.parameters)
        if 0 < len(start := str(parameters.get("claim_id") or "")) < WHOLE_ID:
            parameters["claim_id"] = stored_claim(project, start).id
        find = partial(queries.run_named, project.graph, request.name, parameters, request.limit)
        found = scans.current(project, request.model_dump_json(), find) if request.name == queries.OVERVIEW else find()
    elif request.cypher and not request.name:
        if not project.settings.user_cypher:
            raise InputError(
                "On your own Neo4j, only named queries run here. To allow Cypher, set EDGEPROOF_USER_CYPHER=true."
            )
        found = queries.run(project.graph, request.cypher, request.parameters, request.limit)
    else:
        raise InputError("Give either `cypher` or the `name` of a query.")
    return models.Table(columns=found.columns, rows=found.rows, truncated=found.truncated)
