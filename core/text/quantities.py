"""The dates, sums of money and percentages in a text, as values that can be compared."""

import calendar
import math
import re
from typing import NamedTuple

_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr) if name}
_MONTH = r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"  # noqa: E501
_DAY, _YEAR = r"[0-3]?\d(?:st|nd|rd|th)?", r"(?:1\d|20)\d\d"
DATE = re.compile(
    rf"(?<![\d$€£.])(?:{_YEAR}-[01]\d(?:-[0-3]\d)?|[0-3]?\d[/.][0-3]?\d[/.]{_YEAR}|"
    rf"(?:(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}|{_MONTH}),? )?{_YEAR})(?!\d|[.,]\d| (?:[mb]illion|%))"
)
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "mn": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9}
_SCALES |= {"trillion": 1e12}
_CURRENCIES = {"$": "usd dollar", "€": "eur euro", "£": "gbp pound", "¥": "jpy yen yuan", "₹": "inr rupee"}
_SIGN = r"(?:(?:US)?[$€£¥₹]|\b(?:USD|EUR|GBP|JPY|INR|CHF) ?)"
_NUMBER = rf"(\d+(?:,\d{{3}})*(?:\.\d+)?(?:[eE]\+?\d+)?)(?:[ -]?(?i:({'|'.join(_SCALES)}))\b)?"
_MONEY = r" ?(?i:(?:US )?dollars|euros?|pounds|yen|yuan|rupees|francs|kron[eo]r|USD|EUR|GBP|CHF)\b"
AMOUNT = re.compile(rf"{_SIGN}{_NUMBER}|{_NUMBER}{_MONEY}|\d+(?:\.\d+)? [mb]illion\b(?! [a-z]+s\b)")
SHARE = re.compile(r"\d+(?:\.\d+)? ?(?:%|per ?cent\b)")


class Day(NamedTuple):
    """A date, as exactly as it was given."""

    year: int
    month: int | None = None
    day: int | None = None


def day_of(text: str) -> Day | None:
    """Return the first date in a text. Of 3/4/2021, which may be in either order, only the year is taken."""
    if not (found := DATE.search(text)):
        return None
    if re.match(r"\d{4}-", found[0]):
        return Day(*map(int, found[0].split("-")))
    month = _MONTHS.get(name[0][:3].lower()) if (name := re.search(_MONTH, found[0])) else None
    *day, year = map(int, re.findall(r"\d+", found[0]))
    return Day(year, month, day[0] if day and month else None)


def same_day(one: str, other: str) -> bool:
    """Return whether two dates can be one. The first of January may stand for a year, and a first for its month."""
    days = [day for text in (one, other) if (day := day_of(text))]
    rough = [d if d.day != 1 else Day(d.year) if d.month == 1 else Day(d.year, d.month) for d in days]
    return len(days) == 2 and all(a == b or None in (a, b) for a, b in zip(*rough, strict=True))


def number_of(text: str) -> float | None:
    """Return the first number in a text, with its scale: 4.8e7 for "€48m"."""
    found = re.search(_NUMBER, text)
    return float(found[1].replace(",", "")) * _SCALES.get((found[2] or "").lower(), 1) if found else None


def currency_of(text: str) -> str | None:
    names = ((sign, (sign, *words.split())) for sign, words in _CURRENCIES.items())
    return next((sign for sign, own in names if any(name in text.lower() for name in own)), None)


def same_amount(one: str, other: str) -> bool:
    """Return whether two amounts are one, but for rounding. A bare 48 may be in the other's millions."""
    first, second = number_of(one), number_of(other)
    if first is None or second is None:
        return False
    scales = (1, 1e3, 1e6, 1e9) if re.fullmatch(r"[\d.,]+", one.strip()) else (1,)
    return any(math.isclose(first * scale, second, rel_tol=0.01) for scale in scales)
