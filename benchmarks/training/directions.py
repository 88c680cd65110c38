"""Fitting the parts that read directions in words: the ranker of statements, the cues, their blend, and acceptance."""

import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import diskcache
import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.inference.linear import Features, dot
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.directions.answer import eligible, read_best
from edgeproof.core.trials.directions.cues import read_cues
from edgeproof.core.trials.directions.excerpts import Excerpt, SoughtTerms, excerpts, query
from edgeproof.core.trials.directions.report import report
from edgeproof.core.trials.directions.weighing import likeliest, pooled
from edgeproof.core.trials.matching.acceptance import as_asked, ranked
from edgeproof.core.trials.matching.arms import pairs
from edgeproof.core.trials.matching.words import LIKELY_PAIR, answers_in_words
from edgeproof.core.trials.transcription import transcribe
from training.made_up import MADE_UP
from training.one_sentence import one_sentence_reports
from training.papers import (
    Labelled,
    findings_papers,
    inference_papers,
    is_quoted,
    reader_part,
    reserved,
    training_papers,
)
from training.questions import labelled_questions, other_names
from training.trees import Example, Folds
from training.trials import Trial

from datasets import rows, save_weights

NO_EFFECT = "has_no_effect_on"
MOST_FINDINGS = 8
"""From one paper, so that a few papers with long tables do not set the weights."""


class Marked(NamedTuple):
    """A paper's sheet, with the findings that doctors marked in it."""

    paper: str
    sheet: Sheet
    findings: list[Labelled]


class Prepared(NamedTuple):
    finding: Labelled
    sheet: Sheet
    terms: SoughtTerms
    found: list[Excerpt]


def asked_for(finding: Labelled) -> EffectQuestion:
    return EffectQuestion(
        finding.intervention, finding.outcome, Claim("", "", "", comparator=finding.comparator).active_comparator
    )


def marked_papers(data: Path, folds: Folds) -> list[Marked]:
    """Return the `train` and `tune` papers of Evidence Inference and its findings, less those of `trial_numbers`."""
    tests, cache = (
        {row["document"] for row in rows(data / "trial_numbers" / "gold.jsonl")},
        diskcache.Index(str(folds.folder / "tagged")),
    )
    papers = [*training_papers(data, reserved(data)), *inference_papers(data, "tune"), *findings_papers(data, "tune")]
    found = []
    for paper in (paper for paper in papers if paper.document.id not in tests):
        trial = Trial(appraised(paper.document), {}, cache)
        sheet = transcribe(trial.document, trial.sentences, folds.unseen(trial.id))
        found.append(Marked(trial.id, sheet, paper.findings[:: 1 + len(paper.findings) // MOST_FINDINGS]))
    return found


def prepared(papers: list[Marked], part: str, folds: Folds) -> Iterator[Prepared]:
    for paper, sheet, findings in (one for one in papers if reader_part(one.paper) == part):
        for finding in findings:
            asked = asked_for(finding)
            pair, probability = next(
                iter(pairs(sheet, asked.intervention, asked.comparator, folds.unseen(paper)).items()), (None, 0)
            )
            terms = query(report(sheet), asked, pair if probability > LIKELY_PAIR else None)
            if found := eligible(excerpts(report(sheet), terms)):
                yield Prepared(finding, sheet, terms, found)


def fit_ranker(questions: list[Prepared]) -> Features:
    """Maximise the probability of picking a sentence that the doctors quoted."""
    names = list(questions[0].found[0].relevance)
    lists = [
        (np.array([[float(e.relevance[name]) for name in names] for e in one.found]), quoted)
        for one in questions
        if (quoted := np.array([is_quoted(e.statement.text, one.finding) for e in one.found])).any()
    ]

    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slope = 0.0, np.zeros(len(names))
        for features, quoted in lists:
            scores = features @ weights
            loss += logsumexp(scores) - logsumexp(scores[quoted])
            slope += softmax(scores) @ features - softmax(scores[quoted]) @ features[quoted]
        return loss / len(lists) + 2e-3 * weights @ weights, slope / len(lists) + 4e-3 * weights

    fit = minimize(cost, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"maxiter": 25})
    return dict(zip(names, fit.x.tolist(), strict=True))


def fit_heads(data: list[tuple[Features, Features, str]]) -> tuple[Features, Features]:
    """Return the weights for whether there is an effect, and for whether it is upwards."""

    def fit(rows: list[Features], labels: list[bool]) -> Features:
        model = LogisticRegression(C=0.5, fit_intercept=False, max_iter=1000)
        model.fit([list(row.values()) for row in rows], labels)
        return dict(zip(rows[0], model.coef_[0].tolist(), strict=True))

    moved = [(upwards, label) for _, upwards, label in data if label != NO_EFFECT]
    return (
        fit([effect for effect, _, _ in data], [label != NO_EFFECT for _, _, label in data]),
        fit([upwards for upwards, _ in moved], [label == "increases" for _, label in moved]),
    )


def fit_cues(papers: list[Marked], folds: Folds) -> None:
    """Fit the ranker and the cues on the `train` papers, and their blend with the encoder on the `tune` papers."""
    questions = list(prepared(papers, "train", folds))
    relevance, examples = fit_ranker(questions), []
    for one in questions:
        best = max(one.found, key=lambda excerpt: dot(relevance, excerpt.relevance))
        cues = read_cues(best, one.terms, spell_out(one.finding.outcome, one.sheet).lower())
        examples.append((cues.effect, cues.direction, one.finding.direction))
    weights = {"relevance": relevance, "blend": {"answers": 1.0}} | dict(
        zip(("effect", "direction"), fit_heads(examples), strict=True)
    )
    blend = fit_heads(
        [
            (*pooled(read_best(sheet, asked_for(finding), terms, found, weights), weights), finding.direction)
            for finding, sheet, terms, found in prepared(papers, "tune", folds)
        ]
    )
    weights |= dict(zip(("blend_effect", "blend_direction"), blend, strict=True))
    save_weights("trials", "directions", weights, "Evidence Inference and its findings, labelled by doctors")


def _examples(
    paper: str, sheet: Sheet, asked: EffectQuestion, direction: str | None, folds: Folds, **more: float
) -> Iterator[Example]:
    models = folds.unseen(paper)
    probabilities = pairs(sheet, asked.intervention, asked.comparator, models)
    figures = next((as_asked(one, asked) for one in ranked(sheet, asked, models, probabilities)), None)
    for answer, features in answers_in_words(sheet, asked, probabilities, False, models, figures):
        yield paper, features | more, likeliest(answer.probabilities) == direction


def _of_tables(trial: Trial) -> Iterator[tuple[EffectQuestion, str | None]]:
    """Yield the questions whose cells leave no doubt of the direction, and those that the paper cannot answer."""
    questions = labelled_questions(trial)
    for one in questions:
        if one.absent:
            yield one.asked, None
        elif one.expected and one.expected.error:
            z = (
                math.log(one.expected.value) if one.expected.measure == "RR" else one.expected.value
            ) / one.expected.error
            if abs(z) > 2.5 or abs(z) < 1:
                yield one.asked, NO_EFFECT if abs(z) < 1 else "increases" if z > 0 else "decreases"
    for one, wrong in zip((one for one in questions if one.cells), other_names(trial)["wrong"][:1], strict=False):
        yield replace(one.asked, intervention=wrong, comparator=None), None


def direction_examples(papers: list[Marked], sheets: dict[Trial, Sheet], folds: Folds) -> list[Example]:
    """Return whether each answer in words is right.

    The encoder was trained on the `train` papers' findings, and is too sure of them. A feature says so, which is
    never set for a user's paper.
    """
    found = []
    for paper, sheet, findings in papers:
        for finding in findings:
            found += _examples(
                paper, sheet, asked_for(finding), finding.direction, folds, seen=reader_part(paper) == "train"
            )
    for trial, sheet in ((trial, sheet) for trial, sheet in sheets.items() if trial.labels["tables"]):
        for asked, direction in _of_tables(trial):
            found += _examples(trial.id, sheet, asked, direction, folds)
    for trial, asked, direction in one_sentence_reports(900, diskcache.Index(str(folds.folder / "tagged"))):
        found += _examples(
            trial.id, transcribe(trial.document, trial.sentences, folds.unseen(trial.id)), asked, direction, folds
        )
    return found


def fit_direction(folds: Folds, examples: list[Example]) -> None:
    rising = (
        "probability",
        "probability alone",
        "figures agree",
        "figures lean",
        "least probability",
        "encoder",
        "speaks of it",
        "outcome_together",
        "outcome held",
        "outcome known",
        "pair",
        "intervention known",
        "intervention tested",
        "outcome",
    )
    # Made-up reports have no wrong labels, and weigh more so that a plain statement is read surely.
    plain = [one for one in examples if one[0].startswith(MADE_UP) and one[1]["all statements"] <= 3]
    folds.fit("direction", examples + 2 * plain, 450, rising, learning_rate=0.04, num_leaves=8, min_data_in_leaf=30)
