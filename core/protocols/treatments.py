"""Which of a protocol's interventions and comparators each of its results is of, so that they can form a network."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.protocols.protocol import Named, Outcome
from edgeproof.core.protocols.review import Review
from edgeproof.core.protocols.screening import arms_given, comparisons
from edgeproof.core.synthesis.network.comparisons import Comparison

Untold = tuple[str, str]
"""A study's name, and that of an arm which cannot be told to be one of the protocol's interventions."""


def _received(arm: str | None, things: Sequence[Named], document: Document) -> list[str]:
    """Return the names of those of these things that an arm had."""
    return [one.name for one in things if any(arm in (own.name, *own.names) for own in arms_given(one.names, document))]


def _named(name: str | None, things: Sequence[Named]) -> list[str]:
    return [one.name for one in things if name in one.names]


def compared(
    review: Review, outcome: Outcome, documents: Mapping[str, Document]
) -> tuple[list[Comparison], list[Untold]]:
    """Return each result on an outcome under the treatments that it compares, and those whose arm cannot be told.

    `documents` are the included reports, by key. An arm with two interventions is a treatment of its own.
    """
    protocol, found, untold = review.protocol, [], []
    active = [one for one in protocol.comparator if Claim("", "", "", comparator=one.name).active_comparator]
    for study in review.studies:
        report, cell = study.cell(outcome)
        if not (shown := cell.shown) or not (document := documents.get(report.key)):
            continue
        (given, against), *others = comparisons(protocol, document)
        for result in shown.attestations:
            arm = result.arm or shown.intervention
            had = _received(arm, protocol.intervention, document) or (
                [] if others else _named(given, protocol.intervention)
            )
            versus = _received(result.control, active, document) or _named(against, active)
            if had:
                found.append(
                    Comparison(" + ".join(had), " + ".join(versus) or None, (replace(result, study=study.id),))
                )
            else:
                untold.append((study.name, arm))
    return found, untold
