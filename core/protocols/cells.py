"""What one paper gives for one of a protocol's outcomes. It puts the protocol's wordings to the one matcher."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, product

from edgeproof.core.domain.claim import Claim, names_a_control
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import EffectQuestion, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import NUMBERS, MissingTrial, StudyFacts
from edgeproof.core.formats.registry.files import no_results
from edgeproof.core.judges.trials.attestations import attested
from edgeproof.core.protocols.protocol import Named, Outcome, Protocol
from edgeproof.core.protocols.records import Candidate, Cell, CellDecision
from edgeproof.core.synthesis.selection.independence import one_for_each_study
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.matching.acceptance import as_asked, ranked
from edgeproof.core.trials.matching.answers import Found, answers
from edgeproof.core.trials.matching.arms import pairs
from edgeproof.core.trials.matching.by_name import days_of, swapped
from edgeproof.core.trials.models import shipped_trees
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.registry.questions import missing_from
from edgeproof.core.trials.results import MisreadError, result_of
from edgeproof.core.trials.times import times_in

MOST_CANDIDATES = 3
RUNNER_UP = "Other figures fit the question better."
MORE_DOSES = "Several arms had the intervention, and it is not clear that all belong together."
Comparison = tuple[str, str | None]
"""The names of an intervention and a comparator. A comparator of None is the trial's control."""


def comparators(protocol: Protocol) -> list[str | None]:
    """Return the names of a protocol's comparators, with None for any word for a control."""
    names = (name for one in protocol.comparator for name in one.names)
    return list(dict.fromkeys(Claim("", "", "", comparator=name).active_comparator for name in names))


def comparison_in(protocol: Protocol, sheet: Sheet, given: Sequence[str]) -> tuple[Comparison, float]:
    """Return the names that best fit two of a sheet's arms, and the probability that those arms are the ones meant.

    `given` are the names of the intervention that the paper uses.
    """
    probabilities = {
        names: max(pairs(sheet, *names, shipped_trees).values(), default=0.0)
        for names in product(given, comparators(protocol))
    }
    return max(probabilities.items(), key=lambda item: item[1])


def _offered(document: Document, asked: EffectQuestion) -> list[Found]:
    """Return the matcher's answers to a question, and then its runners-up."""
    sheet, crossover = reading_of(document), bool(document.facts.crossover)
    found = list(answers(sheet, asked, False, crossover))
    if not found or any(one.result.state != "proposed" for one in found):
        listed = {(one.entry, frozenset(one.arms or ())): one for one in sheet.results if one.entry}
        for other in ranked(sheet, asked, shipped_trees, None, crossover):
            known = listed.get((other.entry or "", frozenset(other.arms or ())))
            if not (known and known.corrected_by):
                other = replace(other, id=known.id if known else other.id, doubt=other.doubt or RUNNER_UP)
                found.append(Found(as_asked(other, asked)))
    return [one for one in found if one.result.finding != "subgroup"]


def _time_to_ask(outcome: Outcome, sheet: Sheet, found: Sequence[Found]) -> str | None:
    """Return the latest time in the outcome's window at which the paper measured what the matcher found."""
    entries = [sheet.entry_by_id[one.result.entry] for one in found if one.result.entry in sheet.entry_by_id]
    for measured in dict.fromkeys(meaning(one.outcome) for one in entries):
        times = [
            (one.days, one.time)
            for one in sheet.entries
            if one.days is not None and one.stage != "baseline" and meaning(one.outcome) == measured
            if outcome.window and outcome.window.holds(one.days)
        ]
        if times:
            days, printed = max(times, key=lambda time: time[0])
            return printed if printed and times_in(printed) else f"{days:g} days"
    return None


def _found(document: Document, outcome: Outcome, names: Comparison, name: str) -> list[Found]:
    """Return what the matcher finds under one name of an outcome, at the paper's own time within the window."""

    def at(time: str | None) -> list[Found]:
        return _offered(document, EffectQuestion(names[0], f"{name} at {time}" if time else name, names[1]))

    if outcome.window and outcome.window.first == outcome.window.last:
        return at(outcome.time)
    found = at(None)
    time = _time_to_ask(outcome, reading_of(document), found)
    return [*at(time), *(_doubted(one, RUNNER_UP) for one in found)] if time else found


def _doubted(found: Found, doubt: str) -> Found:
    return replace(found, result=replace(found.result, corrected_by=None, doubt=found.result.doubt or doubt))


def _days(result: Result, document: Document) -> tuple[float | None, str | None]:
    """Return when a result was measured. One with no time of its own is taken to be of the study's end."""
    if (days := days_of(result, reading_of(document))) is not None:
        return days, result.time_point
    return max((time.days for time in times_in(document.facts.duration or "")), default=None), document.facts.duration


def _checked(found: Found, outcome: Outcome, document: Document) -> Found:
    """Return a result as only proposed if it is of another time, another kind of the outcome, or no comparison."""
    result, (days, time) = found.result, _days(found.result, document)
    if outcome.window and days is None and result.registered:
        return _doubted(found, f"The record gives no time for it, and the protocol asks for {outcome.time}.")
    if outcome.window and days is not None and not outcome.window.holds(days):
        doubt = f"It was measured at {time or f'{days:g} days'}, and the protocol asks for {outcome.time}."
        return replace(found, result=replace(result, corrected_by=None, doubt=doubt, confidence=result.confidence / 2))
    if found.narrower and meaning(found.narrower) not in map(meaning, outcome.names):
        return _doubted(found, f"What was measured is {found.narrower}.")
    if document.facts.design == "rct" and result.finding in ("uncontrolled", "association"):
        return _doubted(found, "It does not compare the randomised groups.")
    return found


def candidate_of(document: Document, outcome: Outcome, found: Sequence[Found]) -> Candidate:
    """Return the candidate that some results make together. Within a window, all times count as one."""
    own = [replace(one, narrower=None) for one in found]
    attestations = [
        replace(one, facts=replace(one.facts, duration=outcome.time or one.facts.duration))
        for one in attested(document, own, "affects")
    ]
    attestations = [
        replace(one, arm=found[at].result.intervention) if own[1:] else one for at, one in enumerate(attestations)
    ]
    whole = next(
        iter(one_for_each_study(replace(one, proposed=False, inconclusive=True) for one in attestations)), None
    )
    first, facts = found[0].result, (whole or attestations[0]).facts
    return Candidate(
        tuple(attestations),
        first.outcome,
        " and ".join(dict.fromkeys(one.result.intervention for one in found)),
        first.comparator,
        first.time_point,
        StudyFacts(**{name: getattr(facts, name) for name in NUMBERS}),
        first.direction if len({one.result.direction for one in found}) == 1 else None,
        1.0 if first.corrected_by else round(min(one.result.confidence for one in found), 3),
        next((one.result.doubt for one in found if one.result.state == "proposed"), None),
    )


def _doses(found: Iterable[Found]) -> list[list[Found]]:
    """Return results in groups: those of one row or sentence, against one control, each of another arm."""
    groups: dict[object, dict[object, Found]] = {}
    for one in sorted(found, key=lambda one: (one.result.state == "proposed", -one.result.confidence)):
        result = one.result
        place = result.entry or result.id, result.arms and result.arms[1], bool(result.numbers)
        groups.setdefault(place, {}).setdefault(result.arms, one)
    return [_alike(list(group.values())) for group in groups.values()]


def _alike(doses: Sequence[Found]) -> list[Found]:
    """Return a row's doses all proposed if any is, since pooling only the others would choose among the arms."""
    doubt = next((one.result.doubt for one in doses if one.result.state == "proposed"), None)
    doses = sorted(doses, key=lambda one: one.result.arms or ())
    return [_doubted(one, doubt) if doubt else one for one in doses]


def _other_doses(doses: Sequence[Result], document: Document, given: Collection[str]) -> Iterator[Result]:
    """Yield the results that a row has for more arms with an intervention, against the same control."""
    sheet, first = reading_of(document), doses[0]
    if not (first.arms and first.numbers and first.arms[0] in given) or first.state == "confirmed":
        return
    entry, control = sheet.entry_by_id.get(first.entry or ""), sheet.arm(first.arms[1])
    # Each of two controls may have doses of its own, as in a paper on two trials.
    if not entry or any(arm.control and arm != control and entry.of_arm(arm.id) for arm in sheet.arms):
        return
    taken = {arm for one in doses for arm in one.arms or ()}
    taken |= {arm for one in sheet.results if one.entry == entry.id and one.corrected_by for arm in one.arms or ()}
    for arm in (arm for arm in sheet.arms if arm.id in given and arm.id not in taken):
        with suppress(MisreadError):
            if result := result_of(sheet, entry, arm, control, bool(document.facts.crossover)):
                yield replace(result, confidence=first.confidence)


def _with_other_doses(doses: list[Found], document: Document, given: Collection[str], name: str) -> list[list[Found]]:
    """Return the doses that the matcher found. If their row has more, propose all of them, and then only these."""
    asked = EffectQuestion(doses[0].result.intervention, name, None)
    others = [Found(as_asked(one, asked)) for one in _other_doses([one.result for one in doses], document, given)]
    doubted = [_doubted(one, MORE_DOSES) for one in doses]
    return [_alike([*doubted, *others]), doubted] if others else [doses]


def _distinct(candidates: Iterable[Candidate]) -> Iterator[Candidate]:
    seen: set[object] = set()
    for one in candidates:
        # A paper says one thing in several sentences, and those must not crowd out its figures.
        marks = {one.id, one.numbers.only_numbers() if one.numbers.has_numbers else one.direction}
        if not marks & seen:
            yield one
        seen |= marks


def cell_of(
    outcome: Outcome, document: Document, comparisons: Sequence[Comparison], given: Collection[str] = ()
) -> Cell:
    """Return the cell as the matcher fills it.

    `comparisons` are those of the protocol's that the paper makes, and `given` the arms that had an intervention.
    """
    found = [
        _checked(one, outcome, document)
        for names, name in product(comparisons, outcome.names)
        for one in _found(document, outcome, names, name)
    ]
    rows = [_with_other_doses(group, document, given, outcome.name) for group in _doses(found)]
    offered = [candidate_of(document, outcome, group) for group in (*chain(*rows[:1]), *(row[0] for row in rows[1:]))]
    offered = [one for one in offered if one.numbers.has_numbers or one.direction] or offered
    # The matcher counts words only where it accepts no figures, and a person needs figures to choose from.
    offered.sort(key=lambda one: (bool(one.doubt), not _is_confirmed(one), not one.numbers.has_numbers))
    if not (candidates := list(_distinct(offered))[:MOST_CANDIDATES]):
        return Cell(note=no_results(document) or "Nothing like it was found in the paper.")
    first, *others = candidates
    if rival := next((one for one in others if not one.doubt and _opposes(first, one)), None):
        first = proposed(first, f"The paper's {rival.measured} goes the other way.")
    state = "proposed" if first.doubt else "confirmed" if _is_confirmed(first) else "accepted"
    return Cell(state, (first, *(proposed(one, RUNNER_UP) for one in others)), first.doubt)  # type: ignore[arg-type]


def missing_trial(outcome: Outcome, document: Document, comparisons: Sequence[Comparison]) -> MissingTrial | None:
    """Return a record's trial if it is finished, has no results, and was to measure the outcome."""
    asked = (EffectQuestion(given, name, against) for (given, against), name in product(comparisons, outcome.names))
    return next((trial for one in asked for trial in missing_from(document, reading_of(document), one)), None)


def _is_confirmed(candidate: Candidate) -> bool:
    return all(one.confirmed for one in candidate.attestations)


def _opposes(first: Candidate, second: Candidate) -> bool:
    return not _is_confirmed(first) and {first.direction, second.direction} == {"increases", "decreases"}


def proposed(candidate: Candidate, doubt: str) -> Candidate:
    """Return a candidate as one that is only offered."""
    doubt = candidate.doubt or doubt
    own = (
        replace(one, proposed=True, confirmed=False, stance="neutral", doubt=doubt) for one in candidate.attestations
    )
    return replace(candidate, attestations=tuple(own), doubt=doubt)


def answered(outcome: Outcome, document: Document, ids: Sequence[str], asked: EffectQuestion) -> Candidate | None:
    """Return the results that a person confirmed for a question, or None if any no longer stands."""
    by_id = {one.id: one for one in reading_of(document).results if one.corrected_by and not one.excluded}
    if not set(ids) <= by_id.keys():
        return None
    is_upright = {
        id_: asked in by_id[id_].confirmed_for or asked not in swapped(by_id[id_]).confirmed_for for id_ in ids
    }
    results = (by_id[id_] if is_upright[id_] else swapped(by_id[id_]) for id_ in ids)
    return candidate_of(document, outcome, [Found(as_asked(one, asked)) for one in results])


def with_decision(cell: Cell, outcome: Outcome, document: Document, decision: CellDecision) -> Cell:
    """Return a cell as a person decided it. The other candidates stay, so that the choice can be changed."""
    others = [proposed(one, RUNNER_UP) for one in cell.candidates]
    if not (decision.results and decision.asked):
        return Cell("missing", tuple(others), "The paper does not report it.", decision.who, decision.version)
    if not (chosen := answered(outcome, document, decision.results, decision.asked)):
        return replace(cell, version=decision.version)
    candidates = tuple(_distinct((chosen, *others)))[:MOST_CANDIDATES]
    return Cell("confirmed", candidates, None, decision.who, decision.version)


def is_of(decision: CellDecision, protocol: Protocol, comparisons: Iterable[Comparison]) -> bool:
    """Return whether an answer was given for the comparisons that a paper makes under the protocol as it is now."""
    if not (asked := decision.asked):
        return True

    def was_asked(name: str | None, things: Sequence[Named], old: str | None) -> bool:
        own = [one.name for one in things if name in one.names] if name else []
        return any(f" or {one} or " in f" or {old} or " for one in own) or (
            not name and names_a_control(old or "control")
        )

    return all(
        was_asked(given, protocol.intervention, asked.intervention)
        and was_asked(against, protocol.comparator, asked.comparator)
        for given, against in comparisons
    )


def for_other_arms(decided: Cell, asked: EffectQuestion) -> Cell:
    """Return a cell whose answer was to an earlier question as open again, with that answer as its first candidate."""
    doubt = f"{decided.decided_by} answered this for {asked.intervention} against {asked.comparator or 'a control'}."
    candidates = tuple(proposed(one, doubt) for one in decided.candidates)
    return Cell("proposed" if candidates else "missing", candidates, doubt, version=decided.version)
