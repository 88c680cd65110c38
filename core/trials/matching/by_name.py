"""Which of a sheet's listed results bear on a question, by what their names mean. People's results are found so."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from edgeproof.core.domain.result import EffectQuestion, Fact, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import Direction
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import Meaning, has_rival, kinds_of, listed, meaning
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.times import same_time, times_in

MOST_QUALIFIERS = 3
"""A name with more words than this beyond the claim's is about something else."""
_REVERSED: dict[Direction | None, Direction] = {"increases": "decreases", "decreases": "increases"}
STRENGTH = {"between_groups": 3, "stated": 2, "uncontrolled": 1, "association": 0, "subgroup": -1}
_OTHER_ARM = {"intervention": "comparator", "comparator": "intervention"}
_OTHER_END = {"ci_low": "ci_high", "ci_high": "ci_low", "estimate": "estimate"}


@dataclass(frozen=True)
class Match:
    result: Result
    """Turned, if need be, to speak of the claim's intervention and the claim's outcome."""
    narrower: bool
    """What was measured is one kind of the claim's outcome."""
    outcome: frozenset[str]
    arm: frozenset[str]
    """The meanings of the result's names. Results that share both are reports of one finding."""
    days: float | None = None
    confirmed: bool = False
    """A person said that it answers a question in these words."""


def meant(name: str, sheet: Sheet) -> Meaning:
    return meaning(spell_out(name, sheet))


def is_kind_of(found: frozenset[str], wanted: frozenset[str]) -> bool:
    extras = (found - kind for kind in kinds_of(wanted) if kind <= found)
    return any(len(extra) <= MOST_QUALIFIERS and not extra & listed("other_things") for extra in extras)


def _arm_terms(name: str | None, sheet: Sheet) -> frozenset[str]:
    """Return the terms of all that the paper calls an arm."""
    names = [name or "", *(other for arm in sheet.arms if name in arm.names for other in arm.names)]
    return frozenset().union(*(meant(one, sheet).terms for one in names))


def gives(wanted: frozenset[str], arm: frozenset[str], name: str) -> bool:
    """Say whether an arm was given the thing. A low-salt diet does not give salt."""
    terms = meaning(name).terms
    withheld = (listed("lacking") & terms) - wanted
    return bool(wanted) and not withheld and any(kind <= arm for kind in kinds_of(wanted))


def _compares(asked: EffectQuestion, given: str | None, other: str | None, sheet: Sheet) -> bool:
    """Say whether a comparison of two arms is a test of the claim's intervention against its comparator."""
    first, second = (_arm_terms(name, sheet) for name in (given, other))
    wanted = meant(asked.intervention, sheet).terms
    if not gives(wanted, first, given or ""):
        return False
    if not asked.comparator:  # What both arms had was not tested.
        return not gives(wanted, meant(other or "", sheet).terms, other or "")
    against = meant(asked.comparator, sheet).terms
    return gives(against, second, other or "") and not (wanted <= second and against <= first)


def swapped(result: Result) -> Result:
    """Return the result as the comparator's effect against the intervention."""

    def turned(fact: Fact) -> Iterator[Fact]:
        arm, _, rest = fact.name.partition("_")
        if arm in _OTHER_ARM:
            yield replace(fact, name=f"{_OTHER_ARM[arm]}_{rest}")
        elif fact.name not in _OTHER_END:
            yield fact
        elif (value := float(fact.value)) or not result.facts.is_ratio:
            yield replace(fact, name=_OTHER_END[fact.name], value=1 / value if result.facts.is_ratio else -value)

    return replace(
        result,
        intervention=result.comparator or "",
        comparator=result.intervention,
        direction=_REVERSED.get(result.direction, result.direction),
        arms=result.arms and (result.arms[1], result.arms[0]),
        confirmed_for=tuple(
            EffectQuestion(one.comparator or "", one.outcome, one.intervention or None) for one in result.confirmed_for
        ),
        numbers=tuple(new for fact in result.numbers for new in turned(fact)),
    )


def of_the_opposite(result: Result) -> Result:
    """Return a result on survival as one on mortality. Of its numbers, only the p value and the sizes carry over."""
    kept = tuple(fact for fact in result.numbers if fact.name == "p_value" or fact.name.endswith("_total"))
    return replace(result, direction=_REVERSED.get(result.direction, result.direction), numbers=kept)


def _days(text: str | None) -> list[float]:
    return [time.days for time in times_in(text or "")]


def days_of(result: Result, sheet: Sheet) -> float | None:
    """Return when a result was measured, or None if that is not known as a number."""
    entry = sheet.entry_by_id.get(result.entry or "")
    if entry and entry.days is not None and "time_point" not in result.corrected:
        return entry.days
    return max(_days(result.time_point) or _days(result.outcome), default=None)


def _is_worded(given: str | None, asked: str | None) -> bool:
    def words(name: str | None) -> tuple[object, ...]:
        return meaning(name or ""), [round(days) for days in _days(name)]

    return words(given) == words(asked)


def _match(sheet: Sheet, asked: EffectQuestion, result: Result) -> Match | None:
    wanted, measured, days = meant(asked.outcome, sheet), meant(result.outcome, sheet), days_of(result, sheet)
    confirmed = any(_is_worded(one.outcome, asked.outcome) for one in result.confirmed_for)
    on_time = days is None or not (times := _days(asked.outcome)) or any(same_time(days, one) for one in times)
    if not (confirmed or (wanted.terms and on_time and is_kind_of(measured.terms, wanted.terms))):
        return None

    def is_asked(one: Result) -> bool:
        return _compares(asked, one.intervention, one.comparator, sheet) or any(
            _is_worded(own.intervention, asked.intervention) and _is_worded(own.comparator, asked.comparator)
            for own in one.confirmed_for
        )

    if not is_asked(result) and not (asked.comparator and is_asked(result := swapped(result))):
        return None
    result = result if measured.sign == wanted.sign else of_the_opposite(result)
    terms = wanted.terms if confirmed else measured.terms
    return Match(result, terms != wanted.terms, terms, frozenset(plain_terms(result.intervention)), days, confirmed)


def matches(sheet: Sheet, asked: EffectQuestion) -> list[Match]:
    """Return the results for the claim's arms and its outcome, or a kind of it. Excluded ones are among them.

    A claim that names no time is about the latest, so correcting an earlier figure does not make that its answer.
    """
    found = [match for result in sheet.results if (match := _match(sheet, asked, result))]
    usable = [one for one in found if not (one.result.doubt or one.result.excluded or one.result.finding == "subgroup")]

    def is_earlier(match: Match) -> bool:
        same = (one.days for one in usable if (one.outcome, one.arm) == (match.outcome, match.arm))
        return match.days is not None and any(d and d > match.days and not same_time(d, match.days) for d in same)

    return [one for one in found if one.confirmed or not one.result.entry or not is_earlier(one)]


def restates(result: Result, excluded: Result) -> bool:
    """Say whether a result is an excluded one in other words, and not one of another time or of a stronger kind."""
    own = _days(result.time_point)
    at_another_time = own and any(not any(same_time(a, b) for b in own) for a in _days(excluded.time_point))
    weak = excluded.finding in ("subgroup", "uncontrolled", "association")
    return not at_another_time and not (weak and STRENGTH[result.finding] > STRENGTH[excluded.finding])


def best_of(found: Iterable[Match], asked: EffectQuestion) -> list[Match]:
    """Return one whole-trial result for each outcome and arm, and one subgroup's result for each.

    A person's result comes first, then one at the claim's time point, then the strongest kind of finding.
    Narrower outcomes are left out if the outcome itself is reported, unless they are known to differ.
    """
    found, has_time = list(found), bool(_days(asked.outcome))
    excluded = [match for match in found if match.result.excluded]

    def stands(match: Match) -> bool:
        same = (one.result for one in excluded if (one.outcome, one.arm) == (match.outcome, match.arm))
        return not match.result.excluded and bool(
            match.result.corrected_by or not any(restates(match.result, one) for one in same)
        )

    def worth(match: Match) -> tuple[float, ...]:
        result = match.result
        on_time = has_time and match.days is not None
        return (
            match.confirmed,
            bool(result.corrected_by),
            on_time,
            STRENGTH[result.finding],
            bool(result.direction),
            result.confidence,
        )

    ranked = sorted(filter(stands, found), key=worth)
    best = list({(one.outcome, one.arm, one.result.finding == "subgroup"): one for one in ranked}.values())[::-1]
    itself = [one.result for one in best if not one.narrower and one.result.finding != "subgroup"]
    strongest = max((STRENGTH[result.finding] for result in itself), default=-2)
    wanted = meaning(asked.outcome).terms

    def adds(match: Match) -> bool:
        differs = has_rival(match.outcome - wanted) and not any(result.corrected_by for result in itself)
        return (
            differs or bool(match.result.corrected_by) or (strongest < 2 and STRENGTH[match.result.finding] > strongest)
        )

    return [one for one in best if not one.narrower or adds(one)]
