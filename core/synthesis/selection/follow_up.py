"""Keeping apart results of unlike follow-up, such as pain at six weeks and at two years (Cochrane Handbook, 6.2.4).

The Handbook has reviewers set time frames to suit their outcome. Fixed ones would part a trial of 12 weeks from one of
13, so the frame is the one that holds the most people. The results themselves play no part in choosing it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.synthesis.directions import USUAL_SIZE
from edgeproof.core.synthesis.units import days_in

WIDEST_FRAME = 4
"""A frame's longest follow-up over its shortest, as in the usual "medium term" of 3 to 12 months."""


def follow_up(result: Attestation) -> float:
    """Return the days after which a result was measured, or 0 if that is not known or does not matter.

    A ratio of hazards or of rates is of the whole follow-up. The time of a direction that a model read is a guess.
    """
    facts = result.facts
    is_timed = (facts.has_numbers or result.confirmed) and facts.known_measure not in ("HR", "IRR")
    return days_in(facts.duration) if is_timed else 0.0


@dataclass(frozen=True)
class TimeFrame:
    longest: float

    def holds(self, result: Attestation) -> bool:
        """Return whether a result belongs here. One of no known time belongs in any frame."""
        days = follow_up(result)
        return not days or days <= self.longest <= WIDEST_FRAME * days


def main_frame(results: Iterable[Attestation]) -> TimeFrame:
    """Return the time frame whose studies have the most people. Of equals, it is the latest."""
    times: dict[str, list[float]] = {}
    sizes: dict[str, int] = {}
    for one in results:
        if days := follow_up(one):
            times.setdefault(one.study, []).append(days)
            sizes[one.study] = max(sizes.get(one.study, 0), one.facts.size or USUAL_SIZE)
    if not times:
        return TimeFrame(math.inf)
    ends = np.unique([days for own in times.values() for days in own])
    people = np.zeros(len(ends))
    for study, own in times.items():
        is_held = np.zeros(len(ends), bool)
        for days in own:
            is_held[ends.searchsorted(days) : ends.searchsorted(WIDEST_FRAME * days, "right")] = True
        people += sizes[study] * is_held
    return TimeFrame(float(ends[people == people.max()][-1]))


def span(results: Iterable[Attestation]) -> str:
    """Name the shortest and the longest follow-up, in the studies' own words."""
    timed = sorted((days, one.facts.duration or "") for one in results if (days := follow_up(one)))
    return timed[0][1] if timed[0][0] == timed[-1][0] else f"{timed[0][1]} to {timed[-1][1]}"
