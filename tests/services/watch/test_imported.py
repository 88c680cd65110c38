"""An imported project's verdicts and reviews come back when its graph is watched again."""

import io

import pytest

from edgeproof.client import models
from edgeproof.core.domain.verdict import Verdict
from edgeproof.graph import decisions
from edgeproof.graph.migrations import migrate
from edgeproof.services.query.claims import provenance
from edgeproof.services.review import reviews
from edgeproof.services.transfer import archives, exports
from edgeproof.services.watch import registration, states
from tests.services.watch.stepwise import claims, give_verdicts, sweep, watch

PEOPLE = [
    ("Ilse Varga", "a register"),
    ("Jan Moe", "a list"),
    ("Jan Moe", "a letter"),
    ("Per Aas", ""),
    ("Per Aas", ""),
]
EDGES = """MATCH (s)-[r:WORKS_AT]->() RETURN s.number AS number, r.verdict AS verdict, r.claim_id AS id
ORDER BY number"""


def load(theirs, numbers, carried=()):
    theirs(
        """CREATE (firm:Firm {name: 'Tern Group'}) WITH firm UNWIND $numbers AS n
        CREATE (:Person {name: $people[n][0], number: n})-[r:WORKS_AT {source: $people[n][1]}]->(firm)
        SET r += coalesce($carried[n], {})""",
        numbers=list(numbers),
        people=PEOPLE,
        carried=list(carried),
    )


@pytest.mark.parametrize("graph", ["left in place", "loaded again", "loaded later", "copied with our properties"])
def test_each_edge_gets_its_own_verdict_and_review_back(worker, theirs, monkeypatch, graph):
    project = worker.project
    monkeypatch.setattr(registration, "listed", states.recorded)
    load(theirs, range(5))
    watch(project, "WORKS_AT")
    give_verdicts(project, lambda claim: Verdict("refuted", 0.1, f"Not so of {claim.subject}.", "local"))
    before = theirs(EDGES)
    for edge in before:
        reviews.review(project, edge["id"], models.Review(verdict="refuted", note=str(edge["number"])), "ada")
    note = archives.write_archive(project, file := io.BytesIO())
    assert "5 claims" in note
    assert "5 watched edges, but not the watched graph" in note
    assert "5 watched edges" in exports.write(project, "csv", [], io.BytesIO())

    ours = theirs("MATCH (s)-[r]->() RETURN r {.claim_id, .verdict_state, .verdict_input} AS r ORDER BY s.number")
    if graph != "left in place":
        # The old nodes stay, so that none of their ids is handed out again.
        theirs("MATCH (n:Person|Firm) OPTIONAL MATCH (n)-[r]->() DELETE r SET n = {}")
    theirs("MATCH (n) WHERE labels(n)[0] STARTS WITH 'Edgeproof' DETACH DELETE n")
    migrate(project.graph)
    archives.restore(project, "project.jsonl", file)
    if graph in ("loaded again", "copied with our properties"):
        load(theirs, reversed(range(5)), [one["r"] for one in ours if graph != "loaded again"])
    registration.register(project, models.WatchOptions(types=["*"]))
    if graph == "loaded later":
        load(theirs, reversed(range(5)))
    sweep(project)

    told_apart = 3 if graph.startswith("loaded") else 5
    after, standing = theirs(EDGES), decisions.reviews(project.graph)
    assert [edge["verdict"] for edge in after] == ["refuted"] * told_apart + [None] * (5 - told_apart)
    assert [standing[edge["id"]].note for edge in after if edge["id"] in standing] == list("01234")[:told_apart]
    assert {one.id for one in claims(project)} == {edge["id"] for edge in after}
    shown = provenance(project, before[0]["id"])
    assert (shown.claim_id, [one.verdict_reason for one in shown.history]) == (
        after[0]["id"],
        ["Not so of Ilse Varga."],
    )
    warnings = [note for one in states.recorded(project) for note in one.notes]
    assert ["2 imported reviews" in one for one in warnings] == [True] * (told_apart == 3)
