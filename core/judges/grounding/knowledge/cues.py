"""The words by which a sentence denies, hedges, only asks or ends a fact. The model says if one bears on an edge."""

import re

from edgeproof.core.domain.verdict import Says

CUES: dict[Says, re.Pattern[str]] = {
    "negation": re.compile(
        r"(?i)\b(?:not|no|never|neither|nor|none|cannot|without|fail(?:s|ed|ure)? to|unable|inability|lack(?:s|ed)?|"
        r"absence|ineffective|inactive|insensitive|independent(?:ly)? of|un(?:affected|changed|altered|related))\b|"
        r"n['’]t\b"
    ),
    "hedge": re.compile(
        r"\b(?:may|might|could|would)\b|(?i:\b(?:possibl[ey]|possibility|perhaps|potentially|putative(?:ly)?|"
        r"presumably|conceivabl[ey]|speculat\w+|alleged(?:ly)?|rumou?red|unclear|uncertain|unknown|controversial|"
        r"remains? to be|(?:thought|believed|suspected|postulated|proposed) (?:to|that))\b)"
    ),
    "aim": re.compile(
        r"(?i)\b(?:whether|aim(?:s|ed)?|objectives?|purpose|goal|sought|set out|plans? to|hypothes\w+|will|"
        r"(?:test|ask|determin|examin|investigat|assess|evaluat|explor|see)\w* if|"
        r"to (?:test|determine|examine|investigate|assess|evaluate|explore|study))\b|\?\W*$"
    ),
    "planned": re.compile(
        r"(?i)\b(?:will|shall|(?:is|are|due|set|expected|scheduled|agreed|yet) to|expects?|intends?|plans?|hopes?|"
        r"subject to|pending|await\w*|until|before|yet|next|must|needs?|requires?)\b"
    ),
    "former": re.compile(
        r"(?i)\b(?:former(?:ly)?|ex-\w+|previous(?:ly)?|once|onetime|erstwhile|used to|until|no longer|left|leaving|"
        r"quit|resign\w*|retire\w*|step\w* (?:down|aside)|stood down|depart\w*|ousted|fired|dismissed|sacked|sold|sale|"
        r"divest\w*|dispos\w*|sp[iu]n\w*[ -](?:off|out)|end(?:ed|ing)|terminat\w*|expired|lapsed|ceased|stopped|"
        r"dropped|discontinued|dissolved|closed|cancel\w*|withdr[ae]wn?|exit\w*|divorce\w*|split|parted|replac\w*|"
        r"succe(?:ed\w*|ssor)|predecessor|took over|hand\w* over|moved|relocat\w*|switched|gave up|"
        r"completed|called off|abandoned|scrapped|collapsed|fell through|"
        r"(?:from|between) (?:\w+ )?\d{4} (?:to|and|through) (?:\w+ )?\d{4})\b"
    ),
}
