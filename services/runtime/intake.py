"""Taking in files and rows. They are stored in batches, which workers then load."""

import json
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from edgeproof.client.models import Budget, SameFile
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import digest, source_name
from edgeproof.core.domain.limits import LARGEST_DOCUMENT
from edgeproof.core.domain.study import NCT_NUMBER
from edgeproof.core.formats.decoding import ReadOptions, base_name, suffix
from edgeproof.core.formats.literature import TRIALS_AT_ONCE
from edgeproof.core.formats.papers.documents import unzipped
from edgeproof.core.formats.registry.files import holds_records, records_in
from edgeproof.core.formats.rows.files import read_records
from edgeproof.core.formats.rows.records import JSON_LINES, Columns, Record, Rejection, file_rejection
from edgeproof.core.formats.rows.triples import Upload, read_triples
from edgeproof.graph.claims import loads
from edgeproof.graph.queue import jobs
from edgeproof.graph.records.work import BatchRecord, JobFields, WorkFields
from edgeproof.services.runtime.jobs.origins import origin
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

BATCH_ROWS = 1000
BATCH_CHARACTERS = 1_000_000


def unpack(batch: BatchRecord) -> list[Record]:
    """Return the rows that a batch carries."""
    return [Record(*json.loads(line)) for line in batch.unzipped().splitlines()]


def limits(budget: Budget) -> JobFields:
    """Return a budget as a job's fields."""
    return {"max_tokens": budget.max_tokens, "max_cost": budget.max_cost}


class Intake:
    """A job that is being received. It starts to run when the `with` block ends."""

    def __init__(self, project: Project, kind: str, method: str | None = None, budget: Budget | None = None) -> None:
        if method and (problem := project.settings.lacks_for(method)):
            raise InputError(f"Cannot run this job: {problem}.")
        self._project, self._batches = project, 0
        self.id = uuid.uuid4().hex[:16]
        own_method = None if method == project.settings.method and kind == "check" else method
        fields: JobFields = {"state": "receiving", "method": own_method, **origin(project)}
        jobs.create(project.graph, self.id, kind, fields | limits(budget or Budget()))

    def __enter__(self) -> "Intake":
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        fields: JobFields = {"state": "failed", "error": str(error)} if error else {"state": "running"}
        jobs.update(self._project.graph, self.id, fields, ["receiving"])

    def given(self, names: Sequence[str]) -> None:
        """Record the names of the files or documents that the job is given."""
        jobs.update(self._project.graph, self.id, origin(self._project, names))

    def then_read(self, wanted: bool) -> None:
        """Record whether the job's documents are to be read into claims once they are stored."""
        if wanted:
            jobs.update(self._project.graph, self.id, {"then_read": True})

    def batch(self, fields: WorkFields, rejections: list[Rejection] | None = None, name: str = "") -> None:
        """Store one batch of the job with its rejections, and wake a worker for it. Unless named, it is numbered."""
        graph, self._batches = self._project.graph, self._batches + 1
        name, refused = name or f"{self._batches:07}", rejections or []
        jobs.reject(graph, f"{self.id}/{name}", refused)
        counts: WorkFields = {"rows": fields.get("rows", 0) + len(refused), "rejected": len(refused)}
        jobs.add_batch(graph, self.id, name, fields | counts)
        jobs.update(graph, self.id, {})
        if fields.get("lane"):
            self._project.wake(fields["lane"])

    def records(self, kind: str, found: Iterable[Record | Rejection]) -> None:
        """Store rows in batches of limited size, for workers to load."""
        lines: list[str] = []
        refused: list[Rejection] = []
        size = 0

        def flush() -> None:
            payload = zlib.compress("\n".join(lines).encode(), 1)
            self.batch({"kind": kind, "lane": "load", "payload": payload, "rows": len(lines)}, refused)

        for one in found:
            if isinstance(one, Rejection):
                refused.append(one)
            else:
                lines.append(json.dumps([one.file, one.line, one.fields]))
                size += len(lines[-1])
            if len(lines) + len(refused) >= BATCH_ROWS or size >= BATCH_CHARACTERS:
                flush()
                lines, refused, size = [], [], 0
        if lines or refused:
            flush()

    def triple_files(
        self, uploads: Sequence[Upload], columns: Columns, options: ReadOptions, same_file: SameFile = "keep"
    ) -> None:
        self.given(names := [base_name(path) for path, _ in uploads])
        if same_file != "keep" and loads.named_before(self._project.graph, self.id, names):
            jobs.update(self._project.graph, self.id, {"same_file": same_file})
        self.records("triples", read_triples(uploads, columns, options))
        self._note(options)

    def _note(self, options: ReadOptions) -> None:
        if options.notes:
            self.batch({"notes": options.notes})

    def readings(self, documents: Iterable[Document]) -> None:
        """Add a task for each document to read."""
        for one in documents:
            task: WorkFields = {"document_key": one.key, "document_names": [one.key], "file": one.id}
            self.batch({"kind": "read", "lane": "task", "rows": 1, **task})

    def document_rows(self, found: Iterable[Record | Rejection]) -> None:
        self.records("documents", _without_clashes(found))

    def identifiers(self, names: Sequence[str]) -> None:
        """Add a batch for each PMID or PMCID to fetch, and for every few NCT numbers. Any other name is rejected."""
        self.given(names)
        refused = []
        trials = dict.fromkeys(name.upper() for name in map(source_name, names) if NCT_NUMBER.fullmatch(name))
        for page in in_pages(trials, TRIALS_AT_ONCE):
            self.batch({"kind": "trials", "lane": "load", "file": " ".join(page), "rows": len(page)})
        for name in dict.fromkeys(name for name in map(source_name, names) if name.upper() not in trials):
            if re.fullmatch(r"(PMC)?[0-9]{1,12}", name):
                self.batch({"kind": "identifier", "lane": "load", "file": name, "rows": 1})
            else:
                refused.append(Rejection(name, None, "not a PMID or a PMCID, nor an NCT number"))
        self.batch({}, refused)

    def document_files(self, uploads: Sequence[Upload], options: ReadOptions, same_name: str) -> None:
        self.given([base_name(path) for path, _ in uploads])
        for found in (found for path, stream in uploads for found in unzipped(stream, path)):
            if isinstance(found, Rejection):
                self.batch({}, [found])
                continue
            path, stream = found
            if holds_records(stream, path, options):
                self.records("registry", records_in(stream, path, options))
            elif suffix(path) in JSON_LINES:
                self.document_rows(_records(stream, path, options))
            else:  # A worker parses it, so that a file that crashes a parser cannot take the API down.
                payload = zlib.compress(stream.read(LARGEST_DOCUMENT + 1), 1)
                file: WorkFields = {"payload": payload, "file": path, "encoding": options.encoding}
                self.batch({"kind": "file", "lane": "load", "rows": 1, "same_name": same_name, **file})
        self._note(options)


def _records(stream: IO[bytes], path: str, options: ReadOptions) -> Iterator[Record | Rejection]:
    try:
        yield from read_records(stream, path, options=options)
    except InputError as error:
        yield file_rejection(path, error)


def _without_clashes(found: Iterable[Record | Rejection]) -> Iterator[Record | Rejection]:
    """Yield the rows, but reject one that gives a second text under an id that the same file has used."""
    seen: dict[str, tuple[int, str]] = {}
    for one in found:
        if isinstance(one, Record) and one.fields.get("id") and one.fields.get("text"):
            content = digest(one.fields["text"])
            line, first = seen.setdefault(str(one.fields["id"]), (one.line, content))
            if first != content:
                reason = f"line {line} gave the id {one.fields['id']} to another text"
                one = Rejection(one.file, one.line, reason, json.dumps(one.fields, ensure_ascii=False))
        yield one
