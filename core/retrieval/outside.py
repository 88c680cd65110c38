"""Evidence from PubMed, Europe PMC and SearXNG. Only the address that the operator set is called."""

import re
from collections.abc import Callable
from html import unescape

import httpx
from lxml import etree

from edgeproof.core.document import Document
from edgeproof.core.errors import UnavailableError
from edgeproof.core.readers.rows import DocumentRow

RESULTS = 8
Get = Callable[[str, dict[str, str | int]], httpx.Response]


def _paper(pmid: str | None, pmcid: str | None, doi: str | None, title: str, abstract: str) -> Document:
    name = f"PMID:{pmid}" if pmid else pmcid or doi or title
    text = f"{title}\n\nAbstract\n{abstract}"
    return DocumentRow(id=name, text=text, title=title, pmid=pmid, pmcid=pmcid, doi=doi).document


def _pubmed(get: Get, query: str) -> list[Document]:
    common: dict[str, str | int] = {"db": "pubmed", "tool": "edgeproof"}
    found = get("/esearch.fcgi", common | {"term": query, "retmode": "json", "retmax": RESULTS, "sort": "relevance"})
    if not (ids := found.json()["esearchresult"]["idlist"]):
        return []
    content = get("/efetch.fcgi", common | {"id": ",".join(ids), "retmode": "xml"}).content
    root = etree.fromstring(content, etree.XMLParser(resolve_entities=False, no_network=True))
    documents = []
    for article in root.iterfind("PubmedArticle"):
        parts = [
            (f"{label.capitalize()}: " if (label := part.get("Label")) else "") + "".join(map(str, part.itertext()))
            for part in article.iterfind("MedlineCitation/Article/Abstract/AbstractText")
        ]
        retracted = any(kind.text == "Retracted Publication" for kind in article.iter("PublicationType"))
        if parts and not retracted:
            names = {i.get("IdType"): i.text for i in article.iterfind("PubmedData/ArticleIdList/ArticleId")}
            title = "".join(str(text) for found in article.iter("ArticleTitle") for text in found.itertext())
            pmid = article.findtext("MedlineCitation/PMID")
            documents.append(_paper(pmid, names.get("pmc"), names.get("doi"), title, "\n".join(parts)))
    return documents


def _plain(html: str) -> str:
    return unescape(re.sub(r"</?[a-z]\w*>", "", re.sub(r"<h4>(.*?)</h4>", r"\n\1: ", html))).strip()


def _europe_pmc(get: Get, query: str) -> list[Document]:
    reply = get("/search", {"query": query, "format": "json", "resultType": "core", "pageSize": RESULTS}).json()
    return [
        _paper(hit.get("pmid"), hit.get("pmcid"), hit.get("doi"), _plain(hit["title"]), _plain(hit["abstractText"]))
        for hit in reply["resultList"]["result"]
        if hit.get("abstractText")
        and hit.get("title")
        and "retracted publication" not in str(hit.get("pubTypeList")).lower()
    ]


def _searxng(get: Get, query: str) -> list[Document]:
    """The snippets are the evidence. The pages that they point to are not fetched."""
    hits = get("/search", {"q": query, "format": "json"}).json()["results"][:RESULTS]
    documents = [Document(h["url"], h["content"], h.get("title"), h["url"]) for h in hits if h.get("content")]
    # Another search gets another snippet of the same page, which must not replace this one.
    return [Document(f"{d.id}#{d.content_hash[:8]}", d.text, d.title, d.url) for d in documents]


SOURCES = {"pubmed": _pubmed, "europepmc": _europe_pmc, "searxng": _searxng}


def fetch(source: str, address: str, query: str, before_request: Callable[[], None]) -> list[Document]:
    def get(path: str, parameters: dict[str, str | int]) -> httpx.Response:
        before_request()
        return httpx.get(address.rstrip("/") + path, params=parameters, timeout=20).raise_for_status()

    try:
        return SOURCES[source](get, " ".join(re.findall(r"[\w-]+", query)).lower())
    except (httpx.HTTPError, ValueError, LookupError, etree.XMLSyntaxError) as error:
        raise UnavailableError(f"{source} gave no usable answer: {type(error).__name__}: {error}") from error
