"""A correction as it is stored, and a sheet as corrections leave it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm, EffectQuestion, Fact, Result
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.domain.study import NUMBERS, StudyFacts

Action = Literal["edit", "add", "exclude", "confirm", "measurement", "arm", "study"]
Span = tuple[int, int]
NOWHERE: Span = (0, 0)
"""The span of a number that a person typed, and of a quote that this version of the paper lacks."""


@dataclass(frozen=True)
class Correction:
    """One change that a person made to one version of a paper, with all that is needed to place it in another."""

    action: Action
    values: dict[str, Any] = field(default_factory=dict)
    """By name, the new value of each part of the result, the measurement, the arm or the study. None removes one."""
    result: Result | None = None
    """The result that is changed, as the person saw it. Or the one that is added."""
    arm: str | None = None
    """The name of the arm that is changed."""
    span: Span | None = None
    """The quote that the person gave."""
    arm_id: str | None = None
    arms: tuple[Arm, ...] = ()
    """The arms as the reader gave them. Every arm id in the correction is one of theirs."""
    entry: Entry | None = None
    """The entry of the result or the measurement, as the reader gave it."""
    measured: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By the id of each of the entry's measurements that is changed, its new numbers."""
    result_ids: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The arms of each of the entry's results, by the id that the person knew it under."""
    asked: EffectQuestion | None = None
    """The claim's wording that the result is confirmed for."""
    reason: str | None = None


@dataclass(frozen=True)
class Made:
    """A correction that stands, with who made it and the text that its offsets refer to."""

    correction: Correction
    who: str
    text: str


class ValueName(NamedTuple):
    """One value that can be corrected, such as the size of arm A."""

    of: Literal["result", "measurement", "arm", "study"]
    id: str
    name: str


class GivenValue(NamedTuple):
    who: str
    value: Any
    reason: str | None = None


@dataclass(frozen=True)
class Corrected:
    reading: Sheet
    """With all its results."""
    facts: StudyFacts = field(default_factory=StudyFacts)
    """What people say of the whole study. It outranks the paper and every row."""
    given: Mapping[ValueName, GivenValue] = field(default_factory=dict)
    """Who last set each value, and to what."""
    as_read: Mapping[str, Entry] = field(default_factory=dict)
    """The reading's entries by id, before any of their numbers were corrected."""
    standalone: frozenset[str] = frozenset()
    """The ids of the corrected results that keep their own numbers, since no entry gives them."""


@dataclass(frozen=True)
class CorrectedDocument(Document):
    """A stored document with its reading, and with the facts that people and rows have declared of its study."""

    stored_key: str = ""
    corrected: StudyFacts = field(default_factory=StudyFacts)

    @property
    def key(self) -> str:
        """The stored version's key. It would otherwise change with the facts, and quotes would lose their document."""
        return self.stored_key


def with_values(result: Result, values: Mapping[str, Any]) -> Result:
    """Return the result with these parts and numbers set. A number that is None is removed."""
    kept = [one for one in result.numbers if one.name not in values]
    typed = [Fact(name, value, *NOWHERE) for name, value in values.items() if name in NUMBERS and value is not None]
    parts = {name: value for name, value in values.items() if name not in NUMBERS}
    return replace(result, numbers=(*kept, *typed), **parts)
