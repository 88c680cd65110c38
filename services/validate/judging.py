"""One claim's next step: a verdict by the local judge, none if it would read nothing new, or another worker's turn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.schema import Schema
from edgeproof.core.judges.calibration import Calibration
from edgeproof.core.judges.conclusion import conclude, verdict
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.fingerprint import fingerprint
from edgeproof.core.judges.grounding.model import GroundingModel
from edgeproof.core.judges.local import judge_locally
from edgeproof.core.judges.registry import judge_of
from edgeproof.graph import protocols
from edgeproof.graph.claims import verdicts
from edgeproof.graph.claims.inputs import Inputs
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import Lane
from edgeproof.services.runtime.drafts import Draft, draft_of
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import readings
from edgeproof.services.validate.evidence import with_readings
from edgeproof.services.validate.gathering import DueClaim, Gathered

QUICK_TO_READ, QUICK_TO_ASK = 3000, 30
"""The characters of unread papers, and the papers, that a live claim may have. More would keep other writes waiting."""


def method_for(project: Project, due: DueClaim, is_reviewed: bool) -> str:
    """Return the method that judges a claim. No chat model is asked about one that is reviewed, or a protocol's."""
    return "local" if is_reviewed or protocols.stated_by(due.stated) else due.method or project.settings.method


def without_judging(
    project: Project, batch: Sequence[DueClaim], methods: Mapping[str, str], lane: Lane
) -> Iterator[tuple[str, Draft]]:
    """Yield the id and the next step of each claim for which the local judge is not needed now."""
    drafts = {due.item.id: draft_of(due.item) for due in batch}
    claims = (due.item for due in batch if isinstance(due.item, ClaimRecord) and not due.item.recheck)
    stored = verdicts.current(project.graph, [one for one in claims if (d := drafts[one.id]) and d.step == "rescore"])
    for due in batch:
        id_, draft, method = due.item.id, drafts[due.item.id], methods[due.item.id]
        if id_ in stored:
            yield id_, Draft(step="rescore", lane=lane, verdict=stored[id_])
        elif draft and draft.step == "score":
            yield id_, draft
        elif due.opaque:
            reason = f"One end has only an opaque id ({due.opaque}), so there is nothing to look for."
            unknown = verdict(Evidence(due.claim), "unverified", 0.5, reason, method)
            yield id_, Draft(step="score", lane=lane, verdict=unknown)
        elif not judge_of(method).reads_locally:
            yield id_, Draft(step="consult", lane=lane)
        elif not draft and due.names is None and project.settings.sources and not _last_fingerprint(due):
            yield id_, Draft(step="fetch", lane=lane)


def _last_fingerprint(due: DueClaim) -> str | None:
    """Return the fingerprint of what a claim's verdict read, if the claim is queued only to have that checked."""
    item = due.item
    is_check = isinstance(item, ClaimRecord) and item.recheck and item.verdict_state == "done" and not item.drafts
    return item.fingerprint if is_check and isinstance(item, ClaimRecord) else None


def is_slow(stored: Gathered, schema: Schema) -> bool:
    """Return whether judging a claim means reading a paper first, or asking many."""
    if not schema.effect_of(stored.due.claim):
        return False
    unread = (paper.stored.text for paper in stored.papers if readings.is_out_of_date(paper.record.reader))
    return len(stored.papers) > QUICK_TO_ASK or sum(map(len, unread)) > QUICK_TO_READ


def unread_studies(stored: Gathered, schema: Schema) -> list[Document]:
    """Return the reports of studies that a claim is judged on without their readings. Only a fact has any."""
    papers = () if schema.effect_of(stored.due.claim) else stored.papers
    return [one.stored for one in papers if not one.record.reader and one.stored.facts.describes_a_study]


@dataclass(frozen=True)
class Judge:
    """The local judge, with the project's settings as they are for one batch."""

    project: Project
    model: GroundingModel
    schema: Schema
    calibrations: Mapping[str, Calibration]
    lane: Lane

    def next_step(self, stored: Gathered, method: str, answered: str | None) -> Draft | Inputs:
        """Return a claim's draft verdict, or only its inputs if those show that the last verdict stands.

        `answered` is what the last verdict's sheets answered.
        """
        settings, read = self.project.settings, None
        evidence, sheets = with_readings(self.project, stored, self.schema, answered)
        if isinstance(stored.due.item, ClaimRecord):
            said = digest(method, fingerprint(evidence, self.schema))
            found = [] if evidence.named else [*stored.found.likely, *stored.found.possible]
            found += [one.key for one in unread_studies(stored, self.schema)]
            has_room = not evidence.named and stored.found.has_room
            read = Inputs(said, sorted(set(found)), sheets.asked, has_room, sheets.stored)
            if said == _last_fingerprint(stored.due):
                return read
        findings = judge_locally(evidence, self.schema, self.model)
        local = conclude(evidence, findings, method, self.calibrations.get(method, Calibration()))
        escalate = settings.llm and judge_of(method).needs_chat(local, settings.escalate_below)
        return Draft(step="consult" if escalate else "score", lane=self.lane, verdict=local, read=read)
