"""A record's results as tables, with one figure in each cell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from edgeproof.core.domain.table import Posted, Table
from edgeproof.core.formats.papers.cells import Entry
from edgeproof.core.formats.papers.paper import Block, table_blocks
from edgeproof.core.formats.registry.fields import AdverseEvents, Class, Denominator, Event, Group, OutcomeMeasure

TOTAL, VALUE, SPREAD, LOW, HIGH = "analysed", "value", "spread", "lower limit", "upper limit"
AFFECTED, AT_RISK = "affected", "at risk"
"""The headers under each group."""
ANALYSIS = ("groups", "about", "parameter", "estimate", "level", "sides", LOW, HIGH, "p", "test", "comment")
"""The headers of a table of analyses."""
BETWEEN = " ‖ "
"""Parts the groups that an analysis compares."""
DEATHS, SERIOUS, NOT_SERIOUS = "All-cause mortality", "Serious adverse events", "Non-serious adverse events"
SIZES_IN_A_LABEL = re.compile(r"(?i)[,;]? ?[(\[]?\bn ?= ?\d+(?: ?[,;/] ?(?:n ?= ?)?\d+)*[)\]]?")
"""Before 2017 a row had no denominators of its own, and sponsors wrote them in its label: "Week 4, n=15, 17"."""
Row = tuple[Sequence[str], Mapping[str, Sequence[str]]]
"""Its labels, and by group its figures."""


def _cell(text: str, rows: int = 1, columns: int = 1) -> Entry:
    return Entry(text, text, rows=rows, columns=columns)


def _blocks(
    caption: str, grid: Sequence[Sequence[Entry]], heads: int, notes: Sequence[str], posted: Posted
) -> list[Block]:
    return [
        block._replace(table=replace(block.table, posted=posted)) if block.table else block
        for block in table_blocks(caption, [(grid, heads)], list(filter(None, notes)))
    ]


def _titles(groups: Sequence[Group]) -> dict[str, str]:
    """Return each group's title by its id. Two that share a title are told apart by their ids."""
    titles = [one.title.casefold() for one in groups]
    return {
        one.id: one.title if one.title and titles.count(one.title.casefold()) == 1 else f"{one.title} {one.id}".strip()
        for one in groups
    }


def _grid(
    labels: Sequence[str], titles: Mapping[str, str], parts: Sequence[str], rows: Sequence[Row]
) -> list[list[Entry]]:
    return [
        [*(_cell(label, rows=2) for label in labels), *(_cell(one, columns=len(parts)) for one in titles.values())],
        [_cell(part) for _ in titles for part in parts],
        *(
            [*map(_cell, own), *(_cell(text) for group in titles for text in figures.get(group, [""] * len(parts)))]
            for own, figures in rows
        ),
    ]


def _analysed(measure: OutcomeMeasure) -> str:
    """Return what the measure's figures are of, if that is not participants."""
    units = measure.denom_units_selected or measure.type_units_analyzed
    return "" if units.casefold() == "participants" else units


def _counts(denominators: Sequence[Denominator], units: str) -> dict[str, str]:
    wanted = (units or "participants").casefold()
    return {own.group_id: own.value for one in denominators if one.units.casefold() == wanted for own in one.counts}


def _denominators(measure: OutcomeMeasure, row: Class, label: str) -> dict[str, str]:
    """Return a row's own denominators by group, or else the measure's. There are none if its label's do not fit."""
    if own := _counts(row.denoms, _analysed(measure)):
        return own
    if sizes := [size for said in SIZES_IN_A_LABEL.findall(label) for size in re.findall(r"\d+", said)]:
        return (
            dict(zip((one.id for one in measure.groups), sizes, strict=True))
            if len(sizes) == len(measure.groups)
            else {}
        )
    return _counts(measure.denoms, _analysed(measure))


def _unusable(measure: OutcomeMeasure) -> str | None:
    named = [[one.group_id for one in kind.measurements] for row in measure.classes for kind in row.categories]
    ids = [one.id for one in measure.groups]
    if not any(named):
        return "the record has no figures for it"
    if unknown := sorted({one for row in named for one in row}.difference(ids)):
        return f"it has figures for the group {unknown[0]}, which it does not list"
    return "it gives one group twice" if any(len(set(row)) < len(row) for row in (ids, *named)) else None


def outcome_blocks(number: int, measure: OutcomeMeasure) -> Iterator[Block]:
    """Yield an outcome measure's table, and then that of its analyses."""
    statistic = measure.param_type.replace("_", " ").lower()
    about = "; ".join(filter(None, (statistic, measure.dispersion_type, measure.unit_of_measure, measure.time_frame)))
    caption = f"Table {number}. {measure.title}{f' ({about})' if about else ''}"
    posted = Posted(
        "outcome",
        measure.title,
        measure.time_frame,
        measure.param_type,
        measure.dispersion_type,
        measure.unit_of_measure,
        _analysed(measure),
        measure.type.upper() == "PRIMARY",
        f"{measure.description} {measure.population_description}".strip(),
    )
    if cause := _unusable(measure):
        yield Block("table", caption, False, caption, Table(caption, (), end=len(caption), unread=cause, posted=posted))
        return
    kinds = [(row, kind) for row in measure.classes for kind in row.categories if kind.measurements]
    figures = [one for _, kind in kinds for one in kind.measurements]
    parts = [TOTAL, VALUE, *[SPREAD] * any(one.spread for one in figures)]
    parts += [LOW, HIGH] * any(one.lower_limit or one.upper_limit for one in figures)
    labels = ["Outcome", *["Category"] * any(kind.title for _, kind in kinds)]
    rows: list[Row] = []
    for row, kind in kinds:
        totals, cells = _denominators(measure, row, f"{row.title} {kind.title}"), {}
        for one in kind.measurements:
            given = {VALUE: one.value, SPREAD: one.spread, LOW: one.lower_limit, HIGH: one.upper_limit}
            cells[one.group_id] = [given.get(part, totals.get(one.group_id, "")) for part in parts]
        rows.append(((row.title or measure.title, kind.title)[: len(labels)], cells))
    notes = [posted.description, *dict.fromkeys(one.comment for one in figures)]
    titles = _titles(measure.groups)
    yield from _blocks(caption, _grid(labels, titles, parts, rows), 2, notes, posted)
    if measure.analyses:
        caption = f"Table {number}a. Analyses of {measure.title}"
        yield from _blocks(caption, list(_analyses(measure, titles)), 1, (), Posted("analyses", measure.title))


def _analyses(measure: OutcomeMeasure, titles: Mapping[str, str]) -> Iterator[list[Entry]]:
    yield list(map(_cell, ANALYSIS))
    for one in measure.analyses:
        groups = BETWEEN.join(titles.get(group, group) for group in one.group_ids)
        test = f"{one.non_inferiority_type.replace('_', ' ').lower()} {one.statistical_method}".strip()
        interval = one.ci_pct_value, one.ci_num_sides.replace("_", "-").lower(), one.ci_lower_limit, one.ci_upper_limit
        said = groups, one.group_description, one.param_type, one.param_value, *interval, one.p_value, test
        yield list(map(_cell, (*said, f"{one.estimate_comment} {one.p_value_comment}".strip())))


def harm_blocks(number: int, events: AdverseEvents) -> Iterator[Block]:
    """Yield the table of deaths and of all adverse events, and then a table of terms for each organ system."""
    if not (titles := _titles(events.event_groups)):
        return
    threshold = (
        float(events.frequency_threshold) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", events.frequency_threshold) else None
    )
    posted = Posted("harms", time_frame=events.time_frame, threshold=threshold)
    groups = events.event_groups
    totals: list[Row] = [
        ([DEATHS], {one.id: (one.deaths_num_affected, one.deaths_num_at_risk) for one in groups}),
        ([SERIOUS], {one.id: (one.serious_num_affected, one.serious_num_at_risk) for one in groups}),
        ([NOT_SERIOUS], {one.id: (one.other_num_affected, one.other_num_at_risk) for one in groups}),
    ]
    totals = [row for row in totals if any(affected for affected, _ in row[1].values())]
    notes = [f"Time frame: {events.time_frame}" * bool(events.time_frame)]
    notes += [f"Non-serious events are listed if over {threshold:g}% of a group had them."] if threshold else []
    parts = AFFECTED, AT_RISK
    yield from _blocks(f"Table {number}. Adverse events", _grid(["Event"], titles, parts, totals), 2, notes, posted)
    for own, name, listed in (
        (replace(posted, kind="serious"), SERIOUS, events.serious_events),
        (replace(posted, kind="other"), NOT_SERIOUS, events.other_events),
    ):
        by_system: dict[str, list[Event]] = defaultdict(list)
        for event in listed:
            by_system[event.organ_system].append(event)
        for system, terms in by_system.items():
            rows: list[Row] = [
                ([one.term or "Unnamed"], {n.group_id: (n.num_affected, n.num_at_risk) for n in one.stats})
                for one in terms
            ]
            caption = f"Table {(number := number + 1)}. {name}: {system}".removesuffix(": ")
            yield from _blocks(caption, _grid(["Term"], titles, parts, rows), 2, (), own)
