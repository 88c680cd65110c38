"""An edge as the grounding model is asked about it: its wording, and every name of its ends."""

from dataclasses import replace
from typing import Literal, NamedTuple

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import affirmed, entity_name
from edgeproof.core.judges.grounding.mentions import find_ends

End = Literal["subject", "object"]
ENDS: tuple[End, End] = ("subject", "object")
SLOTS = ("\ue000", "\ue001")
"""What stands for the subject and for the object in a wording. They are private characters, which no name has."""


class Edge(NamedTuple):
    wording: str
    """The claim as a sentence, with SLOTS for its ends."""
    subjects: tuple[str, ...]
    objects: tuple[str, ...]

    @property
    def words(self) -> str:
        """Its wording without its ends."""
        return " ".join(self.wording.replace(SLOTS[0], "").replace(SLOTS[1], "").split())

    @property
    def turned(self) -> "Edge":
        return Edge(self.wording, self.objects, self.subjects)

    def with_end(self, end: End, name: str) -> "Edge":
        return self._replace(subjects=(name,)) if end == "subject" else self._replace(objects=(name,))


def edge_of(claim: Claim, schema: Schema, synonyms: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())) -> Edge:
    """Return a claim, without its negation, as an edge. Each end's own name comes first."""
    ends = zip((claim.subject, claim.object), synonyms, strict=True)
    subjects, objects = (tuple(dict.fromkeys(map(entity_name, (own, *others)))) for own, others in ends)
    if not (wording := claim.sentence):
        return Edge(affirmed(replace(claim, subject=SLOTS[0], object=SLOTS[1]), schema), subjects, objects)
    found = zip(find_ends(wording, subjects, objects), SLOTS, strict=True)
    limit = len(wording)
    for (start, end), slot in sorted(((span, slot) for one, slot in found for span in one.whole), reverse=True):
        if end <= limit:
            wording, limit = wording[:start] + slot + wording[end:], start
    return Edge(wording, subjects, objects)
