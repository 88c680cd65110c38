"""A protocol's cell as a second reader is given it: the question and the paper, and none of our reader's numbers."""

from typing import Any

from edgeproof.client import models
from edgeproof.services.mcp.results import LONGEST_RESULT, as_json

TEXT_AT_ONCE = LONGEST_RESULT - 4000


def table(printed: models.PrintedTable, first_row: int = 0) -> dict[str, Any]:
    """Return a table's rows by number, each with its cells by column. A long one is cut, and says where to go on."""
    rows: dict[int, dict[int, str]] = {}
    for cell in (one for one in printed.cells if one.text.strip()):
        for column in range(cell.column, cell.column + (cell.columns if cell.row < printed.header_rows else 1)):
            rows.setdefault(cell.row, {})[column] = cell.text
    kept, length, rest = {}, 0, {}
    for number in sorted(one for one in rows if one < printed.header_rows or one >= first_row):
        if (length := length + len(as_json(rows[number]))) > TEXT_AT_ONCE // 2 and number > first_row:
            rest = {"next_row": number}
            break
        kept[number] = rows[number]
    about = {"table": printed.table, "caption": printed.caption, "notes": printed.notes}
    return {name: value for name, value in about.items() if value != ""} | {"rows": kept} | rest


def question(protocol: models.Protocol, opened: models.OpenCell) -> dict[str, Any]:
    """Return what is asked of one paper, with the table or the sentences in which the answer most likely is."""
    (outcome,) = (one for one in protocol.outcomes if protocol.label(one) == opened.cell.outcome)
    results = [result for own in opened.results for result in own]
    likely = next((one.table for result in results for one in result.numbers if one.table is not None), None)
    in_words = {one.quote for one in results if one.quote and all(number.table is None for number in one.numbers)}
    asked = {
        "document": opened.cell.document,
        "title": opened.title,
        "outcome": opened.cell.outcome,
        "also_called": outcome.also,
        "time": outcome.time,
        "intervention": [name for one in protocol.intervention for name in one.names],
        "comparator": [name for one in protocol.comparator for name in one.names],
        "table": next((table(one) for one in opened.tables if one.table == likely), None),
        "sentences": sorted(in_words),
        "other_tables": {one.table: one.caption[:200] for one in opened.tables if one.table != likely},
    }
    return {name: value for name, value in asked.items() if value}
