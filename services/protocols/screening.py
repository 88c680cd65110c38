"""A protocol's screening as the API shows it, people's decisions on it, and its counts."""

from collections import Counter
from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError
from edgeproof.core.protocols.protocol import Protocol
from edgeproof.core.protocols.records import NO_VERSION, Report
from edgeproof.core.protocols.review import Review
from edgeproof.graph import documents, protocols
from edgeproof.graph.database import Runner, Transaction
from edgeproof.services.ingest import library
from edgeproof.services.protocols import reports, running
from edgeproof.services.runtime.project import Project


def _criterion(report: Report) -> str | None:
    return None if report.included else report.screening.criterion or "other"


def _shown(report: Report, review: Review) -> models.Screened:
    own, ruling, study = report.screening, report.ruling, review.study_of.get(report.key)
    reason = (ruling or own).reason
    if study and study.id != report.document:
        reason += f" It reports the same study as {study.id}."
    return models.Screened(
        document=report.document,
        included=report.included,
        reason=reason,
        criterion=_criterion(report),
        flagged=report.is_flagged,
        study=study.id if study else report.document,
        study_name=study.name if study else report.name,
        title=report.title,
        document_key=report.key,
        decided_by=ruling and ruling.who,
        automatic=f"{'Included' if own.included else 'Excluded'}: {own.reason}" if ruling else None,
        version=ruling.version if ruling else NO_VERSION,
        quote=own.quote or None,
        start=own.start if own.end else None,
        end=own.end or None,
    )


def listed(project: Project, name: str) -> list[models.Screened]:
    """Return every screened document: the flagged ones, the other included ones, then the excluded."""
    review = protocols.review(project.graph, name)
    ordered = sorted(review.reports, key=lambda one: (not one.is_flagged, _criterion(one) or "", one.document))
    return [_shown(one, review) for one in ordered]


def flow(project: Project, name: str) -> models.Flow:
    review, stored = protocols.review(project.graph, name), documents.count(project.graph)
    protocol, screened = review.protocol, review.reports
    return models.Flow(
        documents=max(stored, len(screened)),
        waiting=max(stored - len(screened), 0),
        screened=len(screened),
        excluded=dict(Counter(filter(None, map(_criterion, screened))).most_common()),
        reports=len(review.study_of),
        studies=len(review.studies),
        flagged=sum(one.is_flagged for one in screened),
        decided_by_people=sum(bool(one.ruling) for one in screened),
        with_results={
            protocol.label(outcome): sum(study.cell(outcome)[1].counts for study in review.studies)
            for outcome in protocol.outcomes
        },
    )


def screened(graph: Runner, protocol: Protocol, key: str, name: str) -> Report:
    """Return a document's report. Raises InputError if it has none yet."""
    if not (report := protocols.report(graph, protocol.name, key)):
        raise InputError(
            f"{name} has not been screened for {protocol.name} yet. Wait for its job, or run the protocol."
        )
    return report


def decide(project: Project, name: str, request: models.ScreeningDecision, who: str) -> models.Job:
    """Include or exclude a document on a person's word. The job reads a paper that is newly included."""
    document = library.named(project, request.document)
    same_as = library.named(project, request.same_as).id if request.same_as else None
    if not (reason := " ".join(request.reason.split())):
        raise InputError("Give a reason. The report prints it beside the document.")

    def commit(transaction: Transaction, protocol: Protocol, _: str) -> list[str]:
        old = screened(transaction, protocol, document.key, request.document)
        if old.screening.criterion == "retracted":
            raise InputError(
                f"{document.id} is retracted, and counts for nothing. `edgeproof retract --undo` ends that."
            )
        if old.ruling and request.replaces not in (None, old.ruling.version):
            raise ConflictError(f"{old.ruling.who} decided this in the meantime, so nothing was changed.")
        linked = same_as or (old.ruling and old.ruling.same_as)
        value = {"included": request.included, "reason": reason, "same_as": linked}
        protocols.decide(transaction, name, document.key, reports.SCREENING, value, who)
        new = replace(old, ruling=reports.ruling_in(protocols.decided(transaction, name, document.key)), stamp="")
        protocols.save_report(transaction, name, new)
        changed = running.changed_outcomes(protocol, old, new)
        return [protocol.claim(one).id for one in protocol.outcomes if one.key in changed]

    return running.change(project, name, "screen", commit)
