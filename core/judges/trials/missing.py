"""What is missing for a claim: the trials that posted no results, and why the reports that were searched have none."""

from rapidfuzz import fuzz, process, utils

from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import entity_name, predicate_words
from edgeproof.core.domain.study import MissingTrial
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.trials.answers import is_asked, question_for
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.matching.by_name import matches
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.registry.questions import missing_from

NEAREST_NAMES = 3


def unreported(evidence: Evidence) -> tuple[MissingTrial, ...]:
    """Return the finished trials that bear on a claim, and whose records have no results."""
    records = (one for one in evidence.documents if one.registration and one.registration.is_unreported)
    found = (trial for one in records for trial in missing_from(one, reading_of(one), question_for(evidence, one)))
    return tuple(sorted(found, key=lambda trial: trial.number))


def _nearest(name: str, known: set[str]) -> str:
    found = process.extract(
        name, sorted(known), scorer=fuzz.WRatio, processor=utils.default_process, limit=NEAREST_NAMES
    )
    return ", ".join(f"“{other}”" for other, _, _ in found)


def why_nothing(evidence: Evidence, schema: Schema) -> str | None:
    """Say why the trial reports among a claim's documents gave no result for it, or return None."""
    claim = evidence.claim
    subject, object_, verb = entity_name(claim.subject), entity_name(claim.object), predicate_words(claim.predicate)
    studies = [document for document in evidence.documents if document.facts.describes_a_study]
    predicate = schema.predicate(claim.predicate)
    if claim.sentence:
        return None
    if not schema.effect_of(claim):
        if predicate.benefit is not None:
            return (
                f"It is not known whether more of “{object_}” is good or bad, so “{verb}” has no direction. "
                "Use increases or decreases."
            )
        if studies and not predicate.phrase:
            return (
                f"The verb “{verb}” is unknown, so no trial's result was read for it. Use increases, "
                "decreases, has_no_effect_on, prevents, improves or worsens, or give it an effect in a schema."
            )
        return None
    if missing := unreported(evidence):
        return f"Finished, with no results posted: {', '.join(one.number for one in missing[:NEAREST_NAMES])}."
    results = [result for document in evidence.documents for result in reading_of(document).results]
    questions = ((one, question_for(evidence, one)) for one in evidence.documents)
    asked = [(reading_of(one), question) for one, question in questions if is_asked(evidence, one, question)]
    if found := [one for sheet, question in asked for one in matches(sheet, question)]:
        return "Its result was excluded by a reviewer." if any(one.result.excluded for one in found) else None
    tested = [result for result in results if meaning(subject).terms & meaning(result.intervention).terms]
    if tested:
        return (
            f"No result for “{subject}” names “{object_}”. "
            f"The nearest outcomes are {_nearest(object_, {r.outcome for r in tested})}."
        )
    if results:
        return (
            f"No result is about “{subject}”. "
            f"The nearest interventions are {_nearest(subject, {r.intervention for r in results})}."
        )
    return None
