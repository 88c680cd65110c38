"""The directions that a paper states: each outcome that a sentence names, put as a question to its statements."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgeproof.core.domain.result import Arm, Dropped, EffectQuestion, Relation, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import Direction
from edgeproof.core.text.meaning import TIME_POINT, meaning
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials import wording
from edgeproof.core.trials.arms.mentions import arms_in
from edgeproof.core.trials.directions.answer import SILENT, eligible, has_another_cause, names_arms
from edgeproof.core.trials.directions.excerpts import Excerpt, SoughtTerms, clause_at, excerpt, query
from edgeproof.core.trials.directions.report import report
from edgeproof.core.trials.directions.weighing import Weighed, clearest, fitted, likeliest, probabilities_of, weigh
from edgeproof.core.trials.results import comparisons
from edgeproof.core.trials.sentences.phrases import arm_names, is_name, outcome_names
from edgeproof.core.trials.sentences.tagged import Tagged

LEAST_CONFIDENCE = 0.55
"""Below this the directions are too close to call, and the result is dropped."""
_EFFECTS = ("INCREASES", "DECREASES", "AFFECTS", "IMPROVES", "WORSENS", "PREVENTS")
_ASSOCIATIONS: dict[str, Direction] = {
    "positively_associated_with": "increases",
    "negatively_associated_with": "decreases",
}
Pair = tuple[Arm, Arm]


def _pairs(one: Tagged, sheet: Sheet) -> list[Pair]:
    """Return the comparisons that a sentence can be about. Of several, it must say which."""
    if len(listed := comparisons(sheet)) == 1:
        return listed
    named = list(dict.fromkeys(sheet.arms[mention.owner] for mention in arms_in(sheet.arms, one.text)))
    if len(named) == 2 and wording.THAN.search(one.text) and not any(arm.control for arm in named):
        return [(named[0], named[1])]
    no_arm_differs = wording.NO_DIFFERENCE.search(one.text.lower()) and wording.ARMS.search(one.text)
    return [pair for pair in listed if pair[0] in named] or (listed if no_arm_differs else [])


def _questions(one: Tagged, sheet: Sheet) -> Iterator[tuple[EffectQuestion, Pair | None]]:
    links = [link for link in one.tags.links if link.relation in _EFFECTS and link.factuality != "Unknown"]
    if len(sheet.arms) < 2:
        for link in links:
            for agent in filter(is_name, arm_names(link.agent.text, sheet)):
                yield from ((EffectQuestion(agent, name), None) for name in outcome_names(link.theme.text, sheet))
        return
    themes = [link.theme for link in links]
    themes = [m for m in themes if not any(m.start < o.end and o.start < m.end for o in one.tags.outcomes)]
    given, pairs = [meaning(" ".join(arm.names)).terms for arm in sheet.arms], _pairs(one, sheet)
    for mention in dict.fromkeys((*one.tags.outcomes, *themes)):
        denied = bool(wording.NEGATION.search(one.text[: mention.start].lower()))
        for outcome in outcome_names(mention.text, sheet, denied):
            # "Vitamin D" is an arm's name, but "serum vitamin D" is an outcome.
            if not any(set(plain_terms(outcome)) <= terms for terms in given):
                yield from ((EffectQuestion(a.name, outcome, b.name), (a, b)) for a, b in pairs)


def _time_point(found: Excerpt) -> str | None:
    times = TIME_POINT.findall(found.text[slice(*clause_at(found.text, found.outcome_span))])
    return re.sub(r"^(?:at|by|after|on|in) ", "", times[0]) if len(times) == 1 else None


def _result(asked: EffectQuestion, sentences: Sequence[Weighed]) -> Result:
    probabilities = probabilities_of(sentences, fitted())
    shown = clearest(sentences, direction := likeliest(probabilities), fitted()).excerpt
    return Result(
        asked.intervention,
        asked.comparator,
        asked.outcome,
        direction,
        shown.finding,
        shown.statement.start,
        shown.statement.end,
        confidence=round(probabilities[direction], 3),
        time_point=_time_point(shown),
    )


def _results_of_one_outcome(asked: EffectQuestion, sentences: list[Weighed]) -> Iterator[Result]:
    """Yield the whole trial's result, any other that a different time point gave, and each subgroup's."""
    kept = eligible([one.excerpt for one in sentences])
    if whole := [one for one in sentences if one.excerpt in kept]:
        yield (main := _result(asked, whole))
        others = (_result(asked, [one]) for one in whole if one.excerpt.finding == "between_groups")
        differing = (one for one in others if one.direction != main.direction and one.start != main.start)
        yield from {one.time_point: one for one in differing if one.time_point not in (None, main.time_point)}.values()
    yield from (_result(asked, [one]) for one in sentences if one.excerpt.finding == "subgroup")


def _is_of_the_arms(one: Tagged, terms: SoughtTerms, found: Excerpt) -> bool:
    """Say whether a sentence reports what the arms did, and not a correlation or another thing's effect."""
    if found.finding == "association" or has_another_cause(found, terms):
        return False
    if found.intervention or names_arms(found) or found.finding == "between_groups":
        return True
    opens_with_an_agent = any(link.agent.start == 0 for link in one.tags.links) or any(
        m.start == 0 for m in one.tags.arms
    )
    return not opens_with_an_agent or found.outcome_span[0] == 0


def _from_sentences(sheet: Sheet, sentences: Sequence[Tagged]) -> Iterator[Result]:
    paper, questions, arms = report(sheet), [], {}
    places = {statement.start: at for at, statement in enumerate(sheet.statements)}
    for one in (one for one in sentences if one.reports and one.sentence.start in places):
        for asked, pair in dict.fromkeys(_questions(one, sheet)):
            terms = query(paper, asked, pair)
            found = excerpt(paper, terms, places[one.sentence.start])
            if not pair or _is_of_the_arms(one, terms, found):
                questions.append((asked, terms, found))
                arms[asked] = pair and (pair[0].id, pair[1].id)
    groups: dict[object, list[tuple[EffectQuestion, Weighed]]] = defaultdict(list)
    for (asked, _, _), weighed in zip(questions, weigh(sheet, questions), strict=True):
        if weighed.silent < SILENT:
            groups[asked.intervention.lower(), asked.comparator, meaning(asked.outcome)].append((asked, weighed))
    for group in groups.values():
        results = _results_of_one_outcome(group[0][0], [weighed for _, weighed in group])
        yield from (replace(one, arms=arms[group[0][0]]) for one in results)


def _associations(sentences: Sequence[Tagged], relations: Sequence[Relation]) -> Iterator[Result]:
    own = {
        one.sentence.start for one in sentences if one.role == "results" and not wording.CITED.search(one.text.lower())
    }
    for one in relations:
        if one.predicate in _ASSOCIATIONS and one.start in own and not (one.hedged or one.negated):
            yield Result(
                one.subject,
                None,
                one.object,
                _ASSOCIATIONS[one.predicate],
                "association",
                one.start,
                one.end,
                one.confidence,
            )


def stated_results(sheet: Sheet, sentences: Sequence[Tagged]) -> Iterator[Result | Dropped]:
    """Yield the directions that the sentences state, and then their associations."""
    for result in _from_sentences(sheet, sentences):
        unclear = Dropped(f"{result.outcome}: the direction of the effect is not clear.", result.start, result.end)
        yield unclear if result.confidence < LEAST_CONFIDENCE else result
    yield from (one for one in _associations(sentences, sheet.relations) if one.confidence >= LEAST_CONFIDENCE)
