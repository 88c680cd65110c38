"""The value that a sentence gives in place of an edge's own: for one of its ends, a date or an amount."""

import re
from collections.abc import Iterator
from dataclasses import replace

from edgeproof.core.judges.grounding.edges import ENDS, End
from edgeproof.core.judges.grounding.excerpts import Excerpt
from edgeproof.core.judges.grounding.knowledge.places import is_said_within, may_overlap
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.text.edge_properties import PropertyKind, property_kind
from edgeproof.core.text.quantities import AMOUNT, DATE, SHARE, currency_of, number_of, same_amount, same_day

SURE_OF_VALUE = 0.9
"""How surely the sentence must state the edge with the other value in its place."""
_CAPITALISED = r"[^\W\da-z_][\w'’]*(?:-[A-Z]\w*)*"
_NAME = re.compile(rf"(?!(?:The|An?|In|At|Its)\b){_CAPITALISED}(?:(?: (?:de|van|von|upon|&))? {_CAPITALISED})*")
_FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?(?: [mb]illion)?")
_LINKS: dict[PropertyKind, str] = {"date": "in", "start": "since", "end": "until", "amount": "for", "share": "with"}
_OF_THE_DEAL = re.compile(
    r"\s*(?:The|That|This) (?:\S+ ){0,2}(?:deal|price|purchase|transaction|acquisition|sale|agreement|contract|round|"
    r"investment|takeover|appointment)\b.*?[.!?](?= [A-Z]|\s*$)|\s*It (?:paid|cost|closed)\b.*?[.!?](?= [A-Z]|\s*$)"
)
MOST_VALUES = 4
"""The dates or amounts of one sentence that are put to the model."""


def _states(excerpt: Excerpt, model: GroundingModel) -> float:
    return model.answer(excerpt).probabilities["states"]


def right_value(excerpt: Excerpt, end: End, model: GroundingModel) -> tuple[str, float] | None:
    """Return what an excerpt has in place of one end, and how surely. The model points at it, and then confirms it."""
    at = ENDS.index(end)
    own, pointed = (excerpt.edge.subjects, excerpt.edge.objects)[at][0], model.answer(excerpt).pointed.get(end)
    if pointed is None or not excerpt.ends[1 - at].whole:
        return None
    kind = DATE if DATE.fullmatch(own) else _FIGURE if _FIGURE.match(own) else _NAME
    taken = [span for found in excerpt.ends for span in found.whole]
    taken += [found.span() for found in DATE.finditer(excerpt.text) if kind is not DATE]
    others = [
        one for one in kind.finditer(excerpt.text) if not any(a < one.end() and one.start() < b for a, b in taken)
    ]
    if not others:
        return None
    value = min(others, key=lambda one: max(one.start() - pointed, pointed - one.end(), 0))[0].removesuffix("'s")
    if {DATE: same_day, _FIGURE: same_amount, _NAME: may_overlap}[kind](own, value):
        return None
    if kind is _NAME and is_said_within(excerpt.text, value, own):
        return None
    sure = _states(replace(excerpt, edge=excerpt.edge.with_end(end, value)), model)
    return (value, sure) if sure > SURE_OF_VALUE else None


def with_likeliest_name(excerpt: Excerpt, model: GroundingModel) -> Excerpt:
    """Return an excerpt that lacks one end's name, with the word that the model points at as that end."""
    missing = [end for end, found in zip(ENDS, excerpt.ends, strict=True) if not found.spans]
    if len(missing) != 1 or (at := model.answer(excerpt).pointed.get(missing[0])) is None:
        return excerpt
    taken = [span for found in excerpt.ends for span in found.spans]
    word = next((one[0] for one in re.finditer(r"[\w-]+", excerpt.text) if one.start() <= at < one.end()), None)
    if not word or any(start <= at < end for start, end in taken):
        return excerpt
    return replace(excerpt, edge=excerpt.edge.with_end(missing[0], word))


def _agree(kind: PropertyKind, own: str, given: str) -> bool:
    if kind == "share":
        return same_amount(own, given) or same_amount(f"{100 * (number_of(own) or 0)}", given)
    if kind == "amount":  # Sums in two currencies cannot be compared.
        return same_amount(own, given) or len({currency_of(own), currency_of(given)} - {None}) > 1
    return same_day(own, given)


def with_sequel(excerpt: Excerpt) -> Excerpt:
    """Return an excerpt with the next sentence, if that goes on about the same deal."""
    document, passage = excerpt.document, excerpt.passage
    if not (found := _OF_THE_DEAL.match(document.text, passage.end, passage.end + 400)):
        return excerpt
    return replace(
        excerpt, passage=document.passage(passage.start, found.end()), text=f"{excerpt.text} {found[0].strip()}"
    )


def wrong_properties(
    excerpt: Excerpt, properties: tuple[tuple[str, str], ...], model: GroundingModel
) -> Iterator[tuple[str, str]]:
    """Yield each property for which an excerpt that states the edge gives another value, with that value.

    A sentence has other dates and sums than its edge's, so the model says which of them is the edge's.
    """
    for name, own in properties:
        if not (kind := property_kind(name, own)):
            continue
        given = [one[0] for one in {"amount": AMOUNT, "share": SHARE}.get(kind, DATE).finditer(excerpt.text)]
        if all(_agree(kind, own, value) for value in given):
            continue
        probabilities = {}
        for value in given[:MOST_VALUES]:
            wording = f"{excerpt.edge.wording.rstrip('.')} {_LINKS[kind]} {value}."
            answer = model.answer(replace(excerpt, edge=excerpt.edge._replace(wording=wording))).probabilities
            probabilities[value] = answer["states"] + answer["former"]
        best = max(probabilities, key=probabilities.__getitem__)
        if probabilities[best] > 0.5 and not any(_agree(kind, own, v) and probabilities.get(v, 1) > 0.5 for v in given):
            yield name, best
