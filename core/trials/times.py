"""Times as numbers of days, so that "half a year" is "week 26" and "12 weeks" is not "12 months"."""

import re
from functools import lru_cache
from typing import NamedTuple

_DAYS = {"mi": 1 / 1440, "h": 1 / 24, "d": 1.0, "p": 1.0, "w": 7.0, "m": 30.44, "y": 365.25}
_CARDINALS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_ORDINALS = "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_COUNTS: dict[str, float] = {word: at for words in (_CARDINALS, _ORDINALS) for at, word in enumerate(words.split())}
_COUNTS |= {"a": 1, "an": 1, "half a": 0.5, "half an": 0.5, "eighteen": 18, "twenty": 20, "thirty": 30, "ninety": 90}
_COUNTS |= {"twenty-four": 24, "forty-eight": 48, "sixty": 60, "a year and a half": 1.5}
_COUNT = rf"\d{{1,4}}(?:\.\d+)?|(?:{'|'.join(sorted(_COUNTS, key=len, reverse=True))})\b"
_PERIOD = r"min(?:ute)?s?|h(?:ours?|rs?)?|d(?:ays?)?|w(?:ee)?ks?|w|m(?:o|on|onth|th)s?|y(?:ea)?rs?|y|pod"
_TIME = re.compile(
    rf"(?i)(?<![\w./])(?<!(?-i:[A-Z]{{2}})[-‐])(?:(?:(?P<since>{_COUNT}) ?(?:[-–]|to) ?)?"
    rf"(?P<count>{_COUNT}) ?(?:st|nd|rd|th|\.(?= ?[^\W\d]))?[ -]? ?"
    rf"(?:post-?(?:operative|op|natal|partum) )?(?P<period>{_PERIOD})(?![\w/])(?![ -](?:walk|old))|"
    rf"(?P<named>days?|weeks?|wks?|months?|years?|hours?|pod|(?-i:[DWM](?=\d)))[ -]?"
    rf"(?:(?P<first>\d{{1,3}}) ?(?:[-–]|to) ?)?(?P<ordinal>\d{{1,3}}\b(?![.,]\d| ?[%±])|(?<= )(?!an?\b)(?:{_COUNT})))"
)
_RATE = re.compile(r"(?i)(?:\b(?:per|past|previous|last|prior|than|every|twice|once|times|age[ds]?)|[<>≤≥/]) ?$")
PERIOD = re.compile(r"(?i)\b(?:min(?:ute)?s?|h(?:ours?|rs?)?|days?|w(?:ee)?ks?|mo(?:nth)?s?|years?)\b")
SAME_TIME = 0.09
"""Two times that differ by no more than this share are one: 12 weeks and 3 months, or 24 weeks and half a year."""


class Time(NamedTuple):
    days: float
    start: int
    end: int
    since: float | None = None
    """Where a period such as "6 to 24 hours" begins."""


def _count(text: str) -> float:
    return _COUNTS[text.lower()] if text[0].isalpha() else float(text)


def days_in(period: str) -> float:
    return _DAYS.get(period[:2].lower()) or _DAYS[period[0].lower()]


@lru_cache(maxsize=20_000)
def times_in(text: str) -> tuple[Time, ...]:
    """Return the times that a text names. "Per day" and "in the past year" are none."""
    found = []
    for match in _TIME.finditer(text):
        if not _RATE.search(text[max(match.start() - 10, 0) : match.start()]):
            days, since = days_in(match["period"] or match["named"]), match["since"] or match["first"]
            count = _count(match["count"] or match["ordinal"])
            found.append(Time(count * days, *match.span(), _count(since) * days if since else None))
    return tuple(found)


def time_of_code(code: str, notes: str) -> Time | None:
    """Return the time that a table's notes give a code, as in "T2: six weeks" or "at six weeks (T2)"."""
    name, words = re.escape(code), r"[^;,.:()\n]{1,60}"
    defined = re.search(rf"({words})\({name}\)|(?<!\w){name} ?[,:=–—-] ?({words})", notes)
    return next(reversed(times_in(defined[1] or defined[2])), None) if defined else None


def same_time(first: float, second: float) -> bool:
    return abs(first - second) <= SAME_TIME * max(first, second)


@lru_cache(maxsize=50_000)
def without_times(text: str) -> str:
    """Return the text without its times, and the words that introduce them."""
    for time in reversed(times_in(text)):
        before = re.sub(
            r"(?i)(?:\b(?:at|by|after|within|over|during|on|in|to|from|up|the|first) )+$", "", text[: time.start]
        )
        text = f"{before} {text[time.end :]}"
    return " ".join(text.split())
