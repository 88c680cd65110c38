"""Ranking interventions by what their evidence shows, and by how sure or how large it is."""

import math
import threading
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import get_args

from cachetools import TTLCache
from rapidfuzz import fuzz, process

from edgeproof.client import models
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.identity import entity_key, normalise
from edgeproof.core.domain.measure import RATIOS
from edgeproof.core.entities.names import plainness
from edgeproof.core.synthesis import plots
from edgeproof.core.synthesis.body import Synthesis
from edgeproof.core.synthesis.sensitivity import StudyFilter
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.core.synthesis.units import common_unit
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.graph.entities import names
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.entities import classes
from edgeproof.services.rank import assessments, evidence_scores, findings
from edgeproof.services.rank.findings import DIRECTIONS
from edgeproof.services.runtime.outcomes import MOST_OUTCOMES, commonest_outcomes
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

CHARTED = 30
LEAST_LIKENESS = 60
"""The percentage of letters that an outcome must share with a name to be offered as its correction."""
_BASES = ("studies", "sources", "none", None)
_being_read: TTLCache[tuple[object, ...], tuple[frozenset[str], list[models.Ranked]]] = TTLCache(4, 60)
"""The rankings whose next page or chart may be asked for within a minute, each with the database's version."""
_lock = threading.Lock()


@dataclass(frozen=True)
class Asked:
    outcome: str | None = None
    predicate: str | None = None
    negated: bool = False
    any_direction: bool = False
    """Also list what is stated only with another effect on the outcome."""
    studies: StudyFilter = StudyFilter()
    sort: models.Sort = "certainty"
    within: str | None = None
    """A class, to which the subjects must belong."""


@dataclass(frozen=True)
class Entry:
    """A row of a ranking, with the synthesis behind it. A claim with no verdict yet has none."""

    row: models.Ranked
    synthesis: Synthesis | None
    topic: str
    subject_key: str


def _entries(
    project: Project, records: Sequence[ClaimRecord], studies: StudyFilter, relation: str | None
) -> list[Entry]:
    """Return the claims' entries. Under a filter, each is judged and scored again on the studies that pass."""
    current = verdicts.current(project.graph, records)
    kept = [(record, current.get(record.id)) for record in records]
    if studies:
        passing = [(record, left) for record, verdict in kept if verdict and (left := studies.applied(verdict))]
        narrowed = [(record, verdict) for record, verdict in passing if verdict is not current[record.id]]
        scores = evidence_scores.score(project, [one for one, _ in narrowed], [left for _, left in narrowed])
        rescored = {
            record.id: replace(record, assessment=assessments.assess(verdict, score))
            for (record, verdict), score in zip(narrowed, scores, strict=True)
        }
        kept = [(rescored.get(record.id, record), verdict) for record, verdict in passing]
    found = [(record, verdict, synthesis_of(verdict) if verdict else None) for record, verdict in kept]
    return [Entry(findings.ranked(*one, relation), one[2], one[0].topic, one[0].subject_key) for one in found]


def _size(row: models.Ranked) -> tuple[str, float] | None:
    """Return the scale on which a row's effect can be compared with others, and its value there."""
    if not (effect := row.effect):
        return None
    if effect.measure in RATIOS:
        return "ratio", math.log(effect.estimate or 1e-9)
    unit, factor = common_unit(effect.unit, row.object)
    return f"{effect.measure} {unit}", effect.estimate * factor


def _once_each(records: list[ClaimRecord], relation: str | None) -> list[ClaimRecord]:
    """Keep one of the claims that differ only by synonyms, and another effect only where `relation` is not stated."""
    stated = {record.topic for record in records if record.relation == relation}
    found: dict[object, ClaimRecord] = {}
    for record in sorted(records, key=lambda one: (one.label != "supported", plainness(one.claim.subject), one.id)):
        if relation in (None, record.relation):
            found.setdefault(
                (record.topic, record.relation, record.claim.negated, normalise(record.claim.comparator or "")), record
            )
        elif record.topic not in stated and not record.claim.negated:
            found.setdefault(record.topic, record)
    return list(found.values())


def _takes_no_side(record: ClaimRecord) -> bool:
    """Return whether a claim only carries figures, as those of arms or a review do. Any direction lists it."""
    is_from_rows = record.assessment and record.assessment.effect_confirmed == 1
    return record.relation == "affects" and bool(is_from_rows) and "protocol" not in dict(record.claim.qualifiers)


def rank(project: Project, asked: Asked, offset: int, limit: int) -> list[models.Ranked]:
    """Return one page of a ranking."""
    if asked.outcome or asked.within or asked.studies or asked.any_direction or asked.sort != "certainty":
        return _page(project, asked, offset, limit)
    relation = project.schema().relation(asked.predicate) if asked.predicate else None
    records = lookup.ranked(project.graph, relation, asked.negated, offset, limit)
    return [entry.row for entry in _entries(project, records, asked.studies, relation)]


def _page(project: Project, asked: Asked, offset: int, limit: int) -> list[models.Ranked]:
    """Cut a page from the whole ranking.

    That is worked out again for a first page if anything has been written, and for a later one if its claims changed.
    """
    written = project.graph.version()
    key = (project.name, repr(asked), lookup.version(project.graph, with_synonyms(project, asked.outcome)))
    with _lock:
        then, rows = _being_read.get(key, (None, []))
    if then is None or (not offset and then != written):
        then, rows = written, [entry.row for entry in entries(project, asked)]
    with _lock:
        _being_read[key] = then, rows
    return rows[offset : offset + limit]


def with_synonyms(project: Project, outcome: str | None) -> list[str]:
    """Return the outcome that was asked for, if any, and its synonyms."""
    return [outcome, *names.synonyms(project.graph, [entity_key(outcome)])[0]] if outcome else []


def entries(project: Project, asked: Asked) -> list[Entry]:
    """Return a whole ranking: by outcome, then by group, then by certainty or by the size of the effect.

    Effects on different scales cannot be compared, so those on the commonest scale come first.
    """
    graph, schema = project.graph, project.schema()
    relation = schema.relation(asked.predicate, asked.outcome) if asked.predicate else None
    meant = with_synonyms(project, asked.outcome)
    ids = {id_ for name in meant for id_ in lookup.claims_on_outcome(graph, name)} if meant else lookup.all_ids(graph)
    wanted = {relation, *((*DIRECTIONS, "affects") if asked.any_direction and relation in DIRECTIONS else ())}
    stored = (record for page in in_pages(ids) for record in lookup.get(graph, page))
    if relation in DIRECTIONS:  # "Improves pain" is a claim that something decreases.
        stored = (replace(one, relation=schema.effect_of(one.claim) or one.relation) for one in stored)
    records = [
        record
        for record in stored
        if not record.gate
        and (asked.negated or not record.claim.negated)
        and (not relation or record.relation in wanted or (relation in DIRECTIONS and _takes_no_side(record)))
    ]
    if asked.within:
        inside = classes.within(project, asked.within, {one.subject_key: one.claim.subject for one in records})
        topics = {one.topic for one in records if one.subject_key in inside}
        records = [one for one in records if one.topic in topics]
    subjects = defaultdict(set)
    for record in records:
        subjects[record.topic].add(record.claim.subject)
    records = _once_each(records, relation)
    exact = [" ".join(sorted(lookup.indexed_terms(name).split())) for name in meant]

    found = [entry for page in in_pages(records) for entry in _entries(project, page, asked.studies, relation)]
    for row in (entry.row for entry in found if entry.row.outcome in exact):
        row.outcome = exact[0]
    for entry in found:
        own = normalise(entry.row.subject)
        entry.row.also_named = sorted(one for one in subjects[entry.topic] if normalise(one) != own)
    sizes = {entry.row.claim_id: _size(entry.row) for entry in found if asked.sort == "effect"}
    scales = Counter(size[0] for size in sizes.values() if size)

    def place(entry: Entry) -> tuple[object, ...]:
        row = entry.row
        scale, value = sizes.get(row.claim_id) or ("", 0.0)
        size = {"decreases": value, "increases": -value}.get(relation or "", -abs(value))
        return (
            row.outcome if meant and row.outcome != exact[0] else "",
            get_args(models.Group).index("unverified" if row.finding == "inconclusive" else row.group),
            (-scales[scale], scale, size),
            _BASES.index(row.evidence_basis),
            -(row.evidence_score or 0),
            row.claim_id,
        )

    return sorted(found, key=place)


def outcomes(project: Project, like: str | None, limit: int) -> list[str]:
    """Return the commonest outcomes, or those nearest to a name."""
    known = {normalise(name): name for name in reversed(commonest_outcomes(project, MOST_OUTCOMES if like else limit))}
    if not like:
        return list(reversed(known.values()))
    words = set(lookup.indexed_terms(like).split())
    sharing = [name for name in reversed(known) if words & set(lookup.indexed_terms(name).split())]
    close = process.extract(normalise(like), list(known), scorer=fuzz.ratio, limit=limit, score_cutoff=LEAST_LIKENESS)
    return [known[name] for name in dict.fromkeys([*(name for name, _, _ in close), *sharing])][:limit]


def chart(project: Project, asked: Asked, format_: str) -> bytes:
    if not (rows := rank(project, asked, 0, CHARTED + 1)):
        raise NotFoundError("No claim matches, so there is nothing to draw.")
    rows, cut = rows[:CHARTED], f"The first {CHARTED}: " * (len(rows) > CHARTED)
    several = len({row.outcome for row in rows}) > 1
    bars = [
        (
            f"{r.subject}{f' against {r.comparator}' if r.comparator else ''}{f': {r.object}' if several else ''}"
            + (f" ({r.analysis})" if r.analysis else ""),
            r.finding,
            r.evidence_score or 0,
            r.evidence_uncertainty or 0,
        )
        for r in rows
    ]
    title = f"What {asked.predicate or 'bears on'} {asked.outcome or 'what'}".replace("_", " ")
    return plots.ranking(cut + title, bars, format_)
