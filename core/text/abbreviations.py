"""Abbreviations that a document defines, as in "resistant starch (RS)"."""

import re
from collections.abc import Mapping
from functools import lru_cache

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.sheet import Sheet

_BRACKETED = re.compile(r"[(\[]([^\W_][\w\-‐–/]{1,9})(?=[)\];,]| group| arm)")
_LISTED = re.compile(
    r"(?:^|(?<=[;.,:] ))([A-Za-z][\w\-‐–/]{1,9})(?: ?[=:,–]| indicates)? ([^;.,:=\n]{4,80})", re.MULTILINE
)
"""As the notes of a table list them: "CR, complete response; PR, partial response"."""
_AFTER_ROWS = re.compile(r"\|\n\n?([^|\n].*)")
"""The line under a Markdown table."""


def long_form(short: str, before: str) -> str | None:
    """Return the shortest run of preceding words that holds the letters in order (Schwartz and Hearst)."""
    at = len(before)
    letters = [letter for letter in short.lower() if letter.isalnum()]
    for number, letter in reversed(list(enumerate(letters))):
        at = before.lower().rfind(letter, 0, at)
        while number == 0 and at > 0 and before[at - 1].isalnum():
            at = before.lower().rfind(letter, 0, at)
        if at < 0:
            return None
    found = before[at:].strip()
    fits = len(short) + 2 < len(found) and len(found.split()) <= min(len(short) + 4, 2 * len(short))
    return found if fits and short not in found and short.lower() not in found.lower().split() else None


@lru_cache(maxsize=256)
def abbreviations(document: Document | Sheet) -> Mapping[str, str]:
    """Return the short forms and what they stand for. The first definition in the running text wins."""
    if isinstance(document, Sheet):
        return document.abbreviations
    found: dict[str, str] = {}
    for match in _BRACKETED.finditer(document.text):
        short = match[1]
        if short not in found and any(map(str.isupper, short)):
            before = document.text[max(0, match.start() - 120) : match.start()]
            if spelt_out := long_form(short, re.split(r"[.;:\n()] ?", before)[-1]):
                found[short] = spelt_out
    tables = [document.text[section.start : section.end] for section in document.sections if section.kind == "table"]
    for notes in (*tables, *_AFTER_ROWS.findall(document.text)):
        for short, said in _LISTED.findall(notes):
            if sum(map(str.isupper, short)) > 1 and long_form(short, said) == said.strip() and "|" not in said:
                found.setdefault(short, said.strip())
    return found


@lru_cache(maxsize=256)
def _pattern(document: Document | Sheet) -> re.Pattern[str]:
    shorts = sorted(abbreviations(document), key=len, reverse=True)
    return re.compile(rf"(?<![\w(])({'|'.join(map(re.escape, shorts))})(?!\w)")


@lru_cache(maxsize=20_000)
def spell_out(text: str, document: Document | Sheet) -> str:
    """Return the text with the document's abbreviations replaced by what they stand for."""
    known = abbreviations(document)
    if not known:
        return text
    text = re.sub(r" ?\(([^\s()]+)\)", lambda m: "" if m[1] in known else m[0], text)
    return _pattern(document).sub(lambda match: known[match[1]], text)
