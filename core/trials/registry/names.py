"""What a registry's title and a row's label say: the outcome's plain name, its time, and whether it is a change."""

import re
from functools import lru_cache

from edgeproof.core.trials.times import Time, times_in

_LEAD = r"assessed|measured|at|by|after|within|over|during|through|until|on|to|up|from|baseline|the|first|end of"
_INTRODUCED = re.compile(rf"(?i)(?:\b(?:{_LEAD}) )+$")
_LAST_VISIT = re.compile(r"(?i)(?:/| or | )(?:end ?point|visit|final visit|early (?:withdrawal|termination))\b")
_PERIOD, _COUNTS = r"(?:minute|hour|day|week|month|year)s?", r"[\d.]+(?:(?:,? (?:and|&|or) |, ?)[\d.]+)+"
_TIMES = re.compile(
    rf"(?i)\b(?:(?:{_LEAD}) )*(?:{_PERIOD} {_COUNTS}(?! ?{_PERIOD})|{_COUNTS} {_PERIOD})\b(?:/early \w+)?"
)
"""Several times, as in "at Weeks 4, 8 and 12"."""
_CHANGE = re.compile(
    r"(?i)^(?:the )?(?:(?:adjusted|mean|median|average|absolute|percent(?:age)?|%|relative|ls|least squares?) )*"
    r"changes?\b(?: (?:in|of|on|for)\b)?(?: the\b)?"
)
_WHEN = re.compile(
    r"(?i)\(?\b(?:from|compared (?:to|with)) (?:baseline|BL)\b\)?|"
    r"\b(?:at|to) (?:the )?(?:end ?point|end of (?:the )?(?:treatment|study|trial))\b"
)
PEOPLE = r"(?:par\w{4,7}nts?|patients?|subjects?|people|persons?|individuals|women|men|children|infants|responders)"
_WITH = r"(?:who |that )?(?:with|experienc\w+|report\w+|develop\w+|had|having)\b"
_COUNT = re.compile(
    r"(?i)^(?:the )?(?:total )?(?:(?:number|count|percent(?:age)?|proportion)s?(?: \(%\))? of "
    rf"{PEOPLE} (?:{_WITH})?|{PEOPLE} {_WITH})(?: (?:at least (?:one|1)|one or more|any)\b)?"
)
_TIME_TO = re.compile(
    r"(?i)^time (?:from (?:randomi[sz]ation|baseline) )?(?:to|until) (?:the )?(?:first )?(?:(?:occurrence|onset) of )?"
)
_COUNTED = re.compile(r"(?i)\b(?:incidence|occurrence|rate|mortality|deaths?)\b")
_LIST = re.compile(r"(?i)\b(day|week|month|year)s? \d+(?:(?:,? (?:and|&|or) |, ?)(\d+)\b(?!\.\d| ?[dwmyh]\w* ?\b))+")
SURVIVAL = re.compile(r"(?i)surviv|free\b")
SAYS_CHANGE = re.compile(r"(?i)\bchanges?\b|\b(?:difference|ratio) (?:from|to) baseline|\bdelta\b|[Δ∆]")
SAYS_BASELINE = re.compile(
    r"(?i)\b(?:baseline|bl|screening|pre[ -]?(?:treatment|intervention|test|op\w*)|(?:week|wk|month|day) 0)\b(?!\.\d)"
)


def without_time(text: str, every: bool = False) -> tuple[str, list[Time]]:
    """Return a text without the times that a word such as "at" introduces, and those times.

    Any other is part of the name, as in "24-hour blood pressure", unless `every` is set.
    """
    taken = []
    for time in reversed(times_in(text)):
        if (lead := _INTRODUCED.search(text[: time.start])) or every:
            end = visit.end() if (visit := _LAST_VISIT.match(text, time.end)) else time.end
            text = f"{text[: lead.start() if lead else time.start]} {text[end:]}"
            taken.append(time)
    return text, taken[::-1]


@lru_cache(maxsize=20_000)
def plain_name(title: str) -> str:
    """Return what was measured: "Change From Baseline in Body Weight at Week 26" gives "Body Weight"."""
    name = " ".join(_WHEN.sub(" ", without_time(_TIMES.sub(" ", title))[0]).split())
    return _COUNT.sub("", _CHANGE.sub("", name).strip()).strip(" ,;:.-") or title


def name_of_row(name: str, label: str) -> str:
    """Return an outcome's plain name with what its row's label adds, apart from a time and the word "change"."""
    rest = _CHANGE.sub("", " ".join(_WHEN.sub(" ", without_time(label, every=True)[0]).split()).strip(" ,;:.-"))
    return f"{name} {rest}".strip(" ,;:.-")


def is_time_to_event(title: str) -> bool:
    return bool(_TIME_TO.match(title))


def event_in(title: str) -> str:
    """Return the event whose hazard or count an outcome gives: "death" for overall survival."""
    name = plain_name(_TIME_TO.sub("", title))
    if re.fullmatch(r"(?i)(?:overall )?survival(?: \(OS\))?", name):
        return "death"
    return f"{free[1]} or death" if (free := re.fullmatch(r"(?i)(.+)[ -]free survival(?: \(\w+\))?", name)) else name


def says_what_is_counted(title: str) -> bool:
    """Return whether a title names an event. Under "LDL cholesterol", a count is of those who reached some target."""
    return bool(_COUNT.match(title) or _TIME_TO.match(title) or _COUNTED.search(title))


def time_of(label: str, title: str, frame: str) -> tuple[str | None, float | None]:
    """Return when a row was measured, in words and in days. Its label outranks the title, and that the time frame."""
    for text, times in ((label, times_in(label)), (title, without_time(title)[1])):
        if times and not _TIMES.search(text):
            last = max(times)
            return text[last.start : last.end], last.days
    spelt = _LIST.sub(r"\1 \2", frame)
    if not (times := times_in(spelt)):
        return frame or None, None
    last = max(times)
    is_plain = spelt == frame and last == times[-1]
    return frame if is_plain else f"{frame} (to {spelt[last.start : last.end]})", last.days
