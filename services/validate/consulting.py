"""The steps of validation that wait on others: chat models, and searches outside the graph."""

from collections.abc import Sequence
from functools import partial

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.formats.literature import fetch
from edgeproof.core.inference.files import RERANKER, ensure_model
from edgeproof.core.inference.gateway import BudgetSpentError, ModelFailedError
from edgeproof.core.inference.loaded import loaded_once
from edgeproof.core.inference.runtime import CrossEncoder
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.methods.protocol import Panel
from edgeproof.core.judges.registry import judge_of
from edgeproof.core.trials.appraisal import appraised
from edgeproof.graph import documents, values
from edgeproof.graph.queue import work
from edgeproof.services.runtime.drafts import Draft, draft_of
from edgeproof.services.runtime.leases import fail, pause
from edgeproof.services.runtime.ledger import gateway, ncbi, pace
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import gathering, searching, tuning
from edgeproof.services.validate.evidence import with_readings


@loaded_once
def _reranker() -> CrossEncoder:
    return CrossEncoder(ensure_model(RERANKER))


def _fetch(project: Project, query: str, job_id: str | None) -> None:
    """Search each outside source, and store the documents found.

    Each search is made only once, so a run can be repeated offline.
    """
    for source in project.settings.sources:
        earlier = values.get(project.graph, record := f"search/{digest(source, query)}", {})
        # Earlier versions also stored a search that failed as one that found nothing. Theirs are not `checked`.
        if not (earlier.get("found") or earlier.get("checked")):
            address, turn = getattr(project.settings, f"{source}_url"), partial(pace, project, source)
            found = fetch(source, address, query, turn, ncbi(project))
            # An abstract must not replace the full text of the same paper.
            known = documents.resolve(project.graph, {name for d in found for name in d.identifiers})
            stored = {name for name, source in known.items() if source.documents}
            new = [appraised(document) for document in found if stored.isdisjoint(document.identifiers)]
            project.graph.transact(lambda transaction, new=new: documents.store(transaction, new, job_id))  # type: ignore[misc]
            ids = [document.id for document in found]
            values.put(project.graph, record, {"source": source, "query": query, "found": ids, "checked": True})


def _keywords(claim: Claim) -> str:
    return f"{entity_name(claim.subject)} {entity_name(claim.object)}"


def _panel(project: Project, claim: Claim, method: str, job_id: str | None) -> Panel:
    """Return the chat models that judge a claim, with the settings and the search that they may use."""
    settings = project.settings

    def search(queries: Sequence[str]) -> list[Document]:
        for query in (_keywords(claim), *queries[1:]):
            _fetch(project, query, job_id)
        return searching.search(project, claim, queries, 5)

    agreement = values.get(project.graph, "agreement", {}) if len(settings.llm) > 1 else {}
    return Panel(
        gateway(project, job_id),
        settings.llm,
        project.schema(),
        project.calibrations().get(method, Calibration()),
        _reranker,
        search,
        settings.consensus_of,
        settings.tie_breaker,
        settings.larger_models,
        {model: agreed / asked for model, (agreed, asked) in agreement.items()},
        settings.escalate_below,
        tuning.unhelpful_models(project) if method == "cascade" else {},
    )


def _record_agreement(project: Project, verdict: Verdict) -> None:
    """Count, for each chat model, whether it agreed with the majority on this verdict."""
    votes = {j.judge: j.stance for j in verdict.judgements if j.stance and j.judge in project.settings.llm}
    stances = list(votes.values())
    majority = next((stance for stance in stances if 2 * stances.count(stance) > len(stances)), None)

    def add(counts: dict[str, list[int]]) -> dict[str, list[int]]:
        for model, stance in votes.items():
            agreed, asked = counts.get(model, (0, 0))
            counts[model] = [agreed + (stance == majority), asked + 1]
        return counts

    if majority and len(votes) > 1:
        project.graph.transact(lambda transaction: values.change(transaction, "agreement", add, {}))


def consult_outside(project: Project, lease: work.Lease) -> None:
    """Do the next step of one leased claim or check, a search or a chat model's judgement, and hand it back."""
    (item,), schema = lease.to_judge, project.schema()
    (due,) = gathering.load_due(project, [item], schema)
    draft, job_id = draft_of(item) or Draft(step="consult", lane="bulk"), item.job
    method = due.method or project.settings.method
    if problem := project.settings.lacks_for(method):
        fail(project, lease, f"On this worker {problem}.")
        return
    if draft.step == "fetch":
        _fetch(project, _keywords(due.claim), job_id)
        move = Draft(step="judge", lane=draft.lane).move(item)
    elif not draft.verdict and judge_of(method).reads_locally:  # The project's method has changed.
        move = Draft(step="judge", lane=draft.lane).move(item)
    else:
        (stored,) = gathering.gather(project, [due], schema)
        evidence, _ = with_readings(project, stored, schema, asks=False)
        panel = _panel(project, due.claim, method, job_id)
        try:
            verdict = judge_of(method).consult(evidence, draft.verdict, panel)
            if not draft.verdict:
                _record_agreement(project, verdict)
            move = Draft(step="score", lane=draft.lane, verdict=verdict, read=draft.read).move(item)
        except ModelFailedError as error:  # The gateway has done the retrying.
            fail(project, lease, str(error))
            return
        except BudgetSpentError as error:
            pause(project, lease, str(error))
            return
    work.finish(project.graph, lease.token, [move])
    project.wake(draft.lane)
