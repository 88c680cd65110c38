"""Direct beside indirect evidence, by back-calculation, as netmeta's `netsplit` gives it (König and others, 2013)."""

from dataclasses import dataclass
from typing import Literal

from scipy import special

from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis.estimates import EffectEstimate
from edgeproof.core.synthesis.network.part import Part

Evidence = Literal["direct", "indirect", "mixed"]
ALL_DIRECT = 0.9995
"""netmeta's bound. Above this share, the indirect estimate would be mostly rounding error."""


@dataclass(frozen=True)
class Split:
    treatment: str
    comparator: str
    network: PooledEffect
    direct: PooledEffect | None
    """From the trials of both treatments, with the network's τ²."""
    indirect: PooledEffect | None
    direct_share: float
    p_value: float | None = None
    """Of the test that the two agree."""

    @property
    def evidence(self) -> Evidence:
        return "mixed" if self.direct and self.indirect else "direct" if self.direct else "indirect"


def split_of(part: Part, treatment: str, comparator: str) -> Split:
    """Return what the trials of two treatments show, and what the rest of the network does."""
    whole, effect = part.contrast(treatment, comparator), part.effect(treatment, comparator)
    if not (link := part.link(treatment, comparator)):
        return Split(treatment, comparator, effect, None, part.shown(whole, len(part.trials), "indirect"), 0.0)
    contrasts = [trial.contrast((treatment, comparator)) for trial in link.trials]
    weight = sum(1 / (one.variance + part.tau2) for one in contrasts)
    direct = EffectEstimate(sum(one.value / (one.variance + part.tau2) for one in contrasts) / weight, 1 / weight)
    shown, share = part.shown(direct, link.studies, "direct"), whole.variance * weight
    if share > ALL_DIRECT:
        return Split(treatment, comparator, effect, shown, None, 1.0)
    indirect = EffectEstimate((whole.value - share * direct.value) / (1 - share), whole.variance / (1 - share))
    z = (direct.value - indirect.value) / (direct.variance + indirect.variance) ** 0.5
    others = part.shown(indirect, len(part.trials) - link.studies, "indirect")
    return Split(treatment, comparator, effect, shown, others, share, float(2 * special.ndtr(-abs(z))))


def splits(part: Part) -> list[Split]:
    """Return the split of every direct comparison."""
    return [split_of(part, link.treatment, link.comparator) for link in part.links]
