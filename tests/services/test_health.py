"""What `status`, `doctor` and the metrics say when something is wrong, and what keeps one request from stalling all."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection

import httpx
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from edgeproof.core.domain.errors import UnavailableError
from edgeproof.core.domain.limits import TOO_DEEP
from edgeproof.graph.claims import lookup, verdicts
from edgeproof.graph.queue.work import Depth
from edgeproof.services.health.readiness import stalls
from edgeproof.services.rank import evidence_scores
from edgeproof.services.runtime.project import only_while
from tests import stacks
from tests.claims import triple
from tests.outside import Response, Server
from tests.stacks import eventually
from tests.workers import trials


@contextmanager
def frozen(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def request(stack, method, path, key=None, **options):
    headers = {"Authorization": f"Bearer {key or stack.env['EDGEPROOF_API_KEY']}", "Content-Type": "application/json"}
    with httpx.Client(base_url=stack.env["EDGEPROOF_API_URL"], headers=headers, trust_env=False, timeout=60) as http:
        return http.request(method, path, **options)


def metrics(stack):
    families = text_string_to_metric_families(request(stack, "GET", "/v1/metrics").text)
    return {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}


@contextmanager
def left_waiting(stack, count, method, path, body=None):
    """Sends requests without reading their answers, and hangs up afterwards."""
    headers = {"Authorization": f"Bearer {stack.env['EDGEPROOF_API_KEY']}", "Content-Type": "application/json"}
    with ExitStack() as connections:
        for _ in range(count):
            connection = HTTPConnection("127.0.0.1", stack.home.read("ports")["api"])
            connections.callback(connection.close)
            connection.request(method, path, body, headers)
        yield


def test_everything_answers_while_neo4j_is_frozen_and_every_thread_of_the_api_waits_for_it(stack):
    key = stack.client.add_key("a monitor", "read")
    with (
        frozen(stack.home.processes()["neo4j"]),
        left_waiting(stack, 45, "POST", "/v1/validation/resume"),
        ThreadPoolExecutor(5) as pool,
    ):
        status, doctor = (pool.submit(stack.rows, command, status=1) for command in ("status", "doctor"))
        ready, keyed = (pool.submit(request, stack, "GET", path, key.secret) for path in ("/v1/ready", "/v1/status"))
        figures = metrics(stack)
        parts = {row["part"]: row for row in status.result()}
        failed = {row["check"] for row in doctor.result() if not row["ok"]}
        answers = [(one.result().status_code, one.result().json()["detail"]) for one in (ready, keyed)]
    stack.client.revoke_key(key.id)
    assert (parts["neo4j"]["state"], parts["graph"]["state"]) == ("frozen", "not ready")
    assert {"Neo4j", "API and workers"} <= failed
    assert answers == [(503, "Neo4j has not answered for 3 s.")] * 2
    assert [figures["edgeproof_up", "neo4j"], figures["edgeproof_up", "redis"], figures["edgeproof_ready",]] == [
        0,
        1,
        0,
    ]
    assert figures["edgeproof_workers", "model"] == 1


def test_a_frozen_redis_is_named(stack):
    with frozen(stack.home.processes()["redis"]):
        eventually(lambda: request(stack, "GET", "/v1/status?wait=1").json()["detail"].startswith("Redis has not"))


def test_the_oldest_claims_age_is_shown_and_a_pause_is_no_stall(stack):
    stack.client.pause()
    try:
        (claim,) = stack.client.write([triple("patience", "near", "virtue")]).claims
        stack.cypher("MATCH (c:EdgeproofWork {id: $id}) SET c.due = c.due - 3600000", id=claim.claim_id)
        now = eventually(lambda: (now := stack.client.status()).ready and now)
        assert 3600 <= now.oldest_claim_seconds <= metrics(stack)["edgeproof_oldest_claim_seconds",]
        assert "the oldest claim has waited 3" in stack.run("status", "--wait", 60).stdout
        assert {one.role for one in now.processes} == {"model", "io", "sweeper"}
    finally:
        stack.client.resume()
    assert stack.client.status().problems == []
    stack.settle()


def test_a_lane_has_stalled_only_if_its_work_is_old_and_none_of_it_moves():
    depths = [Depth("live", 1, 90), Depth("bulk", 9000, 900), Depth("load", 1, 2), Depth("task", 2, 90)]
    still = {"live": 300, "bulk": 1, "load": 5000, "task": 90}
    assert stalls([*depths, Depth("failed", 1, 5000)], still, False, 60) == {"live": 90}
    assert stalls(depths, still, True, 60) == {}


def test_readers_hold_up_no_verdict_and_need_no_worker(stack):
    trial = {"design": "rct", "measure": "RR", "estimate": 0.5, "ci_low": 0.4, "ci_high": 0.62}
    (claim,) = stack.write(triple("comfrey", "decreases", "gloom", **trial))
    with left_waiting(stack, 60, "GET", f"/v1/claims/{claim.claim_id}/explanation"):
        assert stack.write(triple("comfrey", "increases", "gloom"))[0].verdict == "refuted"
        assert stack.client.claim(claim.claim_id).verdict == "supported"
    with frozen(stack.home.processes()["model"]):
        assert len(stack.client.explain(claim.claim_id).studies) == 1


def test_scoring_is_dropped_once_nobody_waits(worker):
    ids = worker.state(*trials(1, "dulse"))
    worker.work()
    (record,) = lookup.get(worker.graph, ids)
    verdict, count, looks = verdicts.current(worker.graph, [record])[record.id], 5 * evidence_scores.BETWEEN_LOOKS, []

    def check():
        looks.append(True)
        if len(looks) > 3:
            raise UnavailableError("The caller has left.")

    assert len(evidence_scores.score(worker.project, [record] * count, [verdict] * count)) == count
    with only_while(check), pytest.raises(UnavailableError, match="has left"):
        evidence_scores.score(worker.project, [record] * count, [verdict] * count)


def test_nesting_is_refused_at_each_route_and_what_was_stored_too_deep_still_opens(stack):
    def body(start, depth, end):
        return start + "[" * depth + "]" * depth + end

    good = '{"subject": "nest", "predicate": "near", "object": "eaves"'
    written = request(
        stack, "POST", "/v1/claims", content=body(f'{{"rows": [{good}}}, {good}, "a": ', 500, "}]}")
    ).json()
    assert [(one["line"], one["reason"]) for one in written["rejections"]] == [(2, TOO_DEEP)]
    job = request(stack, "POST", "/v1/documents", content=body('[{"id": "nest", "text": "A nest.", "a": ', 500, "}]"))
    assert stack.client.wait(stack.client.job(job.json()["id"])).rejected == 1
    for path, content in (
        ("/v1/claims", body(f'{{"rows": [{good}, "a": ', 100_000, "}]}")),
        ("/v1/query", body('{"cypher": "RETURN $a", "parameters": {"a": ', 500, "}}")),
        ("/v1/query", '{"cypher": "RETURN reduce(a = [], n IN range(1, 100) | [a])"}'),
    ):
        refused = request(stack, "POST", path, content=content)
        assert (refused.status_code, TOO_DEEP in refused.json()["detail"]) == (400, True), refused.text
    stack.settle()
    claim_id = written["claims"][0]["claim_id"]
    stack.cypher(
        "MATCH (a:EdgeproofAttestation {claim_id: $id}) SET a.attributes = $a", id=claim_id, a=body('{"a": ', 500, "}")
    )
    assert stack.client.claim(claim_id).attestations[-1].attributes == {"a": body("", 500, "")}


@pytest.mark.slow
def test_work_that_hangs_or_grows_is_shown_then_stopped_and_set_aside_with_its_cause(tmp_path):
    def answer(asked):
        time.sleep(0 if asked.query["id"] == "9" else 20)
        return Response(" " * (400 << 20) if asked.query["id"] == "9" else "")

    bounds = {"WORK_SECONDS": "12", "WORK_MEMORY_MB": "250", "STALL_SECONDS": "1", "MAX_ATTEMPTS": "1"}
    settings = {f"EDGEPROOF_{name}": value for name, value in bounds.items()}
    with Server(answer) as pubmed, stacks.running(tmp_path, EDGEPROOF_PUBMED_URL=pubmed.url, **settings) as stack:
        job = stack.client.fetch(["1", "2", "3"])
        eventually(lambda: "loading identifier" in str(stack.client.status().processes), 10)
        now = eventually(lambda: "load lane has not moved" in str((now := stack.client.status()).problems) and now)
        assert not now.ready
        assert stack.client.wait(job).failed == 3
        assert {one.error for one in stack.client.failures()} == {"It took more than 12 s. See EDGEPROOF_WORK_SECONDS."}
        job = stack.client.wait(stack.client.fetch(["9"]))
        assert "more than 250 MB" in stack.client.failures(job.id)[0].error
        assert stack.write(triple("calm", "near", "storm"))[0].verdict_state == "done"
        assert (stack.client.dismiss(), stack.client.failures(), stack.client.job(job.id).rejected) == (4, [], 1)


@pytest.mark.slow
def test_a_watcher_that_has_stopped_looking_is_reported_until_it_looks_again(tmp_path, bare_server, theirs):
    uri, password = bare_server
    port = int(uri.rpartition(":")[2])
    (server,) = (one for one in psutil.Process().children() if port in {c.laddr.port for c in one.net_connections()})
    settings = {"EDGEPROOF_WATCH_URI": uri, "EDGEPROOF_WATCH_PASSWORD": password, "EDGEPROOF_STALL_SECONDS": "5"}
    with stacks.running(tmp_path, **settings) as stack:
        assert stack.client.status().look_age is None
        stack.run("watch", "BORDERS")
        with frozen(server):
            now = eventually(lambda: (now := stack.client.status()).problems and now)
            assert (now.ready, now.look_age > 10) == (False, True)
            assert "has not looked for new edges" in stack.run("status", status=1).stdout
            ready = request(stack, "GET", "/v1/ready")
            assert (ready.status_code, "has not looked for new edges" in ready.json()["detail"]) == (503, True)
            assert request(stack, "GET", "/v1/ready?watcher=false").status_code == 200
            figures = metrics(stack)
            assert (figures["edgeproof_ready",], figures["edgeproof_look_age_seconds",] > 10) == (0, True)
            assert "BORDERS" in stack.run("watch", "--list").stdout
        eventually(lambda: stack.client.status().ready)
        assert request(stack, "GET", "/v1/ready").status_code == 200
