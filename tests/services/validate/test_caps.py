"""What is gathered for a claim that has many documents or many names."""

import pytest

from edgeproof.core.domain.document import Document
from edgeproof.core.domain.identity import entity_key
from edgeproof.core.domain.verdict import Attestation
from edgeproof.core.judges.conclusion import Findings, verdict
from edgeproof.graph import documents
from edgeproof.graph.claims import lookup
from edgeproof.graph.entities import names
from edgeproof.services.validate import gathering


def evidence_of(worker, **row):
    project, schema = worker.project, worker.project.schema()
    batch = gathering.load_due(project, lookup.get(worker.graph, worker.state(row)), schema)
    return gathering.gather(project, batch, schema)[0].evidence


def test_every_report_on_an_effect_is_gathered_however_many_there_are(worker, monkeypatch):
    monkeypatch.setattr(gathering, "MOST_DOCUMENTS", 100)
    worker.add(*(Document(f"trial-{n}", f"In trial {n}, kelp lowered weight.") for n in range(250)))
    evidence = evidence_of(worker, subject="kelp", predicate="decreases", object="weight")
    assert len(evidence.documents) == 250
    assert verdict(evidence, "supported", 0.9, "So it is.", "local").reason == "So it is."


@pytest.mark.parametrize(("named", "more"), [(None, 37), ([f"page-{n}" for n in range(5)], 2)])
def test_a_fact_says_how_many_documents_it_did_not_come_to(worker, named, more):
    worker.add(*(Document(f"page-{n}", f"Page {n} says that Ada Quill was born in Turku.") for n in range(40)))
    evidence = evidence_of(worker, subject="Ada Quill", predicate="born in", object="Turku", documents=named)
    read = tuple(
        Attestation(one.id, one.study, "supports", 0.9, one.passage(0, 4), judge="judge")
        for one in evidence.documents[:3]
    )
    assert verdict(evidence, "supported", 0.9, "So it is.", "local", Findings(read)).reason == (
        f"So it is. {more} more documents name both ends, but only the best 3 passages were read."
    )


def test_a_claim_says_when_an_end_has_more_names_than_are_searched_for(worker):
    kelp, *others = (names.Name(entity_key(name), name) for name in ("kelp", *(f"weed{n}" for n in range(50))))
    worker.graph.transact(lambda transaction: names.link(transaction, [(kelp, other) for other in others]))
    worker.add(Document("trial", "In this trial weed7 lowered weight."))
    evidence = evidence_of(worker, subject="kelp", predicate="decreases", object="weight")
    assert verdict(evidence, "supported", 0.9, "So it is.", "local").reason == (
        "So it is. Only the 40 shortest names of “kelp” were searched for."
    )


def test_more_names_than_one_query_holds_are_all_searched_for(worker):
    worker.add(page := Document("trial", "In this trial weed1500 lowered weight."))
    asked = [[f"weed{n}" for n in range(2000)], ["weight"]]
    assert documents.naming(worker.graph, [asked, [], [[]]]) == [{page.key}, set(), set()]
