"""The part of a review that compares its interventions with each other, through what they were compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from edgeproof.client import models
from edgeproof.core.domain.benefit import more_is_better
from edgeproof.core.domain.verdict import Question
from edgeproof.core.formats.reports.blocks import Block, Cell, Figure, Heading, Paragraph, Row, Table
from edgeproof.core.protocols.protocol import Outcome
from edgeproof.core.protocols.review import Review
from edgeproof.core.protocols.treatments import compared
from edgeproof.core.synthesis.network.network import Network, fit_network
from edgeproof.core.synthesis.network.plots import network_plot
from edgeproof.graph import documents
from edgeproof.services.protocols.write_up import phrases
from edgeproof.services.protocols.write_up.phrases import capital, counted, joined
from edgeproof.services.rank.networks.gathering import Fitted
from edgeproof.services.rank.networks.treatments import RankedPart, Ranking, ranking_of
from edgeproof.services.runtime.project import Project
from edgeproof.services.validate.readings import papers

FEWEST_TREATMENTS = 3
"""Two are a pairwise synthesis, which the review has already."""
IN_A_GRID = 5
"""A league table of more treatments does not fit a page's width, and is given pair by pair."""
METHOD = (
    "Each intervention was also taken as a treatment of its own, in a frequentist network meta-analysis with one "
    "variance between studies. Trials of several arms counted each person once. Treatments were ranked by P-score, "
    "which says nothing of certainty. An estimate is “indirect” if no included study compares the two, and it assumes "
    "that the studies are alike in all that changes the effect. Trials that compare the interventions only with each "
    "other were not sought. CINeMA's six domains were rated by rule. The level of certainty is a model's estimate, "
    "whose accuracy for networks has not been measured."
)


@dataclass(frozen=True)
class OutcomeNetwork:
    outcome: Outcome
    network: Network
    ranking: Ranking


def fitted(project: Project, review: Review) -> Iterator[OutcomeNetwork]:
    """Yield the network of each outcome whose results are of several interventions."""
    if len(review.protocol.intervention) < 2:
        return
    stored = documents.load(project.graph, list(review.study_of))
    read = {one.stored.key: one.document() for one in papers(project.graph, stored)}
    for outcome in review.protocol.outcomes:
        comparisons, untold = compared(review, outcome, read)
        question = review.evidence(outcome, project.settings.trivial_effects).question or Question()
        network = fit_network(comparisons, question)
        if sum(len(part.treatments) for part in network.parts) >= FEWEST_TREATMENTS:
            notes = [
                f"{study} is left out, as it is not clear which intervention “{arm}” had." for study, arm in untold
            ]
            own = Fitted(
                network, outcome.name, "increases" if more_is_better(outcome.name) else "decreases", None, notes
            )
            yield OutcomeNetwork(outcome, network, ranking_of(project, own, ("league", "splits")))


def _effect(one: models.RankedTreatment | models.Compared) -> Cell:
    is_indirect = one.evidence == "indirect"
    return Cell(phrases.effect(one.effect), f"{capital(one.evidence)} evidence", "unsure" if is_indirect else None)


def _ranks(found: models.Network, part: models.NetworkPart, name: str) -> Table:
    rows: list[Row] = [
        [
            f"{one.rank}. {one.subject}",
            "Reference" if one.evidence == "reference" else _effect(one),
            f"{one.p_score:.2f}",
            Cell(f"{one.evidence_studies:,}", counted(one.participants, "participant") if one.participants else ""),
            Cell(capital(one.evidence_grade or ""), f"Concerns: {', '.join(one.lowered_for)}" * bool(one.lowered_for)),
        ]
        for one in found.rows
        if one.part == part.part
    ]
    columns = (
        ("Treatment", 3),
        (f"Against {part.reference} (95% CI)", 4),
        ("P-score", 1.3),
        ("Studies", 2),
        ("Certainty", 3),
    )
    return Table(f"Treatments, ranked by how far each {found.predicate} {name}", columns, rows)


def _league(found: models.Network, part: models.NetworkPart, name: str) -> Table:
    cells, names = {(one.subject, one.comparator): _effect(one) for one in found.league}, part.treatments
    if len(names) > IN_A_GRID:
        pairs: list[Row] = [[a, b, cells[a, b]] for at, a in enumerate(names) for b in names[at + 1 :]]
        return Table(f"League table: {name}", (("Treatment", 3), ("Against", 3), ("Effect (95% CI)", 4)), pairs)
    grid: list[Row] = [[row, *(cells.get((row, column), "") for column in names)] for row in names]
    return Table(
        f"League table, each row against each column: {name}", [(one, 1) for one in ("Treatment", *names)], grid
    )


def _part(found: models.Network, part: models.NetworkPart, ranked: RankedPart, name: str) -> Iterator[Block]:
    yield _ranks(found, part, name)
    yield Paragraph(str(part), small=True)
    yield Figure(f"Network estimates against {part.reference}: {name}", partial(ranked.forest, name), 0.97)
    yield _league(found, part, name)
    rows: list[Row] = [
        [
            f"{one.subject} against {one.comparator}",
            phrases.effect(one.direct),
            phrases.effect(one.indirect),
            f"{one.p_value:.3f}",
        ]
        for one in found.splits
        if one.part == part.part and one.p_value is not None
    ]
    if rows:
        columns = (("Comparison", 4), ("Direct", 3), ("Indirect", 3), ("p", 1))
        yield Table(f"Direct beside indirect evidence: {name}", columns, rows)


def section(networks: Sequence[OutcomeNetwork]) -> Iterator[Block]:
    if networks:
        yield Heading("The interventions, compared as a network")
        yield Paragraph(METHOD, "Method.")
    for one in networks:
        name, found = one.outcome.with_time, one.ranking.shown
        yield Heading(name, 2)
        yield from map(Paragraph, found.notes)
        yield Figure(f"The network of studies: {name}", partial(network_plot, name, one.network), 0.7)
        for part, ranked in zip(found.parts, one.ranking.parts, strict=True):
            yield from _part(found, part, ranked, name + f", part {part.part}" * (len(found.parts) > 1))
        if left_out := [
            [own.study, joined(own.treatments), own.note or ""] for own in found.studies if own.role == "left out"
        ]:
            yield Table(
                f"Results left out of the network: {name}", (("Study", 3), ("Treatments", 3), ("Why", 6)), left_out
            )
