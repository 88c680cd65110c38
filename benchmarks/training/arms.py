"""The examples that the models of a trial's arms are fitted on: which names are whose, and which to call an arm by."""

import math
import random
from collections import Counter, defaultdict
from functools import cache
from typing import NamedTuple

from edgeproof.core.trials.arms.candidates import Candidate
from edgeproof.core.trials.arms.grouping import Grouping
from edgeproof.core.trials.arms.mentions import arm_terms, says_what_was_given
from edgeproof.core.trials.arms.names import Group, Names
from edgeproof.core.trials.arms.naming import naming_features
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.tables.labelling import labelled
from edgeproof.core.trials.transcription import names_of
from training.labellers import Labels, by_paper, fit, role_of
from training.made_up import MADE_UP
from training.trees import Folds
from training.trials import Trial, written

Letters = dict[Candidate, str | None]
"""The labelled arm that each name is of."""
Terms = frozenset[str]
_SAME_FIGURES = ("near figures", "figures in order")


class Called(NamedTuple):
    """The names that mean an arm and no other, and those that can stand for it in a claim, the best first."""

    own: set[Terms]
    good: list[Terms]


def arm_named(name: str, arms: dict[str, dict]) -> str | None:
    """Return the letter of the one labelled arm that has this name, or whose name alone has all its words."""
    terms = arm_terms(name)
    known = {letter: [arm_terms(one) for one in (arm["name"], *arm["aliases"])] for letter, arm in arms.items()}
    for fits in (
        terms.__eq__,
        terms.__le__,
        lambda other: len(terms) > len(other) > 0 and other <= terms and max(map(len, other)) > 2,
    ):
        if fitting := [letter for letter, names in known.items() if any(map(fits, names))]:
            return fitting[0] if len(fitting) == 1 else None
    return None


@cache
def _written() -> dict[str, list[tuple[str, list[str], list[str]]]]:
    found = defaultdict(list)
    for paper, name, *lists in written("arm-names"):
        found[paper].append((name, *([one for one in names.split(" | ") if one] for names in lists)))
    return found


def called(trial: Trial) -> dict[str, Called]:
    """Return what was written down for each arm. A paper that was labelled twice has its arms matched by name."""
    arms, found = trial.labels["arms"], {}
    for name, own, good in _written()[trial.id]:
        votes = Counter(filter(None, (arm_named(one, arms) for one in own)))
        if letter := next((at for at in arms if arms[at]["name"] == name), None) or max(
            votes, key=votes.get, default=None
        ):
            found[letter] = Called(set(map(arm_terms, own)), list(map(arm_terms, good)))
    return found if len(found) == len(arms) else {}


def letter_of(name: str, arms: dict[str, dict], known: dict[str, Called]) -> str | None:
    if not known:
        return arm_named(name, arms)
    fitting = [letter for letter in known if arm_terms(name) in known[letter].own]
    fitting = fitting or [
        at for at, arm in arms.items() if arm_terms(name) in map(arm_terms, (arm["name"], *arm["aliases"]))
    ]
    return fitting[0] if len(fitting) == 1 else None


def arm_names(trial: Trial, models: Models) -> tuple[Names, Letters]:
    """Return a paper's candidate names, with the letter of the arm that each names."""
    cells = [labelled(trial.tables, at, models) for at in range(len(trial.tables.tables))]
    names, votes = names_of(trial.tables, cells, trial.sentences, models), defaultdict(Counter)
    for at, tags in trial.tagged_places():
        for cell, own in zip(cells[at], tags, strict=True):
            if own and role_of(own) == "arm":
                votes[arm_terms(cell.arm)][own["arm"]] += 1
    arms, known, letters = trial.labels["arms"], called(trial), {}
    for one in names.found:
        letter, count = (votes[arm_terms(one.name)].most_common(1) or [(None, 0)])[0]
        voted = letter if count > 0.7 * votes[arm_terms(one.name)].total() and letter in arms else None
        letters[one] = voted or letter_of(one.name, arms, known) or letter_of(names.spelt[one], arms, known)
    return names, letters


def _good_names(trial: Trial, letter: str) -> list[Terms] | None:
    """Return None if they are not known."""
    if trial.id.startswith(MADE_UP):
        name = trial.labels["arms"][letter]["name"]
        return [arm_terms(name)] * says_what_was_given(name)
    return known[letter].good if (known := called(trial)) else None


def of_treatments(trial: Trial, names: Names) -> Labels:
    good = [_good_names(trial, letter) for letter in trial.labels["arms"]]
    for one in names.found if None not in good and not trial.id.startswith(MADE_UP) else ():
        yield "treatment", names.meaning_features(one), any(arm_terms(one.name) in own for own in good)


def of_pairs(names: Names, letters: Letters) -> Labels:
    for (first, second), features in names.pair_features().items():
        if letters[first] or letters[second]:
            yield "same-arm", features, letters[first] == letters[second]


def _letter_of(group: Group, letters: Letters) -> str | None:
    votes = Counter(letters[one] for one in group for _ in range(1 + 3 * len(one.tables)) if letters[one])
    return letters[group[0]] or max(votes, key=votes.get, default=None)


def of_groups(trial: Trial, grouping: Grouping, letters: Letters) -> Labels:
    """Of an arm's several groups, the arm is one in its tables and with a labelled name, the most used of those."""
    arms, best = trial.labels["arms"], {}
    known = {arm_terms(name) for arm in arms.values() for name in (arm["name"], *arm["aliases"])}

    def precedence(at: int) -> float:
        row, is_named = grouping.features[at], any(arm_terms(one.name) in known for one in grouping.groups[at])
        return (3 * row["tables"] + 3 * bool(row["tables"]) + math.log1p(row["mentions"] + row["weight"])) * (
            1 + is_named
        )

    for at in sorted(range(len(grouping.groups)), key=precedence, reverse=True):
        best.setdefault(_letter_of(grouping.groups[at], letters), at)
    order = [at for letter, at in best.items() if letter]
    # An abstract's arm that has none of the labelled names may still be among the groups.
    is_whole, shuffled = trial.has_body or len(order) == len(arms), random.Random(trial.id).sample(order, len(order))
    steps = {frozenset(one[:count]) for one in (order, shuffled) for count in range(len(order) + 1)}
    for chosen in sorted(map(sorted, steps)) if is_whole else ():
        for at in (at for at in range(len(grouping.groups)) if at not in chosen):
            yield "next-arm", grouping.next_features(at, chosen), at in order


def of_owners(trial: Trial, grouping: Grouping, letters: Letters) -> Labels:
    arms = grouping.chosen()
    own = [_letter_of(arm, letters) for arm in arms]
    for name in grouping.names.found if any(own) else ():
        if all(name is not arm[0] for arm in arms):
            rows = zip(grouping.owner_features(name, arms), own, strict=True)
            yield from (("arm-of", row, letters[name] == letter) for row, letter in rows if letter)


def of_controls(trial: Trial, grouping: Grouping, letters: Letters) -> Labels:
    arms = list(map(list, grouping.assigned()))
    for arm, row in zip(arms, grouping.group_features(arms), strict=True):
        if letter := _letter_of(arm, letters):
            yield "arm-kind", row, bool(trial.labels["arms"][letter]["control"])


def of_naming(trial: Trial, grouping: Grouping, letters: Letters) -> Labels:
    """An arm's best name counts twice, so that it comes before those that are only good."""
    arms = grouping.assigned()
    for at, (arm, lean) in enumerate(zip(arms, grouping.control_leans(arms), strict=True)):
        letter = _letter_of(list(arm), letters)
        if (good := _good_names(trial, letter) if letter else [] if called(trial) else None) is not None:
            for one, row in naming_features(grouping.names, arms, at, lean).items():
                terms = arm_terms(one.name)
                yield from [("arm-name", row, terms in good)] * (1 + (terms in good[:1]))


def fit_arms(folds: Folds, trials: list[Trial]) -> None:
    forms = [form for one in trials if one.labels.get("arms") for form in one.forms]
    named = {form: arm_names(form, folds.unseen(form.id)) for form in forms}
    each_once = list({one.id: one for one in trials if one in named}.values())
    meanings = by_paper(lambda one: of_treatments(one, named[one][0]), each_once)
    fit(folds, meanings, treatment={"rounds": 300, "num_leaves": 8, "feature_fraction": 0.1, "max_bin": 15})
    fit(folds, by_paper(lambda form: of_pairs(*named[form]), forms), same_arm={"rounds": 300, "rising": _SAME_FIGURES})
    groupings = {form: Grouping(names) for form, (names, _) in named.items()}
    settings = {
        "next_arm": {"rounds": 250},
        "arm_of": {"rounds": 250, "rising": _SAME_FIGURES},
        "arm_kind": {"rounds": 100, "num_leaves": 8},
    }
    for labels_of in (of_groups, of_owners, of_controls, of_naming):
        labels = by_paper(lambda form, of=labels_of: of(form, groupings[form], named[form][1]), forms)
        fit(folds, labels, arm_name={"rounds": 250, "learning_rate": 0.07}, **settings)
