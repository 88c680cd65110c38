"""How a mined edge's ends lie in its sentence: their order, distance and neighbours.

A text miner's mistakes follow from these, so a logistic model on them is blended with the grounding model's answer.
"""

import math
import re

from edgeproof.core.domain.verdict import Says
from edgeproof.core.inference.linear import logit, shipped, sigmoid
from edgeproof.core.judges.grounding.excerpts import Excerpt
from edgeproof.core.judges.grounding.knowledge.relations import EdgeRelation, relations
from edgeproof.core.judges.grounding.model import Probabilities
from edgeproof.core.text.terms import stem

PLAIN_FAULT = 0.9
"""A fault that the model is this sure of stands. SemRep seldom makes these, so the layout has not learnt them."""
_PLAIN_FAULTS: tuple[Says, ...] = ("negation", "opposite", "reversed", "former", "planned", "other_value")
_READ_RIGHTLY: tuple[Says, ...] = ("states", "hedge", "aim")
_TOKEN = re.compile(r"[^\W_]+|[^\w\s]")
_LINKS = frozenset("of by on in with and or to for from as but that which , ; : ( ) - /".split())


def layout(excerpt: Excerpt, relation: EdgeRelation) -> set[str]:
    """Return the names of the features of an excerpt that names both ends, taking their two nearest mentions."""
    text, (subjects, objects) = excerpt.text.lower(), excerpt.ends
    pairs = ((subject, object_) for subject in subjects.whole for object_ in objects.whole)
    subject, object_ = min(pairs, key=lambda pair: max(pair)[0] - min(pair)[1])
    first, second = sorted((subject, object_))
    order, opposite = "so" if first == subject else "os", relations().get(relation.opposite or "")

    def tokens(start: int, end: int) -> list[str]:
        return [
            "REL" if relation.words.match(word) else "OPP" if opposite and opposite.words.match(word) else stem(word)
            for word in _TOKEN.findall(text[start:end])
        ]

    before, between, after = tokens(0, first[0]), tokens(first[1], second[0]), tokens(second[1], len(text))
    distance = "overlap" if second[0] < first[1] else len(between).bit_length()
    frame = [word for word in between if word in _LINKS or word in ("REL", "OPP")]
    found = {f"relation {relation.name}", f"relation {relation.name} {order}", f"distance {distance}"}
    found |= {f"distance {distance} {order}", f"distance {distance} {relation.name}", f"length {len(text) // 50}"}
    found |= {f"between {word}" for word in between} | {f"between {word} {order}" for word in frame}
    found |= {f"frame {order} {' '.join(frame[:4])}", f"frame {order} {relation.name} {' '.join(frame[:2])}"}
    found |= {f"earlier {word}" for word in before[-4:]} | {f"later {word}" for word in after[:3]}
    found |= {f"relation words {min(between.count('REL') + between.count('OPP'), 3)}"}
    sides = (before[-1:], between[:1] or ["NEXT"]), (between[-1:] or ["NEXT"], after[:1])
    for end, (left, right), span in zip(order, sides, (first, second), strict=True):
        name = [stem(word) for word in _TOKEN.findall(text[span[0] : span[1]])] or [""]
        found |= {f"{end} left {''.join(left)}", f"{end} right {''.join(right)}", f"{end} words {min(len(name), 3)}"}
        found |= {f"{end} is {name[-1]}", f"{end} is {name[-1]} {relation.name}", f"{end} ends {name[-1][-3:]}"}
        for side, word in (("left", "".join(left)), ("right", "".join(right))):
            kind = word if word in _LINKS or not word.islower() else "word"
            found |= {f"{end} {side} {kind} {order}", f"{end} {side} {kind} {relation.name}"}
    return found


def read_rightly(probabilities: Probabilities) -> float:
    """Return the probability that the sentence relates the ends as the edge does, be it with a hedge or as an aim."""
    return sum(probabilities[answer] for answer in _READ_RIGHTLY)


def blended(excerpt: Excerpt, relation: EdgeRelation, probabilities: Probabilities) -> Probabilities:
    """Weigh the model's answer with the sentence's layout. The model alone says which fault is likeliest."""
    if not excerpt.names_both or max(probabilities[fault] for fault in _PLAIN_FAULTS) > PLAIN_FAULT:
        return probabilities
    weights, right = shipped("judges", "layout")["edge"], read_rightly(probabilities)
    by_layout = math.fsum(weights.get(name, 0.0) for name in layout(excerpt, relation))
    blend = sigmoid(weights["bias"] + weights["model"] * logit(right) + by_layout)
    wrong = sum(probability for answer, probability in probabilities.items() if answer not in _READ_RIGHTLY)
    return {
        answer: probability / right * blend if answer in _READ_RIGHTLY else probability / wrong * (1 - blend)
        for answer, probability in probabilities.items()
    }
