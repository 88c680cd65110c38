"""A large project's scans are kept, and give what a fresh scan would."""

import pytest

from edgeproof.client import models
from edgeproof.core.domain.verdict import Verdict
from edgeproof.graph.claims import lookup
from edgeproof.services.query import listings
from edgeproof.services.review import reviews
from edgeproof.services.runtime import scans
from edgeproof.services.runtime.outcomes import commonest_outcomes
from tests.claims import triple
from tests.services.watch.stepwise import give_verdicts
from tests.stacks import eventually


@pytest.fixture
def large(worker, monkeypatch, request):
    monkeypatch.setattr(scans, "LARGE", 0)
    monkeypatch.setattr(scans, "RENEWAL_SHARE", 1)
    worker.project.name = request.node.name
    worker.state(triple("Ama", "likes", "figs"), triple("Bo", "likes", "figs"), triple("Cy", "likes", "rye"))
    return worker


def test_a_scan_runs_again_only_after_a_write(large):
    counted = []

    def count():
        counted.append(lookup.count(large.graph))
        return counted[-1]

    def subjects():
        return [one.subject for one in listings.claims(large.project, listings.ClaimSearch("FIG"), 0, 9).claims]

    assert ([scans.current(large.project, "count", count) for _ in "ab"], subjects()) == ([3, 3], ["Ama", "Bo"])
    large.state(triple("Al", "likes", "figs"))
    assert (scans.current(large.project, "count", count), subjects(), counted) == (4, ["Al", "Ama", "Bo"], [3, 4])


def test_any_order_spares_the_scan_and_says_what_that_costs(large):
    large.state(triple("Di", "likes", "figwort"))
    give_verdicts(
        large.project, lambda one: Verdict("refuted" if one.subject == "Bo" else "supported", 0.5, "", "local")
    )

    def listed(offset=0, sort="any", **search):
        found = listings.claims(large.project, listings.ClaimSearch(**search, sort=sort), offset, 9)
        return found.total, sorted(one.subject for one in found.claims), found.note

    assert listed() == (4, ["Ama", "Bo", "Cy", "Di"], listings.UNSORTED)
    assert listed(verdicts=["refuted"]) == (1, ["Bo"], listings.UNSORTED)
    assert listed(text="likes fig") == listed(object="fig") == (2, ["Ama", "Bo"], listings.WHOLE_WORDS)
    assert listed(text="likes fig", sort="name") == (3, ["Ama", "Bo", "Di"], None)
    assert listed(text="igwor") == (1, ["Di"], None)
    assert listed(offset=20, sort="newest") == (4, [], None)


def test_suggested_outcomes_catch_up_in_the_background(large):
    assert commonest_outcomes(large.project, 1) == ["figs"]
    large.state(triple("Di", "likes", "rye"), triple("Ed", "likes", "rye"))
    assert eventually(lambda: commonest_outcomes(large.project, 5) == ["rye", "figs"])


def test_a_reviewed_claim_leaves_the_kept_queue_at_once(large, monkeypatch):
    monkeypatch.setattr(scans, "RENEWAL_SHARE", 1e-9)
    give_verdicts(large.project, lambda claim: Verdict("unverified", 0.5, "Nothing says.", "local"))
    first, *rest = reviews.queue(large.project, 9)
    reviews.review(large.project, first.claim_id, models.Review(verdict="supported"), "ada")
    assert (len(rest), reviews.queue(large.project, 9)) == (2, rest)
