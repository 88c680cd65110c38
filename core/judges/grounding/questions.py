"""A claim as the grounding judge asks it: its edge, and what follows from its predicate."""

import re
from dataclasses import dataclass

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import is_iri
from edgeproof.core.domain.schema import Schema, builtin
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.edges import Edge, End, edge_of
from edgeproof.core.judges.grounding.knowledge.predicates import is_past, is_symmetric, single_end
from edgeproof.core.judges.grounding.knowledge.relations import EdgeRelation, relation_of
from edgeproof.core.text.edge_properties import property_kind


@dataclass(frozen=True)
class Asked:
    claim: Claim
    edge: Edge
    symmetric: bool
    timeless: bool
    """It stays true when what it says has ended."""
    single: End | None
    """The end of which there is only one, given the other."""
    properties: tuple[tuple[str, str], ...]
    """The edge's own dates and amounts that its wording does not already hold."""
    mined: EdgeRelation | None
    """The relation of SemRep's that it is, if any."""
    normalised: frozenset[str]
    """The passages in which a text miner found both ends, though it may give them under a vocabulary's names."""


def _mined(claim: Claim, schema: Schema) -> EdgeRelation | None:
    """Return the relation that a claim states, unless it says more or the user's phrase means something else."""
    if claim.sentence or claim.active_comparator or not (relation := relation_of(claim.predicate)):
        return None
    own = schema.predicate(claim.predicate)
    if not own.phrase or own.phrase == builtin().predicate(claim.predicate).phrase:
        return relation
    words = own.phrase.lower().split()
    is_plain = words[0] == "{subject}" and "by" not in words and not own.qualifiers
    return relation if is_plain and any(map(relation.words.match, words)) else None


def _is_mined(row: OwnAttestation) -> bool:
    """Return whether a row names its text miner, or has the UMLS identifiers that SemMedDB's rows have."""
    return bool(row.reader or re.search(r"\bC\d{7}$", row.claim.subject_id or ""))


def is_rdf(claim: Claim) -> bool:
    """Return whether a claim is from a graph such as DBpedia or YAGO, whose names are those of web pages."""
    return is_iri(claim.predicate) or any(re.fullmatch(r"[A-Z]\S*_\S+", end) for end in (claim.subject, claim.object))


def asked_of(evidence: Evidence, schema: Schema) -> Asked:
    """Return what to ask of a claim's texts. Where the schema is silent on the predicate, its words decide."""
    claim, predicate = evidence.claim, schema.predicate(evidence.claim.predicate)
    edge, mined = edge_of(claim, schema, evidence.synonyms), _mined(claim, schema)
    own = [(name, value) for name, value in claim.qualifiers if property_kind(name, value)]
    is_dated = any(property_kind(*one) == "end" for one in own)
    single: End | None = "object" if predicate.single_valued else None
    return Asked(
        claim,
        edge,
        symmetric=mined.symmetric if mined else not claim.sentence and is_symmetric(edge.words),
        timeless=is_dated or is_past(edge.words) or is_rdf(claim),
        single=single_end(edge.wording) if predicate.single_valued is None else single,
        properties=tuple(one for one in own if claim.sentence or one[0] not in predicate.qualifiers),
        mined=mined,
        normalised=frozenset(one.passage for one in evidence.statements if one.passage and mined and _is_mined(one)),
    )
