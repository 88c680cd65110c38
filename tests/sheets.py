"""Short trial reports, and what the local reader makes of them."""

from edgeproof.core.domain.result import EffectQuestion
from edgeproof.core.formats.papers.documents import read_documents
from edgeproof.core.trials.appraisal import appraised
from edgeproof.core.trials.matching.answers import answers
from edgeproof.core.trials.reader import reading_of

OPENING = """# Teff porridge in office workers: a randomised trial

## Methods

Adults were randomly assigned to teff porridge (TP) (n = 40) or placebo (n = 36). The primary outcome was fasting glucose.

## Results

"""
MEANS = {"intervention_mean": 5.1, "intervention_sd": 0.6, "comparator_mean": 5.6, "comparator_sd": 0.7}
SIZES = {"intervention_total": 40, "comparator_total": 36}


def trial(results, opening=OPENING):
    (document,) = read_documents((opening + results).encode(), "teff.md")
    return appraised(document)


def table(*rows, caption="Outcomes at the end of the trial", notes="", opening=OPENING):
    lines = "\n".join(f"| {row} |" for row in rows)
    return trial(f"Table 2. {caption}\n\n{lines}\n\n{notes}\n", opening)


def accepted(document, outcome="fasting glucose", intervention="teff porridge", comparator=None):
    found = answers(reading_of(document), EffectQuestion(intervention, outcome, comparator))
    return [one.result for one in found if one.result.state == "accepted" and one.result.finding != "subgroup"]


def read(document, *names, **named):
    """The numbers that would be pooled for a question, or None."""
    return next((one.facts.stated() for one in accepted(document, *names, **named) if one.numbers), None)


def first(document, outcome="fasting glucose", intervention="teff porridge", comparator=None):
    """The numbers that are offered first for a question, whether they are accepted or only proposed."""
    found = answers(reading_of(document), EffectQuestion(intervention, outcome, comparator))
    return next(one.result.facts.stated() for one in found if one.result.numbers)


def table_results(document):
    sheet = reading_of(document)
    return [one for one in sheet.results if one.entry and sheet.entry_by_id[one.entry].table is not None]
