"""The project's words: synonyms, identifiers, merges and noise."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from edgeproof.client import models
from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.entities.names import loose
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.formats.vocabulary import Term, Vocabulary
from edgeproof.graph import values
from edgeproof.graph.claims import lookup
from edgeproof.graph.database import Transaction
from edgeproof.graph.entities import hierarchy, names
from edgeproof.graph.entities.names import Name
from edgeproof.services.entities.merging import Pair, attach_nodes, relink
from edgeproof.services.runtime.jobs.progress import noted
from edgeproof.services.runtime.jobs.revalidating import revalidate
from edgeproof.services.runtime.jobs.starting import start
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

LINKS_AT_ONCE = 2000


def spelling(name: str) -> Pair:
    """Return the link that joins a name to those that differ from it only in spelling or number."""
    return Name(entity_key(name), name), Name(entity_key(name, f"loose {loose(name)}"))


def noise_filter(project: Project) -> NoiseFilter:
    return NoiseFilter.of(**values.get(project.graph, "noise", {}))


def _own(term: Term) -> Name:
    return Name(entity_key(term.name, term.identifier), term.name, term.identifier)


def _broader(terms: Sequence[Term]) -> Iterator[Pair]:
    """Yield each term with each of its broader ones. One that these terms do not define may come in a later file."""
    defined = {name: _own(term) for term in terms for name in (term.name, term.identifier)}
    for term in terms:
        for name in term.broader:
            if re.fullmatch(r"\w+:\S+", name):
                yield _own(term), defined.get(name, Name(entity_key(name, name)))
            else:
                yield _own(term), defined.get(name, spelling(name)[0])


def _links(terms: Sequence[Term]) -> tuple[list[Pair], dict[str, list[str]]]:
    """Return the links between terms and their synonyms, and the synonyms left out because several terms have them."""
    meanings = defaultdict(set)
    for term in terms:
        for name in (term.name, *term.synonyms):
            meanings[loose(name)].add(term.identifier or loose(term.name))
    pairs, ambiguous = [], defaultdict(list)
    for term in terms:
        for name in (term.name, *term.synonyms):
            if len(meanings[loose(name)]) > 1 and (name != term.name or term.identifier):
                ambiguous[name].append(term.name)
            else:
                pairs += [spelling(name), (_own(term), spelling(name)[0])]
    return pairs, ambiguous


def _change(project: Project, steps: Iterable[Callable[[Transaction], list[str]]], named: set[str]) -> models.Job:
    """Run steps that change links between names, and judge again the claims whose ends now have other names."""
    job_id = start(project, "vocabulary")
    for step in steps:
        relink(project, job_id, step)
    notes = attach_nodes(project, named, job_id)
    # A claim's group may be the same and yet have a new name to search for.
    job = revalidate(project, "vocabulary", sorted(lookup.claims_named(project.graph, named)), job_id)
    return noted(project, job, notes)


def add(project: Project, vocabulary: Vocabulary) -> models.Job:
    """Add a vocabulary's synonyms, identifiers, classes and noise, and judge the affected claims again."""

    def extend(known: dict[str, Any]) -> dict[str, Any]:
        noise, keep = set(vocabulary.noise), set(vocabulary.keep)
        return {
            "noise": sorted(set(known.get("noise", ())) - keep | noise),
            "keep": sorted(set(known.get("keep", ())) - noise | keep),
            "audited": {finding: sorted(set(names) - keep) for finding, names in known.get("audited", {}).items()},
        }

    pairs, ambiguous = _links(vocabulary.terms)
    project.graph.transact(lambda transaction: values.change(transaction, "noise", extend, {}))
    project.graph.transact(lambda tx: values.change(tx, "ambiguous names", lambda known: known | ambiguous, {}))
    for page in in_pages(_broader(vocabulary.terms), LINKS_AT_ONCE):
        project.graph.transact(partial(hierarchy.save, links=page))
    steps = (partial(names.link, pairs=page) for page in in_pages(pairs, LINKS_AT_ONCE))
    return _change(project, steps, {name.name for pair in pairs for name in pair if name.name})


def merge(project: Project, first: str, second: str) -> models.Job:
    """Link two names, so that their claims share their evidence."""
    if not first.strip() or not second.strip() or entity_key(first) == entity_key(second):
        raise InputError("Give two different names.")
    one, other = (Name(entity_key(name), name, reason="merged by a person") for name in (first, second))
    return _change(project, [partial(names.link, pairs=[(one, other)], by_person=True)], {first, second})


def unmerge(project: Project, name: str) -> models.Job:
    """Set a name apart from all its synonyms, and judge the affected claims again. Only a person merges it again."""
    others = names.in_groups_of(project.graph, [key := entity_key(name)])
    if len(others) < 2:
        raise NotFoundError(f"{name} is not merged with any other name.")
    return _change(project, [lambda transaction: names.set_apart(transaction, key)], others)
