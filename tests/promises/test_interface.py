"""A program written against an earlier release keeps working. Its edge properties are in `test_stored_project.py`."""

import pytest

from tests.promises import RELEASES, interface, recorded
from tests.promises.compatibility import BREAKS

GONE = object()


@pytest.fixture(scope="module")
def served():
    return interface.describe()


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("part", BREAKS)
def test_all_that_was_served_still_is(served, part, release):
    assert sorted(set(BREAKS[part](recorded(release, "interface")[part], served[part]))) == []


@pytest.mark.parametrize(
    ("where", "value", "told"),
    [
        ("openapi|paths|/v1/status", GONE, "get /v1/status is gone"),
        ("openapi|paths|/v1/search|get|parameters", [], "no longer takes text"),
        ("openapi|paths|/v1/status|get|parameters", [{"in": "query", "name": "x", "required": True}], "now requires x"),
        ("openapi|components|schemas|Effect|properties|i2", GONE, "effect.i2 is gone"),
        ("openapi|components|schemas|Effect|properties|estimate", {"type": "string"}, "may now be string"),
        ("openapi|components|schemas|Write|required", ["rows", "wait"], "wait is now required"),
        ("openapi|components|schemas|Write|properties|policy|enum", ["annotate"], "lost the values"),
        ("openapi|components|schemas|Write|properties|rows|maxItems", 10, "tighter maxItems"),
        ("commands|edgeproof rank", GONE, "rank is gone"),
        ("commands|edgeproof rank|--humans", GONE, "--humans is gone"),
        ("commands|edgeproof rank|--outcome|required", True, "now requires --outcome"),
        ("commands|edgeproof rank|--format|schema|enum", ["table"], "lost the values"),
        ("settings|variables|llm", "EDGEPROOF_MODELS", "EDGEPROOF_LLM is gone"),
        ("queries|conflicts", ["since"], "needs a new parameter"),
        ("python|functions|Client.merge", [], "no longer takes first"),
        ("python|models|Budget|properties|max_cost", GONE, "max_cost is gone"),
    ],
)
def test_a_break_is_found(where, value, told):
    old, new = (recorded(RELEASES[0], "interface") for _ in range(2))
    (part, *_), (*steps, last), inner = where.split("|"), where.split("|"), new
    for step in steps:
        inner = inner[step]
    if value is GONE:
        del inner[last]
    else:
        inner[last] = value
    assert any(told in one for one in BREAKS[part](old[part], new[part]))
