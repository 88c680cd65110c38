"""What is known about a study: how it was designed, how large it was and what it found."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from edgeproof.core.domain.limits import LARGEST_NUMBER
from edgeproof.core.domain.measure import MEASURES, RATIOS, Measure, Pooling, parse_measure, parse_pooling

Design = Literal[
    "meta_analysis", "rct", "observational", "case_report", "animal", "in_vitro", "review", "protocol", "unknown"
]
RiskOfBias = Literal["low", "some_concerns", "high"]
Direction = Literal["increases", "decreases", "has_no_effect_on"]

NCT_NUMBER = re.compile(r"(?i)NCT[0-9]{8}")
HUMAN_DESIGNS = ("meta_analysis", "rct", "observational", "case_report")
ARMS = tuple(f"{arm}_{name}" for arm in ("intervention", "comparator") for name in ("events", "total", "mean", "sd"))
NUMBERS = ("measure", "estimate", "ci_low", "ci_high", "unit", "se", "p_value", "change", *ARMS)
"""The facts that belong to one result, and not to the whole study."""


@dataclass(frozen=True)
class StudyFacts:
    design: Design | None = None
    participants: int | None = None
    studies: int | None = None
    year: int | None = None
    risk_of_bias: RiskOfBias | None = None
    measure: str | None = None
    """A `Measure`, or else the name as it was given. Read it through `known_measure`."""
    estimate: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    i2: float | None = None
    unit: str | None = None
    population: str | None = None
    dose: str | None = None
    duration: str | None = None
    blinding: str | None = None
    intervention_events: int | None = None
    intervention_total: int | None = None
    comparator_events: int | None = None
    comparator_total: int | None = None
    intervention_mean: float | None = None
    intervention_sd: float | None = None
    comparator_mean: float | None = None
    comparator_sd: float | None = None
    se: float | None = None
    """The standard error of `estimate`, or of its logarithm if it is a ratio."""
    p_value: float | None = None
    """Exact and two-sided. A bound such as "p < 0.05" is not one."""
    crossover: bool | None = None
    """Whether the same people were in both arms."""
    author: str | None = None
    """The first author's surname."""
    citation: str | None = None
    form: str | None = None
    """How the intervention was prepared, such as "capsules". It is read from its name."""
    change: bool | None = None
    """Whether the means are changes from baseline, and not final values."""
    arm: str | None = None
    """The treated arm's name, where a trial has several."""
    specimen: str | None = None
    cluster: bool | None = None
    """Whether groups were randomised, such as clinics, and not people."""
    cluster_size: float | None = None
    icc: float | None = None
    """The correlation between people of one cluster."""
    design_effect: float | None = None
    peto: bool | None = None
    """Whether Peto's odds ratio is asked for."""
    comparator_arm: str | None = None
    """The comparator arm's name. It is given, with `arm`, by a source that lists all of a trial's arms."""
    pooling: str | None = None
    """How the analysis that it belongs to is pooled, such as "M-H, random". Read it through `known_pooling`."""
    review_analysis: str | None = None
    """A review's comparison and subgroup, where only those tell its analysis from another. It is part of the claim."""

    def stated(self) -> dict[str, object]:
        """Return the facts that are known, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}

    def over(self, other: "StudyFacts") -> "StudyFacts":
        """Return these facts with the gaps filled from `other`. An effect is never pieced together from both."""
        filling = other.without_numbers() if self.has_numbers else other
        return replace(filling, **self.stated())  # type: ignore[arg-type]

    def without_numbers(self) -> "StudyFacts":
        """Return what is true of the whole study, whichever of its results is meant."""
        return replace(self, **dict.fromkeys(NUMBERS))

    def only_numbers(self) -> tuple[object, ...]:
        """Return the figures of its result, by which two reports of that result are known to be one."""
        return tuple(getattr(self, name) for name in NUMBERS)

    @property
    def has_numbers(self) -> bool:
        """Whether it gives an effect, or arms that one may be worked out from."""
        numbers = (self.estimate, self.ci_low, self.intervention_events, self.intervention_mean)
        return any(number is not None for number in numbers)

    @property
    def describes_a_study(self) -> bool:
        """Whether it has a design, a size or a result. A year alone does not make a source a study."""
        sized = any(number is not None for number in (self.participants, self.studies, self.intervention_total))
        return self.design not in (None, "unknown") or sized or self.has_numbers

    @property
    def size(self) -> int | None:
        """The number of people in this comparison, each counted once."""
        if not (self.intervention_total and self.comparator_total):
            return self.participants or None
        arms = (self.intervention_total, self.comparator_total)
        in_arms = max(arms) if self.crossover else sum(arms)
        return min(in_arms, self.participants or in_arms)

    @property
    def known_measure(self) -> Measure | None:
        """The measure as a type. With none named, events give a risk ratio and means a mean difference."""
        if self.measure:
            return parse_measure(self.measure)
        if self.estimate is not None or self.ci_low is not None:
            return None
        if self.intervention_events is not None:
            return "RR"
        return None if self.intervention_mean is None else "MD"

    @property
    def known_pooling(self) -> Pooling | None:
        return parse_pooling(self.pooling)

    @property
    def is_ratio(self) -> bool:
        return self.known_measure in RATIOS

    @property
    def direction(self) -> Direction | None:
        """Where the reported interval lies. None without a known measure, since "no effect" is then unknown."""
        if self.ci_low is None or self.ci_high is None or not self.known_measure:
            return None
        null = 1.0 if self.is_ratio else 0.0
        if self.ci_low > null:
            return "increases"
        return "decreases" if self.ci_high < null else "has_no_effect_on"

    @property
    def impossibility(self) -> str | None:
        """Say which number cannot be right, or return None if all can."""
        return next(self._impossible(), None)

    def _impossible(self) -> Iterator[str]:
        known = {name: value for name, value in vars(self).items() if isinstance(value, int | float)}
        for name, value in known.items():
            if not abs(value) <= LARGEST_NUMBER:
                yield f"{name} is {value:g}, which is beyond any measurement"
            elif value <= 0 and name in (
                "participants",
                "intervention_total",
                "comparator_total",
                "se",
                "cluster_size",
            ):
                yield f"{name} is {value:g}, and must be above 0"
            elif value < 0 and name.endswith(("_events", "_sd")):
                yield f"{name} is {value:g}, and cannot be negative"
            elif value < 0 and self.is_ratio and name in ("estimate", "ci_low", "ci_high"):
                yield f"{name} is {value:g}, and a ratio cannot be negative. If it is a logarithm, name the column yi"
        for arm in ("intervention", "comparator"):
            events, total = known.get(f"{arm}_events", 0), known.get(f"{arm}_total", math.inf)
            if events > total:
                yield f"{arm}_events ({events}) is above {arm}_total ({total})"
        if not 0 <= known.get("p_value", 0) <= 1:
            yield f"p_value is {self.p_value:g}, and must be from 0 to 1"
        if not 0 <= known.get("icc", 0) <= 1:
            yield f"icc is {self.icc:g}, and must be from 0 to 1"
        if known.get("design_effect", 1) < 1:
            yield f"design_effect is {self.design_effect:g}, and must be 1 or more"
        low, high = known.get("ci_low", -math.inf), known.get("ci_high", math.inf)
        if low > high:
            yield f"ci_low ({low}) is above ci_high ({high})"
        elif self.estimate is not None and not low <= self.estimate <= high:
            yield f"estimate ({self.estimate:g}) is outside its interval ({low:g} to {high:g})"


def unknown_measure(facts: StudyFacts) -> str | None:
    """Say that the numbers have no known measure, and so no direction. Return None if they have one."""
    if facts.known_measure or not facts.has_numbers:
        return None
    cause = f"the measure {facts.measure!r} is not known" if facts.measure else "no measure is named"
    return f"{cause}, so the numbers give no direction. Name one of {', '.join(MEASURES[:-1])}"


@dataclass(frozen=True)
class PlannedArm:
    """An arm as a trial's registration describes it."""

    label: str
    kind: str = ""
    """The registry's type, such as `PLACEBO_COMPARATOR`."""
    interventions: tuple[tuple[str, ...], ...] = ()
    """The names of each thing that it is given."""


@dataclass(frozen=True)
class Registration:
    """What a registry's record says of its trial, apart from the results."""

    number: str
    status: str = ""
    """The registry's word, such as `COMPLETED`."""
    has_results: bool = False
    started: int | None = None
    """The year."""
    other_numbers: tuple[str, ...] = ()
    """Its former numbers, and those that other registries gave it."""
    papers: tuple[str, ...] = ()
    """The PMIDs and DOIs of the papers that it lists as its reports."""
    arms: tuple[PlannedArm, ...] = ()
    outcomes: tuple[str, ...] = ()
    masked: tuple[str, ...] | None = None
    """Who did not know the arms, such as `PARTICIPANT`. None if it does not say."""

    @property
    def is_unreported(self) -> bool:
        """Whether the trial is over and its record has no results."""
        return self.status in ("COMPLETED", "TERMINATED") and not self.has_results


@dataclass(frozen=True)
class MissingTrial:
    """A finished trial that bears on a question, and whose record has no results."""

    number: str
    participants: int | None = None
    papers: tuple[str, ...] = ()
    """The PMIDs of the papers that its record lists."""


def registered_as(records: Iterable[Registration], study: str, names: Collection[str], facts: StudyFacts) -> str | None:
    """Return the number of the one registered trial that a paper or a row reports, or None.

    Sponsors also list reviews, earlier papers and other trials' papers as their results, and none of those is linked.
    """
    records = list(records)
    if own := next((one for one in records if study in (one.number, *one.other_numbers)), None):
        return own.number
    if NCT_NUMBER.fullmatch(study) or facts.design in ("meta_analysis", "review", "animal", "in_vitro"):
        return None
    listing = {
        one.number
        for one in records
        if not set(one.papers).isdisjoint(names) and (facts.year or math.inf) >= (one.started or 0)
    }
    return listing.pop() if len(listing) == 1 else None
