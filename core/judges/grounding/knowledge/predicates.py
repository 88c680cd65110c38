"""What a predicate's own words say of it, where no schema does."""

import re

from edgeproof.core.judges.grounding.edges import SLOTS, End

_SYMMETRIC = re.compile(
    r"(?i)\b(?:with|spouse|marri\w+|wed|sibling|cousin|partner\w*|competitors?|competes against|rival\w*|friend\w*|"
    r"all(?:y|ie[sd])|collaborat\w+|colleague|border\w*|neighbou?r\w*|adjacent|near|similar|same|related|associated|"
    r"comparable|knows|met|dating|linked|connected|twin\w*|sister city|co-?author\w*)\b"
)
_ONE_WAY = re.compile(r"(?i)\b(?:treat|diagnos|present|list|regist|insur|bank|sign|built|made|writ)\w* with\b")
_PAST = re.compile(
    r"(?i)^(?:\w+ed|wrote|won|made|built|led|sold|bought|taught|left|ran|held|met|fought)\b(?<!partnered)(?<!based)|"
    r"\b(?:was|were|had|former\w*|previous\w*|once|ex|past|until|alumn\w+|alma mater|birth|death|founder|author)\b"
)
_POST = (
    r"(?:chief \w+(?: officer)?|chair(?:man|woman|person)?|managing director|mayor|capital(?: city)?|"
    r"(?:head ?quarters?|hq|head office)(?: city| location)?)"
)
_ONE_OBJECT = re.compile(
    rf"(?i)^{SLOTS[0]} (?:\w+ )?(?:born|died|founded|established|incorporated|formed|dissolved|based|"
    rf"head ?quarter\w*|hq|head office) (?:in|on|at) {SLOTS[1]}|"
    rf"^The (?:{_POST}|(?:birth|death|found\w+|inception)(?: ?(?:date|year|place))?|(?:year|date) \w+|population|"
    rf"ticker|\w+ count) of {SLOTS[0]} is"
)
_ONE_SUBJECT = re.compile(rf"(?i)^{SLOTS[0]} is (?:the )?{_POST} (?:of|at) {SLOTS[1]}")


def is_symmetric(words: str) -> bool:
    """Return whether an edge so worded holds either way round."""
    return bool(_SYMMETRIC.search(words)) and not _ONE_WAY.search(words)


def is_past(words: str) -> bool:
    """Return whether an edge so worded says what once happened or held, which no later change makes false."""
    return bool(_PAST.search(words))


def single_end(wording: str) -> End | None:
    """Return the end of which there is only one, given the other: a firm has one head office, and one CEO."""
    if _ONE_OBJECT.search(wording):
        return "object"
    return "subject" if _ONE_SUBJECT.search(wording) else None
