"""The tables in a document's text, as cells with offsets under one header for each column."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.trials.numbers.figures import SIZE, Number, number, plain
from edgeproof.core.trials.numbers.records import Time, split_time, tidy

Role = Literal["value", "size", "spread", "interval", "percent", "test", "contrast", "other"]

MEASURES = {
    "SMD": r"\bSMD\b|(?i:standardi[sz]ed (?:mean )?difference|cohen.s d|hedges.? g)",
    "HR": r"\ba?HR\b|(?i:hazard ratios?)",
    "OR": r"\b[aA]?OR\b|(?i:odds ratios?)",
    "IRR": r"\ba?IRR\b|(?i:rate ratios?)",
    "RR": r"\ba?RR\b|(?i:relative risks?(?! reduction)|(?:risk|prevalence) ratios?)",
    "RD": r"\bRD\b|(?i:risk differences?)",
    "MD": r"\b[aW]?MD\b|(?i:\bdiff(?:erences?)?\b|(?:treatment|intervention) effect|effect estimate|net change)",
}
_TABLE = re.compile(r"(?:^\|.*\|[ \t\r]*(?:\n|\Z)){2,}", re.MULTILINE)
_CELL = re.compile(r"(?<=\|) *([^|\n]*?) *(?=\|)")
_FIGURE = re.compile(
    r"[(\[<>≤≥±]? ?[-–+]? ?\.?\d[\d\s.,;:%±/()\[\]–+-]*(?:to [-–\d\s.%)\]]+)?(?:\W|\b[a-zA-Z]\b|\d)*$|\d[\d.]* ?[±(]"
)
_TEST = re.compile(r"(?i)(?<![\w-])p(?:[ -]?val\w*|\d)?(?![\w/+]|-[a-z]{1,4}\b)|\bsig(?:nificance|\.)?(?!\w)")
_OTHER = re.compile(
    r"(?i)effect size|degrees of freedom|\bt.test\b|\b(?:es|df|chi\S*|anova|statistics?|nnt|icc|power|min-max|"
    r"reference (?:range|"
    r"values?))\b|[χη]|"
    r"(?:^|\s)(?-i:[FtzZUdr])(?:[ -]?(?:value|test|score))?(?: ?\([\d, ]+\))?\W*$"
)
_ROLES: list[tuple[Role, re.Pattern[str]]] = [
    (
        "spread",
        re.compile(r"(?i)(?<![\w.])\(?±? ?(?:s\.?d|s\.?e\.?m?|std\.? ?dev\w*|standard (?:deviation|error))\W*$"),
    ),
    ("interval", re.compile(r"(?i)(?:\bci|confidence interval|\biqr|\brange|quartiles?)\W*$")),
    ("percent", re.compile(r"(?:^|\s)\(?%\)?$")),
    ("size", re.compile(r"(?i)(?:^|\s)\(?(?:n|no\.?|number(?: of (?:patients|subjects|participants))?|total n)\)?$")),
]
_OVER_ARMS = re.compile(r"(?i)^(?:(?:(?:treatment|study) )?(?:groups?|arms?)|conditions?|treatments?) (?=[\w-]{3})")
_MEAN_SYMBOL = re.compile(r"(?<!group )(?<!Group )(?<=\S )(?:M|χ|[xX]\u0304)$")
_CENTRE = re.compile(r"(?i)\b(?:means?|medians?|lsm|average|m|n|no|number|events?|estimate)\b|%")
_STATISTIC = re.compile(
    r"(?i)\b(?:(?:arithmetic|geometric|adjusted|least[ -]squares?|ls) )?(?:means?|medians?|"
    r"average(?=$| \()|least[ -]squares?|lsm)\b(?! (?:arterial|corp))|"
    r"\d\d ?% ?(?:c\.?[il]\b\.?|confidence intervals?)|c[il] ?\d\d ?%|\b(?:s\.?d|s\.?e\.?m?|ci|iqr|n ?/ ?n|"
    r"standard (?:deviation|"
    r"error))\b\.?|"
    r"(?<![\w-])(?:n|no\.|number|m) ?(?=\(%|\(sd|±|,? %)|(?<!\d)(?<!\d )%|±|\+/-|"
    r"(?<!group )(?<![\w-])n\b(?![\w-])|\(range\)|\b[a-z] ?= ?\d+"
)
_NUMBERED = "group vitamin type week day month visit interleukin factor receptor protein grade stage omega peptide il"
_MARKS = re.compile(
    rf"[*†‡§¶#‖]+|(?i:{''.join(f'(?<!{word})' for word in _NUMBERED.split())})"
    r"(?!(?<=\d) [hd]$) [a-h1-9](?:, ?[a-h1-9])*$"
)


class Cell(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def is_figure(self) -> bool:
        return bool(_FIGURE.match(self.text[:80])) and not re.match(r"\d+/\d+/", self.text)


class GridRow(NamedTuple):
    cells: list[Cell]
    start: int
    end: int


@dataclass(frozen=True)
class Column:
    at: int
    header: str
    role: Role
    label: str
    """The header without its time, size and statistic: an arm's name or an outcome's."""
    time: Time
    size: Number | None


@dataclass(frozen=True, eq=False)
class Table:
    text: str
    """The whole document's plain text, which the cells' offsets index."""
    caption: str
    notes: str
    head: list[GridRow]
    rows: list[GridRow]

    @cached_property
    def headers(self) -> list[str]:
        stacked = zip(*(row.cells for row in self.head), strict=True)
        return [" ".join(dict.fromkeys(cell.text for cell in cells if cell.text)) for cells in stacked]

    @cached_property
    def stub(self) -> int:
        """The number of columns at the left that label the rows."""
        for at in range(1, len(self.headers)):
            filled = [row.cells[at] for row in self.rows if row.cells[at].text]
            is_time = re.fullmatch(r"(?i)(?:week|day|month|visit)s?|time.{0,12}", self.headers[at])
            if not is_time and 2 * sum(cell.is_figure for cell in filled) >= max(len(filled), 1):
                return at
        return len(self.headers)

    @cached_property
    def columns(self) -> list[Column]:
        columns = [self._column(at) for at in range(self.stub, len(self.headers))]
        untimed = Counter(column.label for column in columns if column.role == "value" and column.time == Time())
        for at, (column, after) in enumerate(pairwise(columns)):
            # An arm that heads several columns with no time stands just outside each time's spanning header.
            if column.time == Time() and untimed[column.label] > 1 and after.label not in ("", column.label):
                columns[at] = replace(column, time=after.time) if column.role == "value" else column
        labels = {column.label for column in columns if column.role == "value" and column.label}
        if len(labels) > 1 and all(map(_OVER_ARMS.match, labels)):
            return [replace(column, label=_OVER_ARMS.sub("", column.label)) for column in columns]
        return columns

    def _column(self, at: int) -> Column:
        header = self.headers[at]
        sizes = (SIZE.search(self.text, row.cells[at].start, row.cells[at].end) for row in self.head)
        size = next((number(found, "size") for found in sizes if found), None)
        bare = _MARKS.sub("", SIZE.sub(" ", header)).strip()
        bare = _MEAN_SYMBOL.sub("mean", bare)
        time, rest = split_time(bare)
        role = _role(bare)
        if role == "value" and (named := _role(re.sub(r" \([^()]*/[^()]*\)$", "", bare))) == "spread":
            role = named  # "SD (pg/mL)"
        filled = [row.cells[at].text for row in self.rows if row.cells[at].text]
        # A column of p values may be headed only "A vs B", or not at all.
        p_value = r"(?i)p ?[=<>]|ns$" + (r"|<? ?(?:0?\.\d{3,4}|1\.000)\W*$" if re.search(r"\bvs\b", header) else "")
        if filled and all(re.match(p_value, text) for text in filled):
            role = "test"
        if role == "value" and not any(row.cells[at].is_figure for row in self.rows):
            role = "other"
        label = without_statistics(rest)
        if role == "value" and (own := re.search(rf"{re.escape(label)} [1-9]\b", header)) and label in self._numbered:
            label = own[0]
        return Column(at, header, role, label, time, size)

    @cached_property
    def _numbered(self) -> set[str]:
        """The words that head one column with a 1 and another with a 2, as in "Diet 1". Those are no footnotes."""
        headers = " | ".join(self.headers)
        return set(re.findall(r"([^\W\d]+) ?1\b", headers)) & set(re.findall(r"([^\W\d]+) ?2\b", headers))


def measure_in(text: str) -> str | None:
    """Return the measure of effect that the text names."""
    return next((name for name, pattern in MEASURES.items() if re.search(pattern, text)), None)


def without_marks(label: str) -> str:
    """Remove footnote marks from a label."""
    return _MARKS.sub("", label).strip()


def without_statistics(label: str) -> str:
    """Remove footnote marks and words such as "mean (SD)" or "n (%)" from a label."""
    return tidy(without_marks(tidy(_STATISTIC.sub(" ", SIZE.sub(" ", without_marks(label))))))


def _role(header: str) -> Role:
    if _TEST.search(header) and not re.fullmatch(r"(?i)(?:group p|p group)\W*(?:mean.*)?", header):
        return "test"
    if measure_in(header):
        return "interval" if re.search(r"(?i)\bci (?:of|for)\b", header) else "contrast"
    if _OTHER.search(header):
        return "other"
    for role, pattern in _ROLES:
        if (found := pattern.search(header)) and not _CENTRE.search(
            header[max(found.start() - 14, 0) : found.start()].replace("95 %", "").replace("95%", "")
        ):
            return role
    return "value"


@lru_cache(maxsize=64)
def tables(document: Document) -> list[Table]:
    """Return the document's Markdown tables, each with the caption above it and the notes below."""
    text, found = plain(document.text), []
    for match in _TABLE.finditer(text):
        # A table that has no decimal point writes its decimals with commas.
        if not re.search(r"\d\.\d", match[0]) and re.search(r"\d,\d\d?\b", match[0]):
            text = text[: match.start()] + re.sub(r"(?<=\d),(?=\d)", ".", match[0]) + text[match.end() :]
        rows = _rows(text, match.start(), match.end())
        heads = 1
        while heads < min(len(rows), 5) and _continues_header(rows[heads]):
            heads += 1
        if rows[heads:] and len(rows[0].cells) > 1:
            found.append(Table(text, *_around(document, text, *match.span()), rows[:heads], rows[heads:]))
    return found


def _rows(text: str, start: int, end: int) -> list[GridRow]:
    rows = []
    for line in re.compile(r"\|.*\|").finditer(text, start, end):
        if not re.fullmatch(r"[|\s:]*-[|\s:-]*", line[0]):
            cells = [Cell(cell[1], *cell.span(1)) for cell in _CELL.finditer(text, *line.span())]
            rows.append(GridRow(cells, *line.span()))
    return [row for row in rows if len(row.cells) == len(rows[0].cells)]


def _continues_header(row: GridRow) -> bool:
    filled = [cell for cell in row.cells[1:] if cell.text]
    is_heading = {cell.text for cell in filled} <= {row.cells[0].text}
    return not is_heading and not any(cell.is_figure for cell in filled)


def _around(document: Document, text: str, start: int, end: int) -> tuple[str, str]:
    """Return a table's caption and notes: the rest of its section, or else the paragraphs beside it."""
    section = document.section_at(start)
    if section and section.kind == "table" and section.heading:
        notes = [line for line in text[end : section.end].splitlines() if line and not line.startswith("|")]
        return plain(section.heading), " ".join(notes)
    above = text[max(start - 600, 0) : start].rstrip().rpartition("\n")[2]
    below = text[end : end + 600].lstrip().partition("\n")[0]
    return above.lstrip("# "), "" if re.match(r"(?i)\W*table|[|#]", below) else below


def quote(document: Document, start: int, end: int) -> str:
    """Return the text of a span. A table's row comes after the table's caption and header lines."""
    for table in tables(document):
        if table.rows[0].start <= start < table.rows[-1].end:
            head = [document.text[row.start : row.end] for row in table.head]
            return "\n".join(filter(None, [table.caption, *head, document.text[start:end]]))
    return document.text[start:end]
