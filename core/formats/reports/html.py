"""A report as one HTML file, with no script, which loads nothing else."""

import base64
from typing import IO, Any

from lxml.builder import E
from lxml.html import tostring

from edgeproof.core.formats.reports.blocks import (
    HEADER_TINT,
    INK,
    MUTED,
    RULE,
    TINTS,
    Block,
    Cell,
    Figure,
    Heading,
    Table,
    Written,
    storable,
)

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = f"""
body {{ font: 16px/1.5 system-ui, sans-serif; color: #{INK}; background: white; max-width: 60rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: break-word }}
h1, h2, h3 {{ line-height: 1.2; break-after: avoid }}
h2 {{ margin-top: 2.5rem }}
nav a {{ margin-right: 1rem; color: inherit }}
.wide {{ overflow-x: auto }}
table {{ border-collapse: collapse; table-layout: fixed; width: 100%; min-width: 40rem; font-size: .875rem }}
th, td {{ border: 1px solid #{RULE}; padding: .3rem .5rem; text-align: left; vertical-align: top }}
th {{ background: #{HEADER_TINT} }}
caption, figcaption {{ text-align: left; font-weight: 600; font-size: .875rem; padding: .75rem 0 .3rem }}
small, .small {{ display: block; color: #{MUTED}; font-size: .8rem }}
figure, tr {{ margin: 1rem 0; break-inside: avoid }}
""" + "".join(f".{tone} {{ background: #{tint} }}\n" for tone, tint in TINTS.items())


def _cell(cell: Cell) -> Any:
    note = [E.small(storable(cell.note))] if cell.note else []
    return E.td(storable(cell.text), *note, {"class": cell.tone} if cell.tone else {})


def _element(block: Block, caption: str, number: int) -> Any:
    if isinstance(block, Heading):
        return E(f"h{block.level + 1}", storable(block.text), id=f"s{number}")
    if isinstance(block, Figure):
        source = f"data:image/svg+xml;base64,{base64.b64encode(block.draw('svg')).decode()}"
        return E.figure(E.img(src=source, alt=caption, style=f"width: {block.width:.0%}"), E.figcaption(caption))
    if isinstance(block, Table):
        headings = (
            E.th(storable(name), scope="col", style=f"width: {share:.1%}")
            for (name, _), share in zip(block.columns, block.shares, strict=True)
        )
        rows = (E.tr(*map(_cell, row)) for row in block.cells)
        return E.div(E.table(E.caption(caption), E.thead(E.tr(*headings)), E.tbody(*rows)), {"class": "wide"})
    lead = [E.b(storable(block.lead)), " "] if block.lead else []
    return E.p(*lead, storable(block.text), {"class": "small"} if block.small else {})


def save_html(report: Written, file: IO[bytes]) -> None:
    """Write a report with its figures inside it."""
    title = storable(report.title)
    head = E.head(
        E.meta(charset="utf-8"),
        E.meta({"http-equiv": "Content-Security-Policy", "content": _POLICY}),
        E.meta(name="viewport", content="width=device-width, initial-scale=1"),
        E.title(title),
        E.style(_STYLE),
    )
    links = [
        part
        for number, block in enumerate(report.blocks)
        if isinstance(block, Heading) and block.level == 1
        for part in (E.a(storable(block.text), href=f"#s{number}"), " ")
    ]
    parts = (_element(block, storable(caption), number) for number, (block, caption) in enumerate(report.numbered()))
    body = E.body(E.h1(title), E.p(storable(report.subtitle), {"class": "small"}), E.nav(*links), E.main(*parts))
    file.write(tostring(E.html(head, body, lang="en"), doctype="<!doctype html>", encoding="utf-8"))
