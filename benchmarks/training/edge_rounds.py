"""Drawing one round of the grounding model's examples, and encoding them as the judge would."""

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import predicate_words
from edgeproof.core.judges.grounding.edges import edge_of
from edgeproof.core.judges.grounding.excerpts import Excerpt, excerpt_at, find_excerpts
from edgeproof.core.judges.grounding.mentions import find_ends
from edgeproof.core.judges.grounding.model import ANSWERS, marked, pieces_of
from edgeproof.core.text.windows import find_windows
from training import edge_examples
from training.dated_edges import dated_edges
from training.edge_neighbours import about_another, neighbour_edges
from training.edge_variants import ANOTHER, STATED, Labelled, inverted, variant, with_longer_name
from training.news_templates import news_edges

from datasets import cached_entailment, examples, schema

LONGEST = 128
"""In word pieces. Longer examples cost too much."""
VARIED = ("webnlg", "redocred", "fewrel", "labels", "news")
"""The sets of everyday edges, from which rules make more."""
FIRMS_FIRST = ("ACQUIRED", "OWNS", "SUPPLIES", "BASED_IN", "HEADQUARTERED_IN", "FOUNDED_IN", "LISTED_ON")
"""Predicates whose subject is a firm."""
WINDOWS = 4
"""Read of each FactBench fact's pages."""


class Encoded(NamedTuple):
    ids: tuple[int, ...]
    marks: tuple[int, ...]
    allowed: list[bool]
    pointed: tuple[list[int], list[int]]
    """For each end, the pieces of what the text has in its place."""
    weight: float
    source: str


def encoded(excerpt: Excerpt, one: Labelled, source: str) -> Encoded:
    pieces, offsets = pieces_of(marked(excerpt))
    right = find_ends(excerpt.text, *([name] if name else [] for name in (one.right_subject, one.right_object)))
    subject, object_ = (
        [at for at, (_, last) in enumerate(offsets, 1) if any(a < last <= b for a, b in end.spans)] for end in right
    )
    return Encoded(*pieces, [answer in one.answers for answer in ANSWERS], (subject, object_), one.weight, source)


def bag(one: Labelled, source: str, rng: random.Random) -> list[Encoded]:
    """Return the excerpts of which at least one has the example's label. If that is `co_mention`, all have it."""
    document, edge = Document("text", one.text), edge_of(one.claim, Schema())
    found = find_excerpts(edge, document, 3)
    if len(found) > 1 and len(one.text) < 200 and rng.random() < 0.5:
        found = [replace(found[0], text=one.text)]
    elif found and "co_mention" in one.answers:
        found = rng.sample(found, min(2, len(found))) if len(one.text) > 300 else [rng.choice(found[:1] + found[:2])]
    return [each for excerpt in found if len((each := encoded(excerpt, one, source)).ids) <= LONGEST]


def from_pages(data: Path) -> list[Encoded]:
    """Return the windows of FactBench's pages. Of a true fact, the large entailment model says which ones state it."""
    known, teacher, found = schema(data / "factbench"), cached_entailment(), []
    for example in examples(data / "factbench", "fit"):
        edge = edge_of(example.claim, known)
        for window in find_windows(edge.subjects[0], edge.words, edge.objects[0], example.documents).ranked[:WINDOWS]:
            excerpt, answers = excerpt_at(edge, window.document, window.position), ANOTHER | {"reversed", "negation"}
            if example.gold["label"]:
                entailed = teacher.infer([(excerpt.text, marked(excerpt).claim)])[0].entailment
                if entailed < 0.5 and (entailed > 0.02 or excerpt.ends[1].spans):
                    continue
                answers = STATED if entailed >= 0.5 else ANOTHER
            found.append(encoded(excerpt, Labelled(example.claim, "", answers), "pages"))
    return [one for one in found if len(one.ids) <= LONGEST]


class Sources:
    """Every set's examples, each dealt in a shuffled order that goes round again when it runs out."""

    def __init__(self, data: Path) -> None:
        rng, self._unseen = random.Random(0), edge_examples.held_out(data)
        webnlg = list(edge_examples.from_grounding(data, "webnlg"))
        sets = {
            "webnlg": webnlg,
            "redocred": list(edge_examples.from_grounding(data, "redocred")),
            "fewrel": list(edge_examples.from_fewrel(data)),
            "labels": list(edge_examples.from_labels("edges.tsv")),
            "news": list(edge_examples.from_labels("news-edges.tsv")),
            "semrep": list(edge_examples.from_semrep(data)),
            "dimb": list(edge_examples.from_dimb(data, rng)),
            "templates": list(edge_examples.from_templates(data, 8000, rng)),
            "own words": list(edge_examples.in_own_words(webnlg, rng)),
            "other names": list(edge_examples.under_other_names(data, rng)),
        }
        sets["dated"] = list(dated_edges(sorted({one.claim.subject for one in sets["news"]}), 2000, rng))
        firms = sorted({one.claim.subject for one in sets["news"] if one.claim.predicate in FIRMS_FIRST})
        sets["made-up news"] = list(news_edges(firms, 4000, rng))
        sets["neighbours"] = list(neighbour_edges("train", 8000, rng))
        sets["about another"] = list(about_another(2000, rng))
        sets["paragraphs"] = list(edge_examples.from_paragraphs(rng))
        for name in VARIED:
            sets[f"{name} by rule"] = list(self._variants(sets[name], rng))
        self.sets = {name: rng.sample(found, len(found)) for name, found in sets.items()}
        self.pages = rng.sample(pages := from_pages(data), len(pages))

    @staticmethod
    def _variants(found: list[Labelled], rng: random.Random) -> Iterator[Labelled]:
        stated, alike = [one for one in found if "states" in one.answers], defaultdict(list)
        for one in stated:
            alike[one.claim.predicate].append(one)
        return (variant(one, alike[one.claim.predicate], stated, rng) for one in stated * 2)

    def draw(self, name: str, start: int, count: int, rng: random.Random) -> Iterator[list[Encoded]]:
        """Yield the bags of a set's next examples, some with an inverse predicate or a fuller name."""
        if name == "pages":
            yield from ([one] for one in islice(cycle(self.pages), start, start + count))
            return
        for one in islice(cycle(self.sets[name]), start, start + count):
            if name.split()[0] in VARIED:
                one = inverted(one) if rng.random() < 0.25 and one.answers != {"other_value"} else one
                one = with_longer_name(one, rng) if rng.random() < 0.06 else one
            if predicate_words(one.claim.predicate) not in self._unseen and (found := bag(one, name, rng)):
                yield found
