"""Which of a record's results answer a question, by name.

The numbers are sure, and their link to a question is not. So a result counts only if its outcome, its time and its
arms are the question's. Any that is merely like it is proposed, with the doubt.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.result import Arm, EffectQuestion, Result
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.domain.study import MissingTrial
from edgeproof.core.entities.doses import given
from edgeproof.core.text.meaning import kinds_of
from edgeproof.core.trials.appraisal import COUNT, count_of
from edgeproof.core.trials.arms.mentions import says_what_was_given
from edgeproof.core.trials.matching.by_name import gives, is_kind_of, meant, of_the_opposite
from edgeproof.core.trials.registry.groups import AND, phase_of, things_in
from edgeproof.core.trials.registry.names import event_in, is_time_to_event, plain_name
from edgeproof.core.trials.results import MisreadError, result_of
from edgeproof.core.trials.times import same_time, times_in

MOST_PROPOSED = 3
PROPOSED = 0.5
"""The probability that a proposal is shown with. Its numbers are right, and nothing says whether it answers."""
Terms = frozenset[str]
Pairs = dict[tuple[Arm, Arm], str | None]
"""Each with any doubt that it is the comparison that was asked for."""
_THRESHOLD = re.compile(r"(?i)[<>≤≥]|\d[\d.]* ?(?:%|[mµμk]?g\b|ml\b)")
_WALK = re.compile(rf"(?i)\b({COUNT})[ -]?min\w*[ -]walk")
_AMOUNT = re.compile(r"\d+(?:\.\d+)?")
_POOLED = re.compile(r"(?i)\b(?:pooled|combined|total|all|overall|any)\b")


def _terms(name: str, sheet: Sheet) -> Terms:
    return meant(given(name).substance, sheet).terms


def _all_terms(arm: Arm, sheet: Sheet) -> Terms:
    return frozenset().union(*(_terms(thing, sheet) for name in arm.names for thing in things_in(name)))


def _has(arm: Arm, name: str, sheet: Sheet) -> bool:
    """Return whether an arm was given a thing, at any dose that its name states."""
    wanted, own = (set(_AMOUNT.findall(given(one).dose or "")) for one in (name, arm.name))
    is_dose = not wanted or wanted <= (own or set(_AMOUNT.findall(" ".join(arm.names))))
    return is_dose and gives(_terms(name, sheet), _all_terms(arm, sheet), given(arm.name).substance)


def _besides(arm: Arm, name: str | None, other: Arm, sheet: Sheet) -> list[str]:
    """Return what an arm was given besides the named thing, and the other arm was not."""
    shared, kinds = _all_terms(other, sheet), kinds_of(_terms(name, sheet)) if name else ()
    things = {_terms(one, sheet): one for one in arm.received.split(AND) if one and says_what_was_given(one)}
    own = {terms: one for terms, one in things.items() if not terms <= shared}
    rest = [one for terms, one in own.items() if not any(kind <= terms or terms <= kind for kind in kinds)]
    return [] if name and len(own) == 1 and not any(kind <= shared for kind in kinds) else rest


@lru_cache(maxsize=2048)
def _pairs(sheet: Sheet, intervention: str, comparator: str | None) -> Pairs:
    """Return the pairs of arms that test one thing against another, or else against a control."""
    treated = {arm.id for arm in sheet.arms if _has(arm, intervention, sheet)}
    against = {arm.id for arm in sheet.arms if (_has(arm, comparator, sheet) if comparator else arm.id not in treated)}
    found: Pairs = {}
    for first, second in permutations(sheet.arms, 2):
        is_asked = first.id in treated and second.id in against and not (second.id in treated and first.id in against)
        if not is_asked or (first.control and not comparator) or phase_of(first.name) != phase_of(second.name):
            continue
        extra = {
            first: _besides(first, intervention, second, sheet),
            second: _besides(second, comparator, first, sheet),
        }
        doubt = next((f"{arm.name} was also given {own[0]}." for arm, own in extra.items() if own), None)
        if comparator or second.control:
            found[first, second] = doubt
        elif not doubt and not _all_terms(second, sheet) & _terms(intervention, sheet):
            found[first, second] = f"The record does not call {second.name} a control."
    return found


class _Fit(NamedTuple):
    entry: Entry
    doubt: str | None
    extra: int = 0
    """The words of its name beyond the question's."""


def _thresholds(name: str) -> set[str]:
    """Return the limits and amounts in a name, and the length of any walk. `meaning` leaves them out."""
    walks = (f"{count_of(minutes)} minutes" for minutes in _WALK.findall(name))
    return {*walks, *(one.replace(" ", "").casefold() for one in _THRESHOLD.findall(name))}


def _name_of(entry: Entry) -> str:
    return next(iter(entry.other_names), None) or plain_name(entry.outcome)


def _fit(sheet: Sheet, entry: Entry, outcome: str) -> _Fit | None:
    """Return how an entry fits a question's outcome and time, or None if it is of something else."""
    name = plain_name(outcome)
    wanted = meant(name, sheet).terms
    is_titled = normalise(outcome) == normalise(entry.outcome)
    sure = next((one for one in entry.other_names if meant(one, sheet).terms == wanted), None)
    alike = (meant(one, sheet).terms for one in (_name_of(entry), plain_name(entry.labels), event_in(entry.outcome)))
    extra = [len(terms - wanted) for terms in alike if wanted and is_kind_of(terms, wanted)]
    if not (sure or extra or is_titled):
        return None
    if is_titled and entry.other_names and not (is_time_to_event(outcome) and not is_time_to_event(_name_of(entry))):
        return _Fit(entry, None)
    if not sure or _thresholds(sure) != _thresholds(name):
        return _Fit(entry, f"What was measured is {entry.outcome}.", min(extra, default=0))
    if meant(sure, sheet).sign < 0:
        return _Fit(entry, f"The record does not say which way the figures of {entry.outcome} run.")
    asked, in_name = ([time.days for time in times_in(text)] for text in (outcome, sure))
    own = [] if entry.days is None else [entry.days]
    if any(not any(same_time(days, other) for other in (*asked, *own)) for days in in_name):
        return _Fit(entry, f"What was measured is {entry.outcome}.")
    asked = [days for days in asked if not any(same_time(days, other) for other in in_name)]
    if asked and not (own and same_time(max(asked), own[0])):
        return _Fit(entry, f"It was measured at {entry.time}." if entry.time else "The record gives no time for it.")
    return _Fit(entry, None)


def _without_pooled(results: Sequence[Result]) -> list[Result]:
    """Leave out a group that is the others together, so that nobody counts twice."""
    sizes = [one.facts.intervention_total or 0 for one in results]
    is_sum = [len(results) > 2 and 2 * size == sum(sizes) and size > 1.5 * sorted(sizes)[-2] for size in sizes]
    named = [one for one in results if not _POOLED.search(one.intervention)]
    if len(named) > 1 or not named:
        return (
            named
            if 0 < len(named) < len(results)
            else [one for one, own in zip(results, is_sum, strict=True) if not own]
        )
    return [max(results, key=lambda one: one.facts.intervention_total or 0)]


def _results(sheet: Sheet, fit: _Fit, pairs: Pairs, crossover: bool) -> list[Result]:
    """Return an entry's results for the pairs, which are several doses against one comparator unless in doubt."""
    found, measured = [], {arm for one in fit.entry.measurements for arm in (one.arm, one.against)}
    for (first, second), doubt in pairs.items():
        with suppress(MisreadError):
            if {first.id, second.id} <= measured and (one := result_of(sheet, fit.entry, first, second, crossover)):
                unweighed = not (one.direction or one.facts.has_numbers) and "Its figures give no effect to weigh."
                found.append(replace(one, doubt=fit.doubt or doubt or one.doubt or unweighed or None))
    sure = [one for one in found if not one.doubt]
    if len({one.comparator for one in sure}) > 1:
        return [replace(one, doubt="Several groups could be its comparator.") for one in sure]
    return _without_pooled(sure) if sure else found


def _precedence(sheet: Sheet, results: Sequence[Result]) -> tuple[object, ...]:
    """Return what makes one answer better than another. The effect itself plays no part."""
    entry, facts = sheet.entry_by_id[results[0].entry or ""], results[0].facts
    has_interval = facts.has_numbers and (facts.intervention_mean is None or facts.intervention_sd is not None)
    return (
        not entry.harm,
        has_interval,
        entry.days or 0,
        entry.primary,
        facts.size or 0,
        entry.unit != "% change",
        -entry.start,
    )


def from_record(sheet: Sheet, asked: EffectQuestion, crossover: bool = False) -> list[Result]:
    """Return the results that answer a question, one for each dose, or else the best few proposals.

    With no time named it is the latest. An outcome measure comes before the table of adverse events.
    """
    if not (pairs := _pairs(sheet, asked.intervention, asked.comparator)):
        return []
    fits = (fit for one in sheet.entries if one.stage != "baseline" and (fit := _fit(sheet, one, asked.outcome)))
    rows = [(fit, found) for fit in fits if (found := _results(sheet, fit, pairs, crossover))]
    rows.sort(key=lambda row: (not row[1][0].doubt, -row[0].extra, *_precedence(sheet, row[1])), reverse=True)
    if not rows:
        return []
    (best, results), *others = rows

    def is_twin(other: Entry) -> bool:
        return all(getattr(other, name) == getattr(best.entry, name) for name in ("table", "days", "stage"))

    twins = [
        own
        for fit, own in others
        if not own[0].doubt and is_twin(fit.entry) and own[0].facts.known_measure == results[0].facts.known_measure
    ]
    if not results[0].doubt and not twins:
        return results
    offered = [one for _, own in rows for one in own][:MOST_PROPOSED]
    return [replace(one, doubt=one.doubt or "Several rows fit it equally.", confidence=PROPOSED) for one in offered]


def as_named(result: Result, asked: EffectQuestion, sheet: Sheet) -> Result:
    """Return a result turned to the question's outcome, if that is the opposite, as survival is of death."""
    own, wanted = (_name_of(sheet.entry_by_id[result.entry or ""]), plain_name(asked.outcome))
    is_same = meant(own, sheet).sign == meant(wanted, sheet).sign or normalise(asked.outcome) == normalise(
        result.outcome
    )
    return result if is_same else of_the_opposite(result)


def missing_from(document: Document, sheet: Sheet, asked: EffectQuestion) -> Iterator[MissingTrial]:
    """Yield a record's trial if it is over, has no results, and planned to measure this outcome in these arms."""
    own = document.registration
    if not (own and own.is_unreported and document.facts.design == "rct"):
        return
    wanted = meant(plain_name(asked.outcome), sheet).terms
    planned = (meant(event_in(one), sheet).terms for one in own.outcomes)
    is_planned = any(is_kind_of(terms, wanted) for terms in planned) or asked.outcome in own.outcomes
    if is_planned and None in _pairs(sheet, asked.intervention, asked.comparator).values():
        yield MissingTrial(own.number, document.facts.participants, tuple(filter(str.isdecimal, own.papers)))
