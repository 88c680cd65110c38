"""Made-up papers on sorghum bran, and a protocol that asks about them."""

from edgeproof.core.formats.decoding import ReadOptions
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.appraisal import appraised

PROTOCOL = {
    "name": "sorghum",
    "intervention": ["sorghum bran"],
    "comparator": ["control"],
    "designs": ["rct"],
    "outcomes": [
        {"name": "LDL cholesterol", "time": "4 to 12 weeks"},
        {"name": "bloating", "also": ["flatulence"]},
    ],
}


def paper(author, ldl=(3.1, 3.6), events=(12, 5), size=40, event="Bloating", weeks=(8, 24), note=""):
    """A trial as Markdown. Its LDL differs at the first of its `weeks`, and no longer at the second."""
    shares = [f"{count} ({100 * count / size:.1f})" for count in events]
    return f"""# Sorghum bran and blood lipids in adults with high cholesterol: the {author} randomised controlled trial

## Abstract

We randomly assigned {2 * size} adults with high cholesterol to sorghum bran or placebo for {weeks[1]} weeks. {note}

## Methods

Participants were randomised by a computer to sorghum bran (n = {size}) or placebo (n = {size}).

## Results

The outcomes are in the tables.

Table 1 Blood lipids (mean ± SD)

| Outcome | Sorghum bran (n = {size}) | Placebo (n = {size}) |
|---|---|---|
| LDL cholesterol at baseline (mmol/L) | 3.72 ± 0.61 | 3.69 ± 0.64 |
| LDL cholesterol at {weeks[0]} weeks (mmol/L) | {ldl[0]:.2f} ± 0.62 | {ldl[1]:.2f} ± 0.66 |
| LDL cholesterol at {weeks[1]} weeks (mmol/L) | 3.58 ± 0.63 | 3.61 ± 0.67 |
| HDL cholesterol at {weeks[0]} weeks (mmol/L) | 1.31 ± 0.21 | 1.29 ± 0.24 |

Table 2 Adverse events, n (%)

| Event | Sorghum bran (n = {size}) | Placebo (n = {size}) |
|---|---|---|
| {event} | {shares[0]} | {shares[1]} |
| Headache | 2 ({200 / size:.1f}) | 3 ({300 / size:.1f}) |
"""


COHORT = """# Sorghum bran intake and blood lipids: a cohort study

## Abstract

In this prospective cohort study we followed 900 adults for five years. Sorghum bran intake was linked to lower LDL.
"""
PLAN = """# Sorghum bran against placebo for high cholesterol: study protocol for a randomised controlled trial

## Abstract

Eighty adults will be randomised to sorghum bran or placebo for eight weeks.
"""
OTHER = paper("Quist").replace("Sorghum bran", "Fonio flour").replace("sorghum bran", "fonio flour")


def parsed(name, text):
    """A paper as it is stored. The reader reads it when it is first asked."""
    (document,) = read_documents(text.encode(), f"{name}.md", ReadOptions())
    return appraised(document)
