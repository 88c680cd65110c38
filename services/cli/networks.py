"""Printing a network's tables."""

from collections.abc import Sequence
from typing import Any

from edgeproof.client import models
from edgeproof.services.cli.output import Format, certainty, printable, say, show

_PAIR = ("subject", "comparator", "evidence")
_COLUMNS: dict[models.NetworkTable, Sequence[str]] = {
    "ranking": (
        "rank",
        "subject",
        "effect",
        "evidence",
        "p_score",
        "studies",
        "participants",
        "certainty",
        "lowered for",
    ),
    "league": ("subject", "comparator", "effect", "evidence"),
    "heterogeneity": ("studies", "comparisons", "method", "tau2", "i2", "q", "q_within", "q_between"),
    "splits": ("subject", "comparator", "effect", "direct", "indirect", "direct_share", "p_value"),
    "domains": (*_PAIR, "domain", "rating", "reason"),
    "contributions": (*_PAIR, "study", "share"),
    "studies": ("study", "treatments", "role", "part", "participants", "note"),
}


def _line(row: dict[str, Any]) -> dict[str, Any]:
    """Return a row's cells as a table shows them."""
    line = row | {name: str(models.Effect(**row[name])) for name in ("effect", "direct", "indirect") if row.get(name)}
    line |= {name: str(models.QTest(**row[name])) for name in ("q", "q_within", "q_between") if name in row}
    line |= {name: f"{row[name]:.1%}" for name in ("share", "direct_share") if name in row}
    if "p_score" not in row:
        return line
    line |= {"p_score": f"{row['p_score']:.2f}", "studies": row["evidence_studies"], "lowered for": row["lowered_for"]}
    if row["evidence"] == "reference":
        return line | {"effect": None, "certainty": None}
    return line | {"certainty": certainty(row)}


def _show_part(found: models.Network, part: models.NetworkPart, table: models.NetworkTable) -> None:
    rows = [row for row in found.table(table) if row["part"] == part.part]
    if table == "league":
        place = {name: at for at, name in enumerate(part.treatments)}
        rows = [row for row in rows if place[row["subject"]] < place[row["comparator"]]]
    against = f", against {part.reference}" * (table == "ranking")
    of = f" (part {part.part} of {len(found.parts)})" * (len(found.parts) > 1)
    print(printable(f"What {found.predicate} {found.outcome}{against}{of}"), end="\n\n", flush=True)
    show(map(_line, rows), Format.table, _COLUMNS[table])
    print(f"\n{part}\n" if table == "ranking" else "", flush=True)


def show_network(found: models.Network, table: models.NetworkTable, how: Format) -> None:
    """Print one of a network's tables, and then its notes."""
    if how is not Format.table or table == "studies":
        show(found.table(table), how, _COLUMNS[table])
    else:
        for part in found.parts:
            _show_part(found, part, table)
    for note in found.notes:
        say(printable(note))
    if how is Format.table and table == "ranking":
        say("A P-score says nothing of certainty. --show gives the league table, the studies and the reasons.")
