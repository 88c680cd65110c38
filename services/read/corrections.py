"""Making and undoing corrections. One transaction stores each, and queues the claims that it can reach."""

from collections.abc import Callable
from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import ConflictError, InputError, NotFoundError
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.trials.corrections.applying import left_with_old_figures
from edgeproof.core.trials.corrections.correction import Correction
from edgeproof.graph import decisions, documents, studies
from edgeproof.graph.claims import inputs, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.decisions import DecisionRecord
from edgeproof.graph.queue import jobs
from edgeproof.graph.studies import CorrectionRecord
from edgeproof.services.extract import from_results
from edgeproof.services.ingest import library
from edgeproof.services.read import views
from edgeproof.services.read.reach import reach
from edgeproof.services.read.requests import checked
from edgeproof.services.read.results import cited_by
from edgeproof.services.runtime.jobs.origins import origin
from edgeproof.services.runtime.jobs.progress import report
from edgeproof.services.runtime.jobs.revalidating import recheck
from edgeproof.services.runtime.jobs.starting import new_id
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import Paper, papers


def correct(project: Project, request: models.Correction, who: str) -> models.Corrected:
    """Store a correction of a paper's reading, and judge again the claims whose results it changes."""
    document = library.named(project, request.document)
    cited = cited_by(project, request.claim) if request.claim else None

    def record(transaction: Transaction, paper: Paper) -> DecisionRecord:
        if not paper.as_read and request.action != "study":
            raise InputError(f"{request.document} has not been read. Run `edgeproof read` on it first.")
        reason = " ".join((request.reason or "").split()) or None
        return store(transaction, paper, replace(checked(request, paper, who, cited), reason=reason), who)

    return _change(project, document, record, request.overrule)


def store(transaction: Transaction, paper: Paper, correction: Correction, who: str) -> DecisionRecord:
    """Store a checked correction. `follow_up` must be called in the same transaction."""
    changed = correction.result and correction.result.id
    names = [one.intervention for one in paper.corrected.reading.results if one.id == changed]
    names += [name for part in ("intervention", "comparator", "name") if (name := correction.values.get(part))]
    names += [correction.asked.intervention] if correction.asked else []
    return studies.correct(transaction, paper.stored.key, correction, names, who)


def stored(project: Project, decision_id: str) -> CorrectionRecord | None:
    """Return the correction with this id, or None if there is no such decision or it is of another kind."""
    return studies.correction(project.graph, decision_id)


def undo(project: Project, decision_id: str, who: str) -> models.Corrected:
    """Undo a correction. It stays on record, and those made before and after it still stand."""
    if not (record := stored(project, decision_id)):
        raise NotFoundError(f"There is no correction {decision_id}.")
    if not (key := studies.current_key(project.graph, record.version)):
        raise NotFoundError(f"The paper that correction {decision_id} was made on has been removed.")
    (document,) = documents.load(project.graph, [key])
    return _change(project, document, lambda transaction, _: decisions.undo(transaction, decision_id, who), True)


def refuse_impossible(before: Paper, after: Paper) -> None:
    """Raise InputError if a result's numbers have become impossible, as when an arm shrinks below its events."""
    already = {one.id for one in before.corrected.reading.results if one.facts.impossibility}
    for result in after.corrected.reading.results:
        if not result.excluded and result.id not in already and (problem := result.facts.impossibility):
            raise InputError(f"In result {result.id} ({result.outcome}), {problem}. Correct that result first.")
    left = {(one.entry, frozenset(one.arms or ())) for one in after.corrected.reading.results if one.numbers}
    reasons = [one for one in after.corrected.reading.dropped if one not in before.corrected.reading.dropped]
    for result in (one for one in before.corrected.reading.results if one.numbers and not one.excluded):
        entry = after.corrected.reading.entry_by_id.get(result.entry or "")
        reason = next((one.reason for one in reasons if entry and one.start == entry.start), None)
        if reason and (
            (result.entry, frozenset(result.arms or ())) not in left
            or result.id in after.corrected.standalone - before.corrected.standalone
        ):
            raise InputError(f"In result {result.id}, {reason}. Correct that result first.")


def refuse_overwriting(before: Paper, after: Paper) -> None:
    """Raise ConflictError if a value that one person gave has been changed by another."""
    for part, old in before.corrected.given.items():
        new = after.corrected.given.get(part, old)
        if new.who != old.who and new.value != old.value:
            did = "removed" if old.value is None else "set"
            where = "the study" if part.of == "study" else f"{part.of} {part.id}"
            value = "" if old.value is None else f" to {old.value}"
            raise ConflictError(
                f"{old.who} has {did} {part.name} of {where}{value}. Nothing was changed. "
                "To replace that, add --overrule (in the API, overrule: true)."
            )


def follow_up(
    project: Project, transaction: Transaction, before: Paper, job_id: str, overrule: bool, undoes: bool = False
) -> Paper:
    """Check a paper as this transaction's corrections leave it, start the job that judges its claims, and return it.

    A protocol's claims are left out. They are judged once their cells have changed, as the job's last step.
    """
    document = before.stored
    (after,) = papers(transaction, [document])
    if not overrule:
        refuse_overwriting(before, after)
    refuse_impossible(before, after)
    jobs.create(
        transaction, job_id, "correct", {"state": "running", "stored": True, **origin(project, [document.id], undoes)}
    )
    found = reach(project, transaction, before, after)
    writes.requeue(transaction, found.changed, "soon", job_id)
    ids = found.changed.union(from_results.refresh(transaction, document, project.schema(), "soon", job_id))
    jobs.add_batch(transaction, job_id, "1", jobs.queued(sorted(ids)))
    recheck(transaction, job_id, found.likely - ids, "soon")
    inputs.recheck(transaction, found.possible - ids, "bulk", job_id)
    return after


def _change(
    project: Project, document: Document, decide: Callable[[Transaction, Paper], DecisionRecord], overrule: bool
) -> models.Corrected:
    job_id = new_id()

    def commit(transaction: Transaction) -> tuple[DecisionRecord, Sheet]:
        studies.lock(transaction)
        (before,) = papers(transaction, [document])
        decision = decide(transaction, before)
        after = follow_up(project, transaction, before, job_id, overrule, bool(decision.undone_by))
        return decision, after.corrected.reading

    decision, reading = project.graph.transact(commit)
    record = studies.as_correction(decision)
    assert record
    project.wake("soon")
    left = [] if decision.undone_by else left_with_old_figures(reading, record.correction)
    return models.Corrected(
        correction=views.past_correction(document, record),
        reading=next(views.shown(project, [document.key])),
        job=report(project, job_id),
        notes=[
            f"Result {one.id} ({one.outcome}) has the old figures. Correct it too if they are wrong." for one in left
        ],
    )
