"""The columns of a table of trials' arms, under our names and those of netmeta, gemtc, MetaInsight and CINeMA."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from edgeproof.core.formats.rows.records import ENDS, Record
from edgeproof.core.formats.rows.results import is_unreported, names_results

_THEIRS = {
    "source": "source studlab study studyname slab trial trialname studyid trialid studies",
    "author": "author authors firstauthor",
    "treatment": "treatment treat trt t treatmentname treatments intervention drug arm armname group",
    "outcome": "outcome object outcomename endpoint",
    "total": "total n samplesize ni ntotal totaln nanalysed nanalyzed participants patients randomised randomized",
    "events": "events event r responders xi ri cases nevents resp responses",
    "mean": "mean y mi means",
    "sd": "sd stddev sdi stdev standarddeviation",
    "se": "se stderr sei sem standarderror",
    "diff": "diff",
    "measure": "measure sm effectmeasure",
    "rob": "rob",
}
"""Their columns, in letters and digits alone, the likeliest first. gemtc's `diff` is from the trial's first arm."""
_STAND_INS = ("id", "subject")
"""These name the trial where nothing else does. A column `s` arrives as `subject`."""
_FIGURES = ({"events", "total"}, {"mean", "sd", "total"}, {"mean", "se"}, {"diff", "se"})
_OF_AN_ARM = ("treatment", "total", "events", "mean", "sd", "se")
_NUMBERED = re.compile(r"(.*[^\W\d_])[._\[,]*(\d{1,2})\]?")
EXPECTED = "source, treatment and total, with events or with mean and sd"


def _plain(column: str) -> str:
    return re.sub(r"[\W_]", "", column)


@lru_cache(maxsize=256)
def roles(columns: tuple[str, ...]) -> dict[str, str]:
    """Return the column that holds each of the things that an arm's row may give."""
    plain = {_plain(column): column for column in reversed(columns)}
    named = {role: [plain[name] for name in names.split() if name in plain] for role, names in _THEIRS.items()}
    found = {role: given[0] for role, given in named.items() if given}
    if not found.keys() & {"source", "author"} and (other := next((n for n in _STAND_INS if n in columns), None)):
        found["source"] = other
    return found


def _are_enough(found: Iterable[str]) -> bool:
    have = set(found)
    return "treatment" in have and bool(have & {"source", "author"}) and any(one <= have for one in _FIGURES)


@lru_cache(maxsize=256)
def _side_by_side(columns: tuple[str, ...]) -> list[dict[str, str]]:
    """Return each arm's columns with their names less the number, if a row has `T.1`, `N.1`, `T.2` and so on."""
    arms: dict[int, dict[str, str]] = defaultdict(dict)
    for column in columns:
        if found := _NUMBERED.fullmatch(column):
            arms[int(found[2])][column] = found[1]
    shared = [column for column in columns if not _NUMBERED.fullmatch(column)]
    whole = [own for _, own in sorted(arms.items()) if _are_enough(roles((*own.values(), *shared)))]
    whole = [own for own in whole if "treatment" in roles(tuple(own.values()))]
    # Two arms under `pairwise`'s names may stand beside their effect, and are read as a pair.
    return whole if len(whole) > 1 + names_results(columns) else []


@lru_cache(maxsize=256)
def are_of_arms(columns: tuple[str, ...]) -> bool:
    """Whether these columns are those of a table with a row for each arm, or with a trial's arms side by side."""
    if set(ENDS) <= set(columns):
        return False
    found = roles(columns)
    return bool(_side_by_side(columns)) or (_are_enough(found) and not names_results(set(columns) - {*found.values()}))


def are_nearly_of_arms(columns: Iterable[str]) -> bool:
    """Whether these columns name a treatment and some figure of it, though too few to be loaded."""
    found = roles(tuple(columns))
    return "treatment" in found and bool(found.keys() & {"total", "events", "mean"})


def is_measured(column: str) -> bool:
    """Whether a column of a table of arms holds figures that may have decimals."""
    name = found[1] if (found := _NUMBERED.fullmatch(column)) else column
    return bool(roles((name,)).keys() & {"mean", "sd", "se", "diff"})


def one_for_each_arm(record: Record) -> Iterator[Record]:
    """Yield a row as it is, or if it has arms side by side, a row for each arm that it fills in."""
    if not (arms := _side_by_side(tuple(record.fields))):
        yield record
        return
    shared = {column: cell for column, cell in record.fields.items() if not any(column in own for own in arms)}
    for own in arms:
        cells = {name: record.fields[column] for column, name in own.items()}
        named = roles(tuple(cells))
        if not all(is_unreported(cells[named[role]]) for role in _OF_AN_ARM if role in named):
            # The arm's own `n` must not lose to a column for the whole trial.
            taken = {column for column in shared if roles((column,)).keys() & named.keys()}
            yield replace(record, fields={f"trial_{c}" if c in taken else c: v for c, v in shared.items()} | cells)
