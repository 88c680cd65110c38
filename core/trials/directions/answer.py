"""The direction that a sheet's statements give for one question, and the probability that it is right.

A fitted ranker picks the few statements that are most likely to state the result, and `weighing` reads them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from edgeproof.core.domain.result import Arm, EffectQuestion
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.inference.linear import Features, dot
from edgeproof.core.text.meaning import listed, rivals_of
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials import wording
from edgeproof.core.trials.directions.excerpts import Excerpt, SoughtTerms, clause_at, excerpts, mentions, query
from edgeproof.core.trials.directions.report import Report, report
from edgeproof.core.trials.directions.weighing import (
    Probabilities,
    Weighed,
    Weights,
    clearest,
    fitted,
    likeliest,
    probabilities_of,
    weigh,
)
from edgeproof.core.trials.times import same_time, times_in

_CHANGE = re.compile("reduct|declin|improv|loss|without|no$")
SENTENCES_READ = 4
SCORE_GAP = 3.0
"""A sentence that scores this much below the best has under 5% of its weight, and is not read."""
WHOLE_NAME = 0.95
"""A share of a name's weighted terms."""
SILENT = 0.5
"""The encoder's probability above which a sentence is taken not to answer the question."""


@dataclass(frozen=True)
class Answer:
    probabilities: Probabilities
    excerpt: Excerpt
    """The sentence that shows the most probable direction best."""
    subgroup: Excerpt | None
    features: Features
    """What may show that it is right."""


def eligible(found: list[Excerpt]) -> list[Excerpt]:
    """Return the paper's own results. If any compares the groups, drop changes from baseline and conclusions."""
    own = [c for c in found if c.finding != "subgroup"]
    best = max((excerpt.outcome for excerpt in own), default=0)
    if any(c.intervention > WHOLE_NAME and c.outcome >= best - 0.01 for c in own):
        # A plain statement that names neither this intervention nor an arm is about another one.
        own = [c for c in own if c.intervention or c.relevance["tested"] or names_arms(c)]
    if any(c.finding == "between_groups" and c.outcome >= best - 0.01 for c in own):
        return [
            c for c in own if c.finding == "between_groups" or (c.finding == "stated" and not c.relevance["discussion"])
        ]
    return own


def read_best(
    sheet: Sheet, asked: EffectQuestion, terms: SoughtTerms, found: list[Excerpt], weights: Weights
) -> list[Weighed]:
    """Read the excerpts that the ranker puts first."""
    scored = sorted(((dot(weights["relevance"], one.relevance), one) for one in found), key=lambda pair: -pair[0])
    best = [one for score, one in scored[:SENTENCES_READ] if score > scored[0][0] - SCORE_GAP]
    return weigh(sheet, [(asked, terms, one) for one in best])


def _held(name: Mapping[str, float], terms: Iterable[str]) -> float:
    return sum(weight for term, weight in name.items() if term in terms)


def _is_another_outcome(excerpt: Excerpt, asked: SoughtTerms) -> bool:
    """Say whether the word after the outcome makes it another, as "resistance" does "insulin"."""
    following = plain_terms(" ".join(re.findall(r"^\W(\w+)", excerpt.text[excerpt.outcome_span[1] :])))
    extended = (listed("other_things") - asked.outcome.keys()).intersection(following)
    return bool(extended) and not _CHANGE.match(following[0])


def _speaks_of(excerpt: Excerpt, asked: SoughtTerms, paper: Report) -> bool:
    """Say whether a sentence names the whole outcome, and is about this intervention's effect on it."""
    if excerpt.outcome < WHOLE_NAME or _is_another_outcome(excerpt, asked):
        return False
    if has_another_cause(excerpt, asked) or _is_withheld(excerpt, asked):
        return False
    compares = any(asked.comparator.values())
    if compares and _held(asked.comparator, paper.tested | set(plain_terms(excerpt.text))) < WHOLE_NAME:
        return False
    # A trial says what its intervention does against the control, not what the control does.
    is_control = _held(asked.intervention, plain_terms(paper.control or "")) > WHOLE_NAME
    if excerpt.intervention > WHOLE_NAME:
        return compares or not is_control
    # "The treatment group" is whatever the trial set out to test.
    unnamed = excerpt.intervention > 0 or names_arms(excerpt) or excerpt.finding == "uncontrolled"
    return unnamed and not is_control and _held(asked.intervention, paper.tested) > WHOLE_NAME


def names_arms(excerpt: Excerpt) -> bool:
    """Say whether it speaks of a group or a control, if not by name."""
    patterns = (wording.ARMS, wording.CONTROL)
    return any(p.search(excerpt.text) for p in patterns)


def has_another_cause(excerpt: Excerpt, asked: SoughtTerms) -> bool:
    """Say whether the intervention is not the cause, as in "B increases A" or "C raised B in people who took A"."""
    if excerpt.of_another_arm:
        return True
    before, after = excerpt.text[: excerpt.outcome_span[0]], excerpt.text[excerpt.outcome_span[1] :]
    named = [start for start, _, _ in mentions(after, asked.intervention)]
    if not named or mentions(before, asked.intervention):
        return False

    def moves(verb: re.Match[str] | None) -> bool:
        return bool(verb and (wording.UP.match(verb[1]) or wording.DOWN.match(verb[1])))

    reversal = re.match(r" (?:\w+ly )?(\w+(?:s|ed)) (?:the )?", after)
    if reversal and moves(reversal) and named[0] == reversal.end():
        return True
    setting = re.search(r"\b(?:in|among) \w+ (?:who \w+|taking|receiving|on) $", after[: named[0]])
    compared = wording.THAN.search(excerpt.text) or wording.ARMS.search(before)
    return bool(setting) and not compared and moves(re.search(r"\w (\w+(?:s|ed)) (?:the )?$", before))


def _is_withheld(excerpt: Excerpt, asked: SoughtTerms) -> bool:
    """Say whether the sentence names the intervention only as what an arm lacked, as in "a low-salt diet"."""
    lacking, text = listed("lacking") - asked.intervention.keys(), excerpt.text
    beside = [
        plain_terms(
            " ".join(
                re.findall(r"\b(?:low|no|non|anti)\W$", text[:start])
                + re.findall(r"^\W(?:free|\w+(?:tion|al|ors?|ers?))\b", text[end:])
            )
        )
        for start, end, _ in mentions(text, asked.intervention)
    ]
    return bool(beside) and all(lacking.intersection(words) for words in beside)


def _is_about_another_thing(excerpt: Excerpt, asked: SoughtTerms) -> bool:
    """Return whether a statement is of a rival outcome or another cause, whatever words it shares with the question."""
    said, wanted = frozenset(plain_terms(excerpt.text)), frozenset(asked.outcome)
    has_a_rival = any(rivals_of(frozenset([term])) & said for term in wanted - said)
    return (
        has_a_rival
        or has_another_cause(excerpt, asked)
        or _is_withheld(excerpt, asked)
        or _is_another_outcome(excerpt, asked)
    )


def _features(
    paper: Report, asked: EffectQuestion, terms: SoughtTerms, read: Sequence[Weighed], shown: Weighed
) -> Features:
    probabilities, weights, excerpt = probabilities_of(read, fitted()), fitted(), shown.excerpt
    direction, text = likeliest(probabilities), shown.excerpt.text
    alone = [probabilities_of([one], weights)[direction] for one in read]
    wanted, said = ([time.days for time in times_in(words)] for words in (asked.outcome, excerpt.statement.text))
    known = [term for term in (*terms.intervention, *terms.comparator, *terms.outcome) if paper.knows(term)]
    by_encoder = {"increases": shown.up, "decreases": shown.down, "has_no_effect_on": shown.same}
    return {
        **excerpt.relevance,
        **{f"cue {name}": value for name, value in shown.cues.effect.items()},
        **{
            f"cue {name}": value * (1 if direction == "increases" else -1)
            for name, value in shown.cues.direction.items()
        },
        "probability": probabilities[direction],
        "probability alone": probabilities_of([shown], weights)[direction],
        "least probability": min(alone),
        "encoder": by_encoder[direction],
        "silent": shown.silent,
        "no effect": direction == "has_no_effect_on",
        "statements": len(read),
        "speaks of it": _speaks_of(excerpt, terms, paper),
        "another thing": _is_about_another_thing(excerpt, terms),
        "outcome known": _held(terms.outcome, known),
        "outcome terms": len(terms.outcome),
        "intervention known": _held(terms.intervention, known),
        "intervention tested": _held(terms.intervention, paper.tested),
        "comparator known": _held(terms.comparator, known) if asked.comparator else -1,
        "times met": any(same_time(a, b) for a in wanted for b in said) if wanted and said else -1 - bool(wanted),
        "times said": len(said),
        "clause": len(text[slice(*clause_at(text, excerpt.outcome_span))]) / len(text),
        "all statements": len(paper.prose),
        "trial arms": len(paper.sheet.arms),
    }


def answer(sheet: Sheet, asked: EffectQuestion, pair: tuple[Arm, Arm] | None, strict: bool) -> Answer | None:
    """Return what the statements say of a question, or None if none names its outcome.

    `strict` is for documents found by searching, in which a statement must have the question's every word.
    """
    paper, weights = report(sheet), fitted()
    terms = query(paper, asked, pair)
    found = [one for one in excerpts(paper, terms) if not strict or _speaks_of(one, terms, paper)]
    if not (read := read_best(sheet, asked, terms, eligible(found), weights)):
        return None
    probabilities = probabilities_of(read, weights)
    shown = clearest(read, likeliest(probabilities), weights)
    subgroup = next((one for one in found if one.finding == "subgroup" and one.outcome > WHOLE_NAME), None)
    return Answer(probabilities, shown.excerpt, subgroup, _features(paper, asked, terms, read, shown))
