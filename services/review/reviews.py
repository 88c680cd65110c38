"""People's decisions on claims, and what they show about the graph and its judges."""

import math
from dataclasses import dataclass, replace
from functools import partial

from edgeproof.client import models
from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.verdict import Label
from edgeproof.core.evaluation import mistakes
from edgeproof.graph import decisions
from edgeproof.graph.claims import lookup, verdicts, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.decisions import DecisionRecord
from edgeproof.graph.entities import names
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.extract import mentions
from edgeproof.services.read import corrections
from edgeproof.services.review import audited_noise
from edgeproof.services.runtime import claim_views, scans
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import tuning

CONSIDERED = 2000
"""The most doubtful claims, among which the queue looks for the most consequential."""
NEIGHBOURS = 7
LEAST_PAGERANK = 0.15
"""That of an entity that nothing links to. It stands in for entities added since the analysis."""
TRUTH = {"supported": True, "refuted": False}


def review(
    project: Project, claim_id: str, request: models.Review, who: str, replaces: str | None = None
) -> models.Decision:
    """Record a person's verdict on a claim, and queue the claim so that its edge shows it."""
    claim_id = claim_views.stored_claim(project, claim_id, as_seen=True).id
    past = (entry.verdict for entry in verdicts.history(project.graph, claim_id))
    judged = next((verdict for verdict in past if verdict.method != "review"), None)
    value = request.model_dump() | {"judged": judged and judged.label, "judged_reason": judged and judged.reason}

    def commit(transaction: Transaction) -> DecisionRecord:
        decision = decisions.record(transaction, "review", claim_id, value, who, replaces)
        writes.requeue(transaction, [claim_id], "soon", None)
        tuning.learn_from_review(transaction, claim_id)
        return decision

    decision = project.graph.transact(commit)
    project.wake("soon")
    return claim_views.decision(decision)


def undo(project: Project, decision_id: str, who: str) -> models.Decision:
    """Undo a decision. The decision before it, if any, stands again."""
    if correction := corrections.stored(project, decision_id):
        undone = corrections.undo(project, decision_id, who).correction
        return claim_views.decision(replace(correction.decision, undone_by=undone.undone_by))
    schema = project.schema()

    def commit(transaction: Transaction) -> DecisionRecord:
        decision = decisions.undo(transaction, decision_id, who)
        if decision.kind == "protocol":
            raise InputError("That is a decision on a protocol. Make another, or reopen the cell.")
        if decision.kind == "review":
            writes.requeue(transaction, [decision.target], "soon", None)
            tuning.learn_from_review(transaction, decision.target)
        elif decision.kind == "annotation":
            mentions.settle(transaction, [decision.target], schema, "soon", None)
        elif decision.kind == "audit":
            audited_noise.follow(transaction, decision.target)
        return decision

    decision = project.graph.transact(commit)
    project.wake("soon")
    return claim_views.decision(decision)


def _ends(claim: Claim | ClaimRecord | lookup.Doubt) -> tuple[str, str]:
    return claim.subject_key, claim.object_key


def queue(project: Project, limit: int) -> list[models.Queued]:
    """Return the claims that most need a review, by their doubt times how much rests on them.

    How much rests on a claim is its ends' PageRank after `analyse`, and before that their number of edges.
    """
    graph = project.graph
    doubtful = scans.recent(project, "doubtful", scan := partial(lookup.doubtful, graph, CONSIDERED))
    if scans.is_large(project):  # Some may have been reviewed or judged again since.
        doubtful = scan([one.id for one in doubtful]) or scan()
    known = names.connections(graph, (key for one in doubtful for key in _ends(one)))
    analysed = any(end.centrality for end in known.values())
    weight = {key: (end.centrality or LEAST_PAGERANK) if analysed else end.edges for key, end in known.items()}
    rated = {
        one.id: (round(one.doubt, 3), round(math.log1p(sum(weight[key] for key in _ends(one))), 3)) for one in doubtful
    }
    first = sorted(rated, key=lambda id_: -math.prod(rated[id_]))[:limit]
    return [
        models.Queued(**vars(claim_views.claim(one)), doubt=rated[one.id][0], consequence=rated[one.id][1])
        for one in lookup.get(graph, first)
    ]


def neighbourhood(project: Project, claim_id: str) -> models.Neighbourhood:
    """Return some of the claims that share an entity with this one."""
    record = claim_views.stored_claim(project, claim_id)
    ids = [id_ for id_ in names.around(project.graph, _ends(record), NEIGHBOURS + 1) if id_ != record.id]
    edges = sum(end.edges for end in names.connections(project.graph, _ends(record)).values())
    return models.Neighbourhood(
        claims=list(map(claim_views.claim, lookup.get(project.graph, ids))), more=edges - 2 > len(ids)
    )


@dataclass(frozen=True)
class _Labelled:
    """A claim whose truth is known, with what the judges said."""

    claim: Claim
    truth: bool
    verdict: Label
    reason: str


def _from_reviews(project: Project) -> list[_Labelled]:
    reviews = decisions.reviews(project.graph)
    return [
        _Labelled(record.claim, TRUTH[review.verdict], review.judged, f"{review.judged_reason} {review.note}")
        for record in lookup.get(project.graph, reviews)
        if (review := reviews[record.id]).verdict in TRUTH and review.judged
    ]


def _from_check(project: Project, job_id: str, labels: dict[str, bool]) -> list[_Labelled]:
    return [
        _Labelled(check.triple.claim, labels[check.id], verdict.label, verdict.reason)
        for check in jobs.checks(project.graph, job_id, "", 1_000_000)
        if check.id in labels and (verdict := check.verdict)
    ]


def errors(project: Project, job_id: str | None = None, labels: dict[str, bool] | None = None) -> models.Errors:
    """Return where the judges were wrong, by the reviews or, given a check, by the labels of its rows."""
    known = _from_check(project, job_id, labels or {}) if job_id else _from_reviews(project)
    ends = names.connections(project.graph, (key for one in known for key in _ends(one.claim)))
    judged = [
        mistakes.CheckedVerdict(
            one.claim.id,
            f"{one.claim.subject} {one.claim.object}",
            one.claim.predicate,
            one.claim.subject_type,
            min(ends[key].edges for key in _ends(one.claim)),
            f"{'True' if one.truth else 'False'} but {one.verdict}: {one.reason}".strip(),
            (one.verdict == "supported") != one.truth,
        )
        for one in known
    ]
    return models.Errors(clusters=mistakes.clusters(judged), rates=mistakes.rates(judged))
