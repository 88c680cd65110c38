"""Asking a chat model what it knows, with no passages."""

from dataclasses import dataclass

from edgeproof.core.domain.sentence import affirmed
from edgeproof.core.judges import chat
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.methods.protocol import Panel
from edgeproof.core.judges.methods.voting import Poll, Voting


class Direct(Voting):
    name = "direct"

    def poll(self, evidence: Evidence, panel: Panel) -> Poll:
        sentence = affirmed(evidence.claim, panel.schema)
        return Poll(evidence, lambda model: chat.ask_directly(panel.gateway, model, sentence))


@dataclass
class Guided(Voting):
    """The model is told the schema's constraints, and asked for a reason."""

    name: str
    with_examples: bool

    def poll(self, evidence: Evidence, panel: Panel) -> Poll:
        sentence, predicate = affirmed(evidence.claim, panel.schema), panel.schema.predicate(evidence.claim.predicate)
        return Poll(
            evidence, lambda model: chat.ask_guided(panel.gateway, model, sentence, predicate, self.with_examples)
        )


DIRECT, GUIDED, GUIDED_FEW_SHOT = Direct(), Guided("guided", False), Guided("guided_few_shot", True)
