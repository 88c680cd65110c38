"""Made-up networks, with the figures that netmeta 3.2 gives for them after `pairwise`."""

import csv
import math
from collections import defaultdict

import pytest

from edgeproof.core.synthesis.network.estimates import estimate_of
from edgeproof.core.synthesis.network.splitting import split_of
from tests.networks import AWKWARD, SCORES, arms, every, only_part
from tests.trials import limits

CASES = [
    (
        AWKWARD,
        "OR",
        "DL",
        1e-5,
        1.01755,
        {"aspirin": (-1.278573, 0.627937, 0.7378885), "filter": (-2.010834, 1.378481, 0.8428728)},
    ),
    (
        AWKWARD,
        "RD",
        "DL",
        1e-5,
        0.0064991,
        {"aspirin": (-0.1519865, 0.0480933, 0.8076691), "stockings": (0.0607923, 0.0822964, 0.0622867)},
    ),
    (
        SCORES,
        "MD",
        "REML",
        1e-5,
        3.07642,
        {"therapy": (-8.30243, 1.564613, 0.972859), "yoga": (-3.22176, 0.997499, 0.336325)},
    ),
    (
        SCORES,
        "ROM",
        "DL",
        1e-5,
        0.0105144,
        {"therapy": (-0.465061, 0.0914501, 0.9773), "yoga": (-0.170042, 0.0568766, 0.337697)},
    ),
    # Beside a zero, netmeta adds half to a risk's denominator, and metafor one. Its SMD is Cohen's, and ours Hedges'.
    (
        AWKWARD,
        "RR",
        "DL",
        0.01,
        0.528175,
        {"aspirin": (-0.792495, 0.422529, 0.6841965), "filter": (-1.597379, 1.061195, 0.8698319)},
    ),
    (
        SCORES,
        "SMD",
        "DL",
        0.01,
        0.06029,
        {"therapy": (-1.013386, 0.218075, 0.960978), "yoga": (-0.439891, 0.13765, 0.343859)},
    ),
]


@pytest.mark.parametrize(("trials", "measure", "method", "within", "tau2", "expected"), CASES)
def test_effects_errors_and_p_scores_are_netmetas(trials, measure, method, within, tau2, expected):
    part = only_part(every(trials, measure), method)
    assert part.tau2 == pytest.approx(tau2, rel=2 * within)
    for name, figures in expected.items():
        found = part.contrast(name, "placebo")
        assert (found.value, found.variance**0.5, part.p_scores(True)[name]) == pytest.approx(figures, rel=within)
        assert part.p_scores(False)[name] == pytest.approx(1 - figures[2], abs=within)


@pytest.fixture(scope="module")
def awkward():
    return only_part(every(AWKWARD), "DL")


def test_q_is_split_within_and_between_designs(awkward):
    found = [figure for one in awkward.decomposition for figure in (one.q, one.freedom)]
    assert found == pytest.approx([44.5707, 8, 18.0802, 3, 26.4905, 5, 0.996228, 5], rel=1e-5)


def test_the_prediction_interval_and_the_league_table(awkward):
    league = awkward.league()
    assert math.log(league["aspirin", "placebo"].prediction_low) == pytest.approx(-4.0186, rel=1e-5)
    assert math.log(league["filter", "stockings"].estimate) == pytest.approx(-2.943957, rel=1e-5)
    assert league["stockings", "filter"].ci_low == pytest.approx(1 / league["filter", "stockings"].ci_high)
    assert len(league) == 30


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (("aspirin", "placebo"), (-1.609139, -0.793907, 0.523843, 0.594513)),
        (("aspirin", "stockings"), (-3.83298, -1.455189, 0.276608, 0.318155)),
        (("heparin", "warfarin"), (-0.642942, 0.977206, 0.29122, 0.645961)),
    ],
)
def test_direct_and_indirect_evidence_are_netsplits(awkward, pair, expected):
    split = split_of(awkward, *pair)
    found = (math.log(split.direct.estimate), math.log(split.indirect.estimate), split.p_value, split.direct_share)
    assert found == pytest.approx(expected, rel=1e-5)


def test_evidence_is_marked_direct_indirect_or_mixed(awkward):
    marks = [split_of(awkward, "filter", other).evidence for other in ("warfarin", "placebo")]
    assert [*marks, split_of(awkward, "warfarin", "placebo").evidence] == ["direct", "indirect", "mixed"]


def test_contributions_are_those_of_the_random_walk(awkward):
    estimate = estimate_of(awkward, "filter", "placebo")
    links = [(awkward.links[flow.link], flow.share) for flow in estimate.flows]
    shares = {" ".join(sorted((link.treatment, link.comparator))): share for link, share in links}
    expected = {"filter warfarin": 0.406205, "placebo warfarin": 0.234572, "aspirin heparin": 0.00331718}
    assert {name: shares[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert estimate.contributions[0][::3] == ("Han", pytest.approx(0.406205, rel=1e-5))
    assert sum(one.share for one in estimate.contributions) == pytest.approx(1)


def test_arms_given_only_against_their_control_are_the_same_trial(awkward):
    starred = [one for name, own in AWKWARD.items() for one in arms(name, own, against=next(iter(own)))]
    found = only_part(starred, "DL")
    assert limits(found.effect("filter", "stockings")) == pytest.approx(limits(awkward.effect("filter", "stockings")))
    assert len(found.links) == len(awkward.links)


def test_five_published_networks_give_netmetas_figures(data):
    def rows(name):
        return list(csv.DictReader((data / "networks" / f"{name}.csv").read_text().splitlines()))

    parts = {}
    for name, method in {(row["set"], row["tau_method"]) for row in rows("expected")}:
        trials = defaultdict(dict)
        for row in rows(name):
            figures = [int(row["events"])] if "events" in row else [float(row["mean"]), float(row["sd"])]
            trials[row["source"]][row["treatment"]] = (*figures, int(row["total"]))
        parts[name, method] = only_part(every(trials, row["measure"]), method)
    for row in rows("expected"):
        part, name = parts[row["set"], row["tau_method"]], row["treatment"]
        found = (*limits(part.effect(name, "placebo")), part.p_scores(True)[name], part.q_between.q)
        keys = ("estimate", "ci_low", "ci_high", "p_score_if_lower_is_better", "q_between_designs")
        assert found == pytest.approx([float(row[key]) for key in keys], rel=2e-4)
    for row in rows("direct_and_indirect"):
        split = split_of(parts[row["set"], "DL"], *row["comparison"].split(":"))
        found = (split.direct.estimate, split.indirect.estimate, split.p_value)
        assert found == pytest.approx([float(row[key]) for key in ("direct", "indirect", "p")], rel=2e-4)
