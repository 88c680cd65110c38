"""Jobs, and the work that waits in the queue: checks, batches, and what they share with claims."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, TypedDict

from pydantic import TypeAdapter

from edgeproof.core.domain.verdict import Usage, Verdict
from edgeproof.core.formats.rows.fields import TripleRow
from edgeproof.graph._rows import Row, from_row

Lane = Literal["live", "soon", "bulk", "load", "consult", "copy", "task", "waiting", "paused", "failed"]
MODEL_LANES: tuple[Lane, ...] = ("live", "soon", "bulk")
"""The most urgent first."""
IO_LANES: tuple[Lane, ...] = ("copy", "load", "consult", "task")
VerdictState = Literal["pending", "done", "failed"]
JobState = Literal["receiving", "running", "paused", "done", "failed", "cancelled"]
VERDICT_JSON = TypeAdapter(Verdict)


@dataclass(frozen=True, kw_only=True)
class QueuedClaim:
    """The place of a claim, check or batch in the queue."""

    id: str
    lane: Lane | None = None
    """None when there is nothing left to do."""
    job: str | None = None
    attempts: int = 0
    was_due: int | None = None
    """For leased work, when it fell due, in milliseconds since 1970."""
    error: str | None = None
    resume: Lane | None = None
    """For paused or failed work, the lane that it goes back to."""
    drafts: str | None = None
    """For leased work, the unfinished verdict that the last worker handed on."""


@dataclass(frozen=True, kw_only=True)
class CheckRecord(QueuedClaim):
    """One row that is judged for its own sake, and changes no edge."""

    file: str
    line: int
    row: str
    """The row as JSON. `triple` parses it."""
    scope: str
    claim_id: str | None = None
    """None for a benchmark's row, which is stored as no claim."""
    method: str | None = None
    record: str | None = None
    """The verdict as JSON. `verdict` parses it."""

    @cached_property
    def triple(self) -> TripleRow:
        return TripleRow.model_validate_json(self.row)

    @cached_property
    def verdict(self) -> Verdict | None:
        return VERDICT_JSON.validate_json(self.record) if self.record else None


@dataclass(frozen=True, kw_only=True)
class BatchRecord(QueuedClaim):
    """A part of a job: rows or a file to load, a task to run, or a list of claims to wait for."""

    job: str
    kind: str = ""
    """Empty for a batch that only counts claims or rejections. `recheck` waits for claims without counting them."""
    file: str = ""
    payload: bytes | str = b""
    """Compressed rows or a compressed file, or a task's options as JSON. Only a leased batch has it."""
    document_key: str = ""
    pass_name: str = ""
    encoding: str | None = None
    """Of its file, if the user gave one."""
    same_name: str = "replace"
    """What to do if a stored document has its file's name: replace it, keep both, or ask."""
    notes: Sequence[str] = ()
    """What the user should know about rows or files that loaded."""
    rows: int = 0
    loaded: int = 0
    rejected: int = 0
    claims: int = 0
    pending: int = 0
    failed: int = 0
    new_documents: int = 0
    replies: int = 0
    malformed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0

    def unzipped(self) -> bytes:
        """Return the rows or the file that the batch carries."""
        assert not isinstance(self.payload, str), "A task's payload is not compressed."
        return zlib.decompress(self.payload)


def batch_from(row: Row) -> BatchRecord:
    return from_row(BatchRecord, row, pass_name=row.get("pass") or "")


class WorkFields(TypedDict, total=False):
    """The properties to set on a piece of work. None removes one."""

    kind: str
    lane: Lane
    error: str | None
    resume: Lane | None
    drafts: str | None
    recheck: None
    verdict_state: VerdictState
    record: str
    file: str
    payload: bytes | str | None
    document_key: str
    pass_name: str
    encoding: str | None
    same_name: str
    notes: list[str]
    rows: int
    loaded: int
    rejected: int
    claim_ids: list[str]
    claims: int
    pending: int
    new_documents: int
    document_keys: list[str]
    document_names: list[str]
    replaced: list[str]
    replies: int
    malformed: int
    input_tokens: int
    output_tokens: int
    cost: float


@dataclass(frozen=True)
class Move:
    """Where a piece of work goes next. No lane means that it is finished."""

    id: str
    lane: Lane | None = None
    fields: WorkFields = field(default_factory=lambda: WorkFields())
    delay: float = 0.0
    attempts: int = 0
    due: int | None = None
    """Its old place in the queue, for work that was not started."""


@dataclass(frozen=True, kw_only=True)
class JobRecord:
    """Something that a user asked for, with its budget and what it has spent."""

    id: str
    kind: str
    state: JobState
    created_at: datetime
    usage: Usage
    stored: bool = False
    """Whether everything that was sent is in the graph."""
    method: str | None = None
    error: str | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    options: str = "{}"
    idle: float = 0.0
    """Seconds since it was last updated."""
    content: str | None = None
    """For a write through the gate, a digest of the request."""
    attempt: str | None = None
    """For a write through the gate, the call that created the job."""
    who: str | None = None
    inputs: Sequence[str] = ()
    """The first few of the files, documents or sources that it was given."""
    input_count: int = 0
    undoes: bool = False
    """Whether it takes back an earlier job of its kind."""
    same_file: str | None = None
    """Set if an earlier job loaded a file of the same name: `match` if it is to be compared first, or `replace`."""
    superseded_by: str | None = None
    """For a load, the job that loaded one of its files again, or undid it."""
    then_read: bool = False
    """Whether the documents that it adds are to be read into claims, once all are stored."""
    next_job: str | None = None
    """The job that reads them."""
    rejudged: int = 0
    """Of the claims that it had checked, those that were judged again. Its batches count the others."""


class JobFields(TypedDict, total=False):
    """The properties to set on a job. None removes one."""

    state: JobState
    stored: bool
    method: str | None
    error: str | None
    max_tokens: int | None
    max_cost: float | None
    options: str
    content: str
    attempt: str
    who: str | None
    inputs: list[str]
    input_count: int
    undoes: bool
    same_file: str
    superseded_by: str | None
    then_read: bool
    next_job: str
