from dataclasses import replace

import pytest

from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.protocols.records import Candidate, Cell
from edgeproof.core.protocols.second_reading import check_printed, with_second_reading
from edgeproof.core.trials.matching.acceptance import UNSURE

COUNTS = StudyFacts(intervention_events=4, intervention_total=400, comparator_events=21, comparator_total=400)


def read(facts=COUNTS, doubt=None, direction="decreases"):
    stance = "neutral" if doubt else "supports"
    one = Attestation("p", "p", stance, 0.7, facts=facts, direction=direction, proposed=bool(doubt), doubt=doubt)
    return Candidate((one,), "nausea", "ginger", numbers=facts, direction=direction, doubt=doubt)


def after(ours, theirs):
    state = "missing" if not ours else "proposed" if ours.doubt else "accepted"
    return with_second_reading(Cell(state, (ours,) if ours else ()), "Two", theirs)


def test_agreement_makes_an_unsure_result_count_and_never_confirms_it():
    cell = after(read(doubt=UNSURE), read())
    (one,) = cell.shown.attestations
    assert (cell.state, one.counts, one.stance, one.confirmed, cell.decided_by) == (
        "accepted",
        True,
        "supports",
        False,
        None,
    )


@pytest.mark.parametrize(
    "doubt",
    ["The paper's words and its figures disagree.", "It was measured at 1 year, and the protocol asks for 4 weeks."],
)
def test_agreement_does_not_settle_a_doubt_about_the_figures_themselves(doubt):
    cell = after(read(doubt=doubt), read())
    assert (cell.state, cell.second_reader.agrees, cell.shown.attestations[0].counts) == ("proposed", True, False)


@pytest.mark.parametrize(
    "theirs", [None, read(replace(COUNTS, comparator_total=401)), read(StudyFacts(), direction="increases")]
)
def test_disagreement_stops_a_result_from_counting_and_offers_both(theirs):
    cell = after(read(), theirs)
    assert (cell.state, len(cell.candidates)) == ("proposed", 1 + bool(theirs))
    assert not any(one.counts for candidate in cell.candidates for one in candidate.attestations)


def test_the_same_result_given_another_way_changes_nothing():
    ratio = read(StudyFacts(measure="RR", estimate=0.19, ci_low=0.07, ci_high=0.55))
    assert (after(read(), ratio).state, after(read(doubt=UNSURE), ratio).state) == ("accepted", "proposed")


def test_what_only_the_agent_found_is_proposed():
    assert (after(None, read()).state, after(None, None).state) == ("proposed", "missing")


def test_a_number_must_be_printed_in_whatever_way():
    quote = "It fell by −0,45 (SD 1·2) in 1,204 people"
    check_printed({"intervention_mean": -0.45, "intervention_sd": 1.2, "intervention_total": 1204}, quote, quote)
    with pytest.raises(InputError, match=r"intervention_sd is 1\.3"):
        check_printed({"intervention_sd": 1.3}, quote, "1.3")
