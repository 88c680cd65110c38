"""What every method of judging does, and what it is given to do it with."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.inference.gateway import Gateway
from edgeproof.core.inference.runtime import CrossEncoder
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.evidence import Evidence


@dataclass(frozen=True)
class Panel:
    """The chat models, and what they need to judge."""

    gateway: Gateway
    models: Sequence[str]
    schema: Schema
    calibration: Calibration
    reranker: Callable[[], CrossEncoder]
    search: Callable[[Sequence[str]], Sequence[Document]]
    """Finds more documents for some questions. Not used when rows name the documents."""
    consensus_of: str = "rag"
    tie_breaker: str | None = None
    larger: Mapping[str, str] = field(default_factory=dict)
    consistency: Mapping[str, float] = field(default_factory=dict)
    """How often each model has agreed with the majority."""
    sure_from: float = 0.8
    """The confidence at which the cascade stops asking."""
    unhelpful: Mapping[str, str] = field(default_factory=dict)
    """The models that the cascade passes over, each with the reason."""


class Judge(Protocol):
    """A method has two steps, since local models and chat models run in different workers."""

    @property
    def reads_locally(self) -> bool:
        """Whether the local judge reads the claim first."""

    def needs_chat(self, local: Verdict, sure_from: float) -> bool:
        """Whether to go on to `consult` after the local judge has given this verdict."""

    def consult(self, evidence: Evidence, local: Verdict | None, panel: Panel) -> Verdict:
        """Ask the chat models. `local` is the local judge's verdict, if the method reads locally."""
