"""Sentences that state one relation, as examples for it and as near misses for its neighbours.

"Grew up in" states `RAISED_IN`, and only makes `BORN_IN` likely. A family's relations are all in one part.
"""

import csv
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from edgeproof.core.domain.claim import Claim
from training.edge_examples import LABELS
from training.edge_variants import ANOTHER, REVERSED, STATED, Labelled, inverted
from training.news_templates import FIRST_NAMES, SURNAMES, TRADES

FIRM_WORDS = "Alder Brill Corvo Dantec Evora Fennick Galt Hexa Isolde Juno Kemper Lumen Norda Orrin Pavo Quill".split()
FIRM_ENDINGS = ["", "", " Labs", " Group", " Foods", " Bank", " Systems", " Energy", " & Sons", " Motors"]
OPENINGS = [""] * 9 + ["According to one report, ", "As is well known, ", "Records show that ", "In fact, "]
INTRODUCTIONS = {
    "person": "A is a well-known figure|A (also known by his initials) has had a long career|Much has been said of A",
    "firm": "A is a mid-sized company|A has about 300 staff|A was in the news this week",
}
DOINGS = (
    "bakes bread|builds ferries|sells shoes|makes cables|is a lender|had a good year|prints books|is growing".split("|")
)
_HERS = {"his": "her", "him": "her", "he": "she"}


class Relation(NamedTuple):
    name: str
    kinds: tuple[str, str]
    predicates: list[str]
    may_state: list[str]
    """The neighbours that its wordings state too, or leave open to argument."""
    wordings: list[str]
    """Clauses with A and B for the ends. One with no A follows its subject."""


def _rows(name: str) -> list[dict]:
    with (LABELS / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def families(part: str) -> list[list[Relation]]:
    """Return the families of relations in `train`, `tune` or `test`."""
    found = defaultdict(list)
    for row in _rows("neighbours.tsv"):
        if row["part"] == part:
            predicates = row["predicates"].split(";") if row["predicates"] else []
            kinds, wordings = (row["subject"], row["object"]), row["wordings"].split(";")
            found[row["family"]].append(
                Relation(row["relation"], kinds, predicates, row["may_state"].split(), wordings)
            )
    return list(found.values())


def _names() -> dict[str, list[str]]:
    return {row["kind"]: row["names"].split(";") for row in _rows("neighbour-names.tsv")} | {
        "person": [f"{first} {last}" for first in FIRST_NAMES for last in SURNAMES],
        "firm": [word + ending for word in FIRM_WORDS for ending in FIRM_ENDINGS],
        "year": [str(year) for year in range(1890, 2022)],
    }


def _has_subject(wording: str) -> bool:
    return bool(re.search(r"\bA\b", wording))


def _clause(wording: str) -> str:
    return wording if _has_subject(wording) else f"A {wording}"


def _text(own: str, aside: str | None, kind: str, rng: random.Random) -> str:
    """Return a text that has a wording, and maybe another beside it."""
    pronoun = "he" if kind == "person" else "it"
    if aside is None:
        if kind in INTRODUCTIONS and not _has_subject(own) and rng.random() < 0.25:
            return f"{rng.choice(INTRODUCTIONS[kind].split('|'))}. {pronoun} {own}."
        return f"{rng.choice(OPENINGS)}{_clause(own)}."
    first, second = rng.sample([own, aside], 2)
    if _has_subject(first) or _has_subject(second):
        return f"{_clause(first)}. {_clause(second)}."
    forms = [f"A {first} and {second}.", f"A {first}. {pronoun} {second}."]
    return rng.choice([*forms, f"A, {'who' if kind == 'person' else 'which'} {first}, {second}."])


def _filled(text: str, names: dict[str, str], rng: random.Random) -> str:
    if rng.random() < 0.5:
        text = re.sub(r"\b(?:his|him|he)\b", lambda word: _HERS[word[0]], text)
    text = re.sub(r"\b[ABC]\b", lambda slot: names[slot[0]], text)
    return re.sub(r"(?:^|(?<=\. ))[a-z](?=[a-z]*\b)", lambda letter: letter[0].upper(), text)


def _misses(family: list[Relation], relation: Relation) -> list[str]:
    """Return the family's wordings that do not state a relation."""
    others = [one for one in family if one is not relation and relation.name not in one.may_state]
    return [wording for one in others for wording in one.wordings]


def neighbour_edges(part: str, count: int, rng: random.Random) -> Iterator[Labelled]:
    """Yield edges whose text states them, or else a neighbouring relation between the same ends."""
    names = _names()
    asked = [(family, one) for family in families(part) for one in family if one.predicates and _misses(family, one)]
    # The first relation of a family is the one that its near misses were written for.
    weights = [len(one.wordings) * (2 if one is family[0] else 1) for family, one in asked]
    for family, relation in rng.choices(asked, weights, k=count):
        a = rng.choice(names[relation.kinds[0]])
        b, c = rng.sample([name for name in names[relation.kinds[1]] if name.split()[-1] not in a], 2)
        is_stated, misses = rng.random() < 0.45, _misses(family, relation)
        own, draw = rng.choice(relation.wordings if is_stated else misses), rng.random()
        aside = re.sub(r"\bB\b", "C", rng.choice(misses if is_stated else relation.wordings)) if draw < 0.25 else None
        text = _filled(_text(own, aside, relation.kinds[0], rng), {"A": a, "B": b, "C": c}, rng)
        a, b, c = (re.sub(r"^(?:the|an?) ", "", name) for name in (a, b, c))
        claim = Claim(a, rng.choice(relation.predicates), b)
        # Between two firms, the neighbour may be the same relation the other way round.
        missed = ANOTHER | REVERSED if relation.kinds == ("firm", "firm") else ANOTHER
        right = c if aside and not is_stated else None
        one = Labelled(claim, text, STATED if is_stated else missed, right_object=right)
        yield inverted(one) if claim.predicate.endswith(("ED", "_OF")) and rng.random() < 0.3 else one


def neighbour_rows(part: str) -> list[dict]:
    """Return 300 seeded edges of a part, as rows with `passage` and `label`."""
    return [
        {"subject": one.claim.subject, "predicate": one.claim.predicate, "object": one.claim.object}
        | {"id": str(number), "passage": one.text, "label": one.answers == STATED}
        for number, one in enumerate(neighbour_edges(part, 300, random.Random(0)))
    ]


def about_another(count: int, rng: random.Random) -> Iterator[Labelled]:
    """Yield edges whose relation is stated, half of them of another subject: by its name, or as "the company"."""
    names = _names()
    relations = [one for family in families("train") for one in family if one.predicates]
    relations = [one for one in relations if one.kinds[0] in ("firm", "drug", "protein")]
    for relation in rng.choices(relations, [3 if one.kinds[0] == "drug" else 1 for one in relations], k=count):
        a, c = rng.sample(names[relation.kinds[0]], 2)
        b = rng.choice([name for name in names[relation.kinds[1]] if name not in (a, c)])
        text = _clause(rng.choice(relation.wordings))
        if relation.kinds[0] == "firm":
            first, second = rng.sample(DOINGS, 2)
            text = f"C {first}. A {second}. " + re.sub(r"\bA\b", f"the {rng.choice(TRADES[:4])}", text)
        text, is_stated = _filled(f"{text}.", {"A": a, "B": b, "C": c}, rng), rng.random() < 0.45
        claim = Claim(a if is_stated else c, rng.choice(relation.predicates), b.removeprefix("the "))
        if a.split()[0] != c.split()[0]:
            yield Labelled(claim, text, STATED) if is_stated else Labelled(claim, text, ANOTHER, right_subject=a)
