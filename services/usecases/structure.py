"""Analysing the graph's structure, as a job."""

from edgeproof.client import models
from edgeproof.core.errors import InputError
from edgeproof.graph import structure, values
from edgeproof.services.usecases import rankers, tasks
from edgeproof.services.usecases.project import Project


def begin(project: Project) -> models.Job:
    if not project.settings.gds:
        raise InputError(
            "Graph Data Science holds a copy of the graph in Neo4j's heap. Allow it with EDGEPROOF_GDS=true."
        )
    return tasks.begin(project, "analyse", {})


def analyse(project: Project, job_id: str, _: object) -> None:
    # Sharing neighbours is weak evidence: two drugs of one class do.
    similar = [
        (a, b, round(likeness * 0.7, 2), "share most neighbours") for a, b, likeness in structure.analyse(project.graph)
    ]
    values.put(project.graph, "similar entities", similar)
    if any(card.current and card.embeddings for card in rankers.cards(project)):
        rankers.rescore(project, job_id)
