"""Deciding a trial's arms one after another, and then giving each of the paper's names to one of them or to none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, product
from statistics import fmean, median
from string import ascii_uppercase

from edgeproof.core.domain.result import Arm
from edgeproof.core.inference.linear import Features
from edgeproof.core.trials.arms.candidates import Candidate
from edgeproof.core.trials.arms.mentions import arm_terms
from edgeproof.core.trials.arms.names import Group, Names, Pair
from edgeproof.core.trials.arms.naming import Owned, naming_features, shown
from edgeproof.core.trials.likeness import share, with_leads
from edgeproof.core.trials.tables.features import bag
from edgeproof.core.trials.tables.labelling import DOSE

SAME_ARM, NAMES_IT = 0.45, 0.45
"""The probabilities from which two names are joined, and from which a name is given to an arm."""
IS_AN_ARM = (0.15, 0.05, 0.35)
"""The probabilities from which a group of names is the first arm, the second, and a further one."""
_RANKED = ("weight", "control weight", "figures", "mentions", "tables", "title place", "first mention")
_RANKED += ("any control", "any generic", "any in title", "any terms", "any treatment", "any acts")  # type: ignore[assignment]


def _tables(group: Iterable[Candidate]) -> set[int]:
    return {at for one in group for at in one.tables}


def _is_another_dose(name: Candidate, other: Candidate) -> bool:
    """Return whether two names of one table differ only in their doses."""
    first, second = (arm_terms(DOSE.sub("", one.name)) for one in (name, other))
    return bool(
        first == second and DOSE.search(name.name) and DOSE.search(other.name) and _tables([name]) & _tables([other])
    )


class Grouping:
    """A paper's names in groups that each seem to be of one thing. The likeliest pairs are joined first."""

    def __init__(self, names: Names) -> None:
        self.names, self.models = names, names.models
        features, groups = names.pair_features(), {one: [one] for one in names.found}
        alike = self.models("same-arm").probability([*features.values()])
        likely = sorted(zip(features, alike, strict=True), key=_falling)
        self.probabilities: Mapping[Pair, float] = dict(likely) | {
            (b, a): probability for (a, b), probability in likely
        }
        for (first, second), probability in likely:
            a, b = groups[first], groups[second]
            are_apart = a is b or _tables(a) & _tables(b)
            if probability > SAME_ARM and not are_apart and fmean(self._across(a, b)) > SAME_ARM / 2:
                groups |= dict.fromkeys(joined := a + b, joined)
        self.groups = [
            sorted(group, key=lambda one: (len(one.tables), one.figures, names.counts[one] + one.weight), reverse=True)
            for group in {id(group): group for group in groups.values()}.values()
        ]
        """Each opens with the name that it is best known by, which stands for it."""
        self.features = self.group_features(self.groups)

    def _across(self, first: Group, second: Group) -> list[float]:
        return [self.probabilities[pair] for pair in product(first, second) if pair in self.probabilities] or [-1.0]

    def _holds(self, name: Candidate, group: Group) -> bool:
        """Return whether a name has all the words of one in a group, and more."""
        return any(arm_terms(one.name) < self.names.terms[name] for one in group)

    def _size(self, group: Group) -> float:
        return max(self.names.sizes[group[0]] or {n for one in group for n in self.names.sizes[one]}, default=0)

    def group_features(self, groups: Sequence[Group]) -> list[Features]:
        """Return what may show that each group of names is an arm, and a control."""
        names, rows, facts = self.names, [], self.names.document.facts
        for group in groups:
            weight, owns = sum(one.weight for one in group), [names.own_features("any", one) for one in group]
            row = {name: max(own[name] for own in owns) for name in owns[0]}
            row |= {f"in {role}": sum(one.tagged[role] for one in group) for one in group for role in one.tagged}
            row |= bag("name", " ".join(names.spelt[one] for one in group)) | names.own_features("best", group[0])
            in_title = (names.document.headline.lower().find(one.name.lower()) for one in group if len(one.name) > 3)
            others = [other for other in groups if other is not group]
            row |= {
                "names": len(group),
                "weight": weight,
                "control weight": sum(one.control for one in group) / (weight + 0.5),
                "figures": sum(one.figures for one in group),
                "sureness": max(one.sureness for one in group),
                "mentions": sum(names.counts[one] for one in group),
                "set against": sum(len(gaps) for pair, gaps in names.between.items() if len(pair & set(group)) == 1),
                "title place": min((at for at in in_title if at >= 0), default=300),
                "first mention": min(one.start for one in group),
                "tables": len(_tables(group)),
                "first table": min(_tables(group), default=-1),
                "holds others": sum(self._holds(group[0], other[:1]) for other in others),
                "held by others": sum(self._holds(other[0], group[:1]) for other in others),
                "of everyone": self._size(group) / facts.participants if facts.participants else -1,
                "groups": len(groups),
                "all tables": len(names.widths),
                "is trial": facts.design == "rct",
                "is other design": facts.design not in ("rct", "unknown", None),
            }
            rows.append(row)
        for group, row in zip(groups, rows, strict=True):
            mates = [own for other, own in zip(groups, rows, strict=True) if _tables(group) & _tables(other)]
            for name in ("weight", "mentions", "any control", "tables", "any in title", "any as group"):
                row[f"mates' {name}"] = max((own[name] for own in mates if own is not row), default=-1)
            row["mates"] = len(mates)
        return with_leads(rows, _RANKED)

    def next_features(self, at: int, chosen: Sequence[int]) -> Features:
        """Return what may show that a group is a further arm, beside those that are chosen."""
        names, group, arms = self.names, self.groups[at], [self.groups[one] for one in chosen]
        row, rows, tables = self.features[at], [self.features[one] for one in chosen], _tables(group)
        found = row | {
            "chosen": len(arms),
            "stated left": names.stated_arms - len(arms) if names.stated_arms else -9,
            "columns left": median(names.widths.values()) - len(arms) if names.widths else -9,
        }
        if not arms:
            return found
        sizes, everyone = list(map(self._size, arms)), names.document.facts.participants
        return found | {
            **{
                f"{name} beside": (row[name] + 0.5) / (fmean(own[name] for own in rows) + 0.5)
                for name in ("weight", "mentions", "figures", "tables", "any as group", "any allocated")
            },
            **{f"chosen {name}": fmean(own[name] for own in rows) for name in ("any control", "best code", "tables")},
            "likest": max(max(self._across(group, arm)) for arm in arms),
            "likest on average": max(fmean(self._across(group, arm)) for arm in arms),
            "beside all": len(tables.intersection(*map(_tables, arms))),
            "beside some": fmean(bool(tables & _tables(arm)) for arm in arms),
            "beside every time": len(tables.intersection(*map(_tables, arms))) / (len(_tables(chain(*arms))) or 1),
            "holds chosen": sum(self._holds(group[0], arm[:1]) for arm in arms),
            "another dose": any(_is_another_dose(group[0], arm[0]) for arm in arms),
            "held by chosen": sum(self._holds(arm[0], group[:1]) for arm in arms),
            "words of chosen": share(names.terms[group[0]], (t for a in arms for one in a for t in names.terms[one])),
            "against chosen": fmean(bool(names.set_against(group, arm)) for arm in arms),
            "size beside": self._size(group) / fmean(sizes) if all(sizes) else -1,
            "size of chosen": sum(sizes) / everyone if everyone and all(sizes) else -1,
            "size with chosen": (sum(sizes) + self._size(group)) / everyone if everyone and all(sizes) else -1,
        }

    def _choice(self) -> dict[int, float]:
        """Return the groups that are arms, each with the probability that it is, and that no rival in its tables is."""
        chosen: dict[int, float] = {}
        alone: list[float] = []
        while left := [at for at in range(len(self.groups)) if at not in chosen]:
            rows = [self.next_features(at, list(chosen)) for at in left]
            likely = self.models("next-arm").probability(rows)
            # Trials of many doses are too few to learn that another dose of an arm is an arm too.
            probabilities = [
                max(probability, row.get("another dose", 0)) for probability, row in zip(likely, rows, strict=True)
            ]
            alone = alone or probabilities
            if max(probabilities) < IS_AN_ARM[min(len(chosen), 2)]:
                break
            chosen[left[probabilities.index(max(probabilities))]] = max(probabilities)
        tables = _tables(one for at in chosen for one in self.groups[at])
        rival = max((alone[at] for at in left if tables & _tables(self.groups[at])), default=0)
        return {at: chosen[at] * (1 - rival / 2) for at in sorted(chosen)}

    def chosen(self) -> list[Group]:
        """Return the groups that are arms, in the paper's order."""
        return [self.groups[at] for at in self._choice()]

    def owner_features(self, name: Candidate, arms: Sequence[Group]) -> list[Features]:
        """Return, for each arm, what may show that a name is its own."""
        names, rows = self.names, []
        group, known = next(one for one in zip(self.groups, self.features, strict=True) if name in one[0])
        mates = [one for one in names.found if one is not name and one.tables.keys() & name.tables.keys()]
        rivals = mates or [one for one in names.found if one is not name and names.set_against([name], [one])]
        rest = [[one for one in arm if one is not name] for arm in arms]
        terms = [frozenset().union(*(names.terms[one] for one in arm)) for arm in rest]
        whole = names.own_features("name", name) | {
            "arms": len(arms),
            "columns": max((names.widths[at] for at in name.tables), default=0) / len(arms),
            "in an arm": any(name in arm for arm in arms),
            "group weight": known["weight"],
            "sureness": name.sureness,
            "arms held": sum(self._holds(name, arm) for arm in rest),
            **bag("name", name.name),
        }
        for arm, own, words in zip(arms, rest, terms, strict=True):
            probabilities, telling = (
                self._across([name], own),
                words.difference(*(one for one in terms if one is not words)),
            )
            features = self.features[self.groups.index(arm)]
            rows.append(
                names.figure_features([name], own)
                | {f"arm {key}": features[key] for key in ("control weight", "best control", "best code", "tables")}
                | {
                    "likest": max(probabilities),
                    "like": fmean(probabilities),
                    "like the best": self.probabilities.get((name, arm[0]), -1),
                    "group like": fmean(self._across(group, own)) if group is not arm else -1,
                    "joined": group is arm,
                    "others": len(own),
                    "its treatment": max((names.treatment[one] for one in own), default=-1),
                    "near in meaning": max((names.likeness(name, one) for one in own), default=-1),
                    "generic": any(names.own_features("its", one)["its generic"] for one in own),
                    "has its words": share(names.terms[name], words),
                    "telling words": len(names.terms[name] & telling),
                    "holds it": self._holds(name, own),
                    "holds its best": self._holds(name, arm[:1]),
                    "same place": fmean(name.tables.values()) - fmean(arm[0].tables.values())
                    if name.tables and arm[0].tables
                    else -9,
                    "rivals in it": sum(one in arm for one in rivals),
                    "rival like": max((max(self._across([one], own)) for one in rivals), default=-1),
                    "set against": names.set_against([name], own),
                }
            )
        return [row | whole for row in with_leads(rows, [key for key in rows[0] if not key.startswith("arm ")])]

    def assigned(self) -> list[dict[Candidate, float]]:
        """Return each arm's names, with the probability of each being its own and no other arm's."""
        arms = self.chosen()
        found = [{arm[0]: 1.0} for arm in arms]
        for name in self.names.found if arms else ():
            if all(name is not arm[0] for arm in arms):
                probabilities = self.models("arm-of").probability(self.owner_features(name, arms))
                if (best := max(probabilities)) > NAMES_IT:
                    found[probabilities.index(best)][name] = best**2 / sum(probabilities)
        return [self._plain(own) for own in found]

    def _plain(self, own: Mapping[Candidate, float]) -> dict[Candidate, float]:
        """Return an arm's names without those that only add a stratum or an outcome, and with one for each table."""
        kept: dict[Candidate, float] = {}
        for name, probability in sorted(own.items(), key=_falling):
            mates = [one for one in self.names.found if one is not name and one.tables.keys() & name.tables.keys()]
            added = (
                arm_terms(name.name) - arm_terms(one.name) for one in own if one.tables and self._holds(name, [one])
            )
            is_qualified = any(words and words <= arm_terms(one.name) for words in added for one in mates)
            is_one_of_several = any(one in own for one in mates) and self._holds(name, list(own))
            if not kept or not (is_qualified or is_one_of_several or _tables(kept) & name.tables.keys()):
                kept[name] = probability
        return kept

    def control_leans(self, assigned: Sequence[Owned]) -> list[float]:
        """Return the probability that each arm is a control."""
        return self.models("arm-kind").probability(self.group_features(list(map(list, assigned))))

    def _named(self, assigned: Sequence[Owned], at: int, lean: float) -> tuple[Candidate, float]:
        """Return an arm's best name, and the probability that it says what the arm received."""
        rows = naming_features(self.names, assigned, at, lean)
        scored = zip(rows, self.models("arm-name").probability([*rows.values()]), strict=True)
        return min(scored, key=_falling)

    def arms(self) -> list[Arm]:
        """Return the trial's arms, without their sizes."""
        assigned, arms = self.assigned(), list[Arm]()
        leans = self.control_leans(assigned)
        named = [self._named(assigned, at, lean) for at, lean in enumerate(leans)]
        shown_as = [shown(self.names.spelt[best]) for best, _ in named]
        for at, (own, lean, sure) in enumerate(zip(assigned, leans, self._choice().values(), strict=True)):
            (best, telling), name, group = named[at], shown_as[at], list(own)
            if sum(other.lower() == name.lower() for other in shown_as) > 1:
                name = f"{name} ({group[0].name})" if best is not group[0] else name
            probabilities = {name: own.get(best, telling)} | {
                spelling: own[one] for one in own for spelling in one.spellings
            }
            is_control = len(assigned) > 1 and lean > min(leans) and (lean == max(leans) or lean > 0.5)
            others = [one for other in assigned if other is not own for one in other]
            said = ascii_uppercase[at % 26] * (1 + at // 26), self.names.received(group, others)
            doubts = tuple(
                (one, round(probability, 3)) for one, probability in probabilities.items() if probability < 1
            )
            arm = Arm(name, (*probabilities,), None, is_control, best.start, best.end, None, *said)
            arms.append(replace(arm, probability=round(sure, 3), name_probabilities=doubts, telling=round(telling, 3)))
        return arms


def _falling(scored: tuple[object, float]) -> float:
    return -scored[1]
