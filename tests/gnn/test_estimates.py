from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgeproof.core.synthesis.network.comparisons import Comparison
from edgeproof.core.synthesis.network.estimates import against, estimate_of
from edgeproof.core.synthesis.network.evidence import evidence_graph
from edgeproof.gnn.estimates import bodies_of
from edgeproof.gnn.ranker import Ranker
from tests.networks import arms, every, only_part
from tests.trials import counts, difference, judged, means, read, trial

RANKER = Ranker()
RISKS = ("high", "some_concerns", None, "low")
LOOP = {
    "a1": {"aspirin": (300, 3000), "placebo": (450, 3000)},
    "a2": {"aspirin": (210, 2000), "placebo": (300, 2000)},
    "h1": {"heparin": (150, 2500), "placebo": (380, 2500)},
    "h2": {"heparin": (95, 1500), "aspirin": (150, 1500), "placebo": (230, 1500)},
    "w1": {"warfarin": (60, 2000), "heparin": (125, 2000)},
}


def graph(comparisons, *pair):
    part = only_part(comparisons)
    return evidence_graph(part, [estimate_of(part, *pair)] if pair else against(part))


def score(comparisons, *pair):
    return RANKER.score_estimates(graph(comparisons, *pair))[0]


def rated(trials, risks):
    return [one for name, figures in trials.items() for one in arms(name, figures, risk_of_bias=risks.get(name))]


@pytest.mark.parametrize(
    "trials",
    [
        [trial(0.7, 0.6, 0.82, 3000, risk_of_bias="low")],
        [trial(0.7, 0.5, 0.98), trial(0.3, 0.2, 0.45, risk_of_bias="high"), trial(0.9, 0.7, 1.15, None)],
        [counts(0, 210, 2, 200), counts(1, 480, 3, 500), counts(0, 75, 0, 80), counts(0, 120, 1, 130)],
        [means(8, 3, 20, 11, 4, 25, risk_of_bias="some_concerns"), means(9, 3, 60, 10, 3, 55)],
        [difference(-0.2 - n * n / 100, 0.1 + n / 20, design="observational") for n in range(12)],
        [trial(0.8, 0.7, 0.9, 9000, design="meta_analysis", studies=12, i2=60.0)],
    ],
)
@pytest.mark.parametrize("words", [(), (read("said", "increases", 900),)])
def test_with_one_comparison_the_score_is_the_pairwise_score(trials, words):
    verdict = judged(*trials)
    words = tuple(replace(one, facts=replace(one.facts, design=trials[0].design)) for one in words)
    verdict = replace(verdict, attestations=verdict.attestations + words)
    part = only_part([Comparison("the drug", None, verdict.attestations)], question=verdict.question)
    (found,), (pairwise,) = RANKER.score_estimates(evidence_graph(part, against(part))), RANKER.score([verdict])
    assert (found.value, found.uncertainty) == pytest.approx((pairwise.value, pairwise.uncertainty), abs=1e-7)


@settings(max_examples=25)
@given(st.lists(st.integers(0, 2), min_size=5, max_size=5), st.sampled_from(sorted(LOOP)))
def test_a_study_at_less_risk_of_bias_never_lowers_any_score(levels, better):
    risks = dict(zip(LOOP, levels, strict=True))
    before, after = (
        RANKER.score_estimates(graph(rated(LOOP, {n: RISKS[at + step * (n == better)] for n, at in risks.items()})))
        for step in (0, 1)
    )
    assert all(new.value >= old.value for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("better", sorted(LOOP))
def test_confirming_a_study_never_lowers_any_score(better):
    def scores(confirmed):
        studies = (arms(n, own, **({} if n in confirmed else {"judge": "reader"})) for n, own in LOOP.items())
        return [one.value for one in RANKER.score_estimates(graph([one for own in studies for one in own]))]

    for others in (set(), set(LOOP) - {better}):
        assert all(new >= old for old, new in zip(scores(others), scores({*others, better}), strict=True))


def test_an_indirect_score_depends_on_the_studies_behind_it_and_on_no_others():
    star = {"a": LOOP["a1"], "h": LOOP["h1"], "w": {"warfarin": (60, 2000), "placebo": (300, 2000)}}
    low = dict.fromkeys(star, "low")
    best, biased, beside = (
        score(rated(star, low | own), "heparin", "aspirin") for own in ({}, {"a": "high"}, {"w": "high"})
    )
    assert biased.value < best.value == beside.value
    assert best.studies == 2


def test_a_chain_is_as_weak_as_its_smallest_link_and_a_shared_arm_counts_once():
    chain = {"a": {"aspirin": (5, 50), "placebo": (10, 50)}, "h": LOOP["h1"]}
    assert bodies_of(graph(every(chain), "heparin", "aspirin"))[0][0].total.people == pytest.approx(
        1 / (1 / 100 + 1 / 5000)
    )
    alone = {"t": {"heparin": (1.0, 2.0, 100), "aspirin": (2.0, 2.0, 100), "placebo": (3.0, 2.0, 100)}}
    total = bodies_of(graph(every(alone, "MD"), "heparin", "placebo"))[0][0].total
    assert (total.people, total.trials) == pytest.approx((200, 1))


def test_certainty_is_high_only_where_most_of_the_contributions_are_confirmed():
    sure = [one for n in range(4) for one in arms(f"s{n}", LOOP["a1"], "RR", risk_of_bias="low")]
    sure += arms("w", LOOP["h1"], "RR")
    unread = [one for n in range(4) for one in arms(f"s{n}", LOOP["a1"], "RR", risk_of_bias="low", judge="reader")]
    assert score(sure, "aspirin", "placebo").grade == "high"
    assert score([*unread, sure[-1]], "aspirin", "placebo").grade == "moderate"


def test_a_first_place_on_one_small_trial_looks_weak():
    comparisons = rated(LOOP | {"tiny": {"garlic": (1, 14), "placebo": (10, 14)}}, dict.fromkeys(LOOP, "low"))
    p_scores = only_part(comparisons).p_scores(True)
    assert max(p_scores, key=p_scores.get) == "garlic"
    assert score(comparisons, "garlic", "placebo").grade in ("low", "very_low")
    assert score(comparisons, "heparin", "placebo").grade in ("moderate", "high")


@pytest.mark.parametrize("people", [15, 60, 400])
def test_where_trials_agree_a_larger_one_or_one_more_never_lowers_any_score(people):
    levels = {"placebo": 10.0, "aspirin": 9.0, "heparin": 8.2, "warfarin": 7.5}

    def scores(sizes):
        trials = {name: {arm: (levels[arm], 3.0, size) for arm in LOOP[name[:2]]} for name, size in sizes.items()}
        return [one.value for one in RANKER.score_estimates(graph(every(trials, "MD")))]

    sizes = dict.fromkeys(LOOP, people)
    before = scores(sizes)
    for name in LOOP:
        for after in (scores(sizes | {name: 2 * people}), scores(sizes | {f"{name} again": people})):
            assert all(new >= old for old, new in zip(before, after, strict=True)), (name, before, after)


def test_indirect_evidence_scores_below_the_same_estimate_from_direct_trials():
    def pair(name, a, b, size):
        return arms(name, {a[0]: (a[1], 3.0, size), b[0]: (b[1], 3.0, size)}, "MD")

    heparin, aspirin, placebo = ("heparin", 8.0), ("aspirin", 9.0), ("placebo", 10.0)
    direct = [one for n in "12" for one in pair(n, heparin, aspirin, 200)]
    chain = [one for n in "1234" for arm in (heparin, aspirin) for one in pair(arm[0] + n, arm, placebo, 200)]
    tiny = pair("tiny", heparin, aspirin, 5)
    best, *others = (score(own, "heparin", "aspirin").value for own in (direct, chain, chain + tiny))
    assert [best - one for one in others] == pytest.approx([0.125, 0.125], abs=0.02)
