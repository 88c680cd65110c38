"""The client's calls for protocols."""

import os
from collections.abc import Mapping
from typing import Any, Literal
from urllib.parse import quote

from edgeproof.client import models
from edgeproof.client.models.protocols import Only
from edgeproof.client.rankings import _format
from edgeproof.client.transport import File, Transport


def _path(name: str, part: str = "") -> str:
    return f"/protocols/{quote(name, safe='')}{part}"


class ProtocolCalls(Transport):
    """Each call takes the protocol's name. An outcome is named as the protocol names it."""

    def save_protocol(self, protocol: Mapping[str, Any] | File, *, replaces: int | None = None) -> models.ProtocolRun:
        """Save a protocol, given as a file or as its keys. Wait for the answer's `job`, which screens and reads."""
        if isinstance(protocol, str | os.PathLike):
            return models.ProtocolRun(**self._upload("/protocols/files", [protocol]))
        return models.ProtocolRun(**self._post("/protocols", dict(protocol), replaces=replaces))

    def protocols(self) -> list[models.SavedProtocol]:
        """Return the latest version of each protocol."""
        return [models.SavedProtocol(**row) for row in self._get("/protocols")]

    def protocol(self, name: str) -> models.SavedProtocol:
        """Return the latest version of a protocol."""
        return models.SavedProtocol(**self._get(_path(name)))

    def protocol_history(self, name: str) -> list[models.SavedProtocol]:
        """Return every version of a protocol, the oldest first, each with what it changed."""
        return [models.SavedProtocol(**row) for row in self._get(_path(name, "/history"))]

    def remove_protocol(self, name: str) -> models.Job:
        """Remove a protocol with its claims and edges. The papers keep their corrections."""
        return models.Job(**self._send("DELETE", _path(name)))

    def screening(self, name: str) -> list[models.Screened]:
        """Return every screened document, with why it is included or excluded. The flagged come first."""
        return [models.Screened(**row) for row in self._get(_path(name, "/studies"))]

    def screen(self, name: str, decision: models.ScreeningDecision) -> models.Job:
        """Include or exclude a document. The job reads one that is newly included."""
        return models.Job(**self._post(_path(name, "/studies"), decision.model_dump()))

    def flow(self, name: str) -> models.Flow:
        """Return the counts of the PRISMA flow diagram."""
        return models.Flow(**self._get(_path(name, "/flow")))

    def grid(
        self,
        name: str,
        *,
        order: Literal["study", "impact"] = "study",
        only_open: bool = False,
        outcome: str | None = None,
        candidates: bool = True,
        limit: int | None = None,
        unread: bool = False,
    ) -> list[models.GridCell]:
        """Return a cell for each included study and outcome. By `impact`, the most telling open cells come first."""
        asked = {"order": order, "open": only_open, "outcome": outcome, "candidates": candidates, "limit": limit}
        return [models.GridCell(**row) for row in self._get(_path(name, "/grid"), unread=unread, **asked)]

    def cell(self, name: str, document: str, outcome: str) -> models.OpenCell:
        """Return one cell, with the place of each candidate's figures and all the paper's tables."""
        return models.OpenCell(**self._get(_path(name, "/cell"), document=document, outcome=outcome))

    def answer(self, name: str, answer: models.CellAnswer) -> models.Answered:
        """Decide a cell. The grid and the findings show it at once, and the grade once the answer's `job` is done."""
        return models.Answered(**self._post(_path(name, "/cell"), answer.model_dump()))

    def preview_answer(self, name: str, answer: models.CellAnswer) -> models.Candidate:
        """Return the numbers that an answer would give. Nothing is stored."""
        return models.Candidate(**self._post(_path(name, "/cell/preview"), answer.model_dump()))

    def save_grid(self, name: str, file: File) -> None:
        """Save the grid as an .xlsx workbook, which `apply_grid` takes back."""
        self._download(_path(name, "/grid/sheet"), file)

    def apply_grid(self, name: str, file: File, *, overrule: bool = False) -> models.AppliedGrid:
        """Take a workbook back, and return what became of each changed row."""
        return models.AppliedGrid(**self._upload(_path(name, "/grid/files"), [file], overrule=overrule))

    def findings(self, name: str, outcome: str | None = None) -> list[models.ProtocolFinding]:
        """Return the summary of findings: a row for each outcome, or for one."""
        return [models.ProtocolFinding(**row) for row in self._get(_path(name, "/findings"), outcome=outcome)]

    def sensitivity(self, name: str, outcome: str) -> models.Sensitivity:
        """Return an outcome's three sensitivity analyses, and its subgroups."""
        return models.Sensitivity(**self._get(_path(name, "/sensitivity"), outcome=outcome))

    def save_protocol_forest(self, name: str, outcome: str, file: File, *, only: Only | None = None) -> None:
        """Save an outcome's forest plot, as .svg or .png."""
        self._download(_path(name, "/forest"), file, outcome=outcome, format=_format(file), only=only)

    def judge_domain(self, name: str, judgement: models.DomainJudgement) -> models.Job:
        """Overrule one of GRADE's domains for an outcome. The job moves its certainty."""
        return models.Job(**self._post(_path(name, "/judgements"), judgement.model_dump()))

    def second_reading(self, name: str, reading: models.SecondReading) -> models.Answered:
        """Record an agent's answer to an open cell. Agreement with our reader makes it accepted."""
        return models.Answered(**self._post(_path(name, "/cell/second-reading"), reading.model_dump()))

    def save_protocol_report(self, name: str, file: File) -> None:
        """Save the written review, as .docx or .html."""
        self._download(_path(name, "/report"), file, format=_format(file))

    def save_flow_diagram(self, name: str, file: File) -> None:
        """Save the PRISMA flow diagram, as .svg or .png."""
        self._download(_path(name, "/flow/diagram"), file, format=_format(file))

    def search_for_protocol(self, name: str) -> models.Job:
        """Send the protocol's search to PubMed now. The job adds, screens and reads the new papers."""
        return models.Job(**self._post(_path(name, "/searches")))

    def protocol_searches(self, name: str) -> list[models.Search]:
        """Return the runs of the protocol's search, the newest first."""
        return [models.Search(**row) for row in self._get(_path(name, "/searches"))]

    def protocol_changes(self, name: str) -> list[models.ConclusionChange]:
        """Return each time that an outcome's conclusion changed, with what changed it, the newest first."""
        return [models.ConclusionChange(**row) for row in self._get(_path(name, "/changes"))]
