"""Attestations, judgements and the verdict that combines them."""

from dataclasses import dataclass
from typing import Literal

from edgeproof.core.domain.document import Passage
from edgeproof.core.domain.measure import Measure
from edgeproof.core.domain.result import Finding as Finding
from edgeproof.core.domain.study import Direction, MissingTrial, StudyFacts

Stance = Literal["supports", "refutes", "neutral"]
Label = Literal["supported", "refuted", "conflicting", "unverified"]
EffectConclusion = Literal["increases", "decreases", "trivial", "inconclusive", "conflicting"]
"""What the studies show of an effect, whatever the claim says. `trivial` rules out an important one either way."""
Says = Literal[
    "states",
    "former",
    "negation",
    "opposite",
    "other_value",
    "reversed",
    "planned",
    "hedge",
    "aim",
    "co_mention",
    "not_named",
]
"""What a source's own sentence does with an edge. That it states the edge does not make the edge true."""
NUMBERS = "reported numbers"
"""The judge of a result that a row gives in numbers, which no model had to read."""
SENTENCE_JUDGE = "sentence judge"
"""The grounding model on an edge's own texts, or on a few short documents."""
PAGE_JUDGE = "page judge"
"""The grounding model on many or long documents, whose passages are weighed together."""


@dataclass(frozen=True)
class Attestation:
    """What one source says about one claim."""

    source: str
    study: str
    stance: Stance
    probability: float = 0.5
    """That the claim is true, on this attestation alone."""
    passage: Passage | None = None
    """A passage that came with a row has no stored document: its `document_key` is empty."""
    facts: StudyFacts = StudyFacts()
    finding: Finding | None = None
    control: str | None = None
    judge: str | None = None
    direction: Direction | None = None
    """What it found, for a claim of an effect."""
    readers: tuple[str, ...] = ()
    """The text-mining systems that found the claim in this source."""
    includes: tuple[str, ...] = ()
    """For a meta-analysis, the studies that it is known to pool."""
    outcome: str | None = None
    """What was measured, if that is narrower than the claim's object, as "fasting glucose" is than "glucose"."""
    arm: str | None = None
    """The intervention's arm, where several arms of one trial bear on the claim."""
    inconclusive: bool = False
    """Its result is too imprecise to take a side alone. Its stance is neutral, and it still counts in a synthesis."""
    says: Says | None = None
    """Set if the passage is the one that a row or a watched edge gave for the claim."""
    undeclared: bool = False
    """Its source is a stored document that nobody declared to be a study, so any study facts are a model's guess."""
    confirmed: bool = False
    """Its result comes from a person, a row of numbers or a registry, and not from a model's reading."""
    result: str | None = None
    """The id of the paper's result that it was made from."""
    proposed: bool = False
    """Its link to the claim is too doubtful to count. It is only offered to a person."""
    doubt: str | None = None
    """Why it is only proposed."""
    stratum: str | None = None
    """The part of the study's people that it is about. Different strata share nobody, so they add up."""
    right_value: str | None = None
    """What its passage gives in place of one of the claim's ends, as it is written there."""
    wrong_properties: tuple[tuple[str, str], ...] = ()
    """The edge's own properties that its passage contradicts, each with the passage's value."""
    registered: bool = False
    """Its source is a registry's record."""

    def __post_init__(self) -> None:
        if self.judge == NUMBERS:
            object.__setattr__(self, "confirmed", True)

    @property
    def counts(self) -> bool:
        """Whether it is evidence on the claim, and not merely a passage that was read."""
        if self.proposed:
            return False
        return (self.stance != "neutral" or self.inconclusive) and self.facts.design != "protocol"

    @property
    def from_row(self) -> bool:
        return self.passage is None or not self.passage.document_key


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    cached_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    seconds: float = 0.0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


@dataclass(frozen=True)
class Judgement:
    """One judge's answer. A `stance` of None records a failure, which is never a vote."""

    judge: str
    stance: Stance | None
    reason: str
    probability: float | None = None
    usage: Usage = Usage()


@dataclass(frozen=True)
class OwnRating:
    """A reviewer's rating of one of GRADE's domains, which outranks the automatic one."""

    domain: str
    rating: Literal["not serious", "serious", "very serious"]
    reason: str
    who: str = ""


@dataclass(frozen=True)
class Question:
    """What a claim asks of its studies. With the attestations, it is all that a synthesis needs."""

    outcome: str = ""
    asked: Direction | Literal["affects"] | None = None
    """None if the predicate is not one of an effect. The studies are then graded, but do not set the label."""
    negated: bool = False
    trivial: tuple[tuple[str, float], ...] = ()
    """The user's largest trivial effects, by measure or unit."""
    measures: tuple[Measure, ...] = ()
    """Those that a protocol asks to pool on."""
    fixed_effect: bool = False
    judged: tuple[OwnRating, ...] = ()
    of_protocol: bool = False
    """A protocol has chosen its studies and their times, so none is kept apart for its follow-up."""
    awaited: tuple[tuple[str, float], ...] = ()
    """Those of a protocol's studies that may have figures which do not count yet, each with its weight."""
    missing: tuple[MissingTrial, ...] = ()
    """The finished trials that bear on it, and have given no result."""


@dataclass(frozen=True)
class PooledEffect:
    """One effect for several studies, in natural units: a ratio is not on the log scale, though `tau2` is."""

    measure: Measure
    estimate: float
    ci_low: float | None = None
    ci_high: float | None = None
    unit: str | None = None
    studies: int = 1
    i2: float | None = None
    tau2: float | None = None
    method: str = "one study"
    prediction_low: float | None = None
    prediction_high: float | None = None
    """Where the true effect in a new study would lie, 19 times in 20."""
    participants: int | None = None
    """Of the studies that it pools, if each gives its size."""


@dataclass(frozen=True)
class Verdict:
    label: Label
    probability: float
    reason: str
    method: str
    attestations: tuple[Attestation, ...] = ()
    """The strongest first."""
    judgements: tuple[Judgement, ...] = ()
    documents: tuple[str, ...] = ()
    """The ids of the documents that were searched."""
    question: Question = Question()
    base_rate: float | None = None
    """The share of true claims that its probability starts from, unless that is a half."""
    at_even_odds: float | None = None
    """Its probability before the base rate was applied."""

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(judgement.judge for judgement in self.judgements))

    @property
    def right_value(self) -> str | None:
        """What the text gives in place of one of the claim's ends, if that is why the claim is refuted."""
        given = (one.right_value for one in self.attestations if self.label == "refuted" and one.counts)
        return next(filter(None, given), None)

    @property
    def wrong_properties(self) -> dict[str, str]:
        """The edge's own properties that the text contradicts, each with the text's value."""
        return dict(pair for one in reversed(self.attestations) if one.counts for pair in one.wrong_properties)

    @property
    def usage(self) -> Usage:
        return sum((judgement.usage for judgement in self.judgements), Usage())
