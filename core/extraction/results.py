"""A document's reading made into candidates, with no chat model."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from edgeproof.core.domain.claim import names_a_control
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Relation, Result
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.extraction.candidate import Candidate
from edgeproof.core.extraction.candidates import candidate
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.extraction.prompts import Triple
from edgeproof.core.text.abbreviations import spell_out
from edgeproof.core.text.meaning import meaning
from edgeproof.core.text.sentences import Sentence
from edgeproof.core.trials.arms.mentions import is_code
from edgeproof.core.trials.matching.by_name import STRENGTH, days_of, restates

TELLING = 0.25
"""The probability under which an arm's name is too doubtful to be a claim's subject."""


def _made(
    triple: Triple,
    found: Result | Relation,
    document: Document,
    schema: Schema,
    noise: NoiseFilter,
    given: Collection[str] = (),
) -> Candidate:
    noise = replace(noise, keep=noise.keep | NoiseFilter.of(keep=given).keep)
    sentence = Sentence(found.start, found.end, frozenset(), document.section_at(found.start))
    made = candidate(triple, document, (sentence,), schema, noise, located=True, given=given)
    for end, name in (("subject", made.claim.subject), ("object", made.claim.object)):
        if not made.rejected and noise.is_cut_short(name, end == "object"):
            return replace(made, rejected=f"the {end} is only part of a name")
    return made


def _is_head_to_head(result: Result, reading: Sheet, document: Document) -> bool:
    """Say whether the comparator is another treatment, and not what the trial calls its control."""
    if not result.comparator:
        return False
    arm = next((arm for arm in reading.arms if result.comparator in arm.names), None)
    if arm and (reading.registered or not arm.control or "control" in arm.corrected):
        return not arm.control
    end = max((section.end for section in document.sections if section.in_abstract), default=len(document.text))
    names = " ".join(name for arm in reading.arms for name in arm.names)
    return not names_a_control(f"{result.comparator} {names} {document.text[:end]}")


def _outcome(result: Result, reading: Sheet) -> str:
    """Return the name that a result's claim takes. It is empty for a record's row that would not answer that claim.

    A record has hundreds of adverse events by term. They answer claims, and make none.
    """
    entry = reading.entry_by_id.get(result.entry or "")
    if not (reading.registered and entry) or result.corrected_by:
        return result.outcome
    return "" if entry.harm == "term" else next(iter(entry.other_names), "")


def _from_result(result: Result, reading: Sheet, document: Document, schema: Schema, noise: NoiseFilter) -> Candidate:
    """Return a result's claim. A name that a person gave is kept as it is."""
    is_named = any(arm.name == result.intervention and "name" in arm.corrected for arm in reading.arms)
    given = [result.intervention] * (is_named or "intervention" in result.corrected)
    given += [result.outcome] * ("outcome" in result.corrected)
    triple = {"subject": result.intervention, "predicate": result.direction, "object": _outcome(result, reading)}
    made = _made(triple | {"comparator": result.comparator}, result, document, schema, noise, given)
    comparator = result.comparator if _is_head_to_head(result, reading, document) else None
    if not made.rejected and is_code(made.claim.subject) and not noise.keeps(made.claim.subject):
        made = replace(made, rejected="the subject is only the code of an arm")
    is_vague = result.intervention not in given and any(
        arm.name == result.intervention and arm.telling < TELLING for arm in reading.arms
    )
    if not made.rejected and is_vague and not noise.keeps(made.claim.subject):
        made = replace(made, rejected="the arm's name may not say what it received")
    return replace(made, claim=replace(made.claim, comparator=comparator), standing="own")


def _main_results(reading: Sheet) -> list[Result]:
    """Return one accepted or confirmed whole-trial result for each comparison and outcome.

    It is the latest, and a final value comes before a change.
    """

    def finding(result: Result) -> tuple[object, ...]:
        return result.intervention, result.comparator, meaning(spell_out(_outcome(result, reading), reading))

    def precedence(result: Result) -> tuple[float, ...]:
        is_typed = bool(result.corrected_by and not result.entry)
        entry, days = reading.entry_by_id.get(result.entry or ""), days_of(result, reading)
        is_final = not entry or entry.stage != "change"
        when = -1 if days is None else days
        return is_typed, STRENGTH[result.finding], when, bool(result.corrected_by), is_final, result.confidence

    excluded = [one for one in reading.results if one.excluded]
    best: dict[object, Result] = {}
    for one in (one for one in reading.results if _outcome(one, reading)):
        is_whole = one.direction and one.finding not in ("subgroup", "association")
        is_out = not one.corrected_by and any(finding(one) == finding(out) and restates(one, out) for out in excluded)
        if is_whole and one.state != "proposed" and not (one.excluded or is_out):
            best[finding(one)] = max(best.get(finding(one), one), one, key=precedence)
    return list(best.values())


def _from_relation(relation: Relation, document: Document, schema: Schema, noise: NoiseFilter) -> Candidate | None:
    predicate, negated = relation.predicate, relation.negated
    if negated and predicate == "affects":
        predicate, negated = "has_no_effect_on", False
    if not schema.own_name(predicate) and predicate.endswith("associated_with"):
        predicate = "associated_with"
    if not schema.own_name(predicate):
        return None
    triple = {"subject": relation.subject, "predicate": predicate, "object": relation.object, "negated": negated}
    triple |= {"subject_type": relation.subject_type, "object_type": relation.object_type} if schema.types else {}
    made = _made(triple, relation, document, schema, noise)
    return replace(made, standing="hedged") if relation.hedged and made.standing == "own" else made


def _ends(result: Result, reading: Sheet) -> Iterator[tuple[str, str]]:
    """Yield a result's intervention and outcome. If a person renamed either, yield the paper's names for them too."""
    given, measured = [result.intervention], [result.outcome]
    arm = next((arm for arm in reading.arms if result.arms and arm.id == result.arms[0]), None)
    if arm and ("intervention" in result.corrected or "name" in arm.corrected):
        given += arm.names
    if "outcome" in result.corrected and (entry := reading.entry_by_id.get(result.entry or "")):
        measured.append(entry.outcome)
    return product(given, measured)


def candidates_of(document: Document, reading: Sheet, schema: Schema, noise: NoiseFilter) -> Iterator[Candidate]:
    """Yield a candidate for each comparison and outcome, and for each relation that no result already states.

    A proposed result, a subgroup's, an excluded one and one with no direction state no claim.
    """
    for result in _main_results(reading):
        yield _from_result(result, reading, document, schema, noise)
    if not reading.relations:
        return
    controls = [meaning(name).terms for arm in reading.arms if arm.control for name in arm.names]
    results = [one for one in reading.results if one.finding != "association" or one.excluded]
    stated = [
        (meaning(given).terms, meaning(measured).terms) for one in results for given, measured in _ends(one, reading)
    ]
    renamed = [one for one in results if not one.entry and {"intervention", "outcome"} & set(one.corrected)]
    for relation in reading.relations:
        subject, object_ = meaning(relation.subject).terms, meaning(relation.object).terms
        is_effect = not relation.predicate.endswith(("associated_with", "contains"))
        repeats = any(subject & given and (object_ <= measured or measured <= object_) for given, measured in stated)
        repeats |= any(one.start < relation.end and relation.start < one.end for one in renamed)
        if is_effect and (repeats or subject in controls):
            continue
        if made := _from_relation(relation, document, schema, noise):
            yield made
