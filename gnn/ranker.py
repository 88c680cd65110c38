"""The only place that computes `evidence_score`."""

import hashlib
import math
from collections.abc import Sequence
from importlib.resources import files

from safetensors.torch import load

from edgeproof.core.score import Score, independent
from edgeproof.core.verdict import Attestation, Verdict
from edgeproof.gnn.features import Evidence, build
from edgeproof.gnn.network import EvidenceNetwork

SOURCE_RELIABILITY = 0.3
"""How far one source that is not a study goes towards certainty. Stated, not learned."""


class Ranker:
    def __init__(self) -> None:
        weights = (files("edgeproof.gnn") / "ranker.safetensors").read_bytes()
        self._network = EvidenceNetwork()
        self._network.load_state_dict(load(weights))
        self.version = f"ranker-{hashlib.sha256(weights).hexdigest()[:8]}"

    def score(self, verdicts: Sequence[Verdict]) -> list[Score]:
        scores: dict[int, Score] = {}
        bodies: dict[int, Evidence] = {}
        for at, verdict in enumerate(verdicts):
            voices = independent(verdict.attestations)
            if studies := [a for a in voices if a.facts.describes_a_study]:
                agreeing, opposing = _sides(verdict, studies)
                bodies[at] = Evidence(tuple(a.facts for a in agreeing), tuple(a.facts for a in opposing))
            elif sources := [a for a in voices if a.judge and verdict.label != "unverified"]:
                agreeing, opposing = _sides(verdict, sources)
                value = _certainty(agreeing) * (1 - _certainty(opposing))
                scores[at] = Score(round(value, 6), "sources", len(sources), self.version)
            else:
                scores[at] = Score(0.0, "none", 0, self.version)
        if bodies:
            values = self._network.score(build(list(bodies.values()))).tolist()
            for (at, body), value in zip(bodies.items(), values, strict=True):
                count = sum(facts.studies or 1 for facts in body.agreeing + body.opposing)
                scores[at] = Score(round(value, 6), "studies", count, self.version)
        return [scores[at] for at in range(len(verdicts))]


def _sides(verdict: Verdict, voices: list[Attestation]) -> tuple[list[Attestation], list[Attestation]]:
    """Those that agree with the verdict, and those that do not."""
    supporting = [voice for voice in voices if voice.stance == "supports"]
    refuting = [voice for voice in voices if voice.stance == "refutes"]
    if refuting and (verdict.label == "refuted" or not supporting):
        return refuting, supporting
    return supporting, refuting


def _certainty(sources: list[Attestation]) -> float:
    sureness = sorted(max(source.probability, 1 - source.probability) for source in sources)
    return 1 - math.prod(1 - SOURCE_RELIABILITY * sure for sure in sureness)
