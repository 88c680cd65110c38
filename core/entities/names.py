"""Normalising names, so that those that are surely one thing's have one key."""

import re
from functools import lru_cache
from typing import Any, Literal

from edgeproof.core.domain.identity import is_iri, normalise
from edgeproof.core.entities.doses import LONGEST_NAME, given
from edgeproof.core.text.abbreviations import long_form
from edgeproof.core.text.spellings import american
from edgeproof.core.text.terms import fold

Role = Literal["intervention", "outcome", "other"]
"""An end's place in its claim. Only a claim of an effect or a treatment has an intervention and an outcome."""
SPELLING = "the same but for spelling"
LONGEST_ABBREVIATION = 6
_NARROWER = " \t"
_NOT_PLURAL = re.compile(r"(ss|us|is|ous|ics|etes|oides|cies|ries|aids|news|sars|mers)$")
_BRACKETED = re.compile(r" ?\(([^\W_][\w-]{1,9})\)")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_POSSESSIVE = re.compile(r"(?<=\w\w\w)['’]s\b|(?<=s)['’](?!\w)")
_MINUS = r"(?<=[\w(])[-−](?=$|[ )])|(?<!\S)[-−](?=\d)"
_TOKEN = re.compile(rf"[^\W\d_]+|\d+(?:\.\d+)?|{_MINUS}|[^-‐‑–—−.,;()\[\]\"“”®™\w\s]")
_NEEDLESS_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
_USUAL: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(r"\binterleukin\b"), "il"),
    (re.compile(r"\btumou?r[ -]necrosis[ -]factor\b"), "tnf"),
    (re.compile(r"\b(type|class|stage|grade|phase)[ -](i{1,3}|iv)\b"), lambda m: f"{m[1]} {_NUMERALS[m[2]]}"),
]
_CARRIED = re.compile(r"(?i)(?:[lh]dl|lipoproteins?)\)?[ ‐–-]?(?:cholesterol|chol|c)\b")
_PARTICLES = frozenset("of the and in de da del van von der la le s".split())
_SOURCE = re.compile(r"(?i)^(.+?) (?:derived |extracted )?from ([a-z]+?)(?:(?<=[^su])s)?$")
_MEASURED = re.compile(r"(?i)^(?:levels?|concentrations?) of | (?:levels?|concentrations?)$")
_SYMBOL = re.compile(r"\b(?![LH]DL|VLDL)(?=[A-Za-z\d]{2,7}\b)(?:\w*[A-Z]\w*[A-Z]|[A-Z][a-z]{0,3}-?(?:\d|[A-Z]\b))")
_OF_A_GENE = re.compile(
    r"\b(?:receptor|factor|interleukin|gene|channel|transporter|alpha|beta|gamma|kappa)|(?<!e)ases?\b"
)
_CHANGES_IT = re.compile(r"(?i)\b(?:powder(?:ed)?|concentrate|concentrations?)\b")
"""Grape powder is no grape, and a hydrogen concentration may be a pH."""


def _singular(word: str) -> str:
    if word.endswith("ies") and len(word) > 5 and not word.endswith(("species", "series", "caries", "rabies")):
        return f"{word[:-3]}y"
    if len(word) < 4 or not word.endswith("s") or _NOT_PLURAL.search(word.replace("otics", "otix")):
        return word
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes", "atoes")) else word[:-1]


def loose(name: str) -> str:
    """Return a key that ignores case, accents, Greek letters, hyphens and a plural. Stored links hold it."""
    words = re.findall(r"[^\W\d_]+|\d+(?:\.\d+)?|\+|(?<=\w)[-−]$", fold(name))
    return " ".join([*words[:-1], *map(_singular, words[-1:])]) or name


def without_abbreviation(name: str) -> str:
    """Return a name without an abbreviation that it defines: "resistant starch (RS)" is "resistant starch"."""

    def kept(found: re.Match[str]) -> str:
        defined = sum(map(str.isupper, found[1])) > 1 and long_form(found[1], name[: found.start()])
        return " " if defined else found[0]

    return _BRACKETED.sub(kept, name).strip()


def _in_the_singular(name: str) -> str:
    """Return a name with its last word in the singular. The S of an abbreviation, as in CRPS, is no plural."""
    last = _LAST_WORD.search(name)
    if not last or (last[0].isupper() and len(last[0]) <= LONGEST_ABBREVIATION):
        return name
    singular = last[0][:-1] if re.fullmatch("[A-Z]{2,}s", last[0]) else _singular(last[0].lower())
    return name[: last.start()] + singular


@lru_cache(maxsize=20_000)
def plain_words(name: str) -> tuple[str, ...]:
    """Return a name's words, numbers and signs in one spelling, in the singular."""
    text = fold(_in_the_singular(_POSSESSIVE.sub("", without_abbreviation(name))))
    for pattern, usual in _USUAL:
        text = pattern.sub(usual, text)
    if _CARRIED.search(name):  # `fold` takes a lipoprotein for its cholesterol, which is too much to merge on.
        text = re.sub(r"(?<=[lh]dl)\b(?! cholesterol)", " cholesterol", text)
    # Fusobacterium is a genus, and Fusobacteria a phylum.
    return tuple(word if "bacteri" in word else american(word) for word in _TOKEN.findall(text)) or (name,)


def is_proper(name: str) -> bool:
    """Say whether a name is written as a person's or a place's is, with each word capitalised."""
    words = [word for word in re.findall(r"[^\W_]+", re.sub(r"\([^()]*\)$", "", name)) if word not in _PARTICLES]
    return all(word.isalpha() and not word[0].islower() and (len(words) > 1 or not word.isupper()) for word in words)


def can_vary(name: str) -> bool:
    """Say whether a name may have other spellings. A number, a date, an IRI and a sentence have none."""
    return len(name) <= LONGEST_NAME and any(map(str.isalpha, name)) and not is_iri(name)


def bare(name: str, role: Role) -> str:
    """Return a name without the words that do not change what it stands for in this role."""
    if role == "intervention":
        return _SOURCE.sub(r"\2 \1", given(name).substance).replace("-derived ", " ")
    return _MEASURED.sub("", name) or name if role == "outcome" else name


def plain_key(name: str, role: Role = "other") -> str:
    """Return a key that is equal for names that are nearly always one thing's. Numbers and signs tell names apart."""
    words = plain_words(bare(name, role))
    key = _NEEDLESS_SPACE.sub("", " ".join(words))
    # A-T is a disease and AT is not.
    return " ".join(words) if len(key) <= 3 and key.isalpha() else key


def may_be_a_gene(name: str, role: Role) -> bool:
    """Say whether a name is written as a gene's is. Its hyphens and capitals may be all that tells the species."""
    name = without_abbreviation(name)
    return bool(_SYMBOL.search(name) or (role != "intervention" and _OF_A_GENE.search(fold(name))))


def _is_plural(name: str) -> bool:
    return _in_the_singular(name := without_abbreviation(name)).lower() != name.lower()


def sure_key(name: str, role: Role = "other") -> str:
    """Return a key that is equal for names that may be merged unasked. It is the plain key, or a narrower one.

    Of pairs that differ only as a gene's spellings do, or by the plural of what is no intervention, fewer than 98 in
    100 proved to be one thing. A plural often names a class: lymphomas, and among interventions, amphetamines.
    """
    key, own = plain_key(name, role), bare(name, role)
    marks = sorted({word[:6].lower() for word in _CHANGES_IT.findall(name)})
    if may_be_a_gene(own, role):
        marks.append(normalise(own))
    elif _is_plural(own) and (role != "intervention" or own.lower().endswith(("ines", "acids"))):
        marks.append("plural")
    return _NARROWER.join((key, *marks))


def merge_reason(name: str, key: str) -> str:
    """Say what was set aside to give a name this key."""
    if plain_key(name) == key.partition(_NARROWER)[0]:
        return SPELLING
    found = given(name)
    facts = [f"{fact} ({value})" for fact, value in (("dose", found.dose), ("form", found.form)) if value]
    return f"the same but for {' and '.join(facts) or 'wording'}"


def plainness(name: str) -> tuple[bool, bool, int, str]:
    """Return an order in which a group's best name comes first: the shortest with no code, dose or form."""
    is_code = any(word.isupper() or re.fullmatch(r"(?i)group|arm", word) for word in name.split())
    is_code = is_code and len(re.sub(r"(?i)group|arm|\W", "", name)) <= LONGEST_ABBREVIATION
    return is_code, given(name).substance != name, len(name), name
