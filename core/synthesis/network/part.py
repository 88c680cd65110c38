"""One connected part of a network, fitted: its direct comparisons, and the effect of any treatment against another."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import special

from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.estimates import EffectEstimate, Scale, people_in
from edgeproof.core.synthesis.grade import Rating, publication_bias
from edgeproof.core.synthesis.network.model import Decomposition, Fit, Indices
from edgeproof.core.synthesis.network.trials import Trial
from edgeproof.core.synthesis.pooling.methods import pool_studies
from edgeproof.core.synthesis.pooling.pools import Floats, QTest
from edgeproof.core.synthesis.reading_off import concluded


@dataclass(frozen=True, eq=False)
class Link:
    """A direct comparison: the trials that gave both of two treatments."""

    treatment: str
    comparator: str
    trials: tuple[Trial, ...]
    results: Synthesis
    """Not yet pooled. Its first studies are the trials', in order, and the rest give no effect on its scale."""

    @property
    def studies(self) -> int:
        return len(self.trials)

    @property
    def pooled(self) -> Sequence[Study]:
        return self.results.studies[: self.studies]

    @property
    def participants(self) -> int | None:
        return people_in(one.facts for one in self.pooled) or None

    @cached_property
    def small_studies(self) -> Rating:
        return publication_bias(self.results)[0]

    @cached_property
    def synthesis(self) -> Synthesis:
        """The pairwise synthesis of its studies."""
        found = self.results
        pool = pool_studies(found.scale, found.entries, found.question.fixed_effect) if found.scale else None
        return concluded(replace(found, pool=pool))


class Results(NamedTuple):
    """For each pair of a trial's arms, in the model's order: where it belongs, and what is known of it."""

    link: Indices
    trial: Indices
    confirmed: Floats
    bias: Indices
    """0 where the risk is not known, and then 1 to 3 from low to high."""


@dataclass(frozen=True, eq=False)
class Part:
    treatments: tuple[str, ...]
    reference: str
    controls: tuple[str, ...]
    trials: tuple[Trial, ...]
    links: tuple[Link, ...]
    results: Results
    scale: Scale
    trivial: float
    """The largest effect that is trivial, on the scale that is pooled on. It is 0 if nothing tells."""
    fit: Fit
    tau2: float
    method: str
    decomposition: Decomposition
    is_random: bool = True

    @property
    def q(self) -> QTest:
        return self.decomposition.total

    @property
    def q_within(self) -> QTest:
        return self.decomposition.within

    @property
    def q_between(self) -> QTest:
        return self.decomposition.between

    @property
    def i2(self) -> float | None:
        q, freedom = self.q.q, self.q.freedom
        return None if not freedom else 100 * (1 - freedom / q) if q > freedom else 0.0

    @cached_property
    def studies(self) -> dict[str, int]:
        return Counter(name for trial in self.trials for name in trial.treatments)

    @cached_property
    def participants(self) -> dict[str, int]:
        found: Counter[str] = Counter()
        for trial in self.trials:
            found.update({name: arm.total for name, arm in zip(trial.treatments, trial.arms, strict=True) if arm.total})
        return found

    @cached_property
    def trial_names(self) -> list[tuple[str, str, str]]:
        """Each trial's study, source and name."""
        return [(trial.study, trial.source, trial.name) for trial in self.trials]

    @cached_property
    def trial_sizes(self) -> list[int]:
        return [trial.people or 0 for trial in self.trials]

    @cached_property
    def places(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.treatments)}

    @cached_property
    def ends(self) -> Indices:
        """[2, links]: the places of each link's treatment and comparator."""
        return np.array([(self.places[one.treatment], self.places[one.comparator]) for one in self.links]).T

    @cached_property
    def _links(self) -> dict[frozenset[str], Link]:
        return {frozenset((one.treatment, one.comparator)): one for one in self.links}

    def link(self, treatment: str, comparator: str) -> Link | None:
        """Return the direct comparison of two treatments, whichever way round it is."""
        return self._links.get(frozenset((treatment, comparator)))

    def contrast(self, treatment: str, comparator: str) -> EffectEstimate:
        """Return the network's estimate on the scale that is pooled on."""
        a, b, effects, covariance = (
            self.places[treatment],
            self.places[comparator],
            self.fit.effects,
            self.fit.covariance,
        )
        variance = covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]
        return EffectEstimate(float(effects[a] - effects[b]), max(float(variance), 0.0))

    def prediction(self, estimate: EffectEstimate) -> tuple[float, float] | None:
        """Return where a new study's true effect would lie, by t as in netmeta."""
        if not self.is_random or self.q.freedom < 2:
            return None
        return EffectEstimate(estimate.value, estimate.variance + self.tau2, self.q.freedom).interval

    def shown(self, estimate: EffectEstimate, studies: int, method: str) -> PooledEffect:
        """Return an estimate in natural units."""
        value, low, high = map(self.scale.natural, (estimate.value, *estimate.interval))
        return PooledEffect(self.scale.measure, value, low, high, self.scale.unit, studies, method=method)

    def effect(self, treatment: str, comparator: str) -> PooledEffect:
        """Return the network's estimate in natural units. Its `studies` are all the part's."""
        estimate = self.contrast(treatment, comparator)
        low, high = map(self.scale.natural, found) if (found := self.prediction(estimate)) else (None, None)
        tau2 = self.tau2 if self.is_random and self.q.freedom else None
        effect = self.shown(estimate, len(self.trials), self.method)
        return replace(effect, i2=self.i2, tau2=tau2, prediction_low=low, prediction_high=high)

    def league(self) -> dict[tuple[str, str], PooledEffect]:
        """Return the effect of every treatment against every other."""
        return {(a, b): self.effect(a, b) for a in self.treatments for b in self.treatments if a != b}

    def p_scores(self, lower_is_better: bool) -> dict[str, float]:
        """Return how sure it is that each treatment beats another, on average (Rücker and Schwarzer, 2015)."""
        effects, covariance = self.fit.effects * (-1 if lower_is_better else 1), self.fit.covariance
        own = covariance.diagonal()
        errors = np.sqrt(np.maximum(own[:, None] + own - 2 * covariance, np.finfo(float).tiny))
        probabilities = special.ndtr((effects[:, None] - effects) / errors)
        return dict(zip(self.treatments, ((probabilities.sum(axis=1) - 0.5) / (len(own) - 1)).tolist(), strict=True))
