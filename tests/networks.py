"""Trials as arms, and the network that they make."""

from itertools import combinations

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import NUMBERS, Attestation, Question
from edgeproof.core.synthesis.network.comparisons import Comparison
from edgeproof.core.synthesis.network.network import fit_network

QUESTION = Question("relapse", "decreases")


def contrast(study, treatment, comparator, facts, **more):
    more = {"judge": NUMBERS, "finding": "between_groups", "control": comparator} | more
    return Comparison(treatment, comparator, (Attestation(study, study, "supports", facts=facts, **more),))


def _arm(side, figures):
    names = ("events", "total") if len(figures) == 2 else ("mean", "sd", "total")
    return {f"{side}_{name}": figure for name, figure in zip(names, figures, strict=True)}


def arms(study, figures, measure="OR", against=None, judge=NUMBERS, **facts):
    """Each arm is its events and total, or its mean, SD and total. Every pair is given, or those against one arm."""
    facts = {"design": "rct", "measure": measure} | facts
    return [
        contrast(
            study,
            a,
            b,
            StudyFacts(**_arm("intervention", figures[a]), **_arm("comparator", figures[b]), **facts),
            judge=judge,
        )
        for a, b in ([(a, against) for a in figures if a != against] if against else combinations(figures, 2))
    ]


def every(trials, measure="OR", **options):
    return [one for study, figures in trials.items() for one in arms(study, figures, measure, **options)]


def only_part(comparisons, tau="REML", question=QUESTION):
    (part,) = fit_network(comparisons, question, tau).parts
    return part
