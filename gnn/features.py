"""The network's input as graphs. Training and serving both build it here.

A claim that rests on studies is a `Body`, taken from its synthesis. Any other is its `Sources`.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.domain.score import EMBEDDING, End, Grade
from edgeproof.core.domain.verdict import SENTENCE_JUDGE, Attestation, PooledEffect
from edgeproof.core.synthesis.body import Study, Synthesis
from edgeproof.core.synthesis.directions import USUAL_SIZE
from edgeproof.core.synthesis.estimates import Z
from edgeproof.core.synthesis.grade import levels_lowered, publication_bias
from edgeproof.core.synthesis.label import opposing
from edgeproof.core.synthesis.selection.independence import Kind

KIND_PRIOR: dict[Kind, float] = {
    "trial": 0.0,
    "unknown": -1.0,
    "observational": -1.8,
    "uncontrolled": -2.4,
    "review": -2.8,
    "case_report": -3.2,
    "animal": -3.6,
    "in_vitro": -4.0,
}
"""Where each kind of study starts, in log-odds; a grade is about 0.9. These are GRADE's rules, stated and not
learned: the training data holds only pooled trials."""
SMALL_STUDY_EFFECTS, NARROWER_OUTCOME = -0.5, -0.3
UNDECIDED = -0.9
"""For results that differ by outcome or time. It is one grade, as for any serious inconsistency."""
READERS = ("reach", "sparser", "medscan", "trips", "rlimsp", "isi", "hprd", "signor", "biopax", "bel", "trrust")
"""Those whose reliability was learned. Every other reader, and our own judges, count as one more."""
NAME_FEATURES = 3
PRECISION = ("narrowness", "signal", "near_bound", "far_bound", "consistency")
"""What the pooled effect adds to the sums over the studies. None may lower a score as it rises."""
CONTEXT = ("size", "signed_size", "rarity", "RR", "OR", "HR or IRR", "RD", "SMD", "no_effect", "no_i2", "pooled_here")
"""What may move a score either way. Reviewers doubt an implausibly large effect. `rarity` is how much wider the
interval is than its size would suggest, as for a rare event. An effect that is pooled here often has a wider
interval than the same trials had in their review, which may have used a fixed effect."""

DISAGREEMENT = 3.0
"""What it costs, in log-odds, if all the weight opposes."""

Floats = NDArray[np.float64]
Graph = dict[str, NDArray[Any]]
"""A row for each node, under the name of its kind, and [2, edges] under `source__relation__target`."""
READS = "attestation__reads__study"
ATTESTS = "study__attests__claim"
NAMES = "entity__is_end_of__claim"
IS_IN = "study__is_in__comparison"
CONTRIBUTES = "comparison__contributes_to__estimate"


class Amounts(NamedTuple):
    """What one study adds to a body of evidence. The last six are its weight, or 0."""

    people: float = 0.0
    trials: float = 0.0
    weight: float = 0.0
    size_unknown: float = 0.0
    low_bias: float = 0.0
    some_bias: float = 0.0
    high_bias: float = 0.0
    opposed: float = 0.0


@dataclass(frozen=True)
class Body:
    """The studies that count in a synthesis, and what they show together."""

    kind: Kind
    studies: tuple[Amounts, ...]
    effect: PooledEffect | None = None
    z: float = 0.0
    small_study_effects: float = 0.0
    """The share of it in which small studies differ from large ones."""
    narrower_outcome: bool = False
    ends: tuple[End, ...] = ()
    confirmed: float = 1.0
    """The share of its weight that is confirmed."""
    undecided: bool = False
    lowered: float = 0.0
    """The levels that a reviewer's own ratings take off, or in a network, incoherent evidence."""

    @property
    def total(self) -> Amounts:
        return Amounts(*map(math.fsum, zip(*self.studies, strict=True)))


@dataclass(frozen=True)
class AgreeingSource:
    """One independent source that is not a study."""

    readers: tuple[str, ...] = ()
    sureness: float = 1.0


@dataclass(frozen=True)
class Sources:
    agreeing: tuple[AgreeingSource, ...]
    opposing: int = 0
    ends: tuple[End, ...] = ()


@dataclass(frozen=True)
class Graded:
    """An example to train on."""

    body: Body
    grade: Grade
    group: str
    """Examples of one group, such as one review's outcomes, are never split."""
    weight: float = 1.0
    """Below 1 for a copy of an example: with facts left out, or as its trials in place of their pooled result."""


def sureness(one: Attestation) -> float:
    """Return how sure it is that a source says what it was read to say.

    The sentence judge's probability is taken as it is. Other readings go in steps, so that two wordings score alike.
    """
    if one.confirmed or one.facts.has_numbers:
        return 1.0
    if one.judge == SENTENCE_JUDGE:
        return max(one.probability, 1 - one.probability)
    return min(1.0, (1 + int(4 * max(one.probability, 1 - one.probability))) / 4)


def _amounts(study: Study, opposes: bool, beside_a_pool: bool) -> Amounts:
    if (opposes or beside_a_pool) and not (study.estimate or study.not_estimable):
        return Amounts(opposed=study.weight * opposes)
    facts, weight = study.facts, study.weight
    people = (facts.size or USUAL_SIZE * (facts.studies or 1)) * sureness(study.attestation)
    flags = (not facts.size, *(facts.risk_of_bias == rating for rating in ("low", "some_concerns", "high")), opposes)
    return Amounts(people, facts.studies or 1, weight, *(weight * flag for flag in flags))


def body_of(synthesis: Synthesis, ends: tuple[End, ...] = ()) -> Body:
    """Return a synthesis as the network reads it, with one entry for each study that counts, in order.

    Beside a pool, a study that is not in it can lower the score and never raise it.
    """
    against = {study.attestation.study for study in opposing(synthesis)}
    effect, z = synthesis.of_numbers or (synthesis.effect, synthesis.bounds.z)
    return Body(
        synthesis.kind or "unknown",
        tuple(_amounts(one, one.attestation.study in against, bool(synthesis.pool)) for one in synthesis.counted),
        effect,
        z,
        publication_bias(synthesis)[0] == "serious",
        bool(synthesis.outcome),
        ends,
        synthesis.confirmed or 0.0,
        synthesis.conclusion == "by_outcome",
        levels_lowered(synthesis),
    )


def scaled(effect: PooledEffect | None) -> tuple[float, float] | None:
    """Return an effect and its standard error, with 0 for no effect. None if it has no interval."""
    if not effect or effect.ci_low is None or effect.ci_high is None:
        return None
    figures = [effect.estimate, effect.ci_low, effect.ci_high]
    if effect.measure in RATIOS:
        figures = [math.log(max(figure, 0.004)) for figure in figures]  # A bound printed as 0 was rounded.
    return (figures[0], (figures[2] - figures[1]) / 2 / Z) if figures[2] > figures[1] else None


def _effect_features(body: Body) -> list[float]:
    """Return PRECISION, then CONTEXT. Effects are in standard deviations, so that all measures share one scale."""
    total, found = body.total, scaled(body.effect)
    measure = body.effect.measure if body.effect and found else None
    error = 2 / math.sqrt(max(total.people, 1))
    value = max(-4.0, min(body.z, 4.0)) * error
    if found:
        unit = 1.0 if measure == "SMD" else math.pi / math.sqrt(3) if measure in RATIOS else found[1] / error
        value, error = found[0] / unit, found[1] / unit
    size, i2 = abs(value), body.effect.i2 if body.effect else None
    return [
        -math.log(min(max(error, 0.005), 3)) - 1.8,
        math.log1p(min(size / error, 12)) - 1,
        math.tanh(3 * (size - Z * error)),
        -math.log(min(size + Z * error + 0.03, 8)) - 0.5,
        -3 * ((i2 or 0) / 100) ** 2,
        math.log(min(size, 4) + 0.05) + 1.3,
        math.tanh(2 * value),
        math.log(min(max(error * math.sqrt(max(total.people, 1)) / 2, 0.1), 30)),
        measure == "RR",
        measure == "OR",
        measure in ("HR", "IRR"),
        measure == "RD",
        measure == "SMD",
        measure is None,
        i2 is None and total.trials > 1,
        bool(body.effect and body.effect.tau2 is not None),
    ]


def table(rows: Sequence[Sequence[float]], width: int) -> Floats:
    return np.array(rows, dtype=np.float64).reshape(len(rows), width)


def links(counts: Sequence[int]) -> NDArray[np.int64]:
    """[2, Σ counts]: the edges from consecutive nodes to their owners, given how many each owner has."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.stack([np.arange(len(owners)), owners], dtype=np.int64)


def _with_entities(claims: Sequence[Body | Sources]) -> Graph:
    """An entity has what makes text miners mistake it for another, and its place in the graph."""
    rows = []
    for claim in claims:
        for end in claim.ends:
            twice = sum(other.name == end.name for other in claim.ends) > 1
            rows.append(
                [len(end.name) <= 3, any(map(str.isdigit, end.name)), twice, *(end.embedding or [0] * EMBEDDING)]
            )
    return {"entity": table(rows, NAME_FEATURES + EMBEDDING), NAMES: links([len(claim.ends) for claim in claims])}


def graph_of_bodies(bodies: Sequence[Body]) -> Graph:
    data = _with_entities(bodies)
    data["study"] = table([study for body in bodies for study in body.studies], len(Amounts._fields))
    data[ATTESTS] = links([len(body.studies) for body in bodies])
    data["claim"] = table(list(map(_effect_features, bodies)), len(PRECISION) + len(CONTEXT))
    starts = [
        KIND_PRIOR[b.kind]
        + SMALL_STUDY_EFFECTS * b.small_study_effects
        + NARROWER_OUTCOME * b.narrower_outcome
        + UNDECIDED * b.undecided
        for b in bodies
    ]
    data["start"] = np.array(starts, dtype=np.float64)
    return data


def _number(reader: str) -> int:
    return READERS.index(reader) if reader in READERS else len(READERS)


def graph_of_sources(claims: Sequence[Sources]) -> Graph:
    data, sources = _with_entities(claims), [source for claim in claims for source in claim.agreeing]
    # A reader counts once for a source, however often it has read it.
    readers = [sorted({_number(reader) for reader in source.readers or ("",)}) for source in sources]
    readings = [(reader, source.sureness) for source, own in zip(sources, readers, strict=True) for reader in own]
    read = table(readings, 2)
    data["attestation"] = np.eye(len(READERS) + 1)[read[:, 0].astype(int)] * read[:, 1:]
    data[READS] = links(list(map(len, readers)))
    data["study"] = np.zeros(len(sources))
    data[ATTESTS] = links([len(claim.agreeing) for claim in claims])
    data["claim"] = table([[claim.opposing / (claim.opposing + len(claim.agreeing))] for claim in claims], 1)
    return data
