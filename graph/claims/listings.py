"""Sorted pages of claims and of a job's changes, each with the number that match in all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from edgeproof.core.domain.verdict import Label
from edgeproof.core.text.terms import name_terms
from edgeproof.graph._rows import from_row
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Runner
from edgeproof.graph.records.claims import Assessment, Gate
from edgeproof.graph.records.work import VerdictState

MOST_TERMS = 100
"""Of a search, in one query of the index."""
_COMPARED = ("verdict", "evidence_grade", "evidence_studies", "effect_estimate", "effect_ci_low", "effect_ci_high")
"""A new verdict is a change worth listing if it differs in one of these."""


@dataclass(frozen=True)
class ClaimSearch:
    """Conditions that a claim must all meet. Each word of `text` may be anywhere in it, or be there by its stem."""

    text: str = ""
    verdicts: Sequence[Label] = ()
    state: VerdictState | None = None
    gate: Gate | None = None
    relation: str | None = None
    subject: str | None = None
    object: str | None = None
    job: str | None = None
    sort: Literal["name", "certainty", "newest", "any"] = "name"


@dataclass(frozen=True)
class Reassessment:
    """What a claim showed before a job, and what the job left it with."""

    claim_id: str
    before: Assessment
    after: Assessment


def _sought(text: str) -> dict[str, object]:
    """Return the two forms in which a text is looked for: as it is written, and as search terms."""
    return {"text": " ".join(text.lower().split()), "terms": [f" {term} " for term in name_terms(text)]}


def claims(
    graph: Runner, search: ClaimSearch, offset: int, limit: int, by_index: bool = False
) -> tuple[int, list[str]]:
    """Return the number of matching claims, and the ids of one page of them.

    With `by_index`, only claims that have a whole word that is sought are looked at, which spares a scan.
    """
    words = [_sought(word) for word in (word.strip(",:") for word in search.text.split()) if word]
    names = {end: _sought(name) if (name := getattr(search, end)) else None for end in ("subject", "object")}
    conditions = vars(search) | names | {"words": words, "terms": _sought(search.text)["terms"]}
    conditions["query"] = _whole_words(search) if by_index else None
    if rows := graph.read("claims/listings/claims", **conditions, offset=offset, limit=limit):
        return rows[0]["total"], rows[0]["ids"]
    return claims(graph, search, 0, 1, by_index)[0] if offset else 0, []


def _whole_words(search: ClaimSearch) -> str:
    """Return the index's query for every word of the ends, and for any word of the text, since some are predicates."""
    parts = [f"+{end}_terms:{term}" for end in ("subject", "object") for term in name_terms(getattr(search, end) or "")]
    anywhere = " ".join(name_terms(search.text)[:MOST_TERMS])
    return " ".join(parts[:MOST_TERMS] + [f"+(subject_terms:({anywhere}) object_terms:({anywhere}))"] * bool(anywhere))


def has_words(search: ClaimSearch) -> bool:
    """Return whether the index of words can narrow a search."""
    return bool(_whole_words(search))


def unsorted(graph: Runner, verdicts: Sequence[Label], offset: int, limit: int) -> tuple[int, list[str]]:
    """Return the number of claims, or of those with these verdicts, and one page of their ids. It takes no scan."""
    counts = lookup.count_by_verdict(graph) if verdicts else {}
    total = sum(counts.get(one, 0) for one in set(verdicts)) if verdicts else lookup.count(graph)
    return total, graph.read("claims/listings/unsorted", verdicts=list(verdicts), offset=offset, limit=limit)[0]["ids"]


def changes(graph: Runner, job_id: str, offset: int, limit: int) -> tuple[int, list[Reassessment]]:
    """Return the number of claims whose findings a job changed, and one page of them. New labels come first."""
    (row,) = graph.read("claims/listings/changes", job=job_id, compared=_COMPARED, offset=offset, limit=limit)
    return row["total"], [
        Reassessment(one["id"], from_row(Assessment, one["before"]), from_row(Assessment, one["after"]))
        for one in row["changes"]
    ]
