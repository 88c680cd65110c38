"""A ranking that is read page by page, with no API in between."""

import pytest

from edgeproof.services.rank import rankings
from edgeproof.services.rank.rankings import Asked
from tests.workers import trials


@pytest.mark.parametrize("asked", [Asked("weight", "decreases"), Asked(sort="effect")])
def test_a_ranking_is_worked_out_once_for_all_its_pages_unless_its_claims_change(worker, monkeypatch, asked):
    worker.state(*trials(6))
    worker.work()
    entries, times = rankings.entries, []
    monkeypatch.setattr(rankings, "entries", lambda *given: times.append(given) or entries(*given))
    whole = rankings.rank(worker.project, asked, 0, 100)

    def page(offset):
        return rankings.rank(worker.project, asked, offset, 2)

    assert [row for offset in (0, 2, 4, 6) for row in page(offset)] == whole
    assert (len(whole), len(times)) == (6, 1)
    page(0)
    worker.state(trials(6)[int(whole[2].subject[-1])] | {"source": "another", "ci_low": -2.1, "ci_high": -1.9})
    assert [row.verdict_state for row in page(2)] == ["pending", "done"]
    worker.work()
    assert page(2) == rankings.rank(worker.project, asked, 0, 100)[2:4] != whole[2:4]


def test_a_chart_says_when_it_leaves_rows_out(worker, monkeypatch):
    worker.state(*trials(3))
    worker.work()
    for charted, cut in ((3, False), (2, True)):
        monkeypatch.setattr(rankings, "CHARTED", charted)
        assert (b"The first 2: " in rankings.chart(worker.project, Asked("weight", "decreases"), "svg")) == cut
