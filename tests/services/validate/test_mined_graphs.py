import pytest

from edgeproof.client import models
from tests import stacks
from tests.stacks import eventually, write_rows


def row(number, sentence, **more):
    names = {"subject": f"zelinib-{number}", "object": f"QRK{number}"}
    return names | {"predicate": "INHIBITS", "passage": sentence.format(**names), "source": f"PMID:{number}", **more}


def test_what_the_source_says_is_on_our_edges_and_on_watched_ones(stack):
    said = {"states": "{subject} inhibits {object}.", "aim": "We tested whether {subject} inhibits {object}."}
    claims = stack.write(*(row(7100 + n, sentence) for n, sentence in enumerate(said.values())))
    assert [(one.verdict, one.source_says) for one in claims] == [("supported", "states"), ("unverified", "aim")]
    ours = (
        "MATCH (s)-[r:INHIBITS]->() WHERE s.name STARTS WITH 'zelinib-71' RETURN r.source_says AS says ORDER BY s.name"
    )
    assert [edge["says"] for edge in stack.cypher(ours)] == list(said)

    stack.cypher(
        "CREATE (:Mined {name: 'QRK9'})-[:inhibited_by {text: $text}]->(:Mined {name: 'zelinib'})",
        text="QRK9 inhibits zelinib.",
    )
    stack.client.watch(models.WatchOptions(types=["inhibited_by"], passage="text"))
    try:
        theirs = (
            "MATCH ()-[r:inhibited_by {verdict_state: 'done'}]->() RETURN r.verdict AS verdict, r.source_says AS says"
        )
        assert eventually(lambda: stack.cypher(theirs)) == [{"verdict": "refuted", "says": "reversed"}]
    finally:
        stack.client.unwatch(["inhibited_by"], remove=True)
        stack.cypher("MATCH (n:Mined) DETACH DELETE n")


@pytest.mark.slow
def test_a_job_ends_with_every_verdict_at_the_graphs_base_rate(tmp_path):
    def rows(numbers, right):
        sentences = ["{subject} inhibits {object}."] * right + ["{subject} and {object} were measured."] * (10 - right)
        return write_rows(
            tmp_path / f"{right}.jsonl", [row(n, sentences[n % 10], label=n % 10 < right) for n in numbers]
        )

    def shown(reasons):
        return {reason.partition("base rate of ")[2].partition("%")[0] for reason in reasons}

    def on_edges():
        return shown(edge["why"] for edge in stack.cypher("MATCH ()-[r:INHIBITS]->() RETURN r.verdict_reason AS why"))

    with stacks.running(tmp_path / "home") as stack:
        results = stack.rows("check", rows(range(1000, 1200), 9))
        (rate,) = shown(result["verdict_reason"] for result in results)
        assert (int(rate), on_edges()) == (pytest.approx(90, abs=6), {rate})
        assert sum(result["verdict"] == "supported" for result in results) == 180

        (bench,) = stack.rows("bench", rows(range(3000, 3200), 2))
        # At the graph's rate, the 80% that are false would be thought likely.
        assert (bench["calibration_error"] < 0.15, on_edges()) == (True, {rate})

        stack.run("ingest", rows(range(2000, 2400), 0), "--wait")
        stack.settle()  # The job waits for its own claims, and not for the earlier ones that are scored again.
        (rate,) = on_edges()
        assert 5 < int(rate) < 40  # It is 30%. The judge is less sure of these sentences than it could be.
