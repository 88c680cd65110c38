"""Names that are not entities."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import yaml

from edgeproof.core.entities.names import loose

LONGEST_NAME = 10
_NULL = re.compile(r"(?i)\W*(none|null|nan|n/?a|unknown|nothing|undefined|not \w+|true|false|yes|no)?\W*")
_DEBRIS = re.compile(
    r"(?i)[\W\d]*((m|µ|μ|k)?(g|l|mol)\b|[\W\d]|dl|days?|d\b|weeks?|wk|months?|years?|hours?|h\b|fold|per|ci|sd|sem?|"
    r"vs|to|and|p\b|n\b|r\b|ns|or\b|table|fig(ure)?)*"
)
_DANGLING = re.compile(
    r"(?i)^(of|in|and|or|with|to|by|for|than|that|which|was|were|is|are|on)\b(?!-)|"
    r" (of|in|and|or|with|to|by|for|than|the|was|were)$"
)
_ADJECTIVE = re.compile(r"(?i)\S*(?:(?<!pand)(?<!epid)a?emic|-(?:induced|treated|associated|related|based))")
_FIGURES = re.compile(r"(?i)[|±]|\b[pn] ?[=<>] ?[\d.]")


@cache
def shipped() -> dict[str, list[str]]:
    text = (files("edgeproof.core.extraction") / "words.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, yaml.BaseLoader))  # Other loaders would read `no` as false.


@cache
def _words(kind: str) -> frozenset[str]:
    return frozenset(word for phrase in shipped()[kind] for word in loose(phrase).split())


@dataclass(frozen=True)
class NoiseFilter:
    """The user's additions: names that are always noise, and names that never are."""

    noise: frozenset[str] = frozenset()
    keep: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, noise: Iterable[str] = (), keep: Iterable[str] = (), audited: Mapping[str, Iterable[str]] = {}
    ) -> "NoiseFilter":
        """Return the filter of a vocabulary's lists, and of the names that each finding of an audit calls noise."""
        found = frozenset(loose(name) for names in audited.values() for name in names)
        return cls(frozenset(map(loose, noise)) | found, frozenset(map(loose, keep)) - found)

    def keeps(self, name: str) -> bool:
        return loose(name) in self.keep

    def fault(self, name: str, opinion: bool = False) -> str | None:
        """Say what is wrong with a name, or return None. An `opinion` may well be about "the controls"."""
        key = loose(name)
        if key in self.keep:
            return None
        if key in self.noise:
            return "is in the project's noise vocabulary"
        if _DEBRIS.fullmatch(name) or _FIGURES.search(name):
            return "is a bare number or table debris"
        words = {word for word in key.split() if not word.isdecimal()}
        if words <= _words("empty") or (len(name) == 1 and name.isascii()):
            return "is a fragment"
        if opinion:
            return None
        if words <= _words("design") | _words("empty") or re.match(r"(control|placebo|sham)\b(?! of)", key):
            return "is a word of study design"
        if _DANGLING.search(name) or len(name.split()) > LONGEST_NAME:
            return "is a fragment of a sentence"
        return None

    def is_cut_short(self, name: str, is_outcome: bool) -> bool:
        """Say whether a span that the local reader marked only qualifies a thing, as "faecal" and "serum" do."""
        if (key := loose(name)) in self.keep:
            return False
        words = set(key.split()) - _words("design") - _words("empty") - _words("qualifying")
        return not words or (is_outcome and words <= _words("sampling")) or bool(_ADJECTIVE.fullmatch(name))


def is_null(name: str) -> bool:
    # Capitals make NO a molecule, and Na an element.
    return name not in ("NO", "Na") and bool(_NULL.fullmatch(name))
