"""Checking a correction as a row is checked, and working out what else follows from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, PositiveInt, TypeAdapter, ValidationError

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError, NotFoundError, describe
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.result import Arm, Finding, Result
from edgeproof.core.domain.sheet import Entry, Measurement, Sheet
from edgeproof.core.domain.study import ARMS, NUMBERS, Direction, StudyFacts, unknown_measure
from edgeproof.core.formats.rows.fields import Row
from edgeproof.core.formats.rows.results import is_unreported
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.trials.bias import DOMAINS
from edgeproof.core.trials.corrections.applying import with_ids
from edgeproof.core.trials.corrections.correction import Correction, Span, with_values
from edgeproof.core.trials.corrections.figures import with_numbers
from edgeproof.core.trials.matching.by_name import swapped
from edgeproof.core.trials.results import SIDES, contradiction
from edgeproof.graph.studies import WHOLE_STUDY
from edgeproof.services.read.results import Cited, find
from edgeproof.services.validate.readings import Paper

_NAMES = ("intervention", "comparator", "outcome", "time_point", "population")
_OF_A_RESULT = (*_NAMES, "direction", "finding", "primary", *NUMBERS)
_OF_A_MEASUREMENT = {
    "events": ("events", "percent", "total"),
    "mean": ("mean", "sd", "se", "ci_low", "ci_high", "total"),
    "median": ("median", "total"),
    "value": ("total",),
    "test": ("p_value",),
}
_OF_A_CONTRAST = ("estimate", "ci_low", "ci_high")
_CHECKED_AS = {name: f"intervention_{name}" for name in ("events", "total", "mean", "sd")} | {"median": "estimate"}
"""The column of a row whose rules a measurement's number follows."""
SETTABLE: dict[str, Sequence[str]] = {
    "edit": (*_OF_A_RESULT, "excluded"),
    "add": _OF_A_RESULT,
    "exclude": (),
    "confirm": (),
    "measurement": tuple(dict.fromkeys(n for own in (*_OF_A_MEASUREMENT.values(), _OF_A_CONTRAST) for n in own)),
    "arm": ("name", "size", "control"),
    "study": (*DOMAINS, *WHOLE_STUDY),
}
_CHOICES: dict[str, Any] = {"direction": Direction, "finding": Finding}
_CHOICES |= {str(domain): Literal["low", "high", "unclear"] for domain in DOMAINS}
_TYPES: dict[str, Any] = {"size": PositiveInt, "percent": Annotated[float, Field(ge=0, le=100)]}
_TYPES |= {**dict.fromkeys(("primary", "excluded", "control", "crossover"), bool)}
_NEEDED = ("intervention", "outcome", "finding", "primary", "excluded", "name", "control", *DOMAINS)
_REPORTED = ("estimate", "ci_low", "ci_high", "se")
_OBSERVED = tuple(name for name in ARMS if not name.endswith("_total"))
_FROM_ARMS = {"events": ("RR", "OR", "RD"), "mean": ("MD", "SMD", "ROM")}
"""The measures that each kind of arm can give."""


def _parsed(name: str, value: Any) -> Any:
    """Return one value in our words and types, or None if it is blank."""
    blank = is_unreported(value) if _CHECKED_AS.get(name, name) in NUMBERS else value is None or not str(value).strip()
    if blank and name in _NEEDED:
        raise InputError(f"{name} cannot be empty.")
    if blank:
        return None
    if name in _CHOICES:
        if (word := re.sub(r"[\s-]+", "_", str(value).strip().lower())) not in (words := get_args(_CHOICES[name])):
            raise InputError(f"{name} cannot be {value!r}. It is one of: {', '.join(words)}.")
        return word
    if name in (*_NAMES, "name"):
        return str(value).strip()
    column = _CHECKED_AS.get(name, name)
    try:
        if name in _TYPES:
            return TypeAdapter(_TYPES[name]).validate_python(value)
        found = getattr(Row.model_validate({"design": "rct", column: value}).facts, column)
    except ValidationError as error:
        cause = describe(error).replace(column, name).removeprefix(f"{name}: ")
        raise InputError(f"{name} cannot be {value!r}: {cause}.") from error
    if found is None:
        raise InputError(f"{name} cannot be {value!r}." + " Give an exact p value, or none." * (name == "p_value"))
    return found


def parsed_values(action: str, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return a correction's values in our words and types. Raises InputError for one that the action cannot set."""
    allowed = SETTABLE[action]
    given = {name.replace("randomization", "randomisation"): value for name, value in values.items()}
    if unknown := [name for name in given if name not in allowed]:
        what = {"arm": "an arm", "study": "the study", "exclude": "an exclusion"}
        what |= {"confirm": "a confirmation", "measurement": "a measurement"}
        thing = what.get(action, "a result")
        raise InputError(f"{unknown[0]} cannot be set on {thing}. What can: {', '.join(allowed) or 'nothing'}.")
    return {name: _parsed(name, value) for name, value in given.items()}


def _span(request: models.Correction, document: Document) -> Span | None:
    """Return the span that was given, or find the quote."""
    if request.start is not None or request.end is not None:
        if not 0 <= (request.start or 0) < (request.end or 0) <= len(document.text):
            raise InputError(f"The span must lie within the document's {len(document.text)} characters.")
        return request.start or 0, request.end or 0
    return span_of(request.quote, document)


def span_of(quote: str | None, document: Document) -> Span | None:
    """Return where a quote is, or None if it is blank. Case and line breaks do not matter."""
    if not (words := (quote or "").split()):
        return None
    if not (found := re.search(r"\s+".join(map(re.escape, words)), document.text, re.IGNORECASE)):
        raise InputError(f"The quote is not in {document.id}. Copy it from the text as it is stored.")
    return found.span()


def _direction_of(facts: StudyFacts, outcome: str) -> Direction | None:
    """Return where the interval of a result's effect lies, or None if it has none."""
    effect = own_effect(facts, outcome)
    return (
        StudyFacts(measure=effect.measure, ci_low=effect.ci_low, ci_high=effect.ci_high).direction if effect else None
    )


def _outranked(result: Result, values: Mapping[str, Any]) -> list[str]:
    """Return the names of the numbers that would be pooled in place of the ones given."""
    facts = with_values(result, values).facts
    given = {name for name, value in values.items() if value is not None}
    if given & set(_OBSERVED) and not given & set(_REPORTED):
        kind = "events" if any(name.endswith("_events") for name in given) else "mean"
        stale = [name for name in _OBSERVED if name.endswith("_events") != (kind == "events")]
        if None not in (getattr(facts, f"intervention_{kind}"), getattr(facts, f"comparator_{kind}")):
            return [*stale, *_REPORTED, "p_value", *["measure"] * (facts.known_measure not in _FROM_ARMS[kind])]
    elif given & set(_REPORTED) and not given & set(_OBSERVED):
        return [*_OBSERVED, "p_value", *(("ci_low", "ci_high") if "se" in given else ("se",))]
    return []


def _with_consequences(result: Result, values: dict[str, Any]) -> dict[str, Any]:
    """Return the values, with the changes without which the rest of the result would overrule them."""
    held = {one.name for one in result.numbers}
    values = {name: None for name in _outranked(result, values) if name in held} | values
    if values.keys() & set(_REPORTED) and result.facts.known_measure and not result.facts.measure:
        kept = with_values(result, values).facts  # The arms that implied the measure may have gone.
        values = values if kept.known_measure else {"measure": result.facts.known_measure} | values
    facts = with_values(result, values).facts
    if problem := facts.impossibility or unknown_measure(facts):
        raise InputError(f"{problem}.")
    shown, direction = _direction_of(facts, result.outcome), values.get("direction")
    numbers_given = any(values[name] is not None for name in values.keys() & set(NUMBERS) - {"unit"})
    if "direction" not in values:
        return values | {"direction": shown} if numbers_given and shown not in (None, result.direction) else values
    contradicted = direction == "has_no_effect_on" and shown not in (None, direction)
    if direction and (contradicted or contradiction(replace(facts, p_value=None), direction)):
        if numbers_given:
            raise InputError(f"The numbers do not fit the direction {direction}. Leave it out to take theirs.")
        return values | {name: None for name in (*_OBSERVED, *_REPORTED, "p_value") if name in held}
    if "has_no_effect_on" in {direction, result.direction} and direction != result.direction and "p_value" in held:
        return {"p_value": None} | values
    return values


def _standing(paper: Paper, result: Result) -> list[Correction]:
    standing = (one.correction for one in paper.record.corrections if not one.decision.undone_by)
    return [one for one in standing if one.result and one.result.id == result.id]


def _as_first_read(paper: Paper, result: Result) -> Result:
    """Return a result that no entry gives, as it was before any correction that stands."""
    earlier = _standing(paper, result)
    if any(one.action == "add" for one in earlier):
        return result
    unchanged = [one.result for one in earlier if one.result and not one.entry]
    unchanged += [one for one in (paper.as_read or Sheet()).results if one.id == result.id]
    first = replace(unchanged[0] if unchanged else result, corrected_by=None, entry=None, arms=result.arms)
    is_turned = first.intervention == result.comparator and first.comparator == result.intervention
    return replace(swapped(first), arms=result.arms) if is_turned else first


def _measured(entry: Entry, result: Result, values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return new numbers of a result's arms by the measurement that each belongs to, if all of them belong to one.

    They do not once the result has numbers of its own, or is said to be of other arms.
    """
    own = {*NUMBERS, *SIDES} - {"unit"}
    if own.difference(("measure", "change")).intersection(result.corrected):
        return {}
    found: dict[str, dict[str, Any]] = {}
    for name in own.intersection(values):
        side, _, number = name.partition("_")
        one = entry.of_arm(result.arms[SIDES.index(side)]) if result.arms and side in SIDES else None
        if not one or values[name] is None or number not in _OF_A_MEASUREMENT[one.statistic]:
            return {}
        found.setdefault(one.id, {})[number] = values[name]
    return found


def _on_entry(paper: Paper, entry_id: str, correction: Correction) -> Correction:
    """Return a correction with its entry, and with the ids of the results that the entry gives."""
    reading = paper.corrected.reading
    own = (one for one in (*reading.results, correction.result) if one and one.entry == entry_id)
    ids = {one.id: one.arms for one in own if one.arms and one.id not in paper.corrected.standalone}
    return replace(correction, entry=paper.corrected.as_read[entry_id], result_ids=ids)


def _of_result(request: models.Correction, paper: Paper, values: dict[str, Any], cited: Cited | None) -> Correction:
    if not (result := find(paper, request.result or "", cited)):
        how = "" if cited else " For one that only a claim lists, give the claim too."
        raise NotFoundError(
            f"{request.document} has no result {request.result}. `edgeproof read` lists their ids.{how}"
        )
    entry = paper.corrected.reading.entry_by_id.get(result.entry or "")
    entry = None if result.id in paper.corrected.standalone or not result.arms else entry
    measured, given = _measured(entry, result, values) if entry else {}, set(values)
    if request.action == "edit":
        values = _with_consequences(result, values)
    elif request.action == "exclude" or result.excluded:
        values = {"excluded": request.action == "exclude"}
    if measured and "direction" not in given:
        values.pop("direction", None)  # It follows from the measurements, whatever becomes of them.
    asked = cited.asked if cited and request.action != "exclude" else None
    if not entry:
        return Correction(request.action, values, _as_first_read(paper, result), asked=asked)
    seen = replace(result, corrected_by=None, corrected=(), confirmed_for=())
    first = next((one.result for one in _standing(paper, result) if one.result), seen)
    seen = replace(seen, outcome=first.outcome, start=first.start, end=first.end, excluded=False)
    return _on_entry(paper, entry.id, Correction(request.action, values, seen, measured=measured, asked=asked))


def _check_measurement(one: Measurement, values: Mapping[str, Any], size: int | None) -> None:
    allowed = _OF_A_MEASUREMENT.get(one.statistic, _OF_A_CONTRAST)
    if unknown := [name for name in values if name not in allowed]:
        raise InputError(f"{unknown[0]} cannot be set on measurement {one.id}. What can: {', '.join(allowed)}.")
    now = {fact.name: fact.value for fact in with_numbers(one, values).numbers}
    needed = allowed if allowed is _OF_A_CONTRAST else ["percent" if "percent" in now else allowed[0]]
    if missing := [name for name in needed if name not in now]:
        raise InputError(f"{missing[0]} cannot be empty. To leave a result out, exclude it.")
    facts: dict[str, Any] = {_CHECKED_AS.get(name, name): now[name] for name in allowed if name in now}
    facts.pop("percent", None)
    facts = {"intervention_total": size, "measure": one.statistic if allowed is _OF_A_CONTRAST else None} | facts
    if problem := StudyFacts(**facts).impossibility:
        raise InputError(f"{problem.replace('intervention_', '')}.")


def _of_measurement(request: models.Correction, paper: Paper, values: dict[str, Any]) -> Correction:
    sheet = paper.corrected.reading
    found = [(entry, one) for entry in sheet.entries for one in entry.measurements if one.id == request.measurement]
    if not found:
        lists = "`edgeproof read --show measurements` lists their ids."
        raise NotFoundError(f"{request.document} has no measurement {request.measurement}. {lists}")
    entry, one = found[0]
    if first := sheet.entry_by_id.get(entry.repeats or ""):
        twin = first.of_arm(one.arm or "")
        name = f"measurement {twin.id}" if twin and one.is_of_one_arm else f"entry {first.id}"
        raise InputError(f"Measurement {one.id} repeats {name} ({first.outcome}), which results use. Correct that.")
    _check_measurement(one, values, sheet.arm(one.arm).size if one.arm and one.is_of_one_arm else None)
    return _on_entry(paper, entry.id, Correction("measurement", values, measured={one.id: values}))


def _of_arm(request: models.Correction, reading: Sheet, values: dict[str, Any]) -> Correction:
    wanted = normalise(request.arm or "")
    arms: list[Arm] = [arm for arm in reading.arms if normalise(arm.name) == wanted][:1]
    arms = arms or [arm for arm in reading.arms if wanted in map(normalise, (arm.id, *arm.names))]
    if len(arms) > 1:
        raise InputError(f"{request.arm} may be {' or '.join(arm.name for arm in arms)}. Give one of those names.")
    if arms:
        return Correction("arm", values, arm=arms[0].name, arm_id=arms[0].id)
    names = {name for one in reading.results for name in (one.intervention, one.comparator) if name}
    if wanted not in map(normalise, names):
        known = ", ".join([f"{arm.id} ({arm.name})" for arm in reading.arms] or sorted(names)) or "none"
        raise NotFoundError(f"{request.document} has no arm called {request.arm}. Its arms are: {known}.")
    return Correction("arm", values, arm=request.arm)


def checked(request: models.Correction, paper: Paper, who: str, cited: Cited | None = None) -> Correction:
    """Return the correction to store. Raises InputError, naming the value, if it cannot be right.

    `cited` is for the claim that the request names.
    """
    reading, values, span = (
        paper.corrected.reading,
        parsed_values(request.action, request.values),
        _span(request, paper.stored),
    )
    if not values and SETTABLE[request.action] and not (span and request.action == "edit"):
        raise InputError(f"Give at least one of: {', '.join(SETTABLE[request.action])}.")
    if request.action == "study":
        facts = StudyFacts(**{name: value for name, value in values.items() if name in WHOLE_STUDY})
        if facts.impossibility:
            raise InputError(f"{facts.impossibility}.")
        return Correction("study", values, span=span)
    if request.action == "add":
        return added(reading, values, span, who)
    if request.action == "arm":
        correction = _of_arm(request, reading, values)
    elif request.action == "measurement":
        correction = _of_measurement(request, paper, values)
    else:
        correction = replace(_of_result(request, paper, values, cited), span=span)
    return replace(correction, arms=with_ids(paper.as_read or Sheet()).arms)


def added(reading: Sheet, values: dict[str, Any], span: Span | None, who: str) -> Correction:
    """Return the correction that adds a result with these parsed values."""
    if not (span and values.get("intervention") and values.get("outcome")):
        raise InputError("To add a result, give its intervention, its outcome, and the quote that shows it.")
    names = values["intervention"], values.get("comparator"), values["outcome"]
    result = Result(*names, None, "between_groups", *span, corrected_by=who)
    if any(one.id == result.id for one in reading.results):
        raise InputError(f"That result is already there, as {result.id}. Edit it instead.")
    values = _with_consequences(result, values)
    if not values.get("direction") and not with_values(result, values).facts.has_numbers:
        raise InputError("To add a result, give its direction or its numbers.")
    return Correction("add", values, result)
