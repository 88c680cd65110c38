"""A review that an agent reads, that PubMed adds to, and that is written up. The tests build on each other."""

import json

import docx
import lxml.html
import pytest

from edgeproof.client import models
from tests import connected
from tests.agents import call
from tests.reviews import COHORT, PROTOCOL, paper
from tests.stacks import eventually

NAME, LDL = "sorghum", "LDL cholesterol"
TITLE = "Bran <script>alert(1)</script> & $x^2$ **fats**"
ASKED = PROTOCOL | {"title": TITLE, "outcomes": [PROTOCOL["outcomes"][0], {"name": "bloating"}]}
QUERY = '"Sorghum bran"[tiab] AND (LDL OR lipids)'
RECORD = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>7101</PMID><Article>
<ArticleTitle>Sorghum bran in mice</ArticleTitle><Abstract><AbstractText>We fed sorghum bran to 20 mice.</AbstractText>
</Abstract></Article></MedlineCitation></PubmedArticle></PubmedArticleSet>"""
GAS = "A swollen belly was felt by 11 on the bran. On placebo it was felt by 2."


def pubmed(request):
    if request.query.get("term") == QUERY:
        return {"esearchresult": {"count": "1", "idlist": ["7101"]}}
    if request.query.get("term") == "bran":
        return {"esearchresult": {"count": "48211", "idlist": ["7101"]}}
    return RECORD if request.query.get("id") == "7101" else connected.library(request)


def add(stack, folder, **papers):
    for name, text in papers.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    stack.run("add", *(folder / f"{name}.md" for name in papers))


@pytest.fixture(scope="module")
def review(outside, tmp_path_factory):
    outside.sources.answer = pubmed
    first = paper("Abara", (3.5, 3.6), event="Rash", note=GAS)
    add(outside, tmp_path_factory.mktemp("bran"), abara=first, cohort=COHORT)
    outside.client.wait(outside.client.save_protocol(ASKED).job)
    yield outside
    outside.client.wait(outside.client.remove_protocol(NAME))
    outside.sources.answer = connected.library


def cell(stack, document, outcome):
    return stack.client.cell(NAME, document, outcome).cell


def test_a_paper_that_is_added_is_read_and_a_changed_conclusion_is_posted_with_its_cause(review, tmp_path):
    def posted(conclusion):
        events = (one.json for one in review.hook.requests)
        return [one for one in events if (one["protocol"], one["effect_conclusion"]) == (NAME, conclusion)]

    assert review.client.findings(NAME, LDL)[0].effect_conclusion == "inconclusive"
    add(review, tmp_path, bex=paper("Bex", (3.3, 3.6), size=300), cole=paper("Cole", (3.3, 3.6), size=200))
    (event,) = eventually(lambda: posted("decreases"))
    assert (event["object"], event["previous_conclusion"], "New evidence: bex" in event["cause"]) == (
        LDL,
        "inconclusive",
        True,
    )
    (change,) = (row for row in review.rows("protocol", "changes", NAME) if row["outcome"] == LDL)
    assert (change["previous"], change["cause"]) == ("inconclusive", event["cause"])
    assert change["effect"]["ci_high"] < 0 < change["previous_effect"]["ci_high"]


def test_an_agent_reads_each_open_cell_once_and_never_confirms_one(review):
    def answer(document, outcome, **parts):
        named = {"protocol": NAME, "document": document, "outcome": outcome, "agent": "Reader Two"}
        return call(review, "answer_cell", second_reader=True, **named, **parts)

    def row(table, number):
        places = [[{"table": table, "row": number, "column": column}] for column in (1, 2)]
        return dict(zip(("intervention_cells", "comparator_cells"), places, strict=True))

    assert "Unknown tool" in call(review, "answer_cell")
    asked = call(review, "next_cell", second_reader=True, protocol=NAME, outcome=LDL)
    assert asked["table"]["rows"]["2"]["0"] == "LDL cholesterol at 8 weeks (mmol/L)"
    assert not {"candidates", "state"} & asked.keys()
    assert answer(asked["document"], LDL, **row(0, 2)) == {"state": "accepted", "agrees": True}
    assert call(review, "next_cell", second_reader=True, protocol=NAME, outcome=LDL)["document"] != asked["document"]
    assert "has had its second reading" in answer(asked["document"], LDL, **row(0, 3))

    assert answer("bex", "bloating", **row(1, 2)) == {"state": "proposed", "agrees": False}
    assert GAS in call(review, "read_paper", second_reader=True, protocol=NAME, document="abara")["text"]
    counts = {"intervention_events": 11, "intervention_total": 40, "comparator_events": 2, "comparator_total": 40}
    assert "the quote does not print" in answer(
        "abara", "bloating", quote=GAS, values=counts | {"comparator_events": 3}
    )
    assert "quote" in answer("abara", "bloating", quote="Bloating came to 11 and to 2.", values=counts)
    assert answer("abara", "bloating", quote=GAS, values=counts)["state"] == "proposed"

    review.client.wait(review.client.save_protocol(ASKED).job)  # The cells are worked out again, and stay so.
    assert [one.intervention_events for one in cell(review, "bex", "bloating").candidates[:2]] == [12, 2]
    assert review.client.findings(NAME, "bloating")[0].studies == 1
    assert {one.state for one in review.client.grid(NAME)} == {"accepted", "proposed"}
    (theirs,) = (one for one in cell(review, "abara", "bloating").candidates if "Reader Two read" in one.doubt)
    chosen = review.client.answer(NAME, models.CellAnswer(document="abara", outcome="bloating", candidate=theirs.id))
    assert (chosen.cell.state, chosen.cell.intervention_events, chosen.cell.decided_by != "Reader Two") == (
        "confirmed",
        11,
        True,
    )
    review.client.wait(chosen.job)


def test_pubmed_is_searched_only_once_that_is_turned_on_and_a_removed_paper_stays_out(review):
    def sent():
        return [one for one in review.sources.requests if one.query.get("term") == QUERY]

    assert "has no search" in review.run("protocol", "search", NAME, status=None).stderr
    review.client.wait(review.client.save_protocol(ASKED | {"search": QUERY}).job)
    assert (sent(), review.client.protocol_searches(NAME)) == ([], [])
    review.client.save_protocol(ASKED | {"search": {"query": QUERY, "every": "week"}})
    review.client.wait(review.client.job(eventually(lambda: review.client.protocol_searches(NAME))[0].job))
    (mice,) = (one for one in review.client.screening(NAME) if one.title == "Sorghum bran in mice")
    assert (mice.included, len(sent())) == (False, 1)

    review.run("remove", mice.document)
    review.run("protocol", "search", NAME)
    assert [(one.found, one.new) for one in review.client.protocol_searches(NAME)] == [(1, 0), (1, 1)]
    review.client.wait(review.client.save_protocol(ASKED | {"search": "bran"}).job)
    assert "finds 48,211 papers" in review.run("protocol", "search", NAME, status=1).stderr


def test_the_report_says_the_same_in_word_and_in_html_and_a_title_stays_text(review, tmp_path):
    review.run("protocol", "report", NAME, tmp_path / "review.docx")
    review.client.save_protocol_report(NAME, tmp_path / "review.html")
    assert ".docx" in review.run("protocol", "report", NAME, tmp_path / "review.pdf", status=None).stderr
    word, page = docx.Document(tmp_path / "review.docx"), lxml.html.parse(tmp_path / "review.html")
    tables = [[[one.text.replace("\n", "") for one in row.cells] for row in table.rows] for table in word.tables]
    assert tables == [[[one.text_content() for one in row] for row in table.iter("tr")] for table in page.iter("table")]
    assert (word.paragraphs[0].text, page.findtext(".//h1"), page.xpath("//script")) == (TITLE, TITLE, [])
    assert [one.get("src")[:5] for one in page.iter("img")] == ["data:"] * len(word.inline_shapes) == ["data:"] * 3

    (finding,) = review.client.findings(NAME, LDL)
    assert (tables[0][1][1], f"{finding.effect.estimate:.2f}" in tables[0][1][2]) == ("Decreases", True)
    text = page.getroot().text_content()
    assert f"for “{QUERY}”, which found 1 record" in text
    assert "No person has recorded a decision on any record" in text
    assert ["Results that count", "4", "5"] in [row for table in tables for row in table]
    assert "cohort study" in json.dumps(tables[-1])
