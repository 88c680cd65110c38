"""Chat models, outside sources, webhooks and traces."""

import base64
import hmac
import json
import threading

import pytest

from edgeproof.services.runtime.ledger import GraphLedger
from edgeproof.services.runtime.project import open_project
from edgeproof.services.settings import Settings
from tests.claims import edges, triple
from tests.stacks import eventually, write_rows


def people(tmp_path, name, count):
    towns = ("Bergen", "Oslo")
    rows = (
        triple(f"{name} {n}", "birthPlace", towns[n % 2], id=n, label=n % 2 == 0, documents=["none"])
        for n in range(count)
    )
    return write_rows(tmp_path / "people.jsonl", rows)


def test_the_cascade_asks_a_chat_model_only_when_the_local_judge_is_unsure(outside):
    outside.add(
        {
            "id": "people",
            "text": "Ada Voss was born in Bergen.\nEli Rusk is a Bergen boy.",
        }
    )
    calls = len(outside.chat.requests)
    (sure,) = outside.write(triple("Ada Voss", "birthPlace", "Bergen", documents=["people"]))
    assert (sure.verdict, len(outside.chat.requests)) == ("supported", calls)
    (unsure,) = outside.write(triple("Eli Rusk", "birthPlace", "Bergen", documents=["people"]))
    assert (unsure.verdict, unsure.verdict_models[1]) == ("supported", "openai:careful")
    assert unsure.evidence_passages[0] in outside.chat.requests[calls].data["passages"].values()


def test_a_jobs_method_answers_its_rows_and_leaves_the_edge_to_the_projects(outside, tmp_path):
    results = outside.rows("check", people(tmp_path, "Direct", 2), "--method", "direct")
    assert [(r["verdict"], r["verdict_method"], r["evidence"]) for r in results] == [
        ("supported", "direct", []),
        ("refuted", "direct", []),
    ]
    assert [(edge["verdict"], edge["verdict_method"]) for edge in edges(outside, "Direct 0")] == [
        ("unverified", "cascade")
    ]
    usage = outside.client.jobs()[0].usage
    assert (usage.calls, usage.input_tokens, usage.cost) == (2, 200, pytest.approx(0.0004))
    outside.run("check", people(tmp_path, "Direct", 2), "--method", "direct")
    assert (outside.client.jobs()[0].usage.calls, outside.client.jobs()[0].usage.cached_calls) == (0, 2)


def test_consensus_stores_every_vote(outside, tmp_path):
    row = triple("Una Berg", "birthPlace", "Oslo", passage="Una Berg was born in Tromsø.", documents=["none"])
    (result,) = outside.rows("check", write_rows(tmp_path / "una.jsonl", [row]), "--method", "consensus")
    assert [(j["judge"], j["stance"]) for j in result["judgements"]] == [
        ("openai:careful", "refutes"),
        ("openai:yes-man", "supports"),
        ("ollama:careful", "refutes"),
    ]
    assert (result["verdict"], result["evidence"][0]["text"]) == ("refuted", row["passage"])


def test_a_budget_pauses_the_job_until_it_is_raised(outside, tmp_path):
    done = outside.run("check", people(tmp_path, "Thrifty", 8), "--method", "guided", "--max-tokens", "200", status=1)
    job = outside.client.jobs()[0]
    assert (job.state, f"edgeproof resume --job {job.id}" in done.stderr) == ("paused", True)
    assert 2 <= job.usage.calls <= 3
    outside.run("resume", "--job", job.id)
    job = outside.client.wait(outside.client.job(job.id))
    assert (job.state, job.usage.calls) == ("done", 8)


def test_a_model_that_gives_no_answer_fails_the_row_until_it_is_retried(outside, tmp_path):
    (result,) = outside.rows("check", people(tmp_path, "Garbled", 1), "--method", "guided", status=1)
    assert (result["verdict_state"], result["verdict"]) == ("failed", None)
    assert "no usable reply" in outside.rows("failed")[0]["error"]
    outside.behave.append(True)
    outside.run("retry")
    job = outside.client.wait(outside.client.jobs()[0])
    assert outside.rows("results", job.id)[0]["verdict"] == "supported"


def test_bench_measures_and_calibrate_refits_without_changing_an_edge(outside, tmp_path):
    file, plot = people(tmp_path, "Benched", 24), tmp_path / "plot.svg"
    direct, local = outside.rows("bench", file, "--method", "direct", "--method", "local", "--plot", plot)
    assert (direct["balanced_accuracy"], direct["coverage"], direct["tokens"]) == (1, 1, 24 * 110)
    assert (local["balanced_accuracy"], local["coverage"], local["tokens"]) == (0.5, 0, 0)
    assert "<svg" in plot.read_text()
    (fit,) = outside.rows("calibrate", file, "--method", "direct")
    assert fit["applied"]
    assert outside.rows("bench", file, "--method", "direct")[0]["calibration_error"] < direct["calibration_error"]
    assert list(outside.client.claims(subject="Benched")) == []


def test_outside_evidence_is_fetched_once_stored_and_never_the_graphs_own(outside):
    (claim,) = outside.write(triple("lupin", "decreases", "appetite"))
    assert claim.verdict == "supported"
    assert sorted(source.partition("#")[0] for source in claim.evidence_sources) == [
        "PMID:4242",
        "PMID:4343",
        "https://example.com/a",
    ]
    assert outside.client.document("doi:10.1000/lupin").facts["design"] == "rct"
    requests = len(outside.sources.requests)
    outside.run("revalidate")
    assert len(outside.sources.requests) == requests
    assert outside.client.claim(claim.claim_id).verdict == "supported"


def test_workers_share_one_rate_limit(outside):
    shared = outside.home.read("plan")["environment"]
    settings = {name.lower(): shared[name] for name in ("NEO4J_URI", "NEO4J_PASSWORD", "REDIS_URL")}
    first, second = (open_project(Settings(**settings, llm_requests_per_minute=1)) for _ in range(2))
    GraphLedger(first, None).admit("limited:a")
    waiting = threading.Thread(target=GraphLedger(second, None).admit, args=("limited:b",), daemon=True)
    waiting.start()
    GraphLedger(second, None).admit("another:a")
    waiting.join(1)
    assert waiting.is_alive()
    first.redis.delete(*first.redis.keys("*limited*"))
    waiting.join()


def test_webhooks_are_signed_and_retried_in_order(outside):
    outside.write(triple("hooked", "near", "line", documents=["none"]))
    eventually(lambda: any(b"hooked" in request.body for request in outside.hook.requests))
    numbers = [request.json["event"] for request in outside.hook.requests]
    assert numbers == [1, 1, *range(1, len(numbers) - 1)]
    last = outside.hook.requests[-1]
    signed = f"{last.headers['webhook-id']}.{last.headers['webhook-timestamp']}.".encode() + last.body
    assert (
        last.headers["webhook-signature"] == f"v1,{base64.b64encode(hmac.digest(b'shared', signed, 'sha256')).decode()}"
    )


def test_work_is_traced_and_logged_as_json(outside):
    outside.write(triple("traced", "near", "line", documents=["none"]))
    eventually(
        lambda: any(
            request.path == "/v1/traces" and b"work live" in request.body for request in outside.collector.requests
        )
    )
    lines = [json.loads(line) for line in outside.home.log("model").read_text().splitlines()]
    assert any(line.get("lane") == "live" for line in lines)


def test_the_cascade_stops_asking_a_model_that_reviews_show_to_spoil_verdicts(outside):
    def unsure(name):
        outside.add({"id": name, "text": f"{name} is a Bergen boy."})
        return outside.write(triple(name, "birthPlace", "Bergen", documents=[name]))[0]

    spoilt = [unsure(name) for name in ("Kai Rusk", "Jan Rusk", "Leo Rusk")]
    assert {(one.verdict, one.verdict_models[1]) for one in spoilt} == {("supported", "openai:careful")}
    reviews = [outside.client.review(one.claim_id, "refuted") for one in spoilt]
    try:
        later = unsure("Max Rusk")
    finally:
        for review in reviews:
            outside.client.undo(review.id)
    assert "openai:careful" not in later.verdict_models
    assert (
        "openai:careful was not asked: among reviewed claims it spoilt 3 verdicts and mended 0" in later.verdict_reason
    )
    assert unsure("Ned Rusk").verdict_models[1] == "openai:careful"
