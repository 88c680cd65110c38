"""How far settling one cell could change an outcome's conclusion. It orders a person's work, and decides nothing."""

import math
from dataclasses import dataclass
from functools import lru_cache

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.protocols.records import Cell
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.directions import USUAL_SIZE
from edgeproof.core.synthesis.estimates import EffectEstimate, Scale, Z, estimate_on
from edgeproof.core.synthesis.reading_off import trivial_band

LIKELY = 0.1
"""The probability from which a runner-up is a real alternative."""
UNSEEN = 0.2
"""What a missing cell counts for beside one with a candidate, since most outcomes that are not found are not there."""
_estimate_on = lru_cache(maxsize=50_000)(estimate_on)


@dataclass(frozen=True)
class Leeway:
    """A pool as sums, so that one study can be taken out or put in, and how far it is from another conclusion."""

    scale: Scale
    outcome: str
    mean: float
    weight: float
    tau2: float
    half_width: float
    margin: float
    """How far an end of its interval must move to pass no effect or, where that matters, an important one."""
    variance_of_one: float
    """That of a typical study, times its number of people."""

    def _moved(self, old: EffectEstimate | None, new: EffectEstimate | None) -> float:
        """Return how far an end of the interval moves, in margins, with the spread between studies held as it is."""
        weight, total = self.weight, self.weight * self.mean
        for estimate, sign in ((old, -1), (new, 1)):
            if estimate:
                own = sign / (estimate.variance + self.tau2)
                weight, total = weight + own, total + own * estimate.value
        if weight <= self.weight * 1e-6:
            return 1 + self.half_width / self.margin  # It is the only study.
        widening = self.half_width * abs(math.sqrt(self.weight / weight) - 1)
        return (abs(total / weight - self.mean) + widening) / self.margin

    def of(self, cell: Cell, study: StudyFacts) -> float:
        own = [one for at, one in enumerate(cell.candidates) if not at or one.confidence >= LIKELY]
        estimates = [_estimate_on(self.scale, one.numbers, self.outcome) for one in own]
        old = estimates[0] if cell.counts else None
        moves = [self._moved(old, new) for new in (None, *estimates)]
        if not any(estimates):  # Its figures are unknown, so take the most surprising that are plausible.
            variance = self.variance_of_one / (study.participants or USUAL_SIZE)
            unknown = EffectEstimate(self.mean + Z * math.sqrt(variance + self.tau2), variance)
            moves.append(self._moved(None, unknown) * (1 if own else UNSEEN))
        return max(moves)


def leeway(synthesis: Synthesis) -> Leeway | None:
    """Return a synthesis's pool as `impact` needs it, or None if nothing is pooled."""
    if not ((pool := synthesis.pool) and (scale := synthesis.scale)):
        return None
    (low, high), band = pool.interval, trivial_band(synthesis, scale)
    gaps = [abs(low), abs(high), *([abs(low + band), abs(high - band)] if low <= 0 <= high else ())]
    entries, half_width = synthesis.entries, (high - low) / 2
    sized = sorted(estimate.variance * (facts.size or USUAL_SIZE) for facts, estimate in entries)
    weight = sum(1 / (estimate.variance + pool.tau2) for _, estimate in entries)
    margin = max(min(gaps), half_width / 100) or 1.0
    return Leeway(
        scale, synthesis.measured, pool.mean.value, weight, pool.tau2, half_width, margin, sized[len(sized) // 2]
    )


def impact(cell: Cell, study: StudyFacts, room: Leeway | None) -> float:
    """Return how far a cell could move the pooled interval, as a share of what would change the conclusion.

    From 1, it could change the conclusion alone. So could any candidate while nothing is pooled.
    """
    if not room:
        return 1 + cell.candidates[0].confidence if cell.candidates else UNSEEN
    return room.of(cell, study)
