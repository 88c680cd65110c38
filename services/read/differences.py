"""Where the results of a paper and of its trial's record differ."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgeproof.core.domain.document import Document, record_name
from edgeproof.core.domain.result import EffectQuestion, Result
from edgeproof.core.domain.study import StudyFacts, registered_as
from edgeproof.core.synthesis.selection.differences import difference
from edgeproof.core.trials.registry.questions import from_record
from edgeproof.graph import documents
from edgeproof.graph.database import Runner
from edgeproof.services.validate.readings import Paper, papers


def _of_same_trials(graph: Runner, found: Sequence[Document]) -> list[Document]:
    """Return the records of these papers, and the papers of these records."""
    names = {record_name(name) for one in found if not one.registration for name in (one.study, *one.identifiers)}
    keys = [one.key for source in documents.resolve(graph, names).values() for one in source.documents]
    records = [one.registration for one in found if one.registration]
    listed = {name for one in records for name in (one.number, *one.other_numbers, *one.papers)}
    keys += documents.of_studies(graph, listed) if listed else []
    return documents.without_retracted(graph, documents.load(graph, keys)) if keys else []


def _facts(result: Result) -> StudyFacts:
    return replace(result.facts, duration=result.time_point)


def _differing(record: Paper, paper: Paper) -> Iterator[tuple[Result, Result, str]]:
    """Yield each of a paper's results that the record gives with other numbers, with the record's and the words."""
    sheet, own = record.corrected.reading, paper.corrected.reading
    for result in own.results:
        if result.excluded or result.finding == "subgroup" or result.doubt or not result.facts.has_numbers:
            continue
        against = None if result.arms and own.arm(result.arms[1]).control else result.comparator
        outcome = f"{result.outcome} at {result.time_point}" if result.time_point else result.outcome
        asked = EffectQuestion(result.intervention, outcome, against)
        answers = [one for one in from_record(sheet, asked, bool(record.stored.facts.crossover)) if not one.doubt]
        if len(answers) == 1 and (
            said := difference(_facts(answers[0]), _facts(result), paper.stored.id, record.stored.id)
        ):
            yield result, answers[0], f"The reports differ on {result.outcome}: {said}."


def differences(graph: Runner, shown: Sequence[Paper]) -> dict[tuple[str, str], str]:
    """Return what differs, by a document's key and a result's id. Only reports that have been read are compared."""
    if not (others := _of_same_trials(graph, [one.stored for one in shown])):
        return {}
    every = {one.stored.key: one for one in (*papers(graph, others), *shown)}.values()
    records = {one.stored.id: one for one in every if one.stored.registration}
    registrations = [one.stored.registration for one in records.values() if one.stored.registration]
    found = {}
    for paper in (one for one in every if not one.stored.registration):
        stored = paper.stored
        if record := records.get(registered_as(registrations, stored.study, stored.names, stored.facts) or ""):
            for own, theirs, said in _differing(record, paper):
                found[stored.key, own.id] = found[record.stored.key, theirs.id] = said
    return found
