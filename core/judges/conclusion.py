"""Turning what the judges found into a verdict.

A claim of an effect takes its label from the synthesis of its studies. Any other takes it from its sources' stances.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from edgeproof.core.domain.verdict import Attestation, Judgement, Label, Question, Stance, Verdict
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.checks import CHECKS
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.grounding.pages import ROUNDS
from edgeproof.core.judges.grounding.wording import of_negated, what_sources_say
from edgeproof.core.judges.statements import with_provenance
from edgeproof.core.synthesis import wording
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.label import OPPOSITE, deciding, label_of, with_own_stance
from edgeproof.core.synthesis.selection.specimens import apart_by_specimen
from edgeproof.core.synthesis.synthesis import synthesise

_OPPOSITE_STANCE: dict[Stance, Stance] = {"supports": "refutes", "refutes": "supports", "neutral": "neutral"}
REFUTED_BELOW = 0.4
"""A source that denies a fact refutes it only if the calibrated probability is below this."""


@dataclass(frozen=True)
class Findings:
    """What the judges found for a claim, read without its negation."""

    attestations: tuple[Attestation, ...] = ()
    judgements: tuple[Judgement, ...] = ()
    question: Question = Question()
    nothing: str | None = None
    """Why no document addresses the claim, if a judge can tell."""


def _attested(evidence: Evidence, findings: Findings) -> tuple[Attestation, ...]:
    """Return the attestations as the verdict holds them, so that its synthesis is the one that gave its label."""
    found, question = with_provenance(evidence, findings.attestations), findings.question
    if not question.asked:
        return found
    return tuple(with_own_stance(one, question) for one in apart_by_specimen(found, question.outcome))


def synthesis_so_far(evidence: Evidence, findings: Findings) -> Synthesis:
    return synthesise(_attested(evidence, findings), findings.question)


def conclude(evidence: Evidence, findings: Findings, method: str, calibration: Calibration) -> Verdict:
    """Return the verdict that the evidence warrants, on the claim without its negation."""
    judgements, probability = findings.judgements, calibration.probability(findings.judgements)
    synthesis = synthesis_so_far(evidence, findings) if findings.question.asked else Synthesis(findings.question)
    label: Label = "unverified"
    if broken := next((j for j in judgements if j.judge == CHECKS), None):
        label, reason = "refuted", broken.reason
    elif {"supports", "refutes"} <= {judgement.stance for judgement in judgements}:
        reason = "The judges disagree."
    elif synthesis.conclusion != "no_result":
        label, reason = label_of(synthesis)[0], wording.reason(synthesis)
        probability = on_its_side(label, probability)
    else:
        label, reason = _by_stance(evidence, findings, probability)
        reason = f"{reason} {wording.unusable(synthesis)}".strip()
    if said := what_sources_say(findings.attestations, evidence.claim.negated):
        reason = f"{reason} {said}"
    return verdict(evidence, label, probability, reason, method, findings)


def on_its_side(label: Label, probability: float) -> float:
    """Return the nearest probability that agrees with the label. A calibration may move it only so far."""
    lowest, highest = {"supported": (0.5, 1.0), "refuted": (0.0, REFUTED_BELOW)}.get(label, (0.0, 1.0))
    return min(max(probability, lowest), highest)


def _by_stance(evidence: Evidence, findings: Findings, probability: float) -> tuple[Label, str]:
    sources = deciding(findings.attestations)
    supporting, refuting = ([one for one in sources if one.stance == stance] for stance in ("supports", "refutes"))
    if supporting and refuting:
        sides = f"{wording.names(supporting)} against {wording.names(refuting)}"
        return "conflicting", f"Independent sources disagree: {sides}."
    if supporting and probability >= 0.5:
        return "supported", wording.rests_on(supporting)
    if refuting and probability < REFUTED_BELOW:
        return "refuted", wording.rests_on(refuting)
    if sources:
        return "unverified", f"The evidence is too weak to settle it ({wording.names(sources)})."
    said = "No passage that was read settles it." if findings.judgements else nothing_found(evidence)
    return "unverified", f"{said} {findings.nothing or ''}".strip()


def verdict(
    evidence: Evidence, label: Label, probability: float, reason: str, method: str, findings: Findings = Findings()
) -> Verdict:
    """Return a verdict with this label, its attestations in order of strength, each under its own stance."""
    if evidence.missing:
        reason += f" Not stored: {_first_few(evidence.missing)}."
    reason = " ".join((reason, *_unread(evidence, findings), *evidence.caveats))
    attestations, question = _attested(evidence, findings), findings.question
    leading = {"refuted": "refutes", "supported": "supports"}.get(label)
    ordered = sorted(
        attestations,
        key=lambda a: (
            not a.judge,
            not a.counts,
            a.stance != leading,
            -abs(a.probability - 0.5) if a.counts else -a.probability,
            a.source,
        ),
    )
    searched = tuple(document.id for document in evidence.documents)
    return Verdict(
        label, round(probability, 4), reason, method, tuple(ordered), findings.judgements, searched, question
    )


def _unread(evidence: Evidence, findings: Findings) -> list[str]:
    """Say how many documents name a fact's ends but do not count, since reading stopped before it came to them."""
    read = [one.passage.document_key for one in findings.attestations if one.judge and one.passage]
    if len(read) < ROUNDS[0] or not (unread := len(evidence.naming_both.difference(read))):
        return []
    others = f"{unread:,} more documents name" if unread > 1 else "One more document names"
    return [f"{others} both ends, but only the best {len(read)} passages were read."]


def nothing_found(evidence: Evidence) -> str:
    if any(s.facts.describes_a_study and not s.extracted for s in evidence.statements):
        return "Its rows describe a study, but give no passage or interval that shows the result."
    if evidence.retracted:
        return f"No document that counts addresses it. Retracted: {_first_few(evidence.retracted)}."
    return "No document addresses it."


def _first_few(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def negated(found: Verdict) -> Verdict:
    """Return the same evidence as a verdict on the opposite claim."""
    attestations = tuple(
        replace(a, stance=_OPPOSITE_STANCE[a.stance], probability=1 - a.probability, says=of_negated(a.says))
        for a in found.attestations
    )
    judgements = tuple(
        replace(
            j,
            stance=j.stance and _OPPOSITE_STANCE[j.stance],
            probability=None if j.probability is None else 1 - j.probability,
        )
        for j in found.judgements
    )
    return replace(
        found,
        label=OPPOSITE.get(found.label, found.label),
        probability=round(1 - found.probability, 4),
        attestations=attestations,
        judgements=judgements,
        question=replace(found.question, negated=not found.question.negated),
    )


def reviewed(found: Verdict, label: Label, who: str, note: str) -> Verdict:
    """Return the verdict under a person's decision, which outranks every judge. The judges' passages stay."""
    probability = {"supported": 1.0, "refuted": 0.0}.get(label, 0.5)
    return replace(
        found, label=label, probability=probability, reason=f"Reviewed by {who}. {note}".strip(), method="review"
    )
