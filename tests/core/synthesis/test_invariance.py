"""What must make no difference to a synthesis, over random sets of results."""

from dataclasses import replace
from statistics import fmean, stdev

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgeproof.core.domain.study import ARMS
from edgeproof.core.synthesis import grade
from edgeproof.core.synthesis.synthesis import synthesis_of
from tests.trials import counts, judged, limits, means, pooled


@st.composite
def people(draw, of_events):
    """Each person's outcome in the two arms of each of a trial's strata."""
    rng, risk, shift = draw(st.randoms(use_true_random=True)), draw(st.floats(0, 0.5)), draw(st.floats(0.3, 2))

    def arm(effect):
        size = rng.randint(3, 150)
        return [rng.random() < risk * effect if of_events else rng.gauss(effect, 1) for _ in range(size)]

    return [(arm(shift), arm(1)) for _ in range(draw(st.integers(1, 3)))]


def row(treated, control, measure, **facts):
    if measure in ("RR", "OR", "RD"):
        return counts(sum(treated), len(treated), sum(control), len(control), measure=measure, **facts)
    figures = [figure for arm in (treated, control) for figure in (fmean(arm), stdev(arm), len(arm))]
    return means(*figures, measure=measure, **facts)


@st.composite
def reviews(draw):
    """Some trials' rows, once as whole trials and once by stratum."""
    measure = draw(st.sampled_from(["RR", "OR", "RD", "MD", "SMD"]))
    whole, split = [], []
    for number, strata in enumerate(draw(st.lists(people(measure in ("RR", "OR", "RD")), min_size=1, max_size=6))):
        everyone = ([one for stratum in strata for one in stratum[side]] for side in (0, 1))
        whole.append((f"t{number}", row(*everyone, measure)))
        split += [(f"t{number}", row(*arms, measure, population=f"site {n}")) for n, arms in enumerate(strata)]
    return whole, split


def shown(synthesis):
    effect = synthesis.effect
    return synthesis.conclusion, synthesis.participants, effect and effect.method, grade.rate(synthesis)[3].rating


def figures(synthesis):
    return limits(synthesis.effect) if synthesis.effect else ()


@given(reviews(), st.randoms())
def test_order_and_loading_twice_change_nothing(review, rng):
    rows = review[1]
    once, twice = judged(*rows), judged(*rng.sample(rows * 2, 2 * len(rows)))
    assert (once.label, once.probability, once.reason) == (twice.label, twice.probability, twice.reason)
    assert synthesis_of(once).effect == synthesis_of(twice).effect


@given(reviews())
def test_splitting_trials_into_strata_changes_nothing(review):
    whole, split = (pooled(*rows) for rows in review)
    assert (shown(split), figures(split)) == (shown(whole), pytest.approx(figures(whole), rel=1e-6, abs=1e-9))


@given(reviews())
def test_swapping_the_arms_only_turns_the_effect_round(review):
    def swapped(facts):
        return replace(facts, **dict(zip(ARMS, (getattr(facts, name) for name in ARMS[4:] + ARMS[:4]), strict=True)))

    before, after = pooled(*review[1]), pooled(*((name, swapped(facts)) for name, facts in review[1]))
    opposite = {"increases": "decreases", "decreases": "increases"}
    assert shown(after) == (opposite.get(before.conclusion, before.conclusion), *shown(before)[1:])
    if before.effect:
        estimate, high, low = (1 / one if before.scale.is_ratio else -one for one in figures(before))
        assert figures(after) == pytest.approx((estimate, low, high), rel=1e-6, abs=1e-9)
