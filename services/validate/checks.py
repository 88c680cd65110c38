"""The results of a check, one for each row."""

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.verdict import Verdict
from edgeproof.core.judges.grounding.wording import source_says
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.work import CheckRecord
from edgeproof.services.rank import assessments
from edgeproof.services.runtime import claim_views
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import base_rates


def results(project: Project, job_id: str, after: str, limit: int) -> list[models.Result]:
    """Return a page of a check's results, in the order of its rows."""
    if (kind := jobs.get(project.graph, job_id).kind) not in ("check", "bench"):
        raise InputError(f"Job {job_id} is not a check, so it keeps no result for each row.")
    checks = jobs.checks(project.graph, job_id, after, limit)
    if checks and kind == "bench":
        rates = base_rates.of_bench(project, job_id)
        return [_result(check, check.verdict and rates.applied(check.verdict)) for check in checks]
    return [_result(check, check.verdict) for check in checks]


def _result(check: CheckRecord, verdict: Verdict | None) -> models.Result:
    row = check.triple
    result = models.Result(
        id=row.id,
        claim_id=row.claim.id,
        subject=row.subject,
        predicate=row.predicate,
        object=row.object,
        negated=row.negated,
        comparator=row.comparator,
        file=check.file,
        line=check.line,
        attributes=row.model_extra or {},
        position=check.id,
        verdict_state="done" if verdict else "failed" if check.lane == "failed" else "pending",
        error=None if verdict else check.error,
    )
    if verdict:
        result.verdict = verdict.label
        result.verdict_probability = verdict.probability
        result.verdict_reason = verdict.reason
        result.verdict_method = verdict.method
        result.verdict_models = verdict.models
        result.source_says = source_says(verdict.attestations)
        if verdict.question.asked:
            synthesis = synthesis_of(verdict)
            result.effect_conclusion, result.effect_confirmed = synthesis.effect_conclusion, synthesis.effect_confirmed
        result.judgements = claim_views.judgements(verdict)
        result.evidence = [
            models.Evidence(
                document=p.document,
                document_key=p.document_key,
                start=p.start,
                end=p.end,
                text=p.text,
                stance=one.stance,
            )
            for one in assessments.strongest(verdict)
            if (p := one.passage)
        ]
    return result
