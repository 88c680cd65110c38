"""Keeping a project's base rates up to date as its graph grows, and its verdicts in step with them."""

from collections.abc import Sequence
from typing import Any

from edgeproof.core.judges.base_rate import FEWEST_VERDICTS, METHODS, BaseRates
from edgeproof.graph import values
from edgeproof.graph.claims import verdicts, writes
from edgeproof.graph.database import Transaction
from edgeproof.graph.queue import jobs
from edgeproof.services.runtime.drafts import Draft
from edgeproof.services.runtime.jobs.revalidating import queue_in_batches
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

SAMPLE = 2000
"""The verdicts that an estimate is made from."""
GROWTH_WHILE_WORKING, GROWTH_AT_REST = 2.0, 1.05
"""The factor by which the number of labels given must grow before the next estimate. So the cost stays small."""
_STORED = "base rates"
_UNKNOWN: dict[str, Any] = {"rates": {}, "labels": 0, "applied": True}


def current(project: Project) -> BaseRates:
    """Return the base rates that a verdict starts from now."""
    stored = values.get_many(project.graph, [_STORED, "calibrations"])
    return BaseRates(stored.get(_STORED, _UNKNOWN)["rates"], project.settings.base_rate, stored.get("calibrations", ()))


def of_bench(project: Project, job_id: str) -> BaseRates:
    """Return the base rates of a bench's own rows, which are no part of the graph."""
    judged = (check.verdict for check in jobs.checks(project.graph, job_id, "", SAMPLE) if check.verdict)
    return current(project).revised(judged)


def follow(project: Project, growth: float = GROWTH_WHILE_WORKING) -> None:
    """Estimate the rates again if the graph has grown enough. Verdicts start from them from now on."""
    if project.settings.base_rate:
        return
    known = values.get_many(project.graph, [_STORED, verdicts.LAST_EVENT])
    stored, labels = known.get(_STORED, _UNKNOWN), known.get(verdicts.LAST_EVENT, 0)
    if labels >= max(FEWEST_VERDICTS, growth * stored["labels"]):
        rates = current(project).revised(verdicts.sample(project.graph, SAMPLE)).estimated
        applied = stored["applied"] and rates == stored["rates"]
        values.put(project.graph, _STORED, {"rates": rates, "labels": labels, "applied": applied})


def settle(project: Project, job_id: str | None = None) -> bool:
    """Bring the rates up to date, and queue the claims that started from others. No claim is judged again.

    The job waits for those that are its own. The result says whether there are any.
    """
    follow(project, GROWTH_AT_REST)
    stored = values.get(project.graph, _STORED, _UNKNOWN)
    if stored["applied"] or project.settings.base_rate:
        return False
    draft, waits = Draft(step="rescore", lane="bulk").model_dump_json(), False
    methods = sorted(set(METHODS) - set(project.calibrations()))

    def queue(transaction: Transaction, ids: Sequence[str]) -> Sequence[str]:
        writes.rescore(transaction, ids, draft, job_id)
        return ids

    for page in in_pages(verdicts.at_other_base_rates(project.graph, stored["rates"], methods)):
        if others := [id_ for id_, job in page if not job_id or job != job_id]:
            project.graph.transact(lambda transaction, ids=others: writes.rescore(transaction, ids, draft, None))  # type: ignore[misc]
            project.wake("bulk")
        if job_id and (own := [id_ for id_, job in page if job == job_id]):
            queue_in_batches(project, job_id, [own], queue)
            waits = True

    def note(now: dict[str, object]) -> dict[str, object]:
        return now | {"applied": now["rates"] == stored["rates"]}

    project.graph.transact(lambda transaction: values.change(transaction, _STORED, note, _UNKNOWN))
    return waits
