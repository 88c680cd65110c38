"""The part that each of a verdict's attestations played in it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from edgeproof.core.domain.verdict import Attestation, PooledEffect, Verdict
from edgeproof.core.synthesis.body import Role, Synthesis
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.synthesis.label import deciding
from edgeproof.core.synthesis.sensitivity import weights
from edgeproof.core.synthesis.synthesis import PROPOSED, synthesis_of


@dataclass(frozen=True)
class Part:
    """One attestation, and what was done with it."""

    attestation: Attestation
    role: Role | Literal["stance", "same study", "neutral"]
    """Besides a synthesis's roles: it counted by its stance, another result spoke for its study, or it took no side."""
    counted: bool
    """Whether the verdict rests on it."""
    note: str = ""
    effect: PooledEffect | None = None
    """The study's own effect, on the scale that it reports on."""
    weight: float | None = None
    """Its share of the pooled effect, from 0 to 1."""


def parts_of(verdict: Verdict) -> list[Part]:
    """Return the part of each of a verdict's attestations, in their order."""
    synthesis = synthesis_of(verdict) if verdict.question.asked else Synthesis(verdict.question)
    if synthesis.conclusion == "no_result":
        chosen = [Part(one, "stance", True) for one in deciding(verdict.attestations)]
    else:
        weighed = synthesis.others if synthesis.conclusion == "by_outcome" else (synthesis,)
        chosen = [part for one in weighed for part in _in_synthesis(one)]
    speaking = {_study(part.attestation): part for part in chosen}
    by_study: dict[str, dict[int, Attestation]] = defaultdict(dict)
    for at, one in enumerate(verdict.attestations):
        by_study[one.study][at] = one
    places = {_place(part.attestation, by_study[part.attestation.study]) for part in speaking.values()}
    return [_part(one, speaking.get(_study(one)), at in places) for at, one in enumerate(verdict.attestations)]


def _study(attestation: Attestation) -> tuple[str, str]:
    return attestation.study, attestation.outcome or ""


def _in_synthesis(synthesis: Synthesis) -> list[Part]:
    percents = weights(synthesis)
    return [
        Part(
            study.attestation,
            study.role,
            study.role in ("pooled", "direction"),
            study.note,
            own_effect(study.facts, synthesis.question.outcome),
            percents[study.attestation.study] / 100 if study.estimate else None,
        )
        for study in synthesis.studies
    ]


def _place(chosen: Attestation, of_its_study: Mapping[int, Attestation]) -> int:
    """Return where a chosen attestation stands among all. Its facts may have been added to from its study's others."""
    alike = [
        (len(one.facts.stated().items() - chosen.facts.stated().items()), -len(one.facts.stated()), at)
        for at, one in of_its_study.items()
        if replace(one, facts=chosen.facts, confirmed=chosen.confirmed) == chosen
    ]
    return min(alike)[2]


def _part(attestation: Attestation, speaking: Part | None, speaks: bool) -> Part:
    """Return an attestation's part. `speaking` is the part of the one that was chosen for its study."""
    if attestation.proposed:
        return Part(attestation, "left out", False, PROPOSED)
    if not attestation.counts:
        return Part(attestation, "neutral", False)
    if speaking and speaks:
        return replace(speaking, attestation=attestation)
    if speaking:
        return Part(attestation, "same study", speaking.counted, speaking.note)
    if not attestation.judge or attestation.stance == "neutral":
        return Part(attestation, "no result", False, "it gives no result that can be weighed")
    return Part(attestation, "left out", False, "it is uncontrolled, and other sources are not")
