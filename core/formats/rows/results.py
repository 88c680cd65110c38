"""A trial's numbers in a row: under our names, or under those of RevMan, metafor and the R package `meta`.

These columns also stay among the row's attributes, as they were given.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.measure import RATIOS, parse_measure
from edgeproof.core.domain.study import ARMS, StudyFacts
from edgeproof.core.formats.rows.numbers import number, ungrouped

_NOT_REPORTED = {"", "na", "n/a", "nan", "nr", "null", "-", "–", "—", "not estimable"}
_FLAGS = ("crossover", "change", "cluster", "peto")
_WORDS: tuple[str, ...] = (
    "author",
    "citation",
    "arm",
    "specimen",
    "stratum",
    "subgroup",
    "analysis",
    "time",
    "time_point",
    "follow_up",
)
_WORDS += ("comparator_arm", "pooling", "review_analysis")
_OF_CLUSTERS = ("clusters", "cluster_size", "icc", "design_effect")
_DETAILS = ("se", "p_value", "ci_level", *_FLAGS, *_WORDS, *_OF_CLUSTERS)
"""Our columns that say something only of a row that otherwise describes a study."""
_THEIRS = {
    "intervention_events": "ai tpos evente experimentalcases experimentalevents events1 event1",
    "intervention_non_events": "bi tneg",
    "intervention_total": "n1i ne experimentaln experimentaltotal total1 n1",
    "intervention_mean": "m1i meane experimentalmean mean1",
    "intervention_sd": "sd1i sde experimentalsd sd1",
    "comparator_events": "ci cpos eventc controlcases controlevents events2 event2",
    "comparator_non_events": "di cneg",
    "comparator_total": "n2i nc controln controltotal total2 n2",
    "comparator_mean": "m2i meanc controlmean mean2",
    "comparator_sd": "sd2i sdc controlsd sd2",
    "scaled": "yi te givmean",
    "variance": "vi",
    "excess": "oe",
    "excess_variance": "var variance v",
    "ci_level": "level conflevel confidencelevel cipercent",
    "scaled_se": "sei sete givse",
    "estimate": "effectestimate mean",
    "ci_low": "cistart",
    "ci_high": "ciend",
    "measure": "sm effectmeasure",
    "participants": "n ni",
    "year": "studyyear yearofstudy",
    "label": "study studlab slab studyid studyname name trial",
}
"""Their columns, in letters and digits alone. `scaled` is an effect on the scale that it is pooled on, and
`excess` is the observed less the expected events of a log-rank test."""
_NAMES = {theirs: ours for ours, names in _THEIRS.items() for theirs in names.split()}
_NAMES |= {name.replace("_", ""): name for name in (*ARMS, *_DETAILS)} | {"pval": "p_value"}
_LAYOUTS = (
    {"intervention_events", "comparator_events"},
    {"intervention_mean", "comparator_mean"},
    {"scaled", "variance"},
    {"scaled", "scaled_se"},
    {"excess", "excess_variance"},
    {"estimate", "ci_low"},
    *({"intervention_total", "comparator_total", name} for name in ARMS if not name.endswith("_total")),
)
"""Names such as `n` and `mean` are read as a result only in a row that has one of these sets. The last are for a trial
with a blank cell, which must still be listed."""
_ALWAYS = {*ARMS, *_DETAILS}
_ONLY_BESIDE = {"ci": "intervention_events", "mean": "ci_low"}
"""Elsewhere than in metafor's and RevMan's tables, these two columns mean something else."""
_MEASURED = {"estimate", "ci_low", "ci_high", "se", "scaled", "variance", "scaled_se", "excess", "excess_variance"}
_MEASURED |= {name for name in ARMS if name.endswith(("_mean", "_sd"))}
_FIGURES = _MEASURED | {*ARMS, "intervention_non_events", "comparator_non_events", "ci_level"}
_TOTAL = re.compile(
    r"(?i)(sub ?|grand )?totals?( events)?|overall( effect)?|pooled( effect| estimate)?|combined|summary|"
    r"all (studies|trials)|(re|fe|ee|(random|fixed|common)[ -]effects?) model"
)
_AGE = re.compile(r"(?i)\b(aged?|old|older|younger|under|over)\b|[<>≤≥+]")
_A_TIME = re.compile(
    r"(?i)\d ?(min|h|hours?|days?|weeks?|wk|months?)\b|\b(day|week|month|year) \d|\b[1-5] years?\b|-term\b"
)
SAME_EFFECT = 0.1
"""In standard errors: an effect that is this near to what the arms give was worked out from them."""
WIDER = 1.2
"""A standard error that is this many times that of the counts has allowed for something, such as clusters."""


class _Scaled(NamedTuple):
    """An effect and its standard error. A ratio is given as its logarithm."""

    value: float
    error: float | None
    of_log_rank: bool = False


@lru_cache(maxsize=1024)
def _ours(column: str) -> str | None:
    return _NAMES.get(re.sub(r"[^a-z0-9]", "", column.lower()))


def is_unreported(value: object) -> bool:
    """Whether a cell is blank, or says that the value is missing."""
    return value is None or str(value).strip().lower() in _NOT_REPORTED


def is_measured(column: str) -> bool:
    """Whether a column holds figures that may have decimals."""
    return (_ours(column) or column) in _MEASURED or _ours(column) == "p_value" or column == "i2"


def figure_in(column: str) -> str | None:
    """Return our name for the figure of a result that a column holds, or None if it holds a fact of a whole study."""
    return name if (name := _ours(column) or column) in _FIGURES else None


def is_a_figure(column: str) -> bool:
    return figure_in(column) is not None


def names_results(columns: Iterable[str]) -> bool:
    """Whether these columns are those of a table of trials' results."""
    found = {_ours(column) or column for column in columns}
    return any(layout <= found for layout in _LAYOUTS)


def why_no_result(cells: Mapping[str, str]) -> str | None:
    """Return why a line of a table of results is no study's row, if it is not. `cells` are those that are filled."""
    given = {_ours(column) or column: cell for column, cell in cells.items() if not is_unreported(cell)}
    figures = [cell for name, cell in given.items() if name in (*_FIGURES, "p_value", "participants")]
    if any(re.search(r"\d", cell) and not re.search(r"(?i)[a-df-z]", cell) for cell in figures):
        return None
    if figures:
        return f"it has {figures[0].strip()!r} where a number belongs, and no numbers, as a row of units has"
    naming = ("source", "passage", "subject", "object", *(("label", "author") if names_results(cells) else ()))
    names = [cell for name, cell in given.items() if name in naming]
    if len(cells) == 1 or all(re.fullmatch(r"(?i)\W*units?\W*", name) for name in names):
        return "it has no result, and may be a heading, a note or a row of units"
    return None


def study_label(fields: Mapping[str, Any]) -> str | None:
    """Return what a table of results calls this row's study, with its author and year where they stand apart."""
    if not names_results(fields):
        return None
    cells = {_ours(c) or c: str(value).strip() for c, value in fields.items() if not is_unreported(value)}
    return study_name(cells.get("label"), cells.get("author"), cells.get("year"), "studies" in fields)


def study_name(label: str | None, author: str | None, dated: str | None, is_pooled: bool = False) -> str | None:
    """Return one name for a study from the cells that name it. Raise ValueError if they name a total."""
    year = str(_value("year", "", dated or "") or "")
    if label and _TOTAL.fullmatch(re.sub(r"\(.*\)|[:.]", "", label).strip()) and not (year or is_pooled):
        raise ValueError(f"{label!r} is a total, which would count its studies twice. If it is a trial, add its year")
    if author and (not label or label.isdecimal()):
        # One author can have two trials in a year, so the table's own number stays in the name.
        return " ".join(filter(None, (author, year, label and f"({label})")))
    return f"{label} {year}" if label and year and not re.search(r"\d", label) else label


def with_result_columns(own: StudyFacts, others: Mapping[str, Any]) -> StudyFacts:
    """Return the facts in a row's own columns, completed from its other columns."""
    cells = {name: (c, value) for c, value in others.items() if (name := _ours(c)) and not is_unreported(value)}
    if not names_results(column for column, _ in cells.values()):
        cells = {
            name: cell for name, cell in cells.items() if name == "ci_level" or (name in _ALWAYS and cell[0] == name)
        }
    for column, needs in _ONLY_BESIDE.items():
        if cells.get(_NAMES[column], ("",))[0] == column and not any(_ours(c) == needs and c != needs for c in others):
            del cells[_NAMES[column]]
    if not (own.describes_a_study or cells.keys() - set(_DETAILS)):
        return own
    found = {name: value for name, cell in cells.items() if (value := _value(name, *cell)) is not None}
    for arm in ("intervention", "comparator"):
        if (spared := found.pop(f"{arm}_non_events", None)) is not None and f"{arm}_events" in found:
            found.setdefault(f"{arm}_total", found[f"{arm}_events"] + spared)
    if any(re.match(r"(?i)experimental|giv|(events|total).?1", column) for column, _ in cells.values()):
        _drop_unused(found)
    named = f"{cells.get('measure', ('', ''))[1]} {own.measure or ''} {others.get('measure_as_given', '')}"
    found |= {"peto": True} if "peto" in named.lower() else {}
    stated_level = re.search(r"(\d\d(?:\.\d+)?) ?%", named)
    level = found.pop("ci_level", stated_level and float(stated_level[1]))
    scaled = _scaled(found)
    found |= own.stated()
    facts = _with_clusters(_with_labels(found))
    if level is not None:
        facts = _at_95_percent(facts, level)
    if own.estimate is not None:
        return facts
    if facts.intervention_total and found.keys() & {"intervention_events", "intervention_sd"}:
        return _beside_arms(facts, scaled)
    return _from_scaled(facts, scaled)


def _scaled(found: dict[str, Any]) -> _Scaled | None:
    """Take out a row's effect on the scale that it is pooled on, if it gives one."""
    names = ("scaled", "variance", "scaled_se", "excess", "excess_variance")
    value, variance, error, excess, information = (found.pop(name, None) for name in names)
    if variance is not None and variance <= 0:
        raise InputError(f"vi is {variance:g}, and must be above 0")
    if value is None and excess is not None and information is not None and information > 0:
        return _Scaled(excess / information, information**-0.5, of_log_rank=True)
    return None if value is None else _Scaled(value, math.sqrt(variance) if variance else error)


def _with_labels(found: dict[str, Any]) -> dict[str, Any]:
    """Return the facts with a row's time as its duration, and its subgroup or analysis added to its population."""
    times = [found.pop(name, None) for name in ("time_point", "time", "follow_up")]
    groups = [found.pop(name, None) for name in ("stratum", "subgroup", "analysis")]
    if groups[1] and _A_TIME.search(groups[1]) and not _AGE.search(groups[1]):
        times.append(groups.pop(1))
    duration = ", ".join(dict.fromkeys(filter(None, (found.get("duration"), *times))))
    population = ", ".join(dict.fromkeys(filter(None, (found.get("population"), *groups))))
    return found | {"duration": duration or None, "population": population or None}


def _with_clusters(found: dict[str, Any]) -> StudyFacts:
    """Return the facts. A row that tells of its clusters is of a cluster trial."""
    is_clustered, count = bool(found.keys() & set(_OF_CLUSTERS)), found.pop("clusters", None)
    facts = replace(StudyFacts(**found), cluster=is_clustered or found.get("cluster"))
    if count is not None and not 1 < count <= (facts.size or count):
        raise InputError(f"clusters is {count}, and must be from 2 to the number of people")
    return replace(facts, cluster_size=facts.size / count) if count and facts.size and not facts.cluster_size else facts


def _at_95_percent(facts: StudyFacts, level: float) -> StudyFacts:
    """Return the facts with an interval of another level as the 95% interval that has the same standard error."""
    share = level / 100 if level > 1 else level
    if not 0.5 <= share < 1:
        raise InputError(f"ci_level is {level:g}, and must be a percentage from 50 to below 100")
    if share == 0.95 or facts.ci_low is None or facts.ci_high is None or facts.impossibility or not facts.known_measure:
        return facts
    figures = [facts.ci_low, facts.ci_high] + ([] if facts.estimate is None else [facts.estimate])
    if facts.is_ratio and not all(figures):
        raise InputError(f"a {level:g}% interval of a ratio that reaches 0 cannot be turned into a 95% interval")
    low, high, *given = map(math.log, figures) if facts.is_ratio else figures
    middle = given[0] if given else (low + high) / 2
    half = (high - low) / 2 * NormalDist().inv_cdf(0.975) / NormalDist().inv_cdf(0.5 + share / 2)
    low, high = (math.exp(min(end, 700)) if facts.is_ratio else end for end in (middle - half, middle + half))
    return replace(facts, ci_low=low, ci_high=high)


def _value(name: str, column: str, value: Any) -> Any:
    text = str(value).strip()
    if name == "label" or (name == "p_value" and re.match(r"(?i)(p\s*)?[<>≤≥]|n\.?s", text)):
        return None
    if name == "measure":
        return parse_measure(text) or text[:200]
    if name in _WORDS:
        return text[:2000]
    if name in _FLAGS:
        return text.lower() in ("true", "yes", "y", "1") or None
    if name == "year":
        return int(found[0]) if (found := re.search(r"(?<!\d)[12]\d{3}(?!\d)", str(ungrouped(text)))) else None
    if name == "p_value":
        value = re.sub(r"(?i)^p\s*=\s*", "", text)
    if name == "ci_level":
        if column == "level" and not re.fullmatch(r"(0?[.,][5-9]\d*|[5-9]\d([.,]\d+)?) ?%?", text):
            return None  # It is the level of something else.
        value = text.removesuffix("%")
    return number(column, value, whole=name.endswith(("_events", "_total")) or name in ("participants", "clusters"))


def _drop_unused(found: dict[str, Any]) -> None:
    """Drop the zeros that RevMan writes in the columns that an analysis does not use."""
    counted = not (found.get("intervention_sd") or found.get("scaled_se")) and found.get("intervention_total")
    groups = [
        [name for name in ARMS if name.endswith(("_mean", "_sd"))],
        [name for name in ARMS if name.endswith("_events") and not counted],
        [name for name in ARMS if name.endswith("_total")],
        ["scaled", "scaled_se"],
        ["excess", "excess_variance"],
        ["estimate", "ci_low", "ci_high", "se"],
    ]
    for name in (name for group in groups if not any(map(found.get, group)) for name in group):
        found.pop(name, None)


def _beside_arms(facts: StudyFacts, scaled: _Scaled | None) -> StudyFacts:
    """Keep a hazard ratio or an adjusted effect, which says more than the arms do. Drop one rounded from them."""
    crude = _crude_effects(facts)
    if scaled and scaled.of_log_rank:
        return _from_scaled(facts, scaled)
    if not facts.measure and crude and (scaled or facts.estimate is not None):
        facts = replace(facts, measure=min(crude, key=lambda name: _distance(name, crude[name], facts, scaled)))
    same = crude.get(facts.known_measure or "")
    if facts.cluster or (crude and not same) or (same and scaled and not facts.peto and _differs(scaled, same)):
        return _from_scaled(facts, scaled)
    return replace(facts, estimate=None, ci_low=None, ci_high=None, se=None)


def _distance(measure: str, crude: _Scaled, facts: StudyFacts, scaled: _Scaled | None) -> float:
    if scaled:
        return abs(crude.value - scaled.value)
    return abs((math.exp(crude.value) if measure in RATIOS else crude.value) - (facts.estimate or 0))


def _differs(given: _Scaled, crude: _Scaled) -> bool:
    if not given.error:
        return False
    return abs(given.value - crude.value) > SAME_EFFECT * given.error or given.error > WIDER * (crude.error or math.inf)


def _crude_effects(facts: StudyFacts) -> dict[str, _Scaled]:
    """Return roughly what the arms give under each measure, by which a table's own effect is recognised."""
    treated, control = facts.intervention_total, facts.comparator_total
    if not treated or not control or facts.impossibility:
        return {}
    if facts.intervention_events is not None and facts.comparator_events is not None:
        cells = [facts.intervention_events, treated - facts.intervention_events]
        cells += [facts.comparator_events, control - facts.comparator_events]
        a, b, c, d = (cell + 0.5 * (0 in cells) for cell in cells)
        first, second = a / (a + b), c / (c + d)
        return {
            "RR": _Scaled(math.log(first / second), math.sqrt((1 - first) / a + (1 - second) / c)),
            "OR": _Scaled(math.log(a * d / (b * c)), math.sqrt(1 / a + 1 / b + 1 / c + 1 / d)),
            "RD": _Scaled(first - second, math.sqrt(first * (1 - first) / (a + b) + second * (1 - second) / (c + d))),
        }
    mean, other = facts.intervention_mean, facts.comparator_mean
    if mean is None or other is None or not facts.intervention_sd:
        return {}
    squares = (treated - 1) * facts.intervention_sd**2 + (control - 1) * (facts.comparator_sd or 0) ** 2
    spread = math.sqrt(squares / max(treated + control - 2, 1)) or facts.intervention_sd
    hedges = (mean - other) / spread * (1 - 3 / max(4 * (treated + control) - 9, 4))
    effects = {"MD": mean - other, "SMD": hedges} | (
        {"ROM": math.log(mean / other)} if min(mean, other) > 1e-12 else {}
    )
    # A ratio of means is never guessed, since its logarithm is often near to one of the others.
    return {name: _Scaled(value, None) for name, value in effects.items() if name != "ROM" or facts.measure}


def _from_scaled(facts: StudyFacts, scaled: _Scaled | None) -> StudyFacts:
    """Return the facts with an effect that is given with its variance or standard error."""
    if not scaled or scaled.error is None:
        return facts
    if scaled.of_log_rank:  # RevMan calls the exponent of O - E over V a Peto odds ratio, even of survival.
        facts = replace(facts, measure=None if facts.peto else facts.measure, peto=None)
        facts = replace(facts, measure=facts.measure if facts.measure and facts.is_ratio else "HR")
    value = scaled.value
    if not facts.measure and facts.estimate and facts.estimate > 0 and abs(math.log(facts.estimate) - value) < 0.01:
        return facts  # It is some ratio, and nothing says which. The row's message asks for the measure.
    facts = replace(facts, measure=facts.measure or "GEN", ci_low=None, ci_high=None, se=scaled.error)
    if facts.is_ratio and abs(value) > 30:
        raise InputError(f"yi is {value:g}, which is too large for the logarithm of a ratio")
    return replace(facts, estimate=math.exp(value) if facts.is_ratio else value)
