"""A report as a Word file on A4, in Word's own styles, so that it can be edited and restyled."""

import io
from copy import deepcopy
from datetime import UTC, datetime
from functools import cache, partial
from typing import IO, Any, NamedTuple

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Emu, Pt, RGBColor

from edgeproof.core.formats.reports.blocks import (
    HEADER_TINT,
    INK,
    MUTED,
    RULE,
    TINTS,
    Cell,
    Figure,
    Heading,
    Table,
    Tone,
    Written,
    storable,
)

_WIDTH, _TALLEST_FIGURE = Cm(17), Cm(22)
_KEPT_WHOLE = 1000
"""A table of no more characters than this is not broken across pages."""
_STYLES = {
    "Normal": (10.5, INK, 0, 6),
    "Title": (22, INK, 0, 6),
    "Heading 1": (15, INK, 18, 6),
    "Heading 2": (12, INK, 14, 4),
    "Caption": (9.5, INK, 12, 4),
    "Small": (8.5, MUTED, 3, 3),
    "Table Text": (9, INK, 2, 2),
    "Table Note": (8, MUTED, 0, 2),
}
"""Each style's size and colour, and the points before and after it."""


class _Look(NamedTuple):
    """All of a row but its words. Each cell has a note or none, and a tone."""

    is_header: bool
    keeps_with_next: bool
    cells: tuple[tuple[bool, Tone | None], ...]


def _added(parent: Any, tag: str, **attributes: str) -> Any:
    """Append one of Word's elements that python-docx has no call for."""
    parent.append(element := OxmlElement(f"w:{tag}", {qn(f"w:{name}"): one for name, one in attributes.items()}))
    return element


def _blank(title: str) -> Any:
    document = docx.Document()
    about, (page,) = document.core_properties, document.sections
    about.title, about.author, about.comments = title[:255], "Edgeproof", ""
    about.created = about.modified = datetime.now(UTC)
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    for name, (size, colour, before, after) in _STYLES.items():
        known = name in document.styles
        style = document.styles[name] if known else document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        style.font.name, style.font.size, style.font.color.rgb = "Calibri", Pt(size), RGBColor.from_string(colour)
        style.paragraph_format.space_before, style.paragraph_format.space_after = Pt(before), Pt(after)
        style.paragraph_format.line_spacing = 1.0
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _added(_added(_added(footer._p, "fldSimple", instr="PAGE"), "r"), "t").text = "1"
    return document


def _blank_row(table: Any, look: _Look) -> Any:
    """Return a row that is in no table yet, with a text element for each cell and each note."""
    row = table.add_row()
    for flag in ("cantSplit", "tblHeader") if look.is_header else ("cantSplit",):
        _added(row._tr.get_or_add_trPr(), flag)
    for place, (has_note, tone) in zip(row.cells, look.cells, strict=True):
        first = place.paragraphs[0]
        first.style, first.paragraph_format.keep_with_next = "Table Text", look.keeps_with_next or None
        first.add_run(" ").bold = look.is_header or None
        if has_note:
            place.add_paragraph(" ", "Table Note")
        if tint := HEADER_TINT if look.is_header else tone and TINTS[tone]:
            _added(place._tc.get_or_add_tcPr(), "shd", val="clear", color="auto", fill=tint)
    table._tbl.remove(row._tr)
    return row._tr


def _table(document: Any, block: Table, caption: str) -> None:
    document.add_paragraph(caption, "Caption").paragraph_format.keep_with_next = True
    table = document.add_table(0, len(block.columns))
    table.autofit = False
    borders = OxmlElement("w:tblBorders")
    table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders)  # Word is strict about the order.
    for side in ("top", "left", "bottom", "right", "insideH", "insideV"):
        _added(borders, side, val="single", sz="4", color=RULE)
    for column, share in zip(table.columns, block.shares, strict=True):
        column.width = Emu(round(_WIDTH * share))
    is_short = sum(len(one.text) + len(one.note) for row in block.cells for one in row) <= _KEPT_WHOLE
    blank = cache(partial(_blank_row, table))  # Copying a row is many times quicker than building one.
    for at, cells in enumerate([[Cell(name) for name, _ in block.columns], *block.cells]):
        keeps = at == 0 or (is_short and at < len(block.rows))
        row = deepcopy(blank(_Look(at == 0, keeps, tuple((bool(one.note), one.tone) for one in cells))))
        texts = (text for one in cells for text in ((one.text, one.note) if one.note else (one.text,)))
        for element, text in zip(row.iter(qn("w:t")), texts, strict=True):
            element.text = storable(text)
        table._tbl.append(row)


def _figure(document: Any, block: Figure, caption: str) -> None:
    paragraph = document.add_paragraph()
    paragraph.alignment, paragraph.paragraph_format.keep_with_next = WD_ALIGN_PARAGRAPH.CENTER, True
    picture = paragraph.add_run().add_picture(io.BytesIO(block.draw("png")), Emu(round(_WIDTH * block.width)))
    if picture.height > _TALLEST_FIGURE:
        picture.width, picture.height = round(picture.width * _TALLEST_FIGURE / picture.height), _TALLEST_FIGURE
    picture._inline.docPr.set("descr", caption)
    document.add_paragraph(caption, "Caption").paragraph_format.space_after = Pt(16)


def save_word(report: Written, file: IO[bytes]) -> None:
    """Write a report as docx. A table's header is repeated on each page, and no row is split."""
    document = _blank(title := storable(report.title))
    document.add_paragraph(title, "Title")
    document.add_paragraph(storable(report.subtitle), "Small")
    for block, caption in report.numbered():
        if isinstance(block, Heading):
            document.add_heading(storable(block.text), block.level)
        elif isinstance(block, Table):
            _table(document, block, storable(caption))
        elif isinstance(block, Figure):
            _figure(document, block, storable(caption))
        else:
            paragraph = document.add_paragraph(style="Small" if block.small else None)
            if block.lead:
                paragraph.add_run(f"{storable(block.lead)} ").bold = True
            paragraph.add_run(storable(block.text))
    document.save(file)
