"""Files as responses."""

from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import IO

from fastapi.responses import StreamingResponse

from edgeproof.core.formats.exports.registry import FORMATS

MEDIA_TYPES = {name: format_.media_type for name, format_ in FORMATS.items()}


def download(write: Callable[[IO[bytes]], str | None], media_type: str) -> StreamingResponse:
    """Return what `write` writes as a download. It is written in full first, so a failure cannot cut it short.

    A note that `write` returns is sent as the header Edgeproof-Note.
    """
    file = TemporaryFile()  # noqa: SIM115
    note = write(file)
    size = file.seek(0, 2)
    file.seek(0)

    def blocks() -> Iterator[bytes]:
        with file:
            yield from iter(partial(file.read, 1 << 20), b"")

    headers = {"Content-Length": str(size)} | ({"Edgeproof-Note": note} if note else {})
    return StreamingResponse(blocks(), media_type=media_type, headers=headers)
