"""Reading many or long documents for a fact, such as web pages. A few passages are read, and weighed together."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import is_iri
from edgeproof.core.inference.linear import Features, dot, logit, shipped, sigmoid
from edgeproof.core.judges.grounding.edges import Edge
from edgeproof.core.judges.grounding.excerpts import excerpt_at
from edgeproof.core.judges.grounding.knowledge.cues import CUES
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.grounding.questions import Asked
from edgeproof.core.judges.grounding.reading import Reading, read_excerpt, with_right_value
from edgeproof.core.judges.grounding.timeline import in_time
from edgeproof.core.text.windows import Window, Windows, find_windows

ROUNDS = (3, 3)
"""Passages are read in rounds, and reading stops when a round settles the claim."""
SETTLED = 0.9
"""Two passages that state a claim this surely settle it."""
NAMED = 0.7
"""The share of a name's weight that a window must hold to name it."""
OF_RDF = ("bias", "best", "object_named", "side_by_side")
"""The features that an RDF graph's facts are weighed by. In cross-validation the others only added noise there."""


@dataclass(frozen=True)
class PageReading:
    """What the documents say of the claim, leaving aside whether it is negated."""

    readings: list[Reading]
    features: Features
    is_rdf: bool
    """An RDF graph holds much that no prose states, and its errors are near misses, so it has weights of its own."""

    @property
    def probability(self) -> float:
        fitted = sigmoid(dot(shipped("judges", "pages")["rdf" if self.is_rdf else "claim"], self.features))
        if any(one.stance == "supports" for one in self.readings):
            return fitted
        return min(fitted, *(1 - one.against for one in self.readings if one.stance == "refutes"), 1)


def _may_undo(asked: Asked, window: Window) -> bool:
    text = window.passage.text
    denies = window.predicate > 0.3 and CUES["negation"].search(text)
    ends = not asked.timeless and CUES["former"].search(text)
    return min(window.subject, window.object) > NAMED and bool(denies or ends)


def _may_give_another(asked: Asked, window: Window) -> bool:
    return (
        asked.single == "object" and min(window.subject, window.predicate) > NAMED and not window.document_names_object
    )


def read_pages(asked: Asked, named: Edge, documents: Sequence[Document], model: GroundingModel) -> PageReading | None:
    """Read the passages that name the claim's ends, or return None if there are none.

    `named` is the edge under the names that these documents use.
    """
    windows = find_windows(named.subjects[0], named.words, named.objects[0], documents)
    if not windows.ranked:
        return None

    def read(window: Window) -> Reading:
        reading = read_excerpt(asked, excerpt_at(asked.edge, window.document, window.position), model, is_alone=False)
        is_unopposed = _may_give_another(asked, window) and not windows.side_by_side
        return with_right_value(asked, reading, model) if is_unopposed else reading

    readings: list[Reading] = []
    for size in ROUNDS:
        readings += map(read, windows.ranked[len(readings) : len(readings) + size])
        unread = windows.ranked[len(readings) :]
        is_settled = sum(one.probabilities["states"] > SETTLED for one in readings) >= 2
        if is_settled or not any(w.object > 0.5 for w in unread):
            break
    is_rdf = is_iri(asked.claim.predicate)
    features = {name: value for name, value in _features(readings, windows).items() if name in OF_RDF or not is_rdf}
    # Stopping early must not hide the best case against the claim.
    against = [w for w in unread if _may_undo(asked, w) or (_may_give_another(asked, w) and not windows.side_by_side)]
    readings = _without_strays(readings + list(map(read, against[:1])))
    return PageReading(in_time(asked, readings), features, is_rdf)


def _without_strays(readings: list[Reading]) -> list[Reading]:
    """Let a denial take no side if it is outvoted, or is another value from one page. It is usually of a namesake.

    Nor does a reversal, which on such pages mostly shows a predicate that holds both ways, as an alias does.
    """
    supporting, refuting = (
        {one.excerpt.document.study for one in readings if one.stance == stance} for stance in ("supports", "refutes")
    )
    outvoted = len(supporting) > 2 * len(refuting)

    def is_stray(one: Reading) -> bool:
        is_lone_value = one.says == "other_value" and len(refuting) < 2
        return one.says != "former" and (outvoted or is_lone_value or one.says == "reversed")

    return [replace(one, outranked=True) if one.against and is_stray(one) else one for one in readings]


def _features(readings: list[Reading], windows: Windows) -> Features:
    stated = [one.probabilities["states"] for one in readings]
    ranked, read = sorted(stated, reverse=True), windows.ranked[: len(readings)]
    return {
        "bias": 1.0,
        "best": logit(ranked[0]) / 5,
        "second": logit(ranked[1] if len(ranked) > 1 else ranked[0] / 2) / 5,
        "mean": sum(stated) / len(stated),
        "first_read": stated[0],
        "stated_by_name": max(p * min(w.subject, w.object) for p, w in zip(stated, read, strict=True)),
        "stated_in_its_words": max(p * w.predicate for p, w in zip(stated, read, strict=True)),
        "object_named": max(w.object for w in read),
        "side_by_side": (windows.side_by_side + 0.5) / (windows.naming_subject + 1),
        "sources": math.log1p(windows.side_by_side) / 2,
    }
