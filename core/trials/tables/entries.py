"""A labelled table as entries: the arms' figures of one outcome and time, with their contrasts and tests."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import cast

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.result import Arm, Dropped
from edgeproof.core.domain.sheet import Entry, Measurement, Stage, Statistic
from edgeproof.core.domain.table import Table
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.trials.arms.mentions import arm_terms, arms_in
from edgeproof.core.trials.figures import (
    SIZE,
    Figure,
    Number,
    number,
    percent_fits,
    plain,
    read_bounds,
    read_p,
    totals_of,
    unit_in,
)
from edgeproof.core.trials.measurements import (
    UNNAMED_SPREAD,
    Numbers,
    as_facts,
    measure_in,
    of_arms,
    of_contrast,
    of_test,
)
from edgeproof.core.trials.tables.features import declared
from edgeproof.core.trials.tables.labelling import Chances, Labelled, likeliest
from edgeproof.core.trials.tables.labels import outcome_in, without_statistics
from edgeproof.core.trials.tables.layout import names_a_thing, offsets, words_in
from edgeproof.core.trials.times import PERIOD, days_in, time_of_code, times_in

ARMS_BOTH_WAYS = "Both its row and its column have an arm's name, so one of them is not an arm."
AGREEING_SHARES = 3
"""So many percentages that fit one total show that it is their column's."""
FITTING_SHARES = 1000
"""How much likelier it is that two percentages fit their counts to a decimal place than that two deviations do."""
_ONLY_A_SPREAD = re.compile(
    r"(?i)\W*(?:(?P<sd>s\.?d|(?:standard|std)\W+dev\w*)|(?P<se>s\.?e\.?m?|(?:standard|std)\W+err\w*))\W*"
)
_AGAINST = re.compile(r"(?i)\b(?:vs|versus|minus|between|compared)\b| [-–−] ")
_VISIT = re.compile(r"[A-Za-z]{1,5} ?\d{1,2}\b")
_CAPTION_NUMBER = re.compile(r"(?i)^table\W*[\dIVX]*\W*")


@dataclass
class _Printed:
    """One arm's figure, with what the cells beside it add."""

    cell: Labelled
    arm: str
    figure: Figure
    chances: dict[str, float]
    total: Number | None = None


@dataclass
class _Row:
    """The figures that make one entry."""

    figures: list[_Printed]
    contrasts: list[Labelled] = field(default_factory=list)


def _mean(chances: Sequence[Chances]) -> dict[str, float]:
    return {name: fmean(one[name] for one in chances) for name in chances[0]}


def _spread_after(host: _Printed, cell: Labelled) -> str | None:
    """Return `sd` or `se` for the cell after a bare mean, if its header or its shape, "±1.2", shows it to be one."""
    before, place = host.cell.place, cell.place
    if (before.row, before.column + before.cell.columns) != (place.row, place.column) or host.figure.shape.count(" "):
        return None
    if named := _ONLY_A_SPREAD.fullmatch(words_in(place.headers[-1:])):
        return named.lastgroup
    if likeliest(host.chances).startswith("mean") and re.fullmatch(r"± ?\d*\.?\d+|\(\d*\.\d+\)", place.text.strip()):
        return max(("sd", "se"), key=lambda name: cell.statistic[name] + host.chances[f"mean_{name}"])
    return None


def _with_own_changes(cells: Sequence[Labelled], is_control: Callable[[Labelled], bool]) -> list[Labelled]:
    """Take a difference that the control has too for each arm's own change, as it cannot be one from the control."""

    def line(cell: Labelled) -> tuple[bool, int]:
        return cell.arm_in_row, cell.place.column if cell.arm_in_row else cell.place.row

    differences = [cell for cell in cells if cell.arm and likeliest(cell.role) == "diff"]
    lines = {line(cell) for cell in differences if is_control(cell) and not _AGAINST.search(words_in(cell.arm_path))}
    own = {
        cell: replace(cell, role=cell.role | {"arm": cell.role["arm"] + cell.role["diff"], "diff": 0})
        for cell in differences
        if line(cell) in lines and likeliest(cell.stage) == "change" and not _AGAINST.search(words_in(cell.arm_path))
    }
    return [own.get(cell, cell) for cell in cells]


def _statistics(figures: Sequence[_Printed]) -> dict[str, float]:
    """Return the probability of each statistic, given whether each bracket is its figure's share of the arm."""
    chances = _mean([one.chances for one in figures])
    if len(figures) > 1 and all(
        (share := one.figure.bracket)
        and share.step < 1
        and one.total
        and one.figure.value.is_count
        and percent_fits(one.figure.value.value, one.total.value, share)
        for one in figures
    ):
        chances["count"] = (chances["count"] + 0.01) * FITTING_SHARES
    return chances


def _count_people(figures: Sequence[_Printed]) -> None:
    """Give counts the total that their column's percentages agree on, where the printed one does not fit them."""
    columns: dict[tuple[str, int], dict[int, tuple[Number, list[int]]]] = defaultdict(dict)
    for at, one in enumerate(figures):
        share = one.figure.percent or one.figure.bracket
        if share and one.figure.value.is_count and not one.figure.total and likeliest(one.chances) == "count":
            line = one.cell.place.row if one.cell.arm_in_row else one.cell.place.column
            columns[one.arm, line][at] = share, totals_of(one.figure.value.value, share)
    for column in columns.values():
        votes = Counter(total for _, totals in column.values() for total in totals)
        tied = sorted(total for total, count in votes.items() if count == max(votes.values()) >= AGREEING_SHARES)
        for at, (share, totals) in column.items() if 0 < len(tied) <= 3 else ():
            printed, total = figures[at].total, tied[len(tied) // 2]
            if total in totals and not (printed and printed.value in totals):
                figures[at].total = Number(total, share.start, share.end)


class TableEntries:
    """Reads one table."""

    def __init__(self, document: Document, table: Table, cells: Sequence[Labelled], arms: Sequence[Arm]) -> None:
        self.document, self.table, self.arms = document, table, arms
        self.arm_ids = {arm_terms(name): arm.id for arm in arms for name in arm.names}
        self.cells = _with_own_changes(cells, lambda cell: self._arm(cell) in {arm.id for arm in arms if arm.control})
        self._spreads: set[Labelled] = set()
        self.caption = _CAPTION_NUMBER.sub("", table.caption)
        self._has_timed_headers = any(times_in(one.text) for cell in cells for one in cell.place.headers)

    def _placed(self, cell: Labelled, one: Number | None) -> Number | None:
        """Return a number of a cell with its offsets in the document."""
        at = offsets(cell.place.cell, self.document.text)
        return one and one._replace(start=at[one.start], end=at[one.end - 1] + 1)

    def _figure(self, cell: Labelled) -> Figure | None:
        if not (figure := cell.place.figure):
            return None
        parts = ("value", "total", "percent", "spread", "bracket", "size")
        placed = {name: self._placed(cell, getattr(figure, name)) for name in parts}
        return replace(figure, bounds=self._bounds(cell, figure.bounds), **placed)  # type: ignore[arg-type]

    def _bounds(self, cell: Labelled, bounds: tuple[Number, Number] | None) -> tuple[Number, Number] | None:
        return bounds and cast(tuple[Number, Number], tuple(self._placed(cell, one) for one in bounds))

    def _arm(self, cell: Labelled) -> str | None:
        return self.arm_ids.get(arm_terms(cell.arm))

    def _printed_size(self, cell: Labelled, nearest: Labelled | None) -> Number | None:
        """Return the number of people that the table gives for a figure: beside it, or in a label over it."""
        place = cell.place
        if nearest and (figure := self._figure(nearest)) and figure.value.is_count:
            return figure.value
        for label in reversed((*place.headers, *(place.headings + place.labels) * cell.arm_in_row)):
            if found := SIZE.search(plain(label.text)):
                at, size = offsets(label, self.document.text), number(found, "size")
                return size._replace(start=at[size.start], end=at[size.end - 1] + 1)
        return None

    def _size_cell(self, cell: Labelled, sizes: Sequence[Labelled]) -> Labelled | None:
        """Return the cell that counts a figure's people: the nearest in its row, or else in its column."""
        place = cell.place
        own = [one for one in sizes if self._arm(one) == self._arm(cell)]
        if beside := [one for one in own if one.place.row == place.row]:
            lead = 0.5 if beside[0].place.column < min(c.place.column for c in self._line(cell)) else -0.5
            return min(beside, key=lambda one: abs(one.place.column + lead - place.column))
        stacked = [one for one in own if one.place.column == place.column]
        near = [one for one in stacked if one.place.headings == place.headings or not one.place.headings]
        before = [one for one in near if one.place.row < place.row]
        return before[-1] if before else next(iter(near), None)

    def _line(self, cell: Labelled) -> list[Labelled]:
        row = (one for one in self.cells if one.place.row == cell.place.row and one.arm == cell.arm)
        return [one for one in row if likeliest(one.role) != "size"] or [cell]

    def _counts_for_a_mean(self, cell: Labelled) -> bool:
        """Return whether a figure has the bare label "n" beside or above its arm's means, and so is a size."""
        place = cell.place
        if "".join(cell.text_of(place.headers[-1:])).lower() == "n":
            others = self._line(cell)
        elif re.fullmatch(r"(?i)n(?: \([^%]*\))?", "".join(cell.text_of(place.labels[-1:]))):
            others = [one for one in self.cells if one.place.column == place.column]
        else:
            return False
        return any(likeliest(one.statistic).startswith("mean") for one in others if one is not cell)

    def _figures(self) -> list[_Printed]:
        """Return the arms' figures. A spread, an interval or a percentage in a cell of its own joins its figure."""
        found: list[_Printed] = []
        last: dict[tuple[str, str, int], _Printed] = {}
        sizes = [cell for cell in self.cells if likeliest(cell.role) == "size" or self._counts_for_a_mean(cell)]
        for cell in self.cells:
            place, figure = cell.place, self._figure(cell)
            if found and _spread_after(found[-1], cell) and self._joins(found[-1], cell, True):
                self._spreads.add(cell)
                continue
            if likeliest(cell.role) != "arm" or cell in sizes or not (arm := self._arm(cell)):
                continue
            left, upper = last.get((arm, "row", place.row)), last.get((arm, "column", place.column))
            upper = upper if upper and not names_a_thing(words_in(place.labels)) else None
            if any(host and self._joins(host, cell, host is left) for host in (left, upper)):
                continue
            if figure and not re.match(r"[.,:/]? ?\d|.*±", place.text[figure.end :]):
                size = self._printed_size(cell, self._size_cell(cell, sizes))
                found.append(one := _Printed(cell, arm, figure, dict(cell.statistic), size))
                last[arm, "row", place.row] = last[arm, "column", place.column] = one
        _count_people(found)
        return found

    def _joins(self, host: _Printed, cell: Labelled, beside: bool) -> bool:
        """Add a cell to the figure before it, if it is that figure's spread, interval or percentage."""
        kind, text, first = _spread_after(host, cell) or likeliest(cell.statistic), cell.place.text, host.figure
        alone = re.fullmatch(r"[\s(\[±]*([\d.,]+) ?%?[\s)\]]*", text)
        second = self._placed(cell, number(alone, 1)) if alone and re.fullmatch(r"[\d,]*\.?\d+", alone[1]) else None
        is_bare = not (first.spread or first.bracket or first.percent)
        is_mean = sum(chance for name, chance in host.chances.items() if name.startswith("mean"))
        if kind in ("sd", "se") and second and is_bare:
            host.figure, made = replace(first, spread=second), f"mean_{kind}"
        elif kind == "ci" and (bounds := self._bounds(cell, read_bounds(text, 0, len(text)))) and is_bare:
            host.figure, made = replace(first, bounds=bounds), "mean_ci"
        elif kind == "share" and second and is_bare and likeliest(host.chances) == "count" and beside:
            host.figure, made = replace(first, percent=second), "count"
        else:
            return kind in ("sd", "se", "ci")
        if made.startswith("mean"):
            host.chances |= {name: 0.0 for name in host.chances if name.startswith("mean")} | {made: is_mean}
        return True

    def _rows(self) -> list[_Row]:
        """Set side by side the figures that differ only in their arm, and give each contrast or test to its own."""
        lines: dict[tuple[bool, int], list[_Printed]] = defaultdict(list)
        for one in self._figures():
            lines[one.cell.arm_in_row, one.cell.place.column if one.cell.arm_in_row else one.cell.place.row].append(one)
        rows: dict[object, _Row] = {}
        for line, figures in lines.items():
            is_even = len(set(Counter(one.arm for one in figures).values())) == 1
            seen: Counter[tuple[str, str]] = Counter()
            for one in figures:
                place = one.cell.place
                labels = (*place.headings, *place.labels) if one.cell.arm_in_row else place.headers
                said = "" if is_even else " ".join(map(without_statistics, one.cell.text_of(labels)))
                seen[one.arm, said] += 1
                rows.setdefault((line, said, seen[one.arm, said]), _Row([])).figures.append(one)
        found = list(rows.values())
        by_row = defaultdict(list)
        for row in found:
            for y in {one.cell.place.row for one in row.figures}:
                by_row[y].append(row)
        alone: dict[int, _Row] = {}
        for cell in (cell for cell in self.cells if likeliest(cell.role) in ("p", "diff", "ratio")):
            if cell in self._spreads:
                continue
            if host := self._host(cell, by_row[cell.place.row], found):
                host.contrasts.append(cell)
            elif likeliest(cell.role) != "p" or cell.place.row in alone:
                alone.setdefault(cell.place.row, _Row([])).contrasts.append(cell)
        return found + list(alone.values())

    @staticmethod
    def _host(cell: Labelled, beside: Sequence[_Row], rows: Sequence[_Row]) -> _Row | None:
        """Return the figures that a contrast or a test is about: those before it in its row, or else above it."""
        place = cell.place
        if beside:
            times = {time.days for time in times_in(words_in(place.headers))}

            def fit(row: _Row) -> tuple[bool, bool, bool, int]:
                own = row.figures[0].cell
                timed = bool(times & {time.days for time in times_in(words_in(own.place.headers))})
                column = max(one.cell.place.column for one in row.figures)
                is_baseline = (likeliest(own.stage) == "baseline") != (likeliest(cell.stage) == "baseline")
                return timed, not is_baseline, column < place.column, -abs(place.column - column)

            return max(beside, key=fit)
        stacked = [row for row in rows if row.figures[0].cell.place.column == place.column]
        above = [row for row in stacked if 0 < place.row - row.figures[-1].cell.place.row < 4]
        return above[-1] if above else None

    def _contrasts(self, row: _Row, entry_id: str, of_events: bool) -> Iterator[Measurement]:
        for cell, following in zip(row.contrasts, [*row.contrasts[1:], None], strict=False):
            place, role = cell.place, likeliest(cell.role)
            header = words_in(
                place.headers
                if row.figures and place.row == row.figures[0].cell.place.row
                else (*place.headers, *place.labels)
            )
            named = list(dict.fromkeys(self.arms[one.owner].id for one in arms_in(self.arms, header)))
            statistic: Statistic | None = "test"
            numbers: Numbers | None = None
            if role == "p" and (test := read_p(place.text, 0, len(place.text))):
                numbers = of_test(test._replace(exact=self._placed(cell, test.exact)), place.cell.start, place.cell.end)
            elif role != "p" and (figure := self._figure(cell)):
                text = following.place.text if following and likeliest(following.statistic) == "ci" else ""
                bounds = self._bounds(following, read_bounds(text, 0, len(text))) if following and text else None
                statistic = measure_in(role == "ratio", header, words_in(place.labels), self.caption, self.table.notes)
                numbers = of_contrast(figure, bounds, header) if statistic != "MD" or not of_events else None
            if numbers and statistic and len(named) < 3:
                arm, against = [*named, None, None][:2]
                at = place.cell.row, place.column
                yield Measurement(
                    digest(entry_id, *at)[:12], statistic, as_facts(numbers), arm, against, at, cell.role[role]
                )

    def _time(self, cell: Labelled) -> tuple[str | None, float | None]:
        """Return the time of a figure as it is printed, and in days if it is a number."""
        place = cell.place
        texts = [
            *cell.text_of(place.headers[::-1]),
            *cell.text_of(place.labels[::-1]),
            *cell.text_of(place.headings[::-1]),
        ]
        period = PERIOD.search(f"{place.corner} {words_in((*place.headers, *place.headings))}")
        for text in sorted(texts, key=lambda text: bool(outcome_in(text))):
            if times := times_in(text):
                latest = max(times)
                return text[latest.start : latest.end], latest.days
            if (code := _VISIT.match(text)) and (time := time_of_code(code[0], f"{self.caption}\n{self.table.notes}")):
                return code[0], time.days
            if period and re.fullmatch(r"\d{1,3}", text):
                return f"{text} {period[0].lower()}", float(text) * days_in(period[0])
        worded = next((said for text in texts if (said := without_statistics(text)) and not outcome_in(text)), None)
        # Where other columns give their own times, the caption's is not that of "post-treatment".
        if len({time.days for time in times_in(self.caption)}) == 1 and not (worded and self._has_timed_headers):
            time = times_in(self.caption)[0]
            return worded or self.caption[time.start : time.end], time.days
        return worded, None

    def _names(self, cell: Labelled, named_in: Chances) -> tuple[str, str | None]:
        """Return a figure's outcome, and what else its labels say of whom it is about."""
        place, time = cell.place, self._time(cell)[0] or ""

        def names(texts: Sequence[str]) -> list[str]:
            found = (outcome_in(spell_out(outcome_in(text), self.document)) for text in texts)
            return [name for name in found if name and name != time.partition(" ")[0]]

        own, column, headings = (names(cell.text_of(cells)) for cells in (place.labels, place.headers, place.headings))
        own = [
            name
            for name in own
            if names_a_thing(name) or name.lower() in ("no", "yes", "total") or not re.search("[a-z]", name)
        ]
        column, headings = list(filter(names_a_thing, column)), list(filter(names_a_thing, headings))
        above = headings[-1:] or names(cell.text_of([place.above] if place.above else []))
        wider = {"above": above, "column": column, "caption": names([self.caption[:150]])}
        where = max(wider, key=lambda name: bool(wider[name]) * named_in[name])
        stands_alone = any(map(names_a_thing, own)) and named_in[where] < (0.5 if where != "caption" else 0.8)
        name = own if stands_alone else wider[where] + own
        others = [one for one in column + headings * (likeliest(cell.subgroup) == "yes") if one not in name]
        outcome = ": ".join(dict.fromkeys(name))
        is_eaten = re.search(r"(?i)\bintakes?\b", self.caption) and re.search(r"/d(?:ay)?\b", words_in(place.labels))
        return f"{outcome} intake" if is_eaten and "intake" not in outcome.lower() else outcome, ", ".join(
            others
        ) or None

    def entries(self, at: int) -> Iterator[Entry | Dropped]:
        """Yield the table's entries, and the rows whose figures could not be labelled."""
        corner = next((arm_terms(without_statistics(cell.place.corner)) for cell in self.cells), None)
        # An arm's name over the labels means that the headers have slipped by a column.
        for row in self._rows() if corner not in self.arm_ids or any(cell.arm_in_row for cell in self.cells) else ():
            cells = [one.cell for one in row.figures] or row.contrasts
            first, place = cells[0], cells[0].place
            stage, (outcome, population) = (
                _mean([one.stage for one in cells]),
                self._names(first, _mean([one.named_in for one in cells])),
            )
            text, entry_id = self.document.text, digest(at, place.row, place.column)[:12]
            start = text.rfind("\n", 0, min(one.place.cell.start for one in cells)) + 1
            end = (text.find("\n", max(one.place.cell.end for one in cells)) + 1 or len(text) + 1) - 1
            read = of_arms([one.figure for one in row.figures], _statistics(row.figures)) if row.figures else None
            measurements = []
            for one, numbers in zip(row.figures, read[1] if read else (), strict=False):
                assert read
                facts = as_facts(({"total": one.total} if one.total and one.total.value else {}) | numbers)
                cell, sureness = (one.cell.place.cell.row, one.cell.place.column), read[2] * one.cell.role["arm"]
                if numbers.keys() & {"sd", "se"} and "spread distance" not in declared(one.cell.place, self.table):
                    sureness = min(sureness, UNNAMED_SPREAD)
                measurements.append(
                    Measurement(digest(entry_id, one.arm)[:12], read[0], facts, one.arm, None, cell, round(sureness, 3))
                )
            measurements += self._contrasts(row, entry_id, bool(read and read[0] == "events"))
            if not outcome or all(one.statistic == "test" for one in measurements):
                if row.figures and likeliest(stage) != "baseline":
                    yield Dropped(f"{outcome or 'A row'}: it is not clear what kind of figures these are.", start, end)
                continue
            borrows = (
                place.above
                and place.above not in place.headings
                and not any(map(names_a_thing, first.text_of(place.labels)))
            )
            labels = first.text_of(
                (*place.headings, *([place.above] if borrows and place.above else []), *place.labels, *place.headers)
            )
            unit, strata = unit_in(plain(" ".join(labels[::-1]))), population.split(", ") if population else []
            yield Entry(
                entry_id,
                outcome,
                tuple(measurements),
                start,
                end,
                cast(Stage, likeliest(stage)),
                *self._time(first),
                population=population,
                subgroup=fmean(one.subgroup["yes"] for one in cells) > 0.5,
                unit=None if read and read[0] == "events" else unit,
                table=at,
                labels=" | ".join(" ".join(SIZE.sub(" ", label).split()) for label in labels),
                context=self.caption[:200],
                contradiction=ARMS_BOTH_WAYS if self.arm_ids.keys() & map(arm_terms, strata) else None,
                confidence=round(
                    max(stage["baseline"], 1 - stage["baseline"]) * fmean(one.arm_chance or 1 for one in cells), 3
                ),
            )
