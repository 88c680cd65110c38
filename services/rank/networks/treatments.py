"""A fitted network as every door shows it: a row for each treatment, and the tables behind the rows."""

import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cachetools import TTLCache, cached

from edgeproof.client import models
from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.score import Score
from edgeproof.core.domain.verdict import PooledEffect
from edgeproof.core.synthesis.network import plots
from edgeproof.core.synthesis.network.estimates import Estimate, against
from edgeproof.core.synthesis.network.network import Network
from edgeproof.core.synthesis.network.part import Part
from edgeproof.core.synthesis.network.splitting import splits
from edgeproof.services.rank import evidence_scores, findings
from edgeproof.services.rank.networks.gathering import Fitted, NetworkAsked, fit
from edgeproof.services.runtime.project import Project


@dataclass(frozen=True)
class RankedPart:
    number: int
    part: Part
    reference: str
    p_scores: Mapping[str, float]
    """By treatment, the highest first."""
    estimates: Mapping[str, Estimate]
    scores: Mapping[str, Score]
    """As the estimates, by each treatment but the reference."""

    def forest(self, title: str, format_: str) -> bytes:
        estimates = [self.estimates[name] for name in self.p_scores if name in self.estimates]
        grades = {name: one.grade for name, one in self.scores.items()}
        return plots.network_forest(title, self.part, estimates, self.p_scores, grades, format_)


@dataclass(frozen=True)
class Ranking:
    shown: models.Network
    parts: Sequence[RankedPart]


def ranked_part(project: Project, fitted: Fitted, number: int, part: Part) -> RankedPart:
    reference = fitted.reference if fitted.reference and fitted.reference in part.treatments else part.reference
    p_scores = part.p_scores(lower_is_better=fitted.towards == "decreases")
    estimates = {one.treatment: one for one in against(part, reference)}
    scores = dict(zip(estimates, evidence_scores.score_estimates(project, part, list(estimates.values())), strict=True))
    in_order = dict(sorted(p_scores.items(), key=lambda item: (-item[1], item[0])))
    return RankedPart(number, part, reference, in_order, estimates, scores)


def _effect(found: PooledEffect | None) -> models.Effect | None:
    """Return an effect without its I², which is the whole part's and would be repeated in every cell."""
    return findings.effect(found and replace(found, i2=None))


def _rows(fitted: Fitted, ranked: RankedPart) -> Iterator[models.RankedTreatment]:
    part, other = ranked.part, next(iter(ranked.estimates.values())).effect
    none = models.Effect(measure=other.measure, estimate=float(other.measure in RATIOS), unit=other.unit, studies=0)
    is_control = ranked.reference in part.controls
    for rank, (name, p_score) in enumerate(ranked.p_scores.items(), 1):
        row = models.RankedTreatment(
            part=ranked.number,
            rank=rank,
            subject=name,
            predicate=fitted.towards,
            object=fitted.outcome,
            comparator=ranked.reference,
            effect=none,
            p_score=p_score,
            evidence="reference",
            evidence_studies=part.studies[name],
            participants=part.participants.get(name),
        )
        if estimate := ranked.estimates.get(name):
            score = ranked.scores[name]
            row.effect, row.evidence = _effect(estimate.effect) or none, estimate.evidence
            row.effect_conclusion, row.effect_confirmed = estimate.conclusion, estimate.confirmed
            row.evidence_grade, row.evidence_score, row.evidence_uncertainty = (
                score.grade,
                score.value,
                score.uncertainty,
            )
            row.domains = [models.NetworkDomain.model_validate(one, from_attributes=True) for one in estimate.domains]
            concerns = (one for one in row.domains if one.rating in ("some concerns", "major concerns"))
            row.lowered_for = [one.name.replace("_", " ") for one in concerns]
            row.claim_id = fitted.claims.get((name, None if is_control else ranked.reference))
        yield row


def _part(ranked: RankedPart) -> models.NetworkPart:
    part = ranked.part
    tests = {name: getattr(part, name) for name in ("q", "q_within", "q_between")}
    return models.NetworkPart(
        part=ranked.number,
        reference=ranked.reference,
        treatments=list(ranked.p_scores),
        studies=len(part.trials),
        comparisons=len(part.links),
        method=part.method,
        tau2=part.tau2,
        i2=part.i2,
        **{name: models.QTest.model_validate(one, from_attributes=True) for name, one in tests.items()},
    )


def _studies(network: Network) -> Iterator[models.NetworkStudy]:
    for number, part in enumerate(network.parts, 1):
        for trial in part.trials:
            yield models.NetworkStudy(
                study=trial.name,
                source=trial.source,
                treatments=trial.treatments,
                role="pooled",
                part=number,
                participants=trial.people,
                note=trial.note or None,
            )
    for one in network.left_out:
        treatments = [one.treatment, one.comparator or "control"]
        yield models.NetworkStudy(
            study=one.source, source=one.source, treatments=treatments, role="left out", note=one.reason
        )


def _splits(ranked: RankedPart) -> Iterator[models.Split]:
    for one in splits(ranked.part):
        yield models.Split(
            part=ranked.number,
            subject=one.treatment,
            comparator=one.comparator,
            effect=_effect(one.network),
            evidence="mixed" if one.indirect else "direct",
            direct=_effect(one.direct),
            indirect=_effect(one.indirect),
            direct_share=one.direct_share,
            p_value=one.p_value,
        )


def _league(ranked: RankedPart, compared: Sequence[models.Split]) -> Iterator[models.Compared]:
    effects, evidence = (
        ranked.part.league(),
        {frozenset((one.subject, one.comparator)): one.evidence for one in compared},
    )
    for pair in ((first, second) for first in ranked.p_scores for second in ranked.p_scores if first != second):
        yield models.Compared(
            part=ranked.number,
            subject=pair[0],
            comparator=pair[1],
            effect=_effect(effects[pair]),
            evidence=evidence.get(frozenset(pair), "indirect"),
        )


def _contributions(ranked: RankedPart) -> Iterator[models.Contribution]:
    for estimate in (ranked.estimates[name] for name in ranked.p_scores if name in ranked.estimates):
        for one in estimate.contributions:
            yield models.Contribution(
                part=ranked.number,
                subject=estimate.treatment,
                comparator=ranked.reference,
                evidence=estimate.evidence,
                study=one.name,
                source=one.source,
                share=one.share,
            )


def _notes(fitted: Fitted, parts: Sequence[RankedPart]) -> Iterator[str]:
    network = fitted.network
    yield from (*fitted.notes, *network.notes)
    if network.time or network.outcome != fitted.outcome:
        yield f"The studies that count measured {network.outcome}{f' at {network.time}' if network.time else ''}."
    if network.kind and network.kind != "trial":
        yield f"The studies are not known to be randomised trials. Their kind is: {network.kind.replace('_', ' ')}."
    for one in parts:
        if one.reference != fitted.reference and (fitted.reference or not names_a_control(one.reference)):
            where = f"Part {one.number}" if parts[1:] else "The network"
            yield f"{where} does not have {fitted.reference or 'a control'}, so its reference is {one.reference}."
    if count := len({one.study for one in network.left_out}):
        yield f"Results of {count:,} {'study' if count == 1 else 'studies'} are left out. The list of studies says why."


def _ranked_parts(project: Project, fitted: Fitted) -> list[RankedPart]:
    return [ranked_part(project, fitted, number, part) for number, part in enumerate(fitted.network.parts, 1)]


@cached(TTLCache(4, 60), lambda project, asked: (project.name, repr(asked), project.graph.version()), threading.Lock())
def worked_out(project: Project, asked: NetworkAsked) -> tuple[Fitted, list[RankedPart]]:
    """Return a network and its ranked parts. A page's plots and tables share them while nothing is written."""
    return (fitted := fit(project, asked)), _ranked_parts(project, fitted)


def ranking_of(project: Project, fitted: Fitted, detail: Collection[models.NetworkDetail] = ()) -> Ranking:
    """Rank each part of a network, and have a model worker score its estimates."""
    return _shown(fitted, _ranked_parts(project, fitted), detail)


def _shown(fitted: Fitted, parts: Sequence[RankedPart], detail: Collection[models.NetworkDetail]) -> Ranking:
    rows = [row for one in parts for row in _rows(fitted, one)]
    shown = models.Network(
        outcome=fitted.outcome,
        predicate=fitted.towards,
        measure=rows[0].effect.measure,
        unit=rows[0].effect.unit,
        rows=rows,
        parts=list(map(_part, parts)),
        studies=list(_studies(fitted.network)),
        notes=list(_notes(fitted, parts)),
    )
    for one in parts:
        compared = list(_splits(one)) if "splits" in detail or "league" in detail else []
        shown.splits += compared if "splits" in detail else ()
        shown.league += _league(one, compared) if "league" in detail else ()
        shown.contributions += _contributions(one) if "contributions" in detail else ()
    return Ranking(shown, parts)


def rank(project: Project, asked: NetworkAsked, detail: Collection[models.NetworkDetail] = ()) -> Ranking:
    """Return the treatments of an outcome's claims, ranked as a network."""
    return _shown(*worked_out(project, asked), detail)
