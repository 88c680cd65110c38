"""What the sources' own sentences say of a claim, in a word for the edge and in sentences for the reason."""

from collections.abc import Iterable

from edgeproof.core.domain.verdict import Attestation, Says
from edgeproof.core.judges.grounding.knowledge.cues import CUES
from edgeproof.core.synthesis.wording import names

_SAID: dict[Says, str] = {
    "states": "The source says so ({}), which does not show that it is true.",
    "former": "The source says that it is no longer so ({}).",
    "negation": "The source denies it ({}): a negation{}.",
    "opposite": "The source says the opposite ({}).",
    "other_value": "The source gives another value ({}){}.",
    "reversed": "The source has the arguments reversed ({}): it says this of the object, not of the subject.",
    "planned": "The source says only that it is planned ({}).",
    "hedge": "The source only says that it may be so ({}): a hedge{}.",
    "aim": "The source only asks whether it is so ({}): an aim{}, not a finding.",
    "co_mention": "The source names both ends but does not say so ({}): a mere co-mention.",
    "not_named": "The source's sentence does not name both ends ({}).",
}
"""From the most telling to the least."""
_OF_NEGATED: dict[Says | None, Says] = {"states": "opposite", "negation": "states", "opposite": "states"}


def of_negated(says: Says | None) -> Says | None:
    """Return what a sentence does with a negated claim, given what it does with the claim itself."""
    return _OF_NEGATED.get(says, says)


def source_says(attestations: Iterable[Attestation]) -> Says | None:
    """Return the most telling thing that any source's own sentence does with the claim."""
    said = {one.says for one in attestations}
    return next((says for says in _SAID if says in said), None)


def what_sources_say(attestations: Iterable[Attestation], negated: bool) -> str:
    """Say which sources state the claim, and what each of the others does instead."""
    by_study: dict[str, list[Attestation]] = {}
    for one in attestations:
        by_study.setdefault(one.study, []).append(one)
    groups: dict[Says | None, list[Attestation]] = {}
    for own in by_study.values():
        if says := source_says(own):
            groups.setdefault(of_negated(says) if negated else says, []).extend(a for a in own if a.says == says)
    if len(groups) > 1:  # Beside a source that bears on the claim, one about something else is not worth a sentence.
        groups.pop("not_named", None)
    return " ".join(text.format(names(groups[s]), _cue(s, groups[s])) for s, text in _SAID.items() if s in groups)


def _cue(says: Says, attestations: Iterable[Attestation]) -> str:
    if says == "other_value":
        given = dict.fromkeys(
            value
            for one in attestations
            for value in (
                one.right_value and f"“{one.right_value}”",
                *(f"“{v}” for {k}" for k, v in one.wrong_properties),
            )
            if value
        )
        return f": {', '.join(given)}" if given else ""
    found = (CUES[says].search(one.passage.text) for one in attestations if one.passage and says in CUES)
    return next((f" (“{cue[0]}”)" for cue in found if cue), "")
