"""The local judge alone, and the cascade, which asks chat models when the local judge is unsure."""

from dataclasses import dataclass, replace

from edgeproof.core.domain.sentence import affirmed
from edgeproof.core.domain.verdict import Attestation, Verdict
from edgeproof.core.judges.checks import CHECKS
from edgeproof.core.judges.conclusion import Findings, conclude
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.methods.protocol import Panel
from edgeproof.core.judges.methods.voting import PASSAGES_SHOWN, cited, with_passages
from edgeproof.core.synthesis.synthesis import synthesise


def _shown(verdict: Verdict) -> list[Attestation]:
    """Return the passages that a chat model may be asked about. One that does not name the ends is no evidence."""
    quoted = (a for a in verdict.attestations if a.passage)
    return [a for a in quoted if a.finding != "subgroup" and a.says != "not_named"][:PASSAGES_SHOWN]


@dataclass(frozen=True)
class Cascade:
    escalates: bool
    reads_locally: bool = True

    def needs_chat(self, local: Verdict, sure_from: float) -> bool:
        """A chat model cannot settle a conflict, overrule the schema, or make trials larger than they were."""
        if not self.escalates or local.label == "conflicting" or CHECKS in local.models or not _shown(local):
            return False
        if local.question.asked:
            synthesis = synthesise(local.attestations, local.question)
            if synthesis.pool or synthesis.conclusion == "by_outcome":
                return False
            if synthesis.conclusion == "inconclusive":  # It can only mend a reading that is unsure.
                read = (one.attestation for one in synthesis.counted if one.sign and not one.attestation.confirmed)
                return any(max(one.probability, 1 - one.probability) < sure_from for one in read)
        return max(local.probability, 1 - local.probability) < sure_from

    def consult(self, evidence: Evidence, local: Verdict | None, panel: Panel) -> Verdict:
        """Put the local judge's passages to one model after another, until the verdict is sure.

        A model that reviews have shown to do more harm than good is passed over.
        """
        if local is None:
            raise ValueError("The cascade starts from the local judge's verdict.")
        shown, votes, current = _shown(local), [], local
        passed_over = []
        ballot = with_passages(panel, affirmed(evidence.claim, panel.schema), shown)
        for model in panel.models if self.escalates else ():
            if model in panel.unhelpful:
                passed_over.append(panel.unhelpful[model])
                continue
            votes.append(ballot(model))
            judgements = (*local.judgements, *(vote.judgement for vote in votes))
            findings = Findings(cited(local.attestations, shown, votes, local.question), judgements, local.question)
            current = conclude(evidence, findings, local.method, panel.calibration)
            if not self.needs_chat(current, panel.sure_from):
                break
        return replace(current, reason=" ".join([current.reason, *passed_over]))


CASCADE, LOCAL = Cascade(escalates=True), Cascade(escalates=False)
