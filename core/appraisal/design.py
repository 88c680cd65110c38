"""A study's design and size, from the words of its title and abstract."""

import re

from edgeproof.core.document import Document
from edgeproof.core.study import Design, StudyFacts

_RANDOMISED = (
    r"randomi[sz]ed,? (?:[\w-]+,? ){0,5}(?:trial|study|design|intervention)\b|random(?:i[sz]ed)? order|"
    r"randomly (?:assigned|allocated|distributed|divided)|were randomi[sz]ed"
)
# The first match wins: a protocol or a study of rats also speaks of randomising.
_IN_TITLE: list[tuple[Design, str]] = [
    ("protocol", r"(?:study|trial) protocol|protocol (?:for|of) an?"),
    ("meta_analysis", r"meta-?analysis"),
    ("review", r"(?:narrative|systematic|literature|scoping) review|\ba review of the"),
    ("case_report", r"case (?:report|series)"),
]
_IN_SUMMARY: list[tuple[Design, str]] = [
    ("protocol", r"will be (?:randomi[sz]ed|randomly)"),
    ("meta_analysis", r"(?:this|(?:conducted|performed) a) (?:systematic review and )?meta-?analysis"),
    ("case_report", r"we (?:report|describe|present) (?:a|the) case|in this case report"),
    ("review", r"(?:in )?this (?:narrative )?review (?:summari|discuss|describ|we )|here,? we review"),
    ("animal", r"\b(?:rats|mice|piglets|hamsters|rabbits)\b[^.]{0,40}\b(?:were|fed|received)\b"),
    ("observational", r"\b(?:uncontrolled|non-?randomi[sz]ed|single-arm)\b(?: [\w-]+){0,2} (?:study|trial)"),
    ("rct", _RANDOMISED),
    ("observational", r"(?:cohort|case-control|cross-sectional|observational)(?: \w+)? study"),
]
_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = {word: n for n, word in enumerate(_UNITS, 1)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_COUNT = rf"\d{{1,3}}(?:,\d{{3}})+|\d+|(?:{'|'.join(_TENS)})(?:-\w+)?|{'|'.join(_UNITS)}"
_PEOPLE = re.compile(
    rf"(?<![\w.,–-])(?<!type )(?<!aged )(?<!hundred )(?<!hundred and )({_COUNT}) "
    r"(?:(?!(?:weeks?|months?|years?|days?|groups?|m?g|of|in|to|for|and)\b)[a-z][\w-]* ){0,4}"
    r"(?:participants|patients|subjects|adults|volunteers|individuals|people|children|infants|women|men)\b"
)
_ARM = re.compile(r"\bn ?= ?(\d+)")


def appraise(document: Document) -> StudyFacts:
    """What the document came with wins over what is read from it."""
    abstract = [s for s in document.sections if s.in_abstract and s.kind not in ("background", "conclusions")]
    summary = " ".join(document.text[s.start : s.end] for s in abstract) or document.text[:2500]
    title = (document.title or "").lower()
    summary = f"{title}. {summary.lower()}"
    design = next((name for name, pattern in _IN_TITLE if re.search(pattern, title)), None)
    design = design or next((name for name, p in _IN_SUMMARY if re.search(p, summary)), None)
    facts = document.facts.over(StudyFacts(design))
    if facts.design in ("rct", "observational", "meta_analysis"):
        return facts.over(StudyFacts(participants=_participants(summary)))
    return facts


def _participants(summary: str) -> int | None:
    """The largest count of people, or else the sum of the arms."""
    counts = [
        int(word.replace(",", "")) if word[0].isdigit() else sum(_WORDS.get(p, 0) for p in word.split("-"))
        for word in _PEOPLE.findall(summary)
    ]
    arms = [int(size) for size in _ARM.findall(summary)[:2]]
    return max((count for count in counts if count < 10**8), default=0) or sum(arms) or None
