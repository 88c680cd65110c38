"""What the tagger finds in each sentence: its role, arms, outcomes, and the relations between its entities."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from tokenizers import Tokenizer

from edgeproof.core.inference.encoders import Pieces, Vectors
from edgeproof.core.trials.models import encoder, tokenizer
from edgeproof.core.trials.sentences.labels import ENTITY_TYPES, FACTUALITIES, RELATIONS, ROLES
from edgeproof.core.trials.sentences.words import Word, words_of

MOST_PIECES = 256
INSIDE = 0.4
"""The probability above which a word is part of a name. It is under a half because annotators miss names."""
RELATED = 0.15
"""The least probability of a relation. On the tuning abstracts, F1 was best from 0.1 to 0.2."""
MOST_ENTITIES = 30
"""In one sentence. Pairs grow as the square, and a longer list is a table that lost its layout."""


@dataclass(frozen=True)
class TaggedName:
    """A stretch of a sentence that names something. The offsets are within the sentence."""

    text: str
    start: int
    end: int
    probability: float
    kind: str = ""
    """An entity's type."""
    control: float = 0.0
    """For an arm, the probability that it is the control and not what was tested."""


@dataclass(frozen=True)
class Link:
    agent: TaggedName
    theme: TaggedName
    relation: str
    factuality: str
    probability: float


@dataclass(frozen=True)
class Tags:
    roles: dict[str, float]
    arms: tuple[TaggedName, ...]
    outcomes: tuple[TaggedName, ...]
    links: tuple[Link, ...]


def sentence_pieces(tokenizer: Tokenizer, words: Sequence[str]) -> tuple[Pieces, list[int]]:
    """Return an unmarked sentence, and the position of each word's first piece. A word past the end gets 0."""
    encoded = tokenizer.encode(list(words), is_pretokenized=True)
    ids = tuple(encoded.ids[:MOST_PIECES])
    firsts = {word: at for at, word in reversed(list(enumerate(encoded.word_ids[:MOST_PIECES])))}
    return Pieces(ids, (0,) * len(ids)), [firsts.get(at, 0) for at in range(len(words))]


def _stretches(words: Sequence[Word], probabilities: Vectors, begins: bool) -> list[range]:
    """Return the runs of words that are inside a name. With `begins`, the second column starts a new one."""
    flags = ["b" if begins and row[1] > row[2] else "i" if row[0] < 1 - INSIDE else " " for row in probabilities]
    flags = [flag if row[0] < 1 - INSIDE else " " for flag, row in zip(flags, probabilities, strict=True)]
    for at in range(1, len(words) - 1):  # A hyphenated word is never cut.
        joined = words[at - 1].end == words[at].start and words[at].end == words[at + 1].start
        if words[at].text in "-‐" and joined and (flags[at - 1] != " " or flags[at + 1] != " "):
            flags[at - 1 : at + 2] = [flags[at - 1].strip() or "b", "i", "i"]
    found = []
    for match in re.finditer(r"[bi]i*", "".join(flags)):
        named = [at for at in range(*match.span()) if words[at].text[0].isalnum()]
        if named and any(words[at].text.isalpha() or not words[at].text.isdigit() for at in named):
            found.append(range(named[0], named[-1] + 1))
    return found


def _mention(text: str, words: Sequence[Word], at: range, probabilities: Vectors, kind: str = "") -> TaggedName:
    start, end = words[at.start].start, words[at.stop - 1].end
    _, first, second = probabilities[at.start : at.stop].mean(0).tolist()
    return TaggedName(text[start:end], start, end, first + second, kind, second / (first + second))


def _links(text: str, words: Sequence[Word], vectors: Vectors) -> Iterator[Link]:
    model = encoder("tagger")
    probabilities = model.probabilities("entity", vectors)
    spans = _stretches(words, probabilities, begins=True)[:MOST_ENTITIES]
    if len(spans) < 2:
        return
    pooled = np.array([vectors[span.start : span.stop].mean(0) for span in spans])
    kinds = model.head("kind", pooled).argmax(1)
    entities = [
        _mention(text, words, span, probabilities, ENTITY_TYPES[k]) for span, k in zip(spans, kinds, strict=True)
    ]
    order, pairs = list(permutations(range(len(spans)), 2)), []
    for a, b in order:
        low, high = min(spans[a].stop, spans[b].stop) - 1, max(spans[a].start, spans[b].start) + 1
        shape = np.array([a < b, (high - low) / 20], np.float32)
        pairs.append(np.concatenate([pooled[a], pooled[b], pooled[a] * pooled[b], vectors[low:high].mean(0), shape]))
    mixed = np.maximum(model.head("pair", np.array(pairs)), 0)
    read = zip(order, model.probabilities("relation", mixed), model.head("factuality", mixed).argmax(1), strict=True)
    for (a, b), relation, factuality in read:
        if (probability := 1 - float(relation[0])) >= RELATED:
            name = RELATIONS[1 + int(relation[1:].argmax())]
            yield Link(entities[a], entities[b], name, FACTUALITIES[factuality], probability)


def tag(sentences: Sequence[str]) -> list[Tags]:
    """Run the tagger over each sentence."""
    model, worded = encoder("tagger"), [words_of(text) for text in sentences]
    inputs = [sentence_pieces(tokenizer(), [word.text for word in words]) for words in worded]
    found = []
    outputs = model.vectors([pieces for pieces, _ in inputs])
    for text, words, (_, firsts), hidden in zip(sentences, worded, inputs, outputs, strict=True):
        words, vectors = [w for w, at in zip(words, firsts, strict=True) if at], hidden[[at for at in firsts if at]]
        arms, outcomes = model.probabilities("arm", vectors), model.probabilities("outcome", vectors)
        found.append(
            Tags(
                dict(zip(ROLES, model.probabilities("role", hidden[0]).tolist(), strict=True)),
                tuple(_mention(text, words, at, arms) for at in _stretches(words, arms, begins=False)),
                tuple(_mention(text, words, at, outcomes) for at in _stretches(words, outcomes, begins=True)),
                tuple(_links(text, words, vectors)),
            )
        )
    return found
