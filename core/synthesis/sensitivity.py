"""How a pooled effect changes without each study, between subgroups, and among the studies that pass a filter."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from edgeproof.core.domain.study import HUMAN_DESIGNS, StudyFacts
from edgeproof.core.domain.verdict import PooledEffect, Verdict
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.effects import effect_of
from edgeproof.core.synthesis.estimates import people_in
from edgeproof.core.synthesis.label import label_by_stance, label_of
from edgeproof.core.synthesis.pooling.methods import Entry, leave_one_out, pool_studies
from edgeproof.core.synthesis.pooling.pools import heterogeneity_p
from edgeproof.core.synthesis.reading_off import concluded
from edgeproof.core.synthesis.selection.independence import kind_of, one_for_each_study
from edgeproof.core.synthesis.synthesis import synthesise
from edgeproof.core.synthesis.wording import reason

Grouping = Literal["design", "risk_of_bias", "population", "dose", "duration", "blinding", "year", "form"]
"""The study facts that subgroups can be made by. Years are grouped by decade."""


@dataclass(frozen=True)
class Subgroup:
    name: str
    effect: PooledEffect
    participants: int | None


def weights(synthesis: Synthesis) -> dict[str, float]:
    """Return each pooled study's share of the weight, in percent, by study."""
    shares = synthesis.pool.weights if synthesis.pool else ()
    return {one.attestation.study: 100 * share for one, share in zip(synthesis.playing("pooled"), shares, strict=True)}


def without_each(synthesis: Synthesis) -> dict[str, PooledEffect]:
    """Return, by study, the pooled effect of the others."""
    pooled, scale = synthesis.playing("pooled"), synthesis.scale
    if len(pooled) < 2 or not scale or not synthesis.pool:
        return {}
    pools = leave_one_out(scale, synthesis.entries, synthesis.pool, synthesis.question.fixed_effect)
    return {one.attestation.study: effect_of(scale, found) for one, found in zip(pooled, pools, strict=True)}


def conclusions_without_each(synthesis: Synthesis) -> list[tuple[str, Synthesis]]:
    """Return each study that counts, with the synthesis of the others on the same scale."""
    pooled, scale, pool = synthesis.playing("pooled"), synthesis.scale, synthesis.pool
    if len(synthesis.counted) < 2:
        return []
    has_pools = scale and pool and len(pooled) > 1 and synthesis.conclusion != "by_outcome"
    pools = (
        leave_one_out(scale, synthesis.entries, pool, synthesis.question.fixed_effect)
        if scale and pool and has_pools
        else []
    )
    by_study, found = {one.attestation.study: own for one, own in zip(pooled, pools, strict=False)}, []
    for one in synthesis.counted:
        name, others = one.attestation.study, tuple(other for other in synthesis.studies if other is not one)
        if has_pools:
            found.append((name, concluded(replace(synthesis, studies=others, pool=by_study.get(name, pool)))))
        else:
            found.append((name, synthesise((other.attestation for other in others), synthesis.question)))
    return found


def subgroups(synthesis: Synthesis, by: Grouping | Mapping[str, str | None]) -> tuple[list[Subgroup], float | None]:
    """Pool the studies in groups by one fact, or by the group that is given for each study.

    Also return the p value for a difference between the groups.
    """
    if not (scale := synthesis.scale):
        return [], None
    groups: dict[str, list[Entry]] = defaultdict(list)
    for study, entry in zip(synthesis.playing("pooled"), synthesis.entries, strict=True):
        value: Any = getattr(entry[0], by) if isinstance(by, str) else by.get(study.attestation.study)
        groups["not known" if value is None else f"{value // 10}0s" if by == "year" else value.lower()].append(entry)
    pools = {
        name: pool_studies(scale, entries, synthesis.question.fixed_effect) for name, entries in sorted(groups.items())
    }
    found = [
        Subgroup(name, effect_of(scale, pooled), people_in(facts for facts, _ in groups[name]) or None)
        for name, pooled in pools.items()
    ]
    means = [pooled.mean for name, pooled in pools.items() if name != "not known"]
    return found, heterogeneity_p(means) if len(means) > 1 else None


@dataclass(frozen=True)
class StudyFilter:
    """Which studies to count. A study that does not say is left out."""

    designs: Sequence[str] = ()
    since: int | None = None
    until: int | None = None
    humans: bool = False

    def __bool__(self) -> bool:
        return bool(self.designs or self.since or self.until or self.humans)

    def passes(self, facts: StudyFacts) -> bool:
        dated = facts.year is not None and (self.since or 0) <= facts.year <= (self.until or 9999)
        return (
            (not self.designs or facts.design in self.designs)
            and (not self.humans or facts.design in HUMAN_DESIGNS)
            and (dated or not (self.since or self.until))
        )

    def applied(self, verdict: Verdict) -> Verdict | None:
        """Work out the verdict from the studies that pass, or return None if none do. A reviewer's label is kept."""
        studies = one_for_each_study(verdict.attestations)
        kept = [one for one in studies if self.passes(one.facts) and not (self.humans and kind_of(one) == "animal")]
        if len(kept) in (0, len(studies)):
            return verdict if kept else None
        narrowed = replace(verdict, attestations=tuple(kept))
        if verdict.method == "review":
            return narrowed
        if not verdict.question.asked:
            return narrowed if verdict.label == "unverified" else replace(narrowed, label=label_by_stance(kept))
        label, probability = label_of(synthesis := synthesise(kept, verdict.question))
        said = reason(synthesis) if synthesis.conclusion != "no_result" else "No study that passes gives a result."
        return replace(narrowed, label=label, probability=round(probability, 4), reason=said)
