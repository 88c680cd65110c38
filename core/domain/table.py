"""A table as its cells, with their spans, footnote marks and places in the document's text."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal


@dataclass(frozen=True)
class Cell:
    row: int
    column: int
    text: str
    """As printed, without its footnote marks. A line break within the cell is a newline."""
    start: int = 0
    end: int = 0
    """Where the document's text has it. Both are 0 if the text does not."""
    rows: int = 1
    columns: int = 1
    marks: tuple[str, ...] = ()
    """Its footnote marks, such as `a` or `**`."""
    indented: bool = False


@dataclass(frozen=True)
class Posted:
    """What a registry says of one of its tables of results."""

    kind: Literal["outcome", "analyses", "harms", "serious", "other"]
    """`analyses` are those of the outcome before it. `harms` has the totals, and the last two have events by term."""
    title: str = ""
    time_frame: str = ""
    statistic: str = ""
    """The registry's type, such as `LEAST_SQUARES_MEAN`."""
    dispersion: str = ""
    unit: str = ""
    analysed: str = ""
    """What its denominators count, if that is not participants."""
    primary: bool = False
    description: str = ""
    threshold: float | None = None
    """The percentage under which other adverse events need not be listed."""


@dataclass(frozen=True)
class Table:
    caption: str
    """With its label, as in "Table 2 Outcomes at one year"."""
    cells: tuple[Cell, ...]
    """Those that hold something. Rows are numbered from 0, and an empty row has no number."""
    header_rows: int = 1
    notes: str = ""
    start: int = 0
    end: int = 0
    """Where the document's text has its rows."""
    unread: str | None = None
    """Why it has no cells, as when it is a picture."""
    posted: Posted | None = None

    @cached_property
    def grid(self) -> list[list[Cell | None]]:
        """Its cells by row and column. One that spans several places is in each of them."""
        height = max((cell.row + cell.rows for cell in self.cells), default=0)
        width = max((cell.column + cell.columns for cell in self.cells), default=0)
        grid: list[list[Cell | None]] = [[None] * width for _ in range(height)]
        for cell in self.cells:
            for row in range(cell.row, cell.row + cell.rows):
                grid[row][cell.column : cell.column + cell.columns] = [cell] * cell.columns
        return grid
