"""Listing and searching claims, and showing one with its provenance."""

from itertools import islice

from edgeproof.client import models
from edgeproof.core.domain.sentence import affirmed
from edgeproof.graph import decisions, documents
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.graph.claims.lookup import ClaimFilter
from edgeproof.graph.claims.verdicts import PastVerdict
from edgeproof.graph.records.attestations import AttestationRecord
from edgeproof.services.runtime import claim_views, scans
from edgeproof.services.runtime.outcomes import commonest_outcomes
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

SEARCHED = 2000
"""A search filters this many of the best matches, so that one with a rare verdict still finds some."""
COMPARED = 1000
"""The most claims that a search by meaning takes from each place. A claim's vector is computed once, and cached."""
COMPARED_IF_LARGE = 200
"""In a large project, nearly every question needs new vectors."""
NEAREST_OUTCOMES = 5


def page(
    project: Project,
    *,
    verdict: models.Label | None,
    state: models.State | None,
    gate: models.Gate | None,
    subject: str | None,
    predicate: str | None,
    object: str | None,
    after: str,
    limit: int,
) -> list[models.Claim]:
    """Return the claims that meet every condition given. A predicate also matches its aliases in the schema."""
    wanted = ClaimFilter(verdict, state, gate, predicate and project.schema().relation(predicate), subject, object)
    return list(map(claim_views.claim, lookup.page(project.graph, wanted, after, limit)))


def search(project: Project, text: str, verdict: models.Label | None, limit: int) -> list[models.Claim]:
    """Return the claims whose names best match a text. Those that the gate holds are left out."""
    pages = in_pages(lookup.matching(project.graph, text, SEARCHED), max(limit, 100))
    records = (one for ids in pages for one in lookup.get(project.graph, ids))
    wanted = (one for one in records if verdict in (None, one.label) and not one.gate)
    return list(map(claim_views.claim, islice(wanted, limit)))


def search_by_meaning(project: Project, question: str, verdict: models.Label | None, limit: int) -> list[models.Claim]:
    """Return the claims that bear on a question, the nearest in meaning first. Those at the gate are left out."""
    from edgeproof.core.inference.search import keywords, nearest

    graph, schema = project.graph, project.schema()
    most = COMPARED_IF_LARGE if (is_large := scans.is_large(project)) else COMPARED
    ids, outcomes = lookup.matching(graph, keywords(question), most), commonest_outcomes(project, COMPARED)
    for at in nearest(question, outcomes)[:NEAREST_OUTCOMES]:  # "Cholesterol" finds "LDL", in a graph of any size.
        ids += lookup.claims_on_outcome(graph, outcomes[at])[: most // NEAREST_OUTCOMES]
    # Any thousand claims are most of a small project, and next to none of a large one.
    records = lookup.get(graph, dict.fromkeys(ids)) + ([] if is_large else lookup.page(graph, ClaimFilter(), "", most))
    found = list({one.id: one for one in records if not one.gate}.values())
    # The verdict is filtered last, since what counts as near is measured against the best match of all.
    ranked = (found[at] for at in nearest(question, [affirmed(one.claim, schema) for one in found]))
    return [claim_views.claim(one) for one in ranked if verdict in (None, one.label)][:limit]


def provenance(project: Project, claim_id: str) -> models.Provenance:
    """Return a claim with all its attestations, past verdicts and reviews."""
    graph, record = project.graph, claim_views.stored_claim(project, claim_id)
    attestations = lookup.attestations(graph, record)
    sources = documents.resolve(graph, {one.source for one in attestations if one.source})
    retracted = {name for name, source in sources.items() if source.retracted}
    past = [one for id_ in (record.id, *record.earlier_ids) for one in verdicts.history(graph, id_)]
    reviews = decisions.history(graph, "review", record.id)
    in_force = {(one.who, one.at) for one in reviews}
    before = (one for id_ in record.earlier_ids for one in decisions.history(graph, "review", id_))
    earlier = {key: one for one in before if (key := (one.who, one.at)) not in in_force}
    return models.Provenance(
        **vars(claim_views.claim(record)),
        attestations=[_attestation(one, one.source in retracted) for one in attestations],
        history=list(map(_past_verdict, sorted(past, key=lambda one: one.at, reverse=True))),
        reviews=list(map(claim_views.decision, reversed(reviews))),
        earlier_reviews=[claim_views.decision(one) for one in sorted(earlier.values(), key=lambda d: d.at)[::-1]],
    )


def _attestation(one: AttestationRecord, retracted: bool) -> models.Attestation:
    return models.Attestation(
        origin=one.origin,
        source=one.source,
        file=one.file,
        line=one.line,
        row_id=one.row_id,
        job=one.job,
        documents=one.documents,
        passage=one.passage,
        start=one.start,
        end=one.end,
        stance=one.stance,
        judge=one.judge,
        finding=one.finding,
        control=one.control,
        result=one.result,
        proposed=bool(one.proposed),
        document_key=one.document_key,
        reader=one.reader,
        mention=one.mention,
        pass_name=one.pass_name,
        model=one.model,
        prompt_version=one.prompt_version,
        tokens=one.tokens,
        standing=one.standing,
        facts=one.facts.stated(),
        attributes=one.other_columns,
        retracted=retracted,
    )


def _past_verdict(past: PastVerdict) -> models.PastVerdict:
    return models.PastVerdict(
        at=past.at,
        verdict=past.assessment.verdict,
        verdict_probability=past.assessment.verdict_probability,
        verdict_reason=past.assessment.verdict_reason,
        verdict_method=past.assessment.verdict_method,
        evidence_score=past.assessment.evidence_score,
        documents=list(past.verdict.documents),
        judgements=claim_views.judgements(past.verdict),
        cause=past.cause,
        job=past.job,
    )
