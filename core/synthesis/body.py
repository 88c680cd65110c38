"""The body of evidence on one question: each study with the part that it plays, and what they show together."""

import math
from dataclasses import dataclass
from itertools import compress
from typing import Literal

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, EffectConclusion, PooledEffect, Question
from edgeproof.core.synthesis.directions import USUAL_SIZE, Bounds, Sign
from edgeproof.core.synthesis.estimates import EffectEstimate, Scale, cells_of, people_in
from edgeproof.core.synthesis.pooling.methods import Entry
from edgeproof.core.synthesis.pooling.pools import Pool
from edgeproof.core.synthesis.selection.independence import Kind

Conclusion = EffectConclusion | Literal["by_outcome", "no_result"]
"""`by_outcome` is for narrower outcomes, or times, that differ."""
Role = Literal["pooled", "direction", "no result", "left out"]


def weight_of(size: int | None) -> float:
    """Return how much of a body of evidence a study is, pooled or not: the square root of its size."""
    return math.sqrt(size or USUAL_SIZE)


@dataclass(frozen=True)
class Study:
    """One independent study, and the part that it plays in a synthesis."""

    attestation: Attestation
    role: Role
    note: str = ""
    """Why it is left out or not pooled, or else what was done to pool it."""
    estimate: EffectEstimate | None = None
    """On the synthesis's scale, if it is pooled."""
    sign: Sign | None = None
    counted_in: str | None = None

    @property
    def facts(self) -> StudyFacts:
        return self.attestation.facts

    @property
    def weight(self) -> float:
        return weight_of(self.facts.size)

    @property
    def not_estimable(self) -> bool:
        """Whether it gives no ratio because nobody had the event, or everybody. Its people count all the same."""
        return self.role == "no result" and self.sign is not None


@dataclass(frozen=True)
class Synthesis:
    question: Question
    studies: tuple[Study, ...] = ()
    kind: Kind | None = None
    outcome: str | None = None
    """Set if the studies that count measured something narrower than the question's outcome."""
    scale: Scale | None = None
    pool: Pool | None = None
    effect: PooledEffect | None = None
    """The effect that the conclusion is read from. None if results that could not be pooled put the pool in doubt."""
    conclusion: Conclusion = "no_result"
    bounds: Bounds = Bounds(0.0, True, True)
    of_numbers: tuple[PooledEffect, float] | None = None
    """The pool's own effect and z statistic, whatever the results without numbers say."""
    others: tuple["Synthesis", ...] = ()
    """Those of other, narrower outcomes."""
    time: str | None = None
    """The follow-up of the studies that count. Set only if others were kept apart for theirs."""
    other_times: tuple["Synthesis", ...] = ()
    proposed: tuple[Study, ...] = ()
    """The results that are offered to a person, and count for nothing."""
    so_far: Conclusion | None = None
    """What the studies that count would show. Set only while more are awaited, which leaves it inconclusive."""

    def playing(self, *roles: Role) -> list[Study]:
        return [study for study in self.studies if study.role in roles]

    @property
    def counted(self) -> list[Study]:
        return self.playing("pooled", "direction", "no result")

    @property
    def describes_studies(self) -> bool:
        """Whether there is anything to grade. Web pages that give a birthplace are sources, and not studies.

        A model's guess at a design or a size makes a study only of a report in which a result was read. Otherwise
        one more agreeing source could move a claim to the studies' scale, and to the bottom of it.
        """

        def is_study(one: Attestation) -> bool:
            is_result = self.question.asked and (not one.says or one.facts.has_numbers)
            return one.facts.describes_a_study and not one.facts.impossibility and bool(is_result or not one.undeclared)

        return bool(self.counted) and any(is_study(study.attestation) for study in self.studies)

    @property
    def study_count(self) -> int:
        """The independent studies of every kind, at one time. A meta-analysis counts as the trials that it pools."""
        apart = {s.attestation.study for part in self.other_times if self.time for s in part.studies}
        own = (s for s in self.studies if not (s.counted_in or s.facts.impossibility) and s.facts.describes_a_study)
        own = (s for s in own if s.attestation.study not in apart)
        counts = {s.attestation.study: max(s.facts.studies or 1, len(s.attestation.includes)) for s in own}
        return sum((dict.fromkeys((s.attestation.study for s in self.counted), 1) | counts).values())

    @property
    def participants(self) -> int | None:
        return people_in(study.facts for study in self.counted) or None

    @property
    def people(self) -> int | None:
        """The participants, unless they are animals or cultures."""
        return None if self.kind in ("animal", "in_vitro") else self.participants

    @property
    def effect_conclusion(self) -> EffectConclusion | None:
        """The conclusion as users are given it. None for a claim that is not of an effect, or has no result."""
        if not self.question.asked or self.conclusion == "no_result":
            return None
        return "inconclusive" if self.conclusion == "by_outcome" else self.conclusion

    @property
    def effect_confirmed(self) -> float | None:
        return self.confirmed if self.effect_conclusion else None

    @property
    def entries(self) -> list[Entry]:
        return [(study.facts, study.estimate) for study in self.studies if study.estimate]

    @property
    def measured(self) -> str:
        """The name of what the studies that count measured."""
        return self.outcome or self.question.outcome

    @property
    def measured_when(self) -> str:
        return f"{self.measured} at {self.time}" if self.time else self.measured

    @property
    def behind_effect(self) -> list[Study]:
        """The pooled studies, and those that only their lack of events keeps from being pooled."""
        return [study for study in self.studies if study.estimate or study.not_estimable]

    @property
    def control_risk(self) -> float | None:
        """The share of the controls who had the event, in the studies behind the effect."""
        tables = [cells for study in self.behind_effect if (cells := cells_of(study.facts))]
        return sum(one.c for one in tables) / sum(one.c + one.d for one in tables) if tables else None

    @property
    def confirmed(self) -> float | None:
        """The share of the weight that no model had to read: of the pool, or else of the studies by their size."""
        if self.pool:
            studies, weights = self.playing("pooled"), self.pool.weights
        else:
            studies = [study for study in self.counted if study.sign] or self.counted
            weights = tuple(study.weight for study in studies)
        sure = [study.attestation.confirmed or not study.attestation.judge for study in studies]
        return round(math.fsum(compress(weights, sure)) / math.fsum(weights), 6) if studies else None
