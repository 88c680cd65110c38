"""The examples that the labellers of tables, arms and sentences are fitted on."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import combinations

from edgeproof.core.domain.result import Arm
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.figures import plain
from edgeproof.core.trials.sentences.labelling import Figures, Printed
from edgeproof.core.trials.tables.features import spreads_named
from edgeproof.core.trials.tables.layout import words_in
from edgeproof.core.trials.times import same_time, times_in
from training.answered import AnsweredTrial
from training.trees import Folds
from training.trials import Trial

Labels = Iterator[tuple[str, dict, str | bool]]
"""A classifier's name, the features and the label."""
CELLS_OF_A_TABLE = 36
STATISTICS = {
    "n": "count",
    "n_pct": "count",
    "n_of_N": "count",
    "pct": "share",
    "pct_n": "share",
    "mean_unk": "mean_sd",
}
STATISTICS |= {"median_iqr": "median", "median_range": "median", "iqr": "other"}


def statistic_of(tags: dict) -> str | None:
    return STATISTICS.get(tags.get("statistic"), tags.get("statistic"))


def role_of(tags: dict) -> str:
    if tags.get("role") or tags.get("all_arms"):
        return tags.get("role", "all_arms")
    return "skip" if "arm" not in tags else "size" if tags.get("statistic") == "size" else "arm"


def stage_of(tags: dict) -> str:
    if tags.get("characteristic") or tags.get("kind") == "baseline":
        return "baseline"
    return "change" if tags.get("change") else "baseline" if tags.get("baseline") else "final"


def _of_cell(tags: dict) -> dict[str, str]:
    if tags.get("partial"):
        return {"statistic": statistic_of(tags)}
    found = {"role": (role := role_of(tags))}
    if role in ("arm", "diff", "ratio", "p"):
        found["stage"] = stage_of(tags)
    if role in ("arm", "diff", "ratio") and statistic_of(tags) not in (None, "size"):
        found["statistic"] = statistic_of(tags)
    if role in ("arm", "diff", "ratio") and found["stage"] != "baseline":
        where = tags.get("outcome_in", f"r{tags['row']}")
        found["named_in"] = {"col": "column", "cap": "caption", f"r{tags['row']}": "row"}.get(where, "above")
        found["subgroup"] = "yes" if tags.get("subgroup") else "no"
    return found


def _arm_words(text: str, arms: list[dict]) -> set[int]:
    """Return the offsets in a label that name every one of some arms."""
    found = []
    for arm in arms:
        names = sorted((arm["name"], *arm["aliases"]), key=len, reverse=True)
        exact = (
            re.search(r"(?i)(?<!\w)" + r"\s*".join(map(re.escape, name.split())) + r"(?!\w)", text) for name in names
        )
        known = frozenset().union(*map(arm_terms, names))
        spans = [match.span() for match in exact if match][:1] or [
            word.span()
            for word in re.finditer(r"[^\W_]+", re.sub(r"(?i)\(?\bn ?=.*", "", text))
            if arm_terms(word[0]) & known
        ]
        found.append({at for span in spans for at in range(*span)})
    return set.intersection(*found)


def of_tables(trial: Trial) -> Labels:
    rng, arms = random.Random(trial.id), trial.labels.get("arms", {})
    for at, tags in trial.tagged_places():
        cells = [(features, own) for features, own in zip(trial.tables.cell_features(at), tags, strict=True) if own]
        for features, own in rng.sample(cells, min(len(cells), CELLS_OF_A_TABLE)):
            yield from ((f"cell-{head}", features, label) for head, label in _of_cell(own).items())
        under = defaultdict(set)
        for place, own in zip(trial.tables.places[at], tags, strict=True):
            if own and role_of(own) in ("arm", "size", "all_arms", "p", "p_within"):
                for by_row, path in ((False, place.headers), (True, (*place.headings, *place.labels))):
                    for cell in path:
                        under[cell] |= (
                            {own["arm"]} & arms.keys()
                            if role_of(own) in ("arm", "size") and own["by_row"] == by_row
                            else set()
                        )
        everyone = set().union(*under.values())
        for word, features in trial.tables.word_features(at):
            if word.cell in under:
                own = under[word.cell] if len(under[word.cell]) < max(len(everyone), 2) else ()
                names = bool(own) and word.start in _arm_words(word.cell.text, [arms[letter] for letter in own])
                if own or not features.get("in:label") or rng.random() < 0.25:
                    yield "arm-word", features, names


def _in_abstract(trial: Trial, sentence: Figures) -> dict[Printed, dict] | None:
    """Return the labels of a sentence's figures, or None if it is not one of the labelled abstract's."""
    letters, found = re.sub(r"\W", "", sentence.text), {}
    own = [
        at
        for at, text in enumerate(trial.labels.get("abstract", ()))
        if len(bare := re.sub(r"\W", "", text)) > 25 and (bare[-25:] in letters or letters[-25:] in bare)
    ]
    for tags in (tags for tags in trial.labels.get("sentence_figures", []) if tags["sentence"] in own):
        spans = [
            match.span()
            for match in re.finditer(rf"(?<![\d.]){re.escape(plain(tags['text']))}(?!\.?\d)", sentence.text)
        ]
        fitting = (
            one
            for start, end in spans
            for one in sentence.printed
            if one not in found and one.start < end and start <= one.start + 1
        )
        if one := next(fitting, None):
            found[one] = tags
    return found if own and sentence.sentence.opening else None


def _in_tables(trial: Trial) -> dict[tuple, dict]:
    """Return the tags of the tables' figures that are distinct enough to be known in a sentence."""
    found = defaultdict(list)
    for at, tags in trial.tagged_places():
        for place, own in zip(trial.tables.places[at], tags, strict=True):
            if own and place.figure and role_of(own) in ("arm", "diff", "ratio") and not own.get("subgroup"):
                outcome = spell_out(words_in((*place.headings[-1:], *place.labels)), trial.document)
                found[_key(place.figure)].append(own | {"outcome": outcome})
                if statistic_of(own) == "count" and (share := place.figure.percent or place.figure.bracket):
                    found[share.value, None].append(own | {"outcome": outcome, "statistic": "pct"})
    return {
        key: tags[0]
        for key, tags in found.items()
        if len(tags) == 1 and (key[1] is not None or (key[0] % 1 and abs(key[0]) > 2))
    }


def _key(figure) -> tuple:
    second = figure.spread or figure.percent or figure.bracket or (figure.bounds and figure.bounds[0])
    return figure.value.value, second.value if second else None


def of_sentences(trial: Trial) -> Labels:
    """The abstract's figures have labels. Those of the results take the labels of the same figures in a table."""
    gold = trial.labels["arms"]
    arms = [
        Arm(arm["name"], (arm["name"], *arm["aliases"]), arm["size"], arm["control"], 0, 0, id=letter)
        for letter, arm in gold.items()
    ]
    unsized = [Arm(arm.name, arm.names, None, arm.control, 0, 0, id=arm.id) for arm in arms]
    spreads, in_tables = spreads_named(trial.document.text), _in_tables(trial)
    for tagged in trial.sentences:
        sentence = Figures(trial.document, tagged, arms, spreads)
        labels = _in_abstract(trial, sentence)
        figures = [one.figure for one in sentence.printed]
        answering = trial.sentence_tags(figures) if isinstance(trial, AnsweredTrial) else [None] * len(figures)
        answers = {one: tags for one, tags in zip(sentence.printed, answering, strict=True) if tags}
        yield from _of_partners(sentence, answers or labels or {})
        for one in sentence.printed:
            tags = answers.get(one) or (labels or {}).get(one)
            tags = tags or (one.figure and tagged.reports and in_tables.get(_key(one.figure)))
            is_size = [
                bool(one.figure) and one.figure.value.value == arm.size and not one.figure.is_percent for arm in arms
            ]
            if not tags and any(is_size) and tagged.may_count_arms:
                yield "figure-role", sentence.features(one), "size"
                plain_arms = Figures(trial.document, tagged, unsized, spreads)
                yield from (
                    ("size-arm", row, own) for row, own in zip(plain_arms.arm_features(one), is_size, strict=True)
                )
            elif tags:
                yield from _of_figure(trial, sentence, one, tags)
            elif labels is not None or not tagged.reports:
                yield "figure-role", sentence.features(one), "skip"


def _of_partners(sentence: Figures, labels: dict[Printed, dict]) -> Labels:
    """Where only an answer's figures have labels, a third arm's figure could be their partner too."""
    keys = ("outcome", "time", "baseline", "change", "subgroup", "statistic")
    of_arms = {one: tags for one, tags in labels.items() if role_of(tags) == "arm"}
    for first, second in combinations((one for one in sentence.printed if one.figure), 2):
        a, b = of_arms.get(first), of_arms.get(second)
        if a and b:
            are_partners = a["arm"] != b["arm"] and all(a.get(key) == b.get(key) for key in keys)
            yield "figure-partner", sentence.partner_features(first, second), are_partners
        elif (known := a or b) and (len(sentence.arms) == 2 or not known.get("partial")):
            yield "figure-partner", sentence.partner_features(first, second), False


def _of_figure(trial: Trial, sentence: Figures, one: Printed, tags: dict) -> Labels:
    features, role = sentence.features(one), role_of(tags)
    yield "figure-role", features, "skip" if role == "all_arms" else role
    if role in ("arm", "diff", "ratio") and not tags.get("partial"):
        yield "figure-stage", features, stage_of(tags)
    if role == "arm" and one.figure:
        yield (
            "figure-statistic",
            features,
            statistic_of(tags) if statistic_of(tags) not in (None, "ci", "sd", "se") else "other",
        )
        yield from (
            ("figure-arm", row, arm.id == tags["arm"])
            for row, arm in zip(sentence.arm_features(one), sentence.arms, strict=True)
        )
    wanted = set(plain_terms(spell_out(tags.get("outcome", ""), trial.document)))
    shared = [len(wanted & (own := set(plain_terms(name)))) / len(wanted | own) for name, _, _ in sentence.outcomes]
    if shared and ("sentence" in tags or max(shared) > 0.3):
        rows = sentence.choice_features(one, [outcome[1:] for outcome in sentence.outcomes])
        yield from (("figure-outcome", row, own == max(shared) > 0.1) for row, own in zip(rows, shared, strict=True))
    if tags.get("partial"):
        return
    days = [time.days for time in times_in(re.sub(r"(?<=\d)mo$", " months", tags.get("time", "")))]
    for row, time in zip(
        sentence.choice_features(one, [(t.start, t.end) for t in sentence.times]), sentence.times, strict=True
    ):
        yield "figure-time", row, bool(days) and same_time(days[0], time.days)


def fit(folds: Folds, labels: dict[str, Labels], **settings: dict) -> None:
    """Fit each classifier that some papers' labels are for."""
    examples = defaultdict(list)
    for paper, found in labels.items():
        for name, features, label in found:
            examples[name].append((paper, features, label))
    for name, own in examples.items():
        folds.fit(name, own, **settings.get(name.replace("-", "_"), {}))


def by_paper(labels_of: Callable[[Trial], Labels], trials: list[Trial]) -> dict[str, Labels]:
    """A paper may have been labelled in two ways."""
    found = defaultdict(list)
    for trial in trials:
        found[trial.id] += labels_of(trial)
    return found


def fit_tables(folds: Folds, trials: list[Trial]) -> None:
    wide = {"rounds": 90, "learning_rate": 0.15, "feature_fraction": 0.3, "min_data_in_leaf": 30}
    settings = dict.fromkeys(("cell_role", "cell_statistic", "cell_stage", "cell_named_in", "cell_subgroup"), wide)
    fit(folds, by_paper(of_tables, trials), arm_word={"rounds": 300, "num_leaves": 31}, **settings)


def fit_sentences(folds: Folds, trials: list[Trial]) -> None:
    small = {"rounds": 150, "num_leaves": 10, "min_data_in_leaf": 8}
    labels = by_paper(of_sentences, [one for one in trials if one.labels.get("arms")])
    settings = dict.fromkeys(("figure_role", "figure_statistic", "figure_stage", "figure_time", "size_arm"), small)
    fit(folds, labels, figure_partner={"rounds": 250}, figure_arm={"rounds": 250}, **settings)
