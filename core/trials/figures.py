"""Figures as papers print them: `12.1 ± 3.4`, `26/30 (87%)`, `-0.4 (95% CI -0.6 to -0.2)`, `p = 0.03`."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from edgeproof.core.trials.times import without_times

# Each character is replaced by one other, so offsets hold.
_PLAIN = str.maketrans("−‐‑‒—﹣·∙\u2009\u202f\u200a\u2005\xa0＝＜＞⩽⩾", "---––-..     =<>≤≥")
_UNSIGNED = r"(?:[1-9]\d{0,2}(?:,\d{3}| \d{3}(?!\.\d|%)){1,3}(?!\d)(?:\.\d{1,12})?|\d{1,12}(?:\.\d{1,12})?|\.\d{1,12})"
_SIGNED = rf"(?:[-–+] ?)?{_UNSIGNED}"
_UNIT = (
    r"(?:[mµμnpk]?(?:mol|g|iu|u|eq)(?: ?/ ?[dm]?l(?: ?-1)?|[. ]{1,2}[dm]?l ?\^?[-–]1)|"
    r"mm ?hg|kg ?[/.] ?m ?-?[2²]|kcal(?:/d(?:ay)?)?|g/d(?:ay)?|"
    r"mmol/mol|kg|[mµμ]?g|[cm]m(?: ?[23²³](?![\d.]))?|ml|bpm|points?|min(?:ute)?s?|"
    r"h(?:ours?|rs?)?|days?|weeks?|months?|years?|s(?:ec(?:onds)?)?)"
)
UNIT = re.compile(rf"(?i)(?<![a-zµμ/']){_UNIT}(?![a-z/-])")
_GAP = rf"(?: ?{_UNIT}(?![a-z])| (?:patients|participants|subjects|women|men|children|infants|cases))?[ *†‡]*"
_DEVIATION = r"s\.?d\.?|s\.?e\.?m?\.?|standard (?:deviation|error)"
_INTERVAL = (
    r"(?:\d\d(?:\.\d)? ?% ?)?(?:c\.?i\.?|confidence intervals?(?: [(\[]ci[)\]])?)(?: ?95 ?%)?|iqr|"
    r"interquartile range|range"
)
_BOUNDS = rf"(?P<low>{_SIGNED}) ?%?{_GAP}(?:to|[,;–~-]) ?(?P<high>{_SIGNED}) ?%?"

_VALUE = re.compile(rf"(?P<value>{_SIGNED})(?P<percent> ?%)?")
_COMMA_DECIMAL = re.compile(r"(?<![\d.,])(?:0,\d+|\d+,\d{1,2})(?!\d|[.,]\d)")
_IN_BRACKETS = re.compile(r"[(\[][^()\[\]]*[)\]]")
_POWER = re.compile(r" ?(?:[x×] ?10|\^)")
_TOTAL = re.compile(rf"(?i)(?: ?/ ?|{_GAP}(?:out )?of (?:the )?)(?P<total>{_UNSIGNED})(?![\d.]*\d| ?%)")
_SPREAD = re.compile(
    rf"(?i){_GAP}(?:(?P<open>[(\[])? ?(?:±|\+ ?/ ?-)|(?:(?P<bracket>[(\[])|, ?)(?P<says>{_DEVIATION})[ ,=:±]*)"
    rf" ?[$€£]?(?P<spread>{_UNSIGNED})(?!,?\d)(?: ?%)?(?(open)(?: ?[)\]])?)(?(bracket)(?: ?[)\]])?)"
)
_BRACKET = re.compile(rf"(?i){_GAP}[(\[] ?(?P<n>n ?= ?)?(?P<number>{_UNSIGNED})(?P<percent> ?%)? ?[)\]]")
_BRACKET_WITH_RANGE = re.compile(rf"(?P<n>) ?\((?P<number>{_UNSIGNED})(?P<percent>)[,;] {_SIGNED} ?[-–] ?{_SIGNED}\)")
_FRACTION = re.compile(
    rf"(?i){_GAP}[(\[](?:n ?= ?)?(?P<events>\d+)(?: ?/ ?| (?:out )?of )(?P<total>{_UNSIGNED})(?: \w+)?[)\]]"
)
_NAMED_BOUNDS = re.compile(
    rf"(?i){_GAP}[,;]? ?[(\[]? ?(?P<says>{_INTERVAL})[ ,:=]*(?:of |from )?[(\[]? ?{_BOUNDS}[)\]]?"
)
_BARE_BOUNDS = re.compile(rf"(?i){_GAP}[(\[] ?{_BOUNDS}(?: ?[)\]]|(?=[;,] ?[a-z]))")
_ONLY_BOUNDS = re.compile(rf"[(\[]? ?{_BOUNDS}")
_P = r"(?P<relation>[=<>≤≥]) ?(?P<p>\d*\.?\d+)(?:(?: ?[x×*] ?10 ?\^?|[eE])(?P<power>[-–]\d{1,3}))?"
P_VALUE = re.compile(rf"(?i)\bp(?:[ -]*values?)?(?: [(\[]\w+[)\]]| for \w+)? ?(?:was |of )?{_P}|\(n\.?s\.?\)")
SIZE = re.compile(rf"(?i)[(\[,]? ?\b(?:n ?[=:] ?|(?<=\()n )(?P<size>{_UNSIGNED})(?![\d.]*\d) ?[)\]]?")
SIGNIFICANCE = 0.05
MOST_TOTALS = 10_000


class Number(NamedTuple):
    value: float
    start: int
    end: int
    step: float = 1.0
    """The value of its last printed digit, which bounds its rounding error."""

    @property
    def is_count(self) -> bool:
        return self.step == 1 and self.value >= 0


@dataclass(frozen=True)
class Figure:
    """A number and what is printed with it."""

    value: Number
    end: int
    is_percent: bool = False
    total: Number | None = None
    percent: Number | None = None
    """The percentage printed beside a count."""
    spread: Number | None = None
    bracket: Number | None = None
    """A bare number in brackets, which may be a spread or a percentage."""
    bounds: tuple[Number, Number] | None = None
    size: Number | None = None
    """The number of people, as in `4.1 ± 0.3 (n = 29)`."""
    says: str = ""
    """What the figure calls its own spread or bounds, such as "SD" or "95% CI"."""

    @property
    def start(self) -> int:
        return self.value.start

    @property
    def shape(self) -> str:
        """Which parts it has, as in `count/total percent`."""
        first = "share" if self.is_percent else "count" if self.value.is_count else "value"
        parts = ("total", "percent", "spread", "bracket", "bounds")
        return " ".join([first, *(part for part in parts if getattr(self, part))])


class PValue(NamedTuple):
    significant: bool | None
    """None for a bound, such as "p < 0.1", that does not settle it."""
    exact: Number | None = None


def plain(text: str) -> str:
    """Return the text with one kind of minus, decimal point and space, at the same offsets.

    In brackets, "(1,5)" may be two limits. So it is a decimal only where the text has no decimal points, and has
    other such commas.
    """
    text = text.translate(_PLAIN)
    if not _COMMA_DECIMAL.search(text):
        return text
    outside = _IN_BRACKETS.sub(lambda found: " " * len(found[0]), text)
    throughout = not re.search(r"\d\.\d", text) and _COMMA_DECIMAL.search(outside)

    def pointed(found: re.Match[str]) -> str:
        is_pair = text[found.start() - 1 : found.start()] in ("(", "[") and text[found.end() :][:1] in (")", "]")
        is_listed = outside[found.start()] == " " and not found[0].startswith("0,")
        return found[0].replace(",", ".") if throughout or not (is_pair or is_listed) else found[0]

    return _COMMA_DECIMAL.sub(pointed, text)


def number(match: re.Match[str], group: str | int) -> Number:
    digits = re.sub("[ ,]", "", match[group]).replace("–", "-")
    return Number(float(digits), *match.span(group), step=10.0 ** -len(digits.partition(".")[2]))


def read_figure(text: str, start: int, end: int) -> Figure | None:
    """Read the figure that begins at `start` of a plain text, or return None if none does."""
    first = _VALUE.match(text, start, end)
    # U+FFFD stands for a sign that a PDF's font does not name.
    if not first or _POWER.match(text, first.end(), end) or "\ufffd" in text[max(start - 2, 0) : start]:
        return None
    figure = Figure(number(first, "value"), first.end(), bool(first["percent"]))
    found = _FRACTION.match(text, figure.end, end)
    if found and (
        figure.is_percent or percent_fits(number(found, "events").value, number(found, "total").value, figure.value)
    ):
        figure = Figure(number(found, "events"), found.end(), total=number(found, "total"), percent=figure.value)
    elif not figure.is_percent and figure.value.is_count and (found := _TOTAL.match(text, figure.end, end)):
        figure = replace(figure, total=number(found, "total"), end=found.end())
    if found := _SPREAD.match(text, figure.end, end):
        figure = replace(figure, spread=number(found, "spread"), says=found["says"] or "", end=found.end())
    elif found := _BRACKET.match(text, figure.end, end) or _BRACKET_WITH_RANGE.match(text, figure.end, end):
        figure = _with_bracket(figure, found)
        if figure.percent and not figure.total and (found := _TOTAL.match(text, figure.end, end)):
            figure = replace(figure, total=number(found, "total"), end=found.end())
    if found := _NAMED_BOUNDS.match(text, figure.end, end) or _BARE_BOUNDS.match(text, figure.end, end):
        says = figure.says or found.groupdict().get("says") or ""
        figure = replace(figure, bounds=_bounds(found), says=says, end=found.end())
    if (found := _BRACKET.match(text, figure.end, end)) and number(found, "number").is_count and not found["percent"]:
        figure = replace(figure, size=number(found, "number"), end=found.end())
    return figure


def _with_bracket(figure: Figure, found: re.Match[str]) -> Figure:
    inner, figure = number(found, "number"), replace(figure, end=found.end())
    if found["n"]:
        return Figure(inner, figure.end, percent=figure.value) if figure.is_percent else replace(figure, size=inner)
    if figure.total or (found["percent"] and not figure.is_percent and figure.value.is_count):
        return replace(figure, percent=inner)
    return replace(figure, bracket=inner)


def _bounds(found: re.Match[str]) -> tuple[Number, Number]:
    low, high = sorted((number(found, "low"), number(found, "high")))
    return low, high


def read_bounds(text: str, start: int, end: int) -> tuple[Number, Number] | None:
    """Read an interval that stands alone in a table's cell."""
    found = _ONLY_BOUNDS.match(text, start, end)
    return _bounds(found) if found else None


def read_p(text: str, start: int, end: int) -> PValue | None:
    """Read a p value from a table's cell or from a match of `P_VALUE`."""
    if re.compile(r"(?i)\(?(?:n\.? ?s\b|not sig)").match(text, start, end):
        return PValue(False)
    found = re.compile(_P).search(text, start, end) or re.compile(_P.replace("≥])", "≥]?)")).match(text, start, end)
    if not found or (not found["power"] and _POWER.match(text, found.end(), end)):
        return None
    p = number(found, "p")
    p = p._replace(value=p.value * 10.0 ** int((found["power"] or "0").replace("–", "-")))
    if p.value == 0:
        return PValue(True)
    if p.value > 1:
        return None
    if found["relation"] in ("<", "≤"):
        return PValue(True if p.value <= SIGNIFICANCE else None)
    if found["relation"] in (">", "≥"):
        return PValue(False if p.value >= SIGNIFICANCE else None)
    return PValue(p.value < SIGNIFICANCE, p)


def in_decimals(text: str) -> str:
    """Return a text with points for its decimal commas, and each p value that has an exponent written out."""

    def written_out(found: re.Match[str]) -> str:
        power = found["power"] and int(found["power"].replace("–", "-"))
        return f"p {found['relation']} {max(float(found['p']) * 10.0**power, 1e-9):.9f}" if power else found[0]

    rewritten = P_VALUE.sub(written_out, plain(text))
    return text if rewritten == text.translate(_PLAIN) else rewritten


def unit_in(text: str) -> str | None:
    """Return the first unit of measurement in the text, in its usual spelling."""
    if not (found := UNIT.search(without_times(text))):
        return None
    unit = re.sub(r"[./ ]+(\w+) ?\^?[-–]1$", r"/\1", found[0].lower()).replace(" ", "").replace("μ", "µ")
    unit = re.sub(r"^(min|h|day|week|month|year|point)[a-z]*$", r"\1", re.sub(r"^kg[/.]m.*", "kg/m2", unit))
    unit = re.sub(r"(?<=/)([dm]?)l$|^(m)l$", r"\1\2L", unit).replace("mmhg", "mmHg")
    return f"{unit}s" if unit in ("day", "week", "month", "year", "point") else unit


def totals_of(events: float, percent: Number) -> list[int]:
    """Return the totals of which a count is a printed percentage."""
    if not percent.value:
        return []
    shares = percent.value + percent.step, max(percent.value - percent.step, percent.value / 2)
    least, most = (100 * events / share for share in shares)
    totals = range(int(least), min(int(most) + 2, int(least) + MOST_TOTALS))
    return [total for total in totals if percent_fits(events, total, percent)]


def percent_fits(events: float, total: float, percent: Number) -> bool:
    """Return whether a printed percentage is the count's share of the total, rounded either way."""
    return total > 0 and abs(100 * events / total - percent.value) < percent.step
