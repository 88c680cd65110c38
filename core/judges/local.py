"""The local judge: no network, no chat model. It reads the claim without its negation."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Effect, Schema
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.domain.study import unknown_measure
from edgeproof.core.domain.verdict import NUMBERS, Attestation, Judgement, Question, Usage
from edgeproof.core.judges.checks import CHECKS, violation
from edgeproof.core.judges.conclusion import Findings, synthesis_so_far
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.effects import as_a_fact, with_results_named
from edgeproof.core.judges.grounding.judging import from_opinions, from_text
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.statements import as_stated, asserted, row_documents, row_passage
from edgeproof.core.judges.trials.answers import is_set_aside
from edgeproof.core.judges.trials.attestations import from_report
from edgeproof.core.judges.trials.missing import unreported, why_nothing
from edgeproof.core.synthesis.label import STANCES, deciding, label_of
from edgeproof.core.synthesis.synthesis import synthesise


def judge_locally(evidence: Evidence, schema: Schema, model: GroundingModel) -> Findings:
    """Check the claim against the schema, then read its rows' numbers, its rows' passages and its documents."""
    if evidence.question:
        return _weighed(evidence, schema, evidence.question, list(evidence.results), 0.5)
    started = time.perf_counter()
    predicate, question = schema.predicate(evidence.claim.predicate), _question(evidence, schema)
    if reason := violation(evidence.claim, predicate):
        refusal = Judgement(CHECKS, "refutes", reason, 0.02)
        return Findings(tuple(asserted(evidence, schema)), (refusal,), replace(question, asked=None))
    quoted, probability = row_documents(evidence), 0.5
    if question.asked:
        found = list(_from_numbers(evidence, schema, question))
        numbered = {one.facts for one in found}
        quoted = {d: s for d, s in quoted.items() if s.facts not in numbered and not s.facts.impossibility}
        reported = _from_reports(evidence, question.asked, quoted)
        found += with_results_named(evidence, quoted, reported, schema, model)
        question = replace(question, missing=unreported(evidence))
        if facts := as_a_fact(evidence, quoted, found, schema, model):
            (found, probability), question = facts, replace(question, asked=None)
    elif predicate.of_document:
        found, probability = from_opinions(evidence, quoted, schema, model)
    else:
        found, probability = from_text(evidence, quoted, schema, model)
    findings = _weighed(evidence, schema, question, as_stated(found, quoted), probability)
    if not any(one.counts for one in found):
        findings = replace(findings, nothing=why_nothing(evidence, schema))
    usage = Usage(seconds=time.perf_counter() - started)
    return replace(findings, judgements=tuple(replace(one, usage=usage) for one in findings.judgements))


def judge_numbers(evidence: Evidence, schema: Schema) -> Findings:
    """Read only the numbers that the claim's rows report, for which no model is needed."""
    question = _question(evidence, schema)
    return _weighed(
        evidence, schema, question, list(_from_numbers(evidence, schema, question)) if question.asked else [], 0.5
    )


def _question(evidence: Evidence, schema: Schema) -> Question:
    return evidence.question or Question(
        entity_name(evidence.claim.object), schema.effect_of(evidence.claim), False, evidence.trivial
    )


def _weighed(
    evidence: Evidence, schema: Schema, question: Question, found: list[Attestation], probability: float
) -> Findings:
    """Add the studies that rows only describe, and one judgement on it all."""
    heard = {one.study for one in found if one.counts}
    # A text miner's word counts for nothing once its sentence is seen not to state the claim.
    misread = {one.study for one in found if one.says not in (None, "states", "not_named")}
    heard |= misread - {row.study for row in evidence.statements if row.declared_facts.describes_a_study}
    stated = [one for one in asserted(evidence, schema) if one.study not in heard or one.facts.impossibility]
    findings = Findings((*found, *stated), (), question)
    if not found:
        return findings
    stances = {one.stance for one in deciding(found)}
    stance = stances.pop() if len(stances) == 1 else "neutral"
    if findings.question.asked:
        label, probability = label_of(synthesis := synthesis_so_far(evidence, findings))
        stance = STANCES.get(label, "neutral")
        if synthesis.conclusion == "no_result":
            probability = max((one.probability for one in found if one.finding != "subgroup"), default=0.5)
    judge = next((one.judge for one in found if one.judge and one.judge != NUMBERS), NUMBERS)
    reason = f"Weighed {len(found)} passages and results." if len(found) > 1 else "Weighed one passage or result."
    return replace(findings, judgements=(Judgement(judge, stance, reason, probability),))


def _from_numbers(evidence: Evidence, schema: Schema, question: Question) -> Iterator[Attestation]:
    """Yield the result of each row whose numbers give one. With only a p value, the row's predicate is its side."""
    for row in evidence.statements:
        if row.extracted or not (row.facts.has_numbers or (row.facts.p_value is not None and not row.passage)):
            continue
        said = schema.effect_of(row.claim)
        side = None
        if row.facts.p_value is not None and row.facts.describes_a_study and not unknown_measure(row.facts):
            no_effect = row.facts.p_value >= 0.05 and (row.claim.negated or said == "has_no_effect_on")
            side = "has_no_effect_on" if no_effect else None if row.claim.negated or said == "affects" else said
        passage = row_passage(row, 0, len(row.passage)) if row.passage else None
        result = Attestation(row.source, row.study, "supports", passage=passage, facts=row.facts, judge=NUMBERS)
        result = replace(result, finding="between_groups", control=row.claim.comparator, direction=side)
        alone = synthesise([result], question)
        if alone.studies and (sign := alone.studies[0].sign):
            label, probability = label_of(alone)
            stance = STANCES.get(label, "neutral")
            result = replace(result, stance=stance, inconclusive=stance == "neutral", probability=probability)
            yield replace(result, direction=side or sign.direction)


def _from_reports(evidence: Evidence, effect: Effect, quoted: Mapping[Document, OwnAttestation]) -> list[Attestation]:
    found = [
        one for document in evidence.documents for one in from_report(evidence, effect, document, not evidence.named)
    ]
    # The whole report outranks a sentence that a model cut from it.
    settled = {one.study for one in found if one.counts or one.finding == "subgroup"}
    for document, statement in quoted.items():
        if not (statement.extracted and (statement.study in settled or is_set_aside(evidence, statement.document))):
            found += from_report(evidence, effect, document, False)
    return found
