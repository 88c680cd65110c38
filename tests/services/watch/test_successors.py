"""A watched edge keeps its ids and reviews when its dates and amounts are first read, and when they change."""

import json

import pytest

from edgeproof.client import models
from edgeproof.core.domain.errors import ConflictError
from edgeproof.graph import decisions
from edgeproof.services.query.claims import provenance
from edgeproof.services.review import reviews
from edgeproof.services.watch import edge_claims
from tests.services.watch.stepwise import claims, sweep, watch

ENDS = "MERGE (a:Thing {name: 'Ilse Varga'}) MERGE (b:Thing {name: 'Tern Group'})"


def review(project, claim_id):
    return reviews.review(project, claim_id, models.Review(verdict="supported", note="I rang them"), "ada")


def test_an_upgrade_reads_an_old_watchs_dates_and_every_review_stays_in_force(worker, theirs, monkeypatch):
    project = worker.project
    owns = [{"invalid_at": "2022-03-01"}, {"valid_at": "2998-01-01"}, {"since": "2015"}, {"year": 2011}]
    theirs(f"{ENDS} FOREACH (own IN $owns | CREATE (a)-[r:LEADS]->(b) SET r = own)", owns=owns)
    with monkeypatch.context() as earlier:
        earlier.setattr(edge_claims, "_own_properties", lambda *_: {})
        watch(project, "LEADS")
    options = json.dumps({"type": "LEADS", "names": ["name"], "facts": ["year"]})
    theirs("MATCH (w:EdgeproofWatch) SET w.options = $options, w.reading = null", options=options)
    (old,) = claims(project)
    decision = review(project, old.id)

    sweep(project)
    now = claims(project)
    assert sorted(name for one in now for name, _ in one.claim.qualifiers) == sorted(n for own in owns for n in own)
    assert [one.note for one in decisions.reviews(project.graph, [c.id for c in now]).values()] == ["I rang them"] * 4
    shown = provenance(project, old.id[:10])
    assert shown.claim_id in {one.id for one in now}
    assert ([(one.who, one.at) for one in shown.reviews], shown.earlier_reviews) == ([("ada", decision.at)], [])
    reviews.undo(project, decision.id, "ada")
    assert decisions.reviews(project.graph) == {}


def test_a_review_is_kept_as_one_of_the_earlier_state_when_graphiti_ends_the_fact(worker, theirs):
    project = worker.project
    theirs(f"{ENDS} CREATE (a)-[:RELATES_TO {{fact: 'Ilse Varga leads Tern Group.'}}]->(b)")
    watch(project, "RELATES_TO", claim="fact")
    (first,) = claims(project)
    decision = review(project, first.id)
    for ended in ("2022-03-01", "2022-04-01"):  # Graphiti replaces all of an edge's properties, and so ours too.
        theirs("MATCH ()-[r:RELATES_TO]->() SET r = {fact: r.fact, invalid_at: date($ended)}", ended=ended)
        sweep(project)
        shown = provenance(project, first.id)
        assert (shown.properties, shown.reviews, shown.earlier_reviews) == ({"invalid_at": ended}, [], [decision])
    with pytest.raises(ConflictError, match=shown.claim_id):
        review(project, first.id)

    theirs("MATCH ()-[r:RELATES_TO]->() REMOVE r.invalid_at")
    sweep(project)
    back = provenance(project, shown.claim_id)
    assert (back.claim_id, back.reviews, back.earlier_reviews) == (first.id, [decision], [])
