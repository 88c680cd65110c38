"""Searching PubMed, Europe PMC and SearXNG, and asking ClinicalTrials.gov. Only the operator's address is called.

A search that failed raises `UnavailableError`. An empty list means that the service looked and found nothing.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import httpx

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError, UnavailableError
from edgeproof.core.domain.identity import source_name
from edgeproof.core.formats.papers.citations import as_preprint_of, publication_types, published_as, read_pubmed
from edgeproof.core.formats.papers.documents import read_xml
from edgeproof.core.formats.papers.markup import unmarked
from edgeproof.core.formats.papers.paper import Block, abstract_blocks, paper
from edgeproof.core.formats.papers.sections import section_kind
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.xml import Element, parse_xml

RESULTS = 8
MOST_HITS = 5000
"""A review's search that finds more than this is refused. PubMed itself lists no more than 9,999."""
_NO_SUCH_ID = re.compile(r"ID list is empty|The following \w+ is not available")
"""EFetch's errors for an identifier that names nothing. Its other errors are faults of the service."""
TRIALS_AT_ONCE = 20
"""The records asked for in one request. ClinicalTrials.gov allows 1,000, but one with results may run to megabytes."""
Hits = list[tuple[Document, str | None]]
"""Documents, each with the PMID of its published paper if it is a preprint that has one."""


@dataclass(frozen=True)
class Ncbi:
    """Who is calling NCBI. A key raises its limit from three requests a second to ten."""

    api_key: str | None = field(default=None, repr=False)
    email: str | None = None


class _FailedError(Exception):
    """The service answered, and the answer says that it did not do what was asked."""


@dataclass(frozen=True)
class _Service:
    address: str
    before_request: Callable[[], None]
    ncbi: Ncbi

    def get(self, path: str, **parameters: Any) -> httpx.Response:
        """Return the reply. One with status 400 is returned too, since NCBI gives the cause in its body."""
        self.before_request()
        response = httpx.get(self.address.rstrip("/") + path, params=parameters, timeout=20)
        if not response.is_success and response.status_code != 400:
            raise _FailedError(f"HTTP {response.status_code}")
        return response

    def eutility(self, path: str, **parameters: Any) -> httpx.Response:
        caller = {name: value for name, value in vars(self.ncbi).items() if value}
        response = self.get(path, tool="edgeproof", **caller, **parameters)
        if error := re.match(r'\s*\{\s*"error"\s*:\s*"([^"]*)', response.text[:500]):
            raise _FailedError(error[1])
        return response


@contextmanager
def _failing_as(what: str, ncbi: Ncbi) -> Iterator[None]:
    """Turn a failed request or an unreadable reply into `UnavailableError`, whose message never holds the key."""
    try:
        yield
    except (_FailedError, httpx.HTTPError, InputError, ValueError, LookupError, TypeError, AttributeError) as error:
        cause = str(error) if isinstance(error, _FailedError) else f"{type(error).__name__}: {error}"
        cause = cause.replace(ncbi.api_key, "***") if ncbi.api_key else cause
        raise UnavailableError(f"{what}: {' '.join(cause.split())[:300]}") from None


def _efetch(service: _Service, database: str, ids: Iterable[str]) -> tuple[bytes, Element] | None:
    """Return EFetch's reply and its parsed root, or None if it has no such records."""
    response = service.eutility("/efetch.fcgi", db=database, id=",".join(ids), retmode="xml")
    root = parse_xml(response.content, "EFetch's reply")
    if errors := " ".join("".join(error.itertext()) for error in root.xpath("/ERROR | /*/ERROR | /*/error")):
        if _NO_SUCH_ID.search(errors):
            return None
        raise _FailedError(errors)
    if not response.is_success or root.tag not in ("PubmedArticleSet", "pmc-articleset", "article"):
        raise _FailedError(f"HTTP {response.status_code} with <{root.tag}> in place of articles")
    return (response.content, root) if len(root) else None


def _pubmed_records(service: _Service, ids: Sequence[str]) -> list[Element]:
    found = _efetch(service, "pubmed", ids) if ids else None
    return list(found[1]) if found else []


def _esearch(service: _Service, query: str, **more: object) -> dict[str, Any]:
    result = service.eutility("/esearch.fcgi", db="pubmed", term=query, retmode="json", **more).json()["esearchresult"]
    if "ERROR" in result:
        raise _FailedError(result["ERROR"])
    return dict(result)


def _pubmed(service: _Service, query: str) -> list[Document]:
    records = _pubmed_records(service, ids := _esearch(service, query, retmax=RESULTS, sort="relevance")["idlist"])
    if ids and not records:
        raise _FailedError("EFetch returned none of the papers that ESearch found")

    def read(found: Iterable[Element]) -> Hits:
        return [(document, published_as(record)) for record in found for document in read_pubmed(record, None)]

    return _evidence(read(records), lambda pmids: read(_pubmed_records(service, pmids)))


def _evidence(hits: Hits, look_up: Callable[[Sequence[str]], Hits]) -> list[Document]:
    """Return the hits that have an abstract and are not retracted, with each preprint replaced by its paper.

    The two report one study, and the paper is the version that was reviewed.
    """

    def names(found: Hits) -> set[str]:
        return {name for one, _ in found if len(one.sections) > 1 or one.retracted for name in one.identifiers}

    if missing := sorted({pmid for _, pmid in hits if pmid} - names(hits)):
        hits = hits + look_up(missing)
    papers = names(hits)
    kept = {one.id: one for one, pmid in hits if pmid not in papers and len(one.sections) > 1 and not one.retracted}
    return list(kept.values())


def _europe_pmc_hit(hit: dict[str, Any]) -> tuple[Document, str | None]:
    def items(name: str) -> list[Any]:
        return list(hit.get(f"{name}List", {}).get(name, ()))

    opening, *labelled = re.split(r"<h4>(.*?)</h4>", hit.get("abstractText", ""))
    blocks = list(abstract_blocks(unmarked(opening)))
    for label, text in zip(map(unmarked, labelled[::2]), labelled[1::2], strict=True):
        blocks.append(Block(section_kind(label) or "abstract", label, True, unmarked(text)))
    links = {link.get("type"): link for link in items("commentCorrection")}
    types = publication_types(items("pubType"), (heading["descriptorName"] for heading in items("meshHeading")))
    document = paper(
        "pubmed",
        None,
        unmarked(hit["title"]),
        blocks,
        pmcid=hit.get("pmcid"),
        pmid=hit.get("pmid"),
        doi=hit.get("doi"),
        date=str(hit.get("pubYear", "")),
        author=next((one.get("lastName") or one.get("collectiveName") for one in items("author")), None),
        types=types + ["retracted publication"] * ("Retraction in" in links),
    )
    link = links.get("Preprint of") or (links.get("Update in") if "Preprint" in types else None) or {}
    pmid = link["id"] if link.get("source") == "MED" and str(link.get("id")).isdecimal() else None
    return as_preprint_of(document, pmid), pmid


def _europe_pmc(service: _Service, query: str) -> list[Document]:
    def search(text: str) -> Hits:
        reply = service.get("/search", query=text, format="json", resultType="core", pageSize=RESULTS).json()
        if "errMsg" in reply:
            raise _FailedError(reply["errMsg"])
        return [_europe_pmc_hit(hit) for hit in reply["resultList"]["result"] if hit.get("title")]

    return _evidence(search(query), lambda pmids: search(f"SRC:MED AND ({' OR '.join(f'EXT_ID:{n}' for n in pmids)})"))


def _searxng(service: _Service, query: str) -> list[Document]:
    """Return the snippets of the results as documents. The pages that they point to are not fetched."""
    reply = service.get("/search", q=query, format="json").json()
    hits = [hit for hit in reply["results"][:RESULTS] if hit.get("content")]
    if not hits and (blocked := reply.get("unresponsive_engines")):
        raise _FailedError(f"its engines did not answer ({'; '.join(': '.join(map(str, one)) for one in blocked)})")
    documents = [Document(hit["url"], hit["content"], hit.get("title"), hit["url"]) for hit in hits]
    # Another search gets another snippet of the same page, which must not replace this one.
    return [replace(document, id=f"{document.id}#{document.content_hash[:8]}") for document in documents]


SOURCES = {"pubmed": _pubmed, "europepmc": _europe_pmc, "searxng": _searxng}


def fetch(
    source: str, address: str, query: str, before_request: Callable[[], None], ncbi: Ncbi | None = None
) -> list[Document]:
    """Return what one of `SOURCES` finds for the words of a query. `ncbi` is sent to PubMed alone."""
    service = _Service(address, before_request, ncbi or Ncbi())
    with _failing_as(f"{source} gave no usable answer", service.ncbi):
        return SOURCES[source](service, " ".join(re.findall(r"[\w-]+", query)).lower())


def fetch_paper(
    address: str, identifier: str, before_request: Callable[[], None], ncbi: Ncbi | None = None
) -> list[Document]:
    """Return a PMID's abstract, or as much of a PMCID's full text as its publisher allows."""
    name, service = source_name(identifier), _Service(address, before_request, ncbi or Ncbi())
    if not re.fullmatch(r"(PMC)?[0-9]{1,12}", name):
        raise InputError(f"{identifier}: not a PMID or PMCID.")
    with _failing_as(f"PubMed gave no usable answer for {identifier}", service.ncbi):
        if found := _efetch(service, "pmc" if name.startswith("PMC") else "pubmed", [name.removeprefix("PMC")]):
            return [replace(document, file=None) for document in read_xml(found[0], name)]
    raise InputError(f"{identifier}: PubMed has no such paper.")


def search_pubmed(address: str, query: str, before_request: Callable[[], None], ncbi: Ncbi) -> list[str]:
    """Return the PMIDs of all that a query finds. It is sent as written, with PubMed's fields and operators."""
    with _failing_as("PubMed gave no usable answer", ncbi):
        result = _esearch(_Service(address, before_request, ncbi), query, retmax=MOST_HITS)
        count, ids = int(result.get("count", 0)), [str(int(id_)) for id_ in result["idlist"]]
    if count > MOST_HITS:
        raise InputError(f"The search finds {count:,} papers in PubMed, and the limit is {MOST_HITS:,}. Narrow it.")
    return ids


def fetch_records(
    address: str, pmids: Sequence[str], before_request: Callable[[], None], ncbi: Ncbi
) -> tuple[bytes, list[Document]]:
    """Return PubMed's XML for some PMIDs, and the papers in it. PubMed takes up to 200 in one request."""
    with _failing_as("PubMed gave no usable answer", ncbi):
        if not (found := _efetch(_Service(address, before_request, ncbi), "pubmed", pmids)):
            raise _FailedError("EFetch returned none of the papers that ESearch found")
        return found[0], list(read_pubmed(found[1], None))


def fetch_trials(address: str, numbers: Sequence[str], before_request: Callable[[], None]) -> list[Record | Rejection]:
    """Return ClinicalTrials.gov's records for some NCT numbers, and a rejection for each that it does not have.

    A former number gives the record under its present one. A page may be short or empty and still have a next.
    """
    service, found, tokens = _Service(address, before_request, Ncbi()), dict[str, Record](), set[str]()
    asked: dict[str, object] = {"filter.ids": ",".join(numbers), "pageSize": len(numbers), "format": "json"}
    with _failing_as("ClinicalTrials.gov gave no usable answer", service.ncbi):
        while True:
            if not (response := service.get("/studies", **asked)).is_success:
                cause = f"ClinicalTrials.gov refused the request: {' '.join(response.text.split())[:200]}"
                return [Rejection(number, None, cause) for number in numbers]
            page = response.json()
            for study in page["studies"]:
                ids = study["protocolSection"]["identificationModule"]
                found |= dict.fromkeys((ids["nctId"], *ids.get("nctIdAliases", ())), Record(ids["nctId"], 1, study))
            if not (token := page.get("nextPageToken")) or found.keys() >= set(numbers):
                break
            if token in tokens or len(tokens) > 2 * len(numbers):
                raise _FailedError("its pages do not end")
            tokens.add(token)
            asked["pageToken"] = token
    records = {found[number].file: found[number] for number in numbers if number in found}
    absent = (number for number in numbers if number not in found)
    return [*records.values(), *(Rejection(number, None, "ClinicalTrials.gov has no such record") for number in absent)]
