"""How often the effect that is pooled from a paper is the one that its arms give, with nothing confirmed.

An effect is right if it is within 5% of the arms' risk ratio or mean difference, and its standard error is within a
factor of 1.6 of theirs. Another ratio is held against the risk ratio. Nothing was fitted or tuned on these papers.
"""

import math
import re
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from pdf_tables import split
from runners import Commands, InProcess
from training.labellers import of_tables
from training.matchers import is_right, letters_of
from training.questions import Expected, Question, labelled_questions, of_events
from training.trials import trials

from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.trials.matching.acceptance import ranked
from edgeproof.core.trials.models import shipped_trees
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.tables.labelling import likeliest

from datasets import parser, part, rows
from harness import fresh_stack

Runner = InProcess | Commands


def annotated(data: Path) -> Iterator[Question]:
    """Yield the results of `trial_numbers` whose numbers are all printed, other than baselines.

    They are those of the `report` papers. The encoders learnt from the others' words.
    """
    for row in rows(data / "trial_numbers" / "gold.jsonl"):
        if (
            part(row["document"]) == "report"
            and row["complete"]
            and not re.search(r"(?i)(?<!from )baseline", row["object"])
        ):
            names = (
                ("events", "group_size") if row["type"] == "binary" else ("mean", "standard_deviation", "group_size")
            )
            first, second = ([row.get(f"{side}_{name}") for name in names] for side in ("intervention", "comparator"))
            if None in (*first, *second):
                continue
            error = math.sqrt(sum(arm[1] ** 2 / arm[-1] for arm in (first, second)))
            expected = (
                of_events(*first, *second) if row["type"] == "binary" else Expected("MD", first[0] - second[0], error)
            )
            if expected:
                yield Question(row["document"], row["subject"], row["comparator"], row["object"], expected=expected)


def unpacked(archive: Path, questions: list[Question], folder: Path) -> list[Path]:
    with tarfile.open(archive) as files:
        files.extractall(
            folder, [one for one in files if Path(one.name).stem in {q.paper for q in questions}], filter="data"
        )
    return sorted(folder.glob("*.nxml"))


def is_met(effect: dict, expected: Expected) -> bool:
    is_ratio, low, high = effect["measure"] in RATIOS, effect["ci_low"], effect["ci_high"]
    scale = math.log if is_ratio else float
    error = (scale(high) - scale(low)) / 3.92 if low is not None and (low > 0 or not is_ratio) else None
    return expected.is_met_by("RR" if is_ratio else effect["measure"], effect["estimate"], error)


def measure(name: str, runner: Runner, files: list[Path], questions: list[Question]) -> None:
    runner.add(files)
    named = {file.stem: file.name for file in files}
    claims = [
        {
            "id": str(at),
            "subject": one.intervention,
            "predicate": "increases",
            "object": one.outcome,
            "comparator": one.comparator,
            "documents": [named[one.paper]],
        }
        for at, one in enumerate(questions)
    ]
    counts: Counter[str] = Counter()
    for row in runner.check(claims):
        question, effect = questions[int(row["id"])], runner.effect(row)
        if question.absent:
            counts.update(absent=1, answered=bool(effect) or row["verdict"] != "unverified")
        else:
            counts.update(asked=1, given=bool(effect), right=bool(effect) and is_met(effect, question.expected))
    print(
        f"{name}: {len(files)} papers, {counts['asked']} results, {counts['given']} given an effect, {counts['right']} right: "
        f"{counts['right'] / counts['asked']:.1%} of all, precision {counts['right'] / max(counts['given'], 1):.1%}."
        + (f" {counts['answered']} of {counts['absent']} absent outcomes answered." if counts["absent"] else ""),
        flush=True,
    )


def parallel_trials(data: Path, scratch: Path) -> list:
    return [one for one in trials(data, ("test",), scratch) if one.labels["design"] == "parallel"]


def tables(runner: Runner, data: Path, scratch: Path) -> None:
    questions = [
        one
        for trial in parallel_trials(data, scratch)
        for one in labelled_questions(trial)
        if one.expected or one.absent
    ]
    measure("trial_tables", runner, unpacked(data / "trial_tables" / "papers.tar.xz", questions, scratch), questions)


def jats(runner: Runner, data: Path, scratch: Path) -> None:
    questions = list(annotated(data))
    measure(
        "trial_numbers, JATS", runner, unpacked(data / "trial_numbers" / "papers.tar.xz", questions, scratch), questions
    )


def pdf(runner: Runner, data: Path, scratch: Path) -> None:
    """Only the PDFs that the reader of PDF tables was not developed on, either."""
    files = {file.stem: file for file in (data / "trial_numbers" / "pdf").iterdir() if split(file.stem) == "held-out"}
    questions = [one for one in annotated(data) if one.paper in files]
    measure("trial_numbers, PDF", runner, sorted({files[one.paper] for one in questions}), questions)


def steps(_: Runner, data: Path, scratch: Path) -> None:
    """The accuracy of each step, so that the next loss is plain."""
    right, asked = Counter(), Counter()

    def count(name: str, is_so: bool) -> None:
        right[name], asked[name] = right[name] + is_so, asked[name] + 1

    for trial in parallel_trials(data, scratch):
        for name, features, label in of_tables(trial):
            model = shipped_trees(name)
            count(
                name,
                (
                    likeliest(model.probabilities([features])[0])
                    if model.classes
                    else model.probability([features])[0] > 0.5
                )
                == label,
            )
        sheet = reading_of(trial.document)
        letters = list(letters_of(trial, sheet).values())
        count("papers with every arm found", set(trial.labels["arms"]) <= set(letters))
        count("papers with exactly their arms", Counter(letters) == Counter(trial.labels["arms"].keys()))
        for question in (one for one in labelled_questions(trial) if one.expected):
            holding = {
                e.id
                for e in sheet.entries
                for one in e.measurements
                if one.cell and (e.table, *one.cell) == question.cells[0]
            }
            found = ranked(sheet, question.asked, shipped_trees)
            fits = [one.entry in holding or is_right(one, question) for one in found]
            count("the cell is in the sheet", bool(holding))
            count("it is among the top three", any(fits))
            count("it is first", any(fits[:1]))
            count("it is first, with the right effect", bool(found) and is_right(found[0], question))
    for name, total in asked.items():
        print(f"{name}: {right[name] / total:.1%} of {total}")


SETS = {one.__name__: one for one in (tables, jats, pdf, steps)}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--sets", nargs="+", choices=SETS, default=SETS)
    arguments.add_argument("--through-commands", action="store_true", help="start a stack, and ask as a user would")
    options = arguments.parse_args()
    for name in options.sets:
        with ExitStack() as open_:
            runner = (
                Commands(*open_.enter_context(fresh_stack()))
                if options.through_commands and name != "steps"
                else InProcess()
            )
            SETS[name](runner, options.data, Path(open_.enter_context(tempfile.TemporaryDirectory())))


if __name__ == "__main__":
    main()
