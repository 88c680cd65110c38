"""Scores and explanations from the project's current network."""

import base64
from collections.abc import Sequence
from functools import lru_cache

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.domain.score import End, Explanation, Score
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.synthesis.network.estimates import Estimate
from edgeproof.core.synthesis.network.evidence import evidence_graph
from edgeproof.core.synthesis.network.part import Part
from edgeproof.gnn.explain import explain
from edgeproof.gnn.ranker import Ranker
from edgeproof.graph import values
from edgeproof.graph.database import Database, Runner, still_wanted
from edgeproof.graph.entities import names
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import CheckRecord
from edgeproof.services.runtime.project import Project

Item = Claim | ClaimRecord | CheckRecord
NamesAndKeys = tuple[tuple[str, str], ...]
BETWEEN_LOOKS = 200
"""How many verdicts are scored before asking again whether anybody waits for them."""


@lru_cache(maxsize=2)
def _ranker(graph: Database, version: str | None) -> Ranker:
    return Ranker(base64.b64decode(values.get(graph, f"weights/{version}")) if version else None)


def current_ranker(project: Project) -> Ranker:
    return _ranker(project.graph, values.get(project.graph, "ranker"))


def _named(item: Item) -> NamesAndKeys:
    """Return a claim's subject and object, each with its entity's key. A check has none: its score is not shown."""
    if isinstance(item, CheckRecord):
        return ()
    claim = item.claim if isinstance(item, ClaimRecord) else item
    return (claim.subject, item.subject_key), (claim.object, item.object_key)


def _placed(graph: Runner, pairs: Sequence[NamesAndKeys], embeddings: bool) -> list[tuple[End, ...]]:
    placed = names.get(graph, (key for pair in pairs for _, key in pair)) if embeddings else {}
    vectors = {key: tuple(name.embedding) for key, name in placed.items()}
    return [tuple(End(name, vectors.get(key, ())) for name, key in pair) for pair in pairs]


def ends_of(graph: Runner, items: Sequence[Item], embeddings: bool) -> list[tuple[End, ...]]:
    """Return each claim's ends as the network takes them, with their stored embeddings if those are wanted."""
    return _placed(graph, list(map(_named, items)), embeddings)


def score(project: Project, items: Sequence[Item], verdicts: Sequence[Verdict]) -> list[Score]:
    """Return the score of each claim's verdict."""
    ranker, scores = current_ranker(project), []
    ends = ends_of(project.graph, items, ranker.uses_embeddings)
    for at in range(0, len(verdicts), BETWEEN_LOOKS):
        still_wanted()
        scores += ranker.score(verdicts[at : at + BETWEEN_LOOKS], ends[at : at + BETWEEN_LOOKS])
    return scores


def explanation(project: Project, record: ClaimRecord, verdict: Verdict) -> Explanation:
    """Return what a claim's score would be without each fault, and without each study."""
    ranker = current_ranker(project)
    return explain(ranker, verdict, *ends_of(project.graph, [record], ranker.uses_embeddings))


def score_estimates(project: Project, part: Part, estimates: Sequence[Estimate]) -> list[Score]:
    """Return the scores of some estimates of a network of treatments."""
    if not estimates:
        return []
    ranker, outcome = current_ranker(project), part.links[0].results.question.outcome
    pairs = [tuple((name, entity_key(name)) for name in (one.treatment, outcome)) for one in estimates]
    ends = _placed(project.graph, pairs, ranker.uses_embeddings)
    return ranker.score_estimates(evidence_graph(part, estimates), ends)
