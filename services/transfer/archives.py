"""A whole project as JSON Lines: a header, one record a line, and an end mark."""

import base64
import json
import uuid
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import IO, Any

from edgeproof.core.domain.errors import InputError
from edgeproof.core.formats.decoding import base_name, unpacked
from edgeproof.core.formats.rows.triples import ARCHIVE_MARK
from edgeproof.graph import archive, documents, migrations, provenance, snapshots, values
from edgeproof.graph.archive import RawRecord
from edgeproof.graph.claims import lookup
from edgeproof.services.read import renewal
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project
from edgeproof.services.transfer.contents import Contents

_IN_HEADER = ("format", "paused", provenance.SETTING)
"""Values that an import sets itself: it pauses first, and links provenance last."""
_LOCAL = (*_IN_HEADER, "project", "migration lock", "imported", "key/", "webhook", snapshots.MARK)
"""Those, and the values that belong to one installation. Keys are secrets, and stay with it."""


def _encode(value: Any) -> dict[str, str]:
    if isinstance(value, bytes | bytearray):
        return {"bytes": base64.b64encode(value).decode()}
    return {"time": value.to_native().isoformat()}


def _decode(value: Any) -> Any:
    if isinstance(value, dict):
        return base64.b64decode(value["bytes"]) if "bytes" in value else datetime.fromisoformat(value["time"])
    if isinstance(value, list) and (
        len(set(map(type, value))) > 1 or any(isinstance(v, list | dict | None) for v in value)
    ):
        raise ValueError("a list must hold values of one plain type")
    return value


def _travels(record: RawRecord) -> bool:
    """Return whether a record belongs in an archive."""
    return record.kind != "value" or not record.key.startswith(_LOCAL)


def write_archive(project: Project, file: IO[bytes]) -> str:
    """Write every record of the project as it was at one moment, and return a note of what the file holds."""
    contents = Contents()

    def line(fields: Mapping[str, object]) -> None:
        file.write(json.dumps(fields, ensure_ascii=False, default=_encode).encode() + b"\n")

    header = {ARCHIVE_MARK: uuid.uuid4().hex, "format": values.get(project.graph, "format")}
    switches = {"provenance": provenance.is_on(project.graph), "paused": project.paused()}
    line(header | {name: True for name, on in switches.items() if on})
    with snapshots.take(project.graph, list(archive.KINDS)) as snapshot:
        for kind in archive.KINDS:
            for record in filter(_travels, snapshot.records(kind)):
                line({"kind": kind, "record": record.properties})
                contents.add_record(record)
    line({"end": True, "holds": (note := contents.of_archive())})
    return note


def _read(stream: IO[bytes], name: str) -> Iterator[RawRecord]:
    """Yield an archive's records, after one of the kind `header`. A damaged or unfinished file raises InputError."""
    stream.seek(0)
    with unpacked(stream, name) as content:
        for number, text in enumerate(content, 1):
            try:
                fields = json.loads(text)
                if number == 1:
                    header = {"id": fields[ARCHIVE_MARK], "format": int(fields["format"])}
                    yield RawRecord("header", header | {on: bool(fields.get(on)) for on in ("provenance", "paused")})
                elif fields.get("end"):
                    return
                elif isinstance(RawRecord(fields["kind"], fields["record"]).key, str):
                    yield RawRecord(fields["kind"], {key: _decode(value) for key, value in fields["record"].items()})
                else:
                    raise ValueError("its key is not text")
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
                raise InputError(
                    f"{name} line {number}: not as `edgeproof export` writes it. Nothing was loaded."
                ) from error
    raise InputError(f"{name}: the file is cut short. Nothing was loaded.")


def restore(project: Project, path: str, stream: IO[bytes]) -> dict[str, int]:
    """Load an archive into an empty project, and return the number of records of each kind.

    The whole file is checked before anything is written. An import that broke off can be run again.
    """
    graph, name, counts = project.graph, base_name(path), dict.fromkeys(archive.KINDS, 0)
    (header,) = [record.properties for record in _read(stream, name) if record.kind == "header"]
    if header["format"] > len(migrations.shipped()):
        raise InputError(
            f"{name} is in format {header['format']}, which is newer than this version. Upgrade Edgeproof."
        )
    if (lookup.count(graph) or documents.any_stored(graph)) and values.get(graph, "imported") != header["id"]:
        raise InputError("This project is not empty. Import into a new EDGEPROOF_HOME, or an empty database.")
    values.put(graph, "imported", header["id"])
    if header["paused"]:
        values.put(graph, "paused", True)
    for kind, found in groupby(_read(stream, name), lambda record: record.kind):
        wanted = (record for record in found if kind != "header" and _travels(record))
        for page in in_pages(wanted, 100 if kind in ("document", "batch", "value") else 1000):
            archive.restore(graph, kind, page)
            counts[kind] += len(page)
    if header["provenance"] or provenance.is_on(graph):
        provenance.link(graph)
    values.put(graph, "imported", None)
    values.put(graph, "format", header["format"])
    migrations.migrate(graph)
    renewal.begin(project)
    return counts
