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


AWKWARD = {
    "Abe": {"placebo": (9, 41), "aspirin": (0, 38), "heparin": (4, 44), "stockings": (7, 19)},
    "Bose": {"placebo": (31, 120), "aspirin": (22, 118)},
    "Cruz": {"placebo": (12, 12), "aspirin": (6, 15)},
    "Diaz": {"aspirin": (40, 300), "heparin": (14, 290), "warfarin": (33, 150)},
    "Eze": {"aspirin": (3, 60), "heparin": (9, 61), "warfarin": (0, 29)},
    "Fox": {"heparin": (0, 80), "placebo": (0, 77)},
    "Gul": {"warfarin": (18, 200), "placebo": (52, 205)},
    "Han": {"warfarin": (11, 90), "filter": (4, 95)},
    "Ito": {"heparin": (70, 1500), "placebo": (90, 1480)},
    "Joy": {"stockings": (5, 70), "heparin": (0, 35)},
}
"""Made up: four arms, zero cells, an arm in which all had the event, a trial with none, and a treatment at the edge."""
SCORES = {
    "Ali": {"placebo": (21.0, 8.0, 150), "yoga": (17.5, 6.0, 140), "walking": (16.0, 9.5, 75)},
    "Bo": {"placebo": (19.0, 7.0, 210), "yoga": (18.4, 7.5, 200)},
    "Chu": {
        "placebo": (24.0, 9.0, 90),
        "walking": (16.5, 8.0, 95),
        "therapy": (14.0, 6.0, 88),
        "yoga": (20.0, 11.0, 92),
    },
    "Dee": {"therapy": (12.0, 5.0, 160), "walking": (12.5, 5.5, 170)},
    "Eto": {"placebo": (20.0, 6.5, 130), "yoga": (15.0, 6.0, 125)},
}
