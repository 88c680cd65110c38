"""Saying why a claim's verdict changed: who did what, and which sources it gained or lost."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from edgeproof.core.domain.verdict import Verdict
from edgeproof.graph import documents
from edgeproof.graph.claims import verdicts
from edgeproof.graph.claims.verdicts import Publication
from edgeproof.graph.database import Runner
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.work import JobRecord
from edgeproof.services.runtime.jobs.origins import description, listed

FIRST = "First judged."
_ABOUT_SOURCES = ("retract", "remove", "correct")
"""These jobs also take over whichever claims are being judged, so they are a cause only if some source changed."""


def with_causes(graph: Runner, publications: Sequence[Publication]) -> list[Publication]:
    """Return the publications, with a cause on each new verdict. A claim's first verdict needs no look-up."""
    changed = [one.claim for one in publications if one.new and one.claim.verdict_id]
    before = verdicts.current(graph, changed)
    by_id = jobs.find(graph, {one.job for one in changed if one.job})
    sources = documents.resolve(graph, {one.source for verdict in before.values() for one in verdict.attestations})
    retracted = {name for name, source in sources.items() if source.retracted}

    def explained(one: Publication) -> Publication:
        if not one.new:
            return one
        last, job = before.get(one.claim.id), by_id.get(one.claim.job or "")
        return replace(one, new=replace(one.new, cause=cause(last, one.new.verdict, job, retracted) if last else FIRST))

    return list(map(explained, publications))


def _by_source(verdict: Verdict) -> dict[str, set[object]]:
    """Return what each source that counts was taken to say."""
    found: dict[str, set[object]] = defaultdict(set)
    for one in verdict.attestations:
        if one.counts:
            found[one.source].add((one.stance, one.direction, one.finding, one.facts))
    return found


def cause(before: Verdict, after: Verdict, job: JobRecord | None, retracted: Collection[str]) -> str:
    """Return why `after` replaced `before`. `job` is the last that queued the claim, and `retracted` has sources."""
    old, new = _by_source(before), _by_source(after)
    lost = old.keys() - new.keys()
    changes = {
        "New evidence": new.keys() - old.keys(),
        "Retracted": {name for name in lost if name in retracted},
        "No longer counts": {name for name in lost if name not in retracted},
        "Changed": {name for name in old.keys() & new.keys() if old[name] != new[name]},
    }
    said = []
    if after.method == "review" and _decision(before) != _decision(after):
        said.append(after.reason)
    elif before.method == "review" != after.method:
        said.append("The review was undone.")
    if job and (job.kind not in _ABOUT_SOURCES or before.attestations != after.attestations):
        said.append(description(job))
        if job.kind in _ABOUT_SOURCES:  # Its sentence has named these.
            changes = {what: names.difference(job.inputs) for what, names in changes.items()}
    said += [f"{what}: {listed(sorted(names), len(names))}." for what, names in changes.items() if names]
    return " ".join(said) or "Judged again on the same sources."


def _decision(verdict: Verdict) -> tuple[str, str, str]:
    return verdict.method, verdict.label, verdict.reason
