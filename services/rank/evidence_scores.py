"""The project's current network, in a worker."""

import base64
from collections.abc import Callable, Sequence
from functools import lru_cache

from edgeproof.core.domain.score import Score
from edgeproof.core.domain.verdict import Verdict
from edgeproof.gnn.explain import explain
from edgeproof.gnn.ranker import Ranker
from edgeproof.graph import values
from edgeproof.graph.database import Database
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import CheckRecord
from edgeproof.services.rank.worker_requests import ScoreReply, ScoreRequest, end_names, ends_of
from edgeproof.services.runtime.project import Project


@lru_cache(maxsize=2)
def _ranker(graph: Database, version: str | None) -> Ranker:
    return Ranker(base64.b64decode(values.get(graph, f"weights/{version}")) if version else None)


def current_ranker(project: Project) -> Ranker:
    return _ranker(project.graph, values.get(project.graph, "ranker"))


def score(project: Project, items: Sequence[ClaimRecord | CheckRecord], verdicts: Sequence[Verdict]) -> list[Score]:
    ranker = current_ranker(project)
    return ranker.score(verdicts, ends_of(project.graph, list(map(end_names, items)), ranker.uses_embeddings))


def prepare_answer(project: Project, text: str) -> Callable[[], str]:
    """Read what a request needs from the graph, and return the function that answers it with no server."""
    request, ranker = ScoreRequest.model_validate_json(text), current_ranker(project)
    ends = ends_of(project.graph, request.ends, ranker.uses_embeddings)

    def answer() -> str:
        if request.network:
            return ScoreReply(scores=ranker.score_estimates(request.network, ends)).model_dump_json()
        explained = [explain(ranker, *pair) for pair in zip(request.verdicts, ends, strict=True) if request.explain]
        return ScoreReply(scores=ranker.score(request.verdicts, ends), explanations=explained).model_dump_json()

    return answer
