"""What rows say for themselves: their passages, and the studies that they describe."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document, Passage
from edgeproof.core.domain.identity import source_name
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.study import registered_as
from edgeproof.core.domain.verdict import Attestation, Stance
from edgeproof.core.judges.evidence import Evidence, OwnAttestation


def asserted(evidence: Evidence, schema: Schema) -> Iterator[Attestation]:
    """Yield the studies that rows describe, and what text miners read. They count for the score, and for no verdict."""
    relation = schema.relation(evidence.claim.predicate, evidence.claim.object)
    for statement in evidence.statements:
        if statement.extracted or not (statement.declared_facts.describes_a_study or statement.reader):
            continue
        stated, negated = schema.relation(statement.claim.predicate, statement.claim.object), statement.claim.negated
        stance: Stance
        if stated == relation:
            stance = "refutes" if negated else "supports"
        elif negated or (stated == "affects" and relation != "has_no_effect_on"):
            continue
        else:
            stance = "supports" if relation == "affects" and stated != "has_no_effect_on" else "refutes"
        yield Attestation(statement.source, statement.study, stance, facts=statement.facts)


def row_documents(evidence: Evidence) -> dict[Document, OwnAttestation]:
    """Return each row's passage as a small document of its own, with the row."""
    return {
        Document(s.source, s.passage, identifiers=(s.study,), facts=s.facts, declared=s.declared_facts): s
        for s in evidence.statements
        if s.passage
    }


def row_passage(statement: OwnAttestation, start: int, end: int) -> Passage:
    """Return part of a row's passage, with its offsets in the document that the row cites if the text is there."""
    text, document = statement.passage or "", statement.document
    if document and (at := document.text.find(text)) >= 0:
        return document.passage(at + start, at + end)
    return Passage(statement.source, "", start, end, text[start:end])


def as_stated(found: Iterable[Attestation], quoted: dict[Document, OwnAttestation]) -> list[Attestation]:
    """Point what was read from `row_documents` back at the rows."""
    statements = {document.key: statement for document, statement in quoted.items()}
    result = []
    for attestation in found:
        passage = attestation.passage
        if passage and (statement := statements.get(passage.document_key)):
            attestation = replace(
                attestation,
                study=statement.study,
                passage=row_passage(statement, passage.start, passage.end),
                control=statement.claim.comparator or attestation.control,
            )
        result.append(attestation)
    return result


def _as_registered(evidence: Evidence, documents: Sequence[Document], studies: Mapping[str, str]) -> dict[str, str]:
    """Return, for each name of a paper or a row that one of the claim's records lists, that trial's number."""
    if not (records := [one.registration for one in documents if one.registration]):
        return {}
    reports = [(one.study, one.names, one.facts) for one in documents if not one.registration]
    reports += [(one.study, [source_name(one.source)], one.facts) for one in evidence.statements if not one.document]
    numbers = {own[0]: number for own in reports if (number := registered_as(records, *own))}
    return numbers | {name: numbers[study] for name, study in studies.items() if study in numbers}


def with_provenance(evidence: Evidence, found: Iterable[Attestation]) -> tuple[Attestation, ...]:
    """Add to each attestation who read its source, which studies it pools, and whether it was declared a study.

    A meta-analysis is taken to pool the studies of this claim that it cites.
    """
    readers: dict[str, set[str]] = defaultdict(set)
    includes: dict[str, set[str]] = defaultdict(set)
    for statement in evidence.statements:
        readers[statement.study].update(filter(None, [statement.reader]))
        includes[statement.study].update(statement.includes)
    studies = {source_name(statement.source): statement.study for statement in evidence.statements}
    documents = [*evidence.documents, *(statement.document for statement in evidence.statements if statement.document)]
    for document in documents:
        studies |= dict.fromkeys(document.names, document.study)
        if document.facts.design == "meta_analysis":
            includes[document.study].update(document.cites)
    studies |= _as_registered(evidence, documents, studies)
    declared = {row.study for row in evidence.statements if row.declared_facts.describes_a_study}
    declared |= {document.study for document in documents if document.declared_facts.describes_a_study}
    undeclared = {document.study for document in documents} - declared

    def completed(one: Attestation) -> Attestation:
        one = replace(one, study=studies.get(one.study, one.study))  # A preprint names its paper as its study.
        pooled = {studies[name] for name in map(source_name, includes[one.study]) if name in studies} - {one.study}
        read_by = tuple(sorted(readers[one.study]))
        return replace(one, readers=read_by, includes=tuple(sorted(pooled)), undeclared=one.study in undeclared)

    return tuple(map(completed, found))
