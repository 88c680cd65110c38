"""The report's counts and Cypher, on verdicts that are known."""

from typing import get_args

import pytest

from edgeproof.core.domain.document import Passage
from edgeproof.core.domain.errors import NotFoundError
from edgeproof.core.domain.verdict import Attestation, Says, Verdict
from edgeproof.graph.watch import registry
from edgeproof.services.watch.report import MEANINGS, report
from tests.services.watch.stepwise import give_verdicts, sweep, watch


def as_named(claim):
    """A subject named "reversed refuted 2" gets that reading, that verdict, and a probability of 0.2."""
    says, label, tenths = claim.subject.split()
    stance, quote = "refutes" if label == "refuted" else "neutral", Passage("memo", "", 0, 9, f"Of {claim.subject}.")
    value = "Oslo" if says == "other_value" else None
    read = Attestation("memo", "memo", stance, passage=quote, says=says, right_value=value)
    return Verdict(label, int(tenths) / 10, "Read.", "local", () if says == "none" else (read,))


def write(theirs, type_, *subjects, **properties):
    create = "UNWIND $subjects AS name CREATE (:Firm {name: name})-[r:$($type)]->(:Firm {name: 'Tern'}) SET r = $more"
    theirs(create, subjects=subjects, type=type_, more=properties)


def pointing(theirs):
    return {(row["a"], row["b"]) for row in theirs("MATCH (a:Firm)-[r]->(b) RETURN a.name AS a, b.name AS b")}


def test_every_way_not_to_state_an_edge_has_a_meaning():
    assert {*MEANINGS, "states"} == set(get_args(Says))


def test_each_edge_is_counted_once_and_the_commonest_errors_come_first_with_their_surest_examples(worker, theirs):
    project = worker.project
    write(theirs, "OWNS", "states supported 9", "none unverified 5", "other_value refuted 1")
    write(theirs, "OWNS", "reversed refuted 3", "reversed refuted 1", "reversed unverified 4", "reversed supported 8")
    write(theirs, "SUPPLIES", "states supported 9")
    theirs("MATCH (a {name: 'states supported 9'})-[:SUPPLIES]->(b) CREATE (a)-[:SUPPLIES]->(b)")
    worker.state({"subject": "planned unverified 3", "predicate": "OWNS", "object": "Tern"})
    watch(project, "OWNS", "SUPPLIES", "UNUSED")
    give_verdicts(project, as_named)
    write(theirs, "OWNS", "taken up")
    sweep(project)
    write(theirs, "OWNS", "not seen")
    found = report(project, (), 2, 100)
    assert [(t.type, t.watched, t.edges, t.stated, t.not_stated, t.without_text, t.pending) for t in found.types] == [
        ("OWNS", True, 9, 1, 5, 1, 2),
        ("OWNS", False, 1, 0, 1, 0, 0),
        ("SUPPLIES", True, 2, 2, 0, 0, 0),
    ]
    turned, other = found.types[0].errors
    assert (turned.source_says, turned.edges, turned.repair, turned.repairs) == ("reversed", 4, "turn_round", 3)
    assert [one.quote for one in turned.examples] == ["Of reversed refuted 1.", "Of reversed refuted 3."]
    assert (other.repair, other.examples[0].right_value) == ("remove", "Oslo")
    assert (found.types[1].errors[0].cypher, "correct the rows" in found.types[1].note) == (None, True)
    first = report(project, (), 0, 1)
    assert (first.edges, first.stated, len(first.types), first.more) == (12, 3, 1, 2)
    assert report(project, ["SUPPLIES"], 1, 100).edges == 2
    with pytest.raises(NotFoundError, match="owns"):
        report(project, ["owns"], 1, 100)


@pytest.mark.parametrize(("type_", "prefix"), [("OWNS", ""), ("owns` ]->() //'", "e p-")])
def test_the_cypher_changes_only_what_it_counts_and_can_be_run_twice(worker, theirs, type_, prefix):
    project = worker.project
    write(theirs, type_, "reversed refuted 1", "planned unverified 4", note="mine")
    write(theirs, type_, "reversed supported 8", "planned conflicting 5", "states supported 9")
    write(theirs, type_, "reversed refuted 2", negated=True)
    write(theirs, "OTHER", "reversed refuted 3")
    worker.state({"subject": "planned unverified 3", "predicate": "OWNS", "object": "Tern"})
    watch(project, type_, "OTHER", prefix=prefix)
    give_verdicts(project, as_named)
    before, errors = pointing(theirs), report(project, [type_], 1, 100).types[0].errors
    assert (pointing(theirs), [one.repairs for one in errors]) == (before, [1, 1])
    for error in errors * 2:
        theirs(error.cypher)
    gone = {("reversed refuted 1", "Tern"), ("planned unverified 4", "Tern")}
    assert pointing(theirs) == before - gone | {("Tern", "reversed refuted 1")}
    assert theirs("MATCH (:Firm {name: 'Tern'})-[r]->() RETURN type(r) AS type, properties(r) AS own") == [
        {"type": type_, "own": {"note": "mine"}}
    ]
    assert theirs("MATCH (:Entity)-[r]->() RETURN count(r) AS ours") == [{"ours": 1}]


def test_a_sentence_is_not_turned_round_and_a_type_with_its_own_source_says_gets_no_cypher(worker, theirs):
    project = worker.project
    write(theirs, "RELATES_TO", "reversed refuted 1", "reversed refuted 2", name="OWNS", fact="It owns Tern.")
    write(theirs, "SUPPLIES", "reversed refuted 1", source_says="reversed")
    watch(project, "RELATES_TO", predicate="name", claim="fact")
    watch(project, "SUPPLIES")
    give_verdicts(project, as_named)
    registry.stop(project.graph, "RELATES_TO")
    said, own = report(project, (), 1, 100).types
    assert (said.errors[0].repair, said.errors[0].predicates, "stopped" in said.note) == ("remove", {"OWNS": 2}, True)
    assert (own.errors[0].cypher, "--prefix" in own.note) == (None, True)
