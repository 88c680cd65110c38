"""Which two of a sheet's arms a question compares."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.result import Arm, EffectQuestion
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.inference.linear import Features
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import kinds_of, listed, meaning, names_to_search
from edgeproof.core.trials.arms.mentions import arm_terms, is_code, is_generic, name_features, says_what_was_given
from edgeproof.core.trials.likeness import abbreviates, by_meaning, encoded, held, share, with_leads
from edgeproof.core.trials.models import Models

Pair = tuple[Arm, Arm]
Terms = frozenset[str]
_COMPARED = (
    *("name cosine", "name met", "name explained", "description cosine", "description met", "in names", "in received"),
    *("only here", "own in it", "names in it", "same name", "both control", "sure fit", "sure words", "head in names"),
)
"""The features that are also given as one arm's lead on the others, and as a pair's lead on its reverse."""


@dataclass(frozen=True)
class _Known:
    """What a sheet calls an arm, and says that it received."""

    names: dict[str, float]
    """With the probability of each being this arm's."""
    terms: Terms
    received: Terms
    description: str


def _terms(text: str) -> Terms:
    return arm_terms(text) | meaning(text).terms


@lru_cache(maxsize=256)
def _known(sheet: Sheet) -> tuple[dict[str, _Known], Terms, Terms, Counter[str]]:
    """Return what is known of each arm, the terms of the title and the opening, and the findings' terms with counts."""
    arms = {}
    for arm in sheet.arms:
        probabilities, received = dict(arm.name_probabilities), spell_out(arm.received, sheet)
        names = {spell_out(name, sheet): probabilities.get(name, 1.0) for name in arm.names}
        terms = frozenset().union(*map(_terms, (*names, *arm.names)))
        arms[arm.id] = _Known(names, terms, _terms(received) | terms, f"{arm.name}: {received}")
    opening = spell_out(sheet.opening, sheet)
    said = (*(one.text for one in sheet.statements), *sheet.abbreviations, *sheet.abbreviations.values())
    findings = Counter(term for text in said for term in arm_terms(text))
    return arms, _terms(opening.partition("\n")[0]), _terms(opening), findings


def _fits(name: str, other: str, sheet: Sheet) -> dict[str, Features]:
    """Return, by arm, how well a name fits it. `other` is the name of the question's other arm."""
    arms, title, opening, findings = _known(sheet)
    known = opening.union(*(arm.received for arm in arms.values()))
    name = next((form for form in names_to_search(name) if arm_terms(form) <= known), name)
    spelt = spell_out(name, sheet)
    terms = arm_terms(spelt) | arm_terms(name)
    telling = terms - arm_terms(spell_out(other, sheet)) - arm_terms(other) or terms
    words = frozenset(term for term in telling if len(term) > 1 and not term.isdigit())
    numbers = frozenset(filter(str.isdigit, telling))
    headline, head = sheet.opening.partition("\n")[0], arm_terms(" ".join(spelt.split()[:2]))
    vectors = encoded([spelt, headline, *(one for arm in arms.values() for one in (*arm.names, arm.description))])
    found = []
    for arm in arms.values():
        rivals = [one for one in arms.values() if one is not arm]
        own = arm.terms - frozenset.intersection(arm.terms, *(one.terms for one in rivals))
        elsewhere = frozenset().union(*(one.received for one in rivals))
        nearest = max(arm.names, key=lambda one: float(vectors[one][0] @ vectors[spelt][0]))
        fits = {one: max(share(arm_terms(one), terms), 0) * share(telling, arm_terms(one)) for one in arm.names}
        row = {
            **by_meaning("description", vectors[spelt], vectors[arm.description]),
            "nearest sure": arm.names[nearest],
            "best fit": max(fits.values()),
            "sure fit": max(fit * arm.names[one] for one, fit in fits.items()),
            "sure words": sum(
                max((probability for one, probability in arm.names.items() if term in arm_terms(one)), default=0)
                for term in telling
            ),
            "head in names": share(head, arm.terms),
            **by_meaning("name", vectors[spelt], vectors[nearest]),
            "same name": any(arm_terms(one) == arm_terms(spelt) for one in arm.names),
            "same meaning": any(kind <= arm.terms for kind in kinds_of(meaning(spelt).terms)),
            "in names": share(telling, arm.terms),
            "in received": share(telling, arm.received),
            "words in names": share(words, arm.terms),
            "words in received": share(words, arm.received),
            "only here": len(held(telling, arm.received - elsewhere)),
            "only in names": len(held(telling, own)),
            "only elsewhere": len(held(telling, elsewhere) - held(telling, arm.received)),
            "names in it": max(share(arm_terms(one), terms) for one in arm.names),
            "own in it": share(own, terms),
            "numbers": share(numbers, arm.terms),
            "numbers received": share(numbers, arm.received),
            "other numbers": len(set(filter(str.isdigit, own)) - terms) * bool(numbers),
            "abbreviates": any(abbreviates(one, spelt) or abbreviates(name, one) for one in arm.names),
            "lacking": bool(listed("lacking") & arm.terms) - bool(listed("lacking") & terms),
            "both control": names_a_control(name) and any(map(names_a_control, arm.names)),
        }
        found.append(row)
    whole = {
        "in title": share(words, title),
        "in opening": share(words, opening),
        "unknown words": len(words - held(words, known)),
        "in findings": share(words, known.union(findings)),
        "least in findings": min((findings[word] for word in words - known), default=-1),
        "most in findings": max((findings[word] for word in words), default=0) / (len(sheet.statements) + 1),
        "known share": share(words, known),
        "denies": bool(re.search(r"(?i)\b(?:no|non|without|alone|only|usual|standard|conventional)\b", name)),
        **by_meaning("title", vectors[spelt], vectors[headline]),
        **name_features("asked", name),
    }
    return {arm_id: row | whole for arm_id, row in zip(arms, with_leads(found, _COMPARED), strict=True)}


def _prefixed(prefix: str, features: Mapping[str, float]) -> Features:
    return {f"{prefix} {name}": value for name, value in features.items()}


@lru_cache(maxsize=4096)
def arm_features(sheet: Sheet, arm: Arm, prefix: str) -> Features:
    """Return what kind of arm it is, and what may show that its names are wrong or that another arm could be meant."""
    terms = [arm_terms(name) for name in arm.names]
    others = [arm_terms(name) for other in sheet.arms if other is not arm for name in other.names]
    found = {
        "is control": arm.control,
        "called control": any(map(names_a_control, arm.names)),
        "called treated": any(map(is_generic, arm.names)),
        "coded": any(map(is_code, arm.names)),
        "unnamed": not any(says_what_was_given(name) and not names_a_control(name) for name in arm.names),
        "sure": arm.probability,
        "name sure": dict(arm.name_probabilities).get(arm.name, 1.0),
        "described": len(arm.received),
        "names": len(arm.names),
        "unlike names": sum(own.isdisjoint(terms[0]) for own in terms),
        "in another's name": sum(any(own <= other for other in others) for own in terms) / len(terms),
        "holds another's name": sum(any(other <= own for other in others) for own in terms) / len(terms),
    }
    return _prefixed(prefix, found)


def pair_features(sheet: Sheet, asked: EffectQuestion) -> dict[Pair, Features]:
    """Return what may show that the question is of one arm against another. With no comparator, that is a control."""
    given = _fits(asked.intervention, asked.comparator or "", sheet)
    against = _fits(asked.comparator, asked.intervention, sheet) if asked.comparator else None
    found, measured = {}, Counter(one.arm for entry in sheet.entries for one in entry.measurements if one.is_of_one_arm)
    whole = {
        "arms": len(sheet.arms),
        "has comparator": bool(against),
        "confirmed": sum(entry.confirmations for entry in sheet.entries),
        "only repeated": sum(bool(entry.repeats) - entry.confirmations for entry in sheet.entries),
    }
    for first, second in permutations(sheet.arms, 2):
        if against or (second.control and not first.control):
            row = _prefixed("first", given[first.id]) | arm_features(sheet, first, "first")
            row |= arm_features(sheet, second, "second")
            row |= _prefixed("second", against[second.id]) if against else {}
            for key in _COMPARED:
                straight = given[first.id][key] + (against[second.id][key] if against else 0)
                row[f"straight {key}"] = straight - given[second.id][key] - (against[first.id][key] if against else 0)
            row["entries"] = min(measured[first.id], measured[second.id]) / (max(measured.values(), default=0) + 1)
            row["comparator has it"] = given[second.id]["in names"]
            found[first, second] = row | whole
    return found


@lru_cache(maxsize=2048)
def pairs(sheet: Sheet, intervention: str, comparator: str | None, models: Models) -> dict[Pair, float]:
    """Return the probability of each pair of arms being the question's, the likeliest first."""
    features = pair_features(sheet, EffectQuestion(intervention, "", comparator)) if len(sheet.arms) > 1 else {}
    probabilities = zip(features, models("pair").probability(list(features.values())), strict=True)
    return dict(sorted(probabilities, key=lambda item: -item[1]))
