from itertools import islice

import pytest

from edgeproof.client import ApiError
from tests.claims import edges, triple


def test_every_route_but_the_probes_needs_the_key(http):
    paths = http.get("/openapi.json").json()["paths"]
    answers = {
        (method, path): http.request(method, path, headers={"Authorization": "Bearer wrong"}).status_code
        for path, methods in paths.items()
        for method in methods
    }
    assert len(answers) > 30
    assert {key: status for key, status in answers.items() if status != 401} == {
        ("get", "/v1/health"): 200,
        ("get", "/v1/ready"): 200,
    }


def test_errors_are_problem_documents(http):
    for path, status in (("/v1/claims/none", 404), ("/v1/claims?limit=0", 422), ("/v1/jobs/none", 404)):
        response = http.get(path)
        assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
        assert response.json()["detail"]


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Intruder)",
        "MATCH (n) CALL (n) { SET n:Intruder } RETURN n",
        "LOAD CSV FROM 'file:///absent.csv' AS row RETURN row",
        "CALL dbms.listConfig()",
        "SHOW TRANSACTIONS",
        "USE system SHOW USERS",
        "RETURN 1; CREATE (:Intruder)",
    ],
)
def test_cypher_that_does_more_than_read_is_refused(stack, cypher):
    with pytest.raises(ApiError) as raised:
        stack.client.query(cypher)
    assert raised.value.status == 400
    assert stack.cypher("MATCH (n:Intruder) RETURN n") == []


def test_reading_cypher_takes_parameters_and_says_when_it_is_cut(stack):
    table = stack.client.query(
        "UNWIND range(1, $n) AS i RETURN i, date('2020-01-02') AS day, 'CREATE USE x' AS text", {"n": 5}, limit=2
    )
    assert (table.rows[1], table.truncated) == ({"i": 2, "day": "2020-01-02", "text": "CREATE USE x"}, True)
    assert stack.run("query", "RETURN [1] AS a, null AS b", "--format", "csv").stdout == "a,b\n[1],\n"


def test_named_queries_answer(stack):
    (claim,) = stack.write(triple("chia", "increases", "thirst", source="chia trial", passage="Chia reduced thirst."))

    def rows(name):
        return stack.client.query(name=name, parameters={"claim_id": claim.claim_id}).rows

    assert claim.claim_id in [row["claim_id"] for row in rows("refuted_edges")]
    assert {"source": "chia trial", "verdict": "refuted", "claims": 1} in rows("verdicts_by_source")
    assert ("increases", "refuted") in [(row["predicate"], row["verdict"]) for row in rows("verdicts_by_predicate")]
    assert [row["verdict"] for row in rows("claim_history")] == ["refuted"]


def test_the_gate_lets_in_what_is_supported_and_holds_the_rest(stack):
    stack.add({"id": "amaranth", "text": "Amaranth lowered blood pressure (p = 0.01)."})
    good, bad = stack.write(
        *(triple("amaranth", p, "blood pressure") for p in ("decreases", "increases")), policy="quarantine"
    )
    (refused,) = stack.write(triple("amaranth", "cures", "wistfulness"), policy="reject")
    assert [claim.gate for claim in (good, bad, refused)] == [None, "quarantined", "rejected"]
    assert [edge["type"] for edge in edges(stack, "amaranth")] == ["decreases"]
    assert stack.cypher("MATCH (n:Entity {name: 'wistfulness'}) RETURN n") == []
    assert bad.claim_id in [row["claim_id"] for row in stack.rows("claims", "--gate", "quarantined")]
    stack.run("release", bad.claim_id)
    assert [(edge["type"], edge["verdict"]) for edge in edges(stack, "amaranth")] == [
        ("decreases", "supported"),
        ("increases", "refuted"),
    ]
    assert "reject policy" in stack.run("release", refused.claim_id, status=1).stderr
    quoted = triple("amaranth", "cures", "wistfulness", passage="Amaranth cures wistfulness.")
    assert stack.write(quoted, policy="reject")[0].gate is None
    assert edges(stack, "amaranth")[0]["type"] == "cures"


def test_a_deadline_that_passes_gives_pending_and_the_gate_decides_later(stack):
    stack.client.pause()
    try:
        row = triple("farro", "decreases", "hunger", passage="Farro reduced hunger.")
        written = stack.client.write([row, {"subject": "farro"}], wait=0.3, policy="quarantine")
        assert [(claim.verdict_state, claim.verdict) for claim in written.claims] == [("pending", None)]
        assert (written.rejections[0].line, edges(stack, "farro")) == (2, [])
    finally:
        stack.client.resume()
    stack.settle()
    assert edges(stack, "farro")[0]["verdict"] == "supported"


def test_an_idempotency_key_repeats_one_write_and_refuses_another(stack):
    first, second = (stack.client.write([triple("rye", "near", "mill")], idempotency_key="k") for _ in range(2))
    assert first.job == second.job
    with pytest.raises(ApiError, match="different request"):
        stack.client.write([triple("rye", "near", "barn")], idempotency_key="k")
    assert len(edges(stack, "rye")) == 1


def test_events_resume_where_the_listener_left_off(stack, http):
    stack.settle()
    with http.stream("GET", "/v1/events") as response:
        start = int(next(response.iter_lines()).removeprefix("id: "))
    stack.write(triple("emmer", "decreases", "cramps"))
    stack.add({"id": "emmer", "text": "Emmer reduced cramps (p = 0.01)."})
    events = list(islice(stack.client.events(after=start), 2))
    assert [(e.event - start, e.subject, e.previous, e.verdict) for e in events] == [
        (1, "emmer", None, "unverified"),
        (2, "emmer", "unverified", "supported"),
    ]
    with http.stream("GET", "/v1/events", headers={"Last-Event-ID": str(start + 1)}) as response:
        assert '"supported"' in next(line for line in response.iter_lines() if line.startswith("data:"))


def test_metrics_show_the_queue_and_the_verdicts(stack, http):
    stack.write(triple("metric", "near", "nothing"))
    text = http.get("/v1/metrics").text
    for sample in (
        'edgeproof_queue_depth{lane="live"} 0.0',
        'edgeproof_claims{verdict="unverified"}',
        "edgeproof_queue_lag_seconds{",
        "edgeproof_llm_tokens_total{",
    ):
        assert sample in text


@pytest.mark.last
def test_no_process_has_loaded_pytorch_after_work_of_every_kind(stack):
    (claim,) = stack.write({"subject": "sorrel", "predicate": "decreases", "object": "thirst", "design": "rct"})
    assert stack.client.explain(claim.claim_id).evidence_model
    mapped = {name: [one.path for one in process.memory_maps()] for name, process in stack.home.processes().items()}
    assert any("onnxruntime" in path for path in mapped["model"])
    assert [name for name, paths in mapped.items() if any("libtorch" in path for path in paths)] == []
