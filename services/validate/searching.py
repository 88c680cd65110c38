"""Finding the stored documents that bear on claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sentence import entity_name, wording
from edgeproof.core.judges.evidence import outside_sources
from edgeproof.core.text.meaning import TIME_POINT, names_to_search
from edgeproof.graph import documents, studies
from edgeproof.graph.database import Runner
from edgeproof.services.runtime.project import Project

CLOSEST = 10
"""How many of the best partial matches are read. For an effect, every full match is read besides."""
MOST_NAMINGS = 8
"""For a fact, the pairs of a subject's name and an object's that are searched for. Each costs a search."""


@dataclass(frozen=True)
class NamedClaim:
    """A claim, with the other names of its subject and of its object."""

    claim: Claim
    subjects: tuple[str, ...]
    objects: tuple[str, ...]


@dataclass(frozen=True)
class Found:
    """The keys of the documents that may bear on a claim."""

    likely: Sequence[str] = ()
    """They name both ends in one passage, or are among the closest matches."""
    possible: Sequence[str] = ()
    """They name the ends of an effect apart, or a person gave them its subject. They count if a result matches."""
    has_room: bool = True
    """Whether a search gave fewer than `CLOSEST`, and so every document that has a word of the subject."""


def usable(project: Project, claim: Claim, keys: Sequence[str], corrections: bool = False) -> list[Document]:
    """Return those of the documents that are not retracted, a notice, or the graph's own source.

    `corrections` keeps those notices, for a fact's own chunks: a correction is the last word on what they state.
    """
    found = documents.without_retracted(project.graph, documents.load(project.graph, keys))
    kept = (one for one in found if not one.is_notice or (corrections and one.is_correction))
    return outside_sources(claim, kept, project.settings.own_sources)


def search(project: Project, claim: Claim, words: Sequence[str], limit: int) -> list[Document]:
    """Return the usable documents that the passage index finds for a claim with each of some further `words`."""
    asked = [(entity_name(claim.subject), entity_name(claim.object), more) for more in words]
    return usable(project, claim, [key for keys in documents.search(project.graph, asked, limit) for key in keys])


def for_facts(graph: Runner, claims: Sequence[NamedClaim], schema: Schema) -> list[Found]:
    """Return, for each claim, the documents found under its own names, then under their synonyms."""
    asked = [_namings(one, schema) for one in claims]
    found = iter(documents.search(graph, [naming for namings in asked for naming in namings], CLOSEST))
    each = (list(islice(found, len(namings))) for namings in asked)
    return [Found([key for keys in own for key in keys], has_room=len(own[0]) < CLOSEST) for own in each]


def _namings(named: NamedClaim, schema: Schema) -> list[tuple[str, str, str]]:
    claim, words = named.claim, wording(named.claim, schema)
    subjects, objects = dict.fromkeys((claim.subject, *named.subjects)), dict.fromkeys((claim.object, *named.objects))
    pairs = islice(product(subjects, islice(objects, 2)), MOST_NAMINGS)
    return [(entity_name(subject), entity_name(object_), words) for subject, object_ in pairs]


def naming_both(graph: Runner, claims: Sequence[NamedClaim]) -> list[set[str]]:
    """Return, for each claim, the keys of all documents that name its ends in one passage."""
    ends = [((one.claim.subject, *one.subjects), (one.claim.object, *one.objects)) for one in claims]
    return documents.naming(graph, [[list(map(entity_name, names)) for names in pair] for pair in ends])


def _every_name(names: Sequence[str]) -> list[str]:
    """Return the names, each in its other spellings and words. "Death by day 28" is also searched as "death"."""
    plain = (TIME_POINT.sub(" ", name).strip() or name for name in map(entity_name, names))
    return list(dict.fromkeys(other for name in plain for other in names_to_search(name)))


def for_effects(graph: Runner, claims: Sequence[NamedClaim]) -> list[Found]:
    """Return, for each claim, every document that names both its ends in any words, however many there are."""
    subjects = [_every_name((one.claim.subject, *one.subjects)) for one in claims]
    objects = [_every_name((one.claim.object, *one.objects)) for one in claims]
    each = range(len(claims))
    about_subject = documents.naming(graph, [[names] for names in subjects])
    together = documents.naming(graph, [[subjects[at], objects[at]] if about_subject[at] else [] for at in each])
    about_object = documents.naming(graph, [[objects[at]] if about_subject[at] - together[at] else [] for at in each])
    corrected = studies.corrected_naming(graph, subjects)
    closest = documents.search(graph, [(subjects[at][0], objects[at][0], "") for at in each], CLOSEST)
    found = []
    for at in each:
        # Documents that know the subject only by another name may still say what it was tested for.
        first = closest[at] or sorted(about_subject[at])[:CLOSEST]
        likely = dict.fromkeys([*first, *sorted(together[at])])
        possible = corrected[at] | (about_subject[at] & about_object[at])
        found.append(Found(list(likely), sorted(possible - likely.keys()), len(closest[at]) < CLOSEST))
    return found
