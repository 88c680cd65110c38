"""How far a claim's evidence can be trusted, whichever way it points."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from edgeproof.core.verdict import Attestation

Grade = Literal["high", "moderate", "low", "very_low"]
Basis = Literal["studies", "sources", "none"]
CUT_POINTS: dict[Grade, float] = {"high": 0.75, "moderate": 0.5, "low": 0.25, "very_low": 0.0}


@dataclass(frozen=True)
class Score:
    value: float
    basis: Basis
    studies: int
    model: str

    @property
    def grade(self) -> Grade:
        return next(grade for grade, lowest in CUT_POINTS.items() if self.value >= lowest)


def independent(attestations: Iterable[Attestation]) -> list[Attestation]:
    """One voice for each study or source that takes a side, however often it is heard."""
    voices: dict[str, Attestation] = {}
    ordered = sorted(
        attestations, key=lambda a: (not a.judge, a.finding != "between_groups", -abs(a.probability - 0.5), repr(a))
    )
    for attestation in ordered:
        if attestation.stance == "neutral" or attestation.facts.design == "protocol":
            continue
        first = voices.setdefault(attestation.study, attestation)
        if first is not attestation:
            voices[attestation.study] = replace(first, facts=first.facts.over(attestation.facts))
    return list(voices.values())


def deciding(attestations: Iterable[Attestation]) -> list[Attestation]:
    """The voices that set a verdict: judged ones, and of those the controlled if there are any."""
    voices = independent(attestation for attestation in attestations if attestation.judge)
    return [v for v in voices if v.finding not in ("uncontrolled", "association")] or voices
