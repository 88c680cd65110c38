"""A file that is one document."""

import io
import re

from edgeproof.core.document import Document
from edgeproof.core.errors import InputError
from edgeproof.core.readers.jats import read_jats
from edgeproof.core.readers.sections import find_sections
from edgeproof.core.readers.text import UNDECODABLE, base_name, decoded, suffix, unpacked

TEXT = (".txt", ".text", ".md", ".markdown")
XML = (".nxml", ".xml")
LARGEST = 50 * 2**20


def read_document(content: bytes, path: str) -> Document:
    name = base_name(path)
    if suffix(name) not in (*TEXT, *XML, ""):
        raise InputError(
            f"{name}: {suffix(name)} files cannot be read. Documents are text (.txt), Markdown "
            "(.md), JATS XML (.nxml, .xml) or document rows (.jsonl)."
        )
    with unpacked(io.BytesIO(content), name) as stream:
        content = stream.read(LARGEST + 1)
        if len(content) > LARGEST:
            raise InputError(f"{name}: larger than {LARGEST >> 20} MB. Split it into documents.")
        if suffix(name) in XML:
            return read_jats(content, path)
        text = decoded(io.BytesIO(content)).read()
    if found := UNDECODABLE.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise InputError(f"{name}: line {line} holds bytes that are not text. Save it as UTF-8.")
    if not text.strip():
        raise InputError(f"{name}: the file is empty.")
    heading = re.match(r"\s*# +(.*\S)", text)
    title = heading[1] if heading else None
    return Document(name, text, title, file=path, sections=find_sections(text))
