"""What each figure of a table is, as the trained labellers have it."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean

from edgeproof.core.domain.result import Arm
from edgeproof.core.domain.table import Cell
from edgeproof.core.trials.arms.mentions import arm_terms, arms_in
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.tables.features import LabelWord, Tables
from edgeproof.core.trials.tables.labels import outcome_in, without_statistics
from edgeproof.core.trials.tables.layout import Place, names_a_thing

Probabilities = Mapping[str, float]
HEADS = ("role", "statistic", "stage", "subgroup", "named_in")
NAMES_AN_ARM = 0.4
"""The probability from which a word is part of an arm's name. Arms are judged again once their names are gathered."""
DOSE = re.compile(r"\d[\d.,]*\s?(?:(?:[mµμ]?g|mcg|IU|m[lL]|kcal)\b(?:/\w+)*|%(?! ?CI))")
KNOWN_NAME = 0.7
"""Stands for the probability that a label names an arm, if it has a name that the arm has elsewhere."""
CROSSED = 0.5
"""The same, at most, in a table whose headers give one column to two arms."""


@dataclass(frozen=True, eq=False)
class Labelled:
    """A figure with the probabilities of its labels."""

    place: Place
    role: Probabilities
    """`arm`, `size`, `all_arms`, `p`, `p_within`, `diff`, `ratio` or `skip`."""
    statistic: Probabilities
    stage: Probabilities
    subgroup: Probabilities
    named_in: Probabilities
    """Where its outcome is named: in its `row`, `above` it, in its `column` or in the `caption`."""
    arm: str
    """The words that name its arm, if any do."""
    arm_probability: float
    arm_in_row: bool
    arm_cell: Cell | None
    rest: Mapping[Cell, str]
    """The text of each label that names an arm, without that name."""

    @property
    def arm_path(self) -> tuple[Cell, ...]:
        """The labels on the side of the table that names its arm."""
        return (*self.place.headings, *self.place.labels) if self.arm_in_row else self.place.headers

    def text_of(self, cells: Sequence[Cell]) -> list[str]:
        """Return the text of some labels, without any arm's name."""
        return [text for cell in cells if (text := " ".join(self.rest.get(cell, cell.text).split()))]


def _given_an_arm(role: Probabilities) -> Probabilities:
    """Return the roles of a figure that is known to stand under an arm's name."""
    kept = {name: probability for name, probability in role.items() if name not in ("skip", "all_arms")}
    return {name: probability / sum(kept.values()) for name, probability in kept.items()}


def with_known_arms(cells: Sequence[Labelled], arms: Sequence[Arm]) -> list[Labelled]:
    """Give the figures that have no arm the one that their labels name, now that the paper's arms are known."""
    known = {arm_terms(name): arm for arm in arms for name in arm.names}
    probabilities = {terms: arm.probability for terms, arm in known.items()}
    probabilities |= {
        arm_terms(name): min(probability, arm.probability)
        for arm in arms
        for name, probability in arm.name_probabilities
    }
    sure, found = [cell for cell in cells if arm_terms(cell.arm) in known], []
    rest = {label: cell.rest[label] for cell in sure for label in cell.arm_path if label in cell.rest}
    in_rows, printed = {cell.arm_in_row for cell in sure}, {cell.arm for cell in sure}

    @cache
    def named(label: Cell) -> Arm | None:
        said, whole = arms_in(arms, label.text), known.get(arm_terms(without_statistics(label.text)))
        if not whole and len({one.owner for one in said}) != 1:
            return None
        left = "" if whole else f"{label.text[: said[0].start]} {label.text[said[-1].end :]}"
        if any(
            DOSE.search(left) and DOSE.search(name) for one in said for name in arms[one.owner].names if name in printed
        ):
            return None  # It is another dose than that of the arm's own column.
        rest[label] = left
        return whole or arms[said[0].owner]

    for cell in cells:
        place = cell.place
        labels = [(False, one) for one in place.headers[::-1]] + [
            (True, one) for one in (*place.labels, *place.headings[::-1])
        ]
        for in_row, label in labels if arm_terms(cell.arm) not in known else ():
            if in_rows <= {in_row} and (arm := named(label)):
                cell = replace(
                    cell,
                    role=_given_an_arm(cell.role),
                    arm=arm.name,
                    arm_probability=KNOWN_NAME,
                    arm_in_row=in_row,
                    arm_cell=label,
                )
                break
        found.append(cell)
    # Where figures stand under two arms' names, the table crosses two things, and one of them is not the arms.
    over = {(known[arm_terms(cell.arm)].id, label) for cell in sure for label in cell.place.headers}
    is_crossed = any((other := known.get(arm_terms(label.text))) and other.id != arm for arm, label in over)
    most = CROSSED if is_crossed else 1
    return [
        replace(
            one, rest=rest, arm_probability=min(one.arm_probability, probabilities.get(arm_terms(one.arm), 1), most)
        )
        for one in found
    ]


def likeliest(probabilities: Probabilities) -> str:
    return max(probabilities, key=probabilities.__getitem__)


def _whole_names(naming: Mapping[Cell, Sequence[tuple[LabelWord, float]]]) -> dict[Cell, tuple[int, int]]:
    """Return the span of the arm's name in each label. It takes in the words beside it that no other arm's has."""
    spans = {cell: (found[0][0].start, found[-1][0].end) for cell, found in naming.items()}
    named = {cell: cell.text[slice(*span)].lower() for cell, span in spans.items()}
    for cell, (start, end) in spans.items():
        others = {
            word.lower() for other in spans if named[other] != named[cell] for word in re.findall(r"\w+", other.text)
        }

        def belongs(word: re.Match[str] | None, others: set[str] = others) -> bool:
            return bool(word and others and word[1].lower() not in others and names_a_thing(outcome_in(word[1])))

        while belongs(word := re.match(r"[ \-‐+/]{1,3}([^\W\d]\w*)", cell.text[end:])) and word:
            end += word.end()
        for dose in DOSE.finditer(cell.text):
            tells_apart = any(named[other] == named[cell] and dose[0] not in other.text for other in spans)
            if dose.start() < end + 3 * tells_apart and start < dose.end() + 3 * tells_apart:
                start, end = min(start, dose.start()), max(end, dose.end())
        while belongs(word := re.search(r"\b([^\W\d]\w*)[ \-‐+/]{1,3}$", cell.text[:start])) and word:
            start = word.start()
        is_open = cell.text[start:end].count("(") > cell.text[start:end].count(")") and cell.text[end : end + 1] == ")"
        spans[cell] = start, end + is_open
    return spans


def labelled(tables: Tables, at: int, models: Models) -> list[Labelled]:
    """Label the figures of one table."""
    words = list(tables.word_features(at))
    naming: dict[Cell, list[tuple[LabelWord, float]]] = defaultdict(list)
    for (word, _), probability in zip(words, models("arm-word").probability([row for _, row in words]), strict=True):
        if probability > NAMES_AN_ARM:
            naming[word.cell].append((word, probability))
    names, rest = {}, {}
    for cell, (start, end) in _whole_names(naming).items():
        if any(map(str.isalnum, name := " ".join(cell.text[start:end].split()))):
            names[cell], rest[cell] = name, f"{cell.text[:start]} {cell.text[end:]}"

    def sureness(cells: Sequence[Cell]) -> float:
        return max(
            (fmean(probability for _, probability in naming[cell]) for cell in cells if cell in names), default=0.0
        )

    features = tables.cell_features(at)
    heads = zip(*(models(f"cell-{head}").probabilities(features) for head in HEADS), strict=True)
    result = []
    for place, (role, statistic, stage, subgroup, named_in) in zip(tables.places[at], heads, strict=True):
        beside = place.labels if sureness(place.labels) else place.headings
        in_row = sureness(beside) > sureness(place.headers)
        path = [cell for cell in (beside if in_row else place.headers) if cell in names]
        arm = " ".join(dict.fromkeys(names[cell] for cell in path)).strip(" (,")
        where = arm, sureness(path), in_row, path[-1] if path else None
        result.append(
            Labelled(place, _given_an_arm(role) if arm else role, statistic, stage, subgroup, named_in, *where, rest)
        )
    return _with_columns_stage(_with_second_arm(result, rest))


def _with_columns_stage(cells: list[Labelled]) -> list[Labelled]:
    """Move each figure's stage halfway to its column's, where its row names only an outcome and so cannot tell."""
    columns = defaultdict(list)
    for cell in (one for one in cells if likeliest(one.role) == "arm" and not one.arm_in_row):
        labels = [without_statistics(one.text) for one in cell.place.labels]
        if labels and all(names_a_thing(label) and outcome_in(label) == label for label in labels):
            columns[cell.place.headers, cell.place.headings].append(cell)
    moved: dict[Labelled, Probabilities] = {}
    for column in columns.values():
        usual = {name: fmean(one.stage[name] for one in column) for name in column[0].stage}
        moved |= {one: {name: (one.stage[name] + usual[name]) / 2 for name in usual} for one in column}
    return [replace(cell, stage=moved.get(cell, cell.stage)) for cell in cells]


def _with_second_arm(cells: list[Labelled], rest: dict[Cell, str]) -> list[Labelled]:
    """Where only one column is known for an arm's, take the one other header over such figures for another."""
    named = [cell for cell in cells if cell.arm and likeliest(cell.role) == "arm"]
    if len({cell.arm for cell in named}) != 1 or named[0].arm_in_row or not (header := named[0].arm_cell):
        return cells
    unnamed = (cell for cell in cells if not cell.arm and likeliest(_given_an_arm(cell.role)) == "arm")
    beside = {cell: one for cell in unnamed for one in cell.place.headers if one.row == header.row}
    if len(names := {without_statistics(one.text) for one in beside.values()}) != 1 or not (name := names.pop()):
        return cells
    rest |= dict.fromkeys(beside.values(), "")
    return [
        replace(cell, role=_given_an_arm(cell.role), arm=name, arm_probability=KNOWN_NAME, arm_cell=beside[cell])
        if cell in beside
        else cell
        for cell in cells
    ]
