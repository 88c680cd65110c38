"""Joining the names of one arm, and deciding which groups of names are a trial's arms and its controls."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from statistics import fmean
from string import ascii_uppercase

from scipy.optimize import linear_sum_assignment

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.arms.candidates import Candidate
from edgeproof.core.trials.arms.mentions import (
    Mention,
    arm_terms,
    is_generic,
    mentions,
    name_features,
    says_what_was_given,
)
from edgeproof.core.trials.likeness import abbreviates, by_meaning, encoded, share
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.sentences.tagged import Tagged
from edgeproof.core.trials.tables.features import bag

Group = list[Candidate]
Pair = tuple[Candidate, Candidate]
MOST_NAMES = 60
"""Pairs grow as the square, and a longer list comes from tables that list something else."""
SAME_ARM, IS_AN_ARM, IS_A_TABLES_ARM, BESIDE_TABLES, SECOND_ARM = 0.4, 0.5, 0.25, 0.85, 0.12
"""Probabilities. A table's name is kept more readily, since its figures are lost with it."""
CALLED_CONTROL = 0.2
"""An arm with a word for control in its name is one from this probability. "Drug plus placebo" may not be."""
DEFINED = 0.9
ALIGNED = 0.1
"""The least probability for joining two names when the count of arms says that they must be one."""
NEAR = 70
"""Characters within which one name may define another."""
_DEFINES = re.compile(r" ?\((?:the )?(?:[Gg]roup )?|(?: group)?(?: \([^()]*\))? (?:received|w\w+ given|underwent) ")
_CONTRASTS = re.compile(r"\b(?:or|vs|versus|than|and|compared|while)\b|;")


class Names:
    """A paper's candidate names, with where its sentences and the notes of its tables mention them."""

    def __init__(self, document: Document, found: Sequence[Candidate], sentences: Sequence[Tagged], notes: str) -> None:
        self.document, self.found = document, list(found[:MOST_NAMES])
        self.texts = [one.text for one in sentences if one.opening or one.allocates]
        self.texts += dict.fromkeys(re.split(r"(?<=[a-z)])[.;] |\n", notes))
        self.spelt = {one: spell_out(one.name, document) for one in self.found}
        spellings = [[*one.spellings] for one in self.found]
        self.mentions: list[list[Mention]] = [mentions(spellings, text) for text in self.texts]
        self.counts = Counter(self.found[one.owner] for line in self.mentions for one in line)
        self.title = arm_terms(spell_out(document.headline, document))

    @cached_property
    def _between(self) -> Mapping[frozenset[Candidate], list[str]]:
        """The words between two names, wherever one follows the other."""
        gaps = defaultdict(list)
        for text, line in zip(self.texts, self.mentions, strict=True):
            for first, second in pairwise(line):
                if second.start - first.end < NEAR:
                    gaps[frozenset(self.found[one.owner] for one in (first, second))].append(
                        text[first.end : second.start]
                    )
        return gaps

    def _own_features(self, prefix: str, one: Candidate) -> Features:
        return name_features(prefix, one.name) | {
            f"{prefix} tables": len(one.tables),
            f"{prefix} place": fmean(one.tables.values()) if one.tables else -1,
            f"{prefix} weight": one.weight,
            f"{prefix} rank": sum(other.weight - other.control > one.weight - one.control for other in self.found),
            f"{prefix} taken for control": one.control / one.weight if one.weight else -1,
            f"{prefix} in title": share(arm_terms(self.spelt[one]), self.title),
            f"{prefix} as group": one.as_group,
            f"{prefix} allocated": one.allocated,
        }

    def pair_features(self) -> dict[Pair, Features]:
        """Return what may show that two names are one arm's. Two of one table never are."""
        vectors, found = encoded(self.spelt.values()), {}
        terms = {one: arm_terms(one.name) | arm_terms(self.spelt[one]) for one in self.found}
        own = {prefix: {one: self._own_features(prefix, one) for one in self.found} for prefix in ("first", "second")}
        for pair in combinations(self.found, 2):
            first, second = sorted(pair, key=lambda one: (says_what_was_given(one.name), len(terms[one])))
            if first.tables.keys() & second.tables.keys():
                continue
            gaps, a, b = self._between.get(frozenset(pair), []), terms[first], terms[second]
            found[first, second] = {
                **own["first"][first],
                **own["second"][second],
                **by_meaning("names", vectors[self.spelt[first]], vectors[self.spelt[second]]),
                **{name: value for gap in gaps for name, value in bag("gap", gap).items()},
                **bag("extra", " ".join(b - a)),
                "gaps": len(gaps),
                "defined": not says_what_was_given(first.name)
                and any(map(_DEFINES.fullmatch, gaps))
                and not any(map(_CONTRASTS.search, gaps[:1])),
                "called control": any(map(_DEFINES.fullmatch, gaps))
                and names_a_control(first.name) != names_a_control(second.name),
                "shortest gap": min(map(len, gaps), default=NEAR),
                "bracketed": sum(bool(re.fullmatch(r"[^(),;]{0,25}\( ?(?:\w+ ){0,2}", gap)) for gap in gaps),
                "set against": sum(bool(_CONTRASTS.search(gap)) for gap in gaps),
                "first held": share(a, b),
                "second held": share(b, a),
                "spelt alike": share(arm_terms(self.spelt[first]), b) + share(arm_terms(self.spelt[second]), a),
                "numbers differ": bool(_digits(a) and _digits(b) and _digits(a) != _digits(b)),
                "abbreviates": abbreviates(first.name, second.name) or abbreviates(second.name, first.name),
                "initial": any(len(x) == 1 and y.startswith(x) for x in a for y in b if len(y) > 1),
                "held by others": sum(a <= terms[other] for other in self.found if other.tables and other not in pair),
                "same size": bool(first.sizes & second.sizes) if first.sizes and second.sizes else -1,
                "widest table": self.widest_table,
            }
        return found

    @cached_property
    def widest_table(self) -> int:
        return max(Counter(at for one in self.found for at in one.tables).values(), default=0)

    def grouped(self, models: Models) -> list[Group]:
        """Join the likeliest pairs first, for as long as two groups' names are on average one arm's."""
        features = self.pair_features()
        chances = dict(zip(features, models("same-arm").probability(list(features.values())), strict=True))
        for pair in features:  # The paper's own word outranks the model: "rice (control)", and "oats or rice".
            gaps = self._between.get(frozenset(pair), [])
            if any(gap.strip() in ("or", "vs", "versus") for gap in gaps):
                chances[pair] = -1.0
            elif features[pair]["defined"] or (features[pair]["called control"] and any("(" in gap for gap in gaps)):
                chances[pair] = max(chances[pair], DEFINED)
        groups = {one: [one] for one in self.found}
        for (first, second), chance in sorted(chances.items(), key=lambda item: -item[1]):
            a, b = groups[first], groups[second]
            across = [chances.get((x, y), chances.get((y, x))) for x in a for y in b]
            if chance > SAME_ARM and a is not b and None not in across and fmean(filter(None, across)) > SAME_ARM / 2:
                groups |= dict.fromkeys(joined := a + b, joined)
        self._align(groups, chances)
        return list({id(group): group for group in groups.values()}.values())

    def _align(self, groups: dict[Candidate, Group], chances: Mapping[Pair, float]) -> None:
        """Join a table's new names to the main table's arms that it lacks, if they are as many."""
        tables = defaultdict(list)
        for one in self.found:
            for at in one.tables:
                tables[at].append(one)
        main = max(
            tables.values(),
            key=lambda own: (len(own) > 1, sum(one.sureness * len(groups[one]) for one in own) / len(own)),
            default=[],
        )
        for at, own in tables.items():
            new = [groups[one] for one in own if not set(groups[one]) & set(main)]
            lacking = [groups[one] for one in main if all(at not in other.tables for other in groups[one])]
            if not new or len(new) != len(lacking):
                continue
            across = [
                [[chances.get((x, y), chances.get((y, x), -9.0)) for x in a for y in b] for b in lacking] for a in new
            ]
            fits = [[max(cell) + min(*cell, 0) for cell in row] for row in across]
            for a, b in zip(*linear_sum_assignment(fits, maximize=True), strict=True):
                if (len(new) == 1 and fits[a][b] > 0) or fits[a][b] > max(
                    ALIGNED, 1.5 * sorted(fits[a])[-2 if len(new) > 1 else 0]
                ):
                    groups |= dict.fromkeys(joined := new[a] + lacking[b], joined)

    def group_features(self, groups: Sequence[Group]) -> list[Features]:
        """Return what may show that each group of names is an arm, and a control."""
        rows = []
        for group in groups:
            weight, owns = sum(one.weight for one in group), [self._own_features("any", one) for one in group]
            row = {name: max(own[name] for own in owns) for name in owns[0]}
            row |= {f"in {role}": sum(one.tagged[role] for one in group) for one in group for role in one.tagged}
            row |= bag("name", " ".join(self.spelt[one] for one in group))
            first_in_title = self.document.headline.lower().find(self._naming(group).name.lower())
            rows.append(
                row
                | {
                    "names": len(group),
                    "weight": weight,
                    "control weight": sum(one.control for one in group) / (weight + 0.5),
                    "figures": sum(one.figures for one in group),
                    "sureness": max(one.sureness for one in group),
                    "sized": any(one.sizes for one in group),
                    "mentions": sum(self.counts[one] for one in group),
                    "set against": sum(
                        len(gaps) for pair, gaps in self._between.items() if len(pair & set(group)) == 1
                    ),
                    "title place": first_in_title if first_in_title >= 0 else 300,
                    "first mention": min(one.start for one in group),
                    "widest table": self.widest_table,
                    "groups": len(groups),
                    "is trial": self.document.facts.design == "rct",
                    "is other design": self.document.facts.design not in ("rct", "unknown", None),
                }
            )
        for group, row in zip(groups, rows, strict=True):
            row |= self._beside_others(group, groups, rows)
        for name in (
            "weight",
            "control weight",
            "figures",
            "mentions",
            "any control",
            "any generic",
            "any in title",
            "title place",
            "first mention",
            "any terms",
        ):
            values = [row[name] for row in rows]
            for at, row in enumerate(rows):
                row[f"{name} rank"] = sum(value > row[name] for value in values)
                row[f"{name} lead"] = row[name] - max(values[:at] + values[at + 1 :], default=0)
        return rows

    def _beside_others(self, group: Group, groups: Sequence[Group], rows: Sequence[Features]) -> Features:
        """Return how a group stands to those that share its tables, and to those with its words."""
        tables = {at for one in group for at in one.tables}
        others = [(other, row) for other, row in zip(groups, rows, strict=True) if other is not group]
        mates = [(other, row) for other, row in others if any(tables & one.tables.keys() for one in other)]
        apart = [row for other, row in others if row["figures"] and all(other is not mate for mate, _ in mates)]
        terms = [arm_terms(one.name) for one in group]
        theirs = [arm_terms(one.name) for other, row in others if row["figures"] for one in other]

        def size(own: Group) -> float:
            return max((size for one in own for size in one.sizes), default=0)

        everyone = self.document.facts.participants or 0
        together = size(group) + sum(size(other) for other, _ in mates)
        return {
            "tables": len(tables),
            "first table": min(tables, default=-1),
            "mates": len(mates),
            "groups apart": len(apart),
            **{
                f"{where} {name}": max((row[name] for row in own), default=-1)
                for where, own in (("mates'", [row for _, row in mates]), ("apart", apart))
                for name in ("weight", "mentions", "any control", "figures", "any in title", "any as group")
            },
            "holds another": any(other < own for own in terms for other in theirs),
            "held by others": sum(any(own < other for own in terms) for other in theirs),
            "of everyone": size(group) / everyone if everyone else -1,
            "with mates of everyone": together / everyone if everyone else -1,
            "of mates": size(group) / together if together else -1,
        }

    def _naming(self, group: Group) -> Candidate:
        """Return the name that says best what an arm received: its tables' own, if that says it, at its fullest."""

        def says(one: Candidate) -> bool:
            name = self.spelt[one]
            return says_what_was_given(name) and bool(re.search(r"[a-z]{3}", name)) and arm_terms(name) != {"control"}

        in_tables = [arm_terms(self.spelt[one]) for one in group if one.tables and says(one)]

        def worth(one: Candidate) -> tuple[bool, bool, float]:
            terms = arm_terms(self.spelt[one])
            weight = (one.weight + one.allocated + one.figures / 10) * len(terms) ** 0.4
            return says(one), any(own <= terms for own in in_tables), weight

        return max(group, key=worth)

    def _received(self, group: Group, others: Sequence[Candidate]) -> str:
        """Return the words around an arm's first mentions, up to the next arm's name."""
        said = []
        for text, line in zip(self.texts, self.mentions, strict=True):
            rivals = [one for one in line if self.found[one.owner] in others]
            for one in (one for one in line if self.found[one.owner] in group):
                before = text[max((rival.end for rival in rivals if rival.end <= one.start), default=0) : one.start]
                after = text[one.end : min((rival.start for rival in rivals if rival.start >= one.end), default=None)]
                if re.search(r"[(\[] ?(?:\w+ ){0,2}$", before):
                    said.append(
                        re.split(r"[;:]|\b(?:or|either|versus)\b", before)[-1][-100:] + text[one.start : one.end]
                    )
                elif re.match(
                    r"(?: group| arm)?(?: ?[(:=]|,? (?:\w+ ){0,3}(?:receiv|underw|given|treated|consum|had))", after
                ):
                    said.append(text[one.start : one.end] + re.split(r";|\b(?:or|while|whereas)\b", after)[0][:140])
        return " … ".join(list(dict.fromkeys(map(str.strip, said)))[:4])

    def arms(self, models: Models) -> list[Arm]:
        """Return the trial's arms, without their sizes."""
        groups = self.grouped(models)
        chances = models("arm-kind").probabilities(self.group_features(groups))
        ranked = sorted(zip(groups, chances, strict=True), key=lambda one: one[1]["none"])
        in_tables = [
            group
            for group, chance in ranked
            if any(one.tables for one in group) and chance["none"] < 1 - IS_A_TABLES_ARM
        ]
        least = BESIDE_TABLES if len(in_tables) > 1 else IS_AN_ARM
        chosen = [group for group, chance in ranked if group in in_tables or 1 - chance["none"] > least]
        # A trial has a second arm, however it is named.
        chosen += [group for group, chance in ranked if group not in chosen and 1 - chance["none"] > SECOND_ARM][
            : max(2 - len(chosen), 0)
        ]
        kept = [(group, chance) for group, chance in zip(groups, chances, strict=True) if group in chosen]
        kept = _with_the_treatment_named(kept)
        leans = [chance["control"] / (1 - chance["none"]) for _, chance in kept]
        called = [
            any(names_a_control(one.name) for one in group) and lean > CALLED_CONTROL
            for (group, _), lean in zip(kept, leans, strict=True)
        ]
        called = [] if all(called) else called
        arms: list[Arm] = []
        for at, ((group, _), lean) in enumerate(zip(kept, leans, strict=True)):
            best = self._naming(group)
            name = re.sub(r"(?i)^the |(?<=\w\w) (?:group|arm)s?$", "", self.spelt[best])
            name = name if all(arm.name.lower() != name.lower() for arm in arms) else f"{name} ({group[0].name})"
            names = tuple(dict.fromkeys([name, *(spelling for one in group for spelling in one.spellings)]))
            is_control = len(kept) > 1 and (called[at] if any(called) else lean == max(leans))
            others = [one for other, _ in kept if other is not group for one in other]
            letter = ascii_uppercase[at % 26] * (1 + at // 26)
            arms.append(
                Arm(name, names, None, is_control, best.start, best.end, None, letter, self._received(group, others))
            )
        return arms


def _with_the_treatment_named(kept: list[tuple[Group, dict[str, float]]]) -> list[tuple[Group, dict[str, float]]]:
    """Join an arm that the tables call only "treatment" to the one other treated arm, if no table has them both."""
    treated = [group for group, chance in kept if chance["treated"] > chance["control"]]
    printed = [[one for one in group if one.tables] for group in treated]
    generic = [
        group for group, own in zip(treated, printed, strict=True) if own and all(is_generic(one.name) for one in own)
    ]
    if (
        len(treated) != 2
        or len(generic) != 1
        or set.intersection(*({at for one in own for at in one.tables} for own in printed))
    ):
        return kept
    (named,) = (group for group in treated if group is not generic[0])
    return [(group + named * (group is generic[0]), chance) for group, chance in kept if group is not named]


def _digits(terms: frozenset[str]) -> set[str]:
    return set(filter(str.isdigit, terms))
