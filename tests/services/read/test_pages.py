"""A claim's page and a document's page draw each result's cells, and take a person's word on it."""

from playwright.sync_api import expect

from edgeproof.client import models
from tests import rye_trial
from tests.browser import card, chromium, press, signed_in
from tests.claims import triple


def test_a_result_is_shown_in_its_table_and_is_confirmed_or_overruled_there(stack):
    client = stack.client
    text = rye_trial.TEXT.replace("Rye", "Proso").replace("rye", "proso").replace("pelt", "ago")
    stack.add({"id": "proso", "text": text.replace("Outcomes (", "Outcomes <b>by arm</b> ("), "design": "rct"})
    (claim,) = stack.write(triple("proso", "decreases", "falls"))
    with chromium() as browser, signed_in(browser, stack, client.add_key("Noor", "review").secret) as page:
        page.goto(f"/#/claim/{claim.claim_id}")
        result = page.locator(".result", has_text="4 of 40 against 18 of 36")
        expect(result.locator("td mark")).to_have_text(["4 (10%)", "18 (50%)"])
        expect(result.locator("summary")).to_contain_text("<b>by arm</b>")
        expect(result).not_to_contain_text("Weight")
        press(result, "Whole table")
        expect(result).to_contain_text("Weight at baseline")
        press(result, "Confirm")
        expect(card(page, "Results")).to_contain_text("confirmed by Noor")

        reading = client.reading("proso")
        weight = next(one for one in reading.results if one.intervention_mean == 76.5)
        edit = models.Correction(document="proso", action="edit", result=weight.id, values={"intervention_mean": 76})
        client.wait(client.correct(edit).job)
        page.goto(f"/#/document/{reading.document_key}")
        result = page.locator(".result", has_text="corrected by owner")
        expect(result).to_contain_text("SD from the SE and 40 people")
        press(result, "Correct")
        page.get_by_label("Intervention mean").fill("75")
        press(page, "Save")
        expect(page.locator("#notice")).to_contain_text("owner has set mean")
        press(page, "Overrule")
        expect(page.locator(".result", has_text="corrected by Noor")).to_contain_text("75")
