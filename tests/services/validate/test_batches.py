"""A leased batch on a real Neo4j with no workers, so that the tests decide what happens while it is judged."""

from edgeproof.core.domain.document import Document
from edgeproof.graph.claims import lookup, verdicts, writes
from edgeproof.graph.database import Transaction
from edgeproof.services.validate import gathering
from tests.workers import trials


def test_a_batch_takes_as_many_transactions_and_statements_however_large_it_is(worker, monkeypatch):
    ran, run = [], Transaction.run
    monkeypatch.setattr(Transaction, "run", lambda self, *given: ran.append(self) or run(self, *given))
    costs = []
    for count, name in ((1, "kelp"), (25, "nori")):
        worker.add(*(Document(f"{name}-page-{n}", f"Page {n} of a long book.") for n in range(count)))
        facts = [{"subject": f"{name}{n}", "predicate": "near", "object": "shore"} for n in range(count)]
        named = [row | {"object": "reef", "documents": [f"{name}-page-{n}"]} for n, row in enumerate(facts)]
        ids = worker.state(*trials(count, name), *facts, *named)
        ran.clear()
        worker.work()
        costs.append((len(set(ran)), len(ran)))
        assert worker.labels(ids) == ["supported"] * count + ["unverified"] * 2 * count
    assert costs[0] == costs[1]
    assert [one.event for one in verdicts.events(worker.graph, 0, 100)] == list(range(1, 79))


def test_a_claim_that_cannot_be_opened_or_stored_fails_alone(worker, theirs):
    ids = worker.state(*trials(6))
    theirs("MATCH (a:EdgeproofAttestation {claim_id: $id}) SET a.source = 7", id=ids[1])
    theirs("CREATE (:EdgeproofAttestation {id: $id + '/found/0000'})", id=ids[4])
    worker.work()
    assert worker.labels(ids) == ["supported", None, "supported", "supported", None, "supported"]
    assert [one.id for one in lookup.get(worker.graph, ids) if one.error and one.lane == "bulk"] == [ids[1], ids[4]]


def test_what_happens_to_one_claim_while_its_batch_is_judged_is_respected(worker, theirs):
    ids = worker.state(*trials(3), gate="quarantine", accept=["refuted"])

    def meanwhile():
        worker.graph.transact(lambda transaction: writes.requeue(transaction, ids[:1], "bulk", None))
        worker.graph.transact(lambda transaction: writes.open_gate(transaction, lookup.get(transaction, ids[1:2])))

    worker.work(before_publishing=meanwhile)
    states = [(one.label, one.gate) for one in lookup.get(worker.graph, ids)]
    assert states == [(None, "quarantine"), ("supported", None), ("supported", "quarantined")]
    assert theirs("MATCH ()-[r]->() RETURN r.claim_id AS id, r.verdict AS verdict") == [
        {"id": ids[1], "verdict": "supported"}
    ]


def test_an_edge_that_the_gate_admits_has_the_time_of_its_verdict(worker, theirs):
    (claim,) = worker.state(*trials(1), gate="quarantine", accept=["supported"])
    worker.work()
    (edge,) = theirs("MATCH ()-[r]->() RETURN r.verdict_at AS at")
    assert edge["at"].to_native() == lookup.get(worker.graph, [claim])[0].verdict_at


def test_a_batch_whose_worker_stops_is_put_back_untried(worker):
    ids = worker.state(*trials(3))
    worker.validator.is_stopping = True
    worker.work()
    worker.validator.is_stopping = False
    assert [(one.label, one.attempts) for one in lookup.get(worker.graph, ids)] == [(None, 0)] * 3
    worker.work()
    assert worker.labels(ids) == ["supported"] * 3


def test_a_batch_with_too_many_documents_is_judged_in_parts(worker, monkeypatch):
    monkeypatch.setattr(gathering, "MOST_DOCUMENTS", 2)
    worker.add(*(Document(f"page-{n}", f"Page {n} of a long book.") for n in range(3)))
    ids = worker.state(
        *({"subject": f"kelp{n}", "predicate": "near", "object": "reef", "documents": [f"page-{n}"]} for n in range(3))
    )
    for judged in (2, 3):
        worker.work()
        assert worker.labels(ids).count("unverified") == judged
