"""Documents with their readings and corrections. A paper is read when it is first needed, and that is stored.

Nothing is read when it is added, so pages that no claim of an effect bears on are never read.
"""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace

from cachetools import LRUCache

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.inference.runtime import pause
from edgeproof.core.trials.bias import overall
from edgeproof.core.trials.chat.entries import as_sheet
from edgeproof.core.trials.chat.merging import merged
from edgeproof.core.trials.corrections.applying import corrected
from edgeproof.core.trials.corrections.correction import Corrected, CorrectedDocument, Made
from edgeproof.graph import documents, studies
from edgeproof.graph.claims import inputs, lookup
from edgeproof.graph.database import Database, Runner
from edgeproof.graph.studies import StudyRecord

LOCAL = "local"
"""How the name of every version of the local reader starts, and what a user calls it."""
_being_read = [threading.Lock() for _ in range(64)]
"""Keeps two threads from reading one paper at once. A key's hash picks its lock."""
_corrected: LRUCache[str, Corrected] = LRUCache(100_000, lambda one: studies.size_of(one.reading))
_corrected_lock = threading.Lock()


@dataclass(frozen=True)
class Paper:
    """A stored document, what the reader made of it, and what people and rows have said of it since."""

    stored: Document
    record: StudyRecord
    as_read: Sheet | None
    corrected: Corrected
    state: str = ""
    """A digest of all that its corrected sheet is made from."""

    def document(self, own_rows: Collection[str] = ()) -> Document:
        """Return the document as a judge reads it.

        A person's facts outrank a row's, and a row's outrank the paper's. Among rows, those with the attestation ids
        `own_rows` come first, and then the latest.
        """
        stored, reading = self.stored, self.corrected.reading
        if not (self.as_read or self.record.corrections or self.record.declared):
            return stored
        facts, declared = stored.facts.over(StudyFacts(risk_of_bias=overall(reading.bias))), stored.declared_facts
        for row in sorted(self.record.declared, key=lambda row: row.attestation in own_rows):
            facts, declared = row.facts.over(facts), row.facts.over(declared)
        parts = {one.name: getattr(stored, one.name) for one in fields(Document)}
        parts["declared"] = self.corrected.facts.over(declared)
        document = CorrectedDocument(**parts, stored_key=stored.key, corrected=self.corrected.facts)
        return replace(document, facts=self.corrected.facts.over(facts), reading=reading if self.as_read else None)


def local_reader() -> str:
    """Return the name and version of the local reader."""
    from edgeproof.core.trials.reader import LocalReader

    return LocalReader().name


def is_out_of_date(reader: str | None) -> bool:
    """Say whether a document is unread, or this version of the local reader had no part in its reading."""
    return not reader or not reader.endswith(local_reader())


def read_with(document: Document, second: Sheet | None) -> Sheet:
    """Return the local reader's sheet, with a chat model's on top if one is given. For workers only."""
    from edgeproof.core.trials.reader import LocalReader

    sheet = LocalReader().read(document)
    return merged(sheet, second) if second else sheet


def _chat_models_part(sheet: Sheet, document: Document) -> Sheet | None:
    """Return what a chat model gave of a stored sheet. An earlier release stored that alone, as results."""
    if sheet.second or not sheet.reader or sheet.reader.startswith(f"{LOCAL}-"):
        return sheet.second
    return as_sheet(sheet, document)


def read_if_due(graph: Database, found: Sequence[Document]) -> None:
    """Read and store those of the documents that are unread or out of date. For workers only."""
    records = studies.get(graph, found)
    for document in (one for one in found if one.key in records and is_out_of_date(records[one.key].reader)):
        pause()
        with _being_read[hash(document.key) % len(_being_read)]:
            record = studies.get(graph, [document]).get(document.key)
            if record and is_out_of_date(record.reader):
                old = studies.readings(graph, [(document.key, record.reader)] if record.reader else [])
                second = _chat_models_part(old[document.key], document) if old else None
                studies.save(graph, document.key, read_with(document, second), record.reader or "")
                if not record.reader:
                    _recheck(graph, inputs.claims_that_read(graph, [document.key]))


def recheck_if_read(graph: Database, unread: Mapping[str, Sequence[Document]]) -> None:
    """Recheck the claims that were judged while one of their papers, given by each claim's id, was first read.

    A fact has no paper read for it, yet its score allows for the risk of bias that a reading finds.
    """
    records = studies.get(graph, list({one.key: one for own in unread.values() for one in own}.values()))
    read = {key for key, record in records.items() if record.reader}
    _recheck(graph, {id_ for id_, own in unread.items() if any(one.key in read for one in own)})


def _recheck(graph: Database, ids: Collection[str]) -> None:
    """Recheck those of the claims that are settled. The others have still to be judged, and keep their jobs."""
    if settled := [one.id for one in lookup.get(graph, ids) if one.lane in (None, "copy")]:
        graph.transact(lambda transaction: inputs.recheck(transaction, settled, "bulk", None))


def papers(graph: Runner, found: Sequence[Document]) -> list[Paper]:
    """Return the documents with what is stored about them. It reads none."""
    records = studies.get(graph, found)
    readings = studies.readings(graph, ((key, one.reader) for key, one in records.items() if one.reader))
    return [_paper(graph, one, records.get(one.key, StudyRecord()), readings.get(one.key)) for one in found]


def _paper(
    graph: Runner, document: Document, record: StudyRecord, reading: Sheet | None, more: Sequence[Made] = ()
) -> Paper:
    record = _without_namesakes(graph, document, record)
    standing = [one for one in record.corrections if not one.decision.undone_by]
    if not (standing or reading):
        return Paper(document, record, None, Corrected(Sheet()))
    facts = document.facts
    for row in record.declared:
        facts = row.facts.over(facts)
    study = StudyFacts(participants=facts.participants, crossover=facts.crossover)
    ids = (*(one.decision.id for one in standing), *(repr((one.correction, one.who)) for one in more))
    state = digest(document.key, reading.reader if reading else "", study.stated(), *ids)
    with _corrected_lock:
        known = _corrected.get(state)
    if not known:
        versions = [one.version for one in standing if one.version != document.key]
        texts = {one.key: one.text for one in (document, *(documents.load(graph, versions) if versions else ()))}
        made = [Made(one.correction, one.decision.who, texts.get(one.version, "")) for one in standing]
        known = corrected(reading or Sheet(), document.text, [*made, *more], study)
        with _corrected_lock:
            _corrected[state] = known
    return Paper(document, record, reading, known, state)


def as_if(graph: Runner, paper: Paper, undone: Collection[str], more: Sequence[Made] = ()) -> Paper:
    """Return a paper as it would be without the corrections that have these ids, and with some more."""
    kept = [one for one in paper.record.corrections if one.decision.id not in undone]
    return _paper(graph, paper.stored, replace(paper.record, corrections=kept), paper.as_read, more)


def _without_namesakes(graph: Runner, document: Document, record: StudyRecord) -> StudyRecord:
    """Leave out the rows whose source is a name that another document answers to, such as a shared file name."""
    sources = documents.resolve(graph, {row.source for row in record.declared})
    own = {name for name, source in sources.items() if [one.key for one in source.documents] == [document.key]}
    return replace(record, declared=[row for row in record.declared if row.source in own])
