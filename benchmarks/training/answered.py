"""Papers for which a model wrote down the arms, and each arm's numbers for some questions. Doctors worded many of those."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import diskcache
from scipy.stats import t as student

from edgeproof.core.domain.document import Document
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.figures import Figure
from training.papers import doctors_findings
from training.questions import Expected, Question, of_figures
from training.trials import Trial, arm_labels, papers_in, written

ARCHIVES = ("trial_tables/unlabelled.tar.xz", "findings/papers.tar.xz", "trial_tables/papers.tar.xz")
STATISTICS = {"events": "n", "percent": "pct", "sd": "mean_sd", "se": "mean_se", "ci": "mean_ci", "mean": "mean"}
STATISTICS |= {"median": "median"}
Numbers = list[float | None]


@dataclass(frozen=True)
class Answer:
    question: Question
    kind: str
    numbers: tuple[Numbers, Numbers]
    """The intervention's, and the comparator's."""


def _numbers(text: str) -> Numbers:
    return [None if one == "-" else float(one) for one in text.split()]


def _arm(kind: str, numbers: Numbers) -> tuple[str, float, float | None] | None:
    """Return `events` with their count and total, or `mean` with its value and its standard error."""
    value, size = numbers[0], numbers[-1]
    match kind:
        case "events" | "percent" if size:
            return "events", value if kind == "events" else round(value * size / 100), size
        case "sd":
            return "mean", value, size and numbers[1] / math.sqrt(size)
        case "se":
            return "mean", value, numbers[1]
        case "ci":
            return "mean", value, abs(numbers[2] - numbers[1]) / 2 / student.ppf(0.975, (size or 100) - 1)
        case "mean":
            return "mean", value, None
    return None


def _answer(paper: str, names: list[str], source: str, letters: str, kind: str, *figures: str) -> Answer:
    numbers, arms = tuple(map(_numbers, figures)), tuple(letters) if len(letters) == 2 else None
    if kind == "none":
        expected, printed = None, ()
    elif kind == "contrast":
        expected, printed = Expected("reported", numbers[0][0]), (numbers[0][0],)
    else:
        expected, printed = of_figures(*(_arm(kind, own) for own in numbers)), tuple(own[0] for own in numbers)
    return Answer(Question(paper, *names, arms, expected, source=source, printed=printed), kind, numbers)


def prints(figure: Figure | None, kind: str, numbers: Numbers) -> bool:
    """Return whether a figure is an arm's numbers in an answer."""
    if not figure or kind not in STATISTICS:
        return False
    second = figure.spread or figure.bracket or figure.percent or (figure.bounds and figure.bounds[0])
    if kind == "events" and second and second.value == numbers[0] and numbers[1]:
        return abs(100 * numbers[0] / numbers[1] - figure.value.value) < 1
    has_the_spread = kind not in ("sd", "se", "ci") or not second or second.value == numbers[1]
    return figure.value.value == numbers[0] and has_the_spread


@dataclass(eq=False)
class AnsweredTrial(Trial):
    """Only the cells that answer its questions have tags, and those give only the arm and the statistic."""

    answers: tuple[Answer, ...] = ()

    @property
    def has_body(self) -> bool:
        return True

    @cached_property
    def forms(self) -> list[Trial]:
        return [self]

    def _cells(self, answer: Answer) -> list[tuple]:
        """Return each two figures of one row or column that print an answer, with their table's place."""
        found = []
        for at, places in enumerate(self.tables.places):
            first, second = ([one for one in places if prints(one.figure, answer.kind, own)] for own in answer.numbers)
            found += [(at, a, b) for a in first for b in second if (a.row == b.row) != (a.column == b.column)]
        return found

    def tagged_places(self) -> Iterator[tuple[int, list[dict | None]]]:
        tags = defaultdict(dict)
        for answer in self.answers:
            if answer.question.arms and len(cells := self._cells(answer)) == 1:
                at, *pair = cells[0]
                for place, letter, numbers in zip(pair, answer.question.arms, answer.numbers, strict=True):
                    is_a_share = answer.kind == "events" and place.figure.value.value != numbers[0]
                    is_whole = answer.kind not in ("sd", "se", "ci") or " " in place.figure.shape
                    statistic = "pct" if is_a_share else STATISTICS[answer.kind] if is_whole else "mean"
                    own = {"arm": letter, "statistic": statistic, "by_row": pair[0].row != pair[1].row}
                    tags[at][place] = own | {"partial": True, "row": place.row}
        for at, own in tags.items():
            yield at, [own.get(place) for place in self.tables.places[at]]

    def sentence_tags(self, figures: list[Figure | None]) -> list[dict | None]:
        """Return the tags of those of a sentence's figures that print an answer."""
        found: list[dict | None] = [None] * len(figures)
        for answer in (one for one in self.answers if one.question.arms):
            own = [[at for at, one in enumerate(figures) if prints(one, answer.kind, n)] for n in answer.numbers]
            if all(len(places) == 1 for places in own) and own[0] != own[1]:
                for (at,), letter, numbers in zip(own, answer.question.arms, answer.numbers, strict=True):
                    is_a_share = answer.kind == "events" and figures[at].value.value != numbers[0]
                    statistic = "pct" if is_a_share else STATISTICS[answer.kind]
                    found[at] = {"arm": letter, "statistic": statistic, "outcome": answer.question.outcome}
                    found[at] |= {"partial": True}
        return found


def answered(data: Path, documents: dict[str, Document], cache: diskcache.Index) -> list[AnsweredTrial]:
    asked = {one.id: [one.intervention, one.comparator, one.outcome] for one in doctors_findings(data)}
    arms, answers = defaultdict(dict), defaultdict(list)
    for paper, key, *rest in written("answers"):
        if len(key) == 1:
            arms[paper][key] = arm_labels(*rest)
        else:
            names, source = (rest[4:], "answers") if key == "new" else (asked[key], "doctors")
            answers[paper].append(_answer(paper, names, source, *rest[:4]))
    return [
        AnsweredTrial(documents[paper], {"arms": own, "design": "parallel", "tables": []}, cache, tuple(answers[paper]))
        for paper, own in arms.items()
    ]


def answered_documents(data: Path) -> dict[str, Document]:
    wanted, found = {paper for paper, *_ in written("answers")}, {}
    for archive in ARCHIVES:
        found |= {one.id: appraised(one) for one in papers_in(data / archive, wanted - found.keys())}
    return found
