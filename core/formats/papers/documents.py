"""The formats of documents. To add one, write a reader that takes a `PaperFile`, and list it in `FORMATS`."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import IO, NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.limits import LARGEST_DOCUMENT
from edgeproof.core.formats.decoding import ReadOptions, base_name, suffix, unpacked, zip_members
from edgeproof.core.formats.papers import citations, ris
from edgeproof.core.formats.papers.bmc import read_bmc
from edgeproof.core.formats.papers.html import read_html
from edgeproof.core.formats.papers.jats import read_jats
from edgeproof.core.formats.papers.paper_file import PaperFile
from edgeproof.core.formats.papers.sections import find_sections
from edgeproof.core.formats.registry.files import is_json, read_registry
from edgeproof.core.formats.rows.records import Rejection, file_rejection
from edgeproof.core.formats.xml import parse_xml, without_namespaces

_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|__MACOSX/|~\$|Thumbs\.db$|desktop\.ini$)")
"""What operating systems and Word leave in a folder."""


class DocumentFormat(NamedTuple):
    name: str
    endings: tuple[str, ...]
    read: Callable[[PaperFile], Iterable[Document | Rejection]]
    recognises: Callable[[PaperFile], bool] = lambda _: False
    """Tells by its content that a file with another ending is in this format."""


def read_xml(content: bytes, path: str) -> list[Document]:
    """Return the articles in JATS, BioMed Central or PubMed XML."""
    root = without_namespaces(parse_xml(content, base_name(path)))
    if root.tag == "art":
        return [read_bmc(root, path)]
    articles = [a for a in root.iter("article") if a.find("front/article-meta") is not None]
    found = [read_jats(article, path if len(articles) == 1 else None) for article in articles]
    if not (found := found or list(citations.read_pubmed(root, path))):
        raise InputError(f"{base_name(path)}: found no JATS <article> or <PubmedArticle> under <{root.tag}>.")
    return found


def _xml(file: PaperFile) -> list[Document]:
    found = read_xml(file.content, file.path)
    for document in found:
        if document.format == "jats" and all(
            part.in_abstract or part.kind in ("title", "table") for part in document.sections
        ):
            file.options.note(
                f"{file.name if document.file else document.id} has no body, so its full text was not read. "
                "Some publishers withhold it from XML. Add the paper's PDF."
            )
    return found


def _pdf(file: PaperFile) -> list[Document]:
    from edgeproof.core.formats.papers.pdf.text import read_pdf  # Only workers need its parser.

    if b"%PDF-" not in file.content.lstrip()[:1024]:
        raise InputError(f"{file.name}: this is not a PDF. A download may have saved a sign-in page under its name.")
    return [read_pdf(file.content, file.path)]


def _word(file: PaperFile) -> list[Document]:
    from edgeproof.core.formats.papers.word import read_word  # Only workers need its converter.

    return [read_word(file)]


def _text(file: PaperFile) -> list[Document]:
    heading = re.match(r"\s*# +(.*\S)", file.text)
    title = heading[1] if heading else None
    return [Document(file.name, file.text, title, file=file.path, sections=find_sections(file.text))]


FORMATS = (
    DocumentFormat("PDF", (".pdf",), _pdf, lambda file: file.content.lstrip().startswith(b"%PDF-")),
    DocumentFormat("JATS or PubMed XML", (".nxml", ".xml"), _xml),
    DocumentFormat("MEDLINE", (".nbib", ".medline"), citations.read_medline, citations.is_medline),
    DocumentFormat("RIS", (".ris",), ris.read_ris, ris.is_ris),
    DocumentFormat("HTML", (".html", ".htm", ".xhtml"), lambda file: [read_html(file)]),
    DocumentFormat("Word", (".docx",), _word),
    DocumentFormat("ClinicalTrials.gov's JSON", (), read_registry, is_json),
    DocumentFormat("Markdown", (".md", ".markdown"), _text),
    DocumentFormat("text", (".txt", ".text", ""), _text),
)


def is_document(path: str) -> bool:
    """Tell whether a file's ending is that of a document. Plain text does not count, as it may be a table."""
    return any(suffix(path) in one.endings for one in FORMATS if one.name != "text")


def read_documents(content: bytes, path: str, options: ReadOptions | None = None) -> list[Document | Rejection]:
    """Return a file's documents, and rejections for its records that cannot be read."""
    name = base_name(path)
    with unpacked(io.BytesIO(content), name) as stream:
        file = PaperFile(path, stream.read(LARGEST_DOCUMENT + 1), options or ReadOptions())
        if len(file.content) > LARGEST_DOCUMENT:
            raise InputError(f"{name}: larger than {LARGEST_DOCUMENT >> 20} MB. Split it into documents.")
        if not file.content.strip():
            raise InputError(f"{name}: the file is empty.")
        return list(_format_of(file).read(file))


def unzipped(stream: IO[bytes], path: str) -> Iterator[tuple[str, IO[bytes]] | Rejection]:
    """Yield a file, or if it is a zip each visible file in it, under a path that starts with the zip's own."""
    if not path.lower().endswith(".zip"):
        yield path, stream
        return
    found = False
    try:
        for name, content in zip_members(stream, base_name(path)):
            if not _HIDDEN.search(name.replace("\\", "/")):
                found, member = True, f"{path}/{name}"
                yield (
                    file_rejection(member, content)
                    if isinstance(content, InputError)
                    else (member, io.BytesIO(content))
                )
        if not found:
            raise InputError(f"{base_name(path)}: it holds no files.")
    except InputError as error:
        yield file_rejection(path, error)


def _format_of(file: PaperFile) -> DocumentFormat:
    """Return the format that recognises the file's content, or else the one that its ending names."""
    ending = suffix(file.path)
    for found in chain((one for one in FORMATS if one.recognises(file)), (o for o in FORMATS if ending in o.endings)):
        return found
    if ending == ".zip":
        raise InputError(f"{file.name}: a zip inside another archive is not opened. Unpack it.")
    raise InputError(
        f"{file.name}: {ending} files cannot be read as documents. Those are "
        f"{', '.join(one.name for one in FORMATS)}, or document rows (.jsonl). Triples go to `edgeproof ingest`."
    )
