"""Laying out a table for the terminal. Rich's own takes ten times as long, and holds all its output in memory."""

import os
import shutil
import sys
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

import typer
from rich.cells import cell_len, chop_cells

WIDTH_OF_A_PIPE = 200
GAP = "   "
_STYLES = {"supported": "green", "refuted": "red", "conflicting": "yellow", "unverified": "bright_black"}


def _fitted(wanted: Sequence[int], room: int) -> list[int]:
    """Return the columns' widths. Where they do not fit, the widest share what the others leave."""
    widths = list(wanted)
    for done, at in enumerate(sorted(range(len(wanted)), key=lambda at: wanted[at])):
        widths[at] = min(wanted[at], max(2, room // (len(wanted) - done)))
        room -= widths[at]
    return widths


@lru_cache(maxsize=4096)
def _lines(text: str, width: int) -> list[str]:
    """Return a cell's lines, each padded to the width. Some characters take two places in a terminal."""
    lines = [text] if cell_len(text) <= width else textwrap.wrap(text, width, break_on_hyphens=False)
    lines = [part for line in lines for part in (chop_cells(line, width) if cell_len(line) > width else [line])]
    return [line + " " * (width - cell_len(line)) for line in lines]


def print_table(names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print rows of text under their columns' names. In a terminal, verdicts are coloured."""
    in_terminal = sys.stdout.isatty()
    coloured = in_terminal and not os.environ.get("NO_COLOR")
    room = shutil.get_terminal_size().columns if in_terminal else WIDTH_OF_A_PIPE
    wanted = [max(map(cell_len, {name, *(row[at] for row in rows)})) for at, name in enumerate(names)]
    widths = _fitted(wanted, room - len(GAP) * (len(names) - 1))

    def write(row: Sequence[str], bold: bool = False) -> None:
        for lines in zip_longest(*map(_lines, row, widths)):
            parts = [line or " " * width for line, width in zip(lines, widths, strict=True)]
            if coloured:
                parts = [typer.style(part, _STYLES.get(text), bold=bold) for part, text in zip(parts, row, strict=True)]
            print(GAP.join(parts).rstrip())

    write(names, bold=True)
    print("─" * (sum(widths) + len(GAP) * (len(names) - 1)))
    for row in rows:
        write(row)
    sys.stdout.flush()
