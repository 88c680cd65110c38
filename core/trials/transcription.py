"""Transcribing a paper: its arms, and every figure that its tables and sentences print about them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import Arm, Dropped
from edgeproof.core.domain.sheet import Entry, Sheet
from edgeproof.core.text.abbreviations import abbreviations
from edgeproof.core.text.meaning import meaning
from edgeproof.core.trials.agreement import cross_checked, with_baselines_checked, with_fitting_spreads
from edgeproof.core.trials.arms.candidates import candidates
from edgeproof.core.trials.arms.grouping import Grouping
from edgeproof.core.trials.arms.names import Names
from edgeproof.core.trials.arms.sizes import Count, counts_in, with_sizes
from edgeproof.core.trials.directions.statements import opening_of, statements_of
from edgeproof.core.trials.models import Models, shipped_trees
from edgeproof.core.trials.sentences.entries import sentence_entries
from edgeproof.core.trials.sentences.labelling import Figures
from edgeproof.core.trials.sentences.tagged import Tagged
from edgeproof.core.trials.tables.entries import TableEntries
from edgeproof.core.trials.tables.features import Tables, spreads_named
from edgeproof.core.trials.tables.labelling import Labelled, labelled, likeliest, with_known_arms

_PRIMARY = re.compile(
    r"(?i)\bprimary (?:\w+ )?(?:outcome|end ?point)s?(?: measures?)? (?:was|were|is|are|of) ([^.;\n]{3,160})"
)


def names_of(tables: Tables, cells: Sequence[Sequence[Labelled]], sentences: Sequence[Tagged], models: Models) -> Names:
    notes = "\n".join(f"{table.caption}\n{table.notes}" for table in tables.tables)
    return Names(tables.document, candidates(tables.document, cells, sentences), sentences, notes, models)


def _unread(tables: Tables, cells: Sequence[Sequence[Labelled]], entries: Sequence[Entry]) -> list[Dropped]:
    """Return a reason for each table that may hold results and gave no entry."""
    read, found = {entry.table for entry in entries}, []
    for at, (table, own) in enumerate(zip(tables.tables, cells, strict=True)):
        if at not in read and (table.unread or any(likeliest(cell.stage) != "baseline" for cell in own)):
            name = re.match(r"(?i)table\W*\w+", table.caption)
            reason = table.unread or "No figures of the trial's arms were found in it."
            found.append(
                Dropped(
                    f"{name[0] if name else 'A table'} is unread. {reason}",
                    *((table.start, table.end) if table.end else (None, None)),
                )
            )
    return found


class Draft(NamedTuple):
    """A paper's arms without their sizes, what its tables gave, and the counts that may be those sizes."""

    arms: list[Arm]
    found: list[Entry | Dropped]
    counts: list[Count]


def drafted(document: Document, sentences: Sequence[Tagged], models: Models) -> Draft:
    tables, spreads = Tables(document), spreads_named(document.text)
    cells = [labelled(tables, at, models) for at in range(len(tables.tables))]
    arms = Grouping(names_of(tables, cells, sentences, models)).arms()
    cells = [with_known_arms(own, arms) for own in cells]
    found = [
        one
        for at, table in enumerate(tables.tables)
        for one in TableEntries(document, table, cells[at], arms).entries(at)
    ]
    entries = [one for one in found if isinstance(one, Entry)]
    sized = [Figures(document, one, arms, spreads) for one in sentences if one.may_count_arms]
    return Draft(arms, [*_unread(tables, cells, entries), *found], counts_in(document, entries, sized, models))


def transcribe(document: Document, sentences: Sequence[Tagged], models: Models = shipped_trees) -> Sheet:
    """Return a paper's sheet, without the directions that it states in words."""
    (arms, found, counts), spreads = drafted(document, sentences, models), spreads_named(document.text)
    own = with_sizes(document, arms, counts, models)
    for sentence in (one for one in sentences if one.reports):
        found += sentence_entries(Figures(document, sentence, own, spreads), models)
    primary = [meaning(said).terms for said in _PRIMARY.findall(document.text)[:3]]
    entries = tuple(
        replace(one, primary=any(meaning(one.outcome).terms <= terms for terms in primary))
        for one in found
        if isinstance(one, Entry)
    )
    sheet = Sheet(
        arms=own,
        dropped=tuple(one for one in found if isinstance(one, Dropped)),
        entries=entries,
        statements=statements_of(document, sentences),
        opening=opening_of(document),
        abbreviations=dict(abbreviations(document)),
    )
    sheet = replace(sheet, entries=tuple(with_fitting_spreads(sheet)))
    return replace(sheet, entries=cross_checked(replace(sheet, entries=tuple(with_baselines_checked(sheet)))))
