"""The grounding judge: from a claim's texts to attestations and one probability."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.verdict import PAGE_JUDGE, SENTENCE_JUDGE, Attestation, Stance
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.edges import edge_of
from edgeproof.core.judges.grounding.excerpts import whole_excerpt
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.grounding.pages import read_pages
from edgeproof.core.judges.grounding.questions import Asked, asked_of
from edgeproof.core.judges.grounding.reading import SURE
from edgeproof.core.judges.grounding.texts import read_texts, together
from edgeproof.core.judges.grounding.timeline import out_of_bounds

FEW, SHORT, SHORT_IN_ALL = 3, 700, 12_000
"""Documents are read sentence by sentence if they are few, or have few characters each or in all."""


def _are_texts(documents: Sequence[Document]) -> bool:
    sizes = [len(document.text) for document in documents]
    return len(sizes) <= FEW or max(sizes) <= SHORT or sum(sizes) <= SHORT_IN_ALL


def own_texts(evidence: Evidence, quoted: Mapping[Document, OwnAttestation]) -> list[Document]:
    """Return the texts that should state a claim: its rows' passages and documents, and its graph's chunks."""
    is_named = evidence.named and _are_texts(evidence.documents)
    documents = [one for one in evidence.documents if is_named or one.key in evidence.chunks]
    return [document for document, row in quoted.items() if not row.extracted] + documents


def from_text(
    evidence: Evidence, quoted: Mapping[Document, OwnAttestation], schema: Schema, model: GroundingModel
) -> tuple[list[Attestation], float]:
    """Return what a claim's texts say of a fact, and its probability."""
    asked, own = asked_of(evidence, schema), own_texts(evidence, quoted)
    given = [one for one in own if evidence.named or one.key not in evidence.chunks]
    found = [one for one in (*quoted, *evidence.documents) if one not in given]
    pages = [one for one in found if one not in own]
    pages = [] if _are_texts(pages) else pages
    readings = read_texts(asked, given, [one for one in found if one not in pages], model)
    stated = [one.attestation(SENTENCE_JUDGE, one.excerpt.document in own) for one in readings]
    probability = together(stated) if stated else 0.5
    if pages and (read := read_pages(asked, edge_of(evidence.as_named_in(*pages), schema), pages, model)):
        outside = [one.attestation(PAGE_JUDGE, False) for one in read.readings]
        # Other text that takes no side must not outweigh, or lift, what the sources' own sentences show.
        sided = [replace(one, probability=read.probability) for one in outside if one.counts]
        probability = together(stated + sided[:1]) if stated else read.probability
        stated += outside
    return _within_bounds(asked, stated, probability)


def _within_bounds(asked: Asked, found: list[Attestation], probability: float) -> tuple[list[Attestation], float]:
    """Let the graph's own word that an edge has ended, or has not begun, outrank the texts that state it."""
    if not (bound := out_of_bounds(asked)):
        return found, probability
    says, day = bound
    kept = [replace(one, stance="neutral", says=None) if one.stance == "supports" else one for one in found]
    stance: Stance = "refutes" if says == "former" else "neutral"
    source = f"the edge's own date, {day}"
    own = Attestation(source, source, stance, 1 - SURE, judge=SENTENCE_JUDGE, says=says)
    return [*kept, own], 1 - SURE


def from_opinions(
    evidence: Evidence, quoted: Mapping[Document, OwnAttestation], schema: Schema, model: GroundingModel
) -> tuple[list[Attestation], float]:
    """An article does not name itself, so what it praises is read as its writer's opinion."""
    claim, found = replace(evidence.claim, subject="The writer"), []
    opposite = schema.predicate(claim.predicate).opposite
    for document in quoted:
        excerpt = whole_excerpt(edge_of(claim, schema), document, "The writer says: ")
        probabilities = model.answer(excerpt).probabilities
        is_denied = probabilities["negation"] + probabilities["opposite"] > SURE
        if opposite and not is_denied:
            contrary = replace(excerpt, edge=edge_of(replace(claim, predicate=opposite), schema))
            is_denied = model.answer(contrary).probabilities["states"] > SURE
        stance: Stance = "supports" if probabilities["states"] > 0.5 else "refutes" if is_denied else "neutral"
        found.append(
            Attestation(document.id, document.study, stance, probabilities["states"], excerpt.passage, judge=PAGE_JUDGE)
        )
    return found, max((one.probability for one in found), default=0.5)
