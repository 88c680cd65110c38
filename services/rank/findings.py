"""A claim's synthesis as a row of a summary of findings, and each of its studies as the API shows it."""

from dataclasses import replace

from edgeproof.client import models
from edgeproof.core.domain.claim import ANALYSIS
from edgeproof.core.domain.verdict import PooledEffect, Verdict
from edgeproof.core.synthesis import grade, wording
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.synthesis.label import label_of
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.runtime import claim_views

DIRECTIONS = ("increases", "decreases", "has_no_effect_on")
_KINDS = {
    "observational": "observational studies",
    "unknown": "studies of unknown design",
    "uncontrolled": "uncontrolled findings",
    "review": "narrative reviews",
    "case_report": "case reports",
}
"""The kinds of study that start below trials. Animals and cells are told of under indirectness."""


def effect(found: PooledEffect | None) -> models.Effect | None:
    if not found:
        return None
    return models.Effect(
        measure=found.measure,
        estimate=found.estimate,
        ci_low=found.ci_low,
        ci_high=found.ci_high,
        unit=found.unit,
        studies=found.studies,
        i2=found.i2,
        tau2=found.tau2,
        method=found.method,
        prediction_low=found.prediction_low,
        prediction_high=found.prediction_high,
        participants=found.participants,
    )


def absolute(synthesis: Synthesis) -> models.AbsoluteEffect | None:
    control = synthesis.control_risk
    if (
        control is None
        or not synthesis.effect
        or not (risks := wording.risk_with_intervention(synthesis.effect, control))
    ):
        return None
    return models.AbsoluteEffect(control_risk=control, risk=risks[0], ci_low=risks[1], ci_high=risks[2])


def group(verdict: Verdict, synthesis: Synthesis, own: str, asked: str) -> models.Group:
    """Return how the evidence stands towards the relation `asked`, from the verdict on a claim of relation `own`."""
    label, found = verdict.label, synthesis.conclusion
    if own == asked and (label != "refuted" or asked not in DIRECTIONS[:2]):
        return label
    if (
        own != asked
        and label == "supported"
        and own in DIRECTIONS
        and (verdict.method == "review" or found == "no_result")
    ):
        found = "trivial" if own == "has_no_effect_on" else own  # type: ignore[assignment]
        synthesis = replace(synthesis, conclusion=found)
    question = replace(synthesis.question, asked=asked)  # type: ignore[arg-type]
    towards = label_of(replace(synthesis, question=question))[0]
    if own != asked and (towards != "refuted" or asked not in DIRECTIONS[:2]):
        return towards
    if towards != "refuted":  # A reviewer, or a judge that read no result, refuted it.
        return "refuted"
    if found == "inconclusive":  # An important effect is ruled out on this side alone.
        return "refuted"
    return "opposite effect" if found in DIRECTIONS else "no effect"


def ranked(
    record: ClaimRecord, verdict: Verdict | None, synthesis: Synthesis | None, relation: str | None = None
) -> models.Ranked:
    """Return a claim's row. Its group is towards `relation`, or else towards its own."""
    shown = vars(claim_views.claim(record)) | {"outcome": " ".join(sorted(record.object_terms.split()))}
    shown["analysis"] = None if record.watched else dict(record.claim.qualifiers).get(ANALYSIS)
    if not verdict or not synthesis or not record.assessment:
        return models.Ranked(**shown, group="pending", finding="pending")
    row = models.Ranked(**shown, group=verdict.label)
    if not record.claim.negated:
        row.group = group(verdict, synthesis, record.relation, relation or record.relation)
    is_overruled = verdict.method == "review" and label_of(synthesis)[0] != verdict.label
    is_open = synthesis.effect_conclusion == "inconclusive" and row.group in ("unverified", "refuted")
    row.finding = "inconclusive" if is_open and not is_overruled else row.group
    row.effect_conclusion, row.effect_confirmed = synthesis.effect_conclusion, synthesis.effect_confirmed
    results = [study.attestation for study in synthesis.counted if study.attestation.judge]
    row.uncontrolled = bool(results) and all(one.finding in ("uncontrolled", "association") for one in results)
    row.conclusion = None if synthesis.conclusion == "no_result" else synthesis.conclusion
    if not synthesis.describes_studies:
        return row
    domains = grade.rate(synthesis)
    row.effect, row.absolute, row.participants = effect(synthesis.effect), absolute(synthesis), synthesis.people
    row.populations = sorted({study.facts.population for study in synthesis.counted if study.facts.population})
    row.designs = sorted({study.facts.design for study in synthesis.studies if study.facts.design})
    row.study_kind = synthesis.kind
    row.domains = [models.Domain(**vars(one)) for one in domains]
    row.lowered_for = [_KINDS[synthesis.kind]] if synthesis.kind in _KINDS else []
    row.lowered_for += [one.name.replace("_", " ") for one in domains if one.rating in ("serious", "very serious")]
    if not is_overruled:
        row.summary = wording.sentence(synthesis, record.claim.subject, record.assessment.evidence_grade)
    return row


def study(one: Study, synthesis: Synthesis, weight: float | None, score_without: float) -> models.Study:
    attestation = one.attestation
    return models.Study(
        source=attestation.source,
        name=wording.study_name(attestation),
        stance=attestation.stance,
        facts=one.facts.stated(),
        finding=attestation.finding,
        control=attestation.control,
        outcome=attestation.outcome,
        passage=attestation.passage.text if attestation.passage else None,
        document_key=(attestation.passage and attestation.passage.document_key) or None,
        direction=one.sign.direction if one.sign else attestation.direction,
        effect=effect(own_effect(one.facts, attestation.outcome or synthesis.question.outcome)),
        participants=one.facts.size,
        role=one.role,
        note=one.note or None,
        weight=weight,
        counted_in=one.counted_in,
        confirmed=attestation.confirmed,
        score_without=score_without,
    )
