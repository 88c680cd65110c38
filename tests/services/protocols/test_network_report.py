import docx
import lxml.html

from edgeproof.client import models
from tests.reviews import PROTOCOL, paper

NAME, LDL = "brans", "LDL cholesterol"
THREE_ARMS = """# Teff bran, millet bran and blood lipids in adults: the Lunde randomised controlled trial

## Abstract

We randomly assigned 120 adults with high cholesterol to teff bran, millet bran or placebo for 8 weeks.

## Methods

Participants were randomised by a computer to teff bran (n = 40), millet bran (n = 40) or placebo (n = 40).

## Results

Table 1 Blood lipids (mean ± SD)

| Outcome | Teff bran (n = 40) | Millet bran (n = 40) | Placebo (n = 40) |
|---|---|---|---|
| LDL cholesterol at baseline (mmol/L) | 3.72 ± 0.61 | 3.70 ± 0.60 | 3.69 ± 0.64 |
| LDL cholesterol at 8 weeks (mmol/L) | 3.00 ± 0.62 | 3.40 ± 0.63 | 3.60 ± 0.66 |
"""


def of(grain, author, ldl):
    return paper(author, ldl).replace("Sorghum", grain.capitalize()).replace("sorghum", grain)


def test_a_report_ranks_a_protocols_interventions_and_marks_what_is_indirect(stack, tmp_path):
    papers = {"moe": of("teff", "Moe", (3.0, 3.6)), "nes": of("spelt", "Nes", (3.2, 3.6)), "lunde": THREE_ARMS}
    for name, text in papers.items():
        (tmp_path / f"brans-{name}.md").write_text(text, encoding="utf-8")
    stack.run("add", *tmp_path.iterdir())
    asked = {
        "name": NAME,
        "intervention": ["teff bran", "millet bran", "spelt bran"],
        "outcomes": PROTOCOL["outcomes"][:1],
    }
    client = stack.client
    client.wait(client.save_protocol(PROTOCOL | asked).job)
    try:
        client.answer(NAME, models.CellAnswer(document="brans-lunde", outcome=LDL, candidate="1"))
        stack.settle()
        for ending in ("html", "docx"):
            client.save_protocol_report(NAME, tmp_path / f"brans.{ending}")
    finally:
        client.wait(client.remove_protocol(NAME))

    word, page = docx.Document(tmp_path / "brans.docx"), lxml.html.parse(tmp_path / "brans.html")
    tables = [[[one.text_content() for one in row] for row in table.iter("tr")] for table in page.iter("table")]
    assert tables == [
        [[one.text.replace("\n", "") for one in row.cells] for row in table.rows] for table in word.tables
    ]
    ranks, league = (table[1:] for table in tables if table[0][0] == "Treatment")
    assert [row[0] for row in ranks] == ["1. teff bran", "2. spelt bran", "3. millet bran", "4. placebo"]
    assert ["-0.60" in ranks[0][1], "-0.40" in ranks[1][1], "-0.20" in ranks[2][1]] == [True] * 3
    assert ["Indirect" in cell for cell in league[0][1:]] == [False, True, False, False]
