"""An edge as the grounding model is asked about it: its wording, and every name of its ends."""

import re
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
_SPELT_OUT = {
    "ceo": "chief executive",
    "cfo": "chief financial officer",
    "coo": "chief operating officer",
    "cto": "chief technology officer",
    "cmo": "chief marketing officer",
    "vp": "vice president",
    "hq": "headquarters",
}
"""A predicate's words are in lower case, in which the model does not know these."""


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


def _as_in_text(name: str) -> str:
    """Return a name as running text has it. Microsoft GraphRAG puts every name in capitals."""
    name = entity_name(name)
    return name.title() if name.isupper() and re.fullmatch(r"\D*[A-Z]{5}\D*", name) and " " in name else name


def edge_of(claim: Claim, schema: Schema, synonyms: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())) -> Edge:
    """Return a claim, without its negation, as an edge. Each end's own name comes first."""
    ends = zip((claim.subject, claim.object), synonyms, strict=True)
    subjects, objects = (tuple(dict.fromkeys(map(_as_in_text, (own, *others)))) for own, others in ends)
    if not (wording := claim.sentence):
        wording = affirmed(replace(claim, subject=SLOTS[0], object=SLOTS[1]), schema)
        return Edge(re.sub(r"\w+", lambda word: _SPELT_OUT.get(word[0], word[0]), wording), subjects, objects)
    found = zip(find_ends(wording, subjects, objects), SLOTS, strict=True)
    limit = len(wording)
    for (start, end), slot in sorted(((span, slot) for one, slot in found for span in one.whole), reverse=True):
        if end <= limit:
            wording, limit = wording[:start] + slot + wording[end:], start
    return Edge(wording, subjects, objects)
