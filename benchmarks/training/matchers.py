"""The examples that the matcher is fitted on. Each paper's sheet is made by labellers that never saw it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from operator import contains

from edgeproof.core.domain.result import Result
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.trials.arms.sizes import size_features
from edgeproof.core.trials.matching.acceptance import LEAST_SCORE, acceptance_features, shortlist
from edgeproof.core.trials.matching.arms import pair_features, pairs
from edgeproof.core.trials.matching.entries import Choice, choices
from edgeproof.core.trials.matching.outcomes import Outcome
from edgeproof.core.trials.matching.reranking import rerank
from edgeproof.core.trials.times import without_times
from edgeproof.core.trials.transcription import Draft, drafted, transcribe
from training.answered import AnsweredTrial
from training.arms import called, letter_of
from training.labellers import Labels, fit, role_of
from training.made_up import MADE_UP
from training.questions import Question, abstract_questions, arm_questions, effect_of, training_questions
from training.reranker import Lists, Scores
from training.trees import Folds
from training.trials import Trial

Sheets = dict[Trial, Sheet]
Shortlists = list[tuple[Trial, Question, dict[Choice, tuple[float, str]]]]


def sheets_of(trials: list[Trial], folds: Folds) -> Sheets:
    """Return the sheet of each trial, and of its abstract alone."""
    forms = (form for one in trials if len(one.labels.get("arms", ())) > 1 for form in one.forms)
    return {form: transcribe(form.document, form.sentences, folds.unseen(form.id)) for form in forms}


def letters_of(trial: Trial, sheet: Sheet) -> dict[str, str | None]:
    """Return the labelled arm that each of a sheet's arms is: by its cells, or else by its names."""
    votes, labelled = defaultdict(Counter), {}
    for at, tags in trial.tagged_places():
        cells = ((at, place.cell.row, place.column) for place in trial.tables.places[at])
        labelled |= {cell: own["arm"] for cell, own in zip(cells, tags, strict=True) if own and role_of(own) == "arm"}
    for entry in sheet.entries:
        for one in (one for one in entry.measurements if one.is_of_one_arm and one.cell):
            if letter := labelled.get((entry.table, *one.cell)):
                votes[one.arm][letter] += 3
    known = called(trial)
    for arm in sheet.arms:
        votes[arm.id].update(filter(None, (letter_of(name, trial.labels["arms"], known) for name in arm.names)))
    return {arm.id: next(iter(votes[arm.id].most_common(1)), (None,))[0] for arm in sheet.arms}


def of_sizes(trial: Trial, draft: Draft) -> Labels:
    """An arm's size is the labelled one, or the number of people in its answers."""
    entries = tuple(one for one in draft.found if isinstance(one, Entry))
    letters = letters_of(trial, Sheet(arms=tuple(draft.arms), entries=entries))
    sizes = {letter: {arm["size"]} for letter, arm in trial.labels["arms"].items()}
    for answer in trial.answers if isinstance(trial, AnsweredTrial) else ():
        for letter, numbers in zip(answer.question.arms or (), answer.numbers, strict=False):
            if letter in sizes and len(numbers) > 1 and answer.kind != "contrast":
                sizes[letter].add(numbers[-1])
    for arm, rows in size_features(trial.document, draft.arms, draft.counts).items():
        if own := sizes.get(letters[arm], set()) - {None}:
            yield from (("arm-size", row, size in own) for size, row in rows.items())


def fit_sizes(folds: Folds, trials: list[Trial]) -> None:
    labels = defaultdict(list)
    for form in (form for one in trials if len(one.labels.get("arms", ())) > 1 for form in one.forms):
        labels[form.id] += of_sizes(form, drafted(form.document, form.sentences, folds.unseen(form.id)))
    fit(folds, labels, arm_size={"rounds": 200, "learning_rate": 0.06, "num_leaves": 12})


def questions_of(trial: Trial) -> list[Question]:
    if isinstance(trial, AnsweredTrial):
        return [one.question for one in trial.answers]
    return training_questions(trial) if trial.has_body else abstract_questions(trial)


def of_pairs(trial: Trial, sheet: Sheet, strangers: list[str]) -> Labels:
    letters = letters_of(trial, sheet)
    worded = questions_of(trial) if isinstance(trial, AnsweredTrial) else []
    for asked, right in arm_questions(trial, worded, strangers) if len(sheet.arms) > 1 else ():
        if not trial.has_body and None in letters.values():
            continue  # An abstract's arm that has none of the labelled names may still be the right one.
        for (first, second), features in list(pair_features(sheet, asked).items())[:20]:
            yield "pair", features, (letters[first.id], letters[second.id]) in right


def is_right(result: Result, question: Question) -> bool:
    expected, facts = question.expected, result.facts
    if expected and expected.measure == "reported":
        return facts.estimate is not None and abs(abs(facts.estimate) - abs(expected.value)) < 0.02 * abs(
            expected.value
        )
    return bool(expected and (effect := effect_of(facts)) and expected.is_met_by(*effect))


def prints_the_answer(entry: Entry, question: Question) -> bool:
    """Return whether an entry has the numbers that were written down for a question, whatever its arms."""
    leads = ("events", "percent", "mean", "median") if len(question.printed) == 2 else ("estimate",)
    own = [{fact.value for fact in one.numbers if fact.name in leads} for one in entry.measurements]
    orders = permutations(own, len(question.printed))
    return any(all(map(contains, order, question.printed)) for order in orders if order)


def has_the_cells(choice: Choice, question: Question) -> bool:
    if question.printed:
        return prints_the_answer(choice.entry, question)
    cells = {(choice.entry.table, *one.cell) for one in choice.entry.measurements if one.cell}
    return bool(question.cells) and question.cells[0] in cells


def has_the_figures(choice: Choice, question: Question) -> bool:
    """Return whether an entry is the one asked for, even if its arms are swapped or its spread is misread."""
    effect, expected = effect_of(choice.result.facts), question.expected
    if has_the_cells(choice, question) or is_right(choice.result, question):
        return has_the_cells(choice, question) or choice.entry.table is None or bool(question.printed)
    same = (expected.value, -expected.value, 1 / (expected.value or 1)) if expected and effect else ()
    return choice.entry.table is None and any(abs(effect[1] - value) < 0.02 * abs(value) for value in same)


def asked_of(sheets: Sheets, folds: Folds) -> Iterator[tuple[Trial, Question, list[Choice]]]:
    for trial, sheet in sheets.items():
        for question in questions_of(trial):
            probabilities = pairs(sheet, question.asked.intervention, question.asked.comparator, folds.unseen(trial.id))
            yield trial, question, choices(sheet, question.outcome, probabilities) if probabilities else []


def fit_pairs(folds: Folds, sheets: Sheets) -> None:
    strangers = [arm["name"] for trial in sheets for arm in trial.labels["arms"].values() if not arm["control"]]
    labels = defaultdict(list)
    for trial, sheet in sheets.items():
        labels[trial.id] += of_pairs(trial, sheet, strangers)
    fit(folds, labels, pair={"rounds": 350, "learning_rate": 0.06, "min_data_in_leaf": 40})


def fit_entries(folds: Folds, sheets: Sheets, asked: list[tuple[Trial, Question, list[Choice]]]) -> None:
    labels = defaultdict(list)
    for trial, question, found in asked:
        labels[trial.id] += [("entry", one.features, has_the_figures(one, question)) for one in found]
        right = {one.entry.outcome for one in found if has_the_figures(one, question)}
        names = list(dict.fromkeys(one.entry.outcome for one in found))
        if right or question.absent:
            rows = Outcome(question.outcome, sheets[trial]).features(names)
            labels[trial.id] += [("same-outcome", row, name in right) for name, row in zip(names, rows, strict=True)]
    rising = (
        "name cosine",
        "name met",
        "name least met",
        "name holds",
        "name held",
        "best cosine",
        "labels hold",
        "all hold",
        "same meaning",
        "labels have words",
        "last words held",
        "whole cosine",
        "labels fit",
        "last fit",
        "in other words",
    )
    fit(
        folds,
        labels,
        entry={"rounds": 400, "learning_rate": 0.06, "num_leaves": 24, "rising": rising},
        same_outcome={"rounds": 120, "rising": rising},
    )


def shortlists(folds: Folds, sheets: Sheets, asked: list) -> Shortlists:
    listed = (
        (trial, question, shortlist(sheets[trial], found, folds.unseen(trial.id)))
        for trial, question, found in asked
        if found
    )
    return [one for one in listed if max(score for score, _ in one[2].values()) >= LEAST_SCORE]


def lists_to_rerank(listed: Shortlists) -> Lists:
    """Return the descriptions for each question. Made-up papers have nothing to teach about real labels."""
    found = {}
    for trial, question, own in (
        one for one in listed if not one[0].id.startswith(MADE_UP) and one[1].source != "wrong"
    ):
        right = {text for one, (_, text) in own.items() if has_the_figures(one, question)}
        found.setdefault((trial.id, without_times(question.outcome)), {text: text in right for _, text in own.values()})
    return found


def acceptance_rows(
    folds: Folds, sheets: Sheets, listed: Shortlists, scores: Scores
) -> Iterator[tuple[Question, list[Choice], list[dict]]]:
    def reranker(question: str, texts: Sequence[str]) -> list[float]:
        if new := [text for text in texts if (without_times(question), text) not in scores]:
            scores.update(zip(((without_times(question), text) for text in new), rerank(question, new), strict=True))
        return [scores[without_times(question), text] for text in texts]

    for trial, question, own in listed:
        probabilities = pairs(
            sheets[trial], question.asked.intervention, question.asked.comparator, folds.unseen(trial.id)
        )
        yield question, list(own), acceptance_features(sheets[trial], question.outcome, own, probabilities, reranker)


def is_acceptable(question: Question, best: Choice) -> bool:
    """A median has no effect to compare, and is right if it is the labelled cell."""
    if question.expected and effect_of(best.result.facts):
        return is_right(best.result, question)
    return has_the_cells(best, question) and best.pair > 0.5 and not (question.expected and question.expected.error)


def fit_acceptance(folds: Folds, rows: Iterable[tuple[Question, list[Choice], list[dict]]]) -> None:
    examples = [
        (question.paper, row, is_acceptable(question, one))
        for question, found, own in rows
        for one, row in zip(found, own, strict=True)
    ]
    rising = (
        "score",
        "share",
        "margin",
        "pair",
        "best pair",
        "labelling",
        "confirmations",
        "figure labelling",
        "entry labelling",
        "sizes sure",
        "arms sure",
        "labels fit",
        "best cosine",
        "all hold",
    )
    rising += ("reranked", "reranked share", "reranked margin", "joint", "joint margin", "joint share")
    folds.fit("accept", examples, 400, rising, learning_rate=0.04, num_leaves=10, min_data_in_leaf=60)
