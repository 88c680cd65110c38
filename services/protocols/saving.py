"""Saving, listing and removing protocols, and finding their parts by name."""

from itertools import pairwise

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError, NotFoundError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.protocols.files import changes
from edgeproof.core.protocols.protocol import Outcome, Protocol
from edgeproof.core.protocols.review import Review
from edgeproof.graph import protocols
from edgeproof.graph.database import Transaction
from edgeproof.graph.protocols import Version
from edgeproof.services.protocols import running, searches
from edgeproof.services.runtime.intake import Intake
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.project import Project


def _shown(version: Version, before: Version | None = None) -> models.SavedProtocol:
    return models.SavedProtocol(
        name=version.protocol.name,
        version=version.number,
        protocol=version.protocol,
        who=version.who,
        at=version.at,
        changes=list(changes(before.protocol, version.protocol)) if before else [],
    )


def save(project: Project, protocol: Protocol, who: str, replaces: int | None = None) -> models.ProtocolRun:
    """Store a protocol, unless it is as it was, and start the job that brings its review up to date.

    `replaces` is the version that the person saw, or 0 for none. Raises ConflictError if there is a later one.
    """

    def commit(transaction: Transaction) -> models.SavedProtocol:
        protocols.lock(transaction)
        old = protocols.find(transaction, protocol.name)
        # Its claims' ids hold its name as it was first written.
        new = protocol.model_copy(update={"name": old.protocol.name}) if old else protocol
        protocols.mark_due(transaction, new.name, (one.key for one in new.outcomes))
        if old and old.protocol.model_dump() == new.model_dump():
            return _shown(old)
        if old and replaces not in (None, old.number):
            raise ConflictError(f"{old.who} has saved version {old.number} of {new.name}. Nothing was changed.")
        return _shown(protocols.save(transaction, new, who), old)

    version = project.graph.transact(commit)
    with Intake(project, running.RUN) as intake:
        intake.given([version.name])
        running.queue_stale(project, version.protocol, intake.id, counted=True)
    searches.begin_due(project)
    return models.ProtocolRun(saved=version, job=report(project, intake.id))


def listed(project: Project) -> list[models.SavedProtocol]:
    return [_shown(one) for one in protocols.current(project.graph)]


def saved(project: Project, name: str) -> models.SavedProtocol:
    return history(project, name)[-1]


def history(project: Project, name: str) -> list[models.SavedProtocol]:
    """Return every version of a protocol, the oldest first, each with what it changed."""
    protocols.get(project.graph, name)
    first, *others = protocols.history(project.graph, name)
    return [_shown(first), *(_shown(new, old) for old, new in pairwise((first, *others)))]


def remove(project: Project, name: str, who: str) -> models.Job:
    """Remove a protocol with its claims and edges. The papers keep their corrections."""

    def commit(transaction: Transaction, protocol: Protocol, job_id: str) -> list[str]:
        protocols.remove(transaction, protocol.name, who)
        return running.withdraw_claims(transaction, protocol.name, (), job_id)

    return running.change(project, name, "unprotocol", commit)


def review_of(project: Project, name: str) -> Review:
    return protocols.review(project.graph, name)


def outcome_named(protocol: Protocol, name: str) -> Outcome:
    """Return the outcome that has this label, name or other name."""
    wanted = normalise(name)
    found = [one for one in protocol.outcomes if wanted in map(normalise, (protocol.label(one), one.with_time))]
    found = found or [one for one in protocol.outcomes if wanted in map(normalise, one.names)]
    if len(found) == 1:
        return found[0]
    labels = "; ".join(map(protocol.label, found or protocol.outcomes))
    if found:
        raise InputError(f"{name} may be any of: {labels}.")
    raise NotFoundError(f"{protocol.name} has no outcome {name}. Its outcomes are: {labels}.")
