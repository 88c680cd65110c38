"""A project that was stored in any earlier format opens whole. `project.py` says what it holds."""

import gzip
import json
from collections import Counter
from contextlib import closing

import pytest

from edgeproof.graph.database import Database
from edgeproof.graph.migrations import purge
from tests import stacks
from tests.promises import COMMITS, SNAPSHOTS, project, recorded

STATED = ("claim_id", "subject", "predicate", "object", "negated", "comparator", "gate")
"""What is fixed about a claim. Its verdict and score may be judged again, so those are looked for in its history."""


def archive(stored_format):
    return SNAPSHOTS / COMMITS[stored_format] / "project.jsonl.gz"


def records(stored_format):
    return [json.loads(line) for line in gzip.decompress(archive(stored_format).read_bytes()).splitlines()]


@pytest.fixture(scope="module", params=COMMITS, ids="format {}".format)
def stored_format(request):
    return request.param


@pytest.fixture(scope="module")
def imported(stored_format, bare_server, tmp_path_factory):
    """The project, imported on the shared bare Neo4j, which saves starting another and is left as it was found."""
    uri, password = bare_server

    def empty():
        with closing(Database(uri, "neo4j", password)) as database:
            purge(database)
            with database.session() as session:
                session.run("MATCH (n) DETACH DELETE n").consume()

    empty()
    try:
        with stacks.running(tmp_path_factory.mktemp("home"), NEO4J_URI=uri, NEO4J_PASSWORD=password) as stack:
            stack.client.pause()
            stack.counts = stack.client.import_project(archive(stored_format))
            stack.announced = stack.run("status", "--wait", 60, status=None).stdout
            stack.client.resume()
            stack.upgrades = [stack.client.wait(job) for job in stack.client.jobs() if job.id.startswith("upgrade")]
            stack.settle()
            stack.now = project.answers(stack)
            yield stack
    finally:
        empty()


@pytest.fixture(scope="module")
def then(stored_format):
    return recorded(COMMITS[stored_format], "answers")


def within(old, new):
    """Tell whether `new` has all that `old` had. Objects may have gained fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(name in new and within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return isinstance(new, list) and len(old) == len(new) and all(map(within, old, new))
    return old == new


def lost(old, new):
    """Return the items of one list that are not in another."""
    return [one for one in old if not any(within(one, other) for other in new)]


def only(names, items):
    return [{name: one[name] for name in names} for one in items]


def claims(then, now):
    return [(then[path], now[path]) for path in (f"/claims/{claim['claim_id']}" for claim in then["/claims"])]


def test_each_released_format_has_a_snapshot():
    assert [records(one)[0]["format"] for one in COMMITS] == list(range(1, len(COMMITS) + 1))


def test_every_record_is_loaded(imported, stored_format):
    kinds = Counter(line["kind"] for line in records(stored_format) if "kind" in line)
    assert kinds.keys() >= {"document", "claim", "check", "verdict", "decision", "name", "rejection", "watch", "value"}
    assert {kind: imported.counts[kind] for kind in kinds} == kinds


def test_claims_are_served_with_their_attestations_reviews_and_history(imported, then):
    assert within(only(STATED, then["/claims"]), imported.now["/claims"])
    for old, new in claims(then, imported.now):
        assert (new["verdict_state"], new["error"]) == ("done", None)
        assert lost([one for one in old["attestations"] if one["origin"] != "judge"], new["attestations"]) == []
        assert within(old["reviews"], new["reviews"])
        assert old["history"]
        assert lost(old["history"], new["history"]) == []


def test_an_announced_job_judges_trials_again_and_the_old_verdict_stays_in_the_history(imported, stored_format):
    claim = imported.client.claim(next(imported.client.claims(subject="balance training")).claim_id)
    assert len({one.source for one in claim.attestations if one.origin == "row"}) == 10
    assert (claim.verdict, claim.effect_conclusion, claim.effect_estimate) == (
        "supported",
        "decreases",
        pytest.approx(0.7),
    )
    assert claim.history[-1].verdict == ("refuted" if stored_format == 1 else "supported")  # The first counted votes.
    assert {(job.state, job.failed) for job in imported.upgrades} == {("done", 0)}
    assert "upgrade-" in imported.announced
    assert imported.client.status().upgrade is None


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        ("estimate outside its interval", "(1.5) is outside"),
        ("negative ratio", "is -0.8"),
        ("no participants", "participants is 0"),
    ],
)
def test_a_stored_row_with_an_impossible_number_is_left_out_with_its_reason(imported, stored_format, subject, cause):
    if stored_format > 1:  # Such rows were refused by then.
        refusals = [one for path, found in imported.now.items() if path.endswith("/rejections") for one in found]
        assert [one for one in refusals if subject in one["content"] and cause in one["reason"]]
        return
    claim = next(imported.client.claims(subject=subject))
    assert (claim.verdict, claim.evidence_score, cause in claim.verdict_reason) == ("unverified", 0, True)


def test_every_claim_can_be_explained_and_ranked_whatever_its_numbers(imported, then):
    for claim in then["/claims"]:
        assert imported.client.explain(claim["claim_id"]).subject == claim["subject"]
    assert lost(only(["claim_id"], then["/rankings"]), imported.now["/rankings"]) == []


def test_documents_references_and_jobs_are_served(imported, then):
    now = imported.now
    for path, old in then.items():
        if path.startswith("/document?"):
            assert within(only(("id", "key", "title", "names", "text", "retracted"), [old]), [now[path]])
        elif path.startswith("/reference") or path.endswith("/rejections"):
            assert within(old, now[path]), path
        elif path.endswith("/results"):
            assert within(only(("id", "claim_id", "file", "line", "verdict", "evidence"), old), now[path])
    assert (
        lost(only(("id", "kind", "rows", "loaded", "rejected"), then["/jobs?limit=100"]), now["/jobs?limit=100"]) == []
    )


def test_the_review_the_retraction_and_the_merge_still_decide(imported):
    def claim(subject):
        return next(imported.client.claims(subject=subject))

    assert (claim("tar").verdict, claim("tar").verdict_method) == ("refuted", "review")
    assert (claim("quince").verdict, claim("barley").verdict) == ("unverified", "supported")
    assert claim("tumeric extract").evidence_studies == 2


def test_each_kind_of_correction_still_decides(imported, then):
    corrected = [one for one in then.get("/readings", ()) if one["corrections"]]
    assert [one["document"] for one in imported.now["/readings"] if one["corrections"]] == [
        one["document"] for one in corrected
    ]
    for old in corrected:  # The first format had no readings.
        (new,) = [one for one in imported.now["/readings"] if one["document"] == old["document"]]
        assert new["reader"] != old["reader"]
        assert within(old["corrections"], new["corrections"])
        fields = ("id", "outcome", "comparator", "excluded", "intervention_mean", "intervention_events", "quote")
        assert (
            lost(only(fields, [one for one in old["results"] if one["outcome"] != "Triglycerides"]), new["results"])
            == []
        )
        assert new["facts"]["risk_of_bias"] == "high"
        effects = {one.object: one.effect_estimate for one in imported.client.claims(subject="millet")}
        expected = {"fasting glucose": 5.0 - 5.6, "body weight": None, "triglycerides": -0.4, "wind": 9 / 40 / (2 / 36)}
        assert effects == pytest.approx(expected)


def test_provenance_is_linked_again_if_it_was_on(imported, stored_format):
    linked = imported.cypher("MATCH ()-[r:EDGEPROOF_HAS_VERDICT {current: true}]->() RETURN count(r) AS claims")
    assert (linked[0]["claims"] >= len(imported.now["/claims"])) == records(stored_format)[0].get("provenance", False)


def test_the_watch_is_kept_stopped_with_its_judged_edge(imported, then):
    assert only(("type", "active"), imported.now["/watches"]) == [{"type": "BORN_IN", "active": False}]
    ((old, new),) = [pair for pair in claims(then, imported.now) if pair[0]["predicate"] == "BORN_IN"]
    assert (old["verdict"], new["verdict"]) == ("supported", "supported")


def test_edges_keep_their_properties_and_named_queries_their_columns(imported, then):
    def shapes(edges):
        return {
            (edge["subject"], edge["type"], edge["object"]): {(n, type(v)) for n, v in edge["properties"].items()}
            for edge in json.loads(json.dumps(edges, default=str))
        }

    old, new = shapes(then["edges"]), shapes(imported.now["edges"])
    assert old.keys() == new.keys()
    assert {edge: old[edge] - new[edge] for edge in old if old[edge] - new[edge]} == {}
    for name, columns in then["columns"].items():
        assert imported.now["columns"][name][: len(columns)] == columns


def test_the_trained_weights_are_in_use_and_score_a_new_claim(imported, then):
    (card,) = [one for one in then["/models"] if one["current"]]
    assert lost([card], imported.now["/models"]) == []
    small, large = imported.write(
        *(project.trial(f"{n} people", f"new {n}", "RR", 0.5, 0.3, 0.8, participants=n) for n in (24, 2400))
    )
    assert (small.evidence_model, large.evidence_model) == (card["version"], card["version"])
    assert 0 < small.evidence_score < large.evidence_score <= 1
