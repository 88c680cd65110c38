"""The size of each arm, chosen by a trained model from the counts that the tables and sentences print."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm
from edgeproof.core.domain.sheet import Entry
from edgeproof.core.inference.linear import Features
from edgeproof.core.trials.likeness import with_leads
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.sentences.labelling import Figures

MAY_BE_A_SIZE, IS_THE_SIZE = 0.1, 0.25
"""The probabilities from which a count in a sentence is considered, and from which an arm is given a size."""
NEARLY = 0.1
_UNIT = re.compile(r"(?i) ?-?(?:[mµμ]?g|ml|iu|%)(?!\w)")
_SAYS = re.compile(r"(?i)random|complet|analy|each|per group|withdr|lost|exclud|drop|total")


class Count(NamedTuple):
    """One place that may give an arm's size."""

    arm: str
    size: int
    span: tuple[int, int]
    weight: float
    features: Features


def _in_tables(entries: Iterable[Entry]) -> Iterator[Count]:
    for entry in entries:
        part = 0.1 if entry.subgroup else 1
        for one in (one for one in entry.measurements if one.is_of_one_arm):
            total, events, percent = map(one.number, ("total", "events", "percent"))
            where = {f"table {min(entry.table or 0, 3)}": 1, entry.stage: 1, "of all": not entry.population}
            if total and one.arm:
                yield Count(one.arm, int(total.value), (total.start, total.end), part, where | {"printed": part})
            elif events and percent and one.arm and float(percent.value) > 10:
                size = round(100 * int(events.value) / float(percent.value))
                yield Count(one.arm, size, (percent.start, percent.end), part / 5, {"implied": part})


def _in_sentence(sentence: Figures, models: Models) -> Iterator[Count]:
    counts = [
        (one, one.figure.value)
        for one in sentence.printed
        if one.figure and one.figure.value.is_count and not _UNIT.match(sentence.text, one.end)
    ]
    roles = models("figure-role").probabilities([sentence.features(one) for one, _ in counts])
    tagged = sentence.sentence
    for (one, number), role in zip(counts, roles, strict=True):
        if role["size"] > MAY_BE_A_SIZE:
            probabilities = models("size-arm").probability(sentence.arm_features(one))
            span = tagged.sentence.start + number.start, tagged.sentence.start + number.end
            for arm, probability in zip(sentence.arms, probabilities, strict=True):
                weight = probability**2 / max(probabilities) * math.sqrt(role["size"])
                said = dict.fromkeys((f"says {word.lower()}" for word in _SAYS.findall(sentence.text)), weight)
                said |= {"a size": role["size"], "its own": probability, "in a sentence": weight}
                yield Count(arm.id, int(number.value), span, weight, said | {"in the opening": weight * tagged.opening})


def counts_in(
    document: Document, entries: Iterable[Entry], sentences: Sequence[Figures], models: Models
) -> list[Count]:
    """Return every count that may be an arm's size. The whole trial's is one, as all may pass through every arm."""
    found = [*_in_tables(entries), *(count for one in sentences for count in _in_sentence(one, models))]
    for fact in (fact for fact in document.appraisal if fact.name == "participants" and sentences):
        found += [Count(arm.id, int(fact.value), (fact.start, fact.end), 0.01, {}) for arm in sentences[0].arms]
    return [one for one in found if one.size > 1]


def size_features(document: Document, arms: Sequence[Arm], counts: Sequence[Count]) -> dict[str, dict[int, Features]]:
    """Return, for each arm, what may show that each of its counts is its size."""
    weights: dict[str, Counter[int]] = {arm.id: Counter() for arm in arms}
    seen: dict[tuple[str, int], Features] = defaultdict(dict)
    for one in counts:
        weights[one.arm][one.size] += one.weight  # type: ignore[assignment]
        row = seen[one.arm, one.size]
        row |= {name: max(value, row.get(name, 0)) for name, value in one.features.items()}
    everyone, found = document.facts.participants or math.inf, {}
    printed = Counter(int(one) for one in re.findall(r"(?<![\d.])\d{2,5}(?![.\d]\d|%)", document.text[:20_000]))
    for arm, own in weights.items():
        rivals, rows = [other for name, other in weights.items() if name != arm and other], []
        theirs = [other.most_common(1)[0][0] for other in rivals]
        for size, weight in own.items():
            nearest = [max(other, key=lambda n, o=other: o[n] * min(n / size, size / n) ** 4) for other in rivals]  # type: ignore[misc]
            rows.append(
                seen[arm, size]
                | {
                    "size": size,
                    "weight": weight,
                    "share": weight / own.total(),
                    "share nearby": sum(own[n] for n in own if abs(n - size) <= NEARLY * size) / own.total(),
                    "of the largest": size / max(n for n in own if own[n] > 0.3 or n == size),
                    "of everyone": size / everyone,
                    "even share": size * len(arms) / everyone,
                    "with the others": (size + sum(nearest)) / everyone,
                    "sum is printed": printed[size + sum(nearest)],
                    "is printed": printed[size],
                    "of the others": size * len(theirs) / sum(theirs) if theirs else -1,
                    "of the nearest": size * len(nearest) / sum(nearest) if nearest else -1,
                    "another's": max((other[size] for other in rivals), default=-1),
                    "is a sum": max((min(own[size - n], w) for other in rivals for n, w in other.items()), default=0),
                    "arms": len(arms),
                    "crossover": bool(document.facts.crossover),
                    "tables": len(document.tables),
                }
            )
        found[arm] = dict(zip(own, with_leads(rows, ("weight", "size", "share nearby")), strict=True))
    return found


def with_sizes(document: Document, arms: Sequence[Arm], counts: Sequence[Count], models: Models) -> tuple[Arm, ...]:
    """Return the arms, each with its likeliest size unless that is unlikely."""
    features, found, borrowed = size_features(document, arms, counts), [], set()
    for arm in arms:
        probabilities = dict(
            zip(features[arm.id], models("arm-size").probability([*features[arm.id].values()]), strict=True)
        )
        best = max(probabilities, key=probabilities.__getitem__, default=0)
        near = sum(probability for size, probability in probabilities.items() if abs(size - best) <= NEARLY * best)
        if near > IS_THE_SIZE:
            source = max((one for one in counts if (one.arm, one.size) == (arm.id, best)), key=lambda one: one.weight)
            if best == document.facts.participants and source.weight < 1:
                borrowed.add(arm.id)
            probability = round(near / max(sum(probabilities.values()), 1), 3)
            arm = replace(arm, size=best, size_span=source.span, size_probability=probability)
        found.append(arm)
    # Unless a table gives it to one arm, the whole trial's size is every arm's or no arm's.
    is_shared = len({arm.size for arm in found}) == 1
    return tuple(old if old.id in borrowed and not is_shared else new for old, new in zip(arms, found, strict=True))
