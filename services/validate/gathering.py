"""Fetching all that is stored about a batch of claims, in the same few statements however many they are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import digest, entity_key, source_name
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.entities.doses import with_dose_and_form
from edgeproof.core.inference.runtime import pause
from edgeproof.core.judges.evidence import Evidence, OwnAttestation, outside_sources
from edgeproof.graph import documents, protocols
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Runner
from edgeproof.graph.documents import Source
from edgeproof.graph.entities import names
from edgeproof.graph.records.attestations import AttestationRecord, stated_by_row
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.graph.records.work import CheckRecord
from edgeproof.graph.watch import chunks, registry
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate import readings, searching
from edgeproof.services.validate.searching import Found, NamedClaim

MOST_DOCUMENTS = 1000
"""Loaded for one batch. It bounds the memory that a batch takes, unless one claim alone has more."""


@dataclass(frozen=True)
class DueClaim:
    """A claim or check that is due, with the rows that state it or share its evidence."""

    item: ClaimRecord | CheckRecord
    claim: Claim
    stated: list[AttestationRecord]
    names: list[str] | None
    """The documents to judge it on. None means all."""
    opaque: str | None = None
    """An end's name, if that is only an identifier."""

    @property
    def method(self) -> str | None:
        """The method that a check asked for. None means the project's."""
        return self.item.method if isinstance(self.item, CheckRecord) else None

    @property
    def scope(self) -> str:
        return scope_of(self.names)


def scope_of(names: Sequence[str] | None) -> str:
    """Return a name for the set of documents that a claim is judged on."""
    return digest(sorted(set(map(source_name, names)))) if names else "all"


def load_due(project: Project, items: Sequence[ClaimRecord | CheckRecord], schema: Schema) -> list[DueClaim]:
    """Return each claim or check with the rows that state it, in order."""
    checked = [item.triple.claim for item in items if isinstance(item, CheckRecord)]
    ends = [key for claim in checked for key in (claim.subject_key, claim.object_key)]
    groups = names.groups(project.graph, ends) if ends else {}
    topics = [item.triple.claim.topic(groups) if isinstance(item, CheckRecord) else item.topic for item in items]
    by_topic = lookup.stated_on(project.graph, topics)
    return [_due_claim(item, by_topic.get(topic, []), schema) for item, topic in zip(items, topics, strict=True)]


def _due_claim(item: ClaimRecord | CheckRecord, on_topic: Sequence[AttestationRecord], schema: Schema) -> DueClaim:
    claim = item.triple.claim if isinstance(item, CheckRecord) else item.claim
    shared = [one for one in on_topic if _shares_evidence(claim, one.claim, schema)]
    if isinstance(item, CheckRecord):
        # A benchmark's row is stored nowhere else, and is judged by itself.
        return DueClaim(
            item, claim, shared if item.claim_id else [stated_by_row(item.triple)], item.triple.documents or None
        )
    own = [one for one in shared if one.claim_id == item.id]
    if protocols.stated_by(own):  # Its grid has its results, so no document is looked for.
        return DueClaim(item, claim, own, [])
    named = sorted({name for one in own for name in one.documents or ()}) if all(one.documents for one in own) else None
    return DueClaim(item, claim, shared, named or None, next((one.opaque for one in own if one.opaque), None))


def _shares_evidence(claim: Claim, other: Claim, schema: Schema) -> bool:
    """Return whether two claims on one topic have the same relation, or both state an effect."""
    if claim.predicate == other.predicate:
        return True
    effects = schema.effect_of(claim) and schema.effect_of(other)
    return bool(effects) or schema.relation(claim.predicate) == schema.relation(other.predicate)


def discounted(attestations: Iterable[AttestationRecord]) -> set[str]:
    """Return the keys of the documents that state a claim only with a hedge, or as another's finding."""
    extracted = [(a.document_key, a.standing == "own") for a in attestations if a.standing and a.document_key]
    return {key for key, _ in extracted} - {key for key, own in extracted if own}


@dataclass(frozen=True)
class Gathered:
    """What is stored about one claim. `with_readings` makes it ready for a judge."""

    due: DueClaim
    evidence: Evidence
    """With its documents as they are stored."""
    possible: Sequence[Document]
    """The documents that count only if a result of theirs matches."""
    papers: Sequence[readings.Paper] = ()
    """Every document above, with its reading and its corrections."""
    found: Found = field(default_factory=Found)

    @property
    def documents(self) -> dict[str, Document]:
        """Every document that it mentions, by key."""
        cited = (one.document for one in self.evidence.statements if one.document)
        return {one.key: one for one in (*self.evidence.documents, *self.possible, *cited)}


def gather(project: Project, batch: Sequence[DueClaim], schema: Schema) -> list[Gathered]:
    """Return what is stored about a batch's first claims: all of them, or as many as `MOST_DOCUMENTS` allows."""
    graph = project.graph
    sources = documents.resolve(graph, {name for due in batch for name in _source_names(due)})
    claims = _with_synonyms(graph, [due.claim for due in batch])
    found = _search(graph, {at: claims[at] for at, due in enumerate(batch) if due.names is None}, schema)
    keys: set[str] = set()
    for at, due in enumerate(batch):
        own = {one.key for name in _source_names(due) if name in sources for one in sources[name].documents}
        own.update(found[at].likely, found[at].possible)
        if at and len(keys) + len(own - keys) > MOST_DOCUMENTS:
            batch = batch[:at]
            break
        keys |= own
    pause()
    loaded = documents.load(graph, sorted(keys))
    standing = {one.key: one for one in documents.without_retracted(graph, loaded)}
    library = _Library(sources, standing, {one.key: one.id for one in loaded if one.key not in standing})
    gathered = [_evidence(project, due, claims[at], found[at], library, schema) for at, due in enumerate(batch)]
    gathered = _with_graph_text(project, gathered, schema)
    facts = [
        at
        for at, one in enumerate(gathered)
        if len(one.evidence.documents) > 1 and not schema.effect_of(one.evidence.claim)
    ]
    for at, naming in zip(facts, searching.naming_both(graph, [claims[at] for at in facts]), strict=True):
        gathered[at] = _with_all_naming(gathered[at], naming, found[at])
    mentioned = {key: document for one in gathered for key, document in one.documents.items()}
    pause()
    papers = {paper.stored.key: paper for paper in readings.papers(graph, list(mentioned.values()))}
    return [
        replace(one, papers=[papers[key] for key in one.documents], found=found[at]) for at, one in enumerate(gathered)
    ]


@dataclass(frozen=True)
class _Library:
    """The sources that a batch names, and by key, its documents that are not retracted."""

    sources: Mapping[str, Source]
    standing: Mapping[str, Document]
    retracted: Mapping[str, str]
    """The ids of its other documents, by key."""

    def retracted_among(self, names: Iterable[str], keys: Iterable[str]) -> tuple[str, ...]:
        """Return the names of those of these sources and documents that are retracted."""
        found = {self.retracted[key] for key in keys if key in self.retracted}
        return tuple(sorted(found.union(n for n in names if n in self.sources and self.sources[n].retracted)))


def _source_names(due: DueClaim) -> set[str]:
    return {one.source for one in due.stated if one.source and one.is_evidence}.union(due.names or ())


def _with_synonyms(graph: Runner, claims: Sequence[Claim]) -> list[NamedClaim]:
    subjects = [(claim.subject_key, entity_key(claim.subject)) for claim in claims]
    objects = [(claim.object_key, entity_key(claim.object)) for claim in claims]
    found = names.synonyms(graph, *subjects, *objects)
    return list(map(NamedClaim, claims, found, found[len(claims) :]))


def _search(graph: Runner, claims: Mapping[int, NamedClaim], schema: Schema) -> dict[int, Found]:
    """Return what the passage index finds for each claim, by its place. Any other place has nothing found."""
    found: dict[int, Found] = defaultdict(Found)
    if claims and documents.any_stored(graph):
        effects = {at: one for at, one in claims.items() if schema.effect_of(one.claim)}
        facts = {at: one for at, one in claims.items() if at not in effects}
        found.update(zip(facts, searching.for_facts(graph, list(facts.values()), schema), strict=True))
        pause()
        found.update(zip(effects, searching.for_effects(graph, list(effects.values())), strict=True))
    return found


def _evidence(
    project: Project, due: DueClaim, named: NamedClaim, found: Found, library: _Library, schema: Schema
) -> Gathered:
    claim, sources, synonyms = due.claim, library.sources, (named.subjects, named.objects)
    statements, of_effect = tuple(_unretracted(due.stated, library)), schema.effect_of(claim)
    if of_effect:
        statements = tuple(replace(one, facts=with_dose_and_form(one.facts, one.claim.subject)) for one in statements)

    def usable(keys: Iterable[str]) -> list[Document]:
        stored = [library.standing[key] for key in dict.fromkeys(keys) if key in library.standing]
        stored = [one for one in stored if not one.is_notice]
        return outside_sources(claim, stored, project.settings.own_sources) if stored else []

    retracted = library.retracted_among(_source_names(due), found.likely)
    if due.names is not None:
        given = usable(one.key for name in due.names if name in sources for one in sources[name].documents)
        missing = tuple(name for name in due.names if name not in sources or not sources[name].documents)
        return Gathered(
            due, Evidence(claim, tuple(given), statements, True, missing, synonyms, retracted=retracted), ()
        )
    extracted = [one.document for one in statements if one.extracted and one.document]
    # The reader of trials passes over hedged and cited sentences by itself. The reader of facts does not.
    unsure = set() if of_effect else discounted(due.stated)
    kept = {one.key: one for one in (*extracted, *usable(found.likely)) if one.key not in unsure}
    caveats = _caveats(named) if kept else ()
    evidence = Evidence(
        claim, tuple(kept.values()), statements, synonyms=synonyms, caveats=caveats, retracted=retracted
    )
    return Gathered(due, evidence, [one for one in usable(found.possible) if one.key not in kept])


def _caveats(named: NamedClaim) -> tuple[str, ...]:
    """Say which ends have more names than were searched for."""
    ends = ((named.claim.subject, named.subjects), (named.claim.object, named.objects))
    return tuple(
        f"Only the {len(others)} shortest names of “{entity_name(own)}” were searched for."
        for own, others in ends
        if len(others) >= names.MOST_SYNONYMS
    )


def _with_all_naming(stored: Gathered, naming: set[str], found: Found) -> Gathered:
    """Add to a fact's evidence which documents name both its ends, apart from those known not to count for it."""
    held = {one.key for one in stored.evidence.documents}
    keys = naming & held if stored.evidence.named else naming - (set(found.likely) - held)
    return replace(stored, evidence=replace(stored.evidence, naming_both=frozenset(keys)))


def _with_graph_text(project: Project, gathered: list[Gathered], schema: Schema) -> list[Gathered]:
    """Put first the chunks that are linked to a watched fact's ends, where its watch reads the graph's own text.

    The links are in the user's graph.
    """
    edge_types = {stated.edge_type for one in gathered for stated in one.due.stated if stated.edge_type}
    watches = registry.active(project.graph) if edge_types else {}
    if not any(watch.documents for name, watch in watches.items() if name in edge_types):
        return gathered

    asked = [(() if one.evidence.named else one.due.stated, one.evidence.documents) for one in gathered]

    def with_chunks(stored: Gathered, keys: list[str] | None) -> Gathered:
        evidence, stated = stored.evidence, stored.due.stated
        if not evidence.named:
            pause()
            if keys is not None and schema.effect_of(evidence.claim):  # No study that a search found may be left out.
                held = {one.key for one in evidence.documents}
                linked = searching.usable(project, evidence.claim, [key for key in keys if key not in held])
                evidence = replace(evidence, documents=(*linked, *evidence.documents))
            elif keys is not None:
                unsure = discounted(stated)
                linked = searching.usable(project, evidence.claim, keys, corrections=True)
                evidence = replace(evidence, documents=tuple(one for one in linked if one.key not in unsure))
        read = (watches[one.edge_type].documents for one in stated if one.edge_type in watches)
        places = [chunks.Chunks(project.watched, place) for place in set(read) if place]
        own = (one.key for one in evidence.documents if any(place.node_of(one.id) is not None for place in places))
        evidence = replace(evidence, chunks=frozenset(own))
        return replace(
            stored, evidence=evidence, possible=[one for one in stored.possible if one not in evidence.documents]
        )

    return list(map(with_chunks, gathered, chunks.preferred(project.graph, project.watched, asked)))


def _unretracted(stated: Sequence[AttestationRecord], library: _Library) -> Iterator[OwnAttestation]:
    """Yield each piece of evidence with the document that it cites, unless its source or that document is retracted."""
    for attestation in (one for one in stated if one.is_evidence):
        known = library.sources.get(attestation.source or "")
        current = [one.key for one in known.documents] if known else []
        key = attestation.document_key if attestation.document_key in current else next(iter(current), None)
        cited = library.standing.get(key or "")
        # A person may take corrected figures from an erratum. What a model cut from a notice is the other paper's.
        is_repeated = cited and cited.is_notice and attestation.origin == "extraction"
        if not (known and known.retracted) and (key is None or cited) and not is_repeated:
            yield _statement(attestation, cited)


def _spaced(study: str) -> str:
    """Return a study's name with plain, single spaces, so that a pasted one does not make it a second study."""
    return " ".join(study.split())


def _statement(attestation: AttestationRecord, cited: Document | None) -> OwnAttestation:
    """Return an attestation as a judge reads it, with the study that it counts for."""
    source, facts = attestation.source, attestation.facts
    if cited:
        source, study = cited.id, cited.study
    elif source:
        study = _spaced(source_name(source))
    else:
        # Nothing shows that rows without a source are independent, unless they describe different studies.
        study = digest(facts.stated()) if facts.describes_a_study else "no source"
        source = "its own passage" if attestation.file is None else f"{attestation.file}:{attestation.line}"
    return OwnAttestation(
        claim=attestation.claim,
        source=source,
        study=study,
        passage=attestation.passage,
        facts=facts,
        document=cited,
        extracted=attestation.origin == "extraction",
        reader=attestation.reader,
        includes=tuple(map(_spaced, attestation.includes or ())),
    )
