"""Writing a claim as the English sentence that judges read."""

import re
from datetime import date
from urllib.parse import unquote

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import is_iri
from edgeproof.core.domain.schema import Schema, local_name

_GENERIC = {"relates to", "related to", "related", "relation", "relationship", "rel", "directed", "edge", "link"}
_AUXILIARIES = {"is", "was", "are", "were", "has", "had", "does", "can", "may"}
_PREPOSITIONS = {"in", "of", "by", "to", "at", "on", "for", "from", "with", "as", "into", "against", "under", "near"}
_IRREGULAR_VERBS = {"wrote", "won", "made", "built", "led", "sold", "bought", "taught", "left", "ran", "held", "met"}
_PRESENT_VERBS = re.compile(
    r"(treat|cause|inhibit|activate|prevent|bind|contain|own|know|use|produce|include|encode|"
    r"cure|relieve|promote|suppress|stimulate|require|support|manufacture|develop|publish|direct|"
    r"border|orbit|block|target|induce|improve|worsen|employ|make|play|speak|\w*regulate|"
    r"like|love|prefer|manage|lead|run|teache|sell|supplie|advise|mentor|operate|acquire)s"
)
_ACTIVE_PARTICIPLES = frozenset(
    "acted played worked lived starred graduated studied moved invested participated served fought died appeared "
    "competed partnered merged collaborated contributed performed resigned retired reported belonged".split()
)
_EVENTS = frozenset(
    "acquired bought purchased sold founded cofounded established created invented discovered designed built "
    "developed written authored composed directed produced published released launched born buried educated "
    "awarded appointed elected dissolved recorded aired succeeded preceded replaced".split()
)
"""Participles of what happens once, and so stays true."""
_NOUN_IN_S = re.compile(r"\w*(?:ss|us|sis|ics|series|species)")


def entity_name(name: str) -> str:
    """Return a name as running text would have it, without an IRI's prefix, underscores or a disambiguator."""
    if is_iri(name):
        name = re.split(r"/resource/|/wiki/", name)[-1]
        name = unquote(local_name(name)).removeprefix("Category:")
    elif " " in name or "_" not in name:
        return name.removesuffix(".0") if re.fullmatch(r"\d{3,}\.0", name) else _spell_date(name)
    name = re.sub(r"_\([^()]*\)$|__.+_$", "", name) or name
    return " ".join(name.replace("_", " ").split()) or name


def predicate_words(predicate: str) -> str:
    """Return a predicate's name as lower-case words: `birthPlace` gives "birth place"."""
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_-]", " ", unquote(local_name(predicate)))
    return " ".join(spaced.lower().split()) or predicate


def is_generic(predicate: str) -> bool:
    """Return whether a predicate says only that its two ends are linked, as `RELATES_TO` does."""
    return predicate_words(predicate) in _GENERIC


def _phrase(claim: Claim, schema: Schema) -> str:
    """Return the schema's phrase if the claim can fill it, or else one made from the predicate's name."""
    known = schema.predicate(claim.predicate)
    if known.phrase and set(known.qualifiers) <= dict(claim.qualifiers).keys():
        return known.phrase
    text = predicate_words(claim.predicate).replace("{", "").replace("}", "") or "related to"
    first, *rest = text.split()
    if first == "has" and rest and rest[-1] not in _PREPOSITIONS:
        return f"The {' '.join(rest)} of {{subject}} is {{object}}."
    if rest and rest[-1] in _PREPOSITIONS and first not in _AUXILIARIES:
        active = first.endswith("s") or (first in _ACTIVE_PARTICIPLES and rest[-1] != "by")
        verb = "" if active else "was " if first in _EVENTS else "is "
        return f"{{subject}} {verb}{text} {{object}}."
    past = (first.endswith("ed") and not first.endswith("eed") and len(rest) != 1) or first in _IRREGULAR_VERBS
    present = _PRESENT_VERBS.fullmatch(first) or (first.endswith("s") and not _NOUN_IN_S.fullmatch(first))
    if first in _AUXILIARIES or past or present:
        return f"{{subject}} {text} {{object}}."
    return f"The {text} of {{subject}} is {{object}}."


def wording(claim: Claim, schema: Schema) -> str:
    """Return the claim's sentence without its two ends."""
    if claim.sentence:
        ends = sorted(map(entity_name, (claim.subject, claim.object)), key=len, reverse=True)
        return re.sub(rf"(?i)(?<!\w)(?:{'|'.join(map(re.escape, ends))})(?!\w)", "", claim.sentence)
    return _phrase(claim, schema).format(subject="", object="", **dict(claim.qualifiers))


def affirmed(claim: Claim, schema: Schema) -> str:
    """Return the claim as a sentence, without its negation. Judges read this, and their answer is then turned round."""
    if claim.sentence:
        return claim.sentence
    text = _phrase(claim, schema).format(
        subject=entity_name(claim.subject), object=entity_name(claim.object), **dict(claim.qualifiers)
    )
    if claim.active_comparator:
        return f"{text.rstrip('.')}, compared with {entity_name(claim.active_comparator)}."
    return text


def _spell_date(name: str) -> str:
    try:
        day = date.fromisoformat(name) if re.fullmatch(r"\d{4}-\d\d-\d\d", name) else None
    except ValueError:
        day = None
    return f"{day.day} {day:%B} {day.year}" if day else name
