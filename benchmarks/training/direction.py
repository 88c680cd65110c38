"""Training the direction model: what does this sentence say of this comparison and outcome?

The doctors' quotes are the answers. Background and methods that name the outcome are `silent`.
Each epoch swaps some examples' arms, or their words of direction, and turns the answer round.
"""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch
from torch.nn.functional import cross_entropy

from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.text.sentences import split
from edgeproof.core.text.terms import terms
from edgeproof.core.trials.directions.excerpts import query
from edgeproof.core.trials.directions.marks import COMPARATOR, INTERVENTION, OUTCOME, PLAIN, marks_of, names_in
from edgeproof.core.trials.directions.pieces import question_pieces
from edgeproof.core.trials.directions.report import report
from edgeproof.core.trials.matching.arms import pairs
from edgeproof.core.trials.models import shipped_trees
from edgeproof.core.trials.sentences.labels import ANSWERS
from edgeproof.core.trials.sentences.tagged import tagged_sentences
from edgeproof.core.trials.sentences.words import words_of
from edgeproof.core.trials.transcription import transcribe
from training.network import WIDTH, Encoder, padded, tokenizer, train
from training.papers import Paper, is_quoted, reserved, training_papers
from training.tagger import dimb_sentences
from training.templates import made_up

from datasets import TUNING_ABSTRACTS, rows

EPOCHS = 5
MOST_PIECES = 110
_REVERSED = {"increases": "decreases", "decreases": "increases"}
_PAIRS = "higher lower,larger smaller,above below,longer shorter,more less,increased decreased,highest lowest"
_CHANGES = "increase decrease,increases decreases,rise fall,rose fell"
_OPPOSITES = {a: b for pair in f"{_PAIRS},{_CHANGES}".split(",") for a, b in (pair.split(), pair.split()[::-1])}
_OPPOSITES |= {"greater": "smaller", "fewer": "more", "reduced": "increased", "reduction": "increase"}
_POINTS_ELSEWHERE = re.compile(r"(listed|shown|presented|summari[sz]ed) in (Table|Fig\w*\.?) ?\w+\.$")
_CANNOT_BE_TURNED = re.compile(
    r"improv|better|wors|superior|inferior|favo|faster|earlier|prolong|lower(ed|ing)|reduc(e\b|es|ing|tions)|loss|"
    r"gain|declin|effective|elevat|enhanc|attenuat|(greater|larger|smaller|more|higher|less)\b.*(reduction|crease)|"
    r"(reduction|crease).*(greater|larger|smaller|more|higher|less)"
)


class Question(NamedTuple):
    outcome: list[str]
    words: list[str]
    marks: list[int]
    answer: str


class Encoded(NamedTuple):
    ids: tuple[int, ...]
    marks: tuple[int, ...]
    answer: int


def paper_questions(paper: Paper, rng: random.Random) -> Iterator[Question]:
    document = paper.document
    sheet = transcribe(document, tagged_sentences(document))
    sentences = [(s, document.text[s.start : s.end]) for s in split(document).sentences]
    sentences = [(s, text) for s, text in sentences if len(text) > 25 and " | " not in text]
    for finding in paper.findings:
        pair = next(iter(pairs(sheet, finding.intervention, finding.comparator, shipped_trees)), None)
        arms = query(
            report(sheet), EffectQuestion(finding.intervention, finding.outcome, finding.comparator), pair
        ).arms
        names = names_in(sheet, *arms, finding.outcome)
        outcome, wanted = [word.text for word in words_of(finding.outcome)], set(terms(finding.outcome))
        quoted = [text for _, text in sentences if is_quoted(text, finding) and not _POINTS_ELSEWHERE.search(text)]
        unquoted = [(s, text) for s, text in sentences if wanted & s.terms and text not in quoted and s.section]
        silent = [text for s, text in unquoted if s.section.kind in ("background", "methods", "title")]
        silent = rng.sample(silent, min(len(silent), 1)) if rng.random() < 0.3 else []
        others = [
            text for s, text in unquoted if s.section.kind == "results" and len(wanted & s.terms) < len(wanted) / 2
        ]
        silent += rng.sample(others, min(len(others), 1)) if rng.random() < 0.3 else []
        asked = []
        for text in dict.fromkeys(quoted + silent):
            words = words_of(text, compare=True)
            answer = finding.direction if text in quoted else "silent"
            asked.append(Question(outcome, [w.text for w in words], marks_of(words, names, sheet), answer))
        # A quote of several sentences has some that only lead up to the result.
        named = [one for one in asked if one.answer != "silent" and OUTCOME in one.marks]
        yield from named[:3] or [one for one in asked if one.answer != "silent" and len(quoted) < 3]
        yield from (one for one in asked if one.answer == "silent")


def dimb_questions(row: dict) -> Iterator[Question]:
    for one in dimb_sentences(row):
        words = [word.text for word in one.words]
        for (agent, theme), (kind, factuality) in one.relations.items():
            answer = [{1: "increases", 2: "decreases"}.get(kind), "has_no_effect_on", "silent"][factuality]
            if answer and kind in (1, 2, 3):
                marks = [
                    INTERVENTION if at in range(*agent) else OUTCOME if at in range(*theme) else PLAIN
                    for at in range(len(words))
                ]
                marks = [
                    mark or COMPARATOR * (word in ("placebo", "control"))
                    for mark, word in zip(marks, words, strict=True)
                ]
                yield Question(words[slice(*theme)], words, marks, answer)


def swapped(one: Question) -> Question:
    """Return the question with its arms the other way round."""
    marks = [{INTERVENTION: COMPARATOR, COMPARATOR: INTERVENTION}.get(mark, mark) for mark in one.marks]
    return one._replace(marks=marks, answer=_REVERSED.get(one.answer, one.answer))


def varied(one: Question, rng: random.Random) -> Question:
    if one.answer in _REVERSED and rng.random() < 0.35 and not _CANNOT_BE_TURNED.search(" ".join(one.words).lower()):
        words = [w if mark else _OPPOSITES.get(w.lower(), w) for w, mark in zip(one.words, one.marks, strict=True)]
        if words != one.words:
            one = one._replace(words=words, answer=_REVERSED[one.answer])
    if COMPARATOR in one.marks and INTERVENTION in one.marks and rng.random() < 0.35:
        one = swapped(one)
    return one


class Direction(torch.nn.Module):
    """Answers from the first piece's vector, and from the mean of the pieces that name the outcome."""

    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder("direction")
        self.heads = torch.nn.ModuleDict({"answer": torch.nn.Linear(2 * WIDTH, len(ANSWERS))})

    def loss(self, batch: list[Encoded]) -> torch.Tensor:
        marks = padded([one.marks for one in batch])
        hidden, named = self.encoder(padded([one.ids for one in batch]), marks).float(), (marks == OUTCOME)[..., None]
        pooled = torch.cat([hidden[:, 0], (hidden * named).sum(1) / named.sum(1).clamp(min=1)], 1)
        answers = torch.tensor([one.answer for one in batch])
        return cross_entropy(self.heads["answer"](pooled).float(), answers, label_smoothing=0.05)


class Questions:
    """The labelled questions, and the names that made-up ones are filled with."""

    def __init__(self, data: Path, rng: random.Random) -> None:
        is_reserved, self.rng, self.pieces = reserved(data), rng, tokenizer()
        papers = training_papers(data, is_reserved)
        self.real = [one for paper in papers for one in paper_questions(paper, rng)]
        abstracts = list(rows(data / "dimb_re" / "train.jsonl.gz"))[:-TUNING_ABSTRACTS]
        self.diet = [
            one for row in abstracts if not is_reserved(" ".join(row["sentences"][0])) for one in dimb_questions(row)
        ]
        findings = [finding for paper in papers for finding in paper.findings]
        self.arms = sorted({f.intervention for f in findings if 0 < len(f.intervention) < 20})
        self.outcomes = sorted({f.outcome for f in findings if 0 < len(f.outcome) < 24})
        print(f"{len(papers)} papers give {len(self.real)} questions, and DiMB-RE {len(self.diet)}", flush=True)

    def made_up(self, count: int) -> list[Question]:
        return [Question(*made_up(self.rng, self.arms, self.outcomes)) for _ in range(count)]

    def epoch(self, chosen: list[Question]) -> list[Encoded]:
        chosen = [varied(one, self.rng) for one in chosen if one.outcome]
        encoded = (Encoded(*question_pieces(self.pieces, *one[:3]), ANSWERS.index(one.answer)) for one in chosen)
        return [one for one in encoded if len(one.ids) <= MOST_PIECES]


def _is_two_sided(one: Question) -> bool:
    return one.answer in _REVERSED and {INTERVENTION, COMPARATOR} <= set(one.marks) and len(one.words) < 55


def train_direction(data: Path, file: Path) -> None:
    """Train on real and made-up sentences. Some come both ways round, since which arm is which is learnt slowest."""
    questions, epochs = Questions(data, rng := random.Random(0)), []
    for epoch in range(EPOCHS):
        # Most findings are of no effect, which is the easiest answer to learn.
        chosen = [one for one in questions.real if one.answer != "has_no_effect_on" or rng.random() < 0.6]
        chosen += rng.sample(questions.diet, len(questions.diet) // 3) + questions.made_up(1800 if epoch else 8000)
        chosen += [swapped(one) for one in chosen if _is_two_sided(one) and rng.random() < 0.5]
        epochs.append(questions.epoch(chosen))
    model = Direction()
    train(model, epochs, model.loss, 1e-4, file)
