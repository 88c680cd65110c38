"""Reading an edge's own texts, or a few short documents, sentence by sentence."""

import math
from collections.abc import Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.verdict import Attestation, Says, Stance
from edgeproof.core.judges.grounding.excerpts import Excerpt, find_excerpts
from edgeproof.core.judges.grounding.knowledge.cues import CUES
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.grounding.questions import Asked
from edgeproof.core.judges.grounding.reading import Reading, may_undo, read_excerpt, with_right_value
from edgeproof.core.judges.grounding.timeline import in_time

MOST_EXCERPTS = 4
"""Read of one text."""
MOST_TEXTS = 8
"""Read of those that a search found or that a graph links to the ends. Every text that a row gives is read."""
LONGEST_JOINED = 700
"""The characters of a text that are read at once, where no single sentence states the edge."""
BEYOND_DOUBT = 0.95
"""The probability that a statement needs to end the reading of its text, or to outrank a denial or a plan there."""
_UNDOING: tuple[Says, ...] = ("negation", "opposite", "planned")


def _joined(excerpts: Sequence[Excerpt]) -> Excerpt | None:
    """Return the stretch of a text that holds all these excerpts as one, if it is short."""
    first, document = excerpts[0], excerpts[0].document
    start, end = min(one.passage.start for one in excerpts), max(one.passage.end for one in excerpts)
    if len(excerpts) < 2 or end - start > LONGEST_JOINED:
        return None
    passage = document.passage(start, end)
    return replace(first, passage=passage, sentence=passage.text, text=" ".join(passage.text.split()))


def _telling(one: Reading) -> tuple[float, ...]:
    is_named = one.says not in ("co_mention", "not_named")
    of_fault = one.probabilities[one.says] if is_named and one.says != "states" else 0
    sure = one.against or one.probabilities["states"] + of_fault
    return one.stance != "neutral", not one.outranked, one.says == "former", one.says == "states", is_named, sure


def _is_beyond_doubt(statement: Reading) -> bool:
    """Return whether a statement stands, though another sentence of its text denies the edge or only plans it.

    "The deal has closed" fulfils a plan, and "The deal cannot close yet" does not. The model confuses the two.
    """
    excerpt = statement.excerpt
    is_qualified = any(CUES[kind].search(excerpt.sentence) for kind in ("negation", "hedge", "planned"))
    return statement.probabilities["states"] > BEYOND_DOUBT and not (
        is_qualified and excerpt.passage.text != excerpt.sentence
    )


def read_text(asked: Asked, excerpts: Sequence[Excerpt], model: GroundingModel) -> Reading:
    """Return the reading that decides what one text does with an edge, given its excerpts with the best first."""
    readings: list[Reading] = []
    for excerpt in excerpts:
        if may_undo(excerpt) or not any(one.says == "states" and _is_beyond_doubt(one) for one in readings):
            readings.append(read_excerpt(asked, excerpt, model))
    # A claim in its writer's own words often sums up several sentences.
    if asked.claim.sentence and all(one.stance == "neutral" for one in readings) and (joined := _joined(excerpts)):
        readings.append(read_excerpt(asked, joined, model))
    if not any(one.says == "states" for one in readings):
        readings = [with_right_value(asked, one, model) for one in readings]
    readings = in_time(asked, readings)
    if any(one.says in _UNDOING and one.probabilities[one.says] > 0.5 for one in readings):
        readings = [one for one in readings if one.says != "states" or _is_beyond_doubt(one)]
    if any(one.says == "planned" for one in readings):  # "It cannot close until May" denies nothing.
        readings = [r for r in readings if r.says != "negation" or not CUES["planned"].search(r.excerpt.sentence)]
    return max(readings, key=_telling)


def read_texts(
    asked: Asked, given: Sequence[Document], found: Sequence[Document], model: GroundingModel
) -> list[Reading]:
    """Return one reading for each text that was given for the edge, and for the likeliest of those that were found."""
    own, others = (
        [excerpts for text in texts if (excerpts := find_excerpts(asked.edge, text, MOST_EXCERPTS))]
        for texts in (given, found)
    )
    naming = [one for one in others if any(all(end.spans for end in excerpt.ends) for excerpt in one)]
    # A text that could end the fact must not be crowded out by many that state it.
    naming.sort(key=lambda one: -one[0].score)
    best, rest = naming[: MOST_TEXTS // 2], naming[MOST_TEXTS // 2 :]
    chosen = (best + sorted(rest, key=lambda one: not any(map(may_undo, one))))[:MOST_TEXTS]
    if asked.single or not naming:
        rest = sorted((one for one in others if one not in naming), key=lambda one: -one[0].score)
        chosen += [one[:2] for one in rest[:2]]
    return in_time(asked, [read_text(asked, excerpts, model) for excerpts in own + chosen])


def together(found: Sequence[Attestation]) -> float:
    """Return the probability of a claim from its sources' sentences.

    A source that does not state a claim is no evidence against it, so only the sides that are taken add up.
    """
    best: dict[tuple[Stance, str], float] = {}
    for one in found:
        sure = 1 - one.probability if one.stance == "refutes" else one.probability
        best[one.stance, one.study] = max(sure, best.get((one.stance, one.study), 0))
    unstated, undenied = (
        math.prod(1 - sure for (stance, _), sure in best.items() if stance == side) for side in ("supports", "refutes")
    )
    if undenied == 1:
        return max(1 - unstated, *(one.probability for one in found))
    return 0.5 if unstated < 1 else undenied
