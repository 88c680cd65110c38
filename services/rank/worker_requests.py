"""Asking a model worker for scores and explanations, since only those workers hold the network."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.domain.score import End, Explanation, Score
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.synthesis.network.estimates import Estimate
from edgeproof.core.synthesis.network.evidence import EvidenceGraph, evidence_graph
from edgeproof.core.synthesis.network.part import Part
from edgeproof.graph.database import Runner
from edgeproof.graph.entities import names
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import CheckRecord
from edgeproof.services.runtime.project import Project


@dataclass(frozen=True)
class EndName:
    """A claim's subject or object, with its entity's key."""

    name: str
    key: str


def end_names(item: Claim | ClaimRecord | CheckRecord) -> tuple[EndName, ...]:
    """Return a claim's two ends. A check has none, since its score is not shown."""
    if isinstance(item, CheckRecord):
        return ()
    claim = item.claim if isinstance(item, ClaimRecord) else item
    return EndName(claim.subject, item.subject_key), EndName(claim.object, item.object_key)


class ScoreRequest(BaseModel):
    """Verdicts to score, each with its claim's ends."""

    ends: list[tuple[EndName, ...]]
    verdicts: list[Verdict]
    explain: bool = False
    network: EvidenceGraph | None = None
    """A network's estimates, to score in place of verdicts. `ends` then has one entry for each."""


class ScoreReply(BaseModel):
    scores: list[Score]
    explanations: list[Explanation] = []


def ask(project: Project, asked: Sequence[tuple[ClaimRecord, Verdict]], explain: bool = False) -> ScoreReply:
    """Have a model worker score these verdicts, and wait for its reply."""
    if not asked:
        return ScoreReply(scores=[])
    ends = [end_names(record) for record, _ in asked]
    request = ScoreRequest(ends=ends, verdicts=[verdict for _, verdict in asked], explain=explain)
    return ScoreReply.model_validate_json(project.ask(request.model_dump_json()))


def ask_network(project: Project, part: Part, estimates: Sequence[Estimate]) -> list[Score]:
    """Have a model worker score these estimates of a network, and wait for its reply."""
    if not estimates:
        return []
    outcome = part.links[0].results.question.outcome
    ends = [tuple(EndName(name, entity_key(name)) for name in (one.treatment, outcome)) for one in estimates]
    request = ScoreRequest(ends=ends, verdicts=[], network=evidence_graph(part, estimates))
    return ScoreReply.model_validate_json(project.ask(request.model_dump_json(exclude_defaults=True))).scores


def ends_of(graph: Runner, ends: Sequence[tuple[EndName, ...]], embeddings: bool) -> list[tuple[End, ...]]:
    """Return the ends as the network takes them, with their stored embeddings if those are wanted."""
    placed = names.get(graph, (end.key for pair in ends for end in pair)) if embeddings else {}
    vectors = {key: tuple(name.embedding) for key, name in placed.items()}
    return [tuple(End(end.name, vectors.get(end.key, ())) for end in pair) for pair in ends]
