"""The grid as a workbook, and a workbook's changes as answers.

Each row carries what it held when it was saved. So only what a person changed is applied, and a cell that someone
else has decided since is a conflict and is left alone.
"""

import math
import re
from collections.abc import Iterator, Mapping
from typing import IO, Any, Literal

from pydantic import BaseModel, ValidationError

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError, NotFoundError
from edgeproof.core.domain.identity import digest, normalise
from edgeproof.core.formats.exports.tables import save_xlsx
from edgeproof.core.formats.rows.files import read_records
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.rows.triples import Upload
from edgeproof.graph import protocols
from edgeproof.services.protocols import answering, grid
from edgeproof.services.read.requests import parsed_values
from edgeproof.services.runtime.project import Project

VALUES = (*grid.SHOWN_NUMBERS, "direction")
_CANDIDATES = ("candidate_1", "candidate_2", "candidate_3")
COLUMNS = ("document", "study_name", "outcome", "state", "decision", *VALUES, "quote", "note", *_CANDIDATES, "saved")
_CONFIRM, _ABSENT = ("confirm", "confirmed", "yes", "y", "ok", "x", "true"), ("not reported", "missing", "none", "nr")
_GUIDE = (
    ["To confirm the numbers of a row", "Write confirm under decision."],
    ["To take another candidate", "Write 1, 2 or 3 under decision."],
    ["To give other numbers", "Type over them, or into an empty row. A quote is optional, and must be in the paper."],
    ["If the paper does not report it", "Write not reported under decision."],
    ["To take a decision back", "Write reopen under decision."],
    ["Sort, filter and delete rows as you like", "Leave the column saved as it is: it tells what you changed."],
)
SAME_NUMBER = 1e-6
"""The share by which a number may differ after a spreadsheet program has saved it."""


class _Saved(BaseModel):
    """What a row held when it was saved."""

    protocol: str
    cell: str
    """A digest of its document and outcome, which shows if this column was sorted apart from the others."""
    version: str
    state: str
    values: dict[str, Any]
    candidates: list[tuple[str, str]]
    """The id of each, and a digest of its numbers."""


def _values(numbers: models.ArmNumbers) -> dict[str, Any]:
    return {name: value for name in VALUES if (value := getattr(numbers, name)) is not None}


def _marks(cell: models.GridCell) -> list[tuple[str, str]]:
    return [(one.id, digest(_values(one))[:8]) for one in cell.candidates]


def _place(document: str, outcome: str) -> str:
    return digest(normalise(document), normalise(outcome))[:8]


def _saved(name: str, cell: models.GridCell) -> _Saved:
    held = {"version": cell.version, "state": cell.state, "values": _values(cell), "candidates": _marks(cell)}
    return _Saved(protocol=name, cell=_place(cell.document, cell.outcome), **held)


def _rows(name: str, cells: list[models.GridCell]) -> Iterator[list[Any]]:
    yield list(COLUMNS)
    for cell in cells:
        offered = [one.offered for one in cell.candidates]
        row = (
            vars(cell) | dict(zip(_CANDIDATES, offered, strict=False)) | {"saved": _saved(name, cell).model_dump_json()}
        )
        row["quote"] = cell.candidates[0].quote if cell.state != "missing" else None
        yield [row.get(column) for column in COLUMNS]


def write(project: Project, name: str, file: IO[bytes]) -> None:
    """Write the grid, with the cells that could most change a conclusion first."""
    name = protocols.get(project.graph, name).protocol.name
    sheets = {"grid": _rows(name, grid.cells(project, name, "impact")), "how to": [["To do this", "Do this"], *_GUIDE]}
    save_xlsx(sheets, file)


def _is_same(first: Any, second: Any) -> bool:
    if isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=SAME_NUMBER)
    return bool((first or None) == (second or None) if isinstance(first or second, bool) else first == second)


def _held(record: Record, name: str, now: models.GridCell) -> _Saved:
    """Return what a row held when it was saved. A row that a person added is compared with the cell as it is."""
    if not (text := record.fields.get("saved")):
        return _saved(name, now)
    try:
        saved = _Saved.model_validate_json(text)
    except ValidationError as error:
        raise InputError(
            "Its column `saved` has been changed. Empty it, to compare the row with the cell as it is."
        ) from error
    if normalise(saved.protocol) != normalise(name):
        raise InputError(f"It was saved from the protocol {saved.protocol}.")
    if saved.cell != _place(record.fields["document"], record.fields["outcome"]):
        raise InputError("Its column `saved` is that of another row. Sort all the columns together.")
    return saved


def _decision(fields: Mapping[str, str], saved: _Saved) -> str:
    """Return what a row asks for: `confirm`, a candidate's place, `not reported`, `reopen`, or nothing."""
    word, state = (normalise(fields.get(column, "")).replace("_", " ").rstrip(".") for column in ("decision", "state"))
    column, word = ("decision", word) if word or state in ("", saved.state) else ("state", state)
    if place := re.fullmatch(r"(?:candidate )?([123])(?:[.,]0+)?", word):
        return place[1]
    if word in ("", "reopen") or word in (*_CONFIRM, *_ABSENT):
        return "confirm" if word in _CONFIRM else "not reported" if word in _ABSENT else word
    raise InputError(f"{column} cannot be {fields[column]!r}. Write confirm, 1, 2, 3, not reported or reopen.")


def _answer(record: Record, saved: _Saved, now: models.GridCell, present: set[str]) -> models.CellAnswer | None:
    """Return the answer that a row gives, or None if it is as it was saved. `present` are the file's columns."""
    fields, decision = record.fields, _decision(record.fields, saved)
    typed = parsed_values("edit", {name: fields.get(name) for name in VALUES if name in present})
    changed = {name: value for name, value in typed.items() if not _is_same(value, saved.values.get(name))}
    asked = models.CellAnswer(document=now.document, outcome=now.outcome, replaces=saved.version)
    if decision in ("not reported", "reopen"):
        if any(value is not None for value in changed.values()):
            raise InputError(f"It has new numbers, and also says {decision}. Take one of them out.")
        return asked.model_copy(update={"not_reported": decision != "reopen", "reopen": decision == "reopen"})
    if not (decision or changed):
        return None
    if changed and not any(value is not None for value in typed.values()):
        raise InputError("Its numbers have been deleted. If the paper has none, write not reported under decision.")
    at = int(decision) if decision.isdigit() else int(saved.state != "missing")
    if at > len(saved.candidates) or not (at or changed):
        raise InputError(f"There is no candidate {at}." if at else "It has no numbers to confirm.")
    if at and saved.candidates[at - 1][0] not in dict(_marks(now)):
        raise ConflictError("The paper has been read again, and that candidate is gone. Save the grid again.")
    if at and saved.candidates[at - 1] not in _marks(now) and now.version == saved.version:
        raise ConflictError(f"Its numbers have changed since it was saved, to {now}. Save the grid again.")
    quote = fields.get("quote")
    quote = None if any(normalise(one.quote) == normalise(quote or "") for one in now.candidates) else quote
    candidate = saved.candidates[at - 1][0] if at else None
    # The numbers that were left alone are the person's too, should another have changed them since.
    values = {name: saved.values.get(name) for name in VALUES[:-1]} if at == 1 and now.version != saved.version else {}
    return asked.model_copy(update={"candidate": candidate, "values": values | changed, "quote": quote})


def _is_decided_so(project: Project, name: str, answer: models.CellAnswer, now: models.GridCell) -> bool:
    """Return whether a cell already is as an answer would leave it, as when a file is applied twice."""
    if answer.reopen or not now.decided_by:
        return answer.reopen and not now.decided_by
    if answer.not_reported or now.state == "missing":
        return answer.not_reported and now.state == "missing"
    return _values(answering.preview(project, name, answer)) == _values(now)


def apply(project: Project, name: str, upload: Upload, who: str, overrule: bool) -> models.AppliedGrid:
    """Apply each changed row of a workbook, or of one saved as CSV. A row that is refused holds up no other."""
    name, jobs, rows = protocols.get(project.graph, name).protocol.name, [], []
    found = list(read_records(upload[1], upload[0], needed=("document", "outcome")))
    present = {column for one in found if isinstance(one, Record) for column in one.fields}
    cells = {_place(one.document, one.outcome): one for one in grid.cells(project, name)}

    def applied(record: Record) -> Literal["applied", "unchanged"] | None:
        if not all(names := [record.fields.get(column, "") for column in ("document", "outcome")]):
            raise InputError("It needs both a document and an outcome.")
        now = cells.get(place := _place(*names)) or grid.opened(project, name, *names).cell
        if not (answer := _answer(record, _held(record, name, now), now, present)):
            return None
        if _is_decided_so(project, name, answer, now):
            return "unchanged"
        done = answering.answer(project, name, answer.model_copy(update={"overrule": overrule}), who)
        cells[place] = done.cell
        jobs.append(done.job.id)
        return "applied"

    for one in found:
        status: Any = "rejected"
        fields, reason = ({}, one.reason) if isinstance(one, Rejection) else (one.fields, "")
        try:
            status = applied(one) if isinstance(one, Record) else status
        except (ConflictError, InputError, NotFoundError) as error:
            status, reason = "conflict" if isinstance(error, ConflictError) else "rejected", str(error)
        if status:
            place = {column: fields.get(column, "") for column in ("document", "outcome")}
            rows.append(models.Applied(row=one.line or 0, status=status, reason=reason, **place))
    return models.AppliedGrid(rows=rows, jobs=jobs)
