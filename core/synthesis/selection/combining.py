"""Adding up the arms and the strata of one trial, so that each person counts once (Handbook, 6.5.2.10 and 23.3)."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Literal, NamedTuple, get_args

from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.domain.verdict import NUMBERS, Attestation
from edgeproof.core.synthesis import estimates
from edgeproof.core.synthesis.estimates import as_analysed, own_scale, people_in
from edgeproof.core.synthesis.pooling.pools import common
from edgeproof.core.synthesis.units import days_in

Side = Literal["intervention", "comparator"]
SPLIT_CONTROL = 0.75
"""A control that is smaller than this share of its treated arm may be one part of a control that was split."""
SD_SLACK = 0.1
"""The share by which rounding may have moved a standard deviation."""
MOST_SPLITS = 12
"""Of so many populations or fewer, every subset is tried as one that holds the whole trial."""
MOST_PARTS = 200
"""No trial has more arms and strata, and comparing them takes quadratic time."""
_COUNTS = tuple(name for name in ARMS if name.endswith(("_events", "_total")))
_EVERYONE = re.compile(
    r"\b(m?itt|intent(ion)? to treat|per protocol|pp|as treated|completers?|complete cases?|available cases?|"
    r"evaluable|analys[ie]s|safety (set|population)|fas|locf|imput\w+|(un)?adjusted|overall|total|whole|entire|"
    r"combined|everyone)\b|^all( (participants|patients|people|subjects|randomi[sz]ed))?$|^both\b"
)
"""Names of an analysis, or of the whole trial. They mark no stratum."""
_NEGATIONS = {"no", "non", "not", "without", "never", "negative", "free"}
_NO_EFFECT = dict.fromkeys(("estimate", "ci_low", "ci_high", "se", "p_value"))


class Group(NamedTuple):
    """The people of one arm, with their events or else their mean and standard deviation."""

    total: int
    events: int | None
    mean: float
    sd: float


class Combined(NamedTuple):
    facts: StudyFacts
    used: tuple[Attestation, ...]
    note: str = ""


def _group(facts: StudyFacts, side: Side) -> Group | None:
    events, total, mean, sd = (getattr(facts, name) for name in ARMS if name.startswith(side))
    if total and events is not None and facts.known_measure in ("RR", "OR", "RD"):
        return Group(total, events, 0, 0)
    if total and mean is not None and sd is not None and facts.known_measure in ("MD", "SMD", "ROM"):
        return Group(total, None, mean, sd)
    return None


def joined(groups: Sequence[Group], side: Side) -> dict[str, float]:
    """Return the facts of one arm that holds all these people."""
    total = sum(one.total for one in groups)
    if groups[0].events is not None:
        return {f"{side}_total": total, f"{side}_events": sum(one.events or 0 for one in groups)}
    mean = math.fsum(one.total * one.mean for one in groups) / total
    squares = math.fsum((one.total - 1) * one.sd**2 + one.total * (one.mean - mean) ** 2 for one in groups)
    return {f"{side}_total": total, f"{side}_mean": mean, f"{side}_sd": math.sqrt(squares / max(total - 1, 1))}


def _as_one(facts: StudyFacts, treated: Sequence[Group], controls: Sequence[Group]) -> StudyFacts:
    arms = joined(treated, "intervention") | joined(controls, "comparator")
    return replace(facts, measure=facts.known_measure, **_NO_EFFECT, **arms)  # type: ignore[arg-type]


def may_be_same_people(one: Group, other: Group) -> bool:
    """Return whether the smaller group's figures could be those of some of the larger's people."""
    small, large = sorted((one, other), key=lambda group: group.total)
    if small.total == large.total:
        return small == large
    left = large.total - small.total
    if small.events is not None and large.events is not None:
        return 0 <= large.events - small.events <= left
    between = small.total * large.total / left * (large.mean - small.mean) ** 2
    within = (small.total - 1) * (small.sd * (1 - SD_SLACK)) ** 2
    return within + between <= (large.total - 1) * (large.sd * (1 + SD_SLACK)) ** 2


class _Comparison(NamedTuple):
    result: Attestation
    treated: Group
    control: Group

    @property
    def arm(self) -> tuple[str, ...]:
        """What names its treated arm, or nothing."""
        facts = self.result.facts
        names = self.result.arm, facts.arm, facts.dose, facts.form
        return tuple("".join(name.casefold().split()) for name in names if name)


def _comparisons(results: Sequence[Attestation]) -> list[_Comparison]:
    groups = ((one, _group(one.facts, "intervention"), _group(one.facts, "comparator")) for one in results)
    return [_Comparison(one, treated, control) for one, treated, control in groups if treated and control]


def _whole_size(results: Sequence[Attestation]) -> int | None:
    """Return the size of the whole trial, if a result states one that is not merely that of its own two arms."""
    facts = (one.facts for one in results)
    sizes = ((one.participants, sum(filter(None, (one.intervention_total, one.comparator_total)))) for one in facts)
    return max((stated for stated, own in sizes if stated and own and own < stated), default=None)


def _is_another_arm(new: _Comparison, kept: Sequence[_Comparison], whole: int | None) -> bool:
    """Return whether a result's treated people are none of those already counted."""
    unnamed = [one for one in kept if not (one.arm and new.arm and one.arm != new.arm)]
    if not unnamed:
        return True
    # With no name to go by, only the figures of a person's rows can show that two arms differ.
    if new.result.judge != NUMBERS or new.control != kept[0].control or _EVERYONE.search(_population(new.result)):
        return False
    if whole:
        return new.control.total + sum(one.treated.total for one in (*kept, new)) <= whole and all(
            new.treated != one.treated for one in unnamed
        )
    return not any(may_be_same_people(new.treated, one.treated) for one in unnamed)


def _controls(arms: Sequence[_Comparison], whole: int | None) -> list[Group]:
    """Return the controls of several arms: each one's own if a control was split between them, or else one."""
    controls = [one.control for one in arms]
    everyone = sum(one.treated.total + one.control.total for one in arms)
    are_parts = len(set(controls)) > 1 and all(one.control.total < SPLIT_CONTROL * one.treated.total for one in arms)
    if everyone == whole or (are_parts and everyone <= (whole or everyone)):
        return controls
    kept: list[Group] = []
    for control in sorted(controls, key=lambda group: -group.total):
        if not any(may_be_same_people(control, other) for other in kept):
            kept.append(control)
    return kept


def _by_name(comparisons: Sequence[_Comparison]) -> tuple[list[Group], list[Group]] | None:
    """Return the treated arms and the controls, each once, if every result names both and they fit in the trial."""
    named = [(one, one.result.facts) for one in reversed(comparisons)]
    if not all(facts.arm and facts.comparator_arm for _, facts in named):
        return None
    treated = list({normalise(facts.arm or ""): one.treated for one, facts in named}.values())
    controls = list({normalise(facts.comparator_arm or ""): one.control for one, facts in named}.values())
    whole = max(facts.participants or 0 for _, facts in named) or math.inf
    # Two files may give one control two names. Only a review's authors split one into equal parts.
    controls = controls if all(facts.known_pooling for _, facts in named) else list(dict.fromkeys(controls))
    return (treated, controls) if sum(one.total for one in (*treated, *controls)) <= whole else None


def _outnumber(arms: Sequence[_Comparison]) -> bool:
    """Return whether these arms hold more people than a source that lists all the trial's arms gives it."""
    sizes = [facts.participants for one in arms if (facts := one.result.facts).comparator_arm and facts.participants]
    return arms[0].control.total + sum(one.treated.total for one in arms) > max(sizes, default=math.inf)


def _with_other_arms(results: Sequence[Attestation]) -> Combined:
    """Return the first result, joined by those of other arms."""
    first, comparisons, whole = results[0], _comparisons(results), _whole_size(results)
    kept = comparisons[:1]
    # In a crossover trial the arms are the same people. An adjusted effect is not ours to work out again.
    if not kept or kept[0].result is not first or first.facts.crossover or _is_adjusted(first.facts):
        return Combined(first.facts, (first,))
    if named := _by_name(comparisons):
        kept, (treated, controls) = comparisons, named
    else:
        for new in sorted(comparisons[1:], key=lambda one: one.control != kept[0].control):
            if _is_another_arm(new, kept, whole) and not _outnumber([*kept, new]):
                kept.append(new)
        treated, controls = [one.treated for one in kept], _controls(kept, whole)
    if len(treated) == len(controls) == 1:
        return Combined(first.facts, (first,))
    facts = _as_one(first.facts, treated, controls)
    facts = replace(facts, participants=sum(group.total for group in (*treated, *controls)))
    facts = replace(facts, comparator_arm=None) if len(controls) > 1 else facts
    if len(treated) == 1:
        note = f"{len(controls)} comparator arms are combined"
    else:
        facts, against = replace(facts, dose=None, arm=None), len(controls) == 1 and "against one control"
        note = f"{len(treated)} arms are combined, {against or 'as are their controls'}"
    return Combined(facts, tuple(one.result for one in kept), note)


def _is_adjusted(facts: StudyFacts) -> bool:
    return bool((facts.cluster or facts.design == "observational") and as_analysed(facts))


def _population(result: Attestation) -> str:
    return " ".join(re.findall(r"[^\W_]+|[<>≤≥+]|-$", (result.facts.population or "").casefold()))


def _includes(wider: str, narrower: str) -> bool:
    """Return whether one population's name is another's with more words, as "adults with asthma" is."""
    more = set(narrower.split()) - set(wider.split())
    return set(wider.split()) < set(narrower.split()) and not more & _NEGATIONS


def _are_contrasted(first: str, second: str) -> bool:
    """Return whether one word tells two populations apart. Equal figures under other names are one result twice."""
    return all(len(set(a.split()) - set(b.split())) <= 1 for a, b in ((first, second), (second, first)))


def _strata(results: Sequence[Attestation]) -> list[list[Attestation]]:
    """Return the results by stratum, or all as one if a result covers the whole trial."""
    named: dict[str, list[Attestation]] = defaultdict(list)
    for one in results:
        population = _population(one) if one.judge == NUMBERS else ""
        named[one.stratum or ("" if _EVERYONE.search(population) else population)].append(one)
    if "" in named:
        largest = max(results, key=lambda one: people_in([one.facts]))
        return [list(results) if len(named) == 2 and not largest.stratum else named[""]]
    if any(one.stratum for one in results):
        return list(named.values())
    kept: dict[str, list[Attestation]] = {}
    for name, found in named.items():
        figures = found[0].facts.only_numbers()
        again = (other for other, its in kept.items() if its[0].facts.only_numbers() == figures)
        if not any(_includes(other, name) for other in named) and all(_are_contrasted(o, name) for o in again):
            kept[name] = found
    return list(kept.values())


def _are_disjoint(strata: Sequence[Combined]) -> bool:
    """Return False if rows' populations must overlap, because they outnumber the trial."""
    results = [one for stratum in strata for one in stratum.used]
    if any(one.stratum for one in results):
        return True
    return people_in(stratum.facts for stratum in strata) <= (_whole_size(results) or math.inf)


def _one_partition(strata: Sequence[Combined]) -> Sequence[Combined]:
    """Return some of the strata if the rest hold the same people, as "men, women" and "young, old" do."""
    if len(strata) > MOST_SPLITS or any(one.stratum for stratum in strata for one in stratum.used):
        return strata
    counts = [tuple(getattr(one.facts, name) or 0 for name in _COUNTS) for one in strata]
    if len(set(counts)) < len(counts) or not all(map(any, counts)):
        return strata
    for size in range(1, len(strata)):
        for chosen in combinations(range(len(strata)), size):
            if all(2 * sum(column[at] for at in chosen) == sum(column) for column in zip(*counts, strict=True)):
                return [strata[at] for at in chosen]
    return strata


def _added(strata: Sequence[Combined]) -> StudyFacts | None:
    """Return the facts of all the strata together: their arms summed, or else their effects' common mean."""
    every = [stratum.facts for stratum in strata]
    first, people = every[0], people_in(every) if all(one.size for one in every) else None
    first = replace(
        first, participants=people, population="; ".join(sorted({f.population or "" for f in every} - {""})) or None
    )
    treated, controls = ([group for facts in every if (group := _group(facts, side))] for side in get_args(Side))
    is_crude = not any(_is_adjusted(facts) or (facts.crossover and as_analysed(facts)) for facts in every)
    if len(treated) == len(controls) == len(every) and is_crude:
        return _as_one(first, treated, controls)
    scale = own_scale(first)
    effects = [found for facts in every if scale and (found := estimates.estimate_on(scale, facts, ""))]
    if not scale or len(effects) < len(every):
        return None
    mean = common(effects, "").mean
    effect = _NO_EFFECT | {"estimate": scale.natural(mean.value), "se": math.sqrt(mean.variance)}
    unit = None if scale.measure == "RD" else first.unit
    return replace(first, measure=scale.measure, unit=unit, **effect, **dict.fromkeys(ARMS))  # type: ignore[arg-type]


def _kind(result: Attestation) -> tuple[object, ...]:
    """Return what two results must share to be parts of one: the report, the time and the kind of figure."""
    facts = result.facts
    of_events = facts.intervention_events is not None
    shape = facts.known_measure, facts.unit, bool(facts.change), of_events, facts.has_numbers, bool(facts.impossibility)
    return result.source, result.finding, days_in(facts.duration) or facts.duration, *shape


def combine(results: Sequence[Attestation]) -> Combined:
    """Return one study's results on one outcome as one. The first is preferred, and sets the time and the measure."""
    first = results[0]
    if not first.facts.has_numbers or first.facts.impossibility:
        return Combined(first.facts, (first,))
    alike = [one for one in results if _kind(one) == _kind(first)][:MOST_PARTS]
    strata = _one_partition(list(map(_with_other_arms, _strata(alike))))
    if len(strata) > 1 and _are_disjoint(strata) and (facts := _added(strata)):
        used = tuple(one for stratum in strata for one in stratum.used)
        return Combined(facts, used, f"{len(strata)} strata are added up")
    return strata[0]
