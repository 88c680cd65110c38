"""JATS XML, the format of PubMed Central. The bibliography is left out."""

from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from edgeproof.core.document import Document, Section, SectionKind
from edgeproof.core.errors import InputError
from edgeproof.core.identity import source_name
from edgeproof.core.readers.sections import section_kind
from edgeproof.core.readers.text import base_name
from edgeproof.core.study import Design, StudyFacts

Element = Any
Block = tuple[SectionKind, str, bool, str]
"""A section's kind, heading, whether it is in the abstract, and a paragraph of it."""

_APART = {"table-wrap", "fig", "supplementary-material", "ref-list", "tex-math", "fn"}
_SPACED = {"break", "p", "title", "label", "list-item"}
_DESIGNS: dict[str, Design] = {"case-report": "case_report", "review-article": "review"}


def read_jats(content: bytes, path: str) -> Document:
    name = base_name(path)
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}: not well-formed XML: {error.msg}") from error
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    articles = [a for a in root.iter("article") if a.find("front/article-meta") is not None]
    if len(articles) != 1:
        raise InputError(f"{name}: expected one JATS <article>, found {len(articles)} under <{root.tag}>.")
    article = articles[0]
    meta = article.find("front/article-meta")
    title = _text(meta.find("title-group/article-title"))
    blocks: list[Block] = [("title", "", False, title)]
    for abstract in meta.iterfind("abstract"):
        blocks += _blocks(abstract, "abstract", "Abstract", True)
    for body in article.iterfind("body"):
        blocks += _blocks(body, "other", "", False)
    for table in article.xpath("(body|floats-group|back)//table-wrap"):
        caption = f"{_text(table.find('label'))} {_text(table.find('caption'))}".strip()
        blocks += [("table", caption, False, text) for text in (caption, *_tables(table))]
    text, sections = _joined(blocks)
    ids = {found.get("pub-id-type"): _text(found) for found in meta.iterfind("article-id")}
    pmcid = ids.get("pmcid") or ids.get("pmc")
    pmcid = pmcid and f"PMC{pmcid.upper().removeprefix('PMC')}"
    identifiers = tuple(source_name(x) for x in (pmcid, ids.get("pmid"), ids.get("doi")) if x)
    years = [int(y) for y in map(_text, meta.iterfind("pub-date/year")) if y.isdecimal()]
    facts = StudyFacts(_DESIGNS.get(article.get("article-type")), year=min(years, default=None))
    return Document((*identifiers, name)[0], text, title or None, None, identifiers, path, sections, facts)


def _text(element: Element | None) -> str:
    def pieces(node: Element) -> Iterator[str]:
        yield node.text or ""
        for child in node:
            if child.tag is etree.Entity:
                yield html5.get(f"{child.name};", "")
            elif isinstance(child.tag, str) and child.tag not in _APART:
                inner = "".join(pieces(child))
                cites = child.get("ref-type") == "bibr" and inner.strip().isdigit()
                if cites and not (child.tail or "").lstrip().startswith(("]", ",", "-", "–")):
                    inner = f"[{inner.strip()}]"
                # A footnote mark would run into the figure or name that it follows.
                marks = child.tag == "sup" and node.tag in ("td", "th")
                yield f" {inner} " if child.tag in _SPACED or marks else inner
            yield child.tail or ""

    return "" if element is None else " ".join("".join(pieces(element)).split())


def _blocks(parent: Element, kind: SectionKind, heading: str, in_abstract: bool) -> Iterator[Block]:
    for child in parent.iterchildren(etree.Element):
        if child.tag == "sec":
            title = _text(child.find("title"))
            named = section_kind(title) or section_kind(child.get("sec-type", ""))
            inner = named if named and kind in ("other", "abstract") else kind
            yield from _blocks(child, inner, title, in_abstract)
        elif child.tag not in _APART and child.tag != "label":
            yield kind, heading, in_abstract, _text(child)


def _tables(wrap: Element) -> Iterator[str]:
    """Each table as Markdown, with spanning cells repeated and stacked headers joined."""
    for table in wrap.iter("table"):
        rows = list(table.iter("tr"))
        grid = _grid(rows)
        if not grid:
            continue
        heads = max(1, sum(row.getparent().tag == "thead" for row in rows))
        header = [" ".join(dict.fromkeys(filter(None, cells))) for cells in zip(*grid[:heads], strict=True)]
        lines, group = [header], ""
        for cells in grid[heads:]:
            if len(set(filter(None, cells))) == 1 and cells[0]:
                group = cells[0]
            elif any(cells):
                # A short label such as "Week 6" or "Men" means nothing without the heading above it.
                repeated = group and sum(row[0] == cells[0] for row in grid) > 1
                lines.append([f"{cells[0]}: {group}", *cells[1:]] if repeated else cells)
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    yield from (_text(note) for foot in wrap.iterfind("table-wrap-foot") for note in foot)


def _grid(rows: list[Element]) -> list[list[str]]:
    def span(cell: Element, name: str) -> range:
        value = cell.get(name, "1")
        return range(min(int(value), 50) if value.isdecimal() else 1)

    cells: dict[tuple[int, int], str] = {}
    for y, row in enumerate(rows):
        x = 0
        for cell in row.iterchildren("td", "th"):
            while (y, x) in cells:
                x += 1
            text = _text(cell).replace("|", "/")
            cells |= {(y + i, x + j): text for i in span(cell, "rowspan") for j in span(cell, "colspan")}
    width = max((x + 1 for _, x in cells), default=0)
    return [[cells.get((y, x), "") for x in range(width)] for y in range(len(rows))] if width else []


def _joined(blocks: list[Block]) -> tuple[str, tuple[Section, ...]]:
    text = ""
    sections: list[Section] = []
    for kind, heading, in_abstract, paragraph in blocks:
        if not paragraph:
            continue
        start, text = len(text), f"{text}{paragraph}\n\n"
        if sections and (sections[-1].kind, sections[-1].heading) == (kind, heading):
            start = sections.pop().start
        sections.append(Section(kind, heading, start, len(text), in_abstract))
    return text, tuple(sections)
