"""A protocol's findings: each outcome's synthesis as a row, as a forest plot, and on parts of its studies."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.protocols.protocol import Outcome, Protocol, bands_of
from edgeproof.core.protocols.review import Only, Review
from edgeproof.core.synthesis import grade, plots, wording
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.reading_off import trivial_band
from edgeproof.core.synthesis.selection.follow_up import main_frame, span
from edgeproof.core.synthesis.sensitivity import conclusions_without_each, subgroups
from edgeproof.graph import protocols
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Transaction
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.protocols import running
from edgeproof.services.protocols.saving import outcome_named
from edgeproof.services.rank.findings import absolute, effect
from edgeproof.services.runtime.project import Project

_ONLY: dict[Only, Any] = {"confirmed": "confirmed only", "low_risk": "low risk of bias only"}
NAMES_TOLD = 5


def _notes(review: Review, outcome: Outcome, synthesis: Synthesis) -> Iterator[str]:
    """Yield what a reader of the row should know: which results are not in its effect, and why."""
    names, unpooled = {study.id: study.name for study in review.studies}, dict[str, list[str]]()
    if synthesis.so_far not in (None, "inconclusive"):
        yield f"{wording.awaiting(synthesis)}. Decide the open cells to get a conclusion."
    results = [one.attestation for one in synthesis.playing("pooled")]
    if not all(map(main_frame(results).holds, results)):
        yield f"Follow-ups of {span(results)} are pooled together. To keep them apart, give the outcome a time."
    for one in (one for one in synthesis.studies if one.role != "pooled"):
        unpooled.setdefault(one.note, []).append(names.get(one.attestation.study, one.attestation.source))
    for note, own in unpooled.items():
        more = f" and {len(own) - NAMES_TOLD} more" * (len(own) > NAMES_TOLD)
        yield f"Not pooled, as {note}: {', '.join(own[:NAMES_TOLD])}{more}."
    alike: dict[object, list[str]] = {}
    for one in (one for one in synthesis.playing("pooled") if one.facts.intervention_events is None):
        alike.setdefault(one.facts.only_numbers(), []).append(names[one.attestation.study])
    if twins := next((own for own in alike.values() if len(own) > 1), None):
        yield f"{twins[0]} and {twins[1]} have the same numbers. If they report one study, join them with --same-as."
    flagged = {study.id for study in review.studies if study.cell(outcome)[0].is_flagged}
    if unsure := sum(one.attestation.study in flagged for one in synthesis.counted):
        which = (
            f"{unsure} of the {count} studies that count" if (count := len(synthesis.counted)) > 1 else "its one study"
        )
        yield f"The screening was unsure of {which}."
    if outcome.important and (scale := synthesis.scale):
        doubled = tuple((name, 2 * band) for name, band in bands_of(outcome.important).items())
        question = replace(synthesis.question, trivial=(*synthesis.question.trivial[len(doubled) :], *doubled))
        if trivial_band(replace(synthesis, question=question), scale) == trivial_band(synthesis, scale):
            pooled = f"{scale.measure}{f' in {scale.unit}' if scale.unit else ''}"
            yield f"The important effect, {outcome.important}, was not used: the studies are pooled as {pooled}."


def _finding(
    review: Review, outcome: Outcome, synthesis: Synthesis, record: ClaimRecord | None
) -> models.ProtocolFinding:
    claim, states = review.protocol.claim(outcome), Counter(study.cell(outcome)[1].state for study in review.studies)
    assessed = record.assessment if record and record.verdict_state == "done" else None
    # Between a change of the cells and the claim's being queued, its verdict is of other studies.
    is_current = assessed and (assessed.effect_conclusion, assessed.effect_confirmed) == (
        synthesis.effect_conclusion,
        synthesis.effect_confirmed,
    )
    graded = assessed if is_current and synthesis.effect_conclusion else None
    return models.ProtocolFinding(
        outcome=review.protocol.label(outcome),
        time=outcome.time,
        effect_conclusion=synthesis.effect_conclusion,
        effect=effect(synthesis.effect),
        effect_confirmed=synthesis.effect_confirmed,
        absolute=absolute(synthesis),
        studies=len(synthesis.counted),
        participants=synthesis.people,
        cells={state: states[state] for state in ("confirmed", "accepted", "proposed", "missing")},
        domains=[models.Domain(**vars(one)) for one in grade.rate(synthesis)],
        evidence_grade=graded and graded.evidence_grade,
        evidence_score=graded and graded.evidence_score,
        summary=graded and wording.sentence(synthesis, review.protocol.tested, graded.evidence_grade),
        claim_id=claim.id,
        pending=not is_current,
        notes=list(_notes(review, outcome, synthesis)),
    )


def findings(project: Project, name: str, outcome: str | None = None) -> list[models.ProtocolFinding]:
    """Return a row for each of a protocol's outcomes, or for one."""
    review, trivial = protocols.review(project.graph, name), project.settings.trivial_effects
    outcomes = [outcome_named(review.protocol, outcome)] if outcome else review.protocol.outcomes
    ids = [review.protocol.claim(one).id for one in outcomes]
    records = {one.id: one for one in lookup.get(project.graph, ids)}
    return [
        _finding(review, one, review.synthesis(one, trivial), records.get(id_))
        for one, id_ in zip(outcomes, ids, strict=True)
    ]


def forest(project: Project, name: str, outcome_name: str, format_: str, only: Only | None = None) -> bytes:
    review = protocols.review(project.graph, name)
    outcome = outcome_named(review.protocol, outcome_name)
    if not (synthesis := review.synthesis(outcome, project.settings.trivial_effects, only)).pool:
        raise NotFoundError(f"No result that counts gives an effect on {outcome.name}, so there is nothing to draw.")
    title = outcome.with_time + (f", {_ONLY[only]}" if only else "")
    return plots.forest(title, synthesis, format_, with_funnel=False)


def sensitivity(project: Project, name: str, outcome_name: str) -> models.Sensitivity:
    """Return an outcome's finding on confirmed results, on those at low risk of bias, without each, and by subgroup."""
    review, trivial = protocols.review(project.graph, name), project.settings.trivial_effects
    outcome, names = outcome_named(review.protocol, outcome_name), {study.id: study.name for study in review.studies}
    whole = review.synthesis(outcome, trivial)

    def analysis(kind: Any, part: Synthesis, without: str | None = None) -> models.Analysis:
        conclusion = part.effect_conclusion
        return models.Analysis(
            analysis=kind,
            without=without,
            studies=len(part.counted),
            effect_conclusion=conclusion,
            effect=effect(part.effect),
            differs=conclusion != whole.effect_conclusion,
        )

    analyses = [analysis(kind, review.synthesis(outcome, trivial, only)) for only, kind in _ONLY.items()]
    analyses += [analysis("leaving one out", part, names[id_]) for id_, part in conclusions_without_each(whole)]
    grouped = []
    for one in review.protocol.subgroups:
        by: Any = {study.id: study.group(one) for study in review.studies}
        groups, p_value = subgroups(whole, "year" if one.fact == "year" and not one.groups else by)
        own = [models.Subgroup(name=g.name, effect=effect(g.effect), participants=g.participants) for g in groups]
        grouped.append(models.Subgrouped(name=one.name, groups=own, p_value=p_value))
    return models.Sensitivity(outcome=review.protocol.label(outcome), analyses=analyses, subgroups=grouped)


def judge(project: Project, name: str, request: models.DomainJudgement, who: str) -> models.Job:
    """Store a reviewer's own rating of one of GRADE's domains. The certainty moves by as many levels as it does."""
    reason = " ".join(request.reason.split())
    if request.rating and not reason:
        raise InputError("Give a reason. The summary of findings prints it beside the rating.")

    def commit(transaction: Transaction, protocol: Protocol, _: str) -> list[str]:
        outcome = outcome_named(protocol, request.outcome)
        value: dict[str, str] = {"rating": request.rating, "reason": reason} if request.rating else {}
        protocols.judge(transaction, name, outcome.key, request.domain, value, who)
        return [protocol.claim(outcome).id]

    return running.change(project, name, "judge", commit)
