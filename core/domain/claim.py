"""A claim: subject, predicate, object, whether negated, and a comparator if any."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

from edgeproof.core.domain.identity import digest, entity_key, normalise

CONTROL_WORDS = (
    r"placebo|controls?|sham|vehicle|untreated|no (?:treatment|intervention)|(?:usual|standard|routine) care"
)
"""The one list of what trials call their controls."""
ANALYSIS = "analysis"
"""The qualifier that tells one of a review's analyses from others with the same ends."""
_NAMES_A_CONTROL = re.compile(rf"(?i)\b(?:{CONTROL_WORDS})\b")
_CONTROL = re.compile(
    r"(?:(?:a|the|matching|matched|inactive) )*"
    rf"(?!untreated|routine)(?:{CONTROL_WORDS})"  # Stored topics count those two as active comparators.
    r"(?: (?:group|arm|diet|treatment|control|capsules?|tablets?))?"
)


def names_a_control(text: str) -> bool:
    return bool(_NAMES_A_CONTROL.search(text))


@dataclass(frozen=True)
class Claim:
    subject: str
    predicate: str
    object: str
    negated: bool = False
    comparator: str | None = None
    subject_id: str | None = None
    object_id: str | None = None
    subject_type: str | None = None
    object_type: str | None = None
    qualifiers: tuple[tuple[str, str], ...] = ()
    """The properties of a watched edge that its phrase uses, and its own dates and amounts. Or `ANALYSIS`."""
    sentence: str | None = None
    """The claim in its writer's own words. If there is one, it is what is judged, and the predicate only files it."""

    @property
    def _wording(self) -> tuple[Hashable, ...]:
        # A claim with no sentence must keep the id and topic that it had before claims could have one.
        return (self.qualifiers, normalise(self.sentence)) if self.sentence else (self.qualifiers,)

    @cached_property
    def subject_key(self) -> str:
        return entity_key(self.subject, self.subject_id)

    @cached_property
    def object_key(self) -> str:
        return entity_key(self.object, self.object_id)

    @cached_property
    def id(self) -> str:
        return digest(
            self.subject_key,
            normalise(self.predicate),
            self.object_key,
            self.negated,
            normalise(self.comparator or ""),
            *self._wording,
        )

    @cached_property
    def active_comparator(self) -> str | None:
        """The comparator, unless it is only a word for "control"."""
        if self.comparator and not _CONTROL.fullmatch(normalise(self.comparator)):
            return self.comparator
        return None

    def topic(self, groups: Mapping[str, str]) -> str:
        """Return a digest that is the same for all claims that share their evidence.

        Such claims differ only in predicate, negation, the control's name, or names of one group.
        """
        ends = (groups.get(key, key) for key in (self.subject_key, self.object_key))
        return digest(*ends, normalise(self.active_comparator or ""), *self._wording)
