"""Matching a claim to a report's stored results, which people may have corrected."""

from dataclasses import replace

import pytest

from edgeproof.core.domain.claim import Claim
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.result import BiasRating, Fact, Result
from edgeproof.core.domain.schema import Schema
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.judges.evidence import Evidence
from edgeproof.core.judges.trials.answers import is_set_aside
from edgeproof.core.judges.trials.attestations import from_report
from edgeproof.core.judges.trials.missing import why_nothing
from edgeproof.core.trials.reader import LocalReader

TEXT = "See the figure."
BARLEY = (
    "Adults were randomly assigned to barley or placebo. LDL cholesterol was lower with barley than with placebo (p = 0.01). "
    "Barley lowered LDL cholesterol compared with placebo."
)


def result(outcome, direction="decreases", intervention="flaxseed", comparator="placebo", **more):
    return Result(intervention, comparator, outcome, direction, "between_groups", 0, len(TEXT), 0.9, **more)


def stored(*results, **more):
    return Document("d", TEXT, facts=StudyFacts("rct", 80), reading=Sheet("r", results, **more))


def attested(claim, document, comparator=None):
    evidence = Evidence(Claim(*claim.split("|"), comparator=comparator), (document,))
    return list(from_report(evidence, Schema().effect_of(evidence.claim), document, True))


@pytest.mark.parametrize(
    ("claim", "found", "stances"),
    [
        ("linseed|lower|blood sugar", result("plasma glucose"), ["supports"]),
        ("flaxseed|prevents|mortality", result("death by day 28"), ["supports"]),
        ("flaxseed|reduces|mortality", result("overall survival", "increases"), ["supports"]),
        ("flaxseed|improves|survival", result("mortality", "increases"), ["refutes"]),
        ("flaxseed|worsens|LDL", result("LDL-C"), ["refutes"]),
        ("flaxseed|lowers|LDL cholesterol", result("VLDL cholesterol"), []),
        ("flaxseed|lowers|insulin", result("insulin resistance"), []),
        ("flaxseed|lowers|fasting glucose", result("postprandial glucose"), []),
        ("salt|lowers|blood pressure", result("blood pressure", intervention="low-salt diet"), []),
        ("metformin|lowers|HbA1c", result("HbA1c", intervention="flaxseed plus metformin", comparator="metformin"), []),
        ("wheat bran|raises|LDL", result("LDL", comparator="wheat bran"), []),
    ],
)
def test_a_claim_matches_results_by_meaning(claim, found, stances):
    assert [one.stance for one in attested(claim, stored(found))] == stances


def test_narrower_outcomes_and_several_arms_are_listed_apart():
    document = stored(result("fasting glucose", "has_no_effect_on"), result("postprandial glucose"))
    assert {(a.outcome, a.stance, a.arm) for a in attested("flaxseed|lowers|glucose", document)} == {
        ("fasting glucose", "refutes", None),
        ("postprandial glucose", "supports", None),
    }
    doses = stored(*(result("LDL", intervention=f"flaxseed {dose} g") for dose in (13, 26)))
    assert {(a.outcome, a.arm) for a in attested("flaxseed|lowers|LDL", doses)} == {
        (None, "flaxseed 13 g"),
        (None, "flaxseed 26 g"),
    }


def test_an_attestation_has_the_results_numbers_and_the_trials_risk_of_bias():
    values = {
        "measure": "RR",
        "estimate": 0.5,
        "ci_low": 0.25,
        "ci_high": 0.8,
        "intervention_total": 41,
        "comparator_total": 39,
    }
    found = result(
        "stroke", comparator="aspirin", numbers=tuple(Fact(name, value, 0, 3) for name, value in values.items())
    )
    document = stored(found, bias=(BiasRating("randomisation", "high"), BiasRating("concealment", "high")))
    (forward,) = attested("flaxseed|prevents|stroke", document)
    assert (forward.control, forward.facts) == ("aspirin", StudyFacts("rct", 80, risk_of_bias="high", **values))
    (reverse,) = attested("aspirin|increases|stroke", document, comparator="flaxseed")
    facts = reverse.facts
    assert (reverse.stance, facts.estimate, facts.ci_low, facts.ci_high, facts.intervention_total) == (
        "supports",
        2,
        1.25,
        4,
        39,
    )


def edited(change):
    document = Document("d", BARLEY, facts=StudyFacts("rct"))
    reading = LocalReader().read(document)
    return replace(document, reading=replace(reading, results=tuple(change(*reading.results))))


def test_a_persons_result_outranks_the_readers():
    claim = "barley|lowers|LDL"
    assert [a.stance for a in attested(claim, edited(lambda read: [read]))] == ["supports"]
    corrected = edited(lambda read: [replace(read, direction="increases", corrected_by="a reviewer")])
    added = edited(
        lambda read: [read, Result("barley", None, "LDL-C", "increases", "stated", 0, 6, corrected_by="a reviewer")]
    )
    assert [[a.stance for a in attested(claim, document)] for document in (corrected, added)] == [["refutes"]] * 2


def test_an_excluded_result_does_not_come_back_from_another_sentence_or_reader():
    def exclude(read):
        return [replace(read, excluded=True, corrected_by="a reviewer"), replace(read, outcome="LDL-C", id="")]

    document = edited(exclude)
    evidence = Evidence(Claim("barley", "lowers", "bad cholesterol"), (document,))
    assert attested("barley|lowers|bad cholesterol", document) == []
    assert is_set_aside(evidence, document)
    assert "excluded" in why_nothing(evidence, Schema())


def test_a_result_that_a_person_gave_to_another_arm_is_not_read_again_for_the_first():
    document = edited(lambda read: [replace(read, intervention="rye", corrected_by="a reviewer")])
    assert attested("barley|lowers|LDL", document) == []


def test_an_aim_is_never_a_result():
    text = "We aimed to find out whether probiotic milk prevents diarrhea. Children were randomly assigned to it or to placebo."
    found = attested("probiotic milk|prevents|diarrhoea", Document("d", text, facts=StudyFacts("rct")))
    assert {one.stance for one in found} <= {"neutral"}


@pytest.mark.parametrize(
    ("claim", "words"),
    [
        ("flaxseed|lowers|LDL", "nearest outcomes are “VLDL cholesterol”"),
        ("hempseed|lowers|VLDL", "nearest interventions are “flaxseed”"),
        ("flaxseed|zaps|VLDL", "verb “zaps” is unknown"),
        ("flaxseed|improves|zinc", "“zinc” is good or bad"),
    ],
)
def test_the_reason_for_finding_nothing_says_what_is_near(claim, words):
    document = stored(result("VLDL cholesterol"), result("weight"))
    assert words in why_nothing(Evidence(Claim(*claim.split("|")), (document,)), Schema())


@pytest.mark.parametrize(("moved", "expected"), [("fell", [("supports", 51, 66)]), ("rose", [])])
def test_a_named_report_answers_from_its_table_unless_its_words_point_the_other_way(moved, expected):
    text = (
        "Adults were randomly assigned to barley (n = 40) or placebo (n = 36).\n\n"
        f"With barley, ferritin {moved} from baseline.\n\nTable 2. Outcomes\n\n"
        "| Mean ± SD | Barley | Placebo |\n| Ferritin | 51 ± 6 | 66 ± 7 |\n"
    )
    evidence = Evidence(
        Claim("barley", "decreases", "ferritin"), (document := Document("d", text, facts=StudyFacts("rct")),)
    )
    found = (one for one in from_report(evidence, "decreases", document, False) if not one.proposed)
    assert [(one.stance, one.facts.intervention_mean, one.facts.comparator_mean) for one in found] == expected
