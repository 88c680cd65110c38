"""The grounding model's training examples, from each labelled set. Only their training parts are read."""

import csv
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, permutations
from pathlib import Path

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.sentence import predicate_words
from edgeproof.core.judges.grounding.knowledge.cues import CUES
from edgeproof.core.judges.grounding.knowledge.predicates import is_symmetric
from edgeproof.core.judges.grounding.knowledge.relations import relations
from edgeproof.core.judges.grounding.mentions import find_ends
from training.edge_templates import template
from training.edge_variants import ANOTHER, REVERSED, STATED, UNSTATED, Labelled

from datasets import grounding, is_held_out, rows, semrep

LABELS = Path(__file__).parents[1] / "labels"
DIMB = {
    "INCREASES": "increases",
    "DECREASES": "decreases",
    "AFFECTS": "affects",
    "IMPROVES": "improves",
    "PREVENTS": "prevents",
    "CAUSES": "causes",
    "PREDISPOSES": "predisposes",
    "INTERACTS_WITH": "interacts_with",
    **dict.fromkeys(("ASSOCIATED_WITH", "POS_ASSOCIATED_WITH", "NEG_ASSOCIATED_WITH"), "associated_with"),
}
FEWREL = {
    "crosses": "CROSSES",
    "original language of film or TV show": "originalLanguage",
    "position played on team / speciality": "PLAYS_AS",
    "located in or next to body of water": "LIES_ON",
    "follows": "SUCCEEDS",
    "mother": "CHILD_OF",
    "member of": "BELONGS_TO",
    "member of sports team": "PLAYS_FOR",
    "award received": "WON",
    "present in work": "CHARACTER_IN",
    "product or material produced": "MAKES",
    "material used": "MADE_OF",
    "Cause-Effect": "CAUSES",
    "Component-Whole": "PART_OF",
    "Content-Container": "STORED_IN",
    "Message-Topic": "DESCRIBES",
    "Product-Producer": "MADE_BY",
    "Entity-Origin": "COMES_FROM",
    "Instrument-Agency": "USED_BY",
}
"""The relations whose names are no predicates, or are held out."""
_SAID = {"stated": "states", "negated": "negation", "not_stated": "co_mention"}


def held_out(data: Path) -> set[str]:
    """Return the words of the predicates that no example may have."""
    names = {row["predicate"] for name in ("webnlg", "redocred") for row in grounding(data, name, "test")}
    return {predicate_words(name) for name in names if is_held_out(name)}


def _claim(row: dict) -> Claim:
    return Claim(row["subject"], row["predicate"], row["object"])


def from_grounding(data: Path, name: str) -> Iterator[Labelled]:
    """Yield the edges of WebNLG or Re-DocRED. Their labels ignore time, so a fact that has ended may be `former`."""
    found, stated = grounding(data, name, "train"), defaultdict(list)
    for row in found:
        if row["label"]:
            stated[row["passage"], row["predicate"]].append(row)
    for row in found:
        claim, text = _claim(row), row["passage"]
        if row["label"]:
            yield Labelled(claim, text, STATED | ({"former"} if CUES["former"].search(text) else set()))
        elif row["kind"] != "reversed":
            true = stated[text, row["predicate"]]
            subject = next((one["subject"] for one in true if one["object"] == claim.object), None)
            object_ = next((one["object"] for one in true if one["subject"] == claim.subject), None)
            yield Labelled(claim, text, ANOTHER if subject or object_ else ANOTHER | REVERSED, 1, subject, object_)
        elif not is_symmetric(predicate_words(claim.predicate)):
            yield Labelled(claim, text, REVERSED)


def _joined(tokens: list[str]) -> str:
    return re.sub(r" (?=[,.;:)%]|'s\b)|(?<=\() | (?=- )|(?<= -) ", "", " ".join(" ".join(tokens).split()))


def from_fewrel(data: Path) -> Iterator[Labelled]:
    """Yield FewRel's sentences, but for those from PubMed, whose labels the sentences seldom state."""
    for row in rows(data / "grounding" / "fewrel.jsonl.gz"):
        name, _, order = row["relation"].partition("(e")
        if row["part"] == "pubmed" or len(row["tokens"]) > 36 or (order and name not in FEWREL):
            continue
        subject, object_ = (_joined([row["tokens"][at] for at in row[end]]) for end in ("subject", "object"))
        ends = (object_, subject) if order.startswith("2") else (subject, object_)
        yield Labelled(Claim(ends[0], FEWREL.get(name, name), ends[1]), _joined(row["tokens"]), STATED, 0.7)


def from_labels(name: str) -> Iterator[Labelled]:
    """Yield one file's model-labelled edges."""
    with (LABELS / name).open(encoding="utf-8") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            answers = {_SAID.get(row["label"], row["label"])}
            if row["label"] == "planned" and CUES["hedge"].search(row["text"]):
                answers.add("hedge")
            allowed = ANOTHER if answers == UNSTATED else frozenset(answers)
            yield Labelled(_claim(row), row["text"], allowed, right_object=row.get("right"))


def from_paragraphs(rng: random.Random) -> Iterator[Labelled]:
    """Yield the model-labelled edges of encyclopedic paragraphs, and false ones that pair their ends wrongly."""
    for line in (LABELS / "paragraphs.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        text, stated = row["text"], row["stated"]
        yield from (Labelled(Claim(*edge), text, STATED) for edge in stated)
        yield from (Labelled(Claim(*edge), text, ANOTHER | REVERSED) for edge in row["unstated"])
        linked = {frozenset((subject, object_)) for subject, _, object_ in stated}
        mixed = [
            Claim(subject, predicate, object_)
            for (subject, predicate, own), (_, _, object_) in permutations(stated, 2)
            if subject != object_ and {subject, object_} not in linked and own[-1].isdigit() == object_[-1].isdigit()
        ]
        yield from (Labelled(claim, text, ANOTHER | REVERSED, 0.7) for claim in rng.sample(mixed, min(3, len(mixed))))


def from_semrep(data: Path) -> Iterator[Labelled]:
    """Yield SemRep's triples, the right and the wrong with equal weight in all. Its annotators accept a hedge or an aim."""
    triples = semrep(data, "train")
    right = sum(row["label"] for row in triples) / len(triples)
    for row in triples:
        claim, text = _claim(row), row["passage"]
        if row["label"]:
            spans = [span for end in find_ends(text, [claim.subject], [claim.object]) for span in end.spans] or [(0, 0)]
            first, last = min(spans)[0], max(spans)[1]
            clause = text[max(first - 80, *(text.rfind(stop, 0, first) for stop in ",;"), 0) : last + 30]
            unsure = {kind for kind in ("hedge", "aim") if CUES[kind].search(clause)}
            yield Labelled(claim, text, STATED | unsure, 0.5 / right)
        else:
            relation = relations()[claim.predicate.lower()]
            faults = {"negation": CUES["negation"].search(text), "reversed": not relation.symmetric}
            faults["opposite"] = bool(relation.opposite)
            yield Labelled(claim, text, UNSTATED | {name for name, can in faults.items() if can}, 0.5 / (1 - right))


def from_dimb(data: Path, rng: random.Random) -> Iterator[Labelled]:
    """Yield DiMB-RE's relations, and for each sentence with one, a pair of entities that has none."""
    answers = {"Factual": {"states", "hedge"}, "Negated": {"negation"}, "Unknown": {"aim", "hedge", "co_mention"}}
    for row in rows(data / "dimb_re" / "train.jsonl.gz"):
        befores = accumulate(map(len, row["sentences"]), initial=0)
        for words, entities, found, before in zip(
            row["sentences"], row["ner"], row["relations"], befores, strict=False
        ):
            names = {(a, b): _joined(words[a - before : b - before + 1]) for a, b, _ in entities if a >= before}
            links = {((a, b), (c, d)): rest for a, b, c, d, *rest in found if {(a, b), (c, d)} <= names.keys()}
            known = [(ends, DIMB[kind], answers[how]) for ends, (kind, how) in links.items() if kind in DIMB]
            if not known or len(words) > 45:
                continue
            unlinked = [(a, b) for a, b in permutations(names, 2) if not {(a, b), (b, a)} & links.keys()]
            chosen = rng.sample(known, min(2, len(known)))
            chosen += [(ends, known[0][1], UNSTATED) for ends in rng.sample(unlinked, min(1, len(unlinked)))]
            for (a, b), predicate, allowed in chosen:
                if names[a] and names[b] and names[a] != names[b]:
                    yield Labelled(Claim(names[a], predicate, names[b]), _joined(words), frozenset(allowed))


def from_templates(data: Path, count: int, rng: random.Random) -> Iterator[Labelled]:
    """Yield made-up biomedical sentences. Their names are from triples of the same predicate, in either order."""
    triples = semrep(data, "train")
    by_relation = {name: [row for row in triples if row["predicate"].lower() == name] for name in relations()}
    usual = [*relations().values(), *map(relations().get, ("inhibits", "stimulates") * 3 + ("treats", "causes"))]
    for _ in range(count):
        relation = rng.choice(usual)
        answers = ["states"] * 4 + ["negation", "co_mention", "hedge", "aim"] * 2
        answers += ["reversed"] * 2 * (not relation.symmetric) + ["opposite"] * 3 * bool(relation.opposite)
        answer = rng.choice(answers)
        own, other = (rng.choice(by_relation[relation.name] if rng.random() < 0.8 else triples) for _ in "ab")
        a, b, c, d = (" ".join(row[end].split("|")[0].split()) for row in (own, other) for end in ("subject", "object"))
        a, b = (b, a) if rng.random() < (0.5 if answer == "reversed" else 0.1) else (a, b)
        text = template(relation.name, relation.opposite, answer, rng).format(a=a, b=b, c=c, d=d)
        spellings = {"inhibits": ["decreases", "reduces"], "stimulates": ["increases", "activates"]}
        predicate = rng.choice([relation.name, *spellings.get(relation.name, ())])
        if len({a, b, c, d}) == 4:
            a, b = (b, a) if relation.symmetric and rng.random() < 0.5 else (a, b)
            yield Labelled(Claim(a, predicate, b), text, frozenset({answer}), 0.6)


def in_own_words(webnlg: list[Labelled], rng: random.Random) -> Iterator[Labelled]:
    """Yield claims that come as a sentence: a short WebNLG text, against another that has its edge or lacks it."""
    by_text, by_subject = defaultdict(set), defaultdict(set)
    for one in webnlg:
        if "states" in one.answers:
            by_text[one.text].add(one.claim)
            by_subject[one.claim.subject].add(one.text)
    for sentence, (claim, *more) in by_text.items():
        if more or len(sentence.split()) > len(f"{claim.subject} {claim.object}".split()) + 7:
            continue
        others = sorted(by_subject[claim.subject] - {sentence})
        having = [text for text in others if claim in by_text[text]]
        lacking = [text for text in others if claim.object.split()[0].lower() not in text.lower()]
        said = replace(claim, sentence=sentence)
        for texts, answers in ((having, STATED), (having, STATED), (lacking, ANOTHER)):
            if texts:
                yield Labelled(said, rng.choice(texts), answers)
        wrong = [(text, one.object) for text in having for one in sorted(by_text[text] - {claim}, key=str)]
        if (wrong := [one for one in wrong if one[1] not in sentence]) and claim.object in sentence:
            text, other = rng.choice(wrong)
            yield Labelled(replace(said, object=other, sentence=sentence.replace(claim.object, other)), text, ANOTHER)


def under_other_names(data: Path, rng: random.Random) -> Iterator[Labelled]:
    """Yield SemRep's triples with an end under another name of its concept, or under the name of another concept."""
    concepts, names = defaultdict(set), defaultdict(set)
    for name in ("biored", "bc5cdr", "ncbi_disease"):
        for row in rows(data / "names" / f"{name}.jsonl.gz"):
            concepts[row["mention"].lower()].add(row["concept"])
            names[row["concept"]].add(row["mention"])
    stated = [one for one in from_semrep(data) if "states" in one.answers and len(one.text) < 200]
    for one in stated:
        end = rng.choice(["subject", "object"])
        own = getattr(one.claim, end)
        known = sorted({name for concept in concepts[own.lower()] for name in names[concept]})
        known = [name for name in known if len(name) > 5 and name.lower() not in one.text.lower()]
        formal = rng.choice(["{} protein, human", "{} gene", "{}, NOS", "{} (finding)", "{} preparation", "Human {}"])
        other = getattr(rng.choice([x for x in stated if x.claim.predicate == one.claim.predicate]).claim, end)
        if known:
            yield one.changed(one.answers, **{end: rng.choice(known)})
        elif (draw := rng.random()) < 0.12:
            yield one.changed(one.answers, **{end: formal.format(own)})
        elif draw < 0.35 and other.lower() not in one.text.lower() and other.lower() not in ("patients", "patient"):
            yield replace(one.changed(ANOTHER, **{end: other}), **{f"right_{end}": own})
