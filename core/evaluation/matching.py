"""Which triples of a run match which of a reference, and the figures that follow."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Literal

from edgeproof.core.domain.identity import entity_key, normalise, source_name
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.text.terms import name_terms

Level = Literal["pair", "triple"]
Counting = Literal["one-to-one", "any-match"]
Matches = list[list[int]]
"""For each triple of the run, the reference's triples that it matches."""
ANYWHERE = ""
"""The place of a triple that has no document. In a reference, it matches in every document."""
COMPARED = 5
"""The most triples of the reference that a judge compares one of the run with."""
SAME_RUN = 0.9
"""The share of all their triples that two runs must both have to count as one."""


@dataclass(frozen=True)
class Item:
    """A triple of a run or of a reference."""

    subject: str
    predicate: str
    object: str
    negated: bool = False
    document: str | None = None
    passage: str | None = None
    subject_id: str | None = None
    object_id: str | None = None


@dataclass(frozen=True)
class Matcher:
    """Matches triples whose names are equal: IRIs and literals exactly, the rest up to case and spacing."""

    schema: Schema
    synonyms: Mapping[str, str]
    by_document: bool

    def _end(self, name: str, identifier: str | None) -> str:
        return entity_key(name, identifier) if identifier else entity_key(self.synonyms.get(normalise(name), name))

    def with_synonyms(self, synonyms: Mapping[str, str]) -> "Matcher":
        """Return a matcher for which each of these names, and those that already mean the same, mean its value."""
        known = dict(self.synonyms)
        for pair in synonyms.items():
            old, new = (known.get(normalise(name), name) for name in pair)
            if normalise(old) != normalise(new):
                known = {a: new if normalise(b) == normalise(old) else b for a, b in known.items()}
                known[normalise(old)] = new
        return replace(self, synonyms=known)

    def rematched(self, run: Sequence[Item], reference: Sequence[Item], level: Level, earlier: Matches) -> Matches:
        """Return the strict matches together with `earlier` ones, which were found with fewer synonyms."""
        first = self.strict(reference, reference, level)
        pairs = zip(self.strict(run, reference, level), earlier, strict=True)
        return [sorted({*strict, *(first[at][0] for at in found)}) for strict, found in pairs]

    def place(self, item: Item) -> str:
        """Return the document within which a triple may match, or `ANYWHERE`."""
        return source_name(item.document or "") if self.by_document else ANYWHERE

    def ends(self, item: Item) -> tuple[str, str]:
        """Return the keys of a triple's subject and object, after synonyms."""
        return self._end(item.subject, item.subject_id), self._end(item.object, item.object_id)

    def key(self, item: Item, level: Level) -> tuple[object, ...]:
        """Return what two triples must share to match. At the pair level, predicate and direction are ignored."""
        if level == "pair":
            return self.place(item), *sorted(self.ends(item))
        exact = "://" in item.predicate and not self.schema.own_name(item.predicate)
        return (
            self.place(item),
            *self.ends(item),
            item.predicate if exact else self.schema.relation(item.predicate),
            item.negated,
        )

    def distinct(self, reference: Sequence[Item], level: Level) -> list[int]:
        """Return the positions of the reference's triples, leaving out those that repeat an earlier one."""
        return sorted({self.key(item, level): at for at, item in reversed(list(enumerate(reference)))}.values())

    def strict(self, run: Sequence[Item], reference: Sequence[Item], level: Level) -> Matches:
        """Return, for each triple of the run, the reference's triple with the same key."""
        index = {self.key(reference[at], level): [at] for at in self.distinct(reference, level)}
        keys = (self.key(item, level) for item in run)
        return [list(index.get(key) or index.get((ANYWHERE, *key[1:]), [])) for key in keys]

    def near(self, run: Sequence[Item], reference: Sequence[Item], level: Level) -> Iterator[tuple[int, int]]:
        """Yield the positions of pairs worth putting to a judge: in one document, with a word of a name in common."""
        holders = defaultdict(list)
        for at in self.distinct(reference, level):
            for word in _words(reference[at]):
                holders[self.place(reference[at]), word].append(at)
        for number, item in enumerate(run):
            shared: dict[int, int] = defaultdict(int)
            for at in (
                at for key in product({self.place(item), ANYWHERE}, _words(item)) for at in holders.get(key, ())
            ):
                shared[at] += 1
            for at in sorted(shared, key=lambda at: (-shared[at], at))[:COMPARED]:
                if self.key(item, level) != self.key(reference[at], level):
                    yield number, at


def same_run(first: Sequence[Item], second: Sequence[Item]) -> bool:
    """Say whether two lists of triples are one run's output, though reordered, respelt or slightly edited."""
    ours, theirs = set(map(squeezed, first)), set(map(squeezed, second))
    return len(ours & theirs) >= SAME_RUN * len(ours | theirs)


def _words(item: Item) -> set[str]:
    return {word for name in (item.subject, item.object) for word in name_terms(entity_name(name))}


def assigned(matches: Matches) -> list[int]:
    """Return each triple's match in a largest one-to-one assignment, or -1 if it has none."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_bipartite_matching

    if not (pairs := [(row, column) for row, columns in enumerate(matches) for column in columns]):
        return [-1] * len(matches)
    rows, columns = zip(*pairs, strict=True)
    table = csr_array(([1] * len(pairs), (rows, columns)), shape=(len(matches), max(columns) + 1))
    return [int(column) for column in maximum_bipartite_matching(table, "column")]


def _harmonic(precision: float, recall: float) -> dict[str, float]:
    return {"precision": precision, "recall": recall, "f1": 2 * precision * recall / (precision + recall or 1)}


def figures(
    matches: Matches, expected: int, counting: Counting, noise: Collection[int] = (), gaps: Mapping[int, object] = {}
) -> dict[str, float]:
    """Return precision, recall and F1 against a reference of `expected` triples.

    An audit can correct them. The triples at the positions in `noise` are left out of the run. Those in `gaps` are
    added to the reference, once for each distinct value, and count as matched.
    """
    added = {
        key: 1 + max((at for found in matches for at in found), default=0) + n for n, key in enumerate({*gaps.values()})
    }
    matches = [[added[gaps[at]]] if at in gaps else found for at, found in enumerate(matches) if at not in noise]
    right, found = sum(map(bool, matches)), len({at for columns in matches for at in columns})
    if counting == "one-to-one":
        right = found = sum(at >= 0 for at in assigned(matches))
    sizes = {"extracted": len(matches), "reference": expected + len(added)}
    return _harmonic(right / (len(matches) or 1), found / (sizes["reference"] or 1)) | sizes


def squeezed(item: Item) -> str:
    """Return a triple as Text2KGBench compares it: in lower case, without spaces or underscores."""
    return re.sub(r"[\s_]+", "", f"{item.subject}{item.predicate}{item.object}").lower()


def text2kgbench(run: Sequence[Item], reference: Sequence[Item]) -> dict[str, float]:
    """Return precision, recall and F1 by Text2KGBench's rule.

    They are means over sentences, and ignore triples whose relation is not in that sentence's reference.
    """
    said: dict[str | None, list[Item]] = defaultdict(list)
    gold: dict[str | None, list[Item]] = defaultdict(list)
    for items, by_sentence in ((run, said), (reference, gold)):
        for item in items:
            by_sentence[item.document].append(item)
    scores = []
    for sentence, expected in gold.items():
        relations, truth = {item.predicate.replace(" ", "_") for item in expected}, set(map(squeezed, expected))
        found = {squeezed(item) for item in said[sentence] if item.predicate.replace(" ", "_") in relations}
        scores.append(_harmonic(len(found & truth) / (len(found) or 1), len(found & truth) / len(truth)))
    means = {name: sum(score[name] for score in scores) / len(scores) for name in scores[0]}
    return means | {"extracted": len(run), "reference": len(reference)}
