"""A protocol: the question of a review, as its author writes it in a file or a form."""

import math
import re
import unicodedata
from collections import Counter
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, field_validator, model_validator

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import digest, normalise
from edgeproof.core.domain.measure import RATIOS, parse_measure
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.trials.times import same_time, times_in

MOST_OUTCOMES, MOST_NAMES = 50, 20
"""Every paper is asked about each outcome under each of its names, so the time of a run grows with both."""
MOST_NAMED = 3
EligibleDesign = Literal["rct", "observational", "case_report", "animal", "in_vitro"]
GROUPINGS = ("intervention", "design", "risk_of_bias", "population", "dose", "duration", "blinding", "year", "form")
"""The facts of a study that subgroups can be made by, with no words to look for."""
_DESIGNS = {"randomised controlled trial": "rct", "randomized controlled trial": "rct", "trial": "rct"}
_OPEN_START = re.compile(r"(?i)^(?:up to|within|until|at most|by|[<≤]=?)\s*")
_OPEN_END = re.compile(r"(?i)^(?:at least|from|over|[>≥]=?)\s*|\s+or (?:more|later|longer)$")
_IMPORTANT = re.compile(r"(?P<measure>[A-Za-z][A-Za-z ]*?)?[ :=]*[-−]?(?P<size>\d*\.?\d+)\s*(?P<unit>[^\d\s,.].*)?")


def _words(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    value = " ".join(value.split())
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in value):
        raise ValueError("it has a control character")
    return value


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str | dict) else value


def _design(value: Any) -> Any:
    word = normalise(value).removesuffix("s") if isinstance(value, str) else value
    return re.sub("[ -]", "_", _DESIGNS.get(word, word).lower()) if isinstance(word, str) else word


def _period(value: Any) -> Any:
    return {"daily": "day"}.get(word := value.lower(), word.removesuffix("ly")) if isinstance(value, str) else value


Words = Annotated[str, StringConstraints(min_length=1, max_length=200), BeforeValidator(_words)]
Names = Annotated[list[Words], Field(max_length=MOST_NAMES), BeforeValidator(_listed)]


class Window(NamedTuple):
    """The times at which an outcome counts, in days."""

    first: float
    last: float

    def holds(self, days: float) -> bool:
        return self.first <= days <= self.last or any(same_time(days, end) for end in self if end < math.inf)


def window_of(text: str) -> Window:
    """Return the window that "12 weeks", "4 to 12 weeks", "up to 24 hours" or "at least 1 year" names."""
    bare = _OPEN_END.sub("", _OPEN_START.sub("", re.sub(r"(?i)^between (.+) and ", r"\1 to ", text)))
    times = times_in(bare.replace("—", "-"))
    if len(times) not in (1, 2) or re.search(r"\d", bare[: times[0].start] + bare[times[-1].end :]):
        raise ValueError(
            f'"{text}" is not a time. Write it as 12 weeks, 4 to 12 weeks, up to 24 hours or at least 1 year'
        )
    first, last = times[0].days if times[0].since is None else times[0].since, times[-1].days
    if first > last:
        raise ValueError(f'"{text}" ends before it begins')
    return Window(0.0 if _OPEN_START.search(text) else first, math.inf if _OPEN_END.search(text) else last)


def bands_of(text: str) -> dict[str, float]:
    """Return a smallest important effect as the largest trivial one, by measure or unit."""
    found = _IMPORTANT.fullmatch(text)
    measure = parse_measure(found["measure"]) if found and found["measure"] else None
    if not found or (found["measure"] and not measure) or not (measure or found["unit"]):
        raise ValueError(
            f'"{text}" needs a unit or a measure. Write it as 0.2 mmol/L, MD 1, SMD 0.5, RR 0.8 or RD 0.05'
        )
    size = float(found["size"])
    if not size or (measure in RATIOS and size == 1):
        raise ValueError(f'"{text}" is no effect at all')
    if measure in RATIOS:
        return dict.fromkeys(RATIOS, max(size, 1 / size))
    if measure == "RD":
        return {"RD": size / 100 if found["unit"] == "%" else size}
    return {found["unit"] if measure in (None, "MD") and found["unit"] else str(measure): size}


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, coerce_numbers_to_str=True)


class Named(Part):
    """A thing with the other names that papers give it. A plain name will do for one that has no others."""

    name: Words
    also: Names = []

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("name")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not re.search(r"[^\W\d_]", name):
            raise ValueError(f'"{name}" has no letter in it')
        return name

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys((self.name, *self.also)))


class Outcome(Named):
    time: Words | None = Field(None, description="12 weeks, 4 to 12 weeks, up to 24 hours or at least 1 year.")
    important: Words | None = Field(None, description="The smallest important effect: 0.2 mmol/L, SMD 0.5 or RR 0.8.")

    @field_validator("time")
    @classmethod
    def _is_a_time(cls, text: str | None) -> str | None:
        return text if text is None or window_of(text) else None

    @field_validator("important")
    @classmethod
    def _is_an_effect(cls, text: str | None) -> str | None:
        return text if text is None or bands_of(text) else None

    @cached_property
    def window(self) -> Window | None:
        return window_of(self.time) if self.time else None

    @cached_property
    def key(self) -> str:
        """What people's decisions on it are filed under. It outlasts a change of its other names."""
        return digest(normalise(self.name), str(self.window))[:12]

    @property
    def with_time(self) -> str:
        return f"{self.name} ({self.time})" if self.time else self.name


class Subgrouping(Part):
    """A way to part the studies: by one of their facts, or into groups that each have words to look for."""

    name: Words
    groups: dict[Words, Names] = Field({}, max_length=MOST_NAMES)

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _can_be_made(self) -> Self:
        if not self.groups and self.fact not in GROUPINGS:
            raise ValueError(f'"{self.name}" needs `groups`, each with its words, or is one of: {", ".join(GROUPINGS)}')
        return self

    @property
    def fact(self) -> str:
        return self.name.lower().replace(" ", "_")


class Method(Part):
    """How the results are pooled. With no measure named, it is the one that most studies can be put on."""

    model: Literal["random", "fixed"] = "random"
    binary: Literal["RR", "OR", "RD"] | None = None
    continuous: Literal["MD", "SMD"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_word(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"model": re.sub(r"[ _-]effects?$", "", given.lower())}
        return {} if given is None else given


class Search(Part):
    """A PubMed search for new papers. A plain query will do for one that runs only when it is asked for."""

    query: Annotated[str, StringConstraints(min_length=1, max_length=2000), BeforeValidator(_words)]
    every: Annotated[Literal["day", "week", "month"] | None, BeforeValidator(_period)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_query(cls, given: Any) -> Any:
        return {"query": given} if isinstance(given, str) else given


Things = Annotated[list[Named], Field(max_length=MOST_NAMES), BeforeValidator(_listed)]


class Protocol(Part):
    """A review's question. Any one of the interventions counts, against any one of the comparators."""

    name: Annotated[str, StringConstraints(min_length=1, max_length=100), BeforeValidator(_words)]
    title: Annotated[str, StringConstraints(max_length=500), BeforeValidator(_words)] | None = None
    intervention: Things = Field(min_length=1)
    comparator: Things = Field([Named(name="control")], min_length=1)
    population: Things = Field([], description="A study must be in one of these. With none, any will do.")
    designs: Annotated[list[Annotated[EligibleDesign, BeforeValidator(_design)]], BeforeValidator(_listed)] = Field(
        ["rct"], min_length=1
    )
    outcomes: Annotated[list[Outcome], BeforeValidator(_listed)] = Field(min_length=1, max_length=MOST_OUTCOMES)
    subgroups: Annotated[list[Subgrouping], BeforeValidator(_listed)] = Field([], max_length=MOST_NAMES)
    method: Method = Method()
    search: Search | None = None

    @field_validator("name")
    @classmethod
    def _fits_an_address(cls, name: str) -> str:
        if re.search(r"[/\\]", name) or not re.search(r"\w", name):
            raise ValueError("it needs a letter or a digit, and cannot have a slash")
        return name

    @field_validator("outcomes")
    @classmethod
    def _differ(cls, outcomes: list[Outcome]) -> list[Outcome]:
        counts = Counter(one.key for one in outcomes)
        if twice := next((one for one in outcomes if counts[one.key] > 1), None):
            raise ValueError(f"{twice.with_time} is there twice")
        return outcomes

    @model_validator(mode="after")
    def _compares_two_things(self) -> Self:
        given = {normalise(name) for one in self.intervention for name in one.names}
        if both := next((name for one in self.comparator for name in one.names if normalise(name) in given), None):
            raise ValueError(f"{both} is both an intervention and a comparator")
        return self

    def label(self, outcome: Outcome) -> str:
        """Return what an outcome is called in lists: its name, with its time if another has that name."""
        is_shared = sum(normalise(one.name) == normalise(outcome.name) for one in self.outcomes) > 1
        return outcome.with_time if is_shared else outcome.name

    @property
    def tested(self) -> str:
        """The interventions as a sentence names them. A long list would bury what it says."""
        names = [one.name for one in self.intervention]
        return " or ".join(names) if len(names) <= MOST_NAMED else f"any of the {len(names)} interventions"

    def claim(self, outcome: Outcome) -> Claim:
        """Return the claim that holds the finding on an outcome. No claim outside the protocol shares its evidence."""
        subject, comparator = (" or ".join(one.name for one in own) for own in (self.intervention, self.comparator))
        qualifiers = (("protocol", self.name), *[("time", outcome.time or "")] * bool(outcome.time))
        return Claim(subject, "affects", outcome.name, comparator=comparator, qualifiers=qualifiers)

    def question(self, outcome: Outcome) -> EffectQuestion:
        """Return the wording that a person's answer to a cell is confirmed for."""
        claim = self.claim(outcome)
        return EffectQuestion(claim.subject, outcome.with_time, claim.active_comparator)
