"""Choosing the sentences of a document that may bear on an edge, each with the earlier words that it leans on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from edgeproof.core.domain.document import Document, Passage
from edgeproof.core.judges.grounding.edges import Edge
from edgeproof.core.judges.grounding.knowledge.cues import CUES
from edgeproof.core.judges.grounding.knowledge.other_names import other_names
from edgeproof.core.judges.grounding.knowledge.places import without_inner_place
from edgeproof.core.judges.grounding.mentions import Mentions, Span, find_ends, initials
from edgeproof.core.text.abbreviations import abbreviations
from edgeproof.core.text.instructions import is_instruction
from edgeproof.core.text.sentences import SplitDocument, split
from edgeproof.core.text.terms import name_terms
from edgeproof.core.text.windows import shares, weights

MOST_CANDIDATES = 40
"""The sentences of one document in which the ends are looked for. They are those with most of the ends' words."""
WHOLE_SENTENCE, AROUND_A_MENTION, OPENING = 260, 110, 40
"""In characters. A longer sentence is cut down to its opening and the words around its mentions."""
WHOLE_CONTEXT, AROUND_IN_CONTEXT = 150, 45
"""The same for an earlier sentence, which is read only to know who is meant."""
_REFERS_BACK = re.compile(
    r"(?i)\b(?:he|she|it|they|his|her|its|their|him|them|there|we|our|"
    r"(?:the|that|this) (?:company|firm|group|business|unit|two|latter|deal|acquisition|merger|takeover|purchase|sale|"
    r"transaction|agreement|contract|partnership|plan|talks|move|role|post))\b"
)


@dataclass(frozen=True)
class Excerpt:
    """One sentence as the model reads it."""

    document: Document
    passage: Passage
    """The quote: the sentence, from the one before it if that names an end for it."""
    sentence: str
    text: str
    """The sentence, after the earlier words that name an end which it does not. Long stretches are left out."""
    edge: Edge
    """With the document's own abbreviations among its names."""
    score: float = 0.0

    @cached_property
    def ends(self) -> tuple[Mentions, Mentions]:
        """Where `text` names the subject and the object."""
        return find_ends(self.text, self.edge.subjects, self.edge.objects, self.document.text)

    @property
    def names_both(self) -> bool:
        return all(end.whole for end in self.ends)

    @property
    def leans_back(self) -> bool:
        """Whether its own sentence leaves an end unnamed."""
        ends = find_ends(self.sentence, self.edge.subjects, self.edge.objects, self.document.text)
        return not all(end.whole for end in ends)


def _clipped(text: str, spans: Iterable[Span], around: int, opening: int) -> str:
    """Return a text's opening and the words around some spans, with a bar for each gap."""
    kept = [(0, opening), *((start - around, end + around) for start, end in spans)]
    found = (w[0] if any(a <= w.start() < b for a, b in kept) else "|" for w in re.finditer(r"\S+", text))
    return re.sub(r"\|(?: \|)+", "|", " ".join(found)).removeprefix("| ")


def _with_abbreviations(edge: Edge, document: Document) -> Edge:
    """Add to an edge's names the other side of each abbreviation that the document defines for them."""
    pairs = [pair for short, long in abbreviations(document).items() for pair in ((short, long), (long, short))]

    def extended(names: tuple[str, ...]) -> tuple[str, ...]:
        own = [name_terms(name) for name in names]
        return (*names, *(other for one, other in pairs if name_terms(one) in own))

    return Edge(edge.wording, extended(edge.subjects), extended(edge.objects))


def _with_known_names(edge: Edge, document: Document) -> Edge:
    """Add the well-known other names of each end that the document does not name as the edge does."""
    held = split(document).postings

    def extended(names: tuple[str, ...]) -> tuple[str, ...]:
        if any(all(term in held for term in name_terms(name)) for name in names):
            return names
        return tuple(dict.fromkeys((*names, *(other for name in names for other in other_names(name)))))

    return Edge(edge.wording, extended(edge.subjects), extended(edge.objects))


class _Search:
    """One edge's ends in one document. A sentence is searched once, and only when it is needed."""

    def __init__(self, edge: Edge, text: SplitDocument) -> None:
        self.edge, self.text = edge, text
        self.shares = [self._shares(names) for names in (edge.subjects, edge.objects)]
        self._found: dict[int, tuple[Mentions, Mentions]] = {}

    def _shares(self, names: Sequence[str]) -> dict[int, float]:
        """Return, by sentence, the largest share that it holds of one of the names."""
        found: dict[int, float] = {}
        for form in filter(None, (form for name in names for form in (*name.split("|"), initials(name)))):
            for at, share in shares(weights(name_terms(form), [self.text]), self.text).items():
                found[at] = max(share, found.get(at, 0))
        return found

    def ends(self, at: int) -> tuple[Mentions, Mentions]:
        if at not in self._found:
            edge, text = self.edge, self.text
            self._found[at] = find_ends(text.text(at), edge.subjects, edge.objects, text.document.text)
        return self._found[at]

    def antecedent(self, end: int, at: int) -> int | None:
        """Return the nearest earlier sentence that names an end, or else the one that has most of its words."""
        earlier = sorted((one for one in {*self.shares[end], at - 1} if 0 <= one < at), reverse=True)[:MOST_CANDIDATES]
        if (named := next((one for one in earlier if self.ends(one)[end].whole), None)) is not None:
            return named
        partly = (one for one in earlier if self.shares[end].get(one, 0) > self.shares[end].get(at, 0.3))
        return max(partly, key=self.shares[end].__getitem__, default=None)

    def excerpt(self, at: int, score: float) -> Excerpt:
        text, ends = self.text, self.ends(at)
        sources = {self.antecedent(end, at) for end in (0, 1) if not ends[end].whole}
        context = sorted(one for one in sources if one is not None)
        pieces = []
        for one in context:
            spans = [end.spans[-1] for end in self.ends(one) if end.spans]
            is_whole = one == at - 1 and len(text.text(one)) <= WHOLE_CONTEXT
            opening = OPENING if one == at - 1 else 0
            pieces.append(text.text(one) if is_whole else _clipped(text.text(one), spans, AROUND_IN_CONTEXT, opening))
        if context and context[-1] < at - 1:
            # Whoever the sentence before is about may be who this one means.
            pieces.append(_clipped(text.text(at - 1), (), 0, OPENING - 10))
        sentence, spans = text.text(at), [span for end in ends for span in end.spans[:3]]
        is_whole = len(sentence) <= WHOLE_SENTENCE or not spans
        pieces.append(sentence if is_whole else _clipped(sentence, spans, AROUND_A_MENTION, OPENING))
        shown = without_inner_place(" ".join(" ".join(pieces).split()), self.edge.objects[0], self.edge.subjects[0])
        first = at - 1 if at - 1 in context else at
        passage = text.document.passage(text.sentences[first].start, text.sentences[at].end)
        return Excerpt(text.document, passage, sentence, shown, self.edge, score)


def excerpt_at(edge: Edge, document: Document, position: int) -> Excerpt:
    """Return the excerpt for one sentence of a document."""
    return _Search(edge, split(document)).excerpt(position, 0.0)


def find_excerpts(edge: Edge, document: Document, most: int) -> list[Excerpt]:
    """Return the excerpts of a document that are likeliest to decide an edge, best first.

    An end need not be named word for word: a text that names neither still gives its best sentence.
    """
    text = split(document)
    search = _Search(_with_abbreviations(_with_known_names(edge, document), document), text)
    worded = shares(weights(name_terms(edge.words), [text]), text)
    ranked = sorted(range(len(text.sentences)), key=lambda at: -sum(one.get(at, 0) for one in (*search.shares, worded)))
    candidates = [at for at in ranked[:MOST_CANDIDATES] if not is_instruction(text.text(at))]
    named = [[at for at in candidates if search.ends(at)[end].whole] for end in (0, 1)]

    def score(at: int) -> float:
        sentence, total = text.text(at), worded.get(at, 0.0)
        for own, other, share in zip(named, named[::-1], search.shares, strict=True):
            if at in own:
                # The end that is named less often says more about where the edge is.
                total += 1.3 if len(own) <= len(other) else 1.0
            elif earlier := [one for one in own if one < at]:
                total += 0.3 + 0.25 * bool(_REFERS_BACK.search(sentence)) + 0.2 / (at - max(earlier))
            else:
                total += 0.8 * share.get(at, 0)
        return total + 0.45 * any(CUES[kind].search(sentence) for kind in ("former", "negation"))

    scored = sorted(((score(at), at) for at in candidates), key=lambda one: (-one[0], one[1]))
    return [search.excerpt(at, value) for value, at in scored[:most] if value >= min(scored[0][0] - 0.5, 1.7)]


def whole_excerpt(edge: Edge, document: Document, opening: str = "") -> Excerpt:
    """Return all of a short text as one excerpt, after some opening words."""
    text = document.text
    return Excerpt(document, document.passage(0, len(text)), text, opening + " ".join(text.split()), edge)
