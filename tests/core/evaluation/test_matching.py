import random

import pytest

from edgeproof.core.domain.schema import Schema
from edgeproof.core.evaluation import equivalence, matching, mistakes, sampling
from edgeproof.core.evaluation.categories import Suggester
from edgeproof.core.evaluation.matching import Item, Matcher
from edgeproof.core.extraction.noise import NoiseFilter

MATCHER = Matcher(Schema(), {"vitamin c": "ascorbic acid"}, False)


def item(text, passage=None):
    return Item(*text.split("|"), passage=passage)


def test_one_to_one_is_the_best_assignment_and_not_the_first_found():
    assert matching.figures([[0, 1], [0]], 2, "one-to-one")["precision"] == 1
    assert [matching.figures([[0], [0]], 2, way)["precision"] for way in ("one-to-one", "any-match")] == [0.5, 1]


def test_a_pair_has_no_direction_and_a_triple_has():
    reference = [item("ascorbic acid|decreases|Colds"), item("http://e.org/A|http://e.org/p|x")]
    run = [
        item("Vitamin C|lowers|colds"),
        item("colds|increases|ascorbic acid"),
        item("http://e.org/a|http://e.org/p|x"),
    ]
    assert MATCHER.strict(run, reference, "triple") == [[0], [], []]
    assert MATCHER.strict(run, reference, "pair") == [[0], [0], []]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("oats|reduces|blood cholesterol", True),
        ("oats|increases|cholesterol", False),
        ("oats|decreases|appetite", False),
    ],
)
def test_the_local_judge_matches_rewordings_only(entailment, other, same):
    assert (
        equivalence.by_entailment(item("oats|decreases|cholesterol"), item(other), "triple", Schema(), entailment)
        == same
    )


@pytest.mark.parametrize(
    ("triple", "support", "category"),
    [
        ("placebo group|decreases|glucose", 1, "noise_entity"),
        ("rye|decreases|glucose", 1, "vague"),
        ("oats|decreases|nausea", 1, "over_decomposition"),
        ("rye|grows_in|Finland", 1, "out_of_scope"),
        ("teff|decreases|insulin", 0.9, "reference_gap"),
        ("teff|decreases|insulin", 0.5, "ambiguous"),
        ("teff|decreases|insulin", 0.1, "extraction_error"),
    ],
)
def test_each_kind_of_false_positive_is_suggested(triple, support, category):
    reference = [item("rye|decreases|fasting glucose"), item("oats|decreases|nausea and vomiting")]
    suggester = Suggester(reference, MATCHER, NoiseFilter(), lambda _: support)
    assert suggester.suggest(item(triple, "A passage."), False).category == category


@pytest.mark.parametrize(
    ("true", "reviewed", "ends"),
    [(0, 0, (0, 1)), (0, 10, (0, 0.3085)), (5, 10, (0.1871, 0.8129)), (30, 30, (0.8843, 1))],
)
def test_the_interval_is_clopper_and_pearsons(true, reviewed, ends):
    assert sampling.interval(true, reviewed) == pytest.approx(ends, abs=1e-4)


@pytest.mark.parametrize(("share", "margin"), [(0.5, 0.1), (0.85, 0.05), (0.85, 0.1), (0.97, 0.05)])
def test_the_interval_covers_the_truth_although_it_stops_early(share, margin):
    rng, covered = random.Random(0), 0
    for _ in range(400):
        true = reviewed = 0
        while not sampling.enough(true, reviewed, margin):
            true, reviewed = true + (rng.random() < share), reviewed + 1
        low, high = sampling.interval(true, reviewed)
        covered += low <= share <= high
        assert reviewed <= sampling.most_needed(margin)
    assert covered >= 0.93 * 400


def test_wrong_verdicts_cluster_by_their_reasons():
    reasons = ["No document addresses it."] * 3 + [f"Rests on one source: PMC{n}." for n in range(2)]
    judged = [
        mistakes.CheckedVerdict(str(n), "a b", "p" if n < 5 else "q", None, 1, r, n < 5)
        for n, r in enumerate([*reasons, "Right."])
    ]
    assert [cluster["claim_ids"] for cluster in mistakes.clusters(judged)] == [["0", "1", "2"], ["3", "4"]]
    assert [(r["value"], r["rate"]) for r in mistakes.rates(judged) if r["by"] == "predicate"] == [("p", 1), ("q", 0)]


def test_synonyms_that_chain_or_turn_back_all_mean_one_name():
    matcher = Matcher(Schema(), {"husk": "ispaghula"}, False).with_synonyms(
        {"Ispaghula": "psyllium", "psyllium": "husk"}
    )
    assert len({matcher.ends(Item(name, "affects", "LDL")) for name in ("husk", "ispaghula", "Psyllium")}) == 1
