"""The HTTP client."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from edgeproof.client import models
from edgeproof.client.evaluation import EvaluationCalls
from edgeproof.client.extraction import ExtractionCalls
from edgeproof.client.protocols import ProtocolCalls
from edgeproof.client.rankings import RankingCalls
from edgeproof.client.readings import ReadingCalls
from edgeproof.client.transport import ApiError, File, Paths, checked, given


def _layout(mapping: Mapping[str, str] | None, columns: Sequence[str] | None, encoding: str | None) -> dict[str, Any]:
    return {
        "encoding": encoding,
        "map": [f"{ours}={theirs}" for ours, theirs in (mapping or {}).items()],
        "columns": ",".join(columns or ()) or None,
    }


class Client(ReadingCalls, ProtocolCalls, ExtractionCalls, RankingCalls, EvaluationCalls):
    """A connection to one project, with a method for each thing that the API does.

    With no arguments it finds the project as the `edgeproof` command does: from EDGEPROOF_API_URL and
    EDGEPROOF_API_KEY, the settings file, or the local project in EDGEPROOF_HOME. It starts no servers. Methods that
    return a job return at once: pass the job to `wait`.
    """

    def status(self, *, wait: float = 120) -> models.Status:
        """Return the project's counts, workers and queue. ApiError names a server that is silent for `wait` seconds."""
        return models.Status(**self._send("GET", "/status", params={"wait": wait}, timeout=wait * 1.25 + 0.5))

    def add(self, paths: Paths, *, encoding: str | None = None, same_name: models.SameName = "replace") -> models.Job:
        """Store files as evidence. Without `encoding`, that of a text file is guessed, and the job's notes say so.

        A changed file replaces its stored text. With `same_name`, "keep" stores both, and "ask" rejects the file.
        """
        return models.Job(**self._upload("/documents/files", paths, encoding=encoding, same_name=same_name))

    def add_documents(self, rows: Iterable[Mapping[str, Any]]) -> models.Job:
        """Store documents given as rows, each with at least an `id` and a `text`."""
        return models.Job(**self._send("POST", "/documents", json=list(rows)))

    def documents(self) -> Iterator[models.DocumentSummary]:
        """Yield every stored document, without its text."""
        return (models.DocumentSummary(**row) for row in self._pages("/documents", "key"))

    def document(self, name: str) -> models.Document:
        """Return a document with its text, by any of its names."""
        return models.Document(**self._get("/document", name=name))

    def source(self, name: str) -> models.Source:
        """Return the documents that retracting a name would cover, and the other reports of the same study."""
        return models.Source(**self._get("/source", name=name))

    def retract(self, source: str, *, undo: bool = False, study: bool = False) -> models.Job:
        """Mark a source as retracted, so that it no longer counts. `undo` reverses that.

        With `study`, every report of the same study is covered.
        """
        return models.Job(**self._post("/sources/retract", name=source, undo=undo, study=study))

    def remove(self, source: str) -> models.Job:
        """Delete a source's documents and the rows that cite it."""
        return models.Job(**self._send("DELETE", "/sources", params={"name": source}))

    def add_schema(self, yaml: str | bytes, *, name: str = "schema") -> None:
        """Add predicates to the project's schema, replacing those of the same name."""
        headers = {"Content-Type": "application/yaml"}
        self._send("PATCH", "/schema", content=yaml, params={"name": name}, headers=headers)

    def ingest(
        self,
        paths: Paths,
        *,
        budget: models.Budget | None = None,
        mapping: Mapping[str, str] | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        same_name: models.SameFile = "match",
    ) -> models.Job:
        """Store and validate the triples in some files.

        `mapping` gives your name for each of our columns. `columns` names the columns of a table that has no
        header. A table that is loaded again under its name replaces its earlier rows, unless `same_name` is "keep".
        """
        options = vars(budget or models.Budget()) | _layout(mapping, columns, encoding)
        return models.Job(**self._upload("/claims/files", paths, same_name=same_name, **options))

    def unload(self, job_id: str) -> models.Job:
        """Undo an `ingest` or a `check`: take its rows out, and put back those that it replaced."""
        return models.Job(**self._send("POST", f"/jobs/{job_id}/unload"))

    def check(
        self,
        paths: Paths,
        *,
        method: models.Method | None = None,
        budget: models.Budget | None = None,
        store: bool = True,
        mapping: Mapping[str, str] | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        same_name: models.SameFile = "match",
    ) -> models.Job:
        """Validate the triples in some files, keeping a result for each row: see `results`.

        With `store=False`, no claim or edge is written. The other options are those of `ingest`.
        """
        options = vars(budget or models.Budget()) | _layout(mapping, columns, encoding)
        return models.Job(
            **self._upload("/checks/files", paths, method=method, store=store, same_name=same_name, **options)
        )

    def write(
        self,
        rows: Iterable[Mapping[str, Any]],
        *,
        wait: float = 0,
        policy: models.Policy = "annotate",
        accept: Sequence[models.Label] = ("supported",),
        idempotency_key: str | None = None,
    ) -> models.Written:
        """Write claims ahead of bulk work, waiting up to `wait` seconds for their verdicts."""
        body = {"rows": list(rows), "wait": wait, "policy": policy, "accept": list(accept)}
        headers = given({"Idempotency-Key": idempotency_key})
        return models.Written(**self._send("POST", "/claims", json=body, headers=headers))

    def claims(
        self,
        *,
        verdict: models.Label | None = None,
        state: models.State | None = None,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        gate: models.Gate | None = None,
    ) -> Iterator[models.Claim]:
        """Yield the claims that pass every filter. `subject` and `object` match any part of a name."""
        filters = {"subject": subject, "predicate": predicate, "object": object, "gate": gate}
        return (
            models.Claim(**row) for row in self._pages("/claims", "claim_id", verdict=verdict, state=state, **filters)
        )

    def claim(self, claim_id: str) -> models.Provenance:
        """Return one claim with its attestations, past verdicts and reviews."""
        return models.Provenance(**self._get(f"/claims/{claim_id}"))

    def release(self, claim_id: str) -> models.Claim:
        """Let a quarantined claim become an edge."""
        return models.Claim(**self._send("POST", f"/claims/{claim_id}/release"))

    def search(
        self,
        text: str,
        *,
        verdict: models.Label | None = None,
        limit: int = 10,
        by: Literal["names", "meaning"] = "names",
    ) -> list[models.Claim]:
        """Return the claims that best match a text: by the words of their names, or by what a question means."""
        return [models.Claim(**row) for row in self._get("/search", text=text, verdict=verdict, limit=limit, by=by)]

    def query(
        self,
        cypher: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
        limit: int = 10_000,
    ) -> models.Table:
        """Run read-only Cypher, or the named query `name`."""
        body = {"cypher": cypher, "name": name, "parameters": dict(parameters or {}), "limit": limit}
        return models.Table(**self._send("POST", "/query", json=body))

    def named_queries(self) -> dict[str, str]:
        """Return the Cypher of each named query."""
        return dict(self._get("/queries"))

    def jobs(self, limit: int = 20) -> list[models.Job]:
        """Return recent jobs, the newest first."""
        return [models.Job(**row) for row in self._get("/jobs", limit=limit)]

    def job(self, job_id: str) -> models.Job:
        """Return a job as it stands now."""
        return models.Job(**self._get(f"/jobs/{job_id}"))

    def wait(
        self,
        job: models.Job,
        *,
        until: Literal["stored", "done"] = "done",
        progress: Callable[[models.Job], None] | None = None,
        timeout: float | None = None,
    ) -> models.Job:
        """Wait until a job is done, or only stored, and return it.

        It also returns if the job pauses, fails or is cancelled. The API may be away for up to a minute meanwhile.
        """
        started = answered = time.monotonic()
        while job.state in ("receiving", "running") and not (until == "stored" and job.stored):
            if timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError(f"Job {job.id} is still {job.state} after {timeout} seconds.")
            time.sleep(min(1.0, 0.05 + (time.monotonic() - started) / 20))
            try:
                job, answered = self.job(job.id), time.monotonic()
            except ApiError as error:
                if error.status not in (None, 503) or time.monotonic() - answered > 60:
                    raise
            if progress:
                progress(job)
        return job

    def results(self, job_id: str) -> Iterator[models.Result]:
        """Yield a check's result for each row, in the order of the file."""
        return (models.Result(**row) for row in self._pages(f"/jobs/{job_id}/results", "position"))

    def rejections(self, job_id: str) -> Iterator[models.Rejection]:
        """Yield the rows and files that a job did not load, each with its reason."""
        return (models.Rejection(**row) for row in self._pages(f"/jobs/{job_id}/rejections", None))

    def changes(self, job_id: str, *, offset: int = 0, limit: int = 1000) -> models.ChangeListing:
        """Return the claims whose verdict, effect, grade or number of studies a job changed, before and after."""
        return models.ChangeListing(**self._get(f"/jobs/{job_id}/changes", offset=offset, limit=limit))

    def cancel(self, job_id: str) -> models.Job:
        """Stop a job. What it has stored stays."""
        return models.Job(**self._send("POST", f"/jobs/{job_id}/cancel"))

    def resume_job(self, job_id: str, budget: models.Budget | None = None) -> models.Job:
        """Go on with a job that spent its budget, under a new one or none."""
        return models.Job(**self._send("POST", f"/jobs/{job_id}/resume", json=vars(budget or models.Budget())))

    def failures(self, job_id: str | None = None) -> list[models.Failure]:
        """Return the work that was given up on, with each cause."""
        return [models.Failure(**row) for row in self._get("/failures", job=job_id)]

    def retry(self, job_id: str | None = None) -> int:
        """Queue failed work again, and return how many items that was."""
        return int(self._send("POST", "/failures/retry", params=given({"job": job_id})))

    def dismiss(self, job_id: str | None = None) -> int:
        """Turn failed files and tasks into their jobs' rejections, and return how many that was. Claims stay."""
        return int(self._send("POST", "/failures/dismiss", params=given({"job": job_id})))

    def revalidate(self) -> models.Job:
        """Judge every claim again."""
        return models.Job(**self._send("POST", "/validation/repeat"))

    def pause(self) -> None:
        """Stop validating. New claims are still stored, as pending."""
        self._send("POST", "/validation/pause")

    def resume(self) -> None:
        """Start validating again after `pause`."""
        self._send("POST", "/validation/resume")

    def calibrate(self, job_id: str, labels: Mapping[str, bool]) -> models.Calibration:
        """Refit the probabilities of a check's method to your labels.

        `labels` maps each result's `position` to whether that row is true.
        """
        return models.Calibration(**self._send("POST", f"/jobs/{job_id}/calibrate", json=dict(labels)))

    def watch(self, options: models.WatchOptions) -> list[models.Watch]:
        """Start validating edges of some types, whoever writes them."""
        return [models.Watch(**row) for row in self._send("POST", "/watches", json=options.model_dump())]

    def preview_watch(self, options: models.WatchOptions) -> list[models.Preview]:
        """Return what `watch` would do, and write nothing."""
        return [models.Preview(**row) for row in self._send("POST", "/watches/preview", json=options.model_dump())]

    def watches(self) -> list[models.Watch]:
        """Return the state of each watched type."""
        return [models.Watch(**row) for row in self._get("/watches")]

    def unwatch(self, types: Sequence[str], *, remove: bool = False) -> None:
        """Stop watching. With `remove`, also take everything we wrote off those edges."""
        self._send("DELETE", "/watches", params={"types": list(types), "remove": remove})

    def report(self, types: Sequence[str] = (), *, examples: int = 3, limit: int = 100) -> models.Report:
        """Return how many edges of each type their own text states, with examples of the errors and Cypher for them."""
        return models.Report(**self._get("/report", types=list(types), examples=examples, limit=limit))

    def events(self, after: int | None = None) -> Iterator[models.Event]:
        """Yield verdict changes after event number `after`, or from now on. It reconnects by itself."""
        import httpx

        while True:
            try:
                with self._http.stream("GET", "/events", params=given({"after": after})) as response:
                    if response.is_error and response.status_code != 503:
                        checked(response)
                    for line in response.iter_lines():
                        if line.startswith("data: "):
                            event = models.Event.model_validate_json(line[6:])
                            after = event.event
                            yield event
                        elif line.startswith("id: ") and after is None:
                            after = int(line[4:])
            except httpx.TransportError as error:
                if after is None:
                    raise ApiError(f"Cannot reach the API at {self._http.base_url}: {error}") from error
            time.sleep(1)

    def retract_listed(self, paths: Paths) -> models.Job:
        """Retract the papers in Retraction Watch's CSV."""
        return models.Job(**self._upload("/retractions/files", paths))

    def export(
        self, file: File, format: Literal["csv", "xlsx", "kgx", "rdf"], *, verdicts: Sequence[models.Label] = ()
    ) -> str:
        """Save the claims, or those with certain verdicts, as a file. Return a note of what it holds."""
        return self._download("/export", file, format=format, verdict=list(verdicts))

    def export_project(self, file: File) -> str:
        """Save the whole project as a JSON Lines archive. Return a note of what it holds, and what it does not."""
        return self._download("/archive", file)

    def import_project(self, file: File) -> dict[str, int]:
        """Load an archive into an empty project, and return the count of each kind of record."""
        return dict(self._upload("/archive/files", [file]))

    def me(self) -> models.Caller:
        """Return the name and role of the key in use."""
        return models.Caller(**self._get("/me"))

    def keys(self) -> list[models.Key]:
        """Return the API keys, without their secrets."""
        return [models.Key(**row) for row in self._get("/keys")]

    def add_key(self, name: str, role: models.Role) -> models.Key:
        """Make an API key. Its secret is returned this once."""
        return models.Key(**self._post("/keys", {"name": name, "role": role}))

    def revoke_key(self, key_id: str) -> models.Key:
        """End an API key at once."""
        return models.Key(**self._send("DELETE", f"/keys/{key_id}"))

    def metrics(self) -> str:
        """Return the metrics, in Prometheus's text format."""
        with self._reaching():
            return checked(self._http.get("/metrics")).text
