"""Which results enter a network, and as what."""

import random
from dataclasses import replace

import pytest

from edgeproof.core.domain.errors import InputError, NotFoundError
from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.synthesis.network import network as fitting
from edgeproof.core.synthesis.network import plots
from edgeproof.core.synthesis.network.estimates import against, estimate_of
from edgeproof.core.synthesis.network.network import fit_network
from tests.networks import AWKWARD, QUESTION, SCORES, arms, contrast, every, only_part
from tests.trials import counts, difference, limits, trial


def effect(value, se, measure="MD", **facts):
    return StudyFacts("rct", measure=measure, estimate=value, se=se, **facts)


def fitted(*comparisons):
    return fit_network(comparisons, QUESTION)


def reasons(network):
    return {one.study: one.reason for one in network.left_out}


def test_order_repeats_and_the_way_round_make_no_difference():
    turned = {name: dict(reversed(own.items())) for name, own in AWKWARD.items()}
    mixed = every(AWKWARD) * 2 + every(turned)
    random.Random(1).shuffle(mixed)
    first, second = (against(only_part(own)) for own in (every(AWKWARD), mixed))
    for one, other in zip(first, second, strict=True):
        assert limits(one.effect) == pytest.approx(limits(other.effect))
        assert (one.effect.participants, one.domains) == (other.effect.participants, other.domains)


def test_a_reported_ratio_is_turned_round_to_join_the_others():
    part = only_part(
        [contrast("a", "tea", "cocoa", trial(0.5, 0.25, 1.0)), contrast("b", "Cocoa ", "tea", trial(2, 1, 4))]
    )
    (tea,), (cocoa,) = ([name for name in part.treatments if word in name.lower()] for word in ("tea", "cocoa"))
    assert (part.effect(tea, cocoa).estimate, part.q.q, len(part.links)) == pytest.approx((0.5, 0, 1))


def test_contrasts_that_share_a_control_share_its_variance():
    sizes = {"intervention_total": 100, "comparator_total": 300}
    sized = fitted(*(contrast("t", name, None, effect(value, 0.2, **sizes)) for name, value in (("a", -1), ("b", -3))))
    bare = fitted(*(contrast("t", name, None, effect(value, 0.2)) for name, value in (("a", -1), ("b", -3))))
    for network, variance in ((sized, 2 * 0.04 * 0.75), (bare, 0.04)):
        found = network.parts[0].contrast("a", "b")
        assert (found.value, found.variance) == pytest.approx((2, variance))
        assert network.parts[0].contrast("a", "control").variance == pytest.approx(0.04)
    assert not sized.notes
    assert "taken as equal: t." in bare.notes[0]


def test_all_three_contrasts_give_the_arms_variances_and_are_checked_to_add_up():
    def network(third):
        stated = (("a", "placebo", -1, 0.3), ("b", "placebo", -3, 0.4), ("a", "b", third, 0.45))
        return fitted(*(contrast("t", a, b, effect(value, se)) for a, b, value, se in stated))

    part = network(2).parts[0]
    assert [part.contrast(*pair).variance for pair in (("a", "b"), ("b", "placebo"))] == pytest.approx([0.45**2, 0.16])
    assert (part.q.freedom, network(2).notes) == (0, ())
    assert "do not add up" in network(-2).notes[0]


def test_two_arms_with_no_events_stay_in_a_trial_that_has_some():
    figures = {"placebo": (6, 50), "a": (0, 50), "b": (0, 100)}
    network = fitted(*arms("t", figures), *arms("none", {"placebo": (0, 9), "a": (0, 9), "b": (0, 9)}))
    assert network.parts[0].effect("a", "b").estimate == pytest.approx(100.5 / 50.5)
    assert reasons(network) == {"none": "not estimable: nobody in either arm had the event"}


def test_a_reviews_comparisons_share_no_arm():
    rows = (contrast("review", name, None, effect(-1, 0.2, studies=5)) for name in "ab")
    part = only_part(list(rows))
    assert (part.contrast("a", "b").variance, part.link("a", "b")) == (pytest.approx(0.08), None)


def test_a_papers_result_that_answers_two_claims_counts_once():
    read = {"judge": "reader", "result": "r1"}
    network = fitted(*(contrast("p", name, None, counts(5, 50, 9, 50), **read) for name in ("statins", "atorvastatin")))
    assert set(network.parts[0].treatments) == {"atorvastatin", "control"}
    assert reasons(network) == {"p": "the same arms are counted as atorvastatin against control"}


def test_controls_are_one_node_unless_rows_of_arms_name_several():
    def network(of_arms):
        named = (("a", "Matching placebo"), ("b", "usual care"), ("c", "placebo"))
        return fitted(
            *(
                contrast(f"t{name}", name, control, counts(5, 50, 9, 50, comparator_arm=control if of_arms else None))
                for name, control in named
            )
        )

    merged, apart = network(False), network(True)
    assert [sorted(part.treatments) for part in merged.parts] == [["a", "b", "c", "control"]]
    assert merged.notes == ("These controls are taken as one: placebo, usual care.",)
    assert merged.find("Placebo")[1] == "control"
    assert [(part.reference, len(part.treatments)) for part in apart.parts] == [("placebo", 3), ("usual care", 2)]


def test_a_network_that_is_not_connected_is_fitted_part_by_part():
    island = {"x": {"tea": (5, 60), "cocoa": (12, 60)}, "y": {"cocoa": (9, 70), "milk": (8, 70)}}
    network = fitted(*every(island), *every(AWKWARD))
    main, other = network.parts
    assert "not connected" in network.notes[0]
    assert main.tau2 == pytest.approx(only_part(every(AWKWARD)).tau2)
    assert (main.reference, other.reference, network.find(" TEA")) == ("placebo", "cocoa", (other, "tea"))
    assert sum(other.p_scores(True).values()) == pytest.approx(1.5)
    with pytest.raises(NotFoundError, match=r"no treatment 'coffee'\. It has aspirin, cocoa"):
        network.find("coffee")


def test_results_are_chosen_by_the_pairwise_rules_over_the_whole_network():
    weeks = {"duration": "12 weeks"}
    network = fit_network(
        [
            contrast("molar", "oats", None, difference(-0.5, 0.1, **weeks)),
            contrast("mass", "barley", None, difference(-38.67, 3.867, "mg/dL", **weeks)),
            contrast("cohort", "rye", None, replace(difference(-2, 0.1), design="observational")),
            contrast("late", "spelt", None, difference(-2, 0.1, duration="5 years")),
            contrast("offered", "rice", None, difference(-2, 0.1), proposed=True, judge="reader"),
            contrast("words", "millet", None, StudyFacts("rct", 80), direction="decreases", judge="reader"),
            contrast("itself", "usual care", "placebo", difference(-2, 0.1)),
        ],
        replace(QUESTION, outcome="LDL cholesterol"),
    )
    assert (network.scale.unit, network.time) == ("mmol/L", "12 weeks")
    assert network.parts[0].effect("barley", "oats").estimate == pytest.approx(-0.5)
    causes = {
        "cohort": "weaker kind",
        "late": "follow-up",
        "offered": "proposed",
        "words": "no effect",
        "itself": "both",
    }
    assert {study: causes[study] in reason for study, reason in reasons(network).items()} == dict.fromkeys(causes, True)


def test_strata_add_up_within_each_comparison_of_a_trial():
    men, women = {"a": (4, 40), "b": (7, 45), "placebo": (12, 42)}, {"a": (6, 60), "b": (8, 55), "placebo": (15, 58)}
    split = only_part(arms("t", men, population="men") + arms("t", women, population="women"))
    whole = only_part(arms("t", {"a": (10, 100), "b": (15, 100), "placebo": (27, 100)}))
    assert limits(split.effect("a", "b")) == pytest.approx(limits(whole.effect("a", "b")))
    assert split.participants == {"a": 100, "b": 100, "placebo": 100}


def test_a_protocol_may_ask_for_a_fixed_effect():
    part = only_part(
        [contrast("a", "tea", None, effect(-1, 0.1)), contrast("b", "tea", None, effect(-6, 0.2))],
        question=replace(QUESTION, fixed_effect=True),
    )
    found = part.effect("tea", "control")
    assert (found.estimate, found.tau2, found.method) == (pytest.approx(-2), None, "network, fixed effect")


def test_what_cannot_be_fitted_is_refused_or_listed_with_its_cause(monkeypatch):
    assert fitted().parts == ()
    table = fitted(*(contrast("all.csv", f"drug {n}", None, effect(-1, 0.2)) for n in range(45)))
    assert (table.parts, reasons(table)) == (
        (),
        {"all.csv": "its source has more than 40 arms, so it cannot be one trial"},
    )
    with pytest.raises(InputError, match="of loose is over 1,000,000 times that of tight"):
        fitted(contrast("tight", "a", "b", effect(1, 1e-9)), contrast("loose", "b", None, effect(1, 1)))
    with pytest.raises(InputError, match="itself"):
        estimate_of(only_part(every(AWKWARD)), "aspirin", "aspirin")
    monkeypatch.setattr(fitting, "MOST_TREATMENTS", 5)
    with pytest.raises(InputError, match="joins 6 treatments, and at most 5"):
        fitted(*every(AWKWARD))


def test_the_drawings_name_every_treatment_as_text_and_mark_indirect_estimates():
    network = fitted(*every(SCORES | {"odd": {"<b>$x^$ & co": (9.0, 5.0, 30), "yoga": (15.0, 6.0, 30)}}, "MD"))
    (part,) = network.parts
    graph = plots.network_plot("Mood", network, "svg").decode()
    forest = plots.network_forest(
        "Mood", part, against(part), part.p_scores(True), {"yoga": "very_low"}, "svg"
    ).decode()
    for drawing in (graph, forest):
        assert all(f">{name}<" in drawing for name in ("&lt;b&gt;$x^$ &amp; co", "yoga", "walking", "therapy"))
    assert forest.index("&amp; co") < forest.index(">yoga<")
    assert (forest.count("\xa0indirect\xa0"), forest.count("\xa0very\xa0low")) == (1, 1)
