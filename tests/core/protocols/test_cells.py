from dataclasses import replace

import pytest

from edgeproof.core.domain.errors import InputError
from edgeproof.core.protocols.cells import cell_of, is_of
from edgeproof.core.protocols.files import protocol_from
from edgeproof.core.protocols.places import Place, arm_numbers
from edgeproof.core.protocols.protocol import Outcome
from edgeproof.core.protocols.records import CellDecision
from edgeproof.core.protocols.screening import doses_given
from edgeproof.core.trials.results import with_results
from tests import rye_trial
from tests.reviews import PROTOCOL, paper, parsed

TRIAL = parsed("abara", paper("Abara"))
ASKED = [("sorghum bran", None)]


@pytest.mark.parametrize(
    ("time", "mean"), [(None, 3.58), ("8 weeks", 3.1), ("up to 3 months", 3.1), ("1 to 12 months", 3.58)]
)
def test_the_latest_time_in_the_window_counts(time, mean):
    cell = cell_of(Outcome(name="LDL cholesterol", time=time), TRIAL, ASKED)
    assert (cell.state, cell.shown.numbers.intervention_mean) == ("accepted", mean)
    assert all(one.proposed for other in cell.candidates[1:] for one in other.attestations)


def test_a_time_outside_the_window_is_only_offered():
    cell = cell_of(Outcome(name="LDL cholesterol", time="at least 1 year"), TRIAL, ASKED)
    assert (cell.state, cell.shown.attestations[0].counts) == ("proposed", False)
    assert cell.note.endswith("the protocol asks for at least 1 year.")


def test_an_other_name_finds_what_the_first_does_not():
    assert not cell_of(Outcome(name="wind"), TRIAL, ASKED).counts
    cell = cell_of(Outcome(name="wind", also=["bloating"]), TRIAL, ASKED)
    assert (cell.state, cell.shown.numbers.intervention_events) == ("accepted", 12)


def test_two_listed_interventions_against_one_control_are_combined_and_the_control_counts_once():
    document = replace(rye_trial.DOCUMENT, reading=with_results(rye_trial.sheet()))
    numbers = cell_of(Outcome(name="falls"), document, [("rye", None), ("spelt", None)]).shown.numbers
    assert (numbers.intervention_events, numbers.intervention_total) == (15, 84)
    assert (numbers.comparator_events, numbers.comparator_total) == (18, 36)


TABLES = parsed(
    "tables",
    """# Figures

Table 1 Outcomes

| Outcome | Tea (n = 25) | Other |
|---|---|---|
| Falls | 5 (20) | 7/30 |
| Rash | 16% | 16% |
| Weight, mean (SD) | 70 (9) | 71.5 ± 8.2 |
| Height, mean ± SE | 170.1 ± 2.0 | 169.0 ± 2.1 |
| Stay, median (IQR) | 4 (2-6) | n/a |
| Pulse | 72.4 | 6.1 |
| Time in range | 27.4% (9.6) | 20.1% (6.3) |
""",
)


@pytest.mark.parametrize(
    ("places", "numbers"),
    [
        ([(1, 1)], {"events": 5, "total": 25}),
        ([(1, 2)], {"events": 7, "total": 30}),
        ([(2, 1)], {"events": 4, "total": 25}),
        ([(3, 1)], {"mean": 70, "sd": 9, "total": 25}),
        ([(3, 2)], {"mean": 71.5, "sd": 8.2}),
        ([(4, 1)], {"mean": 170.1, "sd": 10, "total": 25}),
        ([(7, 1)], {"mean": 27.4, "sd": 9.6, "total": 25}),
        ([(6, 1), (6, 2)], {"mean": 72.4, "sd": 6.1, "total": 25}),
    ],
)
def test_a_cell_that_a_person_points_at_gives_an_arms_numbers(places, numbers):
    assert arm_numbers(TABLES, [Place(0, *one) for one in places], None, None) == numbers


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ((0, 2, 2), "a percentage, which needs the arm's size"),
        ((0, 4, 2), "a standard error, which needs the arm's size"),
        ((0, 5, 1), "a median or an interval"),
        ((0, 5, 2), '"n/a", which is not a figure'),
        ((0, 0, 1), "which is not a figure"),
        ((0, 9, 1), "outside the table"),
        ((3, 0, 0), "no table 4"),
    ],
)
def test_a_cell_that_gives_no_arm_is_refused_with_the_cause(place, cause):
    with pytest.raises(InputError, match=cause):
        arm_numbers(TABLES, [Place(*place)], None, None)


@pytest.mark.parametrize(
    ("changes", "comparison", "stands"),
    [
        ({"intervention": ["psyllium", "sorghum bran"]}, ("sorghum bran", None), True),
        ({"intervention": {"name": "sorghum bran", "also": "jowar"}, "comparator": "placebo"}, ("jowar", None), True),
        ({"comparator": "simvastatin"}, ("sorghum bran", "simvastatin"), False),
        ({"intervention": "bran"}, ("bran", None), False),
    ],
)
def test_an_answer_outlasts_a_new_version_only_if_it_compares_the_same_things(changes, comparison, stands):
    old = protocol_from(PROTOCOL)
    answer = CellDecision(("a result",), asked=old.question(old.outcomes[0]))
    assert is_of(answer, protocol_from(PROTOCOL | changes), [comparison]) == stands


def test_a_dose_that_the_matcher_passes_over_is_proposed_with_the_one_that_it_found():
    text = """# Teff bran and two rivals for constipation: a randomised trial

## Abstract

We randomly assigned 120 adults to teff bran, fonio flour or placebo.

## Results

Table 1 Adverse events, n (%)

| Event | Teff bran (n = 40) | Fonio flour (n = 40) | Placebo (n = 40) |
|---|---|---|---|
| Bloating | 12 (30.0) | 2 (5.0) | 5 (12.5) |
| Headache | 2 (5.0) | 4 (10.0) | 3 (7.5) |
"""
    trial = parsed("teff", text)
    protocol = protocol_from(PROTOCOL | {"intervention": {"name": "teff bran", "also": ["fonio flour"]}})
    cell = cell_of(Outcome(name="bloating"), trial, [("teff bran", None)], doses_given(protocol, trial))
    arms = [(one.numbers.intervention_events, one.numbers.intervention_total) for one in cell.candidates[:2]]
    assert (cell.state, arms, cell.shown.numbers.comparator_total) == ("proposed", [(14, 80), (12, 40)], 40)
