from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.browser import visit
from tests.services.mcp.test_mcp import call
from tests.stacks import eventually

EDGES = [
    ("nerolinib", "QRK7", "Nerolinib inhibits QRK7."),
    ("<b>tavrosin</b>", "QRK7", "Tavrosin did not inhibit QRK7. <img src=x>"),
]


@pytest.fixture
def graph(stack):
    create = "CREATE (:Assayed {name: e[0]})-[:inhibits {passage: e[2], since: 2019}]->(:Assayed {name: e[1]})"
    stack.cypher(f"UNWIND $edges AS e {create}", edges=[list(one) for one in EDGES])
    stack.run("watch", "inhibits")
    eventually(lambda: len(stack.cypher("MATCH (:Assayed)-[r {verdict_state: 'done'}]->() RETURN r.verdict")) == 2)
    yield stack
    stack.client.unwatch(["*"], remove=True)
    stack.cypher("MATCH (n:Assayed) DETACH DELETE n")


def test_the_command_the_page_and_an_agent_give_one_report_and_change_nothing(graph, page):
    (row,) = (one for one in graph.rows("report") if one["watched"])
    (error,) = row["errors"]
    assert (row["edges"], row["stated"], error["repair"], error["repairs"]) == (2, 1, "remove", 1)
    (example,) = error["examples"]
    assert (example["subject"], example["quote"] in EDGES[1][2]) == (EDGES[1][0], True)
    assert example["quote"] in graph.run("report", "inhibits").stdout
    assert error["cypher"] in graph.run("report", "--cypher").stdout
    assert "case-sensitive" in graph.run("report", "inHibits", status=1).stderr
    claim = {"subject": "Nerolinib", "predicate": "INHIBITS", "object": "QRK7"}
    with ThreadPoolExecutor() as agent:  # The browser has this thread's event loop.
        told = agent.submit(call, graph, "report", types=["inhibits"]).result()
        (checked,) = agent.submit(call, graph, "check_claims", claims=[claim]).result()["claims"]
    assert (told["stated"], told["types"][0]["errors"][0]["cypher"]) == (1, error["cypher"])
    assert (checked["in_graph"]["verdict"], checked["in_graph"]["source_says"]) == ("supported", "states")

    visit(page, "Report")
    page.get_by_role("link", name="inhibits", exact=True).click()
    expect(page.get_by_role("link", name="All types")).to_be_visible()
    expect(page.get_by_role("row").filter(has_text="1 of 2")).to_contain_text(error["source_says"].replace("_", " "))
    page.get_by_text("Cypher to remove 1 edge").click()
    expect(page.locator("pre")).to_have_text(error["cypher"])
    assert page.locator("main img, main .example a b").count() == 0
    page.get_by_role("link", name=EDGES[1][0]).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(f"{EDGES[1][0]} inhibits QRK7, since: 2019")
    assert graph.cypher("MATCH (:Assayed)-[r]->() RETURN count(r) AS edges") == [{"edges": 2}]
