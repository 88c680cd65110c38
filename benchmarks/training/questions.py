"""Questions on the papers of `trial_tables`, with the effects that their labelled cells give."""

import math
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from scipy.stats import t as student

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.times import same_time, times_in, without_times
from training.trials import Trial, written

TOLERANCE, ERROR_FACTOR = 0.05, 1.6
_NUMBER = re.compile(r"(?<![\d.])-?\d*\.?\d+")


@dataclass(frozen=True)
class Expected:
    """The effect that two arms give: RR or MD, with its standard error if that is known."""

    measure: str
    value: float
    error: float | None = None

    def is_met_by(self, measure: str, value: float, error: float | None) -> bool:
        near = measure == self.measure and abs(value - self.value) <= TOLERANCE * abs(self.value) + 1e-6
        return near and (not self.error or bool(error and 1 / ERROR_FACTOR <= error / self.error <= ERROR_FACTOR))


@dataclass(frozen=True)
class Question:
    paper: str
    intervention: str
    comparator: str
    outcome: str
    arms: tuple[str, str] | None = None
    expected: Expected | None = None
    cells: tuple[tuple[int, int, int], ...] = ()
    """The table, row and column of each arm's figure. With none and nothing expected, the paper has no answer."""
    source: str = "labels"
    printed: tuple[float, ...] = ()
    """Where the cells are not known, the first number of each arm's figure, or their contrast."""

    @property
    def absent(self) -> bool:
        return not (self.cells or self.printed or self.expected)

    @property
    def asked(self) -> EffectQuestion:
        """The question as a claim puts it, in which a plain word for the control is no comparator."""
        return EffectQuestion(
            self.intervention, self.outcome, Claim("", "", "", comparator=self.comparator).active_comparator
        )


def of_events(a: float, n: float, c: float, m: float) -> Expected | None:
    if a + c == 0 or not 0 <= a <= n or not 0 <= c <= m or (a, c) == (n, m):
        return None
    if 0 in (a, c, n - a, m - c):
        a, n, c, m = a + 0.5, n + 1, c + 0.5, m + 1
    return Expected("RR", a / n / (c / m), math.sqrt(1 / a - 1 / n + 1 / c - 1 / m))


def effect_of(facts: StudyFacts) -> tuple[str, float, float | None] | None:
    """Return a result's measure, estimate and standard error. Beside a hazard ratio, its counts are what is compared."""
    if facts.measure == "HR" and facts.intervention_events is not None:
        facts = replace(facts, measure=None, estimate=None, ci_low=None, ci_high=None)
    if not (effect := own_effect(facts, "")):
        return None
    scale = math.log if facts.is_ratio else float
    has_interval = effect.ci_low is not None and (effect.ci_low > 0 or not facts.is_ratio)
    return (
        effect.measure,
        effect.estimate,
        (scale(effect.ci_high) - scale(effect.ci_low)) / 3.92 if has_interval else None,
    )


def _numbers(text: str) -> list[float]:
    text = re.sub(r"\^\{.*?\}|95 ?%", "", text).translate(str.maketrans("−–‐·", "---."))
    text = (
        re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", re.sub(r"(?<=[1-9])[, ](?=\d{3}(?!\d))", "", text))
        if "." not in text
        else re.sub(r"(?<=\d),(?=\d{3})", "", text)
    )
    return list(map(float, _NUMBER.findall(re.sub(r"(?<![\d)] )- (?=\d)", "-", text))))


def _size(trial: Trial, table: int, tags: dict) -> float | None:
    """Return the people behind a labelled cell: from a cell or a label that counts them, else its arm's size."""
    rows, (y, x) = trial.labels["tables"][table]["rows"], (tags["row"], tags["column"])
    around = sorted([(y, other) for other in range(len(rows[y]))], key=lambda at: abs(at[1] + 0.5 - x))
    around += [(other, x) for other in range(y - 1, 0, -1)]
    for own in filter(None, (trial.tags(table, *at) for at in around)):
        if own.get("statistic") == "size" and own.get("arm") == tags["arm"] and _numbers(own["text"]):
            return _numbers(own["text"])[0]
    labels = [tags["text"], *(rows[y][:2] if tags["by_row"] else [row[x] for row in rows[:y][::-1] if x < len(row)])]
    sizes = (re.search(r"(?i)\bn\s*=\s*(\d[\d,]*)", label) for label in labels)
    return next(
        (float(size[1].replace(",", "")) for size in sizes if size),
        trial.labels["arms"].get(tags["arm"], {}).get("size"),
    )


def _arm(tags: dict, size: float | None, beside: dict | None) -> tuple[str, float, float | None] | None:
    """Return `events` with their count and total, or `mean` with its value and its standard error."""
    numbers, kind = _numbers(tags["text"]), tags.get("statistic", "")
    if kind == "mean" and beside and beside.get("statistic") in ("sd", "se", "ci"):
        numbers, kind = numbers[:1] + _numbers(beside["text"]), f"mean_{beside['statistic']}"
    if not numbers:
        return None
    if kind in ("n", "n_pct", "pct_n", "n_of_N", "pct"):
        if fraction := re.search(r"(\d+) ?(?:/|of) ?(\d+)", tags["text"].replace(",", "")):
            return "events", float(fraction[1]), float(fraction[2])
        count, share = [*numbers, None][:2] if kind[0] == "n" else [*numbers, None][1::-1]
        count = None if kind == "pct" else count
        if count and share and (not size or abs(100 * count / size - share) > 1):
            size = round(100 * count / share)
        return ("events", round(share * size / 100) if count is None else count, size) if size else None
    if kind == "mean_ci" and len(numbers) > 2:
        return "mean", numbers[0], abs(numbers[2] - numbers[1]) / 2 / student.ppf(0.975, (size or 100) - 1)
    if kind in ("mean_sd", "mean_se") and len(numbers) > 1:
        return "mean", numbers[0], numbers[1] if kind == "mean_se" else numbers[1] / math.sqrt(size) if size else None
    return ("mean", numbers[0], None) if kind.startswith("mean") else None


def of_figures(first: tuple | None, second: tuple | None) -> Expected | None:
    if not first or not second or first[0] != second[0]:
        return None
    if first[0] == "events":
        return of_events(*first[1:], *second[1:])
    return Expected("MD", first[1] - second[1], math.hypot(first[2], second[2]) if first[2] and second[2] else None)


def of_cells(trial: Trial, outcome: str, table: int, cells: list[tuple[int, int]], source: str) -> Iterator[Question]:
    tags, arms = [trial.tags(table, *cell) for cell in cells], trial.labels["arms"]
    # A cluster trial's labelled size is now its people and now its clusters.
    is_sized = trial.labels["design"] != "cluster"
    if all(one and one.get("arm") in arms for one in tags) and tags[0]["arm"] != tags[1]["arm"]:
        figures = (
            _arm(one, _size(trial, table, one), trial.tags(table, one["row"], one["column"] + 1)) for one in tags
        )
        letters, places = (
            (tags[0]["arm"], tags[1]["arm"]),
            tuple((trial.table_numbers.get(table, -1), *cell) for cell in cells),
        )
        yield Question(
            trial.id,
            *(arms[letter]["name"] for letter in letters),
            outcome,
            letters,
            of_figures(*figures) if is_sized else None,
            places,
            source,
        )


def _main_pair(trial: Trial) -> tuple[str, str]:
    ordered = sorted(trial.labels["arms"], key=lambda letter: trial.labels["arms"][letter]["control"])
    return ordered[0], ordered[-1]


def _absent(trial: Trial, outcomes: list[str], source: str) -> list[Question]:
    pair = _main_pair(trial)
    return [
        Question(trial.id, *(trial.labels["arms"][letter]["name"] for letter in pair), one, pair, source=source)
        for one in outcomes
    ]


def labelled_questions(trial: Trial) -> list[Question]:
    """Return the data set's own questions on a paper, and its absent outcomes."""
    found = []
    for one in trial.labels.get("questions", []):
        cells = [(one[side]["row"], one[side]["column"]) for side in ("intervention", "comparator")]
        found += of_cells(trial, one["outcome"], one["table"], cells, "labels")
    return found + _absent(trial, trial.labels.get("absent", []), "labels")


@cache
def _written(name: str) -> dict[str, list[list[str]]]:
    found = defaultdict(list)
    for paper, *rest in written(name):
        found[paper].append(rest)
    return found


def other_names(trial: Trial) -> dict[str, list[str]]:
    """Return what was written for a paper: names by arm's letter, `absent` outcomes and `wrong` interventions."""
    return defaultdict(
        list, {key: [name.strip() for name in names.split("|")] for key, names in _written("arms-and-absent")[trial.id]}
    )


def _days(tags: dict) -> float | None:
    return next((time.days for time in times_in(re.sub(r"(?<=\d)mo$", " months", tags.get("time", "")))), None)


def _timeless(trial: Trial, question: Question) -> Iterator[Question]:
    """Yield a question without its time, if its cell is the outcome's last, and that is a week or more in."""
    table = next((number for number, at in trial.table_numbers.items() if at == question.cells[0][0]), None)
    if (
        table is None
        or not times_in(question.outcome)
        or not (days := _days(own := trial.tags(table, *question.cells[0][1:])))
    ):
        return
    rows = trial.labels["tables"][table]["rows"]
    others = (trial.tags(table, y, x) for y, row in enumerate(rows) for x in range(len(row)))
    times = {time for tags in others if tags and tags.get("arm") == own["arm"] and (time := _days(tags))}
    is_last = same_time(days, max(times)) and (days >= 7 or len(times) == 1)
    if is_last:
        yield replace(question, outcome=without_times(question.outcome), source="timeless")


def training_questions(trial: Trial) -> list[Question]:
    """Return the labelled questions and the written ones, some with other names for their arms."""
    found, names, rng = labelled_questions(trial), other_names(trial), random.Random(trial.id)
    for table, *cells, _, _, question, terse in _written("questions")[trial.id]:
        y, x, other_y, other_x = map(int, cells)
        for outcome in dict.fromkeys((question, terse)):
            found += of_cells(trial, outcome, int(table), [(y, x), (other_y, other_x)], "written")
    found += [made for one in found if one.cells and rng.random() < 0.6 for made in _timeless(trial, one)]
    found += _absent(trial, names["absent"] * any(one.cells for one in found), "written")

    tested = [one for one in found if one.expected][:1] * (rng.random() < 0.5)
    untested = [
        Question(trial.id, wrong, "placebo", one.outcome, source="wrong") for one in tested for wrong in names["wrong"]
    ]

    def renamed(one: Question) -> Question:
        given, against = (
            rng.choice([name, *names[letter]])
            for name, letter in zip((one.intervention, one.comparator), one.arms, strict=True)
        )
        return replace(one, intervention=given, comparator=against) if one.source != "labels" else one

    return [*map(renamed, found), *untested]


def abstract_questions(trial: Trial) -> list[Question]:
    """Return a question for each pair of figures in a paper's abstract, and the paper's absent outcomes."""
    figures, arms, found = defaultdict(dict), trial.labels["arms"], []
    letters = _main_pair(trial)
    for tags in trial.labels.get("sentence_figures", []):
        if not tags.get("baseline") and not tags.get("subgroup") and tags.get("outcome"):
            time = re.sub(r"(?<=\d)(w|mo|d|y|h)$", lambda x: f" {x[0]}".replace("mo", "months"), tags.get("time", ""))
            name = f"{'change in ' * bool(tags.get('change'))}{tags['outcome']}{f' at {time}' * bool(times_in(time))}"
            is_contrast = tags.get("role") in ("diff", "ratio") and tuple(tags.get("contrast", ())) == letters
            figures[name].setdefault(
                "contrast" if is_contrast else tags.get("arm") if "role" not in tags else None, tags
            )
    for name, own in figures.items():
        expected = None
        if all(letter in own for letter in letters):
            expected = of_figures(*(_arm(own[letter], arms[letter]["size"], None) for letter in letters))
        elif (
            "contrast" in own
            and (numbers := _numbers(own["contrast"]["text"]))
            and own["contrast"].get("statistic") != "ci"
        ):
            expected = Expected("reported", numbers[0])
        if expected:
            found.append(
                Question(
                    trial.id, *(arms[letter]["name"] for letter in letters), name, letters, expected, source="abstract"
                )
            )
    return found + _absent(
        trial, [*trial.labels.get("absent", []), *other_names(trial)["absent"][:1]] * bool(found), "abstract"
    )


def arm_questions(
    trial: Trial, worded: list[Question], strangers: list[str]
) -> Iterator[tuple[EffectQuestion, set[tuple[str, str]]]]:
    """Yield questions that name a paper's arms in several ways, or things that it did not test, with the right pairs."""
    arms, names, rng = trial.labels["arms"], other_names(trial), random.Random(trial.id)
    controls = [letter for letter, arm in arms.items() if arm["control"]]
    treated = [letter for letter in arms if letter not in controls]

    def named(letter: str) -> list[str]:
        return [arms[letter]["name"], *names[letter], *arms[letter]["aliases"][:1]]

    for one in {(one.asked.intervention, one.asked.comparator): one for one in worded if one.arms}.values():
        # With no comparator named, any control will do.
        seconds = [one.arms[1]] if one.asked.comparator else [one.arms[1], *controls]
        yield replace(one.asked, outcome=""), {(one.arms[0], second) for second in seconds}
    for letter in treated[: 1 if worded else 3]:
        for name in named(letter):
            other = rng.choice(controls * 3 + [one for one in arms if one != letter])
            against = rng.choice(named(other))
            yield EffectQuestion(name, "", against), {(letter, other)}
            yield rng.choice(
                [
                    (EffectQuestion(against, "", name), {(other, letter)}),
                    *[(EffectQuestion(name, ""), {(letter, one) for one in controls})] * 2,
                ]
            )
    if len(treated) > 1 and controls:
        shared = frozenset.intersection(*(arm_terms(arms[letter]["name"]) for letter in treated)) - arm_terms(
            arms[controls[0]]["name"]
        )
        if words := [word for word in arms[treated[0]]["name"].split() if len(word) > 5 and arm_terms(word) & shared]:
            yield EffectQuestion(" ".join(words), ""), {(letter, one) for letter in treated for one in controls}
    for name in (*names["wrong"], *(named(one)[0] for one in controls[:1]), rng.choice(strangers)):
        yield EffectQuestion(name, ""), set()
    for name in names["wrong"][:1] * bool(controls and treated):
        yield rng.choice(
            [
                (EffectQuestion(name, "", named(controls[0])[0]), set()),
                (EffectQuestion(named(treated[0])[0], "", name), set()),
            ]
        )
