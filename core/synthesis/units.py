"""Units of measurement that convert to each other."""

import re
from typing import NamedTuple

from edgeproof.core.domain.limits import LARGEST_NUMBER
from edgeproof.core.text.terms import fold

_PREFIXES = {"": 1.0, "d": 1e-1, "m": 1e-3, "u": 1e-6, "n": 1e-9, "p": 1e-12}
_CONCENTRATION = re.compile(r"([munp]?)(mol|g)/([dm]?)l")
_GRAMS_A_MOLE = {
    r"triglycerides?|triacylglycerols?|tg|tag": 885.7,
    r"cholesterol|v?ldl|(non ?)?hdl": 386.7,
    r"glucose|blood sugar": 180.16,
}
"""By the words that end a substance's name. "VLDL triglycerides" are no cholesterol, and "glucose oxidase" no sugar."""
_AFTER_THE_NAME = re.compile(r"\(.*?\)|,.*| (in|at|after|during|among|from) .*|\b(levels?|concentrations?|change)\b")
_OTHER_SUBSTANCE = re.compile(r"\b(ox|oxidi[sz]ed|glycated|apo\w*)\b")
_HBA1C = re.compile(r"a1c\b|\bglyc(osyl)?ated ha?emoglobin|\bglycoha?emoglobin")
PERCENT_A_MMOL_MOL = 0.09148
"""The slope of the equation between HbA1c's two units. Its intercept cancels in a difference."""
_DAYS = {"min": 1 / 1440, "h": 1 / 24, "d": 1.0, "w": 7.0, "mo": 365.25 / 12, "y": 365.25}
_TIME = r"(min(?:ute)?|h(?:ou)?r|h|day|d|w(?:ee)?k|w|month|mo|y(?:ea)?r|y)s?"
_DURATION = re.compile(rf"(?i)(?<![\d.])(\d{{1,6}}(?:\.\d+)?)[ -]?{_TIME}\b|\b{_TIME} (\d{{1,6}})\b")
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_AMOUNT = re.compile(
    rf"(?P<number>{_THOUSANDS}(?!\d)|[-+]?(?:\d+(?:[.,]\d+)?|\.\d+)(?:[eE][-+]?\d+)?)[ -]?(?P<unit>(?:m2|\D){{0,40}})"
)
_TIMES = {"twice": 2, "three times": 3, "four times": 4}
_DAILY = re.compile(rf" ?(?:once |({'|'.join(_TIMES)}) )?(?:daily|(?:\ba |\bper |/ ?)d(?:ay)?)$")
_OTHERS = {
    "g": ("kg", 0.001),
    "lb": ("kg", 0.45359),
    "mmhg": ("mmHg", 1.0),
    **dict.fromkeys(("d", "day"), ("days", 1.0)),
    **dict.fromkeys(("h", "hour", "hours"), ("days", 1 / 24)),
    **dict.fromkeys(("wk", "week", "weeks"), ("days", 7.0)),
}


def common_unit(unit: str | None, outcome: str) -> tuple[str | None, float]:
    """Return the unit that all of this one's kind convert to, and the factor that takes this one there.

    The outcome tells which substance a concentration is of, and so whether grams convert to moles.
    """
    plain = re.sub(r"\s", "", (unit or "").lower()).replace("µ", "u").replace("μ", "u")
    if plain == "mmol/mol" and _HBA1C.search(fold(outcome)):
        return "%", PERCENT_A_MMOL_MOL
    if not (found := _CONCENTRATION.fullmatch(plain)):
        return _OTHERS.get(plain, (plain or None, 1.0))
    thousandths_a_litre = 1000 * _PREFIXES[found[1]] / _PREFIXES[found[3]]
    if found[2] == "mol":
        return "mmol/L", thousandths_a_litre
    mass = _grams_a_mole(outcome)
    return ("mmol/L", thousandths_a_litre / mass) if mass else ("mg/L", thousandths_a_litre)


def _grams_a_mole(outcome: str) -> float | None:
    name = " ".join(re.findall(r"\w+", _AFTER_THE_NAME.sub(" ", re.sub(r"^(change|reduction) in ", "", fold(outcome)))))
    masses = (mass for words, mass in _GRAMS_A_MOLE.items() if re.search(rf"\b({words})$", name))
    return None if _OTHER_SUBSTANCE.search(name) else next(masses, None)


def days_in(duration: str | None) -> float:
    """Return the last time that a text names, such as "12 weeks" or "day 28", in days. It is 0 if there is none."""
    if not (found := _DURATION.findall(duration or "")):
        return 0.0
    count, unit, unit_first, count_after = found[-1]
    days = next(days for start, days in _DAYS.items() if (unit or unit_first).lower().startswith(start))
    return round(float(count or count_after) * days, 6)


class Amount(NamedTuple):
    """A number with its unit as it is written. Amounts of one kind convert to each other by their factors."""

    value: float
    unit: str
    kind: str
    factor: float


def amount_in(text: str) -> Amount | None:
    """Return a dose, a time or any other amount. None for words, a range or several numbers."""
    if not (found := _AMOUNT.fullmatch(" ".join(text.replace("−", "-").split()))):
        days = days_in(text) if len(re.findall(r"\d+", text)) == 1 and re.match(rf"(?i){_TIME} ", text) else 0
        return Amount(days, "days", "time", 1.0) if days else None
    number = found["number"].replace(",", "" if re.fullmatch(_THOUSANDS, found["number"]) else ".")
    value, unit = float(number), found["unit"]
    if not abs(value) <= LARGEST_NUMBER:
        return None
    if re.fullmatch(rf"(?i){_TIME}", unit):
        return Amount(value, unit, "time", days_in(f"1 {unit}"))
    plain, times = unit.lower().replace("µ", "u").replace("μ", "u").replace("mcg", "ug"), 1
    if daily := _DAILY.search(plain):
        plain, times = f"{plain[: daily.start()]}/day", _TIMES.get(daily[1], 1)
    mass = re.fullmatch(r"([mun]?)g(?:rams?)?(/.*)?", plain := plain.replace(" ", ""))
    kind, factor = (f"g{mass[2] or ''}", _PREFIXES[mass[1]]) if mass else (plain, 1.0)
    return Amount(value * times, plain if times > 1 else unit, kind, factor)
