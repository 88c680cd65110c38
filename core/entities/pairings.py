"""Deciding which pairs of names are surely one thing's, and which are only worth a person's look."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from edgeproof.core.entities.broader import is_narrower
from edgeproof.core.entities.likeness import Parsed, compared, likeness
from edgeproof.core.entities.names import Role, bare, is_proper, merge_reason, plain_key, sure_key
from edgeproof.core.inference.linear import Features

NEARLY_SURE = 0.95
"""The likeness that is shown for names with one plain key that are not merged unasked."""
LIKELY = 0.5
"""The likeness from which a pair is proposed."""
SPELT_ALIKE = 0.88
"""Names of which only one letter in eight differs are proposed whatever their likeness, as a typing error may be."""


@dataclass(frozen=True)
class Pairing:
    """Two names that may be one thing's, in alphabetical order."""

    first: str
    second: str
    likeness: float
    reason: str
    sure: bool = False


def _reason(a: Parsed, b: Parsed, features: Features, probability: float) -> str | None:
    """Say why a pair is worth proposing, or return None if it is not."""
    if features["opposed"] or features["marks clash"]:
        return None
    if features["is the initials"] and a.is_short and len(a.joined) > 2:
        return "one may abbreviate the other"
    if features["shortens the genus"] and probability >= LIKELY:
        return "one may abbreviate the other"
    if features["marks differ"] and not features["abbreviates"]:
        return None
    if features["same stems"]:
        return "have the same words"
    if features["same meaning"]:
        return "differ by a qualifier" if features["stems within"] else "are listed as synonyms"
    if is_narrower(a.name, b.name) or is_narrower(b.name, a.name):
        return None
    if features["letters"] >= SPELT_ALIKE and features["letters of the rest"] >= 0.75:
        return "are spelt alike"
    return "are near in meaning" if probability >= LIKELY else None


def pairings(roles: Mapping[str, Role]) -> Iterator[Pairing]:
    """Yield the pairs among these names that may be one thing's. Of names with one key, the shortest speaks for all."""
    by_key = defaultdict(list)
    for name in sorted(roles, key=lambda name: (len(name), name)):
        by_key[plain_key(name, roles[name])].append(name)

    def pairing(a: str, b: str, probability: float, reason: str, sure: bool) -> Pairing:
        named_alike = all(roles[name] == "other" and is_proper(name) for name in (a, b))
        return Pairing(min(a, b), max(a, b), round(probability, 2), reason, sure and not named_alike)

    for key, names in by_key.items():
        first: dict[str, str] = {}
        for name in names:
            same = first.setdefault(sure_key(name, roles[name]), name)
            if name != names[0]:
                sure = same != name
                yield pairing(
                    same if sure else names[0], name, 1.0 if sure else NEARLY_SURE, merge_reason(name, key), sure
                )
    written = {bare(names[0], roles[names[0]]): names[0] for names in by_key.values()}
    for a, b, features in compared(list(written)):
        probability = likeness(features)
        if reason := _reason(a, b, features, probability):
            yield pairing(written[a.name], written[b.name], probability, reason, False)
