"""A digest of all that the local judge reads of a claim's evidence. While it stays the same, so does the verdict."""

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.schema import Effect, Schema
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.judges.evidence import Evidence, OwnAttestation
from edgeproof.core.judges.grounding.judging import own_texts
from edgeproof.core.judges.statements import with_provenance
from edgeproof.core.judges.trials.answers import is_set_aside
from edgeproof.core.judges.trials.attestations import from_report
from edgeproof.core.judges.trials.missing import unreported, why_nothing


def fingerprint(evidence: Evidence, schema: Schema) -> str:
    """Return the digest. For a claim of an effect it has what each sheet answers, and nothing else of the sheet."""
    effect = schema.effect_of(evidence.claim)
    read = _of_reports(evidence, effect, schema) if effect else _of_texts(evidence)
    notes: tuple[object, ...]
    notes = evidence.named, evidence.missing, evidence.synonyms, evidence.trivial, evidence.caveats, evidence.retracted
    notes += evidence.question, evidence.results
    return digest(repr((evidence.claim, list(map(_of_row, evidence.statements)), notes, sorted(evidence.chunks), read)))


def _of_document(document: Document) -> object:
    return document.key, document.facts.stated(), document.declared_facts.stated()


def _of_row(row: OwnAttestation) -> object:
    return vars(row) | {"facts": row.facts.stated(), "document": row.document and _of_document(row.document)}


def _of_texts(evidence: Evidence) -> object:
    """Return every document, since which passages are read of one depends on the others."""
    named = evidence.as_named_in(*evidence.documents)
    return list(map(_of_document, evidence.documents)), sorted(evidence.naming_both), named


def _of_reports(evidence: Evidence, effect: Effect, schema: Schema) -> object:
    found = [one for report in evidence.documents for one in from_report(evidence, effect, report, not evidence.named)]
    rows = [Attestation(row.source, row.study, "neutral") for row in evidence.statements]
    return (
        sorted(map(repr, with_provenance(evidence, [*found, *rows]))),
        list(map(_of_document, own_texts(evidence, {}))),
        [is_set_aside(evidence, row.document) for row in evidence.statements if row.extracted],
        unreported(evidence),
        None if any(one.counts for one in found) else why_nothing(evidence, schema),
    )
