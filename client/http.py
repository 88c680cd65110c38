"""The HTTP client."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, Self

import httpx

from edgeproof.client import models

PAGE = 1000
Paths = Iterable[str | os.PathLike[str]]


class ApiError(Exception):
    """`status` is the HTTP status, or None if the API could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


class Client:
    """With no arguments it reads EDGEPROOF_API_URL and EDGEPROOF_API_KEY: see `edgeproof env`."""

    def __init__(self, url: str | None = None, key: str | None = None, *, timeout: float = 600) -> None:
        url, key = url or os.environ.get("EDGEPROOF_API_URL"), key or os.environ.get("EDGEPROOF_API_KEY")
        if not url or not key:
            raise ApiError("No API address or key. Pass them, or export what `edgeproof env` prints.")
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/v1",
            headers={"Authorization": f"Bearer {key}"},
            timeout=httpx.Timeout(timeout, connect=10),
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost"),
        )

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, method: str, path: str, **options: Any) -> Any:
        try:
            response = self._http.request(method, path, **options)
        except httpx.TransportError as error:
            raise ApiError(f"Cannot reach the API at {self._http.base_url}: {error}") from error
        return _checked(response).json()

    def _get(self, path: str, **parameters: Any) -> Any:
        return self._send("GET", path, params=_given(parameters))

    def _pages(self, path: str, cursor: str | None, **parameters: Any) -> Iterator[Any]:
        """Follows `cursor` from page to page, or counts an offset if there is none."""
        position: dict[str, Any] = {}
        while True:
            yield from (page := self._get(path, limit=PAGE, **parameters, **position))
            if len(page) < PAGE:
                return
            position = {"after": page[-1][cursor]} if cursor else {"offset": position.get("offset", 0) + PAGE}

    def _upload(self, path: str, paths: Paths, **parameters: Any) -> models.Job:
        with ExitStack() as stack:
            found = [Path(os.path.abspath(one)) for one in paths]
            files = [("files", (file.as_posix(), stack.enter_context(file.open("rb")))) for file in found]
            return models.Job(**self._send("POST", path, files=files, params=_given(parameters)))

    def status(self) -> models.Status:
        return models.Status(**self._get("/status"))

    def add(self, paths: Paths) -> models.Job:
        """Store files as evidence."""
        return self._upload("/documents/files", paths)

    def add_documents(self, rows: Iterable[Mapping[str, Any]]) -> models.Job:
        return models.Job(**self._send("POST", "/documents", json=list(rows)))

    def documents(self) -> Iterator[models.DocumentSummary]:
        return (models.DocumentSummary(**row) for row in self._pages("/documents", "key"))

    def document(self, name: str) -> models.Document:
        return models.Document(**self._get("/document", name=name))

    def retract(self, source: str, *, undo: bool = False) -> models.Job:
        return models.Job(**self._send("POST", "/sources/retract", params={"name": source, "undo": undo}))

    def remove(self, source: str) -> models.Job:
        """Delete a source's documents and the rows that cite it."""
        return models.Job(**self._send("DELETE", "/sources", params={"name": source}))

    def add_schema(self, yaml: str | bytes, *, name: str = "schema") -> None:
        """Add predicates to the project's schema, replacing those of the same name."""
        headers = {"Content-Type": "application/yaml"}
        self._send("PATCH", "/schema", content=yaml, params={"name": name}, headers=headers)

    def ingest(self, paths: Paths, *, budget: models.Budget | None = None) -> models.Job:
        return self._upload("/claims/files", paths, **vars(budget or models.Budget()))

    def check(
        self,
        paths: Paths,
        *,
        method: models.Method | None = None,
        budget: models.Budget | None = None,
        store: bool = True,
    ) -> models.Job:
        """Like `ingest`, with `results` for each row. With `store=False` the graph is left alone."""
        return self._upload("/checks", paths, method=method, store=store, **vars(budget or models.Budget()))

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
        headers = _given({"Idempotency-Key": idempotency_key})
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
        filters = {"subject": subject, "predicate": predicate, "object": object, "gate": gate}
        return (
            models.Claim(**row) for row in self._pages("/claims", "claim_id", verdict=verdict, state=state, **filters)
        )

    def claim(self, claim_id: str) -> models.Provenance:
        return models.Provenance(**self._get(f"/claims/{claim_id}"))

    def release(self, claim_id: str) -> models.Claim:
        """Let a quarantined claim become an edge."""
        return models.Claim(**self._send("POST", f"/claims/{claim_id}/release"))

    def rank(
        self, outcome: str | None = None, predicate: str | None = None, *, negated: bool = False
    ) -> Iterator[models.Claim]:
        rows = self._pages("/rankings", None, outcome=outcome, predicate=predicate, negated=negated)
        return (models.Claim(**row) for row in rows)

    def query(
        self,
        cypher: str | None = None,
        parameters: Mapping[str, Any] | None = None,
        *,
        name: str | None = None,
        limit: int = 10_000,
    ) -> models.Table:
        body = {"cypher": cypher, "name": name, "parameters": dict(parameters or {}), "limit": limit}
        return models.Table(**self._send("POST", "/query", json=body))

    def named_queries(self) -> dict[str, str]:
        return dict(self._get("/queries"))

    def jobs(self, limit: int = 20) -> list[models.Job]:
        return [models.Job(**row) for row in self._get("/jobs", limit=limit)]

    def job(self, job_id: str) -> models.Job:
        return models.Job(**self._get(f"/jobs/{job_id}"))

    def wait(
        self,
        job: models.Job,
        *,
        until: Literal["stored", "done"] = "done",
        progress: Callable[[models.Job], None] | None = None,
        timeout: float | None = None,
    ) -> models.Job:
        """Also returns if the job pauses, fails or is cancelled. Rides out a minute's outage."""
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
        return (models.Result(**row) for row in self._pages(f"/jobs/{job_id}/results", "position"))

    def rejections(self, job_id: str) -> Iterator[models.Rejection]:
        return (models.Rejection(**row) for row in self._pages(f"/jobs/{job_id}/rejections", None))

    def cancel(self, job_id: str) -> models.Job:
        return models.Job(**self._send("POST", f"/jobs/{job_id}/cancel"))

    def resume_job(self, job_id: str, budget: models.Budget | None = None) -> models.Job:
        """Go on with a job that spent its budget, under a new one or none."""
        return models.Job(**self._send("POST", f"/jobs/{job_id}/resume", json=vars(budget or models.Budget())))

    def failures(self, job_id: str | None = None) -> list[models.Failure]:
        return [models.Failure(**row) for row in self._get("/failures", job=job_id)]

    def retry(self, job_id: str | None = None) -> int:
        """Queue failed work again, and say how much there was."""
        return int(self._send("POST", "/failures/retry", params=_given({"job": job_id})))

    def revalidate(self) -> models.Job:
        return models.Job(**self._send("POST", "/validation/repeat"))

    def pause(self) -> None:
        self._send("POST", "/validation/pause")

    def resume(self) -> None:
        self._send("POST", "/validation/resume")

    def calibrate(self, job_id: str, labels: Mapping[str, bool]) -> models.Calibration:
        """`labels` says, by each result's `position`, whether that row of a check is true."""
        return models.Calibration(**self._send("POST", f"/jobs/{job_id}/calibrate", json=dict(labels)))

    def watch(self, options: models.WatchOptions) -> list[models.Watch]:
        return [models.Watch(**row) for row in self._send("POST", "/watches", json=vars(options))]

    def preview_watch(self, options: models.WatchOptions) -> list[models.Preview]:
        return [models.Preview(**row) for row in self._send("POST", "/watches/preview", json=vars(options))]

    def watches(self) -> list[models.Watch]:
        return [models.Watch(**row) for row in self._get("/watches")]

    def unwatch(self, types: Sequence[str], *, remove: bool = False) -> None:
        """Stop watching. With `remove`, also take everything we wrote off those edges."""
        self._send("DELETE", "/watches", params={"types": list(types), "remove": remove})

    def events(self, after: int | None = None) -> Iterator[models.Event]:
        """Verdict changes after event number `after`, or from now on. Reconnects by itself."""
        while True:
            try:
                with self._http.stream("GET", "/events", params=_given({"after": after})) as response:
                    if response.is_error and response.status_code != 503:
                        response.read()
                        _checked(response)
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


def _checked(response: httpx.Response) -> httpx.Response:
    if response.is_error:
        is_problem = "json" in response.headers.get("content-type", "")
        detail = response.json().get("detail") if is_problem else f"HTTP {response.status_code}"
        raise ApiError(str(detail), response.status_code)
    return response
