"""Keeping apart what was measured in different specimens, such as butyrate in plasma and in faeces."""

import re
from collections.abc import Sequence
from dataclasses import replace

from edgeproof.core.domain.verdict import Attestation

_SPECIMENS = {
    "blood": r"blood|plasma|serum|circulating",
    "faecal": r"fa?ecal|fa?eces|stools?",
    "urinary": r"urinary|urine",
    "salivary": r"salivary|saliva",
    "cerebrospinal fluid": r"csf|cerebrospinal(?: fluid)?",
    "breath": r"breath|exhaled",
    "milk": r"(?:breast )?milk",
    "muscle": r"muscle",
    "liver": r"liver|hepatic",
}


def _named(text: str, around: str = "{}") -> set[str]:
    return {name for name, words in _SPECIMENS.items() if re.search(around.format(rf"\b(?:{words})\b"), text, re.I)}


def _specimen(result: Attestation, outcome: str) -> str | None:
    """Return the specimen that a row states, or the only one that a passage names beside the outcome."""
    if stated := result.facts.specimen:
        return min(_named(stated), default=stated.casefold())
    name = re.escape(outcome).replace("{", "{{").replace("}", "}}")
    beside = rf"{{0}} {name}\b|\b{name}(?: levels?| concentrations?)? in (?:the )?{{0}}"
    found = _named(result.passage.text, beside) if result.passage else set()
    return found.pop() if len(found) == 1 else None


def apart_by_specimen(results: Sequence[Attestation], outcome: str) -> tuple[Attestation, ...]:
    """Return the results, each under its specimen's own outcome if they name more than one specimen."""
    counting = [one for one in results if one.counts and not one.outcome]
    found = {id(one): _specimen(one, outcome) for one in counting} if len(counting) > 1 else {}
    if len(set(found.values()) - {None}) < 2:
        return tuple(results)
    return tuple(replace(one, outcome=f"{name} {outcome}") if (name := found.get(id(one))) else one for one in results)
