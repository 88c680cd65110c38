"""Putting a claim of an effect to one trial report's sheet."""

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.text.spellings import plain_terms
from edgeproof.core.trials.matching.answers import Found, answers, is_ruled_on
from edgeproof.core.trials.reader import reading_of


def question_for(evidence: Evidence, document: Document) -> EffectQuestion:
    """Return the claim's names, under the project's synonyms that this document uses."""
    claim = evidence.as_named_in(document)
    comparator = claim.active_comparator and entity_name(claim.active_comparator)
    return EffectQuestion(entity_name(claim.subject), entity_name(claim.object), comparator)


def answers_in(evidence: Evidence, document: Document, strict: bool) -> tuple[Found, ...]:
    """Return a report's results for the claim, or else its proposals.

    `strict` is for documents found by searching, in which a statement must have the claim's every word.
    """
    return answers(reading_of(document), question_for(evidence, document), strict, bool(document.facts.crossover))


def has_a_result(evidence: Evidence, document: Document) -> bool:
    """Return whether the paper's stored sheet answers the claim or proposes an answer, or a person has ruled on one."""
    if not (sheet := document.reading):
        return False
    if sheet.registered:  # With no result, it may still be missing evidence, or show two papers to be one study.
        return True
    return is_ruled_on(sheet, question_for(evidence, document)) or bool(answers_in(evidence, document, True))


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
