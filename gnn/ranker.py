"""The only place that computes `evidence_score`."""

from collections.abc import Sequence

from safetensors.numpy import load

from edgeproof.core.domain.score import CUT_POINTS, End, Score
from edgeproof.core.domain.verdict import Attestation, Verdict
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.network.evidence import EvidenceGraph
from edgeproof.core.synthesis.selection.independence import one_for_each_study
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.gnn.estimates import allowing_for_indirectness, bodies_of
from edgeproof.gnn.features import AgreeingSource, Body, Sources, body_of, graph_of_sources, sureness
from edgeproof.gnn.first_format import FirstGrader
from edgeproof.gnn.grades import Grader, StudyGrader, expectation
from edgeproof.gnn.runtime import run
from edgeproof.gnn.version import shipped_weights, version_of

BATCH = 2000
MOSTLY_CONFIRMED = 0.5
"""Certainty is high only where more than this share of the weight is confirmed."""
_SQUEEZED = (0.7, CUT_POINTS["high"] - 0.01)
Evidence = Body | Sources | None


def below_high(score: float) -> float:
    """Return a score that is at most moderate. The top of the scale is squeezed, so that scores keep their order."""
    start, end = _SQUEEZED
    return min(score, start + (score - start) * (end - start) / (1 - start))


def source_of(attestation: Attestation) -> AgreeingSource:
    return AgreeingSource(attestation.readers, sureness(attestation))


def sides(verdict: Verdict) -> tuple[list[Attestation], list[Attestation]]:
    """Return the independent sources that agree with a verdict, and those that do not."""
    heard = [
        a for a in one_for_each_study(verdict.attestations) if a.readers or (a.judge and verdict.label != "unverified")
    ]
    supporting, refuting = ([one for one in heard if one.stance == stance] for stance in ("supports", "refutes"))
    if refuting and (verdict.label == "refuted" or not supporting):
        return refuting, supporting
    return supporting, refuting


def evidence_of(verdict: Verdict, synthesis: Synthesis, ends: tuple[End, ...] = ()) -> Evidence:
    """Return what a claim is scored on: its studies if it has any, or else its sources."""
    if synthesis.describes_studies:
        return body_of(synthesis, ends)
    agreeing, opposing = sides(verdict)
    return Sources(tuple(map(source_of, agreeing)), len(opposing), ends) if agreeing else None


class Ranker:
    def __init__(self, weights: bytes | None = None) -> None:
        weights = weights or shipped_weights()
        arrays, self.version = load(weights), version_of(weights)
        of_studies, self._of_sources = (
            {name.removeprefix(part): one for name, one in arrays.items() if name.startswith(part)}
            for part in ("studies.", "sources.")
        )
        self.grader: Grader = FirstGrader(of_studies) if "inner" in of_studies else StudyGrader(of_studies)
        self.uses_embeddings = bool(of_studies["place"].any())

    def score(self, verdicts: Sequence[Verdict], ends: Sequence[tuple[End, ...]] = ()) -> list[Score]:
        pairs, scores = list(zip(verdicts, ends or [()] * len(verdicts), strict=True)), []
        for at in range(0, len(pairs), BATCH):
            batch = [(verdict, synthesis_of(verdict), named) for verdict, named in pairs[at : at + BATCH]]
            found = [evidence_of(*one) for one in batch]
            for (_, synthesis, _), evidence, (value, spread) in zip(batch, found, self.values(found), strict=True):
                if isinstance(evidence, Sources):
                    scores.append(
                        Score(value, "sources", len(evidence.agreeing) + evidence.opposing, self.version, spread)
                    )
                else:
                    basis = "studies" if evidence else "none"
                    scores.append(Score(value, basis, synthesis.study_count if evidence else 0, self.version, spread))  # type: ignore[arg-type]
        return scores

    def score_estimates(self, graph: EvidenceGraph, ends: Sequence[tuple[End, ...]] = ()) -> list[Score]:
        """Return the score of each of a network's estimates, from the studies that contribute to it."""
        bodies, of_direct = bodies_of(graph, ends)
        whole, alone = self.values(bodies), self.values(of_direct)
        return [
            Score(allowing_for_indirectness(value, direct), "studies", one.effect.studies, self.version, spread)
            for one, (value, spread), (direct, _) in zip(graph.estimates, whole, alone, strict=True)
        ]

    def values(self, found: Sequence[Evidence]) -> list[tuple[float, float]]:
        """Return the score and the uncertainty of each. No evidence scores 0."""
        values = [(0.0, 0.0)] * len(found)
        bodies = {at: one for at, one in enumerate(found) if isinstance(one, Body)}
        sources = {at: one for at, one in enumerate(found) if isinstance(one, Sources)}
        scored = [(list(bodies), self.grader.scores(list(bodies.values())))] if bodies else []
        if sources:
            odds = run("sourcing", graph_of_sources(list(sources.values())), self._of_sources)
            scored.append((list(sources), expectation(odds)))
        for places, (means, spreads) in scored:
            for at, mean, spread in zip(places, means.tolist(), spreads.tolist(), strict=True):
                if at in bodies and bodies[at].lowered:
                    mean = min(max(mean - CUT_POINTS["low"] * bodies[at].lowered, 0.0), 1.0)
                is_checked = at not in bodies or bodies[at].confirmed > MOSTLY_CONFIRMED
                values[at] = round(mean if is_checked else below_high(mean), 8), round(spread, 3)
        return values
