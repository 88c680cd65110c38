"""Finding the results that bear on an outcome, whichever two treatments they compare, and fitting their network."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError, InputError, NotFoundError
from edgeproof.core.domain.identity import normalise
from edgeproof.core.domain.verdict import Attestation, Question, Verdict
from edgeproof.core.synthesis.network.comparisons import Comparison
from edgeproof.core.synthesis.network.network import Network, fit_network
from edgeproof.core.synthesis.selection.independence import kind_of
from edgeproof.core.synthesis.sensitivity import StudyFilter
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.graph.records.claims import ClaimRecord
from edgeproof.services.rank import rankings
from edgeproof.services.rank.networks.nodes import Nodes
from edgeproof.services.runtime.pages import in_pages
from edgeproof.services.runtime.project import Project

Towards = Literal["increases", "decreases"]
NAMES_TOLD = 5


@dataclass(frozen=True)
class NetworkAsked:
    outcome: str
    predicate: str
    reference: str | None = None
    measure: models.NetworkMeasure | None = None
    method: models.NetworkMethod = "REML"
    studies: StudyFilter = StudyFilter()
    settled: bool = False
    """Refuse while claims on the outcome are being judged, so that the caller can wait for the whole network."""


@dataclass(frozen=True)
class Fitted:
    """A network, with the question that it answers."""

    network: Network
    outcome: str
    towards: Towards
    reference: str | None = None
    """A treatment's name in the network. None leaves each part its own."""
    notes: Sequence[str] = ()
    claims: Mapping[tuple[str, str | None], str] = field(default_factory=dict)
    """The id of a claim on each treatment and comparator. The controls are None."""


def _towards(project: Project, asked: NetworkAsked) -> Towards:
    match project.schema().relation(asked.predicate, asked.outcome):
        case "increases":
            return "increases"
        case "decreases":
            return "decreases"
    raise InputError(
        f"A network is ranked towards an increase or a decrease, and “{asked.predicate}” is neither for "
        f"{asked.outcome}. Give the predicate increases or decreases."
    )


def _words(terms: str) -> frozenset[str]:
    return frozenset(terms.split())


def _on_outcome(project: Project, outcome: str) -> list[ClaimRecord]:
    """Return the claims of an effect on an outcome. Narrower outcomes are not mixed in, but a sole one is taken."""
    schema, meant = project.schema(), rankings.with_synonyms(project, outcome)
    ids = sorted({id_ for name in meant for id_ in lookup.claims_on_outcome(project.graph, name)})
    stored = [record for page in in_pages(ids) for record in lookup.get(project.graph, page)]
    effects = [one for one in stored if not one.gate and schema.effect_of(one.claim)]
    # A protocol's claim lumps its interventions, and its trials would count a second time.
    records = [one for one in effects if "protocol" not in dict(one.claim.qualifiers)]
    exact = {_words(lookup.indexed_terms(name)) for name in meant}
    if found := [one for one in records if _words(one.object_terms) in exact]:
        return found
    narrower = sorted({_words(one.object_terms): one.claim.object for one in records}.values())
    if len(narrower) == 1:
        return records
    if narrower:
        raise NotFoundError(f"{outcome} covers several outcomes. Name one: {'; '.join(narrower[:20])}.")
    if effects:
        raise NotFoundError(f"Only a protocol has results on {outcome}. Its report has the network of its studies.")
    near = [one for one in rankings.outcomes(project, outcome, NAMES_TOLD) if normalise(one) != normalise(outcome)]
    offered = f" Near outcomes: {'; '.join(near)}." if near else ""
    raise NotFoundError(f"No claim states an effect on {outcome}.{offered}")


def _passes(studies: StudyFilter, result: Attestation) -> bool:
    return studies.passes(result.facts) and not (studies.humans and kind_of(result) == "animal")


def _results(judged: Sequence[Verdict]) -> list[Attestation]:
    """Return the results of one topic's verdicts, each once. Its claims may have been judged on different documents."""
    found: dict[object, Attestation] = {}
    for one in sorted((one for verdict in judged for one in verdict.attestations), key=lambda one: not one.counts):
        found.setdefault((one.study, one.source, one.facts, one.outcome, one.arm, one.stratum, one.passage), one)
    return list(found.values())


def _comparisons(
    records: Sequence[ClaimRecord], current: Mapping[str, Verdict], nodes: Nodes, studies: StudyFilter
) -> Iterator[Comparison]:
    topics = defaultdict(list)
    for record in records:
        topics[record.topic].append(record)
    for own in topics.values():
        pairs = defaultdict(list)
        for result in _results([current[one.id] for one in own if one.id in current]):
            if _passes(studies, result):
                pairs[nodes.compared_in(result, [one.claim for one in own])].append(result)
        asked = (current[one.id].question for one in own if one.id in current)
        missing = tuple(trial for question in asked if question for trial in question.missing)
        yield from (Comparison(*pair, tuple(results), missing) for pair, results in pairs.items())


def _unsettled(records: Sequence[ClaimRecord]) -> Iterator[str]:
    for state, what in (("pending", "are still being judged"), ("failed", "could not be judged")):
        if count := sum(one.verdict_state == state for one in records):
            yield f"{count:,} of the {len(records):,} claims on this outcome {what}, so results may be missing."


def _why_empty(outcome: str, network: Network, asked: NetworkAsked, unsettled: Sequence[str]) -> str:
    passing = " that passes the filter" * bool(asked.studies)
    reasons = list(dict.fromkeys(one.reason for one in network.left_out))[:NAMES_TOLD]
    left_out = f" Results are left out where: {'; '.join(reasons)}." if reasons else ""
    told = f"No study of {outcome}{passing} gives an effect with an interval, so there is no network.{left_out}"
    return " ".join((told, *unsettled))


def fit(project: Project, asked: NetworkAsked) -> Fitted:
    """Return the network of an outcome's claims as they now stand. Nothing is stored."""
    towards, records = _towards(project, asked), _on_outcome(project, asked.outcome)
    unsettled = list(_unsettled(records))
    if asked.settled and any(one.verdict_state == "pending" for one in records):
        raise ConflictError(unsettled[0])
    current = {id_: one for page in in_pages(records) for id_, one in verdicts.current(project.graph, page).items()}
    nodes = Nodes(project.graph, [one.claim for one in records])
    outcome = min(
        (one.claim.object for one in records), key=lambda name: (normalise(name) != normalise(asked.outcome), name)
    )
    question = Question(
        outcome,
        towards,
        trivial=tuple(sorted(project.settings.trivial_effects.items())),
        measures=(asked.measure,) if asked.measure else (),
        fixed_effect=asked.method == "fixed",
    )
    comparisons = list(_comparisons(records, current, nodes, asked.studies))
    network = fit_network(comparisons, question, "DL" if asked.method == "DL" else "REML")
    if not network.parts or not network.scale:
        raise NotFoundError(_why_empty(outcome, network, asked, unsettled))
    if asked.measure not in (None, network.scale.measure):
        raise InputError(
            f"The studies of {outcome} give no {asked.measure}. They can be pooled as {network.scale.measure}."
        )
    best_last = sorted(records, key=lambda one: (not one.claim.negated, one.relation == towards))
    claims = {nodes.compared_by(one.claim): one.id for one in best_last}
    fitted = Fitted(network, outcome, towards, None, unsettled, claims)
    return replace(fitted, reference=network.find(nodes.meant_by(asked.reference))[1]) if asked.reference else fitted
