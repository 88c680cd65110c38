import pytest
from playwright.sync_api import expect

from edgeproof.client import models
from tests.browser import press, select
from tests.claims import edges

TRIAL = (
    "We randomly assigned 200 adults to {0} (n = 100) or placebo (n = 100).\n"
    "The rate of heartburn was lower with {0} than with placebo (10/100 vs {1}/100; p = 0.001).\n"
    "The rate of nausea was higher with {0} than with placebo (24/100 vs 8/100; p = 0.002).\nThirst eased."
)


def read(stack, name, control_events=30):
    stack.add({"id": name, "text": TRIAL.format(name, control_events), "design": "rct"})
    stack.client.wait(stack.client.extract(models.Extraction(documents=[name], passes=["results"])))
    return stack.client.document(name).key


def test_results_are_searched_and_a_half_typed_correction_outlasts_a_selection_and_a_change_of_tab(stack, page):
    page.goto(f"/#/document/{read(stack, 'boldo')}")
    page.get_by_label("Search the results").fill("Heartburn boldo")
    result = page.locator(".result:visible")
    expect(result).to_contain_text(["heartburn"])
    expect(page.get_by_text("1 of 2 results")).to_be_visible()
    press(result, "Correct")
    result.get_by_label("Intervention events").fill("15")
    select(page, "Thirst eased")
    expect(page.get_by_role("button", name="Add result")).to_be_attached()
    for tab in ("Corrections", "Results"):
        page.get_by_role("tab", name=tab).click()
    expect(result.get_by_label("Intervention events")).to_have_value("15")
    press(result, "Save")
    expect(result).to_contain_text("corrected by Sam")
    expect(result).to_contain_text("RR 0.50")


@pytest.mark.parametrize(("name", "control_events"), [("rooibos", 31), ("honeybush", 30)])
def test_a_replaced_papers_result_that_is_renamed_and_excluded_states_no_claim(stack, name, control_events):
    read(stack, name)
    stack.add({"id": name, "text": TRIAL.format(name, control_events) + " End.", "design": "rct"})
    stack.settle()
    result = next(one for one in stack.client.reading(name).results if "heartburn" in one.outcome)
    for correction in ({"action": "edit", "values": {"outcome": "pyrosis"}}, {"action": "exclude"}):
        stack.client.wait(stack.client.correct(models.Correction(document=name, result=result.id, **correction)).job)
    assert ["nausea" in edge["object"] for edge in edges(stack, name)] == [True]
