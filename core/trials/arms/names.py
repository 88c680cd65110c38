"""A paper's candidate names: where they are mentioned, and which of them seem to be one arm's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import combinations, pairwise, product
from statistics import fmean

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.document import Document
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.terms import words
from edgeproof.core.trials.appraisal import count_of
from edgeproof.core.trials.arms.candidates import DISTINCT, Candidate
from edgeproof.core.trials.arms.mentions import arm_terms, mentions, name_features, says_what_was_given
from edgeproof.core.trials.likeness import abbreviates, by_meaning, encoded, share
from edgeproof.core.trials.models import Models
from edgeproof.core.trials.sentences.tagged import Tagged
from edgeproof.core.trials.tables.features import bag

Group = list[Candidate]
Pair = tuple[Candidate, Candidate]
MOST_NAMES = 60
"""Pairs grow as the square, and a longer list comes from tables that list something else."""
NEAR = 70
"""Characters within which one name may define another."""
_DEFINES = re.compile(r" ?\((?:the )?(?:[Gg]roup )?|(?: group)?(?: \([^()]*\))? (?:received|w\w+ given|underwent) ")
_CONTRASTS = re.compile(r"\b(?:or|vs|versus|than|and|compared|while)\b|;")
_SIZED = re.compile(r"(?i)(?: group| arm)?(?: \([^()]*\))??[^(),;]{0,15}(?:[(\[][^()]{0,25}?|[,;] )\bn ?= ?(\d+)")
_COUNTS_ARMS = re.compile(
    r"(?i)\b(two|three|four|five|six|[2-6])(?:[ -]arm|(?: [a-z-]+){0,2} (?:groups|arms|conditions|treatments|diets))|"
    r"\b(\d(?: ?: ?\d)+)\b"
)


class Names:
    """A paper's candidate names, with where its sentences and the notes of its tables mention them."""

    def __init__(
        self, document: Document, found: Sequence[Candidate], sentences: Sequence[Tagged], notes: str, models: Models
    ) -> None:
        self.document, self.found, self.models = document, list(found[:MOST_NAMES]), models
        self.texts = [one.text for one in sentences if one.opening or one.allocates]
        self.texts += dict.fromkeys(re.split(r"(?<=[a-z)])[.;] |\n", notes))
        self.spelt = {one: spell_out(one.name, document) for one in self.found}
        self.terms = {one: arm_terms(one.name) | arm_terms(self.spelt[one]) for one in self.found}
        self.vectors = encoded(self.spelt.values())
        self.measured = {arm_terms(name.text) for one in sentences if one.opening for name in one.tags.outcomes}
        self.spellings = [[*one.spellings] for one in self.found]
        self.mentions = [mentions(self.spellings, text) for text in self.texts]
        self.counts = Counter(self.found[one.owner] for line in self.mentions for one in line)
        self.title = arm_terms(spell_out(document.headline, document))
        self.widths = Counter(at for one in self.found for at in one.tables)
        self.sizes = {one: set(one.sizes) for one in self.found}
        for text, line in zip(self.texts, self.mentions, strict=True):
            for one in line:
                if size := _SIZED.match(text, one.end):
                    self.sizes[self.found[one.owner]].add(int(size[1]))
        self.figured = Counter(vote for one in sentences if one.reports for vote in self._figured(one.text))

    def _figured(self, text: str) -> Iterator[tuple[str, Candidate, Candidate]]:
        """Yield a name in a sentence with each table's name whose figures it seems to be given there, or not given."""
        numbers, line = {one[0]: one.start() for one in DISTINCT.finditer(text)}, None
        for table in self.widths if len(numbers) > 1 else ():
            owners = {at: [one for one in self.found if n in one.printed.get(table, ())] for n, at in numbers.items()}
            hits = {at: own[0] for at, own in sorted(owners.items()) if len(own) == 1}
            if len(order := list(dict.fromkeys(hits.values()))) > 1:
                line = mentions(self.spellings, text) if line is None else line
                named = list(dict.fromkeys(self.found[one.owner] for one in line))
                for one, other in product(line, order):
                    nearest = min((abs(at - (one.start + one.end) / 2), at) for at in hits)[1]
                    yield "near" if hits[nearest] is other else "far", self.found[one.owner], other
                for (x, name), (y, other) in product(enumerate(named), enumerate(order)):
                    if len(named) <= len(order):
                        yield "in order" if x == y else "out of order", name, other

    def figure_features(self, first: Group, second: Group) -> Features:
        """Return whether some names stand with the same figures and sizes as others."""
        near, far, ordered, unordered = (
            sum(self.figured[kind, a, b] + self.figured[kind, b, a] for a, b in product(first, second))
            for kind in ("near", "far", "in order", "out of order")
        )
        a, b = ({size for one in group for size in self.sizes[one]} for group in (first, second))
        return {
            "near figures": (near - far) / (near + far + 1),
            "figures in order": (ordered - unordered) / (ordered + unordered + 1),
            "same size": len(a & b) / len(a | b) if a and b else -1,
        }

    def meaning_features(self, one: Candidate) -> Features:
        return {str(at): value for at, value in enumerate(self.vectors[self.spelt[one]][0].tolist())}

    @cached_property
    def treatment(self) -> Mapping[Candidate, float]:
        """The probability that each name is a treatment's, from its meaning alone."""
        rows = [self.meaning_features(one) for one in self.found]
        return dict(zip(self.found, self.models("treatment").probability(rows), strict=True))

    def likeness(self, first: Candidate, second: Candidate) -> float:
        return float(self.vectors[self.spelt[first]][0] @ self.vectors[self.spelt[second]][0])

    @cached_property
    def word_counts(self) -> Counter[str]:
        return Counter(words(self.document.text))

    @cached_property
    def stated_arms(self) -> int:
        """How many arms the paper most often says that it has, or 0."""
        said = (one for text in self.texts for one in _COUNTS_ARMS.finditer(text))
        counts = Counter(count_of(one[1].lower()) if one[1] else one[2].count(":") + 1 for one in said)
        return max(counts, key=lambda count: (counts[count] + (count > 2), count), default=0)

    @cached_property
    def between(self) -> Mapping[frozenset[Candidate], list[str]]:
        """The words between two names, wherever one follows the other."""
        gaps = defaultdict(list)
        for text, line in zip(self.texts, self.mentions, strict=True):
            for first, second in pairwise(line):
                if second.start - first.end < NEAR:
                    gaps[frozenset(self.found[one.owner] for one in (first, second))].append(
                        text[first.end : second.start]
                    )
        return gaps

    def set_against(self, first: Group, second: Group) -> int:
        gaps = (gap for pair in product(first, second) for gap in self.between.get(frozenset(pair), ()))
        return sum(bool(_CONTRASTS.search(gap)) for gap in gaps)

    def own_features(self, prefix: str, one: Candidate) -> Features:
        return name_features(prefix, one.name) | {
            f"{prefix} tables": len(one.tables),
            f"{prefix} place": fmean(one.tables.values()) if one.tables else -1,
            f"{prefix} weight": one.weight,
            f"{prefix} rank": sum(other.weight - other.control > one.weight - one.control for other in self.found),
            f"{prefix} taken for control": one.control / one.weight if one.weight else -1,
            f"{prefix} in title": share(arm_terms(self.spelt[one]), self.title),
            f"{prefix} as group": one.as_group,
            f"{prefix} allocated": one.allocated,
            f"{prefix} acts": one.acts,
            f"{prefix} treatment": self.treatment[one],
            f"{prefix} measured": arm_terms(one.name) in self.measured,
        }

    def pair_features(self) -> dict[Pair, Features]:
        """Return what may show that two names are one arm's. Two of one table never are."""
        vectors, terms, found = self.vectors, self.terms, {}
        own = {prefix: {one: self.own_features(prefix, one) for one in self.found} for prefix in ("first", "second")}
        for pair in combinations(self.found, 2):
            first, second = sorted(pair, key=lambda one: (says_what_was_given(one.name), len(terms[one])))
            if first.tables.keys() & second.tables.keys():
                continue
            gaps, a, b = self.between.get(frozenset(pair), []), terms[first], terms[second]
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
                "set against": self.set_against([first], [second]),
                "first held": share(a, b),
                "second held": share(b, a),
                "spelt alike": share(arm_terms(self.spelt[first]), b) + share(arm_terms(self.spelt[second]), a),
                "numbers differ": bool(_digits(a) and _digits(b) and _digits(a) != _digits(b)),
                "abbreviates": abbreviates(first.name, second.name) or abbreviates(second.name, first.name),
                "initial": any(len(x) == 1 and y.startswith(x) for x in a for y in b if len(y) > 1),
                "held by others": sum(a <= terms[other] for other in self.found if other.tables and other not in pair),
                "alternatives": sum(gap.strip() in ("or", "vs", "vs.", "versus", "and", ",") for gap in gaps),
                "widest table": max(self.widths.values(), default=0),
                "stated arms": self.stated_arms,
                **self.figure_features([first], [second]),
            }
        return found

    def received(self, group: Group, others: Sequence[Candidate]) -> str:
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


def _digits(terms: frozenset[str]) -> set[str]:
    return set(filter(str.isdigit, terms))
