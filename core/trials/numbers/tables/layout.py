"""Records from tables, whether the arms head the columns or label the rows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from edgeproof.core.domain.document import Document
from edgeproof.core.trials.numbers.arms import NOT_AN_ARM, arms_of, read_arms
from edgeproof.core.trials.numbers.figures import (
    SIZE,
    number,
    unit_in,
)
from edgeproof.core.trials.numbers.names import TREATED, arm_terms
from edgeproof.core.trials.numbers.records import Contrast, Measurement, OutcomeRecord, Time, split_time
from edgeproof.core.trials.numbers.tables.cells import DataRow, read_figures, read_lines, read_tests
from edgeproof.core.trials.numbers.tables.grid import (
    Column,
    Table,
    measure_in,
    tables,
    without_marks,
    without_statistics,
)

OPENING = 3000
"""Characters of a paper, about its title and abstract, in which it names what it tested."""
SUBGROUP = re.compile(
    r"(?i)sub-?group|subset|stratifi|genotype|per[ -]protocol|\bby (?:gender|sex|age)|\b(?:in|among) (?:those|"
    r"the patients) "
    r"(?:with|who|aged)|, in patients with|^(?:in|among) (?:patients|those|subjects) who|were (?:removed|excluded)"
)
_AT_ENTRY = re.compile(
    r"(?i)baseline|demograph|at (?:study )?(?:entry|enrol|inclusion|randomi|admission)|pre-?(?:operative|treatment)|"
    r"(?:patient|participant|subject|sample|population|clinical|general|maternal|basic|background|facility|"
    r"cluster|household)\S* (?:\w+ )?characteristics|before (?:the )?(?:treatment|intervention)|"
    r"characteristics of (?:the )?(?:[\w-]+ ){0,3}(?:patients|participants|subjects|sample|population|women|"
    r"children|groups)"
)
_LATER = re.compile(
    r"(?i)chang|adverse|complications|results|difference from|after|outcome|effects?\b|follow|end of|post|"
    r"from (?:the )?baseline|baseline (?:and|to) |during"
)
_MARKED_LATER = re.compile(
    r"(?i)^\W*(?:(?:mean |% )?changes?\b|[Δ∆]|after\b|post(?![ -]?(?:menop|prand|grad|second|partum))|final\b|end\b|"
    r"follow[ -]?up|(?:at )?(?:week|month|day) ?\d|\d+ (?:weeks?|months?)$|(?:\w+ )?(?:outcomes?|results)$|"
    r"adverse|complications)|\b(?:at|after) (?:\d+ (?:weeks?|months?)|(?:week|month) \d)|from baseline"
)
_BEFORE_THE_TRIAL = re.compile(
    r"(?i)^\W*(?:prior|previous)\b|\b(?:run|lead)[ -]?in\b|(?:before|prior to) (?:randomi|enrol|entry|inclusion)"
)
_NO_RESULTS = re.compile(
    r"(?i)correlat|regression|predict|composition of|nutri\w+ (?:content|composition|constituents)|"
    r"associat\w+ (?:between|with)|primers?\b"
)
_WHO = re.compile(
    r"(?i)^\W*(?:mean |median |maternal )?(?:age|sex|gender|(?:fe)?males?|race|ethnicity|height)\b(?![-:])"
)
_ONLY_A_CATEGORY = re.compile(r"(?i)yes(?: \(vs\.? no\))?|present|positive|score|values?|intention.to.treat|itt")
_ONE_PERSON = re.compile(r"(?i)patient|subject|participant|case|\bid\b|\bno\b|^$")
_A_TIME = re.compile(r"(?i)(?:periods?|times?(?: ?points?)?|visits?|assessments?|measurements?)(?:, \w+)?")
_DIET = re.compile(r"(?i)\bintakes?\b|\bdiet(?:ary)? (?:composition|characteristic|data)|nutrients?\b")
_A_DAY = re.compile(r"(?i)[(,] ?(?:[mµμ]?g|kcal|[km]j) ?(?:/|per) ?d(?:ay)?\)?")
_EATEN = re.compile(r"(?i)intake|consum|dietary|urin|excret|f(?:a)?ecal|stool")
_A_SUM = re.compile(r"(?i)any|total|overall")


def is_baseline(table: Table) -> bool:
    """Whether a table describes the arms at entry, so that only figures marked with a later time are results."""
    describes_people = sum(bool(_WHO.search(row.cells[0].text)) for row in table.rows[:12])
    if _LATER.search(table.caption):
        return describes_people > 1 and any(
            re.match(r"(?i)\W*(?:mean )?age\b", row.cells[0].text) for row in table.rows
        )
    return bool(_AT_ENTRY.search(table.caption)) or (
        describes_people > 0 and bool(re.search(r"(?i)\bage\b", " ".join(row.cells[0].text for row in table.rows[:6])))
    )


def _is_arm(label: str, document: Document) -> bool:
    if re.search(r"(?i)\b(?:group|arm)\b", label) and len(label.split()) < 5:
        return True
    terms = [term for term, _, _ in arm_terms(label)]
    coded = bool(terms) and terms[0][0] == "@" and (terms[0] != TREATED or len(terms) == 1) and len(terms) < 4
    return coded or arms_of((label,), document)[0] is not None


def _name(label: str) -> tuple[Time, str]:
    time, rest = split_time(without_marks(label))
    return time, without_statistics(rest)


def _arm_position(table: Table, lines: list[DataRow], document: Document) -> int | None:
    """Return which of the rows' labels names the arm, or None if the arms head the columns."""
    headed = {column.label for column in table.columns if column.role == "value" and column.label}
    are_arms = sum(_is_arm(label, document) for label in headed)
    if len(headed) > 1 and 2 * are_arms >= len(headed):
        return None
    for at in (0, 1, -1):
        labels = [_name(line.labels[at])[1] for line in lines if len(line.labels) > max(at, 0)]
        arms = [label for label in labels if label and _is_arm(label, document)]
        if len(set(arms)) > bool(headed) and len(set(labels)) > 1 and 2 * len(arms) >= len(labels):
            return at
    # With no arm recognised, a few rows that the abstract names are arms if the columns are not.
    firsts = {_name(line.labels[0])[1].lower() for line in lines if line.labels}
    opening = document.text[:OPENING].lower()
    named = 2 <= len(firsts) <= 4 and all(label and label in opening for label in firsts)
    return 0 if named and not read_arms(document) and not any(label.lower() in opening for label in headed) else None


def _default_time(table: Table, lines: list[DataRow], title: str) -> Time:
    """Return what the caption says of time, as far as the rows and columns leave it open."""
    times = [column.time for column in table.columns] + [_name(label)[0] for line in lines for label in line.labels]
    stated = split_time(title)[0]
    change = stated.change and not any(time.baseline or time.change for time in times)
    return (
        Time(change=change) if stated.baseline or any(time.label for time in times) else replace(stated, change=change)
    )


def _outcomes(lines: list[DataRow], position: int | None) -> Iterator[tuple[DataRow, str, str, Time]]:
    """Yield each row with its arm's label, its outcome and its time. "Week 6" takes the outcome above it."""
    last = heading = ""
    seen = set()
    for line in lines:
        labels = list(line.labels)
        arm = labels.pop(position) if position is not None and len(labels) > max(position, 0) else ""
        time = _name(arm)[0]
        for label in labels:
            time = time.over(_name(label)[0])
        if line.heading != heading:
            last = heading = line.heading
        name = ": ".join(filter(None, (_name(label)[1] for label in labels)))
        if _A_SUM.fullmatch(name):
            name, labels = _name(heading)[1], [heading, *labels]
        elif not name or _ONLY_A_CATEGORY.fullmatch(name):
            name, labels = _name(last)[1], [last, *labels]
            if (name, heading, arm, time) in seen:  # The same figures again, as a percentage or a median.
                continue
        else:
            last = ": ".join(labels)
        seen.add((name, heading, arm, time))
        if len(labels) != 1 or not _WHO.search(labels[0]):
            yield replace(line, labels=tuple(labels)), arm, name, time


def _is_marked_later(line: DataRow) -> bool:
    """Whether a row of a baseline table says that it was measured later. "5-12 years" and "2 h glucose" do not."""
    return any(_MARKED_LATER.search(label) for label in (line.heading, *line.labels)) and not any(
        re.search(r"(?i)\bage\b", label) for label in line.labels
    )


def _names_both_analyses(table: Table) -> bool:
    labels = " ".join(row.cells[0].text for row in table.rows)
    return bool(re.search(r"(?i)\bintent|\bITT\b", table.caption) and re.search(r"(?i)per[ -]protocol", labels))


def _is_shifted(table: Table) -> bool:
    """Whether an arm's header has slipped over the rows' labels, so that the last column has lost its own."""
    values = [column for column in table.columns if column.role == "value"]
    return bool(SIZE.search(table.headers[0]) and values and values[0].size and not values[-1].size)


def _records(table: Table, document: Document) -> list[OutcomeRecord]:
    lines, at_entry = list(read_lines(table)), is_baseline(table)
    if 2 * sum(row.cells[0].text.isdecimal() for row in table.rows) > len(table.rows) and _ONE_PERSON.search(
        table.headers[0]
    ):
        return []
    if _is_shifted(table):
        return []
    position = _arm_position(table, lines, document)
    title = re.sub(r"(?i)^\W*tab(?:le|\.)[ -]*[\dIVX]+\w?\W*", "", table.caption)
    default = _default_time(table, lines, title)
    is_of_diet = bool(_DIET.search(f"{title} {table.headers[0]}"))
    # Under a caption that names both analyses, the rows' headings say which each is.
    scope = re.sub(r"(?i)per[ -]protocol", "", title) if _names_both_analyses(table) else title
    records: dict[tuple[str, str], OutcomeRecord] = {}
    for line, arm, name, time in _outcomes(lines, position):
        words, tests = " ".join(line.labels), read_tests(table, line.row) if position is None else {}
        stated = SIZE.search(table.text, line.row.start, line.row.cells[table.stub - 1].end) if arm else None
        of_row = number(stated, "size") if stated else None
        for column, figure, size, header in read_figures(table, line):
            # Where a row is one arm, its "n" column holds for the figures after it.
            size = size or of_row
            of_row = size if arm else None
            in_header = column.label if position is not None and column.role == "value" else ""
            in_header = "" if _A_TIME.fullmatch(in_header) else in_header
            outcome = ": ".join(filter(None, [name, in_header])) or _name(title.partition(". ")[0])[1]
            if is_of_diet and _A_DAY.search(words) and not _EATEN.search(outcome):
                outcome = f"{_A_DAY.sub('', outcome).strip()} intake"
            when = time.over(column.time)
            if any(map(_BEFORE_THE_TRIAL.search, (line.heading, *line.labels))):
                when = Time(baseline=True)
            elif not when.baseline:
                is_later = column.time.label or column.time.change or _is_marked_later(line)
                when = when.over(default) if is_later or not at_entry else Time(baseline=True)
            subgroup = (line.stratum and position is None) or bool(SUBGROUP.search(f"{scope} {line.heading} {words}"))
            fresh = OutcomeRecord(
                outcome, f"{line.heading or table.headers[0]} {title}", line.row.start, line.row.end, subgroup=subgroup
            )
            record = records.setdefault((outcome, line.heading), fresh)
            record.unit = record.unit or _unit(f"{words} {header if in_header else ''}")
            label = _name(arm)[1] if position is not None else column.label or _next_label(table, column)
            if column.role == "contrast":
                record.contrasts.append(Contrast(measure_in(header) or "MD", figure, when, label if arm else header))
            elif label and not NOT_AN_ARM.search(label):
                described = (header, words, line.heading, table.headers[0], table.caption, table.notes)
                record.measurements.append(
                    Measurement(label, figure, when, *line.row[1:], size, described, tests.get(column.at))
                )
    return [record for record in records.values() if record.measurements]


def _next_label(table: Table, column: Column) -> str:
    """A baseline column often stands just outside its arm's spanning header."""
    after = [other.label for other in table.columns if other.at > column.at and other.label]
    return after[0] if after and column.time.baseline else ""


def _unit(label: str) -> str | None:
    stated = " ".join(re.findall(r"[(\[][^()]*[)\]]|, .*", label))
    return unit_in(split_time(stated)[1])


@lru_cache(maxsize=64)
def table_records(document: Document) -> list[OutcomeRecord]:
    """Return what the document's tables print about each outcome. Tables of correlations and models are left out."""
    wanted = (table for table in tables(document) if not _NO_RESULTS.search(table.caption[:150]))
    return [record for table in wanted for record in _records(table, document)]
