import random
from dataclasses import replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from edgeproof.core.domain.study import StudyFacts
from edgeproof.core.domain.verdict import SENTENCE_JUDGE, Attestation, Verdict
from edgeproof.core.synthesis.synthesis import synthesis_of
from edgeproof.gnn.explain import explain
from edgeproof.gnn.features import Amounts, Body, Graded
from edgeproof.gnn.ranker import Ranker, below_high
from edgeproof.gnn.train import fit_grades, ranker_of
from tests.core.synthesis.test_invariance import reviews
from tests.trials import judged, read, trial

RANKER = Ranker()
studies = st.builds(
    lambda interval, **facts: StudyFacts(**facts, **interval),
    design=st.sampled_from(["rct", "meta_analysis", "observational", "animal"]),
    participants=st.none() | st.integers(1, 50_000),
    studies=st.none() | st.integers(1, 30),
    risk_of_bias=st.sampled_from([None, "low", "some_concerns", "high"]),
    i2=st.none() | st.floats(0, 100),
    interval=st.just({})
    | st.builds(
        lambda measure, middle, half: {
            "measure": measure,
            "estimate": middle,
            "ci_low": middle / half,
            "ci_high": middle * half,
        },
        st.sampled_from(["RR", "SMD", "MD"]),
        st.floats(0.2, 3),
        st.floats(1.02, 4),
    ),
)


def study(name, facts, stance="supports"):
    return Attestation(str(name), str(name), stance, 0.9, facts=facts, judge="judge")


def score(*attestations, label="supported"):
    return RANKER.score([Verdict(label, 0.9, "", "local", attestations)])[0]


@given(st.lists(studies, min_size=1, max_size=5), st.randoms())
def test_order_and_repeated_mentions_change_nothing(facts, rng):
    once = [study(n, one) for n, one in enumerate(facts)]
    assert score(*once) == score(*rng.sample(once * 3, 3 * len(once)))


@given(studies, st.integers(1, 8))
def test_another_trial_with_the_same_result_never_lowers_the_score(facts, count):
    same = [study(n, replace(facts, studies=None, i2=None)) for n in range(count + 1)]
    assert score(*same).value >= score(*same[1:]).value or (count == 1 and not facts.measure)


def test_trials_that_agree_outrank_trials_that_do_not():
    agreeing, differing = (
        judged(*(trial(ratio, ratio / 1.05, ratio * 1.05, 5000) for ratio in ratios))
        for ratios in ([0.6] * 4, [0.35, 0.55, 0.75, 0.93])
    )
    assert synthesis_of(differing).effect.i2 > 99
    high, low = RANKER.score([agreeing, differing])
    assert high.value > low.value + 0.25


@given(studies)
def test_a_trial_outranks_a_cohort_and_a_cohort_an_animal_study(facts):
    trial, cohort, animal = (
        score(study("s", StudyFacts(design).over(facts))).value for design in ("rct", "observational", "animal")
    )
    assert trial > cohort > animal > 0


def test_three_trials_outrank_one_that_says_it_ten_times():
    trial = StudyFacts("rct", 100)
    one, three = score(*[study("a", trial)] * 10), score(*(study(name, trial) for name in "abc"))
    assert (one.studies, three.studies) == (1, 3)
    assert three.value > one.value


def test_certainty_is_not_benefit():
    large = StudyFacts("meta_analysis", 20_000, 12, measure="RR", ci_low=1.2, ci_high=1.3)
    assert score(study("a", large, "refutes"), label="refuted").grade in ("moderate", "high")


def test_the_basis_says_what_was_scored():
    pages = [study(name, StudyFacts()) for name in "abc"]
    assert (score(*pages).basis, score(*pages).studies) == ("sources", 3)
    assert score(*pages).value > score(pages[0]).value > 0
    for nothing in (score(label="unverified"), score(study("a", StudyFacts("protocol")))):
        assert (nothing.value, nothing.basis) == (0, "none")


def test_a_claims_score_does_not_depend_on_its_batch():
    verdicts = [Verdict("supported", 0.9, "", "local", (study("a", StudyFacts("rct", n)),)) for n in (10, 1000)]
    assert RANKER.score(verdicts) == [RANKER.score([verdict])[0] for verdict in verdicts]


def graded(sizes, grades):
    return [Graded(Body("trial", (Amounts(n, 1, 1),)), grades[n > 100], str(at)) for at, n in enumerate(sizes)]


def test_training_learns_the_grades_it_is_given():
    network = fit_grades(
        graded([random.Random(n).choice([20, 5000]) for n in range(60)], ("very_low", "high")), steps=200
    )
    scores, _ = ranker_of(network).grader.scores([one.body for one in graded([20, 5000], "ab")])
    assert scores.tolist() == pytest.approx([0, 1], abs=0.26)
    assert scores[0] <= 0.25 < 0.75 <= scores[1] + 1e-6


def test_a_fact_that_is_not_known_widens_the_uncertainty_and_is_not_the_worst():
    def scored(**facts):
        return score(study("s", replace(trial(0.7, 0.6, 0.82, 2000, risk_of_bias="some_concerns"), **facts)))

    low, unknown, high = (scored(risk_of_bias=risk) for risk in ("low", None, "high"))
    assert low.value > unknown.value > high.value
    assert unknown.uncertainty > scored().uncertainty
    assert scored(design=None).value > scored(design="animal").value
    assert scored(participants=None).value > scored(participants=20).value


@given(st.lists(st.integers(1, 5000), min_size=1, max_size=4), st.integers(1, 5000))
def test_an_opposing_trial_lowers_the_score(sizes, size):
    known = [study(n, StudyFacts("rct", one)) for n, one in enumerate([*sizes, size + 1])]
    opposed = score(*known, study("new", StudyFacts("rct", size), "refutes"), label="conflicting")
    assert opposed.value < score(*known).value


def test_a_large_trial_outweighs_a_review_and_a_case_report():
    others = [score(study("s", StudyFacts(design, 1))).value for design in ("review", "case_report")]
    assert score(study("s", StudyFacts("rct", 500))).value > max(others)


def test_a_meta_analysis_and_its_trials_count_once():
    trials = [study(name, StudyFacts("rct", 300)) for name in "ab"]
    pooled = study("m", StudyFacts("meta_analysis", 600, 2))
    once, twice = score(replace(pooled, includes=("a", "b")), *trials), score(pooled, *trials)
    assert (once.studies, twice.studies) == (2, 4)
    assert score(pooled).value == once.value < twice.value


def test_readers_are_trusted_as_far_as_they_proved_right():
    def read_by(*readers):
        return score(
            *(Attestation(str(n), str(n), "supports", readers=(r,)) for n, r in enumerate(readers)), label="unverified"
        )

    assert read_by("reach", "sparser", "medscan").value > read_by("reach").value > 0
    assert read_by("a new reader").basis == "sources"


def test_a_reader_counts_once_for_a_source():
    def read_by(*readers):
        return score(Attestation("a", "a", "supports", readers=readers), label="unverified")

    assert read_by("reach", "reach") == read_by("reach")
    assert read_by("mine", "yours") == read_by("mine")


def test_a_fact_scores_higher_with_more_sources_and_with_surer_ones_but_not_with_more_mentions():
    def stated(*sources):
        return score(*(Attestation(name, name, "supports", rng, judge=SENTENCE_JUDGE) for name, rng in sources))

    doubtful, sure, others = ("a", 0.8), ("a", 0.95), [("b", 0.95), ("c", 0.95)]
    rising = [
        stated(*one).value for one in ([doubtful], [sure], [sure, ("b", 0.8)], [sure, others[0]], [sure, *others])
    ]
    assert rising == sorted(set(rising))
    assert stated(sure, doubtful, sure) == stated(sure)


def test_an_explanation_names_the_faults_and_each_studys_part():
    found = (
        study("large", StudyFacts("rct", 3000, risk_of_bias="low")),
        study("small", StudyFacts("rct", 20), "refutes"),
    )
    explained = explain(RANKER, Verdict("conflicting", 0.6, "", "local", found), ())
    assert {fault for fault, gain in explained.gains.items() if gain > 0} == {"inconsistency"}
    assert explained.without["small"] == score(found[0]).value > explained.without["large"]


@pytest.mark.parametrize("basis", ["studies", "sources"])
def test_with_many_studies_each_ones_part_is_close_to_scoring_the_rest(basis):
    rng = random.Random(0)
    ratios = [(rng.uniform(0.6, 0.9), rng.uniform(1.2, 3)) for _ in range(60)]
    facts = [trial(ratio, ratio / half, ratio * half, rng.randrange(10, 40)) for ratio, half in ratios]
    found = [study(n, one if basis == "studies" else StudyFacts()) for n, one in enumerate(facts)]
    without = explain(RANKER, Verdict("supported", 0.9, "", "local", tuple(found)), ()).without
    assert without["0"] == pytest.approx(score(*found[1:]).value, abs=2e-3)
    assert without["0"] != score(*found).value


directions = st.tuples(
    st.sampled_from(["increases", "decreases", "has_no_effect_on"]), st.none() | st.integers(5, 9000)
)


@given(reviews(), st.lists(directions, min_size=1, max_size=4), st.booleans())
def test_a_result_with_only_a_direction_never_raises_the_certainty_of_the_numbers(review, said, confirmed):
    numbers = judged(*review[0])
    words = [read(n, *one, confirmed=confirmed) for n, one in enumerate(said)]
    both = replace(numbers, attestations=(*numbers.attestations, *words))
    before, after = synthesis_of(numbers), synthesis_of(both)
    assume(before.pool)
    assert after.conclusion in (before.conclusion, "inconclusive", "conflicting")
    alone, together = RANKER.score([numbers, both])
    assert together.value <= alone.value


def test_certainty_is_high_only_where_most_of_the_weight_is_confirmed():
    def scored(confirmed):
        facts = trial(0.7, 0.65, 0.75, 20_000, risk_of_bias="low")
        return score(*(read(n, None, facts=facts, confirmed=n < confirmed) for n in range(4)))

    assert [scored(confirmed).grade for confirmed in (0, 2, 3)] == ["moderate", "moderate", "high"]
    assert 0.7 < below_high(0.8) < below_high(1) < 0.75
    assert below_high(0.6) == 0.6


def test_a_result_that_depends_on_the_time_is_less_certain():
    early, late = trial(0.6, 0.5, 0.72, 900, duration="6 weeks"), trial(1.6, 1.3, 1.97, duration="2 years")
    alone, both = Ranker().score([judged(early), judged(early, late)])
    assert both.value < alone.value - 0.1
