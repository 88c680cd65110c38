import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.claims import FIXED, edges, triple
from tests.stacks import write_rows

RECORDS = """MATCH (n) WHERE n:Entity OR n:EdgeproofClaim OR n:EdgeproofAttestation OR n:EdgeproofVerdict
OR n:EdgeproofDocument OR n:EdgeproofPassage RETURN properties(n) AS record ORDER BY elementId(n)"""


def test_the_demo_puts_every_fixed_property_on_its_edges_and_running_it_again_changes_nothing(stack):
    printed = stack.run("demo").stdout
    assert all(word in printed for word in ("supported", "refuted", "unverified", "edgeproof query"))
    (edge,) = edges(stack, "oat β-glucan")
    assert set(FIXED) <= edge.keys()
    assert (edge["verdict"], edge["evidence_basis"], edge["evidence_studies"]) == ("supported", "studies", 3)
    read = {edge["object"]: edge["evidence_sources"] for edge in edges(stack, "resistant starch")}
    assert read["postprandial glucose"] == ["summary-PMC3987287"]
    assert set(FIXED) <= edges(stack, "green tea")[0].keys()
    stack.settle()
    before = stack.cypher(RECORDS)
    ranked = stack.rows("demo")
    assert stack.cypher(RECORDS) == before
    assert any(row["effect"] and row["effect"]["studies"] > 1 for row in ranked)
    assert len({row["evidence_grade"] for row in ranked}) >= 3


def test_bad_rows_are_reported_and_kept_while_good_ones_load(stack, tmp_path):
    (file := tmp_path / "claims.csv").write_text("subject,predicate,object\nkelp,feeds,urchins\nkelp,feeds,\n")
    done = stack.run("ingest", file, "--format", "jsonl", status=1)
    assert "claims.csv line 3: no object" in done.stderr
    assert [edge["object"] for edge in edges(stack, "kelp")] == ["urchins"]
    (kept,) = stack.rows("rejected", json.loads(done.stdout)["id"])
    assert "kelp" in kept["content"]
    assert stack.run("ingest", tmp_path / "absent.csv", status=2).stdout == ""


def test_odd_names_and_nested_attributes_come_back_unchanged(stack):
    name, predicate = 'O\'Neil, "the `one`" AND (x:*) \\u0060', "is `odd`, ]->() \\u0060"
    stack.add({"id": "odd", "text": f"{name} lives here."})
    (claim,) = stack.write(triple(name, predicate, "β 5 µg 你好", extra={"a": {"b": [1, None]}}))
    assert claim.verdict_state == "done"
    assert [(edge["type"], edge["object"]) for edge in edges(stack, name)] == [(predicate, "β 5 µg 你好")]
    assert stack.client.claim(claim.claim_id).attestations[-1].attributes == {"extra": {"a": {"b": [1, None]}}}


def test_spellings_are_one_entity_whichever_came_first(stack):
    stack.write(triple("quinoa", "binds", "mTOR"), triple("Raishan", "binds", "IL-6"))
    stack.write(triple("Quinoa", "binds", "IL-8"), triple("raishan", "binds", "mtor"))
    assert [[edge["object"] for edge in edges(stack, name)] for name in ("Quinoa", "Raishan")] == [
        ["IL-8", "mTOR"],
        ["IL-6", "mTOR"],
    ]


def test_eight_writers_in_opposite_orders_share_two_entities_and_lose_nothing(stack):
    def write(number):
        rows = [
            triple("north", "faces", "south", source=f"s{number}"),
            triple("south", "faces", "north", source=f"s{number}"),
        ]
        return stack.write(*rows[:: 1 if number % 2 else -1])

    with ThreadPoolExecutor(8) as pool:
        ids = {claim.claim_id for claims in pool.map(write, range(8)) for claim in claims}
    assert stack.cypher("MATCH (n:Entity) WHERE n.name IN ['north', 'south'] RETURN count(n) AS n") == [{"n": 2}]
    assert [len(edges(stack, name)) for name in ("north", "south")] == [1, 1]
    assert [len(stack.client.claim(id_).attestations) for id_ in ids] == [8, 8]


def test_new_documents_reopen_only_the_claims_they_bear_on(stack):
    stack.add({"id": "millet-1", "text": "Millet lowered LDL cholesterol (p = 0.01)."})
    claim, scoped = stack.write(
        triple("millet", "decreases", "LDL cholesterol"), triple("millet", "decreases", "LDL", documents=["millet-1"])
    )
    assert stack.add({"id": "unrelated", "text": "Trams run on rails."}).total == 0
    stack.add({"id": "millet-2", "text": "Millet lowered glucose (p = 0.01)."})
    assert [past.verdict for past in stack.client.claim(claim.claim_id).history] == ["supported"]
    stack.add({"id": "millet-3", "text": "Millet raised LDL cholesterol (p = 0.01)."})
    now = stack.client.claim(claim.claim_id)
    assert [past.verdict for past in now.history] == ["conflicting", "supported"]
    assert dict(zip(now.evidence_sources, now.evidence_stances, strict=True)) == {
        "millet-1": "supports",
        "millet-3": "refutes",
    }
    assert stack.client.claim(scoped.claim_id).verdict == "supported"
    conflict = next(row for row in stack.rows("query", "--name", "conflicts") if row["subject"] == "millet")
    assert (conflict["supported_by"], conflict["refuted_by"]) == (["millet-1"], ["millet-3"])


def test_each_row_is_judged_on_its_own_documents_and_the_edge_on_their_union(stack, tmp_path):
    (folder := tmp_path / "papers").mkdir()
    texts = {
        "yes.txt": "你好 😀 β. Barley lowered weight (p = 0.01).",
        "no.md": "# Grain\r\n\r\nBarley raised weight (p = 0.01).",
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    rows = [triple("barley", "decreases", "weight", id=name, documents=[name]) for name in (*texts, "later.txt")]
    results = stack.rows("check", write_rows(tmp_path / "rows.jsonl", rows), "--evidence", folder)
    assert [(r["id"], r["verdict"]) for r in results] == [
        ("yes.txt", "supported"),
        ("no.md", "refuted"),
        ("later.txt", "unverified"),
    ]
    assert "Not stored: later.txt" in results[2]["verdict_reason"]
    for (quote,) in (result["evidence"] for result in results[:2]):
        assert texts[quote["document"]][quote["start"] : quote["end"]] == quote["text"]
    assert edges(stack, "barley")[0]["verdict"] == "conflicting"
    (folder / "no.md").write_text("Barley lowered weight (p = 0.02).")
    (folder / "later.txt").write_text("Weight was lower with barley than with placebo (p = 0.03).")
    stack.run("add", folder, "--wait")
    assert (edges(stack, "barley")[0]["verdict"], edges(stack, "barley")[0]["evidence_studies"]) == ("supported", 3)


def test_a_negated_row_is_judged_as_stated_and_is_no_support(stack):
    said = {"source": "trial", "passage": "LDL was significantly higher with spelt than with placebo (p = 0.01)."}
    denial, claim = stack.write(
        triple("spelt", "decreases", "LDL", negated=True, **said), triple("spelt", "decreases", "LDL")
    )
    assert (denial.verdict, claim.verdict) == ("supported", "refuted")
    assert denial.verdict_probability == round(1 - claim.verdict_probability, 4)
    assert sorted(edge["negated"] for edge in edges(stack, "spelt")) == [False, True]
    assert [row.negated for row in stack.client.rank("LDL-C", "decreases") if row.subject == "spelt"] == [False]


def test_a_trial_outranks_weaker_studies_and_a_retracted_one_is_as_if_absent(stack):
    def row(subject, source, **facts):
        return triple(subject, "decreases", "chafing", source=source, passage=f"{subject} reduced chafing.", **facts)

    trial = {"design": "rct", "participants": 500}
    stack.write(
        row("aloe", "doi:10.1000/a", **trial),
        row("aloe", "r1", design="review"),
        row("balm", "r2", design="review"),
        row("clay", "c", design="case_report"),
    )
    ranked = stack.rows("rank", "--outcome", "Chafing", "--predicate", "lowers")
    assert [(r["subject"], r["evidence_studies"]) for r in ranked] == [("aloe", 2), ("balm", 1), ("clay", 1)]
    stack.run("retract", "https://doi.org/10.1000/A")
    aloe, balm = edges(stack, "aloe")[0], edges(stack, "balm")[0]
    assert (aloe["verdict"], aloe["evidence_score"]) == ("supported", balm["evidence_score"])
    kept = stack.rows("query", "--name", "claim_evidence", "--param", f"claim_id={aloe['claim_id']}")
    assert [(a["design"], a["participants"]) for a in kept if a["retracted"]] == [("rct", 500)]
    stack.run("retract", "10.1000/a", "--undo")
    assert edges(stack, "aloe")[0]["evidence_score"] == ranked[0]["evidence_score"]
    assert "No document or row" in stack.run("retract", "unheard-of", status=1).stderr


def test_removing_a_paper_takes_its_own_claims_and_rescores_shared_ones(stack):
    stack.add(
        *(
            {"id": name, "text": f"Kefir reduced bloating (p = 0.0{n}).", "design": "rct", "participants": 90}
            for n, name in enumerate(("kefir-a", "kefir-b"), 1)
        )
    )
    shared = [triple("kefir", "decreases", "bloating", source=name) for name in ("kefir-a", "kefir-b")]
    before, *_ = stack.write(*shared, triple("kefir", "contains", "lonely yeast", source="kefir-a"))
    stack.run("remove", "kefir-a")
    (edge,) = edges(stack, "kefir")
    assert (before.evidence_studies, edge["evidence_studies"], edge["evidence_sources"]) == (2, 1, ["kefir-b"])
    assert edge["evidence_score"] < before.evidence_score
    assert stack.cypher("MATCH (n:Entity {name: 'lonely yeast'}) RETURN n") == []


def test_a_new_schema_sends_its_predicates_back_to_be_judged(stack, tmp_path):
    stack.add({"id": "tern", "text": "Ivo Tern composed Blue Harbour in 1931."})
    (claim,) = stack.write(triple("Blue Harbour", "P86", "Ivo Tern"))
    (schema := tmp_path / "schema.yaml").write_text('predicates: {P86: {phrase: "{object} composed {subject}."}}')
    stack.client.add_schema(schema.read_bytes())
    stack.settle()
    assert stack.client.claim(claim.claim_id).verdict_probability > max(claim.verdict_probability, 0.8)


@pytest.mark.last
def test_paused_work_stays_pending_and_a_cancelled_job_can_be_taken_up_again(stack, tmp_path):
    file = write_rows(tmp_path / "many.jsonl", (triple(f"pebble {n}", "near", "shore") for n in range(1200)))
    stack.run("pause")
    try:
        (job,) = stack.rows("ingest", file)
        assert edges(stack, "pebble 7")[0].keys() == {"claim_id", "negated", "verdict_state", "type", "object"}
        stack.run("cancel", job["id"])
    finally:
        stack.run("resume")
    assert stack.client.job(job["id"]).failed in (1200, 1201)  # Comparing their names may not have ended either.
    assert edges(stack, "pebble 7")[0]["verdict_state"] == "failed"
    assert stack.rows("failed", "--job", job["id"])[0]["error"] == "The job was cancelled."
    stack.run("retry", "--job", job["id"])
    done = stack.client.wait(stack.client.job(job["id"]))
    assert (done.state, done.pending, done.failed) == ("done", 0, 0)
    assert len({claim.claim_id for claim in stack.client.claims(subject="PEBBLE", verdict="unverified")}) == 1200


def test_a_poisonous_batch_fails_after_bounded_tries_and_blocks_nothing(stack):
    stack.cypher(
        "CREATE (:EdgeproofWork:EdgeproofBatch {id: 'poison', job: 'poisoned', kind: 'file', file: 'poison.txt', payload: $bytes, lane: 'load', due: 0, attempts: 3})",
        bytes=b"not what was stored",
    )
    assert stack.add({"id": "healthy", "text": "Moss grows on stones."}).loaded == 1
    stack.settle()
    (failure,) = (failure for failure in stack.client.failures() if failure.what == "poison.txt")
    assert "decompressing" in failure.error
    assert "Dismissed: 1." in stack.run("dismiss", "--job", "poisoned").stderr
    assert stack.client.failures("poisoned") == []
    kept = "MATCH (r:EdgeproofRejection {file: 'poison.txt'}) WITH r, r.reason AS reason DELETE r RETURN reason"
    assert stack.cypher(kept) == [{"reason": failure.error}]
    stack.cypher("MATCH (b:EdgeproofWork {id: 'poison'}) DELETE b")
