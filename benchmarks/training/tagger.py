"""Training the tagger: one pass over a sentence gives its role, arms, outcomes, entities and relations.

Each set labels only some of these, and some only in part. So a word's label is the set of tags
that it may have, and the loss is on their summed probability.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise, permutations
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy

from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.sentences import split
from edgeproof.core.text.terms import terms
from edgeproof.core.trials.sentences.labels import ENTITY_TYPES, FACTUALITIES, RELATIONS, ROLES
from edgeproof.core.trials.sentences.words import Word, words_of
from training.network import WIDTH, Encoder, padded, tokenizer, train
from training.papers import Paper, is_quoted, reserved, training_papers

from datasets import TUNING_ABSTRACTS, rows

OUTSIDE, FIRST, SECOND, EITHER, UNKNOWN = (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 1, 1), (1, 1, 1)
MOST_PIECES = 110
EPOCHS = 7
SHARES = {"ebm_nlp": 0.1, "pico_corpus": 0.22, "sections": 0.22, "papers": 0.22, "quoted": 0.3, "dimb_re": 1.0}
"""How much of each set an epoch draws."""
_NOT_A_NAME = frozenset(terms("group patients mg day daily dose treatment received therapy only alone weeks no plus"))
Span = tuple[int, int]


@dataclass
class Tagged:
    words: list[Word]
    tags: dict[str, list[tuple[int, int, int]]] = field(default_factory=dict)
    role: int = -100
    entities: list[tuple[Span, int]] = field(default_factory=list)
    relations: dict[tuple[Span, Span], tuple[int, int]] = field(default_factory=dict)
    ids: list[int] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)
    """The position of each word's first piece."""

    def covered(self, start: int, end: int) -> Span | None:
        held = [at for at, word in enumerate(self.words) if word.start < end and word.end > start]
        return (held[0], held[-1] + 1) if held else None

    def mark(self, head: str, span: Span, first: tuple, rest: tuple) -> None:
        tags = self.tags.setdefault(head, [UNKNOWN] * len(self.words))
        tags[span[0] : span[1]] = [first] + [rest] * (span[1] - span[0] - 1)


def pico_sentences(row: dict, name: str) -> Iterator[Tagged]:
    text = re.sub(r"^Title :|METHODS :", lambda label: " " * len(label[0]), row["text"])
    cuts = [0, *(found.end() for found in re.finditer(r"[.?]\s+(?=[A-Z])", text)), len(text)]
    for start, end in pairwise(cuts):
        one = Tagged(words_of(text[start:end]))
        spans = [(span, label) for a, b, label in row["spans"] if (span := one.covered(a - start, b - start))]
        marks_once = name == "pico_corpus"
        if not marks_once:
            one.tags["arm"] = [OUTSIDE] * len(one.words)
        if not marks_once or any(label.startswith("outcome") for _, label in spans):
            one.tags["outcome"] = [OUTSIDE] * len(one.words)
        for span, label in spans:
            if label.startswith("outcome"):
                one.mark("outcome", span, FIRST, SECOND)
            elif label in ("intervention", "control"):
                tag = SECOND if label == "control" else FIRST if marks_once else EITHER
                one.mark("arm", span, tag, tag)
        if one.tags:
            yield one


def runs(words: list[Word], wanted: set[str]) -> Iterator[Span]:
    """Yield the stretches of words that are in a name, bridging hyphens and "of"."""
    flags = "".join(
        "n" if (own := terms(w.text)) and own[0] in wanted else "-" if w.text in ("-", "of", "/", "the") else " "
        for w in words
    )
    return (found.span() for found in re.finditer(r"n(?:-*n)*", flags))


def paper_sentences(paper: Paper, rng: random.Random) -> Iterator[Tagged]:
    """Label a paper's sentences from its headings, and from the names in its findings."""
    document = paper.document

    def named(name: str) -> set[str]:
        return set(terms(f"{name} {spell_out(name, document)}"))

    given = set().union(*(named(f.intervention) for f in paper.findings)) - _NOT_A_NAME
    control = set().union(*(named(f.comparator) for f in paper.findings)) - _NOT_A_NAME
    for sentence in split(document).sentences:
        text, section = document.text[sentence.start : sentence.end], sentence.section
        if not section or len(text) < 40 or " | " in text or text.isupper():
            continue
        quoted = [f for f in paper.findings if is_quoted(text, f)]
        opening = section.in_abstract or section.kind == "title"
        if not (quoted or opening or (section.kind in ("background", "methods") and rng.random() < 0.012)):
            continue
        one = Tagged(words_of(text))
        if section.kind in ROLES or quoted:
            one.role = ROLES.index(section.kind if section.kind in ROLES else "results")
        for own, other, tag in ((given, control, FIRST), (control, given, SECOND)):
            for span in runs(one.words, own - other):
                if any(len(w.text) > 1 and not w.text.isdigit() for w in one.words[slice(*span)]):
                    one.mark("arm", span, tag, tag)
        for finding in quoted:
            wanted = set(terms(finding.outcome))
            span = max(runs(one.words, wanted), key=lambda s: s[1] - s[0], default=None)
            if span and len(terms(" ".join(w.text for w in one.words[slice(*span)]))) >= 0.6 * len(wanted):
                one.mark("outcome", span, FIRST, SECOND)
        if one.tags or (one.role >= 0 and (not opening or rng.random() < 0.4)):
            yield one


def dimb_sentences(row: dict) -> Iterator[Tagged]:
    before = 0
    for tokens, entities, relations in zip(row["sentences"], row["ner"], row["relations"], strict=True):
        one, starts = Tagged(words_of(" ".join(tokens))), [0, *accumulate(len(token) + 1 for token in tokens)]
        where = {
            (a, b): one.covered(starts[a - before], starts[b - before + 1] - 1)
            for a, b, _ in entities
            if 0 <= a - before <= b - before < len(tokens)
        }
        one.tags["entity"] = [OUTSIDE] * len(one.words)
        for a, b, kind in entities:
            if span := where.get((a, b)):
                one.mark("entity", span, FIRST, SECOND)
                one.entities.append((span, ENTITY_TYPES.index(kind)))
        for a, b, c, d, kind, factuality in relations:
            if (agent := where.get((a, b))) and (theme := where.get((c, d))):
                one.relations[agent, theme] = (RELATIONS.index(kind), FACTUALITIES.index(factuality))
                if kind in ("INCREASES", "DECREASES", "AFFECTS", "IMPROVES"):
                    one.mark("outcome", theme, EITHER, SECOND)
                    one.mark("arm", agent, EITHER, EITHER)
        before += len(tokens)
        yield one


class Tagger(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder("tagger")
        sizes = {"outcome": 3, "arm": 3, "entity": 3, "role": len(ROLES), "kind": len(ENTITY_TYPES)}
        self.heads = torch.nn.ModuleDict({name: torch.nn.Linear(WIDTH, size) for name, size in sizes.items()})
        self.heads["pair"] = torch.nn.Linear(4 * WIDTH + 2, 256)
        self.heads["relation"] = torch.nn.Linear(256, len(RELATIONS))
        self.heads["factuality"] = torch.nn.Linear(256, len(FACTUALITIES))

    def loss(self, batch: list[Tagged]) -> torch.Tensor:
        ids = padded([one.ids for one in batch])
        hidden = self.encoder(ids, torch.zeros_like(ids)).float()
        words = [row[one.firsts] for row, one in zip(hidden.unbind(), batch, strict=True)]
        roles = torch.tensor([one.role for one in batch])
        total = 1.5 * cross_entropy(self.heads["role"](hidden[:, 0]).float(), roles, reduction="sum")
        for head in ("outcome", "arm", "entity"):
            if own := [
                (vectors, one.tags[head]) for vectors, one in zip(words, batch, strict=True) if head in one.tags
            ]:
                probabilities = self.heads[head](torch.cat([vectors for vectors, _ in own])).float().log_softmax(1)
                allowed = torch.tensor([tag for _, tags in own for tag in tags], dtype=torch.bool)
                total = total - 0.5 * probabilities.masked_fill(~allowed, -1e4).logsumexp(1).sum()
        return (total + self._relation_loss(words, batch)) / len(batch)

    def _relation_loss(self, words: list[torch.Tensor], batch: list[Tagged]) -> torch.Tensor | float:
        pairs, labels, entities, kinds = [], [], [], []
        for vectors, one in zip(words, batch, strict=True):
            if not one.entities:
                continue
            spans = [span for span, _ in one.entities]
            pooled = pooling(spans, len(vectors)) @ vectors
            entities.append(pooled)
            kinds += [kind for _, kind in one.entities]
            if not (order := list(permutations(range(len(spans)), 2))):
                continue
            agent, theme = (pooled[list(side)] for side in zip(*order, strict=True))
            gaps = [(min(spans[a][1], spans[b][1]) - 1, max(spans[a][0], spans[b][0]) + 1) for a, b in order]
            shape = torch.tensor(
                [[float(spans[a] < spans[b]), (g[1] - g[0]) / 20] for (a, b), g in zip(order, gaps, strict=True)]
            )
            pairs.append(torch.cat([agent, theme, agent * theme, pooling(gaps, len(vectors)) @ vectors, shape], 1))
            labels += [one.relations.get((spans[a], spans[b]), (0, -100)) for a, b in order]
        if not entities:
            return 0.0
        total = 0.3 * cross_entropy(
            self.heads["kind"](torch.cat(entities)).float(), torch.tensor(kinds), reduction="sum"
        )
        if pairs:
            mixed, wanted = self.heads["pair"](torch.cat(pairs)).relu(), torch.tensor(labels)
            total = total + 0.6 * cross_entropy(self.heads["relation"](mixed).float(), wanted[:, 0], reduction="sum")
            total = total + 0.4 * cross_entropy(self.heads["factuality"](mixed).float(), wanted[:, 1], reduction="sum")
        return total


def pooling(spans: list[Span], length: int) -> torch.Tensor:
    """Return the [spans, words] matrix that averages the words of each span."""
    at, bounds = torch.arange(length), torch.tensor(spans)
    held = ((at >= bounds[:, :1]) & (at < bounds[:, 1:])).float()
    return held / held.sum(1, keepdim=True).clamp(min=1)


def encoded(sentences: Iterator[Tagged], encode: Callable) -> list[Tagged]:
    kept = []
    for one in sentences:
        pieces = encode([word.text for word in one.words], is_pretokenized=True)
        firsts = {word: at for at, word in reversed(list(enumerate(pieces.word_ids)))}
        one.ids, one.firsts = pieces.ids, [firsts.get(at, 0) for at in range(len(one.words))]
        if len(one.words) > 3 and len(one.ids) <= MOST_PIECES:
            kept.append(one)
    return kept


def training_sets(data: Path, rng: random.Random) -> dict[str, list[Tagged]]:
    is_reserved, encode = reserved(data), tokenizer().encode
    medevidence = {row["id"] for row in rows(data / "medevidence" / "documents.jsonl.gz")}
    sets = {}
    for name in ("ebm_nlp", "pico_corpus", "sections"):
        kept = (
            r
            for r in rows(data / "pico" / f"{name}.jsonl.gz")
            if r["id"] not in medevidence and not is_reserved(r["text"])
        )
        sets[name] = encoded((one for row in kept for one in pico_sentences(row, name)), encode)
    papers = training_papers(data, is_reserved)
    sets["papers"] = encoded((one for paper in papers for one in paper_sentences(paper, rng)), encode)
    abstracts = list(rows(data / "dimb_re" / "train.jsonl.gz"))[:-TUNING_ABSTRACTS]
    abstracts = [row for row in abstracts if not is_reserved(" ".join(row["sentences"][0]))]
    sets["dimb_re"] = encoded((one for row in abstracts for one in dimb_sentences(row)), encode)
    print({name: (len(found), sum(len(one.ids) for one in found)) for name, found in sets.items()}, flush=True)
    return sets


def mark_outsides(sets: dict[str, list[Tagged]]) -> None:
    """Mark the words that are surely in no name, in the two sets that mark only what is a name.

    Without this the tagger sees names everywhere. In DiMB-RE, a word outside every entity is outside every name.
    In the papers, so is a word that the fully marked sets seldom have in one.
    """
    for head in ("outcome", "arm"):
        seen, named = Counter(), Counter()
        for one in (*sets["ebm_nlp"], *sets["sections"], *sets["pico_corpus"]):
            for word, tag in zip(one.words, one.tags.get(head, ()), strict=False):
                seen[word.text.lower()] += tag != UNKNOWN
                named[word.text.lower()] += tag not in (UNKNOWN, OUTSIDE)
        seldom = {word for word, count in seen.items() if count >= 4 and named[word] < 0.3 * count}
        for one in (*sets["papers"], *sets["dimb_re"]):
            tags = one.tags.setdefault(head, [UNKNOWN] * len(one.words))
            inside = [at for at, tag in enumerate(one.tags.get("entity", tags)) if tag not in (OUTSIDE, UNKNOWN)]
            for at, word in enumerate(one.words):
                is_entity, near = "entity" in one.tags and at in inside, at - 1 in inside or at + 1 in inside
                if (
                    tags[at] == UNKNOWN
                    and not is_entity
                    and (word.text.lower() in seldom or ("entity" in one.tags and not near))
                ):
                    tags[at] = OUTSIDE


def train_tagger(data: Path, file: Path) -> None:
    mark_outsides(sets := training_sets(data, rng := random.Random(0)))
    sets["quoted"] = [one for one in sets["papers"] if FIRST in one.tags["outcome"]]
    epochs = [
        [one for name, share in SHARES.items() for one in sets[name] if rng.random() < share] for _ in range(EPOCHS)
    ]
    model = Tagger()
    for lowest in (model.encoder.marks, model.encoder.bert.embeddings, *model.encoder.bert.encoder.layer[:3]):
        lowest.requires_grad_(False)  # It saves a sixth of the time.
    train(model, epochs, model.loss, 1.5e-4, file)
