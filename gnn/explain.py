"""Why a claim has its score: what the score would be without each fault, and without each study.

The cost grows linearly with the number of studies.
"""

from collections.abc import Iterator
from dataclasses import replace

from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.score import End, Explanation
from edgeproof.core.domain.verdict import PooledEffect, Verdict
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.pooling.pools import REFITTED_STUDIES
from edgeproof.core.synthesis.sensitivity import without_each
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.gnn.features import Amounts, Body, Sources
from edgeproof.gnn.ranker import Evidence, Ranker, evidence_of, sides, source_of

ENOUGH_PARTICIPANTS = 2000
"""A size at which GRADE's guidance takes even a rare outcome to be measured precisely."""


def _narrower(effect: PooledEffect | None, times: float) -> PooledEffect | None:
    """Return the same effect as `times` as many people would give it."""
    if not effect or effect.ci_low is None or effect.ci_high is None:
        return effect
    middle, shrink, bounds = effect.estimate, times**-0.5, (effect.ci_low, effect.ci_high)
    if effect.measure in RATIOS:
        low, high = (middle ** (1 - shrink) * bound**shrink for bound in bounds)
    else:
        low, high = (middle + (bound - middle) * shrink for bound in bounds)
    return replace(effect, ci_low=low, ci_high=high)


def _mended(body: Body) -> dict[str, Body]:
    """Return, by fault, the body of evidence without that fault."""
    total, effect = body.total, body.effect
    times = max(1.0, ENOUGH_PARTICIPANTS / max(total.people, 1))
    unbiased = total._replace(low_bias=total.weight, some_bias=0, high_bias=0)
    consistent = replace(effect, i2=0.0) if effect and effect.i2 else effect
    return {
        "design": replace(body, kind="trial"),
        "bias": replace(body, studies=(unbiased,)),
        "imprecision": replace(
            body,
            studies=(total._replace(people=total.people * times, trials=total.trials * times),),
            effect=_narrower(effect, times),
        ),
        "inconsistency": replace(body, studies=(total._replace(opposed=0),), effect=consistent, undecided=False),
    }


def _without_a_study(body: Body, synthesis: Synthesis) -> Iterator[tuple[str, Evidence]]:
    """Take each study's amounts from the sums, and put the others' pooled effect in place of the whole's."""
    total, effects = body.total, without_each(synthesis) if body.effect else {}
    for study, own in zip(synthesis.counted, body.studies, strict=True):
        rest, name = Amounts(*(max(a - b, 0.0) for a, b in zip(total, own, strict=True))), study.attestation.study
        yield name, replace(body, studies=(rest,), effect=effects.get(name, body.effect)) if rest.weight else None


def _without_a_source(sources: Sources, verdict: Verdict) -> Iterator[tuple[str, Evidence]]:
    """Sources that are alike leave the same evidence behind, so it is made once for them all."""
    (agreeing, opposing), left = sides(verdict), {}
    for at, source in enumerate(map(source_of, agreeing)):
        if source not in left:
            rest = sources.agreeing[:at] + sources.agreeing[at + 1 :]
            left[source] = replace(sources, agreeing=rest) if rest else None
        yield agreeing[at].study, left[source]
    less_opposed = replace(sources, opposing=max(sources.opposing - 1, 0))
    yield from ((one.study, less_opposed) for one in opposing)


def explain(ranker: Ranker, verdict: Verdict, ends: tuple[End, ...]) -> Explanation:
    synthesis = synthesis_of(verdict)
    whole = evidence_of(verdict, synthesis, ends)
    without: dict[str, Evidence] = dict.fromkeys((study.attestation.study for study in synthesis.studies), whole)
    if len(without) <= REFITTED_STUDIES:
        for name in without:
            others = tuple(study.attestation for study in synthesis.studies if study.attestation.study != name)
            rest = replace(verdict, attestations=others)
            without[name] = evidence_of(rest, synthesis_of(rest), ends)
    elif whole:
        without |= _without_a_study(whole, synthesis) if isinstance(whole, Body) else _without_a_source(whole, verdict)
    faults = _mended(whole) if isinstance(whole, Body) else {}
    distinct = {id(one): one for one in (whole, *faults.values(), *without.values())}
    scores = {key: value for key, (value, _) in zip(distinct, ranker.values(list(distinct.values())), strict=True)}
    gains = {fault: round(scores[id(body)] - scores[id(whole)], 4) for fault, body in faults.items()}
    return Explanation(gains, {name: scores[id(rest)] for name, rest in without.items()})
