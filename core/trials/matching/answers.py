"""What a sheet says of a question: a person's result if there is one, else its figures, else its words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from edgeproof.core.domain.result import EffectQuestion, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.text.meaning import has_rival, meaning
from edgeproof.core.trials.chat.merging import READERS_DIFFER, surer
from edgeproof.core.trials.directions.weighing import Probabilities
from edgeproof.core.trials.matching.acceptance import UNSURE, as_asked, ranked
from edgeproof.core.trials.matching.arms import Pair, pairs
from edgeproof.core.trials.matching.by_name import best_of, matches, swapped
from edgeproof.core.trials.matching.words import SURE_PAIR, said
from edgeproof.core.trials.models import Models, shipped_trees
from edgeproof.core.trials.registry.questions import as_named, from_record
from edgeproof.core.trials.results import UNLABELLED, difference

LIKELY_FIGURES, LIKELY_LABELS = 0.5, 0.3
"""The probabilities of their match and their labels from which figures are accepted with words that print them."""


@dataclass(frozen=True)
class Found:
    """A result, turned to speak of the question's intervention and outcome."""

    result: Result
    narrower: str | None = None
    """What was measured, if that is one kind of the question's outcome."""
    probabilities: Probabilities | None = None
    """Of each direction, if it was read from words."""


def is_ruled_on(sheet: Sheet, asked: EffectQuestion) -> bool:
    """Return whether a person has corrected, added or excluded a result that matches the question by name."""
    return any(one.corrected_by for one in sheet.results) and any(
        one.result.corrected_by for one in matches(sheet, asked)
    )


def _by_name(sheet: Sheet, asked: EffectQuestion) -> list[Found]:
    found = matches(sheet, asked)
    # Beside a person's result, the reader's count only for other arms or other kinds of the outcome.
    found = [one for one in found if one.result.corrected_by or not one.result.doubt]
    return [Found(one.result, one.result.outcome if one.narrower else None) for one in best_of(found, asked)]


def _as_listed(sheet: Sheet, result: Result) -> Result | None:
    """Return a result from figures as the sheet lists it, or None if a person excluded it or gave it other names."""
    arms = set(result.arms or ())
    listed = next((one for one in sheet.results if one.entry == result.entry and set(one.arms or ()) == arms), None)
    if not listed:
        return result
    if not listed.corrected_by:
        return replace(result, id=listed.id)
    turned = listed if listed.arms == result.arms else swapped(listed)
    entry, named = sheet.entry_by_id[result.entry or ""], meaning(turned.outcome).terms
    is_its_outcome = "outcome" not in listed.corrected or any(
        meaning(name).terms <= named for name in (entry.outcome, *entry.other_names)
    )
    if listed.excluded or not is_its_outcome or {"intervention", "comparator"}.intersection(listed.corrected):
        return None
    # A person vouched for its figures, and not for their being the answer to this question.
    return (
        replace(turned, corrected_by=None, doubt=result.doubt, confidence=result.confidence) if result.doubt else turned
    )


def _of_a_record(sheet: Sheet, asked: EffectQuestion, crossover: bool) -> list[Found]:
    """Return a record's results for a question. Beside a person's, only other arms of the same row count."""
    ruled = [one for one in _by_name(sheet, asked) if one.result.corrected_by] if is_ruled_on(sheet, asked) else []
    ids, rows = {one.result.id for one in ruled}, {one.result.entry for one in ruled}
    found = (one for own in from_record(sheet, asked, crossover) if (one := _as_listed(sheet, own)))
    kept = [one for one in found if one.id not in ids and (not ruled or (one.entry in rows and not one.doubt))]
    return [*ruled, *(Found(as_named(one, asked, sheet)) for one in kept)]


def _is_overruled(sheet: Sheet, result: Result) -> bool:
    """Return whether a person has ruled on these words, or on this outcome, so that using them would undo that."""
    wanted = meaning(result.outcome).terms
    for one in (one for one in sheet.results if one.corrected_by):
        measured, overlaps = meaning(one.outcome).terms, one.start < result.end and result.start < one.end
        if (overlaps and (wanted & measured or not one.excluded)) or (wanted == measured and not one.excluded):
            return True
    return False


def _clash(figures: Result, words: Result, are_likely: bool) -> bool:
    """Return whether the words say the opposite of the figures.

    Papers subtract in either order, so any words count against a change, or against a significant difference that may
    be one. Against other figures they must be likely, and compare the groups.
    """
    gap = difference(figures.facts) or 0
    if words.direction == "has_no_effect_on":
        return are_likely and figures.direction not in (None, words.direction)
    is_opposite = gap < 0 if words.direction == "increases" else gap > 0
    may_be_turned = bool(figures.facts.change) or figures.direction in ("increases", "decreases")
    return is_opposite and (may_be_turned or (are_likely and words.finding == "between_groups"))


def _as_stated(sheet: Sheet, figures: Result, words: Result) -> Result:
    """Accept likely figures that the accepted words print, in a paper with no tables that could hold better ones."""
    have_no_rival = all(one.table is None for one in sheet.entries)
    is_theirs = figures.start == words.start and have_no_rival and figures.direction == words.direction
    entry = sheet.entry_by_id[figures.entry or ""]
    is_likely = figures.confidence >= LIKELY_FIGURES and entry.confidence >= LIKELY_LABELS
    if is_theirs and is_likely and not words.doubt and figures.doubt in (UNSURE, UNLABELLED):
        return replace(figures, doubt=None, confidence=surer(figures.confidence))
    return figures


def _heard(sheet: Sheet, asked: EffectQuestion, probabilities: Mapping[Pair, float]) -> Result | None:
    """Return the result that a chat model gave under the question's names, as the sheet lists it."""
    if not sheet.second:
        return None
    ids, arms = {one.id for one in sheet.second.results}, {(first.id, second.id) for first, second in probabilities}
    own = (one for one in matches(sheet, asked) if one.result.id in ids and one.result.finding != "subgroup")
    found = (one.result for one in best_of(own, asked) if not one.narrower)
    return next((one for one in found if len(arms) != 1 or one.arms in (None, *arms)), None)


def _with_second_reader(words: Found | None, heard: Result | None) -> Found | None:
    """Return the answer in words once a chat model's is weighed: surer if they agree, and proposed if they differ."""
    if not heard or not heard.direction:
        return words
    if not words or words.result.doubt:
        return Found(heard)
    if heard.doubt or heard.direction != words.result.direction:
        return replace(words, result=replace(words.result, doubt=heard.doubt or READERS_DIFFER))
    return Found(replace(heard, confidence=max(heard.confidence, surer(words.result.confidence))))


def _of_one_pair(
    sheet: Sheet,
    asked: EffectQuestion,
    probabilities: Mapping[Pair, float],
    strict: bool,
    crossover: bool,
    models: Models,
) -> Iterator[Found]:
    best_few = ranked(sheet, asked, models, probabilities, crossover)
    listed = [_as_listed(sheet, one) for one in best_few]
    if listed and not listed[0] and not best_few[0].doubt:
        return  # A person ruled out the figures that answer it.
    figures = [as_asked(one, asked) for one in listed if one]
    stated = said(sheet, asked, probabilities, strict, models, next(iter(figures), None))
    words = Found(stated.result, probabilities=stated.probabilities) if stated else None
    words = _with_second_reader(words, _heard(sheet, asked, probabilities))
    words = None if words and _is_overruled(sheet, words.result) else words
    if figures and words:
        figures[0] = _as_stated(sheet, figures[0], words.result)
    best = figures[0] if figures and not figures[0].doubt else None
    are_likely = bool(words and (not words.result.doubt or (stated and stated.is_likely_alone)))
    if best and words and not best.corrected_by and _clash(best, words.result, are_likely):
        doubt = "The paper's words and its figures disagree."
        figures[0], best, words = (
            replace(best, doubt=doubt),
            None,
            replace(words, result=replace(words.result, doubt=doubt)),
        )
    if best and not best.direction and words and not words.result.doubt:
        figures[0] = best = replace(best, direction=words.result.direction)
    words = None if best and best.direction else words
    yield from (
        Found(one) for one in figures if (one is best or not best) and not (words and words.result.id == one.id)
    )
    if words:
        yield words
    if stated and stated.subgroup:
        yield Found(stated.subgroup)


def _kinds(sheet: Sheet, asked: EffectQuestion) -> list[str]:
    """Return the kinds of the outcome that the sheet keeps apart, as fasting and postprandial glucose, if it does."""
    wanted = meaning(asked.outcome).terms
    found: dict[frozenset[str], str] = {}
    for one in (one for one in sheet.results if one.finding != "association"):
        terms = meaning(one.outcome).terms
        if terms == wanted:
            return []
        if wanted < terms and has_rival(terms - wanted) and len(terms - wanted) < 3:
            found.setdefault(terms, one.outcome)
    return list(found.values())


@lru_cache(maxsize=1024)
def answers(
    sheet: Sheet, asked: EffectQuestion, strict: bool = False, crossover: bool = False, models: Models = shipped_trees
) -> tuple[Found, ...]:
    """Return a sheet's results for a question: one for each arm and kind of outcome, or else the best few proposals.

    `strict` is for documents found by searching, in which a statement must have the question's every word.
    """
    if sheet.registered:
        return tuple(_of_a_record(sheet, asked, crossover))
    if is_ruled_on(sheet, asked) or not (sheet.entries or sheet.statements):
        return tuple(_by_name(sheet, asked))
    probabilities = pairs(sheet, asked.intervention, asked.comparator, models)
    best = next(iter(probabilities), None)
    # Several doses of one treatment each have a result against the same control.
    doses = [
        pair for pair, probability in probabilities.items() if probability > SURE_PAIR and best and pair[1] == best[1]
    ]
    each = (
        [{pair: probabilities[pair]} for pair in doses] if len(doses) > 1 and not asked.comparator else [probabilities]
    )
    kinds: list[str | None] = [*_kinds(sheet, asked)]
    return tuple(
        replace(one, narrower=kind)
        for kind in kinds or [None]
        for own in each
        for one in _of_one_pair(sheet, replace(asked, outcome=kind or asked.outcome), own, strict, crossover, models)
    )
