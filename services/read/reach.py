"""Finding the claims that a correction can reach, from what it changed in the sheet and what their verdicts read."""

from dataclasses import dataclass, replace

from edgeproof.core.domain.result import Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.trials.answers import question_for
from edgeproof.core.trials.matching.by_name import matches
from edgeproof.graph import protocols
from edgeproof.graph.claims import inputs, lookup, verdicts
from edgeproof.graph.database import Transaction
from edgeproof.services.ingest.affected_claims import citing, mentioned, reading_affects
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import Paper

_NAMES = ("intervention", "comparator", "outcome")


@dataclass(frozen=True)
class Reach:
    """The ids of the claims that a correction can reach. No claim is in two of the sets."""

    changed: set[str]
    """Their verdicts have a result that is not what it was."""
    likely: set[str]
    """They may gain or lose a result. The correction's job waits until they have been checked."""
    possible: set[str]
    """The matcher weighed the corrected figures for them as rivals, or the reasons of their verdicts list names."""


def reach(project: Project, transaction: Transaction, before: Paper, after: Paper) -> Reach:
    """Return the claims that the difference between two states of a paper can reach, other than protocols' claims."""
    if before.state == after.state:
        return Reach(set(), set(), set())
    graph, document = project.graph, before.stored
    old, new = before.corrected.reading, after.corrected.reading
    differing = set(old.results) ^ set(new.results)
    names = _names(old) | _names(new)
    reached, asked = reading_affects(project, document, names), inputs.claims_that_asked(graph, document.key)
    if other_names := _names(old) ^ _names(new):
        asked |= mentioned(project, [replace(document, title=None, text="\n".join(names))])
    records = lookup.get(transaction, asked | citing(transaction, document.names))
    cited = {
        id_: [one for one in verdict.attestations if one.passage and one.passage.document_key == document.key]
        for id_, verdict in verdicts.current(transaction, records).items()
    }
    ids = {one.id for one in differing}
    changed = {id_ for id_, own in cited.items() if any(one.result in ids for one in own)}
    if (
        old.arms != new.arms
        or _facts(before) != _facts(after)
        or any(map(_kept_out, differing.intersection(old.results)))
    ):
        likely = reached
    else:
        spans = _spans(old, new, differing)
        only = replace(new, results=tuple(differing))
        likely = {id_ for id_, own in cited.items() if any(_overlaps(one, spans) for one in own)}
        likely |= {one.id for one in records if matches(only, question_for(Evidence(one.claim), document))}
    possible = reached if other_names else {one.id for one in records} | inputs.unrecorded(transaction, reached)
    own = protocols.claim_ids(transaction)
    return Reach(changed - own, likely - changed - own, possible - likely - changed - own)


def _names(sheet: Sheet) -> set[str]:
    named = (one for result in sheet.results for one in (result, *result.confirmed_for))
    return {name for one in named for part in _NAMES if (name := getattr(one, part))}


def _facts(paper: Paper) -> object:
    document = paper.document()
    return document.facts, document.declared_facts, paper.corrected.facts


def _kept_out(result: Result) -> bool:
    """Return whether a person's ruling kept a result from claims that it answered. Their verdicts do not show which."""
    return result.excluded or not set(result.corrected).isdisjoint(_NAMES)


def _spans(old: Sheet, new: Sheet, differing: set[Result]) -> set[tuple[int, int]]:
    """Return where the paper prints the results and the entries that differ."""
    entries = [one for one in new.entries if one != old.entry_by_id.get(one.id)]
    return {(one.start, one.end) for one in differing} | {(one.start, one.end) for one in entries}


def _overlaps(attestation: Attestation, spans: set[tuple[int, int]]) -> bool:
    passage = attestation.passage
    return any(passage and passage.start < end and start < passage.end for start, end in spans)
