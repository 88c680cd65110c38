"""The grounding model: what a passage, with both ends marked, does with an edge."""

import re
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache
from tokenizers import Tokenizer

from edgeproof.core.domain.verdict import Says
from edgeproof.core.inference.encoders import Pieces, trained_encoder, weights_file
from edgeproof.core.inference.runtime import softmax
from edgeproof.core.judges.grounding.edges import ENDS, SLOTS, End
from edgeproof.core.judges.grounding.excerpts import Excerpt
from edgeproof.core.judges.grounding.mentions import Span

WEIGHTS = Path(__file__).parent / "weights"
ANSWERS: tuple[Says, ...] = (
    "states",
    "reversed",
    "negation",
    "opposite",
    "other_value",
    "former",
    "planned",
    "hedge",
    "aim",
    "co_mention",
)
MARKS = ("plain", "subject", "object", "part of subject", "part of object", "claim", "its subject", "its object")
CLAIM = MARKS.index("claim")
MOST_PIECES = 224
Probabilities = dict[Says, float]


class Marked(NamedTuple):
    """The model's input: a passage and a claim, each with the number of a mark for every character."""

    passage: str
    passage_marks: bytes
    claim: str
    claim_marks: bytes


def marked(excerpt: Excerpt) -> Marked:
    """Return an excerpt as the model's input. The claim names each end as the passage does, where it does."""
    text, edge, marks = excerpt.text, excerpt.edge, bytearray(len(excerpt.text))
    spans = [(span, at + (1 if end.whole else 3)) for at, end in enumerate(excerpt.ends) for span in end.spans]
    for (start, end), mark in sorted(spans, key=lambda one: one[0][0] - one[0][1]):
        marks[start:end] = bytes([mark]) * (end - start)
    names = [
        text[slice(*found.whole[-1])] if found.whole else own[0]
        for found, own in zip(excerpt.ends, (edge.subjects, edge.objects), strict=True)
    ]
    parts = [
        (names[SLOTS.index(part)], CLAIM + 1 + SLOTS.index(part)) if part in SLOTS else (part, CLAIM)
        for part in re.split(f"([{''.join(SLOTS)}])", edge.wording)
    ]
    claim_marks = b"".join(bytes([mark]) * len(part) for part, mark in parts)
    return Marked(text, bytes(marks), "".join(part for part, _ in parts), claim_marks)


@cache
def tokenizer() -> Tokenizer:
    found = Tokenizer.from_file(str(weights_file(WEIGHTS, "tokenizer.json")))
    found.enable_truncation(MOST_PIECES)
    return found


def pieces_of(one: Marked) -> tuple[Pieces, list[Span]]:
    """Return an input as marked word pieces, and the offsets of the passage's, which follow the first piece."""
    encoded, marks = tokenizer().encode(one.passage, one.claim), (one.passage_marks, one.claim_marks)
    placed = list(zip(encoded.sequence_ids, encoded.offsets, strict=True))
    found = tuple(0 if part is None else marks[part][end - 1] for part, (_, end) in placed)
    return Pieces(tuple(encoded.ids), found), [span for part, span in placed if part == 0]


@dataclass(frozen=True)
class Answer:
    probabilities: Probabilities
    pointed: dict[End, int]
    """For each end, the offset in the passage of what the passage itself puts there, given the other end."""


class GroundingModel:
    """The shipped model, with a cache of its answers, since claims on one topic ask the same questions."""

    def __init__(self) -> None:
        self._memory: LRUCache[Marked, Answer] = LRUCache(20_000)
        self._lock = threading.Lock()

    def load(self) -> None:
        """Load the weights now, so that the first claim does not wait for them."""
        self.compute(Marked("a", bytes(1), "a", bytes([CLAIM])))

    def answer(self, excerpt: Excerpt) -> Answer:
        """Return what an excerpt does with its edge."""
        question = marked(excerpt)
        with self._lock:
            known = self._memory.get(question)
        if not known:
            known = self.compute(question)
            with self._lock:
                self._memory[question] = known
        return known

    def compute(self, question: Marked) -> Answer:
        """Run the model. Its first row has the answers' scores, and each other row a piece's score for each end."""
        pieces, offsets = pieces_of(question)
        scores = trained_encoder(WEIGHTS, "grounding").run(pieces).astype(float)
        best = scores[1 : len(offsets) + 1, : len(ENDS)].argmax(0) if offsets else ()
        pointed = {end: offsets[at][1] - 1 for end, at in zip(ENDS, best, strict=False)}
        return Answer(dict(zip(ANSWERS, softmax(scores[0]).tolist(), strict=True)), pointed)
