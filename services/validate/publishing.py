"""Scoring finished verdicts, and storing what each changes: the history, the edge, and the gate."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.score import Score
from edgeproof.core.domain.verdict import Usage, Verdict
from edgeproof.core.inference.runtime import pause
from edgeproof.core.judges.conclusion import negated, reviewed
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.graph.claims.inputs import Inputs
from edgeproof.graph.claims.verdicts import NewVerdict, Publication
from edgeproof.graph.database import Database, Transaction
from edgeproof.graph.decisions import ReviewRecord
from edgeproof.graph.queue import jobs, life, work
from edgeproof.graph.queue.life import GateEvent
from edgeproof.graph.records.attestations import found_by_judge
from edgeproof.graph.records.claims import Assessment, ClaimRecord
from edgeproof.graph.records.work import CheckRecord
from edgeproof.services.rank import assessments
from edgeproof.services.rank.evidence_scores import score
from edgeproof.services.runtime.drafts import Draft
from edgeproof.services.runtime.leases import give_back
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import base_rates
from edgeproof.services.validate.causes import with_causes
from edgeproof.services.validate.gathering import DueClaim
from edgeproof.services.validate.isolation import isolating


@dataclass(frozen=True)
class Outcome:
    """A leased claim or check, with its final verdict and score."""

    item: ClaimRecord | CheckRecord
    verdict: Verdict
    score: Score
    scope: str
    """Names the documents that it was judged on."""
    seconds: float = 0.0
    """What the local judges spent on it, which its job is charged."""
    read: Inputs | None = None
    is_rescored: bool = False


def score_and_publish(
    project: Project, lease: work.Lease, finished: Sequence[tuple[DueClaim, Draft]], reviews: Mapping[str, ReviewRecord]
) -> None:
    """Score the finished verdicts, and store them in one transaction. One that cannot be stored fails alone."""
    if not finished:
        return
    rates = base_rates.current(project)

    def step(some: Sequence[tuple[DueClaim, Draft]]) -> list[Outcome]:
        final = [rates.applied(_final(due, draft, reviews.get(due.item.id))) for due, draft in some]
        scores = score(project, [due.item for due, _ in some], final)
        outcomes = [
            Outcome(due.item, found, scored, due.scope, _seconds(draft), draft.read, draft.step == "rescore")
            for (due, draft), found, scored in zip(some, final, scores, strict=True)
        ]
        pause()
        publish(project.graph, lease.token, outcomes)
        return outcomes

    for (due, _), result in zip(finished, isolating(step, finished), strict=True):
        if isinstance(result, Exception):
            give_back(project, replace(lease, items=[due.item]), result)
    if any(isinstance(due.item, ClaimRecord) and due.item.watched for due, _ in finished):
        project.wake("copy")


def _final(due: DueClaim, draft: Draft, review: ReviewRecord | None) -> Verdict:
    """Return a draft's verdict as it is published: on the claim with its negation, and under any review."""
    assert draft.verdict
    if draft.step == "rescore":
        return draft.verdict
    found = negated(draft.verdict) if due.claim.negated else draft.verdict
    return reviewed(found, review.verdict, review.who, review.note) if review else found


def _seconds(draft: Draft) -> float:
    """Return the time that the local judges spent on a new verdict."""
    judgements = draft.verdict.judgements if draft.verdict and draft.step == "score" else ()
    return sum(one.usage.seconds for one in judgements if one.probability is not None)


def publish(graph: Database, token: str, outcomes: Sequence[Outcome]) -> None:
    """Store the outcomes whose lease still holds. The others were requeued or taken over, and are discarded."""
    checks = [(one.item, one.verdict) for one in outcomes if isinstance(one.item, CheckRecord)]
    claims = [(one, publication(one.item, one)) for one in outcomes if isinstance(one.item, ClaimRecord)]
    seconds: dict[str, float] = defaultdict(float)
    for one in outcomes:
        if one.item.job and one.seconds:
            seconds[one.item.job] += one.seconds

    def commit(transaction: Transaction) -> None:
        held = work.still_held(transaction, token, (one.item.id for one in outcomes))
        kept = [(outcome, made) for outcome, made in claims if made.claim.id in held]
        # A gate may have been opened since the lease began, so the claims behind one are read again under their locks.
        gated = {one.id: one for one in lookup.get(transaction, (made.claim.id for _, made in kept if made.claim.gate))}
        verdicts.save_checks(transaction, [(check, verdict) for check, verdict in checks if check.id in held])
        final = [publication(gated[made.claim.id], outcome) if made.claim.gate else made for outcome, made in kept]
        news = verdicts.save(transaction, with_causes(transaction, final))
        # Other publishers need these two locks too, so they are held only for the commit.
        rejudged = Counter(made.claim.job for made in final if made.claim.job and made.claim.recheck)
        jobs.charge_judging(transaction, seconds, rejudged)
        verdicts.announce(transaction, news)

    graph.transact(commit)


def publication(record: ClaimRecord, outcome: Outcome) -> Publication:
    """Return what the outcome changes. A verdict that says what the last one said adds nothing to the history."""
    verdict, new = outcome.verdict, None
    assessment = assessments.assess(verdict, outcome.score)
    if (content := _content(verdict, assessment)) != record.content:
        found = [found_by_judge(record.id, record.claim, n, a) for n, a in enumerate(verdict.attestations) if a.judge]
        new = NewVerdict(verdict, assessment, content, found)
    event: GateEvent = "refused"
    if verdict.label in record.accept:
        event = "accepted by review" if verdict.method == "review" else "accepted"
    gate = life.gate_after(record.gate, event)
    return Publication(record, outcome.scope, gate, new, outcome.read, outcome.is_rescored)


def _content(verdict: Verdict, assessment: Assessment) -> str:
    """Return a digest of what a verdict says, without what it cost or which documents were searched."""
    untimed = tuple(replace(judgement, usage=Usage()) for judgement in verdict.judgements)
    shown = {name: value for name, value in vars(assessment).items() if value is not None}
    return digest(verdicts.dump(replace(verdict, judgements=untimed, documents=())), shown)
