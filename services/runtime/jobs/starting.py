"""Starting a job that has no files to load."""

import uuid
from collections.abc import Sequence

from edgeproof.graph.queue import jobs
from edgeproof.services.runtime.jobs.origins import origin
from edgeproof.services.runtime.project import Project


def new_id() -> str:
    return uuid.uuid4().hex[:16]


def start(project: Project, kind: str, inputs: Sequence[str] = (), undoes: bool = False) -> str:
    """Create a job for claims that are already stored, and return its id. The caller fills it and sets it running."""
    return jobs.create(project.graph, new_id(), kind, {"state": "receiving", **origin(project, inputs, undoes)}).id
