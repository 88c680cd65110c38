"""Giving Cypher a network. It is fitted for each query and passed in, so it is never stale and nothing is written."""

import re

from pydantic import BaseModel, ValidationError

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, describe
from edgeproof.services.query import cypher
from edgeproof.services.rank.networks import treatments
from edgeproof.services.rank.networks.gathering import NetworkAsked
from edgeproof.services.runtime.project import Project


class _Parameters(BaseModel, coerce_numbers_to_str=True):
    outcome: str
    predicate: str
    reference: str | None = None
    measure: models.NetworkMeasure | None = None
    method: models.NetworkMethod = "REML"


def with_network(project: Project, request: models.Query) -> models.Query:
    """Return a query with the rows of a network as its `$network`, if it uses that parameter and was given none."""
    text = request.cypher or cypher.named().get(request.name or "", "")
    if "network" in request.parameters or not re.search(r"\$network\b", text):
        return request
    try:
        asked = NetworkAsked(**vars(_Parameters.model_validate(request.parameters)))
    except ValidationError as error:
        raise InputError(f"$network needs the parameters outcome and predicate. {describe(error)}") from error
    found = treatments.rank(project, asked).shown
    rows = [row | {"notes": found.notes} for row in found.table("ranking")]
    return request.model_copy(update={"parameters": request.parameters | {"network": rows}})
