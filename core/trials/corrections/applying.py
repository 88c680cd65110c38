"""Applying corrections to a sheet: first those of arms and measurements, then those of the results that follow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.result import Arm, BiasRating, Dropped, Result
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.domain.study import NUMBERS, RiskOfBias, StudyFacts
from edgeproof.core.trials.bias import DOMAINS, overall
from edgeproof.core.trials.corrections.correction import (
    NOWHERE,
    Corrected,
    Correction,
    GivenValue,
    Made,
    ValueName,
    with_values,
)
from edgeproof.core.trials.corrections.figures import is_about, with_arm, with_measurement
from edgeproof.core.trials.corrections.placing import arms_named, moved, same_arms, twins_of, with_entry
from edgeproof.core.trials.matching.by_name import swapped
from edgeproof.core.trials.results import SIDES, MisreadError, result_of, with_results

_FIGURES = ("estimate", "intervention_events", "comparator_events", "intervention_mean", "comparator_mean")


def with_ids(sheet: Sheet) -> Sheet:
    """Return a sheet whose arms all have ids. An earlier release stored them without."""
    return replace(
        sheet, arms=tuple(replace(arm, id=arm.id or chr(ord("A") + at)) for at, arm in enumerate(sheet.arms))
    )


class _Work:
    """A sheet whose entries are those that people saw, as corrections are applied to it."""

    def __init__(self, sheet: Sheet, crossover: bool) -> None:
        self.sheet, self.arms_as_read, self.crossover = sheet, sheet.arms, crossover
        self.given: dict[ValueName, GivenValue] = {}
        self.former: dict[int, Arm] = {}
        """By the place of each correction of an arm, the arm as it was before."""
        self.derived: set[str] = set()
        """The ids of the corrected results that an entry gives."""

    def pair(self, correction: Correction, arms: tuple[str, str] | None) -> tuple[str, str] | None:
        """Return two of a correction's arm ids as this sheet has them."""
        ids = same_arms(correction.arms, self.arms_as_read)
        return (ids[arms[0]], ids[arms[1]]) if arms and set(arms) <= ids.keys() else None

    def change_figures(self, corrections: Sequence[Made]) -> None:
        for at, made in enumerate(corrections):
            if made.correction.arm:
                self._change_arm(at, made)
            for own_id, values in made.correction.measured.items():
                entries = tuple(self._measured(entry, own_id, values, made.who) for entry in self.sheet.entries)
                self.sheet = replace(self.sheet, entries=entries)

    def _change_arm(self, at: int, made: Made) -> None:
        correction = made.correction
        seen = next((arm for arm in correction.arms if arm.id == correction.arm_id), None)
        placed = same_arms(correction.arms, self.arms_as_read).get(correction.arm_id or "")
        if placed := placed or arms_named(self.sheet.arms, correction.arm)[0]:
            self.former[at] = self.sheet.arm(placed)
            self.sheet = with_arm(self.sheet, self.former[at], correction.values, seen.size if seen else None)
        for name, value in correction.values.items():
            self.given[ValueName("arm", placed or correction.arm or "", name)] = GivenValue(made.who, value)

    def _measured(self, entry: Entry, own_id: str, values: Mapping[str, Any], who: str) -> Entry:
        if not (old := next((one for one in entry.measurements if one.id == own_id), None)):
            return entry
        entry = with_measurement(entry, old, values, who)
        new = next(one for one in entry.measurements if one.id == own_id)
        removed = [one.name for one in old.numbers if not new.number(one.name)]
        for name, value in (dict.fromkeys(removed) | dict(values)).items():
            if name in values or ValueName("measurement", own_id, name) in self.given:
                self.given[ValueName("measurement", own_id, name)] = GivenValue(who, value)
        return entry

    def derive(self, corrections: Sequence[Made]) -> None:
        """Work out the results. Those that people corrected keep their ids."""
        self.sheet = with_results(self.sheet, self.crossover)
        results = list(map(self._with_figures, self.sheet.results))
        for made in corrections:
            correction, seen = made.correction, made.correction.result
            if not (correction.entry and (entry := self.sheet.entry_by_id.get(correction.entry.id))):
                continue
            for own_id, arms in correction.result_ids.items():
                if not (pair := self.pair(correction, arms)):
                    continue
                listed = next((r for r in results if r.entry == entry.id and set(r.arms or ()) == set(pair)), None)
                own = seen if seen and seen.id == own_id else None
                if result := self._result(
                    entry, listed.arms if listed and listed.arms else pair, own, listed, made.who
                ):
                    results = [one for one in results if one is not listed and one.id != own_id]
                    results.append(replace(result, id=own_id))
                    self.derived.add(own_id)
        self.sheet = replace(self.sheet, results=tuple(results))

    def _with_figures(self, words: Result) -> Result:
        """Return a direction in words with its entry's numbers, where it compares arms that the sheet does not list."""
        entry = self.sheet.entry_by_id.get(words.entry or "")
        if entry and words.arms and not words.numbers:
            first, second = map(self.sheet.arm, words.arms)
            with suppress(MisreadError):
                if result := result_of(self.sheet, entry, first, second, self.crossover):
                    kept = {name: getattr(words, name) for name in ("id", "outcome", "start", "end")}
                    return replace(result, direction=result.direction or words.direction, **kept)
        return words

    def _result(
        self, entry: Entry, pair: tuple[str, str], seen: Result | None, listed: Result | None, who: str
    ) -> Result | None:
        """Return an entry's result as confirmed, if a person ruled on it or gave one of its figures."""
        typed = [one for one in entry.measurements if one.corrected_by and is_about(one, pair)]
        if not (seen or typed):
            return None
        has_own_estimate = any(one.number("estimate") for one in typed)
        try:
            result = result_of(self.sheet, entry, *map(self.sheet.arm, pair), self.crossover or has_own_estimate)  # type: ignore[call-arg, arg-type]
        except MisreadError:
            return None
        if result and (named := listed if listed and listed.id in self.derived else seen or listed):
            said = listed.direction if listed and not typed else None
            parts = {name: getattr(named, name) for name in ("outcome", "start", "end")}
            result = replace(result, direction=result.direction or said, **parts)
        return result and replace(result, corrected_by=typed[-1].corrected_by if typed else who, doubt=None)


def _with_standalone(sheet: Sheet, seen: Result) -> Sheet:
    """Return the sheet with a result that keeps its own numbers, in place of the reader's twins of it."""
    first, second = seen.arms or arms_named(sheet.arms, seen.intervention, seen.comparator)
    seen = replace(seen, arms=(first, second) if first and second else None, entry=None)
    twins = twins_of(sheet, seen)
    seen = replace(seen, entry=next((one.entry for one in twins if one.entry and seen.arms), None))
    results = [one for one in sheet.results if one not in twins]
    results.insert(sheet.results.index(twins[0]) if twins else len(results), seen)
    return replace(sheet, results=tuple(results))


def _under_arm(result: Result, correction: Correction, old: Arm | None, has_own_numbers: bool) -> Result:
    """Return a result with a corrected arm's name and size. One of only some of its people keeps its count."""
    names, values = set(map(normalise, old.names if old else [correction.arm or ""])), correction.values
    for at, side in enumerate(SIDES):
        by_id = old and result.arms and side not in result.corrected
        if not (
            result.arms[at] == old.id
            if by_id and old and result.arms
            else normalise(getattr(result, side) or "") in names
        ):
            continue
        if "name" in values:
            result = with_values(result, {side: values["name"]})
        whole = getattr(result.facts, f"{side}_total") in (None, old and old.size) and result.finding != "subgroup"
        if "size" in values and whole and has_own_numbers:
            result = with_values(result, {f"{side}_total": values["size"]})
    return result


def _changed(work: _Work, result: Result, made: Made, later: Sequence[Made]) -> Result:
    """Return a result with one correction of its own applied."""
    correction, values = made.correction, dict(made.correction.values)
    if result.id in work.derived:
        if correction.measured:
            values = {name: value for name, value in values.items() if name not in NUMBERS or name == "unit"}
        entry = work.sheet.entry_by_id[result.entry or ""]
        used = {one.id for one in entry.measurements if is_about(one, result.arms or ())}
        if not values.keys() & set(_FIGURES) and any(used & one.correction.measured.keys() for one in later):
            values.pop("direction", None)  # It was the direction of figures that have changed since.
    pair = work.pair(correction, correction.result.arms if correction.result else None)
    result = swapped(result) if pair and result.arms == pair[::-1] else result
    work.given |= {ValueName("result", result.id, name): GivenValue(made.who, value) for name, value in values.items()}
    is_renamed = values.keys() & {*SIDES, "outcome"}  # It may no longer answer what it did.
    start, end = correction.span or (result.start, result.end)
    return replace(
        with_values(result, values),
        start=start,
        end=end,
        corrected_by=made.who,
        doubt=None,
        corrected=tuple(
            dict.fromkeys((*result.corrected, *values, *[n for n in (*SIDES, "outcome") if correction.action == "add"]))
        ),
        confirmed_for=() if is_renamed else (*result.confirmed_for, *filter(None, [correction.asked])),
        conversions=() if values.keys() & set(_FIGURES) else result.conversions,
    )


def _left_behind(lost: Iterable[Correction], corrections: Sequence[Made], crossover: bool) -> Iterator[Result]:
    """Yield the corrected results of the entries whose arms the reader no longer knows."""
    for correction in {one.entry.id: one for one in lost if one.entry}.values():
        work = _Work(Sheet(arms=correction.arms, entries=tuple(filter(None, [correction.entry]))), crossover)
        work.change_figures(corrections)
        work.derive(corrections)
        yield from (replace(one, arms=None) for one in work.sheet.results if one.corrected_by)


def _with_all_results(work: _Work, corrections: Sequence[Made], lost: Sequence[Correction]) -> frozenset[str]:
    """Apply the corrections of results, and return the ids of those that keep their own numbers."""
    standalone = {one.id: one for one in _left_behind(lost, corrections, work.crossover)}
    for made in corrections:
        seen = made.correction.result
        # An added result is there for as long as its adding stands.
        if seen and seen.id not in work.derived and (made.correction.action == "add" or not seen.corrected_by):
            standalone.setdefault(
                seen.id, replace(seen, arms=work.pair(made.correction, seen.arms), corrected_by=made.who)
            )
    for result in standalone.values():
        work.sheet = _with_standalone(work.sheet, result)
    results, dropped = list(work.sheet.results), list(work.sheet.dropped)
    for at, made in enumerate(corrections):
        correction = made.correction
        if correction.arm:
            before = results
            results = [
                _under_arm(one, correction, work.former.get(at), one.id in standalone or not one.entry)
                for one in results
            ]
            if at not in work.former and before == results:
                dropped.append(
                    Dropped(f"{made.who} corrected the arm {correction.arm}, which is not among those read.")
                )
        elif seen := correction.result:
            results = [
                _changed(work, one, made, corrections[at + 1 :]) if one.id == seen.id else one for one in results
            ]
    controls = {arm.id for arm in work.sheet.arms if arm.control}
    has_new_control = any("control" in arm.corrected for arm in work.sheet.arms)

    def facing_its_control(one: Result) -> Result:
        is_turned = one.arms and one.arms[0] in controls and one.arms[1] not in controls
        return swapped(one) if is_turned and (has_new_control or one.id in work.derived) else one

    work.sheet = replace(work.sheet, results=tuple(map(facing_its_control, results)), dropped=tuple(dropped))
    return frozenset(standalone)


def _overall(ratings: Sequence[BiasRating], rated: Iterable[str]) -> RiskOfBias | None:
    """Return the rating of a study whose domains a person has rated. Their "high" counts whatever is unknown."""
    highs = {one.domain for one in ratings if one.risk == "high"}.intersection(rated)
    if highs & {"randomisation", "concealment"} or len(highs) > 1:
        return "high"
    return overall(ratings) or ("some_concerns" if highs else None)


def _participants(work: _Work, stated: int | None) -> int | None:
    """Return the number of participants if corrected sizes have changed it, or else None."""

    def people(sizes: Sequence[int | None]) -> int:
        known = [size for size in sizes if size]
        return (max if work.crossover else sum)(known) if known and all(sizes) else 0

    before, now = (people([arm.size for arm in arms]) for arms in (work.arms_as_read, work.sheet.arms))
    if now and now != before and (stated in (None, before) or (stated or 0) < now):
        return now
    own = [one.facts for one in work.sheet.results if one.corrected_by and not one.excluded]
    most = max((people([one.intervention_total, one.comparator_total]) for one in own), default=0)
    return most if stated and most > max(stated, before) else None


def corrected(sheet: Sheet, text: str, corrections: Iterable[Made], study: StudyFacts | None = None) -> Corrected:
    """Return a stored sheet with its results, and with corrections applied, the oldest first.

    `study` is what the paper and rows say of the whole study.
    """
    study, sheet, made = study or StudyFacts(), with_ids(sheet), [moved(one, text) for one in corrections]
    ratings = {one.domain: one for one in sheet.bias}
    said: dict[str, GivenValue] = {}
    for one in (one for one in made if one.correction.action == "study"):
        values, span = one.correction.values, one.correction.span or NOWHERE
        for domain in (domain for domain in DOMAINS if domain in values):
            ratings[domain] = BiasRating(domain, values[domain], *(span if span[1] else (None, None)))
        said |= {name: GivenValue(one.who, value, one.correction.reason) for name, value in values.items()}
    facts = {name: given.value for name, given in said.items() if name not in DOMAINS}
    sheet = replace(sheet, bias=tuple(ratings[domain] for domain in DOMAINS if domain in ratings))
    if not facts.get("risk_of_bias") and said.keys() & set(DOMAINS):
        facts["risk_of_bias"] = _overall(sheet.bias, said)

    lost = []
    for correction in (one.correction for one in made):
        placed = correction.entry and with_entry(sheet, correction.entry, correction.arms)
        lost += [correction] * bool(correction.entry and not placed)
        sheet = placed or sheet
    work = _Work(sheet, bool(StudyFacts(**facts).over(study).crossover))
    work.change_figures(made)
    work.derive(made)
    standalone = _with_all_results(work, made, lost)
    if made and not facts.get("participants"):
        facts["participants"] = _participants(work, study.participants)
    given = work.given | {ValueName("study", "", name): one for name, one in said.items()}
    return Corrected(work.sheet, StudyFacts(**facts), given, sheet.entry_by_id, standalone)


def left_with_old_figures(reading: Sheet, correction: Correction) -> list[Result]:
    """Return the results on other outcomes that still hold the figures that a correction changed.

    They are not changed with it, since the mistake may have been to give one outcome another's figures.
    """

    def figures(result: Result) -> list[float | None]:
        return [getattr(result.facts, name) for name in _FIGURES]

    old = correction.result
    if not old or not any(figures(old)) or not correction.values.keys() & set(NUMBERS):
        return []
    others = (one for one in reading.results if normalise(one.outcome) != normalise(old.outcome))
    return [one for one in others if not one.corrected_by and figures(one) == figures(old)]
