"""What the methods that start with chat models share: a poll, its votes, and the verdict that follows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from edgeproof.core.domain.study import Direction
from edgeproof.core.domain.verdict import Attestation, Label, Question, Says, Stance, Usage, Verdict
from edgeproof.core.judges import chat
from edgeproof.core.judges.conclusion import Findings, conclude, nothing_found, synthesis_so_far, verdict
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.local import judge_numbers
from edgeproof.core.judges.methods.protocol import Panel
from edgeproof.core.judges.statements import asserted
from edgeproof.core.synthesis.label import deciding
from edgeproof.core.synthesis.wording import rests_on

PASSAGES_SHOWN = 4
Ballot = Callable[[str], chat.Vote]
"""Asks the model that it is given."""
_LABELS: dict[Stance, Label] = {"supports": "supported", "refutes": "refuted", "neutral": "unverified"}


@dataclass(frozen=True)
class Poll:
    """A question that is ready to be put to any model."""

    evidence: Evidence
    ballot: Ballot | None
    """None if there is nothing to ask about."""
    shown: Sequence[Attestation] = ()
    usage: Usage = Usage()
    """What preparing it cost."""


@dataclass(frozen=True)
class Count:
    votes: Sequence[chat.Vote]
    stance: Stance
    how: str = ""


def with_passages(panel: Panel, sentence: str, shown: Sequence[Attestation]) -> Ballot:
    texts = [attestation.passage.text for attestation in shown if attestation.passage]
    return lambda model: chat.ask_with_passages(panel.gateway, model, sentence, texts)


def _direction(read: Direction | None, stance: Stance, question: Question) -> Direction | None:
    """Return the result that a model's vote implies, given what the local judge had leant towards."""
    if question.asked == "affects":
        return "has_no_effect_on" if stance == "refutes" else read if read != "has_no_effect_on" else None
    if stance == "supports":
        return question.asked
    return read if read != question.asked else None


def cited(
    attestations: Sequence[Attestation], shown: Sequence[Attestation], votes: Sequence[chat.Vote], question: Question
) -> tuple[Attestation, ...]:
    """Give a passage that no judge had taken a side on the side of the model that cites it."""
    changed = {}
    for vote in votes:
        stance, one = vote.judgement.stance, shown[vote.passage] if shown else None
        if one and not one.counts and stance in ("supports", "refutes"):
            probability, direction = 0.8 if stance == "supports" else 0.2, _direction(one.direction, stance, question)
            says: Says | None = one.says and ("states" if stance == "supports" else "negation")
            changed[one] = replace(
                one, stance=stance, probability=probability, judge=vote.judgement.judge, direction=direction, says=says
            )
    return tuple(changed.get(attestation, attestation) for attestation in attestations)


class Voting(ABC):
    """A method whose verdict is a chat model's vote. Where rows give numbers that can be pooled, none is asked."""

    name: str
    reads_locally = False

    @abstractmethod
    def poll(self, evidence: Evidence, panel: Panel) -> Poll: ...

    def count(self, ballot: Ballot, panel: Panel) -> Count:
        """Ask the first model."""
        vote = ballot(panel.models[0])
        return Count([vote], vote.judgement.stance or "neutral")

    def needs_chat(self, local: Verdict, sure_from: float) -> bool:
        return True

    def consult(self, evidence: Evidence, local: Verdict | None, panel: Panel) -> Verdict:
        numbers = judge_numbers(evidence, panel.schema)
        if numbers.question.asked and synthesis_so_far(evidence, numbers).pool:
            return conclude(evidence, numbers, self.name, panel.calibration)
        poll, stated = self.poll(evidence, panel), tuple(asserted(evidence, panel.schema))
        evidence, question = poll.evidence, replace(numbers.question, asked=None)
        if not poll.ballot:
            return verdict(
                evidence, "unverified", 0.5, nothing_found(evidence), self.name, Findings(stated, (), question)
            )
        count = self.count(poll.ballot, panel)
        agreeing = [vote for vote in count.votes if vote.judgement.stance == count.stance]
        attestations = cited(poll.shown, poll.shown, agreeing, question)
        first, *others = (vote.judgement for vote in count.votes)
        judgements = (replace(first, usage=first.usage + poll.usage), *others)
        if not poll.shown:
            evidence, basis = (
                replace(evidence, documents=()),
                "No evidence was consulted: this is the model's own knowledge.",
            )
        else:
            basis = rests_on(sources) if (sources := deciding(attestations)) else "No passage settles it."
        probability, label = panel.calibration.probability(judgements), _LABELS[count.stance]
        if (label == "supported") != (probability >= 0.5):
            label = "unverified"
        reason = " ".join(filter(None, (count.how, basis, agreeing[0].judgement.reason if agreeing else "")))
        findings = Findings((*attestations, *stated), judgements, question)
        return verdict(evidence, label, probability, reason, self.name, findings)
