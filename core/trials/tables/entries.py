"""A labelled table as entries: the arms' figures of one outcome and time, with their contrasts and tests."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import cast

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.result import Arm, Dropped
from edgeproof.core.domain.sheet import Entry, Measurement, Stage, Statistic
from edgeproof.core.domain.table import Table
from edgeproof.core.trials.arms.mentions import arm_terms, arms_in
from edgeproof.core.trials.figures import (
    SIZE,
    plain,
    read_bounds,
    read_p,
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
from edgeproof.core.trials.tables.labelling import Labelled, likeliest
from edgeproof.core.trials.tables.labels import without_statistics
from edgeproof.core.trials.tables.layout import names_a_thing, words_in
from edgeproof.core.trials.tables.naming import TableNames
from edgeproof.core.trials.tables.printed import ArmFigure, TableFigures, mean_probabilities, statistics
from edgeproof.core.trials.times import times_in

ARMS_BOTH_WAYS = "Both its row and its column have an arm's name, so one of them is not an arm."


@dataclass
class _Row:
    """The figures that make one entry."""

    figures: list[ArmFigure]
    contrasts: list[Labelled] = field(default_factory=list)


class TableEntries:
    """Reads one table."""

    def __init__(self, document: Document, table: Table, cells: Sequence[Labelled], arms: Sequence[Arm]) -> None:
        self.document, self.table, self.arms = document, table, arms
        self.figures, self.names = TableFigures(document, cells, arms), TableNames(document, table, cells)
        self.cells, self.arm_ids, self.caption = self.figures.cells, self.figures.arm_ids, self.names.caption

    def _rows(self) -> list[_Row]:
        """Set side by side the figures that differ only in their arm, and give each contrast or test to its own."""
        lines: dict[tuple[bool, int], list[ArmFigure]] = defaultdict(list)
        for one in self.figures.of_arms():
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
            if cell in self.figures.spreads:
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
                numbers = of_test(
                    test._replace(exact=self.figures.placed(cell, test.exact)), place.cell.start, place.cell.end
                )
            elif role != "p" and (figure := self.figures.figure(cell)):
                text = following.place.text if following and likeliest(following.statistic) == "ci" else ""
                bounds = self.figures.bounds(following, read_bounds(text, 0, len(text))) if following and text else None
                statistic = measure_in(role == "ratio", header, words_in(place.labels), self.caption, self.table.notes)
                numbers = of_contrast(figure, bounds, header) if statistic != "MD" or not of_events else None
            if numbers and statistic and len(named) < 3:
                arm, against = [*named, None, None][:2]
                at = place.cell.row, place.column
                yield Measurement(
                    digest(entry_id, *at)[:12], statistic, as_facts(numbers), arm, against, at, cell.role[role]
                )

    def entries(self, at: int) -> Iterator[Entry | Dropped]:
        """Yield the table's entries, and the rows whose figures could not be labelled."""
        corner = next((arm_terms(without_statistics(cell.place.corner)) for cell in self.cells), None)
        # An arm's name over the labels means that the headers have slipped by a column.
        for row in self._rows() if corner not in self.arm_ids or any(cell.arm_in_row for cell in self.cells) else ():
            cells = [one.cell for one in row.figures] or row.contrasts
            first, place = cells[0], cells[0].place
            stage, (outcome, population) = (
                mean_probabilities([one.stage for one in cells]),
                self.names.outcome(first, mean_probabilities([one.named_in for one in cells])),
            )
            text, entry_id = self.document.text, digest(at, place.row, place.column)[:12]
            start = text.rfind("\n", 0, min(one.place.cell.start for one in cells)) + 1
            end = (text.find("\n", max(one.place.cell.end for one in cells)) + 1 or len(text) + 1) - 1
            read = of_arms([one.figure for one in row.figures], statistics(row.figures)) if row.figures else None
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
                *self.names.time(first),
                population=population,
                subgroup=fmean(one.subgroup["yes"] for one in cells) > 0.5,
                unit=None if read and read[0] == "events" else unit,
                table=at,
                labels=" | ".join(" ".join(SIZE.sub(" ", label).split()) for label in labels),
                context=self.caption[:200],
                contradiction=ARMS_BOTH_WAYS if self.arm_ids.keys() & map(arm_terms, strata) else None,
                confidence=round(
                    max(stage["baseline"], 1 - stage["baseline"]) * fmean(one.arm_probability or 1 for one in cells), 3
                ),
            )
