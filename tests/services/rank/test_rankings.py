import pandas
import pytest

from tests import papers, stacks
from tests.claims import edges, triple
from tests.stacks import write_rows


def study(subject, source, estimate, half=0.1, outcome="resting pulse", predicate="decreases", **facts):
    figures = {"measure": "MD", "estimate": estimate, "ci_low": estimate - half, "ci_high": estimate + half}
    return triple(
        subject,
        predicate,
        outcome,
        source=source,
        **{"design": "rct", "participants": 200, "year": 2020} | figures | facts,
    )


@pytest.fixture(scope="module")
def pulse(stack):
    stack.write(
        study("rowing", "r1", -0.5, population="students"),
        study("rowing", "r2", -0.3, year=1999),
        study("rowing", "r3", -9, design="animal"),
        study("knitting", "k1", 0, participants=2000),
        study("espresso", "e1", 0.6),
        study("sauna", "s1", -0.4),
        study("sauna", "s2", 0.4),
        study("wheel running", "w1", -1, design="animal"),
        study("humming", "h1", -0.05),
        study("cola", "c1", 0.5, predicate="increases"),
        study("rowing", "r1", 0, outcome="night resting pulse", participants=2000),
    )
    stack.settle()
    return stack.client


def test_a_ranking_separates_findings_and_narrower_outcomes(pulse):
    rows = list(pulse.rank("resting pulse", "decreases"))
    assert [(row.subject, row.group) for row in rows] == [
        ("rowing", "supported"),
        ("wheel running", "supported"),
        ("sauna", "conflicting"),
        ("knitting", "no effect"),
        ("espresso", "opposite effect"),
        ("humming", "unverified"),
        ("rowing", "no effect"),
    ]
    assert rows[-1].object == "night resting pulse"
    assert (rows[0].effect.estimate, rows[0].effect.studies, rows[0].participants, rows[0].populations) == (
        pytest.approx(-0.4),
        2,
        400,
        ["students"],
    )
    assert all(row.evidence_uncertainty > 0 for row in rows)
    assert ("cola", "opposite effect") in [
        (r.subject, r.group) for r in pulse.rank("resting pulse", "decreases", any_direction=True)
    ]


def test_a_filter_scores_only_the_studies_that_pass_it(pulse):
    whole, recent = (next(pulse.rank("resting pulse", "decreases", humans=True, since=year)) for year in (None, 2010))
    assert (whole.evidence_studies, recent.evidence_studies, recent.effect.estimate) == (2, 1, -0.5)
    assert recent.evidence_score != whole.evidence_score
    assert (recent.participants, "-0.50" in recent.verdict_reason) == (200, True)
    assert {row.subject for row in pulse.rank("resting pulse", design=["animal"])} == {"rowing", "wheel running"}


def test_the_commands_explain_draw_and_suggest(stack, pulse, tmp_path):
    shown = stack.run("rank", "--outcome", "resting pulse", "--predicate", "decreases", "--plot", tmp_path / "a.png")
    assert "not a GRADE assessment" in shown.stderr
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    sauna = next(row for row in pulse.rank("resting pulse") if row.subject == "sauna")
    assert "Opposed by s" in stack.run("explain", sauna.claim_id[:8], "--plot", tmp_path / "b.svg").stdout
    assert "Pooled" in (tmp_path / "b.svg").read_text()
    assert (
        next(one for one in pulse.explain(sauna.claim_id).studies if one.source == "s2").score_without
        > sauna.evidence_score
    )
    assert "resting pulse" in stack.run("rank", "--outcome", "resting plus").stderr


def test_the_pooled_effect_is_on_the_edge_and_a_ranking_sorts_by_it(stack, pulse):
    edge = next(edge for edge in edges(stack, "rowing") if edge["object"] == "resting pulse")
    assert (edge["effect_measure"], edge["effect_estimate"], edge["evidence_participants"]) == (
        "MD",
        pytest.approx(-0.4),
        400,
    )
    assert edge["effect_ci_low"] < edge["effect_ci_high"] < 0 < edge["effect_i2"]
    first, second, *_ = pulse.rank("resting pulse", "decreases", sort="effect")
    assert (first.subject, first.participants, second.subject) == ("wheel running", None, "rowing")
    assert [one.name for one in pulse.explain(second.claim_id, "year").subgroups] == ["1990s", "2020s"]


def test_the_findings_and_their_studies_are_saved_with_citations(stack, tmp_path):
    arms = {"intervention_total": 1000, "comparator_total": 1000, "comparator_events": 100, "design": "rct"}
    rows = [
        triple("=fences", "decreases", "slips", source=f"f{n}", citation=f"Paper {n}", intervention_events=50, **arms)
        for n in (1, 2)
    ]
    stack.write(*rows)
    stack.client.save_findings(book := tmp_path / "slips.xlsx", "slips", "decreases")
    sheets = pandas.read_excel(book, sheet_name=None)
    (row,) = sheets["findings"].to_dict("records")
    assert (row["intervention"], row["control_per_1000"], row["intervention_per_1000"]) == ("=fences", 100, 50)
    assert "a decrease in slips with =fences" in row["summary"]
    assert sheets["studies"][["citation", "weight"]].values.tolist() == [["Paper 1", 50], ["Paper 2", 50]]
    stack.client.save_findings(table := tmp_path / "slips.csv", "slips", sheet="studies")
    assert pandas.read_csv(table)["intervention"].tolist() == ["'=fences"] * 2


KNHA_PREDICTIONS = {"stroke_units": -79.065}


def test_published_meta_analyses_come_out_as_metafor_gives_them(stack, data):
    folder = data / "meta_analyses"
    expected = pandas.read_csv(folder / "expected.csv").to_dict("records")
    assert not stack.client.wait(stack.client.ingest([folder / f"{one['set']}.csv" for one in expected])).rejected
    for one in expected:
        subject, predicate, outcome = pandas.read_csv(folder / f"{one['set']}.csv").iloc[0, :3]
        row = next(row for row in stack.client.rank(outcome, predicate) if row.subject == subject)
        effect, kind = row.effect, "hk" if "Hartung-Knapp" in row.effect.method else "ci"
        found = [effect.estimate, effect.tau2, effect.ci_low, effect.ci_high, effect.prediction_low, effect.i2]
        names = ("estimate", "tau2", f"{kind}_low", f"{kind}_high", "pi_low", "i2")
        if (
            kind == "hk"
        ):  # The file has only the prediction interval that goes with Wald's. This is metafor's with knha.
            one["pi_low"] = KNHA_PREDICTIONS[one["set"]]
        if one["set"] == "streptokinase":  # By default metafor stops within 1e-5 of τ². These are with 1e-12.
            one |= {"tau2": 0.000785289, "i2": 2.0333889}
        assert found == pytest.approx([one[name] for name in names], rel=1e-3), one["set"]
        if one["set"] == "bcg":
            assert (row.verdict, str(effect)) == ("supported", "RR 0.49 (0.34 to 0.70), I² 92%")
            assert stack.client.explain(row.claim_id).small_study_p == pytest.approx(one["egger_p"], rel=1e-3)


def test_a_meta_analysis_and_the_trial_inside_it_are_one_body_of_evidence(stack):
    rows = (
        study("yoga", "y1", -1, outcome="soreness"),
        study("yoga", "ym", -1, outcome="soreness", design="meta_analysis", studies=3, includes=["y1"]),
    )
    assert stack.write(*rows)[0].evidence_studies == 3
    assert next(stack.client.rank("soreness")).participants == 200


def test_retractions_come_from_a_list_and_from_pubmeds_flags(stack, tmp_path):
    stack.write(study("magnets", "doi:10.1000/Magnets", -1, outcome="backache"))
    (listed := tmp_path / "rw.csv").write_text(
        "OriginalPaperDOI,OriginalPaperPubMedID,RetractionNature\n10.1000/magnets,0,Retraction\n"
    )
    stack.run("retract", "--from", listed)
    assert [(edge["verdict"], edge["evidence_score"]) for edge in edges(stack, "magnets")] == [("unverified", 0)]
    record = papers.MEDLINE.replace("Teff", "Ragi").replace("teff", "ragi")
    (paper := tmp_path / "ragi.nbib").write_text(record)
    stack.client.wait(stack.client.add([paper]))
    assert stack.write(triple("ragi porridge", "decreases", "fasting glucose"))[0].verdict == "supported"
    paper.write_text(record + "PT  - Retracted Publication\n")
    stack.client.wait(stack.client.add([paper]))
    assert edges(stack, "ragi porridge")[0]["verdict"] == "unverified"


def graded(grade):
    return [
        triple(
            f"drug {n}",
            "affects",
            "x",
            design="rct",
            participants=20 * 1.2 ** (n % 30) // 1,
            grade=grade(n % 30),
            group=n % 7,
        )
        for n in range(60)
    ]


def test_a_trained_model_replaces_the_current_one_only_if_it_measures_better(stack, pulse, tmp_path):
    (shipped,) = pulse.model_cards()
    assert "30 graded claims" in stack.run("train", status=1).stderr
    refused = next(job for job in pulse.jobs() if job.kind == "train")
    assert (refused.state, pulse.failures(refused.id)) == ("failed", [])
    file = write_rows(tmp_path / "grades.jsonl", graded(lambda size: "high" if size > 8 else "moderate"))
    try:
        (card,) = stack.rows("train", file)
        assert (card["current"], card["log_loss"] < card["log_loss_before"]) == (True, True)
        assert edges(stack, "knitting")[0]["evidence_model"] == card["version"]
        # In folds by size it must guess at sizes that it has not seen, and the current one has seen them all.
        rows = [
            row | {"group": n % 30 // 6}
            for n, row in enumerate(graded(lambda size: "high" if size > 8 else "moderate"))
        ]
        pulse.wait(pulse.train([write_rows(file, rows[:50])]))
        assert [one.current for one in pulse.model_cards()] == [False, True, False]
    finally:
        stack.run("models", "--use", shipped.version)
    assert edges(stack, "knitting")[0]["evidence_model"] == shipped.version


@pytest.mark.slow
def test_graph_data_science_orders_the_queue_proposes_merges_and_gives_embeddings(tmp_path):
    with stacks.running(tmp_path / "home") as stack:
        twins = [
            triple(name, "binds", f"receptor {letter}") for name in ("Tylenol", "paracetamol") for letter in "abcd"
        ]
        stack.write(*twins, triple("loner", "binds", "nothing"), *graded(lambda _: "low"))
        stack.run("analyse")
        assert ("Tylenol", "paracetamol") in [
            tuple(sorted((p.first, p.second))) for p in stack.client.proposed_merges()
        ]
        queue = stack.client.review_queue(100)
        assert (queue[0].object, queue[-1].subject) == ("x", "loner")
        assert stack.rows("train", write_rows(tmp_path / "g.jsonl", graded(lambda _: "high")), "--embeddings")[0][
            "embeddings"
        ]


def test_an_edge_a_check_a_ranking_and_its_downloads_give_one_conclusion(stack, tmp_path):
    quiet = {"intervention_events": 0, "intervention_total": 50, "comparator_events": 0, "comparator_total": 50}
    rows = [
        study("leek", "l1", 1.2, 0.3, "yawning", measure="RR"),
        triple("leek", "decreases", "yawning", source="l2", design="rct", **quiet),
        study("chive", "c9", 0.9, 0.5, "yawning", "has_no_effect_on", measure="RR"),
    ]
    checked = stack.rows("check", write_rows(tmp_path / "yawning.jsonl", rows))
    assert [(one["verdict"], one["effect_conclusion"], one["effect_confirmed"]) for one in checked[1:]] == [
        ("refuted", "inconclusive", 1),
        ("unverified", "inconclusive", 1),
    ]
    ranked = stack.rows("rank", "--outcome", "yawning", "--predicate", "decreases", "--any-direction")
    assert {(row["finding"], row["effect_conclusion"]) for row in ranked} == {("inconclusive", "inconclusive")}
    stack.client.save_findings(book := tmp_path / "yawning.xlsx", "yawning", "decreases")
    sheets = pandas.read_excel(book, sheet_name=None)
    (row,) = sheets["findings"].to_dict("records")
    assert (row["finding"], row["effect_conclusion"], row["participants"]) == ("inconclusive", "inconclusive", 300)
    assert "rule out an important decrease" in row["summary"]
    assert sheets["studies"]["note"][1].startswith("not estimable")
    stack.client.save_chart(chart := tmp_path / "yawning.svg", "yawning", "decreases")
    assert "inconclusive" in chart.read_text()
    named = stack.client.query(name="effects").rows
    assert {one["effect_conclusion"] for one in named if one["object"] == "yawning"} == {"inconclusive"}
