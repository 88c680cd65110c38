import csv

from playwright.sync_api import expect

from tests.browser import card, downloaded, press
from tests.night_cough import BETAMOL, ORDER, OUTCOME


def fits_a_phone(page):
    too_wide = "all => all.filter(one => one.scrollWidth > one.clientWidth + 1).map(one => one.innerText)"
    assert page.locator("td, .card:not(:has(img.plot))").evaluate_all(too_wide) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_a_network_is_ranked_drawn_and_downloaded_on_a_phone(cough, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"/#/rankings?outcome={OUTCOME}&predicate=decreases")
    page.get_by_label("As a network").check()
    press(page, "Rank")
    rows = page.locator("table.treatments tbody tr")
    expect(rows.locator("td:first-child")).to_have_text([f"{at}. {name}" for at, name in enumerate(ORDER, 1)])
    expect(rows.locator(".badge")).to_have_text(["indirect", "mixed", "mixed", "reference"])
    expect(card(page, "League table").locator(".badge")).to_have_text(["indirect"] * 4)
    for title in ("Network plot", "Forest plot"):
        expect(page.get_by_role("img", name=title)).not_to_have_js_property("naturalWidth", 0)
    for title in ("Direct beside", "Why each", "gammastat against placebo", "1 result left out"):
        page.locator("summary", has_text=title).first.click()
    expect(page.locator("table.domains tbody tr")).to_have_count(6)
    expect(page.get_by_text("From Eide 2022 (")).to_be_visible()
    expect(page.get_by_text("Foss 2018")).to_be_visible()
    fits_a_phone(page)
    assert page.get_by_role("img", name="Network plot").bounding_box()["width"] < 375

    page.get_by_label("Reference").select_option("alfazine")
    press(page, "Rank")
    expect(rows.locator(".badge")).to_have_text(["direct", "reference", "mixed", "mixed"])
    with downloaded(page, "Ranking as CSV").open(encoding="utf-8-sig") as file:
        assert (f"'{BETAMOL}", "alfazine") in [(row["subject"], row["comparator"]) for row in csv.DictReader(file)]
    assert downloaded(page, "Forest plot as PNG").read_bytes().startswith(b"\x89PNG")
    page.goto("/#/rankings?outcome=nigth cough&network=true")
    expect(page.locator(".empty")).to_contain_text(f"Near outcomes: {OUTCOME}")


def test_a_claims_page_gives_subgroups_and_a_meta_regression(cough, page):
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"/#/claim/{next(cough.client.claims(subject='quillaja')).claim_id}")
    own = card(page, "Subgroups and meta-regression")
    press(own, "Meta-regression")
    expect(own).to_contain_text("For each 1 mg more of dose, the MD changes by −0.1")
    expect(own.get_by_role("img", name="Bubble plot")).not_to_have_js_property("naturalWidth", 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    own.get_by_label("Moderator").select_option("region")
    press(own, "Subgroups")
    expect(own.locator("tbody td:first-child")).to_have_text(["north", "not known", "south"])
    press(own, "Meta-regression")
    expect(own.locator(".fault")).to_contain_text("region")
