"""A record's numbers count for a claim only if its outcome, its time and its arms are the claim's."""

from dataclasses import replace

import pytest

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.domain.schema import builtin
from edgeproof.core.domain.study import StudyFacts, registered_as
from edgeproof.core.domain.verdict import Attestation, Question
from edgeproof.core.extraction.noise import NoiseFilter
from edgeproof.core.extraction.results import candidates_of
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.statements import with_provenance
from edgeproof.core.judges.trials.attestations import from_report
from edgeproof.core.judges.trials.missing import unreported
from edgeproof.core.synthesis.grade import publication_bias
from edgeproof.core.synthesis.synthesis import synthesise
from edgeproof.core.trials.corrections.applying import corrected
from edgeproof.core.trials.corrections.correction import Correction, Made
from edgeproof.core.trials.matching.answers import answers
from edgeproof.core.trials.reader import reading_of
from edgeproof.core.trials.registry.sheet import sheet_of
from tests.records import MEANS, analysis, document, harms, measure, row, sheet

WEIGHT = (row((-1, 2), (0, 2), title="Week 4"), row((-4, 3), (-1, 3), title="Week 26"))
RECORD = sheet(
    measure("Change From Baseline in Body Weight at Weeks 4 and 26", *WEIGHT, unit="kg", **MEANS),
    measure("Percentage of Participants With HbA1c <7%", row(60, 30)),
    measure("Number of Participants With Cardiovascular Death", row(5, 9)),
    measure("LDL Cholesterol", row(55, 20), description="Those who reached the goal."),
    measure("Time From Randomisation to First Occurrence of Stroke", row(20, 40)),
    measure("Gout", row(7, 3, title="Men"), row(2, 1, title="Women")),
    measure("Grip Strength", row((30, 4), (31, 4)), time="Baseline", **MEANS),
    measure("Change in Six-Minute Walk Distance", row((25, 9), (11, 9)), **MEANS),
    measure("Reduction in Pain", row((3, 1), (1, 1)), **MEANS),
    events=harms(serious=[("Vomiting", 1, 0), ("Pneumonia", 6, 7)], other=[("Nausea", 30, 11), ("Pneumonia", 9, 8)]),
)


def counted(record, outcome, intervention="zolvatide", comparator=None):
    found = answers(record, EffectQuestion(intervention, outcome, comparator))
    return [one.result for one in found if one.result.state != "proposed"]


def figures(results):
    names = ("intervention_events", "comparator_events", "intervention_mean", "comparator_mean")
    return [tuple(own for name in names if (own := getattr(one.facts, name)) is not None) for one in results]


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ("body weight", (-4, -1)),
        ("body weight at 4 weeks", (-1, 0)),
        ("weight at 6 months", (-4, -1)),
        ("HbA1c <7%", (60, 30)),
        ("Percentage of Participants With HbA1c <7%", (60, 30)),
        ("cardiovascular mortality", (5, 9)),
        ("death", (1, 2)),
        ("6-minute walk distance", (25, 11)),
        ("stroke", (20, 40)),
        ("nausea", (30, 11)),
        ("serious adverse events", (8, 9)),
    ],
)
def test_the_same_outcome_at_the_same_time_is_confirmed(outcome, expected):
    found = counted(RECORD, outcome)
    assert (figures(found), found[0].state) == ([expected], "confirmed")


@pytest.mark.parametrize(
    "outcome",
    [
        "body weight at 1 year",
        "HbA1c",
        "LDL cholesterol",
        "gout",
        "2-minute walk distance",
        "grip strength",
        "pain",
        "vomiting",
        "pneumonia",
        "adverse events",
        "Time From Randomisation to First Occurrence of Stroke",
    ],
)
def test_a_merely_similar_outcome_or_another_time_is_only_proposed(outcome):
    found = answers(RECORD, EffectQuestion("zolvatide", outcome))
    assert {one.result.state for one in found} == {"proposed"}


def test_a_hazard_ratio_for_survival_is_one_of_death():
    kind = {"paramType": "MEDIAN", "analyses": [analysis("Hazard Ratio (HR)", 0.7, 0.55, 0.89)]}
    record = sheet(measure("Overall Survival", row(19.5, 14.1), unit="months", **kind))
    (death,), (survival,) = counted(record, "mortality"), counted(record, "survival")
    assert (death.facts.estimate, death.direction, survival.direction) == (0.7, "decreases", "increases")


def of_groups(*groups, arms=None):
    return sheet(measure("Falls", row(*range(1, len(groups) + 1)), groups=groups, totals=(50, 50, 100, 50)), arms=arms)


@pytest.mark.parametrize(
    ("groups", "asked", "expected"),
    [
        (("Zolvatide 5 mg", "Zolvatide 10 mg", "All Zolvatide", "Placebo"), ("zolvatide",), [(1, 4), (2, 4)]),
        (("Zolvatide 5 mg", "Zolvatide 10 mg", "Placebo"), ("zolvatide 10 mg",), [(2, 3)]),
        (("Zolvatide", "Brevolol", "Placebo"), ("brevolol", "zolvatide"), [(2, 1)]),
        (("Zolvatide", "Brevolol"), ("zolvatide",), []),
        (("Zolvatide + Brevolol", "Placebo"), ("zolvatide",), []),
        (("Zolvatide + Brevolol", "Placebo + Brevolol"), ("zolvatide",), [(1, 2)]),
        (("Zolvatide + Brevolol", "Placebo + Brevolol"), ("brevolol",), []),
        (("Zolvatide + Brevolol Placebo", "Brevolol + Zolvatide Placebo"), ("zolvatide",), []),
        (("Zolvatide", "Placebo Matching Zolvatide"), ("zolvatide",), [(1, 2)]),
        (("Zolvatide", "Placebo/Zolvatide"), ("zolvatide",), []),
        (("Zolvatide", "Zolvatide Open-Label Extension", "Placebo"), ("zolvatide",), [(1, 3)]),
        (("Men: Zolvatide", "Men: Placebo", "Women: Zolvatide", "Women: Placebo"), ("zolvatide",), []),
    ],
)
def test_only_the_arms_that_were_asked_for_count(groups, asked, expected):
    record = of_groups(*groups, arms=[("One", "OTHER"), ("Two", "OTHER"), ("Three", "OTHER")])
    assert figures(counted(record, "falls", *asked)) == expected


def test_a_group_is_known_by_what_its_registered_arm_was_given():
    planned = [
        ("Arm 1", "EXPERIMENTAL", "Zolvatide", "Metformin"),
        ("Arm 2", "PLACEBO_COMPARATOR", "Starch", "Metformin"),
    ]
    record = of_groups("Arm 2", "Arm 1", arms=planned)
    assert [figures(counted(record, "falls", name)) for name in ("zolvatide", "metformin", "starch")] == [
        [(2, 1)],
        [],
        [],
    ]


def test_an_arm_that_is_only_numbered_is_not_a_group_with_that_number_in_its_title():
    planned = [("1", "EXPERIMENTAL", "Zolvatide"), ("2", "EXPERIMENTAL", "Zolvatide"), ("3", "PLACEBO_COMPARATOR")]
    assert figures(counted(of_groups("Zolvatide 3 mg", "Placebo", arms=planned), "falls")) == [(1, 2)]


def test_a_persons_figure_or_exclusion_outranks_the_records():
    stored = sheet_of(FALLS, FALLS.registration)
    ((entry,), (result,)) = stored.entries, reading_of(FALLS).results

    def after(correction):
        own = replace(correction, entry=entry, arms=stored.arms, result_ids={result.id: result.arms})
        return counted(corrected(stored, FALLS.text, [Made(own, "Ada", FALLS.text)]).reading, "falls")

    measured = {entry.measurements[0].id: {"events": 15}}
    assert figures(after(Correction("edit", {"intervention_events": 15}, result, measured=measured))) == [(15, 30)]
    assert after(Correction("exclude", {"excluded": True}, result)) == []


def test_claims_are_extracted_under_plain_names_and_not_from_each_adverse_event():
    record = document(
        measure("Number of Participants With Falls at Week 12", row(10, 30)), events=harms(other=[("Nausea", 30, 11)])
    )
    found = candidates_of(record, reading_of(record), builtin(), NoiseFilter())
    claims = {(one.claim.object.lower(), one.claim.predicate) for one in found if not one.rejected}
    assert ("falls", "decreases") in claims
    assert not any("nausea" in name for name, _ in claims)


FALLS = document(measure("Falls", row(10, 30)), papers=[("7001", "RESULT"), ("7002", "BACKGROUND")])
CLAIM = Claim("zolvatide", "decreases", "falls")


def paper(pmid, events=10, **facts):
    own = StudyFacts(
        "rct", intervention_events=events, intervention_total=100, comparator_events=30, comparator_total=98
    )
    found = Document(f"PMC{pmid}", "A trial.", identifiers=(f"PMC{pmid}", pmid), facts=replace(own, **facts))
    said = {"finding": "between_groups", "judge": "trial reader", "direction": "decreases"}
    return found, Attestation(found.id, found.study, "supports", facts=found.facts, **said)


def weighed(*records, papers=()):
    evidence = Evidence(CLAIM, (*records, *(one for one, _ in papers)))
    found = [
        *(one for own in records for one in from_report(evidence, "decreases", own, True)),
        *(one for _, one in papers),
    ]
    return synthesise(with_provenance(evidence, found), Question("falls", "decreases", missing=unreported(evidence)))


def test_a_record_and_its_paper_are_one_study_with_the_records_numbers_and_any_difference():
    (agreed,) = weighed(FALLS, papers=[paper("7001")]).studies
    (differing,) = weighed(FALLS, papers=[paper("7001", events=7)]).studies
    assert (differing.attestation.source, differing.facts.intervention_events, agreed.note) == ("NCT09990001", 10, "")
    assert "PMC7001 gives 7/100 against 30/98, and NCT09990001 gives 10/100 against 30/98" in differing.note
    assert "differ" not in weighed(FALLS, papers=[paper("7001", events=7, duration="4 weeks")]).studies[0].note


def test_what_a_sponsor_merely_cites_is_another_study():
    assert [weighed(FALLS, papers=[one]).study_count for one in (paper("7002"), paper("7001", year=2009))] == [2, 2]
    assert registered_as([FALLS.registration], "NCT09990777", ["7001"], StudyFacts()) is None


def test_a_papers_numbers_stand_where_the_record_has_none_to_weigh():
    medians = document(measure("Falls", row(1, 2), paramType="MEDIAN"), papers=[("7001", "DERIVED")])
    assert [one.attestation.source for one in weighed(medians, papers=[paper("7001")]).counted] == ["PMC7001"]


def silent(**more):
    return document(**{"number": "NCT09990002", "planned": ["Number of Participants With Falls"], "people": 600} | more)


def test_a_finished_trial_with_no_results_is_missing_evidence():
    rating, reason = publication_bias(weighed(FALLS, silent()))
    assert (rating, "NCT09990002 (600 participants). That is 75% of all" in reason) == ("serious", True)
    rating, reason = publication_bias(weighed(FALLS, silent(people=12)))
    assert (rating, "NCT09990002" in reason) == ("not assessed", True)


@pytest.mark.parametrize(
    "other",
    [
        {"status": "RECRUITING"},
        {"status": "WITHDRAWN"},
        {"planned": ["Sleep Quality"]},
        {"arms": [("Zolvatide", "EXPERIMENTAL", "Zolvatide"), ("Brevolol", "ACTIVE_COMPARATOR", "Brevolol")]},
        {"papers": [("7003", "DERIVED")]},
    ],
)
def test_a_trial_that_is_unfinished_of_something_else_or_published_is_not_missing(other):
    assert "NCT" not in publication_bias(weighed(FALLS, silent(**other), papers=[paper("7003")]))[1]
