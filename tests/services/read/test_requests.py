"""What a correction does to a reading. No server is needed."""

from dataclasses import replace

import pytest

from edgeproof.client import models
from edgeproof.core.domain.document import Document
from edgeproof.core.domain.errors import InputError
from edgeproof.core.domain.result import Arm, BiasRating, Fact, Result
from edgeproof.core.domain.sheet import Sheet
from edgeproof.core.synthesis.effects import own_effect
from edgeproof.core.trials.corrections.applying import corrected, left_with_old_figures
from edgeproof.core.trials.corrections.correction import Made
from edgeproof.graph.studies import StudyRecord
from edgeproof.services.read.requests import checked
from edgeproof.services.validate.readings import Paper

OPENING, QUOTE = (
    "We tested a new cereal. ",
    "Falls were fewer in group A than on placebo (10/100 vs 30/100; HR 0.3, 0.2 to 0.6).",
)
TEXT = OPENING + QUOTE
COUNTS = {"intervention_events": 10, "intervention_total": 100, "comparator_events": 30, "comparator_total": 100}
REPORTED = {"measure": "HR", "estimate": 0.3, "ci_low": 0.2, "ci_high": 0.6}


def reading(text=TEXT, **numbers):
    facts = tuple(Fact(n, v, at := text.find(str(v)), at + len(str(v))) for n, v in numbers.items())
    result = Result(
        "group A", "placebo", "falls", "decreases", "between_groups", text.find("Falls"), len(text), numbers=facts
    )
    arms = (Arm("group A", ("group A", "A"), 100, False, 0, 1), Arm("placebo", ("placebo",), 100, True, 0, 1))
    return Sheet("local-test", (result,), arms, (BiasRating("concealment", "unclear"),))


def made(read, action="edit", arm=None, quote=None, **values):
    paper = Paper(Document("trial", TEXT), StudyRecord(read.reader), read, corrected(read, TEXT, []))
    request = models.Correction(
        document="trial", action=action, result=read.results[0].id, arm=arm, quote=quote, values=values
    )
    return Made(checked(request, paper, "Kim"), "Kim", TEXT)


def after(read, **values):
    (result,) = corrected(read, TEXT, [made(read, **values)]).reading.results
    effect = own_effect(result.facts, result.outcome)
    return result.direction, effect and (effect.measure, round(effect.estimate, 2))


@pytest.mark.parametrize(
    ("numbers", "values", "expected"),
    [
        (COUNTS | REPORTED, {"intervention_events": "15"}, ("decreases", ("RR", 0.5))),
        (COUNTS, {"intervention_events": 29}, ("has_no_effect_on", ("RR", 0.97))),
        (COUNTS, {"estimate": 2, "ci_low": 1.5, "ci_high": 3}, ("increases", ("RR", 2))),
        (COUNTS, {"measure": "odds ratio"}, ("decreases", ("OR", 0.26))),
        (COUNTS | REPORTED, {"direction": "increases"}, ("increases", None)),
        (COUNTS, {"direction": "Has no effect on"}, ("has_no_effect_on", None)),
        (COUNTS | REPORTED, {"comparator_total": "1,000"}, ("decreases", ("HR", 0.3))),
        (COUNTS | REPORTED, {"outcome": "serious falls"}, ("decreases", ("HR", 0.3))),
    ],
)
def test_nothing_that_the_reader_gave_overrules_a_correction(numbers, values, expected):
    assert after(reading(**numbers), **values) == expected


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"intervention_events": 101}, r"intervention_events \(101\) is above intervention_total \(100\)"),
        ({"intervention_events": "ten"}, "intervention_events is 'ten': it must be a whole number"),
        ({"estimate": "nan or so"}, "estimate cannot be"),
        ({"estimate": 0.9, "ci_low": 0.2, "ci_high": 0.6}, "outside its interval"),
        ({"estimate": 0.9, "measure": "ARR"}, "'ARR' is not known"),
        ({"p_value": "<0.05"}, "Give an exact p value"),
        ({"direction": "down"}, "It is one of: increases, decreases"),
        ({"direction": "increases", "intervention_events": 5}, "do not fit the direction"),
        ({"outcome": " "}, "outcome cannot be empty"),
        ({"concealment": "high"}, "concealment cannot be set on a result"),
        ({"action": "study", "participants": 0}, "participants is 0"),
        ({"action": "add", "intervention": "A", "outcome": "gait", "quote": "Gait improved"}, "quote is not in trial"),
        ({"action": "add", "intervention": "A", "outcome": "gait", "quote": "cereal"}, "its direction or its numbers"),
        ({}, "Give at least one of"),
    ],
)
def test_a_correction_that_cannot_be_right_is_refused_by_name(values, message):
    with pytest.raises(InputError, match=message):
        made(reading(**COUNTS), **values)


def test_an_arm_is_corrected_in_every_result():
    read = reading(**COUNTS)
    found = corrected(read, TEXT, [made(read, "arm", arm="a", name="spelt", size="50")]).reading
    assert (found.results[0].intervention, found.results[0].facts.intervention_total) == ("spelt", 50)
    assert (found.arms[0].names, found.arms[0].size) == (("spelt", "group A", "A"), 50)


def test_a_correction_replaces_its_result_in_a_version_with_other_offsets_and_spacing():
    correction = made(reading(**COUNTS), outcome="fractures", intervention_events=15)
    text = "Corrected version. " + TEXT.replace("placebo (", "placebo  (")
    (result,) = corrected(reading(text, **COUNTS), text, [correction]).reading.results
    assert (result.outcome, result.facts.intervention_events, result.corrected_by) == ("fractures", 15, "Kim")
    assert "were fewer in group A" in text[result.start : result.end]
    assert all(text[one.start : one.end] in (str(one.value), "") for one in result.numbers)


def test_a_correction_outlives_its_sentence_and_then_has_no_quote():
    text = "Nothing of the first version is left."
    (result,) = corrected(Sheet(), text, [made(reading(**COUNTS), intervention_events=15)]).reading.results
    assert (result.facts.intervention_events, result.start, result.end) == (15, 0, 0)


def test_a_new_readers_numbers_are_not_mixed_with_a_persons():
    correction = made(reading(**COUNTS), intervention_events=15)
    (result,) = corrected(reading(**COUNTS | {"intervention_total": 10}), TEXT, [correction]).reading.results
    assert (result.facts.intervention_events, result.facts.intervention_total) == (15, 100)


def test_a_persons_high_rating_counts_though_the_other_domains_are_unknown():
    read = replace(reading(), bias=())
    assert corrected(read, TEXT, [made(read, "study", concealment="High")]).facts.risk_of_bias == "high"
    assert corrected(read, TEXT, [made(read, "study", attrition="high")]).facts.risk_of_bias == "some_concerns"
    assert (
        corrected(read, TEXT, [made(read, "study", attrition="high", risk_of_bias="low")]).facts.risk_of_bias == "low"
    )


@pytest.mark.parametrize(("values", "named"), [({"intervention_events": 15}, ["any fall"]), ({"primary": True}, [])])
def test_another_outcome_with_the_corrected_figures_is_named_and_left_as_it_is(values, named):
    read = reading(**COUNTS)
    twin = replace(read.results[0], outcome="any fall", id="")
    other = replace(reading(**COUNTS | {"comparator_events": 3}).results[0], outcome="fractures", id="")
    read = replace(read, results=(*read.results, twin, other))
    change = made(read, **values)
    now = corrected(read, TEXT, [change]).reading
    assert [one.outcome for one in left_with_old_figures(now, change.correction)] == named
    assert now.results[1:] == (twin, other)
