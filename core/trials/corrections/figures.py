"""Changing a sheet's arms and measurements, so that nothing which the reader gave overrules the change."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.result import Arm, Fact
from edgeproof.core.domain.sheet import Entry, Measurement, Sheet
from edgeproof.core.trials.corrections.correction import NOWHERE

_SHARE, _INTERVAL = ("percent", "step"), ("ci_low", "ci_high")
_REPLACES = {
    "events": _SHARE,
    "percent": ("events", "step"),
    "sd": ("se", *_INTERVAL),
    "se": ("sd", *_INTERVAL),
    **dict.fromkeys(_INTERVAL, ("sd", "se")),
}
"""For each number of a measurement, those that say the same thing another way."""


def is_about(measurement: Measurement, arms: Collection[str]) -> bool:
    """Return whether a measurement may go into the comparison of these arms."""
    return {measurement.arm, measurement.against} - {None} <= set(arms)


def with_numbers(measurement: Measurement, values: Mapping[str, Any]) -> Measurement:
    """Return a measurement with these numbers set. One that is None is removed."""
    given = {name: value for name, value in values.items() if value is not None}
    gone = {*values, *(other for name in given for other in _REPLACES.get(name, ()))}
    if "total" in given and measurement.number("events") and "events" not in gone:
        gone.update(_SHARE)
    if "p_value" in given:
        given["significant"] = given["p_value"] < 0.05
    kept = (one for one in measurement.numbers if one.name not in gone | given.keys())
    return replace(measurement, numbers=(*kept, *(Fact(name, value, *NOWHERE) for name, value in given.items())))


def with_measurement(entry: Entry, changed: Measurement, values: Mapping[str, Any], who: str) -> Entry:
    """Return an entry with one measurement corrected. A new figure of an arm removes the estimates made of the old."""
    outdates = changed.is_of_one_arm and values.keys() - {"total"}

    def stays(one: Measurement) -> bool:
        of_others = one.arm and one.against and changed.arm not in (one.arm, one.against)
        of_another = one.arm and not one.against and one.arm != changed.arm and len(entry_arms) > 2
        return bool(not outdates or one.is_of_one_arm or one.corrected_by or of_others or of_another)

    entry_arms = [one for one in entry.measurements if one.is_of_one_arm]
    new = replace(with_numbers(changed, values), corrected_by=who, confidence=1.0)
    own = tuple(new if one is changed else one for one in entry.measurements if stays(one))
    return replace(entry, measurements=own, contradiction=None)


def _of_whole_arm(measurement: Measurement, sizes: Collection[int | None]) -> Measurement:
    """Return a measurement without the numbers that tie it to a former size of its arm."""
    total, events, percent, step = map(measurement.number, ("total", "events", *_SHARE))
    if total and (total.value not in sizes or (measurement.corrected_by and not total.end)):
        return measurement  # It is of only some of the arm's people, or a person gave its total.
    shares = [100 * int(events.value) / size for size in sizes if size] if events else []
    fitted = percent and step and any(abs(share - float(percent.value)) < float(step.value) for share in shares)
    return with_numbers(measurement, dict.fromkeys(("total", *(_SHARE if fitted else ()))))


def with_arm(sheet: Sheet, old: Arm, values: Mapping[str, Any], former_size: int | None) -> Sheet:
    """Return the sheet with an arm changed. `former_size` is what the reader gave when the person saw it."""
    new = replace(old, **values, corrected=tuple(dict.fromkeys((*old.corrected, *values))))
    new = replace(new, names=tuple(dict.fromkeys((new.name, *old.names))))
    new = replace(new, name_probabilities=()) if "name" in values else new
    new = replace(new, size_span=None, size_probability=1.0) if "size" in values else new

    def other(arm: Arm) -> Arm:
        if "name" in values:  # Two arms that were mixed up must not both answer to one name.
            arm = replace(arm, names=tuple(n for n in arm.names if normalise(n) != normalise(new.name)) or arm.names)
        is_guess = "control" not in arm.corrected and not any(map(names_a_control, arm.names))
        return replace(arm, control=False) if values.get("control") and (is_guess or len(sheet.arms) == 2) else arm

    def resized(entry: Entry) -> Entry:
        if "size" not in values or entry.subgroup or not (own := entry.of_arm(old.id)):
            return entry
        whole = _of_whole_arm(own, (old.size, former_size))
        return replace(entry, measurements=tuple(whole if one is own else one for one in entry.measurements))

    arms = tuple(new if arm.id == old.id else other(arm) for arm in sheet.arms)
    return replace(sheet, arms=arms, entries=tuple(map(resized, sheet.entries)))
