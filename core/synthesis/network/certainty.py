"""CINeMA's six domains for one of a network's estimates (Nikolakopoulou and others, 2020).

Each has a reason that a reviewer could check, or is "not assessed".
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis import grade
from edgeproof.core.synthesis.network.contributions import Shares
from edgeproof.core.synthesis.network.model import sums
from edgeproof.core.synthesis.network.part import Part
from edgeproof.core.synthesis.network.splitting import Split
from edgeproof.core.synthesis.pooling.small_studies import FEWEST_STUDIES

DomainName = Literal[
    "within_study_bias", "reporting_bias", "indirectness", "imprecision", "heterogeneity", "incoherence"
]
Rating = Literal["no concerns", "some concerns", "major concerns", "not assessed"]
LEVELS: tuple[Rating, ...] = ("no concerns", "some concerns", "major concerns")
SOME_INCOHERENCE_P, MAJOR_INCOHERENCE_P = 0.1, 0.05
"""CINeMA's thresholds."""
SUSPECT_SHARE = 0.25
"""Of an estimate, from comparisons whose small studies differ. CINeMA leaves this domain to judgement."""


@dataclass(frozen=True)
class Domain:
    name: DomainName
    rating: Rating
    reason: str


def rate(part: Part, split: Split, shares: Shares) -> tuple[Domain, ...]:
    """Return the six domains of the estimate that has this split and these contributions."""
    return (
        Domain("within_study_bias", *_within_study_bias(part, shares)),
        Domain("reporting_bias", *_reporting_bias(part, shares)),
        Domain("indirectness", *_indirectness(part, split)),
        Domain("imprecision", *_imprecision(part, split)),
        Domain("heterogeneity", *_heterogeneity(part, split)),
        Domain("incoherence", *_incoherence(part, split)),
    )


def _within_study_bias(part: Part, shares: Shares) -> tuple[Rating, str]:
    """CINeMA's "average" rule: the studies' mean level by their contributions, rounded."""
    unknown, *rated = sums(part.results.bias, shares.results, 4).round(9).tolist()
    named = zip(("low", "of some concern", "high", "not known"), (*rated, unknown), strict=True)
    listed = ", ".join(f"{words} for {share:.0%}" for words, share in named if share >= 0.005)
    reason = f"By the studies' contributions, the risk is {listed}."
    if unknown > 0.5:
        return "not assessed", reason
    return LEVELS[int(np.average(range(3), weights=rated) + 0.5)], reason


def _reporting_bias(part: Part, shares: Shares) -> tuple[Rating, str]:
    tested = dict.fromkeys(("serious", "not serious", "not assessed"), 0.0)
    suspects, missing = [], []
    for link, share in zip(part.links, shares.links.tolist(), strict=True):
        unreported = grade.missing_trials(link.results) if share else []
        if share and (len(link.trials) >= FEWEST_STUDIES or (unreported and link.small_studies == "serious")):
            missing += [one.number for one in unreported]
            tested[link.small_studies] += share
            suspects += [f"{link.treatment} against {link.comparator}"] * (link.small_studies == "serious")
    if tested["serious"] >= SUSPECT_SHARE:
        where = f"{'; '.join(suspects[:3])}{' and more' * (len(suspects) > 3)}"
        why = "Small studies differ from large ones"
        why = f"{why}, or finished trials have no results ({', '.join(missing[:3])})," if missing else why
        return "some concerns", f"{why} in {tested['serious']:.0%} of it ({where})."
    if tested["not serious"] > 0.5:
        return "no concerns", f"Small studies do not differ from large ones in {tested['not serious']:.0%} of it."
    enough = tested["serious"] + tested["not serious"]
    return "not assessed", f"The test needs {FEWEST_STUDIES} studies of a comparison, which {enough:.0%} of it has."


def _indirectness(part: Part, split: Split) -> tuple[Rating, str]:
    rating, reason = grade.indirectness(part.links[0].results)
    if split.indirect:
        reason += (
            f" {1 - split.direct_share:.0%} of it is indirect evidence, which holds only if the trials of different "
            "comparisons are alike."
        )
    ratings: dict[str, Rating] = {"serious": "some concerns", "very serious": "major concerns"}
    return ratings.get(rating, "not assessed"), reason


def _doubt(value: float, interval: tuple[float, float], trivial: float) -> int:
    """Return 2 if an interval holds an important effect the other way, 1 if only a trivial one, or else 0."""
    low, high = interval if value >= 0 else (-interval[1], -interval[0])
    if low < -trivial:
        return 2
    return int(low <= 0 and high > trivial)


def _span(part: Part, interval: tuple[float, float]) -> str:
    low, high = map(part.scale.natural, interval)
    return f"{low:.3g} to {high:.3g}"


def _imprecision(part: Part, split: Split) -> tuple[Rating, str]:
    estimate = part.contrast(split.treatment, split.comparator)
    level, interval = _doubt(estimate.value, estimate.interval, part.trivial), _span(part, estimate.interval)
    if not level and estimate.interval[0] * estimate.interval[1] > 0:
        return "no concerns", f"The interval, {interval}, excludes no effect."
    if not part.trivial:
        return "major concerns", f"The interval, {interval}, holds effects both ways, and none is known to be trivial."
    holds = ("only trivial effects", "both no effect and an important one", "important effects both ways")[level]
    return LEVELS[
        level
    ], f"The interval, {interval}, holds {holds} (trivial: {_span(part, (-part.trivial, part.trivial))})."


def _heterogeneity(part: Part, split: Split) -> tuple[Rating, str]:
    estimate = part.contrast(split.treatment, split.comparator)
    if not (prediction := part.prediction(estimate)):
        cause = "The studies are too few" if part.is_random else "A fixed effect is assumed, so there is no τ²"
        return "not assessed", f"{cause} to say where a new study would lie."
    before, after = (_doubt(estimate.value, one, part.trivial) for one in (estimate.interval, prediction))
    allows = ("nothing that the estimate's own does not", "no effect", "an important effect the other way")
    reason = f"The prediction interval, {_span(part, prediction)}, allows {allows[after * (after > before)]}"
    return LEVELS[after - before], f"{reason} (τ² {part.tau2:.3g})."


def _reaches(part: Part, effect: PooledEffect) -> tuple[bool, bool, bool]:
    """Return whether an interval holds an important fall, a trivial effect and an important rise."""
    fall, rise = map(part.scale.natural, (-part.trivial, part.trivial))
    low, high = effect.ci_low or 0.0, effect.ci_high or 0.0
    return low < fall, low <= rise and high >= fall, high > rise


def _incoherence(part: Part, split: Split) -> tuple[Rating, str]:
    if split.direct and split.indirect and split.p_value is not None:
        sides = f"Direct evidence gives {split.direct.estimate:.3g} and indirect {split.indirect.estimate:.3g}"
        reason = f"{sides} (p = {split.p_value:.2g})"
        if split.p_value > SOME_INCOHERENCE_P:
            return "no concerns", f"{reason}."
        differ = sum(a != b for a, b in zip(_reaches(part, split.direct), _reaches(part, split.indirect), strict=True))
        return LEVELS[
            min(differ, 2)
        ], f"{reason}, and their intervals allow {'different' if differ else 'the same'} conclusions."
    if (p_value := part.decomposition.interaction.p_value) is None:
        return "not assessed", "No loop of independent trials is closed, so nothing can check it."
    level = (p_value <= SOME_INCOHERENCE_P) + (p_value < MAJOR_INCOHERENCE_P)
    found = "disagree" if level else "agree"
    return LEVELS[level], f"It has only {split.evidence} evidence. The network's designs {found} (p = {p_value:.2g})."
