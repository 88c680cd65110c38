"""Which way some sentences say that an outcome went.

Two readers answer for each sentence: the trained encoder, and a logistic model over cues such as p values.
Each gives two log odds: that there is an effect, and that it is upwards. A fitted blend combines them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import Direction
from edgeproof.core.inference.linear import Features, dot, logit, shipped, sigmoid
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.directions.cues import Cues, read_cues
from edgeproof.core.trials.directions.excerpts import Excerpt, SoughtTerms
from edgeproof.core.trials.directions.marks import OUTCOME, marks_of, names_in
from edgeproof.core.trials.directions.pieces import question_pieces
from edgeproof.core.trials.figures import in_decimals
from edgeproof.core.trials.models import encoder, tokenizer
from edgeproof.core.trials.sentences.words import words_of

Weights = Mapping[str, Features]
Probabilities = dict[Direction, float]


@dataclass(frozen=True)
class Weighed:
    """What both readers made of one excerpt."""

    excerpt: Excerpt
    cues: Cues
    up: float
    down: float
    same: float
    silent: float
    """These four are the encoder's probabilities. `silent` is that the sentence does not answer."""

    def score(self, weights: Weights) -> float:
        """Return the log odds, up to a constant, that this is the sentence that a doctor would quote."""
        answers = weights["blend"]["answers"] * math.log(1.001 - self.silent)
        return dot(weights["relevance"], self.excerpt.relevance) + answers

    def opinions(self, weights: Weights) -> tuple[Features, Features]:
        """Return each reader's log odds of an effect, and of its being upwards."""
        effect = {
            "bias": 1.0,
            "cues": dot(weights["effect"], self.cues.effect),
            "encoder": logit((self.up + self.down) / (self.up + self.down + self.same)),
        }
        upwards = {
            "cues": dot(weights["direction"], self.cues.direction),
            "encoder": logit(self.up / (self.up + self.down)),
        }
        return effect, upwards


def fitted() -> Weights:
    return shipped("trials", "directions")


def weigh(sheet: Sheet, questions: Sequence[tuple[EffectQuestion, SoughtTerms, Excerpt]]) -> list[Weighed]:
    """Put each excerpt, with its question, to both readers."""
    model, inputs = encoder("direction"), []
    for asked, query, excerpt in questions:
        words = words_of(in_decimals(excerpt.statement.text), compare=True)
        marks = marks_of(words, names_in(sheet, *query.arms, asked.outcome), sheet)
        outcome = [word.text for word in words_of(asked.outcome)]
        inputs.append(question_pieces(tokenizer(), outcome, [word.text for word in words], marks))
    found = []
    for (asked, query, excerpt), pieces, hidden in zip(questions, inputs, model.vectors(inputs), strict=True):
        named = hidden[np.array(pieces.marks) == OUTCOME]
        probabilities = model.probabilities("answer", np.concatenate([hidden[0], named.sum(0) / max(len(named), 1)]))
        cues = read_cues(excerpt, query, spell_out(asked.outcome, sheet).lower())
        found.append(Weighed(excerpt, cues, *probabilities.tolist()))
    return found


def pooled(sentences: Sequence[Weighed], weights: Weights) -> tuple[Features, Features]:
    """Average the readers' opinions over the sentences, each by its probability of being the one to quote."""
    scores = [one.score(weights) for one in sentences]
    shares = [math.exp(score - max(scores)) for score in scores]
    opinions = [one.opinions(weights) for one in sentences]

    def mean(head: int) -> Features:
        weighted = list(zip(shares, opinions, strict=True))
        return {
            name: sum(share * own[head][name] for share, own in weighted) / sum(shares) for name in opinions[0][head]
        }

    return mean(0), mean(1)


def probabilities_of(sentences: Sequence[Weighed], weights: Weights) -> Probabilities:
    """Return the probability of each direction, on these sentences together."""
    effect_opinions, upwards_opinions = pooled(sentences, weights)
    effect = sigmoid(dot(weights["blend_effect"], effect_opinions))
    up = sigmoid(dot(weights["blend_direction"], upwards_opinions))
    return {"increases": effect * up, "decreases": effect * (1 - up), "has_no_effect_on": 1 - effect}


def likeliest(probabilities: Probabilities) -> Direction:
    return max(probabilities, key=probabilities.__getitem__)


def clearest(sentences: Sequence[Weighed], direction: Direction, weights: Weights) -> Weighed:
    """Return the sentence that shows a direction best."""
    return max(
        sentences, key=lambda one: one.score(weights) + 2 * math.log(probabilities_of([one], weights)[direction] + 1e-9)
    )
