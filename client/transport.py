"""Requests, pages, uploads and downloads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

if TYPE_CHECKING:
    import httpx  # It is imported on first use, so that the command line starts quickly.

PAGE = 1000
File = str | os.PathLike[str]
Paths = Iterable[File]


class ApiError(Exception):
    """A request failed. `status` is the HTTP status, or None if the API could not be reached."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def given(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}


def checked(response: "httpx.Response") -> "httpx.Response":
    """Return a response, or raise ApiError with the API's message if it is an error."""
    if response.is_error:
        response.read()
        is_problem = "json" in response.headers.get("content-type", "")
        detail = response.json().get("detail") if is_problem else f"HTTP {response.status_code}"
        raise ApiError(str(detail), response.status_code)
    return response


class Transport:
    """The connection to one project's API, on which each group of calls is built."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout: float = 600, user: str | None = None
    ) -> None:
        """Connect to the API at `url`, or to the project that the `edgeproof` command would use.

        `user` is the name recorded with reviews made with the project's own key. Other keys carry their own name.
        """
        import httpx

        from edgeproof.client.discovery import NoProjectError, find_api

        try:
            url, key = find_api(url, key)
        except NoProjectError as error:
            raise ApiError(str(error)) from None
        self._http = httpx.Client(
            base_url=f"{url.rstrip('/')}/v1",
            headers=given({"Authorization": f"Bearer {key}", "Edgeproof-User": user and quote(user)}),
            timeout=httpx.Timeout(timeout, connect=10),
            trust_env=httpx.URL(url).host not in ("127.0.0.1", "localhost"),
        )

    def close(self) -> None:
        """Close the connection. Leaving a `with` block does the same."""
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        """Turn a network failure into an ApiError that names the address."""
        import httpx

        try:
            yield
        except httpx.TransportError as error:
            address = self._http.base_url.copy_with(userinfo=b"")
            raise ApiError(f"Cannot reach the API at {address}: {error}") from error

    def _send(self, method: str, path: str, **options: Any) -> Any:
        with self._reaching():
            return checked(self._http.request(method, path, **options)).json()

    def _get(self, path: str, **parameters: Any) -> Any:
        return self._send("GET", path, params=given(parameters))

    def _post(self, path: str, body: Any = None, /, **parameters: Any) -> Any:
        return self._send("POST", path, json=body, params=given(parameters))

    def _pages(self, path: str, cursor: str | None, size: int | None = None, /, **parameters: Any) -> Iterator[Any]:
        """Yield the rows of every page.

        `cursor` is the field that marks a row's place; without one, pages go by offset.
        """
        position: dict[str, Any] = {}
        size = size or PAGE
        while True:
            yield from (page := self._get(path, limit=size, **parameters, **position))
            if len(page) < size:
                return
            position = {"after": page[-1][cursor]} if cursor else {"offset": position.get("offset", 0) + size}

    def _upload(self, path: str, paths: Paths, /, **parameters: Any) -> Any:
        """Post files, each named by its absolute path."""
        with ExitStack() as stack:
            found = [Path(os.path.abspath(one)) for one in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
            files = [("files", (file.as_posix(), stack.enter_context(file.open("rb")))) for file in found]
            return self._send("POST", path, files=files, params=given(parameters))

    def _download(self, path: str, file: File, /, **parameters: Any) -> str:
        """Save a response as a file, and return its note. One that breaks off leaves an existing file as it was."""
        partial = Path(f"{os.fspath(file)}.part")
        try:
            with self._reaching(), self._http.stream("GET", path, params=given(parameters)) as response:
                checked(response)
                with partial.open("wb") as written:
                    written.writelines(response.iter_bytes())
            partial.replace(file)
            return str(response.headers.get("Edgeproof-Note", ""))
        finally:
            partial.unlink(missing_ok=True)
