"""What a report is made of. All text is plain: no writer reads markup in it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "unsure", "bad"]
TINTS: dict[Tone, str] = {"good": "DCEFE3", "unsure": "FBF0CF", "bad": "F6D9D5"}
INK, RULE, HEADER_TINT, MUTED = "22303C", "C5CCD2", "EEF1F3", "5A6772"
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def storable(text: str) -> str:
    """Return a text with a space for each character that XML cannot hold, as a PDF's text may have."""
    return _NOT_IN_XML.sub(" ", text)


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""
    """Words in bold before the text."""
    small: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    note: str = ""
    """Smaller words under the text."""
    tone: Tone | None = None


Row = Sequence[Cell | str]


@dataclass(frozen=True)
class Table:
    caption: str
    columns: Sequence[tuple[str, float]]
    """Each one's heading, and its width as a share of any whole."""
    rows: Sequence[Row]

    @property
    def shares(self) -> list[float]:
        whole = sum(width for _, width in self.columns)
        return [width / whole for _, width in self.columns]

    @property
    def cells(self) -> list[list[Cell]]:
        return [[one if isinstance(one, Cell) else Cell(one) for one in row] for row in self.rows]


@dataclass(frozen=True)
class Figure:
    caption: str
    draw: Callable[[Literal["png", "svg"]], bytes]
    width: float = 1.0
    """As a share of the page's."""


Block = Heading | Paragraph | Table | Figure


@dataclass(frozen=True)
class Written:
    """A whole report."""

    title: str
    subtitle: str
    blocks: Sequence[Block]

    def numbered(self) -> list[tuple[Block, str]]:
        """Return each block with its caption, such as "Table 2. Included studies". Only tables and figures have one."""
        counts, found = {Table: 0, Figure: 0}, []
        for block in self.blocks:
            caption = ""
            if isinstance(block, Table | Figure):
                counts[type(block)] += 1
                caption = f"{type(block).__name__} {counts[type(block)]}. {block.caption}"
            found.append((block, caption))
        return found
