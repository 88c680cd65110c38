"""RevMan 5's own file: the whole review, in XML."""

from collections import defaultdict
from collections.abc import Iterator

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.records import Record
from edgeproof.core.formats.rows.revman.analyses import note_on
from edgeproof.core.formats.rows.revman.bias import bias_columns
from edgeproof.core.formats.xml import Element, parse_xml

_DATA_TYPES = ("DICH", "CONT", "IV", "IPD")
_FIGURES = {
    **{
        f"{theirs}_{at}": f"{side}_{ours}"
        for at, side in ((1, "experimental"), (2, "control"))
        for theirs, ours in (("EVENTS", "cases"), ("TOTAL", "n"), ("MEAN", "mean"), ("SD", "sd"))
    },
    **{"ESTIMATE": "giv_mean", "O_E": "o_e", "VAR": "variance", "EFFECT_SIZE": "mean"},
    **{"CI_START": "ci_start", "CI_END": "ci_end"},
}
_SETTINGS = {
    **{"NO": "analysis_number", "NAME": "analysis_name", "EFFECT_MEASURE": "effect_measure"},
    **{"METHOD": "statistical_method", "UNITS": "unit_of_effect_measure", "LOG_DATA": "log_scale_data"},
    **{"GROUP_LABEL_1": "experimental_group_label", "GROUP_LABEL_2": "control_group_label"},
    "SWAP_EVENTS": "swap_event_and_non_event",
}


def _value(element: Element, name: str) -> str:
    """Return an attribute, or the text of the child of that name. Which it is depends on the type of analysis."""
    child = element.find(name)
    return " ".join((element.get(name) or ("" if child is None else "".join(child.itertext()))).split())


def _studies(review: Element) -> dict[str, dict[str, str]]:
    """Return each study's name, year and risk of bias, by its id."""
    judged: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for item in review.iter("QUALITY_ITEM"):
        groups = {one.get("ID"): _value(one, "NAME") for one in item.iter("QUALITY_ITEM_DATA_ENTRY_GROUP")}
        for entry in item.iter("QUALITY_ITEM_DATA_ENTRY"):
            outcomes = groups.get(entry.get("GROUP_ID")) or entry.get("GROUP_ID", "")
            judged[entry.get("STUDY_ID")][_value(item, "NAME"), outcomes] = entry.get("RESULT", "")
    return {
        one.get("ID"): {"study": _value(one, "NAME"), "study_year": one.get("YEAR", "")}
        | bias_columns(judged[one.get("ID")])
        for one in review.iter("STUDY")
    }


def _settings(comparison: Element, outcome: Element) -> dict[str, str]:
    totals = outcome.get("TOTALS", "YES")
    return {ours: _value(outcome, theirs) for theirs, ours in _SETTINGS.items()} | {
        "analysis_group": comparison.get("NO", ""),
        "analysis_group_name": _value(comparison, "NAME"),
        "data_type": outcome.tag.removesuffix("_OUTCOME"),
        "analysis_model": "random" if outcome.get("RANDOM") == "YES" else "fixed",
        "overall_estimates": str(totals == "YES"),
        "subgroup_estimates": str(totals != "NO"),
    }


def _rows(outcome: Element, kind: str, studies: dict[str, dict[str, str]]) -> Iterator[tuple[int, dict[str, str]]]:
    for entry in outcome.iter(f"{kind}_DATA"):
        figures = {ours: entry.get(theirs) for theirs, ours in _FIGURES.items()}
        figures["giv_se" if figures["giv_mean"] else "se"] = entry.get("SE")
        subgroup = "" if (parent := entry.getparent()) is outcome else _value(parent, "NAME") or parent.get("NO", "")
        study = studies.get(entry.get("STUDY_ID")) or {"study": entry.get("STUDY_ID", "").removeprefix("STD-")}
        yield (
            entry.sourceline,
            {name: cell for name, cell in (study | figures | {"subgroup": subgroup}).items() if cell},
        )


def read_rm5(content: bytes, name: str, options: ReadOptions) -> list[Record]:
    """Return the studies of a review's analyses as a data package's rows, and note what else it holds."""
    review = parse_xml(content, name)
    if review.tag != "COCHRANE_REVIEW":
        raise InputError(f"{name}: expected RevMan 5's <COCHRANE_REVIEW>, and found <{review.tag}>.")
    studies, found = _studies(review), list[Record]()
    empty, of_text = list[str](), list[str]()
    for comparison in review.iterfind("ANALYSES_AND_DATA/COMPARISON"):
        for outcome in (one for one in comparison if str(one.tag).endswith("_OUTCOME")):
            settings = _settings(comparison, outcome)
            is_numeric = settings["data_type"] in _DATA_TYPES
            rows = list(_rows(outcome, settings["data_type"], studies)) if is_numeric else []
            found += (Record(name, line, fields | settings) for line, fields in rows)
            if not rows:
                title = f"{settings['analysis_group']}.{settings['analysis_number']} {settings['analysis_name']}"
                (empty if is_numeric else of_text).append(title)
    tests = [_value(one, "NAME") for one in review.iterfind("ANALYSES_AND_DATA/TESTS/TEST")]
    note_on(options, name, empty, "these analyses have no studies, and are not loaded")
    note_on(options, name, of_text, "these analyses hold text in place of figures, and are not loaded")
    note_on(options, name, tests, "these are tests of diagnostic accuracy, which have no effect, and are not loaded")
    if not found:
        raise InputError(f"{name}: it holds no analysis of an intervention with a study in it.")
    return found
