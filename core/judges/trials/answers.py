"""Putting a claim of an effect to one trial report's sheet."""

from functools import lru_cache

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.text.meaning import names_to_search
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.directions.report import report
from edgeproof.core.trials.matching.answers import Found, answers, is_ruled_on
from edgeproof.core.trials.matching.arms import pairs
from edgeproof.core.trials.matching.by_name import gives, meant
from edgeproof.core.trials.matching.words import LIKELY_PAIR
from edgeproof.core.trials.models import shipped_trees
from edgeproof.core.trials.reader import reading_of


def question_for(evidence: Evidence, document: Document) -> EffectQuestion:
    """Return the claim's names, under the project's synonyms that this document uses."""
    claim = evidence.as_named_in(document)
    comparator = claim.active_comparator and entity_name(claim.active_comparator)
    return EffectQuestion(entity_name(claim.subject), entity_name(claim.object), comparator)


@lru_cache(maxsize=4096)
def may_have_tested(sheet: Sheet, intervention: str, comparator: str | None) -> bool:
    """Return whether a paper's arms, results or findings name an intervention, or an arm is likely to be it.

    If not, nothing in the paper could be accepted for it, and what would be proposed is about something else.
    """
    if sheet.registered:
        return True
    if any(all(map(report(sheet).knows, plain_terms(name))) for name in names_to_search(intervention)):
        return True
    listed = {name for one in sheet.results for name in (one.intervention, one.comparator)}
    listed |= {name for one in sheet.results for q in one.confirmed_for for name in (q.intervention, q.comparator)}
    given = {arm.names for arm in sheet.arms} | {(name,) for name in listed if name}
    wanted = meant(intervention, sheet).terms
    if any(gives(wanted, frozenset().union(*(meant(name, sheet).terms for name in own)), "") for own in given):
        return True
    return max(pairs(sheet, intervention, comparator, shipped_trees).values(), default=0) > LIKELY_PAIR


def is_asked(evidence: Evidence, document: Document, asked: EffectQuestion) -> bool:
    """Return whether a report is asked the claim's question: a row names it, or it may have tested the subject."""
    return evidence.named or may_have_tested(reading_of(document), asked.intervention, asked.comparator)


def answers_in(evidence: Evidence, document: Document, strict: bool) -> tuple[Found, ...]:
    """Return a report's results for the claim, or else its proposals. Those that the evidence has are not sought again.

    `strict` is for documents found by searching, in which a statement must have the claim's every word.
    """
    if document.reading and (known := evidence.answers.get(document.key)) is not None:
        return known
    asked = question_for(evidence, document)
    if strict and not is_asked(evidence, document, asked):
        return ()
    return answers(reading_of(document), asked, strict, bool(document.facts.crossover))


def has_a_result(evidence: Evidence, document: Document) -> bool:
    """Return whether the paper's stored sheet answers the claim or proposes an answer, or a person has ruled on one."""
    if not (sheet := document.reading):
        return False
    if sheet.registered:  # With no result, it may still be missing evidence, or show two papers to be one study.
        return True
    return bool(answers_in(evidence, document, True)) or is_ruled_on(sheet, question_for(evidence, document))


def is_set_aside(evidence: Evidence, document: Document | None) -> bool:
    """Return whether sentences that a model cut from this report must not be read for the claim.

    That is so if the claim's subject is the trial's control, or if a person has ruled on the claim's result.
    """
    if not document:
        return False
    asked, sheet = question_for(evidence, document), reading_of(document)
    is_control = any(
        arm.control and set(plain_terms(asked.intervention)) <= set(plain_terms(arm.name)) for arm in sheet.arms
    )
    return is_control or is_ruled_on(sheet, asked)
