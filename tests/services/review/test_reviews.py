import subprocess

from tests.claims import edges, triple
from tests.stacks import COMMAND, write_rows


def test_a_review_outranks_the_judges_survives_new_evidence_and_can_be_undone(stack):
    stack.add({"id": "vik", "text": "Sol Vik was born in Narvik."})
    (claim,) = stack.write(triple("Sol Vik", "birthPlace", "Narvik"))
    (decision,) = stack.rows("review", claim.claim_id, "refuted", "--note", "A namesake.", USER="robin")
    stack.add({"id": "vik 2", "text": "The painter Sol Vik was born in Narvik in 1901."})
    (edge,) = edges(stack, "Sol Vik")
    assert (edge["verdict"], edge["verdict_method"], edge["verdict_reason"]) == (
        "refuted",
        "review",
        "Reviewed by robin. A namesake.",
    )
    assert len(edge["evidence_passages"]) == 2
    assert claim.claim_id not in [one.claim_id for one in stack.client.review_queue(1000)]
    assert claim.claim_id in [id_ for cluster in stack.client.errors().clusters for id_ in cluster.claim_ids]
    stack.run("undo", decision["id"])
    assert edges(stack, "Sol Vik")[0]["verdict"] == "supported"


def test_a_sample_stops_at_its_margin_and_can_be_taken_up_again(stack):
    client, reviewed = stack.client, []
    stack.write(*(triple(f"Zzyx {n}", "near", "Qwerton", documents=["absent"]) for n in range(40)))
    sample = client.draw_sample(0.2, seed=1)
    reviewed.append(sample.next.claim_id)
    done = subprocess.run(
        [COMMAND, "accuracy", sample.id], input="f\nq\n", env=stack.environment, capture_output=True, text=True
    )
    assert f"edgeproof accuracy {sample.id}" in done.stderr
    while (sample := client.sample(sample.id)).next:
        reviewed.append(client.review(sample.next.claim_id, "supported").target)
    assert (sample.reviewed, sample.true, sample.done) == (30, 29, True)
    assert sample.low < sample.estimate < sample.high < sample.low + 0.4
    for claim_id in reviewed:  # They are other tests' claims too.
        client.undo(client.claim(claim_id).reviews[0].id)
    stack.settle()


def test_being_unsure_of_a_samples_claim_can_be_undone_each_time_it_was_said(stack, http):
    stack.write(triple("Zzyx", "near", "Qwerton", documents=["absent"]))
    sample = stack.client.draw_sample(0.2, seed=2)
    path = f"/v1/samples/{sample.id}/unsure/{sample.next.claim_id}"
    said = [http.post(path, params={"note": note}) for note in "ab"]
    for one, is_back in zip(reversed(said), (False, True), strict=True):
        stack.client.undo(one.json()["id"])
        following = stack.client.sample(sample.id).next
        assert (bool(following) and following.claim_id == sample.next.claim_id) == is_back


def test_errors_are_also_found_from_labels(stack, tmp_path):
    rows = [triple(f"Nobody {n}", "wrote", "Nothing", documents=["absent"], label=n < 3) for n in range(4)]
    rates = stack.rows("errors", write_rows(tmp_path / "labelled.jsonl", rows))
    assert [(rate["wrong"], rate["judged"]) for rate in rates if rate["by"] == "predicate"] == [(3, 4)]
