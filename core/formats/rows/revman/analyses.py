"""Giving each of a review's analyses a claim of its own. The analysis's name is the claim's object."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.rows.pairs import ANY_EFFECT, is_control
from edgeproof.core.formats.rows.records import Record, Rejection
from edgeproof.core.formats.rows.revman.names import compared_in
from edgeproof.core.formats.rows.revman.settings import Settings, cell, settings_in
from edgeproof.core.formats.rows.revman.studies import as_one_study, as_row
from edgeproof.core.text.spellings import plain_terms

MOST_NAMED = 12
"""The analyses that one note lists."""
WEIGHED_APART = 150
"""Weights that add up to more than this percentage are those of subgroups that were each pooled alone."""


@dataclass(frozen=True)
class _Analysis:
    """The studies that a review pools: a whole analysis, or a subgroup that it does not add to the others."""

    settings: Settings
    subgroup: str
    studies: list[Record]


def note_on(options: ReadOptions, file: str, names: Iterable[str], what: str) -> None:
    """Leave one note that says `what` of some analyses, and names them. Leave none if there are none."""
    if found := list(dict.fromkeys(names)):
        more = f" and {len(found) - MOST_NAMED} more" * (len(found) > MOST_NAMED)
        options.note(f"{file}: {what}: {'; '.join(found[:MOST_NAMED])}{more}.")


def _weight(record: Record) -> float:
    try:
        return float(cell(record.fields, "weight").replace(",", "."))
    except ValueError:
        return 0.0


def _pooled_in(records: Sequence[Record]) -> Iterator[_Analysis]:
    """Yield an analysis if the review totals it, and each of its subgroups whose studies that total does not hold."""
    subgroups: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if cell(record.fields, "applicability") != "OVERALL_ONLY":
            subgroups[cell(record.fields, "subgroup")].append(record)
    settings = settings_in(records[0].fields, any(subgroups))
    has_total = sum(map(_weight, records)) < WEIGHED_APART if settings.has_total is None else settings.has_total
    counted = [one for one in records if cell(one.fields, "applicability") != "SUBGROUP_ONLY"]
    if not has_total:
        counted = [one for one in counted if not cell(one.fields, "subgroup")] if any(subgroups) else list(records)
    if counted:
        yield _Analysis(settings, "", counted)
    held = set(map(id, counted))
    for name, studies in subgroups.items():
        if not held.issuperset(map(id, studies)):
            yield _Analysis(settings, name, studies)


def _chosen(given: str | None, own: str, of_several: bool) -> str:
    return given if given and not (of_several and own and normalise(own) != normalise(given)) else own


def _claims(analyses: Sequence[_Analysis], fixed: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    """Yield each analysis's claim. A subject or object that the user gave names the only comparison or analysis."""
    compared = [compared_in(one.settings, one.subgroup) for one in analyses]
    several = len({one.settings.comparison for one in analyses}) > 1
    for one, (subject, comparator) in zip(analyses, compared, strict=True):
        name = one.settings.name or f"analysis {one.settings.number}"
        claim = {
            "subject": _chosen(fixed.get("subject"), subject, several) or "intervention",
            "predicate": fixed.get("predicate", ANY_EFFECT),
            "object": _chosen(fixed.get("object"), name + " (non-event)" * one.settings.is_swapped, len(analyses) > 1),
        }
        if comparator and not is_control(comparator) and (several or "subject" not in fixed):
            claim["comparator"] = comparator
        yield claim


def _marks(claim: Mapping[str, str]) -> set[tuple[object, ...]]:
    """Return marks of which two claims share one if merging their names might make them one question."""
    rest = frozenset(plain_terms(claim["object"])), normalise(claim.get("comparator", ""))
    return {(term, *rest) for term in plain_terms(claim["subject"]) or ("",)}


def _kept_apart(analyses: Sequence[_Analysis], claims: Sequence[dict[str, str]]) -> Iterator[dict[str, str]]:
    """Yield the claims, each with its comparison and subgroup where its ends do not say which analysis it is."""
    shared = Counter(mark for claim in claims for mark in _marks(claim))
    taken: set[tuple[object, ...]] = set()
    for one, claim in zip(analyses, claims, strict=True):
        marks, number = _marks(claim), f"analysis {one.settings.number}"
        if not one.subgroup and all(shared[mark] == 1 for mark in marks):
            yield claim
            continue
        name = ": ".join(filter(None, (one.settings.comparison or number, one.subgroup)))
        own = {(name, *mark) for mark in marks}
        yield claim | {"review_analysis": f"{name} ({number})" if own & taken else name}
        taken |= own


def _rows(one: _Analysis, claim: Mapping[str, str], repeating: list[str]) -> Iterator[Record | Rejection]:
    """Yield an analysis's studies with its claim. Its number is added to `repeating` if it has an arm twice."""
    by_study: dict[str, list[Record]] = defaultdict(list)
    for record in one.studies:
        try:
            row = dict(claim) | as_row(record.fields, one.settings)
            by_study[row["source"]].append(replace(record, fields=row))
        except InputError as error:
            who = f"{cell(record.fields, 'study') or 'A study'} in analysis {one.settings.number}"
            content = json.dumps(record.fields, ensure_ascii=False)
            yield Rejection(record.file, record.line, f"{who} is left out: {error}", content)
    for study, records in by_study.items():
        rows = [record.fields for record in records]
        if len(rows) > 1:
            rows, repeats = as_one_study(rows, (claim["subject"], claim.get("comparator", "")))
            repeating += [f"{study} in {one.settings.number}"] * repeats
        yield from (replace(record, fields=row) for record, row in zip(records, rows, strict=True))


def by_analysis(
    records: Sequence[Record], fixed: Mapping[str, Any], options: ReadOptions
) -> Iterator[Record | Rejection]:
    """Yield each study's row with its claim. `records` are a data package's rows, each with its analysis's settings."""
    others = {name: value for name, value in fixed.items() if name not in ("subject", "object")}
    grouped: dict[tuple[str, ...], list[Record]] = defaultdict(list)
    for record in records:
        fields = {column: value for column, value in record.fields.items() if column not in fixed} | others
        key = tuple(cell(fields, name) for name in ("analysis_group", "analysis_number", "analysis_name"))
        grouped[record.file, *key].append(replace(record, fields=fields))
    if not (analyses := [one for found in grouped.values() for one in _pooled_in(found)]):
        return
    file, repeating = records[0].file, list[str]()
    for one, claim in zip(analyses, _kept_apart(analyses, list(_claims(analyses, fixed))), strict=True):
        yield from _rows(one, claim, repeating)
    if len(analyses) > 1 and "object" in fixed:
        options.note(f"{file} holds {len(analyses)} analyses. Each is loaded under its own outcome's name.")
    if apart := sum(bool(one.subgroup) for one in analyses):
        options.note(f"{file}: {apart:,} subgroups that the review does not add up are each a claim of their own.")
    if not any("design" in one.fields for found in grouped.values() for one in found):
        options.note(f"""{file}: its studies are taken to be randomised trials. If not, give --map 'design="..."'.""")
    unpooled = (one.settings.number for one in analyses if one.settings.is_unpooled and len(one.studies) > 1)
    note_on(options, file, unpooled, "the review shows no total of these analyses, which are pooled by random effects")
    note_on(
        options, file, repeating, "these studies have one arm in two subgroups, and it counts once, unlike in RevMan"
    )
