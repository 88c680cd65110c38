"""The pass that needs no chat model: a paper's stored results become claims, and follow its corrections."""

import json
from dataclasses import replace

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.extraction.results import candidates_of
from edgeproof.graph import candidates, decisions, values
from edgeproof.graph.candidates import CandidateRecord
from edgeproof.graph.claims import writes
from edgeproof.graph.database import Runner, Transaction
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.work import Lane
from edgeproof.services.extract import mentions
from edgeproof.services.validate.readings import papers

RESULTS = "results"
"""The name of this pass."""
OUTDATED = "the paper's results no longer state it"


def _is_in(document: Document, offset: int, sections: list[str]) -> bool:
    section = document.section_at(offset)
    kinds = {section.kind, *["abstract"] * section.in_abstract} if section else {"other"}
    return not sections or not kinds.isdisjoint(sections)


def found_in(graph: Runner, stored: Document, job_id: str) -> list[CandidateRecord]:
    """Return the triples that a document's corrected reading gives, under an extraction job's schema and sections."""
    document = papers(graph, [stored])[0].document()
    if not (reading := document.reading):
        return []
    options, noise = json.loads(jobs.get(graph, job_id).options), NoiseFilter.of(**values.get(graph, "noise", {}))
    run = mentions.Run(RESULTS, job_id, reading.reader)
    return [
        mentions.record(one, document, run)
        for one in candidates_of(document, reading, Schema(**options["schema"]), noise)
        if one.end and _is_in(document, one.start, options["request"]["sections"])
    ]


def left_behind(graph: Runner, document: Document) -> list[CandidateRecord]:
    """Return the triples that only the results of a paper's earlier versions state, and that nobody annotated."""
    earlier = candidates.of_earlier_versions(graph, [document.key]).get(document.key, [])
    found = [one for one in earlier if one.pass_name == RESULTS]
    annotated = decisions.standing(graph, "annotation", (one.mention for one in found)) if found else {}
    return [one for one in found if one.mention not in annotated]


def refresh(transaction: Transaction, document: Document, schema: Schema, lane: Lane, job_id: str | None) -> list[str]:
    """Bring the claims that were extracted from a paper's results in line with them, and return all concerned."""
    old = [one for one in candidates.of_document(transaction, document.key) if one.pass_name == RESULTS]
    earlier = left_behind(transaction, document)
    # Triples that were carried over from an earlier version are of jobs that never saw this one, read or not.
    if (old or earlier) and not papers(transaction, [document])[0].as_read:
        return []
    runs = {*jobs.extracting(transaction, document.key, RESULTS), *(one.job for one in (*old, *earlier) if one.job)}
    now = {one.id: replace(one, rejected=OUTDATED) for one in old}
    now |= {one.id: one for run in runs for one in found_in(transaction, document, run)}
    before = {one.id: replace(one, attestation=None, claim_id=None) for one in old}
    ids: list[str] = []
    if changed := [one for one in now.values() if one != before.get(one.id)]:
        candidates.save(transaction, changed)
        ids += mentions.settle(transaction, [one.mention for one in changed], schema, lane, job_id)
    if earlier:  # Last, so that a claim that both versions state keeps its history.
        ids += writes.withdraw(
            transaction, sorted({one.attestation for one in earlier if one.attestation}), lane, job_id
        )
        candidates.delete(transaction, (one.id for one in earlier))
    return ids
