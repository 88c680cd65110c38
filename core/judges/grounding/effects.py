"""What a source's own sentence does with a claim of an effect, beside what the trial reader found in it."""

from collections.abc import Mapping
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.verdict import SENTENCE_JUDGE, Attestation, Says
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.judging import from_text, own_texts
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.grounding.questions import asked_of
from edgeproof.core.judges.grounding.reading import SURE
from edgeproof.core.judges.grounding.texts import read_texts
from edgeproof.core.text.sentences import LONGEST_SENTENCE, spans


def _is_one_sentence(document: Document) -> bool:
    return len(document.text) <= LONGEST_SENTENCE and len(list(spans(document.text))) == 1


def _of_result(one: Attestation) -> Says:
    return "states" if one.stance == "supports" else "negation" if one.direction == "has_no_effect_on" else "opposite"


def with_results_named(
    evidence: Evidence,
    quoted: Mapping[Document, OwnAttestation],
    found: list[Attestation],
    schema: Schema,
    model: GroundingModel,
) -> list[Attestation]:
    """Add to the trial reader's attestations what each source's own sentence says.

    A document of several sentences is a report, however short. The grounding model decides only where no result was
    read, and only for one of SemRep's relations.
    """
    texts = [one for one in own_texts(evidence, quoted) if one in quoted or _is_one_sentence(one)]
    asked = asked_of(evidence, schema)
    is_plain = not evidence.claim.active_comparator and schema.effect_of(evidence.claim) != "has_no_effect_on"
    for document in texts:
        own = [one for one in found if one.passage and one.passage.document_key == document.key]
        others, counted = [one for one in found if one not in own], [one for one in own if one.counts]
        readings = read_texts(asked, [document], [], model) if is_plain else []
        reading = next((one for one in readings if one.says != "not_named"), None)
        described = any(one.facts.has_numbers for one in own) or document.declared_facts.describes_a_study
        doubt = sum(reading.probabilities[one] for one in ("hedge", "aim", "planned")) if reading else 0
        unsaid = doubt > SURE and not described
        if counted and not unsaid:
            own = [replace(one, says=_of_result(one)) if one.counts else one for one in own]
        elif any(one.finding == "subgroup" for one in own):
            continue
        elif reading and (unsaid or asked.mined):
            own = [reading.attestation(SENTENCE_JUDGE, True)]
        elif reading:
            untold = replace(reading.attestation(SENTENCE_JUDGE, True), stance="neutral", probability=0.5)
            own = [replace(one, says=reading.says) for one in own] or [untold]
        found = others + own
    return found


def as_a_fact(
    evidence: Evidence,
    quoted: Mapping[Document, OwnAttestation],
    found: list[Attestation],
    schema: Schema,
    model: GroundingModel,
) -> tuple[list[Attestation], float] | None:
    """Return what a claim's own chunks say of it as a plain fact, and its probability. None if it is a trial's matter.

    "Drought increases prices" in a news item is no trial with missing results. The claim stays with the trial reader
    if any study or other document has a result for it, or if its own texts take no side.
    """
    own = [one for one in own_texts(evidence, quoted) if one.key in evidence.chunks or not one.facts.describes_a_study]
    plain = {one.key for one in own if not one.declared_facts.describes_a_study}
    trials = {one.key for one in own if one.facts.describes_a_study or one.key not in evidence.chunks}

    def is_result(one: Attestation) -> bool:
        key = one.passage.document_key if one.passage else None
        return (one.counts or one.finding == "subgroup") and (
            key not in plain or key in trials or one.facts.has_numbers
        )

    if not plain or evidence.claim.active_comparator or any(map(is_result, found)):
        return None
    texts = replace(evidence, documents=tuple(one for one in evidence.documents if one.key in plain))
    said, probability = from_text(texts, {d: row for d, row in quoted.items() if d.key in plain}, schema, model)
    return (said, probability) if any(one.counts for one in said) else None
