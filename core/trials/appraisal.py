"""Reading a study's design, size, population, dose and duration from its paper, each with its span."""

import re
from collections.abc import Iterator
from dataclasses import replace

from edgeproof.core.domain.document import REGISTRATION, Document, own_registration
from edgeproof.core.domain.result import Fact
from edgeproof.core.domain.study import HUMAN_DESIGNS, StudyFacts
from edgeproof.core.trials.design import read_design

OPENING = 2500
"""Characters taken as the summary of a text that has no abstract."""
_UNITS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
).split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_WORDS = {word: n for n, word in enumerate(_UNITS, 1)} | {w: 10 * n for n, w in enumerate(_TENS, 2)}
_SMALL = rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_UNITS[:9])})\b)?|{'|'.join(reversed(_UNITS))}"
COUNT = rf"\d{{1,3}}(?:,\d{{3}})+|\d+|(?:{'|'.join(_UNITS[:9])})[ -]hundred(?:(?: and)? (?:{_SMALL}))?|{_SMALL}"
"""A whole number in digits or in words, for `count_of`."""
_WHO = (
    r"(?:(?!(?:weeks?|months?|years?|days?|groups?|m?g|of|in|to|for|the|a|were|was)\b)[a-z][\w/-]*,? ){0,4}?"
    r"(?:men and women|participants|patients|subjects|adults|volunteers|"
    r"individuals|people|children|infants|women|men)\b"
    r"(?: with (?:(?!(?:were|was|who|and|in|to|to|at|for|received|took|ate|consumed)\b)[\w-]+ ?){1,5})?"
)
_PEOPLE = re.compile(rf"(?i)(?<![\w.,–-])(?<!type )(?<!aged )(?P<count>{COUNT}) (?P<who>{_WHO})")
_ARM = re.compile(r"\b[nN]\s?=\s?(\d{1,3}(?:,\d{3})+|\d+)")
_OTHER_ARM = re.compile(
    rf"(?i) ?(?:were (?:\w+ ){{1,2}}to|in the) (?:[\w-]+,? ){{1,5}}?and (?P<count>{COUNT})(?: \w+)? (?:to|in the)\b"
)
_POPULATION = re.compile(rf"(?i)\b(?:in|among) (?:\d+ )?(?P<fact>{_WHO})")
_BY_SEX = re.compile(
    rf"(?i)(?<![\w.,–-])(?P<first>{COUNT}) (?:[a-z-]+ ){{0,2}}?(?P<sex>(?:wo)?men|(?:fe)?males|boys|girls) and "
    rf"(?P<second>{COUNT}) (?:[a-z-]+ ){{0,2}}?(?!(?P=sex))(?:(?:wo)?men|(?:fe)?males|boys|girls)\b"
)
# The unit's case is kept, as "250G>A" is a gene variant. An amount after ">" or "weighing" is a threshold.
_DOSE = re.compile(
    r"(?<![\w.<>≤≥])(?<![<>≤≥] )(?<!than )(?<!weighing )(?<!weight )(?<!weight of )"
    r"(?P<fact>(?:\d{1,3}(?:[,\s]\d{3}(?=[,\s]?(?:\d{3}|(?i:iu))))+|\d+(?:,\d{3})*)(?:[.·]\d+)?"
    r"\s?(?:[mµμ]?g|(?i:mg|grams?|iu|ml))\b(?!\s?[>→])(?:/kg)?(?!(?i:/\s?(?:d?l|ml|g|m)\b))"
    r"(?i:\s?/\s?d(?:ay)?\b| (?:per|a) day| daily)?)"
)
_TIME = rf"(?:{COUNT})[\s-](?:weeks?|wks?|months?|days?|years?)\b"
_DURATION = re.compile(
    rf"(?i)\b(?:for|over|during|after) (?:a period of )?(?P<fact>{_TIME})|\b(?P<before>{_TIME})(?![\s-]old)"
    r",? (?:[\w-]+,? ){0,3}(?:trial|study|intervention|periods?|treatment|consumption|supplementation)"
)
_LEAD_IN = r"(?:run[ -]?in|lead[ -]?in|wash[ -]?out|stabili[sz]ation|acclimat\w+|adaptation|screening|baseline period)"
_BEFORE_LEAD_IN = re.compile(
    rf"(?i)(?:'s?| of)?(?: (?!(?:after|with|and|following|separated|by)\b)[\w-]+){{0,2}} {_LEAD_IN}"
)
_AFTER_LEAD_IN = re.compile(rf"(?i){_LEAD_IN}(?: (?:period|phase|diet))? (?:of|for|lasting|lasted) $")
_CLUSTER = re.compile(r"(?i)\bcluster[ ,‐-]+(?:randomi[sz](?:ed|ation)|RCT)\b|\bstepped[ -]wedge\b")
_CROSSOVER = re.compile(
    r"(?i)\bcross[ -]?over,? (?:[\w-]+,? ){0,4}?(?:trial|study|design|fashion|manner|intervention|experiment)\b|"
    r"\b(?:randomi[sz]ed|blind(?:ed)?|controlled),? cross[ -]?over\b|\bin (?:a )?random(?:i[sz]ed)? order"
)
_BLINDING = re.compile(
    r"(?i)\b(?P<fact>(?:double|single|triple|assessor|observer)[\s-](?:blind|mask)(?:ed)?|open[\s-]label|unblinded)"
)


def appraised(document: Document) -> Document:
    """Return the document with the study facts that its text states. Facts that it came with are kept."""
    declared = document.declared or document.facts
    read = {fact.name: fact for fact in _read(document, declared) if getattr(declared, fact.name, None) is None}
    found = {name: fact.value for name, fact in read.items() if name in StudyFacts.__dataclass_fields__}
    facts = declared.over(StudyFacts(**found))  # type: ignore[arg-type]
    retracted = document.says_retracted
    return replace(document, declared=declared, facts=facts, appraisal=tuple(read.values()), retracted=retracted)


def _only(document: Document, kinds: tuple[str, ...] | None) -> str:
    """Return the text with all but the title and these parts of the abstract blanked, so that offsets hold."""
    if not any(section.in_abstract for section in document.sections):
        return document.text[:OPENING]
    text = ""
    for section in document.sections:
        if section.kind == "title" or (section.in_abstract and (kinds is None or section.kind in kinds)):
            text = text.ljust(section.start, "\n") + document.text[section.start : section.end]
    return text[: 4 * OPENING]


def _read(document: Document, declared: StudyFacts) -> Iterator[Fact]:
    if document.registration:  # It declares its facts.
        return
    title, whole = document.title or "", _only(document, None)
    heading = "" if whole.lstrip("# \n").startswith(title) else f"{title}\n"
    design = declared.design
    if not design and (found := read_design(title, heading + whole, bool(document.identifiers))):
        design, (start, end) = found
        span = max(start - len(heading), 0), max(end - len(heading), 0)
        yield Fact("design", design, *span)
        if design not in ("review", "protocol"):
            yield Fact("humans", design in HUMAN_DESIGNS, *span)
    if design in (None, "review", "unknown"):
        return
    summary = _only(document, ("abstract", "methods", "results"))
    if design in HUMAN_DESIGNS:
        yield from _people(summary)
    durations = (match for match in _DURATION.finditer(summary) if not _is_lead_in(match))
    stated = {"dose": _DOSE.search(summary), "duration": next(durations, None), "blinding": _BLINDING.search(summary)}
    for name, match in stated.items():
        if design != "meta_analysis" and match:
            yield Fact(name, " ".join(match[match.lastgroup or 0].split()), *match.span(match.lastgroup or 0))
    if design == "rct":
        yield from _crossover(document, summary)
        if match := _CLUSTER.search(summary):
            yield Fact("cluster", True, *match.span())
    if design in ("rct", "observational", "protocol"):
        yield from _registration(document)


def _is_lead_in(duration: re.Match[str]) -> bool:
    """Whether a length of time is that of a run-in or a washout, and not of the treatment."""
    text, (start, end) = duration.string, duration.span(duration.lastgroup or 0)
    return bool(_BEFORE_LEAD_IN.match(text, end) or _AFTER_LEAD_IN.search(text, max(start - 40, 0), start))


def _crossover(document: Document, summary: str) -> Iterator[Fact]:
    """Yield that the trial is a crossover, if its summary says so or its methods name that design."""
    methods = (_CROSSOVER.search(document.text, s.start, s.end) for s in document.sections if s.kind == "methods")
    named = (match for match in methods if match and "cross" in match[0].lower())
    if match := _CROSSOVER.search(summary) or next(named, None):
        yield Fact("crossover", True, *match.span())


def count_of(words: str) -> int:
    """Return the number that a match of `COUNT` stands for."""
    if words[0].isdigit():
        return int(words.replace(",", ""))
    total = 0
    for word in re.split("[ -]", words.lower()):
        total = total * 100 if word == "hundred" else total + _WORDS.get(word, 0)
    return total


def _people(summary: str) -> Iterator[Fact]:
    """Yield how many took part and who they were: the largest count, with men and women added, or the arms' sum."""

    def size(match: re.Match[str]) -> int:
        return count_of(match["count"])

    counted = [
        match
        for match in _PEOPLE.finditer(summary)
        if size(match) < 10**8 and not re.match(r" ?(?:were )?(?:screened|invited|approached)", summary[match.end() :])
    ]
    largest, arms = max(counted, key=size, default=None), list(_ARM.finditer(summary))
    # The arms are those of one list. A later sentence counts the same people again.
    arms = [m for at, m in enumerate(arms) if at < 2 or not re.search(r"[.;:]\s", summary[arms[0].end() : m.start()])]
    sexes = [(count_of(m["first"]) + count_of(m["second"]), m.span()) for m in _BY_SEX.finditer(summary)]
    if sexes and max(sexes)[0] > (size(largest) if largest else 0):
        yield Fact("participants", max(sexes)[0], *max(sexes)[1])
    elif largest and (other := _OTHER_ARM.match(summary, largest.end())):
        yield Fact("participants", size(largest) + size(other), largest.start(), other.end("count"))
    elif largest:
        yield Fact("participants", size(largest), *largest.span())
    elif arms:
        yield Fact("participants", sum(count_of(arm[1]) for arm in arms), arms[0].start(), arms[-1].end())
    named = [(m, "fact") for m in _POPULATION.finditer(summary)] + ([(largest, "who")] if largest else [])
    named = named or [(match, "fact") for match in re.finditer(rf"(?i)\bof (?P<fact>{_WHO})", summary)]
    # After the title, the sentence that counts them is surer than the first that names any people.
    named.sort(key=lambda pair: (pair[0].start() > summary.strip().find("\n"), pair[1] != "who"))
    if described := next(((m, group) for m, group in named if " " in m[group].strip()), named[0] if named else None):
        match, group = described
        who = match[group].rstrip()
        yield Fact("population", who, match.start(group), match.start(group) + len(who))


def _registration(document: Document) -> Iterator[Fact]:
    """Yield the trial's registration number.

    Numbers in the background and the discussion are other trials'.
    """
    elsewhere = [s for s in document.sections if s.kind in ("background", "discussion", "references", "table")]
    found: dict[str, tuple[int, int]] = {}
    for match in REGISTRATION.finditer(document.text):
        if not any(s.start <= match.start() < s.end and not s.in_abstract for s in elsewhere):
            found.setdefault(re.sub(r"[ :]", "", match[0]), match.span())
    if number := own_registration(found):
        yield Fact("registration", number, *found[number])
