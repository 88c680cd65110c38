"""A stored attestation, and how one is made from a row, a watched edge or a judge's finding."""

import json
from dataclasses import dataclass
from typing import Literal

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.identity import digest, source_key
from edgeproof.core.domain.limits import too_deep
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation, Finding, Stance
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.graph._rows import Row, from_row, present

Origin = Literal["row", "edge", "extraction", "judge"]
Standing = Literal["own", "hedged", "cited"]
_NO_FACTS = StudyFacts()
_FACTS = frozenset(StudyFacts.__dataclass_fields__)


@dataclass(frozen=True, kw_only=True)
class AttestationRecord:
    """What one source says about one claim, and how it got here. `origin` says which of the groups below is filled."""

    id: str
    claim_id: str
    claim: Claim
    origin: Origin
    source: str | None = None
    facts: StudyFacts = _NO_FACTS
    passage: str | None = None
    document_key: str | None = None
    start: int | None = None
    end: int | None = None
    attributes: str | None = None
    """The row's other columns, as JSON."""
    job: str | None = None
    retracted: bool = False
    """Whether its source is retracted. Only snapshots and `lookup.with_attestations` look that up."""

    # From a row or a watched edge.
    documents: list[str] | None = None
    """The documents that the claim is to be judged on."""
    reader: str | None = None
    includes: list[str] | None = None
    row_id: str | None = None
    file: str | None = None
    line: int | None = None

    # From a watched edge.
    edge_type: str | None = None
    edge: int | None = None
    input: str | None = None
    """A digest of what the edge said when it was read."""
    opaque: str | None = None
    """An end's name, if that is only an identifier."""

    # From an extraction.
    mention: str | None = None
    pass_name: str | None = None
    model: str | None = None
    prompt_version: str | None = None
    tokens: int | None = None
    standing: Standing | None = None
    subject_text: str | None = None
    object_text: str | None = None

    # From a judge.
    judge: str | None = None
    study: str | None = None
    stance: Stance | None = None
    probability: float | None = None
    finding: Finding | None = None
    control: str | None = None
    result: str | None = None
    proposed: bool | None = None

    @property
    def other_columns(self) -> dict[str, object]:
        """The attributes by name. One that an earlier version stored nested beyond the limit is given as JSON text."""
        found = json.loads(self.attributes or "{}")
        return {name: json.dumps(value) if too_deep(value) else value for name, value in found.items()}

    @property
    def is_evidence(self) -> bool:
        """Whether it shows anything. A bare assertion does not, nor does a hedged or cited one."""
        shown = self.passage is not None or self.reader is not None or self.facts.design is not None
        return (shown or self.facts.describes_a_study) and self.standing in (None, "own")


def attestation_from(row: Row, claim: Claim) -> AttestationRecord:
    facts = _NO_FACTS if _FACTS.isdisjoint(row) else from_row(StudyFacts, row)
    return from_row(AttestationRecord, row, claim=claim, facts=facts, pass_name=row.get("pass"))


def attestation_row(attestation: AttestationRecord) -> Row:
    row = present(vars(attestation))
    del row["claim"], row["facts"], row["retracted"]
    if attestation.pass_name is not None:
        row["pass"] = row.pop("pass_name")
    if attestation.source is not None:
        row["source_key"] = source_key(attestation.source)
    return row if attestation.facts is _NO_FACTS else row | attestation.facts.stated()


def _stated(row: TripleRow, claim: Claim, where: Row, line: int | None = None) -> AttestationRecord:
    """Return a row's attestation. Its id is a digest of its content, so the names below must never change."""
    facts = row.facts if (stated := row.facts.stated()) else _NO_FACTS
    content = present(
        {
            "row_id": row.id,
            "source": row.source,
            "source_key": row.source and source_key(row.source),
            "passage": row.passage,
            "reader": row.reader and row.reader.lower(),
            "includes": row.includes,
            "documents": sorted(set(row.documents)) if row.documents else None,
            "attributes": json.dumps(row.model_extra, ensure_ascii=False, sort_keys=True) if row.model_extra else None,
            **stated,
            **where,
        }
    )
    id_ = f"{claim.id}/stated/{digest(content)}"
    return from_row(AttestationRecord, content, id=id_, claim_id=claim.id, claim=claim, facts=facts, line=line)


def stated_by_row(row: TripleRow, file: str | None = None, line: int | None = None) -> AttestationRecord:
    """Return the attestation that a row makes. The line is not in its id, so a file that gains a row adds only one."""
    return _stated(row, row.claim, {"origin": "row", "file": file}, line)


def stated_by_edge(
    row: TripleRow, claim: Claim, edge_type: str, edge: int, input_digest: str, opaque: str | None
) -> AttestationRecord:
    """Return the attestation that a watched edge makes. `row` holds the edge's properties."""
    where = {"origin": "edge", "edge_type": edge_type, "edge": edge, "input": input_digest, "opaque": opaque}
    return _stated(row, claim, where)


def found_by_judge(claim_id: str, claim: Claim, number: int, found: Attestation) -> AttestationRecord:
    """Return one of a verdict's attestations as it is stored. `number` is its place in the verdict."""
    passage = found.passage
    return AttestationRecord(
        id=f"{claim_id}/found/{number:04}",
        claim_id=claim_id,
        claim=claim,
        origin="judge",
        source=found.source,
        facts=found.facts,
        passage=passage.text if passage else None,
        document_key=passage.document_key or None if passage else None,
        start=passage.start if passage else None,
        end=passage.end if passage else None,
        judge=found.judge,
        study=found.study,
        stance=found.stance,
        probability=found.probability,
        finding=found.finding,
        control=found.control,
        result=found.result,
        proposed=found.proposed or None,
    )
