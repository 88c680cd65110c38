"""What one excerpt, and one whole text, does with an edge."""

from dataclasses import dataclass, replace

from edgeproof.core.domain.verdict import Attestation, Says, Stance
from edgeproof.core.judges.checks import figures_agree
from edgeproof.core.judges.grounding.edges import ENDS
from edgeproof.core.judges.grounding.excerpts import Excerpt
from edgeproof.core.judges.grounding.knowledge.cues import CUES
from edgeproof.core.judges.grounding.layout import blended
from edgeproof.core.judges.grounding.model import ANSWERS, GroundingModel, Probabilities
from edgeproof.core.judges.grounding.questions import Asked
from edgeproof.core.judges.grounding.values import right_value, with_likeliest_name, with_sequel, wrong_properties

STATED = 0.6
"""The probability that an excerpt needs to support an edge."""
NEARLY_STATED = 0.3
"""Between this and `STATED`, an excerpt gets the benefit of half the doubt if the model points at both of its ends."""
LONG_TEXT, STATED_IN_LONG, STATED_ACROSS_LONG = 500, 0.85, 0.95
"""A text of more characters has more names to confuse, so it needs more, and most where the ends are in two sentences.
These gave a precision of 93% on Re-DocRED's tuning rows."""
STATED_UNNAMED = 0.97
"""What it needs if it has no word of an end's name. The model takes one drug for another, at up to 0.9."""
SURE = 0.8
"""The probability that it needs to refute one, and that a hedge or an aim needs to overrule the trial reader."""
_DENIALS: tuple[Says, ...] = ("negation", "opposite")


@dataclass(frozen=True)
class Reading:
    excerpt: Excerpt
    probabilities: Probabilities
    says: Says
    against: float = 0.0
    """How surely it shows that the edge is false, if that is sure enough to count."""
    right_value: str | None = None
    wrong_properties: tuple[tuple[str, str], ...] = ()
    outranked: bool = False
    """Another passage is later or better placed to say, so this one takes no side."""

    @property
    def stance(self) -> Stance:
        if self.outranked:
            return "neutral"
        return "refutes" if self.against else "supports" if self.says == "states" else "neutral"

    def attestation(self, judge: str, is_own: bool) -> Attestation:
        """Return the reading as evidence. Only the edge's own texts are said to do something with it."""
        document, stance = self.excerpt.document, self.stance
        probability = 1 - self.against if stance == "refutes" else self.probabilities["states"]
        # A protocol counts for nothing, and a guess must not silence a sentence that states the claim.
        facts = document.declared_facts if document.facts.design == "protocol" else document.facts
        is_told = is_own and not (self.outranked and self.says == "states")
        return Attestation(
            document.id,
            document.study,
            stance,
            round(min(probability, 0.5) if stance == "neutral" else probability, 3),
            self.excerpt.passage,
            facts,
            judge=judge,
            says=self.says if is_told or (stance == "refutes" and self.says == "former") else None,
            right_value=self.right_value,
            wrong_properties=self.wrong_properties,
        )


def _moved(probabilities: Probabilities, origin: Says, target: Says) -> Probabilities:
    return probabilities | {origin: 0.0, target: probabilities[target] + probabilities[origin]}


def _probabilities(asked: Asked, excerpt: Excerpt, model: GroundingModel) -> Probabilities:
    """Return the model's answer, with what is known of the predicate and of the figures taken into account."""
    probabilities = model.answer(excerpt).probabilities
    if asked.symmetric:
        probabilities = _moved(probabilities, "reversed", "co_mention" if asked.mined else "states")
    if asked.timeless:
        probabilities = _moved(probabilities, "former", "states")
    if asked.mined and (excerpt.text == excerpt.sentence or excerpt.text == excerpt.document.text):
        probabilities = blended(excerpt, asked.mined, probabilities)
    if not figures_agree(asked.claim, excerpt.text):
        probabilities = _moved(probabilities, "states", "other_value")
    return _moved(probabilities, "other_value", "co_mention")  # It is another value only once that has been found.


def _needed(asked: Asked, excerpt: Excerpt, is_alone: bool) -> float:
    """Return the probability that an excerpt needs to support an edge."""
    if is_alone and not all(end.spans for end in excerpt.ends):
        return STATED_UNNAMED
    if is_alone and len(excerpt.document.text) > LONG_TEXT and excerpt.sentence != excerpt.document.text:
        return STATED_ACROSS_LONG if excerpt.leans_back else STATED_IN_LONG
    return STATED if is_alone and not asked.mined else 0.5  # The others go through a model fitted for even odds.


def _with_pointing(excerpt: Excerpt, probabilities: Probabilities, model: GroundingModel) -> Probabilities:
    """Return a doubtful answer with half of its doubt over who is meant removed, if the model points at both ends."""
    pointed = model.answer(excerpt).pointed
    agrees = all(
        any(start <= pointed.get(end, -1) < stop for start, stop in found.spans)
        for end, found in zip(ENDS, excerpt.ends, strict=True)
    )
    if not (agrees and NEARLY_STATED < probabilities["states"] <= STATED):
        return probabilities
    halves: Probabilities = {"co_mention": probabilities["co_mention"] / 2, "reversed": probabilities["reversed"] / 2}
    return probabilities | halves | {"states": probabilities["states"] + sum(halves.values())}


def read_excerpt(asked: Asked, excerpt: Excerpt, model: GroundingModel, is_alone: bool = True) -> Reading:
    """Return what an excerpt does with an edge. It refutes the edge only if it names both ends, and is sure.

    `is_alone` says that this excerpt may decide by itself, and is not weighed with others afterwards.
    """
    if excerpt.document.text in asked.normalised:
        excerpt = with_likeliest_name(excerpt, model)
    probabilities = _probabilities(asked, excerpt, model)
    if (needed := _needed(asked, excerpt, is_alone)) == STATED:
        probabilities = _with_pointing(excerpt, probabilities, model)
    if probabilities["states"] > needed:
        longer = with_sequel(excerpt)
        if wrong := tuple(wrong_properties(longer, asked.properties, model)):
            return Reading(longer, probabilities, "other_value", probabilities["states"], wrong_properties=wrong)
        return Reading(excerpt, probabilities, "states")
    says = max(ANSWERS[1:], key=probabilities.__getitem__) if probabilities["states"] < STATED else "co_mention"
    if not all(end.spans for end in excerpt.ends):
        return Reading(excerpt, probabilities, "not_named")
    against = sum(probabilities[one] for one in _DENIALS) if says in _DENIALS else probabilities[says]
    if says == "reversed" and not asked.mined:  # That A inhibits B does not show that B does not inhibit A.
        against = min(against, model.answer(replace(excerpt, edge=excerpt.edge.turned)).probabilities["states"])
    elif says not in (*_DENIALS, "former"):
        against = 0.0
    return Reading(excerpt, probabilities, says, against if against > SURE and excerpt.names_both else 0.0)


def with_right_value(asked: Asked, reading: Reading, model: GroundingModel) -> Reading:
    """Return a reading as `other_value`, if the predicate has one value and the excerpt gives another."""
    is_unstated = reading.says in ("co_mention", "not_named", "negation") and reading.probabilities["states"] < 1 - SURE
    if not (asked.single and is_unstated and (found := right_value(reading.excerpt, asked.single, model))):
        return reading
    says: Says = "negation" if reading.stance == "refutes" else "other_value"
    return replace(reading, says=says, against=found[1], right_value=found[0])


def may_undo(excerpt: Excerpt) -> bool:
    """Return whether a sentence has a word with which it could end or deny what another states."""
    return any(CUES[kind].search(excerpt.sentence) for kind in ("former", "negation"))
