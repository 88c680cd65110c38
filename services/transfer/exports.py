"""Claims, with their provenance, for other tools."""

from collections.abc import Iterator, Sequence
from typing import IO

from edgeproof.client import models
from edgeproof.core.formats.exports.exported import Exported, Fields
from edgeproof.core.formats.exports.registry import FORMATS
from edgeproof.graph import snapshots
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.project import Project
from edgeproof.services.transfer.contents import Contents

_CLAIM = "subject predicate object negated comparator subject_id object_id subject_type object_type".split()
_ATTESTATION = (
    "id origin source retracted passage start end stance file line documents reader includes attributes job model "
    "prompt_version"
).split()


def _present(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if value is not None}


def _claim(record: ClaimRecord) -> Fields:
    """Return a claim's fields under the names that the API gives them, with those that only exports use."""
    claim = record.claim
    return _present(
        (vars(claim_views.claim(record)) if record.assessment else {"verdict_state": record.verdict_state})
        | {name: getattr(claim, name) for name in _CLAIM}
        | {"id": record.id, "relation": record.relation, "verdict_id": record.verdict_id}
        | {"subject_key": record.subject_key, "object_key": record.object_key}
    )


def _attestation(one: AttestationRecord) -> Fields:
    return _present({name: getattr(one, name) for name in _ATTESTATION} | {"pass": one.pass_name} | one.facts.stated())


def _exported(snapshot: snapshots.Snapshot, verdicts: Sequence[models.Label], contents: Contents) -> Iterator[Exported]:
    """Yield the claims with these verdicts, or all. Claims that the gate holds are not edges, and are left out."""
    for record, attestations in snapshot.claims():
        if not verdicts or record.label in verdicts:
            contents.add_claim(record, attestations)
            if record.gate:
                continue
            stated = [_attestation(one) for one in attestations if one.origin != "judge"]
            yield Exported(_claim(record), stated, [_attestation(one) for one in attestations if one.origin == "judge"])


def write(project: Project, format_: str, verdicts: Sequence[models.Label], file: IO[bytes]) -> str:
    """Write the claims as they all were at one moment, and return a note of what the file holds."""
    contents = Contents()
    with snapshots.take(project.graph, ["claim"]) as snapshot:
        FORMATS[format_].write(_exported(snapshot, verdicts, contents), file)
    return contents.of_claims()
