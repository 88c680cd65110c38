"""Fitting the network of one outcome, part by part."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import get_args

import numpy as np

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.study import MissingTrial, RiskOfBias
from edgeproof.core.domain.verdict import Question
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.estimates import Scale, cells_of
from edgeproof.core.synthesis.network.comparisons import Choice, Comparison, Pair, choose, control_word
from edgeproof.core.synthesis.network.model import Arms, Model, TauMethod, decomposed
from edgeproof.core.synthesis.network.part import Link, Part, Results
from edgeproof.core.synthesis.network.trials import MOST_ARMS, Trial, connected, trials_of
from edgeproof.core.synthesis.pooling.methods import FIXED
from edgeproof.core.synthesis.pooling.rare import are_rare
from edgeproof.core.synthesis.reading_off import trivial_band
from edgeproof.core.synthesis.selection.independence import Kind

MOST_TREATMENTS = 1000
"""In one part. The time to fit it grows with the cube of their number."""
WIDEST_ERRORS = 1e6
"""The largest standard error of a part's trials over the smallest. Beyond it, rounding would decide the fit."""
TREATMENTS_LISTED = 30
_RISKS = (None, *get_args(RiskOfBias))


@dataclass(frozen=True)
class LeftOut:
    """A study's result that is not in the network, and why."""

    study: str
    source: str
    treatment: str
    comparator: str
    reason: str


@dataclass(frozen=True)
class Network:
    outcome: str
    """What the studies that count measured."""
    scale: Scale | None = None
    time: str | None = None
    kind: Kind | None = None
    parts: tuple[Part, ...] = ()
    """The one with the control first, and then the largest."""
    left_out: tuple[LeftOut, ...] = ()
    notes: tuple[str, ...] = ()

    def find(self, name: str) -> tuple[Part, str]:
        """Return the part that holds a treatment, and its name there. Any word for a control finds the only one."""
        known = {normalise(one): (part, one) for part in self.parts for one in part.treatments}
        controls = [(part, one) for part in self.parts for one in part.controls]
        word = control_word(name)
        if found := known.get(normalise(name)) or known.get(word or ""):
            return found
        if word and len(controls) == 1:
            return controls[0]
        names = sorted(one for _, one in known.values())
        listed = ", ".join(names[:TREATMENTS_LISTED]) + ", …" * (len(names) > TREATMENTS_LISTED)
        raise NotFoundError(f"The network of {self.outcome} has no treatment {name!r}. It has {listed or 'none'}.")


def fit_network(comparisons: Iterable[Comparison], question: Question, tau: TauMethod = "REML") -> Network:
    """Return the network of some comparisons on one outcome. Each connected part has a τ² of its own."""
    comparisons, missing = list(comparisons), defaultdict[frozenset[str], tuple[MissingTrial, ...]](tuple)
    for one in comparisons:
        missing[_treatments(one.treatment, one.comparator)] += one.missing
    choice = choose(comparisons, question)

    def asked(pair: Pair) -> Question:
        return replace(question, missing=tuple(dict.fromkeys(missing.get(_treatments(*pair), ()))))

    whole, scale = choice.whole, choice.whole.scale
    trials = trials_of(choice.studies, scale, whole.measured) if scale else []
    sets = connected(trial.treatments for trial in trials)
    if (largest := max(map(len, sets), default=0)) > MOST_TREATMENTS:
        raise InputError(
            f"The network of {whole.measured} joins {largest:,} treatments, and at most {MOST_TREATMENTS:,} can be "
            "fitted. Merge the names that mean one treatment, or narrow the studies."
        )
    places, grouped = {name: at for at, names in enumerate(sets) for name in names}, defaultdict(list)
    for trial in trials:
        grouped[places[trial.treatments[0]]].append(trial)
    parts: list[Part] = []
    if scale:
        trivial, method = trivial_band(whole, scale), None if question.fixed_effect else tau
        parts = [_part(own, choice, asked, scale, trivial, method) for own in grouped.values()]
    parts.sort(key=lambda part: (not part.controls, -len(part.treatments), -len(part.trials), part.treatments))
    notes = (*_notes(parts, trials), *choice.notes)
    return Network(whole.measured, scale, whole.time, whole.kind, tuple(parts), tuple(_left_out(choice, trials)), notes)


def _treatments(*names: str | None) -> frozenset[str]:
    """Return those of a comparison's names that are no control."""
    return frozenset(normalise(name) for name in names if name and not control_word(name))


def _part(
    trials: Sequence[Trial],
    choice: Choice,
    asked: Callable[[Pair], Question],
    scale: Scale,
    trivial: float,
    tau: TauMethod | None,
) -> Part:
    """Return one connected part. With no method for τ², it has a common effect."""
    _check_errors(trials)
    counts = Counter(name for trial in trials for name in trial.treatments)
    # The model's first treatment is its zero. The best-studied one keeps rounding errors smallest.
    names = sorted(counts, key=lambda name: (-counts[name], name))
    places = {name: at for at, name in enumerate(names)}
    arms = [Arms([places[name] for name in one.treatments], one.values, one.variances) for one in trials]
    model = Model(arms)
    tau2 = model.tau2(tau) if tau else 0.0
    controls = tuple(name for name in choice.controls if name in counts)
    links, results = _links(trials, choice, asked, scale)
    return Part(
        treatments=tuple(names),
        reference=(*controls, *filter(names_a_control, names), names[0])[0],
        controls=controls,
        trials=tuple(trials),
        links=links,
        results=results,
        scale=scale,
        trivial=trivial,
        fit=model.at(tau2),
        tau2=tau2,
        method=f"network, {tau or FIXED}",
        decomposition=decomposed(arms, model),
        is_random=bool(tau),
    )


def _check_errors(trials: Sequence[Trial]) -> None:
    surest, vaguest = (pick(trials, key=lambda trial: sum(trial.variances)) for pick in (min, max))
    if sum(vaguest.variances) > WIDEST_ERRORS**2 * sum(surest.variances):
        raise InputError(
            f"The standard error of {vaguest.name} is over {WIDEST_ERRORS:,.0f} times that of {surest.name}, so they "
            "cannot be in one network. Check their numbers and units."
        )


def _links(
    trials: Sequence[Trial], choice: Choice, asked: Callable[[Pair], Question], scale: Scale
) -> tuple[tuple[Link, ...], Results]:
    """Return the direct comparisons. Any two arms of a trial are one, whether or not it reports their contrast."""

    def ordered(pair: Pair) -> Pair:
        return min(pair, pair[::-1], key=lambda one: (one not in choice.studies, one[0] in choice.controls, one))

    rows = [(at, ordered(pair)) for at, trial in enumerate(trials) for pair in combinations(trial.treatments, 2)]
    studies = [trials[at].result(pair, scale) for at, pair in rows]
    by_pair: dict[Pair, list[int]] = defaultdict(list)
    for row, (_, pair) in enumerate(rows):
        by_pair[pair].append(row)
    links, places = [], {pair: at for at, pair in enumerate(sorted(by_pair))}
    for pair in places:
        own = tuple(trials[rows[row][0]] for row in by_pair[pair])
        used = {trial.study for trial in own}
        others = [
            one
            for one in choice.studies.get(pair, ())
            if one.role in ("direction", "no result") and one.attestation.study not in used
        ]
        counted = (*(studies[row] for row in by_pair[pair]), *others)
        links.append(Link(*pair, own, Synthesis(asked(pair), counted, choice.whole.kind, choice.whole.outcome, scale)))
    return tuple(links), Results(
        np.array([places[pair] for _, pair in rows]),
        np.array([at for at, _ in rows]),
        np.array([one.attestation.confirmed or not one.attestation.judge for one in studies], float),
        np.array([_RISKS.index(one.facts.risk_of_bias) for one in studies]),
    )


def _left_out(choice: Choice, trials: Sequence[Trial]) -> Iterator[LeftOut]:
    used = {(trial.study, pair) for trial in trials for pair in trial.results}
    for pair, studies in choice.studies.items():
        for one in studies:
            if (one.attestation.study, pair) not in used:
                crowded = f"its source has more than {MOST_ARMS} arms, so it cannot be one trial"
                yield LeftOut(
                    one.attestation.study, one.attestation.source, *pair, crowded if one.estimate else one.note
                )


def _notes(parts: Sequence[Part], trials: Sequence[Trial]) -> Iterator[str]:
    if len(parts) > 1:
        yield (
            f"The network is not connected: no trial joins its {len(parts)} parts. Each is ranked by itself, and "
            "treatments of different parts cannot be compared."
        )
    tables = [cells for trial in trials for one in trial.results.values() if (cells := cells_of(one.facts))]
    if len(trials) > 1 and tables and are_rare(tables):
        yield "Events are rare. Weighting by inverse variance, with half added to zero cells, may then be biased."
    if guessed := [trial.name for trial in trials if "equally large" in trial.note]:
        yield f"These trials' contrasts share an arm and give no sizes, so arms are taken as equal: {_some(guessed)}."
    if odd := [trial.name for trial in trials if "do not add up" in trial.note]:
        yield f"The contrasts of these trials do not add up, so the nearest that do are used: {_some(odd)}."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
