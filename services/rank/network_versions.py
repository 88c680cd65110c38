"""The versions of the network that a project has, and which of them scores its claims."""

import json
from collections.abc import Iterable
from typing import get_args

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.formats.rows.files import read_records
from edgeproof.core.formats.rows.triples import Upload
from edgeproof.gnn.version import shipped_weights, version_of
from edgeproof.graph import values
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs
from edgeproof.services.runtime import tasks
from edgeproof.services.runtime.drafts import Draft
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.jobs.revalidating import queue_in_batches
from edgeproof.services.runtime.jobs.starting import start
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.runtime.whole_files import checked_or_refused


def _shipped() -> models.ModelCard:
    """Return the shipped weights' card. It is read from the file's header."""
    weights = shipped_weights()
    header = json.loads(weights[8 : 8 + int.from_bytes(weights[:8], "little")])
    return models.ModelCard(version=version_of(weights), **header["__metadata__"])


def cards(project: Project) -> list[models.ModelCard]:
    """Return the card of each version of the network, the shipped one first."""
    trained = sorted(values.under(project.graph, "card/").values(), key=lambda card: card["created_at"])
    found = [_shipped(), *(models.ModelCard(**card) for card in trained)]
    current = values.get(project.graph, "ranker") or found[0].version
    return [card.model_copy(update={"current": card.version == current}) for card in found]


def begin_training(project: Project, uploads: Iterable[Upload], embeddings: bool) -> models.Job:
    """Start a job that refits the network. Every row of the files must be valid and have a grade."""
    rows = []
    for path, stream in uploads:
        for record, _ in map(checked_or_refused, read_records(stream, path)):
            grade = "_".join(str(record.fields.get("grade")).lower().split())
            if grade not in get_args(models.Grade):
                raise InputError(f"{record.file} line {record.line}: grade must be high, moderate, low or very_low.")
            rows.append(record.fields | {"grade": grade})
    return tasks.begin(project, "train", {"rows": rows, "embeddings": embeddings})


def rescore(project: Project, job_id: str, claim_ids: Iterable[str] | None = None) -> None:
    """Have these claims, or all, scored again as part of a job, without judging them again."""
    draft = Draft(step="rescore", lane="bulk").model_dump_json()

    def queue(transaction: Transaction, ids: list[str]) -> list[str]:
        writes.rescore(transaction, ids, draft, job_id)
        return ids

    queue_in_batches(
        project, job_id, in_pages(lookup.all_ids(project.graph) if claim_ids is None else claim_ids), queue
    )


def use(project: Project, version: str, job_id: str | None = None) -> models.Job:
    """Make a version of the network the current one, and score every claim with it."""
    if version not in (versions := [card.version for card in cards(project)]):
        raise NotFoundError(f"There is no model {version}. There are: {', '.join(versions)}.")
    values.put(project.graph, "ranker", None if version == versions[0] else version)
    rescore(project, job_id := job_id or start(project, "rescore"))
    jobs.update(project.graph, job_id, {"state": "running"}, ["receiving"])
    return report(project, job_id)
