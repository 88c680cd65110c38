import pytest

from edgeproof.client import models
from tests.claims import triple
from tests.stacks import write_rows


def figure(scoring, *words):
    """The pair-level figure whose regime has just these changes."""
    changes = {"noise-filtered", "gaps-reclassified"}
    return next(
        f for f in scoring.figures if f.level == "pair" and {*f.regime.split(", ")} & (changes | {*words}) == {*words}
    )


def test_an_audit_turns_a_raw_precision_into_a_labelled_upper_bound(outside, tmp_path):
    client = outside.client
    gold = [triple(f"food {n}", "affects", f"enzyme {n}") for n in range(200)]
    run = gold[:174] + [row | {"predicate": "increases"} for row in gold[:66]]
    run += [triple(f"seed {n}", "affects", f"hormone {n}") for n in range(99)]
    run += [triple("placebo group", "affects", f"enzyme {n}") for n in range(47)]
    files = write_rows(tmp_path / "run.jsonl", run), write_rows(tmp_path / "gold.jsonl", gold)
    rows = outside.rows("score", files[0], "--reference", files[1])
    assert [(r["regime"], r["extracted"], round(r["precision"], 3)) for r in rows[:2]] == [
        ("pair, one-to-one, strict, reference gold@1", 386, round(174 / 386, 3)),
        ("pair, any-match, strict, reference gold@1", 386, 0.622),
    ]
    score = rows[0]["score"]
    suggested = {share.category: share.count for share in client.audit(score, "pair").summary}
    assert suggested == {"duplicate": 66, "ambiguous": 99, "noise_entity": 47}

    outside.run("audit", score, *range(240, 289), "--as", "reference_gap")
    client.decide(score, 288, models.Finding(category="reference_gap", status="referred"))
    for number in range(339, 386):
        client.decide(score, number, models.Finding(category="noise_entity"))
    audit = client.audit(score, "pair")
    adjusted = figure(audit.scoring, "any-match", "noise-filtered", "gaps-reclassified")
    assert (round(adjusted.precision, 3), adjusted.upper_bound, audit.revised) == (0.850, True, 1)
    assert adjusted.regime.endswith("upper bound")

    assert (
        client.publish_reference(score).version,
        len(client.reference("gold")),
        len(client.reference("gold@1")),
    ) == (2, 248, 200)
    new, old = (client.wait(client.score(name, files[:1])).id for name in ("gold", "gold@1"))
    assert figure(client.scoring(old), "any-match") == figure(client.scoring(score), "any-match")
    assert figure(client.scoring(new), "any-match").precision == pytest.approx(288 / 386)
    assert "share no regime" in outside.run("compare", old, new, status=2).stderr
    assert len(outside.rows("compare", old, score)) == 8


def test_a_panel_matches_by_majority_and_a_missed_attestation_names_the_grade_it_understates(outside, tmp_path):
    client = outside.client
    gold = [triple("fonio", "decreases", "hunger", source="a"), triple("kasha", "decreases", "thirst", source="a")]
    run = [row | {"object": f"morning {row['object']}"} for row in gold]
    (stored,) = outside.write(gold[1])
    client.add_reference("grains", [write_rows(tmp_path / "gold.jsonl", gold)])
    job = client.wait(client.score("grains", [write_rows(tmp_path / "run.jsonl", run)], matching="panel"))
    scoring = client.scoring(job.id)
    assert ({f.precision for f in scoring.figures}, scoring.agreement) == ({0.5}, 0.5)
    assert [(one.subject, one.claim_id) for one in client.missed(job.id)] == [("kasha", stored.claim_id)]


def test_text2kgbenchs_rule_ignores_other_relations_and_averages_over_sentences(outside, tmp_path):
    gold = [{"id": name, "triples": [{"sub": "A b", "rel": "made by", "obj": name}]} for name in "xy"]
    run = [{"id": "x", "triples": [["a_B", "made_by", " x"], ["A b", "made_by", ""], ["A b", "likes", "x"]]}]
    files = write_rows(tmp_path / "run.jsonl", run), write_rows(tmp_path / "songs.jsonl", gold)
    (found,) = outside.rows("score", files[0], "--reference", files[1], "--match", "text2kgbench")
    assert (found["precision"], found["recall"], "Text2KGBench" in found["regime"]) == (0.25, 0.5, True)


def test_vicunas_published_scores_are_reproduced(outside, data):
    run, gold = (data / "text2kgbench" / f"music_{name}.jsonl" for name in ("vicuna13b_responses", "gold"))
    (found,) = outside.rows("score", run, "--reference", gold, "--match", "text2kgbench")
    assert [round(found[name], 3) for name in ("precision", "recall", "f1")] == [0.418, 0.284, 0.317]
