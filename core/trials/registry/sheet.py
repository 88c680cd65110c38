"""A record's tables as a sheet. Every number is a cell's, and what is not taken is listed with the reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.result import Arm, BiasDomain, BiasRating, Dropped
from edgeproof.core.domain.sheet import Entry, Measurement, Sheet, Stage
from edgeproof.core.domain.study import PlannedArm, Registration
from edgeproof.core.domain.table import Cell, Posted, Table
from edgeproof.core.formats.registry.document import MASKING
from edgeproof.core.formats.registry.files import no_results
from edgeproof.core.formats.registry.tables import BETWEEN, SIZES_IN_A_LABEL
from edgeproof.core.text.abbreviations import abbreviations
from edgeproof.core.trials.bias import DOMAINS
from edgeproof.core.trials.registry import analyses, names
from edgeproof.core.trials.registry.cells import Cells, figures, unit_of
from edgeproof.core.trials.registry.groups import Key, Span, arms_of, is_everyone, key_of
from edgeproof.core.trials.results import MisreadError

FEW_SERIOUS = 0.1
"""A term's non-serious events stand for all of them if its serious ones are no more than this share of those."""
HAZARD = "hazard of the event"
_TARGET = re.compile(r"(?i)[<>≤≥]|achiev|reach|target|goal|respon|improv|success|without|free\b|at least|less than")
_MASKED: dict[BiasDomain, str] = {"blinding_participants": "PARTICIPANT", "blinding_assessors": "OUTCOMES_ASSESSOR"}


@dataclass
class _Row:
    labels: list[str] = field(default_factory=list)
    """Its class and its category."""
    cells: dict[str, dict[str, Cell]] = field(default_factory=lambda: defaultdict(dict))
    """By the title of each group."""
    start: int = 0
    end: int = 0


def _groups(table: Table) -> dict[str, Span]:
    found = [cell for cell in table.cells if cell.row == 0 and cell.columns > 1]
    return {cell.text: (cell.start, cell.end) for cell in found if len(found) == 1 or not is_everyone(cell.text)}


def _rows(table: Table) -> Iterator[_Row]:
    titles, groups = table.grid[0], _groups(table)
    for cells in table.grid[table.header_rows :]:
        row, filled = _Row(), [cell for cell in cells if cell and cell.end]
        row.start, row.end = (filled[0].start, filled[-1].end) if filled else (table.start, table.end)
        for title, header, cell in zip(titles, table.grid[table.header_rows - 1], cells, strict=True):
            if title and title.rows > 1:
                row.labels.append(cell.text if cell else "")
            elif title and header and cell and (title is header or title.text in groups):
                row.cells["" if title is header else title.text][header.text] = cell
        yield row


def _stage(posted: Posted, label: str, some_change: bool) -> Stage:
    """Return a row's stage. `some_change` is whether any row's label says that it is a change."""
    if names.SAYS_CHANGE.search(label) or re.search(
        r"(?i)(?:from|vs\.?|versus|minus) baseline|baseline (?:to|-) ", label
    ):
        return "change"
    if names.SAYS_BASELINE.search(label) and not any(time.days > 1 for time in names.without_time(label, True)[1]):
        return "baseline"
    is_titled = names.SAYS_CHANGE.search(f"{posted.title} {posted.unit}") or re.match("(?i)change", posted.time_frame)
    return "change" if is_titled and not some_change else "final"


def _sure_name(posted: Posted, label: str, category: str, statistic: str) -> tuple[str, ...]:
    """Return the name that an outcome's row surely answers to, or nothing if its figures may not mean that."""
    title, frame = posted.title, posted.time_frame
    is_at_baseline = re.fullmatch(r"(?i)(?:at )?(?:baseline|screening)\W*", frame) or re.search(
        r"(?i)at baseline$", title
    )
    if is_at_baseline or (statistic == "events" and (category or names.SAYS_CHANGE.search(title))):
        return ()
    if statistic == "events" and not names.says_what_is_counted(title) and _TARGET.search(posted.description):
        return ()
    is_event = statistic == "HR" or (statistic == "events" and names.is_time_to_event(title))
    return (names.name_of_row(names.event_in(title) if is_event else names.plain_name(title), label),)


class _Reading:
    """A record's entries as they are being made."""

    def __init__(self, arms: Mapping[Key, Arm], places: Mapping[str, int]) -> None:
        self.arms, self.places = arms, places
        self.entries: dict[str, Entry] = {}
        self.dropped: list[Dropped] = []
        self._rows: list[tuple[str, Entry]] = []
        self._posted = Posted("outcome")
        """The labelled entries of the last outcome, and what the registry says of it. Its analyses need both."""
        self._seen = Counter[tuple[str, ...]]()

    def _id(self, *parts: str) -> str:
        """Return an id that stays the same when a newer copy of the record has other rows."""
        self._seen[parts] += 1
        return digest(*parts, self._seen[parts])[:12]

    def _measurements(
        self, posted: Posted, row: _Row, outcome: str, ids: Mapping[str, str], as_value: bool
    ) -> list[Measurement]:
        found = []
        for title, cells in row.cells.items():
            try:
                read = figures(posted, cells, as_value)
            except MisreadError as error:
                self.dropped.append(Dropped(f"{outcome}, in {title}: {error}", row.start, row.end))
                continue
            if read and (cell := next(iter(cells.values()))):
                found.append(Measurement("", *read, ids[title], cell=(cell.row, cell.column)))
        is_mixed = len({one.statistic for one in found}) > 1
        return self._measurements(posted, row, outcome, ids, True) if is_mixed else found

    def table(self, at: int, table: Table, posted: Posted) -> None:
        rows, ids = list(_rows(table)), {title: self.arms[key_of(title)].id for title in _groups(table)}
        self._rows, self._posted = [], posted
        if len(set(ids.values())) < len(ids):
            self.dropped.append(Dropped(f"{table.caption}: two of its groups have one name", table.start, table.end))
            return
        some_change = any(
            names.SAYS_CHANGE.search(" ".join(row.labels)) for row in rows if row.labels[0] != posted.title
        )
        for row in rows:
            own = [SIZES_IN_A_LABEL.sub("", one).strip(" ,;") for one in row.labels]
            label = ": ".join(
                one for one, printed in zip(own, row.labels, strict=True) if one and printed != posted.title
            )
            outcome = {"serious": f"{label} (serious)", "other": f"{label} (non-serious)"}.get(posted.kind)
            outcome = outcome or ": ".join(filter(None, (posted.title, label)))
            if not (measured := self._measurements(posted, row, outcome, ids, False)):
                continue
            entry_id, statistic = self._id(outcome, posted.time_frame), measured[0].statistic
            is_outcome, category = posted.kind == "outcome", "".join(own[1:])
            time, days = names.time_of(
                label * (is_outcome and not (category and statistic == "events")), posted.title, posted.time_frame
            )
            sure = {"serious": (f"serious {label}",)}.get(posted.kind, (label,))
            self.entries[entry_id] = entry = Entry(
                entry_id,
                outcome,
                tuple(replace(one, id=digest(entry_id, self._name(one.arm))[:12]) for one in measured),
                row.start,
                row.end,
                _stage(posted, label, some_change) if is_outcome else "final",
                time,
                days,
                primary=posted.primary,
                unit=None if statistic == "events" else unit_of(posted),
                table=at,
                labels=label or posted.title,
                context=table.caption,
                other_names=_sure_name(posted, label, category, statistic) if is_outcome else sure,
                contradiction=f"It counts {posted.analysed.lower()}, and one person may have several."
                if posted.analysed
                else None,
                harm=None if is_outcome else "total" if posted.kind == "harms" else "term",
            )
            self._rows.append((label, entry))
        if posted.kind in ("outcome", "harms") and not any(len(one.measurements) > 1 for _, one in self._rows):
            cause = (
                "only one group has figures, so there is nothing to compare" if self._rows else "no group has figures"
            )
            self.dropped.append(Dropped(f"{posted.title or 'Adverse events'}: {cause}", table.start, table.start + 1))

    def _name(self, arm_id: str | None) -> str:
        return next(arm.name for arm in self.arms.values() if arm.id == arm_id)

    def analyses(self, table: Table) -> None:
        for row in _rows(table) if self._rows else ():
            try:
                self._analysis(row.cells[""], row)
            except MisreadError as error:
                self.dropped.append(Dropped(f"An analysis of {self._posted.title}: {error}", row.start, row.end))

    def _analysis(self, cells: Cells, row: _Row) -> None:
        arms = [self.arms.get(key_of(title)) for title in analyses.said(cells, "groups").split(BETWEEN)]
        if len(arms) != 2 or arms[0] is arms[1]:
            raise MisreadError("it does not compare two groups")
        entry = self.entries[analyses.row_of(cells, self._rows).id]
        own, other = (
            entry.of_arm(arm.id) if arm else None
            for arm in sorted(arms, key=lambda arm: self.places[arm.id] if arm else 0)
        )
        if not (own and other):
            raise MisreadError("one of its groups has no figures")
        has_error = own.statistic == "events" or any(own.number(name) for name in ("sd", "se", "ci_low", "log_se"))
        try:
            found = analyses.contrast(cells, entry, own, other, self.places)
        except MisreadError as error:
            if has_error:
                raise MisreadError(f"{error}. The groups' own figures are used") from error
            found = analyses.p_value(cells, own, other)
        if found.statistic == "HR" and (own.statistic != "events" or names.SURVIVAL.search(entry.outcome)):
            entry = self._of_hazard(entry, row)
        if any({one.arm, one.against} == {own.arm, other.arm} for one in entry.measurements):
            raise MisreadError("an earlier analysis of these groups is used")
        found = replace(found, id=digest(entry.id, self._name(own.arm), self._name(other.arm))[:12])
        self.entries[entry.id] = replace(entry, measurements=(*entry.measurements, found))

    def _of_hazard(self, entry: Entry, row: _Row) -> Entry:
        """Return the entry for a hazard ratio beside times or survivors, which rise as the hazard falls."""
        label = entry.labels * (entry.labels != self._posted.title)
        sure = tuple(name for name in _sure_name(self._posted, label, "", "HR") if not names.SURVIVAL.search(name))
        new = replace(entry, id=digest(entry.id, HAZARD)[:12], outcome=f"{entry.outcome}: {HAZARD}", measurements=())
        return self.entries.get(new.id) or replace(new, start=row.start, end=row.end, unit=None, other_names=sure)


def _with_terms_named(entries: Sequence[Entry], tables: Sequence[Table]) -> Iterator[Entry]:
    """Let a term's row answer to the bare term only if it holds nearly all such events, serious or not."""
    posted = {one.id: tables[one.table or 0].posted or Posted("outcome") for one in entries}
    affected = Counter[tuple[str, str]]()
    for one in (one for one in entries if posted[one.id].kind in ("serious", "other")):
        affected[posted[one.id].kind, one.labels.casefold()] += sum(
            int(own.numbers[0].value) for own in one.measurements
        )
    for one in entries:
        serious, other = (affected[kind, one.labels.casefold()] for kind in ("serious", "other"))
        if posted[one.id].kind == "other" and serious > FEW_SERIOUS * other:
            one = replace(one, other_names=())
        elif posted[one.id].kind == "serious" and posted[one.id].threshold == 0 and not other:
            one = replace(one, other_names=(one.labels, *one.other_names))
        yield one


def _bias(document: Document, registration: Registration) -> Iterator[BiasRating]:
    """Yield the ratings of a randomised trial. A record says who was masked, and not how the lots were drawn."""
    start = document.text.find(f"\n{MASKING}") + 1
    for domain in DOMAINS if document.facts.design == "rct" else ():
        if domain in _MASKED and start and registration.masked is not None:
            is_masked = _MASKED[domain] in registration.masked
            # In a double-blind trial the investigator, who is masked, is often the assessor too.
            if is_masked or not (domain == "blinding_assessors" and "INVESTIGATOR" in registration.masked):
                yield BiasRating(domain, "low" if is_masked else "high", start, document.text.index("\n", start))
                continue
        yield BiasRating(domain, "unclear")


def _planned_groups(document: Document, registration: Registration) -> dict[str, Span]:
    """Return the groups of a record with no results. A crossover's arms are orders, so its groups are what it gave."""
    things = (own[0] for arm in registration.arms for own in arm.interventions)
    titles = things if document.facts.crossover else (arm.label for arm in registration.arms)
    return {title: (at, at + len(title)) for title in titles if title and (at := document.text.find(title)) >= 0}


def sheet_of(document: Document, registration: Registration) -> Sheet:
    """Return a record's sheet, as it is stored."""
    tables = [(at, one, one.posted) for at, one in enumerate(document.tables) if one.posted]
    groups = [_groups(one) for _, one, posted in tables if posted.kind != "analyses"]
    planned: Sequence[PlannedArm] = () if document.facts.crossover else registration.arms
    reading = _Reading(*arms_of(groups or [_planned_groups(document, registration)], planned))
    for at, table, posted in tables:
        if table.unread:
            reading.dropped.append(Dropped(f"{posted.title}: {table.unread}", table.start, table.end))
        elif posted.kind == "analyses":
            reading.analyses(table)
        else:
            reading.table(at, table, posted)
    entries = tuple(_with_terms_named(list(reading.entries.values()), document.tables))
    sizes: dict[str | None, int] = defaultdict(int)
    for one in (one for entry in entries if not entry.contradiction for one in entry.measurements):
        sizes[one.arm] = max(sizes[one.arm], int(total.value) if (total := one.number("total")) else 0)
    return Sheet(
        arms=tuple(replace(arm, size=sizes[arm.id] or None) for arm in reading.arms.values()),
        bias=tuple(_bias(document, registration)),
        dropped=(
            *map(Dropped, filter(None, [no_results(document)])),
            *dict.fromkeys(reading.dropped),
            *_unweighed(entries),
        ),
        entries=entries,
        opening="\n".join([document.headline, *(f"{arm.name}: {arm.received}" for arm in reading.arms.values())]),
        abbreviations=abbreviations(document),
        registered=True,
    )


def _unweighed(entries: Sequence[Entry]) -> Iterator[Dropped]:
    """Yield, once for each table, that its groups' figures are kept and give no effect."""
    first = {
        one.table: one
        for one in reversed(entries)
        if one.stage != "baseline" and len(one.measurements) > 1
        if all(own.statistic in ("median", "value") and not own.number("log_se") for own in one.measurements)
    }
    for one in reversed(first.values()):
        kind = (
            "medians"
            if one.measurements[0].statistic == "median"
            else "figures that are neither means nor counts of people"
        )
        yield Dropped(f"{one.outcome}: no effect is worked out from {kind}", one.start, one.end)
