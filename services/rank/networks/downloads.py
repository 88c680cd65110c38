"""A network as files: its two plots, and its tables as CSV or a workbook."""

from collections.abc import Iterator, Mapping, Sequence
from typing import IO, Any, Literal, get_args

from edgeproof.client import models
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.formats.exports.tables import save_csv, save_xlsx
from edgeproof.core.synthesis.network import plots
from edgeproof.services.rank.networks import treatments
from edgeproof.services.rank.networks.gathering import NetworkAsked
from edgeproof.services.runtime.project import Project

_EFFECT = ("measure", "estimate", "ci_low", "ci_high", "unit", "prediction_low", "prediction_high")
_PAIR = ("part", "subject", "comparator", "evidence")
_COLUMNS: dict[models.NetworkTable, Sequence[str]] = {
    "ranking": (
        *("part", "rank", "subject", "predicate", "object", "comparator", "evidence", *_EFFECT, "p_score"),
        *("effect_conclusion", "evidence_grade", "evidence_score", "evidence_uncertainty", "lowered_for"),
        *("effect_confirmed", "evidence_studies", "participants", "claim_id"),
    ),
    "league": (*_PAIR, *_EFFECT),
    "heterogeneity": (
        *("part", "reference", "treatments", "studies", "comparisons", "method", "tau2", "i2"),
        *(f"{test}{end}" for test in ("q", "q_within", "q_between") for end in ("", "_freedom", "_p_value")),
    ),
    "splits": (
        *(*_PAIR, *_EFFECT[:5]),
        *(f"{side}_{name}" for side in ("direct", "indirect") for name in ("estimate", "ci_low", "ci_high")),
        *("direct_share", "p_value"),
    ),
    "domains": (*_PAIR, "domain", "rating", "reason"),
    "contributions": (*_PAIR, "study", "source", "share"),
    "studies": ("study", "source", "treatments", "role", "part", "participants", "note"),
}


def plot(project: Project, asked: NetworkAsked, kind: str, number: int | None, format_: str) -> bytes:
    """Return the plot of the whole network, or the forest plot of one part: by default, that of the reference."""
    fitted, ranked = treatments.worked_out(project, asked)
    if kind == "network":
        return plots.network_plot(f"The studies of {fitted.outcome}", fitted.network, format_)
    parts = fitted.network.parts
    number = number or next((at for at, one in enumerate(parts, 1) if fitted.reference in one.treatments), 1)
    if number > len(parts):
        raise NotFoundError(f"The network has no part {number}. The last is part {len(parts)}.")
    title = f"What {fitted.towards} {fitted.outcome}{f', part {number} of {len(parts)}' if parts[1:] else ''}"
    return ranked[number - 1].forest(title, format_)


def _flat(row: Mapping[str, Any]) -> dict[str, Any]:
    """Return a row with no nesting: an effect's figures under their own names, and other figures behind a prefix."""
    cells: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, dict):
            prefix = "" if name == "effect" else f"{name}_"
            cells |= {name if own == "q" else prefix + own: item for own, item in value.items()}
        else:
            cells[name] = value
    return cells


def _table(found: models.Network, name: models.NetworkTable) -> Iterator[Sequence[Any]]:
    yield _COLUMNS[name]
    for cells in map(_flat, found.table(name)):
        yield ["; ".join(one) if isinstance(one, list) else one for one in map(cells.get, _COLUMNS[name])]


def _league_grid(found: models.Network) -> Iterator[Sequence[str]]:
    """Yield the league table as journals print it, with each row's treatment against each column's."""
    cells = {
        (one.subject, one.comparator): f"{one.effect}{', indirect' * (one.evidence == 'indirect')}"
        for one in found.league
    }
    for part in found.parts:
        yield ["Row against column", *part.treatments]
        yield from ([row, *(cells.get((row, column), "") for column in part.treatments)] for row in part.treatments)
        yield []


def write(
    project: Project, asked: NetworkAsked, format_: Literal["csv", "xlsx"], table: models.NetworkTable, file: IO[bytes]
) -> None:
    """Write one table as CSV, or all as a workbook that opens on the one asked for."""
    wanted = get_args(models.NetworkTable) if format_ == "xlsx" else (table,)
    found = treatments.rank(project, asked, [one for one in get_args(models.NetworkDetail) if one in wanted]).shown
    if format_ == "csv":
        save_csv(_table(found, table), file)
        return
    sheets: dict[str, Iterator[Sequence[Any]]] = {name: _table(found, name) for name in (table, *wanted)}
    save_xlsx(sheets | {"league grid": _league_grid(found), "notes": ([one] for one in found.notes)}, file)
