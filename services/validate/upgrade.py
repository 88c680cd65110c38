"""Bringing verdicts that an earlier version stored under the present rule. The old ones stay in the history."""

from edgeproof.graph.claims import lookup, writes
from edgeproof.services.rank.network_versions import rescore
from edgeproof.services.runtime.jobs.revalidating import requeue_in_batches
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project


def upgrade(project: Project, job_id: str, _options: object) -> None:
    """Judge again the claims of an effect and those that rest on studies. The others are only scored again.

    A migration queues this, under the job id that `status` announces.
    """
    graph, schema = project.graph, project.schema()
    for predicate in lookup.predicates(graph):
        writes.set_relation(graph, predicate, schema.relation(predicate))
    for ids in in_pages(lookup.all_ids(graph)):
        records = lookup.get(graph, ids)
        judged = {
            one.id
            for one in records
            if schema.effect_of(one.claim) or (one.assessment and one.assessment.evidence_basis == "studies")
        }
        requeue_in_batches(project, job_id, judged)
        rescore(project, job_id, [one.id for one in records if one.id not in judged])
