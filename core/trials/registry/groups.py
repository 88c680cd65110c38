"""A record's groups as one list of arms. Each outcome has its own groups, and the registration has their types."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from string import ascii_uppercase

from edgeproof.core.domain.claim import CONTROL_WORDS
from edgeproof.core.domain.result import Arm
from edgeproof.core.domain.study import PlannedArm
from edgeproof.core.entities.doses import given
from edgeproof.core.trials.arms.mentions import arm_terms

Span = tuple[int, int]
Key = tuple[str, ...]
AND = "; "
"""Parts the things that an arm received."""
_CONTROL_KINDS = ("PLACEBO_COMPARATOR", "SHAM_COMPARATOR", "NO_INTERVENTION")
_ORDER = {"EXPERIMENTAL": 0, "ACTIVE_COMPARATOR": 2}
_EVERYONE = re.compile(
    r"(?i)(?:total|overall|all|entire|whole|both|combined)(?: (?:study|trial|randomi[sz]ed|enrolled|treated|"
    r"participants|subjects|patients|population|cohorts?|groups?|arms|of all reporting groups))*"
)
_JOINER = re.compile(
    r"(?i) ?(?:\+|&|-?>|→) ?|(?<=[a-z]{3}) ?/ ?(?=[a-z]{3})|"
    r",? (?:plus|and|with|then|followed by|(?<!ized )(?<!ised )(?<!assigned )to) "
)
_PHASE = re.compile(
    r"(?i)\b(?:extension|open[ -]label|OLE?|(?:run|lead)[ -]in|follow[ -]up|wash-?out|maternal|fo?etal|neonatal|"
    r"(?:period|phase|part|stage|step|study) (?:[IVX]+|[A-Z]?\d*[A-Z\d]))\b"
)
_DUMMY = re.compile(r"(?i)\b(?:placebos?|sham|dummy|vehicle)\b")
_CONTROL = re.compile(rf"(?i)\b(?:{CONTROL_WORDS}|standard of care|treatment as usual|wait(?:ing)?[ -]?list)\b")


def is_everyone(title: str) -> bool:
    """Return whether a group is all the others together."""
    return bool(_EVERYONE.fullmatch(title.strip(" .:")))


def phase_of(title: str) -> frozenset[Key]:
    """Return the words that put a group in one part of a trial. Groups of different parts were not compared."""
    return frozenset(map(key_of, _PHASE.findall(title)))


def key_of(title: str) -> Key:
    """Return what two titles of one group share, whatever their case, spacing and punctuation."""
    words = re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?|[+<>≤≥]|-$", title.casefold())
    return tuple(word for word in words if word not in ("group", "arm")) or (title.casefold(),)


def _is_only_a_control(name: str) -> bool:
    """Return whether a name is of a dummy, or says no more than "control". "Rate control" is a treatment."""
    rest = arm_terms(_CONTROL.sub(" ", name))
    return bool(_DUMMY.search(name) or (_CONTROL.search(name) and all(len(term) < 3 for term in rest)))


def things_in(name: str) -> list[str]:
    """Return the things that a name says were given, without doses and dummies."""
    plain = re.sub(r"(?i)(?<=placebo) (?:match\w+ )?(?:to|for|with) ", " ", given(name).substance)
    return [part for part in _JOINER.split(plain) if part.strip() and not _is_only_a_control(part)]


def _terms(names: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(arm_terms, names))


def _is_part_of(part: frozenset[str], whole: frozenset[str]) -> bool:
    """Return whether one name's words are among another's. The arm "3" is no part of "Day 3"."""
    return part < whole and any(len(term) > 1 and not term.isdigit() for term in part)


def _planned_as(title: str, planned: Sequence[PlannedArm]) -> PlannedArm | None:
    """Return the one registered arm that a group's title names, if any does."""
    terms = arm_terms(title)
    for found in (
        [one for one in planned if key_of(one.label) == key_of(title)],
        [one for one in planned if arm_terms(one.label) == terms],
        [one for one in planned if _is_part_of(*sorted((arm_terms(one.label), terms), key=len))],
        [
            one
            for one in planned
            if any((own := arm_terms(name)) and own <= terms for names in one.interventions for name in names)
        ],
    ):
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _registered(tables: Sequence[Sequence[str]], planned: Sequence[PlannedArm]) -> dict[Key, PlannedArm | None]:
    """Return each group's registered arm. Of two groups and two arms, the other group is the other arm."""
    found = {key_of(title): _planned_as(title, planned) for title in dict.fromkeys(t for own in tables for t in own)}
    for titles in tables:
        known = [found[key_of(title)] for title in titles]
        if len(titles) == len(planned) == 2 and known.count(None) == 1:
            found[key_of(titles[known.index(None)])] = next((one for one in planned if one not in known), None)
    return found


def _arm(titles: Sequence[str], span: Span, own: PlannedArm | None, planned: Sequence[PlannedArm]) -> Arm:
    title, parts = titles[0], things_in(titles[0])
    is_control = not parts or bool(_DUMMY.match(title)) or bool(own and own.kind in _CONTROL_KINDS)
    things = [names for names in (own.interventions if own else ()) if not _is_only_a_control(names[0])]
    if is_control:
        # Sponsors list the dummy's make-up here, or the very drug that it stands in for. Only what all have is kept.
        treated = [one for one in planned if one is not own]
        labels = _terms(one.label for one in treated)
        things = [
            names
            for names in things
            if any(names in one.interventions for one in treated) and not arm_terms(given(names[0]).substance) & labels
        ]
    is_joined = bool(_JOINER.search(given(title).substance))
    received = [
        *(parts if is_joined or not (things or is_control) else ()),
        *(p for one in things for p in things_in(one[0])),
    ]
    names = (*titles, *(name for names in things for name in names))
    return Arm(title, tuple(dict.fromkeys(names)), None, is_control, *span, received=AND.join(dict.fromkeys(received)))


def arms_of(
    tables: Sequence[Mapping[str, Span]], planned: Sequence[PlannedArm]
) -> tuple[dict[Key, Arm], dict[str, int]]:
    """Return the arms by key, the experimental first and the controls last, and by id the place of each one's kind.

    `tables` has the titles of each table's groups, with where they are printed.
    """
    spans: dict[Key, dict[str, Span]] = {}
    for titles in tables:
        for title, span in titles.items():
            spans.setdefault(key_of(title), {}).setdefault(title, span)
    registered = _registered(list(dict.fromkeys(map(tuple, tables))), planned)
    arms = {key: _arm(list(own), next(iter(own.values())), registered[key], planned) for key, own in spans.items()}
    places = {
        key: 3 if arms[key].control else _ORDER.get(own.kind if own else "", 1) for key, own in registered.items()
    }
    found = {
        key: replace(arms[key], id=f"{ascii_uppercase[at % 26]}{at // 26 or ''}")
        for at, key in enumerate(sorted(arms, key=places.__getitem__))
    }
    return found, {arm.id: places[key] for key, arm in found.items()}
