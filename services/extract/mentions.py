"""Turning extracted triples into claims. Those that pass the filters are kept, unless a person decides otherwise."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.schema import Schema
from edgeproof.core.extraction.candidate import Candidate
from edgeproof.graph import candidates, decisions
from edgeproof.graph.candidates import CandidateRecord
from edgeproof.graph.claims import lookup, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.entities import names
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.graph.records.work import Lane
from edgeproof.services.entities.vocabulary import spelling
from edgeproof.services.ingest import library
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.project import Project

BY_HAND = "annotation"
"""The pass of a triple that a person added."""


@dataclass(frozen=True)
class Run:
    """How a triple was found. A person's has only a pass."""

    pass_name: str
    job: str | None = None
    model: str | None = None
    prompt_version: str | None = None
    tokens: int | None = None


def _mention(key: str, start: int, end: int, claim: Claim, repeat: str = "") -> str:
    """Return the id of a triple in a passage. `repeat` tells it from an equal one that has since been edited."""
    return "-".join(filter(None, (key, digest(start, end, claim.id)[:16], repeat)))


def _id(job: str | None, mention: str, pass_name: str) -> str:
    return f"{job or BY_HAND}/{digest(mention, pass_name)}"


def moved(found: CandidateRecord, document: Document, start: int, end: int) -> CandidateRecord:
    """Return a candidate as if it had been found at this span of another version of its paper."""
    mention = _mention(document.key, start, end, found.claim, "".join(found.mention.split("-")[2:]))
    return replace(
        found,
        id=_id(found.job, mention, found.pass_name),
        mention=mention,
        document=document.id,
        document_key=document.key,
        start=start,
        end=end,
        passage=document.text[start:end],
    )


def record(found: Candidate, document: Document, run: Run, repeat: str = "") -> CandidateRecord:
    """Return an extracted triple as it is stored."""
    mention = _mention(document.key, found.start, found.end, found.claim, repeat)
    return CandidateRecord(
        **vars(run),
        id=_id(run.job, mention, run.pass_name),
        mention=mention,
        document=document.id,
        document_key=document.key,
        start=found.start,
        end=found.end,
        passage=document.text[found.start : found.end],
        claim=found.claim,
        subject_text=found.subject_text,
        object_text=found.object_text,
        standing=found.standing,
        attributes=json.dumps(found.attributes, ensure_ascii=False) if found.attributes else None,
        rejected=found.rejected,
    )


def _claim(found: CandidateRecord, annotation: Mapping[str, Any] | None) -> tuple[Claim, bool]:
    """Return a candidate's claim as last edited, and whether it is kept."""
    if not annotation:
        return found.claim, found.rejected is None and found.pass_name != BY_HAND
    edits = {end: name for end in ("subject", "predicate", "object") if (name := annotation.get(end))}
    # A person who keeps a triple overrules the types that the model gave it.
    return replace(found.claim, **edits, subject_type=None, object_type=None), annotation["action"] != "delete"


def _attestation(found: CandidateRecord, claim: Claim) -> AttestationRecord:
    """Return the attestation that a kept candidate makes. Its id omits the run, so extracting again adds nothing."""
    return AttestationRecord(
        id=f"{claim.id}/stated/{digest(found.mention, found.pass_name, found.model, found.prompt_version)}",
        claim_id=claim.id,
        claim=claim,
        origin="extraction",
        source=found.document,
        standing="own" if found.pass_name == BY_HAND else found.standing,
        mention=found.mention,
        pass_name=found.pass_name,
        model=found.model,
        prompt_version=found.prompt_version,
        tokens=found.tokens,
        passage=found.passage,
        start=found.start,
        end=found.end,
        document_key=found.document_key,
        attributes=found.attributes,
        subject_text=found.subject_text,
        object_text=found.object_text,
    )


def settle(transaction: Transaction, mentions: Iterable[str], schema: Schema, lane: Lane, job: str | None) -> list[str]:
    """Store the claims that these mentions now state, withdraw those they no longer do, and return all concerned."""
    found = candidates.locked(transaction, mentions)
    decided = decisions.standing(transaction, "annotation", (one.mention for one in found))
    made: dict[str, AttestationRecord | None] = {}
    for one in found:
        claim, kept = _claim(one, decided[one.mention].value if one.mention in decided else None)
        made[one.id] = _attestation(one, claim) if kept else None
    stated = list(filter(None, made.values()))
    ends = {s.claim.subject for s in stated if not s.claim.subject_id}
    ends |= {s.claim.object for s in stated if not schema.predicate(s.claim.predicate).takes_literal}
    regrouped = writes.regroup(transaction, names.link(transaction, list(map(spelling, sorted(ends)))), job)
    ids = writes.store(transaction, stated, schema, writes.Write(job, lane))
    outdated = {one.attestation for one in found if one.attestation} - {s.id for s in stated}
    ids += writes.withdraw(transaction, sorted(outdated), lane, job)
    candidates.link(transaction, made)
    return sorted({*ids, *regrouped})


def of_job(project: Project, job_id: str) -> list[models.Mention]:
    """Return every triple that an extraction job found, kept or not."""
    jobs.get(project.graph, job_id)
    return shown(project, candidates.of_job(project.graph, job_id))


def of_document(project: Project, name: str) -> list[models.Mention]:
    """Return what all runs and annotators found in one document, and then what only its earlier versions have."""
    key = library.named(project, name).key
    earlier = candidates.of_earlier_versions(project.graph, [key]).get(key, [])
    return shown(project, [*candidates.of_document(project.graph, key), *earlier])


def shown(project: Project, found: Sequence[CandidateRecord]) -> list[models.Mention]:
    """Return one entry for each mention among the candidates, with every pass that found it."""
    decided = decisions.standing(project.graph, "annotation", (one.mention for one in found))
    judged = {c.id: c.assessment for c in lookup.get(project.graph, {one.claim_id for one in found if one.claim_id})}
    mentions: dict[str, models.Mention] = {}
    for one in found:
        decision = decided.get(one.mention)
        if one.pass_name == BY_HAND and not decision:
            continue
        claim, kept = _claim(one, decision.value if decision else None)
        mention = models.Mention(
            mention=one.mention,
            document=one.document,
            document_key=one.document_key,
            start=one.start,
            end=one.end,
            passage=one.passage,
            standing=one.standing,
            rejected=one.rejected,
            claim_id=one.claim_id,
            subject=claim.subject,
            predicate=claim.predicate,
            object=claim.object,
            negated=claim.negated,
            attributes=json.loads(one.attributes or "{}"),
            passes=[],
            kept=kept,
            decision=decision and claim_views.decision(decision),
        )
        if assessed := judged.get(one.claim_id or ""):
            mention.verdict = assessed.verdict
            mention.effect_conclusion, mention.effect_confirmed = assessed.effect_conclusion, assessed.effect_confirmed
        mention = mentions.setdefault(one.mention, mention)
        mention.passes = sorted({*mention.passes, one.pass_name})
    return list(mentions.values())


def _added(transaction: Transaction, triple: Candidate, document: Document) -> CandidateRecord:
    """Return the candidate for a triple that a person adds, under a mention that no edit has made another triple."""

    def is_free(one: CandidateRecord) -> bool:
        decision = decisions.standing(transaction, "annotation", [one.mention]).get(one.mention)
        return not decision or _claim(one, decision.value)[0].id == triple.claim.id

    return next(filter(is_free, (record(triple, document, Run(BY_HAND), str(n or "")) for n in count())))


def annotate(project: Project, request: models.Annotation, who: str, replaces: str | None = None) -> models.Mention:
    """Record that a person keeps, deletes, edits or adds a triple, and update the claims to match."""
    ends = [name and name.strip() for name in (request.subject, request.predicate, request.object)]
    if (ends[1] or "").lower().startswith("edgeproof"):
        raise InputError("Predicates that start with Edgeproof are reserved.")
    document = library.named(project, request.document or "") if request.action == "add" else None
    if document and not (all(ends) and 0 <= request.start < request.end <= len(document.text)):
        raise InputError("To add a triple, give its subject, predicate and object, and a span of the document.")
    edits = {end: name for end, name in zip(("subject", "predicate", "object"), ends, strict=True) if name}
    schema = project.schema()

    def commit(transaction: Transaction) -> str:
        decisions.lock(transaction, "annotation")
        if document:
            claim = Claim(edits["subject"], edits["predicate"], edits["object"])
            triple = Candidate(claim, claim.subject, claim.object, request.start, request.end)
            candidates.save(transaction, found := [_added(transaction, triple, document)])
        elif not (found := candidates.of_mentions(transaction, [request.mention or ""])):
            raise NotFoundError(f"There is no mention {request.mention}. `edgeproof extracted JOB` lists them.")
        mention = found[0].mention
        # Keeping a triple that was edited keeps the edit.
        earlier = decisions.standing(transaction, "annotation", [mention]).get(mention)
        value = (earlier.value if earlier else {}) | {"action": request.action} | edits
        claim, kept = _claim(found[0], value)
        if kept and not (claim.subject and claim.predicate and claim.object):
            raise InputError("This triple lacks a part. Edit it to give the missing one.")
        decisions.record(transaction, "annotation", mention, value, who, replaces)
        settle(transaction, [mention], schema, "soon", None)
        return mention

    mention = project.graph.transact(commit)
    project.wake("soon")
    return shown(project, candidates.of_mentions(project.graph, [mention]))[0]
