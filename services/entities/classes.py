"""What is broader and narrower than a name: by its words, by the built-in list and by the project's vocabularies."""

from collections.abc import Iterable, Mapping

from edgeproof.client import models
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.identity import entity_key, normalise
from edgeproof.core.domain.sentence import entity_name
from edgeproof.core.entities.broader import Wider, is_narrower, wider_phrases
from edgeproof.core.entities.doses import given
from edgeproof.core.entities.names import plain_key
from edgeproof.core.text.meaning import listed_classes
from edgeproof.graph.claims import lookup
from edgeproof.graph.entities import hierarchy, names, spellings
from edgeproof.graph.entities.hierarchy import Concept
from edgeproof.services.entities.merging import spelling_group
from edgeproof.services.entities.resolution import merges_in
from edgeproof.services.entities.vocabulary import spelling
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

MOST_SEARCHED = 2000
"""Claims whose names share words with a name, among which its narrower names are looked for, the best matches first."""


def class_key(name: str) -> str:
    return plain_key(name, "intervention")


def _keys(name: str) -> list[str]:
    """Return the keys under which a vocabulary or a merge may know a name, in any spelling."""
    return [entity_key(name), spelling(given(name).substance)[1].key, spelling_group(class_key(name)).key]


def _with_ancestors(project: Project, keys: Iterable[str]) -> dict[str, Concept]:
    found: dict[str, Concept] = {}
    asked: set[str] = set()
    while new := set(keys) - asked:
        asked |= new
        for page in in_pages(new):
            found |= hierarchy.concepts(project.graph, page)
        keys = [key for one in new if one in found for key in found[one].broader]
    return found


def covering(project: Project, entities: Mapping[str, str]) -> dict[str, dict[str, Wider]]:
    """Return the names that cover each entity, by `class_key`. The entities are given as their names, by key.

    A part of a name counts only if it is a name in its own right, here or in a vocabulary.
    """
    own = {key: given(entity_name(name)).substance for key, name in entities.items()}
    parts = {name: wider_phrases(name) for name in own.values()}
    listed = {name: [c for one in (name, *found) for c in listed_classes(one)] for name, found in parts.items()}
    keys = {one: _keys(one) for name in parts for one in (name, *parts[name], *listed[name])}
    concepts = _with_ancestors(project, [*own, *(key for found in keys.values() for key in found)])
    known = set(map(class_key, own.values()))
    known.update(key for page in in_pages(map(class_key, keys)) for key in spellings.get(project.graph, page))

    def wider(key: str, name: str) -> dict[str, Wider]:
        named = [one for one in parts[name] if class_key(one) in known or any(k in concepts for k in keys[one])]
        found = [Wider(0, False, name), *(Wider(1, False, one) for one in (*named, *listed[name]))]
        level, seen, steps = {key, *keys[name]}, set[str](), 0
        while level or steps < 2:
            reached = [concepts[one] for one in level if one in concepts]
            found += [Wider(steps, at > 0, one) for concept in reached for at, one in enumerate(concept.names)]
            seen |= level
            level = {one for concept in reached for one in concept.broader}
            level = level.union(*(keys[one] for one in (*named, *listed[name]) if steps == 0)) - seen
            steps += 1
        return {class_key(one.name): one for one in sorted(found, reverse=True)}

    return {key: wider(key, name) for key, name in own.items()}


def within(project: Project, name: str, entities: Mapping[str, str]) -> set[str]:
    """Return the keys of those entities that a name covers. The entities are given as their names, by key."""
    wanted = class_key(name)
    return {
        key
        for key, wider in covering(project, entities).items()
        if wanted in wider or is_narrower(entity_name(entities[key]), name)
    }


def describe(project: Project, name: str) -> models.NameCard:
    """Return what a name is merged with, and what is broader and narrower than it."""
    graph, key, parts = project.graph, entity_key(name), given(name)
    group = names.members(graph, [key]).get(key, ())
    wider = sorted(covering(project, {key: name})[key].values())
    below = [one for concept in hierarchy.concepts(graph, _keys(name)).values() for one in concept.narrower]
    narrower = {concept.names[0] for concept in hierarchy.concepts(graph, below).values() if concept.names}
    claims = spellings.claims(graph, lookup.matching(graph, parts.substance, MOST_SEARCHED))
    used = {end for claim in claims for end in (claim.subject, claim.object)}
    same = {normalise(one.name or "") for one in group}
    narrower |= {one for one in used if normalise(one) not in same and is_narrower(one, name)}
    broader = [one.name for one in wider if one.steps and not one.is_synonym]
    if not (group or broader or narrower or normalise(name) in map(normalise, used)):
        raise NotFoundError(f"No claim and no vocabulary has the name {name}.")
    return models.NameCard(
        name=name,
        **vars(parts),
        merges=merges_in(group),
        broader=broader,
        narrower=sorted(narrower),
    )
